//! Confines programs without needing root. docs/sandbox.md says what it does and does not stop.

mod files;
mod syscalls;

use std::hash::{BuildHasher, RandomState};

use std::path::Path;

use anyhow::Result;
use rustix::thread::{CapabilitySet, CapabilitySets};

use self::files::FileRules;
use crate::process::Sandbox;

/// A supervisor's means of confining the programs that it starts.
pub struct Confinement {
    pub files: FileRules,
    pub group_key: u64,
}

impl Confinement {
    /// Gives up, for this process and so for its programs, what neither needs. Whatever the kernel
    /// cannot enforce is added to `gaps`.
    pub fn enter(sandbox: Sandbox, scratch: &Path, gaps: &mut Vec<String>) -> Result<Confinement> {
        let files = FileRules::new(sandbox, scratch)?;
        gaps.extend(files::gaps());

        rustix::thread::set_no_new_privs(true)?;
        // Root keeps only the power to pass other users' permission bits, which Landlock overrules.
        let kept = rustix::thread::capabilities(None)?.permitted & CapabilitySet::DAC_READ_SEARCH;
        let inheritable = CapabilitySet::empty();
        let capabilities = CapabilitySets { effective: kept, permitted: kept, inheritable };
        rustix::thread::set_capabilities(None, capabilities)?;

        let group_key = RandomState::new().hash_one(scratch);
        if syscalls::install_filter(group_key).is_err() {
            gaps.push("the network, file permissions and process groups (no seccomp)".into());
        }
        Ok(Confinement { files, group_key })
    }
}
