//! Keeps parallel running from changing a verdict.
//!
//! Programs that share a core's cache or its other half take more CPU time than they would alone.
//! So one that runs in company may go half as long again, and one that ends near its limit, on
//! either side, is run once more with the machine to itself.

use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::Runner;
use crate::results::CaseResult;
use crate::verdict::Verdict;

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
    pub fn new(entries: usize, in_company: bool) -> Fairness {
        let too_slow = (0..entries).map(|_| AtomicBool::new(false)).collect();
        Fairness { machine: RwLock::default(), in_company, too_slow }
    }

    pub fn judge(
        &self,
        entry: usize,
        runner: &Runner,
        case: usize,
        still_wanted: impl Fn() -> bool,
    ) -> CaseResult {
        if !self.in_company {
            return runner.judge(case, Duration::ZERO);
        }
        let (limit, too_slow) = (runner.entry.limits().cpu, &self.too_slow[entry]);
        let grace = limit / 2;
        let first = {
            let _shared = self.machine.read().unwrap();
            runner.judge(case, grace)
        };
        let in_doubt = || {
            let hopeless = first.cpu > limit + grace && too_slow.load(Relaxed);
            first.cpu >= limit.mul_f64(NEAR_THE_LIMIT) && !hopeless && still_wanted()
        };
        // Asked twice, since another thread may settle the matter while we wait.
        if let Some(_alone) =
            in_doubt().then(|| self.machine.write().unwrap()).filter(|_| in_doubt())
        {
            let second = runner.judge(case, Duration::ZERO);
            too_slow.fetch_or(second.verdict == Verdict::TimeLimit, Relaxed);
            return second;
        }
        first
    }
}
