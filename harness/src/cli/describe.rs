use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint::DirPath;

use super::output::{self, Exit};
use crate::catalog::contest;
use crate::config::{Config, Overrides};
use crate::workflows::{Request, describe};

/// Print the `input` and `constraints` that a problem's cases suggest, as `stress` guesses them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness describe a
  harness describe a.cpp --save")]
pub struct Describe {
    #[arg(value_name = "PROBLEM|FILE")]
    target: String,
    /// Write them into judge.toml, for you to correct
    #[arg(long)]
    save: bool,
    /// Take the cases from this folder
    #[arg(long, value_name = "DIR", value_hint = DirPath)]
    cases: Option<PathBuf>,
}

impl Describe {
    pub fn execute(self) -> Result<Exit> {
        contest::expand_to_one(&self.target, &Config::find_or_default()?)?;
        let overrides = Overrides { cases: self.cases, ..Overrides::default() };
        let request = Request { problems: vec![self.target], overrides, ..Request::default() };
        let request = request.with_files_as_attempts()?.without_checker();
        let config = request.config()?;
        let suite = request.suites(&config)?.remove(0);
        let guess = describe::guess(&suite.problem, &suite.cases)?;
        write!(io::stdout(), "# {}\n{}", guess.remark, guess.description)?;
        if self.save {
            let path = describe::save(&config, &suite.problem, guess)?;
            output::note_aside(format_args!(
                "saved in {}, where it is trusted: correct it there",
                path.display()
            ))?;
        }
        Ok(Exit::Success)
    }
}
