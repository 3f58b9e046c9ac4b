use std::io::{self, IsTerminal, Write};

use anyhow::Result;

use super::options::{Attempts, Rules, Selection};
use super::output::{self, Exit};
use crate::workflows::watch::{self, Status};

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
    /// Show every case, with its output and stderr whole
    #[arg(short, long)]
    verbose: bool,
}

impl Watch {
    pub fn execute(self) -> Result<Exit> {
        let request = self.rules.request(self.selection, self.attempts).with_files_as_attempts()?;
        watch::watch(&request, self.fail_fast, self.verbose, &mut |status| match status {
            Status::Starting => {
                let fresh_page = if io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "\n" };
                io::stdout().write_all(fresh_page.as_bytes()).and_then(|()| io::stdout().flush())
            }
            Status::Watching => output::say(WATCHING),
            Status::Recovered => {
                output::say(format_args!("mended, and the last verdicts stand; {WATCHING}"))
            }
            Status::Stuck(error) => {
                output::complain(error);
                Ok(())
            }
        })?;
        Ok(Exit::Success)
    }
}
