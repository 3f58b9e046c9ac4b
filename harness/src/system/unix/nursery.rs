//! The small process that supervisors are forked from.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Mutex, OnceLock};

use rustix::process::Pid;

use super::channel::Channel;
use super::sys::{self, Wait};
use super::{ceilings, launcher, serve};

/// macOS may shut a socket that is closed while it is on its way to another process.
const AWAITS_RECEIPT: bool = cfg!(any(target_os = "macos", feature = "portable"));

static TURN: Mutex<()> = Mutex::new(());
static ORDERS: OnceLock<Channel> = OnceLock::new();

/// Must be started before anything is run. Dropping it waits until its last process has gone.
pub struct Runtime(Pid);

impl Runtime {
    /// Call this first in `main`, while the process is small and has one thread.
    pub fn start() -> io::Result<Runtime> {
        ceilings::lift_soft_limits();
        let (orders, socket) = Channel::pair()?;
        let nursery = Runtime(sys::fork(socket, serve)?);
        ORDERS.set(orders).map_err(|_| io::Error::other("the nursery was started twice"))?;

        ceilings::allow_many_open_files();
        Ok(nursery)
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        ORDERS.get().inspect(|orders| orders.hang_up());
        _ = sys::reap(Some(self.0), Wait::UntilItEnds);
    }
}

/// Returns the channel to a new supervisor.
pub fn order_supervisor() -> io::Result<Channel> {
    let orders = ORDERS.get().ok_or_else(|| io::Error::other("the nursery was not started"))?;
    let (channel, socket) = Channel::pair()?;
    let _one_at_a_time = TURN.lock().unwrap();
    orders.send(&(), &[socket.as_fd()])?;
    if AWAITS_RECEIPT {
        orders.receive::<()>()?;
    }
    Ok(channel)
}

fn serve(socket: OwnedFd) {
    // Ctrl-C must reach only the harness, so that the supervisors live to clean up after it.
    _ = rustix::process::setsid();
    sys::reset_signals();
    launcher::prepare_nursery();

    let orders = Channel::from(socket);
    while let Ok(((), sockets)) = orders.receive() {
        if AWAITS_RECEIPT {
            _ = orders.send(&(), &[]);
        }
        for socket in sockets {
            // On failure the socket closes, which the harness reports.
            _ = sys::fork(socket, serve::serve);
        }
        while let Ok(Some(_)) = sys::reap(None, Wait::No) {}
    }
    while sys::reap(None, Wait::UntilItEnds).is_ok() {}
}
