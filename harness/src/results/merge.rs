//! Reads saved results, and joins the shards of one run.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexSet;
use serde::Deserialize;

use super::{Conclusion, FORMAT_VERSION, Report, Role, Run, Shard};
use crate::text;
use crate::units::ByteSize;
use crate::verdict::Verdict;

const LARGEST: ByteSize = ByteSize::gib(2);

pub fn load(path: &Path) -> Result<Report> {
    let (file, name) = (fs_err::File::open(path)?, path.display());
    ensure!(file.metadata()?.len() <= LARGEST.0, "{name} is over the limit of {LARGEST}");
    let mut json = Vec::new();
    text::decoded(file).take(LARGEST.0).read_to_end(&mut json)?;
    Report::from_json(&json).map_err(|reason| anyhow!("{name} {reason}"))
}

impl Report {
    /// The error completes a sentence that starts with the file's name.
    pub fn from_json(json: &[u8]) -> Result<Report, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let not_ours = |error| format!("is not a result saved by --json: {error}");
        match serde_json::from_slice::<Header>(json).map_err(not_ours)?.version {
            FORMAT_VERSION => match serde_json::from_slice::<Report>(json).map_err(not_ours)? {
                report if report.runs.iter().all(Run::has_sound_groups) => {
                    Ok(report.with_invalid_inputs())
                }
                _ => Err("names a group that it does not have: save it again by --json".into()),
            },
            other => Err(format!(
                "is in format version {other}, and this harness reads {FORMAT_VERSION}: upgrade it"
            )),
        }
    }

    /// The saved form of an invalid input is a validator's WA.
    fn with_invalid_inputs(mut self) -> Report {
        for run in self.runs.iter_mut().filter(|run| run.role == Role::Validator) {
            let own = if let Conclusion::Judged(verdict) = &mut run.conclusion {
                Some(verdict)
            } else {
                None
            };
            for verdict in run.cases.iter_mut().map(|case| &mut case.verdict).chain(own) {
                if *verdict == Verdict::WrongAnswer {
                    *verdict = Verdict::Invalid;
                }
            }
        }
        self
    }
}

/// One whole result, or every shard of one, each with the name of its file.
pub fn merge(mut parts: Vec<(String, Report)>) -> Result<Report> {
    if let [(_, Report { shard: None, .. })] = parts[..] {
        return Ok(parts.remove(0).1);
    }
    check_shards(&parts)?;

    let mut whole = Report { roster: parts[0].1.roster.clone(), ..Report::new(parts[0].1.command) };
    let fail_fast = parts.iter().flat_map(|(_, part)| &part.shard).any(|stamp| stamp.fail_fast);
    let in_every_shard = parts.iter().map(|(_, part)| part.runs.len()).min().unwrap_or(0);
    // `--fail-fast` may have cut a shard short, so the longest comes first.
    parts.sort_by_key(|(_, part)| std::cmp::Reverse(part.runs.len()));
    for (_, part) in parts {
        whole.complete &= part.complete;
        for (all, own) in [(&mut whole.notes, part.notes), (&mut whole.faults, part.faults)] {
            *all = Vec::from_iter(IndexSet::<String>::from_iter(all.drain(..).chain(own)));
        }
        for (place, run) in part.runs.into_iter().enumerate() {
            match whole.runs.get_mut(place) {
                Some(known) => {
                    if let Conclusion::Judged(_) = known.conclusion {
                        known.conclusion = run.conclusion;
                    }
                    ensure!(
                        known.groups.len() == run.groups.len(),
                        "the shards have different groups: run them again"
                    );
                    known.cases.extend(run.cases);
                }
                None => whole.runs.push(run),
            }
        }
    }
    for mut run in std::mem::take(&mut whole.runs) {
        // A shard can give up for a case that one run would never have reached.
        whole.complete &= whole.runs.len() < in_every_shard;
        run.cases.sort_by_key(|case| case.index);
        run.conclude(whole.complete, fail_fast);
        let is_last = run.ends_plan(fail_fast);
        whole.runs.push(run);
        if is_last {
            break;
        }
    }
    Ok(whole)
}

fn check_shards(parts: &[(String, Report)]) -> Result<()> {
    let stamps = parts.iter().map(|(name, part)| {
        let stamp = part.shard.as_ref();
        Ok((
            name,
            stamp.with_context(|| format!("{name} is a whole run, not a shard: give it alone"))?,
        ))
    });
    let stamps: Vec<_> = stamps.collect::<Result<_>>()?;
    let &(first_name, first) = stamps.first().context("there is no result to read")?;
    let count = first.part.count;
    let mut holders = vec![None; count];
    for (name, stamp) in stamps {
        let part = stamp.part;
        ensure!(part.count == count, "{name} is shard {part}, but {first_name} is one of {count}");
        ensure!(
            stamp.cases == first.cases,
            "{name} is from different cases or settings than {first_name}: run it again"
        );
        ensure!(
            stamp.sources == first.sources,
            "{name} is from different sources than {first_name}: run it again"
        );
        if let Some(other) = holders[part.number - 1].replace(name) {
            bail!("shard {part} is repeated, in {other} and {name}: give it once");
        }
    }
    let missing = (1..=count).filter(|number| holders[number - 1].is_none());
    let missing: Vec<String> = missing.map(|number| Shard { number, count }.to_string()).collect();
    ensure!(
        missing.is_empty(),
        "shard {} is missing: give the result of each",
        text::shortened(&missing.join(", "), 200)
    );
    Ok(())
}
