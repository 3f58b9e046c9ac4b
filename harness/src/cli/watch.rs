use std::io::{self, IsTerminal, Write};

use anyhow::Result;

use super::options::{Attempts, Rules, Selection};
use super::output::{self, Exit};
use super::run;
use crate::config::{Config, Diagnostic, Problem};
use crate::exec::{self, Cancel};
use crate::report::Terminal;
use crate::results::Purpose;
use crate::schedule::{self, Plan, Suite};
use crate::workflows::watch;

const WATCHING: &str = "watching for changes; Ctrl-C stops";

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
        watch.follow_settings(&self.rules.config()?.path())?;
        let (mut is_first, mut was_stuck) = (true, false);
        while !exec::interrupted() {
            let outcome = self.judge_changes(&mut watch, was_stuck);
            was_stuck = outcome.is_err();
            if let Err(error) = outcome {
                let mistake = error.downcast_ref::<Diagnostic>();
                // No save can mend a mistake in the command line.
                let is_usage = is_first && mistake.is_none() && !self.selection.problems.is_empty();
                if is_usage || output::is_closed_pipe(&error) {
                    return Err(error);
                }
                mistake
                    .iter()
                    .flat_map(|mistake| &mistake.missing_file)
                    .try_for_each(|path| watch.follow_settings(path))?;
                output::complain(&error);
            }
            is_first = false;
            if !exec::interrupted() {
                watch.wait()?;
            }
        }
        Ok(Exit::Success)
    }

    fn judge_changes(&self, watch: &mut watch::Watch, was_stuck: bool) -> Result<()> {
        let (config, sources) = (self.rules.config()?, self.attempts.sources());
        let problems = self.rules.problems(&config, &self.selection.problems, &sources)?;
        let problems = watch.out_of_date(&config, problems, &sources)?;
        if problems.is_empty() {
            if was_stuck {
                output::say(format_args!("mended, and the last verdicts stand; {WATCHING}"))?;
            }
            return Ok(());
        }
        let all: Vec<String> = problems.iter().map(|problem| problem.name.clone()).collect();
        let judged = self.judge(watch, &config, problems);
        let left_over = judged.as_ref().ok().cloned().flatten();
        watch.finished(left_over.unwrap_or(all));
        if judged?.is_some() {
            output::say(WATCHING)?;
        }
        Ok(())
    }

    /// Unless it was cancelled, returns the problems that `--fail-fast` left for the next time.
    fn judge(
        &self,
        watch: &mut watch::Watch,
        config: &Config,
        problems: Vec<Problem>,
    ) -> Result<Option<Vec<String>>> {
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
        let left_over = plan.entries[report.runs.len()..].iter();
        Ok(report
            .complete
            .then(|| left_over.map(|entry| entry.suite.problem.name.clone()).collect()))
    }
}
