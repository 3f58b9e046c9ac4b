//! What a command was asked to judge, and the problems and the plan that this comes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::scaffold;
use crate::catalog::generated::Look;
use crate::catalog::{self, CaseFilter, Neighbours, contest};
use crate::compile::{Profile, Source};
use crate::config::{Config, Overrides, Problem};
use crate::words;

use crate::judge::{Detail, Options};
use crate::results::{Purpose, Role};
use crate::schedule::{Entry, Plan, Suite};
use crate::text;

#[derive(Default)]
pub struct Request {
    /// By name. None means those that the attempts are for, or else all.
    pub problems: Vec<String>,
    pub filters: Vec<CaseFilter>,
    /// To judge in place of each problem's own programs.
    pub attempts: Vec<Source>,
    /// An attempt that is in no judge.toml, and has cases of its own.
    pub cases_of: Option<PathBuf>,
    pub overrides: Overrides,
    pub options: Options,
}

impl Request {
    /// Takes each name that is a file, and no problem, for an attempt. If judge.toml does not say
    /// whose it is, the cases near it are its own.
    pub fn with_files_as_attempts(mut self) -> Result<Request> {
        if self.problems.iter().any(|name| is_like_a_path(name) || Path::new(name).is_file()) {
            let config = Config::find_or_default()?;
            self.take_files(&config)?;
            let is_placed = self.attempts.is_empty()
                || self.names_its_cases()
                || self.overrides.keys.generator.is_some();
            if let Some(file) =
                self.attempts.last().filter(|_| !is_placed && !config.path().exists())
            {
                bail!(
                    "{file} has no cases: put 1.in and 1.out in a folder tests/ beside it, or give --cases DIR"
                );
            }
        }
        Ok(self)
    }

    /// For a command that checks no output, and so can do without the checker that the cases need.
    pub fn without_checker(mut self) -> Request {
        self.overrides.keys.compare = "tokens".parse().ok();
        self
    }

    fn names_its_cases(&self) -> bool {
        self.overrides.cases.is_some() || self.cases_of.is_some()
    }

    fn take_files(&mut self, config: &Config) -> Result<()> {
        for word in self.problems.iter().filter(|word| is_like_a_path(word)) {
            let path = Path::new(word);
            ensure!(
                path.is_file() || names_a_problem(word, config),
                match path.is_dir() {
                    true => format!("{word} is a folder: put --solution or --cases before it"),
                    false => format!("there is no file {word}"),
                }
            );
        }
        let is_file = |name: &mut String| is_file(name, config);
        let files = Vec::from_iter(self.problems.extract_if(.., is_file).map(PathBuf::from));
        self.attempts.extend(files.iter().cloned().map(Source::Path));
        let is_placed = !self.problems.is_empty() || self.overrides.cases.is_some();
        if files.is_empty()
            || is_placed
            || catalog::owner_of_attempts(config, &self.attempt_paths())?.is_some()
        {
            return Ok(());
        }
        let found = Neighbours::of(&files[0])?;
        for other in &files[1..] {
            let is_alike = Neighbours::of(other)?.listing == found.listing;
            ensure!(is_alike, "these files have different cases: judge them apart");
        }
        let has_one_problem = catalog::only_problem(config).is_some();
        if found.is_sure || !(found.listing.cases.is_empty() || has_one_problem) {
            self.cases_of = Some(files[0].clone());
        }
        Ok(())
    }

    /// The problem that the cases near `source` make, with what other tools state of it.
    fn problem_near(&self, source: &Path, config: &Config) -> Result<Problem> {
        let Neighbours { folder, table, needs, notes, has_optional_files, .. } =
            Neighbours::of(source)?;
        let keys = &self.overrides.keys;
        if let Some(program) = needs {
            ensure!(
                keys.compare.is_some() || keys.checker.is_some() || keys.interactor.is_some(),
                "the cases of {} need their {program}: give --{program} FILE, or --compare RULE to do without",
                source.display()
            );
        }
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        let mut problem = config.decide(&name, table, &self.overrides)?;
        problem.notes.extend(notes);
        Ok(Problem { cases: folder, cases_of: Some(source.into()), has_optional_files, ..problem })
    }

    /// judge.toml, which may be absent if the cases are elsewhere.
    pub fn config(&self) -> Result<Config> {
        if self.names_its_cases() { Config::find_or_default() } else { Config::require() }
    }

    pub fn problems(&self, config: &Config) -> Result<Vec<Problem>> {
        if let Some(source) = &self.cases_of {
            return Ok(vec![self.problem_near(source, config)?]);
        }
        let (overrides, paths) = (&self.overrides, self.attempt_paths());
        let problems = match (&overrides.cases, &self.problems[..], &self.attempts[..]) {
            (_, [name, ..], _) if is_file(name, config) => {
                bail!("{name} is a file, not a problem: judge it by `harness run {name}`")
            }
            (Some(_), [], []) => {
                bail!(
                    "--cases needs something to judge: name a problem, or give `run` a --solution FILE"
                )
            }
            (Some(folder), [], _) => vec![match catalog::owner_of_attempts(config, &paths)? {
                Some(name) => config.problem(name, overrides)?,
                None => config.unlisted_problem(&words::portable(folder), overrides)?,
            }],
            (None, [], [_, ..]) => match catalog::problem_of_attempts(config, &paths)? {
                Some(name) => vec![config.problem(name, overrides)?],
                None => bail!("{}, or give --cases DIR", which_problem(config)),
            },
            (_, words, _) => {
                let names =
                    Vec::from_iter(words.iter().flat_map(|word| contest::expand(word, config)));
                catalog::select_problems(config, &names, overrides)?
            }
        };
        ensure!(
            !problems.is_empty(),
            "nothing to judge: {} has no problems; start one with `harness new NAME`",
            config.path().display()
        );
        if let Some(folder) = &overrides.cases {
            ensure!(
                folder.is_dir(),
                "--cases {}: no such folder; --case picks by name",
                folder.display()
            );
            ensure!(
                problems.len() == 1,
                "--cases is for one problem, and {} are named",
                problems.len()
            );
        }
        Ok(problems)
    }

    /// With a generator or cases of its own, a hunt needs no problem and no judge.toml.
    pub fn problem_to_stress(&self) -> Result<(Config, Problem)> {
        let stands_alone =
            self.overrides.keys.generator.is_some() || self.overrides.cases.is_some();
        let config = Config::find_or_default()?;
        if let Some(source) = &self.cases_of {
            return self.problem_near(source, &config).map(|problem| (config, problem));
        }
        ensure!(
            stands_alone || config.path().exists(),
            "there is no judge.toml in this folder or above it: name a file that has cases, or give --generator FILE"
        );
        let name = match self.problems.first() {
            Some(name) => Some(name.as_str()),
            None => catalog::problem_of_attempts(&config, &self.attempt_paths())?,
        };
        let problem = match name {
            Some(name) if config.path().exists() => {
                config.problem(&contest::expand_to_one(name, &config)?, &self.overrides)
            }
            Some(name) => config.unlisted_problem(name, &self.overrides),
            None if stands_alone => {
                let cases = self.overrides.cases.clone().or(Some("stress-cases".into()));
                config.unlisted_problem("", &Overrides { cases, ..self.overrides.clone() })
            }
            None => bail!(which_problem(&config)),
        }?;
        Ok((config, problem))
    }

    /// The one problem or file that is named, and its program. A file need have no cases.
    pub fn one_solution(&mut self, config: &Config) -> Result<(Suite, Source)> {
        contest::expand_to_one(&self.problems[0], config)?;
        self.take_files(config)?;
        let is_alone = self.problems.is_empty()
            && !self.names_its_cases()
            && catalog::problem_of_attempts(config, &self.attempt_paths())?.is_none();
        let suite = if is_alone {
            ensure!(self.filters.is_empty(), "{} has no cases", self.attempts[0]);
            Suite::gather(vec![self.problem_near(self.attempt_paths()[0], config)?], &[])?.remove(0)
        } else {
            self.suites(config)?.remove(0)
        };
        let source =
            self.attempts.first().cloned().or(suite.problem.solution.clone().map(Source::Path));
        let source = source
            .with_context(|| format!("{} has no solution: name a file", suite.problem.name))?;
        Ok((suite, source))
    }

    pub fn attempt_paths(&self) -> Vec<&Path> {
        self.attempts.iter().filter_map(Source::path).collect()
    }

    pub fn suites(&self, config: &Config) -> Result<Vec<Suite>> {
        let suites = Suite::gather(self.problems(config)?, &self.filters)?;
        let is_idle = |filter: &&CaseFilter| {
            suites.iter().all(|suite| suite.select(std::slice::from_ref(filter)).is_empty())
        };
        if let Some(CaseFilter { text, .. }) = self.filters.iter().find(is_idle) {
            let names = suites.iter().flat_map(|suite| &suite.cases).map(|case| &*case.name);
            let groups =
                suites.iter().flat_map(|suite| &suite.problem.groups).map(|group| &*group.name);
            let names = Vec::from_iter(groups.chain(names));
            let by_its_end = names.iter().find(|name| name.ends_with(&format!("/{text}")));
            let cure = by_its_end.or_else(|| text::nearest(text, &names)).map_or_else(
                || format!("there are {}", text::some_of(names.iter())),
                |near| format!("did you mean {near}?"),
            );
            bail!("--case {text:?} matches no case: {cure}");
        }
        Ok(suites)
    }

    /// A plan to judge the attempts on each suite, or else what `usual` picks.
    pub fn plan(
        &self,
        config: &Config,
        purpose: Purpose,
        mut suites: Vec<Suite>,
        usual: fn(&Arc<Suite>) -> Vec<Entry>,
    ) -> Plan {
        let mut plan =
            Plan { purpose, has_records: true, notes: self.notes(config), ..Plan::default() };
        if purpose == Purpose::Run {
            plan.notes.extend(self.leave_out_templates(config, &mut suites));
        }
        for suite in suites.into_iter().filter(|suite| suite.is_wanted).map(Arc::new) {
            let problem = &suite.problem;
            let attempts = self
                .attempts
                .iter()
                .map(|source| Entry::new(&suite, source.clone(), Role::Solution));
            let entries = if self.attempts.is_empty() { usual(&suite) } else { attempts.collect() };
            if entries.is_empty() {
                plan.notes.push(format!(
                    "{} has no solution: give one with --solution FILE",
                    problem.name
                ));
            } else {
                plan.notes.extend(suite.notes().into_iter().chain(suite.faults(Look::Quick)));
            }
            plan.entries.extend(entries.into_iter().map(|entry| {
                Entry {
                    rerun: self.command_line(
                        "run",
                        problem,
                        entry
                            .source
                            .iter()
                            .flat_map(|source| Request::words_for(source, problem))
                            .collect(),
                    ),
                    company: self.attempts.clone(),
                    ..entry
                }
            }));
        }
        plan
    }

    /// Everything is shown of one case that was picked out.
    pub fn detail(&self, plan: &Plan, verbose: bool) -> Detail {
        let chosen: usize = plan.suites().map(|suite| suite.chosen.len()).sum();
        if verbose || (chosen == 1 && !self.filters.is_empty()) {
            Detail::Whole
        } else {
            Detail::Excerpts
        }
    }

    /// Keeps one that was asked for by its own name. Returns a note on them.
    fn leave_out_templates(&self, config: &Config, suites: &mut Vec<Suite>) -> Option<String> {
        let is_named =
            matches!(&self.problems[..], [word] if contest::expand(word, config).len() == 1);
        let languages = config.languages().ok().filter(|_| self.attempts.is_empty())?;
        let is_untouched = |suite: &Suite| {
            suite
                .problem
                .solution
                .as_ref()
                .is_some_and(|path| scaffold::is_untouched(config, &languages, path))
        };
        if is_named {
            let path =
                suites.first().filter(|suite| is_untouched(suite))?.problem.solution.as_ref()?;
            return Some(format!(
                "{} is still the template: to judge another file, name it or make it the `solution`",
                path.display()
            ));
        }
        let left_out = suites.extract_if(.., |suite| is_untouched(suite));
        let names = Vec::from_iter(left_out.map(|suite| suite.problem.name));
        (!names.is_empty())
            .then(|| format!("still the template, so not judged: {}", text::some_of(names.iter())))
    }

    /// What was given or found, and will have no effect.
    pub fn notes(&self, config: &Config) -> Vec<String> {
        let loose = self.overrides.cases.is_none().then(|| catalog::note_on_loose_cases(config));
        let is_built = self.attempts.iter().any(|source| source.path().is_none());
        let debug = (is_built && self.options.profile == Profile::Debug)
            .then(|| "--debug does nothing to a --command, which is built already".into());
        loose.flatten().into_iter().chain(debug).collect()
    }

    /// The words that choose `source`, where that is not the problem's own solution.
    pub fn words_for(source: &Source, problem: &Problem) -> Vec<String> {
        match source {
            Source::Path(path) if problem.solution.as_ref() == Some(path) => Vec::new(),
            Source::Path(_) if problem.cases_of.is_some() => vec![source.to_string()],
            Source::Path(_) => vec!["--solution".into(), source.to_string()],
            Source::Command(line) => vec!["--command".into(), line.clone()],
        }
    }

    /// The command that does `verb` to one problem on the same terms.
    pub fn command_line(&self, verb: &str, problem: &Problem, more: Vec<String>) -> String {
        let mut words = vec![verb.to_owned()];
        words.extend(problem.is_listed.then(|| problem.name.clone()).into_iter().chain(more));
        if let Some(folder) = &self.overrides.cases {
            words.extend(["--cases".into(), words::portable(folder)]);
        }
        // Each option has the name of its key.
        for (key, value) in toml::Table::try_from(&self.overrides.keys).unwrap_or_default() {
            words.push(format!("--{}", key.replace("references", "reference")));
            words.push(value.as_str().map_or_else(|| value.to_string(), String::from));
        }
        words.extend((self.options.profile == Profile::Debug).then(|| "--debug".into()));
        words.extend(self.options.unconfined.then(|| "--no-sandbox".into()));
        words::command_line(words)
    }
}

fn is_like_a_path(word: &str) -> bool {
    word.contains(['.', '/', '\\'])
}

fn names_a_problem(word: &str, config: &Config) -> bool {
    contest::expand(word, config).iter().any(|name| config.has_problem(name))
}

/// A problem of the same name wins.
fn is_file(word: &str, config: &Config) -> bool {
    Path::new(word).is_file() && !names_a_problem(word, config)
}

fn which_problem(config: &Config) -> String {
    let known = text::shortened(&config.problem_names().collect::<Vec<_>>().join(", "), 200);
    format!("which problem is this attempt for? Name one ({known})")
}
