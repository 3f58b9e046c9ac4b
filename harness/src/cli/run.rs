use std::sync::Arc;

use anyhow::Result;

use super::options::{Attempts, Extent, Rules, Selection};
use super::output::Exit;
use super::reporters::Outputs;
use crate::compile::Source;
use crate::exec::Cancel;
use crate::results::{Purpose, Role};
use crate::schedule::{Entry, Suite};

/// Build and judge each problem's solution, or an attempt of yours
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness run
  harness run watermelon --solution attempt.cpp --case 'sample*'
  harness run --cases tests --solution attempt.py --compare float:1e-6")]
pub struct Run {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    attempts: Attempts,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    extent: Extent,
    #[command(flatten)]
    outputs: Outputs,
}

impl Run {
    pub fn execute(self) -> Result<Exit> {
        let Run { selection, attempts, rules, extent, outputs } = self;
        let config = rules.config()?;
        let problems = rules.problems(&config, &selection.problems, &attempts.sources())?;
        let suites = Suite::gather(problems, &selection.filters)?;
        let plan = attempts.plan(Purpose::Run, suites, &rules, own_solution);
        let reporters = outputs.open(plan.purpose, plan.files().chain([&*config.path()]))?;
        reporters.judge(&rules.workshop(&config, plan.problems(), Cancel::new()?)?, plan, &extent)
    }
}

pub fn own_solution(suite: &Arc<Suite>) -> Vec<Entry> {
    let solution = suite.problem.solution.iter();
    solution.map(|path| Entry::new(suite, Source::Path(path.clone()), Role::Solution)).collect()
}
