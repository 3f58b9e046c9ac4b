//! Which of a problem's groups each case is in.

use std::collections::{BTreeSet, HashMap};

use glob::Pattern;

use super::Case;
use crate::config::{Group, Problem};
use crate::text;

pub struct Membership<'a> {
    groups: &'a [Group],
    /// The groups that have all the cases in a folder, or one case, by its name.
    by_folder: HashMap<&'a str, Vec<usize>>,
    by_case: HashMap<&'a str, Vec<usize>>,
    by_pattern: Vec<(Pattern, usize)>,
    /// For each group, those that include it.
    includers: Vec<Vec<usize>>,
}

fn glob_of(text: &str) -> Option<Pattern> {
    text.contains(['*', '?', '[']).then(|| Pattern::new(text).ok()).flatten()
}

fn folders_of(case: &str) -> impl Iterator<Item = &str> + Clone {
    case.match_indices('/').map(|(end, _)| &case[..end])
}

impl<'a> Membership<'a> {
    pub fn of(problem: &'a Problem) -> Membership<'a> {
        let groups = &problem.groups;
        let (by_folder, by_case, by_pattern) = Default::default();
        let includers = vec![Vec::new(); groups.len()];
        let mut all = Membership { groups, by_folder, by_case, by_pattern, includers };
        for (place, group) in groups.iter().enumerate() {
            all.by_folder.entry(&group.name).or_default().push(place);
            group.includes.iter().for_each(|&other| all.includers[other].push(place));
            for text in group.patterns.iter().map(|text| text.trim_end_matches('/')) {
                all.by_folder.entry(text).or_default().push(place);
                all.by_case.entry(text).or_default().push(place);
                all.by_pattern.extend(glob_of(text).map(|pattern| (pattern, place)));
            }
        }
        all
    }

    /// By their places among the problem's groups, in order.
    pub fn groups_of(&self, case: &str) -> Vec<usize> {
        if self.groups.is_empty() {
            return Vec::new();
        }
        let named = folders_of(case)
            .flat_map(|folder| self.by_folder.get(folder))
            .chain(self.by_case.get(case));
        let matching = (self.by_pattern.iter()).filter(|(pattern, _)| {
            folders_of(case).chain([case]).any(|name| pattern.matches(name))
        });
        let mut waiting = Vec::from_iter(named.flatten().chain(matching.map(|(_, group)| group)));
        let mut found = BTreeSet::new();
        while let Some(&group) = waiting.pop() {
            if found.insert(group) {
                waiting.extend(&self.includers[group]);
            }
        }
        Vec::from_iter(found)
    }
}

/// Where the groups and the cases do not fit each other. `groups_of` has those of each case.
pub fn misfits(
    problem: &Problem,
    cases: &[Case],
    groups_of: &[Vec<usize>],
    invalid: &[Case],
) -> Vec<String> {
    if problem.groups.is_empty() || cases.is_empty() {
        return Vec::new();
    }
    // A group with no points may be there only to give some invalid inputs their arguments.
    let membership = Membership::of(problem);
    let of_invalid = invalid.iter().flat_map(|case| membership.groups_of(&case.name));
    let of_invalid = of_invalid.filter(|&group| problem.groups[group].points.is_none());
    let filled = BTreeSet::from_iter(groups_of.iter().flatten().copied().chain(of_invalid));
    let names = BTreeSet::from_iter(
        cases.iter().chain(invalid).flat_map(|case| folders_of(&case.name).chain([&*case.name])),
    );
    let is_idle = |text: &&String| {
        !names.contains(text.trim_end_matches('/'))
            && !glob_of(text).is_some_and(|pattern| names.iter().any(|name| pattern.matches(name)))
    };
    let mut notes = Vec::new();
    for (place, Group { name, patterns, .. }) in problem.groups.iter().enumerate() {
        let idle = patterns.iter().filter(is_idle);
        notes.extend(idle.map(|text| {
            format!("{text:?} in the group {name} of {} matches no case", problem.name)
        }));
        if patterns.is_empty() && !filled.contains(&place) {
            notes.push(format!(
                "the group {name} has no cases: put some in {}",
                problem.cases.join(name).display()
            ));
        }
    }
    notes
}

pub fn note_on_worthless(
    problem: &Problem,
    cases: &[Case],
    groups_of: &[Vec<usize>],
) -> Option<String> {
    if !problem.has_points() {
        return None;
    }
    let is_loose = |(case, groups): &(&Case, &Vec<usize>)| {
        groups.iter().all(|&group| problem.groups[group].points.is_none())
            && !case.name.starts_with("sample")
    };
    let loose =
        Vec::from_iter(cases.iter().zip(groups_of).filter(is_loose).map(|(case, _)| &case.name));
    let names = text::some_of(loose.iter());
    (!loose.is_empty())
        .then(|| format!("in no group of {} that has points, so worth none: {names}", problem.name))
}
