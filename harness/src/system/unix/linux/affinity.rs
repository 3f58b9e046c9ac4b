//! Keeps the parties to a dialogue on one core.
//!
//! They only ever take turns, and waking a process on another core costs several times as much as
//! switching to it on this one.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use crate::system::Supervisor;

static CLAIMED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// A core that no other dialogue has, if there is one. Dropping it frees this thread too.
pub struct Core {
    number: Option<usize>,
    usual: CpuSet,
}

impl Core {
    /// The one that the kernel chose for this thread, if that is free.
    pub fn claim() -> Core {
        let (usual, mut claimed) =
            (sched_getaffinity(None).unwrap_or_default(), CLAIMED.lock().unwrap());
        let mut choices = [sched_getcpu()].into_iter().chain(0..CpuSet::MAX_CPU);
        let number = choices
            .find(|&core| core < CpuSet::MAX_CPU && usual.is_set(core) && claimed.insert(core));
        Core { number, usual }
    }

    /// For the programs that it starts from now on.
    pub fn pin(&self, supervisor: &Supervisor) {
        self.confine(supervisor.pid);
    }

    pub fn pin_this_thread(&self) {
        self.confine(None);
    }

    pub fn unpin(&self, supervisor: &Supervisor) {
        _ = sched_setaffinity(supervisor.pid, &self.usual);
    }

    fn confine(&self, thread: Option<Pid>) {
        if let Some(number) = self.number {
            let mut only = CpuSet::new();
            only.set(number);
            _ = sched_setaffinity(thread, &only);
        }
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        _ = sched_setaffinity(None, &self.usual);
        CLAIMED.lock().unwrap().retain(|&core| Some(core) != self.number);
    }
}
