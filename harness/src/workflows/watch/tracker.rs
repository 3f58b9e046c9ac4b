//! Notices which problems a change affects, by looking at their files again and again.
//!
//! The system's events would be cheaper, but they are lost when a folder is replaced or a link is
//! changed, and never come from a network drive or from Windows' disks under WSL.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf, absolute};
use std::time::{Duration, Instant};
use std::{io, thread};

use indexmap::IndexMap;
use walkdir::WalkDir;

use crate::catalog::{self, Neighbours};
use crate::compile::{Dependencies, Snapshot, Source, Target};
use crate::config::{Duty, Problem};
use crate::files;
use crate::system::FileIdentity;
use crate::workflows::Request;

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
/// An editor's save is several changes in a row. It is over after this much quiet.
const SETTLING: Duration = Duration::from_millis(5);
/// A pause is this many times as long as the look before it, which bounds the share of a core.
const PAUSE_FOR_EACH_LOOK: u32 = 40;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Due {
    #[default]
    No,
    /// Not judged yet, or perhaps affected.
    Later,
    /// One of its own files was just saved.
    Now,
}

pub struct Tracker {
    /// judge.toml.
    settings: Snapshot,
    /// What keeps any problem from being judged.
    obstacles: Snapshot,
    problems: IndexMap<String, Followed>,
    /// Whole folders cost more to look at than lists of files, so they are looked at less often.
    next_walk: Instant,
}

struct Followed {
    problem: Problem,
    languages: u64,
    due: Due,
    /// The programs that it names, and the folders of those that are folders and of its cases.
    named: Snapshot,
    trees: Vec<FolderDigest>,
    builds: HashMap<Source, LastBuild>,
}

/// What the last build of a program looked at.
#[derive(Default)]
struct LastBuild {
    snapshots: Vec<Snapshot>,
    /// Stands in for the files that are not known.
    neighbours: Vec<FolderDigest>,
    was_in_doubt: bool,
}

/// Some of the files at any depth in a folder.
struct FolderDigest {
    folder: PathBuf,
    part: Part,
    digest: u64,
}

enum Part {
    All,
    Cases,
    WithExtension(OsString),
    /// Not a folder's, but the files with the cases of a source.
    NearTheSource,
}

impl FolderDigest {
    fn new(folder: &Path, part: Part) -> FolderDigest {
        let mut tree = FolderDigest { folder: folder.into(), part, digest: 0 };
        tree.has_changed();
        tree
    }

    fn has_changed(&mut self) -> bool {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let digests =
            self.files().into_iter().map(|path| hasher.hash_one((FileIdentity::of(&path), path)));
        let digest = digests.fold(0, u64::wrapping_add);
        std::mem::replace(&mut self.digest, digest) != digest
    }

    fn files(&self) -> Vec<PathBuf> {
        if let Part::NearTheSource = self.part {
            return Neighbours::of(&self.folder)
                .into_iter()
                .flat_map(|found| found.files)
                .collect();
        }
        let walk = WalkDir::new(&self.folder).min_depth(1).max_depth(32).follow_links(true);
        let entries =
            walk.into_iter().filter_entry(|entry| !catalog::is_litter(entry.path())).flatten();
        let is_wanted = |path: &PathBuf| match &self.part {
            Part::All | Part::NearTheSource => true,
            Part::Cases => path.strip_prefix(&self.folder).is_ok_and(catalog::is_case_file),
            Part::WithExtension(extension) => path.extension() == Some(extension),
        };
        let paths =
            entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
        paths.filter(is_wanted).collect()
    }
}

/// Looks at every one, so that a change is reported only once.
fn any_changed<'a>(snapshots: impl IntoIterator<Item = &'a mut Snapshot>) -> bool {
    snapshots.into_iter().filter_map(|snapshot| snapshot.changes().pop()).count() > 0
}

impl Followed {
    fn look_at_files(&mut self) -> Due {
        let builds = self.builds.values_mut().flat_map(|build| &mut build.snapshots);
        if any_changed(builds.chain([&mut self.named])) { Due::Now } else { Due::No }
    }

    fn look_at_folders(&mut self) -> Due {
        let own = self.trees.iter_mut().map(|tree| (tree, Due::Now));
        let neighbours = self.builds.values_mut().flat_map(|build| &mut build.neighbours);
        let all = own.chain(neighbours.map(|tree| (tree, Due::Later)));
        all.filter_map(|(tree, due)| tree.has_changed().then_some(due)).max().unwrap_or_default()
    }
}

impl Tracker {
    pub fn new(settings: &Path) -> io::Result<Tracker> {
        let (settings, obstacles) = (Snapshot::take(&[absolute(settings)?]), Snapshot::default());
        Ok(Tracker { settings, obstacles, problems: IndexMap::new(), next_walk: Instant::now() })
    }

    /// Follows these problems and no others. One whose settings have changed is due.
    pub fn follow(
        &mut self,
        problems: Vec<Problem>,
        languages: u64,
        attempts: &[&Path],
    ) -> io::Result<()> {
        self.obstacles = Snapshot::default();
        let mut before = std::mem::take(&mut self.problems);
        let due = if before.is_empty() { Due::Later } else { Due::Now };
        for problem in problems {
            let name = problem.name.clone();
            let same = before
                .swap_remove(&name)
                .filter(|old| (&old.problem, old.languages) == (&problem, languages));
            if let Some(same) = same {
                self.problems.insert(name, same);
                continue;
            }
            let solution = problem.solution.as_deref().filter(|_| attempts.is_empty());
            let programs = problem
                .programs_for(&[Duty::Judging, Duty::Reference, Duty::Grader])
                .chain(solution);
            let programs = programs.chain(attempts.iter().copied()).map(absolute);
            let (folders, files): (Vec<_>, Vec<_>) = programs
                .collect::<io::Result<Vec<_>>>()?
                .into_iter()
                .partition(|path| path.is_dir());
            let trees = folders.iter().map(|folder| FolderDigest::new(folder, Part::All));
            let nearby = problem
                .cases_of
                .iter()
                .map(|source| FolderDigest::new(source, Part::NearTheSource));
            let trees = trees
                .chain(nearby)
                .chain([FolderDigest::new(&problem.cases, Part::Cases)])
                .collect();
            let (named, builds) = (Snapshot::take(&files), HashMap::new());
            self.problems.insert(name, Followed { problem, languages, due, named, trees, builds });
        }
        Ok(())
    }

    /// Also follows a file that is missing, and the folders whose absence or contents may be wrong.
    pub fn follow_obstacles(
        &mut self,
        missing: Option<&Path>,
        request: &Request,
    ) -> io::Result<()> {
        let cases_root = self.settings.paths().map(|settings| settings.with_file_name("cases"));
        let named = missing.into_iter().chain(request.overrides.cases.as_deref()).map(absolute);
        self.obstacles =
            Snapshot::take(&named.chain(cases_root.map(Ok)).collect::<io::Result<Vec<_>>>()?);
        Ok(())
    }

    pub fn problems_due(&self, due: Due) -> Vec<Problem> {
        let followed = self.problems.values().filter(|followed| followed.due == due);
        followed.map(|followed| followed.problem.clone()).collect()
    }

    pub fn start_judging(&mut self, name: &str) {
        self.problems[name].due = Due::No;
    }

    /// For a problem whose judging did not finish.
    pub fn put_off(&mut self, name: &str) {
        self.problems[name].due = self.problems[name].due.max(Due::Later);
    }

    /// Follows the headers and modules that a problem's builds read or looked for.
    pub fn learn(&mut self, name: &str, builds: impl Iterator<Item = (Dependencies, Target)>) {
        let followed = &mut self.problems[name];
        for (dependencies, Target { source, .. }) in builds {
            let kind =
                source.path().and_then(Path::extension).filter(|_| !dependencies.is_complete);
            let known =
                dependencies.own.paths().filter(|path| kind.is_some() && path.extension() == kind);
            let mut folders = Vec::from_iter(known.map(|path| files::folder_of(path)));
            folders.sort_unstable();
            folders.dedup_by(|inner, outer| inner.starts_with(outer));
            let part = || Part::WithExtension(kind.unwrap_or_default().into());
            let neighbours =
                folders.into_iter().map(|folder| FolderDigest::new(folder, part())).collect();
            let build = followed.builds.entry(source).or_default();
            // One that failed may not have come to the files that the last good one read.
            build.snapshots.truncate(usize::from(!dependencies.is_complete));
            build.snapshots.push(dependencies.own);
            build.neighbours = neighbours;
            // Only once, since a file dated in the future is always in doubt.
            if dependencies.is_in_doubt && !build.was_in_doubt {
                followed.due = Due::Now;
            }
            build.was_in_doubt = dependencies.is_in_doubt;
        }
    }

    /// Returns whether something changed before `is_over`, which is asked when the thread wakes.
    pub fn wait_for_a_change(&mut self, is_over: impl Fn() -> bool) -> bool {
        while !is_over() {
            let started = Instant::now();
            let mut has_changed = self.look_at_files();
            let pause = SHORTEST_PAUSE.max(PAUSE_FOR_EACH_LOOK * started.elapsed());
            if started >= self.next_walk {
                has_changed |= self.look_at_folders();
            }
            if has_changed {
                return true;
            }
            thread::park_timeout(pause);
        }
        false
    }

    pub fn wait_for_quiet(&mut self) {
        // A file that never stops changing must not keep the others from being judged.
        for _ in 0..200 {
            thread::sleep(SETTLING);
            let is_cheap = self.next_walk < Instant::now() + 100 * SETTLING;
            if !(self.look_at_files() | (is_cheap && self.look_at_folders())) {
                return;
            }
        }
    }

    fn look_at_files(&mut self) -> bool {
        any_changed([&mut self.settings, &mut self.obstacles]) | self.look(Followed::look_at_files)
    }

    fn look_at_folders(&mut self) -> bool {
        let started = Instant::now();
        let has_changed = self.look(Followed::look_at_folders);
        self.next_walk = Instant::now() + PAUSE_FOR_EACH_LOOK * started.elapsed();
        has_changed
    }

    fn look(&mut self, look: fn(&mut Followed) -> Due) -> bool {
        let mut has_changed = false;
        for followed in self.problems.values_mut() {
            let due = look(followed);
            (followed.due, has_changed) = (followed.due.max(due), has_changed || due != Due::No);
        }
        has_changed
    }
}
