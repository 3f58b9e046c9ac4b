//! A user's folder, with its own temporary files and build cache, and the harness run in it.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{MAIN_SEPARATOR, Path, PathBuf, absolute};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_harness");
pub const HAS_SANDBOX: bool = cfg!(all(target_os = "linux", not(feature = "portable")));
/// How an aborted program is said to have ended.
pub const ABORTED: &str =
    if cfg!(windows) { "exit code 3, as from `abort`" } else { "killed by SIGABRT" };
#[cfg(unix)]
pub const PACKAGE: &str = "[package]\nname = 'p'\nedition = '2021'\n[workspace]\n";
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Folder {
    outer: TempDir,
    user: Option<u32>,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Folder {
        // By its real path, which on macOS is another.
        let outer = TempDir::new_in(dunce::canonicalize(std::env::temp_dir()).unwrap()).unwrap();
        let folder = Folder { outer, user: None };
        for part in ["work", "tmp"] {
            fs::create_dir(folder.outer.path().join(part)).unwrap();
        }
        folder
    }

    /// One with a problem `sum`, which has two cases, a solution and whatever `settings` add.
    pub fn with_sum(settings: &str) -> Folder {
        let folder = Folder::new();
        folder.write("judge.toml", format!("[problems.sum]\nsolution = \"sum.c\"\n{settings}\n"));
        folder.program("sum.c").case("cases/sum/1", "1 2\n", "3\n").case(
            "cases/sum/2",
            "5 5\n",
            "10\n",
        );
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.outer.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Folder {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Folder {
        self.write(&format!("{name}.in"), input).write(&format!("{name}.out"), answer)
    }

    /// Copies in a file of tests/programs.
    pub fn program(&self, name: &str) -> &Folder {
        self.write("bounds.h", source_of("bounds.h")).write(name, source_of(name))
    }

    /// Every file, by its path from the folder.
    pub fn listing(&self) -> Vec<String> {
        let walk = walkdir::WalkDir::new(self.path(""))
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        walk.map(|entry| {
            entry
                .path()
                .strip_prefix(self.path(""))
                .unwrap()
                .display()
                .to_string()
                .replace('\\', "/")
        })
        .collect()
    }

    /// Any program, as this folder's user.
    pub fn tool(&self, program: impl AsRef<Path>) -> Command {
        let outer = self.outer.path();
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.path(""))
            .env("TMPDIR", outer.join("tmp"))
            .env("XDG_CACHE_HOME", outer.join("cache"));
        command.env_remove("CARGO_PKG_NAME").env_remove("CLICOLOR_FORCE").stdin(Stdio::null());
        // Or shortcuts would still be being made in the folder after the test.
        self.prepare(command.env("CI", "true"));
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let binary = if self.user.is_some() {
            self.outer.path().join("harness")
        } else {
            absolute(BINARY).unwrap()
        };
        let mut command = self.tool(binary);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn harness(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments), "")
    }

    /// The JSON result.
    pub fn result(&self, arguments: &str) -> Value {
        self.harness(&format!("{arguments} --json -")).json()
    }

    /// The verdict of each case of each run, as in "AC WA; CE".
    pub fn verdicts(&self, arguments: &str) -> String {
        verdicts_in(&self.result(arguments))
    }

    pub fn start(&self, arguments: &str) -> Background {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = self
            .command(arguments)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Background { child, lines }
    }

    pub fn wait_for_a_solution_to_run(&self) {
        eventually("a solution runs", || {
            self.processes().iter().any(|binary| binary.file_stem() == Some("program".as_ref()))
        });
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.outer.path().join("tmp")
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        assert_eq!(self.processes(), [] as [PathBuf; 0]);
        assert_eq!(self.temporary_folder().read_dir().unwrap().count(), 0);
    }
}

pub fn source_of(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name))
        .unwrap()
}

pub fn verdicts_in(result: &Value) -> String {
    let of_run = |run: &Value| match each(&run["cases"], "verdict").join(" ") {
        none if none.is_empty() => run["verdict"].as_str().unwrap().into(),
        verdicts => verdicts,
    };
    result["runs"].as_array().unwrap().iter().map(of_run).collect::<Vec<String>>().join("; ")
}

/// One text field of each item in a list.
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came about that {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

impl Output {
    pub fn of(command: &mut Command, input: &str) -> Output {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    /// Checks the exit code, and that each phrase was printed.
    #[track_caller]
    pub fn expect(&self, code: i32, phrases: &[&str]) -> &Output {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{printed}");
        for phrase in phrases {
            let is_there =
                printed.contains(phrase) || printed.replace(MAIN_SEPARATOR, "/").contains(phrase);
            assert!(is_there, "{phrase:?} is not in:\n{printed}");
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A harness that is still running. It is killed on drop.
pub struct Background {
    child: Child,
    lines: Receiver<String>,
}

impl Background {
    /// What it prints up to and including the next line with `phrase` in it.
    #[track_caller]
    pub fn until(&self, phrase: &str) -> String {
        let mut printed = String::new();
        while !printed.contains(phrase) {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("{phrase:?} never came after:\n{printed}")
            };
            printed += &(line + "\n");
        }
        printed
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
