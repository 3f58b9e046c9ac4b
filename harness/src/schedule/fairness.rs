//! Keeps parallel running from changing a verdict.
//!
//! Programs that share a core's cache or its other half take more CPU time than they would alone.
//! So one that runs in company may go half as long again, and one that ends near its limit, on
//! either side, is run once more with the machine to itself.

use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const NEAR_THE_LIMIT: f64 = 0.9;

pub struct Fairness {
    /// Shared by programs in company, and held alone for a second opinion.
    machine: RwLock<()>,
    in_company: bool,
    /// For each entry, whether it has run out of time even alone. When it then overruns its grace
    /// as well, there is no doubt worth the wait.
    too_slow: Vec<AtomicBool>,
}

impl Fairness {
    pub fn new(entries: usize, jobs: usize) -> Fairness {
        let too_slow = (0..entries).map(|_| AtomicBool::new(false)).collect();

        Fairness { machine: RwLock::default(), in_company: jobs > 1, too_slow }
    }

    /// `attempt` is given the grace to allow.
    pub fn judge<T>(
        &self,
        entry: usize,
        limit: Duration,
        still_wanted: impl Fn() -> bool,
        attempt: impl Fn(Duration) -> T,
        cpu_of: impl Fn(&T) -> Duration,
    ) -> T {
        if !self.in_company {
            return attempt(Duration::ZERO);
        }
        let (grace, too_slow) = (limit / 2, &self.too_slow[entry]);
        let first = {
            let _shared = self.machine.read().unwrap();
            attempt(grace)
        };
        let cpu = cpu_of(&first);
        let in_doubt = || {
            let hopeless = cpu > limit + grace && too_slow.load(Relaxed);
            cpu >= limit.mul_f64(NEAR_THE_LIMIT) && !hopeless && still_wanted()
        };
        // Asked twice, since another thread may settle the matter while we wait.
        if !in_doubt() {
            return first;
        }
        let _alone = self.machine.write().unwrap();
        if !in_doubt() {
            return first;
        }
        let second = attempt(Duration::ZERO);
        too_slow.fetch_or(cpu_of(&second) > limit, Relaxed);
        second
    }
}
