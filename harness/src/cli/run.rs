use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint::DirPath;

use super::options::{Attempts, Extent, Rules, Selection};
use super::output::Exit;
use super::reporters::Outputs;
use crate::judge::{Detail, Engine};
use crate::workflows::standings;

use crate::exec::Cancel;
use crate::results::Purpose;
use crate::schedule::Entry;

/// Build and judge each problem's solution, or an attempt of yours
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness run
  harness a.cpp
  harness run watermelon --solution attempt.cpp --case 'sample*'
  harness run --cases tests --solution attempt.py --compare float:1e-6
  harness run --contestants class --csv standings.csv")]
pub struct Run {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    attempts: Attempts,
    /// Rank the files in this folder: WHO/PROBLEM.EXT, or WHO.EXT for one problem
    #[arg(long, value_name = "DIR", value_hint = DirPath, conflicts_with_all = ["solutions", "commands", "fail_fast"])]
    contestants: Option<PathBuf>,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    extent: Extent,
    #[command(flatten)]
    outputs: Outputs,
}

impl Run {
    pub fn execute(self) -> Result<Exit> {
        let Run { selection, attempts, contestants, rules, extent, mut outputs } = self;
        let request = rules.request(selection, attempts).with_files_as_attempts()?;
        let config = request.config()?;
        let mut plan = match contestants {
            Some(folder) => standings::plan(&request, &config, &folder)?,
            None => {
                request.plan(&config, Purpose::Run, request.suites(&config)?, Entry::own_solution)
            }
        };
        plan.detail = request.detail(&plan, outputs.verbose);
        outputs.verbose = plan.detail == Detail::Whole;
        let reporters = outputs.open(plan.purpose, plan.files().chain([&*config.path()]))?;
        reporters.judge(
            &Engine::new(&config, plan.problems(), request.options, Cancel::new()?)?,
            plan,
            &extent,
        )
    }
}
