//! The best score so far on each case of a heuristic problem, in a hidden file among its cases.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::config::Problem;
use crate::verdict::{Objective, Points};
use crate::{files, system};

/// So many are kept, so that trying another loses nothing.
const MOST_SCORERS: usize = 8;

/// By a digest of all that gives an output its score, with the latest last, and then by the case.
type Saved = IndexMap<String, BTreeMap<String, Best>>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Best {
    /// A digest of the case's files.
    pub case: String,
    pub score: Points,
}

pub struct Bests {
    path: PathBuf,
    scorer: String,
    saved: Saved,
}

impl Bests {
    /// Those from another scorer do not count.
    pub fn open(problem: &Problem, scorer: String) -> Result<Bests> {
        Bests::read(problem.cases.join(".best-scores.json"), scorer)
    }

    fn read(path: PathBuf, scorer: String) -> Result<Bests> {
        let read = || anyhow::Ok(serde_json::from_str::<Saved>(&crate::text::read(&path)?)?);
        let saved = path.exists().then(read).transpose();
        let saved = saved
            .with_context(|| format!("cannot read {}, so mend it or remove it", path.display()))?;
        Ok(Bests { path, scorer, saved: saved.unwrap_or_default() })
    }

    /// Whether there are some, and none from this scorer.
    pub fn are_from_another_scorer(&self) -> bool {
        !self.saved.is_empty() && !self.saved.contains_key(&self.scorer)
    }

    /// `None` if the case had another digest when it was scored.
    pub fn of(&self, name: &str, digest: &str) -> Option<Points> {
        self.saved
            .get(&self.scorer)?
            .get(name)
            .filter(|best| best.case == digest)
            .map(|best| best.score)
    }

    /// Keeps those that are better than any that this or another harness has kept.
    pub fn improve(&self, objective: Objective, found: Vec<(String, Best)>) -> Result<()> {
        let folder = files::folder_of(&self.path);
        fs_err::create_dir_all(folder)?;
        let lock = system::files::lock_for(folder)?;
        lock.lock()?;
        let mut saved = Bests::read(self.path.clone(), String::new())?.saved;
        let mut own = saved.shift_remove(&self.scorer).unwrap_or_default();
        for (name, best) in found {
            let known = own.get(&name).filter(|known| known.case == best.case);
            if known.is_none_or(|known| objective.prefers(best.score, known.score)) {
                own.insert(name, best);
            }
        }
        saved.insert(self.scorer.clone(), own);
        saved.drain(..saved.len().saturating_sub(MOST_SCORERS));
        files::replace(&self.path, |file| Ok(serde_json::to_writer_pretty(file, &saved)?))
    }
}
