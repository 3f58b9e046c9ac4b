//! The best score so far on each case of a heuristic problem, in a hidden file among its cases.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::Problem;
use crate::verdict::{Objective, Points};
use crate::{files, system};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    /// A digest of all that gives an output its score.
    scorer: String,
    cases: BTreeMap<String, Best>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Best {
    /// A digest of the case's files.
    pub case: String,
    pub score: Points,
}

pub struct Bests {
    path: PathBuf,
    saved: Saved,
}

impl Bests {
    /// Those from another scorer are forgotten.
    pub fn open(problem: &Problem, scorer: String) -> Result<Bests> {
        Bests::read(problem.cases.join(".best-scores.json"), scorer)
    }

    fn read(path: PathBuf, scorer: String) -> Result<Bests> {
        let read = || anyhow::Ok(serde_json::from_str::<Saved>(&crate::text::read(&path)?)?);
        let saved = path.exists().then(read).transpose();
        let saved = saved
            .with_context(|| format!("cannot read {}, so mend it or remove it", path.display()))?;
        let saved = saved.filter(|saved| saved.scorer == scorer);
        Ok(Bests { path, saved: saved.unwrap_or(Saved { scorer, ..Saved::default() }) })
    }

    /// `None` if the case had another digest when it was scored.
    pub fn of(&self, name: &str, digest: &str) -> Option<Points> {
        self.saved.cases.get(name).filter(|best| best.case == digest).map(|best| best.score)
    }

    /// Keeps those that are better than any that this or another harness has kept.
    pub fn improve(&self, objective: Objective, found: Vec<(String, Best)>) -> Result<()> {
        let folder = files::folder_of(&self.path);
        fs_err::create_dir_all(folder)?;
        let lock = system::files::lock_for(folder)?;
        lock.lock()?;
        let mut now = Bests::read(self.path.clone(), self.saved.scorer.clone())?;
        for (name, best) in found {
            if now.of(&name, &best.case).is_none_or(|known| objective.prefers(best.score, known)) {
                now.saved.cases.insert(name, best);
            }
        }
        files::replace(&self.path, |file| Ok(serde_json::to_writer_pretty(file, &now.saved)?))
    }
}
