//! What stands in for the things that only Linux can do.

use super::Supervisor;

pub const NO_SANDBOX: &str = "there is no sandbox on this system: programs can do whatever you can";

/// `/dev/fd/N` will not do: on macOS, opening it shares one position among all who do.
pub fn inherited_path(_index: usize) -> Option<String> {
    None
}

/// The system alone decides where the parties to a dialogue run.
pub struct Core;

impl Core {
    pub fn claim() -> Core {
        Core
    }

    pub fn pin(&self, _: &Supervisor) {}

    pub fn pin_this_thread(&self) {}

    pub fn unpin(&self, _: &Supervisor) {}
}

/// Temporary files, which cannot be sealed and so are never mapped.
pub mod nameless {
    use std::fs::File;
    use std::io;

    use memmap2::{Mmap, MmapMut};

    use crate::system::HOST;

    pub use self::read_large as map;

    pub fn create() -> io::Result<File> {
        tempfile::tempfile().map_err(|error| {
            io::Error::other(format!(
                "cannot make a temporary file: free some space, or set {}: {error}",
                HOST.temporary_variable
            ))
        })
    }

    pub fn seal(_: &File) -> io::Result<()> {
        Ok(())
    }

    pub fn read_large(file: &File, size: usize) -> io::Result<Mmap> {
        let mut copy = MmapMut::map_anon(size)?;
        crate::system::files::read_at(file, &mut copy, 0)?;
        copy.make_read_only()
    }
}
