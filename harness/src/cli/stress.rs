use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueHint::AnyPath;

use super::options::{self, Attempts, Rules, Selection};
use super::output::{self, Exit};
use crate::catalog::{self, CaseStore};
use crate::compile::Source;
use crate::config::{Paths, Problem};
use crate::exec::Cancel;
use crate::judge::Engine;
use crate::report::{Exports, Format, Progress, Terminal, extremes};
use crate::results::Purpose;
use crate::units::Time;
use crate::verdict::{Ruling, Verdict};
use crate::workflows::Request;
use crate::workflows::stress::{self, Doubt, Failure, Shrunk, Sizes, largest};
use crate::{text, words};

/// Hunt for the smallest input on which a solution crashes, or disagrees with a reference
#[derive(clap::Args)]
#[command(
    after_help = "Inputs come from a generator, which is called as `generator SEED SIZE`; or else from the
problem's `input` and `constraints`; or else from a guess at those, made from its cases.

Examples:
  harness stress a.cpp --reference brute.py
  harness stress a --debug
  harness stress a --largest"
)]
pub struct Stress {
    #[arg(value_name = "PROBLEM|FILE")]
    problem: Option<String>,
    #[command(flatten)]
    attempts: Attempts,
    /// Make inputs with this program
    #[arg(long, value_name = "FILE", value_parser = options::existing, value_hint = AnyPath)]
    generator: Option<PathBuf>,
    /// Check inputs with this program
    #[arg(long, value_name = "FILE", value_parser = options::existing, value_hint = AnyPath)]
    validator: Option<PathBuf>,
    /// How long to hunt, and at most how long to shrink
    #[arg(long = "for", value_name = "TIME", default_value = "10s")]
    budget: Time,
    /// The first seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The largest size of an input
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_size: u64,
    /// Make inputs of this size only
    #[arg(long, value_name = "N", conflicts_with = "max_size")]
    size: Option<u64>,
    /// Time the largest inputs that the constraints allow, in place of a hunt
    #[arg(long, conflicts_with_all = ["generator", "reference", "budget", "seed", "max_size", "size"])]
    largest: bool,
    /// Save what --largest finds as a web page, with a plot
    #[arg(long, value_name = "FILE", requires = "largest")]
    html: Option<PathBuf>,
    #[command(flatten)]
    rules: Rules,
}

impl Stress {
    pub fn execute(self) -> Result<Exit> {
        let selection = Selection { problems: Vec::from_iter(self.problem), filters: Vec::new() };
        let mut request = self.rules.request(selection, self.attempts);
        let keys = &mut request.overrides.keys;
        (keys.generator, keys.validator) =
            (self.generator, self.validator.map(|path| Paths(vec![path])));
        let request = request.with_files_as_attempts()?;
        let (config, problem) = request.problem_to_stress()?;
        let own = problem.solution.clone().map(Source::Path);
        let source = match &request.attempts[..] {
            [] => own.context("there is no solution to test: give --solution FILE")?,
            [only] => only.clone(),
            _ => bail!("stress tests one solution at a time"),
        };
        let engine = Engine::new(&config, [&problem].into_iter(), request.options, Cancel::new()?)?;
        let session =
            Session { request: &request, engine: &engine, problem: &problem, source: &source };
        let sizes = self.size.map_or(Sizes::UpTo(self.max_size), Sizes::Only);
        let outcome = if self.largest {
            session.largest(self.html)
        } else {
            session.hunt(self.seed, sizes, self.budget)
        };
        let exit = outcome.map_err(|error| config.explain(&problem.name, error))?;
        problem.notes.iter().cloned().chain(engine.pool().notes()).try_for_each(output::note)?;
        Ok(exit)
    }
}

struct Session<'a> {
    request: &'a Request,
    engine: &'a Engine,
    problem: &'a Problem,
    source: &'a Source,
}

impl Session<'_> {
    fn hunt(&self, seed: Option<u64>, sizes: Sizes, budget: Time) -> Result<Exit> {
        let mut terminal = Terminal::new(Purpose::Run, false, anstream::stdout());
        let progress = terminal.progress();
        progress.say("building");
        let status = |status: &str| progress.say(status);
        let stress =
            stress::Stress::new(self.engine, self.problem, self.source, budget.0, &status)?;
        for warning in stress.warnings()? {
            progress.aside(|| output::note(&warning))?;
        }
        // Small enough for a generator that reads it into an `int`.
        let first_seed = seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000_000);
        let mut hunt = stress.hunt(first_seed, sizes)?;
        let tried = text::count(hunt.tried as usize, "input");
        let Some(first) = hunt.failure.take() else {
            progress.aside(|| stress.doubt().map_or(Ok(()), |doubt| self.show_doubt(doubt)))?;
            drop(terminal);
            let largest = hunt.largest_size;
            output::say(format_args!(
                "no failure in {tried} of sizes up to {largest}, from seed {first_seed}"
            ))?;
            hunt.remarks()
                .into_iter()
                .chain(self.what_goes_unchecked())
                .try_for_each(output::note)?;
            return Ok(Exit::Success);
        };
        let first_size = first.input.size();
        let is_replay = seed == Some(first.origin.seed) && matches!(sizes, Sizes::Only(_));
        let Shrunk { sure, doubtful, ran_out_of_time } = stress.shrink(first, is_replay);
        let smallest = doubtful.as_ref().map(|(failure, _)| failure).or(sure.as_ref());
        let Failure { input, answer, trial, origin } =
            smallest.context("the failure has been lost")?;
        let Ruling { verdict, message, .. } = &trial.ruling;
        let evidence = trial.evidence_with_both_outputs(input, answer.as_ref())?;
        terminal
            .show(&format!("{verdict} {}, after {tried}: {message}", self.source), &evidence)?;
        drop(terminal);

        if input.size() < first_size {
            output::say(format_args!("shrunk from {first_size} to {}", input.size()))?;
        }
        let mut words = Request::words_for(self.source, self.problem);
        words.extend([
            "--seed".into(),
            origin.seed.to_string(),
            "--size".into(),
            origin.size.to_string(),
        ]);
        output::say(format_args!(
            "replay: {}",
            self.request.command_line("stress", self.problem, words)
        ))?;
        if let Some(failure) = &sure {
            self.save(
                failure,
                if doubtful.is_some() { "the generator's own input is " } else { "" },
            )?;
        }
        if let Some((failure, doubt)) = &doubtful {
            self.show_doubt(doubt)?;
            let path = catalog::set_aside(self.problem, "guessed", &failure.input)?;
            output::note(format_args!(
                "the statement may forbid the input shown, so it is no case; it is in {}",
                path.display()
            ))?;
        }
        if ran_out_of_time {
            output::note("the shrinking ran out of time: --for gives it longer")?;
        }
        Ok(Exit::Unexpected)
    }

    fn what_goes_unchecked(&self) -> Option<String> {
        let Problem { references, judging, .. } = self.problem;
        let found = if judging.checker().is_some() {
            "what the checker rejects by itself"
        } else {
            "crashes, which --debug makes likelier, and broken limits"
        };
        (references.is_empty() && self.problem.needs_answers())
            .then(|| format!("with no --reference, it can find only {found}"))
    }

    fn show_doubt(&self, Doubt { description, reason }: &Doubt) -> Result<()> {
        output::say(format_args!("\n# {reason}\n{description}"))?;
        let name = if self.problem.is_listed {
            Some(self.problem.name.clone())
        } else {
            self.problem.cases_of.as_ref().map(|_| self.source.to_string())
        };
        if let Some(name) =
            name.filter(|_| self.problem.description.is_none() && self.problem.generator.is_none())
        {
            output::say(format_args!(
                "# To correct it: {}\n\n",
                words::command_line(["describe", &name, "--save"])
            ))?;
        }
        Ok(())
    }

    fn save(&self, failure: &Failure, subject: &str) -> Result<()> {
        let mut store = CaseStore::of(self.problem)?;
        Ok(output::say(match store.twin_of(&failure.input)? {
            Some(twin) if subject.is_empty() => {
                format!("it is already a case: {}", twin.input.display())
            }
            Some(twin) => format!("{subject}already a case: {}", twin.input.display()),
            None => {
                let path = store.put(
                    &store.next_name("stress"),
                    &failure.input,
                    failure.answer.as_ref(),
                )?;
                let is_unchecked = failure.answer.is_none() && self.problem.needs_answers();
                let gap =
                    if is_unchecked { ", with no answer: --reference FILE checks it" } else { "" };
                format!("{subject}saved as {}{gap}", path.display())
            }
        })?)
    }

    fn largest(&self, page: Option<PathBuf>) -> Result<Exit> {
        let exports = Exports::checked(
            Vec::from_iter(page.map(|path| (Format::Html, path))),
            [].into_iter(),
        )?;
        let progress = Progress::new();
        progress.say("building");
        let (found, input) =
            largest::probe(self.engine, self.problem, self.source, &|status| progress.say(status))?;
        drop(progress);
        exports.save_by(|_, file| {
            Ok(file
                .write_all(extremes::page(&found).into_string().as_bytes())
                .and_then(|()| file.flush())?)
        })?;
        if !exports.uses_stdout() {
            output::say(extremes::text(&found))?;
        }
        if found.shapes[found.worst].verdict == Verdict::Accepted {
            return Ok(Exit::Success);
        }
        output::note_aside(format_args!(
            "that input is in {}",
            catalog::set_aside(self.problem, "largest", &input)?.display()
        ))?;
        Ok(Exit::Unexpected)
    }
}
