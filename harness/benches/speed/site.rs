//! A folder in which to time things, and the timing of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const JOBS: &str = "2";

pub struct Site(TempDir);

impl Site {
    pub fn new() -> Site {
        let site = Site(TempDir::new().unwrap());
        for name in ["floor.rs", "sum.rs", "echo.rs", "jury.rs"] {
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs").join(name);
            site.write(name, fs::read(source).unwrap());
        }
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn cases(&self, folder: &str, count: usize, case: impl Fn(usize) -> (String, String)) {
        for number in 0..count {
            let (input, answer) = case(number);
            self.write(&format!("{folder}/{number}.in"), input);
            self.write(&format!("{folder}/{number}.out"), answer);
        }
    }

    /// A command line whose words have no spaces in them.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let program = match words.next().unwrap() {
            "harness" => std::env::var("HARNESS").unwrap_or(env!("CARGO_BIN_EXE_harness").into()),
            other => other.into(),
        };
        let mut command = Command::new(program);
        command.args(words).current_dir(self.path("")).env("XDG_CACHE_HOME", self.path("cache"));
        // Cargo sets this for a benchmark, and it slows the start of every dynamic executable.
        command
            .env_remove("LD_LIBRARY_PATH")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    /// Builds `NAME.rs` as `rustc -O` does, and returns the path.
    pub fn build_plain(&self, name: &str) -> String {
        time(&mut self.command(&format!("rustc -O --edition=2024 {name}.rs -o {name}-plain")), 0);
        self.path(&format!("{name}-plain")).display().to_string()
    }

    /// Has the harness build `NAME.rs`, and returns the path of the very binary that it runs.
    pub fn build_as_judged(&self, name: &str) -> String {
        self.write("empty/1.in", "");
        self.command(&format!("harness run --cases empty --solution {name}.rs")).status().unwrap();
        let slots =
            self.path("cache/harness").read_dir().unwrap().flatten().map(|slot| slot.path());
        let mut slots = slots.filter(|slot| {
            fs::read_to_string(slot.join("made-from"))
                .is_ok_and(|path| path.ends_with(&format!("/{name}.rs")))
        });
        let builds = slots.next().unwrap().read_dir().unwrap().flatten();
        builds
            .map(|build| build.path().join("program"))
            .find(|path| path.exists())
            .unwrap()
            .display()
            .to_string()
    }

    /// Just starting `program` on each input in `folder`.
    pub fn floor(&self, program: &str, folder: &str) -> Command {
        if !self.path("floor-plain").exists() {
            self.build_plain("floor");
        }
        self.command(&format!("{} {JOBS} {program} {folder}", self.path("floor-plain").display()))
    }
}

/// A fixed stream of nine-digit numbers for each seed.
pub fn numbers(seed: usize) -> impl Iterator<Item = u64> {
    (0..).map(move |index: u64| {
        100_000_000
            + xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed as u64) % 900_000_000
    })
}

pub fn nine_numbers(seed: usize) -> (String, String) {
    let terms: Vec<String> = numbers(seed).take(9).map(|number| number.to_string()).collect();
    (terms.join(" ") + "\n", format!("{}\n", numbers(seed).take(9).sum::<u64>()))
}

pub fn column(seed: usize, length: usize) -> String {
    numbers(seed).take(length).map(|number| format!("{number}\n")).collect()
}

pub fn time(command: &mut Command, exit_code: i32) -> Duration {
    let started = Instant::now();
    assert_eq!(command.status().unwrap().code(), Some(exit_code), "{command:?}");
    started.elapsed()
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// The median time of each rival. After a warm-up they take turns, and the quick ones take more.
pub fn race(rivals: &mut [&mut dyn FnMut() -> Duration]) -> Vec<Duration> {
    const ROUNDS: usize = 5;
    const ENOUGH: Duration = Duration::from_secs(30);
    const TURN: Duration = Duration::from_millis(300);
    let mut times: Vec<Vec<Duration>> =
        rivals.iter_mut().map(|rival| (rival(), Vec::new()).1).collect();
    let started = Instant::now();
    for _ in (0..ROUNDS).take_while(|_| started.elapsed() < ENOUGH) {
        for (rival, times) in rivals.iter_mut().zip(&mut times) {
            let started = Instant::now();
            while started.elapsed() < TURN {
                times.push(rival());
            }
        }
    }
    times.into_iter().map(median).collect()
}

/// The most anonymous memory that the process is seen to hold, in MiB.
pub fn peak_heap(command: &mut Command) -> f64 {
    let (mut child, mut peak) = (command.spawn().unwrap(), 0);
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap_or("0");
        peak = peak.max(line.trim_end_matches("kB").trim().parse().unwrap());
        thread::sleep(Duration::from_micros(200));
    }
    f64::from(peak) / 1024.0
}

pub fn milliseconds(time: Duration) -> String {
    let figure = time.as_secs_f64() * 1000.0;
    format!("{figure:.*} ms", usize::from(figure < 100.0))
}
