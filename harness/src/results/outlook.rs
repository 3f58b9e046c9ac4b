//! Which of a run's cases can still change its score.
//!
//! Only the cases before one count against it. Results may be recorded in any order, and some may
//! be missing, as they are to a shard: what is then skipped would have been skipped by one job too.

use std::collections::HashSet;

use super::{CaseResult, GroupResult, Run};
use crate::verdict::Verdict;

const NEVER: usize = usize::MAX;

/// A place is that of a case in the order of judging.
#[derive(Default)]
pub struct Outlook {
    groups: Vec<Prospect>,
    awaited: Vec<Awaited>,
    skips: bool,
}

struct Prospect {
    terms: GroupResult,
    needed_by: Vec<usize>,
    /// The place after which it cannot be passed.
    failed_at: usize,
    /// The place after which it can earn nothing.
    lost_at: usize,
}

/// A verdict that is expected. Nothing that it is about is skipped until a case has shown that
/// failure or, where acceptance is expected, any other.
struct Awaited {
    group: Option<usize>,
    verdicts: Vec<Verdict>,
    seen_at: usize,
}

impl Awaited {
    fn covers(&self, groups: &[usize]) -> bool {
        self.group.is_none_or(|group| groups.contains(&group))
    }
}

impl Outlook {
    pub fn of(run: &Run) -> Outlook {
        let mut groups: Vec<Prospect> = Vec::new();
        for (place, terms) in run.groups.iter().enumerate() {
            terms.needs.iter().for_each(|&need| groups[need].needed_by.push(place));
            groups.push(Prospect {
                terms: terms.clone(),
                needed_by: Vec::new(),
                failed_at: NEVER,
                lost_at: NEVER,
            });
        }
        let demands = run.expected.iter().flat_map(|expected| expected.verdicts());
        let awaited = demands.map(|(group, demand)| Awaited {
            group: group.and_then(|name| run.place_of_group(name)),
            verdicts: demand.required.clone(),
            seen_at: NEVER,
        });
        Outlook { groups, awaited: awaited.collect(), skips: !run.judges_all }
    }

    pub fn record(&mut self, place: usize, case: &CaseResult) {
        for awaited in self.awaited.iter_mut().filter(|awaited| awaited.covers(&case.groups)) {
            if awaited.verdicts.contains(&case.verdict)
                != awaited.verdicts.contains(&Verdict::Accepted)
            {
                awaited.seen_at = awaited.seen_at.min(place);
            }
        }
        if !(case.verdict.is_failure() && case.verdict.is_decided()) {
            return;
        }
        let own =
            case.groups.iter().map(|&group| (group, self.groups[group].terms.is_lost_by(case)));
        let mut failed = Vec::from_iter(own);
        while let Some((group, is_lost)) = failed.pop() {
            let group = &mut self.groups[group];
            if is_lost {
                group.lost_at = group.lost_at.min(place);
            }
            if place < group.failed_at {
                group.failed_at = place;
                failed.extend(group.needed_by.iter().map(|&other| (other, true)));
            }
        }
    }

    /// Whether the case at `place`, which is in `groups`, is to be skipped.
    pub fn skips(&self, place: usize, groups: &[usize]) -> bool {
        let is_lost = |group: &Prospect| group.lost_at < place;
        let mut paying = groups
            .iter()
            .map(|&group| &self.groups[group])
            .filter(|group| group.terms.pays())
            .peekable();
        self.skips
            && paying.peek().is_some()
            && paying.all(is_lost)
            && !self
                .awaited
                .iter()
                .any(|awaited| awaited.seen_at >= place && awaited.covers(groups))
            && !self.is_needed(place, groups)
    }

    /// Whether a group that can still earn something waits for one of `groups` to be passed.
    fn is_needed(&self, place: usize, groups: &[usize]) -> bool {
        let (mut waiting, mut seen) = (groups.to_vec(), HashSet::new());
        while let Some(next) = waiting.pop() {
            let group = &self.groups[next];
            if group.terms.pays() && group.lost_at >= place {
                return true;
            } else if group.failed_at >= place && seen.insert(next) {
                waiting.extend(&group.needed_by);
            }
        }
        false
    }

    /// Takes the next result. One that was not waited for, or should not have been, is a skip.
    pub fn take_in_order(&mut self, place: usize, case: &mut CaseResult) {
        if self.skips(place, &case.groups) {
            *case = CaseResult::skipped(&case.name, case.index, &case.groups);
        }
        self.record(place, case);
    }

    pub(super) fn has_lost(&self, group: usize) -> bool {
        self.groups[group].lost_at != NEVER
    }
}
