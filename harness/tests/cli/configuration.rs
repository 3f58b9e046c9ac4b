//! judge.toml and the command line.

use crate::folder::{Folder, Output};

#[test]
fn a_mistake_is_shown_at_its_line_with_a_suggestion() {
    for (setting, advice) in [
        ("time-limt = '1s'", "did you mean `time-limit`?"),
        ("time-limit = 2", "as in \"2s\""),
        ("memory-limit = '256 miles'", "as in \"256MiB\""),
        ("checker = 'sum.cc'", "did you mean \"sum.c\"?"),
        ("compare = 'flaot:1e-6'", "float:1e-6"),
        ("protocol = 'katis'", "did you mean `kattis`?"),
        ("expect = { 'sum.c' = 'wrong' }", "is not a verdict"),
        ("title = 'unclosed", "title = 'unclosed"),
    ] {
        Folder::with_sum(setting).harness("").expect(2, &["judge.toml:3:", advice]);
    }
}

#[test]
fn judge_toml_is_found_from_a_folder_below() {
    let folder = Folder::with_sum("");
    Output::of(folder.command("").current_dir(folder.path("cases/sum")), "")
        .expect(0, &["2 cases judged"]);
    Folder::new().harness("").expect(2, &["there is no judge.toml", "harness init"]);
}

#[test]
fn options_beat_a_problems_settings_which_beat_the_defaults() {
    let folder = Folder::with_sum(
        "time-limit = '3s'\n[defaults]\ntime-limit = '4s'\nmemory-limit = '100MB'",
    );
    folder.harness("").expect(0, &["of 3 s", "of 100 MiB"]);
    folder.harness("--time-limit 1.5s --memory-limit 1GiB").expect(0, &["of 1.5 s", "of 1024 MiB"]);
}

#[test]
fn an_attempt_finds_its_problem_by_name() {
    let folder = Folder::with_sum("[problems.other]");
    folder.write("sum-again.py", "print(sum(map(int, input().split())))").write("mystery.py", "");
    folder.harness("--solution sum-again.py").expect(0, &["all accepted"]);
    folder
        .write("other.py", "")
        .harness("--solution sum-again.py --solution other.py")
        .expect(2, &["different problems"]);
    folder.harness("--solution mystery.py").expect(2, &["which problem", "sum, other"]);
}

#[test]
fn every_command_has_an_example_and_completions() {
    let folder = Folder::new();
    let completions = folder.harness("completions bash");
    for command in
        "run verify add init new import listen watch stress bench report completions".split(' ')
    {
        folder
            .harness(&format!("{command} --help"))
            .expect(0, &["Example", &format!("  harness {command}")]);
        completions.expect(0, &[&format!("harness,{command})")]);
    }
    folder.harness("--jobs 0").expect(2, &["--jobs"]);
}

#[test]
fn keys_that_contradict_each_other_are_refused_and_unused_ones_are_named() {
    let both = "protocol = 'kattis'\ninteractor = 'sum.c'\nchecker = 'sum.c'";
    Folder::with_sum(both).harness("").expect(2, &["judge.toml:1:", "remove the checker"]);
    Folder::with_sum("")
        .harness("--protocol kattis --interactor sum.c --checker sum.c")
        .expect(2, &["remove the checker"]);
    Folder::with_sum("").harness("--interactor sum.c --compare exact").expect(2, &["--compare"]);
    Folder::with_sum("checker = 'yes.py'\ncompare = 'exact'\nvalidator-args = ['1']")
        .write("yes.py", "")
        .harness("")
        .expect(0, &["does not use `compare`", "does not use `validator-args`"]);
}

#[test]
fn an_option_overrides_only_itself() {
    let folder = Folder::with_sum("compare = 'float:0.1'");
    folder.write("sum.py", "print(int(input()) + 0.01)").write("exact.py", "print(input())");
    folder.write("one.py", "print(1)").case("elsewhere/1", "1\n", "1\n");
    folder
        .harness("stress --solution sum.py --generator one.py --reference exact.py --for 1ms")
        .expect(0, &["no failure"]);
    assert_eq!(folder.verdicts("--cases elsewhere --solution sum.py"), "AC");
    folder.write("stranger.py", folder.read("sum.py"));
    assert_eq!(folder.verdicts("--cases elsewhere --solution stranger.py"), "WA");
}
