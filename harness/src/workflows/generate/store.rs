//! Puts generated cases in place and takes them away, and never touches a file of the user's.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Result, bail};
use tempfile::NamedTempFile;

use super::Change;
use crate::catalog::Listing;
use crate::catalog::generated::{self, Entry, Ledger, Line, Side};
use crate::config::{Problem, Recipe};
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

/// What is in the place of one of a case's files.
struct OnDisk {
    side: Side,
    path: PathBuf,
    /// Absent if the file is.
    digest: Option<String>,
    is_the_users: bool,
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
                    .is_ok_and(|digest| ledger.has_written(name, Side::Answer, &digest))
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

    /// The input, and then the answer.
    fn on_disk(&self, case: &str) -> Result<[OnDisk; 2]> {
        let look_at = |side, path: PathBuf| {
            let exists = path.symlink_metadata().is_ok();
            let digest =
                exists.then(|| generated::digest_of_file(&path, self.problem)).transpose()?;
            let is_the_users = digest
                .as_ref()
                .is_some_and(|digest| !self.ledger().has_written(case, side, digest));
            anyhow::Ok(OnDisk { side, path, digest, is_the_users })
        };
        let [input, answer] = generated::paths_of(case, self.problem);
        Ok([look_at(Side::Input, input)?, look_at(Side::Answer, answer)?])
    }

    /// A file that belongs to the case under another name than ours.
    fn in_another_layout(&self, case: &str) -> Option<&PathBuf> {
        let ours = generated::paths_of(case, self.problem);
        self.present.get(case)?.iter().find(|path| !ours.contains(path))
    }

    /// At no moment is there an answer without its own input, or a part of a file.
    pub fn put(&self, mut entry: Entry, input: &Blob, answer: Option<&Blob>) -> Result<Change> {
        let [old_input, old_answer] = self.on_disk(&entry.case)?;
        let keeps_input = old_input.digest.as_ref() == Some(&entry.input);
        // With no reference, the answer that this very input has stays.
        let keeps_answer = old_answer.digest == entry.answer || (keeps_input && answer.is_none());
        let mut in_the_way = self.in_another_layout(&entry.case);
        for (old, is_kept) in [(&old_input, keeps_input), (&old_answer, keeps_answer)] {
            match (old.is_the_users, is_kept) {
                (true, true) => entry.found.push(old.side),
                (true, false) => in_the_way = in_the_way.or(Some(&old.path)),
                (false, _) => {}
            }
        }
        if let Some(path) = in_the_way {
            bail!(Refusal(format!(
                "{} was edited, or is your own, so it is kept: delete it, or change the name of the recipe",
                path.display()
            )));
        }
        if keeps_answer && !old_answer.is_the_users {
            entry.answer.clone_from(&old_answer.digest);
        }

        let input = (!keeps_input).then(|| self.draft(input)).transpose()?;
        let answer = answer.filter(|_| !(keeps_input && keeps_answer));
        let answer = answer.map(|answer| self.draft(answer)).transpose()?;
        fs_err::create_dir_all(files::folder_of(&old_input.path))?;
        self.ledger().add(Line::Case(entry))?;
        let had_an_answer = old_answer.digest.is_some();
        if had_an_answer && !keeps_input {
            fs_err::remove_file(&old_answer.path)?;
        }
        for (draft, old) in [(input, old_input), (answer, old_answer)] {
            draft.map(|draft| draft.persist(old.path)).transpose()?;
        }
        Ok(match (keeps_input, keeps_answer) {
            (true, true) => Change::Unchanged,
            (true, false) if had_an_answer => Change::NewAnswer,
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
        let [input, answer] = self.on_disk(name)?;
        let is_copied = self.problem.batches.iter().any(|batch| match &batch.recipe {
            Recipe::Command { path, .. } => files::real_path(path) == files::real_path(&input.path),
            Recipe::Described(_) => false,
        });
        let is_the_users = input.is_the_users || answer.is_the_users;
        let is_ours = !is_the_users && !is_copied && self.in_another_layout(name).is_none();
        for OnDisk { path, .. } in
            [answer, input].iter().filter(|old| is_ours && old.digest.is_some())
        {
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
