//! Starting up, Ctrl-C, and the alarms that make supervisors end their programs.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use windows_sys::Win32::System::JobObjects::JOB_OBJECT_LIMIT_BREAKAWAY_OK;

use super::sys::{self, Job};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static HANDLER: OnceLock<fn()> = OnceLock::new();

/// Must be started before anything is run.
pub struct Runtime;

impl Runtime {
    pub fn start() -> io::Result<Runtime> {
        sys::suppress_dialogs();
        // This has the console take escape sequences.
        drop(anstream::AutoStream::always_ansi(io::stdout()));
        // A program that is not yet in its own job is in this one, which closes with the harness.
        let all = Job::new(u32::MAX, JOB_OBJECT_LIMIT_BREAKAWAY_OK)?;
        all.add_this_process()?;
        std::mem::forget(all);
        Ok(Runtime)
    }
}

/// Calls `handler` on a thread of its own when the user first asks the harness to stop.
pub fn on_interrupt(handler: fn()) -> io::Result<()> {
    extern "system" fn on_event(_kind: u32) -> i32 {
        if !INTERRUPTED.swap(true, SeqCst)
            && let Some(handler) = HANDLER.get()
        {
            handler();
        }
        true.into()
    }

    _ = HANDLER.set(handler);
    sys::on_console_event(on_event)
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Once it has rung, the supervisors that were given it end every program at their next look.
#[derive(Clone, Default)]
pub struct Alarm(Arc<AtomicBool>);

impl Alarm {
    pub fn new() -> io::Result<Alarm> {
        Ok(Alarm::default())
    }

    pub fn ring(&self) {
        self.0.store(true, SeqCst);
    }

    pub(super) fn has_rung(&self) -> bool {
        self.0.load(SeqCst)
    }
}
