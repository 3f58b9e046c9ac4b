//! Problems with an objective, and the best scores so far.

use serde_json::json;

use crate::folder::{Folder, verdicts_in};

/// As AtCoder's are called. The score is the number that was printed, which must not be negative.
const SCORER: &str = r#"#include <stdio.h>
int main(int count, char **words) {
    int score;
    if (count != 3) return !puts("Usage: vis <input> <output>");
    fscanf(fopen(words[2], "r"), "%d", &score);
    if (score < 0) puts("out of range");
    printf("Score = %d\n", score < 0 ? 0 : score);
}"#;

/// A solution that prints what a formula makes of `n`.
fn printing(formula: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", {formula}); }}"
    )
}

fn contest(objective: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "judge.toml",
        format!("[problems.h]\nobjective = '{objective}'\nchecker = 'vis.c'\nsolution = 'a.c'"),
    );
    folder.write("vis.c", SCORER).write("a.c", printing("n"));
    folder
        .write("cases/h/0000.txt", "10\n")
        .write("cases/h/0001.txt", "20\n")
        .write("cases/h/0002.txt", "40\n");
    folder
}

fn bests(folder: &Folder, arguments: &str) -> serde_json::Value {
    folder.result(arguments)["runs"][0]["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["best"].clone())
        .collect()
}

#[test]
fn scores_are_held_against_the_best_so_far_until_the_case_or_the_scorer_changes() {
    let folder = contest("maximize");
    folder.harness("run").expect(0, &["total 70; 3 cases"]);
    folder.write("a.c", printing("20"));
    folder
        .harness("run")
        .expect(0, &["200.00%  new best", "total 60, 116.67% of the best so far, better on 1"]);
    assert_eq!(bests(&folder, "run"), json!([20, 20, 40]));
    folder.write("cases/h/0000.txt", "10\r\n").write("cases/h/0002.txt", "41\n");
    assert_eq!(bests(&folder, "run"), json!([20, 20, null]));
    folder.write("vis.c", SCORER.replace("range", "bounds"));
    assert_eq!(bests(&folder, "run --shard 1/1"), json!([null, null, null]));
    assert_eq!(bests(&folder, "run"), json!([null, null, null]), "a shard keeps none");
    folder.harness("run --objective minimize").expect(0, &["start afresh"]);
    assert_eq!(bests(folder.write("vis.c", SCORER), "run")[0], 20, "trying others lost nothing");

    folder
        .write("cases/h/.best-scores.json", "mine")
        .harness("run")
        .expect(0, &["mend it or remove it"]);
    assert_eq!(folder.read("cases/h/.best-scores.json"), "mine");
}

#[test]
fn attempts_compare_side_by_side_and_a_failed_case_is_lost() {
    let folder = contest("minimize");
    folder.write("b.c", printing("n == 40 ? -1 : n == 10 ? 5 : n"));
    let output = folder.harness("run h a.c b.c");
    let rows = Vec::from_iter(
        output.stdout.lines().map(|line| Vec::from_iter(line.split_whitespace().take(6)).join(" ")),
    );
    for row in ["0000 10 * 5", "0002 * 40 WA", "a.c 70 83.33% 1 1 0", "b.c 25 66.67% 1 1 1"] {
        assert!(rows.iter().any(|found| found == row), "{row}: {}", output.stdout);
    }
    output.expect(1, &["out of range"]);
    assert_eq!(bests(&folder, "run"), json!([5, 20, 40]));
}

#[test]
fn a_testlib_checker_must_give_points_and_needs_no_judge_toml() {
    let folder = contest("minimize");
    std::fs::remove_file(folder.path("judge.toml")).unwrap();
    let checker = |code| {
        format!(
            "#include <stdio.h>\nint main(int count, char **words) {{ fputs(\"points 0\", stderr); return count == 4 ? {code} : 3; }}"
        )
    };
    for (code, verdicts, total) in [(7, "AC AC AC", json!(0)), (0, "FAIL FAIL FAIL", json!(null))] {
        let result = folder
            .write("c.c", checker(code))
            .result("a.c --cases cases/h --checker c.c --objective minimize");
        assert_eq!((&*verdicts_in(&result), &result["runs"][0]["score"]), (verdicts, &total));
    }
}

#[test]
#[cfg(unix)]
fn atcoders_tester_talks_to_a_solution_that_is_judged_apart_from_it() {
    let tester = "import subprocess, sys
n = int(input())
solution = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, close_fds=False)
print(n, file=solution.stdin, flush=True)
reply = solution.stdout.readline().strip()
solution.wait()
print(reply)
print('Score =', reply or 0, file=sys.stderr)";
    let folder = contest("maximize");
    folder.write("tester.py", tester).write(
        "judge.toml",
        folder.read("judge.toml").replace("checker = 'vis.c'", "interactor = 'tester.py'"),
    );
    folder.write("b.c", printing("n == 20 ? *(volatile int *)0 : 0"));
    let result = folder.result("run h a.c b.c");
    assert_eq!(
        (&*verdicts_in(&result), &result["runs"][0]["score"]),
        ("AC AC AC; WA RE WA", &json!(70))
    );
    folder.write("tester.py", tester.replace("False", "True"));
    assert_eq!(folder.verdicts("run"), "FAIL FAIL FAIL");
}
