//! What a program is made from. The cache, the sandbox, `watch` and shards all go by this.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::system::FileIdentity;

/// Filled in as a build goes, so that one that fails has it too. The paths are absolute.
#[derive(Default)]
pub struct Uses {
    pub files: BTreeSet<PathBuf>,
    /// Other paths that decide the build. Most are absent, and would have been used if present.
    pub consulted: BTreeSet<PathBuf>,
    pub variables: BTreeSet<String>,
    /// Whether nothing else can change the build. Unless so, it is never used again.
    pub is_complete: bool,
}

/// The [`Uses`] of one build, as they were when it ended.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Dependencies {
    /// The user's own, as opposed to those that came with the compiler.
    pub files: Vec<PathBuf>,
    pub own: Snapshot,
    installed: Snapshot,
    variables: Vec<(String, Option<OsString>)>,
    pub is_complete: bool,
    /// Whether a file changed while the build ran, so that it may have seen either version.
    pub is_in_doubt: bool,
}

impl Uses {
    pub(super) fn freeze(
        self,
        started: &FileIdentity,
        is_installed: impl Fn(&Path) -> bool,
    ) -> Dependencies {
        let (installed, own): (Vec<_>, Vec<_>) =
            self.files.union(&self.consulted).partition(|path| is_installed(path));
        let [installed, own] = [installed, own].map(Snapshot::take);
        let with_value = |name: String| (name.clone(), env::var_os(name));
        Dependencies {
            // A name that is not found may have been misread from a compiler's list.
            is_complete: self.is_complete && self.files.iter().all(|file| file.is_file()),
            is_in_doubt: !(own.predates(started) && installed.predates(started)),
            files: self.files.into_iter().filter(|path| !is_installed(path)).collect(),
            variables: self.variables.into_iter().map(with_value).collect(),
            own,
            installed,
        }
    }
}

impl Dependencies {
    /// On these files, as they are now, and on nothing else.
    pub(super) fn on(files: BTreeSet<PathBuf>) -> Dependencies {
        Dependencies {
            own: Snapshot::take(&files),
            files: Vec::from_iter(files),
            is_complete: true,
            ..Dependencies::default()
        }
    }

    /// For a build of the copies in `folder`.
    pub(super) fn replace_copies(&mut self, folder: &Path, originals: Dependencies) {
        self.files.retain(|file| !file.starts_with(folder));
        self.files.extend(originals.files);
        self.own.replace_folder(folder, originals.own);
    }

    /// Whether building again would give the same.
    pub(super) fn still_hold(&mut self) -> bool {
        self.is_complete
            && !self.is_in_doubt
            && self.variables.iter().all(|(name, value)| env::var_os(name) == *value)
            && self.own.changes().is_empty()
            && self.installed.changes().is_empty()
    }
}
