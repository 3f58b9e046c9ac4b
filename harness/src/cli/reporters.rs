//! Where a result goes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::options::Extent;
use super::output::Exit;
use crate::judge::Engine;
use crate::report::{Exports, Format, Terminal};
use crate::results::{Purpose, Report};
use crate::schedule::{self, Plan};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct Outputs {
    /// Save the result as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Save a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Save a self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Save the standings, or the scores, for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// List and explain every case; `run` shows output and stderr whole
    #[arg(short, long)]
    pub verbose: bool,
}

/// The terminal and the files that one result goes to.
pub struct Reporters {
    pub terminal: Terminal<'static>,
    exports: Exports,
}

impl Outputs {
    /// `inputs` are the files that the command reads, which no report may replace.
    pub fn open<'a>(
        &self,
        purpose: Purpose,
        inputs: impl Iterator<Item = &'a Path>,
    ) -> Result<Reporters> {
        let wanted = [
            (Format::Json, &self.json),
            (Format::Junit, &self.junit),
            (Format::Html, &self.html),
            (Format::Csv, &self.csv),
        ];
        let exports = Exports::checked(
            wanted.into_iter().filter_map(|(format, path)| Some((format, path.clone()?))).collect(),
            inputs,
        )?;
        let terminal = match exports.uses_stdout() {
            true => Terminal::new(purpose, self.verbose, anstream::stderr()),
            false => Terminal::new(purpose, self.verbose, anstream::stdout()),
        };
        Ok(Reporters { terminal, exports })
    }
}

impl Reporters {
    pub fn judge(mut self, engine: &Engine, plan: Plan, extent: &Extent) -> Result<Exit> {
        let plan = Plan {
            fail_fast: extent.fail_fast,
            judges_all: extent.all,
            shard: extent.shard,
            ..plan
        };
        let mut report =
            schedule::carry_out(engine, &plan, &mut |event| self.terminal.observe(event));
        report.note_weaknesses();
        self.finish(&report, engine.builder().files_used())
    }

    /// `sources` are the headers and modules that only the builds could tell of.
    pub fn finish(self, report: &Report, sources: Vec<PathBuf>) -> Result<Exit> {
        let shown = self.terminal.finish(report);
        self.exports.refuse_to_replace(sources.iter())?;
        self.exports.save(report)?;
        shown?;
        Ok(report.standing().into())
    }
}
