//! The one seam to the operating system. Nothing outside this module names a system call, a signal
//! or a special path.
//!
//! A back end supplies the names below, with all that is public in the modules among them. The
//! limits themselves are enforced by [`watchdog`], which is the same for all.

mod conventions;
mod identity;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
mod plain;
mod watchdog;

cfg_select! {
    unix => {
        mod unix;
        use self::unix as back_end;
    }
    windows => {
        mod windows;
        use self::windows as back_end;
    }
}

// Running programs.
pub use self::back_end::{Core, Runtime, Supervisor, ceilings, inherited_path, pipes};

// Starting those that are not judged.
pub use self::back_end::{run_in_the_foreground, start_in_the_background};

// Stopping them.
pub use self::back_end::{Alarm, interrupted, on_interrupt};

// Files and the machine.
pub use self::back_end::{files, memory_available, nameless};

// The same on every system.
pub use self::conventions::{Conventions, HOST, Stack};
pub use self::identity::FileIdentity;
pub use self::watchdog::{Activity, SAMPLE_PERIOD};
