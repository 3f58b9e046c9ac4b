//! The terminal, JSON, JUnit and HTML reports, shards and `bench`.

use crate::folder::{Folder, each, source_of, verdicts_in};

#[test]
fn a_failure_ends_with_the_command_that_reruns_it() {
    let folder = Folder::with_sum("");
    folder.case("cases/sum/-it's [odd]", "2 2\n", "5\n");
    let output = folder.harness("--time-limit 3s");
    output.expect(1, &["2 2", "1 - 5", "1 + 4", "3 cases (2 AC, 1 WA)"]);
    assert!(!output.stdout.contains('\x1b'));
    let rerun =
        output.stdout.lines().find_map(|line| line.trim().strip_prefix("rerun: harness ")).unwrap();
    folder.harness(rerun).expect(1, &["1 of 3 cases", "of 3 s"]);
}

#[test]
fn many_cases_are_summed_up() {
    let folder = Folder::with_sum("");
    for case in 3..=300 {
        folder.case(
            &format!("cases/sum/{case}"),
            "1\n",
            if case % 10 == 0 { "2\n" } else { "1\n" },
        );
    }
    let output = folder.harness("");
    output.expect(1, &["300 cases (270 AC, 30 WA)", "and 20 more"]);
    assert!(output.stdout.lines().count() < 60);
    assert!(folder.harness("--verbose").stdout.contains("AC    299"));
}

#[test]
#[cfg(unix)]
fn hostile_text_stays_text_in_every_format() {
    let folder = Folder::with_sum("title = \"<b>\\u001b[1m]]>\"");
    folder.program("prints_hostile_text.c").case("cases/sum/<i>\x1b&\"", b"\xff\n", b"\xfe\n");
    let run = "--solution prints_hostile_text.c --json a.json --junit a.xml --html a.html";
    // In colour, because plain output has every escape stripped anyway.
    let output = crate::folder::Output::of(folder.command(run).env("CLICOLOR_FORCE", "1"), "");
    output.expect(1, &["␀␛[2J\\xFF"]);
    assert!(!output.stdout.contains("\x1b[2J") && !output.stdout.contains('\0'));

    assert_eq!(verdicts_in(&serde_json::from_str(&folder.read("a.json")).unwrap()), "WA WA WA");
    let xml = folder.read("a.xml");
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let failure = junit.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains("<script>alert(1)</script>]]>␀␛[2J"));
    let page = folder.read("a.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("&lt;b&gt;␛[1m"));
    assert!(!["<script", "\x1b", "\0", "://"].iter().any(|danger| page.contains(danger)));
}

#[test]
fn junit_counts_each_kind_of_outcome() {
    let folder = Folder::with_sum("");
    folder
        .case("cases/sum/3", "1\n", "2\n")
        .write("cases/sum/4.in", "1\n")
        .write("broken.c", "?")
        .write("a.cobol", "");
    folder
        .harness("--solution sum.c --solution broken.c --solution a.cobol --junit a.xml")
        .expect(2, &[]);
    let xml = folder.read("a.xml");
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let suites = junit.root_element().children().filter(|node| node.has_tag_name("testsuite"));
    let counts = suites.map(|suite| {
        ["tests", "failures", "errors", "skipped"]
            .map(|name| suite.attribute(name).unwrap())
            .join(" ")
    });
    assert_eq!(counts.collect::<Vec<_>>(), ["4 1 0 1", "1 1 0 0", "1 0 1 0"]);
    assert_eq!(junit.descendants().filter(|node| node.has_tag_name("testcase")).count(), 6);
}

#[test]
fn report_paths_are_checked_before_anything_is_judged() {
    let folder = Folder::with_sum("");
    for (options, reason) in [
        ("--html no/such/a.html", "cannot write no/such/a.html"),
        ("--json cases", "is a folder"),
        ("--json a --junit ./a", "two reports"),
    ] {
        assert_eq!(folder.harness(options).expect(2, &[reason]).stdout, "");
    }
}

#[test]
fn a_saved_result_renders_as_it_did_when_it_was_new() {
    let folder = Folder::with_sum("");
    let first = folder
        .case("cases/sum/3", "1\n", "2\n")
        .harness("--json a.json --junit a.xml --html a.html");
    let again = folder.harness("report a.json --json b.json --junit b.xml --html b.html");
    assert_eq!(again.expect(1, &[]).stdout, first.stdout);
    for kind in ["json", "xml", "html"] {
        assert_eq!(folder.read(&format!("a.{kind}")), folder.read(&format!("b.{kind}")));
    }
    folder.harness("report a.json --html a.json").expect(2, &["is being read"]);
    folder
        .write("c.json", "{\"version\": 2}")
        .harness("report c.json")
        .expect(2, &["c.json is in format version 2"]);
    folder.harness("report sum.c").expect(2, &["sum.c is not a result"]);
}

#[test]
fn four_merged_shards_give_the_verdicts_of_one_run() {
    let folder = Folder::with_sum("expect = { 'three.c' = 'WA' }");
    folder.write("three.c", "int puts(const char *); int main(void) { puts(\"3\"); }");
    for case in 3..=13 {
        folder.case(&format!("cases/sum/{case}"), "3\n", if case == 7 { "4\n" } else { "3\n" });
    }
    for command in ["run", "verify"] {
        let mut failing = 0;
        for shard in 1..=4 {
            failing +=
                folder.harness(&format!("{command} --shard {shard}/4 --json {shard}.json")).code;
        }
        assert_eq!(failing, 1, "only the shard with case 7 fails");
        let (merged, whole) =
            (folder.result("report 3.json 1.json 4.json 2.json"), folder.result(command));
        assert_eq!(verdicts_in(&merged), verdicts_in(&whole));
        assert_eq!(each(&merged["runs"], "verdict"), each(&whole["runs"], "verdict"));
        assert_eq!(
            each(&merged["runs"][0]["cases"], "name"),
            each(&whole["runs"][0]["cases"], "name")
        );
    }
}

#[test]
fn shards_that_do_not_make_one_run_are_refused_by_name() {
    let folder = Folder::with_sum("");
    let shard = |part: &str, name: &str| {
        _ = folder.harness(&format!("--shard {part} --json {name}")).expect(0, &[])
    };
    for number in ["1", "2", "3"] {
        shard(&format!("{number}/3"), number);
    }
    folder.harness("report 1 2 3").expect(0, &["2 cases judged"]);
    folder.harness("report 1 3").expect(2, &["shard 2/3 is missing"]);
    shard("2/3", "again");
    folder.harness("report 1 2 3 again").expect(2, &["shard 2/3 is repeated, in 2 and again"]);
    let settings = folder.read("judge.toml");
    for setting in ["jury-time-limit = '9s'", "raw-files = true"] {
        folder.write("judge.toml", format!("{settings}{setting}"));
        shard("3/3", "reset");
        folder
            .harness("report 1 2 reset")
            .expect(2, &["reset is from different cases or settings"]);
    }
    folder.write("judge.toml", settings).write("sum.c", source_of("sum.c") + "\n");
    shard("3/3", "edited");
    folder.harness("report 1 2 edited").expect(2, &["edited is from different sources"]);
    folder.case("cases/sum/2", "6 4\n", "10\n");
    shard("3/3", "other");
    folder.harness("report 1 2 other").expect(2, &["other is from different cases"]);
}

#[test]
fn bench_times_only_the_solutions_that_are_right() {
    let folder = Folder::with_sum("references = ['reference.c']\nexpect = { 'echoes.c' = 'WA' }");
    folder.program("echoes.c").write("reference.c", source_of("sum.c"));
    let output = folder.harness("bench --for 200ms --json a.json --html a.html");
    output.expect(0, &["median", "headroom", "sum.c", "reference.c", "1.00×"]);
    assert!(!output.stdout.contains("echoes.c") && folder.read("a.html").contains("headroom"));
    assert_eq!(folder.harness("report a.json").stdout, output.stdout);

    let output = folder.harness("bench --for 200ms --solution sum.c --solution echoes.c --json -");
    let result = output.expect(1, &["echoes.c: gets no time"]).json();
    assert!(
        result["runs"][0]["cases"][1]["rounds_ms"].is_array()
            && result["runs"][1]["cases"][0]["rounds_ms"].is_null()
    );
}

#[test]
fn a_report_never_replaces_what_is_being_judged() {
    let folder = Folder::with_sum("validator = 'v.py'\ngenerator = 'g.py'");
    folder.write("v.py", "").write("g.py", "");
    for name in ["sum.c", "v.py", "g.py", "judge.toml", "./cases/sum/1.out"] {
        let before = folder.read(name);
        folder.harness(&format!("--json {name}")).expect(2, &["is being read"]);
        assert_eq!(folder.read(name), before);
    }
}

#[test]
fn merged_shards_stop_where_one_run_would() {
    let folder =
        Folder::with_sum("memory-limit = '32MiB'\nexpect = { 'touches_memory.c' = 'MLE' }");
    folder.program("touches_memory.c").case("cases/sum/1", "100 0\n", "100\n");
    for shard in 1..=2 {
        folder.harness(&format!("verify --shard {shard}/2 --json {shard}.json"));
    }
    assert_eq!(
        [folder.verdicts("report 1.json 2.json"), folder.verdicts("verify")],
        ["AC AC; MLE"; 2]
    );
}

#[test]
fn a_report_replaces_only_an_empty_file_or_an_earlier_one_in_its_format() {
    let folder = Folder::with_sum("");
    let all = "--json a.json --junit a.xml --html a.html";
    folder.write("a.json", "").harness(all).expect(0, &[]);
    folder.harness(all).expect(0, &[]);
    folder.write("other.py", "print(3)").write("package.json", "{\"version\": 1}");
    folder.write("index.html", "<!DOCTYPE html><title>harness notes</title>");
    let refused = [
        ("--html", "other.py"),
        ("--html", "index.html"),
        ("--html", "a.json"),
        ("--junit", "a.html"),
        ("--json", "a.xml"),
        ("--json", "package.json"),
    ];
    for (option, name) in refused {
        let before = folder.read(name);
        folder.harness(&format!("{option} {name}")).expect(2, &[name, "so it is kept"]);
        assert_eq!(folder.read(name), before);
    }
    #[cfg(target_os = "linux")]
    folder.harness("--json /proc/self/cwd/other.py").expect(2, &["so it is kept"]);
    let mut permissions = folder.path("a.json").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("a.json"), permissions).unwrap();
    folder.harness("--json a.json").expect(2, &["read-only"]);
}

#[test]
fn bench_times_a_case_that_has_no_answer_and_says_so() {
    let folder = Folder::with_sum("");
    folder
        .write("cases/sum/0.in", "1\n")
        .harness("bench --for 1ms")
        .expect(0, &["median", "of 3 cases", "1 unchecked"]);
}

#[test]
fn one_case_or_verbose_shows_every_text_whole() {
    let folder = Folder::with_sum("time-limit = '20s'");
    let numbered =
        |mark: &str, count| (0..count).map(|line| format!("{mark}{line}\n")).collect::<String>();
    folder.case("cases/sum/1", numbered("in", 5000), numbered("out", 5000));
    let code =
        "import sys\nfor n in range(5000): print(f'out{n}'); print(f'err{n}', file=sys.stderr)";
    folder.write("right.py", code).write("crash.py", format!("{code}\nexit(1)"));
    for options in ["--case 1", "-v"] {
        folder
            .harness(&format!("sum crash.py {options}"))
            .expect(1, &["in2500\n", "out2500\n", "err2500\n"]);
    }
    folder.harness("sum right.py --case 1").expect(0, &["output: out2500\n", "stderr: err2500\n"]);
    let brief = folder.harness("sum crash.py");
    assert!(!brief.expect(1, &["in39\n", "in all)", "err4999"]).stdout.contains("2500"));

    folder.write(
        "flood.py",
        "import sys; print('x' * 5_000_000); print('y' * 5_000_000, file=sys.stderr)",
    );
    let flood = folder.harness("sum flood.py --case 2");
    assert!((2 << 20..3 << 20).contains(&flood.expect(1, &["4.8 MiB in all"]).stdout.len()));
}
