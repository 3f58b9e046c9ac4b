//! The harness's side of a supervisor.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use rustix::process::Pid;
use serde::de::DeserializeOwned;

use super::channel::Channel;
use super::serve::{Greeting, Reply, Request, Setup};
use super::{Alarm, nursery, tree};
use crate::process::{Command, Limits, Outcome, Sandbox};
use crate::system::Activity;

const LOST: &str = "lost the supervisor process";

/// Runs one program at a time. Dropping this ends it, and its program if one is running.
pub struct Supervisor {
    channel: Channel,
    /// Known once it is ready.
    pub(in crate::system) pid: Option<Pid>,
}

impl Supervisor {
    /// Returns at once, while it sets itself up. Its programs start in `scratch`.
    pub fn order(scratch: &Path, sandbox: Option<&Sandbox>, alarm: &Alarm) -> Result<Supervisor> {
        let channel = nursery::order_supervisor().context("cannot start a supervisor")?;
        let setup = Setup { scratch: scratch.into(), sandbox: sandbox.cloned() };
        channel.send(&setup, &[alarm.as_fd()]).context(LOST)?;
        Ok(Supervisor { channel, pid: None })
    }

    /// Call this once, before it runs anything. Returns a note if the sandbox is not whole.
    pub fn wait_until_ready(&mut self) -> Result<Option<String>> {
        let Greeting { pid, note } = self.receive()?;
        self.pid = Pid::from_raw(pid);
        Ok(note)
    }

    /// `files` are standard input, standard output, and those for `inherited_path`.
    pub fn start(&self, command: Command, limits: Limits, files: &[&File]) -> Result<()> {
        let files: Vec<_> = files.iter().map(|file| file.as_fd()).collect();
        self.channel.send(&Request::Run(command.into(), limits), &files).context(LOST)
    }

    /// Ends the program. It means nothing if that has just ended by itself.
    pub fn dismiss(&self) {
        _ = self.channel.send(&Request::Dismiss, &[]);
    }

    pub fn finish(&self) -> Result<Outcome> {
        self.receive()
    }

    pub fn activity(&self) -> Activity {
        self.pid.map_or(Activity::Busy, tree::activity)
    }

    fn receive<T: DeserializeOwned>(&self) -> Result<T> {
        let (reply, _) = self.channel.receive::<Reply<T>>().context(LOST)?;
        reply.map_err(|reason| anyhow!(reason))
    }
}

/// Becomes readable when its program has ended.
impl AsFd for Supervisor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.channel.as_fd()
    }
}
