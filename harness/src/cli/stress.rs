use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueHint::AnyPath;

use super::options::{self, Attempts, Rules, Selection};
use super::output::{self, Exit};
use crate::catalog::CaseStore;
use crate::compile::Source;
use crate::config::{Paths, Problem};
use crate::exec::Cancel;
use crate::judge::Engine;
use crate::report::Terminal;
use crate::results::Purpose;
use crate::text;
use crate::units::{ByteSize, Time};
use crate::verdict::Ruling;
use crate::workflows::Request;
use crate::workflows::stress::{self, Failure, Sizes};

/// Hunt for a small input on which a solution disagrees with the reference
#[derive(clap::Args)]
#[command(after_help = "The generator is called as `generator SEED SIZE`.

Examples:
  harness stress watermelon --solution attempt.cpp
  harness stress --solution a.cpp --generator gen.py --reference slow.py --validator valid.py")]
pub struct Stress {
    #[arg(value_name = "PROBLEM|FILE")]
    problem: Option<String>,
    #[command(flatten)]
    attempts: Attempts,
    /// Make inputs with this program
    #[arg(long, value_name = "FILE", value_parser = options::existing, value_hint = AnyPath)]
    generator: Option<PathBuf>,
    /// Take answers from this program
    #[arg(long, value_name = "FILE", value_parser = options::existing, value_hint = AnyPath)]
    reference: Option<PathBuf>,
    /// Check inputs with this program, which allows them to be edited down
    #[arg(long, value_name = "FILE", value_parser = options::existing, value_hint = AnyPath)]
    validator: Option<PathBuf>,
    /// How long to hunt, and at most how long to shrink
    #[arg(long = "for", value_name = "TIME", default_value = "10s")]
    budget: Time,
    /// The first seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The largest size to ask the generator for
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_size: u64,
    /// Ask for this size only
    #[arg(long, value_name = "N", conflicts_with = "max_size")]
    size: Option<u64>,
    #[command(flatten)]
    rules: Rules,
}

impl Stress {
    pub fn execute(self) -> Result<Exit> {
        let selection = Selection { problems: Vec::from_iter(self.problem), filters: Vec::new() };
        let mut request = self.rules.request(selection, self.attempts);
        let (keys, one) = (&mut request.overrides.keys, |path| Paths(vec![path]));
        (keys.generator, keys.references, keys.validator) =
            (self.generator, self.reference.map(one), self.validator.map(one));
        let request = request.with_files_as_attempts()?;
        let (config, problem) = request.problem_to_stress()?;
        let own = problem.solution.clone().map(Source::Path);
        let source = match &request.attempts[..] {
            [] => own.context("there is no solution to test: give --solution FILE")?,
            [only] => only.clone(),
            _ => bail!("stress tests one solution at a time"),
        };

        let mut terminal = Terminal::new(Purpose::Run, false, anstream::stdout());
        let progress = terminal.progress();
        progress.say("building");
        let engine = Engine::new(&config, [&problem].into_iter(), request.options, Cancel::new()?)?;
        let status = |status: &str| progress.say(status);
        let stress = stress::Stress::new(&engine, &problem, &source, self.budget.0, &status)?;

        if !stress.warnings().is_empty() {
            progress.aside(|| output::note(stress.warnings()))?;
        }

        // Small enough for a generator that reads it into an `int`.
        let first_seed =
            self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000_000);
        let sizes = self.size.map_or(Sizes::UpTo(self.max_size), Sizes::Only);
        let mut hunt = stress.hunt(first_seed, sizes)?;
        let tried = text::count(hunt.tried as usize, "input");
        let Some(first) = hunt.failure.take() else {
            drop(terminal);
            let largest = hunt.largest_size;
            output::say(format_args!(
                "no failure in {tried} of sizes up to {largest}, from seed {first_seed}"
            ))?;
            hunt.remarks()
                .chain(problem.notes.clone())
                .chain(engine.pool().notes())
                .try_for_each(output::note)?;
            return Ok(Exit::Success);
        };

        let is_replay =
            (self.seed, self.size) == (Some(first.recipe.seed), Some(first.recipe.size));
        let first_size = first.input.size();
        let (failure, ran_out_of_time) = stress.shrink(first, is_replay);
        let Failure { input, answer, trial, .. } = &failure;
        let Ruling { verdict, message } = &trial.ruling;
        let evidence = trial.evidence_with_both_outputs(input, answer.as_ref())?;
        terminal.show(&format!("{verdict} {source}, after {tried}: {message}"), &evidence)?;
        drop(terminal);
        save(&request, &problem, &source, first_size, &failure)?;
        let cut_short =
            ran_out_of_time.then(|| "the shrinking ran out of time: --for gives it longer".into());
        cut_short.into_iter().chain(engine.pool().notes()).try_for_each(output::note)?;
        Ok(Exit::Unexpected)
    }
}

fn save(
    request: &Request,
    problem: &Problem,
    source: &Source,
    first_size: ByteSize,
    failure: &Failure,
) -> Result<()> {
    if failure.input.size() < first_size {
        output::say(format_args!("shrunk from {first_size} to {}", failure.input.size()))?;
    }
    let mut words = Request::words_for(source, problem);
    words.extend([
        "--seed".into(),
        failure.recipe.seed.to_string(),
        "--size".into(),
        failure.recipe.size.to_string(),
    ]);
    output::say(format_args!("replay: {}", request.command_line("stress", problem, words)))?;

    let mut store = CaseStore::of(problem)?;
    output::say(match store.twin_of(&failure.input)? {
        Some(twin) => format!("it is already a case: {}", twin.input.display()),
        None => format!(
            "saved as {}",
            store
                .put(&store.next_name("stress"), &failure.input, failure.answer.as_ref())?
                .display()
        ),
    })?;
    if problem.validators.is_empty() {
        output::note("with a validator, the input could be edited down further")?;
    }
    Ok(())
}
