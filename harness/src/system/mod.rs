//! The one seam to the operating system. Nothing outside this module names a system call, a signal
//! or a special path.
//!
//! A system supplies the names below. The limits themselves are enforced by [`watchdog`], which is
//! the same for all.

mod linux;
mod watchdog;

pub use self::linux::{
    // Running programs.
    Activity,
    // Stopping.
    Alarm,
    Core,
    // Files, pipes and the machine.
    FileIdentity,
    Runtime,
    Supervisor,
    ceilings,
    files,
    inherited_path,
    interrupted,
    memory_available,
    on_interrupt,
    pipes,
};
pub use self::watchdog::SAMPLE_PERIOD;
