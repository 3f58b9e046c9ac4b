//! The means to build and run programs, set up once for a piece of work.

use std::env;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Refusal;
use crate::check::JuryMember;
use crate::compile::{BuildError, Builder, Grader, Profile, Program, Source, Target};
use crate::config::{Config, Duty, JuryProgram, Problem};
use crate::exec::{Cancel, Pool};
use crate::process::Sandbox;
use crate::system;
use crate::units::ByteSize;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub jobs: Option<NonZero<usize>>,
    /// How solutions are built. Jury programs are always optimised.
    pub profile: Profile,
    pub unconfined: bool,
}

pub struct Engine {
    pool: Arc<Pool>,
    builder: Builder,
    threads: ThreadPool,
    profile: Profile,
}

impl Engine {
    pub fn new<'a>(
        config: &Config,
        problems: impl Iterator<Item = &'a Problem> + Clone,
        options: Options,
        cancel: Arc<Cancel>,
    ) -> Result<Engine> {
        let largest =
            problems.clone().map(|problem| problem.settings.memory_limit).max().unwrap_or_default();
        let jobs = options.jobs.unwrap_or_else(|| jobs_that_fit(largest));
        let sandbox = sandbox_for(config, problems);
        let case_folders = sandbox.answers.clone();
        let sandbox = (!options.unconfined).then_some(sandbox);
        let pool = Arc::new(Pool::new(sandbox, cancel)?);
        pool.warm_up(jobs.get().min(2));
        let builder = Builder::new(config.languages()?, pool.clone(), case_folders)?;
        let threads = ThreadPoolBuilder::new().num_threads(jobs.get()).build()?;
        Ok(Engine { pool, builder, threads, profile: options.profile })
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub fn builder(&self) -> &Builder {
        &self.builder
    }

    pub fn jobs(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// One for each job.
    pub fn threads(&self) -> &ThreadPool {
        &self.threads
    }

    /// `company` are the other attempts that were given with it.
    pub fn solution_target(
        &self,
        source: &Source,
        problem: &Problem,
        company: &[Source],
    ) -> Target {
        let listed = problem.programs_for(&[Duty::Solution, Duty::Reference]);
        let rivals =
            listed.chain(company.iter().filter_map(Source::path)).map(PathBuf::from).collect();
        Target {
            source: source.clone(),
            profile: self.profile,
            memory: problem.settings.memory_limit,
            rivals,
            grader: grader_of(problem),
            is_alone: false,
        }
    }

    pub fn jury_target(path: &Path, problem: &Problem) -> Target {
        let memory = problem.jury_limits().memory;
        Target {
            source: Source::Path(path.into()),
            profile: Profile::Optimised,
            memory,
            rivals: Vec::new(),
            grader: grader_of(problem)
                .filter(|_| problem.references.iter().any(|reference| reference == path)),
            is_alone: false,
        }
    }

    /// For a command that cannot go on without it.
    pub fn solution(&self, source: &Source, problem: &Problem) -> Result<Arc<Program>> {
        self.builder.build(&self.solution_target(source, problem, &[])).map_err(|error| match error
        {
            BuildError::Rejected(said) => {
                Refusal(format!("{source} does not compile:\n{said}")).into()
            }
            other => anyhow!("{other}"),
        })
    }

    /// A jury program that does not build is an error, and never a verdict.
    pub fn jury_program(&self, path: &Path, problem: &Problem) -> Result<Arc<Program>> {
        self.builder.build(&Engine::jury_target(path, problem)).map_err(|error| match error {
            BuildError::Rejected(said) => {
                anyhow!("the jury's {} does not compile:\n{said}", path.display())
            }
            other => anyhow!("{other}"),
        })
    }

    pub fn jury_member<'a>(
        &self,
        terms: &'a JuryProgram,
        problem: &Problem,
    ) -> Result<JuryMember<'a>> {
        Ok(JuryMember { program: self.jury_program(&terms.path, problem)?, terms })
    }

    /// Builds these side by side, so that asking for one later returns at once.
    pub fn build_ahead(&self, targets: &[Target], starting: impl Fn(&Target) + Sync) {
        self.threads.install(|| {
            targets.par_iter().with_max_len(1).for_each(|target| {
                starting(target);
                _ = self.builder.build(target);
            });
        });
    }
}

fn grader_of(problem: &Problem) -> Option<Grader> {
    let grader =
        || Grader { paths: problem.grader.clone(), module: problem.name.replace('-', "_") };
    (!problem.grader.is_empty()).then(grader)
}

/// As many programs as there are cores, or fewer if they could not all use `memory_each` at once.
fn jobs_that_fit(memory_each: ByteSize) -> NonZero<usize> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let fit =
        system::memory_available().map_or(cores, |room| (room.0 / memory_each.0.max(1)) as usize);
    NonZero::new(cores.min(fit)).unwrap_or(NonZero::<usize>::MIN)
}

fn sandbox_for<'a>(config: &Config, problems: impl Iterator<Item = &'a Problem>) -> Sandbox {
    fn outermost(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
        let mut real: Vec<PathBuf> =
            paths.filter_map(|path| dunce::canonicalize(path).ok()).collect();
        real.sort_unstable();
        real.dedup_by(|inner, outer| inner.starts_with(outer));
        real
    }
    let cases = problems.map(|problem| problem.cases.clone()).chain([config.cases_root()]);
    let mut own = vec![config.root().join(".")];
    own.extend(env::home_dir());
    // Somebody who works in / or /usr cannot mean to hide the system's libraries.
    own.retain(|folder| {
        dunce::canonicalize(folder).is_ok_and(|real| real.components().count() > 2)
    });
    Sandbox { answers: outermost(cases), private: outermost(own.into_iter()) }
}
