//! Ranks contestants by their runs.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Report, Rivalry, Run};
use crate::verdict::{Points, Verdict};

/// The rows and the columns, some of which may have no run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Roster {
    pub contestants: Vec<String>,
    pub problems: Vec<String>,
}

pub struct Place<'a> {
    /// Shared by those with the same totals.
    pub rank: usize,
    pub contestant: &'a str,
    /// For each problem, the best of what they submitted.
    pub results: Vec<Option<Submitted<'a>>>,
    pub points: Points,
    pub solved: usize,
}

#[derive(Clone, Copy)]
pub struct Submitted<'a> {
    pub run: &'a Run,
    /// Under an objective, up to 100, relative to the best contestant on each case.
    pub points: Option<Points>,
}

impl Submitted<'_> {
    fn is_solved(&self) -> bool {
        match self.run.max_score {
            Some(most) => self.run.score == Some(most),
            None => {
                self.run.verdict() == Verdict::Accepted
                    && self.run.cases.len() == self.run.total_cases
            }
        }
    }
}

impl Roster {
    /// The best first.
    pub fn standings<'a>(&'a self, report: &'a Report) -> Vec<Place<'a>> {
        let mut best: HashMap<_, Submitted> = HashMap::new();
        for runs in report.problems() {
            let rivalry = Rivalry::among(runs);
            for run in runs {
                let relative = |rivalry: &Rivalry| {
                    rivalry.relative(run).map(|share| Points(100.0 * share).rounded())
                };
                let new = Submitted { run, points: rivalry.as_ref().map_or(run.score, relative) };
                let known = best.entry((run.contestant.as_deref(), &run.problem)).or_insert(new);
                let merit = |one: &Submitted| {
                    (one.points, one.is_solved(), one.run.why_it_never_ran().is_none())
                };
                if merit(&new) > merit(known) {
                    *known = new;
                }
            }
        }
        let place = |contestant: &'a String| {
            let results = Vec::from_iter(
                self.problems
                    .iter()
                    .map(|problem| best.get(&(Some(contestant.as_str()), problem)).copied()),
            );
            let points =
                results.iter().flatten().flat_map(|result| result.points).sum::<Points>().rounded();
            let solved = results.iter().flatten().filter(|result| result.is_solved()).count();
            Place { rank: 1, contestant, results, points, solved }
        };
        let mut places = Vec::from_iter(self.contestants.iter().map(place));
        places.sort_by(|a, b| b.points.0.total_cmp(&a.points.0).then(b.solved.cmp(&a.solved)));
        for next in 1..places.len() {
            let (above, own) = (&places[next - 1], &places[next]);
            places[next].rank = if (above.points, above.solved) == (own.points, own.solved) {
                above.rank
            } else {
                next + 1
            };
        }
        places
    }
}
