//! Facts about this machine and its files.

use std::num::NonZero;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use serde::{Deserialize, Serialize};

use super::tree::size_field;
use crate::units::ByteSize;

/// As many programs as there are cores, or fewer if they could not all use `memory_each` at once.
pub fn jobs_that_fit(memory_each: ByteSize) -> NonZero<usize> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let available = [size_field("/proc/meminfo", "MemAvailable:"), container_memory()];
    let room = available.into_iter().flatten().min();
    let fit = room.map_or(cores, |room| (room.0 / memory_each.0.max(1)) as usize);
    NonZero::new(cores.min(fit)).unwrap_or(NonZero::<usize>::MIN)
}

/// In a container, /proc/meminfo describes the host.
fn container_memory() -> Option<ByteSize> {
    fs::read_to_string("/sys/fs/cgroup/memory.max").ok()?.trim().parse().ok().map(ByteSize)
}

pub fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal).map_or(format!("signal {signal}"), String::from)
}

/// Differs after any change to a file: no program can set back the change time that it includes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileIdentity {
    device: u64,
    inode: u64,
    size: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl FileIdentity {
    pub fn of(path: &Path) -> Option<FileIdentity> {
        let file = fs::metadata(path).ok()?;
        let (modified, changed) =
            ((file.mtime(), file.mtime_nsec()), (file.ctime(), file.ctime_nsec()));
        Some(FileIdentity {
            device: file.dev(),
            inode: file.ino(),
            size: file.size(),
            modified,
            changed,
        })
    }

    pub fn is_older_than(&self, age: Duration) -> bool {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.changed.0 < now.saturating_sub(age).as_secs() as i64
    }

    pub fn changed_before(&self, other: &FileIdentity) -> bool {
        self.changed < other.changed
    }
}
