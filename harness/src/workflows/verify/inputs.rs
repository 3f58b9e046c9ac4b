//! What the inputs themselves show: repeats, bounds that none reaches, and validators that let
//! through what they should refuse.

use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::catalog::{self, Case, Membership};
use crate::description::{Description, Reach};
use crate::exec::Blob;
use crate::judge::{Engine, Judge};
use crate::schedule::Suite;
use crate::text;

/// `None` for a file that cannot be read, which gets FAIL when it is judged.
fn input_of(case: &Case, suite: &Suite) -> Option<Blob> {
    catalog::prepared(case.input.open().ok()?, &suite.problem).ok()
}

/// In two groups that share no case, the same input is no waste.
pub fn note_on_duplicates(engine: &Engine, suite: &Suite) -> Option<String> {
    let digest = |case: &Case| Some(xxh3_128(&input_of(case, suite)?.contents().ok()?));
    let digests: Vec<_> = engine.threads().install(|| suite.cases.par_iter().map(digest).collect());
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for ((case, groups), digest) in suite.cases.iter().zip(&suite.groups_of).zip(digests) {
        digest
            .into_iter()
            .for_each(|digest| alike.entry((digest, groups)).or_default().push(&case.name));
    }
    let repeats = alike.values().filter(|names| names.len() > 1);
    let repeats =
        Vec::from_iter(repeats.map(|names| text::some_of(names.iter()).replace(", ", " = ")));
    (!repeats.is_empty()).then(|| {
        format!(
            "{} has the same input more than once: {}",
            suite.problem.name,
            text::some_of(repeats.iter())
        )
    })
}

/// For the problem's constraints, and for those that each group adds.
pub fn notes_on_bounds(engine: &Engine, suite: &Suite) -> Vec<String> {
    let problem = &suite.problem;
    let Some(shared) = problem.description.as_ref().filter(|_| !suite.cases.is_empty()) else {
        return Vec::new();
    };
    let own = problem
        .groups
        .iter()
        .enumerate()
        .filter_map(|(place, group)| Some((Some(place), group.description.as_ref()?)));
    let note = |(group, description): (Option<usize>, &Arc<Description>)| {
        let mut reach = Reach::of(description);
        let cases = suite
            .cases
            .iter()
            .zip(&suite.groups_of)
            .filter(|(_, groups)| group.is_none_or(|group| groups.contains(&group)));
        for (case, _) in cases {
            input_of(case, suite)
                .iter()
                .flat_map(Blob::contents)
                .for_each(|input| reach.take_in(&input));
        }
        let is_its_own = |line: &str| {
            group.is_none() || !shared.constraints.lines().any(|other| other.trim() == line)
        };
        let missed = Vec::from_iter(
            reach
                .unreached()
                .into_iter()
                .filter(|(_, line)| is_its_own(line))
                .map(|(phrase, _)| phrase),
        );
        let whose = group.map_or(problem.name.clone(), |group| {
            format!("{}'s group {}", problem.name, problem.groups[group].name)
        });
        (!missed.is_empty()).then(|| format!("no case of {whose} reaches {}", missed.join(", or ")))
    };
    let all = Vec::from_iter([(None, shared)].into_iter().chain(own));
    engine.threads().install(|| all.into_par_iter().filter_map(note).collect())
}

/// Has the description and the validators try each input that is marked as invalid, byte for byte.
/// Returns those that they all took.
pub fn invalid_but_taken<'a>(engine: &Engine, suite: &'a Suite) -> Result<Vec<&'a Case>> {
    let (judge, membership) = (Judge::new(engine, &suite.problem)?, Membership::of(&suite.problem));
    let try_one = |case: &'a Case| {
        let objection =
            judge.within(&membership.groups_of(&case.name))?.objection_to(&case.input.open()?);
        Ok(objection
            .map_err(|error| error.context(case.name.to_string()))?
            .is_none()
            .then_some(case))
    };
    let taken: Result<Vec<_>> =
        engine.threads().install(|| suite.invalid.par_iter().map(try_one).collect());
    Ok(taken?.into_iter().flatten().collect())
}
