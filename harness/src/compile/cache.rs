//! Keeps built things in the user's cache folder, and knows when they are stale.
//!
//! Each slot is a folder with a `record` and one folder for each build. A record holds while its
//! recipe is the same and the build's dependencies are unchanged. A build in use has a shared
//! lock on it, so a rebuild by another harness never pulls it away.

use std::env;
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::Context;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::Result;
use super::uses::{Dependencies, Uses};
use crate::exec::Cancel;
use crate::files;
use crate::system::files::{Lock, lock_for, plain_path};
use crate::system::{FileIdentity, HOST};

/// Raise this when a build that an earlier harness made must not be used.
const RULES: u32 = 6;
/// The file in a slot that has the path of its source.
const ORIGIN: &str = "made-from";

#[derive(Serialize, Deserialize)]
struct Record<T> {
    recipe: u64,
    build: PathBuf,
    dependencies: Dependencies,
    value: T,
}

/// Keeps a build's folder in place.
pub struct Lease {
    folder: PathBuf,
    _lock: Lock,
}

impl Lease {
    fn take(folder: PathBuf) -> Option<Lease> {
        let lock = lock_for(&folder).ok()?;
        (lock.try_lock_shared().is_ok() && folder.exists()).then_some(Lease { folder, _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

/// Names a slot, and says how its contents are to be made.
pub struct Key<'a> {
    origin: &'a Path,
    variant: u64,
    recipe: u64,
}

pub struct Cache {
    root: PathBuf,
    pruned: Once,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    (env!("CARGO_PKG_VERSION"), RULES, value).hash(&mut hasher);
    hasher.finish()
}

impl Cache {
    pub fn for_user() -> anyhow::Result<Cache> {
        let chosen =
            env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let base = chosen.or_else(HOST.cache_folder);
        let root =
            base.context("there is nowhere to keep builds: set XDG_CACHE_HOME")?.join("harness");
        // Java and MinGW cannot open every path on Windows, and only one that exists has a plain form.
        if !root.as_os_str().is_ascii() {
            _ = fs::create_dir_all(&root);
        }
        Ok(Cache { root: plain_path(&root), pruned: Once::new() })
    }

    /// A folder for what many builds share. It is never pruned.
    pub fn shared(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Builds of one `origin` that differ in `variant` are kept side by side.
    pub fn key<'a>(origin: &'a Path, variant: impl Hash, recipe: impl Hash) -> Key<'a> {
        Key { origin, variant: hash(variant), recipe: hash(recipe) }
    }

    /// The stored value, or else the one that `make` gives in a new folder. Sets `dependencies` to what that
    /// depends on, even if it fails.
    pub fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        &Key { origin, variant, recipe }: &Key,
        cancel: &Cancel,
        dependencies: &mut Dependencies,
        is_installed: impl Fn(&Path) -> bool,
        make: impl FnOnce(&Path, &mut Uses) -> Result<T>,
    ) -> Result<(T, Lease)> {
        let slot = self.slot(origin, variant);
        if let Some(fresh) = load(&slot, recipe, dependencies) {
            return Ok(fresh);
        }
        let (_, _lock) = self.lock_slot(origin, variant, cancel)?;
        // Another harness may have made it while we waited.
        if let Some(fresh) = load(&slot, recipe, dependencies) {
            return Ok(fresh);
        }

        remove_unused(&slot);
        let build = tempfile::Builder::new().prefix("build-").tempdir_in(&slot)?;
        let started = FileIdentity::of(build.path()).context("the build folder has gone")?;
        let mut uses = Uses::default();
        let value = make(build.path(), &mut uses);
        *dependencies = uses.freeze(&started, is_installed);
        let (value, dependencies) = (value?, dependencies.clone());
        let lease = Lease::take(build.keep()).context("the build folder has gone")?;
        let record = Record { recipe, build: lease.folder.clone(), dependencies, value };
        files::replace(&slot.join("record"), |file| {
            Ok(file.write_all(&postcard::to_vec(&record)?)?)
        })?;
        Ok((record.value, lease))
    }

    /// A folder that is ours alone while the lock is held. It lasts as long as `origin` does.
    pub fn lock_slot(
        &self,
        origin: &Path,
        variant: impl Hash,
        cancel: &Cancel,
    ) -> Result<(PathBuf, Lock)> {
        self.pruned.call_once(|| self.prune());
        let slot = self.slot(origin, variant);
        fs_err::create_dir_all(&slot)
            .context("cannot keep builds: set XDG_CACHE_HOME to a folder of yours")?;
        let lock = lock_for(&slot)?;
        cancel.wait_for(&lock)?;
        if !slot.join(ORIGIN).exists() {
            files::create(&slot.join(ORIGIN), origin.to_string_lossy().as_bytes())?;
        }
        Ok((slot, lock))
    }

    fn slot(&self, origin: &Path, variant: impl Hash) -> PathBuf {
        self.root.join(format!("{:016x}", hash((origin, variant))))
    }

    /// Forgets whatever was built from sources that no longer exist.
    fn prune(&self) {
        for slot in
            fs::read_dir(&self.root).into_iter().flatten().flatten().map(|entry| entry.path())
        {
            let origin = fs::read_to_string(slot.join(ORIGIN));
            if origin.is_ok_and(|origin| matches!(Path::new(&origin).try_exists(), Ok(false)))
                && let Some(_lock) = lock_if_free(&slot)
                && remove_unused(&slot)
            {
                _ = fs::remove_dir_all(slot);
            }
        }
    }
}

fn load<T: DeserializeOwned>(
    slot: &Path,
    recipe: u64,
    dependencies: &mut Dependencies,
) -> Option<(T, Lease)> {
    let mut record: Record<T> = postcard::from_bytes(&fs::read(slot.join("record")).ok()?).ok()?;
    if record.recipe != recipe || !record.dependencies.still_hold() {
        return None;
    }
    *dependencies = record.dependencies;
    Some((record.value, Lease::take(record.build)?))
}

fn lock_if_free(folder: &Path) -> Option<Lock> {
    lock_for(folder).ok().filter(|lock| lock.try_lock().is_ok())
}

/// Removes the builds in `slot` that nobody is using. Returns whether that was all of them.
fn remove_unused(slot: &Path) -> bool {
    _ = fs::remove_file(slot.join("record"));
    let entries = fs::read_dir(slot).into_iter().flatten().flatten();
    let builds = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let removed = |build: PathBuf| {
        lock_if_free(&build).is_some_and(|_lock| fs::remove_dir_all(build).is_ok())
    };
    builds.filter(|build| !removed(build.path())).count() == 0
}
