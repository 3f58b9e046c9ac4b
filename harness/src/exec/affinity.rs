//! Keeps the parties to a dialogue on one core.
//!
//! They only ever take turns, and waking a process on another core costs several times as much as
//! switching to it on this one.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

static CLAIMED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// A core that no other dialogue has.
pub struct Core {
    number: usize,
    usual: CpuSet,
}

/// Lets a thread, and what it starts from then on, go back to any core when dropped.
pub struct Tether {
    thread: Option<Pid>,
    usual: CpuSet,
}

impl Core {
    /// The one that the kernel chose for this thread, if that is free.
    pub fn claim() -> Option<Core> {
        let (usual, mut claimed) = (sched_getaffinity(None).ok()?, CLAIMED.lock().unwrap());
        let mut choices = [sched_getcpu()].into_iter().chain(0..CpuSet::MAX_CPU);
        let number = choices
            .find(|&core| core < CpuSet::MAX_CPU && usual.is_set(core) && claimed.insert(core))?;
        Some(Core { number, usual })
    }

    /// `None` is the calling thread.
    pub fn tether(&self, thread: Option<Pid>) -> Tether {
        let mut only = CpuSet::new();
        only.set(self.number);
        _ = sched_setaffinity(thread, &only);
        Tether { thread, usual: self.usual }
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        CLAIMED.lock().unwrap().remove(&self.number);
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        _ = sched_setaffinity(self.thread, &self.usual);
    }
}
