//! Linux and macOS.
//!
//! # Theory of operation
//!
//! A process inherits its parent's peak memory, and forking costs time in proportion to the
//! parent's size. So the harness never starts a program itself. Before it has threads or data it
//! forks a *nursery*, which forks small single-threaded *supervisors* on request. The harness sends
//! each one commands and open files over a socket.
//!
//! A supervisor starts the program, samples its process tree until it ends or passes a limit, kills
//! whatever is left, and replies with the outcome. The socket is its lifeline: when the harness
//! goes, however it goes, the supervisor kills its program and cleans up.
//!
//! Two parts differ. The `launcher` starts programs and keeps hold of what they start: [`linux`]
//! does it with `vfork`, a subreaper and a sandbox, and `portable` with POSIX alone, which the
//! feature of that name picks on Linux too. The `kernel` says what processes there are.

pub mod ceilings;
mod channel;
mod child;
pub mod files;
mod nursery;
pub mod pipes;
mod serve;
mod signals;
mod supervisor;
#[allow(unsafe_code)]
mod sys;
mod tree;
mod warm;

cfg_select! {
    all(target_os = "linux", not(feature = "portable")) => {
        mod linux;
        use self::linux as launcher;
    }
    _ => {
        mod portable;
        use self::portable as launcher;
    }
}

cfg_select! {
    target_os = "macos" => {
        #[allow(unsafe_code)]
        mod macos;
        use self::macos as kernel;
    }
    _ => {
        mod procfs;
        use self::procfs as kernel;
    }
}

pub use self::kernel::memory_available;
pub use self::launcher::{Core, inherited_path, nameless};
pub use self::nursery::Runtime;
pub use self::signals::{Alarm, interrupted, on_interrupt};
pub use self::supervisor::Supervisor;
pub use self::sys::{run_in_the_foreground, start_in_the_background};
