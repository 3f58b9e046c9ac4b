use std::io::{self, Write};

use anyhow::{Result, bail};

use super::options::{Attempts, Rules, Selection};
use super::output::{self, Exit};
use crate::clipboard;
use crate::config::Config;
use crate::judge::Refusal;
use crate::report::Terminal;
use crate::results::{Purpose, Standing};
use crate::units::ByteSize;
use crate::workflows::{Request, bundle};

/// Print the one file to submit, with your own libraries in it, after judging it by itself
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness bundle a --copy
  harness bundle a.cpp > submit.cpp")]
pub struct Bundle {
    #[arg(value_name = "PROBLEM|FILE")]
    target: String,
    /// Put it on the clipboard, and do not print it
    #[arg(long)]
    copy: bool,
    /// Hand it over even if a case fails, as where a problem has several right answers
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    rules: Rules,
}

impl Bundle {
    pub fn execute(self) -> Result<Exit> {
        let selection = Selection { problems: vec![self.target], filters: Vec::new() };
        let config = Config::find_or_default()?;
        let mut request = self.rules.request(selection, Attempts::default());
        let (suite, source) = request.one_solution(&config)?;
        let rerun = request.command_line(
            "run",
            &suite.problem,
            Request::words_for(&source, &suite.problem),
        );
        let has_cases = !suite.cases.is_empty();
        let mut terminal = Terminal::new(Purpose::Run, false, anstream::stderr());
        terminal.progress().say("building");
        let (code, report) =
            bundle::bundle(&config, suite, &source, request.options, rerun, &mut |event| {
                if has_cases { terminal.observe(event) } else { Ok(()) }
            })?;
        if has_cases {
            terminal.finish(&report)?;
        } else {
            drop(terminal);
            let built = "the bundle builds by itself, but has not been run".to_owned();
            report.notes.iter().chain([&built]).try_for_each(output::note_aside)?;
        }
        let has_passed = report.runs.iter().all(|run| run.standing() == Standing::AsExpected);
        if !report.complete || !(has_passed || self.force) {
            bail!(Refusal(
                "the bundle has not passed, so it is kept back: --force hands it over".into()
            ));
        }
        if self.copy {
            clipboard::copy(&code)?;
            writeln!(io::stderr(), "copied {} to the clipboard", ByteSize(code.len() as u64))?;
        } else {
            io::stdout().write_all(&code)?;
        }
        Ok(if has_passed { Exit::Success } else { Exit::Unexpected })
    }
}
