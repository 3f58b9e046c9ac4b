use std::time::Duration;

use super::Verdict::*;
use super::*;
use crate::process::examples::{LIMITS, crashed, exited, stopped};
use crate::process::{Crash, Usage};

fn using(milliseconds: u64, mebibytes: u64, outcome: Outcome) -> Outcome {
    let (cpu, memory) = (Duration::from_millis(milliseconds), ByteSize::mib(mebibytes));
    Outcome { usage: Usage { cpu, wall: cpu, memory }, ..outcome }
}

#[test]
fn limits_come_before_crashes_and_each_is_explained() {
    assert_eq!(fault(&using(1000, 64, exited(0, "Error: only a log")), &LIMITS), None);
    assert_eq!(fault(&stopped(Stop::Dismissed), &LIMITS), None);
    for (outcome, verdict, words) in [
        (using(1001, 1, exited(0, "")), TimeLimit, "more than 1 s of CPU"),
        (using(1001, 65, crashed(Crash::Abort)), TimeLimit, "CPU"),
        (stopped(Stop::Idle), TimeLimit, "idle for more than 2 s"),
        (using(1, 65, exited(0, "")), MemoryLimit, "more than 64 MiB"),
        (using(1, 65, crashed(Crash::BadAccess)), MemoryLimit, "stack overflow"),
        (using(1, 65, stopped(Stop::Output)), MemoryLimit, "more than 64 MiB"),
        (stopped(Stop::Output), OutputLimit, "more than 1 KiB"),
        (stopped(Stop::Files), OutputLimit, "its files"),
        (stopped(Stop::Tasks), RuntimeError, "more than 4 processes"),
        (crashed(Crash::Arithmetic), RuntimeError, "division by zero"),
        (
            exited(101, "thread 'main' panicked at src/a.rs:4:5:\nboom"),
            RuntimeError,
            "panicked at a.rs:4:5: boom",
        ),
        (exited(1, "RecursionError: too deep"), RuntimeError, "stack overflow"),
        (exited(1, "PermissionError: Permission denied"), RuntimeError, "sandbox"),
    ] {
        let ruling = fault(&outcome, &LIMITS).unwrap();
        assert!(
            ruling.verdict == verdict && ruling.message.contains(words),
            "{outcome:?}: {ruling:?}"
        );
    }
    let tiny = Limits { memory: ByteSize::mib(1), ..LIMITS };
    let verdicts =
        [2, 20].map(|size| fault(&using(1, size, exited(0, "")), &tiny).unwrap().verdict);
    assert_eq!(verdicts, [Fail, MemoryLimit]);
}

#[test]
fn the_side_of_a_dialogue_that_went_wrong_first_is_blamed() {
    for (solution, interactor, said, interactor_first, verdict) in [
        (exited(0, ""), exited(1, ""), WrongAnswer, false, WrongAnswer),
        (crashed(Crash::Abort), exited(1, ""), WrongAnswer, true, WrongAnswer),
        (crashed(Crash::Abort), exited(1, ""), WrongAnswer, false, RuntimeError),
        (crashed(Crash::Abort), exited(0, ""), Accepted, true, RuntimeError),
        (using(1001, 1, exited(0, "")), exited(1, ""), WrongAnswer, true, TimeLimit),
        (stopped(Stop::Idle), stopped(Stop::Cpu), Fail, false, Fail),
    ] {
        let dialogue = Dialogue { solution, interactor, interactor_first, transcript: Vec::new() };
        assert_eq!(
            of_dialogue(&dialogue, &LIMITS, Ruling::new(said, "")).verdict,
            verdict,
            "{:?}",
            dialogue.solution
        );
    }
}

#[test]
fn a_run_has_the_verdict_of_its_first_failure_unless_the_jury_failed() {
    for (cases, verdict) in [
        (&[Accepted, Accepted][..], Accepted),
        (&[Accepted, Unchecked], Unchecked),
        (&[Unchecked, TimeLimit, WrongAnswer], TimeLimit),
        (&[WrongAnswer, Fail], Fail),
        (&[], Unchecked),
    ] {
        assert_eq!(Verdict::overall(cases.iter().copied()), verdict, "{cases:?}");
    }
}

#[test]
fn an_expectation_is_written_as_it_is_read() {
    for text in ["AC", "TLE or MLE", "TLE, also WA or RE", "WA first"] {
        assert_eq!(text.to_lowercase().parse::<Expectation>().unwrap().to_string(), text);
    }
    assert!(
        ["", "FAIL", "WA or", "first", "points", "9 to 1 points", "-1 points", "AC;"]
            .iter()
            .all(|text| text.parse::<Expectation>().is_err())
    );
}

#[test]
fn a_score_is_expected_exactly_or_as_a_report_shows_it() {
    for (text, score, holds) in [
        ("33.33 points", 100.0 / 3.0, true),
        ("33 points", 100.0 / 3.0, false),
        ("100 points", 99.999, false),
        ("10 to 20 points", 20.0, true),
        ("over 0 points", 0.0, false),
        ("under 100 points", 99.999, true),
    ] {
        let Ok(Demand::Score(range)) = text.parse() else { panic!("{text}") };
        assert_eq!(
            (range.contains(Points(score)), Demand::Score(range).to_string()),
            (holds, text.into())
        );
    }
}
