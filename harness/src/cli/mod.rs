//! The command line: one file for each command, which parses, wires up and picks the exit code.

mod add;
mod bench;
mod bundle;
mod completions;
mod describe;
mod exec;
mod generate;
mod import;
mod init;
mod listen;
mod new;
mod options;
mod output;
mod report;
mod reporters;
mod run;
mod stress;
mod verify;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};

use self::output::Exit;
use crate::compile::shortcuts;
use crate::exec::handle_interrupts;
use crate::system::Runtime;

const ABOUT: &str = "A local judge for competitive programming. With no command, it runs `run`.

In a contest, in a folder that `harness init` has started:
  harness listen                         Take the problems from your browser
  harness a                              Judge problem A on its samples
  harness watch                          Judge it on every save
  harness stress a --reference brute.py  Find the smallest input that breaks it
  harness bundle a --copy                Copy the one file to submit";

#[derive(Parser)]
#[command(
    name = "harness",
    about = ABOUT,
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Exit codes: 0 all as expected, 1 a verdict or check was not, \
                  2 bad usage, FAIL or nothing to judge, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Run,
}

// What a contestant needs comes first, and then what a setter does.
#[derive(Subcommand)]
enum Command {
    Init(init::Init),
    Listen(listen::Listen),
    Run(run::Run),
    Watch(watch::Watch),
    Stress(stress::Stress),
    Bundle(bundle::Bundle),
    Exec(exec::Exec),
    New(new::New),
    Add(add::Add),
    Describe(describe::Describe),
    Import(import::Import),
    Generate(generate::Generate),
    Verify(verify::Verify),
    Bench(bench::Bench),
    Report(report::Report),
    Completions(completions::Completions),
    #[command(name = shortcuts::COMMAND, hide = true)]
    MakeShortcut {
        folder: PathBuf,
    },
}

impl Command {
    fn execute(self) -> Result<Exit> {
        match self {
            Command::Run(command) => command.execute(),
            Command::Exec(command) => command.execute(),
            Command::Bundle(command) => command.execute(),
            Command::Verify(command) => command.execute(),
            Command::Add(command) => command.execute(),
            Command::Generate(command) => command.execute(),
            Command::Init(command) => command.execute(),
            Command::New(command) => command.execute(),
            Command::Import(command) => command.execute(),
            Command::Listen(command) => command.execute(),
            Command::Watch(command) => command.execute(),
            Command::Stress(command) => command.execute(),
            Command::Describe(command) => command.execute(),
            Command::Bench(command) => command.execute(),
            Command::Report(command) => command.execute(),
            Command::Completions(command) => command.execute(),
            Command::MakeShortcut { folder } => {
                shortcuts::make(&folder).map(|()| Exit::Success).map_err(|error| anyhow!("{error}"))
            }
        }
    }
}

pub fn main() -> ExitCode {
    let outcome = Runtime::start().map_err(anyhow::Error::from).and_then(|_runtime| {
        handle_interrupts()?;
        let Cli { command, run } = match Cli::try_parse() {
            Ok(cli) => cli,
            Err(usage) => {
                usage.print()?;
                return Ok(if usage.use_stderr() { Exit::Undecided } else { Exit::Success });
            }
        };
        command.unwrap_or(Command::Run(run)).execute()
    });
    output::conclude(outcome)
}
