use std::io::{self, IsTerminal, Write};

use anyhow::Result;

use super::options::{Attempts, Rules, Selection};
use super::output::{self, Exit};
use super::run;
use crate::config::{Config, Problem};
use crate::exec::{self, Cancel};
use crate::report::Terminal;
use crate::results::Purpose;
use crate::schedule::{self, Plan, Suite};
use crate::workflows::watch;

/// Judge again whenever a source, a case or judge.toml is saved
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness watch
  harness watch --cases tests --solution attempt.cpp")]
pub struct Watch {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    attempts: Attempts,
    #[command(flatten)]
    rules: Rules,
    /// Stop each time at the first failure
    #[arg(long)]
    fail_fast: bool,
}

impl Watch {
    pub fn execute(self) -> Result<Exit> {
        let mut watch = watch::Watch::new()?;
        watch.follow_config(&self.rules.config()?.path())?;
        let mut is_first = true;
        while !exec::interrupted() {
            match self.judge_changes(&mut watch) {
                // A mistake in the command line is not one that a save can mend.
                Err(error) if is_first && !self.selection.problems.is_empty() => return Err(error),
                Err(error) => drop(output::complain(&error)),
                Ok(false) => {}
                Ok(true) => output::say("watching for changes; Ctrl-C stops")?,
            }
            is_first = false;
            if !exec::interrupted() {
                watch.wait()?;
            }
        }
        Ok(Exit::Success)
    }

    /// Returns whether there is a new result on the screen.
    fn judge_changes(&self, watch: &mut watch::Watch) -> Result<bool> {
        let (config, sources) = (self.rules.config()?, self.attempts.sources());
        let problems = self.rules.problems(&config, &self.selection.problems, &sources)?;
        let problems = watch.out_of_date(&config, problems, &sources)?;
        if problems.is_empty() {
            return Ok(false);
        }
        let judged = self.judge(watch, &config, problems);
        watch.finished(*judged.as_ref().unwrap_or(&false));
        judged
    }

    fn judge(
        &self,
        watch: &mut watch::Watch,
        config: &Config,
        problems: Vec<Problem>,
    ) -> Result<bool> {
        let cancel = Cancel::new()?;
        watch.started(&problems, &cancel);
        let mut suites = Suite::gather(problems, &self.selection.filters)?;
        suites.iter_mut().for_each(|suite| watch.put_failures_first(suite));
        let plan = Plan {
            fail_fast: self.fail_fast,
            ..self.attempts.plan(Purpose::Run, suites, &self.rules, run::own_solution)
        };
        let workshop = self.rules.workshop(config, plan.problems(), cancel)?;

        let fresh_page = if io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "\n" };
        io::stdout().write_all(fresh_page.as_bytes()).and_then(|()| io::stdout().flush())?;
        let mut terminal = Terminal::new(Purpose::Run);
        let report = schedule::carry_out(&workshop, &plan, &mut |event| terminal.observe(event));
        watch.learn(&workshop, &plan, &report)?;
        terminal.finish(&report)?;
        // `--fail-fast` leaves the problems after a failure for the next save.
        Ok(report.complete)
    }
}
