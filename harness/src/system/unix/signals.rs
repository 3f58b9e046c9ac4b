//! Ctrl-C and SIGTERM, and the alarms that make supervisors end their programs.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::thread;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Calls `handler` on a thread of its own when the user first asks the harness to stop.
pub fn on_interrupt(handler: fn()) -> io::Result<()> {
    let (mut heard, bell) = io::pipe()?;
    thread::Builder::new().spawn(move || heard.read_exact(&mut [0]).map(|()| handler()))?;
    // Under `ulimit -f`, a write then fails with an error in place of ending the harness.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
        signal_hook::low_level::pipe::register(signal, bell.try_clone()?)?;
    }
    Ok(())
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Once it has rung, the supervisors that were given it end every program at once.
pub struct Alarm(PipeReader, PipeWriter);

impl Alarm {
    pub fn new() -> io::Result<Alarm> {
        io::pipe().map(|(heard, bell)| Alarm(heard, bell))
    }

    pub fn ring(&self) {
        _ = (&self.1).write(b"!");
    }
}

impl AsFd for Alarm {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
