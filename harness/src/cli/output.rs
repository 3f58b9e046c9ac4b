//! What every command says on its way out.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use annotate_snippets::Renderer;
use anstyle::AnsiColor;
use anyhow::{Error, Result};

use crate::config::Diagnostic;
use crate::exec::INTERRUPTED_EXIT_CODE;
use crate::judge::Refusal;
use crate::results::Standing;
use crate::{files, system, text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    Unexpected = 1,
    Undecided = 2,
}

impl Exit {
    pub fn of(error: &Error) -> Exit {
        if error.is::<Refusal>() { Exit::Unexpected } else { Exit::Undecided }
    }
}

impl From<Standing> for Exit {
    fn from(standing: Standing) -> Exit {
        match standing {
            Standing::AsExpected => Exit::Success,
            Standing::Unexpected => Exit::Unexpected,
            Standing::Undecided => Exit::Undecided,
        }
    }
}

pub fn conclude(outcome: Result<Exit>) -> ExitCode {
    if system::interrupted() {
        return INTERRUPTED_EXIT_CODE.into();
    }
    ExitCode::from(outcome.unwrap_or_else(|error| complain(&error)) as u8)
}

pub fn complain(error: &Error) -> Exit {
    let red = AnsiColor::Red.on_default().bold();
    let message =
        match error.chain().next().and_then(|outermost| outermost.downcast_ref::<Diagnostic>()) {
            Some(mistake) => mistake.render(&Renderer::styled()),
            None => format!("{red}error:{red:#} {}", text::printable_lines(&format!("{error:#}"))),
        };
    if !files::is_closed_pipe(error) {
        _ = writeln!(anstream::stderr(), "{message}");
    }
    Exit::of(error)
}

/// Prints a line that may hold anybody's text.
pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", text::printable_lines(&line.to_string()))
}

pub fn note(line: impl Display) -> io::Result<()> {
    write_note(anstream::stdout(), line)
}

/// For a command whose standard output is its result.
pub fn note_aside(line: impl Display) -> io::Result<()> {
    write_note(anstream::stderr(), line)
}

fn write_note(mut to: impl Write, line: impl Display) -> io::Result<()> {
    let yellow = AnsiColor::Yellow.on_default().bold();
    writeln!(to, "{yellow}note:{yellow:#} {}", text::printable_lines(&line.to_string()))
}
