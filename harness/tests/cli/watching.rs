//! `watch`.

use std::fs;

use crate::folder::{Folder, eventually, source_of};

const IDLE: &str = "watching for changes";

/// As editors do: write another file, and rename it over the old one.
fn save(folder: &Folder, name: &str, text: &str) {
    let draft = folder.write(".draft", text).path(".draft");
    // Windows may refuse while the file is being looked at.
    eventually("it is saved", || fs::rename(&draft, folder.path(name)).is_ok());
}

#[test]
fn each_save_judges_the_problem_that_it_affects_and_no_other() {
    let folder = Folder::with_sum("[problems.other]\nsolution = 'other.c'");
    folder.write("other.c", source_of("sum.c")).case("cases/other/1", "1\n", "1\n");
    let watch = folder.start("watch");
    assert!(watch.until(IDLE).contains("2 problems, 3 cases judged: all accepted"));
    // Had a round set off another, that would be the next one read here.
    let after = |name: &str, text: &str, phrases: &[&str]| {
        save(&folder, name, text);
        let round = watch.until(IDLE);
        assert!(
            round.contains("1 problem, ") && phrases.iter().all(|phrase| round.contains(phrase)),
            "{name}: {round}"
        );
        round
    };

    after(
        "sum.c",
        "#include \"value.h\"\nint puts(const char *); int main(void) { puts(VALUE); }",
        &["CE", "value.h"],
    );
    after("value.h", "#define VALUE \"3\"", &["AC    1", "WA    2"]);
    let round = after("value.h", "#define VALUE \"10\"", &["WA    1", "AC    2"]);
    assert!(round.find("AC    2") < round.find("WA    1"), "the last failure comes first: {round}");
    folder.write("notes.txt", "").write("cases/sum/.1.in.swp", "");
    after("cases/other/2.in", "5\n", &["unchecked 2"]);

    let settings = folder.read("judge.toml");
    save(&folder, "judge.toml", &format!("{settings}time-limt = '7s'"));
    watch.until("did you mean `time-limit`?");
    after("judge.toml", &format!("{settings}time-limit = '7s'"), &["other.c", "of 7 s"]);
    #[cfg(unix)]
    assert_eq!(watch.stop(rustix::process::Signal::INT), Some(130));
}

#[test]
fn a_save_cancels_the_run_that_it_makes_out_of_date() {
    let folder = Folder::with_sum("time-limit = '25s'");
    folder.write("sum.c", source_of("sleeps_for_ever.c"));
    let watch = folder.start("watch");
    folder.wait_for_a_solution_to_run();
    save(&folder, "sum.c", &source_of("sum.c"));
    let printed = watch.until(IDLE);
    assert!(printed.contains("all accepted") && !printed.contains("TLE"), "{printed}");
}

#[test]
fn what_was_missing_or_left_over_is_judged_when_it_can_be() {
    let folder = Folder::with_sum("[problems.later]\nsolution = 'new/later.py'");
    folder.write("sum.c", "?").write("new/notes.txt", "").case("cases/later/1", "", "7\n");
    let watch = folder.start("watch --fail-fast");
    watch.until("there is no file new/later.py");
    save(&folder, "new/later.py", "import helper");
    assert!(watch.until(IDLE).contains("1 problem, 0 cases"));
    save(&folder, "sum.c", &source_of("sum.c"));
    assert!(watch.until(IDLE).contains("No module named 'helper'"));
    save(&folder, "new/helper.py", "print(7)");
    assert!(watch.until(IDLE).contains("all accepted"));
}

#[test]
#[cfg(unix)]
fn saves_are_seen_through_links_and_after_a_folder_is_replaced() {
    let folder = Folder::new();
    folder.write("judge.toml", "problems.a.solution = 'solutions/a.py'").case(
        "cases/a/1",
        "",
        "0\n",
    );
    let watch = folder.write("solutions/a.py", "print(0)").start("watch");
    watch.until(IDLE);
    for gone in ["solutions", "cases"] {
        fs::remove_dir_all(folder.path(gone)).unwrap();
    }
    watch.until("there is no file solutions/a.py");
    folder.case("cases/a/1", "", "0\n").write("solutions/a.py", "print(1)");
    watch.until("found \"1\"");
    folder
        .write("far/a.py", "import m; print(m.V)")
        .write("far/m.py", "V = 2")
        .link("solutions/a.py", "../far/a.py");
    watch.until("found \"2\"");
    folder.write("farther/m.py", "V = 3").link("far/m.py", "../farther/m.py");
    watch.until("found \"3\"");
    folder.write("farther/m.py", "V = 4");
    watch.until("found \"4\"");
    folder.write("answer", "5\n").link("cases/a/1.out", "../../answer");
    watch.until("expected \"5\"");
    folder.write("answer", "6\n");
    watch.until("expected \"6\"");
}

#[test]
fn a_save_goes_ahead_of_the_problems_that_are_waiting() {
    let folder = Folder::with_sum("time-limit = '1h'\n[problems.last]\nsolution = 'last.py'");
    folder.write("sum.c", source_of("sleeps_for_ever.c")).write("last.py", "").case(
        "cases/last/1",
        "",
        "1\n",
    );
    let watch = folder.start("watch --jobs 1");
    folder.wait_for_a_solution_to_run();
    save(&folder, "last.py", "print(2)");
    let printed = watch.until("found \"2\"");
    assert_eq!(printed.matches("    WA ").count(), 1, "no case of sum ends first: {printed}");
}

#[test]
#[cfg(unix)]
fn a_module_of_a_build_that_failed_is_followed() {
    let folder = Folder::with_sum("");
    folder
        .write("a.rs", "mod deep; fn main() { deep::er::show() }")
        .write("deep/mod.rs", "pub mod er; ?");
    let watch = folder.start("watch --solution a.rs --case 1");
    assert!(watch.until(IDLE).contains("CE"));
    folder.write("deep/er.rs", "pub fn show() { print!(\"3\") }");
    save(&folder, "deep/mod.rs", "pub mod er;");
    watch.until("all accepted");
}

#[test]
#[cfg(unix)]
fn a_new_module_of_another_crate_is_seen_and_so_is_a_file_that_a_language_reads() {
    let folder = Folder::with_sum("[languages.python]\nreads = ['data']");
    folder.write(
        "p/Cargo.toml",
        format!("{}[dependencies]\nl.path = '../l'", crate::folder::PACKAGE),
    );
    folder
        .write("l/Cargo.toml", "package.name = 'l'")
        .write("l/src/lib.rs", "pub const V: u8 = 3;");
    let watch = folder
        .write("p/src/main.rs", "fn main() { print!(\"{}\", l::V) }")
        .start("watch --solution p/src/main.rs --case 1");
    watch.until("all accepted");
    save(&folder, "l/src/lib.rs", "mod v; pub use v::V;");
    watch.until("does not compile");
    watch.until(IDLE);
    folder.write("l/src/v.rs", "pub const V: u8 = 4;");
    watch.until("found \"4\"");

    folder.write("a.py", format!("print(open({:?}).read())", folder.path("data")));
    let watch = folder.write("data", "3").start("watch --solution a.py --case 1");
    watch.until(IDLE);
    save(&folder, "data", "5");
    watch.until("found \"5\"");
}
