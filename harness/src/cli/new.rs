use anyhow::Result;

use super::output::{self, Exit};
use crate::config::Config;
use crate::config::edit::{Editor, NewProblem};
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
    time_limit: Option<Time>,
    /// Resident memory, as in 256MiB
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
}

impl New {
    pub fn execute(self) -> Result<Exit> {
        let New { problem: name, language, time_limit, memory_limit } = self;
        let config = Config::require()?;
        let time_limit = time_limit.map(|time| time.0);
        let entry =
            NewProblem { name: name.clone(), time_limit, memory_limit, ..NewProblem::default() };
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
            output::command_line(["add", &name])
        ))?;
        Ok(Exit::Success)
    }
}
