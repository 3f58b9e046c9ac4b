//! Keeps supervisors small.
//!
//! The kernel starts a program's peak memory at that of the process which launched it, so no
//! program can be measured as smaller than its supervisor. Most of a supervisor would be pages of
//! the harness's code that it never runs, mapped only because they lie near some that it does.

use std::sync::LazyLock;

use super::sys::Code;
use crate::process::Usage;
use crate::system::SAMPLE_PERIOD;
use crate::units::ByteSize;

/// Finer pieces map less, but take longer to make and to fork.
const COARSE: ByteSize = ByteSize::kib(32);
const FINE: ByteSize = ByteSize::kib(16);
const SMALL_ENOUGH: ByteSize = ByteSize::mib(3);

static CODE: LazyLock<Code> = LazyLock::new(Code::of_this_process);

fn split(piece: ByteSize) {
    CODE.split(rustix::param::page_size().max(piece.0 as usize));
}

/// For the nursery to call once. Its supervisors inherit the effect.
pub fn map_code_sparingly() {
    split(COARSE);
}

/// What a supervisor knows of its own size.
#[derive(Default)]
pub struct Footprint {
    is_lean: bool,
    is_finely_split: bool,
}

impl Footprint {
    /// Drops the code that has been run so far, and has the kernel forget this process's peak.
    pub fn shed_if_grown(&mut self) {
        if !std::mem::replace(&mut self.is_lean, true) {
            CODE.evict();
            _ = std::fs::write("/proc/self/clear_refs", "5");
        }
    }

    pub fn note_run(&mut self, usage: &Usage) {
        // Sampling runs code that starting a program does not need.
        self.is_lean &= usage.wall < SAMPLE_PERIOD;
        // This may have been our own size, as it is in a build that is less optimised.
        if usage.memory > SMALL_ENOUGH && !self.is_finely_split {
            split(FINE);
            *self = Footprint { is_lean: false, is_finely_split: true };
        }
    }
}
