//! `import`, on small packages made here.

use std::fs;
use std::io::Write;

use zip::write::SimpleFileOptions;

use crate::folder::{Folder, each, source_of};

const SUM: &str = "print(sum(map(int, input().split())))";

pub fn practice_folder() -> Folder {
    let folder = Folder::new();
    folder.write("judge.toml", "# My notes.\n[defaults]\ntime-limit = '9s' # roomy\n");
    folder
}

fn kattis(metadata: &str) -> Folder {
    let folder = practice_folder();
    folder
        .write("adding/problem.yaml", metadata)
        .write("adding/submissions/accepted/sum.c", source_of("sum.c"));
    for (name, input, answer) in
        [("sample/1", "1 2\n", "3\n"), ("secret/10", "2 2\n", "4\n"), ("secret/9", "5 5\n", "10\n")]
    {
        folder
            .write(&format!("adding/data/{name}.in"), input)
            .write(&format!("adding/data/{name}.ans"), answer);
    }
    folder
}

/// An entry whose text starts with `->` is a link.
pub fn zip(folder: &Folder, name: &str, entries: &[(&str, &str)]) {
    let mut archive = zip::ZipWriter::new(fs::File::create(folder.path(name)).unwrap());
    for (path, text) in entries {
        match text.strip_prefix("->") {
            Some(target) => {
                archive.add_symlink(*path, target, SimpleFileOptions::default()).unwrap()
            }
            None => {
                archive.start_file(*path, SimpleFileOptions::default()).unwrap();
                archive.write_all(text.as_bytes()).unwrap();
            }
        }
    }
    archive.finish().unwrap();
}

#[track_caller]
pub fn assert_refused(folder: &Folder, path: &str, reason: &str) {
    let before = (folder.listing(), folder.read("judge.toml"));
    folder.harness(&format!("import {path}")).expect(2, &[reason]);
    assert_eq!((folder.listing(), folder.read("judge.toml")), before);
}

#[test]
fn a_zip_of_cases_is_added_once_and_comments_are_kept() {
    let folder = practice_folder();
    let before = folder.read("judge.toml");
    zip(
        &folder,
        "Two Sum.zip",
        &[("t/in/a.txt", "1 2\r\n"), ("t\\out\\a.txt", "3\r\n"), ("__MACOSX/t/._a.out", "")],
    );
    folder
        .write("a.py", SUM)
        .harness("import 'Two Sum.zip'")
        .expect(0, &["imported two-sum: 1 case"]);
    assert!(folder.read("judge.toml").starts_with(&before));
    assert_eq!(folder.verdicts("run two-sum --solution a.py"), "AC");
    assert_refused(&folder, "'Two Sum.zip'", "--name");
}

#[test]
fn a_legacy_kattis_package_verifies() {
    let folder =
        kattis("name: Adding\nvalidator_flags: float_tolerance 0.01\nlimits:\n  memory: 100\n");
    folder.write(
        "adding/input_format_validators/v.py",
        "import sys; sys.exit(42 if len(input().split()) == 2 else 43)",
    );
    folder.write("adding/submissions/accepted/nearly/main.py", "import helper").write(
        "adding/submissions/accepted/nearly/helper.py",
        "print(sum(map(int, input().split())) + 0.001)",
    );
    folder
        .write("adding/submissions/accepted/sum.cobol", "")
        .write("adding/submissions/wrong_answer/three.py", "print(3)");
    folder.write("adding/submissions/run_time_error/crash.py", "1 / 0");
    folder.link("adding/data/secret/again.in", "../sample/1.in");
    folder.link("adding/data/secret/again.ans", "../sample/1.ans");
    let notes = [
        "4 cases, 4 solutions, 1 validator",
        "left out submissions/accepted/sum.cobol",
        "5 times the slowest",
    ];
    folder.harness("import adding").expect(0, &notes);

    fs::remove_dir_all(folder.path("adding")).unwrap();
    let result =
        folder.harness("verify --json -").expect(0, &["adding: Adding", "of 100 MiB"]).json();
    assert_eq!(each(&result["runs"], "verdict"), ["AC", "AC", "AC", "AC", "RE", "WA"]);
    assert_eq!(
        each(&result["runs"][0]["cases"], "name"),
        ["sample/1", "secret/10", "secret/9", "secret/again"]
    );
}

#[test]
fn a_2025_09_package_keeps_its_validator_arguments_constants_and_rules() {
    let folder = kattis(
        "problem_format_version: 2025-09\nname: {en: Adding}\nlimits: {time_limit: 7.5}\nconstants: {accept: 42}",
    );
    let validator = "import sys\nsys.exit({{accept}} if abs(int(input()) - int(open(sys.argv[2]).read())) <= int(sys.argv[4]) else 43)";
    folder.write("adding/output_validator/check.py", validator);
    for group in ["sample", "secret"] {
        folder
            .write(&format!("adding/data/{group}/test_group.yaml"), "output_validator_args: ['1']");
    }
    folder.write(
        "adding/submissions/submissions.yaml",
        "'odd/{four,five}.py':\n  permitted: [AC, WA]\n  required: [WA]",
    );
    folder.write("adding/submissions/odd/four.py", "print(4)");
    folder.harness("import adding").expect(0, &[]);
    assert_eq!(folder.verdicts("verify"), "AC AC AC; AC AC AC; AC AC WA");
    folder.harness("verify").expect(0, &["of 7.5 s", "as expected"]);
}

#[test]
fn an_interactive_kattis_package_verifies() {
    let folder = kattis("validation: custom interactive");
    fs::remove_dir_all(folder.path("adding/submissions")).unwrap();
    folder.write("adding/output_validators/guess/main.c", source_of("guessing_interactor.c"));
    folder.write("adding/submissions/accepted/halving.c", source_of("guesses_by_halving.c"));
    folder.write(
        "adding/submissions/wrong_answer/stubborn.py",
        "for _ in range(9): print(100, flush=True)",
    );
    folder.harness("import adding --name guess").expect(0, &[]);
    assert_eq!(folder.verdicts("verify guess"), "AC AC AC; AC AC AC; WA WA WA");
}

#[test]
fn a_polygon_package_verifies() {
    let xml = r#"<problem short-name="adding"><names><name language="english" value="Adding"/></names>
        <judging input-file="" output-file=""><testset name="tests"><time-limit>7500</time-limit>
        <memory-limit>134217728</memory-limit><test-count>1</test-count><input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern><tests><test/></tests></testset></judging>
        <files><resources><file path="files/jury.h"/></resources></files>
        <assets><checker><source path="check.c"/></checker><solutions>
        <solution tag="main"><source path="solutions/sum.py"/></solution>
        <solution tag="wrong-answer"><source path="solutions/zero.py"/></solution></solutions></assets></problem>"#;
    let checker = "#include \"jury.h\"\nint main(int n, char **paths) { return first(paths[2]) != first(paths[3]); }";
    let header = "#include <stdio.h>\nint first(char *path) { return fgetc(fopen(path, \"r\")); }";
    let folder = practice_folder();
    let pack = |xml: &str| {
        let programs = [
            ("check.c", checker),
            ("files/jury.h", header),
            ("solutions/sum.py", SUM),
            ("solutions/zero.py", "print(0)"),
        ];
        zip(
            &folder,
            "p.zip",
            &[
                &[("problem.xml", xml), ("tests/01", "1 2\r\n"), ("tests/01.a", "3\r\n")][..],
                &programs,
            ]
            .concat(),
        );
    };
    for (from, to, reason) in [
        ("count>1<", "count>2<", "download the full package"),
        ("<judging ", "<judging run-count=\"2\" ", "running a solution twice"),
        ("input-file=\"\"", "input-file=\"/a.in\"", "its input-file cannot be used"),
        ("check.c", "../../judge.toml", "outside the package"),
    ] {
        pack(&xml.replace(from, to).replace("../../", &folder.path("").display().to_string()));
        assert_refused(&folder, "p.zip", reason);
    }
    pack(&xml.replace("output-file=\"\"", "output-file=\"a.out\""));
    folder.harness("import p.zip --name named").expect(0, &["named"]);
    assert!(folder.read("judge.toml").contains("output-file = \"a.out\""));
    pack(xml);
    folder.harness("import p.zip").expect(0, &["imported adding"]);
    folder
        .harness("verify adding")
        .expect(0, &["of 7.5 s", "of 128 MiB", "zero.py: 1 case, as expected"]);
}

#[test]
fn what_is_not_supported_is_named_and_nothing_is_added() {
    assert_refused(
        &kattis("problem_format_version: 2025-09\ntype: [submit-answer]"),
        "adding",
        "submitted as files",
    );
    assert_refused(&kattis("limits:\n  memory: lots"), "adding", "problem.yaml");
    assert_refused(
        kattis("validation: custom").write("adding/output_validators/v.cobol", ""),
        "adding",
        "v.cobol",
    );
}

#[test]
fn a_folder_keeps_its_own_flags_for_the_default_validator() {
    let folder = kattis("limits: {time_limit: 9}");
    folder.write("adding/data/secret/testdata.yaml", "output_validator_flags: float_tolerance 0.1");
    folder
        .write("near.py", "print(0.01 + sum(map(int, input().split())))")
        .harness("import adding")
        .expect(0, &[]);
    assert_eq!(folder.verdicts("run adding near.py"), "WA AC AC");
    assert_eq!(folder.verdicts("run adding near.py --compare tokens"), "WA WA WA");
}

#[test]
fn nothing_gets_out_of_an_archive_or_in_through_a_link() {
    let folder = kattis("");
    let secret = folder.write("secret/1.in", "private").path("secret");
    let link = format!("->{}", secret.display());
    for (entries, reason) in [
        (&[("1.in", ""), ("../../escaped.in", "")][..], "would land outside"),
        (&[("door", &*link), ("door/planted.in", "")], "door leads outside the package"),
        (&[("1.in", ""), ("door", &link)], "leads outside"),
        (&[("1.in", &format!("{link}/1.in"))], "leads outside"),
    ] {
        zip(&folder, "bad.zip", entries);
        assert_refused(&folder, "bad.zip", reason);
    }
    if cfg!(unix) {
        folder.link("adding/data/secret/stolen.in", secret.join("1.in"));
        assert_refused(&folder, "adding", "stolen.in leads outside the package");
    }
    assert_refused(&folder, "judge.toml", "neither a folder nor a whole zip");
}

#[test]
fn an_archive_that_would_unpack_past_the_limit_is_refused() {
    let folder = practice_folder();
    zip(&folder, "bomb.zip", &[("1.in", ""), ("2.in", "")]);
    let mut bytes = fs::read(folder.path("bomb.zip")).unwrap();
    // Each record of the central directory has its unpacked size 24 bytes in.
    for record in memchr::memmem::find_iter(&bytes.clone(), b"PK\x01\x02") {
        bytes[record + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    }
    assert_refused(folder.write("bomb.zip", bytes), "bomb.zip", "more than the limit of 4096 MiB");
}

const CURRENT: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 9}\n";

#[test]
fn domjudges_files_give_the_time_limit() {
    for (name, text) in
        [(".timelimit", "7\r\n"), ("domjudge-problem.ini", "color=red\ntimelimit = '7.0'\n")]
    {
        let folder = kattis("limits: {validation_time: 90}");
        folder.write(&format!("adding/{name}"), text).harness("import adding").expect(0, &[]);
        assert!(
            folder.read("judge.toml").contains("time-limit = \"7s\"\njury-time-limit = \"90s\"")
        );
    }
    assert_refused(
        kattis("").write("adding/.timelimit", "soon"),
        "adding",
        ".timelimit is not a number",
    );
}

#[test]
fn all_of_a_package_is_used_or_named() {
    let folder = kattis(&format!("{CURRENT}languages: [c]\nuuid: 1"));
    let rest = [
        "data/secret/lost.ans",
        "data/invalid_output/1.in",
        "generators/gen.py",
        "static_validator/a.py",
    ];
    rest.iter().for_each(|name| _ = folder.write(&format!("adding/{name}"), ""));
    folder.write("adding/data/secret/test_group.yaml", "static_validation_score: pass-fail");
    folder.write("adding/submissions/submissions.yaml", "accepted: {message: good}");
    let output = folder.harness("import adding");
    output.expect(
        0,
        &["data/secret/lost.ans", "data/invalid_output", "generators", "static_validator"],
    );
    output
        .expect(0, &["problem.yaml: languages\n", "static_validation_score", "accepted: message"]);
    assert!(!output.stdout.contains("sum.c") && !output.stdout.contains("9.in"), "{output:?}");

    folder.case("loose/1", "", "").write("loose/2.expected", "");
    folder.harness("import loose").expect(0, &["not imported: 2.expected"]);
    for (marker, reason) in
        [("info.toml", "cannot read info.toml"), ("b/problem.yaml", "import each")]
    {
        let folder = practice_folder();
        assert_refused(
            folder.case("other/1", "", "").write(&format!("other/{marker}"), ""),
            "other",
            reason,
        );
    }
}

#[test]
fn arguments_and_constants_arrive_as_they_were_written() {
    let folder =
        kattis(&format!("{CURRENT}constants: {{mode: 010, big: {{value: 1e9, tex: 10^9}}}}"));
    for group in ["sample", "secret"] {
        folder.write(
            &format!("adding/data/{group}/test_group.yaml"),
            "input_validator_args: [n, y, off, {{big}}, {{mode}}]",
        );
    }
    let validator = "import sys\nwords = ' '.join(sys.argv[1:] + [open('limit').read()])\n\
                     sys.exit(42 if words == 'n y off 1e9 010 10^9' else words)";
    folder
        .write("adding/input_validators/v/__main__.py", validator)
        .write("adding/input_validators/v/limit", "{{big.tex}}");
    folder.harness("import adding").expect(0, &[]);
    folder.harness("verify").expect(0, &["(validator): 3 cases"]);
}

#[test]
fn a_submission_has_its_stated_language_and_entry_point_and_no_neighbours() {
    let folder = kattis(CURRENT);
    let rules = "accepted/two: {entrypoint: second.py}\naccepted/odd.txt: {language: python3}\n\
                 accepted/sum.c: {language: c}\naccepted/old.py: {language: cobol}";
    folder.write("adding/submissions/submissions.yaml", rules);
    for (name, code) in [
        ("two/main.py", "1 / 0"),
        ("two/second.py", SUM),
        ("odd.txt", SUM),
        ("old.py", SUM),
        ("fractions.py", SUM),
        ("right.py", &format!("import fractions; fractions.Fraction; {SUM}")),
        ("thief.py", "import right"),
    ] {
        folder.write(&format!("adding/submissions/accepted/{name}"), code);
    }
    folder.harness("import adding").expect(0, &["left out submissions/accepted/old.py"]);
    assert_eq!(folder.read("judge.toml").matches("[programs.").count(), 2);
    assert_eq!(
        each(&folder.result("verify")["runs"], "verdict"),
        ["AC", "AC", "AC", "AC", "AC", "CE", "AC"]
    );
}

#[test]
#[cfg(unix)]
fn the_inferred_limit_comes_from_every_submission_that_may_not_time_out() {
    for (rules, timed) in
        [("", "by slow.c"), ("wrong_answer: {use_for_time_limit: false}", "by sum.c")]
    {
        let folder = kattis("problem_format_version: 2025-09");
        let slow = "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 10) {} }";
        folder
            .write("adding/submissions/wrong_answer/slow.c", slow)
            .write("adding/submissions/submissions.yaml", rules);
        folder.harness("import adding").expect(0, &[timed]);
    }
}

#[test]
fn submissions_fail_in_the_ways_that_problemtools_allows() {
    let folder = kattis("limits: {output: 1}");
    let crashes_on = |input: &str| format!("assert input() != '{input}'; print(0)");
    folder.write("adding/submissions/rejected/flood.py", "print('x' * 2_000_000)");
    folder.write("adding/submissions/wrong_answer/then_crashes.py", crashes_on("5 5"));
    folder.harness("import adding --time-limit 9s").expect(0, &[]);
    assert_eq!(folder.verdicts("verify"), "AC AC AC; AC AC AC; OLE OLE OLE; WA WA RE");
    for options in ["", "--shard 3/3", "--fail-fast"] {
        folder.harness(&format!("verify {options}")).expect(0, &[]);
    }
    folder.write("solutions/adding/submissions/wrong_answer/then_crashes.py", crashes_on("1 2"));
    folder
        .harness("verify")
        .expect(1, &["but sample/1 gets RE, which \"WA first\" does not allow"]);
}

#[test]
#[cfg(unix)]
fn polygons_types_resources_and_validator_arguments_are_kept() {
    let xml = r#"<problem short-name="adding"><judging><testset name="tests"><time-limit>9000</time-limit>
        <memory-limit>134217728</memory-limit><test-count>1</test-count><input-path-pattern>%d</input-path-pattern>
        <answer-path-pattern>%d.a</answer-path-pattern><tests><test group="small"/></tests></testset></judging>
        <files><resources><file path="files/shared.py"/><file path="files/olymp.sty"/></resources></files>
        <assets><validators><validator><source path="v.py" type="python.3"/></validator></validators><solutions>
        <solution tag="main"><source path="a.cpp" type="cpp.g++17"/></solution>
        <solution tag="accepted"><source path="old.py" type="python.2"/></solution></solutions></assets></problem>"#;
    let folder = practice_folder();
    folder
        .write("p/problem.xml", xml)
        .write("p/1", "\n")
        .write("p/1.a", "3\n")
        .write("p/files/olymp.sty", "");
    folder.write("p/files/shared.py", "WORDS = ['--testset', 'tests', '--group', 'small']");
    folder
        .write("p/v.py", "import shared, sys; assert sys.argv[1:] == shared.WORDS")
        .write("p/old.py", "print(7 / 2)");
    folder.write(
        "p/a.cpp",
        "#include <cstdio>\nint main() { int concept = 3; printf(\"%d\", concept); }",
    );
    // Python 2 is seldom installed, so something else stands in for it.
    folder.write("judge.toml", "[languages.python2]\nrun = 'echo 3'\nlocate = 'true'");
    folder.harness("import p").expect(0, &["not imported: files/olymp.sty"]);
    assert_eq!(folder.verdicts("verify"), "AC; AC; AC; AC");
}

#[test]
fn domjudges_comment_states_a_verdict_and_a_missing_answer_is_named() {
    let folder = kattis("limits: {time_limit: 9}");
    let code = format!("# @EXPECTED_RESULTS@: CORRECT, WRONG-ANSWER\n{SUM}");
    folder
        .write("adding/submissions/wrong_answer/lucky.py", code)
        .write("adding/data/secret/new.in", "1\n");
    folder.harness("import adding").expect(0, &["there is no answer for secret/new"]);
    assert!(folder.read("judge.toml").contains("lucky.py\" = \"AC or WA\""));
}
