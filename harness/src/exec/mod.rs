//! Runs one command under limits and returns facts. All control of processes is here.
//!
//! # Theory of operation
//!
//! A process inherits its parent's peak memory, and forking costs time in proportion to the
//! parent's size. So the harness never starts a program itself. Before it has threads or data it
//! forks a *nursery*, which forks small single-threaded *supervisors* on request. A [`Pool`] keeps
//! them for as long as it lives, and sends each one commands and open files over a socket.
//!
//! A supervisor starts the program with `vfork`, samples its process tree until it ends or passes
//! a limit, kills whatever is left, and replies with an [`Outcome`]. It is a subreaper, so nothing
//! that the program starts can leave its tree, and the socket is its lifeline: when the harness
//! goes, however it goes, the supervisor kills its program and cleans up.

mod affinity;
mod blob;
mod cancel;
mod ceilings;
mod channel;
mod dialogue;
mod footprint;
mod machine;
mod nursery;
mod pool;
mod sandbox;
mod scratch;
mod supervisor;
#[allow(unsafe_code)]
mod sys;
mod tree;
mod watchdog;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::blob::Blob;
pub use self::cancel::{Cancel, INTERRUPTED_EXIT_CODE, interrupted};
pub use self::dialogue::{Dialogue, Speaker};
pub use self::machine::{FileIdentity, jobs_that_fit, signal_name};
pub use self::nursery::Nursery;
pub use self::pool::Pool;
pub use self::sandbox::Sandbox;
pub use self::scratch::Scratch;
use crate::units::ByteSize;

/// How to start a program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Command {
    /// The absolute path of the executable, then its arguments.
    pub words: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// What the sandbox lets it read, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// Taken off the paths in its stderr, so that they name its sources and not the copies.
    pub copy_prefix: Option<String>,
    /// Set for a compiler, which runs in this folder and outside the sandbox.
    pub unconfined_in: Option<PathBuf>,
}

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
    /// Processes and threads together.
    pub tasks: usize,
}

/// One run of a command.
pub struct Invocation<'a> {
    pub command: &'a Command,
    pub arguments: Vec<String>,
    /// Files that the program may open, as added by [`Invocation::attach`].
    pub attachments: Vec<&'a Blob>,
    /// Files to put in its scratch folder first: the name there, and the original.
    pub files_in: &'a [(PathBuf, PathBuf)],
    /// A file in the scratch folder to bring back as [`Outcome::note`].
    pub note: Option<&'a str>,
    pub limits: Limits,
}

impl<'a> Invocation<'a> {
    pub fn new(command: &'a Command, limits: Limits) -> Self {
        Invocation {
            command,
            arguments: Vec::new(),
            attachments: Vec::new(),
            files_in: &[],
            note: None,
            limits,
        }
    }

    /// Passes `blob` as the next argument, by a path that only this program can open.
    pub fn attach(&mut self, blob: &'a Blob) {
        self.arguments.push(format!("/proc/self/fd/{}", 3 + self.attachments.len()));
        self.attachments.push(blob);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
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
    pub note: String,
    /// Whether it left anything in its scratch folder.
    pub left_files: bool,
    pub sandboxed: bool,
}

impl Outcome {
    pub fn with_end_of_stderr(&self, message: &str) -> String {
        format!("{message}\n{}", crate::text::tail(&self.stderr, 12)).trim_end().into()
    }

    /// The exit code of a program that ended by itself, within its limits.
    pub fn exit_code(&self) -> Option<i32> {
        match (self.stop, self.ending) {
            (None, Ending::Exited(code)) => Some(code),
            _ => None,
        }
    }
}
