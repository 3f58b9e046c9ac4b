//! A problem with the cases chosen from it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::catalog::generated::{Look, Survey};
use crate::catalog::{self, Case, CaseFilter, Listing, Membership};
use crate::config::{Duty, Group, Problem};
use crate::judge::AnswerMemo;
use crate::results::GroupResult;

pub struct Suite {
    pub problem: Problem,
    /// In the order of their first groups, after those that are in none.
    pub cases: Vec<Case>,
    /// For each case, the places of the groups that it is in.
    pub groups_of: Vec<Vec<usize>>,
    /// The inputs that a validator must refuse.
    pub invalid: Vec<Case>,
    strays: Vec<PathBuf>,
    /// False if filters have left it with no case.
    pub is_wanted: bool,
    /// Indices into `cases`, in the order of judging.
    pub chosen: Vec<usize>,
    /// The first reference's, for the cases that have none.
    pub answers: AnswerMemo,
}

impl Suite {
    /// With no filter, every case is chosen.
    pub fn gather(problems: Vec<Problem>, filters: &[CaseFilter]) -> Result<Vec<Suite>> {
        let suite = |problem: Problem| {
            let Listing { cases, strays, invalid } = Listing::of(&problem)?;
            let membership = Membership::of(&problem);
            let mut cases = Vec::from_iter(
                cases.into_iter().map(|case| (membership.groups_of(&case.name), case)),
            );
            cases.sort_by_key(|(groups, _)| groups.first().copied());
            let (groups_of, cases): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
            let chosen = Vec::from_iter(0..cases.len());
            let answers = AnswerMemo::default();
            let mut suite = Suite {
                is_wanted: true,
                answers,
                chosen,
                cases,
                groups_of,
                invalid,
                strays,
                problem,
            };
            if !filters.is_empty() {
                suite.chosen = suite.select(filters);
                suite.is_wanted = !suite.chosen.is_empty();
            }
            Ok(suite)
        };
        problems.into_iter().map(suite).collect()
    }

    /// The indices of the cases that a filter matches, or whose folder or group it does, in order.
    pub fn select(&self, filters: &[CaseFilter]) -> Vec<usize> {
        let names = self.problem.groups.iter().map(|group| &group.name);
        let is_chosen =
            Vec::from_iter(names.map(|name| filters.iter().any(|filter| filter.matches(name))));
        let by_group = (0..self.cases.len())
            .filter(|&index| self.groups_of[index].iter().any(|&group| is_chosen[group]));
        let chosen =
            BTreeSet::from_iter(by_group.chain(catalog::select_cases(&self.cases, filters)));
        Vec::from_iter(chosen)
    }

    /// Its groups, before any case is judged.
    pub(super) fn blank_groups(&self) -> Vec<GroupResult> {
        let blank = |group: &Group| GroupResult {
            name: group.name.clone(),
            points: group.points,
            rule: group.rule,
            needs: group.needs.clone(),
            total_cases: 0,
            verdict: None,
            score: None,
        };
        let mut groups = Vec::from_iter(self.problem.groups.iter().map(blank));
        self.groups_of.iter().flatten().for_each(|&group| groups[group].total_cases += 1);
        groups
    }

    /// What a report on it should mention.
    pub fn notes(&self) -> Vec<String> {
        let Problem { name, cases, notes, .. } = &self.problem;
        let advice =
            || format!("{name} has no cases: put NAME.in and NAME.out in {}", cases.display());
        let on_cases = (self.cases.is_empty() && self.problem.batches.is_empty())
            .then(advice)
            .into_iter()
            .chain(catalog::note_on_strays(&self.strays));
        let on_groups = catalog::note_on_worthless(&self.problem, &self.cases, &self.groups_of);
        on_cases.chain(on_groups).chain(notes.clone()).collect()
    }

    /// Where the cases are not what judge.toml says. `verify` fails for these.
    pub fn faults(&self, look: Look) -> Vec<String> {
        let is_idle = |text: &&String| {
            catalog::select_cases(&self.invalid, &Vec::from_iter(text.parse())).is_empty()
        };
        let idle = self
            .problem
            .settings
            .invalid
            .iter()
            .flatten()
            .filter(is_idle)
            .filter(|_| self.problem.has_own_cases);
        let idle = idle.map(|text| {
            format!("{text:?} under `invalid` in {} matches no input", self.problem.name)
        });
        let misfits = catalog::misfits(&self.problem, &self.cases, &self.groups_of, &self.invalid);
        Survey::complaints(&self.problem, look).into_iter().chain(misfits).chain(idle).collect()
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &Case> {
        let chosen = self.chosen.iter().map(|&index| &self.cases[index]);
        chosen.filter(|case| case.answer.is_none() && self.problem.needs_answers())
    }

    /// The jury programs that judging these cases calls on.
    pub(super) fn jury_paths(&self) -> impl Iterator<Item = &Path> {
        let reference =
            self.problem.references.first().filter(|_| self.unanswered().next().is_some());
        self.problem.programs_for(&[Duty::Judging]).chain(reference.map(AsRef::as_ref))
    }
}
