//! The groups of a Polygon package's tests, and their points.

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;
use roxmltree::Node;

use super::{MARKER, all};
use crate::catalog::{Case, CaseName};
use crate::config::GroupTable;
use crate::verdict::{Points, Rule};

type Groups = IndexMap<String, GroupTable>;

fn points_of(node: Node) -> Result<Option<Points>> {
    let read = |text: &str| {
        text.parse().ok().with_context(|| format!("points=\"{text}\" in {MARKER} is not a score"))
    };
    node.attribute("points").map(read).transpose()
}

/// Puts each case in the folder of its group. There are none if they would say nothing.
pub fn read(testset: Node, cases: &mut [Case]) -> Result<Groups> {
    let (tests, declared) = (all(testset, "tests/test"), all(testset, "groups/group"));
    let mut members: IndexMap<_, Vec<_>> = IndexMap::new();
    for (&test, case) in tests.iter().zip(cases) {
        members
            .entry(test.attribute("group"))
            .or_default()
            .push((case, points_of(test)?.unwrap_or_default()));
    }
    let worth =
        tests.iter().chain(&declared).map(|&node| points_of(node)).collect::<Result<Vec<_>>>()?;
    let is_scored = worth.into_iter().any(|points| points > Some(Points::NONE));
    let mut groups = Groups::new();
    if !is_scored && members.len() < 2 {
        return Ok(groups);
    }
    for (group, mut own) in members {
        let node = declared.iter().copied().find(|node| node.attribute("name") == group);
        let name = group.unwrap_or("ungrouped");
        own.iter_mut()
            .for_each(|(case, _)| case.name = CaseName::new(format!("{name}/{}", case.name)));
        let needs = node.iter().flat_map(|&node| all(node, "dependencies/dependency"));
        let needs = Vec::from_iter(
            needs
                .filter_map(|need| need.attribute("group"))
                .filter(|_| is_scored)
                .map(String::from),
        );
        let sum: Points = own.iter().map(|(_, points)| *points).sum();
        let mut by_points: IndexMap<String, Vec<_>> = IndexMap::new();
        own.iter().for_each(|test| by_points.entry(test.1.to_string()).or_default().push(test));
        let stated =
            node.map(points_of).transpose()?.flatten().filter(|&points| points > Points::NONE);
        let table = match node.and_then(|node| node.attribute("points-policy")) {
            _ if !is_scored => GroupTable::default(),
            Some("complete-group") => GroupTable::worth(stated.unwrap_or(sum), Rule::All),
            None | Some("each-test") if sum == Points::NONE && stated.is_some() => {
                bail!(
                    "the group {name} in {MARKER} pays for each test, and its tests have no points"
                )
            }
            None | Some("each-test") if by_points.len() == 1 => GroupTable::worth(sum, Rule::Sum),
            None | Some("each-test") => {
                for (each, tests) in by_points {
                    let cases = tests.iter().map(|(case, _)| case.name.to_string()).collect();
                    let table = GroupTable::worth(tests.iter().map(|test| test.1).sum(), Rule::Sum);
                    groups.insert(
                        format!("{name}, {each} each"),
                        GroupTable { cases, needs: needs.clone(), ..table },
                    );
                }
                GroupTable::default()
            }
            Some(other) => bail!(
                "the group {name} in {MARKER} has the points policy {other}, which is not known"
            ),
        };
        let validator_args = group.map(|name| vec!["--group".into(), name.into()]);
        groups.insert(name.into(), GroupTable { needs, validator_args, ..table });
    }
    in_order_of_need(groups)
}

fn in_order_of_need(mut waiting: Groups) -> Result<Groups> {
    // One that has no tests is passed by anybody.
    let known = Vec::from_iter(waiting.keys().cloned());
    waiting.values_mut().for_each(|group| group.needs.retain(|need| known.contains(need)));
    let mut placed = Groups::new();
    while let Some((first, _)) = waiting.first() {
        let is_ready =
            |group: &GroupTable| group.needs.iter().all(|need| placed.contains_key(need));
        let next = waiting.values().position(is_ready);
        let next = next.with_context(|| {
            format!("the group {first} in {MARKER} depends on a cycle of groups")
        })?;
        placed.extend(waiting.shift_remove_index(next));
    }
    Ok(placed)
}
