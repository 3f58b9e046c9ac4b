//! Starts programs by Linux's own means: with `vfork`, in a sandbox, under a subreaper that nothing
//! they start can leave.

mod affinity;
mod footprint;
pub mod nameless;
mod sandbox;
#[allow(unsafe_code)]
mod sys;

use std::fs::File;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::process::{Pid, getpid};

pub use self::affinity::Core;
use self::footprint::Footprint;
use self::sandbox::Confinement;
use super::sys::{Child, Launch};
use super::tree::Process;
use crate::process::{Sandbox, Seclusion, Usage};

/// The path by which a program opens the `index`th file that it is given after its standard ones.
pub fn inherited_path(index: usize) -> Option<String> {
    Some(format!("/proc/self/fd/{}", 3 + index))
}

pub fn prepare_nursery() {
    // `killall harness` must leave the supervisors to clean up.
    _ = rustix::thread::set_name(c"supervisor");
    footprint::map_code_sparingly();
}

pub struct Launcher {
    confinement: Option<Confinement>,
    footprint: Footprint,
}

impl Launcher {
    /// Also returns a note if the sandbox is not whole.
    pub fn new(sandbox: Option<Sandbox>, scratch: &Path) -> Result<(Launcher, Option<String>)> {
        rustix::process::set_child_subreaper(Some(getpid()))?;
        let mut gaps = Vec::new();
        let confinement = sandbox.map(|sandbox| Confinement::enter(sandbox, scratch, &mut gaps));
        let confinement = confinement.transpose().context("cannot set up the sandbox")?;
        let note = format!("on this kernel the sandbox does not confine {}", gaps.join(", nor "));
        let launcher = Launcher { confinement, footprint: Footprint::default() };
        Ok((launcher, (!gaps.is_empty()).then_some(note)))
    }

    pub fn seclusion(&self) -> Seclusion {
        if self.confinement.is_some() { Seclusion::Sandboxed } else { Seclusion::None }
    }

    /// The program may read `readable`, and open again the files that it is `given`.
    pub fn prepare(
        &mut self,
        readable: &[PathBuf],
        given: &[OwnedFd],
    ) -> Result<impl FnOnce(&Launch) -> std::io::Result<Child> + use<>> {
        self.footprint.shed_if_grown();
        let (ruleset, group_key) = match &mut self.confinement {
            Some(confinement) => {
                (confinement.files.ruleset(readable, given)?, confinement.group_key)
            }
            None => (None, 0),
        };
        Ok(move |launch: &Launch| sys::spawn(launch, ruleset.as_ref().map(AsFd::as_fd), group_key))
    }

    pub fn note_run(&mut self, usage: &Usage) {
        self.footprint.note_run(usage);
    }
}

/// Orphans become our own children, so there are none elsewhere.
pub fn orphans_elsewhere(_group: Pid, _last_seen: &[Process]) -> Vec<Pid> {
    Vec::new()
}

pub fn end_orphans_elsewhere(_last_seen: &[Process], _stderr: &File, _scratch: &Path) {}
