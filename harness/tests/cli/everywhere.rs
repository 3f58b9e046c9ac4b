//! What is particular to each system, and must come out the same on all.

use crate::folder::{Folder, HAS_SANDBOX, each, eventually, verdicts_in};

const PROGRAM: &str = "does_what_the_input_says.cpp";

fn with_actions(actions: &str) -> Folder {
    let folder = Folder::new();
    for (number, action) in actions.split(' ').enumerate() {
        folder.case(&format!("t/{number}"), action, "ok\n");
    }
    folder.program(PROGRAM);
    folder
}

#[test]
fn each_misbehaviour_gets_its_verdict_and_leaves_nothing() {
    let folder = with_actions("behave wrong exit fault throw recurse abandon hoard flood");
    let run = format!("--cases t --solution {PROGRAM} --memory-limit 128MiB --output-limit 8MiB");
    let result = folder.result(&format!("{run} --time-limit 20s --compare exact"));
    assert_eq!(verdicts_in(&result), "AC WA RE RE RE AC AC MLE OLE", "{result:#}");
    let messages = each(&result["runs"][0]["cases"], "message");
    assert!(messages[3].contains(if cfg!(windows) { "ACCESS_VIOLATION" } else { "SIGSEGV" }));
    assert!(messages[4].contains("the plan went wrong"), "{messages:?}");
    folder.assert_nothing_is_left();

    folder.write("t/0.in", "overflow").write("t/1.in", "multiply");
    let overflow = folder.verdicts(&format!("{run} --case 0 --time-limit 20s"));
    // Wine gives neither the peak nor the exception of a program whose stack has run out.
    assert!(overflow == "MLE" || (cfg!(windows) && overflow != "AC"), "{overflow}");
    assert_eq!(folder.verdicts(&format!("{run} --case 1 --time-limit 300ms")), "TLE");
    folder.assert_nothing_is_left();
}

#[test]
fn no_program_outlives_a_harness_that_is_killed() {
    let folder = with_actions("behave multiply");
    let run = format!("--cases t --solution {PROGRAM} --time-limit 25s --jobs 1");
    let harness = folder.start(&run);
    harness.until("AC    0");
    folder.wait_for_a_solution_to_run();
    let killed = std::time::Instant::now();
    drop(harness);
    eventually("every process has gone", || folder.processes().is_empty());
    assert!(killed.elapsed().as_secs() < 25, "they ended by themselves");
    folder.harness(&format!("{run} --case 0")).expect(0, &[]);
    folder.assert_nothing_is_left();
}

#[test]
fn paths_may_have_spaces_and_any_letters() {
    let folder = Folder::new();
    let place = "my wörk/Задача 1";
    let at = |name: &str| format!("{place}/{name}");
    folder.write(
        &at("judge.toml"),
        "problems.'é'.solution = 'src\\ключ 1.cpp'\nproblems.'é'.checker = 'check.py'",
    );
    folder.write(
        &at("src/ключ 1.cpp"),
        "#include <cstdio>\n#include \"value.h\"\nint main() { puts(VALUE); }",
    );
    folder
        .write(&at("ключ.py"), "import helper; print(helper.VALUE)")
        .write(&at("helper.py"), "VALUE = 'да'");
    folder.write(
        &at("check.py"),
        "import sys; sys.exit(len({open(path, 'rb').read() for path in sys.argv[2:]}) - 1)",
    );
    folder.case(&at("cases/é/группа/1"), "", "да\n");
    let judge = |arguments: &str| {
        crate::folder::Output::of(folder.command(arguments).current_dir(folder.path(place)), "")
    };
    folder.write(&at("src/value.h"), "#define VALUE \"да\"");
    judge("--time-limit 20s").expect(0, &["AC    группа/1", "src/ключ 1.cpp"]);
    judge("--time-limit 20s --solution ключ.py").expect(0, &[]);
    folder.write(&at("src/value.h"), "#define VALUE oops");
    judge("").expect(1, &["CE", "ключ 1.cpp:3"]);
}

#[test]
fn a_system_with_no_sandbox_says_so_once() {
    let output = Folder::with_sum("time-limit = '20s'").harness("");
    let times = output.expect(0, &[]).stdout.matches("there is no sandbox").count();
    assert_eq!(times, usize::from(!HAS_SANDBOX));
}

#[test]
fn a_debug_build_checks_arithmetic_with_or_without_sanitizers() {
    let folder = Folder::with_sum("time-limit = '20s'");
    folder.write("a.c", "int puts(const char *); int main(void) { volatile int big = 2147483647; big += 1; puts(\"3\"); }");
    assert_eq!(folder.verdicts("--case 1 --solution a.c --debug"), "RE");
}

#[test]
#[ignore = "needs clang and libc++"]
fn bits_stdc_is_supplied_to_a_library_that_lacks_it() {
    let folder = with_actions("behave");
    let row = "languages.cpp.build = 'clang++ -stdlib=libc++ -std=c++20 -o {binary} {source}'";
    let output =
        folder.write("judge.toml", row).harness(&format!("--cases t --solution {PROGRAM}"));
    output.expect(0, &["all accepted"]);
}

#[test]
fn a_read_only_file_does_not_keep_the_scratch_folder() {
    let folder = with_actions("behave behave");
    folder.write("a.py", "import os; os.open('f', os.O_CREAT | os.O_EXCL, 0o400); print('ok')");
    assert_eq!(folder.verdicts("--cases t --solution a.py --jobs 1 --time-limit 20s"), "AC AC");
    folder.assert_nothing_is_left();
}

#[test]
fn a_traceback_names_the_users_file_and_a_source_in_utf_16_is_named() {
    let folder = with_actions("behave");
    let place = folder.write("a.py", "1 / 0").path("a.py");
    folder.harness("--cases t --solution a.py").expect(1, &[&format!("\"{}\"", place.display())]);
    folder.write(
        "a.c",
        Vec::from_iter("\u{feff}int main() {}".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    folder.harness("--cases t --solution a.c").expect(1, &["a.c is saved as UTF-16"]);
}

#[test]
fn a_solution_must_use_the_named_files_and_a_reference_may() {
    let folder = Folder::new();
    let keys = "input-file = 'a.in'\noutput-file = 'a.out'\ncompare = 'exact'\nreferences = ['streams.py', 'files.py']";
    folder.write(
        "judge.toml",
        format!("[problems.a]\ntime-limit = '20s'\noutput-limit = '1KiB'\n{keys}"),
    );
    folder.case("cases/a/1", format!("7{}\n", " ".repeat(5000)), "7\n");
    let (read, write) = ("int(open('a.in').read())", "file=open('a.out', 'w')");
    let programs = [
        ("files", format!("print({read}, {write})"), "AC"),
        ("prints", format!("print({read})"), "WA"),
        ("streams", "print(int(input()))".into(), "RE"),
        ("floods", format!("print('7' * 2000, {write})"), "OLE"),
    ];
    for (name, code, _) in &programs {
        folder.write(&format!("{name}.py"), code);
    }
    for (name, _, verdict) in programs {
        assert_eq!(folder.verdicts(&format!("--solution {name}.py")), verdict);
    }
    assert_eq!(folder.verdicts("verify"), "AC; AC");
    folder
        .harness("--solution files.py --output-file b.out")
        .expect(1, &["did not write b.out", "--output-file b.out"]);
    folder.harness("--input-file ../a.in").expect(2, &["cannot be a name"]);
}
