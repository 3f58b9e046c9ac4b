//! A problem with every setting decided.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::recipe::BuildSettings;
use super::schema::{Defaults, ProblemTable, Protocol, Settings};
use super::{Batch, Group};
use crate::compare::Comparison;
use crate::description::Description;
use crate::process::{Limits, USUAL_STDERR};
use crate::system::HOST;
use crate::text;
use crate::units::ByteSize;
use crate::verdict::{Expectation, Points};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub name: String,
    /// Whether judge.toml has it, and not just the command line.
    pub is_listed: bool,
    /// The folder of judge.toml.
    pub root: PathBuf,
    pub cases: PathBuf,
    /// Unless the command line names another folder.
    pub has_own_cases: bool,
    /// The source whose nearby cases it has.
    pub cases_of: Option<PathBuf>,
    pub settings: Settings,
    /// Whether a solution may use stdin and stdout in place of its named files.
    pub has_optional_files: bool,
    pub judging: Judging,
    pub solution: Option<PathBuf>,
    pub references: Vec<PathBuf>,
    pub expect: Vec<(PathBuf, Expectation)>,
    pub validators: Vec<JuryProgram>,
    pub generator: Option<PathBuf>,
    /// What is built together with each solution and reference.
    pub grader: Vec<PathBuf>,
    pub description: Option<Arc<Description>>,
    pub groups: Vec<Group>,
    /// The recipes for its cases.
    pub batches: Vec<Batch>,
    /// Empty if it has no recipes.
    pub build_settings: BuildSettings,
    /// A file with the SHA-256 of what those should make.
    pub hashes: Option<PathBuf>,
    /// What a report should say of its settings, such as which have no effect.
    pub notes: Vec<String>,
}

/// What decides whether an output is right.
#[derive(Clone, Debug, PartialEq)]
pub enum Judging<Program = JuryProgram> {
    Compare(Comparison),
    Checker(Program),
    /// The checker, if there is one, reads what the interactor wrote.
    Dialogue {
        interactor: Program,
        checker: Option<Program>,
    },
}

/// A checker, an interactor or a validator, and how to call it.
#[derive(Clone, Debug, PartialEq)]
pub struct JuryProgram {
    pub path: PathBuf,
    pub arguments: Vec<String>,
    pub protocol: Protocol,
}

/// What a program does for its problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    Solution,
    Reference,
    /// A checker or an interactor.
    Judging,
    Validator,
    Generator,
    Grader,
}

impl Duty {
    /// Those that validate a case and give its answer.
    pub const JURY: [Duty; 3] = [Duty::Validator, Duty::Reference, Duty::Judging];
}

impl<Program> Judging<Program> {
    /// The interactor, and then the checker.
    pub fn members(&self) -> impl Iterator<Item = &Program> + Clone {
        self.interactor().into_iter().chain(self.checker())
    }

    pub fn try_map<'a, Built, Error>(
        &'a self,
        build: impl Fn(&'a Program) -> Result<Built, Error>,
    ) -> Result<Judging<Built>, Error> {
        Ok(match self {
            Judging::Compare(rule) => Judging::Compare(*rule),
            Judging::Checker(checker) => Judging::Checker(build(checker)?),
            Judging::Dialogue { interactor, checker } => Judging::Dialogue {
                interactor: build(interactor)?,
                checker: checker.as_ref().map(build).transpose()?,
            },
        })
    }

    pub fn checker(&self) -> Option<&Program> {
        match self {
            Judging::Compare(_) => None,
            Judging::Checker(checker) => Some(checker),
            Judging::Dialogue { checker, .. } => checker.as_ref(),
        }
    }

    pub fn interactor(&self) -> Option<&Program> {
        if let Judging::Dialogue { interactor, .. } = self { Some(interactor) } else { None }
    }

    /// An interactor with no checker after it gives the verdict by itself.
    pub fn checks_output(&self) -> bool {
        !matches!(self, Judging::Dialogue { checker: None, .. })
    }
}

impl Problem {
    /// Fails for keys that contradict each other.
    pub(super) fn new(
        name: &str,
        cases: PathBuf,
        table: ProblemTable,
        defaults: &Defaults,
    ) -> Result<Problem, String> {
        let (settings, notes) = (table.settings(defaults), unused_keys(name, &table));
        let protocol = table.protocol.unwrap_or_else(|| usual_protocol(&table));
        let called_with = |arguments: Option<Vec<String>>| {
            move |path| JuryProgram {
                path,
                arguments: arguments.clone().unwrap_or_default(),
                protocol,
            }
        };
        let judge = called_with(table.checker_args);
        let judging = match (table.interactor.map(&judge), table.checker.map(&judge)) {
            (None, None) => Judging::Compare(settings.compare),
            (None, Some(checker)) => Judging::Checker(checker),
            (Some(_), Some(_)) if protocol != Protocol::Testlib => {
                return Err("only a testlib interactor leaves something for a checker to read: \
                            remove the checker, or use the testlib protocol"
                    .into());
            }
            (Some(_), _) if protocol == Protocol::Cms => {
                return Err(
                    "the CMS protocol is for a checker: remove the interactor, or use another"
                        .into(),
                );
            }
            (Some(interactor), checker) => Judging::Dialogue { interactor, checker },
        };
        let (input, output) = (&settings.input_file, &settings.output_file);
        if judging.interactor().is_some() && (input.is_some() || output.is_some()) {
            return Err(
                "a dialogue is on stdin and stdout: remove `input-file` and `output-file`".into()
            );
        } else if input.is_some() && input == output {
            return Err(
                "`input-file` and `output-file` are one file: give each its own name".into()
            );
        }
        match (settings.objective, &judging) {
            (Some(_), Judging::Compare(_)) => {
                return Err(
                    "an `objective` needs a `checker` or an `interactor` to give the scores".into(),
                );
            }
            (Some(_), _) if protocol == Protocol::Cms || settings.checker_scale.is_some() => {
                return Err("an `objective` takes points, and not the shares that `checker-scale` or the CMS protocol give".into());
            }
            _ => {}
        }
        let can_hand_on = protocol == Protocol::Kattis && !matches!(judging, Judging::Compare(_));
        if settings.passes.is_some_and(|most| most.get() > 1) && !can_hand_on {
            return Err("`passes` needs a checker or an interactor with `protocol = \"kattis\"`, to write each next input".into());
        }
        if settings.checker_scale == Some(Points::NONE) {
            return Err("`checker-scale` is what earns a case in full, so it cannot be 0".into());
        }
        let validators = table.validator.unwrap_or_default().0.into_iter();
        Ok(Problem {
            name: name.into(),
            is_listed: false,
            root: PathBuf::new(),
            cases,
            has_own_cases: true,
            cases_of: table.solution.clone().filter(|_| settings.nearby_cases == Some(true)),
            has_optional_files: false,
            settings,
            judging,
            solution: table.solution,
            references: table.references.unwrap_or_default().0,
            expect: table.expect.into_iter().flatten().collect(),
            validators: validators.map(called_with(table.validator_args)).collect(),
            generator: table.generator,
            grader: table.grader.unwrap_or_default().0,
            description: None,
            groups: Vec::new(),
            batches: Vec::new(),
            build_settings: BuildSettings::default(),
            hashes: table.hashes,
            notes,
        })
    }

    pub fn has_points(&self) -> bool {
        self.settings.objective.is_none() && self.groups.iter().any(|group| group.points.is_some())
    }

    pub fn has_scores(&self) -> bool {
        self.has_points() || self.settings.objective.is_some()
    }

    /// Where it does not, a checker is given an empty answer for a case that has none.
    pub fn needs_answers(&self) -> bool {
        let has_a_scorer =
            self.judging.checker().is_some_and(|checker| checker.protocol == Protocol::Atcoder);
        self.judging.checks_output()
            && self.settings.objective.is_none()
            && !has_a_scorer
            && self.passes() == 1
    }

    /// The most times that a solution is run on one case.
    pub fn passes(&self) -> u16 {
        self.settings.passes.map_or(1, NonZero::get)
    }

    pub fn limits(&self) -> Limits {
        let Settings { time_limit, memory_limit, output_limit, .. } = self.settings;
        Limits {
            cpu: time_limit.0,
            idle: time_limit.0 + Duration::from_secs(1),
            memory: memory_limit,
            stack: memory_limit,
            output: output_limit,
            stderr: USUAL_STDERR,
            tasks: 256,
        }
    }

    /// For references, checkers, interactors, validators and generators.
    pub fn jury_limits(&self) -> Limits {
        let own = self.limits();
        let (cpu, memory) =
            (own.cpu.max(self.settings.jury_time_limit.0), own.memory.max(ByteSize::gib(2)));
        let output = own.output.max(ByteSize::gib(1));
        Limits { cpu, idle: cpu, memory, stack: memory, output, ..own }
    }

    /// The program that gives a case its answer, if cases need one.
    pub fn answering_reference(&self) -> Option<&PathBuf> {
        self.references.first().filter(|_| self.needs_answers())
    }

    /// Whether case files are used byte for byte, with no tidying of line ends or encodings.
    pub fn keeps_raw_files(&self) -> bool {
        let is_exact = matches!(self.judging, Judging::Compare(rule) if rule.minds_every_space());
        self.settings.raw_files.unwrap_or(is_exact)
    }

    pub fn programs(&self) -> impl Iterator<Item = (Duty, &Path)> + Clone {
        let solutions = self.solution.iter().chain(self.expect.iter().map(|(path, _)| path));
        (solutions.map(|path| (Duty::Solution, path)))
            .chain(self.references.iter().map(|path| (Duty::Reference, path)))
            .chain(self.judging.members().map(|judge| (Duty::Judging, &judge.path)))
            .chain(self.validators.iter().map(|validator| (Duty::Validator, &validator.path)))
            .chain(self.generator.iter().map(|path| (Duty::Generator, path)))
            .chain(self.grader.iter().map(|path| (Duty::Grader, path)))
            .map(|(duty, path)| (duty, path.as_path()))
            .chain(
                self.batches
                    .iter()
                    .filter_map(|batch| Some((Duty::Generator, batch.recipe.program()?))),
            )
    }

    /// How the interactor, the checker and the validators are called.
    pub fn jury_calls(&self) -> Vec<(&Vec<String>, Protocol)> {
        let members = self.judging.members().chain(&self.validators);
        members.map(|member| (&member.arguments, member.protocol)).collect()
    }

    pub fn programs_for(&self, duties: &[Duty]) -> impl Iterator<Item = &Path> + Clone {
        self.programs().filter(|(duty, _)| duties.contains(duty)).map(|(_, path)| path)
    }
}

/// AtCoder's scorers and testers are known by the line that they print.
fn usual_protocol(table: &ProblemTable) -> Protocol {
    let scorer =
        table.checker.as_ref().or(table.interactor.as_ref()).filter(|_| table.objective.is_some());
    let code = scorer.map(|path| text::code_in(path)).unwrap_or_default();
    if code.contains("Score =") && !code.contains("testlib") {
        Protocol::Atcoder
    } else {
        Protocol::Testlib
    }
}

fn unused_keys(name: &str, table: &ProblemTable) -> Vec<String> {
    let has_judge = table.checker.is_some() || table.interactor.is_some();
    let has_validator = table.validator.as_ref().is_some_and(|paths| !paths.0.is_empty());
    let groups = || table.groups.iter().flat_map(|groups| groups.values());
    let has_checker_args =
        table.checker_args.is_some() || groups().any(|group| group.checker_args.is_some());
    let has_validator_args =
        table.validator_args.is_some() || groups().any(|group| group.validator_args.is_some());
    let rules = [
        (
            table.nearby_cases == Some(true) && table.solution.is_none(),
            "nearby-cases",
            "it has no solution",
        ),
        (
            (table.compare.is_some() || groups().any(|group| group.compare.is_some())) && has_judge,
            "compare",
            "its checker or interactor decides",
        ),
        (has_checker_args && !has_judge, "checker-args", "it has no checker"),
        (table.checker_scale.is_some() && !has_judge, "checker-scale", "it has no checker"),
        (table.hashes.is_some() && table.generate.is_none(), "hashes", "it has no recipes"),
        (has_validator_args && !has_validator, "validator-args", "it has no validator"),
        (
            table.protocol.is_some() && !has_judge && !has_validator,
            "protocol",
            "it has no program to call",
        ),
    ];
    let unused = rules.into_iter().filter(|(is_unused, ..)| *is_unused);
    unused.map(|(_, key, reason)| format!("{name} does not use `{key}`, since {reason}")).collect()
}

/// A problem's name is also the name of its folder, and an argument in commands.
pub fn check_name(name: &str) -> Result<(), String> {
    let odd = name.contains(|symbol: char| symbol.is_control() || "/\\".contains(symbol));
    if name.is_empty() || name.len() > 200 || name.starts_with(['.', '-']) || odd {
        return Err(format!(
            "{name:?} cannot be a name: use up to 200 bytes, with no slash and no . or - first"
        ));
    }
    if !(HOST.can_name_a_file)(name) {
        return Err(format!("{name:?} cannot name a file on this system: choose another name"));
    }
    Ok(())
}
