use anyhow::Result;

use super::options::{Attempts, Extent, Rules, Selection};
use super::output::{self, Exit};
use super::reporters::Outputs;
use crate::exec::Cancel;
use crate::judge::Engine;

use crate::workflows::verify;

/// Prove the cases: inputs are valid, references agree with the answers, and `expect` holds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness verify
  harness verify watermelon --record")]
pub struct Verify {
    #[command(flatten)]
    selection: Selection,
    /// First write each missing answer on which the references agree
    #[arg(long)]
    record: bool,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    extent: Extent,
    #[command(flatten)]
    outputs: Outputs,
}

impl Verify {
    pub fn execute(self) -> Result<Exit> {
        let Verify { selection, record, rules, extent, outputs } = self;
        let request = rules.request(selection, Attempts::default());
        let config = request.config()?;
        let suites = request.suites(&config)?;
        let engine = Engine::new(
            &config,
            suites.iter().map(|suite| &suite.problem),
            request.options,
            Cancel::new()?,
        )?;
        let mut plan = verify::plan(suites);
        let reporters = outputs.open(plan.purpose, plan.files().chain([&*config.path()]))?;

        let mut exit = Exit::Success;
        if record {
            let (progress, mut recorded) = (reporters.terminal.progress(), Vec::new());
            progress.say("recording answers");
            for suite in plan.suites() {
                let outcomes = verify::record(&engine, suite)?;
                engine.pool().cancel().check()?;
                for outcome in outcomes {
                    match outcome {
                        Ok(path) => recorded.push(format!("recorded {}", path.display())),
                        Err(error) => exit = exit.max(progress.aside(|| output::complain(&error))),
                    }
                }
            }
            plan = verify::plan(request.suites(&config)?);
            plan.notes.append(&mut recorded);
        }
        reporters.terminal.progress().say("looking at the inputs");
        verify::examine_inputs(&engine, &mut plan);
        plan.notes.extend(request.notes(&config));
        for entry in &mut plan.entries {
            entry.rerun = request.command_line("verify", &entry.suite.problem, Vec::new());
        }
        Ok(exit.max(reporters.judge(&engine, plan, &extent)?))
    }
}
