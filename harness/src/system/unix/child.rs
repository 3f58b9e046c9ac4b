//! Measures and ends a running program, with all that it has started. This runs in a supervisor.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use super::kernel::Parentage;
use super::launcher;
use super::pipes::{poll_for, readable};
use super::sys::{self, Child, Reaped, Wait};
use super::tree::{self, Process};
use crate::process::Ending;
use crate::system::watchdog::{Excerpt, Running, SAMPLE_PERIOD, Sample, Wake};
use crate::units::ByteSize;

pub struct Tree<'a> {
    pub child: Child,
    /// The read end of a pipe, which does not block.
    pub stderr: File,
    /// Held until the end, or the read end would always be ready once the program closed it.
    pub stderr_end: io::PipeWriter,
    pub scratch: &'a Path,
    /// When either is readable, the result is no longer wanted.
    pub alarms: [BorrowedFd<'a>; 2],
    pub tally: Tally,
}

#[derive(Default)]
pub struct Tally {
    alive: Vec<Process>,
    reaped_cpu: Duration,
    /// The last reading of each process. It keeps the time of children that nobody waits for.
    sampled_cpu: HashMap<Pid, Duration>,
    /// A period for each disowned process that a sample finds at work.
    disowned_cpu: Duration,
    peak_memory: ByteSize,
    last_shared_size: ByteSize,
    stderr: Excerpt,
}

impl Tally {
    pub fn keeping(stderr: ByteSize) -> Tally {
        Tally { stderr: Excerpt::keeping(stderr), ..Tally::default() }
    }

    pub fn add(&mut self, reaped: &Reaped) {
        self.reaped_cpu += reaped.cpu;
        self.peak_memory = self.peak_memory.max(reaped.peak_memory);
    }

    fn look_at(&mut self, alive: Vec<Process>) -> Sample {
        self.sampled_cpu.extend(alive.iter().map(|process| (process.pid, process.own_cpu)));
        let is_disowned = |child: &&Process| {
            alive.iter().any(|parent| parent.disowns_children && parent.pid == child.parent)
        };
        self.disowned_cpu += SAMPLE_PERIOD
            * alive.iter().filter(|process| process.runnable).filter(is_disowned).count() as u32;
        let mut size = ByteSize(alive.iter().map(|process| process.resident.0).sum());
        if alive.len() > 1 && size > self.peak_memory {
            // Pages shared after a fork count once. A `vfork` child shows all its parent's pages
            // for an instant, so a size must hold for two samples.
            let shares = alive.iter().map(|one| one.proportional_size().unwrap_or(one.resident).0);
            let shared = ByteSize(shares.sum());
            size = shared.min(std::mem::replace(&mut self.last_shared_size, shared));
        } else {
            self.last_shared_size = size;
        }
        (self.peak_memory, self.alive) = (self.peak_memory.max(size), alive);

        let live_cpu =
            self.alive.iter().map(|process| process.own_cpu + process.reaped_children_cpu);
        Sample {
            cpu: (self.reaped_cpu + live_cpu.sum())
                .max(self.sampled_cpu.values().sum())
                .max(self.disowned_cpu),
            peak_memory: self.peak_memory,
            tasks: self.alive.iter().map(|process| process.threads).sum(),
            is_runnable: self.alive.iter().any(|process| process.runnable),
            hidden_space: ByteSize(0),
        }
    }
}

impl Running for Tree<'_> {
    fn wait(&mut self, timeout: Duration) -> io::Result<Wake> {
        let mut requests =
            [self.child.ended.as_fd(), self.stderr.as_fd(), self.alarms[0], self.alarms[1]]
                .map(readable);
        poll_for(&mut requests, timeout)?;
        Ok(match requests.map(|request| !request.revents().is_empty()) {
            [true, ..] => Wake::Ended,
            [.., true, _] | [.., true] => Wake::Dismissed,
            [_, true, ..] => {
                self.tally.stderr.read_from(&self.stderr);
                Wake::StillRunning
            }
            _ => Wake::StillRunning,
        })
    }

    fn sample(&mut self, most_tasks: usize) -> Sample {
        let elsewhere = launcher::orphans_elsewhere(self.child.pid, &self.tally.alive);
        let mut alive = tree::descendants(getpid(), elsewhere, most_tasks);
        alive.retain(|process| {
            let is_orphan = process.parent == getpid() && process.pid != self.child.pid;
            if is_orphan && let Ok(Some(reaped)) = sys::reap(Some(process.pid), Wait::No) {
                self.tally.add(&reaped);
                return false;
            }
            !(self.child.is_only_a_parent && process.pid == self.child.pid)
        });
        let device = self.scratch.metadata().map_or(0, |folder| folder.dev());
        let hidden = alive.iter().map(|process| process.deleted_files_size(device)).max();
        Sample { hidden_space: ByteSize(hidden.unwrap_or(0)), ..self.tally.look_at(alive) }
    }

    fn stack_size(&self) -> ByteSize {
        self.tally.alive.iter().filter_map(Process::stack_size).max().unwrap_or_default()
    }

    fn end(mut self) -> io::Result<(Ending, Sample, Excerpt)> {
        let main = kill_everything(&self.child, |reaped| self.tally.add(reaped))?;
        if !self.child.is_only_a_parent {
            self.tally.add(&main);
        }
        Ok(self.sum_up(main.ending))
    }
}

impl Tree<'_> {
    /// For when none of our own children belongs to the program any more.
    pub fn sum_up(self, ending: Ending) -> (Ending, Sample, Excerpt) {
        let Tree { child, stderr, stderr_end, scratch, mut tally, .. } = self;
        drop(stderr_end);
        tally.alive.retain(|process| process.pid != child.pid);
        launcher::end_orphans_elsewhere(&tally.alive, &stderr, scratch);
        while tally.stderr.read_from(&stderr) {}
        (ending, tally.look_at(Vec::new()), tally.stderr)
    }
}

/// Kills and collects `child`, which it returns, and all our other children, which it reports.
/// They get signals only before they are reaped, so no id can have been reused.
pub fn kill_everything(child: &Child, mut report: impl FnMut(&Reaped)) -> io::Result<Reaped> {
    // In the sandbox no process can leave the group, and this one call ends them all.
    _ = kill_process_group(child.pid, Signal::KILL);
    _ = kill_process(child.pid, Signal::KILL);
    let main = sys::reap(Some(child.pid), Wait::UntilItEnds)?.expect("we waited for it");

    while let Ok(reaped) = sys::reap(None, Wait::No) {
        if let Some(reaped) = reaped {
            report(&reaped);
            continue;
        }
        let orphans = Parentage::now().children(getpid());
        orphans.iter().for_each(|&orphan| _ = kill_process(orphan, Signal::KILL));
        for orphan in orphans {
            sys::reap(Some(orphan), Wait::UntilItEnds)?.inspect(&mut report);
        }
    }
    Ok(main)
}
