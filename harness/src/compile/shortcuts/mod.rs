//! Things that make a compiler faster and change nothing else, such as a precompiled header.
//!
//! A build never waits for one. It says which it would have liked, and once the verdicts are out a
//! harness of low priority makes that in the background.

pub mod class_archive;
pub mod header;
mod opening;

use std::fs::{self, File};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{env, process};

use serde::{Deserialize, Serialize};

use super::cache::hash;
use super::snapshot::Snapshot;
use super::{Builder, Result};
use crate::config::{Languages, Retry};
use crate::exec::{Cancel, Pool};
use crate::files;
use crate::process::Command;
use crate::system::{self, FileIdentity};
use crate::units::ByteSize;

/// The hidden command that makes one.
pub const COMMAND: &str = "make-shortcut";
/// Those that were used longest ago make room. A header takes about 130 MiB.
const MOST_SPACE: ByteSize = ByteSize::gib(1);
const ORDER: &str = "order";
const RECORD: &str = "record";

/// How to make a shortcut.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    kind: Kind,
    /// The compiler and its flags.
    command: Command,
    retries: Vec<Retry>,
    working_folder: PathBuf,
    /// Where it is kept.
    folder: PathBuf,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
enum Kind {
    /// Of these opening lines.
    Header(String),
    ClassArchive,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Shortcut {
    /// To add to the command. There are none if it could not be made, so that it is not tried again.
    pub flags: Vec<String>,
    /// What it was made from, in the order of reading.
    files: Vec<PathBuf>,
    snapshot: Snapshot,
    /// g++ sets macros such as `__AVX2__` for a pragma only once it has read all its input. So a
    /// source does not see them, unless they come from a precompiled header.
    has_other_macros: bool,
}

pub struct Shortcuts {
    root: PathBuf,
    /// Only the last, since a package's thirty submissions are not being edited.
    wanted: Mutex<Option<Order>>,
}

impl Shortcuts {
    pub fn new(root: PathBuf) -> Shortcuts {
        Shortcuts { root, wanted: Mutex::default() }
    }

    fn folder_for(&self, terms: impl Hash) -> PathBuf {
        self.root.join(format!("{:016x}", hash(terms)))
    }

    pub fn want(&self, order: Order) {
        *self.wanted.lock().unwrap() = Some(order);
    }
}

/// A failure costs only time, so it is not reported.
impl Drop for Shortcuts {
    fn drop(&mut self) {
        let Ok(Some(order)) = self.wanted.get_mut() else { return };
        // Nobody edits there, and the cache seldom lasts.
        if env::var_os("CI").is_none() && !system::interrupted() {
            _ = order.place();
        }
    }
}

fn save(value: &impl Serialize, path: &Path) -> anyhow::Result<()> {
    files::replace(path, |file| Ok(file.write_all(&postcard::to_vec(value)?)?))
}

impl Order {
    /// The shortcut, if it has been made and its files have not changed since.
    pub fn ready(&self) -> Option<Shortcut> {
        let record = self.folder.join(RECORD);
        let mut shortcut: Shortcut = postcard::from_bytes(&fs::read(&record).ok()?).ok()?;
        _ = File::options()
            .append(true)
            .open(record)
            .and_then(|file| file.set_modified(SystemTime::now()));
        shortcut.snapshot.changes().is_empty().then_some(shortcut)
    }

    /// For one that has turned out to be stale.
    pub fn discard(&self) {
        _ = fs::remove_file(self.folder.join(RECORD));
    }

    fn place(&self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.folder)?;
        save(self, &self.folder.join(ORDER))?;
        let mut maker = process::Command::new(env::current_exe()?);
        maker.arg(COMMAND).arg(&self.folder).current_dir(files::folder_of(&self.folder));
        Ok(system::start_in_the_background(maker)?)
    }

    /// Runs the compiler with more words. `None` unless it succeeds and says nothing.
    fn run(&self, builder: &Builder, words: &[&str]) -> Result<Option<String>> {
        let mut command = self.command.clone();
        command.words.extend(words.iter().map(|&word| word.into()));
        let output = builder.run_compiler(command, &self.retries, &self.working_folder)?;
        Ok((output.succeeded && output.said.is_empty()).then_some(output.stdout))
    }
}

/// Carries out the order in `folder`.
pub fn make(folder: &Path) -> Result<()> {
    let one_at_a_time = system::files::lock_for(files::folder_of(folder))?;
    one_at_a_time.lock()?;
    let order: Order = postcard::from_bytes(&fs_err::read(folder.join(ORDER))?)?;
    if order.ready().is_some() {
        return Ok(());
    }
    order.discard();
    let pool = Arc::new(Pool::new(None, Cancel::new()?)?);
    let builder = Builder::new(Languages::built_in(), pool, Vec::new())?;
    let started = FileIdentity::of(&folder.join(ORDER));
    let made = match &order.kind {
        Kind::Header(opening) => header::make(&order, opening, &builder),
        Kind::ClassArchive => class_archive::make(&order, &builder),
    };
    make_room(files::folder_of(folder), MOST_SPACE);
    let mut shortcut = made?;
    shortcut.snapshot = Snapshot::take(&shortcut.files);
    if started.is_some_and(|started| shortcut.snapshot.predates(&started)) {
        save(&shortcut, &folder.join(RECORD))?;
    }
    Ok(())
}

fn make_room(root: &Path, most: ByteSize) {
    let measure = |folder: PathBuf| {
        let files =
            fs::read_dir(&folder).into_iter().flatten().flatten().flat_map(|file| file.metadata());
        let (size, used) = files.fold((0, None), |(size, used), file| {
            (size + file.len(), used.max(file.modified().ok()))
        });
        (used, size, folder)
    };
    let folders = fs::read_dir(root).into_iter().flatten().flatten();
    let mut all = Vec::from_iter(folders.map(|entry| measure(entry.path())));
    all.sort_unstable();
    let mut total = 0;
    for (_, size, folder) in all.into_iter().rev() {
        total += size;
        if total > most.0 {
            // The record goes first, in case the rest is in use and cannot.
            _ = fs::remove_file(folder.join(RECORD));
            _ = fs::remove_dir_all(folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn those_used_longest_ago_make_room() {
        let root = tempfile::tempdir().unwrap();
        for (name, age) in [("new", 1), ("oldest", 30), ("old", 20)] {
            let path = root.path().join(name).join(RECORD);
            files::create(&path, &[0; 400]).unwrap();
            let file = File::options().append(true).open(path).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        make_room(root.path(), ByteSize::kib(1));
        assert_eq!(
            ["new", "old", "oldest"].map(|name| root.path().join(name).exists()),
            [true, true, false]
        );
    }
}
