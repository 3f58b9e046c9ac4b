//! Follows one running program to its end, and measures it. This runs in a supervisor.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use super::sys::{self, Child, Reaped, Wait};
use super::tree::{self, Process};
use super::{Ending, Limits, Outcome, Stop, Usage, scratch};
use crate::units::ByteSize;

/// How often a program is looked at. One that ends sooner costs no sample at all.
pub const SAMPLE_PERIOD: Duration = Duration::from_millis(10);

pub struct Watchdog<'a> {
    pub child: Child,
    pub started: Instant,
    pub limits: Limits,
    /// Absent when it is a pipe.
    pub stdout: Option<File>,
    /// The read end of a pipe, which does not block.
    pub stderr: File,
    pub scratch: &'a Path,
    /// When one of these is readable, the result is no longer wanted.
    pub alarms: Vec<BorrowedFd<'a>>,
}

#[derive(Default)]
struct Tally {
    reaped_cpu: Duration,
    /// The last reading of each process. It keeps the time of children that nobody waits for.
    sampled_cpu: HashMap<Pid, Duration>,
    idle: Duration,
    peak_memory: ByteSize,
    last_shared_size: ByteSize,
    stderr: Excerpt,
}

impl Tally {
    fn add(&mut self, reaped: &Reaped) {
        self.reaped_cpu += reaped.cpu;
        self.peak_memory = self.peak_memory.max(reaped.peak_memory);
    }

    fn cpu(&self, alive: &[Process]) -> Duration {
        let alive = alive.iter().map(|process| process.own_cpu + process.reaped_children_cpu);
        (self.reaped_cpu + alive.sum()).max(self.sampled_cpu.values().sum())
    }

    fn note_memory(&mut self, alive: &[Process]) {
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
        self.peak_memory = self.peak_memory.max(size);
    }
}

impl Watchdog<'_> {
    /// Returns when the program and everything that it started are dead.
    pub fn watch(self) -> io::Result<Outcome> {
        let mut tally = Tally::default();
        let stop = self.wait(&mut tally);
        let wall = self.started.elapsed();
        let ending = self.end_tree(&mut tally)?;
        while tally.stderr.read_from(&self.stderr) {}

        let left_files = self.scratch.read_dir()?.next().is_some();
        let stop = stop?
            .or_else(|| self.too_much_output())
            .or_else(|| left_files.then(|| self.too_many_files(&[]))?)
            .or((ending == Ending::Signalled(libc::SIGXFSZ)).then_some(Stop::Files));
        let usage = Usage { cpu: tally.cpu(&[]), wall, memory: tally.peak_memory };
        let (stderr, note) = (tally.stderr.into_text(), String::new());
        Ok(Outcome { ending, stop, usage, stderr, note, left_files, sandboxed: false })
    }

    fn wait(&self, tally: &mut Tally) -> io::Result<Option<Stop>> {
        let watched = [self.child.pidfd.as_fd(), self.stderr.as_fd()];
        let watched = watched.iter().chain(&self.alarms);
        let mut events: Vec<_> = watched.map(|file| PollFd::new(file, PollFlags::IN)).collect();
        let mut last_sample = self.started;
        loop {
            poll_for(&mut events, SAMPLE_PERIOD.saturating_sub(last_sample.elapsed()))?;
            let ready = |event: &PollFd| !event.revents().is_empty();
            if ready(&events[0]) {
                return Ok(None);
            }
            if events[2..].iter().any(ready) {
                return Ok(Some(Stop::Dismissed));
            }
            if ready(&events[1]) {
                tally.stderr.read_from(&self.stderr);
            }
            let since = last_sample.elapsed();
            if since >= SAMPLE_PERIOD {
                last_sample += since;
                if let Some(stop) = self.sample(tally, since) {
                    return Ok(Some(stop));
                }
            }
        }
    }

    fn sample(&self, tally: &mut Tally, since: Duration) -> Option<Stop> {
        let (limits, supervisor) = (&self.limits, getpid());
        let mut alive = tree::descendants(supervisor, limits.tasks);
        alive.retain(|process| {
            let orphan = process.parent == supervisor && process.pid != self.child.pid;
            let reaped = orphan.then(|| sys::reap(Some(process.pid), Wait::No).ok()?).flatten();
            reaped.inspect(|reaped| tally.add(reaped)).is_none()
        });
        if alive.iter().map(|process| process.threads).sum::<usize>() > limits.tasks {
            return Some(Stop::Tasks);
        }

        tally.sampled_cpu.extend(alive.iter().map(|process| (process.pid, process.own_cpu)));
        tally.note_memory(&alive);
        if !alive.iter().any(|process| process.runnable) {
            // Much more than a period means that we were frozen too, as in a paused container.
            tally.idle += since.min(10 * SAMPLE_PERIOD);
        }

        if tally.peak_memory > limits.memory {
            let stack = alive.iter().filter_map(Process::stack_size).max().unwrap_or_default();
            Some(if stack.0 > limits.memory.0 / 2 { Stop::Stack } else { Stop::Memory })
        } else if tally.cpu(&alive) > limits.cpu {
            Some(Stop::Cpu)
        } else if tally.idle > limits.idle {
            Some(Stop::Idle)
        } else {
            self.too_much_output().or_else(|| self.too_many_files(&alive))
        }
    }

    fn too_much_output(&self) -> Option<Stop> {
        (self.stdout.as_ref()?.metadata().ok()?.len() > self.limits.output.0)
            .then_some(Stop::Output)
    }

    fn too_many_files(&self, alive: &[Process]) -> Option<Stop> {
        let device = self.scratch.metadata().ok()?.dev();
        let deleted = alive.iter().map(|process| process.deleted_files_size(device)).max();
        let used = scratch::space_used(self.scratch);
        let fits = used.is_some_and(|used| used.0 + deleted.unwrap_or(0) <= self.limits.output.0);
        (!fits).then_some(Stop::Files)
    }

    /// Signals go only to our own children, before they are reaped, so no id can have been reused.
    fn end_tree(&self, tally: &mut Tally) -> io::Result<Ending> {
        // In the sandbox no process can leave the group, and this one call ends them all.
        _ = kill_process_group(self.child.pid, Signal::KILL);
        _ = kill_process(self.child.pid, Signal::KILL);
        let main = sys::reap(Some(self.child.pid), Wait::UntilItEnds)?.expect("we waited for it");
        tally.add(&main);

        while let Ok(reaped) = sys::reap(None, Wait::No) {
            if let Some(reaped) = reaped {
                tally.add(&reaped);
                continue;
            }
            let orphans = tree::children(getpid());
            orphans.iter().for_each(|&orphan| _ = kill_process(orphan, Signal::KILL));
            for orphan in orphans {
                sys::reap(Some(orphan), Wait::UntilItEnds)?.inspect(|reaped| tally.add(reaped));
            }
        }
        Ok(main.ending)
    }
}

/// Returns how many of `events` are ready.
pub fn poll_for(events: &mut [PollFd], timeout: Duration) -> io::Result<usize> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    Ok(rustix::io::retry_on_intr(|| poll(events, Some(&timeout)))?)
}

/// The start and the end of a stream of any length.
#[derive(Default)]
struct Excerpt {
    bytes: Vec<u8>,
    has_gap: bool,
}

impl Excerpt {
    const EACH_END: usize = 8 << 10;

    /// Returns whether there may be more to read at once.
    fn read_from(&mut self, pipe: &File) -> bool {
        let limit = 8 * Self::EACH_END as u64;
        let more = pipe.take(limit).read_to_end(&mut self.bytes).is_ok_and(|count| count > 0);
        if self.bytes.len() > 2 * Self::EACH_END {
            self.bytes.drain(Self::EACH_END..self.bytes.len() - Self::EACH_END);
            self.has_gap = true;
        }
        more
    }

    fn into_text(mut self) -> String {
        if self.has_gap {
            self.bytes.splice(Self::EACH_END..Self::EACH_END, "\n…\n".bytes());
        }
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}
