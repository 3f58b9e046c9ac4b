//! The state of some files, present or absent, from which to tell later whether any has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::system::FileIdentity;

/// The coarsest clock that a file system has, which is FAT's.
const LONGEST_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// A link to nowhere has no identity.
    files: Vec<(PathBuf, Option<FileIdentity>)>,
    absences: Vec<Absences>,
}

/// Names that a folder lacks. A C++ build has thousands, and one look at the folder covers them.
#[derive(Clone, Serialize, Deserialize)]
struct Absences {
    folder: PathBuf,
    /// Absent while another change could still leave it the same.
    identity: Option<FileIdentity>,
    /// With a slash after each.
    names: String,
}

fn settled_identity(folder: &Path) -> Option<FileIdentity> {
    FileIdentity::of(folder).filter(|folder| folder.is_older_than(LONGEST_TICK))
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

impl Snapshot {
    /// The paths must be absolute.
    pub fn take<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Snapshot {
        let (mut files, mut absences) = (BTreeMap::new(), BTreeMap::<_, BTreeSet<_>>::new());
        let mut nearest_to = HashMap::new();
        for path in paths {
            let Some(folder) = path.parent() else { continue };
            // Thousands of paths share a few dozen folders, most of which are absent.
            let nearest = *nearest_to
                .entry(folder.as_os_str())
                .or_insert_with(|| folder.ancestors().find(|above| is_there(above)));
            let Some(nearest) = nearest else { continue };
            let found =
                if nearest.as_os_str() == folder && is_there(path) { path } else { nearest };
            let missing = path.components().nth(found.components().count());
            match missing.filter(|_| absences.contains_key(found) || found.is_dir()) {
                Some(name) => _ = absences.entry(found).or_default().insert(name.as_os_str()),
                None => _ = files.insert(found.to_owned(), FileIdentity::of(found)),
            }
        }
        let absences = absences.into_iter().map(|(folder, names)| Absences {
            folder: folder.into(),
            identity: settled_identity(folder),
            names: names.iter().map(|name| format!("{}/", name.display())).collect(),
        });
        Snapshot { files: files.into_iter().collect(), absences: absences.collect() }
    }

    /// The paths that have changed, appeared or gone since the last look.
    pub fn changes(&mut self) -> Vec<PathBuf> {
        for Absences { folder, identity, names } in &mut self.absences {
            let now = settled_identity(folder);
            if now.is_none() || now != *identity {
                let (new, absent): (Vec<_>, Vec<_>) =
                    names.split_terminator('/').partition(|name| is_there(&folder.join(name)));
                self.files.extend(new.iter().map(|name| (folder.join(name), None)));
                (*identity, *names) = (now, absent.iter().map(|name| format!("{name}/")).collect());
            }
        }
        let mut changed = Vec::new();
        for (path, identity) in &mut self.files {
            let before = std::mem::replace(identity, FileIdentity::of(path));
            changed.extend((before != *identity).then(|| path.clone()));
        }
        changed
    }

    /// Takes in `other`, and forgets all that is in `folder`.
    pub fn replace_folder(&mut self, folder: &Path, other: Snapshot) {
        self.files.retain(|(path, _)| !path.starts_with(folder));
        self.absences.retain(|absences| !absences.folder.starts_with(folder));
        self.files.extend(other.files);
        self.absences.extend(other.absences);
    }

    /// Those that were present.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|(path, _)| path)
    }

    /// Whether every file was last changed before `moment` was.
    pub fn predates(&self, moment: &FileIdentity) -> bool {
        self.files.iter().flat_map(|(_, identity)| identity).all(|file| file.changed_before(moment))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn each_change_is_reported_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("kept"), "").unwrap();
        fs::write(path("edited"), "").unwrap();
        let mut snapshot = Snapshot::take(&["kept", "edited", "new", "deep/new"].map(path));
        fs::write(path("unrelated"), "").unwrap();
        assert_eq!(snapshot.changes(), [] as [PathBuf; 0]);

        fs::write(path("edited"), "longer").unwrap();
        fs::write(path("new"), "").unwrap();
        fs::create_dir(path("deep")).unwrap();
        assert_eq!(snapshot.changes(), ["edited", "deep", "new"].map(path));
        fs::remove_file(path("new")).unwrap();
        assert_eq!(snapshot.changes(), [path("new")]);
    }
}
