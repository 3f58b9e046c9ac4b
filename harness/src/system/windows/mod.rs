//! Windows.
//!
//! # Theory of operation
//!
//! A program is created suspended, put in a job object of its own, and only then resumed, so all
//! that it starts is in the job too. The job counts their CPU time, and ends them when it is
//! terminated or when its last handle closes, as happens however the harness goes. So a supervisor
//! needs no process: it is a thread that lasts for one run.
//!
//! Programs here end their lines with CRLF. That is turned into LF before anything else sees it.

pub mod files;
mod job;
mod line_ends;
pub mod pipes;
mod signals;
mod supervisor;
#[allow(unsafe_code)]
mod sys;

pub use self::job::run_in_the_foreground;
pub use self::signals::{Alarm, Runtime, interrupted, on_interrupt};
pub use self::supervisor::Supervisor;
pub use self::sys::{memory_available, start_in_the_background};
pub use super::plain::{Core, inherited_path, nameless};

/// No shell here limits the programs that it starts.
pub mod ceilings {
    use crate::process::{Limits, Outcome};

    pub fn note() -> Option<String> {
        None
    }

    pub fn check(_: &Outcome, _: &Limits, _said: &str) -> anyhow::Result<()> {
        Ok(())
    }
}
