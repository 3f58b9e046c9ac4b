//! Tells whether a file has changed, without reading it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Differs after any change to a file, since programs that set back its time do not touch the change
/// time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileIdentity {
    /// Its disk, and its number there.
    pub(super) place: (u64, u64),
    pub(super) size: u64,
    /// In nanoseconds since 1970.
    pub(super) modified: i128,
    /// Absent on a file system that does not keep it.
    pub(super) changed: Option<i128>,
}

impl FileIdentity {
    pub fn of(path: &Path) -> Option<FileIdentity> {
        super::files::identify(path).ok()
    }

    pub fn is_older_than(&self, age: Duration) -> bool {
        let then = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(age);
        self.changed.is_some_and(|changed| changed < then.as_nanos() as i128)
    }

    pub fn changed_before(&self, other: &FileIdentity) -> bool {
        self.changed.unwrap_or(self.modified) < other.changed.unwrap_or(other.modified)
    }
}
