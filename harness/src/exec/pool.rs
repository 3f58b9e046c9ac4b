//! Runs programs from any number of threads, and keeps supervisors for reuse.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::available_parallelism;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::{Blob, Cancel, Files, Finished, Invocation, Scratch};
use crate::files;
use crate::process::{Sandbox, Seclusion};
use crate::system::{self, HOST, Supervisor, ceilings};
use crate::text::Room;

pub struct Pool {
    sandbox: Option<Sandbox>,
    cancel: Arc<Cancel>,
    temporary: PathBuf,
    resting: Mutex<Vec<Worker>>,
    sandbox_note: OnceLock<Option<String>>,
}

/// A supervisor, and the folder that its programs start in.
pub(super) struct Worker {
    /// Dropped first, so that no program is left in the folder.
    pub supervisor: Supervisor,
    scratch: Scratch,
    is_sandboxed: bool,
    is_ready: bool,
    /// The script that it keeps an interpreter for.
    warm_script: Option<String>,
}

impl Pool {
    pub fn new(sandbox: Option<Sandbox>, cancel: Arc<Cancel>) -> Result<Pool> {
        let temporary = std::path::absolute(env::temp_dir())?;
        Scratch::sweep(&temporary);
        Ok(Pool {
            sandbox,
            cancel,
            temporary,
            resting: Mutex::default(),
            sandbox_note: OnceLock::new(),
        })
    }

    /// Has some supervisors set themselves up while the caller does other things.
    pub fn warm_up(&self, count: usize) {
        // A failure comes again, and is reported, when one is needed.
        self.resting
            .lock()
            .unwrap()
            .extend((0..count).flat_map(|_| self.start_worker(self.is_confining())));
    }

    pub fn is_confining(&self) -> bool {
        self.sandbox.is_some()
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// How the runs so far fell short of a real judge's: in the sandbox, or under the shell's limits.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.sandbox_note.get().cloned().flatten().into_iter().chain(ceilings::note())
    }

    /// Runs a program on `input`. Also returns what it printed.
    pub fn run(&self, invocation: &Invocation, input: &Blob) -> Result<(Finished, Blob)> {
        let may_fork = HOST.forks_python && self.is_confining() && !invocation.starts_afresh;
        let script =
            invocation.command.python_script().filter(|(_, more)| may_fork && more.is_empty());
        let worker = self.lease(invocation, script.map(|(script, _)| script))?;
        let output = Blob::writable()?;
        worker.place_files(invocation)?;
        let copy = worker.copy_for_a_fork(input)?;
        // Rewound last, since it may be among those files.
        worker.start(invocation, copy.as_ref().unwrap_or(input).reader()?, output.file())?;
        let finished = self.finish(worker, invocation)?;
        let output = output.finished()?;
        if finished.outcome.exit_code().is_some_and(|code| code != 0) {
            // The JVM says there why it cannot start.
            ceilings::check(&finished.outcome, &invocation.limits, &output.head(Room::OUTPUT)?)?;
        }
        Ok((finished, output))
    }

    /// One that keeps an interpreter for `script` if there is one, and otherwise one that keeps none.
    pub(super) fn lease(&self, invocation: &Invocation, script: Option<&str>) -> Result<Worker> {
        self.cancel.check()?;
        let is_sandboxed = self.is_confining() && invocation.command.unconfined_in.is_none();
        let mut resting = self.resting.lock().unwrap();
        let suits = |worker: &Worker| worker.is_sandboxed == is_sandboxed;
        let latest = |script| {
            resting
                .iter()
                .rposition(|worker| suits(worker) && worker.warm_script.as_deref() == script)
        };
        // A generator, a validator, a reference and a solution each have one on every core.
        let are_enough = || resting.len() / 4 >= available_parallelism().map_or(1, usize::from);
        let longest_idle = || resting.iter().position(suits).filter(|_| are_enough());
        let found = latest(script).or_else(|| latest(None)).or_else(longest_idle);
        let found = found.map(|index| resting.remove(index));
        drop(resting);

        let mut worker = found.map_or_else(|| self.start_worker(is_sandboxed), Ok)?;
        if !worker.is_ready {
            let note = worker.supervisor.wait_until_ready()?;
            if is_sandboxed {
                _ = self.sandbox_note.set(note);
            }
        }
        Ok(Worker { is_ready: true, warm_script: script.map(String::from), ..worker })
    }

    fn start_worker(&self, is_sandboxed: bool) -> Result<Worker> {
        let scratch = Scratch::temporary()?;
        let sandbox = self.sandbox.as_ref().filter(|_| is_sandboxed);
        let supervisor = Supervisor::order(scratch.path(), sandbox, &self.cancel.alarm)?;
        Ok(Worker { scratch, supervisor, is_sandboxed, is_ready: false, warm_script: None })
    }

    pub(super) fn finish(&self, worker: Worker, invocation: &Invocation) -> Result<Finished> {
        let (mut outcome, scratch) = (worker.supervisor.finish()?, worker.scratch.path());
        self.cancel.check()?;
        let may_have_needed_space = outcome.left_files || outcome.exit_code() != Some(0);
        ensure!(
            !(may_have_needed_space && system::files::disk_is_full(scratch)),
            "the disk that holds {} is full: free some space, or set {} to another",
            self.temporary.display(),
            HOST.temporary_variable
        );
        ceilings::check(&outcome, &invocation.limits, &outcome.stderr)?;
        if let Some((copies, sources)) = &invocation.command.copy_prefix {
            outcome.stderr = outcome.stderr.replace(copies, sources);
            outcome.seclusion = outcome.seclusion.max(Seclusion::Copied);
        }
        let mut files = Files::new();
        let everything = invocation
            .keeps_every_file
            .then(|| WalkDir::new(scratch))
            .into_iter()
            .flatten()
            .flatten();
        for path in invocation
            .files_out
            .iter()
            .map(|name| scratch.join(name))
            .chain(everything.map(DirEntry::into_path))
        {
            // A link could lead to a file that the program may not read.
            if outcome.left_files && path.symlink_metadata().is_ok_and(|file| file.is_file()) {
                let copy = Blob::copy_of(fs_err::File::open(&path)?)?;
                system::files::end_lines_with_lf(copy.file())?;
                files.insert(path.strip_prefix(scratch)?.into(), copy.finished()?);
            }
        }
        if outcome.left_files {
            worker
                .scratch
                .clear()
                .with_context(|| format!("cannot empty {}", scratch.display()))?;
        }
        self.resting.lock().unwrap().push(worker);
        Ok(Finished { outcome, files })
    }
}

impl Worker {
    pub fn place_files(&self, invocation: &Invocation) -> Result<()> {
        for (name, contents) in &invocation.files_in {
            let path = self.scratch.path().join(name);
            fs_err::create_dir_all(files::folder_of(&path))?;
            contents.write_to(fs_err::File::create(path)?)?;
        }
        Ok(())
    }

    /// A fork's sandbox was made before its files were known, and so admits only those in memory.
    fn copy_for_a_fork(&self, blob: &Blob) -> io::Result<Option<Blob>> {
        if self.warm_script.is_some() { blob.off_disk() } else { Ok(None) }
    }

    pub fn start(&self, invocation: &Invocation, stdin: &File, stdout: &File) -> Result<()> {
        let mut command = invocation.command.clone();
        command.words.splice(..0, invocation.launcher.iter().map(|&word| word.into()));
        command.words.extend_from_slice(&invocation.arguments);
        command.may_fork = self.warm_script.is_some();
        let copies = invocation.attachments.iter().map(|blob| self.copy_for_a_fork(blob));
        let copies = copies.collect::<io::Result<Vec<_>>>()?;
        let attachments = (copies.iter().zip(&invocation.attachments))
            .map(|(copy, blob)| copy.as_ref().unwrap_or(blob).file());
        let files: Vec<_> = [stdin, stdout].into_iter().chain(attachments).collect();
        self.supervisor.start(command, invocation.limits, &files)
    }
}
