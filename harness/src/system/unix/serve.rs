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
use super::sys::{Child, Launch};
use super::warm::{Fork, Interpreter, Script};
use crate::process::{Command, Limits, Outcome, Sandbox, Seclusion};
use crate::system::watchdog::Watchdog;
use crate::units::ByteSize;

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
    /// The last script to be forked, with its interpreter unless that declined.
    warm: Option<(Script, Option<Interpreter>)>,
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
            Server { channel, alarm, scratch: &scratch, launcher, warm: None }.run_each();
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
        let arguments_of_a_fork = self.ready_interpreter(command, &limits)?;
        let (stderr, stderr_end) = std::io::pipe()?;
        rustix::fs::fcntl_setfl(&stderr, OFlags::NONBLOCK)?;
        let mut descriptors: Vec<BorrowedFd> = files.iter().map(AsFd::as_fd).collect();
        descriptors.insert(2, stderr_end.as_fd());

        let (child, started) = match (&self.warm, arguments_of_a_fork) {
            (Some((_, Some(interpreter))), Some(arguments)) => {
                (interpreter.fork(arguments, largest_file(&limits), &descriptors)?, Instant::now())
            }
            _ => self.spawn(command, &limits, &files, &descriptors)?,
        };
        // Our copy of a pipe would hide from the other end that the program has closed it.
        let stdout = Some(File::from(files.swap_remove(1)));
        let stdout = stdout.filter(|file| file.metadata().is_ok_and(|file| file.is_file()));
        drop(files);

        let (alarms, scratch) = ([self.alarm.as_fd(), self.channel.as_fd()], self.scratch);
        let watchdog =
            Watchdog { started, limits, stdout, scratch, seclusion: self.launcher.seclusion() };
        let (stderr, tally) = (OwnedFd::from(stderr).into(), Tally::keeping(limits.stderr));
        let tree = Tree { child, stderr, stderr_end, scratch, alarms, tally };
        Ok(match &mut self.warm {
            Some((_, Some(interpreter))) => watchdog.watch(Fork { tree, interpreter })?,
            _ => watchdog.watch(tree)?,
        })
    }

    /// The program may open again what it is `given`. Also returns when it started.
    fn spawn(
        &mut self,
        command: &Command,
        limits: &Limits,
        given: &[OwnedFd],
        descriptors: &[BorrowedFd],
    ) -> Result<(Child, Instant)> {
        let spawn = self.launcher.prepare(&command.readable, given)?;
        let launch = Launch {
            words: &command.words,
            environment: self.environment(command),
            folder: command.unconfined_in.as_deref().unwrap_or(self.scratch),
            files: descriptors,
            rlimits: rlimits(limits),
        };
        let started = Instant::now();
        let child = spawn(&launch).with_context(|| format!("cannot start {}", command.words[0]))?;
        Ok((child, started))
    }

    /// Leaves an interpreter standing by only if it is one for `command`, whose arguments it returns.
    fn ready_interpreter<'c>(
        &mut self,
        command: &'c Command,
        limits: &Limits,
    ) -> Result<Option<&'c [String]>> {
        let may_fork = command.may_fork && self.launcher.seclusion() == Seclusion::Sandboxed;
        let Some((script, arguments)) = may_fork.then(|| Script::of(command, limits)).flatten()
        else {
            self.warm = None;
            return Ok(None);
        };
        self.warm.take_if(|(last, interpreter)| {
            *last != script || interpreter.as_ref().is_some_and(|it| !it.is_alive())
        });
        if self.warm.is_none() {
            let (channel, socket) = Channel::pair()?;
            let nothing = File::options().read(true).write(true).open("/dev/null")?;
            // Python asks once whether each stream can seek, and a fork's stderr is a pipe.
            let (_unread, stderr) = std::io::pipe()?;
            let descriptors = [nothing.as_fd(), nothing.as_fd(), stderr.as_fd(), socket.as_fd()];
            // Each fork lowers this for itself.
            let limits = Limits { output: ByteSize(i64::MAX as u64 - 1), ..*limits };
            let standing_by = Command { words: script.standing_by(), ..script.command.clone() };
            let (process, _) = self.spawn(&standing_by, &limits, &[], &descriptors)?;
            drop(socket);
            self.warm = Some((script, Interpreter::once_ready(process, channel)));
        }
        Ok(Some(arguments))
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
        (Resource::Fsize, fixed(Resource::Fsize, largest_file(limits))),
        (Resource::Nproc, fixed(Resource::Nproc, tasks)),
    ]
}

/// One byte over, so that a file at exactly the limit can be told from one cut short.
fn largest_file(limits: &Limits) -> u64 {
    (limits.output.0 + 1).min(getrlimit(Resource::Fsize).maximum.unwrap_or(u64::MAX))
}

/// A limit that the program cannot raise, as near to `value` as we are allowed to set.
fn fixed(resource: Resource, value: u64) -> Rlimit {
    let value = Some(value.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    Rlimit { current: value, maximum: value }
}
