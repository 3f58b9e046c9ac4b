//! Keeps supervisors small.
//!
//! The kernel starts a program's peak memory at that of the process which launched it, so no
//! program can be measured as smaller than its supervisor. Most of a supervisor would be pages of
//! the harness's code that it never runs, mapped only because they lie near some that it does.

use std::sync::LazyLock;

use super::sys::Code;

static CODE: LazyLock<Code> = LazyLock::new(Code::of_this_process);

/// For the nursery to call once. Its supervisors inherit the effect.
pub fn map_code_sparingly() {
    CODE.split(rustix::param::page_size().max(32 << 10));
}

/// Drops the code that has been run so far, and has the kernel forget this process's peak.
pub fn shed() {
    CODE.evict();
    _ = std::fs::write("/proc/self/clear_refs", "5");
}
