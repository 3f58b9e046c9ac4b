//! What the standard library does not say or do about files in the same way everywhere.

use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, LOCKFILE_EXCLUSIVE_LOCK,
    LOCKFILE_FAIL_IMMEDIATELY,
};

pub use super::line_ends::rewrite as end_lines_with_lf;
use super::sys;
use crate::system::{FileIdentity, HOST};

pub fn identify(path: &Path) -> io::Result<FileIdentity> {
    // Asking for so little keeps no editor from saving. The flag lets a folder be opened.
    let mut options = File::options();
    options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    sys::identify(&options.open(path)?)
}

/// Another path to the same file, for tools that cannot take every letter: its 8.3 name, if the
/// disk keeps those.
pub fn plain_path(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    if path.as_os_str().is_ascii() {
        return path.into();
    }
    for part in path {
        plain.push(part);
        if !part.is_ascii()
            && let Some(short) = sys::short_path(&plain)
        {
            plain.set_file_name(short.file_name().unwrap_or(part));
        }
    }
    plain
}

/// Making a symbolic link takes a privilege. A junction or a second name does not.
pub fn link(target: impl AsRef<Path>, link: &Path) -> io::Result<()> {
    let target = dunce::canonicalize(link.with_file_name("").join(target))?;
    if target.is_dir() {
        return junction::create(target, link);
    }
    fs::hard_link(&target, link)
        .or_else(|_| io::copy(&mut File::open(target)?, &mut File::create_new(link)?).map(drop))
}

/// A folder cannot be locked here, so one byte of a file that all harnesses share stands for it.
pub struct Lock {
    file: File,
    place: u64,
}

pub fn lock_for(folder: &Path) -> io::Result<Lock> {
    let name = fs_err::canonicalize(folder)?.to_string_lossy().to_lowercase();
    let home = (HOST.cache_folder)().unwrap_or_else(std::env::temp_dir).join("harness");
    fs_err::create_dir_all(&home)?;
    let file = fs_err::File::options().write(true).create(true).open(home.join("locks"))?;
    Ok(Lock { file: file.into(), place: xxhash_rust::xxh3::xxh3_64(name.as_bytes()) >> 2 })
}

impl Lock {
    pub fn lock(&self) -> io::Result<()> {
        Ok(sys::lock_byte(&self.file, self.place, LOCKFILE_EXCLUSIVE_LOCK)?)
    }

    pub fn try_lock(&self) -> Result<(), TryLockError> {
        sys::lock_byte(&self.file, self.place, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY)
    }

    pub fn try_lock_shared(&self) -> Result<(), TryLockError> {
        sys::lock_byte(&self.file, self.place, LOCKFILE_FAIL_IMMEDIATELY)
    }
}

pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str().eq_ignore_ascii_case("CON")
}

/// Whether this is a pipe or a device, which is to be written to and never replaced.
pub fn is_stream(path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    matches!(path.components().next(), Some(Component::Prefix(start)) if matches!(start.kind(), Prefix::DeviceNS(_)))
}

// A new file takes its permissions from its folder, and each user has a temporary folder of their own.

pub fn as_ordinary_file(_: &mut tempfile::Builder) {}

pub fn as_private_folder(_: &mut tempfile::Builder) {}

pub fn keep_owner(_new: &File, _old: &Metadata) {}

pub fn is_ours(_: &Metadata) -> bool {
    true
}

/// Undoes whatever a program did to keep a file or a folder.
#[expect(clippy::permissions_set_readonly_false, reason = "here it grants nothing to others")]
pub fn make_removable(path: &Path) -> io::Result<()> {
    let mut permissions = path.symlink_metadata()?.permissions();
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

pub fn disk_is_full(folder: &Path) -> bool {
    sys::free_space(folder) == Some(0)
}

/// This moves the file's position too.
pub fn read_at(file: &File, mut bytes: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !bytes.is_empty() {
        let count = file.seek_read(bytes, offset)?;
        if count == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        bytes = &mut bytes[count..];
        offset += count as u64;
    }
    Ok(())
}
