//! Runs an attempt on the largest inputs that a description allows, and on smaller ones to see how
//! its time grows. No output is checked.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::Status;
use crate::compile::{Program, Source};
use crate::config::{Duty, Problem};
use crate::description::{Description, Made, Shape};
use crate::exec::Blob;
use crate::judge::{Candidate, Engine, Judge};
use crate::results::{Extremes, Growth, Measure};
use crate::text;
use crate::verdict::Verdict;

/// After the first size that is too slow, so many more are tried below it.
const MOST_REFINEMENTS: usize = 3;

struct Prober<'a> {
    judge: Judge<'a>,
    description: &'a Description,
    attempt: &'a Program,
}

/// Also returns the input of the worst shape.
pub fn probe(
    engine: &Engine,
    problem: &Problem,
    source: &Source,
    status: Status,
) -> Result<(Extremes, Blob)> {
    let cure = "run `harness describe --save` on it, and put in the statement's bounds";
    let description = problem.description.as_ref().with_context(|| {
        format!(
            "--largest does not run on guessed bounds, and {} has no `input`: {cure}",
            problem.name
        )
    })?;
    if let Some(open) = description.left_open() {
        bail!("--largest does not run on guessed bounds, and the `constraints` leave {open} open");
    }
    let jury = problem
        .programs_for(&[Duty::Validator, Duty::Judging])
        .map(|path| Engine::jury_target(path, problem));
    engine.build_ahead(
        &Vec::from_iter(jury.chain([engine.solution_target(source, problem, &[])])),
        |_| {},
    );
    let attempt = engine.solution(source, problem)?;
    let prober = Prober { judge: Judge::new(engine, problem)?, description, attempt: &attempt };

    let (mut shapes, mut notes, mut worst) = (Vec::<Measure>::new(), Vec::new(), None);
    let mut untried = description.shapes().into_iter();
    for shape in untried.by_ref() {
        status(&format!("trying the largest input: {}", shape.name));
        let (input, sizes) = prober.input(&shape, None)?;
        if let Some(reason) = prober.judge.objection_of_a_validator(&input)? {
            notes.push(format!("the validator refused the shape \"{}\": {reason}", shape.name));
            continue;
        }
        let measure = prober.measure(&shape, &input, sizes)?;
        // Each takes the whole time limit, and one is enough.
        let is_last = measure.verdict == Verdict::TimeLimit;
        if shapes.iter().all(|other| measure.badness() > other.badness()) {
            worst = Some((shapes.len(), shape, input));
        }
        shapes.push(measure);
        if is_last {
            break;
        }
    }
    let (worst, shape, input) =
        worst.with_context(|| format!("no input could be used: {}", notes.join("; ")))?;
    if untried.len() > 0 {
        let names = text::some_of(untried.map(|shape| shape.name));
        notes.push(format!("not tried, and perhaps slower still: {names}"));
    }
    status("timing smaller inputs");
    let is_timed = matches!(shapes[worst].verdict, Verdict::Accepted | Verdict::TimeLimit);
    let growth = if is_timed { prober.growth(&shape, &shapes[worst])? } else { None };
    let (problem, solution, limits) = (problem.name.clone(), source.to_string(), problem.limits());
    Ok((Extremes { problem, solution, limits, shapes, worst, growth, notes }, input))
}

impl Prober<'_> {
    fn input(&self, shape: &Shape, cap: Option<i128>) -> Result<(Blob, Vec<(String, i128)>)> {
        let Made { text, sizes } = self.description.largest(shape, cap)?;
        Ok((Blob::from_bytes(&text)?, sizes))
    }

    fn measure(&self, shape: &Shape, input: &Blob, sizes: Vec<(String, i128)>) -> Result<Measure> {
        let limits = self.judge.problem().limits();
        let candidate = Candidate::solution(self.attempt, limits, Duration::ZERO);
        let trial = self.judge.run(candidate, input, None)?;
        self.judge.jury().pool.cancel().check()?;
        let (verdict, message) = (trial.ruling.verdict, trial.ruling.message);
        ensure!(verdict != Verdict::Fail, "the solution could not be judged: {message}");
        Ok(Measure {
            shape: shape.name.clone(),
            sizes,
            verdict,
            message,
            usage: trial.outcome.usage,
        })
    }

    /// Doubles the sizes up to those of `largest`, or until the attempt fails.
    fn growth(&self, shape: &Shape, largest: &Measure) -> Result<Option<Growth>> {
        // Of equal sizes, the first is the one that people speak of.
        let Some((place, (name, goal))) =
            largest.sizes.iter().enumerate().rev().max_by_key(|(_, size)| size.1)
        else {
            return Ok(None);
        };
        let mut caps = Vec::from_iter(
            std::iter::successors(Some(goal / 2), |cap| Some(cap / 2)).take_while(|&cap| cap > 0),
        );
        let (mut points, mut passed, mut failed, mut refinements) = (Vec::new(), 0, *goal, 0);
        while let Some(cap) = caps.pop() {
            // A small size may be one that the constraints do not allow.
            let Ok((input, sizes)) = self.input(shape, Some(cap)) else { continue };
            let size = sizes[place].1;
            if size > passed
                && size < failed
                && self.judge.objection_of_a_validator(&input)?.is_none()
            {
                let measure = self.measure(shape, &input, sizes)?;
                match measure.verdict {
                    Verdict::Accepted => {
                        (passed, _) = (size, points.push((size, measure.usage.cpu)))
                    }
                    _ => (failed, caps) = (size, Vec::new()),
                }
            }
            let is_steep =
                largest.verdict == Verdict::TimeLimit && Growth::telling(&points).len() < 3;
            if caps.is_empty() && is_steep && refinements < MOST_REFINEMENTS {
                caps.push(passed + (failed - passed) / 2);
                refinements += 1;
            }
        }
        points.extend((largest.verdict == Verdict::Accepted).then_some((*goal, largest.usage.cpu)));
        Ok(Some(Growth { name: name.clone(), goal: *goal, points }))
    }
}
