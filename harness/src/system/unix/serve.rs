//! The life of a supervisor process: set up once, then start one program after another.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use rustix::fs::OFlags;
use rustix::process::{Resource, Rlimit, getpid, getrlimit};
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::child::{Tally, Tree};
use super::kernel;
use super::launcher::Launcher;
use super::sys::Launch;
use crate::process::{Command, Limits, Outcome, Sandbox, Seclusion};
use crate::system::watchdog::Watchdog;

/// The first message to a supervisor. It comes with the alarm that cancels its programs.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub scratch: PathBuf,
    pub sandbox: Option<Sandbox>,
}

/// The answer to [`Setup`].
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub pid: i32,
    /// Says how the sandbox falls short.
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Comes with standard input, standard output and then the attachments.
    Run(Box<Command>, Limits),
    Dismiss,
}

/// A failure to set up or start travels apart from the outcome, so it is never the program's.
pub type Reply<T> = Result<T, String>;

struct Server<'a> {
    channel: Channel,
    alarm: OwnedFd,
    scratch: &'a Path,
    launcher: Launcher,
}

pub fn serve(socket: OwnedFd) {
    let channel = Channel::from(socket);
    let Ok((Setup { scratch, sandbox }, mut files)) = channel.receive() else { return };
    let Some(alarm) = files.pop() else { return };
    // One byte rather than none: that also keeps a crash from the system's core dump handler.
    _ = rustix::process::setrlimit(Resource::Core, fixed(Resource::Core, 1));
    match Launcher::new(sandbox, &scratch) {
        Ok((launcher, note)) => {
            reply(&channel, Ok(Greeting { pid: getpid().as_raw_pid(), note }));
            Server { channel, alarm, scratch: &scratch, launcher }.run_each();
        }
        Err(error) => reply::<Greeting>(&channel, Err(error)),
    }
    // Still there only if the harness was killed.
    _ = fs::remove_dir_all(&scratch);
}

/// If the harness has gone, the next request says so.
fn reply<T: Serialize>(channel: &Channel, result: Result<T>) {
    _ = channel.send(&result.map_err(|error| format!("{error:#}")), &[]);
}

impl Server<'_> {
    fn run_each(&mut self) {
        while let Ok((request, files)) = self.channel.receive() {
            if let Request::Run(command, limits) = request {
                let finished = self.run(&command, limits, files);
                let usage = finished.as_ref().map(|done| done.usage).unwrap_or_default();
                reply(&self.channel, finished);
                self.launcher.note_run(&usage);
            }
        }
    }

    fn run(
        &mut self,
        command: &Command,
        limits: Limits,
        mut files: Vec<OwnedFd>,
    ) -> Result<Outcome> {
        anyhow::ensure!(files.len() >= 2, "too many files are open");
        let spawn = self.launcher.prepare(&command.readable, &files)?;
        let (stderr, stderr_end) = std::io::pipe()?;
        rustix::fs::fcntl_setfl(&stderr, OFlags::NONBLOCK)?;
        let mut descriptors: Vec<BorrowedFd> = files.iter().map(AsFd::as_fd).collect();
        descriptors.insert(2, stderr_end.as_fd());
        let launch = Launch {
            words: &command.words,
            environment: self.environment(command),
            folder: command.unconfined_in.as_deref().unwrap_or(self.scratch),
            files: &descriptors,
            rlimits: rlimits(&limits),
        };

        let started = Instant::now();
        let child = spawn(&launch).with_context(|| format!("cannot start {}", command.words[0]))?;
        // Our copy of a pipe would hide from the other end that the program has closed it.
        let stdout = Some(File::from(files.swap_remove(1)));
        let stdout = stdout.filter(|file| file.metadata().is_ok_and(|file| file.is_file()));
        drop(files);

        let (alarms, scratch) = ([self.alarm.as_fd(), self.channel.as_fd()], self.scratch);
        let watchdog =
            Watchdog { started, limits, stdout, scratch, seclusion: self.launcher.seclusion() };
        Ok(watchdog.watch(Tree {
            child,
            stderr: OwnedFd::from(stderr).into(),
            stderr_end,
            scratch,
            alarms,
            tally: Tally::keeping(limits.stderr),
        })?)
    }

    fn environment(&self, command: &Command) -> BTreeMap<OsString, OsString> {
        let mut variables: BTreeMap<OsString, OsString> =
            if self.launcher.seclusion() == Seclusion::Sandboxed {
                let fixed = [
                    ("PATH", "/usr/local/bin:/usr/bin:/bin"),
                    ("LANG", "C.UTF-8"),
                    ("USER", "judge"),
                    ("LOGNAME", "judge"),
                ];
                let fixed = fixed.map(|(name, value)| (name, Path::new(value)));
                let all = fixed.into_iter().chain([("HOME", self.scratch)]);
                all.map(|(name, value)| (name.into(), value.into())).collect()
            } else {
                env::vars_os().collect()
            };
        variables.insert("TMPDIR".into(), self.scratch.into());
        variables
            .extend(command.environment.iter().map(|(name, value)| (name.into(), value.into())));
        variables
    }
}

fn rlimits(limits: &Limits) -> [(Resource, Rlimit); 3] {
    let stack = limits.stack.min(kernel::largest_stack()).0;
    // Some solutions raise the stack limit themselves, so the ceiling stays.
    let stack =
        Rlimit { current: fixed(Resource::Stack, stack).current, ..getrlimit(Resource::Stack) };
    // This counts all the user's tasks and not root's, so it is only a backstop between samples.
    let tasks = kernel::task_count() + 4 * limits.tasks as u64;
    [
        (Resource::Stack, stack),
        // One byte over, so that a file at exactly the limit can be told from one cut short.
        (Resource::Fsize, fixed(Resource::Fsize, limits.output.0 + 1)),
        (Resource::Nproc, fixed(Resource::Nproc, tasks)),
    ]
}

/// A limit that the program cannot raise, as near to `value` as we are allowed to set.
fn fixed(resource: Resource, value: u64) -> Rlimit {
    let value = Some(value.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    Rlimit { current: value, maximum: value }
}
