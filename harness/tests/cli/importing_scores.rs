//! `import`, on packages with scores, graders and passes.

use serde_json::{Value, json};

use crate::folder::{Folder, each, source_of};
use crate::importing::{assert_refused, practice_folder};
use crate::scores::wrong_on;

/// Each case adds 0 to its number. g2 has a copy of g1's case, as packages do.
fn kattis(metadata: &str, settings: &[(&str, &str)]) -> Folder {
    let folder = practice_folder();
    folder.write("p/problem.yaml", format!("limits: {{time_limit: 9}}\n{metadata}"));
    folder.write("p/submissions/accepted/sum.c", source_of("sum.c"));
    for (name, number) in [
        ("sample/1", 1),
        ("secret/g1/2", 2),
        ("secret/g2/2", 2),
        ("secret/g2/3", 3),
        ("secret/g3/4", 4),
        ("secret/g3/5", 5),
    ] {
        folder.write(&format!("p/data/{name}.in"), format!("{number} 0\n"));
        folder.write(&format!("p/data/{name}.ans"), format!("{number}\n"));
    }
    settings.iter().for_each(|(path, keys)| _ = folder.write(&format!("p/data/{path}"), keys));
    folder
}

/// Those of the solutions that are each wrong on one number, from 1 up.
fn scores(folder: &Folder, count: u32) -> Value {
    let files = (1..=count).map(|number| format!("w{number}.c"));
    let files = Vec::from_iter(files.zip(1..).map(|(name, number)| {
        folder.write(&name, wrong_on(number));
        name
    }));
    let result = folder.result(&format!("run p {}", files.join(" ")));
    result["runs"].as_array().unwrap().iter().map(|run| run["score"].clone()).collect()
}

const LEGACY: [(&str, &str); 5] = [
    ("testdata.yaml", "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample"),
    ("secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted"),
    (
        "secret/g1/testdata.yaml",
        "on_reject: break\naccept_score: 20\ngrader_flags: min\ninput_validator_flags: 2",
    ),
    (
        "secret/g2/testdata.yaml",
        "on_reject: break\naccept_score: 50\ngrader_flags: min\ninput_validator_flags: 3",
    ),
    ("secret/g3/testdata.yaml", "accept_score: 15\ngrader_flags: sum"),
];

#[test]
fn a_legacy_package_scores_as_its_grader_does_and_has_each_case_once() {
    let folder = kattis("type: scoring", &LEGACY);
    folder.write("p/submissions/partially_accepted/some.c", wrong_on(3));
    folder.write(
        "p/input_validators/v.py",
        "import sys; sys.exit(42 if int(input().split()[0]) <= int((sys.argv + [9])[1]) else 43)",
    );
    folder.harness("import p").expect(0, &["5 cases"]);
    assert!(folder.read("judge.toml").contains("some.c\" = \"over 0 points; under 100 points\""));
    folder.harness("verify").expect(0, &["50 of 100 points"]);
    assert_eq!(scores(&folder, 4), json!([100, 30, 50, 85]));
    folder
        .write("cases/p/secret/g1/2.in", "3 -1\n")
        .harness("verify")
        .expect(1, &["in the group secret/g1"]);

    let stopping = kattis("type: scoring", &LEGACY);
    stopping.write("p/data/secret/testdata.yaml", "on_reject: break\ngrader_flags: sum");
    stopping.write(
        "p/data/secret/g3/testdata.yaml",
        "on_reject: continue\naccept_score: 30\ngrader_flags: avg",
    );
    stopping.harness("import p").expect(0, &[]);
    assert_eq!(scores(&stopping, 4), json!([100, 0, 20, 85]));
}

#[test]
fn a_way_of_scoring_that_cannot_be_translated_exactly_is_named() {
    for (keys, reason) in [
        ("grading: custom", "data/secret/g3 has a custom grader"),
        ("grader_flags: max", "the best of its cases"),
        ("grader_flags: sum\non_reject: break", "up to the first rejection"),
        ("reject_score: 1", "points for a rejected case"),
        ("accept_score: lots", "accept_score of data/secret/g3"),
    ] {
        assert_refused(
            kattis("type: scoring", &LEGACY).write("p/data/secret/g3/testdata.yaml", keys),
            "p",
            reason,
        );
    }
    assert_refused(&kattis("type: scoring\ngrading: {objective: min}", &LEGACY), "p", "minimized");
}

#[test]
fn a_package_that_expects_scores_and_has_none_is_refused() {
    assert_refused(&kattis("type: scored", &[]), "p", "has \"scored\": write pass-fail, scoring");
    let folder = kattis("problem_format_version: 2025-09", &[]);
    folder.write("p/submissions/wrong_answer/w.c", wrong_on(2));
    folder.write("p/submissions/submissions.yaml", "wrong_answer/w.c: {score: 30}");
    assert_refused(&folder, "p", "30 points are expected");
}

const CURRENT: &str = "problem_format_version: 2025-09\ntype: scoring";

#[test]
fn a_2025_09_package_keeps_its_groups_and_what_it_expects_of_each() {
    let folder = kattis(
        CURRENT,
        &[
            ("secret/g1/test_group.yaml", "max_score: 20\nrequire_pass: sample"),
            ("secret/g2/test_group.yaml", "max_score: 50\nrequire_pass: [secret/g1]"),
            ("secret/g3/test_group.yaml", "max_score: 30\nscore_aggregation: sum"),
        ],
    );
    let rules = "some/a.c:\n  score: [40, 60]\n  secret/g1: {permitted: [AC]}\n  secret/g2: {required: [WA], score: 0}";
    folder
        .write("p/submissions/submissions.yaml", rules)
        .write("p/submissions/some/a.c", wrong_on(3));
    folder.harness("import p").expect(0, &[]);
    folder.harness("verify").expect(0, &["50 of 100 points"]);
    assert_eq!(scores(&folder, 4), json!([30, 30, 50, 85]));
    folder
        .write("solutions/p/submissions/some/a.c", wrong_on(4))
        .harness("verify")
        .expect(1, &["40 to 60 points; secret/g1: AC; secret/g2: WA"]);
}

#[test]
fn unbounded_scores_become_an_objective_and_included_code_a_grader() {
    let folder = kattis(CURRENT, &[("secret/test_group.yaml", "max_score: unbounded")]);
    folder.write(
        "p/output_validator/v.py",
        "import sys; open(sys.argv[3] + 'score.txt', 'w').write(input()); sys.exit(42)",
    );
    folder.write(
        "p/include/python3/__main__.py",
        "import twice; print(twice.of(int(input().split()[0])))",
    );
    folder.write("p/submissions/accepted/twice.py", "def of(n): return 2 * n");
    folder.harness("import p").expect(0, &[]);
    folder.harness("verify").expect(0, &["sum.c: total 16;", "twice.py: total 32;"]);
}

#[test]
fn polygons_groups_pay_whole_or_by_the_test() {
    let folder = practice_folder();
    let xml = r#"<problem short-name="p"><judging><testset name="tests"><time-limit>9000</time-limit>
        <memory-limit>134217728</memory-limit><test-count>5</test-count><input-path-pattern>%d</input-path-pattern>
        <answer-path-pattern>%d.a</answer-path-pattern><tests><test group="b" points="10"/><test group="b" points="30"/>
        <test group="a" points="5"/><test group="a" points="15"/><test points="40"/></tests><groups>
        <group name="a" points-policy="each-test"/><group name="b" points="40" points-policy="complete-group">
        <dependencies><dependency group="a"/></dependencies></group></groups></testset></judging></problem>"#;
    folder.write("p/problem.xml", xml);
    for number in 1..=5 {
        folder
            .write(&format!("p/{number}"), format!("{number} 0\n"))
            .write(&format!("p/{number}.a"), format!("{number}\n"));
    }
    folder.harness("import p").expect(0, &[]);
    assert_eq!(scores(&folder, 5), json!([60, 60, 55, 45, 60]));
}

#[test]
fn a_cms_task_has_its_subtasks_checker_and_grader() {
    let folder = practice_folder();
    folder.write(
        "p/task.yaml",
        "name: p\ntime_limit: 9\nmemory_limit: 64\ninfile: ''\noutfile: ''\ntoken_mode: disabled",
    );
    folder.write("p/gen/GEN", "#ST: 0\n#COPY: sample.txt\n\n# ST: 40\n2 # small\n#ST: 60\n2\n3\n");
    for (number, value) in [1, 2, 2, 3].into_iter().enumerate() {
        folder.write(&format!("p/input/input{number}.txt"), format!("{value}\n"));
        folder.write(&format!("p/output/output{number}.txt"), format!("{}\n", 2 * value));
    }
    folder.write("p/check/checker.py", "import sys; answer, output = (int(open(path).read()) for path in sys.argv[2:]); print(min(output / answer, 1))");
    folder.write("p/sol/grader.c", "#include <stdio.h>\n#include \"p.h\"\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }");
    folder
        .write("p/sol/p.h", "int twice(int n);")
        .write("p/sol/solution.c", "int twice(int n) { return 2 * n; }");
    folder.harness("import p").expect(0, &["3 cases, 1 solution"]);
    folder.harness("verify").expect(0, &["100 of 100 points"]);
    let result = folder
        .write("half.c", "#include \"p.h\"\nint twice(int n) { return n == 2 ? 2 : 2 * n; }")
        .result("run p half.c");
    assert_eq!(each(&result["runs"][0]["groups"], "verdict"), ["AC", "PC", "PC"]);
    assert_eq!(result["runs"][0]["score"], 50);

    assert_refused(folder.write("p/check/manager.cpp", ""), "p --name other", "communication");
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_within_a_repository_and_never_out_of_an_archive() {
    let folder = practice_folder();
    folder
        .write("repo/shared/1.in", "1 2\n")
        .write("repo/.env", "secret")
        .write("repo/p/1.out", "3\n");
    folder.link("repo/p/1.in", "../shared/1.in");
    assert_refused(&folder, "repo/p", "1.in leads outside");
    folder.write("repo/.git/config", "").harness("import repo/p").expect(0, &["1 case"]);
    assert_eq!(folder.read("cases/p/1.in"), "1 2\n");
    folder.link("repo/p/2.in", "../.env");
    assert_refused(&folder, "repo/p --name q", "2.in leads outside");
    crate::importing::zip(
        &folder,
        "repo/p.zip",
        &[("1.in", &format!("->{}", folder.path("repo/shared/1.in").display()))],
    );
    assert_refused(&folder, "repo/p.zip --name q", "leads outside");
}
