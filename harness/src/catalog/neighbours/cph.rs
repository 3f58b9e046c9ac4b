//! cph keeps a source's cases in `.cph/.NAME_HASH.prob`, where the hash is of the source's path.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Kept;
use crate::catalog::companion::{Payload, Sample};
use crate::catalog::{Case, CaseFile, CaseName};
use crate::config::ProblemTable;
use crate::{files, text};

/// A folder that has been moved may have several. Then it is the one for this path, or the newest.
pub fn find(source: &Path) -> Option<PathBuf> {
    let start = format!(".{}_", source.file_name()?.display());
    let is_its = |name: &str| {
        let hash = name.strip_prefix(&start).and_then(|rest| rest.strip_suffix(".prob"));
        hash.is_some_and(|hash| hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let entries = source.with_file_name(".cph").read_dir().ok()?.flatten();
    let paths = entries
        .filter(|entry| is_its(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path());
    paths.max_by_key(|path| {
        let made_for = parse(path).ok().and_then(|payload| payload.src_path);
        let is_for_here =
            made_for.is_some_and(|it| files::real_path(it.as_ref()) == files::real_path(source));
        (is_for_here, path.metadata().and_then(|file| file.modified()).ok(), path.clone())
    })
}

fn parse(path: &Path) -> Result<Payload> {
    Ok(serde_json::from_str(&text::read(path)?)?)
}

pub fn read(path: &Path) -> Result<Kept> {
    let payload = parse(path)?;
    let case = |(Sample { input, output }, number): (&Sample, usize)| Case {
        name: CaseName::new(format!("cph-{number}")),
        input: CaseFile::part_of(path, input),
        // cph's box for the answer starts empty.
        answer: (!output.trim().is_empty()).then(|| CaseFile::part_of(path, output)),
    };
    let has_checker =
        payload.custom_checker_path.as_ref().is_some_and(|path| !path.trim().is_empty());
    Ok(Kept {
        cases: payload.tests.iter().zip(1..).map(case).collect(),
        table: ProblemTable { compare: "trimmed".parse().ok(), ..payload.table() },
        needs: payload
            .is_interactive()
            .then_some("interactor")
            .or(has_checker.then_some("checker")),
        notes: payload.gaps(),
    })
}
