//! `stress`, on planted bugs whose smallest failing inputs are known.

use crate::folder::{ABORTED, Folder, source_of};

const STRESS: &str =
    "stress --generator generator.c --reference reference.c --solution attempt.c --seed 1";

/// A folder with the programs of one problem in tests/programs/planted, and one of its bugs on.
fn planted(problem: &str, bug: &str) -> Folder {
    let folder = Folder::new();
    folder.write("roles.h", source_of("planted/roles.h"));
    for (file, switch) in [
        ("generator", "GENERATOR"),
        ("validator", "VALIDATOR"),
        ("reference", "RIGHT"),
        ("attempt", bug),
    ] {
        folder.write(
            &format!("{file}.c"),
            format!("#define {switch}\n{}", source_of(&format!("planted/{problem}.c"))),
        );
    }
    folder
}

#[track_caller]
fn shrinks_to_within_twice(problem: &str, bug: &str, verdict: &str, smallest: &str) {
    let folder = planted(problem, bug);
    folder
        .harness(&format!("{STRESS} --validator validator.c --for 100s"))
        .expect(1, &[verdict, "saved as stress-cases/stress-1.in"]);
    let found = folder.read("stress-cases/stress-1.in");
    assert!(found.len() <= 2 * smallest.len(), "{found}");
    folder.write("stress-cases/smallest.in", smallest);
    folder.write("judge.toml", "[problems.stress-cases]\nreferences = ['reference.c']\nvalidator = 'validator.c'\nsolution = 'attempt.c'");
    assert_eq!(
        folder.verdicts("verify stress-cases --cases stress-cases"),
        format!("AC AC; AC AC; {verdict} {verdict}")
    );
}

#[test]
fn an_overflow_in_an_array() {
    shrinks_to_within_twice("array", "OVERFLOW", "WA", "3\n999999999 999999999 999999999\n");
}

#[test]
fn duplicates_in_an_array() {
    shrinks_to_within_twice("array", "DUPLICATES", "WA", "2\n1 1\n");
}

#[test]
fn an_off_by_one_in_a_string() {
    shrinks_to_within_twice("string", "OFF_BY_ONE", "WA", "1\na\n");
}

#[test]
fn a_wrong_greedy_choice_in_a_graph() {
    shrinks_to_within_twice("graph", "GREEDY", "WA", "3 3\n1 2 2\n2 3 1\n1 3 2\n");
}

#[test]
fn a_crash_in_a_graph() {
    shrinks_to_within_twice("graph", "CRASH", "RE", "5 4\n1 2 1\n1 3 1\n1 4 1\n1 5 1\n");
}

#[test]
fn the_printed_command_replays_the_failure_and_a_right_solution_passes() {
    let folder = planted("array", "OVERFLOW");
    let first = folder.harness(STRESS);
    first.expect(
        1,
        &["answer:", "output:", "A guess from the generator's inputs", "own input is saved as"],
    );
    let replay =
        first.stdout.lines().find_map(|line| line.strip_prefix("replay: harness ")).unwrap();
    let found = folder.read("stress-cases/stress-1.in");
    std::fs::remove_dir_all(folder.path("stress-cases")).unwrap();
    folder.harness(replay).expect(1, &["WA attempt.c"]);
    assert_eq!(folder.read("stress-cases/stress-1.in"), found);
    folder
        .write("attempt.c", folder.read("reference.c"))
        .harness(&format!("{STRESS} --for 200ms"))
        .expect(0, &["no failure in"]);
}

#[test]
fn a_fault_of_the_generator_or_the_reference_is_reported_as_theirs() {
    let stress = format!("{STRESS} --validator validator.c");
    for (file, program, blame) in [
        ("generator.c", "aborts.c", "the generator `generator.c 1 1` failed"),
        (
            "generator.c",
            "never_reads_its_input.c",
            "the generator generator.c made an invalid input",
        ),
        ("reference.c", "aborts.c", &format!("the reference reference.c failed: {ABORTED}")),
    ] {
        let folder = planted("array", "OVERFLOW");
        folder
            .program("bounds.h")
            .write(file, source_of(program))
            .harness(&stress)
            .expect(2, &[blame]);
        assert!(!folder.path("stress-cases").exists());
    }
}

#[test]
fn a_generator_that_ignores_its_seed_is_pointed_out() {
    let folder = planted("array", "RIGHT");
    folder.write("generator.c", "int puts(const char *); int main(void) { puts(\"1\\n5\"); }");
    // A busy machine needs longer to try enough inputs.
    let mut outputs =
        (0..8).map(|doubling| folder.harness(&format!("{STRESS} --for {}ms", 200 << doubling)));
    assert!(
        outputs.any(|output| output.expect(0, &[]).stdout.contains("one input from every seed"))
    );
}

#[test]
fn a_second_reference_keeps_a_wrong_first_one_from_blaming_the_solution() {
    let folder = planted("array", "OVERFLOW");
    let settings = "[problems.p]\nsolution = 'reference.c'\ngenerator = 'generator.c'\n\
                    references = ['attempt.c', 'reference.c']";
    folder
        .write("judge.toml", settings)
        .harness("stress p")
        .expect(2, &["the references disagree"]);
}

#[test]
fn without_a_validator_the_smallest_failing_size_is_found() {
    let folder = Folder::new();
    folder.write(
        "generator.c",
        "int puts(const char *); int main(int n, char **words) { puts(words[2]); }",
    );
    folder
        .write("reference.c", source_of("sum.c"))
        .write("attempt.c", source_of("sum.c").replace("sum);", "sum % 300);"));
    folder.harness(&format!("{STRESS} --for 100s")).expect(1, &["--size 300"]);
    assert_eq!(folder.read("stress-cases/stress-1.in"), "300\n");
}

#[test]
fn what_a_failing_generator_or_reference_said_is_shown() {
    for file in ["generator.c", "reference.c"] {
        let code =
            "#include <stdio.h>\nint main(void) { fputs(\"usage: SEED N M\", stderr); return 1; }";
        planted("array", "RIGHT")
            .write(file, code)
            .harness(STRESS)
            .expect(2, &[file, "usage: SEED N M"]);
    }
}
