//! From the results of a run's cases to the scores of its groups, and its own.

use serde::{Deserialize, Serialize};

use super::{CaseResult, Conclusion, Outlook, Run};
use crate::verdict::{Award, Points, Rule, Ruling, Verdict};

/// A group's terms, and how one program did on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Points>,
    pub rule: Rule,
    /// The places of earlier groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<usize>,
    pub total_cases: usize,
    /// Absent if none of its cases was reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Absent if it depends on a case that was left out, or could not be decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<Points>,
}

impl GroupResult {
    pub fn pays(&self) -> bool {
        self.points > Some(Points::NONE)
    }

    /// The most that one of its cases can earn.
    fn worth(&self) -> Points {
        let parts = if self.rule == Rule::Sum { self.total_cases.max(1) } else { 1 };
        Points(self.points.unwrap_or_default().0 / parts as f64)
    }

    fn earned(&self, verdict: Verdict, award: Option<Award>) -> Points {
        match (verdict, award) {
            (Verdict::Accepted, _) => self.worth(),
            (Verdict::Partial, Some(award)) if self.rule != Rule::All => award.out_of(self.worth()),
            _ => Points::NONE,
        }
    }

    /// Whether one case is enough to leave it with no points.
    pub(super) fn is_lost_by(&self, case: &CaseResult) -> bool {
        self.rule != Rule::Sum
            && self.pays()
            && self.earned(case.verdict, case.award) == Points::NONE
    }

    fn score_from(&self, cases: &[&CaseResult]) -> Points {
        let earned = cases.iter().map(|case| self.earned(case.verdict, case.award));
        match self.rule {
            Rule::Sum => earned.sum(),
            Rule::All | Rule::Min => earned.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default(),
        }
    }
}

impl Run {
    pub fn has_scores(&self) -> bool {
        self.max_score.is_some() || self.objective.is_some()
    }

    /// Under an objective, whether a case in these groups adds to the total.
    pub(super) fn counts(&self, groups: &[usize]) -> bool {
        groups.iter().all(|&group| self.groups[group].points.is_none())
    }

    /// Holds a checker's award against what the case is worth in each of its `groups`. Returns the
    /// case's score, in the first of them that pays.
    pub fn weigh(&self, ruling: &mut Ruling, groups: &[usize]) -> Option<Points> {
        if self.objective.is_some() && self.counts(groups) && ruling.verdict == Verdict::Accepted {
            if let Some(Award::Points(points)) = ruling.award {
                return Some(points);
            }
            let cure = "give `points N` and exit code 7, or set the `protocol` that it keeps to";
            *ruling = Ruling::failure(format!("the checker gave no score: {cure}"));
        }
        let paying = groups.iter().map(|&group| &self.groups[group]).filter(|group| group.pays());
        if let Some(Award::Points(points)) = ruling.award.filter(|_| !self.has_scores()) {
            let cure = "set `points` for it or its groups, or an `objective`";
            *ruling = Ruling::failure(format!(
                "the checker gave {points} points, and the problem has none: {cure}"
            ));
        }
        // With nothing to take a share of, the verdict still says that it fell short.
        if !self.has_scores()
            && ruling.verdict == Verdict::Accepted
            && matches!(ruling.award, Some(Award::Share(..1.0)))
        {
            ruling.verdict = Verdict::Partial;
        }
        for group in paying.clone() {
            let worth = group.worth();
            let award = ruling.award.filter(|_| ruling.verdict.is_decided());
            let Some(earned) = award.map(|award| award.out_of(worth)) else { break };
            if earned.exceeds(worth) {
                *ruling = Ruling::failure(format!(
                    "the checker gave {earned} points, and in {} a case is worth {worth}: \
                     if it counts out of another number, set `checker-scale`",
                    group.name
                ));
            } else if worth.exceeds(earned) && ruling.verdict == Verdict::Accepted {
                ruling.verdict = Verdict::Partial;
            }
        }
        let first = paying.clone().next().filter(|_| ruling.verdict.is_decided());
        first.map(|group| group.earned(ruling.verdict, ruling.award).rounded())
    }

    /// Marks each case that could no longer change the score as skipped.
    pub(super) fn skip_what_is_lost(&mut self) {
        let mut outlook = Outlook::of(self);
        self.cases
            .iter_mut()
            .enumerate()
            .for_each(|(place, case)| outlook.take_in_order(place, case));
    }

    pub(super) fn settle_scores(&mut self) {
        let mut outlook = Outlook::of(self);
        self.cases.iter().enumerate().for_each(|(place, case)| outlook.record(place, case));
        let mut members = vec![Vec::new(); self.groups.len()];
        for case in &self.cases {
            case.groups.iter().for_each(|&group| members[group].push(case));
        }
        let is_unbuilt = matches!(&self.conclusion, Conclusion::NeverRan(ruling) if ruling.verdict == Verdict::CompileError);
        let mut is_decided = Vec::new();
        for (place, (group, cases)) in self.groups.iter_mut().zip(members).enumerate() {
            let verdicts = cases.iter().map(|case| case.verdict);
            is_decided.push(
                cases.len() == group.total_cases
                    && verdicts.clone().all(Verdict::is_decided)
                    && group.needs.iter().all(|&need| is_decided[need]),
            );
            group.verdict = (!cases.is_empty()).then(|| Verdict::overall(verdicts));
            group.score = match group.points {
                None => None,
                Some(_) if is_unbuilt || outlook.has_lost(place) || !group.pays() => {
                    Some(Points::NONE)
                }
                Some(_) => is_decided[place].then(|| group.score_from(&cases).rounded()),
            };
        }
        let scores = self.groups.iter().filter(|group| group.pays()).map(|group| group.score);
        let is_sound =
            self.has_scores() && !self.verdicts().any(|verdict| verdict == Verdict::Fail);
        let total = match self.objective {
            Some(_) => (!self.cases.is_empty())
                .then(|| self.cases.iter().flat_map(|case| case.score).sum()),
            None => scores.sum::<Option<Points>>(),
        };
        self.score = total.filter(|_| is_sound).map(Points::rounded);
    }

    /// Whether each place that a saved result gives is that of a group, as it should be.
    pub(super) fn has_sound_groups(&self) -> bool {
        let mut groups = self.groups.iter().enumerate();
        groups.all(|(place, group)| group.needs.iter().all(|&need| need < place))
            && self
                .cases
                .iter()
                .flat_map(|case| &case.groups)
                .all(|&group| group < self.groups.len())
    }
}
