//! Tries inputs of growing sizes until one fails.

use std::collections::HashMap;
use std::iter::repeat_n;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::{Failure, Finding, Maker, Origin, Stress, digest};
use crate::description::Magnitude;
use crate::{schedule, text};

const EARLY_INPUTS: u64 = 64;
/// Described inputs up to this size get more of the tries, since most bugs show there.
const SMALL: u64 = 12;

#[derive(Clone, Copy)]
pub enum Sizes {
    UpTo(u64),
    Only(u64),
}

impl Sizes {
    /// 1, 2, 3 and on, each a quarter more than the last.
    pub(super) fn ladder(self) -> Vec<u64> {
        match self {
            Sizes::Only(size) => vec![size],
            Sizes::UpTo(most) => {
                let next = |&size: &u64| {
                    (size < most).then(|| most.min(size.saturating_add((size / 4).max(1))))
                };
                std::iter::successors(Some(1), next).collect()
            }
        }
    }
}

#[derive(Default)]
pub struct Hunt {
    pub tried: u64,
    pub largest_size: u64,
    /// The size from which the reference was too slow to use. A generator's inputs are all `Small`.
    too_slow_from: HashMap<Magnitude, u64>,
    /// Inputs made, repeats included.
    made: u64,
    is_monotonous: bool,
    was_cut_short: bool,
    /// Whether it has come past the small sizes.
    has_climbed: bool,
    unusable: u64,
    why_unusable: Option<String>,
    pub failure: Option<Failure>,
}

impl Hunt {
    /// Why finding nothing may mean less than it seems to.
    pub fn remarks(&self) -> Vec<String> {
        let too_slow = |magnitude| self.too_slow_from.get(&magnitude);
        let remarks = [
            too_slow(Magnitude::Small).map(|size| {
                format!("the reference is too slow at size {size}, so the hunt kept below")
            }),
            too_slow(Magnitude::Any).map(|size| {
                format!("from size {size}, the reference is too slow for large values")
            }),
            (self.was_cut_short && too_slow(Magnitude::Small).is_none())
                .then(|| "only small sizes were reached: --for gives it longer".into()),
            self.is_monotonous.then(|| "the generator made one input from every seed".into()),
            self.why_unusable.as_ref().map(|reason| {
                format!("at least {} could not be used. On the first, {reason}", self.unusable)
            }),
        ];
        remarks.into_iter().flatten().collect()
    }

    fn keep_below(&mut self, magnitude: Magnitude, size: u64) {
        let ceiling = self.too_slow_from.entry(magnitude).or_insert(size);
        *ceiling = size.min(*ceiling);
    }
}

impl Stress<'_> {
    /// Climbs the sizes again and again, staying longer on each every time.
    pub fn hunt(&self, first_seed: u64, sizes: Sizes) -> Result<Hunt> {
        let (started, ladder, hunt) = (Instant::now(), sizes.ladder(), Mutex::new(Hunt::default()));
        let is_described = matches!(self.maker, Maker::Description(_));
        let magnitude = |seed| if is_described { Magnitude::of(seed) } else { Magnitude::Small };
        let stay = move |climb: u32, size| {
            (if is_described && size <= SMALL { 3 } else { 1 }) << climb.min(4)
        };
        let sizes = (1..).flat_map(|climb| {
            ladder.iter().flat_map(move |&size| repeat_n(size, stay(climb, size)))
        });
        let counted = (0..)
            .zip(sizes)
            .take_while(|&(count, _)| count == 0 || started.elapsed() < self.budget);
        let origins = counted
            .map(|(count, size)| (count, Origin { seed: first_seed.wrapping_add(count), size }));
        let is_quick = |(_, origin): &(u64, Origin)| {
            hunt.lock()
                .unwrap()
                .too_slow_from
                .get(&magnitude(origin.seed))
                .is_none_or(|&slow| origin.size < slow)
        };

        let try_one = |(count, origin @ Origin { seed, size }): (u64, Origin)| {
            let (input, is_early) = (self.make(origin)?, count < EARLY_INPUTS);
            let digest = digest(&input)?;
            {
                let mut hunt = hunt.lock().unwrap();
                (hunt.made, hunt.has_climbed) = (hunt.made + 1, hunt.has_climbed || size > SMALL);
            }
            if !self.spent.lock().unwrap().insert(digest) {
                return Ok(None);
            }
            let finding = self.examine(origin, &input, is_early)?;
            if let Finding::Failed(..) = finding {
                self.spent.lock().unwrap().remove(&digest);
            }

            let mut hunt = hunt.lock().unwrap();
            match &finding {
                Finding::Unusable(reason) => {
                    hunt.unusable += 1;
                    hunt.why_unusable.get_or_insert_with(|| text::shortened(reason.trim(), 300));
                }
                // On a guessed input that is so small, it may well be stuck.
                Finding::ReferenceTooSlow
                    if self.doubt.is_some() && size <= 3 && magnitude(seed) == Magnitude::Small => {
                }
                Finding::ReferenceTooSlow => {
                    let is_hopeless = size == ladder[0] && magnitude(seed) == Magnitude::Small;
                    ensure!(!is_hopeless, "the reference is too slow even at size {size}");
                    hunt.keep_below(magnitude(seed), size);
                }
                passed_or_failed => {
                    if is_described
                        && matches!(passed_or_failed, Finding::Passed { was_slow: true })
                        && size > ladder[0].max(SMALL / 2)
                    {
                        hunt.keep_below(magnitude(seed), size);
                    }
                    (hunt.tried, hunt.largest_size) = (hunt.tried + 1, hunt.largest_size.max(size));
                }
            }
            (self.status)(&format!("{} inputs tried, now at size {size}", hunt.tried));
            Ok(finding.into_failure(origin, input))
        };
        let found = schedule::first_found(self.engine, origins.filter(is_quick), |next| {
            try_one(next).transpose()
        });
        self.engine.pool().cancel().check()?;
        let (failure, hunt) = (found.transpose()?, hunt.into_inner().unwrap());
        if hunt.tried == 0 {
            bail!(
                "no input could be used: {}",
                hunt.why_unusable.as_deref().unwrap_or("the reference is too slow")
            );
        }
        let is_monotonous = !is_described
            && hunt.made >= 10
            && self.spent.lock().unwrap().len() == 1
            && failure.is_none();
        let was_cut_short = !hunt.has_climbed && ladder.last() > Some(&SMALL);
        Ok(Hunt { failure, is_monotonous, was_cut_short, ..hunt })
    }
}
