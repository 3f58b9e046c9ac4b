//! Digests that are the same wherever they are taken. By them shards know each other, and a best
//! score its case and its scorer.

use std::fs;
use std::hash::{Hash, Hasher};

use serde_json::json;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::Plan;
use crate::catalog::{self, Case, CaseFile, digest};
use crate::compile::{Source, Target};
use crate::config::{JuryProgram, Problem};
use crate::judge::Engine;
use crate::results::{Shard, ShardStamp};

pub fn stamp(part: Shard, plan: &Plan, engine: &Engine) -> ShardStamp {
    let mut cases = Xxh3Default::new();
    for suite in plan.suites() {
        let problem = &suite.problem;
        format!(
            "{:?}",
            (
                plan.purpose,
                &problem.name,
                &problem.settings,
                problem.jury_calls(),
                problem.description.as_ref().map(ToString::to_string),
                &problem.groups,
                plan.judges_all
            )
        )
        .hash(&mut cases);
        for case in suite.chosen.iter().map(|&index| &suite.cases[index]) {
            (&case.name, digest_of_case(case, problem)).hash(&mut cases);
        }
    }
    let mut sources = Xxh3Default::new();
    engine.builder().hash_terms(&mut sources);
    for entry in &plan.entries {
        format!("{:?}", (entry.role, &entry.expected, &entry.contestant)).hash(&mut sources);
    }
    for target in plan.targets(engine) {
        if let Source::Command(line) = &target.source {
            line.hash(&mut sources);
        }
        (target.profile, digests_of_sources(&target, engine)).hash(&mut sources);
    }
    let [cases, sources] = [cases, sources].map(|hasher| format!("{:016x}", hasher.finish()));
    ShardStamp { part, cases, sources, fail_fast: plan.fail_fast }
}

fn digests_of_sources(target: &Target, engine: &Engine) -> Vec<u64> {
    let files = engine.builder().dependencies_of(target).files;
    let mut digests: Vec<u64> =
        files.iter().flat_map(fs::read).map(|code| xxh3_64(&code)).collect();
    digests.sort_unstable();
    digests
}

/// A file that cannot be read gets FAIL when it is judged.
pub fn digest_of_case(case: &Case, problem: &Problem) -> String {
    let of_file = |file: &CaseFile| {
        Some(xxh3_64(&catalog::prepared(file.open().ok()?, problem).ok()?.contents().ok()?))
    };
    digest::of(json!([of_file(&case.input), case.answer.as_ref().map(of_file)]))
}

pub fn digest_of_scorer(problem: &Problem, engine: &Engine) -> String {
    let members = problem.judging.members().map(|JuryProgram { path, arguments, protocol }| {
        json!([
            digests_of_sources(&Engine::jury_target(path, problem), engine),
            arguments,
            protocol
        ])
    });
    let of_groups = problem
        .groups
        .iter()
        .filter_map(|group| Some((&group.name, group.checker_arguments.as_ref()?)));
    digest::of(json!([
        problem.settings.objective,
        Vec::from_iter(members),
        Vec::from_iter(of_groups)
    ]))
}
