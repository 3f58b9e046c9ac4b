//! What /proc says about the processes below a supervisor. Field numbers follow proc(5).

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::Pid;

use crate::units::ByteSize;

pub struct Process {
    pub pid: Pid,
    pub parent: Pid,
    pub threads: usize,
    /// Whether any thread is running or waiting for a core.
    pub runnable: bool,
    /// Whether it ignores SIGCHLD, so that its children and their times vanish as they end.
    pub disowns_children: bool,
    pub own_cpu: Duration,
    pub reaped_children_cpu: Duration,
    pub resident: ByteSize,
}

impl Process {
    /// Reads the `stat` file of a process, or of one of its threads.
    fn read(pid: Pid, folder: &str) -> Option<Process> {
        let mut line = [0; 1024];
        let length = File::open(format!("{folder}/stat")).ok()?.read(&mut line).ok()?;
        // The name, field 2, is in brackets and may hold anything.
        let after_name = &line[memchr::memrchr(b')', &line[..length])? + 1..length];
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = |user: usize| {
            let ticks = field(user)? + field(user + 1)?;
            Some(Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()))
        };
        Some(Process {
            pid,
            parent: Pid::from_raw(field(4)? as i32)?,
            threads: field(20)? as usize,
            runnable: *fields.first()? == "R",
            disowns_children: field(33)? >> (libc::SIGCHLD - 1) & 1 == 1,
            own_cpu: ticks(14)?,
            reaped_children_cpu: ticks(16)?,
            resident: ByteSize(field(24)? * rustix::param::page_size() as u64),
        })
    }

    /// The resident size, with each shared page divided among the processes that share it.
    pub fn proportional_size(&self) -> Option<ByteSize> {
        size_field(&format!("/proc/{}/smaps_rollup", self.pid), "Pss:")
    }

    pub fn stack_size(&self) -> Option<ByteSize> {
        size_field(&format!("/proc/{}/status", self.pid), "VmStk:")
    }

    /// The size of the files on `device` that it has deleted but still holds open.
    pub fn deleted_files_size(&self, device: u64) -> u64 {
        let open = fs::read_dir(format!("/proc/{}/fd", self.pid)).into_iter().flatten().flatten();
        open.filter_map(|link| fs::metadata(link.path()).ok())
            .filter(|file| file.nlink() == 0 && file.dev() == device)
            .map(|file| file.len())
            .sum()
    }
}

/// A line such as `Pss:  120 kB` in a file of /proc.
fn size_field(path: &str, name: &str) -> Option<ByteSize> {
    let bytes = fs::read(path).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let value = text.lines().find_map(|line| line.strip_prefix(name))?;
    value.split_whitespace().next()?.parse().ok().map(ByteSize::kib)
}

/// The descendants of the single-threaded `root`. Stops looking after `most` of them.
pub fn descendants(root: Pid, most: usize) -> Vec<Process> {
    let family = Parentage::of_this_kernel();
    let mut waiting = family.children(root, root);
    let mut found = Vec::new();
    while let Some(pid) = waiting.pop().filter(|_| found.len() <= most) {
        let folder = format!("/proc/{pid}");
        let Some(mut process) = Process::read(pid, &folder) else { continue };
        waiting.extend(family.children(pid, pid));
        let others = if process.threads > 1 { ids_in(&format!("{folder}/task")) } else { vec![] };
        for thread in others.into_iter().filter(|&thread| thread != pid).take(most) {
            waiting.extend(family.children(pid, thread));
            // Once the first thread has ended, only the others can tell the size.
            if (!process.runnable || process.resident.0 == 0)
                && let Some(other) = Process::read(pid, &format!("{folder}/task/{thread}"))
            {
                process.runnable |= other.runnable;
                process.resident = process.resident.max(other.resident);
            }
        }
        found.push(process);
    }
    found
}

/// What a program is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// Running, waiting for a core, or just starting or ending.
    Busy,
    /// Blocked in reading a pipe.
    Reading,
    /// Waiting for time to pass.
    Napping,
    Waiting,
}

/// Goes by the name of the kernel function that each thread below `root` sleeps in.
pub fn activity(root: Pid) -> Activity {
    let alive = descendants(root, usize::MAX);
    if alive.is_empty() || alive.iter().any(|process| process.runnable) {
        return Activity::Busy;
    }
    let places = alive.iter().flat_map(|Process { pid, .. }| {
        let threads = ids_in(&format!("/proc/{pid}/task")).into_iter();
        threads
            .flat_map(move |thread| fs::read_to_string(format!("/proc/{pid}/task/{thread}/wchan")))
    });
    match places.collect::<String>() {
        places if places.contains("pipe_read") => Activity::Reading,
        places if places.contains("nanosleep") => Activity::Napping,
        _ => Activity::Waiting,
    }
}

pub fn memory_available() -> Option<ByteSize> {
    // In a container, /proc/meminfo describes the host.
    let container = fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    size_field("/proc/meminfo", "MemAvailable:")
        .into_iter()
        .chain(container.trim().parse().map(ByteSize))
        .min()
}

pub fn children(parent: Pid) -> Vec<Pid> {
    Parentage::of_this_kernel().children(parent, parent)
}

/// A way to find who started whom.
enum Parentage {
    ChildrenFiles,
    /// Every process on the machine, for kernels built without those files.
    Census(Vec<Process>),
}

impl Parentage {
    fn of_this_kernel() -> Parentage {
        if Path::new("/proc/thread-self/children").exists() {
            Parentage::ChildrenFiles
        } else {
            Parentage::census()
        }
    }

    fn census() -> Parentage {
        let read = |pid| Process::read(pid, &format!("/proc/{pid}"));
        Parentage::Census(ids_in("/proc").into_iter().filter_map(read).collect())
    }

    fn children(&self, process: Pid, thread: Pid) -> Vec<Pid> {
        match self {
            Parentage::ChildrenFiles => {
                let list = fs::read_to_string(format!("/proc/{process}/task/{thread}/children"));
                list.unwrap_or_default().split_whitespace().filter_map(parse_id).collect()
            }
            Parentage::Census(all) => {
                all.iter().filter(|other| other.parent == thread).map(|child| child.pid).collect()
            }
        }
    }
}

fn ids_in(folder: &str) -> Vec<Pid> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| parse_id(entry.file_name().to_str()?)).collect()
}

fn parse_id(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_census_finds_children_without_the_kernel_listing_them() {
        let mut child = std::process::Command::new("sleep").arg("30").spawn().unwrap();
        let us = rustix::process::getpid();
        let found = Parentage::census().children(us, us);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(found.contains(&Pid::from_child(&child)), "{found:?}");
    }
}
