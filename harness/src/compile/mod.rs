//! From a source to a program that can be run. Solutions and jury programs take the same way.

mod apart;
mod bundle;
mod cache;
mod command;
mod languages;
mod launch;
mod mirror;
mod native;
pub mod shortcuts;
mod snapshot;
mod sources;
mod tool;
mod toolchain;
mod uses;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fmt};

pub use self::apart::Grader;
pub use self::bundle::Bundle;
use self::cache::{Cache, Lease};
use self::languages::{Artifact, Build, Family};
use self::launch::placeholders;

use self::shortcuts::Shortcuts;
pub use self::snapshot::Snapshot;

use self::toolchain::Toolchain;
pub use self::uses::Dependencies;
use crate::config::{Language, Languages, ProgramTable};
use crate::exec::Pool;
use crate::files;
use crate::process::Command;
use crate::system::HOST;
use crate::units::ByteSize;
use crate::words;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A file, or a folder that holds one program.
    Path(PathBuf),
    /// A command line that runs something already built.
    Command(String),
}

impl Source {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Source::Path(path) => Some(path),
            Source::Command(_) => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Source::Path(path) => words::portable(path).fmt(f),
            Source::Command(line) => line.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    /// As an online judge would build it.
    #[default]
    Optimised,
    /// The same, but in a form that tools such as valgrind can follow.
    Inspectable,
    /// With overflow checks or sanitizers.
    Debug,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub source: Source,
    pub profile: Profile,
    /// Virtual machines are told their memory on the command line.
    pub memory: ByteSize,
    /// The other solutions to its problem. A judge gets each alone, so it may use none of them.
    pub rivals: Vec<PathBuf>,
    pub grader: Option<Grader>,
    /// Whether it must do without the files around it, as a contestant's must.
    pub is_alone: bool,
}

#[derive(Default)]
pub struct Program {
    pub command: Command,
    /// For a program that is a folder, each file in it: its name there, and its path.
    pub members: Vec<(PathBuf, PathBuf)>,
    pub warnings: String,
    /// What a report should say of how it was built.
    pub note: Option<String>,
    artifact: Artifact,
    _lease: Option<Lease>,
}

impl Program {
    /// The option that it was built with, if the usual one drew errors.
    pub fn fallback(&self) -> Option<&str> {
        self.artifact.fallback.as_deref()
    }

    /// The crates that it takes from the language's list.
    pub fn listed_crates(&self) -> &[String] {
        &self.artifact.listed_crates
    }
}

#[derive(Clone, Debug)]
pub enum BuildError {
    /// The compiler's own message.
    Rejected(String),
    /// The program is of a kind that cannot be built here. The fault follows its name in a sentence.
    Unsupported { program: PathBuf, fault: &'static str, cure: &'static str },
    /// A tool is missing, or does not work.
    NoTool { fault: String, cure: String },
    /// Something that is not the program's fault.
    Failed(String),
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rejected(message) | Self::Failed(message) => f.write_str(message),
            Self::Unsupported { program, fault, cure } => {
                write!(f, "{} {fault}: {cure}", program.display())
            }
            Self::NoTool { fault, cure } => write!(f, "{fault}: {cure}"),
        }
    }
}

impl<Error: Into<anyhow::Error>> From<Error> for BuildError {
    fn from(error: Error) -> Self {
        BuildError::Failed(format!("{:#}", error.into()))
    }
}

type Result<T> = std::result::Result<T, BuildError>;

/// Filled by the first thread that asks for a target, while the others wait.
type Slot = OnceLock<Built>;
type Built = Arc<(Result<Arc<Program>>, Dependencies)>;

pub struct Builder {
    languages: Languages,
    cache: Cache,
    shortcuts: Shortcuts,
    pool: Arc<Pool>,
    /// By their real paths. A program that is a folder does not own the cases inside it.
    case_folders: Vec<PathBuf>,
    built: Mutex<HashMap<Target, Arc<Slot>>>,
}

impl Builder {
    pub fn new(
        languages: Languages,
        pool: Arc<Pool>,
        case_folders: Vec<PathBuf>,
    ) -> anyhow::Result<Builder> {
        let cache = Cache::for_user()?;
        Ok(Builder {
            languages,
            shortcuts: Shortcuts::new(cache.shared("shortcuts")),
            cache,
            pool,
            case_folders,
            built: Mutex::default(),
        })
    }

    /// Each target is built once, however many threads ask.
    pub fn build(&self, target: &Target) -> Result<Arc<Program>> {
        self.built(target).0.clone()
    }

    /// What the build of `target` looked at, whether or not it succeeded.
    pub fn dependencies_of(&self, target: &Target) -> Dependencies {
        self.built(target).1.clone()
    }

    /// The user's files behind all that has been built.
    pub fn files_used(&self) -> Vec<PathBuf> {
        self.built
            .lock()
            .unwrap()
            .values()
            .flat_map(|slot| slot.get())
            .flat_map(|built| built.1.files.clone())
            .collect()
    }

    /// The name of the language that a program is in, if this machine can build and run it.
    pub fn language_for(&self, path: &Path, table: &ProgramTable) -> Result<&str> {
        let sources = self.sources(path, table.clone())?;
        Toolchain::for_sources(self, &sources, Profile::Optimised)?;
        Ok(&sources.language.name)
    }

    /// What decides how programs are built and run, and is the same on every machine.
    pub fn hash_terms(&self, hasher: &mut impl Hasher) {
        (
            Vec::from_iter(self.languages.iter()),
            self.languages.program_tables(),
            self.pool.is_confining(),
        )
            .hash(hasher);
    }

    fn built(&self, target: &Target) -> Built {
        let slot = self.built.lock().unwrap().entry(target.clone()).or_default().clone();
        let built = slot.get_or_init(|| {
            let mut dependencies = Dependencies::default();
            let program = match &target.source {
                Source::Path(path) if target.grader.is_some() || target.is_alone => {
                    self.build_apart(path, target, &mut dependencies)
                }
                Source::Path(path) => self.build_path(
                    path,
                    self.languages.table_of_program(path),
                    target,
                    &mut dependencies,
                ),
                Source::Command(line) => self.wrap_command(line, &mut dependencies),
            };
            Arc::new((program.map(Arc::new), dependencies))
        });
        built.clone()
    }

    fn build_path(
        &self,
        path: &Path,
        table: ProgramTable,
        target: &Target,
        dependencies: &mut Dependencies,
    ) -> Result<Program> {
        let (sources, profile) = (&self.sources(path, table)?, target.profile);
        let toolchain = &Toolchain::for_sources(self, sources, profile)?;
        let rivals = || {
            let own = files::real_path(&sources.origin);
            let rivals = target.rivals.iter().map(|rival| files::real_path(rival));
            Vec::from_iter(
                rivals.filter(|rival| !rival.starts_with(&own) && !own.starts_with(rival)),
            )
        };
        // In Java a neighbour can be picked up by accident, so rivals are kept out of the build.
        let is_java = Family::of(sources.language, profile) == Family::Java;
        let hidden = &if is_java { rivals() } else { Vec::new() };

        let stack =
            native::stack_to_build(&HOST, target.memory).filter(|_| !sources.language.is_script());
        let variant = (profile, hidden.is_empty(), stack);
        let recipe =
            (sources, toolchain, hidden, self.languages.named("cargo"), self.languages.root());
        let key = Cache::key(&sources.origin, variant, recipe);
        let is_installed = |path: &Path| toolchain.is_installed(path);
        let built = self.cache.get_or_make(
            &key,
            self.pool.cancel(),
            dependencies,
            is_installed,
            |output, uses| {
                let (values, artifact) =
                    (placeholders(sources, output, Path::to_path_buf)?, Artifact::default());
                Build {
                    builder: self,
                    sources,
                    toolchain,
                    profile,
                    stack,
                    rivals: hidden,
                    output,
                    uses,
                    values,
                    artifact,
                    links: Vec::new(),
                }
                .run()
            },
        );
        let (artifact, lease) = built.map_err(|error| match error {
            BuildError::Rejected(_) if sources.is_utf16 && !is_java => BuildError::Rejected(
                format!("{} is saved as UTF-16: save it as UTF-8", path.display()),
            ),
            BuildError::Rejected(said) => BuildError::Rejected(with_short_paths(&said)),
            other => other,
        })?;

        if dependencies.files.len() > 1 {
            let rivals = rivals();
            let is_rival = |file: &&PathBuf| {
                rivals.iter().any(|rival| files::real_path(file).starts_with(rival))
            };
            if let Some(file) = dependencies.files.iter().find(is_rival) {
                return Err(BuildError::Rejected(with_short_paths(&format!(
                    "it uses {}, which is another solution, and a judge gets each alone: \
                     move what they share to a file of its own",
                    file.display()
                ))));
            }
        }
        let member =
            |path: &PathBuf| Some((path.strip_prefix(&sources.folder).ok()?.into(), path.clone()));
        Ok(Program {
            command: self.run_command(
                sources,
                toolchain,
                &artifact,
                lease.folder(),
                target.memory,
            )?,
            members: sources.members.iter().filter_map(member).collect(),
            warnings: with_short_paths(&artifact.warnings),
            note: None,
            artifact,
            _lease: Some(lease),
        })
    }
}

fn with_short_paths(message: &str) -> String {
    match env::current_dir().ok().filter(|here| here.parent().is_some()) {
        Some(here) => message.replace(&*here.join("").to_string_lossy(), ""),
        None => message.into(),
    }
}

impl Language {
    fn build_command(&self, profile: Profile) -> Option<&str> {
        let debug = self.debug_build.as_ref().filter(|_| profile == Profile::Debug);
        debug.or(self.build.as_ref()).map(String::as_str)
    }

    /// What judge.toml adds for its compiler or, if it is a script, for its interpreter.
    fn added_flags(&self, profile: Profile) -> String {
        let debug = self.debug_flags.iter().filter(|_| profile == Profile::Debug);
        Vec::from_iter(self.flags.iter().chain(debug).map(String::as_str)).join(" ")
    }

    /// Whether its sources are read when it runs.
    fn is_script(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.contains("{source") || run.contains("{folder}"))
    }
}
