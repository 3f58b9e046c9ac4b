//! What works on a real judge works here, and what does not is never blamed on the solution.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crate::folder::Folder;

#[cfg(target_os = "linux")]
const JAVA: &str = "class Main { public static void main(String[] a) throws Exception {
    java.io.File.createTempFile(\"abc\", null); java.nio.file.Files.createTempFile(null, null);
    System.out.println(\"ok\"); } }";

fn with_one_case() -> Folder {
    let folder = Folder::new();
    folder.case("t/1", "1300\n", "ok\n");
    folder
}

#[test]
#[cfg(target_os = "linux")]
fn runtimes_have_a_user_temporary_files_and_the_calls_that_they_start_with() {
    let python = "import getpass, os, pwd, tempfile\n\
                  getpass.getuser(), pwd.getpwuid(0), tempfile.TemporaryFile(), os.getsid(0)\n\
                  os.sched_setaffinity(0, os.sched_getaffinity(0))\n\
                  os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(os.sched_get_priority_max(0)))\n\
                  print('ok')";
    let folder = with_one_case();
    folder.write("Main.java", JAVA).write("a.py", python);
    assert_eq!(
        folder.verdicts("--cases t --time-limit 20s --solution Main.java --solution a.py"),
        "AC; AC"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_soft_ulimit_is_lifted_and_a_hard_one_is_named() {
    let folder = with_one_case();
    folder.write("Main.java", JAVA).program("burns_cpu.c");
    folder.write("long.py", "print('ok' + ' ' * 9_000_000)");
    for (ulimit, solution) in
        [("-v 2000000", "Main.java"), ("-t 1", "burns_cpu.c"), ("-f 8000", "long.py")]
    {
        let run = format!("harness --cases t --time-limit 20s --solution {solution}");
        folder.shell(&format!("ulimit -S {ulimit}; {run}")).expect(0, &[]);
        let option = format!("without `ulimit {}`", &ulimit[..2]);
        folder.shell(&format!("ulimit {ulimit}; {run}")).expect(2, &["FAIL", &option]);
    }
    folder.write("own.py", "1 / 0");
    folder
        .shell("ulimit -v 2000000; harness --cases t --solution own.py")
        .expect(1, &["RE", "`ulimit -v`"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_compiler_that_a_ulimit_stops_has_not_rejected_the_source() {
    let folder = with_one_case();
    folder.write("Main.java", JAVA).write("Other.java", JAVA);
    folder.harness("--cases t --time-limit 20s --solution Main.java").expect(0, &[]);
    folder
        .shell("ulimit -v 1000000; harness --cases t --solution Other.java")
        .expect(2, &["FAIL", "`ulimit -v`"]);
}

#[test]
fn a_memory_limit_too_small_to_measure_is_not_an_mle() {
    let folder = with_one_case();
    folder.program("never_reads_its_input.c");
    let run = "--cases t --memory-limit 256KiB --solution";
    folder.harness(&format!("{run} never_reads_its_input.c")).expect(2, &["too small to measure"]);
}

#[test]
fn a_case_that_is_rewritten_during_a_run_neither_kills_the_harness_nor_fails_the_solution() {
    let folder = Folder::new();
    let input = "1234567\n".repeat(1_000_000);
    folder.case("t/1", &input, input.replace('\n', " \n"));
    // It cuts its own answer short, as an editor might at that moment.
    folder.write("a.sh", format!("cat; : > {:?}", folder.path("t/1.out")));
    folder.harness("--cases t --command 'sh a.sh' --no-sandbox").expect(2, &["rewritten while"]);

    let (answer, is_over) = (input.replace('\n', " \n"), AtomicBool::new(false));
    let codes: Vec<i32> = thread::scope(|scope| {
        scope.spawn(|| {
            (0..2000)
                .take_while(|_| !is_over.load(Relaxed))
                .for_each(|_| _ = folder.write("t/1.out", &answer))
        });
        let codes = (0..10).map(|_| folder.harness("--cases t --command cat").code).collect();
        is_over.store(true, Relaxed);
        codes
    });
    assert!(codes.iter().all(|code| (0..=2).contains(code)), "{codes:?}");
}
