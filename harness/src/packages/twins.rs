//! Packages put a copy of a case, or a link to it, in each group that has it. Here it is kept once.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

use super::{Package, Translation};
use crate::catalog::CaseFile;
use crate::config::{GroupTable, ProblemTable};
use crate::exec::Blob;
use crate::verdict::Rule;

/// For groups whose `cases` so far name only single cases.
pub fn merge(package: &Package, found: &mut Translation) -> Result<()> {
    // What is yet to be generated cannot be compared.
    let ProblemTable { groups: Some(groups), generate: None, .. } = &mut found.addition.table
    else {
        return Ok(());
    };
    let has = |(name, group): (&String, &GroupTable), case: &str| {
        case.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'))
            || group.cases.iter().any(|own| own == case)
    };
    let mut digests: HashMap<PathBuf, u128> = HashMap::new();
    let mut digest = |file: &CaseFile| {
        if let Some(text) = file.part() {
            return Ok(xxh3_128(text.as_bytes()));
        }
        let real = package.use_file(&**file)?;
        if !digests.contains_key(&real) {
            digests.insert(real.clone(), xxh3_128(&Blob::open(&real)?.contents()?));
        }
        anyhow::Ok(digests[&real])
    };
    let (mut firsts, mut kept) = (HashMap::new(), Vec::new());
    let mut members = vec![BTreeSet::new(); groups.len()];
    for case in std::mem::take(&mut found.cases) {
        let own = Vec::from_iter(
            groups
                .iter()
                .enumerate()
                .filter(|(_, group)| has(*group, &case.name))
                .map(|(place, _)| place),
        );
        let arguments =
            own.iter().map(|&place| (&groups[place].checker_args, &groups[place].compare));
        let arguments = arguments
            .filter(|(arguments, rule)| arguments.is_some() || rule.is_some())
            .map(|terms| format!("{terms:?}"))
            .next();
        let contents =
            (digest(&case.input)?, case.answer.as_ref().map(&mut digest).transpose()?, arguments);
        let mut index = *firsts.entry(contents).or_insert(kept.len());
        // In a sum it counts twice, and a case with a group to itself is named there.
        let needs_its_own = |&place: &usize| {
            (groups[place].rule == Some(Rule::Sum) && members[place].contains(&index))
                || !groups[place].cases.is_empty()
        };
        if index == kept.len() || own.is_empty() || own.iter().any(needs_its_own) {
            index = kept.len();
            kept.push(case);
        }
        own.iter().for_each(|&place| _ = members[place].insert(index));
    }
    for place in 0..groups.len() {
        let is_elsewhere = |index: &&usize| {
            !groups.get_index(place).is_some_and(|group| has(group, &kept[**index].name))
        };
        let mut missing = BTreeSet::from_iter(members[place].iter().filter(is_elsewhere).copied());
        let mut names = Vec::new();
        for other in (0..place).rev() {
            if !missing.is_disjoint(&members[other]) && members[other].is_subset(&members[place]) {
                missing = &missing - &members[other];
                names.extend(groups.get_index(other).map(|(name, _)| name.clone()));
            }
        }
        names.extend(missing.into_iter().map(|index| kept[index].name.to_string()));
        groups[place].cases.extend(names);
    }
    found.cases = kept;
    Ok(())
}
