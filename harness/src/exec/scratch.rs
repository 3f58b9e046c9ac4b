//! Temporary folders that do not outlive the harness for long, even if it is killed.
//!
//! The owner holds a lock on each. One that nobody has locked is abandoned, and is swept away.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::system::{HOST, files};

const PREFIX: &str = ".harness-scratch-";

/// A folder that only its user can enter, removed on drop.
pub struct Scratch {
    path: PathBuf,
    _lock: files::Lock,
}

impl Scratch {
    /// One in the system's temporary folder.
    pub fn temporary() -> anyhow::Result<Scratch> {
        let made = std::path::absolute(std::env::temp_dir()).and_then(|all| Scratch::new_in(&all));
        let variable = HOST.temporary_variable;
        made.with_context(|| {
            format!("cannot make a scratch folder: free some space, or set {variable}")
        })
    }

    pub fn new_in(parent: &Path) -> io::Result<Scratch> {
        loop {
            let mut builder = tempfile::Builder::new();
            files::as_private_folder(builder.prefix(PREFIX));
            let path = builder.tempdir_in(parent)?.keep();
            // Another harness may sweep the folder away before we have locked it.
            let lock = match files::lock_for(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                opened => opened?,
            };
            lock.lock()?;
            if path.exists() {
                return Ok(Scratch { path, _lock: lock });
            }
        }
    }

    /// Removes the abandoned folders in `parent`.
    pub fn sweep(parent: &Path) {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && entry.metadata().is_ok_and(|folder| folder.is_dir() && files::is_ours(&folder))
                && let Ok(lock) = files::lock_for(&entry.path())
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
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir(&self.path).or_else(|_| remove(&self.path));
    }
}

/// Removes a file or a tree, even one whose folders a program made unreadable or read-only.
fn remove(path: &Path) -> io::Result<()> {
    let kind = path.symlink_metadata()?.file_type();
    if kind.is_file() {
        return fs::remove_file(path)
            .or_else(|_| files::make_removable(path).and_then(|()| fs::remove_file(path)));
    } else if !kind.is_dir() {
        // On Windows a link to a folder goes as a folder does.
        return fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
    fs::remove_dir_all(path).or_else(|_| {
        files::make_removable(path)?;
        fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
        fs::remove_dir(path)
    })
}
