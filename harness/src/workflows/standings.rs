//! Judges the files of a class or a team on every problem.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Request;
use crate::catalog::Submissions;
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
    suites.retain(|suite| suite.is_wanted);
    let problems = Vec::from_iter(suites.iter().map(|suite| &suite.problem));
    let Submissions { contestants, mut files, strays } =
        Submissions::find(folder, &problems, &config.languages()?)?;
    let names = Vec::from_iter(problems.iter().map(|problem| problem.name.clone()));
    ensure!(
        !files.is_empty(),
        "{} has no submissions: put WHO/PROBLEM.EXT there for {}, or name one problem for WHO.EXT",
        folder.display(),
        text::some_of(names.iter())
    );
    let mut plan = Plan { notes: request.notes(config), ..Plan::default() };
    for (place, suite) in suites.into_iter().map(Arc::new).enumerate() {
        plan.notes.extend(suite.notes());
        for who in &contestants {
            for source in
                files.remove(&(place, who.clone())).into_iter().flatten().map(Source::Path)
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
    let stray_names = text::some_of(strays.iter().map(|path| path.display()));
    plan.notes.extend(
        (!strays.is_empty())
            .then(|| format!("no source for any of these problems, so not judged: {stray_names}")),
    );
    Ok(Plan { roster: Some(Roster { contestants, problems: names }), ..plan })
}
