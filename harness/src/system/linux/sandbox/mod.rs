//! Confines programs without needing root. docs/sandbox.md says what it does and does not stop.

mod files;
mod syscalls;

use std::hash::{BuildHasher, RandomState};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::thread::{CapabilitySet, CapabilitySets};

use self::files::FileRules;
use crate::process::Sandbox;

/// A supervisor's means of confining the programs that it starts.
pub(super) struct Confinement {
    files: FileRules,
    group_key: u64,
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

    pub fn group_key(&self) -> u64 {
        self.group_key
    }

    /// The Landlock ruleset for one run, unless the kernel has no Landlock.
    pub fn ruleset(&mut self, readable: &[PathBuf], given: &[OwnedFd]) -> Result<Option<OwnedFd>> {
        self.files.ruleset(readable, given)
    }
}
