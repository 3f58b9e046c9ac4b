//! What `stress --largest` measures, and the growth that fits it.

use std::time::Duration;

use crate::process::{Limits, Usage};
use crate::verdict::Verdict;

pub struct Extremes {
    pub problem: String,
    pub solution: String,
    pub limits: Limits,
    pub shapes: Vec<Measure>,
    /// An index into those.
    pub worst: usize,
    /// Of the worst.
    pub growth: Option<Growth>,
    pub notes: Vec<String>,
}

/// One run. `Accepted` means only that it kept its limits.
pub struct Measure {
    pub shape: String,
    pub sizes: Vec<(String, i128)>,
    pub verdict: Verdict,
    pub message: String,
    pub usage: Usage,
}

/// CPU time against one size, with the others growing alongside.
pub struct Growth {
    pub name: String,
    /// The largest that is allowed.
    pub goal: i128,
    /// In rising order of size.
    pub points: Vec<(i128, Duration)>,
}

pub struct Fit {
    /// In terms of n.
    pub law: &'static str,
    logarithm: Logarithm,
    offset: f64,
    start_up: f64,
}

/// Of the steps for a size. The steps themselves would overflow.
type Logarithm = fn(f64) -> f64;

const LAWS: [(&str, Logarithm); 9] = [
    ("√n", |n| 0.5 * n.ln()),
    ("n", f64::ln),
    ("n log n", |n| n.ln() + (n + 1.0).ln().ln()),
    ("n√n", |n| 1.5 * n.ln()),
    ("n²", |n| 2.0 * n.ln()),
    ("n³", |n| 3.0 * n.ln()),
    ("n⁴", |n| 4.0 * n.ln()),
    ("2^n", |n| n * 2f64.ln()),
    ("n!", |n| (n + 0.5) * n.ln() - n),
];

impl Measure {
    pub fn badness(&self) -> (bool, Duration) {
        (self.verdict != Verdict::Accepted, self.usage.cpu)
    }
}

impl Growth {
    /// The last few points that stand clear of the time to start, each without that, in seconds.
    pub fn telling(points: &[(i128, Duration)]) -> Vec<(f64, f64)> {
        let start_up = Growth::start_up(points);
        let net =
            points.iter().rev().map(|(size, time)| (*size as f64, time.as_secs_f64() - start_up));
        net.take_while(|(_, time)| *time > (start_up / 2.0).max(0.003)).take(4).collect()
    }

    fn start_up(points: &[(i128, Duration)]) -> f64 {
        points.iter().map(|(_, time)| *time).min().unwrap_or_default().as_secs_f64()
    }

    /// By least squares on the logarithms. `None` if it is too fast to tell.
    pub fn fit(&self) -> Option<Fit> {
        let points = Some(Growth::telling(&self.points)).filter(|points| points.len() >= 2)?;
        let offsets = |logarithm: Logarithm| {
            Vec::from_iter(points.iter().map(|&(size, time)| time.ln() - logarithm(size)))
        };
        let spread = |logarithm| {
            let offsets = offsets(logarithm);
            let mean = offsets.iter().sum::<f64>() / offsets.len() as f64;
            offsets.iter().map(|offset| (offset - mean).powi(2)).sum::<f64>()
        };
        let (law, logarithm) =
            LAWS.into_iter().min_by(|a, b| spread(a.1).total_cmp(&spread(b.1)))?;
        // Through the largest size, which is the surest.
        Some(Fit {
            law,
            logarithm,
            offset: offsets(logarithm)[0],
            start_up: Growth::start_up(&self.points),
        })
    }
}

impl Fit {
    pub fn seconds_at(&self, size: f64) -> f64 {
        self.start_up + (self.offset + (self.logarithm)(size)).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_law_is_found_through_noise_and_a_slow_start() {
        let fit = |sizes: &[i128], seconds: fn(f64) -> f64| {
            let noise = [1.04, 0.97].into_iter().cycle();
            let point = |(&size, noise): (&i128, f64)| {
                (size, Duration::from_secs_f64(0.02 + noise * seconds(size as f64)))
            };
            Growth {
                name: "n".into(),
                goal: 0,
                points: sizes.iter().zip(noise).map(point).collect(),
            }
            .fit()
        };
        let doubling = [10, 1000, 2000, 4000, 8000, 16_000];
        let square = fit(&doubling, |n| n * n / 1e9).unwrap();
        assert!(square.law == "n²" && (37.0..43.0).contains(&square.seconds_at(2e5)));
        assert_eq!(fit(&doubling, |n| n / 1e5).unwrap().law, "n");
        assert_eq!(fit(&[3, 12, 25, 27, 29], |n| n.exp2() / 1e9).unwrap().law, "2^n");
        assert!(fit(&doubling, |n| n / 1e9).is_none());
    }
}
