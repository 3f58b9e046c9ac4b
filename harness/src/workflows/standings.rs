//! Judges the files of a class or a team on every problem.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Request;
use crate::catalog::Submissions;
use crate::catalog::generated::Look;
use crate::compile::Source;
use crate::config::Config;
use crate::results::{Role, Roster};
use crate::schedule::{Entry, Plan};
use crate::text;

pub fn plan(request: &Request, config: &Config, folder: &Path) -> Result<Plan> {
    ensure!(
        request.attempts.is_empty(),
        "--contestants judges the files in its folder: name only problems"
    );
    let mut suites = request.suites(config)?;
    let only = (suites.len() == 1).then(|| suites[0].problem.name.clone());
    suites.retain(|suite| suite.is_wanted);
    let problems = Vec::from_iter(suites.iter().map(|suite| &suite.problem));
    let Submissions { contestants, mut files, notes } =
        Submissions::find(folder, config, &problems, only.as_deref())?;
    let names = Vec::from_iter(problems.iter().map(|problem| problem.name.clone()));
    ensure!(
        files.keys().any(|(problem, _)| names.contains(problem)),
        "{} has no submissions: put WHO/PROBLEM.EXT there for {}, or name one problem for WHO.EXT",
        folder.display(),
        text::some_of(names.iter())
    );
    let mut plan = Plan { notes: request.notes(config), ..Plan::default() };
    for suite in suites.into_iter().map(Arc::new) {
        plan.notes.extend(suite.notes().into_iter().chain(suite.faults(Look::Quick)));
        for who in &contestants {
            for source in files
                .remove(&(suite.problem.name.clone(), who.clone()))
                .into_iter()
                .flatten()
                .map(Source::Path)
            {
                let rerun = request.command_line(
                    "run",
                    &suite.problem,
                    Request::words_for(&source, &suite.problem),
                );
                plan.entries.push(Entry {
                    contestant: Some(who.clone()),
                    rerun,
                    ..Entry::new(&suite, source, Role::Solution)
                });
            }
        }
    }
    plan.notes.extend(notes);
    Ok(Plan { roster: Some(Roster { contestants, problems: names }), ..plan })
}
