//! Bytes that can be handed to a program: a file on disk, or one that lives only in memory.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Deref;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustix::fs::{MemfdFlags, SealFlags};

use super::sys;
use crate::units::ByteSize;

/// Reading is cheaper than mapping up to about this size, and this much stays in the cache.
const CHUNK: usize = 128 << 10;

#[derive(Debug)]
pub struct Blob {
    file: File,
    size: ByteSize,
    /// Anybody can cut such a file short, and reading a mapping past its end is fatal.
    is_on_disk: bool,
}

impl Blob {
    pub fn open(path: &Path) -> io::Result<Blob> {
        Blob { file: fs_err::File::open(path)?.into(), size: ByteSize(0), is_on_disk: true }
            .finished()
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Blob> {
        Blob::written_by(|file| file.write_all(bytes))
    }

    /// What `write` puts in a new file in memory, sealed so that no program can change it.
    pub fn written_by(write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Blob> {
        let mut blob = Blob::writable()?;
        write(&mut blob.file)?;
        rustix::fs::fcntl_add_seals(&blob, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
        blob.finished()
    }

    /// An empty file in memory for a program to write. Call [`Blob::finished`] once it has.
    pub fn writable() -> io::Result<Blob> {
        let file =
            rustix::fs::memfd_create("blob", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        Ok(Blob { file: file.into(), size: ByteSize(0), is_on_disk: false })
    }

    pub fn finished(self) -> io::Result<Blob> {
        Ok(Blob { size: ByteSize(self.file.metadata()?.len()), ..self })
    }

    pub fn try_clone(&self) -> io::Result<Blob> {
        Ok(Blob { file: self.file.try_clone()?, ..*self })
    }

    pub fn size(&self) -> ByteSize {
        self.size
    }

    /// The file, at its start.
    pub fn reader(&self) -> io::Result<&File> {
        (&self.file).rewind()?;
        Ok(&self.file)
    }

    pub fn contents(&self) -> io::Result<Contents> {
        let size = self.size.0 as usize;
        if size <= CHUNK {
            let mut bytes = vec![0; size];
            return self.file.read_exact_at(&mut bytes, 0).map(|()| Contents::Read(bytes));
        }
        if !self.is_on_disk {
            return sys::map(&self.file).map(Contents::Mapped);
        }
        let mut copy = memmap2::MmapMut::map_anon(size)?;
        // Faults on small pages would cost more than the copying.
        _ = copy.advise(memmap2::Advice::HugePage);
        self.file.read_exact_at(&mut copy, 0)?;
        copy.make_read_only().map(Contents::Mapped)
    }

    /// Whether `test` holds for each successive chunk, given with its offset.
    pub fn all_chunks(
        &self,
        mut test: impl FnMut(u64, &[u8]) -> io::Result<bool>,
    ) -> io::Result<bool> {
        let mut buffer = vec![0; CHUNK.min(self.size.0 as usize)];
        for offset in (0..self.size.0).step_by(CHUNK) {
            let chunk = &mut buffer[..CHUNK.min((self.size.0 - offset) as usize)];
            self.file.read_exact_at(chunk, offset)?;
            if !test(offset, chunk)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn same_bytes(&self, other: &Blob) -> io::Result<bool> {
        let mut theirs = Vec::new();
        Ok(self.size == other.size
            && self.all_chunks(|offset, ours| {
                theirs.resize(ours.len(), 0);
                other.file.read_exact_at(&mut theirs, offset)?;
                Ok(ours == theirs)
            })?)
    }
}

impl AsFd for Blob {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

pub enum Contents {
    Read(Vec<u8>),
    Mapped(memmap2::Mmap),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Contents::Read(bytes) => bytes,
            Contents::Mapped(map) => map,
        }
    }
}
