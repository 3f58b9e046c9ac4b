//! A problem's groups of cases: what each is worth, and what more it asks of its cases.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::schema::GroupTable;
use super::{Config, Problem, ProblemTable};
use crate::compare::Comparison;
use crate::description::Description;
use crate::text;
use crate::verdict::{Demand, Points, Rule};

const MOST_GROUPS: usize = 10_000;

/// Other groups are given by their places among the problem's, and always come earlier.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// Also that of the folder whose cases it has.
    pub name: String,
    pub points: Option<Points>,
    pub rule: Rule,
    pub needs: Vec<usize>,
    /// The groups whose cases it has too.
    pub includes: Vec<usize>,
    /// Further cases, in the form that `--case` takes.
    pub patterns: Vec<String>,
    pub validator_arguments: Option<Vec<String>>,
    pub checker_arguments: Option<Vec<String>>,
    pub compare: Option<Comparison>,
    /// The problem's, with this group's constraints too.
    pub description: Option<Arc<Description>>,
}

impl Config {
    pub(super) fn groups(&self, problem: &str, table: &ProblemTable) -> Result<Vec<Group>> {
        let mistake = |key, reason: &str| self.mistake(&["problems", problem, key], reason.into());
        let written = table.groups.iter().flatten();
        if written.clone().count() > MOST_GROUPS {
            bail!(mistake("groups", &format!("there are more than {MOST_GROUPS} groups")));
        }
        let groups =
            written.enumerate().map(|(place, group)| self.group(problem, table, place, group));
        let mut groups = groups.collect::<Result<Vec<_>>>()?;
        if table.points.is_some() {
            if groups.iter().any(|group| group.points.is_some()) {
                bail!(mistake("points", "its groups have points, which add up: remove this total"));
            }
            let (name, patterns) = ("all cases".into(), vec!["*".into()]);
            groups.push(Group {
                name,
                points: table.points,
                rule: Rule::Sum,
                patterns,
                ..Group::default()
            });
        }
        Ok(groups)
    }

    fn group(
        &self,
        problem: &str,
        table: &ProblemTable,
        place: usize,
        (name, written): (&String, &GroupTable),
    ) -> Result<Group> {
        let keys = ["problems", problem, "groups", name];
        let mistake = |more: &[&str], reason| self.mistake(&[&keys, more].concat(), reason);
        if name.is_empty() || name.contains(';') || name.trim() != name || name.ends_with('/') {
            bail!(mistake(
                &[],
                format!("{name:?} cannot name a group: use the name of its folder")
            ));
        }
        let earlier = |key, other: &String| match table
            .groups
            .as_ref()
            .and_then(|groups| groups.get_index_of(other))
        {
            Some(found) if found >= place => {
                bail!(mistake(
                    &[key, other],
                    format!("a group can name only those above it: move {other} up")
                ))
            }
            found => Ok(found),
        };
        let mut group = Group {
            name: name.clone(),
            points: written.points,
            rule: written.rule.unwrap_or_default(),
            validator_arguments: written.validator_args.clone(),
            checker_arguments: written.checker_args.clone(),
            compare: written.compare.as_ref().map(|rule| rule.value),
            ..Group::default()
        };
        for other in &written.needs {
            let known = || table.groups.iter().flat_map(|groups| groups.keys());
            let unknown = || mistake(&["needs", other], no_such_group(other, known()));
            group.needs.push(earlier("needs", other)?.ok_or_else(unknown)?);
        }
        for pattern in written.cases.iter().filter(|pattern| *pattern != name) {
            match earlier("cases", pattern)? {
                Some(other) => group.includes.push(other),
                None => group.patterns.push(pattern.clone()),
            }
        }
        if written.points.is_none() && written.rule.is_some() {
            bail!(mistake(&["rule"], "a rule is for a group with `points`: give it some".into()));
        }
        if let Some(own) = &written.constraints {
            group.description = Some(self.description(problem, table, Some((name, own)))?);
        }
        Ok(group)
    }

    /// Fails for points beside an objective, or if `expect` speaks of what the problem does not have.
    pub(super) fn check_scores(&self, problem: &Problem) -> Result<()> {
        if problem.settings.objective.is_some()
            && problem.groups.iter().any(|group| group.points > Some(Points::NONE))
        {
            let reason = "with an `objective` the checker's points are the score: remove `points`";
            bail!(self.mistake(&["problems", &problem.name, "points"], reason.into()));
        }
        let names = problem.groups.iter().map(|group| &group.name);
        for clause in problem.expect.iter().flat_map(|(_, expected)| &expected.0) {
            let group =
                problem.groups.iter().find(|group| Some(&group.name) == clause.group.as_ref());
            let has_points = group.map_or(problem.has_scores(), |group| group.points.is_some());
            let reason = match &clause.group {
                Some(name) if group.is_none() => no_such_group(name, names),
                subject if matches!(clause.demand, Demand::Score(_)) && !has_points => format!(
                    "{} are expected, and {} has none to give: set its `points`",
                    clause.demand,
                    subject.as_ref().unwrap_or(&problem.name)
                ),
                _ => continue,
            };
            bail!(self.mistake(&["problems", &problem.name, "expect"], reason));
        }
        Ok(())
    }
}

fn no_such_group<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> String {
    match text::nearest(name, known) {
        Some(near) => format!("there is no group {name}: did you mean {near}?"),
        None => format!("there is no group {name}: give it a table under `groups`"),
    }
}
