//! A source in place of a problem's name, and `exec`.

use crate::folder::{Folder, Output, source_of};

#[test]
fn a_file_is_judged_on_the_cases_that_belong_to_it() {
    let folder = Folder::with_sum("time-limit = '20s'\n[problems.other]");
    for name in ["sum_mine.py", "oj/main.py", "round/a.py", "round/b.py", "lost.py"] {
        folder.write(name, "print(3)");
    }
    folder.case("oj/test/sample-1", "", "3\n").case("round/tests/a/1", "", "4\n");
    assert_eq!(
        ["sum_mine.py", "oj/main.py", "round/a.py", "sum lost.py"]
            .map(|words| folder.verdicts(words)),
        ["AC WA", "AC", "WA", "AC WA"]
    );
    for lost in ["round/b.py", "lost.py"] {
        folder.harness(lost).expect(2, &["which problem"]);
    }
    folder.harness("oj/main.py round/a.py").expect(2, &["different cases"]);
    folder.start("watch oj/main.py").until("all accepted");
    assert_eq!(folder.write("sum", "").verdicts("sum"), "AC AC", "a problem of that name wins");
    std::fs::remove_file(folder.path("judge.toml")).unwrap();
    folder.harness("lost.py").expect(2, &["lost.py has no cases"]);
}

#[test]
fn exec_gives_a_program_the_users_own_streams_or_one_case() {
    let folder = Folder::with_sum("");
    folder.write(
        "loud.py",
        "import sys; print(input() * 100_000); print('e' * 100_000, file=sys.stderr); sys.exit(4)",
    );
    let loud = Output::of(&mut folder.command("exec loud.py"), "x\n");
    assert_eq!(loud.expect(1, &["ended with exit code 4"]).stdout.trim(), "x".repeat(100_000));
    assert!(loud.stderr.len() > 100_000);

    assert_eq!(
        folder
            .case("cases/sum/3", "\u{feff}4 4\r\n", "")
            .harness("exec sum --case 3")
            .stdout
            .trim(),
        "8"
    );
    folder.harness("exec sum --case '*'").expect(2, &["matches 3 cases"]);
    folder.write("bad.c", "oops").harness("exec bad.c").expect(1, &["does not compile"]);
    folder.write("named.py", "print(open('i').read().split()[0], file=open('o', 'w'))");
    assert_eq!(
        folder.harness("exec named.py --case 2 --input-file i --output-file o").stdout.trim(),
        "5"
    );
    folder.program("bounds.h").write("deep.c", source_of("recurses_200_mb_deep.c"));
    folder.harness("exec deep.c").expect(0, &["ok"]);
    folder.assert_nothing_is_left();
}

#[test]
#[ignore = "needs gdb"]
fn a_debugger_keeps_the_terminal_and_the_program_gets_the_case() {
    let folder = Folder::with_sum("");
    let session = Output::of(
        &mut folder.command("exec sum --case 2 --under 'gdb -q'"),
        "info line main\nrun\nquit\n",
    );
    session.expect(0, &["\n10\n", "exited normally", "of \"", "sum.c\" starts at"]);
}
