//! Makes a failing input small, keeping only what is valid and still fails in the same way.

use std::iter::repeat_n;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use super::text::{self, Grid};
use super::{Doubt, Failure, Finding, Maker, Origin, Sizes, Stress, digest};
use crate::description::{self, Candidate};
use crate::exec::Blob;
use crate::schedule;
use crate::units::ByteSize;

/// Each candidate is a copy, so a larger input would spend the whole budget on a few of them.
const LARGEST: ByteSize = ByteSize::mib(4);
const SEEDS_FOR_EACH_SIZE: usize = 24;
/// Of a generator's inputs, from which to guess their description.
const EXAMPLES: u64 = 16;

pub struct Shrunk {
    /// The smallest that is known to be valid.
    pub sure: Option<Failure>,
    /// A smaller one, by a guess that nothing has confirmed.
    pub doubtful: Option<(Failure, Doubt)>,
    pub ran_out_of_time: bool,
}

impl Stress<'_> {
    /// The smallest input that can be found in the time, or by the time of an interruption.
    /// `is_replay` keeps to the input that was made.
    pub fn shrink(&self, mut failure: Failure, is_replay: bool) -> Shrunk {
        let (started, problem) = (Instant::now(), self.judge.problem());
        let (deadline, has_validator) = (started + self.budget, !problem.validators.is_empty());
        let is_generated = matches!(self.maker, Maker::Generator(_));
        if is_generated && !is_replay {
            // Editing the input gains more, where the result can be trusted.
            let share = if has_validator || problem.description.is_some() { 10 } else { 2 };
            failure = self.smallest_origin(failure, started + self.budget / share);
        }
        let contents = Some(&failure.input)
            .filter(|input| input.size() <= LARGEST)
            .and_then(|input| input.contents().ok());
        let (description, doubt) = match (&self.maker, &problem.description) {
            (Maker::Description(description), _) => (Some(description.clone()), self.doubt.clone()),
            (_, Some(description)) => (Some(description.clone()), Doubt::of(description)),
            (_, None) => {
                let doubt =
                    contents.as_ref().and_then(|failing| self.guess_from_the_generator(failing));
                (doubt.as_ref().map(|doubt| doubt.description.clone()), doubt)
            }
        };

        let is_over = || Instant::now() >= deadline || self.engine.pool().cancel().is_set();
        let mut smaller = None;
        match (description, contents.as_deref()) {
            (Some(description), Some(input)) => description.shrink(input, is_over, |candidates| {
                self.first_failing(
                    candidates,
                    |candidate: &Candidate| candidate.text.clone(),
                    &failure,
                    &mut smaller,
                )
            }),
            (None, Some(input)) if has_validator => {
                text::shrink(Grid::parse(&String::from_utf8_lossy(input)), is_over, |candidates| {
                    self.first_failing(
                        candidates,
                        |grid: &Grid| grid.to_string().into(),
                        &failure,
                        &mut smaller,
                    )
                });
            }
            _ => {}
        }
        let (sure, doubtful) = match doubt.filter(|_| !has_validator) {
            None => (Some(smaller.unwrap_or(failure)), None),
            Some(doubt) if is_generated => (Some(failure), smaller.zip(Some(doubt))),
            Some(doubt) => (None, Some((smaller.unwrap_or(failure), doubt))),
        };
        Shrunk { sure, doubtful, ran_out_of_time: started.elapsed() >= self.budget }
    }

    /// Keeps what it finds in `best`.
    fn first_failing<Edited: Send>(
        &self,
        candidates: impl Iterator<Item = Edited> + Send,
        text_of: impl Fn(&Edited) -> Vec<u8> + Sync,
        known: &Failure,
        best: &mut Option<Failure>,
    ) -> Option<Edited> {
        (self.status)(&format!(
            "shrinking, now at {}",
            best.as_ref().unwrap_or(known).input.size()
        ));
        let still_fails = |candidate: Edited| {
            let input = Blob::from_bytes(&text_of(&candidate)).ok()?;
            let examine = |input: &Blob| match self.judge.objection_of_a_validator(input)? {
                Some(reason) => Ok(Finding::Unusable(reason)),
                None => self.try_input(input, false),
            };
            Some((candidate, self.fails_like(known, known.origin, input, examine)?))
        };
        let (candidate, smaller) = schedule::first_found(self.engine, candidates, still_fails)?;
        *best = Some(smaller);
        Some(candidate)
    }

    /// Remembers the inputs that do not fail in the same way, and skips them from then on.
    fn fails_like(
        &self,
        known: &Failure,
        origin: Origin,
        input: Blob,
        examine: impl FnOnce(&Blob) -> Result<Finding>,
    ) -> Option<Failure> {
        let digest = digest(&input).ok().filter(|it| !self.spent.lock().unwrap().contains(it))?;
        let found = examine(&input).ok().and_then(|finding| finding.into_failure(origin, input));
        let found = found.filter(|found| found.trial.fails_like(&known.trial));
        if found.is_none() {
            self.spent.lock().unwrap().insert(digest);
        }
        found
    }

    /// Always from the same seeds, so that a replay shrinks in the same way.
    fn guess_from_the_generator(&self, failing: &[u8]) -> Option<Doubt> {
        let example =
            |seed| Some(self.make(Origin { seed, size: 1 + seed }).ok()?.contents().ok()?.to_vec());
        let examples: Vec<_> = self
            .engine
            .threads()
            .install(|| (0..EXAMPLES).into_par_iter().filter_map(example).collect());
        let mut inputs = Vec::from_iter(
            examples
                .iter()
                .map(Vec::as_slice)
                .filter(|example| example.len() <= 32 << 10)
                .chain([failing]),
        );
        inputs.sort_by_key(|input| input.len());
        // The guess goes by the first input whatever its size.
        inputs.rotate_right(usize::from(failing.len() > 256 << 10));
        let (description, _) = description::guess(&inputs)?;
        let reason = "A guess from the generator's inputs.".into();
        description
            .objection_to(failing)
            .is_none()
            .then(|| Doubt { description: Arc::new(description), reason })
    }

    fn smallest_origin(&self, mut failure: Failure, deadline: Instant) -> Failure {
        (self.status)("looking for a smaller size that fails");
        let mut sizes = Sizes::UpTo(failure.origin.size).ladder();
        loop {
            let smaller = self.smaller_origin(&failure, &sizes, deadline);
            let is_spent = smaller.is_none();
            failure = smaller.unwrap_or(failure);
            // Next, the sizes between two rungs of the ladder.
            let size = failure.origin.size;
            let below =
                (3..u64::BITS).map(|shift| size - (size >> shift)).filter(|&near| near < size);
            let next_sizes: Vec<u64> = below.collect();
            if is_spent && next_sizes == sizes {
                return failure;
            }
            sizes = next_sizes;
        }
    }

    fn smaller_origin(&self, known: &Failure, sizes: &[u64], deadline: Instant) -> Option<Failure> {
        let sizes = sizes.iter().flat_map(|&size| repeat_n(size, SEEDS_FOR_EACH_SIZE));
        let origins = sizes
            .zip(1..)
            .map(|(size, count)| Origin { seed: known.origin.seed.wrapping_add(count), size });
        let try_one = |origin: Origin| {
            let is_smaller = |input: &Blob| {
                (input.size(), origin.size) < (known.input.size(), known.origin.size)
            };
            let input = self.make(origin).ok().filter(is_smaller)?;
            self.fails_like(known, origin, input, |input| self.examine(origin, input, false))
        };
        schedule::first_found(
            self.engine,
            origins.take_while(|_| Instant::now() < deadline),
            try_one,
        )
    }
}
