//! From a source to a program that can be run. Solutions and jury programs take the same way.

mod cache;
mod cargo;
mod command;
mod compiler;
mod java;
mod sources;
mod toolchain;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use serde::{Deserialize, Serialize};

use self::cache::{Cache, Lease};
use self::command::Placeholders;
use self::sources::Sources;
use crate::config::{Language, Languages};
use crate::exec::{Command, Pool, Readable};
use crate::units::ByteSize;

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
            Source::Path(path) => path.display().fmt(f),
            Source::Command(line) => line.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    /// As an online judge would build it.
    #[default]
    Optimised,
    /// With overflow checks or sanitizers.
    Debug,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub source: Source,
    pub profile: Profile,
    /// Virtual machines are told their memory on the command line.
    pub memory: ByteSize,
}

pub struct Program {
    pub label: String,
    pub command: Command,
    /// The user's files that it is made from.
    pub sources: Vec<PathBuf>,
    _lease: Option<Lease>,
}

#[derive(Clone, Debug)]
pub enum BuildError {
    /// The compiler's own message.
    Rejected(String),
    /// The language is unknown, or its toolchain is not installed.
    Unsupported(String),
    /// Something that is not the program's fault.
    Failed(String),
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Rejected(message) | Self::Unsupported(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl<Error: Into<anyhow::Error>> From<Error> for BuildError {
    fn from(error: Error) -> Self {
        BuildError::Failed(format!("{:#}", error.into()))
    }
}

type Result<T> = std::result::Result<T, BuildError>;

/// What a finished build leaves in the cache, besides its files.
#[derive(Serialize, Deserialize)]
struct Artifact {
    class: String,
    sources: Vec<PathBuf>,
}

/// Filled by the first thread that asks for a target, while the others wait.
type Slot = OnceLock<Result<Arc<Program>>>;

pub struct Builder {
    languages: Languages,
    cache: Cache,
    pool: Arc<Pool>,
    built: Mutex<HashMap<Target, Arc<Slot>>>,
}

impl Builder {
    pub fn new(languages: Languages, pool: Arc<Pool>) -> anyhow::Result<Builder> {
        Ok(Builder { languages, cache: Cache::for_user()?, pool, built: Mutex::default() })
    }

    /// Each target is built once, however many threads ask.
    pub fn build(&self, target: &Target) -> Result<Arc<Program>> {
        let slot = self.built.lock().unwrap().entry(target.clone()).or_default().clone();
        let build = || match &target.source {
            Source::Path(path) => {
                self.build_sources(&Sources::find(path, &self.languages)?, target)
            }
            Source::Command(line) => self.wrap_command(line),
        };
        slot.get_or_init(|| build().map(Arc::new)).clone()
    }

    /// Whether this machine has what it takes to build and run the program at `path`.
    pub fn check_support(&self, path: &Path) -> Result<()> {
        let sources = Sources::find(path, &self.languages)?;
        self.toolchain(sources.language, Profile::Optimised, &sources.folder).map(drop)
    }

    /// The user's files behind every program built so far.
    pub fn sources_of(&self, source: &Source) -> Vec<PathBuf> {
        let built = self.built.lock().unwrap();
        let slots = built.iter().filter(|(target, _)| target.source == *source);
        slots
            .filter_map(|(_, slot)| slot.get()?.as_ref().ok())
            .flat_map(|program| program.sources.clone())
            .collect()
    }

    fn build_sources(&self, sources: &Sources, target: &Target) -> Result<Program> {
        let (language, profile) = (sources.language, target.profile);
        let toolchain = self.toolchain(language, profile, &sources.folder)?;
        let variables: Vec<_> = language.build_variables.iter().map(std::env::var_os).collect();
        let cargo = self.languages.named("cargo");
        let recipe = (language, cargo, &toolchain.identity, variables, sources.digest);
        let compile = |folder: &_| self.compile(sources, &toolchain, profile, folder);
        let (artifact, lease): (Artifact, _) =
            self.cache.get_or_make(&sources.main, profile, recipe, self.pool.cancel(), compile)?;

        let run = language.run.as_deref().unwrap_or("{binary}");
        let mut values = Placeholders::for_program(sources, lease.folder())?;
        values.set("class", artifact.class);
        values.set("heap-mib", (4 * target.memory.0 / ByteSize::mib(1).0).max(64).to_string());
        // The JVM takes no more than 1 GiB of stack.
        values.set("stack-kib", (target.memory.min(ByteSize::gib(1)).0 / 1024).to_string());
        let mut command = toolchain.command(values.expand(run), language)?;
        command.readable.push(Readable::Contents(lease.folder().into()));
        let mut own = artifact.sources;
        if run.contains("{source") || run.contains("{folder}") {
            own = sources.with_modules();
            command.readable.extend(own.iter().cloned().map(Readable::Contents));
            command.readable.push(Readable::Listing(sources.folder.clone()));
        }
        Ok(Program { label: target.source.to_string(), command, sources: own, _lease: Some(lease) })
    }
}

impl Language {
    fn build_command(&self, profile: Profile) -> Option<&str> {
        let debug = self.debug_build.as_ref().filter(|_| profile == Profile::Debug);
        debug.or(self.build.as_ref()).map(String::as_str)
    }
}
