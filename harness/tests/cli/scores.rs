//! Groups, their points, and the cases that are skipped.

use serde_json::{Value, json};

use crate::folder::{Folder, each, verdicts_in};

const GROUPS: &str = r#"
[problems.sum.groups.small]
points = 30
[problems.sum.groups.large]
points = 50
needs = ["small"]
[problems.sum.groups.each]
points = 20
rule = "sum"
cases = ["small/1", "*/3"]
"#;

/// Each case `GROUP/N` adds 0 to a number of its own: 1 to 3, 11 to 13, and 21 and 22.
fn with_groups(settings: &str) -> Folder {
    let folder = Folder::new();
    folder
        .program("sum.c")
        .write("judge.toml", format!("[problems.sum]\nsolution = 'sum.c'\n{settings}\n{GROUPS}"));
    for (group, base, count) in [("small", 0, 3), ("large", 10, 3), ("each", 20, 2)] {
        for number in 1..=count {
            let value = base + number;
            folder.case(
                &format!("cases/sum/{group}/{number}"),
                format!("{value} 0\n"),
                format!("{value}\n"),
            );
        }
    }
    folder
}

/// A solution that is wrong only on this number.
pub fn wrong_on(number: u32) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b + (a == {number})); }}"
    )
}

fn scores(run: &Value) -> Value {
    let groups = run["groups"].as_array().unwrap().iter().map(|group| &group["score"]);
    json!([run["score"], Vec::from_iter(groups)])
}

#[test]
fn a_group_that_is_lost_skips_its_cases_and_those_of_the_groups_that_need_it() {
    let folder = with_groups("");
    folder.write("a.c", wrong_on(1)).write("b.c", wrong_on(12));
    folder.harness("run").expect(0, &["100 of 100 points; 8 cases"]);

    let result = folder.result("run sum a.c b.c");
    assert_eq!(
        verdicts_in(&result),
        "WA SKIPPED AC SKIPPED SKIPPED AC AC AC; AC AC AC AC WA AC AC AC"
    );
    assert_eq!(scores(&result["runs"][0]), json!([16, [0, 0, 16]]));
    assert_eq!(scores(&result["runs"][1]), json!([50, [30, 0, 20]]));
    assert_eq!(result["runs"][1]["cases"][6]["score"], 4);

    let all = folder.result("run sum a.c --all");
    assert_eq!(verdicts_in(&all), "WA AC AC AC AC AC AC AC");
    assert_eq!(scores(&all["runs"][0]), scores(&result["runs"][0]));
    folder
        .harness("run sum a.c")
        .expect(1, &["skip  small/2", "3 skipped", "needs small", "5 cases judged"]);
}

#[test]
fn a_score_is_given_only_where_the_chosen_cases_decide_it() {
    let folder = with_groups("");
    let result = folder.result("run --case each");
    assert_eq!(
        each(&result["runs"][0]["cases"], "name"),
        ["small/1", "small/3", "large/3", "each/1", "each/2"]
    );
    assert_eq!(scores(&result["runs"][0]), json!([null, [null, null, 20]]));
    assert_eq!(folder.write("a.c", "broken").result("run sum a.c")["runs"][0]["score"], 0);
}

#[test]
fn shards_give_the_scores_of_one_run_in_every_format() {
    let folder = with_groups("");
    folder.write("a.c", wrong_on(2));
    for part in 1..=3 {
        folder.harness(&format!("run sum a.c --shard {part}/3 --json {part}.json"));
    }
    let (merged, whole) =
        (folder.result("report 1.json 2.json 3.json"), folder.result("run sum a.c"));
    assert_eq!(verdicts_in(&merged), verdicts_in(&whole));
    assert_eq!(scores(&merged["runs"][0]), json!([20, [0, 0, 20]]));
    folder
        .harness("report 1.json 2.json 3.json --junit -")
        .expect(1, &[r#"<property name="score" value="20"/>"#]);
    folder.harness("report 1.json 2.json 3.json --html -").expect(1, &["20 of 100 points"]);
}

#[test]
fn verify_holds_solutions_to_their_scores_and_to_their_verdicts_in_each_group() {
    for (expected, code) in [
        ("'50 points'", 0),
        ("'40 TO 60 points'", 0),
        ("'over 0 points; under 100 points'", 0),
        ("{ small = 'AC', large = 'WA', each = '20 points' }", 0),
        ("'49 points'", 1),
        ("'under 50 points'", 1),
        ("{ small = 'WA' }", 1),
        ("'large: TLE'", 1),
    ] {
        let folder = with_groups(&format!("expect = {{ 'b.c' = {expected} }}"));
        folder.write("b.c", wrong_on(12)).harness("verify").expect(code, &["50 of 100 points"]);
    }
}

#[test]
fn a_group_has_its_own_constraints_and_validator_arguments() {
    let folder =
        with_groups("input = 'a b'\nconstraints = '0 <= a, b <= 99'\nvalidator = 'below.c'");
    let validator = "#include <stdio.h>\n#include <stdlib.h>\n\
        int main(int count, char **words) { int a; scanf(\"%d\", &a); return count > 1 && a >= atoi(words[1]); }";
    let settings = folder.write("below.c", validator).read("judge.toml");
    let with = |key: &str| {
        folder.write("judge.toml", settings.replace("points = 20", &format!("points = 20\n{key}")))
    };
    with("constraints = 'a <= 22'\nvalidator-args = ['23']").harness("verify").expect(0, &[]);
    with("constraints = 'a <= 12'")
        .harness("verify")
        .expect(1, &["invalid large/3", "in the group each"]);
    with("validator-args = ['22']")
        .harness("verify")
        .expect(1, &["invalid each/2", "in the group each"]);
    folder
        .write("new.in", "50 0\n")
        .harness("add sum --input new.in each/new")
        .expect(1, &["in the group each"]);
    folder.harness("add sum --input new.in large/new").expect(0, &[]);
    with("constraints = '''\na <= 5\nc <= 1\n'''").harness("verify").expect(2, &["| c <= 1"]);
}

#[test]
fn groups_that_do_not_fit_are_named() {
    let folder = with_groups("");
    let settings = folder.read("judge.toml");
    for (from, to, code, words) in [
        ("[\"small\"]", "['smal']", 2, "did you mean small?"),
        ("[\"small\"]", "['each']", 2, "move each up"),
        ("points = 30", "points = -30", 2, "cannot be a score"),
        ("'sum.c'", "'sum.c'\npoints = 100", 2, "remove this total"),
        ("'sum.c'", "'sum.c'\nexpect = { 'sum.c' = 'tiny: AC' }", 2, "there is no group tiny"),
        ("groups.large", "groups.huge", 0, "the group huge has no cases"),
        ("groups.large", "groups.huge", 0, "worth none: large/1, large/2\n"),
        ("*/3", "*/4", 0, "\"*/4\" in the group each of sum matches no case"),
    ] {
        folder
            .write("judge.toml", settings.replace(from, to))
            .harness("run")
            .expect(code, &[words]);
    }
    folder.harness("verify").expect(1, &["error: \"*/4\" in the group each"]);
}

#[test]
fn a_problems_own_points_are_shared_by_its_cases() {
    let folder = Folder::with_sum("points = 100");
    folder.case("cases/sum/3", "7 0\n", "7\n").write("a.c", wrong_on(5));
    folder.harness("run sum a.c").expect(1, &["66.67 of 100 points"]);
    folder.harness("run").expect(0, &["100 of 100 points"]);
}

/// A checker that does what the input's second line says: `EXIT_CODE WHERE TEXT`.
const OBEDIENT: &str = r#"#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    char place[99], text[99];
    int code;
    fscanf(fopen(words[1], "r"), "%*d %*d %d %s %[^\n]", &code, place, text);
    fputs(text, !strcmp(place, "out") ? stdout : !strcmp(place, "err") ? stderr : fopen(place, "w"));
    return code;
}"#;

#[test]
fn checkers_give_partial_scores_and_a_bad_one_is_the_jurys_fault() {
    let folder = Folder::new();
    folder.program("sum.c").write("check.c", OBEDIENT);
    let (min, sum) = ("points = 20\nrule = 'min'", "points = 20\nrule = 'sum'");
    for (keys, group, orders, verdicts, score) in [
        ("", sum, ["7 err points 2.5 so so", "0 err ok"], "PC AC", json!(12.5)),
        ("", sum, ["7 err points 10", "3 err partially correct (3)"], "AC PC", json!(13)),
        ("", sum, ["7 err points 11", "7 err points"], "FAIL FAIL", json!(null)),
        ("", min, ["7 err points 0", "0 err ok"], "WA SKIPPED", json!(0)),
        ("", "points = 20", ["7 err points 19", "0 err ok"], "PC SKIPPED", json!(0)),
        ("", "", ["7 err points 1", "0 err ok"], "FAIL AC", json!(null)),
        ("checker-scale = 100", min, ["7 err points 50", "7 err points 75"], "PC PC", json!(10)),
        (
            "protocol = 'kattis'",
            sum,
            ["42 score.txt 4", "42 score_multiplier.txt .5"],
            "PC PC",
            json!(9),
        ),
        (
            "protocol = 'kattis'",
            sum,
            ["43 score.txt 0", "42 score.txt many"],
            "FAIL FAIL",
            json!(null),
        ),
        ("protocol = 'cms'", min, ["0 out 1.0", "0 out 0.25"], "AC PC", json!(5)),
        ("protocol = 'cms'", sum, ["0 out 0", "0 out 1.5"], "WA FAIL", json!(null)),
    ] {
        folder.write(
            "judge.toml",
            format!("[problems.p]\nchecker = 'check.c'\n{keys}\n[problems.p.groups.g]\n{group}"),
        );
        for (number, order) in orders.iter().enumerate() {
            folder.case(&format!("cases/p/g/{number}"), format!("1 2\n{order}\n"), "3\n");
        }
        let result = folder.result("run p sum.c");
        assert_eq!(
            (&*verdicts_in(&result), &result["runs"][0]["score"]),
            (verdicts, &score),
            "{orders:?}"
        );
    }
}
