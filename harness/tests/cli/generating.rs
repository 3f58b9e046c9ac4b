//! `generate`, and what `run` and `verify` say of its cases.

use std::fs;

use crate::folder::{Folder, Output, eventually};

const GENERATOR: &str = "#include <stdio.h>\n#include <stdlib.h>\n#include \"most.h\"
int main(int count, char **words) { printf(\"%s %d\\n\", words[1], atoi(words[2]) % MOST); }";

fn with_recipes(recipes: &str) -> Folder {
    let settings = "references = 'sum.c'\ninput = 'a b'\nconstraints = '0 <= a, b <= 1000'";
    let folder = Folder::with_sum(&format!("{settings}\n[problems.sum.generate]\n{recipes}"));
    folder.write("gen.c", GENERATOR).write("most.h", "#define MOST 1000\n");
    folder
}

fn edit(folder: &Folder, name: &str, from: &str, to: &str) {
    folder.write(name, folder.read(name).replace(from, to));
}

#[test]
fn only_what_has_changed_is_made_again() {
    let folder = with_recipes(
        "'big/{08..10}' = 'gen.c {number} {seed}'\nfixed = 'gen.c 1 1001'\ncopied = 'mine.txt'",
    );
    folder.write("mine.txt", "4 4\r\n");
    folder.harness("run").expect(
        0,
        &["not generated yet: big/08, big/09, big/10, fixed, copied; run `harness generate sum`"],
    );
    folder.harness("verify").expect(1, &["not generated yet", "1 error in the cases"]);
    folder.harness("generate").expect(0, &["sum: 5 written"]);
    assert_eq!(
        ["fixed.in", "fixed.out", "copied.in"]
            .map(|name| folder.read(&format!("cases/sum/{name}"))),
        ["1 1\n", "2\n", "4 4\n"]
    );
    assert!(folder.read("cases/sum/big/09.in").starts_with("9 "));
    folder.harness("verify").expect(0, &[]);

    // With no compiler and no earlier build, any program would fail to start.
    let mut again = folder.command("generate");
    again.env("PATH", "").env("XDG_CACHE_HOME", folder.path("empty"));
    Output::of(&mut again, "").expect(0, &["sum: 5 unchanged"]);

    edit(&folder, "most.h", "1000", "999");
    folder.harness("run").expect(0, &["out of date: big/08, big/09, big/10, fixed;"]);
    folder.harness("verify").expect(1, &["out of date"]);
    folder.harness("generate").expect(0, &["4 written, 1 unchanged"]);
    assert_eq!(folder.read("cases/sum/fixed.out"), "3\n");

    edit(&folder, "judge.toml", "08..10", "08..08");
    folder.harness("verify").expect(1, &["a recipe that has gone: big/09, big/10"]);
    fs::remove_file(folder.path("cases/sum/fixed.in")).unwrap();
    folder.harness("generate").expect(0, &["1 written, 2 unchanged, 2 removed"]);
    folder.write("sum.c", "#include <stdio.h>\nint main(void) { puts(\"8\"); }");
    folder.harness("run").expect(1, &["made before its jury changed: big/08, fixed, copied;"]);
    folder.harness("generate").expect(0, &["2 with a new answer (big/08, fixed), 1 unchanged"]);
    edit(&folder, "judge.toml", "references = 'sum.c'", "");
    folder.harness("generate").expect(0, &["3 unchanged"]);
    assert_eq!(folder.read("cases/sum/fixed.out"), "8\n");
    edit(&folder, "judge.toml", "big/", "large/");
    folder.harness("generate").expect(0, &["1 removed"]);
    assert!(!folder.path("cases/sum/big").exists());
}

#[test]
fn a_checkout_with_crlf_is_still_up_to_date() {
    let folder = with_recipes("made = 'gen.c 1 2'\ndescribed = { size = 5 }");
    edit(&folder, "judge.toml", "'0 <= a, b <= 1000'", "'''\n0 <= a <= 9\n0 <= b <= 9\n'''");
    folder.harness("generate").expect(0, &["2 written"]);
    for name in ["judge.toml", "gen.c", "sum.c", "cases/sum/made.in", "cases/sum/.generated.jsonl"]
    {
        edit(&folder, name, "\n", "\r\n");
    }
    folder.harness("verify").expect(0, &[]);

    folder.harness("new other --language c").expect(0, &[]);
    let settings = folder.read("judge.toml");
    assert_eq!(settings.matches('\n').count(), settings.matches("\r\n").count());
}

#[test]
fn a_file_that_was_edited_or_is_the_users_own_is_never_replaced_or_deleted() {
    let folder = with_recipes("1 = 'gen.c 1 2'\n2 = 'gen.c 7 7'\n3 = 'gen.c 3 3'\n4 = 'gen.c 4 4'");
    folder.write("cases/sum/4.in.txt", "mine");
    folder
        .harness("generate")
        .expect(1, &["2.in was edited, or is your own", "1 written, 1 unchanged, 2 failed (2, 4)"]);
    folder.write("cases/sum/3.out", "mine").write("cases/sum/1.in", "1 2\r\n");
    folder.harness("verify").expect(1, &["edited since it was generated: 3;"]);
    edit(&folder, "judge.toml", "3 3", "3 4");
    folder.harness("generate").expect(1, &["3.out was edited"]);
    folder
        .write("judge.toml", "[problems.sum]")
        .harness("generate")
        .expect(0, &["2 kept as your own (1, 3)"]);
    let kept =
        ["2.in", "3.in", "3.out", "4.in.txt"].map(|name| folder.read(&format!("cases/sum/{name}")));
    assert_eq!(kept, ["5 5\n", "3 3\n", "mine", "mine"]);
    folder.harness("generate").expect(2, &["there are no recipes"]);
}

#[test]
fn a_file_of_the_users_stays_theirs_when_a_recipe_makes_the_same() {
    let folder = with_recipes("1 = 'gen.c 1 2'\n3 = 'gen.c 3 3'");
    folder.write("cases/sum/3.in", "3 3\n").harness("generate").expect(0, &["1 unchanged"]);
    folder.write("sum.c", "#include <stdio.h>\nint main(void) { puts(\"8\"); }");
    folder.harness("generate").expect(1, &["1.out was edited, or is your own", "new answer (3)"]);
    edit(&folder, "judge.toml", "3 3", "4 4");
    folder.harness("generate").expect(1, &["3.in was edited, or is your own"]);
    assert_eq!(
        ["1.out", "3.in"].map(|name| folder.read(&format!("cases/sum/{name}"))),
        ["3\n", "3 3\n"]
    );
}

#[test]
fn nothing_is_lost_to_a_broken_jury_or_to_a_likeness() {
    let folder = with_recipes("a = 'gen.c 1 1'\nb = 'gen.c 2 2'");
    edit(&folder, "judge.toml", "references = 'sum.c'", "");
    folder.harness("generate").expect(0, &["2 written"]);
    folder.write("cases/sum/a.out", "1 1\n");
    edit(&folder, "judge.toml", "1 1'\nb = 'gen.c 2 2'", "3 3'\nc = 'cases/sum/b.in'");
    folder
        .harness("generate")
        .expect(1, &["a.out was edited", "1 written", "kept as your own (b)"]);

    edit(&folder, "judge.toml", "c = 'cases/sum/b.in'", "");
    edit(&folder, "judge.toml", "input =", "references = 'broken.c'\ninput =");
    folder.write("broken.c", "broken").harness("generate").expect(2, &["broken.c"]);
    assert_eq!(folder.read("cases/sum/c.in"), "2 2\n");
}

#[test]
fn a_change_of_settings_or_of_the_jury_is_put_to_the_generator() {
    let folder = with_recipes("a = 'gen.py'\n[languages.python]\nenvironment.B = '2'");
    let generator = "import os\nb = int(os.environ['B'])\n\
        print(1, b, file=open('testcase.in', 'w')); print(1 + b, file=open('testcase.ans', 'w'))";
    folder.write("gen.py", generator).harness("generate").expect(0, &["1 written"]);
    edit(&folder, "judge.toml", "B = '2'", "B = '3'");
    folder.harness("generate").expect(0, &["1 written"]);
    folder.write("sum.c", "#include <stdio.h>\nint main(void) { puts(\"8\"); }");
    folder.harness("generate").expect(1, &["the given answer is refused"]);
    assert_eq!(folder.read("cases/sum/a.out"), "4\n");
}

#[test]
fn a_recipe_can_make_an_input_that_must_be_refused() {
    let folder = with_recipes("'bad/large' = 'gen.c 1001 1'");
    edit(&folder, "judge.toml", "input =", "invalid = ['bad']\ninput =");
    folder.harness("generate").expect(0, &["1 written"]);
    folder.harness("verify").expect(0, &["refuses 1 invalid input"]);
    edit(&folder, "judge.toml", "invalid = ['bad']", "");
    folder.harness("generate").expect(1, &["a is 1001"]);
}

#[test]
fn a_case_that_the_jury_does_not_vouch_for_is_not_written() {
    let folder = with_recipes(
        "large = 'gen.c 1001 1'\nloose = 'loose.py'\nwrong = 'writes.py'\nfine = 'gen.c 9 9'",
    );
    folder.write("loose.py", "import random; print(random.randrange(1000), random.randrange(1000), ' ' * random.randrange(9999))");
    folder.write(
        "writes.py",
        "open('testcase.in', 'w').write('2 2'); open('testcase.ans', 'w').write('5')",
    );
    let reasons =
        ["a is 1001", "two different inputs", "the given answer is refused", "1 written, 3 failed"];
    folder.harness("generate").expect(1, &reasons);
    assert_eq!(folder.listing().iter().filter(|path| path.ends_with(".in")).count(), 3);

    let folder = with_recipes("fine = 'gen.c 9 9'");
    edit(&folder, "judge.toml", "input =", "hashes = 'hash.json'\ninput =");
    folder.write("hash.json", r#"{"fine.in": "c560eb9a7b6fe04c3ec4580737b20fb67e00758379fce60d7ac260257d3ce1c3", "fine.out": "0"}"#);
    folder.harness("generate").expect(1, &["fine.out is not as hash.json says"]);
}

#[test]
fn a_description_makes_cases_within_the_constraints_of_their_group() {
    let folder = Folder::new();
    let settings = "[problems.p]\ninput = '''\nn\na[n]\n'''\nconstraints = '''\n1 <= n <= 6\n1 <= a <= 9\n'''
        groups.small.constraints = 'n <= 2'
        generate = { 'small/top' = { shape = 'largest values' }, low = { shape = 'Smallest Values', size = 4 }, 'r{1..3}' = { size = 5 } }";
    folder
        .write("judge.toml", settings)
        .harness("generate")
        .expect(0, &["5 written", "has no `references`"]);
    assert_eq!(
        [folder.read("cases/p/small/top.in"), folder.read("cases/p/low.in")],
        ["2\n9 9\n", "4\n1 1 1 1\n"]
    );
    let first = folder.read("cases/p/r2.in");
    fs::remove_dir_all(folder.path("cases")).unwrap();
    folder.harness("generate -j1").expect(0, &[]);
    assert_eq!(folder.read("cases/p/r2.in"), first);
    edit(&folder, "judge.toml", "largest values", "round");
    folder.harness("generate").expect(2, &["there is no shape \"round\"", "\"rising\""]);
}

#[test]
fn a_mistake_in_a_recipe_is_shown_at_its_line() {
    for (recipes, reason) in [
        ("'r{1..3}' = 'gen.c 1 {sed}'", "give it {seed} or {number}"),
        ("'r{3..1}' = 'gen.c {seed}'", "one rising range"),
        ("'r{1..9999999}' = 'gen.c {seed}'", "more than 1000000 cases"),
        ("'../r' = 'gen.c'", "cannot be a name"),
        ("r = 'gem.c 1'", "did you mean \"gen.c\""),
        ("r = 'gem.c 1'", "r = 'gem.c 1'"),
        ("r = 'gcc gen.c'", "name the source itself"),
        ("r = 'gen.c 1 > r.in'", "no shell reads this"),
        ("r = { sise = 1 }", "did you mean `size`"),
        ("'r{1..2}' = 'gen.c {seed}'\nr2 = 'gen.c'", "makes r2 too"),
    ] {
        with_recipes(recipes).harness("generate").expect(2, &[reason, "judge.toml:"]);
    }
}

#[test]
fn a_generate_that_is_killed_leaves_whole_cases_and_is_taken_up_again() {
    let folder = with_recipes("'r/{1..60}' = 'gen.c {number} {seed}'");
    let running = folder.start("generate");
    eventually("a case is written", || folder.path("cases/sum/r/1.out").exists());
    drop(running);
    assert!(!folder.verdicts("run").contains(|letter| !"AC ".contains(letter)));
    folder.harness("generate").expect(0, &["unchanged"]);
    folder.harness("verify").expect(0, &["62 cases"]);
    assert!(!folder.listing().iter().any(|path| path.contains("scratch")));
}
