//! How the cases on disk stand to the recipes in judge.toml. Nothing here starts a program.

mod ledger;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};
use walkdir::WalkDir;

pub use self::ledger::{Entry, Ledger, Line, Side, Sources};
use super::{CaseName, Membership, digest, is_litter, is_marked_invalid, prepared};
use crate::config::{Duty, Problem, Recipe, Wanted};
use crate::exec::Blob;
use crate::{files, text, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Fresh,
    /// The input is, but the jury has changed.
    Unproved,
    /// The recipe or its program has changed, or the files are not known to come from it.
    OutOfDate,
    Missing,
    Edited,
}

/// Whether the files of the cases are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Quick,
    Thorough,
}

/// The digests of recipes and of the jury, as they are now.
pub struct Digests<'a> {
    problem: &'a Problem,
    membership: Membership<'a>,
    /// By each program's or copied file's path.
    programs: HashMap<&'a Path, Value>,
    jury: String,
}

/// From the folder of judge.toml where it can be, so that it holds in another copy of that folder.
pub fn saved_path(path: &Path, problem: &Problem) -> String {
    let (real, root) = (files::real_path(path), files::real_path(&problem.root.join(".")));
    words::portable(real.strip_prefix(root).unwrap_or(&real))
}

pub fn digest_of_file(path: &Path, problem: &Problem) -> Result<String> {
    Ok(digest::of_bytes(&prepared(Blob::open(path)?, problem)?.contents()?))
}

/// Those of a case's input and its answer.
pub fn paths_of(case: &str, problem: &Problem) -> [PathBuf; 2] {
    ["in", "out"].map(|extension| problem.cases.join(CaseName::new(case).file(extension)))
}

/// How many a program that is a folder has. The ledger lists only those that it had.
fn files_within(program: &Path, problem: &Problem) -> usize {
    let is_own = |path: &Path| {
        !is_litter(path) && path != problem.cases && !path.join("CACHEDIR.TAG").exists()
    };
    WalkDir::new(program)
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| is_own(entry.path()))
        .count()
}

impl<'a> Digests<'a> {
    pub fn of(problem: &'a Problem, ledger: &Ledger) -> Digests<'a> {
        let text_of = |path: &Path| {
            Some(digest::of_bytes(&Blob::open(path).ok()?.cleaned().ok()?.contents().ok()?))
        };
        // Many programs share a header.
        let mut texts = HashMap::new();
        let mut of_program = |path: &Path| {
            let name = saved_path(path, problem);
            let files =
                ledger.programs.get(&name).map_or(vec![name], |sources| sources.files.clone());
            let texts = Vec::from_iter(files.into_iter().map(|file| {
                let text = texts.entry(problem.root.join(file));
                text.or_insert_with_key(|path| text_of(path)).clone()
            }));
            let settings = &problem.build_settings;
            json!([
                texts,
                files_within(path, problem),
                settings.programs.get(path),
                settings.languages
            ])
        };
        let paths = problem.programs_for(&Duty::JURY).chain(problem.hashes.as_deref());
        let description = problem.description.as_ref().map(ToString::to_string);
        let jury = digest::of(json!([
            Vec::from_iter(paths.map(&mut of_program)),
            problem.jury_calls(),
            description
        ]));
        let mut programs = HashMap::new();
        for batch in &problem.batches {
            if let Recipe::Command { path, .. } = &batch.recipe {
                programs.entry(path.as_path()).or_insert_with(|| of_program(path));
            }
        }
        Digests { problem, membership: Membership::of(problem), programs, jury }
    }

    pub fn groups_of(&self, case: &Wanted) -> Vec<usize> {
        self.membership.groups_of(&case.name)
    }

    /// An entry for `case`, but for the digests of its files.
    pub fn entry_for(&self, case: &Wanted) -> Entry {
        let groups = Vec::from_iter(
            self.groups_of(case).into_iter().map(|group| &self.problem.groups[group]),
        );
        let descriptions =
            groups.iter().map(|group| &group.description).chain([&self.problem.description]);
        let descriptions = Vec::from_iter(descriptions.flatten().map(ToString::to_string));
        let recipe = match &case.batch.recipe {
            Recipe::Command { path, .. } => {
                json!([self.programs[path.as_path()], case.arguments()])
            }
            Recipe::Described(described) => json!([described, descriptions]),
        };
        let arguments = Vec::from_iter(
            groups
                .iter()
                .flat_map(|group| [&group.validator_arguments, &group.checker_arguments])
                .flatten(),
        );
        let jury = if is_marked_invalid(self.problem, &case.name) {
            "none".into()
        } else {
            digest::of(json!([self.jury, descriptions, arguments]))
        };
        Entry {
            case: case.name.clone(),
            recipe: digest::of(recipe),
            jury,
            input: String::new(),
            answer: None,
            found: Vec::new(),
            is_answer_given: false,
        }
    }

    fn freshness(&self, case: &Wanted, ledger: &Ledger, look: Look) -> Freshness {
        let [input, answer] = paths_of(&case.name, self.problem);
        let Some(known) = ledger.cases.get(&case.name) else {
            return if input.exists() { Freshness::OutOfDate } else { Freshness::Missing };
        };
        let files = [(Side::Input, input), (Side::Answer, answer)];
        let files =
            files.iter().filter_map(|(side, path)| Some((*side, path, known.digest(*side)?)));
        if files.clone().any(|(_, path, _)| !path.exists()) {
            return Freshness::Missing;
        }
        for (side, path, recorded) in files.filter(|_| look == Look::Thorough) {
            match digest_of_file(path, self.problem) {
                Ok(digest) if digest == *recorded => {}
                Ok(digest) if ledger.has_written(&case.name, side, &digest) => {
                    return Freshness::OutOfDate;
                }
                _ => return Freshness::Edited,
            }
        }
        match self.entry_for(case) {
            now if now.recipe != known.recipe => Freshness::OutOfDate,
            // The generator's own answer has to be put to the new jury too.
            now if now.jury != known.jury && known.is_answer_given => Freshness::OutOfDate,
            now if now.jury != known.jury => Freshness::Unproved,
            _ => Freshness::Fresh,
        }
    }
}

pub struct Survey<'a> {
    pub ledger: Ledger,
    pub cases: Vec<(Wanted<'a>, Freshness)>,
    /// The cases that were generated, and that no recipe makes now.
    pub left_over: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn of(problem: &'a Problem, look: Look) -> Result<Survey<'a>> {
        let ledger = Ledger::read(problem)?;
        let wanted = Vec::from_iter(problem.batches.iter().flat_map(|batch| batch.cases()));
        let names = HashSet::<&String>::from_iter(wanted.iter().map(|case| &case.name));
        let left_over = ledger.cases.keys().filter(|name| !names.contains(name)).cloned().collect();
        let mut cases = Vec::new();
        if !wanted.is_empty() {
            let digests = Digests::of(problem, &ledger);
            let assess = |case: Wanted<'a>| {
                let freshness = digests.freshness(&case, &ledger, look);
                (case, freshness)
            };
            cases = wanted.into_par_iter().map(assess).collect();
        }
        Ok(Survey { ledger, cases, left_over })
    }

    /// What is not as the recipes say, and how to put it right.
    pub fn complaints(problem: &Problem, look: Look) -> Vec<String> {
        // For `run`, a problem with no recipes costs nothing.
        if !problem.has_own_cases || (problem.batches.is_empty() && look == Look::Quick) {
            return Vec::new();
        }
        let survey = match Survey::of(problem, look) {
            Ok(survey) => survey,
            Err(error) => return vec![format!("{error:#}")],
        };
        let with = |wanted| {
            Vec::from_iter(
                survey.cases.iter().filter(|case| case.1 == wanted).map(|case| &case.0.name),
            )
        };
        let left_over = survey.left_over.iter().filter(|name| paths_of(name, problem)[0].exists());
        let generate = format!("run `{}`", words::command_line(["generate", &problem.name]));
        let complaints = [
            ("not generated yet", with(Freshness::Missing), generate.as_str()),
            ("out of date", with(Freshness::OutOfDate), &generate),
            ("made before its jury changed", with(Freshness::Unproved), &generate),
            ("generated by a recipe that has gone", left_over.collect(), &generate),
            (
                "edited since it was generated",
                with(Freshness::Edited),
                "delete its files, or to keep it delete its recipe and check its answer",
            ),
        ];
        let complaints = complaints.into_iter().filter(|(_, names, _)| !names.is_empty());
        complaints
            .map(|(what, names, cure)| {
                format!("in {}, {what}: {}; {cure}", problem.name, text::some_of(names.iter()))
            })
            .collect()
    }
}
