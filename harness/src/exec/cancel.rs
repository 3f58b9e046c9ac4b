//! Ending work early, on Ctrl-C or because its result is no longer wanted.

use std::fs::TryLockError;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{io, process, thread};

use crate::system::files::Lock;
use crate::system::{self, Alarm};

pub const INTERRUPTED_EXIT_CODE: u8 = 130;
/// The way out may be blocked, as by a reader that does not read. The supervisors clean up anyway.
const LONGEST_CLEAN_UP: Duration = Duration::from_secs(5);

static IS_THE_PROGRAMS: AtomicBool = AtomicBool::new(false);
static ALL: Mutex<Vec<Weak<Cancel>>> = Mutex::new(Vec::new());

/// From now on Ctrl-C sets every [`Cancel`], or ends the process if there is none.
pub fn handle_interrupts() -> io::Result<()> {
    system::on_interrupt(|| {
        if IS_THE_PROGRAMS.load(SeqCst) {
            return;
        }
        let alive: Vec<_> = ALL.lock().unwrap().iter().filter_map(Weak::upgrade).collect();
        alive.iter().for_each(|cancel| cancel.set());
        if !alive.is_empty() {
            thread::sleep(LONGEST_CLEAN_UP);
        }
        process::exit(INTERRUPTED_EXIT_CODE.into())
    })
}

/// For when a program has the terminal, and gets Ctrl-C itself. A debugger lives on after one.
pub fn leave_interrupts_to_the_program() {
    IS_THE_PROGRAMS.store(true, SeqCst);
}

/// Setting it kills the programs that run under it.
pub struct Cancel {
    is_set: AtomicBool,
    pub(super) alarm: Alarm,
}

impl Cancel {
    pub fn new() -> io::Result<Arc<Cancel>> {
        let cancel = Arc::new(Cancel { is_set: false.into(), alarm: Alarm::new()? });
        let mut all = ALL.lock().unwrap();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&cancel));
        Ok(cancel)
    }

    pub fn set(&self) {
        if !self.is_set.swap(true, SeqCst) {
            self.alarm.ring();
        }
    }

    pub fn is_set(&self) -> bool {
        self.is_set.load(SeqCst) || system::interrupted()
    }

    /// Fails once this is set, so that `?` abandons the work.
    /// Takes a lock. It polls, so that Ctrl-C is not kept waiting for somebody else's work.
    pub fn wait_for(&self, lock: &Lock) -> anyhow::Result<()> {
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            self.check()?;
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    pub fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.is_set(), "interrupted");
        Ok(())
    }
}
