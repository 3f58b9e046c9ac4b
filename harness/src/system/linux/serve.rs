//! The life of a supervisor process: set up once, then start one program after another.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use rustix::fs::OFlags;
use rustix::pipe::PipeFlags;
use rustix::process::{Resource, Rlimit, getpid, getrlimit};
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::child::{Tally, Tree};
use super::footprint::Footprint;
use super::sandbox::Confinement;
use super::sys::{self, Launch};
use crate::process::{Command, Limits, Outcome, Sandbox};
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
    /// What this kernel cannot confine.
    pub gaps: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Comes with standard input, standard output and then the attachments.
    Run(Command, Limits),

    Dismiss,
}

/// A failure to set up or start travels apart from the outcome, so it is never the program's.
pub type Reply<T> = Result<T, String>;

struct Server {
    channel: Channel,
    alarm: OwnedFd,
    scratch: PathBuf,
    confinement: Option<Confinement>,
}

pub fn serve(socket: OwnedFd) {
    let channel = Channel::from(socket);
    let Ok((Setup { scratch, sandbox }, mut files)) = channel.receive() else { return };
    let Some(alarm) = files.pop() else { return };
    let mut supervisor = Server { channel, alarm, scratch, confinement: None };
    let greeting = supervisor.set_up(sandbox);
    let is_set_up = greeting.is_ok();
    if supervisor.reply(greeting) && is_set_up {
        let mut footprint = Footprint::default();
        while let Ok((request, files)) = supervisor.channel.receive() {
            if let Request::Run(command, limits) = request {
                footprint.shed_if_grown();
                let finished = supervisor.run(&command, limits, files);
                let usage = finished.as_ref().map(|done| done.usage).unwrap_or_default();
                supervisor.reply(finished);
                footprint.note_run(&usage);
            }
        }
    }
    // Still there only if the harness was killed.
    _ = fs::remove_dir_all(&supervisor.scratch);
}

impl Server {
    fn set_up(&mut self, sandbox: Option<Sandbox>) -> Result<Greeting> {
        rustix::process::set_child_subreaper(Some(getpid()))?;
        // One byte rather than none: that also keeps a crash from the system's core dump handler.
        rustix::process::setrlimit(Resource::Core, fixed(Resource::Core, 1))?;
        let mut gaps = Vec::new();
        if let Some(sandbox) = sandbox {
            let confinement = Confinement::enter(sandbox, &self.scratch, &mut gaps);
            self.confinement = Some(confinement.context("cannot set up the sandbox")?);
        }
        Ok(Greeting { pid: getpid().as_raw_pid(), gaps })
    }

    fn reply(&self, result: Result<impl Serialize>) -> bool {
        self.channel.send(&result.map_err(|error| format!("{error:#}")), &[]).is_ok()
    }

    fn run(
        &mut self,
        command: &Command,
        limits: Limits,
        mut files: Vec<OwnedFd>,
    ) -> Result<Outcome> {
        anyhow::ensure!(files.len() >= 2, "too many files are open");
        let ruleset = match &mut self.confinement {
            Some(confinement) => confinement.files.ruleset(&command.readable, &files)?,
            None => None,
        };
        let (stderr, stderr_end) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::fs::fcntl_setfl(&stderr, OFlags::NONBLOCK)?;
        let mut descriptors: Vec<BorrowedFd> = files.iter().map(AsFd::as_fd).collect();
        descriptors.insert(2, stderr_end.as_fd());
        let folder = command.unconfined_in.as_ref().unwrap_or(&self.scratch);
        let words = command.words.iter().map(|word| CString::new(word.as_str()));
        let launch = Launch {
            words: &words.collect::<Result<Vec<_>, _>>()?,
            environment: &self.environment(command)?,
            folder: &CString::new(folder.as_os_str().as_bytes())?,
            files: &descriptors,
            rlimits: &rlimits(&limits),
            landlock_ruleset: ruleset.as_ref().map(AsFd::as_fd),
            group_key: self.confinement.as_ref().map_or(0, |confinement| confinement.group_key),
        };

        let started = Instant::now();
        let child =
            sys::spawn(&launch).with_context(|| format!("cannot start {}", command.words[0]))?;
        // Our copy of a pipe would hide from the other end that the program has closed it.
        let stdout = Some(File::from(files.swap_remove(1)));
        let stdout = stdout.filter(|file| file.metadata().is_ok_and(|file| file.is_file()));
        drop(files);

        let (alarms, scratch) =
            ([self.alarm.as_fd(), self.channel.as_fd()], self.scratch.as_path());
        let watchdog =
            Watchdog { started, limits, stdout, scratch, sandboxed: self.confinement.is_some() };
        Ok(watchdog.watch(Tree {
            child,
            stderr: stderr.into(),
            scratch,
            alarms,
            tally: Tally::default(),
        })?)
    }

    fn environment(&self, command: &Command) -> Result<Vec<CString>> {
        let mut variables: BTreeMap<OsString, OsString> = if self.confinement.is_some() {
            let fixed = [
                ("PATH", "/usr/local/bin:/usr/bin:/bin"),
                ("LANG", "C.UTF-8"),
                ("USER", "judge"),
                ("LOGNAME", "judge"),
            ];
            let fixed = fixed.map(|(name, value)| (name, Path::new(value)));
            let all = fixed.into_iter().chain([("HOME", self.scratch.as_path())]);
            all.map(|(name, value)| (name.into(), value.into())).collect()
        } else {
            env::vars_os().collect()
        };
        variables.insert("TMPDIR".into(), self.scratch.clone().into());
        variables
            .extend(command.environment.iter().map(|(name, value)| (name.into(), value.into())));
        let entry = |(name, value): (OsString, OsString)| {
            Ok(CString::new([name.into_vec(), value.into_vec()].join(&b'='))?)
        };
        variables.into_iter().map(entry).collect()
    }
}

fn rlimits(limits: &Limits) -> [(Resource, Rlimit); 3] {
    let system = rustix::system::sysinfo();
    // Each new thread reserves this much too, and the kernel refuses more than the machine has.
    let stack = limits.stack.0.min(system.totalram * u64::from(system.mem_unit) / 2);
    // Some solutions raise the stack limit themselves, so the ceiling stays.
    let stack =
        Rlimit { current: fixed(Resource::Stack, stack).current, ..getrlimit(Resource::Stack) };
    // This counts all the user's tasks and not root's, so it is only a backstop between samples.
    let tasks = u64::from(system.procs) + 4 * limits.tasks as u64;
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
