//! Every reporter, on made-up results. `cargo insta review` shows what a change does to them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Format, Terminal};
use crate::results::Report;

fn case(index: usize, name: &str, verdict: &str, more: Value) -> Value {
    let cpu = 1.5 + 40.0 * index as f64;
    let usual = json!({"name": name, "index": index, "verdict": verdict, "cpu_ms": cpu, "wall_ms": cpu + 1.0, "memory_kib": 2048 << index.min(4)});
    joined(usual, more)
}

fn run(solution: &str, verdict: &str, cases: Vec<Value>, more: Value) -> Value {
    let usual = json!({
        "problem": "sum", "title": "A <sum>", "solution": solution, "role": "solution", "verdict": verdict,
        "time_limit_ms": 2000.0, "memory_limit_kib": 262_144, "rerun": format!("harness run sum --solution {solution}"),
        "total_cases": cases.len(), "cases": cases,
    });
    joined(usual, more)
}

fn joined(mut usual: Value, more: Value) -> Value {
    usual.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    usual
}

fn report(command: &str, runs: Vec<Value>, more: Value) -> Report {
    let usual = json!({"version": 1, "command": command, "complete": true, "runs": runs});
    Report::from_json(joined(usual, more).to_string().as_bytes()).unwrap()
}

fn attempts() -> Report {
    let diff = json!({"expected": {"line": 9, "text": "1 2\n3\n"}, "actual": {"line": 9, "text": "1  5\n3\n"}});
    let dialogue =
        json!([{"speaker": "solution", "text": "? 1"}, {"speaker": "interactor", "text": "<"}]);
    let cases = vec![
        case(0, "sample", "AC", json!({"remarks": {"checker": "ok", "stderr": "dp = 3\n"}})),
        case(
            1,
            "big/it's 1",
            "WA",
            json!({"message": "line 9: expected \"2\"", "evidence": {"input": "3\n", "diff": diff}}),
        ),
        case(
            2,
            "big/2",
            "RE",
            json!({"message": "exit code 1", "evidence": {"stderr": "\u{1b}[2J]]>\n", "dialogue": dialogue}}),
        ),
        case(
            3,
            "open",
            "UNCHECKED",
            json!({"message": "there is no answer", "evidence": {"input": "", "output": "7\n"}}),
        ),
    ];
    let runs = vec![
        run("a.cpp", "WA", cases, json!({"warnings": "a.cpp:1: warning: unused"})),
        run(
            "b.rs",
            "CE",
            vec![],
            json!({"message": "error: expected `;`\n --> b.rs:1", "total_cases": 4}),
        ),
        run(
            "c.zig",
            "FAIL",
            vec![],
            json!({"message": "zig is not installed", "problem": "other", "title": null}),
        ),
    ];
    report("run", runs, json!({"notes": ["not read as a case: 1.expected"]}))
}

fn verification() -> Report {
    let cases = |second: &str| {
        vec![
            case(0, "1", "AC", json!({})),
            case(1, "2", second, json!({"message": "n is too large"})),
        ]
    };
    let runs = vec![
        run("valid.py", "WA", cases("WA"), json!({"role": "validator", "expected": "AC"})),
        run(
            "slow.py",
            "AC",
            vec![case(0, "1", "AC", json!({}))],
            json!({"role": "reference", "expected": "AC", "total_cases": 2}),
        ),
        run("greedy.py", "WA", cases("WA"), json!({"expected": "WA"})),
        run("crashes.py", "RE", cases("RE"), json!({"expected": "TLE, also WA"})),
        run("lucky.py", "AC", vec![case(0, "1", "AC", json!({}))], json!({"expected": "WA"})),
    ];
    report("verify", runs, json!({}))
}

fn bench() -> Report {
    let timed = |name: &str, time: f64| {
        let rounds =
            json!({"cpu_ms": time, "rounds_ms": [time, time + 0.1, time - 0.1, time, time * 2.0]});
        run(name, "AC", vec![case(0, "1", "AC", rounds)], json!({}))
    };
    let wrong =
        run("wrong.c", "WA", vec![case(0, "1", "WA", json!({"message": "line 1"}))], json!({}));
    report(
        "bench",
        vec![timed("slow.c", 30.0), timed("fast.c", 10.0), timed("twin.c", 10.1), wrong],
        json!({}),
    )
}

fn interrupted_shard() -> Report {
    let cases = (0..60).map(|index| {
        case(index, &index.to_string(), if index % 5 == 0 { "TLE" } else { "AC" }, json!({}))
    });
    let shard = json!({"part": "1/2", "cases": "0", "sources": "0"});
    report(
        "run",
        vec![run("a.py", "TLE", cases.collect(), json!({"total_cases": 200}))],
        json!({"complete": false, "shard": shard}),
    )
}

fn in_colour(report: &Report, verbose: bool) -> String {
    let mut page = Vec::new();
    let mut terminal = Terminal::new(report.command, verbose, &mut page);
    report.replay(&mut |event| terminal.observe(event)).unwrap();
    terminal.finish(report).unwrap();
    String::from_utf8(page).unwrap()
}

fn plain(report: &Report, verbose: bool) -> String {
    anstream::adapter::strip_str(&in_colour(report, verbose)).to_string()
}

fn written(format: Format, report: &Report) -> String {
    let mut file = Vec::new();
    format.write(report, &mut file).unwrap();
    String::from_utf8(file).unwrap()
}

#[test]
fn terminal() {
    assert_snapshot!("terminal_run", plain(&attempts(), false));
    assert_snapshot!(
        "terminal_verbose_in_colour",
        in_colour(&attempts(), true).replace('\x1b', "␛")
    );
    assert_snapshot!("terminal_verify", plain(&verification(), false));
    assert_snapshot!("terminal_bench", plain(&bench(), false));
    assert_snapshot!("terminal_interrupted", plain(&interrupted_shard(), false));
}

#[test]
fn json() {
    let sorted = |report| serde_json::from_str::<Value>(&written(Format::Json, &report)).unwrap();
    assert_snapshot!("json_run", format!("{:#}", sorted(attempts())));
    assert_eq!(sorted(verification())["runs"][0]["cases"][1]["verdict"], "WA");
}

#[test]
fn junit() {
    assert_snapshot!("junit_run", written(Format::Junit, &attempts()));
    assert_snapshot!("junit_verify", written(Format::Junit, &verification()));
}

#[test]
fn html() {
    let body = |report| {
        let page = written(Format::Html, &report);
        page[page.find("<header").unwrap()..]
            .replace("<div", "\n<div")
            .replace("<details", "\n<details")
    };
    assert_snapshot!("html_run", body(attempts()));
    assert_snapshot!("html_verify", body(verification()));
    assert_snapshot!("html_bench", body(bench()));
}
