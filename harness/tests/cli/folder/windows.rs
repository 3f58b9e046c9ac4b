//! Temporary files and processes, on Windows.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Folder;

impl Folder {
    pub(super) fn prepare(&self, command: &mut Command) {
        command.env("TMP", self.temporary_folder());
    }

    /// A copy, since a link takes a privilege.
    pub fn link(&self, name: &str, target: impl AsRef<Path>) -> &Folder {
        self.write(name, std::fs::read(self.path(name).with_file_name("").join(target)).unwrap())
    }

    /// The executables in this folder that are running, and so cannot be written.
    pub fn processes(&self) -> Vec<PathBuf> {
        const SHARING_VIOLATION: i32 = 32;
        let is_running = |path: &PathBuf| {
            path.extension() == Some("exe".as_ref())
                && File::options()
                    .write(true)
                    .open(path)
                    .is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
        };
        let all = walkdir::WalkDir::new(self.outer.path()).into_iter().flatten();
        all.map(|entry| entry.into_path()).filter(is_running).collect()
    }
}
