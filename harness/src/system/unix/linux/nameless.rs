//! Files that live only in memory, and are gone once they are closed.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use memmap2::{Advice, Mmap, MmapMut};
use rustix::fs::{MemfdFlags, SealFlags};

pub use super::sys::map;

pub fn create() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("blob", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// Keeps any program from changing a nameless file.
pub fn seal(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fcntl_add_seals(file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?)
}

/// The first `size` bytes of any large file, in memory of their own.
pub fn read_large(file: &File, size: usize) -> io::Result<Mmap> {
    let mut copy = MmapMut::map_anon(size)?;
    // Faults on small pages would cost more than the copying.
    _ = copy.advise(Advice::HugePage);
    file.read_exact_at(&mut copy, 0)?;
    copy.make_read_only()
}
