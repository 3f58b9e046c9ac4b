//! Starts programs by POSIX's means alone, each in a process group of its own and with no sandbox.
//!
//! Orphans go to `init` here. They are known by their group, by having been seen in a sample, or by
//! working in the scratch folder.

use std::fs::File;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{io, thread};

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use super::kernel;
use super::pipes::{poll_for, readable};
use super::sys::{self, Child, Launch};
use super::tree::Process;
use crate::process::{Sandbox, Seclusion, Usage};
use crate::system::SAMPLE_PERIOD;
use crate::system::plain::NO_SANDBOX;
pub use crate::system::plain::{Core, inherited_path, nameless};

pub fn prepare_nursery() {}

pub struct Launcher;

impl Launcher {
    pub fn new(sandbox: Option<Sandbox>, _scratch: &Path) -> Result<(Launcher, Option<String>)> {
        Ok((Launcher, sandbox.map(|_| NO_SANDBOX.into())))
    }

    pub fn seclusion(&self) -> Seclusion {
        Seclusion::None
    }

    pub fn prepare(
        &mut self,
        _: &[PathBuf],
        _: &[OwnedFd],
    ) -> Result<fn(&Launch) -> io::Result<Child>> {
        Ok(spawn)
    }

    pub fn note_run(&mut self, _: &Usage) {}
}

fn spawn(launch: &Launch) -> io::Result<Child> {
    let stream = |number: usize| launch.files[number].try_clone_to_owned();
    let mut command = Command::new(&launch.words[0]);
    command.args(&launch.words[1..]).env_clear().envs(&launch.environment);
    command.stdin(stream(0)?).stdout(stream(1)?).stderr(stream(2)?);
    sys::limit_on_start(command.current_dir(launch.folder).process_group(0), launch.rlimits);
    let pid = Pid::from_child(&command.spawn()?);

    let (ended, held_until_then) = io::pipe()?;
    thread::Builder::new().spawn(move || {
        // It is left to be reaped, which keeps its id from being reused.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        // macOS also returns for a process that has only stopped.
        while waitid(WaitId::Pid(pid), options)
            .is_ok_and(|status| status.is_some_and(|status| status.stopped()))
        {
            thread::sleep(SAMPLE_PERIOD);
        }
        drop(held_until_then);
    })?;
    Ok(Child { pid, ended: ended.into(), is_only_a_parent: false })
}

pub fn orphans_elsewhere(group: Pid, last_seen: &[Process]) -> Vec<Pid> {
    let in_group = kernel::all_processes().into_iter().filter(|&pid| sys::is_in_group(pid, group));
    in_group.chain(last_seen.iter().map(|process| process.pid)).collect()
}

/// For when the group has been killed. Until `stderr` is closed, something is still alive.
pub fn end_orphans_elsewhere(last_seen: &[Process], stderr: &File, scratch: &Path) {
    last_seen.iter().for_each(|process| _ = kill_process(process.pid, Signal::KILL));
    // Bounded, since what holds it may be out of our sight.
    for _ in 0..200 {
        let mut request = [readable(stderr.as_fd())];
        if poll_for(&mut request, Duration::ZERO).is_err()
            || request[0].revents().contains(PollFlags::HUP)
        {
            return;
        }
        let scratch = dunce::canonicalize(scratch).unwrap_or(scratch.into());
        for pid in kernel::all_processes() {
            if kernel::current_folder(pid).is_some_and(|folder| folder.starts_with(&scratch)) {
                _ = kill_process(pid, Signal::KILL);
            }
        }
        thread::sleep(Duration::from_millis(1));
    }
}
