//! Runs one command under limits, or two in a dialogue, and returns the facts.

mod blob;
mod cancel;
mod dialogue;
mod lane;
mod pool;
mod scratch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use self::blob::Blob;
pub use self::cancel::{
    Cancel, INTERRUPTED_EXIT_CODE, handle_interrupts, leave_interrupts_to_the_program,
};
pub use self::pool::Pool;
pub use self::scratch::Scratch;
use crate::process::{Command, Limits, Outcome};
use crate::system;

/// One run of a command.
pub struct Invocation<'a> {
    command: &'a Command,
    /// Words that go before the command's own.
    launcher: &'a [&'a str],
    pub limits: Limits,
    pub arguments: Vec<String>,
    attachments: Vec<&'a Blob>,
    /// Files to put in its scratch folder first.
    pub files_in: Vec<(&'a Path, &'a Blob)>,
    /// Files to take from there afterwards.
    pub files_out: Vec<&'a Path>,
    /// Whether to take all the others too.
    pub keeps_every_file: bool,
    /// Rather than as a fork of a waiting interpreter. One whose time is judged must.
    pub starts_afresh: bool,
}

impl<'a> Invocation<'a> {
    pub fn new(command: &'a Command, limits: Limits) -> Self {
        Invocation {
            command,
            launcher: &[],
            limits,
            arguments: vec![],
            attachments: vec![],
            files_in: vec![],
            files_out: vec![],
            keeps_every_file: false,
            starts_afresh: true,
        }
    }

    pub fn untimed(command: &'a Command, limits: Limits) -> Self {
        Invocation { starts_afresh: false, ..Invocation::new(command, limits) }
    }

    /// Has another program start the command, which it is given as its last arguments.
    pub fn run_through(&mut self, launcher: &'a [&'a str]) {
        self.launcher = launcher;
    }

    /// Passes `blob` as the next argument: as an open file if the system has paths for those, and
    /// otherwise as a copy called `name`.
    pub fn attach(&mut self, name: &'a str, blob: &'a Blob) {
        if let Some(path) = system::inherited_path(self.attachments.len()) {
            self.arguments.push(path);
            self.attachments.push(blob);
        } else {
            self.arguments.push(name.into());
            self.place(name.as_ref(), blob);
        }
    }

    /// Puts a copy of `blob` in the scratch folder, where it does not count against the limit.
    pub fn place(&mut self, name: &'a Path, blob: &'a Blob) {
        self.files_in.push((name, blob));
        self.limits.output.0 += blob.size().0;
    }
}

/// What one run left.
pub struct Finished {
    pub outcome: Outcome,
    pub files: Files,
}

/// Those of [`Invocation::files_out`] that were written.
pub type Files = HashMap<PathBuf, Blob>;
