//! Which programs are to be judged on which cases.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::Suite;
use crate::compile::{Source, Target};
use crate::config::Problem;
use crate::judge::{Detail, Engine};
use crate::process::Limits;
use crate::results::{Conclusion, Purpose, Role, Roster, Run, Shard};

use crate::verdict::{Expectation, Points, Verdict};

/// One program to be judged on a suite.
pub struct Entry {
    pub suite: Arc<Suite>,
    /// Absent for the problem's description, which is a validator that needs no build.
    pub source: Option<Source>,
    /// What to call it, where its path would mean nothing.
    pub label: Option<String>,
    /// Whose it is, in standings.
    pub contestant: Option<String>,
    pub role: Role,
    pub expected: Option<Expectation>,
    /// The attempts that the command line gave.
    pub company: Vec<Source>,
    /// The command that repeats it.
    pub rerun: String,
}

impl Entry {
    pub fn new(suite: &Arc<Suite>, source: Source, role: Role) -> Entry {
        Entry {
            suite: suite.clone(),
            source: Some(source),
            role,
            label: None,
            contestant: None,
            expected: None,
            company: Vec::new(),
            rerun: String::new(),
        }
    }

    pub fn expecting(suite: &Arc<Suite>, path: &Path, role: Role, expected: Expectation) -> Entry {
        Entry { expected: Some(expected), ..Entry::new(suite, Source::Path(path.into()), role) }
    }

    pub fn description(suite: &Arc<Suite>) -> Entry {
        let accepted = Entry::expecting(
            suite,
            "".as_ref(),
            Role::Validator,
            Expectation::of(Verdict::Accepted),
        );
        Entry { source: None, label: Some("the description".into()), ..accepted }
    }

    pub fn own_solution(suite: &Arc<Suite>) -> Vec<Entry> {
        let solution = suite.problem.solution.iter();
        solution.map(|path| Entry::new(suite, Source::Path(path.clone()), Role::Solution)).collect()
    }

    /// A reference has only to be right, so it may be slower than a solution.
    pub fn limits(&self) -> Limits {
        let problem = &self.suite.problem;
        if self.role == Role::Solution { problem.limits() } else { problem.jury_limits() }
    }

    pub fn target(&self, engine: &Engine) -> Option<Target> {
        Some(match self.source.as_ref()? {
            Source::Path(path) if self.role != Role::Solution => {
                Engine::jury_target(path, &self.suite.problem)
            }
            source => Target {
                is_alone: self.contestant.is_some(),
                ..engine.solution_target(source, &self.suite.problem, &self.company)
            },
        })
    }

    /// Its own program, and those of the jury that judging it calls on.
    pub fn targets(&self, engine: &Engine) -> impl Iterator<Item = Target> {
        let jury =
            self.suite.jury_paths().map(|path| Engine::jury_target(path, &self.suite.problem));
        self.target(engine).into_iter().chain(jury)
    }

    /// Its result before any case is judged.
    pub(super) fn blank_run(&self, plan: &Plan) -> Run {
        let problem = &self.suite.problem;
        let is_solver = self.role != Role::Validator;
        let groups = if is_solver { self.suite.blank_groups() } else { Vec::new() };
        let points = groups.iter().filter_map(|group| group.points);
        let max_score =
            (is_solver && problem.has_points()).then(|| points.sum::<Points>().rounded());
        Run {
            problem: problem.name.clone(),
            title: problem.settings.title.clone(),
            solution: self
                .label
                .clone()
                .or(self.source.as_ref().map(Source::to_string))
                .unwrap_or_default(),
            contestant: self.contestant.clone(),
            role: self.role,
            conclusion: Conclusion::Judged(Verdict::Unchecked),
            expected: self.expected.clone(),
            score: None,
            max_score,
            objective: problem.settings.objective.filter(|_| is_solver),
            groups,
            judges_all: plan.judges_all,
            warnings: String::new(),
            time_limit: problem.limits().cpu,
            memory_limit: problem.settings.memory_limit,
            rerun: self.rerun.clone(),
            total_cases: self.suite.cases.len(),
            cases: Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Plan {
    pub purpose: Purpose,
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
    /// What is wrong with the cases themselves.
    pub faults: Vec<String>,
    pub fail_fast: bool,
    /// Whether a case is judged even if it cannot change the result.
    pub judges_all: bool,
    /// Whether the best scores so far are looked up and, unless it is a shard, improved on.
    pub has_records: bool,
    pub shard: Option<Shard>,
    pub roster: Option<Roster>,
    pub detail: Detail,
}

impl Plan {
    /// The suites of its entries, with no repeats.
    pub fn suites(&self) -> impl Iterator<Item = &Suite> + Clone {
        self.entries
            .chunk_by(|a, b| Arc::ptr_eq(&a.suite, &b.suite))
            .map(|entries| &*entries[0].suite)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> + Clone {
        self.suites().map(|suite| &suite.problem)
    }

    /// Its programs and its cases.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let programs = self.problems().flat_map(Problem::programs).map(|(_, path)| path);
        let cases = self.suites().flat_map(|suite| &suite.cases);
        let cases = cases.flat_map(|case| case.answer.iter().chain([&case.input]));
        let attempts = self.entries.iter().filter_map(|entry| entry.source.as_ref()?.path());
        attempts.chain(programs).chain(cases.map(|file| &**file))
    }

    /// Every program that it runs.
    pub fn targets(&self, engine: &Engine) -> Vec<Target> {
        let targets: IndexSet<_> =
            self.entries.iter().flat_map(|entry| entry.targets(engine)).collect();
        targets.into_iter().collect()
    }
}
