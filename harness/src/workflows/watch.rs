//! Judges again whenever something that a verdict depends on is saved.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::catalog;
use crate::compile::Source;
use crate::config::{Config, Job, Problem};
use crate::exec::Cancel;
use crate::files::{self, real_path};
use crate::judge::Workshop;
use crate::results::Report;
use crate::schedule::{Plan, Suite};
use crate::verdict::Verdict;

/// An editor's save is several changes in a row. It is over after this much quiet.
const SETTLING: Duration = Duration::from_millis(10);

/// What the verdicts on one problem depend on.
#[derive(Default)]
struct Dependencies {
    files: HashSet<PathBuf>,
    cases: PathBuf,
    /// Programs that are folders.
    folders: Vec<PathBuf>,
    /// A failed build or import does not list its files, but its message names the one at fault.
    complaint: String,
}

impl Dependencies {
    fn include(&self, path: &Path) -> bool {
        let is_named = || {
            let [name, stem] = [path.file_name(), path.file_stem()]
                .map(|part| part.unwrap_or_default().to_string_lossy());
            let is_mentioned =
                self.complaint.contains(&*name) || self.complaint.contains(&format!("'{stem}'"));
            name != stem
                && is_mentioned
                && self.files.iter().any(|file| file.parent() == path.parent())
        };
        self.files.contains(path)
            || path.strip_prefix(&self.cases).is_ok_and(catalog::may_hold_cases)
            || (!catalog::is_litter(path)
                && (self.folders.iter().any(|folder| path.starts_with(folder)) || is_named()))
    }
}

/// What the thread that hears of changes shares with the one that judges.
#[derive(Default)]
struct Shared {
    /// judge.toml, and any file that it was found to lack.
    settings_files: HashSet<PathBuf>,
    dependencies: HashMap<String, Dependencies>,
    /// The problems whose last verdicts are out of date.
    stale: BTreeSet<String>,
    /// The problems being judged, and the means to stop that.
    running: Option<(Vec<String>, Arc<Cancel>)>,
}

impl Shared {
    /// Returns whether the change matters.
    fn hear_of(&mut self, path: &Path) -> bool {
        let is_config = self.settings_files.contains(path);
        let affected =
            self.dependencies.iter().filter(|(_, dependencies)| dependencies.include(path));
        let affected: Vec<&String> = affected.map(|(name, _)| name).collect();
        if let Some((names, cancel)) = &self.running
            && (is_config || names.iter().any(|name| affected.contains(&name)))
        {
            cancel.set();
        }
        self.stale.extend(affected.iter().copied().cloned());
        is_config || !affected.is_empty()
    }
}

pub struct Watch {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    shared: Arc<Mutex<Shared>>,
    changes: Receiver<()>,
    /// Each problem's settings, and the languages', when it was last judged.
    settings: HashMap<String, (Problem, u64)>,
    failed_cases: HashMap<String, HashSet<String>>,
}

/// Reading a file is an event too, and a build reads the very files that are watched.
fn is_change(kind: EventKind) -> bool {
    matches!(
        kind,
        EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(_) | ModifyKind::Metadata(_))
            | EventKind::Create(CreateKind::Folder | CreateKind::File)
            | EventKind::Remove(_)
    )
}

impl Watch {
    pub fn new() -> Result<Watch> {
        let shared = Arc::new(Mutex::new(Shared::default()));
        let (bell, changes) = mpsc::channel();
        let listening = shared.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event
                .into_iter()
                .filter(|event| is_change(event.kind))
                .flat_map(|event| event.paths);
            for _ in paths.filter(|path| listening.lock().unwrap().hear_of(path)) {
                _ = bell.send(());
            }
        });
        let (watched, settings, failed_cases) = Default::default();
        Ok(Watch {
            watcher: watcher.context("cannot watch for changes")?,
            watched,
            shared,
            changes,
            settings,
            failed_cases,
        })
    }

    /// Returns once something that matters has changed.
    pub fn wait(&self) -> Result<()> {
        self.changes.recv()?;
        while self.changes.recv_timeout(SETTLING).is_ok() {}
        Ok(())
    }

    /// A change to this file has everything looked at afresh.
    pub fn follow_settings(&mut self, path: &Path) -> Result<()> {
        let path = real_path(path);
        self.shared.lock().unwrap().settings_files.insert(path.clone());
        self.watch(files::folder_of(&path), RecursiveMode::NonRecursive)
    }

    /// Follows the files of each problem and of `attempts`. Returns those that need judging.
    pub fn out_of_date(
        &mut self,
        config: &Config,
        mut problems: Vec<Problem>,
        attempts: &[Source],
    ) -> Result<Vec<Problem>> {
        let languages = config.languages()?.digest();
        for problem in &problems {
            let attempts = attempts.iter().filter_map(Source::path);
            let own = problem
                .solution
                .as_deref()
                .into_iter()
                .chain(problem.programs_for(&[Job::Judging, Job::Reference]));
            self.follow(&problem.name, own.chain(attempts))?;
            let cases = real_path(&problem.cases);
            self.watch(files::folder_of(&cases), RecursiveMode::NonRecursive)?;
            // It may have been removed and made again.
            self.watched.remove(&cases);
            self.watch(&cases, RecursiveMode::Recursive)?;
            self.update(&problem.name, |dependencies| dependencies.cases = cases);
        }
        let mut shared = self.shared.lock().unwrap();
        shared.dependencies.retain(|name, _| problems.iter().any(|problem| problem.name == *name));
        problems.retain(|problem| {
            let settings = (problem.clone(), languages);
            let changed =
                self.settings.insert(problem.name.clone(), settings.clone()) != Some(settings);
            shared.stale.remove(&problem.name) | changed
        });
        Ok(problems)
    }

    pub fn put_failures_first(&self, suite: &mut Suite) {
        if let Some(failed) = self.failed_cases.get(&suite.problem.name) {
            suite.chosen.sort_by_key(|&index| !failed.contains(&suite.cases[index].name));
        }
    }

    /// Until [`Watch::finished`], a change to one of `problems` sets `cancel`.
    pub fn started(&self, problems: &[Problem], cancel: &Arc<Cancel>) {
        let names: Vec<String> = problems.iter().map(|problem| problem.name.clone()).collect();
        let mut shared = self.shared.lock().unwrap();
        if names.iter().any(|name| shared.stale.contains(name)) {
            cancel.set();
        }
        shared.running = Some((names, cancel.clone()));
    }

    pub fn finished(&self, unjudged: impl IntoIterator<Item = String>) {
        let mut shared = self.shared.lock().unwrap();
        shared.running = None;
        shared.stale.extend(unjudged);
    }

    /// Takes note of the failures, and of the headers and modules that the builds read.
    pub fn learn(&mut self, workshop: &Workshop, plan: &Plan, report: &Report) -> Result<()> {
        for (entry, run) in plan.entries.iter().zip(&report.runs) {
            let problem = &entry.suite.problem;
            let targets = problem
                .programs_for(&[Job::Judging])
                .map(|path| Workshop::jury_target(path, problem));
            let read: Vec<PathBuf> = targets
                .chain([entry.target(workshop)])
                .flat_map(|target| workshop.builder().inputs_of(&target).files)
                .collect();
            self.follow(&problem.name, read.iter().map(PathBuf::as_path))?;
            let crash = run.cases.iter().find(|case| case.verdict == Verdict::RuntimeError);
            let complaint = run
                .message
                .as_ref()
                .or(crash.map(|case| &case.message))
                .cloned()
                .unwrap_or_default();
            self.update(&problem.name, |dependencies| dependencies.complaint = complaint);

            let failed = self.failed_cases.entry(problem.name.clone()).or_default();
            for case in &run.cases {
                _ = if case.verdict == Verdict::Accepted {
                    failed.remove(&case.name)
                } else {
                    failed.insert(case.name.clone())
                };
            }
        }
        Ok(())
    }

    fn follow<'a>(&mut self, problem: &str, paths: impl Iterator<Item = &'a Path>) -> Result<()> {
        for path in paths.map(real_path) {
            let is_folder = path.is_dir();
            // The folder, since editors replace a file rather than write to it.
            if is_folder {
                self.watch(&path, RecursiveMode::Recursive)?;
            } else {
                self.watch(files::folder_of(&path), RecursiveMode::NonRecursive)?;
            }
            self.update(problem, |dependencies| {
                if dependencies.files.insert(path.clone()) && is_folder {
                    dependencies.folders.push(path);
                }
            });
        }
        Ok(())
    }

    fn update(&self, problem: &str, change: impl FnOnce(&mut Dependencies)) {
        change(self.shared.lock().unwrap().dependencies.entry(problem.into()).or_default());
    }

    fn watch(&mut self, folder: &Path, mode: RecursiveMode) -> Result<()> {
        if folder.is_dir() && self.watched.insert(folder.into()) {
            self.watcher
                .watch(folder, mode)
                .with_context(|| format!("cannot watch {}", folder.display()))?;
        }
        Ok(())
    }
}
