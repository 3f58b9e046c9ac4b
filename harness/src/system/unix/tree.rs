//! The processes of a running program.

use std::collections::HashSet;
use std::time::Duration;

use rustix::process::Pid;

use super::kernel::{self, Parentage};
use crate::system::Activity;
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

/// The descendants of `supervisor`, and `others` with theirs. Stops looking after `most`.
pub fn descendants(supervisor: Pid, others: Vec<Pid>, most: usize) -> Vec<Process> {
    let parentage = Parentage::now();
    let mut waiting = [others, parentage.children(supervisor)].concat();
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some(pid) = waiting.pop().filter(|_| found.len() <= most) {
        if seen.insert(pid)
            && let Some((process, children)) = parentage.examine(pid, most)
        {
            waiting.extend(children);
            found.push(process);
        }
    }
    found
}

pub fn activity(supervisor: Pid) -> Activity {
    let alive = descendants(supervisor, Vec::new(), usize::MAX);
    if alive.is_empty() || alive.iter().any(|process| process.runnable) {
        return Activity::Busy;
    }
    kernel::reason_for_sleep(&alive)
}
