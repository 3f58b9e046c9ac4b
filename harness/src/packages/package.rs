//! A folder from somebody else. Nothing outside it can be reached through it, but for a link to
//! another part of its own repository.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{DirEntry, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use walkdir::WalkDir;

use crate::catalog::is_litter;
use crate::system::{self, HOST};
use crate::units::ByteSize;
use crate::{files, text};

pub const LARGEST: ByteSize = ByteSize::gib(4);
pub const MOST_FILES: usize = 500_000;

pub struct Package {
    root: PathBuf,
    is_archive: bool,
    /// Never one for an archive.
    repository: Option<PathBuf>,
    /// What to call it, failing anything better.
    pub name: String,
    /// The files and folders that have been read, copied or explained.
    accounted_for: RefCell<HashSet<PathBuf>>,
}

impl Package {
    /// A zip archive is unpacked into `spare`.
    pub fn open(path: &Path, spare: &Path) -> Result<Package> {
        let mut root =
            dunce::canonicalize(path).with_context(|| format!("cannot open {}", path.display()))?;
        let name = if root.is_dir() { root.file_name() } else { root.file_stem() };
        let name = name.unwrap_or_default().to_string_lossy().into_owned();
        let is_archive = !root.is_dir();
        let repository = root.is_dir().then(|| repository_of(&root)).flatten();
        if !root.is_dir() {
            unzip(&root, spare).with_context(|| format!("cannot unpack {}", path.display()))?;
            root = dunce::canonicalize(spare)?;
        }
        let mut package =
            Package { root, is_archive, repository, name, accounted_for: RefCell::default() };
        // Most archives wrap everything in one folder.
        if let [only] = &package.list("")?[..]
            && package.root.join(only).symlink_metadata()?.is_dir()
            && crate::catalog::can_name_a_case(&format!("{}/1", only.display()))
        {
            package.root.push(only);
        }
        Ok(package)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// Where `path` really is, provided that that is inside.
    pub fn locate(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = path.as_ref().strip_prefix(&self.root).unwrap_or(path.as_ref());
        let name = path.display();
        let real = dunce::canonicalize(self.root.join(path))
            .with_context(|| format!("the package has no {name}"))?;
        let is_by_a_link =
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        // What is hidden there, such as .git and .env, may hold secrets.
        let is_published = |repository: &PathBuf| {
            real.strip_prefix(repository).is_ok_and(|inside| !inside.ancestors().any(is_litter))
        };
        ensure!(
            real.starts_with(&self.root)
                || (is_by_a_link && self.repository.iter().any(is_published)),
            "{name} leads outside the package: put the file itself there"
        );
        ensure!(real.is_file() || real.is_dir(), "{name} is not an ordinary file");
        Ok(real)
    }

    /// Like [`Package::locate`], for a file that is going to be read or copied.
    pub fn use_file(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let real = self.locate(&path)?;
        self.account_for(path.as_ref());
        self.account_for(&real);
        Ok(real)
    }

    pub fn read(&self, path: impl AsRef<Path>) -> Result<String> {
        text::read(&self.use_file(path)?)
    }

    /// The headers in the folder of this name that is two above the package, each with its text.
    pub fn shared_headers(&self, name: &str) -> Result<Vec<(PathBuf, String)>> {
        let folder =
            self.root.ancestors().nth(2).filter(|_| !self.is_archive).map(|top| top.join(name));
        let entries = folder.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let is_header = |entry: &DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_file())
                && super::has_extension(&entry.path(), "h")
        };
        entries
            .filter(is_header)
            .map(|entry| Ok((Path::new(name).join(entry.file_name()), text::read(&entry.path())?)))
            .collect()
    }

    /// Keeps a file or a folder out of [`Package::note_on_the_rest`].
    pub fn account_for(&self, path: &Path) {
        self.accounted_for.borrow_mut().insert(self.root.join(path));
    }

    /// Names all that has not been used: a whole folder where it can, and many of a kind as one.
    pub fn note_on_the_rest(&self) -> Result<Option<String>> {
        let used = self.accounted_for.borrow();
        let partly_used: HashSet<&Path> = used.iter().flat_map(|path| path.ancestors()).collect();
        let mut by_kind: IndexMap<_, Vec<_>> = IndexMap::new();
        for folder in BTreeSet::from_iter(
            partly_used.iter().filter(|path| !used.contains(**path) && !path.is_symlink()),
        ) {
            let Ok(folder) = folder.strip_prefix(&self.root) else { continue };
            for path in self
                .list(folder)?
                .into_iter()
                .filter(|path| !partly_used.contains(&*self.root.join(path)))
            {
                by_kind.entry(path.extension().map(OsString::from)).or_default().push(path);
            }
        }
        let names = by_kind.into_iter().flat_map(|(kind, paths)| match kind {
            Some(kind) if paths.len() > 10 => {
                vec![format!(
                    "{} and {} more .{} files",
                    paths[0].display(),
                    paths.len() - 1,
                    kind.display()
                )]
            }
            None if paths.len() > 50 => {
                vec![text::some_of(paths.iter().map(|path| path.display()))]
            }
            _ => paths.iter().map(|path| path.display().to_string()).collect(),
        });
        let names: Vec<String> = names.collect();
        Ok((!names.is_empty()).then(|| format!("not imported: {}", names.join(", "))))
    }

    /// What is directly in `folder`, if that exists.
    pub fn list(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        self.walk(folder.as_ref(), 1)
    }

    /// Everything at or below `path`, if that exists.
    pub fn tree(&self, path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        Ok([vec![path.as_ref().into()], self.walk(path.as_ref(), 32)?].concat())
    }

    fn walk(&self, folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
        if !self.has(folder) {
            return Ok(Vec::new());
        }
        self.locate(folder)?;
        let walk = WalkDir::new(self.root.join(folder))
            .min_depth(1)
            .max_depth(depth)
            .follow_links(depth > 1);
        let mut found = Vec::new();
        for entry in
            walk.sort_by_file_name().into_iter().filter_entry(|entry| !is_litter(entry.path()))
        {
            let entry = entry.map_err(|error| {
                match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                    Some(link) => anyhow!(
                        "{} is a link to a file that is missing: fetch the whole package",
                        link.strip_prefix(&self.root).unwrap_or(link).display()
                    ),
                    None => error.into(),
                }
            })?;
            if entry.path_is_symlink() && entry.file_type().is_dir() {
                self.locate(entry.path())?;
            }
            ensure!(found.len() < MOST_FILES, "the package has more than {MOST_FILES} files");
            found.push(entry.path().strip_prefix(&self.root)?.into());
        }
        Ok(found)
    }
}

/// A home folder may be a repository too, and is not one that its packages came with.
fn repository_of(folder: &Path) -> Option<PathBuf> {
    let home = std::env::home_dir().map(|home| files::real_path(&home));
    let found = folder.ancestors().find(|above| above.join(".git").exists())?;
    home.is_none_or(|home| !home.starts_with(found)).then(|| found.into())
}

fn unzip(archive: &Path, into: &Path) -> Result<()> {
    let archive = zip::ZipArchive::new(io::BufReader::new(File::open(archive)?));
    let mut archive = archive.context("it is neither a folder nor a whole zip archive")?;
    ensure!(archive.len() <= MOST_FILES, "it has more than {MOST_FILES} files");
    let too_large = format!("it unpacks to more than the limit of {LARGEST}");
    ensure!(archive.decompressed_size().is_none_or(|size| size <= LARGEST.0.into()), too_large);

    fs_err::create_dir(into)?;
    let (mut room, mut links, mut folders) = (LARGEST.0, Vec::new(), HashSet::new());
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        // Windows tools write backslashes.
        let name = entry.name()?.replace('\\', "/");
        if name.starts_with('/') || name.split('/').any(|part| part == "..") {
            bail!("its entry {name:?} would land outside the folder");
        }
        if entry.is_dir() {
            continue;
        }
        ensure!(
            name.split('/').all(|part| part == "." || (HOST.can_name_a_file)(part)),
            "its entry {name:?} cannot name a file on this system: rename it"
        );
        let path = into.join(&name);
        if folders.insert(files::folder_of(&path).to_owned()) {
            fs_err::create_dir_all(files::folder_of(&path))?;
        }
        if entry.is_symlink() {
            links.push((io::read_to_string(entry.take(4096))?, path));
            continue;
        }
        let mut file = File::create_new(path).with_context(|| {
            format!("cannot make {name:?}: has another entry that name, or nearly?")
        })?;
        // The sizes that an archive declares may be false.
        let written = io::copy(&mut (&mut entry).take(room + 1), &mut file)?;
        room = room.checked_sub(written).with_context(|| too_large.clone())?;
    }
    // Last, so that nothing is ever written through one.
    for (target, path) in links {
        // Where links must be made as copies, one could otherwise bring in any file.
        let real = dunce::canonicalize(files::folder_of(&path).join(&target));
        let is_inside = real.ok().is_none_or(|real| real.starts_with(files::real_path(into)));
        let name = path.strip_prefix(into)?.display();
        ensure!(is_inside, "{name} leads outside the package: put the file itself there");
        system::files::link(target, &path).context("a link in it has the name of another entry")?;
    }
    Ok(())
}
