//! Holds the scores of heuristic problems against the best so far, and keeps the new bests.

use std::collections::HashMap;

use anyhow::Result;
use rayon::prelude::*;

use super::{Plan, Suite, stamp};
use crate::catalog::{Best, Bests};
use crate::judge::Engine;
use crate::results::Run;
use crate::verdict::{Objective, Points};

#[derive(Default)]
pub struct Records<'a> {
    by_problem: HashMap<&'a str, Record>,
    notes: Vec<String>,
}

struct Record {
    objective: Objective,
    bests: Bests,
    /// Of each chosen case, by its index. Taken first, so one that changes meanwhile is forgotten.
    digests: HashMap<usize, String>,
}

impl Record {
    fn open(suite: &Suite, objective: Objective, engine: &Engine) -> Result<Record> {
        let digest =
            |&index: &usize| (index, stamp::digest_of_case(&suite.cases[index], &suite.problem));
        let digests = engine.threads().install(|| suite.chosen.par_iter().map(digest).collect());
        let bests = Bests::open(&suite.problem, stamp::digest_of_scorer(&suite.problem, engine))?;
        Ok(Record { objective, bests, digests })
    }
}

fn complaint(error: anyhow::Error) -> String {
    format!("the best scores are not kept: {error:#}")
}

impl<'a> Records<'a> {
    pub fn open(plan: &'a Plan, engine: &Engine) -> Records<'a> {
        let mut all = Records::default();
        for suite in plan.suites().filter(|_| plan.has_records) {
            let Some(objective) = suite.problem.settings.objective else { continue };
            match Record::open(suite, objective, engine) {
                Ok(record) => {
                    let name = &suite.problem.name;
                    let is_new = record.bests.are_from_another_scorer();
                    all.notes.extend(is_new.then(|| {
                        format!(
                            "{name} has a new scorer or objective, so its best scores start afresh"
                        )
                    }));
                    all.by_problem.insert(name, record);
                }
                Err(error) => all.notes.push(complaint(error)),
            }
        }
        all
    }

    pub fn best(&self, suite: &Suite, index: usize) -> Option<Points> {
        let record = self.by_problem.get(&*suite.problem.name)?;
        record.bests.of(&suite.cases[index].name, &record.digests[&index])
    }

    /// Returns what the report should say of them.
    pub fn close(mut self, runs: &[Run]) -> Vec<String> {
        for (problem, Record { objective, bests, digests }) in &self.by_problem {
            let cases =
                runs.iter().filter(|run| run.problem == *problem).flat_map(|run| &run.cases);
            let found = Vec::from_iter(cases.filter_map(|case| {
                let score = case
                    .score
                    .filter(|&score| case.best.is_none_or(|best| objective.prefers(score, best)))?;
                Some((case.name.clone(), Best { case: digests[&case.index].clone(), score }))
            }));
            if !found.is_empty() {
                self.notes.extend(bests.improve(*objective, found).err().map(complaint));
            }
        }
        self.notes
    }
}
