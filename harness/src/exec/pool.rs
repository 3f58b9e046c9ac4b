//! The harness's side of its supervisors.

use std::env;
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::process::Pid;
use serde::de::DeserializeOwned;

use super::affinity::{Core, Tether};
use super::channel::Channel;
use super::supervisor::{Greeting, Reply, Request, Setup};
use super::{Blob, Cancel, Invocation, Outcome, Sandbox, Scratch, ceilings, nursery};

/// Runs programs from any number of threads, starting supervisors as they are needed.
pub struct Pool {
    sandbox: Option<Sandbox>,
    cancel: Arc<Cancel>,
    temporary: PathBuf,
    /// Supervisors whose greeting has not been read.
    ordered: Mutex<Vec<(Scratch, Channel)>>,
    resting: Mutex<Vec<Runner>>,
    gaps: OnceLock<Vec<String>>,
}

impl Pool {
    pub fn new(sandbox: Option<Sandbox>, cancel: Arc<Cancel>) -> Result<Pool> {
        let temporary = std::path::absolute(env::temp_dir())?;
        Scratch::sweep(&temporary);
        let (ordered, resting, gaps) = Default::default();
        Ok(Pool { sandbox, cancel, temporary, ordered, resting, gaps })
    }

    /// Has some supervisors set themselves up while the caller does other things.
    pub fn warm_up(&self, count: usize) {
        // A failure comes again, and is reported, when one is needed.
        self.ordered
            .lock()
            .unwrap()
            .extend((0..count).flat_map(|_| self.order(self.sandbox.as_ref())));
    }

    pub fn is_confining(&self) -> bool {
        self.sandbox.is_some()
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// How the runs so far fell short of a real judge's: in the sandbox, or under the shell's limits.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        let gaps = self.gaps.get().filter(|gaps| !gaps.is_empty());
        let gaps = gaps.map(|gaps| {
            format!("on this kernel the sandbox does not confine {}", gaps.join(", nor "))
        });
        gaps.into_iter().chain(ceilings::note())
    }

    /// Runs a program on `input`, and returns how it went and what it printed.
    pub fn run(&self, invocation: &Invocation, input: &Blob) -> Result<(Outcome, Blob)> {
        let output = Blob::writable()?;
        let runner = self.start(invocation, input.reader()?.as_fd(), output.as_fd(), None)?;
        let (outcome, output) = (self.finish(runner, invocation)?, output.finished()?);
        if outcome.exit_code().is_some_and(|code| code != 0) {
            // The JVM says there why it cannot start.
            ceilings::check(&outcome, &invocation.limits, &crate::text::head(&output)?)?;
        }
        Ok((outcome, output))
    }

    pub(super) fn start(
        &self,
        invocation: &Invocation,
        stdin: BorrowedFd,
        stdout: BorrowedFd,
        core: Option<&Core>,
    ) -> Result<Runner> {
        self.cancel.check()?;
        let mut command = invocation.command.clone();
        command.words.extend_from_slice(&invocation.arguments);
        let mut runner =
            self.lease(self.sandbox.as_ref().filter(|_| command.unconfined_in.is_none()))?;
        for (name, original) in invocation.files_in {
            let copy = runner.scratch.path().join(name);
            fs_err::create_dir_all(crate::files::folder_of(&copy))?;
            fs_err::copy(original, copy)?;
        }
        runner.tether = core.map(|core| core.tether(Some(runner.pid)));
        let attachments = invocation.attachments.iter().map(AsFd::as_fd);
        let files: Vec<_> = [stdin, stdout].into_iter().chain(attachments).collect();
        runner.channel.send(&Request::Run(command, invocation.limits), &files).context(LOST)?;
        Ok(runner)
    }

    pub(super) fn finish(&self, mut runner: Runner, invocation: &Invocation) -> Result<Outcome> {
        let mut outcome: Outcome = receive(&runner.channel)?;
        self.cancel.check()?;
        if let Some(prefix) = &invocation.command.copy_prefix {
            outcome.stderr = outcome.stderr.replace(prefix, "");
        }
        let scratch = &runner.scratch;
        ensure!(
            !((outcome.left_files || outcome.exit_code() != Some(0)) && scratch.disk_is_full()),
            "the disk that holds {} is full: free some space, or set TMPDIR to another",
            self.temporary.display()
        );
        ceilings::check(&outcome, &invocation.limits, &outcome.stderr)?;
        if outcome.left_files {
            if let Some(path) = invocation.note.map(|name| scratch.path().join(name))
                && path.symlink_metadata().is_ok_and(|note| note.is_file())
            {
                outcome.note = end_of(File::open(path)?)?;
            }
            scratch
                .clear()
                .with_context(|| format!("cannot empty {}", scratch.path().display()))?;
        }
        runner.tether = None;
        self.resting.lock().unwrap().push(runner);
        Ok(outcome)
    }

    fn order(&self, sandbox: Option<&Sandbox>) -> Result<(Scratch, Channel)> {
        let channel = nursery::order_supervisor().context("cannot start a supervisor")?;
        let scratch = Scratch::new_in(&self.temporary)
            .context("cannot make a scratch folder: free some space, or set TMPDIR")?;
        let setup = Setup { scratch: scratch.path().into(), sandbox: sandbox.cloned() };
        channel.send(&setup, &self.cancel.alarms()).context(LOST)?;
        Ok((scratch, channel))
    }

    fn lease(&self, sandbox: Option<&Sandbox>) -> Result<Runner> {
        let sandboxed = sandbox.is_some();
        let mut resting = self.resting.lock().unwrap();
        if let Some(index) = resting.iter().rposition(|runner| runner.sandboxed == sandboxed) {
            return Ok(resting.swap_remove(index));
        }
        drop(resting);

        let ordered =
            (sandboxed == self.sandbox.is_some()).then(|| self.ordered.lock().unwrap().pop());
        let (scratch, channel) = ordered.flatten().map_or_else(|| self.order(sandbox), Ok)?;
        let Greeting { pid, gaps } = receive(&channel)?;
        if sandboxed {
            self.gaps.get_or_init(|| gaps);
        }
        Ok(Runner {
            tether: None,
            scratch,
            channel,
            pid: Pid::from_raw(pid).context(LOST)?,
            sandboxed,
        })
    }
}

const LOST: &str = "lost the supervisor process";

fn receive<T: DeserializeOwned>(channel: &Channel) -> Result<T> {
    let (reply, _) = channel.receive::<Reply<T>>().context(LOST)?;
    reply.map_err(|reason| anyhow!(reason))
}

fn end_of(mut file: File) -> Result<String> {
    const KEPT: u64 = 8 << 10;
    let start = file.metadata()?.len().saturating_sub(KEPT);
    std::io::Seek::seek(&mut file, std::io::SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// One supervisor. Dropping this ends it, and its program if one is running.
pub(super) struct Runner {
    /// First, so that it is dropped while the supervisor still lives.
    tether: Option<Tether>,
    scratch: Scratch,
    pub channel: Channel,
    pub pid: Pid,
    sandboxed: bool,
}

impl Runner {
    pub fn dismiss(&self) {
        _ = self.channel.send(&Request::Dismiss, &[]);
    }
}
