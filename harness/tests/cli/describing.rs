//! A description of the input, written or guessed, in `verify`, `add`, `stress` and `describe`.

use crate::folder::{Folder, Output};

const ARRAY: &str =
    "input = '''\nn\na[n]\n'''\nconstraints = '''\n1 <= n <= 2e5\n1 <= a <= 1e9\n'''";

/// A program that reads an array, and then does `rest`.
fn program(rest: &str) -> String {
    format!(
        "#include <stdio.h>\nlong long a[200000], s;\nint main(void) {{ int n; scanf(\"%d\", &n);\n\
         for (int i = 0; i < n; i++) scanf(\"%lld\", a + i);\n{rest}\nprintf(\"%lld\\n\", s); }}"
    )
}

/// The sum of an array. wrong.c leaves out a value that equals the one before.
fn summing(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "judge.toml",
        format!("[problems.p]\n{keys}\nsolution = 'wrong.c'\ntime-limit = '20s'\n"),
    );
    folder.write("right.c", program("while (n--) s += a[n];"));
    folder.write("wrong.c", program("while (n--) if (!n || a[n] != a[n - 1]) s += a[n];"));
    folder.case("cases/p/1", "3\n10 4 25\n", "39\n");
    folder
}

#[test]
fn verify_and_add_go_by_the_description() {
    let folder = summing(&format!("{ARRAY}\nreferences = 'right.c'"));
    folder.harness("verify").expect(0, &["valid the description"]);
    Output::of(&mut folder.command("add p"), "2\n1 0\n")
        .expect(1, &["line 2: a is 0, which breaks `1 <= a <= 1e9`"]);
    folder.harness("add p made --seed 2 --size 5").expect(0, &["the references agree"]);
    folder
        .case("cases/p/short", "\u{feff}2\r\n7\r\n", "7")
        .harness("verify")
        .expect(1, &["invalid short", "expected the integer a"]);
    assert!(folder.harness("stress p --for 1ms").stdout.contains("refuses a case"));
    assert!(folder.verdicts("verify --case made").starts_with("AC; AC"));
}

#[test]
fn a_mistake_is_shown_at_its_line_in_judge_toml() {
    for (from, to, place) in [
        ("a[n]", "a[m]", "judge.toml:4:1"),
        ("1 <= a <= 1e9", "n + 1e9 <= a <= 1e9", "judge.toml:8:1"),
    ] {
        let folder = summing(&ARRAY.replace(from, to));
        folder.harness("stress p").expect(2, &[place, to]);
        folder
            .write("judge.toml", folder.read("judge.toml").replace('\n', "\r\n"))
            .harness("stress p")
            .expect(2, &[place]);
    }
    summing("constraints = 'n <= 5'").harness("run").expect(2, &["need an `input`"]);
}

#[test]
fn a_described_failure_is_shrunk_saved_and_replayed() {
    let folder = summing(ARRAY);
    let found = folder.harness("stress p --reference right.c --for 100s");
    found.expect(1, &["saved as cases/p/stress-1.in"]);
    assert_eq!(folder.read("cases/p/stress-1.in"), "2\n1 1\n");
    let replay =
        found.stdout.lines().find_map(|line| line.strip_prefix("replay: harness ")).unwrap();
    folder.harness(&format!("{replay} --for 100s")).expect(1, &[replay, "already a case"]);
}

#[test]
fn a_guessed_failure_is_no_case_unless_a_validator_accepts_it() {
    let folder = summing("");
    let stress = "stress p --reference right.c --for 100s";
    folder
        .harness(stress)
        .expect(1, &["A guess from 1 case", "a[n]", "harness describe p --save", "it is no case"]);
    assert_eq!([folder.read("cases/p/.guessed.in"), folder.verdicts("p")], ["2\n1 1\n", "AC"]);

    folder.write("valid.c", program("if (n < 3) return 1;"));
    folder.harness(&format!("{stress} --validator valid.c")).expect(1, &["saved as"]);
    assert_eq!(folder.read("cases/p/stress-1.in"), "3\n1 1 1\n");

    let open = summing("input = '''n\na[n]'''");
    open.harness(stress).expect(1, &["leave n, a open", "it is no case"]);
    open.harness("add p --seed 1").expect(2, &["leave n, a open"]);
}

#[test]
fn a_file_needs_no_judge_toml_and_keeps_its_cases_when_its_guess_is_saved() {
    let folder = summing("");
    std::fs::remove_file(folder.path("judge.toml")).unwrap();
    folder.case("wrong", "3\n10 4 25\n", "39\n").case("right", "1\n5\n", "5\n");
    folder
        .harness("stress wrong.c --reference right.c --for 100s")
        .expect(1, &["harness describe wrong.c --save"]);
    folder.harness("describe wrong.c --save").expect(0, &["input = \"\"\"\nn\na[n]\n"]);
    folder.harness("stress wrong.c --reference right.c --for 100s").expect(1, &["saved as"]);
    assert_eq!(["wrong.c", "right.c"].map(|file| folder.verdicts(file)), ["AC WA", "AC"]);
    folder.harness("describe wrong.c --save").expect(2, &["has its `input` already"]);
}

#[test]
fn describe_saves_under_the_problems_heading_or_says_that_nothing_fits() {
    let folder = summing("# mine\n[problems.q]");
    folder.harness("describe p --save").expect(0, &[]);
    let settings = folder.read("judge.toml");
    assert!(
        settings.starts_with("[problems.p]\n# A guess")
            && settings.contains("\"\"\"\n# mine\n[problems.q]"),
        "{settings}"
    );
    folder.harness("verify p").expect(0, &["valid the description"]);

    folder.harness("describe q").expect(2, &["no case"]);
    for (name, input) in
        [("1", "7 8 9\n1\n5 5 5 5 9\n"), ("2", "4\n"), ("3", "90 2\n3 3 3\n8\n6 1\n")]
    {
        folder.case(&format!("cases/q/{name}"), input, "");
    }
    folder.harness("describe q").expect(2, &["no layout fits"]);
}

#[test]
fn with_no_reference_it_finds_crashes_and_what_a_checker_rejects() {
    let folder = summing(ARRAY);
    folder.harness("stress p --for 300ms").expect(0, &["can find only crashes"]);
    folder.write("crash.c", program("if (n > 1 && a[0] > 99) return 3;"));
    folder.harness("stress p --solution crash.c --for 100s").expect(1, &["RE crash.c"]);
    assert_eq!(folder.read("cases/p/stress-1.in"), "2\n100 1\n");

    let checker = "#include <stdio.h>\nint main(int n, char **files) { long long sum; fscanf(fopen(files[2], \"r\"), \"%lld\", &sum); return sum == 7; }";
    folder
        .write("check.c", checker)
        .harness("stress p --solution right.c --checker check.c --for 100s")
        .expect(1, &["WA right.c"]);
}

#[test]
fn the_largest_inputs_show_a_limit_that_the_samples_do_not() {
    let folder = summing(ARRAY);
    let report = folder.harness("stress p --largest --html time.html");
    report.expect(0, &["ok    random", "ok    falling", "n = 200,000", "no output was checked"]);
    assert!(folder.read("time.html").contains("<circle"));

    folder.write("fragile.c", program("if (n > 100000 && a[0] == a[n - 1]) return 3;"));
    let report = folder.harness("stress p --solution fragile.c --largest");
    report.expect(1, &["RE on the shape", "cases/p/.largest.in"]);
    assert!(!report.stdout.contains("estimate"));
    folder.write("slow.c", program("for (volatile long turn = 0; turn < 1000000L * n; turn++);"));
    folder
        .harness("stress p --solution slow.c --largest --time-limit 100ms")
        .expect(1, &["TLE on the shape", "not tried, and perhaps slower still: largest values"]);
    summing("").harness("stress p --largest").expect(2, &["does not run on guessed bounds"]);
    folder.harness("stress p --largest --html right.c").expect(2, &["not an earlier HTML report"]);
}
