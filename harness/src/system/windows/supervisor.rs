//! Starts programs, and follows each on a thread of its own.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use anyhow::{Context, Result};

use super::job::Tree;
use super::{Alarm, files, line_ends};
use crate::process::{Command, Limits, Outcome, Sandbox, Seclusion};
use crate::system::Activity;
use crate::system::plain::NO_SANDBOX;
use crate::system::watchdog::Watchdog;

/// Runs one program at a time. Dropping this ends its program, if one is running.
pub struct Supervisor {
    scratch: PathBuf,
    wants_sandbox: bool,
    alarm: Alarm,
    run: RefCell<Option<Run>>,
}

struct Run {
    state: Arc<State>,
    thread: JoinHandle<io::Result<Outcome>>,
}

/// What a run's thread and its owner tell each other.
#[derive(Default)]
pub struct State {
    pub dismissal: Alarm,
    pub is_asleep: AtomicBool,
    has_ended: AtomicBool,
}

impl Supervisor {
    /// Its programs start in `scratch`.
    pub fn order(scratch: &Path, sandbox: Option<&Sandbox>, alarm: &Alarm) -> Result<Supervisor> {
        let (scratch, wants_sandbox) = (scratch.into(), sandbox.is_some());
        Ok(Supervisor { scratch, wants_sandbox, alarm: alarm.clone(), run: RefCell::default() })
    }

    /// Returns a note if a sandbox was wanted.
    pub fn wait_until_ready(&mut self) -> Result<Option<String>> {
        Ok(self.wants_sandbox.then(|| NO_SANDBOX.into()))
    }

    /// `files` are standard input and standard output.
    pub fn start(&self, command: Command, limits: Limits, files: &[&File]) -> Result<()> {
        let temporary = files::plain_path(&self.scratch);
        let mut process = std::process::Command::new(&command.words[0]);
        process
            .args(&command.words[1..])
            .current_dir(command.unconfined_in.as_ref().unwrap_or(&self.scratch));
        process
            .envs(["TMP", "TEMP", "TMPDIR"].map(|name| (name, &temporary)))
            .envs(&command.environment);
        process.stdin(files[0].try_clone()?).stdout(files[1].try_clone()?);
        // Our copy of a pipe would hide from the other end that the program has closed it.
        let stdout = Some(files[1].try_clone()?).filter(super::sys::is_on_disk);
        let written = stdout.as_ref().map(File::try_clone).transpose()?;

        let state = Arc::new(State::default());
        let tree = Tree::start(process, &limits, self.alarm.clone(), state.clone())
            .with_context(|| format!("cannot start {}", command.words[0]))?;
        let (started, scratch) = (Instant::now(), self.scratch.clone());
        let (owner, shared) = (thread::current(), state.clone());
        let thread = thread::Builder::new().spawn(move || {
            let watchdog =
                Watchdog { started, limits, stdout, scratch: &scratch, seclusion: Seclusion::None };
            let outcome = watchdog.watch(tree);
            let rewritten = written.as_ref().map_or(Ok(()), line_ends::rewrite);
            shared.has_ended.store(true, SeqCst);
            owner.unpark();
            rewritten.and(outcome)
        })?;
        self.run.replace(Some(Run { state, thread }));
        Ok(())
    }

    /// Ends the program. It means nothing if that has just ended by itself.
    pub fn dismiss(&self) {
        if let Some(run) = &*self.run.borrow() {
            run.state.dismissal.ring();
        }
    }

    pub fn finish(&self) -> Result<Outcome> {
        let run = self.run.take().context("no program is running")?;
        let outcome = run.thread.join().expect("the watchdog does not panic")?;
        Ok(Outcome { stderr: outcome.stderr.replace("\r\n", "\n"), ..outcome })
    }

    pub fn activity(&self) -> Activity {
        let is_asleep =
            self.run.borrow().as_ref().is_some_and(|run| run.state.is_asleep.load(SeqCst));
        if is_asleep { Activity::Waiting } else { Activity::Busy }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.run.borrow().as_ref().is_none_or(|run| run.state.has_ended.load(SeqCst))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.dismiss();
        _ = self.finish();
    }
}
