//! The statistics of a bench. Medians, because a busy machine adds outliers only on one side.

use std::time::Duration;

use super::Run;
use crate::verdict::Verdict;

pub fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort_unstable();
    let middle = |index: usize| times.get(index / 2).copied().unwrap_or_default();
    let sum = middle(times.len().saturating_sub(1)) + middle(times.len());
    // In whole microseconds, which is what a saved result keeps.
    Duration::from_micros(sum.as_micros() as u64 / 2)
}

/// A solution's CPU time for an average case, over the rounds of a bench.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub median: Duration,
    /// The median absolute deviation.
    pub spread: Duration,
    pub rounds: usize,
}

/// How one timing stands to a faster one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contrast {
    Clear,
    WithinNoise,
    TooFewRounds,
}

impl Timing {
    /// A solution that got anything wrong has none.
    pub fn of(run: &Run) -> Option<Timing> {
        let rounds = run.cases.iter().map(|case| case.rounds.len()).min()?;
        let average = |round: usize| {
            run.cases.iter().map(|case| case.rounds[round]).sum::<Duration>()
                / run.cases.len() as u32
        };
        let right = rounds > 0 && !run.verdicts().any(Verdict::is_failure);
        right.then(|| Timing::of_rounds(&(0..rounds).map(average).collect::<Vec<_>>()))
    }

    fn of_rounds(times: &[Duration]) -> Timing {
        let middle = median(times.iter().copied());
        let spread = median(times.iter().map(|time| time.abs_diff(middle)));
        Timing { median: middle, spread, rounds: times.len() }
    }

    pub fn ratio_to(&self, faster: &Timing) -> f64 {
        // A coarse clock may read zero for both.
        let [own, other] = [self, faster].map(|timing| timing.median.max(Duration::from_micros(1)));
        own.div_duration_f64(other)
    }

    pub fn contrast_with(&self, faster: &Timing) -> Contrast {
        // Two copies of one program differ by a few percent, just from where they lie in memory.
        let noise = 2 * (self.spread + faster.spread) + faster.median / 20;
        if self.rounds.min(faster.rounds) < 5 && self.ratio_to(faster) < 2.0 {
            Contrast::TooFewRounds
        } else if self.median.abs_diff(faster.median) <= noise {
            Contrast::WithinNoise
        } else {
            Contrast::Clear
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(milliseconds: &[u64]) -> Timing {
        Timing::of_rounds(
            &milliseconds.iter().map(|&time| Duration::from_millis(time)).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn an_outlier_moves_neither_the_median_nor_the_spread() {
        let Timing { median, spread, .. } = timing(&[100, 98, 5000, 102, 101]);
        assert_eq!((median, spread), (Duration::from_millis(101), Duration::from_millis(1)));
    }

    #[test]
    fn a_difference_counts_only_beyond_the_noise() {
        let steady = timing(&[100, 101, 99, 100, 100]);
        assert_eq!(timing(&[120, 121, 119, 120, 120]).contrast_with(&steady), Contrast::Clear);
        assert_eq!(timing(&[120, 150, 90, 140, 100]).contrast_with(&steady), Contrast::WithinNoise);
        assert_eq!(timing(&[120, 120]).contrast_with(&steady), Contrast::TooFewRounds);
        assert_eq!(timing(&[900]).contrast_with(&steady), Contrast::Clear);
    }
}
