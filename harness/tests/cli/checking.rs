//! The built-in comparison, checkers, validators and `verify`.

use crate::folder::{Folder, source_of};

/// A Python program whose files are `first`, `second` and `third`.
fn jury(body: &str) -> String {
    format!("import sys, time\nfirst, second, third = sys.argv[1:4]\n{body}\n")
}

#[test]
#[cfg(unix)]
fn each_rule_judges_as_it_says() {
    let folder = Folder::new();
    let pairs = [
        ("2\r\n", "2"),
        ("1 2\n", "1\n2\n"),
        ("Yes\n", "YES\n"),
        ("0.3333334\n", "0.3333333\n"),
        ("inf\n", "0\n"),
        ("1000000001\n", "1000000000\n"),
    ];
    for (number, (output, answer)) in pairs.iter().enumerate() {
        folder.case(&format!("cases/{number}"), output, answer);
    }
    for (rule, verdicts) in [
        ("tokens", "AC AC WA WA WA WA"),
        ("lines", "AC WA WA WA WA WA"),
        ("exact", "WA WA WA WA WA WA"),
        ("tokens,ignore-case", "AC AC AC WA WA WA"),
        ("float:1e-6", "AC AC WA AC WA WA"),
        ("'kattis float_tolerance 1e-6'", "AC AC AC AC WA AC"),
    ] {
        assert_eq!(
            folder.verdicts(&format!("run --cases cases --command cat --compare {rule}")),
            verdicts,
            "{rule}"
        );
    }
    folder.harness("run --cases cases --command cat").expect(1, &["only the letter case differs"]);
}

#[test]
#[cfg(unix)]
fn one_wrong_line_in_a_million_gets_a_short_report() {
    let folder = Folder::new();
    let lines: String = (1..=1_000_000).map(|number| format!("{number}\n")).collect();
    folder.case("cases/1", lines.replace("\n777777\n", "\n777778\n"), lines);
    let output = folder.harness("run --cases cases --command cat");
    output.expect(
        1,
        &[
            "line 777777: expected \"777777\", found \"777778\"",
            "777777 - 777777",
            "777777 + 777778",
            "777779   777779",
        ],
    );
    assert!(output.stdout.lines().count() < 80, "{output:?}");
}

#[test]
#[cfg(unix)]
fn invisible_differences_are_made_visible() {
    let folder = Folder::new();
    folder
        .case("cases/1", "a b \n", "a b\n")
        .case("cases/2", "a\tb\r\n", "a b\n")
        .case("cases/3", "a", "a\n");
    folder
        .harness("run --cases cases --command cat --compare exact")
        .expect(1, &["a b·", "a␉b␍", "(no newline at the end)"]);
}

#[test]
fn a_testlib_checker_is_read_by_its_exit_code() {
    let folder = Folder::new();
    let checker = "code, output, answer = (open(path).read().strip() for path in (first, second, third))\n\
                   print('got', output, 'wanted', answer, file=sys.stderr)\n\
                   sys.exit(int(code))";
    folder.write("check.py", jury(checker));
    for (number, code) in ["0", "1", "2", "8", "3", "7", "42", "not a number"].iter().enumerate() {
        folder.case(&format!("cases/{number}"), code, "this");
    }
    folder.write("a.py", "print('that')");
    let run = "run --cases cases --solution a.py --checker check.py";
    assert_eq!(folder.verdicts(run), "AC WA WA WA FAIL FAIL FAIL FAIL");
    folder
        .harness(&format!("{run} -v"))
        .expect(2, &["got that wanted this", "needs `points N`", "ValueError"]);
}

#[test]
fn a_kattis_validator_is_read_by_its_exit_code_and_its_note() {
    let checker = "open(third + 'judgemessage.txt', 'w').write(f'{input()} {open(second).read().strip()} {sys.argv[4]}')\n\
                   sys.exit({'1 2': 42, '5 5': 43, '0': 0}[open(first).read().strip()])";
    let folder =
        Folder::with_sum("protocol = 'kattis'\nchecker = 'check.py'\nchecker-args = ['flag']");
    folder.write("check.py", jury(checker)).case("cases/sum/3", "0\n", "0\n");
    assert_eq!(folder.verdicts(""), "AC WA FAIL");
    folder.harness("--case 2").expect(1, &["10 10 flag"]);
}

#[test]
#[cfg(unix)]
fn a_checkers_time_and_troubles_are_not_the_solutions() {
    let folder =
        Folder::with_sum("checker = 'check.py'\ntime-limit = '300ms'\njury-time-limit = '1500ms'");
    folder.write("check.py", jury("while time.process_time() < 0.5: pass"));
    assert_eq!(folder.verdicts("--case 1"), "AC");
    folder
        .write("check.py", jury("time.sleep(30)"))
        .harness("--case 1")
        .expect(2, &["FAIL", "the checker failed: idle"]);
    folder
        .write("check.py", "not python at all")
        .harness("")
        .expect(2, &["FAIL", "check.py does not compile"]);
}

#[test]
fn verify_names_each_kind_of_fault() {
    let folder = Folder::with_sum(
        "references = ['right.py']\nvalidator = 'valid.py'\nexpect = { 'wrong.py' = 'WA' }",
    );
    folder.write("right.py", "print(sum(map(int, input().split())))").write("wrong.py", "print(3)");
    folder.write("valid.py", "assert len(input().split()) == 2, 'two numbers are needed'");
    folder.harness("verify").expect(0, &["4 programs as expected"]);
    folder
        .case("cases/sum/long", "1 1 1\n", "3\n")
        .harness("verify")
        .expect(1, &["invalid long", "two numbers are needed"]);
    folder
        .case("cases/sum/long", "1 1\n", "3\n")
        .harness("verify")
        .expect(1, &["WA    long", "right.py (reference)"]);
    folder.case("cases/sum/long", "1 1\n", "2\n").write("wrong.py", folder.read("right.py"));
    folder.harness("verify").expect(1, &["wrong.py: 3 cases, but WA was expected"]);
}

#[test]
fn an_answer_that_is_valid_but_not_optimal_fails_verify_even_with_a_lax_checker() {
    let folder = Folder::with_sum("references = ['sum.c']\nchecker = 'at_most.py'");
    folder
        .write("at_most.py", jury("sys.exit(int(open(second).read()) > int(open(third).read()))"));
    folder.case("cases/sum/slack", "1 1\n", "5\n").harness("").expect(0, &[]);
    folder.harness("verify").expect(1, &["WA    slack", "the recorded answer is the wrong one"]);
}

#[test]
fn record_writes_nothing_that_the_references_dispute() {
    let folder = Folder::with_sum("references = ['sum.c', 'three.py']");
    folder
        .write("three.py", "print(3)")
        .write("cases/sum/agreed.in", "0 3\n")
        .write("cases/sum/disputed.in", "4 4\n");
    folder
        .harness("verify --record")
        .expect(1, &["no answer for cases/sum/disputed.in", "the references disagree"]);
    assert_eq!(folder.read("cases/sum/agreed.out"), "3\n");
    assert!(!folder.path("cases/sum/disputed.out").exists());
}

#[test]
fn a_broken_validator_is_not_an_invalid_input() {
    let folder = Folder::with_sum("validator = ['crashes.c', 'lost.py']");
    folder
        .program("bounds.h")
        .write("crashes.c", source_of("follows_a_null_pointer.c"))
        .write("lost.py", "import no_such_module");
    assert_eq!(folder.verdicts("verify --case 1"), "FAIL; FAIL; AC");
}

#[test]
#[cfg(unix)]
fn with_no_answer_a_checker_rejects_only_what_is_wrong_by_itself() {
    let folder = Folder::new();
    folder.write("t/even.in", "2\n").write("t/odd.in", "3\n");
    let read = "output, answer = (open(path).read().strip() for path in (second, third))";
    let kattis = "output, answer = input(), open(second).read().strip()";
    let reads_the_answer_first = "for text, code in (answer, 3), (output, 1):\n  \
                                  if text != '2': print('odd:', text, file=sys.stderr); sys.exit(code)";
    for (protocol, checker, verdicts) in [
        ("testlib", format!("{read}; sys.exit(int(output) % 2)"), "UNCHECKED WA"),
        ("testlib", format!("{read}; sys.exit(output != answer)"), "UNCHECKED UNCHECKED"),
        ("testlib", format!("{read}\n{reads_the_answer_first}"), "UNCHECKED WA"),
        ("testlib", "sys.exit(3)".into(), "UNCHECKED UNCHECKED"),
        ("kattis", format!("{kattis}; sys.exit(42 + int(output) % 2)"), "UNCHECKED WA"),
        // Its answers are in another form than outputs.
        (
            "kattis",
            format!("{kattis}; sys.exit(43 - (answer.split()[1] == output))"),
            "UNCHECKED UNCHECKED",
        ),
    ] {
        folder.write("check.py", jury(&checker));
        let run = format!("--cases t --command cat --checker check.py --protocol {protocol}");
        assert_eq!(folder.verdicts(&run), verdicts, "{checker}");
    }
}

#[test]
fn a_reference_that_the_checker_rejects_is_the_jurys_fault() {
    let folder =
        Folder::with_sum("references = 'odd.py'\nchecker = 'even.py'\ngenerator = 'odd.py'");
    folder.write("odd.py", "print(3)").write("two.py", "print(2)").write("cases/sum/3.in", "");
    folder.write("even.py", jury("sys.exit(int(open(second).read()) % 2)"));
    for command in
        ["run --case 3 --solution two.py", "stress --solution two.py", "stress --solution odd.py"]
    {
        folder.harness(command).expect(2, &["the checker does not accept the reference odd.py"]);
    }
}

#[test]
fn a_jury_program_that_cannot_start_has_rejected_nothing() {
    let folder = Folder::with_sum("checker = 'Check.java'\nvalidator = 'valid.py'");
    folder
        .write("Check.java", "public class Check {}")
        .write("valid.py", "open('/no/such/limits')");
    assert_eq!(folder.verdicts("verify --case 1"), "FAIL; FAIL");
}

#[test]
fn a_tolerance_that_is_a_slip_is_refused() {
    let folder = Folder::with_sum("");
    for (rule, advice) in
        [("float:1e6", "1e-6?"), ("absolute:1E+9", "1e-9?"), ("relative:6", "like 1e-6")]
    {
        folder.harness(&format!("--compare {rule}")).expect(2, &["almost any number", advice]);
    }
    folder.harness("--compare absolute:2").expect(0, &[]);
}

#[test]
fn what_is_said_about_an_accepted_case_can_be_read() {
    let folder = Folder::with_sum("checker = 'check.py'");
    folder.write("check.py", "import sys; print('ok, optimal', file=sys.stderr)");
    folder.write("a.py", "import sys; print('dp =', input(), file=sys.stderr)");
    let brief = folder.harness("--solution a.py");
    assert!(
        !brief.expect(0, &["--verbose shows what it wrote to stderr"]).stdout.contains("optimal")
    );
    folder.harness("--solution a.py -v").expect(0, &["dp = 1 2", "dp = 5 5", "ok, optimal"]);
}

#[test]
fn a_validator_starts_among_its_own_files() {
    let folder = Folder::with_sum("validator = 'valid'");
    folder
        .write("valid/data/most", "2")
        .write("valid/main.py", "assert int(input()[0]) <= int(open('data/most').read())");
    assert_eq!(folder.verdicts("verify"), "AC WA; AC AC");
}
