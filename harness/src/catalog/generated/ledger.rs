//! What `generate` has written, in a hidden file among the cases.
//!
//! A line is added before the files that it speaks of are put in place. So whenever the harness is
//! killed, each file is still known for one of ours.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::Problem;
use crate::{files, text};

/// One of a case's two files.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Input,
    Answer,
}

/// Every text but `case` is a digest.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub case: String,
    pub recipe: String,
    /// Of what validated it and gave its answer.
    pub jury: String,
    pub input: String,
    pub answer: Option<String>,
    /// The files that were there before `generate` made the same. They stay the user's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<Side>,
    /// Whether the generator wrote the answer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_answer_given: bool,
}

impl Entry {
    pub fn digest(&self, side: Side) -> Option<&String> {
        match side {
            Side::Input => Some(&self.input),
            Side::Answer => self.answer.as_ref(),
        }
    }
}

/// By paths from the folder of judge.toml. With these it takes no build to see that it has changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sources {
    pub program: String,
    pub files: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Line {
    Case(Entry),
    Program(Sources),
}

pub struct Ledger {
    path: PathBuf,
    pub cases: BTreeMap<String, Entry>,
    pub programs: BTreeMap<String, Sources>,
    /// Every digest that each file of each case has been given.
    written: HashSet<(String, Side, String)>,
}

impl Ledger {
    /// A line that cannot be read counts for nothing, which only keeps its files from being replaced.
    pub fn read(problem: &Problem) -> Result<Ledger> {
        let (cases, programs, written) = Default::default();
        let mut ledger =
            Ledger { path: problem.cases.join(".generated.jsonl"), cases, programs, written };
        if ledger.path.exists() {
            for line in
                BufReader::new(text::decoded(fs_err::File::open(&ledger.path)?)).split(b'\n')
            {
                serde_json::from_slice(&line?).into_iter().for_each(|line| ledger.take_in(line));
            }
        }
        Ok(ledger)
    }

    fn take_in(&mut self, line: Line) {
        match line {
            Line::Program(sources) => _ = self.programs.insert(sources.program.clone(), sources),
            // Its files may be deleted, so the name must not lead out of the folder.
            Line::Case(entry)
                if entry.case.split('/').any(|part| crate::config::check_name(part).is_err()) => {}
            Line::Case(entry) => {
                for side in [Side::Input, Side::Answer] {
                    let digest = entry.digest(side).filter(|_| !entry.found.contains(&side));
                    self.written.extend(digest.map(|it| (entry.case.clone(), side, it.clone())));
                }
                self.cases.insert(entry.case.clone(), entry);
            }
        }
    }

    pub fn has_written(&self, case: &str, side: Side, digest: &str) -> bool {
        self.written.contains(&(case.into(), side, digest.into()))
    }

    pub fn add(&mut self, line: Line) -> Result<()> {
        let mut file = fs_err::OpenOptions::new().create(true).append(true).open(&self.path)?;
        // The line before may have been cut short.
        file.write_all(format!("\n{}\n", serde_json::to_string(&line)?).as_bytes())?;
        self.take_in(line);
        Ok(())
    }

    /// Leaves one line for each case and program, in order.
    pub fn tidy(self) -> Result<()> {
        if self.cases.is_empty() && self.path.exists() {
            return Ok(fs_err::remove_file(self.path)?);
        }
        let mut lines = self
            .programs
            .into_values()
            .map(Line::Program)
            .chain(self.cases.into_values().map(Line::Case));
        files::replace(&self.path, |file| {
            lines.try_for_each(|line| Ok(writeln!(file, "{}", serde_json::to_string(&line)?)?))
        })
    }
}
