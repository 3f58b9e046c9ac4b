//! Writing files whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::system;

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path without links, whether or not the file itself exists just now.
pub fn real_path(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(dunce::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    let real = dunce::canonicalize(path).ok().or_else(in_real_folder);
    real.or(std::path::absolute(path).ok()).unwrap_or(path.into())
}

/// The files that a pattern stands for, as Windows' shells leave that to us. Otherwise `path` itself.
pub fn matching(path: &Path) -> Vec<PathBuf> {
    let pattern = path.to_str().filter(|_| !path.exists()).and_then(|text| glob::glob(text).ok());
    let found = Vec::from_iter(pattern.into_iter().flatten().flatten());
    if found.is_empty() { vec![path.into()] } else { found }
}

/// A hidden file beside `path`, which is removed unless it is renamed.
pub fn draft_for(path: &Path) -> Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    system::files::as_ordinary_file(&mut builder);
    let draft = builder.tempfile_in(folder_of(path)).map_err(|error| io::Error::from(error.kind()));
    draft.with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a new file, and its folder if need be. Fails if the file exists.
pub fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    fs_err::create_dir_all(folder_of(path))?;
    let mut draft = draft_for(path)?;
    let written = draft.write_all(bytes).and_then(|()| Ok(draft.persist_noclobber(path)?));
    written.map(drop).with_context(|| format!("cannot create {}", path.display()))
}

/// For a file whose name says what is in it, and that another harness may be making too.
pub fn create_once(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    create(path, bytes).or_else(|error| if path.exists() { Ok(()) } else { Err(error) })
}

/// Fails for a file that may not be changed, which a rename would replace all the same.
pub fn check_writable(path: &Path) -> Result<()> {
    let Ok(file) = path.metadata() else { return Ok(()) };
    let is_writable =
        !file.permissions().readonly() && File::options().append(true).open(path).is_ok();
    ensure!(
        is_writable,
        "cannot write {}: it is read-only, so change its permissions",
        path.display()
    );
    Ok(())
}

/// Puts what `write` makes in place of the file at `path`, or of the one that it links to.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if system::files::is_stream(path) {
        return write(&mut BufWriter::new(fs_err::OpenOptions::new().append(true).open(path)?));
    }
    check_writable(path)?;
    let target = real_path(path);
    let mut draft = BufWriter::new(draft_for(&target)?);
    let written = write(&mut draft).and_then(|()| {
        let draft = draft.into_inner()?;
        if let Ok(old) = target.metadata() {
            system::files::keep_owner(draft.as_file(), &old);
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(draft.persist(&target)?)
    });
    written.map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Whether a write failed because nobody reads any more, as after `| head`.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
