//! A copy of a script's files, laid out as they are on disk, with nothing else beside them.
//!
//! A script runs from there, but for under `--no-sandbox`. It does not list the user's folders or
//! pick up a neighbour by accident, and a save during the run does not reach it.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::Result;
use crate::{files, system};

pub struct Mirror(PathBuf);

impl Mirror {
    pub fn in_build(folder: &Path) -> Mirror {
        Mirror(folder.join("files"))
    }

    /// Where the copy of an absolute path is.
    pub fn path_of(&self, path: &Path) -> PathBuf {
        let mut inside = PathBuf::new();
        for part in path.components() {
            match part {
                Component::Normal(name) => inside.push(name),
                Component::Prefix(drive) => {
                    let drive = drive.as_os_str().to_string_lossy();
                    inside.push(drive.replace(|symbol: char| !symbol.is_alphanumeric(), ""));
                }
                Component::ParentDir => _ = inside.pop(),
                _ => {}
            }
        }
        self.0.join(inside)
    }

    /// Puts a link to `target` in the place of `path`.
    pub fn link(&self, target: &Path, path: &Path) -> Result<()> {
        self.place(path, |link| system::files::link(target, link))
    }

    /// Puts a copy of `original` in the place of `path`.
    pub fn copy(&self, original: &Path, path: &Path) -> Result<()> {
        self.place(path, |copy| fs_err::copy(original, copy).map(drop))
    }

    fn place(&self, path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let place = self.path_of(path);
        // Inside a linked folder are the originals, which must not be written to.
        if !place.ancestors().take_while(|above| *above != self.0).any(Path::is_symlink)
            && !place.exists()
        {
            fs_err::create_dir_all(files::folder_of(&place))?;
            make(&place)?;
        }
        Ok(())
    }
}
