use anyhow::Result;

use super::output::{self, Exit};
use crate::config::edit::{Addition, Editor};
use crate::config::{Config, ProblemTable, Written};
use crate::units::{ByteSize, Time};
use crate::workflows::scaffold;

/// Start a problem: its entry in judge.toml, its cases folder and a solution from a template
#[derive(clap::Args)]
#[command(after_help = "Your own template is template.EXTENSION beside judge.toml.

Example:
  harness new watermelon --language cpp --time-limit 1s")]
pub struct New {
    problem: String,
    /// By name or extension [default: `language` in judge.toml, or rust]
    #[arg(long)]
    language: Option<String>,
    /// CPU time for each case, as in 1.5s
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Written<Time>>,
    /// Resident memory, as in 256MiB
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Written<ByteSize>>,
}

impl New {
    pub fn execute(self) -> Result<Exit> {
        let New { problem: name, language, time_limit, memory_limit } = self;
        let config = Config::require()?;
        let table = ProblemTable { time_limit, memory_limit, ..ProblemTable::default() };
        let entry = Addition { name: name.clone(), table, ..Addition::default() };
        let solution =
            scaffold::start_problem(Editor::open(config.root())?, entry, language.as_deref())?;
        let cases = config.cases_root().join(&name);
        output::say(format_args!(
            "added {name}: its solution is {}, and its cases go in {}",
            solution.display(),
            cases.display()
        ))?;
        output::say(format_args!(
            "next: {} --input FILE --answer FILE",
            crate::words::command_line(["add", &name])
        ))?;
        Ok(Exit::Success)
    }
}
