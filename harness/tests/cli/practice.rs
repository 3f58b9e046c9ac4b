//! `init`, `new` and `add`.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::folder::{BINARY, Folder, Output};

fn add(folder: &Folder, arguments: &str, input: &str) -> Output {
    Output::of(&mut folder.command(&format!("add {arguments}")), input)
}

#[test]
fn a_new_problem_runs_at_once_in_every_language() {
    let folder = Folder::new();
    folder.harness("init --language py").expect(0, &["created judge.toml"]);
    folder.harness("init").expect(2, &["exists already"]);
    folder.write("seven", "7\n").harness("new usual").expect(0, &["solutions/usual.py"]);
    add(&folder, "usual --answer seven", "7\n").expect(0, &["no reference has checked"]);
    for language in ["rust", "c", "cpp", "java", "javascript"] {
        folder
            .harness(&format!("new {language} --language {language} --time-limit 20s"))
            .expect(0, &[]);
        add(&folder, &format!("{language} --input seven --answer seven"), "").expect(0, &[]);
    }
    for name in ["usual", "rust", "c", "cpp", "java", "javascript"] {
        assert_eq!(folder.verdicts(name), "AC");
    }
}

#[test]
fn new_uses_the_users_template_and_overwrites_nothing() {
    let folder = Folder::new();
    folder
        .write("judge.toml", "# mine\n")
        .write("template.c", "// my template\n")
        .write("solutions/kept.c", "// my work\n");
    folder.harness("new fresh --language c").expect(0, &[]);
    folder.harness("new kept --language c").expect(0, &[]);
    assert_eq!(
        [folder.read("solutions/fresh.c"), folder.read("solutions/kept.c")],
        ["// my template\n", "// my work\n"]
    );
    assert!(folder.read("judge.toml").starts_with("# mine\n"));
    folder.harness("new fresh").expect(2, &["already has fresh"]);
    folder.harness("new ../outside").expect(2, &["cannot be a name"]);
    folder.harness("new other --language cobol").expect(2, &["unknown language", "python"]);
}

#[test]
fn a_rust_solution_becomes_a_binary_where_solutions_is_a_package() {
    let folder = Folder::new();
    folder.write("judge.toml", "").write(
        "solutions/Cargo.toml",
        "[package]\nname = 'solutions'\nedition = '2024'\n[workspace]",
    );
    folder.harness("new 'Two Sum'").expect(0, &["solutions/src/bin/two_sum.rs"]);
    assert_eq!(folder.case("cases/Two Sum/1", "7\n", "7\n").verdicts("'Two Sum'"), "AC");
}

#[test]
fn add_records_only_what_the_jury_vouches_for() {
    let folder = Folder::with_sum(
        "references = ['sum.c']\nvalidator = 'valid.py'\ngenerator = 'generate.py'",
    );
    folder.write(
        "valid.py",
        "import sys; len(input().split()) == 2 or sys.exit('two numbers are needed')",
    );
    folder.write("generate.py", "import sys; print(*sys.argv[1:])").write("nine", "9\r\n");
    add(&folder, "sum", "20 22\r\n").expect(0, &["added cases/sum/case-1.in"]);
    add(&folder, "sum made --seed 5 --size 6", "").expect(0, &[]);
    add(&folder, "sum group/given --answer nine", "4 5").expect(0, &[]);
    let stored = ["case-1.in", "case-1.out", "made.in", "made.out", "group/given.out"]
        .map(|name| folder.read(&format!("cases/sum/{name}")));
    assert_eq!(stored, ["20 22\n", "42\n", "5 6\n", "11\n", "9\n"]);

    let before = folder.listing();
    add(&folder, "sum", "1 2 3\n").expect(1, &["the input is invalid: two numbers are needed"]);
    add(&folder, "sum", "1 2").expect(1, &["a duplicate of cases/sum/1.in"]);
    add(&folder, "sum --answer nine", "4 4\n").expect(1, &["the given answer is refused", "sum.c"]);
    add(&folder, "sum made", "7 7\n").expect(2, &["made.in exists already"]);
    add(&folder, "sum ../escape", "7 7\n").expect(2, &["cannot be a name"]);
    assert_eq!(folder.listing(), before);
}

#[test]
fn add_does_not_pass_the_solutions_output_off_as_an_answer() {
    let folder = Folder::with_sum("");
    add(&folder, "sum open", "7 7\n").expect(0, &["with no answer"]);
    assert_eq!(folder.verdicts(""), "AC AC UNCHECKED");
}

#[test]
fn a_new_script_does_not_hide_a_module_from_the_others() {
    let folder = Folder::new();
    folder.write("judge.toml", "").harness("new queue --language python").expect(0, &[]);
    folder.write("solutions/other.py", "from queue import Queue; print(7)").case(
        "cases/queue/1",
        "",
        "7",
    );
    assert_eq!(folder.verdicts("run queue --solution solutions/other.py"), "AC");
}

#[test]
fn new_respects_the_permissions_and_the_owner_of_judge_toml() {
    for folder in Folder::for_each_user() {
        folder.write("judge.toml", "# mine\n").set_mode("judge.toml", 0o444);
        folder.harness("new a").expect(2, &["judge.toml", "read-only"]);
        assert_eq!(folder.listing(), ["judge.toml"]);

        folder.set_mode("judge.toml", 0o640);
        let marks = || {
            folder
                .path("judge.toml")
                .metadata()
                .map(|file| (file.uid(), file.gid(), file.mode()))
                .unwrap()
        };
        let before = marks();
        // As the user of the tests, who may be root.
        let mut command = Command::new(BINARY);
        Output::of(command.args(["new", "a"]).current_dir(folder.path("")), "").expect(0, &[]);
        assert_eq!(marks(), before);
    }
}

#[test]
fn a_reference_answers_a_case_once_for_all_attempts() {
    let folder = Folder::with_sum("references = 'dice.py'");
    folder
        .write("dice.py", "import random\nprint(random.random())")
        .write("cases/sum/3.in", "1 1\n");
    folder.write("second.c", folder.read("sum.c"));
    let result = folder.result("run sum --solution sum.c --solution second.c --case 3");
    let [first, second] = [0, 1].map(|run| &result["runs"][run]["cases"][0]["evidence"]["answer"]);
    assert!(first.is_string() && first == second, "{result}");
    folder.assert_nothing_is_left();
}

#[test]
fn a_hunt_tries_an_input_once_however_often_it_is_made() {
    let folder = Folder::with_sum("references = 'sum.c'\ngenerator = 'coin.py'");
    folder.write("coin.py", "import sys\nprint(1, int(sys.argv[1]) % 2)");
    let hunt = folder.harness("stress sum --for 1s --seed 1");
    let tried = hunt.expect(0, &[]).stdout.split(' ').find_map(|word| word.parse::<u32>().ok());
    assert!(matches!(tried, Some(1 | 2)), "{hunt:?}");
}

#[test]
fn a_checker_that_fails_on_the_attempt_alone_is_not_put_down_to_a_guessed_input() {
    let folder = Folder::with_sum("references = 'sum.c'\nchecker = 'check.py'");
    folder.write("check.py", "import sys\nint(open(sys.argv[2]).read())");
    folder.write("odd.py", "a, b = map(int, input().split())\nprint(a + b if a == b else '')");
    folder.harness("stress sum --solution odd.py --for 100s").expect(2, &["could not be judged"]);
}
