//! Temporary folders that do not outlive the harness for long, even if it is killed.
//!
//! The owner holds a lock on each. One that nobody has locked is abandoned, and is swept away.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::units::ByteSize;

const PREFIX: &str = ".harness-scratch-";

/// A folder that only its user can enter, removed on drop.
pub struct Scratch {
    path: PathBuf,
    lock: File,
}

impl Scratch {
    pub fn new_in(parent: &Path) -> io::Result<Scratch> {
        loop {
            let mut builder = tempfile::Builder::new();
            builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700));
            let path = builder.tempdir_in(parent)?.keep();
            // Another harness may sweep the folder away before we have locked it.
            let lock = match File::open(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                opened => opened?,
            };
            lock.lock()?;
            if path.exists() {
                return Ok(Scratch { path, lock });
            }
        }
    }

    /// Removes the abandoned folders in `parent`.
    pub fn sweep(parent: &Path) {
        let user = rustix::process::geteuid().as_raw();
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && entry.metadata().is_ok_and(|folder| folder.is_dir() && folder.uid() == user)
                && let Ok(lock) = File::open(entry.path())
                && lock.try_lock().is_ok()
            {
                _ = remove(&entry.path());
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn clear(&self) -> io::Result<()> {
        fs::read_dir(&self.path)?.try_for_each(|entry| remove(&entry?.path()))
    }

    pub(super) fn disk_is_full(&self) -> bool {
        rustix::fs::fstatvfs(&self.lock).is_ok_and(|disk| {
            let no_inodes = disk.f_files > 0 && disk.f_favail == 0;
            no_inodes || disk.f_bavail == 0
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir(&self.path).or_else(|_| remove(&self.path));
    }
}

/// Removes a file or a tree, even one whose folders a program made unreadable.
fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
        fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
        fs::remove_dir(path)
    })
}

/// The space that the files in `folder` take, or `None` if they are too many or cannot be counted.
pub(super) fn space_used(folder: &Path) -> Option<ByteSize> {
    const MOST_FILES: usize = 4096;
    let mut total = 0;
    for (count, entry) in walkdir::WalkDir::new(folder).min_depth(1).into_iter().enumerate() {
        match entry.and_then(|entry| entry.metadata()) {
            _ if count >= MOST_FILES => return None,
            Ok(file) => total += file.len(),
            Err(error) if error.io_error()?.kind() == io::ErrorKind::PermissionDenied => {
                return None;
            }
            // The program removed it meanwhile.
            Err(_) => {}
        }
    }
    Some(ByteSize(total))
}
