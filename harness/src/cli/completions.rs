use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;

use super::Cli;
use super::output::Exit;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:
  harness completions bash > ~/.harness.bash && echo '. ~/.harness.bash' >> ~/.bashrc")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Exit> {
        // Written to memory first, because the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "harness", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Exit::Success)
    }
}
