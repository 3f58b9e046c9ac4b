//! A source in place of a problem's name, and `exec`.

use serde_json::{Value, json};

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
fn cases_beside_a_file_are_its_own_by_their_names() {
    let folder = Folder::new();
    for name in ["a.py", "a1.py", "ab.py"] {
        folder.write(name, "print(3)");
    }
    folder.case("a", "", "3").case("a-big", "", "3").case("a2", "", "3").case("a1", "", "4");
    folder.write("A10.INP", "").write("A10.OUT", "3").write("log.out", "");
    folder.write("input.txt", "").write("output.txt", "5");
    assert_eq!(["a.py", "a1.py"].map(|file| folder.verdicts(file)), ["AC AC AC AC", "WA"]);
    folder
        .harness("ab.py")
        .expect(1, &["those beside it: input.txt", "harness run ab.py --case input"]);

    folder.write("make.py", "print(1)").write("slow.py", "print(6)");
    folder
        .harness("stress ab.py --generator make.py --reference slow.py")
        .expect(1, &["tests/ab/stress-1.in"]);
    assert_eq!(folder.verdicts("ab.py"), "WA WA");
}

#[test]
fn a_reference_on_the_command_line_answers_the_cases_that_have_none() {
    let folder = Folder::new();
    folder.write("a.py", "print(1)").write("slow.py", "print(2)").write("a.in", "");
    assert_eq!(folder.verdicts("a.py"), "UNCHECKED");
    let phrases = ["expected \"2\"", "rerun: harness run a.py --reference slow.py"];
    folder.harness("a.py --reference slow.py").expect(1, &phrases);
}

#[test]
fn what_a_program_writes_beside_itself_is_no_answer() {
    let folder = Folder::new();
    folder
        .write(
            "a.py",
            b"# coding: latin-1, t\xf4ng\nprint(open('SUM.INP').read(), file=open('SUM.OUT', 'w'))",
        )
        .write("b.py", "");
    folder.write("SUM.INP", "7").write("SUM.OUT", "7").case("OTHER", "1", "1");
    folder.harness("a.py").expect(0, &["1 unchecked", "a.py writes SUM.OUT"]);
    assert_eq!(folder.write("SUM.ans", "7").verdicts("a.py"), "AC");

    folder.write("b.py", "if False: open('input.txt'), open('output.txt', 'w')\nprint(input())");
    assert_eq!(
        folder.write("input.txt", "7").write("output.txt", "8").verdicts("b.py"),
        "UNCHECKED"
    );
    assert_eq!(folder.write("expected_output.txt", "7").verdicts("b.py"), "AC");
}

#[test]
fn cphs_cases_are_judged_by_its_limits_and_its_comparison() {
    let folder = Folder::new();
    let save = |hash: &str, source: &str, answer: &str, more: Value| {
        let tests = json!([{"input": "1", "output": answer}, {"input": "2", "output": ""}]);
        let mut problem =
            json!({"name": "Pairs", "timeLimit": 19000, "memoryLimit": 77, "tests": tests});
        problem["srcPath"] = json!(folder.path(source));
        problem.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
        folder.write(&format!(".cph/.a.py_{hash}.prob"), problem.to_string());
    };
    folder.write("a.py", "print(' 1 2 ')");
    save("01", "a.py", "1 2\r\n", json!({}));
    save("02", "moved/a.py", "0", json!({}));
    folder.harness("a.py").expect(0, &["Pairs", "of 19 s", "of 77 MiB", "1 AC, 1 unchecked"]);
    assert_eq!(folder.harness("exec a.py --case cph-2").stdout.trim(), "1 2");

    let watch = folder.start("watch a.py");
    watch.until("watching");
    save("01", "a.py", "1\n2", json!({}));
    watch.until("only the spacing differs");

    save("01", "a.py", "1\n2", json!({"customCheckerPath": "check.py"}));
    folder.harness("a.py").expect(2, &["need their checker"]);
    assert_eq!(folder.verdicts("a.py --compare tokens"), "AC UNCHECKED");
    folder
        .write(".cph/.b.py_01.prob", "{]")
        .write("b.py", "")
        .harness("b.py")
        .expect(2, &[".b.py_01.prob", "line 1"]);
}

#[test]
fn cargo_competes_cases_are_judged_by_its_limits_and_its_comparison() {
    let folder = Folder::new();
    let suite = "type: Batch\ntimelimit: 19s 500ms\nmatch:\n  Float:\n    relative_error: ~\n    absolute_error: 0.01\n\
        cases:\n  - name: sample1\n    in: |\n      3\n    out: |\n      0.33\n\
        extend:\n  - type: Text\n    path: ./a\n    in: /in/*.txt\n    out: /out/*.txt\n";
    folder.write("abc/Cargo.toml", "").write("abc/src/bin/a.py", "print(1 / int(input()))");
    folder.write("abc/testcases/a.yml", suite).write("abc/testcases/a/in/x.txt", "2");
    folder.write("abc/testcases/a/out/x.txt", "0.6");
    let mut from_inside = folder.command("a.py");
    Output::of(from_inside.current_dir(folder.path("abc/src/bin")), "")
        .expect(1, &["AC    sample1", "WA    extend/x", "of 19.5 s"]);
    folder.write("abc/testcases/a.yml", format!("{suite}    timelimit: 1s\n"));
    folder.harness("abc/src/bin/a.py").expect(2, &["a.yml", "has `timelimit`"]);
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
    folder.harness("exec sum --time-limit 1s").expect(0, &["--time-limit has no effect"]);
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
