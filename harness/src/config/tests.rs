use std::time::Duration;

use super::edit::Addition;
use super::*;
use crate::units::ByteSize;

/// Its paths start at this crate, so `Cargo.toml` and `src` are files that exist.
fn parse(text: &str) -> Result<Config> {
    Config::parse(env!("CARGO_MANIFEST_DIR").into(), text.into())
}

fn keys(text: &str) -> Overrides {
    Overrides { cases: None, keys: toml::from_str(text).unwrap() }
}

#[test]
fn each_mistake_is_shown_at_its_place() {
    for (text, place, advice) in [
        ("[problems.a]\ntime-limt = '1s'", "2:1", "did you mean `time-limit`?"),
        ("[problems.a]\ntime-limit = 2", "2:14", "as in \"2s\""),
        ("[defaults]\nchecker = 'src'", "2:1", "unknown key `checker`"),
        ("[problems.a]\norder = 'naturel'", "2:9", "did you mean `natural`?"),
        ("[problems.a]\nreferences = 5", "2:14", "a path or a list of paths"),
        ("[problems.a]\nreferences = ['src', 'Cargo.tom']", "2:22", "did you mean \"Cargo.toml\"?"),
        (
            "[problems.b]\nsolution = 'x'\n[problems.a.expect]\nx = 'WA'",
            "4:1",
            "there is no file x",
        ),
        ("[problems.a]\nexpect = { src = 'wrong' }", "2:18", "is not a verdict"),
        ("[problems.a]\nsolution = \"src\\main.rs\"", "2:17", "write / for each backslash"),
        ("[problems.a]\nsolution = \"src\\b.rs\"", "2:12", "write / for each backslash"),
        ("[problems.'../a']", "1:11", "cannot be a name"),
        (
            "[problems.a]\nprotocol = 'kattis'\nchecker = 'src'\ninteractor = 'src'",
            "1:11",
            "remove the checker",
        ),
        ("[problems.a]\n[languages.ruby]\nrun = 'ruby'", "2:12", "needs `extensions` and `run`"),
        ("[problems.a]\n[programs.src]\nlanguage = 'cobol'", "2:11", "unknown language"),
    ] {
        let read = parse(text)
            .and_then(|config| Ok((config.problem("a", &keys(""))?, config.languages()?)));
        let message = read.err().expect(text).to_string();
        assert!(
            message.contains(&format!("judge.toml:{place}\n")) && message.contains(advice),
            "{message}"
        );
    }
}

#[test]
fn an_option_beats_a_problem_which_beats_the_defaults() {
    let text = "[defaults]\ntime-limit = '1s'\nmemory-limit = '1GiB'\noutput-limit = '1KiB'\n\
                [problems.a]\ntime-limit = '2s'\nmemory-limit = '2GiB'\nchecker = 'src'\nchecker-args = ['x']";
    let config = parse(text).unwrap();
    let problem = config.problem("a", &keys("time-limit = '3s'")).unwrap();
    let limits = problem.limits();
    assert_eq!(
        (limits.cpu, limits.memory, limits.output),
        (Duration::from_secs(3), ByteSize::gib(2), ByteSize::kib(1))
    );
    assert_eq!(problem.judging.checker().unwrap().arguments, ["x"]);

    let compared = config.problem("a", &keys("compare = 'exact'")).unwrap();
    assert_eq!(
        (compared.judging, compared.notes),
        (Judging::Compare("exact".parse().unwrap()), vec![])
    );
}

#[test]
fn every_key_is_written_as_it_is_read() {
    let table = "title = \"A \\\"b\\\"\"\nurl = \"u\"\norder = \"lexicographic\"\nraw-files = true\ntime-limit = \"1.5s\"\n\
                 jury-time-limit = \"9s\"\nmemory-limit = \"1GB\"\noutput-limit = \"1MiB\"\ncompare = \"float:1e-6\"\n\
                 protocol = \"kattis\"\nsolution = \"a\"\nreferences = [\"b\", \"c\"]\nvalidator = \"d\"\n\
                 validator-args = [\"1\"]\ngenerator = \"e\"\nchecker = \"f\"\ninteractor = \"g\"\nchecker-args = []\n\
                 expect = { \"h.c\" = \"WA first\" }";
    let addition = Addition {
        name: "a b".into(),
        table: keys(table).keys,
        notes: vec!["two\nlines".into()],
        ..Addition::default()
    };
    let written: toml::Table = addition.to_toml().unwrap().parse().unwrap();
    assert_eq!(written["problems"]["a b"].as_table(), Some(&table.parse().unwrap()));

    let (mut table, mut paths) = (addition.table, String::new());
    let note = |path: PathBuf| {
        paths += path.to_str().unwrap();
        anyhow::Ok(None)
    };
    table.change_paths(note).unwrap();
    assert_eq!(paths, "aefgbcdh.c");
}

#[test]
fn a_comparison_that_does_not_decide_has_no_other_effect() {
    let config = parse("[problems.a]\ninteractor = 'src'\nchecker = 'src'\n[problems.b]").unwrap();
    let problem = config.problem("a", &keys("compare = 'exact'")).unwrap();
    assert!(problem.judging.checker().is_some() && !problem.keeps_raw_files());
    assert!(problem.notes[0].contains("`compare`"));
    assert!(
        config.problem("b", &keys("protocol = 'kattis'")).unwrap().notes[0].contains("`protocol`")
    );
}

#[test]
fn a_path_with_backslashes_works_on_every_system() {
    let problem = parse(r"problems.a.solution = 'src\lib.rs'").unwrap().problem("a", &keys(""));
    assert!(problem.unwrap().solution.unwrap().ends_with("src/lib.rs"));
}
