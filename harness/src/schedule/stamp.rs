//! Digests by which the shards of one run know each other, wherever each ran.

use std::fs;
use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::Plan;
use crate::catalog::{self, CaseFile};
use crate::compile::Source;
use crate::config::Problem;
use crate::judge::Engine;
use crate::results::{Shard, ShardStamp};

pub fn stamp(part: Shard, plan: &Plan, engine: &Engine) -> ShardStamp {
    let mut cases = Xxh3Default::new();
    for suite in plan.suites() {
        let problem = &suite.problem;
        let members = problem.judging.interactor().into_iter().chain(problem.judging.checker());
        let calls: Vec<_> = members
            .chain(&problem.validators)
            .map(|member| (&member.arguments, member.protocol))
            .collect();
        format!(
            "{:?}",
            (
                plan.purpose,
                &problem.name,
                &problem.settings,
                calls,
                problem.description.as_ref().map(ToString::to_string),
                &problem.groups,
                plan.judges_all
            )
        )
        .hash(&mut cases);
        for case in suite.chosen.iter().map(|&index| &suite.cases[index]) {
            let digest = |file: &CaseFile| digest_of_case_file(file, problem);
            (&case.name, digest(&case.input), case.answer.as_ref().map(digest)).hash(&mut cases);
        }
    }

    let mut sources = Xxh3Default::new();
    engine.builder().hash_terms(&mut sources);
    for entry in &plan.entries {
        format!("{:?}", (entry.role, &entry.expected)).hash(&mut sources);
    }
    for target in plan.targets(engine) {
        let files = engine.builder().dependencies_of(&target).files;
        if let Source::Command(line) = &target.source {
            line.hash(&mut sources);
        }
        let mut digests: Vec<u64> =
            files.iter().flat_map(fs::read).map(|code| xxh3_64(&code)).collect();
        digests.sort_unstable();
        (target.profile, digests).hash(&mut sources);
    }
    let [cases, sources] = [cases, sources].map(|hasher| format!("{:016x}", hasher.finish()));
    ShardStamp { part, cases, sources, fail_fast: plan.fail_fast }
}

/// A file that cannot be read gets FAIL from the shard that has it.
fn digest_of_case_file(file: &CaseFile, problem: &Problem) -> Option<u64> {
    Some(xxh3_64(&catalog::prepared(file.open().ok()?, problem).ok()?.contents().ok()?))
}
