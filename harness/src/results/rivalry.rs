//! How the runs of a heuristic problem stand to the best so far, and to each other.

use std::collections::HashMap;

use super::{CaseResult, Run};
use crate::verdict::{Objective, Points};

pub struct Rivalry {
    objective: Objective,
    /// By a case's index: the best score of these runs, and how many of them have it.
    leaders: HashMap<usize, (Points, usize)>,
}

impl Rivalry {
    /// `None` unless their problem has an objective.
    pub fn among<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Option<Rivalry> {
        let mut runs = runs.into_iter().peekable();
        let (objective, mut leaders) = (runs.peek()?.objective?, HashMap::new());
        for case in runs.flat_map(|run| &run.cases) {
            let Some(score) = case.score else { continue };
            let (lead, holders) = leaders.entry(case.index).or_insert((score, 0));
            if objective.prefers(score, *lead) {
                (*lead, *holders) = (score, 0);
            }
            *holders += usize::from(score == *lead);
        }
        Some(Rivalry { objective, leaders })
    }

    /// Whether it has a better score than any other.
    pub fn has_won(&self, case: &CaseResult) -> bool {
        case.score.is_some_and(|score| self.leaders.get(&case.index) == Some(&(score, 1)))
    }

    /// Whether another has a better score.
    pub fn has_lost(&self, case: &CaseResult) -> bool {
        self.leaders.get(&case.index).is_some_and(|&(lead, _)| Some(lead) != case.score)
    }

    /// The mean of its scores, each relative to the best so far or, failing that, to the best of
    /// these runs. A failed case counts as 0.
    pub fn relative(&self, run: &Run) -> Option<f64> {
        let relative = |case: &CaseResult| {
            let best = case.best.or(self.leaders.get(&case.index).map(|&(lead, _)| lead));
            case.score.zip(best).map_or(0.0, |(score, best)| self.objective.relative(score, best))
        };
        let all =
            Vec::from_iter(run.cases.iter().filter(|case| run.counts(&case.groups)).map(relative));
        (run.score.is_some() && !all.is_empty()).then(|| all.iter().sum::<f64>() / all.len() as f64)
    }
}
