use std::io::{self, Write};

use anyhow::{Context, Result, bail};

use super::options::{Attempts, Rules, Selection};
use super::output::{self, Exit};
use crate::catalog::CaseFilter;
use crate::compile::Profile;
use crate::config::Config;
use crate::exec::Cancel;
use crate::judge::{Engine, Options, Refusal};
use crate::process::Ending;
use crate::schedule::Suite;
use crate::workflows::exec;
use crate::{text, words};

/// Build a solution, and run it on your own terminal or on one case, with nothing cut
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness exec a.cpp
  harness exec watermelon --case sample-1
  harness exec a.cpp --case 3 --debug --under gdb")]
pub struct Exec {
    #[arg(value_name = "PROBLEM|FILE")]
    target: String,
    /// Take the input from this case [default: standard input]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    case: Option<CaseFilter>,
    /// Start it through a debugger or another tool, as in 'valgrind -q'
    #[arg(long, value_name = "CMD")]
    under: Option<String>,
    #[command(flatten)]
    rules: Rules,
}

impl Exec {
    pub fn execute(self) -> Result<Exit> {
        let under = words::split(&self.under.unwrap_or_default())
            .context("--under has an unclosed quote")?;
        let selection =
            Selection { problems: vec![self.target], filters: Vec::from_iter(self.case) };
        let warn = |said: &str| _ = writeln!(io::stderr(), "{}", text::printable_lines(said));
        for option in self.rules.only_for_judging() {
            output::note_aside(format_args!("exec judges nothing, so {option} has no effect"))?;
        }
        let mut request = self.rules.request(selection, Attempts::default()).without_checker();
        let config = Config::find_or_default()?;
        let mut options = Options { unconfined: true, ..request.options };
        if !under.is_empty() && options.profile == Profile::Optimised {
            options.profile = Profile::Inspectable;
        }
        let (Suite { problem, cases, chosen, .. }, source) = request.one_solution(&config)?;
        let case = match (&request.filters[..], &chosen[..]) {
            ([], _) => None,
            (_, &[only]) => Some(&cases[only]),
            _ => bail!("--case matches {}: name one", text::count(chosen.len(), "case")),
        };
        let engine = Engine::new(&config, [&problem].into_iter(), options, Cancel::new()?)?;
        match exec::exec(
            &engine,
            exec::Exec { problem: &problem, source: &source, case, under },
            warn,
        )? {
            Ending::Exited(0) => Ok(Exit::Success),
            Ending::Exited(code) => bail!(Refusal(format!("{source} ended with exit code {code}"))),
            Ending::Crashed(_, name) => bail!(Refusal(format!("{source} was killed by {name}"))),
        }
    }
}
