//! What `verify` says of the cases themselves.

use crate::folder::Folder;
use crate::scores::wrong_on;

const DESCRIBED: &str = "input = 'a b'\nconstraints = '1 <= a, b <= 5'";

#[test]
fn an_input_that_is_marked_invalid_must_be_refused_and_is_never_judged() {
    let folder =
        Folder::with_sum(&format!("{DESCRIBED}\ninvalid = ['bad']\nvalidator = 'strict.c'"));
    folder.write("strict.c", "#include <stdio.h>\nint main(void) { int last = 0, next; while ((next = getchar()) != EOF) last = next; return last != 10; }");
    folder.harness("verify").expect(1, &["\"bad\" under `invalid` in sum matches no input"]);
    folder.write("cases/sum/bad/large.in", "6 1\n").write("cases/sum/bad/unfinished.in", "1 1");
    folder.harness("verify").expect(0, &["refuses 2 invalid inputs"]);
    assert_eq!(folder.verdicts("run"), "AC AC");
    folder.write("cases/sum/bad/fine.in", "1 1\n");
    folder
        .harness("verify --junit -")
        .expect(1, &["refused by no validator: bad/fine\n", "failures=\"1\""]);
}

#[test]
fn repeats_lone_cases_and_bounds_out_of_reach_are_named_also_for_shards() {
    let folder = Folder::with_sum(&format!(
        "{DESCRIBED}\nexpect = {{ 'w.c' = 'WA' }}\ngroups.low.constraints = 'a <= 3'"
    ));
    folder.write("w.c", wrong_on(5)).case("cases/sum/3", "1 2\r\n", "3\n").case(
        "cases/sum/low/1",
        "2 2\n",
        "4\n",
    );
    let notes = [
        "more than once: 1 = 3\n",
        "caught by only one case: w.c by 2\n",
        "no case of sum reaches the bottom of b in `1 <= a, b <= 5`\n",
        "no case of sum's group low reaches the top of a in `a <= 3`\n",
    ];
    folder.harness("verify").expect(0, &notes);
    (1..=2).for_each(|part| {
        _ = folder.harness(&format!("verify --shard {part}/2 --json {part}.json"))
    });
    folder.harness("report 1.json 2.json").expect(0, &notes);
}

#[test]
#[cfg(unix)]
fn a_solution_that_is_barely_too_slow_is_timed_past_the_limit() {
    let folder = Folder::with_sum("time-limit = '1s'\nexpect = { 'slow.c' = 'TLE' }");
    // It counts its own CPU time, so a busy machine changes nothing.
    folder.write(
        "slow.c",
        "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC * 6 / 5) {} }",
    );
    folder
        .harness("verify --case 1")
        .expect(0, &["should be too slow by half. Try time-limit = \"0.7s\""]);
}
