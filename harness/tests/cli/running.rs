//! Time, memory, output and crashes.

use serde_json::Value;

use crate::folder::{BINARY, Folder, Output, verdicts_in};

const BRIEF: &str = "--time-limit 300ms";
const SMALL: &str = "--time-limit 20s --memory-limit 64MiB --output-limit 8MiB";

/// Judges a program on one case whose answer is `ok`, as root and as an ordinary user.
#[track_caller]
fn gets(program: &str, options: &str, verdict: &str, phrase: &str) {
    for folder in Folder::for_each_user() {
        folder.program(&format!("{program}.c")).case("cases/1", "128\n", "ok\n");
        let result = folder.result(&format!("run --cases cases --solution {program}.c {options}"));
        assert_eq!(verdicts_in(&result), verdict, "{result:#}");
        assert!(
            first_case(&result)["message"].as_str().unwrap_or_default().contains(phrase),
            "{result:#}"
        );
        folder.assert_nothing_is_left();
    }
}

fn first_case(result: &Value) -> &Value {
    &result["runs"][0]["cases"][0]
}

macro_rules! misbehaviours {
    ($($(#[$only:meta])* $program:ident, $options:expr => $verdict:literal $phrase:literal;)*) => {
        $(#[test] $(#[$only])*
        fn $program() {
            gets(stringify!($program), $options, $verdict, $phrase);
        })*
    };
}

misbehaviours! {
    forks_ignores_sigterm_and_spins, BRIEF => "TLE" "CPU time";
    sleeps_for_ever, BRIEF => "TLE" "idle";
    prints_a_wrong_answer_then_spins, BRIEF => "TLE" "CPU time";
    spreads_work_over_threads, "--time-limit 600ms" => "TLE" "CPU time";
    #[cfg(target_os = "linux")]
    hides_work_in_disowned_children, BRIEF => "TLE" "CPU time";
    hides_work_in_orphans, "--time-limit 600ms" => "TLE" "CPU time";
    recurses_200_mb_deep, "--time-limit 20s" => "AC" "";
    recurses_for_ever, SMALL => "MLE" "stack overflow";
    touches_memory, SMALL => "MLE" "more than 64 MiB";
    splits_memory_among_children, SMALL => "MLE" "more than 64 MiB";
    #[cfg(target_os = "linux")]
    shares_memory_with_children, SMALL => "AC" "";
    reserves_a_gibibyte, SMALL => "AC" "";
    prints_without_end, SMALL => "OLE" "printed more than 8 MiB";
    writes_many_large_files, SMALL => "OLE" "files";
    writes_a_megabyte_to_stderr, SMALL => "AC" "";
    aborts, SMALL => "RE" "SIGABRT";
    follows_a_null_pointer, SMALL => "RE" "SIGSEGV";
    exits_with_3_after_the_answer, SMALL => "RE" "exit code 3";
    forks_600_times, "--time-limit 20s" => "RE" "more than 256 processes";
    leaves_a_daemon, SMALL => "AC" "";
}

#[test]
fn a_daemon_is_ended_outside_the_sandbox_too() {
    gets("leaves_a_daemon", "--no-sandbox", "AC", "");
}

#[test]
fn a_sanitizer_may_reserve_terabytes() {
    gets("reserves_a_gibibyte", "--debug --time-limit 20s", "AC", "");
}

#[test]
fn the_stack_may_outgrow_that_of_the_shell() {
    let folder = Folder::new();
    folder.program("recurses_200_mb_deep.c").case("cases/1", "", "ok\n");
    let script = "ulimit -S -s 8192 && exec \"$0\" run --cases cases --solution recurses_200_mb_deep.c --time-limit 20s";
    Output::of(folder.tool("sh").args(["-c", script, BINARY]), "").expect(0, &["all accepted"]);
}

#[test]
fn large_files_pass_whether_or_not_they_are_read() {
    let folder = Folder::new();
    let large = "123456789\n".repeat(5_000_000);
    folder.program("echoes.c").case("echo/1", &large, &large);
    folder.program("never_reads_its_input.c").case("ignore/1", &large, "ok\n");
    // The limit leaves room for the answer, whatever it is set to.
    assert_eq!(folder.verdicts(&format!("run --cases echo --solution echoes.c {SMALL}")), "AC");
    assert_eq!(folder.verdicts("run --cases ignore --solution never_reads_its_input.c"), "AC");
}

#[test]
fn memory_is_the_programs_own_whatever_the_harness_holds() {
    let folder = Folder::new();
    // With CRLF, the harness holds a clean copy of the input while the program runs.
    let padded = "0\r\n".repeat(20_000_000);
    folder
        .program("touches_memory.c")
        .case("cases/1", padded, "ok\n")
        .case("cases/2", "50\n", "ok\n");
    let result = folder.result("run --cases cases --solution touches_memory.c --time-limit 20s");
    let memory = |case: usize| result["runs"][0]["cases"][case]["memory_kib"].as_u64().unwrap();
    assert!(memory(0) < 10 << 10, "{result:#}");
    assert!((49 << 10..53 << 10).contains(&memory(1)), "{result:#}");
}

#[test]
fn more_jobs_than_cores_change_no_verdict() {
    let folder = Folder::new();
    folder.program("burns_cpu.c").case("cases/9", "600\n", "ok\n");
    for case in 1..=8 {
        folder.case(&format!("cases/{case}"), "350\n", "ok\n");
    }
    let result =
        folder.result("run --cases cases --solution burns_cpu.c --time-limit 500ms --jobs 9");
    assert_eq!(verdicts_in(&result), "AC AC AC AC AC AC AC AC TLE");
    assert!(first_case(&result)["cpu_ms"].as_f64().unwrap() >= 349.0);
}

#[test]
fn a_run_near_its_limit_in_company_is_run_again() {
    let folder = Folder::new();
    // Slow only the first time, as a program is when its neighbour takes the cache.
    let marker = folder.path("has-run");
    let program = format!(
        "#include \"bounds.h\"\nint main(void) {{ if (getchar() == 's' && fopen({marker:?}, \"wx\")) burn(600); puts(\"ok\"); }}"
    );
    folder
        .program("bounds.h")
        .write("a.c", program)
        .case("cases/1", "slow\n", "ok\n")
        .case("cases/2", "quick\n", "ok\n");
    let run = "run --cases cases --solution a.c --time-limit 500ms --no-sandbox";
    assert_eq!(folder.verdicts(&format!("{run} --jobs 2")), "AC AC");
    std::fs::remove_file(marker).unwrap();
    assert_eq!(folder.verdicts(&format!("{run} --jobs 1")), "TLE AC");
}

#[test]
fn a_rust_crash_is_explained() {
    let folder = Folder::new();
    let program = r#"fn deep(depth: u64) -> u64 { std::hint::black_box(if depth == 0 { 0 } else { deep(depth - 1) + 1 }) }
        fn main() {
            let input = std::io::read_to_string(std::io::stdin()).unwrap();
            assert!(input != "panic\n", "the plan went wrong");
            std::thread::spawn(|| deep(10_000_000)).join().unwrap();
        }"#;
    folder.write("a.rs", program).case("cases/1", "panic\n", "ok\n").case(
        "cases/2",
        "recurse\n",
        "ok\n",
    );
    let phrases = [
        "exit code 101: panicked at a.rs:4",
        "the plan went wrong",
        "SIGABRT: likely a stack overflow",
    ];
    folder.harness("run --cases cases --solution a.rs").expect(1, &phrases);
}

#[test]
fn fail_fast_stops_at_the_same_case_every_time() {
    let folder = Folder::with_sum("");
    folder.case("cases/sum/3", "1\n", "wrong\n");
    for case in 4..40 {
        folder.case(&format!("cases/sum/{case}"), "1\n", "wrong too\n");
    }
    for _ in 0..5 {
        let output = folder.harness("--fail-fast --jobs 4 --json -");
        assert_eq!(verdicts_in(&output.expect(1, &["3 of 39 cases"]).json()), "AC AC WA");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_stack_that_the_shell_has_capped_is_not_the_solutions_fault() {
    let folder = Folder::new();
    folder.program("recurses_200_mb_deep.c").case("cases/1", "", "ok\n");
    let script = "ulimit -s 65536 && exec \"$0\" --cases cases --solution recurses_200_mb_deep.c";
    Output::of(folder.tool("sh").args(["-c", script, BINARY]), "")
        .expect(2, &["FAIL", "caps the stack at 64 MiB"]);
}

#[test]
fn an_answer_written_to_a_file_gets_a_hint() {
    let folder = Folder::with_sum("");
    folder.write("a.py", "open('output.txt', 'w').write('3')");
    folder.harness("--solution a.py").expect(1, &["use stdin and stdout"]);
}
