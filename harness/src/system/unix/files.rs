//! What the standard library does not say or do about files in the same way everywhere.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use crate::system::FileIdentity;

pub fn identify(path: &Path) -> io::Result<FileIdentity> {
    let file = fs::metadata(path)?;
    let time = |seconds: i64, nanos: i64| i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
    Ok(FileIdentity {
        place: (file.dev(), file.ino()),
        size: file.size(),
        modified: time(file.mtime(), file.mtime_nsec()),
        changed: Some(time(file.ctime(), file.ctime_nsec())),
    })
}

/// Another path to the same file, for tools that cannot take every letter. Here they all can.
pub fn plain_path(path: &Path) -> PathBuf {
    path.into()
}

pub fn link(target: impl AsRef<Path>, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub type Lock = File;

/// Something on which to take a lock that stands for `folder`.
pub fn lock_for(folder: &Path) -> io::Result<Lock> {
    fs_err::File::open(folder).map(File::from)
}

pub fn is_standard_output(path: &Path) -> bool {
    path == "/dev/stdout"
}

/// Whether this is a pipe or a device, which is to be written to and never replaced.
pub fn is_stream(path: &Path) -> bool {
    let in_descriptors =
        ["/dev/fd", "/proc/self/fd"].iter().any(|folder| path.parent() == Some(folder.as_ref()));
    path == "/dev/stderr"
        || in_descriptors
        || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// Gives a temporary file the permissions that any new file would have.
pub fn as_ordinary_file(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o666));
}

pub fn as_private_folder(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o700));
}

/// Undoes whatever a program did to keep us out.
pub fn make_removable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

pub fn keep_owner(new: &File, old: &Metadata) {
    // Only root can give a file away. Anybody can keep its group, if they are in it.
    _ = fchown(new, Some(old.uid()), None);
    _ = fchown(new, None, Some(old.gid()));
}

pub fn is_ours(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw()
}

pub fn disk_is_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder)
        .is_ok_and(|disk| (disk.f_files > 0 && disk.f_favail == 0) || disk.f_bavail == 0)
}

/// Undoes what the system's text mode did to a file that a program wrote. Here it does nothing.
pub fn end_lines_with_lf(_: &File) -> io::Result<()> {
    Ok(())
}

pub fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}
