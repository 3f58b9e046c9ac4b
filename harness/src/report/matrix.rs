//! The scores of one problem's programs, side by side.

use std::collections::HashSet;

use super::table::{Cell, Table};
use super::{phrases, rivals};
use crate::results::{GroupResult, Rivalry, Role, Run};
use crate::units::Time;
use crate::verdict::{Points, Verdict};

pub const UNDECIDED: &str = "?";

/// There are none for a problem with no scores and no groups. No table has more than `most_cases`.
pub fn tables(runs: &[Run], most_cases: usize) -> Vec<Table> {
    let is_shown = |run: &&Run| match run.role {
        Role::Solution => true,
        Role::Reference => {
            !runs.iter().any(|other| other.role == Role::Solution && other.solution == run.solution)
        }
        Role::Validator => false,
    };
    let runs = Vec::from_iter(runs.iter().filter(is_shown));
    if let Some(rivalry) = Rivalry::among(runs.iter().copied()) {
        return if runs.len() > 1 {
            rivals::tables(&runs, &rivalry, most_cases)
        } else {
            Vec::new()
        };
    }
    match runs[..] {
        [only] if shown_groups(only).count() > 1 && only.why_it_never_ran().is_none() => {
            vec![groups_of_one(only)]
        }
        [first, _, ..] if shown_groups(first).count() > 0 => vec![groups_of_several(&runs)],
        _ => Vec::new(),
    }
}

/// The groups that are worth showing, with their places.
fn shown_groups(run: &Run) -> impl Iterator<Item = (usize, &GroupResult)> {
    run.groups
        .iter()
        .enumerate()
        .filter(|(_, group)| group.points.is_some() || (!run.has_scores() && group.total_cases > 0))
}

fn out_of(score: Option<Points>, most: Option<Points>) -> [Cell; 2] {
    [score, most].map(|points| points.map_or_else(Cell::nothing, Cell::figure))
}

fn groups_of_one(run: &Run) -> Table {
    let mut rows =
        vec![["group", "verdict", "score", "of", "slowest", ""].map(Cell::words).to_vec()];
    let mut slowest = vec![None; run.groups.len()];
    for case in run.judged() {
        case.groups.iter().for_each(|&group| slowest[group] = slowest[group].max(Some(case.cpu)));
    }
    for (place, group) in shown_groups(run) {
        let is_unmet = |need: &&GroupResult| {
            need.verdict.is_some_and(|verdict| verdict != Verdict::Accepted)
                || (need.pays() && need.score == Some(Points::NONE))
        };
        let unmet = group.needs.iter().map(|&need| &run.groups[need]).find(is_unmet);
        let [score, most] = out_of(group.score, group.points);
        rows.push(vec![
            Cell::words(&group.name),
            group.verdict.map_or(Cell::words("-"), |verdict| {
                Cell::words(&verdict.to_string()).coloured(verdict)
            }),
            score,
            most,
            slowest[place].map_or_else(Cell::nothing, |time| Cell::figure(Time(time))),
            unmet.map(|need| Cell::words(&format!("needs {}", need.name))).unwrap_or_default(),
        ]);
    }
    if run.has_scores() {
        let [score, most] = out_of(run.score, run.max_score);
        rows.push(vec![
            Cell::words("total"),
            Cell::default(),
            score,
            most,
            Cell::default(),
            Cell::default(),
        ]);
    } else {
        rows.iter_mut().for_each(|row| _ = row.drain(2..4));
    }
    Table { caption: format!("{} by group", phrases::program(run)), rows }
}

fn groups_of_several(runs: &[&Run]) -> Table {
    let (first, has_scores) = (runs[0], runs[0].has_scores());
    let groups =
        Vec::from_iter(shown_groups(first).filter(|_| first.groups.len() > 1 || !has_scores));
    let last_part = |name: &'_ str| name.rsplit('/').next().unwrap_or(name).to_owned();
    let are_distinct =
        HashSet::<String>::from_iter(groups.iter().map(|(_, group)| last_part(&group.name))).len()
            == groups.len();
    let names = groups
        .iter()
        .map(|(_, group)| if are_distinct { last_part(&group.name) } else { group.name.clone() });
    let heading =
        ["solution".into()].into_iter().chain(has_scores.then(|| "total".into())).chain(names);
    let mut rows = vec![Vec::from_iter(heading.map(|name: String| Cell::words(&name)))];
    if let Some(most) = first.max_score {
        let points = [most].into_iter().chain(groups.iter().flat_map(|(_, group)| group.points));
        rows.push([Cell::words("out of")].into_iter().chain(points.map(Cell::figure)).collect());
    }
    for (run, name) in
        runs.iter().zip(phrases::short_names(runs.iter().map(|run| phrases::program(run))))
    {
        let cells = groups
            .iter()
            .map(|&(place, _)| run.groups.get(place).map_or_else(Cell::nothing, group_cell));
        let total = has_scores.then(|| score_cell(run));
        rows.push([Cell::words(&name)].into_iter().chain(total).chain(cells).collect());
    }
    Table { caption: "by group".into(), rows }
}

/// Its score if it earned any, and otherwise why not.
fn group_cell(group: &GroupResult) -> Cell {
    match (group.verdict, group.score.filter(|_| group.pays())) {
        (None, _) => Cell::nothing(),
        (Some(Verdict::Accepted), Some(Points::NONE)) => Cell::figure(0).coloured(Verdict::Skipped),
        (Some(Verdict::Accepted), Some(score)) => Cell::figure(score).coloured(Verdict::Accepted),
        (Some(verdict), Some(score)) if score > Points::NONE || verdict == Verdict::Partial => {
            Cell::figure(score).coloured(Verdict::Partial)
        }
        (Some(verdict), _) => Cell::figure(verdict).coloured(verdict),
    }
}

/// A run's score, or its verdict if it has none.
pub fn score_cell(run: &Run) -> Cell {
    match run.score.filter(|_| run.why_it_never_ran().is_none()) {
        None if run.has_scores()
            && run.verdict() != Verdict::Fail
            && run.why_it_never_ran().is_none() =>
        {
            Cell::figure(UNDECIDED)
        }
        None => Cell::figure(run.verdict()).coloured(run.verdict()),
        Some(score) if Some(score) == run.max_score => {
            Cell::figure(score).coloured(Verdict::Accepted)
        }
        Some(Points::NONE) => Cell::figure(0).coloured(run.verdict()),
        Some(score) => Cell::figure(score).coloured(Verdict::Partial),
    }
}
