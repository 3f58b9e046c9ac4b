//! Ending work early, on a signal or because its result is no longer wanted.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

pub const INTERRUPTED_EXIT_CODE: u8 = 130;
const LONGEST_FAREWELL: Duration = Duration::from_secs(5);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// Becomes readable on a signal, for supervisors to poll.
static INTERRUPT_ALARM: OnceLock<PipeReader> = OnceLock::new();
/// While no [`Cancel`] is alive there is nothing to clean up, and a signal ends the process.
static EXIT_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static ALIVE: AtomicUsize = AtomicUsize::new(0);

pub(super) fn handle_signals() -> io::Result<()> {
    let (alarm, bell) = io::pipe()?;
    let alarm = INTERRUPT_ALARM.get_or_init(|| alarm);
    // The way out may be blocked, as by a reader that does not read. The supervisors clean up.
    thread::Builder::new().spawn(move || {
        _ = retry_on_intr(|| poll(&mut [PollFd::new(alarm, PollFlags::IN)], None));
        thread::sleep(LONGEST_FAREWELL);
        signal_hook::low_level::exit(INTERRUPTED_EXIT_CODE.into());
    })?;
    // Under `ulimit -f`, a write then fails with an error in place of ending the harness.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    for signal in [SIGINT, SIGTERM] {
        let code = INTERRUPTED_EXIT_CODE.into();
        signal_hook::flag::register_conditional_shutdown(signal, code, EXIT_AT_ONCE.clone())?;
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
        signal_hook::low_level::pipe::register(signal, bell.try_clone()?)?;
    }
    Ok(())
}

/// Whether SIGINT or SIGTERM has arrived.
pub fn interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Set by [`Cancel::set`] or by a signal. Setting it kills the programs that run under it.
pub struct Cancel {
    is_set: AtomicBool,
    alarm: PipeReader,
    bell: PipeWriter,
}

impl Cancel {
    pub fn new() -> io::Result<Arc<Cancel>> {
        let (alarm, bell) = io::pipe()?;
        ALIVE.fetch_add(1, SeqCst);
        EXIT_AT_ONCE.store(false, SeqCst);
        Ok(Arc::new(Cancel { is_set: false.into(), alarm, bell }))
    }

    pub fn set(&self) {
        if !self.is_set.swap(true, SeqCst) {
            _ = (&self.bell).write(b"!");
        }
    }

    pub fn is_set(&self) -> bool {
        self.is_set.load(SeqCst) || interrupted()
    }

    /// Fails once this is set, so that `?` abandons the work.
    pub fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.is_set(), "interrupted");
        Ok(())
    }

    /// One of these is readable once this is set.
    pub(super) fn alarms(&self) -> Vec<BorrowedFd<'_>> {
        [&self.alarm].into_iter().chain(INTERRUPT_ALARM.get()).map(AsFd::as_fd).collect()
    }
}

impl Drop for Cancel {
    fn drop(&mut self) {
        // After a signal, the process is already on its way out and may still have reports to
        // write.
        if ALIVE.fetch_sub(1, SeqCst) == 1 && !interrupted() {
            EXIT_AT_ONCE.store(true, SeqCst);
        }
    }
}
