//! The one seam to the operating system. Nothing outside this module names a system call, a signal
//! or a special path.
//!
//! A system supplies the names below, with all that is public in the modules among them.
//! The limits themselves are enforced by [`watchdog`], which is
//! the same for all.

mod conventions;
mod linux;
mod watchdog;

// Running programs.
pub use self::linux::{Activity, Core, Runtime, Supervisor, ceilings, inherited_path, pipes};

// Stopping them.
pub use self::linux::{Alarm, interrupted, on_interrupt};

// Files and the machine.
pub use self::linux::{FileIdentity, files, memory_available};

pub use self::conventions::{Conventions, HOST, Stack};
pub use self::watchdog::SAMPLE_PERIOD;
