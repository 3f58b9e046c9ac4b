use anyhow::Result;

use super::options::{Attempts, Rules, Selection};
use super::output::Exit;
use super::reporters::Outputs;
use crate::exec::Cancel;
use crate::judge::Engine;
use crate::results::Purpose;

use crate::units::Time;
use crate::workflows::bench;

/// Compare the speed of a problem's accepted solutions, or of those given
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness bench watermelon
  harness bench watermelon --solution old.cpp --solution new.cpp --for 30s")]
pub struct Bench {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    attempts: Attempts,
    /// How long to spend on each problem; one round is always finished
    #[arg(long = "for", value_name = "TIME", default_value = "10s")]
    budget: Time,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    outputs: Outputs,
}

impl Bench {
    pub fn execute(self) -> Result<Exit> {
        let Bench { selection, attempts, budget, rules, outputs } = self;
        let request = rules.request(selection, attempts).with_files_as_attempts()?;
        let config = request.config()?;
        let plan = request.plan(
            &config,
            Purpose::Bench,
            request.suites(&config)?,
            bench::accepted_entries,
        );
        let mut reporters = outputs.open(plan.purpose, plan.files().chain([&*config.path()]))?;
        let engine = Engine::new(&config, plan.problems(), request.options, Cancel::new()?)?;
        let report =
            bench::bench(&engine, &plan, budget.0, &mut |event| reporters.terminal.observe(event));
        reporters.finish(&report, engine.builder().files_used())
    }
}
