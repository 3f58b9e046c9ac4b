//! Puts generated cases in place and takes them away, and never touches a file of the user's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Result, bail};
use tempfile::NamedTempFile;

use super::Change;
use crate::catalog::Listing;
use crate::catalog::generated::{self, Entry, Ledger, Line};
use crate::config::Problem;
use crate::exec::{Blob, Cancel, Scratch};
use crate::judge::Refusal;
use crate::{files, system};

pub struct Store<'a> {
    problem: &'a Problem,
    ledger: Mutex<Ledger>,
    /// The files that each case has, which may be in another layout than ours.
    present: HashMap<String, Vec<PathBuf>>,
    /// Files are written here first. The next run sweeps it away if this one is killed.
    drafts: Scratch,
}

impl<'a> Store<'a> {
    /// Keeps another `generate` waiting.
    pub fn lock(problem: &Problem, cancel: &Cancel) -> Result<system::files::Lock> {
        fs_err::create_dir_all(&problem.cases)?;
        let lock = system::files::lock_for(&problem.cases)?;
        cancel.wait_for(&lock)?;
        Scratch::sweep(&problem.cases);
        Ok(lock)
    }

    pub fn open(problem: &'a Problem, ledger: Ledger) -> Result<Store<'a>> {
        // The answer of an input that was deleted would keep the cases from being listed.
        for name in ledger.cases.keys() {
            let [input, answer] = generated::paths_of(name, problem);
            if !input.exists()
                && generated::digest_of_file(&answer, problem)
                    .is_ok_and(|digest| ledger.has_written(name, &digest))
            {
                fs_err::remove_file(answer)?;
            }
        }
        let cases = Listing::read(&problem.cases, Default::default())?.cases.into_iter();
        let present = cases.map(|case| {
            (
                case.name.to_string(),
                case.answer.iter().chain([&case.input]).map(|file| file.to_path_buf()).collect(),
            )
        });
        let drafts = Scratch::new_in(&problem.cases)?;
        Ok(Store { problem, ledger: Mutex::new(ledger), present: present.collect(), drafts })
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap()
    }

    fn digest_of(&self, path: &Path) -> Result<Option<String>> {
        path.symlink_metadata()
            .is_ok()
            .then(|| generated::digest_of_file(path, self.problem))
            .transpose()
    }

    /// At no moment is there an answer without its own input, or a part of a file.
    pub fn put(&self, entry: Entry, input: &Blob, answer: Option<&Blob>) -> Result<Change> {
        let paths = generated::paths_of(&entry.case, self.problem);
        let refusal = |path: &Path| {
            Refusal(format!(
                "{} was edited, or is your own, so it is kept: delete it, or change the name of the recipe",
                path.display()
            ))
        };
        if let Some(other) =
            self.present.get(&entry.case).into_iter().flatten().find(|path| !paths.contains(path))
        {
            bail!(refusal(other));
        }
        let old = [self.digest_of(&paths[0])?, self.digest_of(&paths[1])?];
        let is_ours = |side: usize| {
            old[side].as_ref().is_none_or(|digest| self.ledger().has_written(&entry.case, digest))
        };
        let is_same_input = old[0].as_ref() == Some(&entry.input);
        // With no reference, the answer that this very input has stays.
        let keeps_answer = old[1] == entry.answer || (is_same_input && answer.is_none());
        if let Some(side) =
            [0, 1].into_iter().find(|&side| ![is_same_input, keeps_answer][side] && !is_ours(side))
        {
            bail!(refusal(&paths[side]));
        }
        let input = (!is_same_input).then(|| self.draft(input)).transpose()?;
        let answer = answer
            .filter(|_| !(keeps_answer && is_same_input))
            .map(|answer| self.draft(answer))
            .transpose()?;
        fs_err::create_dir_all(files::folder_of(&paths[0]))?;
        let found = [0, 1].into_iter().filter(|&side| !is_ours(side));
        let found = found.filter_map(|side| old[side].clone()).collect();
        let recorded =
            entry.answer.clone().or(old[1].clone().filter(|_| keeps_answer && is_ours(1)));
        self.ledger().add(Line::Case(Entry { found, answer: recorded, ..entry }))?;
        if !is_same_input && old[1].is_some() {
            fs_err::remove_file(&paths[1])?;
        }
        for (draft, path) in [input, answer].into_iter().zip(&paths) {
            draft.map(|draft| draft.persist(path)).transpose()?;
        }
        Ok(match (is_same_input, keeps_answer) {
            (true, true) => Change::Unchanged,
            (true, false) if old[1].is_some() => Change::NewAnswer,
            _ => Change::Written,
        })
    }

    fn draft(&self, contents: &Blob) -> Result<NamedTempFile> {
        let draft = files::draft_for(&self.drafts.path().join("case"))?;
        contents.write_to(draft.as_file())?;
        Ok(draft)
    }

    /// For a case whose recipe has gone.
    pub fn remove(&self, name: &str) -> Result<Change> {
        let [input, answer] = generated::paths_of(name, self.problem);
        let mut own = Vec::new();
        for path in [answer, input] {
            own.extend(
                self.digest_of(&path)?
                    .map(|digest| (path, self.ledger().has_written(name, &digest))),
            );
        }
        let is_whole = self
            .present
            .get(name)
            .into_iter()
            .flatten()
            .all(|path| own.iter().any(|(other, _)| other == path));
        let is_ours = is_whole && own.iter().all(|(_, is_ours)| *is_ours);
        for (path, _) in own.iter().filter(|_| is_ours) {
            fs_err::remove_file(path)?;
            // Only an empty folder can be removed.
            let folders = path.ancestors().skip(1).take(name.matches('/').count());
            folders.for_each(|folder| _ = std::fs::remove_dir(folder));
        }
        self.ledger().cases.remove(name);
        Ok(if is_ours { Change::Removed } else { Change::LetGo })
    }

    pub fn close(self) -> Result<()> {
        self.ledger.into_inner().unwrap().tidy()
    }
}
