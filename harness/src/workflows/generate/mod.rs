//! Writes the cases that judge.toml has recipes for, and only those that have changed.

mod hashes;
mod store;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use indexmap::IndexSet;
use rayon::prelude::*;

use self::hashes::Hashes;
use self::store::Store;
use crate::catalog::generated::{self, Digests, Entry, Freshness, Line, Look, Sources, Survey};
use crate::catalog::{self, digest};
use crate::config::{Described, Duty, Problem, Recipe, Wanted};
use crate::exec::{Blob, Cancel};
use crate::judge::{Engine, Judge, Refusal};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Written,
    /// The input is the same.
    NewAnswer,
    Unchanged,
    Removed,
    /// Its recipe has gone, and it stays because it was edited, or was there first.
    LetGo,
}

/// What became of each case, by its name.
pub type Outcomes = Vec<(String, Result<Change>)>;

struct Maker<'a> {
    judge: Judge<'a>,
    digests: Digests<'a>,
    store: &'a Store<'a>,
    hashes: Option<Hashes>,
    /// The programs that have been seen to print the same twice.
    steady: Mutex<HashSet<&'a Path>>,
}

/// `engine` is asked for only if there is a program to run. `progress` is told how many are left.
pub fn generate<'e>(
    problem: &Problem,
    cancel: &Cancel,
    engine: impl FnOnce() -> Result<&'e Engine>,
    progress: impl Fn(usize) + Sync,
) -> Result<Outcomes> {
    if problem.batches.is_empty() && !problem.cases.is_dir() {
        return Ok(Vec::new());
    }
    let _lock = Store::lock(problem, cancel)?;
    let Survey { ledger, cases, left_over } = Survey::of(problem, Look::Thorough)?;
    let (fresh, due): (Vec<_>, Vec<_>) =
        cases.iter().partition(|(_, freshness)| *freshness == Freshness::Fresh);
    let mut outcomes =
        Vec::from_iter(fresh.iter().map(|(case, _)| (case.name.clone(), Ok(Change::Unchanged))));
    if due.is_empty() && left_over.is_empty() {
        return Ok(outcomes);
    }
    let store = Store::open(problem, ledger)?;
    // Nothing is removed unless the jury builds.
    let engine = (!due.is_empty()).then(engine).transpose()?;
    let maker = engine.map(|engine| Maker::new(engine, problem, &store, &due)).transpose()?;
    outcomes.extend(left_over.into_iter().map(|name| (name.clone(), store.remove(&name))));
    if let Some((engine, maker)) = engine.zip(maker) {
        let left = Mutex::new(due.len());
        let make = |place: usize| {
            let (case, freshness) = due[place];
            let outcome = cancel.check().and_then(|()| maker.make(case, *freshness));
            let mut left = left.lock().unwrap();
            *left -= 1;
            progress(*left);
            (case.name.clone(), outcome)
        };
        outcomes.extend(engine.threads().install(|| {
            (0..due.len()).into_par_iter().with_max_len(1).map(make).collect::<Vec<_>>()
        }));
    }
    store.close().map(|()| outcomes)
}

impl<'a> Maker<'a> {
    /// Builds every program that it takes, and notes what each is made from.
    fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        store: &'a Store<'a>,
        due: &[&'a (Wanted<'a>, Freshness)],
    ) -> Result<Maker<'a>> {
        let to_make = due.iter().filter(|(_, freshness)| *freshness != Freshness::Unproved);
        let generators =
            IndexSet::<_>::from_iter(to_make.filter_map(|(case, _)| case.batch.recipe.program()));
        let target = |path: &Path| Engine::jury_target(path, problem);
        let judge = Judge::with_whole_jury(
            engine,
            problem,
            generators.iter().map(|path| target(path)).collect(),
        )?;
        for path in problem.programs_for(&Duty::JURY) {
            engine.jury_program(path, problem)?;
        }
        // A generator that does not compile fails only its own cases.
        for path in generators
            .into_iter()
            .chain(problem.programs_for(&Duty::JURY))
            .filter(|path| engine.jury_program(path, problem).is_ok())
        {
            let files = engine.builder().dependencies_of(&target(path)).files;
            let files = files.iter().map(|file| generated::saved_path(file, problem)).collect();
            store.ledger().add(Line::Program(Sources {
                program: generated::saved_path(path, problem),
                files,
            }))?;
        }
        let digests = Digests::of(problem, &store.ledger());
        let hashes = problem.hashes.as_deref().map(Hashes::read).transpose()?;
        Ok(Maker { judge, digests, store, hashes, steady: Mutex::default() })
    }

    fn make(&self, case: &Wanted<'a>, freshness: Freshness) -> Result<Change> {
        let (judge, problem) =
            (self.judge.within(&self.digests.groups_of(case))?, self.judge.problem());
        let (input, given) = match freshness {
            Freshness::Unproved => (
                catalog::prepared(
                    Blob::open(&generated::paths_of(&case.name, problem)[0])?,
                    problem,
                )?,
                None,
            ),
            _ => self.input_for(case, &judge)?,
        };
        let entry = Entry {
            input: digest::of_bytes(&input.contents()?),
            is_answer_given: given.is_some(),
            ..self.digests.entry_for(case)
        };
        let known = self.store.ledger().cases.get(&case.name).cloned();
        let has_drifted =
            known.is_some_and(|known| known.recipe == entry.recipe && known.input != entry.input);
        if let Some(path) = case.batch.recipe.program().filter(|_| has_drifted) {
            bail!(Refusal(format!(
                "{} made another input than last time: seed it from its arguments alone, or if a new compiler is why, delete the generated cases with .generated.jsonl",
                path.display()
            )));
        }
        self.hashes.iter().try_for_each(|hashes| hashes.check(&case.name, "in", &input))?;
        if catalog::is_marked_invalid(problem, &case.name) {
            return self.store.put(entry, &input, None);
        }
        let answer = judge
            .verified_answer(&input, given)?
            .map(|answer| catalog::prepared(answer, problem))
            .transpose()?;
        if let Some((hashes, answer)) = self.hashes.as_ref().zip(answer.as_ref()) {
            hashes.check(&case.name, "out", answer)?;
        }
        let digest = answer
            .as_ref()
            .map(|answer| answer.contents().map(|bytes| digest::of_bytes(&bytes)))
            .transpose()?;
        self.store.put(Entry { answer: digest, ..entry }, &input, answer.as_ref())
    }

    fn input_for(&self, case: &Wanted<'a>, judge: &Judge) -> Result<(Blob, Option<Blob>)> {
        let input = match &case.batch.recipe {
            Recipe::Command { path, .. } if Recipe::is_an_input(path) => {
                catalog::prepared(Blob::open(path)?, judge.problem())?
            }
            Recipe::Command { path, .. } => {
                let run = |afresh| judge.run_generator(path, case.arguments(), afresh);
                let made = run(false)?;
                // One that is seeded by the clock, by addresses or by nothing shows it at once.
                if self.hashes.is_none() && !self.steady.lock().unwrap().contains(path.as_path()) {
                    if !run(true)?.0.same_bytes(&made.0)? {
                        bail!(Refusal(format!(
                            "{} made two different inputs from the same arguments: seed it from them alone, as from {{seed}}",
                            path.display()
                        )));
                    }
                    self.steady.lock().unwrap().insert(path);
                }
                return Ok(made);
            }
            Recipe::Described(Described { shape: Some(shape), size }) => {
                judge.generate_shape(shape, *size)?
            }
            Recipe::Described(Described { size, .. }) => {
                judge.generate(case.seed(), size.context("it has no size")?)?
            }
        };
        Ok((input, None))
    }
}
