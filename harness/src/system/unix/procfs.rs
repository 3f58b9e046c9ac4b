//! What Linux's /proc says about processes. Field numbers follow proc(5).

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::Pid;

use super::tree::Process;
use crate::system::Activity;
use crate::units::ByteSize;

/// The unit of `ru_maxrss`.
pub const PEAK_UNIT: ByteSize = ByteSize::kib(1);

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

/// Goes by the name of the kernel function that each thread sleeps in.
pub fn reason_for_sleep(alive: &[Process]) -> Activity {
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

/// Processes and threads, on the whole machine.
pub fn task_count() -> u64 {
    rustix::system::sysinfo().procs.into()
}

/// Each new thread reserves as much too, and the kernel refuses more than the machine has.
pub fn largest_stack() -> ByteSize {
    let system = rustix::system::sysinfo();
    ByteSize(system.totalram * u64::from(system.mem_unit) / 2)
}

pub fn all_processes() -> Vec<Pid> {
    ids_in("/proc")
}

#[cfg(feature = "portable")]
pub fn current_folder(pid: Pid) -> Option<std::path::PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// A way to find who started whom.
pub enum Parentage {
    ChildrenFiles,
    /// Every process on the machine, for kernels built without those files.
    Census(Vec<Process>),
}

impl Parentage {
    pub fn now() -> Parentage {
        if Path::new("/proc/thread-self/children").exists() {
            Parentage::ChildrenFiles
        } else {
            Parentage::census()
        }
    }

    fn census() -> Parentage {
        let read = |pid| Process::read(pid, &format!("/proc/{pid}"));
        Parentage::Census(all_processes().into_iter().filter_map(read).collect())
    }

    /// Those that its first thread started.
    pub fn children(&self, pid: Pid) -> Vec<Pid> {
        self.children_of_thread(pid, pid)
    }

    /// A process and its children. Looks at no more than `most` of its threads.
    pub fn examine(&self, pid: Pid, most: usize) -> Option<(Process, Vec<Pid>)> {
        let folder = format!("/proc/{pid}");
        let (mut process, mut children) = (Process::read(pid, &folder)?, self.children(pid));
        let others = if process.threads > 1 { ids_in(&format!("{folder}/task")) } else { vec![] };
        for thread in others.into_iter().filter(|&thread| thread != pid).take(most) {
            children.extend(self.children_of_thread(pid, thread));
            // Once the first thread has ended, only the others can tell the size.
            if (!process.runnable || process.resident.0 == 0)
                && let Some(other) = Process::read(pid, &format!("{folder}/task/{thread}"))
            {
                process.runnable |= other.runnable;
                process.resident = process.resident.max(other.resident);
            }
        }
        Some((process, children))
    }

    fn children_of_thread(&self, process: Pid, thread: Pid) -> Vec<Pid> {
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
        let found = Parentage::census().children_of_thread(us, us);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(found.contains(&Pid::from_child(&child)), "{found:?}");
    }
}
