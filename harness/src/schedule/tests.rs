//! Collecting, sharding and merging, on made-up verdicts.

use std::cell::RefCell;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::process::Usage;
use crate::results;
use crate::results::{CaseResult, Evidence, Purpose, Run, ShardStamp, Standing};
use crate::verdict::Ruling;
use crate::verdict::Verdict::{self, *};
use crate::verdict::{Award, Points};

/// A program: what is expected of it, and the verdict that each case would give.
type Program = (Option<&'static str>, Vec<Verdict>);

fn blank_run((expected, verdicts): &Program) -> Run {
    let run = json!({
        "problem": "p", "solution": "s", "role": "solution", "verdict": "UNCHECKED", "expected": expected,
        "time_limit_ms": 1, "memory_limit_kib": 1, "rerun": "", "total_cases": verdicts.len(), "cases": [],
    });
    serde_json::from_value(run).unwrap()
}

/// Judges a shard's cases in an order that `seed` picks. Also returns the cases that were heard of.
fn collect(
    programs: &[Program],
    shard: Option<Shard>,
    fail_fast: bool,
    seed: u64,
) -> (Report, Vec<usize>) {
    let indices: Vec<Vec<usize>> =
        programs.iter().map(|(_, verdicts)| (0..verdicts.len()).collect()).collect();
    let work = deal(indices.iter().map(Vec::as_slice), shard);
    let mut positions: Vec<Position> = (0..work.len())
        .flat_map(|run| (0..work[run].len()).map(move |place| (run, place)))
        .collect();
    positions.sort_by_key(|position| {
        xxhash_rust::xxh3::xxh3_64_with_seed(format!("{position:?}").as_bytes(), seed)
    });

    let mut heard = Vec::new();
    let observer = &mut |event: Event| {
        heard.extend(if let Event::CaseJudged(_, case) = event { Some(case.index) } else { None });
        Ok(())
    };
    let runs = programs
        .iter()
        .zip(&work)
        .map(|(program, cases)| (blank_run(program), vec![""; cases.len()]));
    let mut collector = Collector::new(runs.collect(), fail_fast, observer);
    _ = collector.pass_on();
    for (run, place) in positions {
        let (index, verdict) = (work[run][place], programs[run].1[work[run][place]]);
        let evidence = verdict.is_failure().then(Box::<Evidence>::default);
        _ = collector.take(
            (run, place),
            CaseResult {
                evidence,
                ..CaseResult::new("", index, Ruling::new(verdict, ""), Usage::default())
            },
        );
    }
    let (runs, complete) = collector.finish();
    let shard = shard.map(|part| ShardStamp {
        part,
        cases: String::new(),
        sources: String::new(),
        fail_fast,
    });
    (Report { runs, complete, shard, ..Report::new(Purpose::Verify) }, heard)
}

fn programs() -> impl Strategy<Value = Vec<Program>> {
    let expected =
        select(vec![None, Some("AC"), Some("WA"), Some("WA first"), Some("TLE, also WA")]);
    let verdict = prop_oneof![8 => Just(Accepted), 8 => Just(WrongAnswer), 1 => select(vec![TimeLimit, RuntimeError, Fail])];
    vec((expected, prop_oneof![vec(verdict.clone(), 0..6), vec(verdict, 0..150)]), 1..4)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_order_of_finishing_changes_nothing(programs in programs(), fail_fast: bool, seeds: [u64; 2]) {
        let [(first, heard), (second, _)] = seeds.map(|seed| collect(&programs, None, fail_fast, seed));
        prop_assert_eq!(json!(first), json!(second));
        prop_assert_eq!(heard, Vec::from_iter(first.runs.iter().flat_map(|run| 0..run.cases.len())));
        prop_assert!(first.complete);
    }

    #[test]
    fn merged_shards_equal_one_run(programs in programs(), count in 1..6usize, fail_fast: bool, seed: u64) {
        let shard = |number| (String::new(), collect(&programs, Some(Shard { number, count }), fail_fast, seed).0);
        let merged = results::merge((1..=count).rev().map(shard).collect()).unwrap();
        let can_end_early = programs.iter().any(|(expected, _)| expected.is_some_and(|text| text != "AC"));
        if merged.complete || !fail_fast || !can_end_early {
            prop_assert_eq!(json!(merged), json!(collect(&programs, None, fail_fast, seed).0));
        }
    }
}

#[test]
fn one_case_must_show_what_is_expected_and_none_may_show_anything_else() {
    for (expected, verdicts, standing) in [
        ("AC", vec![Accepted, Accepted], Standing::AsExpected),
        ("AC", vec![Accepted, Unchecked], Standing::Unexpected),
        ("WA", vec![Accepted, WrongAnswer], Standing::AsExpected),
        ("WA", vec![Accepted], Standing::Unexpected),
        ("WA", vec![WrongAnswer, RuntimeError], Standing::Unexpected),
        ("WA first", vec![WrongAnswer, RuntimeError], Standing::AsExpected),
        ("WA first", vec![RuntimeError, WrongAnswer], Standing::Unexpected),
        ("WA first", vec![WrongAnswer, Fail], Standing::Undecided),
        ("TLE or MLE", vec![MemoryLimit, WrongAnswer], Standing::AsExpected),
        ("TLE, also WA", vec![WrongAnswer], Standing::Unexpected),
        ("TLE, also WA or RE", vec![WrongAnswer, TimeLimit], Standing::AsExpected),
    ] {
        let (report, _) = collect(&[(Some(expected), verdicts.clone())], None, false, 0);
        assert_eq!(report.standing(), standing, "{expected} {verdicts:?}");
    }
}

#[test]
fn failing_fast_ends_at_the_first_surprise() {
    let programs = [
        (Some("WA"), vec![WrongAnswer; 2]),
        (None, vec![Accepted, TimeLimit, Accepted]),
        (None, vec![Accepted]),
    ];
    assert_eq!(collect(&programs, None, true, 0).1, [0, 1, 0, 1]);
}

#[test]
fn shards_that_do_not_make_a_whole_are_refused() {
    let shard = |part: &str| {
        (part.to_owned(), collect(&[(None, vec![Accepted])], part.parse().ok(), false, 0).0)
    };
    for (parts, reason) in [
        (["1/3", "3/3"], "shard 2/3 is missing"),
        (["1/2", "1/2"], "shard 1/2 is repeated"),
        (["1/2", "2/3"], "2/3 is shard 2/3, but 1/2 is one of 2"),
        (["1/2", "all"], "all is a whole run"),
    ] {
        assert!(
            results::merge(parts.map(shard).into()).unwrap_err().to_string().starts_with(reason),
            "{parts:?}"
        );
    }
}

#[test]
fn only_a_run_in_doubt_is_repeated_alone() {
    let (in_company, alone) = (Fairness::new(1, 2), Fairness::new(1, 1));
    let graces = |fairness: &Fairness, used: u64| {
        let given = RefCell::new(Vec::new());
        let attempt = |grace: Duration| given.borrow_mut().push(grace.as_millis());
        fairness.judge(
            0,
            Duration::from_secs(1),
            || true,
            attempt,
            |()| Duration::from_millis(used),
        );
        given.into_inner()
    };
    assert_eq!(graces(&alone, 950), [0]);
    assert_eq!(graces(&in_company, 850), [500]);
    assert_eq!(graces(&in_company, 950), [500, 0]);
    assert_eq!(graces(&in_company, 1600), [500, 0]);
    assert_eq!(graces(&in_company, 1600), [500], "it has been too slow alone already");
    assert_eq!(graces(&in_company, 1100), [500, 0]);
}

/// For each group: its points, its rule, and which earlier groups it needs, as bits.
type Groups = Vec<(u8, &'static str, u8)>;
/// For each case: its groups as bits, and the quarters of its worth that it earns.
type Cases = Vec<(u8, u8)>;

fn places(bits: u8, count: usize) -> Vec<usize> {
    (0..count).filter(|place| bits >> place & 1 == 1).collect()
}

fn scored(groups: &Groups, cases: &Cases, shard: Option<Shard>, judges_all: bool) -> Report {
    let group = |(place, &(points, rule, needs)): (usize, &(u8, &str, u8))| {
        let size = cases.iter().filter(|case| case.0 >> place & 1 == 1).count();
        json!({"name": place.to_string(), "points": points, "rule": rule, "needs": places(needs, place), "total_cases": size})
    };
    let mut run = blank_run(&(None, vec![Accepted; cases.len()]));
    run.groups = serde_json::from_value(groups.iter().enumerate().map(group).collect()).unwrap();
    (run.max_score, run.judges_all) = (Some(Points(100.0)), judges_all);
    for index in deal([&Vec::from_iter(0..cases.len())[..]].into_iter(), shard).remove(0) {
        let (own, quarters) = (places(cases[index].0, groups.len()), cases[index].1);
        let verdict = [WrongAnswer, Partial, Partial, Partial, Accepted][usize::from(quarters)];
        let ruling = Ruling {
            award: Some(Award::Share(f64::from(quarters) / 4.0)),
            ..Ruling::new(verdict, "")
        };
        run.cases.push(CaseResult {
            groups: own,
            ..CaseResult::new("", index, ruling, Usage::default())
        });
    }
    run.conclude(true, false);
    let shard = shard.map(|part| ShardStamp {
        part,
        cases: String::new(),
        sources: String::new(),
        fail_fast: false,
    });
    Report { runs: vec![run], shard, ..Report::new(Purpose::Run) }
}

/// Straight from the rules, with every case judged.
fn plain_score(groups: &Groups, cases: &Cases) -> f64 {
    let (mut total, mut is_passed) = (0.0, Vec::new());
    for (place, &(points, rule, needs)) in groups.iter().enumerate() {
        let own = Vec::from_iter(
            cases
                .iter()
                .filter(|case| case.0 >> place & 1 == 1)
                .map(|case| f64::from(case.1) / 4.0),
        );
        let is_open = places(needs, place).iter().all(|&need| is_passed[need]);
        let least = own.iter().copied().fold(1.0, f64::min);
        let share = match rule {
            _ if !is_open || own.is_empty() => 0.0,
            "sum" => own.iter().sum::<f64>() / own.len() as f64,
            "min" => least,
            _ => least.floor(),
        };
        total += share * f64::from(points);
        is_passed.push(is_open && least == 1.0);
    }
    total
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, ..crate::seeded() })]

    #[test]
    fn neither_skipping_nor_sharding_changes_a_score(
        groups in vec((select(vec![0, 0, 7, 30]), select(vec!["all", "sum", "min"]), any::<(u8, u8)>().prop_map(|(a, b)| a & b)), 1..6),
        cases in vec((any::<(u8, u8)>().prop_map(|(a, b)| a & b), prop_oneof![3 => Just(4), 1 => 0..4u8]), 1..14),
        count in 1..4usize,
    ) {
        let whole = scored(&groups, &cases, None, false);
        for report in [&whole, &scored(&groups, &cases, None, true)] {
            prop_assert!((report.runs[0].score.unwrap().0 - plain_score(&groups, &cases)).abs() < 1e-6);
        }
        let shard = |number| (String::new(), scored(&groups, &cases, Some(Shard { number, count }), false));
        prop_assert_eq!(json!(results::merge((1..=count).map(shard).collect()).unwrap()), json!(whole));
    }
}
