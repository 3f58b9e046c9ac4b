//! What to run, within what limits, and what came of it. Plain data, the same on every system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text;
use crate::units::ByteSize;

/// How to start a program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// The absolute path of the executable, then its arguments.
    pub words: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// What the sandbox lets it read, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// How the paths of the copies that it runs from start, and how those of its sources do.
    pub copy_prefix: Option<(String, String)>,
    /// Set for a compiler, which runs in this folder and outside the sandbox.
    pub unconfined_in: Option<PathBuf>,
    /// Whether it may be a fork of an interpreter that is already running.
    pub may_fork: bool,
}

impl Command {
    /// The script and its arguments, if Python is to run one with no other options than ours.
    pub fn python_script(&self) -> Option<(&str, &[String])> {
        let [program, option, script, arguments @ ..] = &self.words[..] else { return None };
        let is_python = Path::new(program).file_name()?.to_str()?.starts_with("python");
        (is_python && option == "-B" && !script.starts_with('-')).then_some((script, arguments))
    }
}

/// The folders to keep from programs, by their real paths, even if they lie inside a readable one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sandbox {
    /// Never readable.
    pub answers: Vec<PathBuf>,
    /// Readable only where a [`Command`] asks.
    pub private: Vec<PathBuf>,
}

pub const USUAL_STDERR: ByteSize = ByteSize::kib(16);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time of the whole process tree.
    pub cpu: Duration,
    /// Wall time in which no thread is running or waiting for a core.
    pub idle: Duration,
    /// Resident size of the whole process tree.
    pub memory: ByteSize,
    pub stack: ByteSize,
    /// Bounds standard output and, separately, the files in the scratch folder.
    pub output: ByteSize,
    /// How much of standard error is kept, half from each end. A program may write more.
    pub stderr: ByteSize,
    /// Processes and threads together.
    pub tasks: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    /// With the system's own name for it.
    Crashed(Crash, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Crash {
    /// Some systems report a full stack in this way too.
    BadAccess,
    StackOverflow,
    Abort,
    Arithmetic,
    /// An instruction that a compiler puts where a check fails, or where nothing should reach.
    Trap,
    FileTooLarge,
    /// By another process, or by the system itself.
    Killed,
    Other,
}

/// Why the supervisor ended a program, or would have if it had looked in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Idle,
    Memory,
    /// Out of memory, with most of it on the stack.
    Stack,
    Output,
    Files,
    Tasks,
    /// The harness no longer needed the result.
    Dismissed,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: ByteSize,
}

/// The measured facts of one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub stop: Option<Stop>,
    pub usage: Usage,
    /// The start and the end of standard error.
    pub stderr: String,
    /// Whether it left anything in its scratch folder.
    pub left_files: bool,
    pub seclusion: Seclusion,
}

/// How far a program was kept from the user's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Seclusion {
    None,
    /// It ran from a copy of its own files.
    Copied,
    Sandboxed,
}

impl Outcome {
    /// The exit code of a program that ended by itself, within its limits.
    pub fn exit_code(&self) -> Option<i32> {
        if let (None, Ending::Exited(code)) = (self.stop, &self.ending) {
            Some(*code)
        } else {
            None
        }
    }

    pub fn crash(&self) -> Option<Crash> {
        if let Ending::Crashed(kind, _) = self.ending { Some(kind) } else { None }
    }

    pub fn end_of_stderr(&self) -> String {
        // From these on, a sanitizer would crowd out what the program said.
        let marks = ["AddressSanitizer:DEADLYSIGNAL", "Shadow bytes around"];
        let end = marks.iter().find_map(|mark| self.stderr.find(mark));
        text::tail(&self.stderr[..end.unwrap_or(self.stderr.len())], 12)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Solution,
    Interactor,
}

/// How a solution and an interactor fared together.
pub struct Dialogue {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// Whether the interactor ended without having been told that the solution had.
    pub interactor_first: bool,
    /// The last things said, in order.
    pub transcript: Vec<(Speaker, Vec<u8>)>,
}

/// Made-up values for tests.
#[cfg(test)]
pub mod examples {
    use super::*;

    pub const LIMITS: Limits = Limits {
        cpu: Duration::from_secs(1),
        idle: Duration::from_secs(2),
        memory: ByteSize::mib(64),
        stack: ByteSize::mib(64),
        output: ByteSize::kib(1),
        stderr: USUAL_STDERR,
        tasks: 4,
    };

    pub fn exited(code: i32, stderr: &str) -> Outcome {
        let (ending, usage) = (Ending::Exited(code), Usage::default());
        Outcome {
            ending,
            stop: None,
            usage,
            stderr: stderr.into(),
            left_files: false,
            seclusion: Seclusion::Sandboxed,
        }
    }

    pub fn crashed(kind: Crash) -> Outcome {
        Outcome { ending: Ending::Crashed(kind, "NAME".into()), ..exited(0, "") }
    }

    pub fn stopped(stop: Stop) -> Outcome {
        Outcome { stop: Some(stop), ..crashed(Crash::Killed) }
    }
}
