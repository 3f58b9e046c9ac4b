use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::num::NonZero;

use anyhow::{Result, ensure};

use super::output::{self, Exit};
use crate::config::Problem;
use crate::exec::Cancel;
use crate::judge::{Engine, Options};
use crate::report::Progress;
use crate::text;
use crate::workflows::Request;
use crate::workflows::generate::{self, Change, Outcomes};

const MOST_EXPLAINED: usize = 3;

/// Write the cases that judge.toml has recipes for
#[derive(clap::Args)]
#[command(after_help = "In judge.toml:
  [problems.walls.generate]
  \"random-{1..5}\" = \"gen.cpp 100 {seed}\"
  largest = { shape = \"random\" }

Examples:
  harness generate
  harness generate walls")]
pub struct Generate {
    /// [default: all]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Programs to run at once [default: as many as fit the cores and the memory]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Generate {
    pub fn execute(self) -> Result<Exit> {
        let request = Request { problems: self.problems, ..Request::default() };
        let (config, cancel) = (request.config()?, Cancel::new()?);
        let problems = request.problems(&config)?;
        let options = Options {
            jobs: self.jobs.map(usize::from).and_then(NonZero::new),
            ..Options::default()
        };
        let (engine, mut exit, mut had_work) = (OnceCell::new(), Exit::Success, false);
        let engine = || match engine.get() {
            Some(engine) => Ok(engine),
            None => Engine::new(&config, problems.iter(), options, cancel.clone())
                .map(|new| engine.get_or_init(|| new)),
        };
        for problem in &problems {
            let progress = Progress::new();
            progress.say(&format!("building the programs of {}", problem.name));
            let tell = |left| {
                progress.say(&format!("{}: {} to go", problem.name, text::count(left, "case")))
            };
            let outcomes = generate::generate(problem, &cancel, engine, tell);
            drop(progress);
            cancel.check()?;
            had_work |= !outcomes.as_ref().is_ok_and(Vec::is_empty);
            exit = exit.max(match outcomes {
                Ok(outcomes) => {
                    show(problem, outcomes, |error| config.explain(&problem.name, error))?
                }
                Err(error) => {
                    output::complain(&error.context(format!("cannot generate {}", problem.name)))
                }
            });
        }
        ensure!(
            had_work,
            "there are no recipes: list some under [problems.NAME.generate] in judge.toml"
        );
        Ok(exit)
    }
}

fn show(
    problem: &Problem,
    outcomes: Outcomes,
    explain: impl Fn(anyhow::Error) -> anyhow::Error,
) -> Result<Exit> {
    let (mut changes, mut failures) =
        (BTreeMap::<_, Vec<_>>::new(), indexmap::IndexMap::<_, (_, Vec<_>)>::new());
    for (name, outcome) in outcomes {
        match outcome {
            Ok(change) => changes.entry(change).or_default().push(name),
            Err(error) => {
                failures.entry(format!("{error:#}")).or_insert((error, Vec::new())).1.push(name)
            }
        }
    }
    let failed = Vec::from_iter(failures.values().flat_map(|(_, names)| names.clone()));
    let mut exit = Exit::Success;
    for (place, (error, names)) in failures.into_values().enumerate() {
        exit = exit.max(Exit::of(&error));
        if place < MOST_EXPLAINED {
            output::complain(&explain(error).context(format!(
                "{} {}",
                problem.name,
                text::some_of(names.iter())
            )));
        }
    }
    let mut counts = Vec::from_iter(changes.iter().map(|(change, names)| match change {
        Change::Written => format!("{} written", names.len()),
        Change::NewAnswer => {
            format!("{} with a new answer ({})", names.len(), text::some_of(names.iter()))
        }
        Change::Unchanged => format!("{} unchanged", names.len()),
        Change::Removed => format!("{} removed", names.len()),
        Change::LetGo => {
            format!("{} kept as your own ({})", names.len(), text::some_of(names.iter()))
        }
    }));
    counts.extend(
        (!failed.is_empty())
            .then(|| format!("{} failed ({})", failed.len(), text::some_of(failed.iter()))),
    );
    if !counts.is_empty() {
        output::say(format_args!("{}: {}", problem.name, counts.join(", ")))?;
    }
    if changes.contains_key(&Change::Written)
        && problem.references.is_empty()
        && problem.needs_answers()
    {
        output::note(format_args!(
            "{} has no `references`, so nothing gives its cases their answers",
            problem.name
        ))?;
    }
    Ok(exit)
}
