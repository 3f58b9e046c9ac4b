use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueHint::AnyPath;

use super::options::{self, Attempts, Rules};
use super::output::{self, Exit};
use crate::build::{BuildError, Source};
use crate::catalog::{self, Shelf};
use crate::config::{Config, Problem};
use crate::exec::Cancel;
use crate::judge::{Judge, Refusal, Workshop};
use crate::report::Terminal;
use crate::results::Purpose;
use crate::schedule::Fairness;
use crate::text;
use crate::units::{ByteSize, Time};
use crate::workflows::stress::{self, Failure, Sizes};

/// Hunt for a small input on which a solution disagrees with the reference
#[derive(clap::Args)]
#[command(after_help = "The generator is called as `generator SEED SIZE`.

Examples:
  harness stress watermelon --solution attempt.cpp
  harness stress --solution a.cpp --generator gen.py --reference slow.py --validator valid.py")]
pub struct Stress {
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
        let stands_alone = self.generator.is_some();
        let config =
            if stands_alone { Config::find()?.unwrap_or_default() } else { Config::require()? };
        let problem = self.chosen_problem(&config)?;
        let generator = problem.generator.as_ref().context(
            "there is no generator: set `generator` in judge.toml, or give --generator FILE",
        )?;
        ensure!(
            !problem.references.is_empty() || !problem.needs_answers(),
            "there is no reference: set `references` in judge.toml, or give --reference FILE"
        );
        let own = problem.solution.clone().map(Source::Path);
        let source = match &self.attempts.sources()[..] {
            [] => own.context("there is no solution to test: give --solution FILE")?,
            [only] => only.clone(),
            _ => bail!("stress tests one solution at a time"),
        };

        let mut terminal = Terminal::new(Purpose::Run);
        let progress = terminal.progress();
        progress.say("building");
        let workshop = self.rules.workshop(&config, [&problem].into_iter(), Cancel::new()?)?;
        let target = workshop.solution_target(&source, &problem);
        let judge = Judge::with_whole_jury(
            &workshop,
            &problem,
            vec![target.clone(), Workshop::jury_target(generator, &problem)],
        )?;
        let attempt = workshop.builder().build(&target).map_err(|error| match error {
            BuildError::Rejected(said) => {
                anyhow!(Refusal(format!("{source} does not compile:\n{said}")))
            }
            other => anyhow!("{other}"),
        })?;
        let (generator, attempt, budget) =
            (&*workshop.jury_program(generator, &problem)?, &*attempt, self.budget.0);
        let stress = stress::Stress {
            workshop: &workshop,
            fairness: Fairness::new(1, &workshop),
            judge,
            generator,
            attempt,
            budget,
            status: &|status| progress.say(status),
        };

        // Small enough for a generator that reads it into an `int`.
        let first_seed =
            self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000_000);
        let sizes = self.size.map_or(Sizes::UpTo(self.max_size), Sizes::Only);
        let mut hunt = stress.hunt(first_seed, sizes)?;
        let (tried, largest_size) = (hunt.tried, hunt.largest_size);
        let found =
            hunt.failure.take().map(|failure| (failure.input.size(), stress.shrink(failure)));
        let mut notes = Vec::from_iter(workshop.pool().gaps());
        if let Some((size, (failure, ran_out_of_time))) = &found {
            if *ran_out_of_time {
                notes.push("the shrinking ran out of time: --for gives it longer".into());
            }
            let (ruling, tried) = (&failure.trial.ruling, text::count(tried as usize, "input"));
            let evidence = failure
                .trial
                .evidence_with_both_outputs(&failure.input, failure.answer.as_ref())?;
            terminal.show(
                &format!("{} {source}, after {tried}: {}", ruling.verdict, ruling.message),
                &evidence,
            )?;
            drop(terminal);
            self.save(&problem, &source, *size, failure)?;
        } else {
            drop(terminal);
            output::say(format_args!(
                "no failure in {tried} inputs of sizes up to {largest_size}, from seed {first_seed}"
            ))?;
        }
        if let Some(size) = hunt.too_slow_from {
            notes.push(format!("the reference is too slow at size {size}, so the hunt kept below"));
        }
        if hunt.was_monotonous() {
            notes.push("the generator made the same input from every seed".into());
        }
        notes.iter().try_for_each(output::note)?;
        Ok(if found.is_some() { Exit::Unexpected } else { Exit::Success })
    }

    fn chosen_problem(&self, config: &Config) -> Result<Problem> {
        let mut problem = match &self.problem {
            Some(name) if config.path().exists() => config.problem(name)?,
            Some(name) => config.bare_problem(name),
            None if self.generator.is_some()
                && (self.reference.is_some() || !config.path().exists()) =>
            {
                Problem { cases: "stress-cases".into(), ..config.bare_problem("") }
            }
            None => {
                let attempts = self.attempts.sources();
                catalog::problem_of_attempts(
                    config,
                    &Vec::from_iter(attempts.iter().filter_map(Source::path)),
                )?
            }
        };
        self.rules.apply(&mut problem);
        problem.generator = self.generator.clone().or(problem.generator);
        problem.references = self.reference.clone().map_or(problem.references, |path| vec![path]);
        problem.validators = self.validator.clone().map_or(problem.validators, |path| vec![path]);
        Ok(problem)
    }

    fn save(
        &self,
        problem: &Problem,
        source: &Source,
        first_size: ByteSize,
        failure: &Failure,
    ) -> Result<()> {
        if failure.input.size() < first_size {
            output::say(format_args!("shrunk from {first_size} to {}", failure.input.size()))?;
        }
        let mut words = Attempts::words(source, problem);
        for (option, path) in [
            ("--generator", &self.generator),
            ("--reference", &self.reference),
            ("--validator", &self.validator),
        ] {
            words.extend(path.iter().flat_map(|path| [option.into(), path.display().to_string()]));
        }
        words.extend([
            "--seed".into(),
            failure.recipe.seed.to_string(),
            "--size".into(),
            failure.recipe.size.to_string(),
        ]);
        output::say(format_args!("replay: {}", self.rules.command_line("stress", problem, words)))?;

        let mut shelf = Shelf::of(problem)?;
        output::say(match shelf.twin_of(&failure.input)? {
            Some(twin) => format!("it is already a case: {}", twin.input.display()),
            None => format!(
                "saved as {}",
                shelf
                    .put(&shelf.next_name("stress"), &failure.input, failure.answer.as_ref())?
                    .display()
            ),
        })?;
        if problem.validators.is_empty() {
            output::note("with a validator, the input could be edited down further")?;
        }
        Ok(())
    }
}
