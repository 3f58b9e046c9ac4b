//! Interactive problems, in both protocols.

use crate::folder::{ABORTED, Folder, each};

/// Judges `program` on `cases` secrets, and returns the one verdict and message that all got.
fn outcome(program: &str, cases: usize, options: &str) -> String {
    // A process takes a hundred times as long to start under Wine.
    let (folder, cases) = (Folder::new(), if cfg!(windows) { cases.div_ceil(10) } else { cases });
    folder.program("guessing_interactor.c").program(program);
    for case in 0..cases {
        folder.write(&format!("cases/{case}.in"), "37\n");
    }
    let mut outcomes = Vec::new();
    for protocol in ["testlib", "kattis"] {
        let run =
            format!("run --cases cases --interactor guessing_interactor.c --protocol {protocol}");
        let result = folder.result(&format!("{run} --solution {program} {options}"));
        let [verdicts, messages] =
            ["verdict", "message"].map(|field| each(&result["runs"][0]["cases"], field));
        outcomes.extend(
            verdicts.iter().zip(messages).map(|(verdict, message)| format!("{verdict} {message}")),
        );
    }
    assert_eq!(outcomes.len(), 2 * cases);
    outcomes.dedup();
    folder.assert_nothing_is_left();
    outcomes.join(", then ")
}

#[test]
fn a_right_solution_needs_no_answer_files() {
    assert_eq!(outcome("guesses_by_halving.c", 20, ""), "AC ");
}

#[test]
fn a_crash_that_follows_a_rejection_is_a_wrong_answer_every_time() {
    assert_eq!(outcome("guesses_out_of_range_then_crashes.c", 100, ""), "WA out of range");
}

#[test]
fn a_crash_that_causes_a_rejection_is_a_crash_every_time() {
    assert_eq!(outcome("aborts.c", 100, ""), format!("RE {ABORTED}"));
}

#[test]
fn leaving_early_or_never_reading_is_the_solutions_own_fault() {
    assert_eq!(outcome("never_reads_its_input.c", 50, ""), "WA no guess came");
    assert_eq!(
        outcome("prints_a_wrong_answer_then_spins.c", 10, "--time-limit 20s"),
        "WA no guess came"
    );
}

#[test]
fn a_deadlock_is_idleness() {
    assert!(
        outcome("guesses_without_flushing.c", 1, "--time-limit 100ms")
            .starts_with("TLE idle for more than 1.1 s")
    );
}

#[test]
fn a_failure_shows_the_end_of_the_dialogue_and_a_broken_interactor_is_the_jurys() {
    let folder = Folder::new();
    folder.program("guessing_interactor.c").program("guesses_out_of_range_then_crashes.c");
    folder.write("cases/fair.in", "37\n").write("cases/broken.in", "0\n");
    let run = "run --cases cases --interactor guessing_interactor.c --solution guesses_out_of_range_then_crashes.c";
    folder
        .harness(&format!("{run} --case fair"))
        .expect(1, &["solution   > 101", "interactor < lower"]);
    folder.harness(&format!("{run} --case broken")).expect(
        2,
        &[
            "FAIL",
            if cfg!(windows) {
                "the interactor"
            } else {
                "the interactor failed: killed by SIGABRT"
            },
        ],
    );
}

#[test]
fn a_testlib_checker_reads_what_the_interactor_wrote() {
    let folder = Folder::new();
    folder.program("guessing_interactor.c").program("guesses_by_halving.c");
    folder.write(
        "tries.py",
        "import sys; sys.exit(int(open(sys.argv[2]).read()) > int(open(sys.argv[3]).read()))",
    );
    folder.case("cases/1", "50\n", "1\n").case("cases/2", "37\n", "1\n");
    let run = "run --cases cases --interactor guessing_interactor.c --checker tries.py --solution guesses_by_halving.c";
    assert_eq!(folder.verdicts(run), "AC WA");
}

#[test]
fn both_sides_may_write_more_than_a_pipe_holds_before_reading() {
    let folder = Folder::new();
    let flood = "import sys; print('x' * 1000000, flush=True); sys.exit(len(input()) != 1000000)";
    folder.write("flood.py", flood).write("cases/1.in", "");
    assert_eq!(
        folder.verdicts("run --cases cases --interactor flood.py --solution flood.py"),
        "AC"
    );
}

#[test]
fn closing_its_output_does_not_let_a_solution_sleep() {
    let folder = Folder::new();
    folder
        .write("content.py", "")
        .write("a.py", "import os, time; os.close(1); time.sleep(15)")
        .write("cases/1.in", "");
    assert_eq!(
        folder.verdicts(
            "run --cases cases --interactor content.py --solution a.py --time-limit 500ms"
        ),
        "TLE"
    );
}

#[cfg(unix)]
const BRIEF: &str = "[defaults]\ntime-limit = '200ms'\njury-time-limit = '500ms'";

#[test]
#[cfg(unix)]
fn neither_side_is_idle_while_the_harness_is_stopped() {
    use rustix::process::Signal;

    let folder = Folder::new();
    folder.write("judge.toml", BRIEF.replace("500ms", "1s")).write("t/1.in", "");
    let [started, resumed] = ["started", "resumed"].map(|name| folder.path(name));
    let asks = format!(
        "import os, time\nopen({started:?}, 'w')\n\
         while not os.path.exists({resumed:?}): time.sleep(0.01)\n\
         print(1, flush=True); assert input() == '1'"
    );
    folder
        .write("asks.py", asks)
        .write("a.c", "int main(void) { char c; read(0, &c, 1); write(1, \"1\\n\", 2); }");
    folder.write("a.c", format!("#include <unistd.h>\n{}", folder.read("a.c")));
    let judging = folder.start("--cases t --interactor asks.py --solution a.c --no-sandbox");
    crate::folder::eventually("the dialogue starts", || {
        started.exists() && folder.processes().iter().any(|path| path.ends_with("program"))
    });
    judging.signal(Signal::STOP);
    folder.write("resumed", "");
    std::thread::sleep(std::time::Duration::from_secs(3));
    judging.signal(Signal::CONT);
    assert!(judging.until("1 case judged").contains("all accepted"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_interactor_that_sleeps_is_the_jurys_fault() {
    let folder = Folder::new();
    folder.write("judge.toml", BRIEF).write("t/1.in", "");
    folder.program("sleeps_for_ever.c").program("echoes.c").program("never_reads_its_input.c");
    for solution in ["echoes.c", "never_reads_its_input.c"] {
        let run = format!("--cases t --interactor sleeps_for_ever.c --solution {solution}");
        folder.harness(&run).expect(2, &["the interactor failed: idle"]);
    }
}
