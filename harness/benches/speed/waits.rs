//! Everything else that a user waits for, at its usual size and at ten times that, each beside the
//! least that the job could take.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::site::{self, JOBS, Site, column, milliseconds, nine_numbers, numbers};

struct Figures {
    harness: Duration,
    floor: Duration,
    heap: Option<f64>,
}

/// What is measured, what its size counts, its usual size, and how.
type Row = (&'static str, &'static str, usize, fn(&Site, usize) -> Figures);

const ROWS: &[Row] = &[
    ("answer saved with CRLF", "lines", 1_000_000, |site, size| {
        echoed(site, column(1, size), column(1, size).replace('\n', "\r\n"), "tokens", 0)
    }),
    ("different spacing", "numbers", 1_000_000, |site, size| {
        echoed(site, column(1, size), column(1, size).replace('\n', " "), "tokens", 0)
    }),
    ("floats that all differ", "floats", 1_000_000, |site, size| {
        let floats = |digits| {
            numbers(1)
                .take(size)
                .map(|number| format!("{:.digits$}\n", number as f64 / 7e6))
                .collect()
        };
        echoed(site, floats(9), floats(7), "float:1e-6", 0)
    }),
    ("one line, with a space at its end", "bytes", 10_000_000, |site, size| {
        echoed(site, "a".repeat(size) + " \n", "a".repeat(size) + "\n", "lines", 0)
    }),
    ("a mismatch at the very end", "lines", 1_000_000, |site, size| {
        echoed(site, column(1, size) + "1\n", column(1, size) + "2\n", "tokens", 1)
    }),
    ("an external checker", "cases", 1000, checker),
    ("interaction", "round trips", 10_000, interaction),
    ("stress", "iterations", 1000, |site, size| {
        stress(
            site,
            size,
            "--generator jury.rs --reference sum.rs",
            starting(site, &["jury", "sum", "sum"], "folder"),
        )
    }),
    ("stress by a description", "iterations", 1000, |site, size| {
        site.write("judge.toml", "[problems.p]\ninput = 'a[9]'\nconstraints = '1 <= a <= 1e9'");
        stress(site, size, "p --reference sum.rs", starting(site, &["sum", "sum"], "folder"))
    }),
    ("stress with a jury in Python", "iterations", 200, python_stress),
    ("watch, from save to verdict", "cases", 3, watch),
    ("a workspace", "problems", 50, workspace),
    ("tiny cases", "cases", 10_000, many_cases),
    ("import of a zip", "cases", 1000, import),
    ("the HTML report", "cases", 10_000, html),
];

pub fn measure(filter: &str) {
    println!("| Wait | Size | Harness | Floor | Ratio | Heap |\n|---|---|---|---|---|---|");
    for (name, unit, usual, measure) in ROWS.iter().filter(|row| row.0.contains(filter)) {
        for size in [*usual, 10 * usual] {
            let Figures { harness, floor, heap } = measure(&Site::new(), size);
            let (ratio, heap) = (
                harness.div_duration_f64(floor),
                heap.map_or("".into(), |heap| format!("{heap:.1} MiB")),
            );
            println!(
                "| {name} | {size} {unit} | {} | {} | {ratio:.2}× | {heap} |",
                milliseconds(harness),
                milliseconds(floor)
            );
        }
    }
}

fn versus(mut harness: Command, exit_code: i32, mut floor: impl FnMut() -> Duration) -> Figures {
    let times = site::race(&mut [&mut || site::time(&mut harness, exit_code), &mut floor]);
    Figures { harness: times[0], floor: times[1], heap: Some(site::peak_heap(&mut harness)) }
}

/// The time to start each of `programs` on every input in `folder`.
fn starting(site: &Site, programs: &[&str], folder: &str) -> impl FnMut() -> Duration + use<> {
    let mut floors: Vec<_> =
        programs.iter().map(|name| site.floor(&site.build_as_judged(name), folder)).collect();
    move || floors.iter_mut().map(|floor| site::time(floor, 0)).sum()
}

fn judging(site: &Site, options: &str) -> Command {
    site.command(&format!(
        "harness run --cases cases --jobs {JOBS} --time-limit 60s --memory-limit 1GiB {options}"
    ))
}

fn echoed(site: &Site, output: String, answer: String, rule: &str, exit_code: i32) -> Figures {
    site.write("cases/1.in", output);
    site.write("cases/1.out", answer);
    versus(
        judging(site, &format!("--solution echo.rs --compare {rule}")),
        exit_code,
        starting(site, &["echo"], "cases"),
    )
}

fn checker(site: &Site, size: usize) -> Figures {
    site.cases("cases", size, nine_numbers);
    versus(
        judging(site, "--solution sum.rs --checker jury.rs"),
        0,
        starting(site, &["sum", "jury"], "cases"),
    )
}

fn many_cases(site: &Site, size: usize) -> Figures {
    site.cases("cases", size, nine_numbers);
    versus(judging(site, "--solution sum.rs"), 0, starting(site, &["sum"], "cases"))
}

/// The floor is the two programs joined by a pair of pipes.
fn interaction(site: &Site, size: usize) -> Figures {
    site.write("cases/1.in", format!("ask {size}\n"));
    let program = site.build_as_judged("jury");
    versus(judging(site, "--solution jury.rs --interactor jury.rs"), 0, || {
        let ((hears, is_told), (listens, replies)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let mut solution = site.command(&program).stdin(hears).stdout(replies).spawn().unwrap();
        let time = site::time(
            site.command(&format!("{program} cases/1.in - -")).stdin(listens).stdout(is_told),
            0,
        );
        solution.wait().unwrap();
        time
    })
}

/// The floor starts Python for each run, so the harness is well below it.
fn python_stress(site: &Site, size: usize) -> Figures {
    let python = site
        .command("python3 -c print(__import__('sys').executable)")
        .stdout(Stdio::piped())
        .output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    let generator = "import random, sys\nrandom.seed(str(sys.argv))\nprint(*(random.randint(1, 10**9) for _ in range(9)))";
    let scripts = [("gen.py", generator), ("brute.py", "print(sum(map(int, input().split())))")];
    let mut floors = scripts.map(|(name, code)| {
        site.write(name, format!("#!{python}{code}"));
        site::time(&mut site.command(&format!("chmod +x {name}")), 0);
        site.floor(&site.path(name).display().to_string(), "folder")
    });
    let mut attempt = starting(site, &["sum"], "folder");
    let floor = || attempt() + floors.iter_mut().map(|floor| site::time(floor, 0)).sum();
    stress(site, size, "--generator gen.py --reference brute.py", floor)
}

fn stress(site: &Site, size: usize, jury: &str, mut floor: impl FnMut() -> Duration) -> Figures {
    site.cases("folder", size, nine_numbers);
    let line = format!(
        "harness stress {jury} --solution sum.rs --jobs {JOBS} --for {}ms",
        size.max(2000) / 2
    );
    let mut hunt = || {
        let started = Instant::now();
        let printed =
            String::from_utf8(site.command(&line).stdout(Stdio::piped()).output().unwrap().stdout)
                .unwrap();
        let tried: f64 = printed.split(' ').find_map(|word| word.parse().ok()).unwrap();
        started.elapsed().mul_f64(size as f64 / tried)
    };
    let times = site::race(&mut [&mut hunt, &mut floor]);
    Figures {
        harness: times[0],
        floor: times[1],
        heap: Some(site::peak_heap(&mut site.command(&line))),
    }
}

/// The floor is the compiler alone.
fn watch(site: &Site, size: usize) -> Figures {
    const COMPILE: &str = "gcc -O2 -static -o";
    let source = include_str!("../../tests/programs/sum.c");
    site.cases("cases/sum", size, nine_numbers);
    site.write("sum.c", source);
    site.write("judge.toml", "[problems.sum]\nsolution = 'sum.c'");
    let mut watch = site.command("harness watch").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut verdict = || lines.find(|line| line.contains("all accepted")).unwrap();
    verdict();
    let mut save = || {
        let started = Instant::now();
        site.write("sum.c", source);
        verdict();
        started.elapsed()
    };
    let times = site::race(&mut [&mut save, &mut || {
        site::time(&mut site.command(&format!("{COMPILE} cache/sum sum.c")), 0)
    }]);
    watch.kill().and_then(|()| watch.wait()).unwrap();
    Figures { harness: times[0], floor: times[1], heap: None }
}

/// Each problem has a solution of its own, built beforehand, and three cases.
fn workspace(site: &Site, size: usize) -> Figures {
    let mut settings = String::new();
    for problem in 0..size {
        settings += &format!("[problems.p{problem}]\nsolution = 'solutions/p{problem}.c'\n");
        site.write(&format!("solutions/p{problem}.c"), include_str!("../../tests/programs/sum.c"));
        site.cases(&format!("cases/p{problem}"), 3, nine_numbers);
    }
    site.write("judge.toml", settings);
    site.cases("all", 3 * size, nine_numbers);
    versus(site.command(&format!("harness --jobs {JOBS}")), 0, starting(site, &["sum"], "all"))
}

/// The floor is writing the same files.
fn import(site: &Site, size: usize) -> Figures {
    let case = |number| (column(number, 1000), column(number, 10));
    let mut archive = zip::ZipWriter::new(std::fs::File::create(site.path("tests.zip")).unwrap());
    let cases: Vec<_> = (0..size).map(case).collect();
    for (number, (input, answer)) in cases.iter().enumerate() {
        for (extension, text) in [("in", input), ("out", answer)] {
            archive
                .start_file(
                    format!("{number}.{extension}"),
                    zip::write::SimpleFileOptions::default(),
                )
                .unwrap();
            archive.write_all(text.as_bytes()).unwrap();
        }
    }
    archive.finish().unwrap();
    site.write("judge.toml", "");
    let (mut imports, mut copies) = (0.., 0..);
    let mut import = || {
        site::time(
            &mut site
                .command(&format!("harness import tests.zip --name p{}", imports.next().unwrap())),
            0,
        )
    };
    let mut write = || {
        let started = Instant::now();
        site.cases(&format!("copies/{}", copies.next().unwrap()), size, |number| {
            cases[number].clone()
        });
        started.elapsed()
    };
    let times = site::race(&mut [&mut import, &mut write]);
    Figures {
        harness: times[0],
        floor: times[1],
        heap: Some(site::peak_heap(&mut site.command("harness import tests.zip"))),
    }
}

/// The floor is showing the same saved result on the terminal.
fn html(site: &Site, size: usize) -> Figures {
    site.cases("cases", size, |number| {
        if number % 100 == 0 { ("1\n".into(), "2\n".into()) } else { nine_numbers(number) }
    });
    site::time(&mut judging(site, "--solution sum.rs --json saved.json"), 1);
    let floor = || site::time(&mut site.command("harness report saved.json"), 1);
    versus(site.command("harness report saved.json --html page.html"), 1, floor)
}
