//! Bytes that can be handed to a program: a file on disk, or one that lives only in memory.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::Deref;
use std::path::Path;

use crate::system::{files, nameless};
use crate::text::{self, Room};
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

    pub fn empty() -> io::Result<Blob> {
        Blob::written_by(|_| Ok(()))
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Blob> {
        Blob::written_by(|file| file.write_all(bytes))
    }

    pub fn copy_of(mut bytes: impl Read) -> io::Result<Blob> {
        Blob::written_by(|file| io::copy(&mut bytes, file).map(drop))
    }

    /// What `write` puts in a new file in memory, sealed so that no program can change it.
    fn written_by(write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Blob> {
        let mut blob = Blob::writable()?;
        write(&mut blob.file)?;
        nameless::seal(&blob.file)?;
        blob.finished()
    }

    /// An empty file in memory for a program to write. Call [`Blob::finished`] once it has.
    pub fn writable() -> io::Result<Blob> {
        Ok(Blob { file: nameless::create()?, size: ByteSize(0), is_on_disk: false })
    }

    pub fn finished(self) -> io::Result<Blob> {
        Ok(Blob { size: ByteSize(self.file.metadata()?.len()), ..self })
    }

    pub fn try_clone(&self) -> io::Result<Blob> {
        Ok(Blob { file: self.file.try_clone()?, ..*self })
    }

    /// A copy in memory, if it is on disk.
    pub(super) fn off_disk(&self) -> io::Result<Option<Blob>> {
        self.is_on_disk.then(|| Blob::copy_of(self.reader()?)).transpose()
    }

    pub fn size(&self) -> ByteSize {
        self.size
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// The file, at its start.
    pub fn reader(&self) -> io::Result<&File> {
        (&self.file).rewind()?;
        Ok(&self.file)
    }

    pub fn contents(&self) -> io::Result<Contents> {
        let size = self.size.0 as usize;
        if size > CHUNK {
            let large = if self.is_on_disk {
                nameless::read_large(&self.file, size)
            } else {
                nameless::map(&self.file, size)
            };
            return large.map(Contents::Mapped);
        }
        let mut bytes = vec![0; size];
        files::read_at(&self.file, &mut bytes, 0).map(|()| Contents::Read(bytes))
    }

    /// As much of its start as there is room for, and the size if that is not all.
    pub fn head(&self, room: Room) -> io::Result<String> {
        text::head(self.reader()?, self.size, room)
    }

    /// The same text with no byte order mark, in lines that all end in LF. Clean text is not copied.
    pub fn cleaned(self) -> io::Result<Blob> {
        let is_clean = self.all_chunks(|offset, chunk| {
            let may_be_marked = offset == 0 && chunk[0] >= 0xef;
            let is_unfinished =
                offset + chunk.len() as u64 == self.size.0 && !chunk.ends_with(b"\n");
            Ok(!may_be_marked && !is_unfinished && memchr::memchr(b'\r', chunk).is_none())
        })?;
        if is_clean {
            Ok(self)
        } else {
            Blob::written_by(|file| text::copy_cleaned(self.reader()?, file))
        }
    }

    /// Whether `test` holds for each successive chunk, given with its offset.
    fn all_chunks(&self, mut test: impl FnMut(u64, &[u8]) -> io::Result<bool>) -> io::Result<bool> {
        let mut buffer = vec![0; CHUNK.min(self.size.0 as usize)];
        for offset in (0..self.size.0).step_by(CHUNK) {
            let chunk = &mut buffer[..CHUNK.min((self.size.0 - offset) as usize)];
            files::read_at(&self.file, chunk, offset)?;
            if !test(offset, chunk)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn write_to(&self, mut file: impl Write) -> io::Result<()> {
        self.all_chunks(|_, chunk| file.write_all(chunk).map(|()| true)).map(drop)
    }

    pub fn same_bytes(&self, other: &Blob) -> io::Result<bool> {
        let mut theirs = Vec::new();
        Ok(self.size == other.size
            && self.all_chunks(|offset, ours| {
                theirs.resize(ours.len(), 0);
                files::read_at(&other.file, &mut theirs, offset)?;
                Ok(ours == theirs)
            })?)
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
