//! Builds a program, and finds out by its language's own means which files make it.

pub mod c;
mod cargo;
mod crates;
mod csharp;
mod go;
pub mod java;
mod javascript;
pub mod makefile;
mod python;
mod rust;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::command::{Placeholders, named_paths};
use super::launch::binary_in;
use super::mirror::Mirror;
use super::sources::Sources;
use super::tool::ToolOutput;
use super::toolchain::Toolchain;
use super::uses::Uses;
use super::{BuildError, Builder, Profile, Result, native};
use crate::config::{Language, ProgramTable};
use crate::process::Command;
use crate::system::{HOST, Stack};
use crate::units::ByteSize;
use crate::words::{tool_family, tool_of};

/// Goes by the tools that a language's commands start, so it holds for a user's own row too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    C,
    Rust,
    Java,
    Python,
    JavaScript,
    Go,
    CSharp,
    Other,
}

impl Family {
    pub fn of(language: &Language, profile: Profile) -> Family {
        let family = |line: Option<&str>| line.and_then(tool_of).map(|tool| tool_family(&tool));
        let build = language.build_command(profile);
        let (compiler, runner) = (family(build), family(language.run.as_deref()));
        let is_run_by = |tool| {
            language.is_script() && [&compiler, &runner].contains(&&Some(String::from(tool)))
        };
        match compiler.as_deref() {
            Some("gcc" | "g++" | "cc" | "c++" | "clang" | "clang++") => Family::C,
            Some("rustc") => Family::Rust,
            Some("javac") => Family::Java,
            Some("go") => Family::Go,
            _ if build.is_some_and(|line| line.contains("{csc}")) => Family::CSharp,
            _ if build.is_some_and(|line| line.contains("{class-source}")) => Family::Java,
            _ if is_run_by("python") => Family::Python,
            _ if is_run_by("node") => Family::JavaScript,
            _ => Family::Other,
        }
    }
}

/// What a build leaves in the cache, besides its files.
#[derive(Default, Serialize, Deserialize)]
pub struct Artifact {
    pub warnings: String,
    pub fallback: Option<String>,
    /// The class that Java starts.
    pub class: String,
    /// Another name for the copy of a script's main file.
    pub main_copy: Option<PathBuf>,
    /// Files that it opens by their own paths, such as shared libraries.
    pub read_in_place: Vec<PathBuf>,
    /// For its interpreter, ahead of all others.
    pub runner_flags: Vec<String>,
    /// Variables that list the folders in which a script's modules are.
    pub search_paths: BTreeMap<String, Vec<PathBuf>>,
    /// Where a C compiler looks for headers, in its order.
    pub header_folders: Vec<PathBuf>,
    /// The Rust libraries on the user's own disk that it was built with.
    pub own_crates: Vec<Crate>,
    /// Those of the language's `crates` that it names.
    pub listed_crates: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Crate {
    pub name: String,
    pub root: PathBuf,
    pub features: Vec<String>,
}

/// One build, under way.
pub struct Build<'a> {
    pub builder: &'a Builder,
    pub sources: &'a Sources<'a>,
    pub toolchain: &'a Toolchain,
    pub profile: Profile,
    /// Where it is the build that gives a program its stack.
    pub stack: Option<ByteSize>,
    /// Other solutions, by their real paths.
    pub rivals: &'a [PathBuf],
    /// The folder that it goes into.
    pub output: &'a Path,
    pub uses: &'a mut Uses,
    pub values: Placeholders,
    pub artifact: Artifact,
    /// Links for the copy of a script to have too, and where they really lead.
    pub links: Vec<(PathBuf, PathBuf)>,
}

impl Build<'_> {
    pub fn run(mut self) -> Result<Artifact> {
        let Sources { language, main, members, .. } = self.sources;
        self.uses.files.extend(members.iter().chain([main]).cloned());
        self.uses
            .consulted
            .extend(self.toolchain.shared.iter().filter(|path| path.is_file()).cloned());
        let family = Family::of(language, self.profile);
        self.refuse_unused_settings(family)?;
        match family {
            Family::C => c::build(&mut self),
            Family::Rust => rust::build(&mut self),
            Family::Java => java::build(&mut self),
            Family::Python => python::build(&mut self),
            Family::JavaScript => javascript::build(&mut self),
            Family::Go => go::build(&mut self),
            Family::CSharp => csharp::build(&mut self),
            Family::Other => self.build_in_another_language(),
        }?;
        let binary = binary_in(self.output);
        if let Some(size) = self.stack.filter(|_| HOST.stack == Stack::InHeader && binary.is_file())
        {
            native::reserve_stack(
                fs_err::File::options().read(true).write(true).open(binary)?,
                size,
            )?;
        }
        if !self.is_compiled() {
            let flags = self.values.expand(&language.added_flags(self.profile));
            self.artifact.runner_flags.extend(flags);
        }
        if language.is_script() {
            let (mirror, main_copy) =
                (Mirror::in_build(self.output), self.artifact.main_copy.as_ref());
            self.toolchain.shared.iter().try_for_each(|path| mirror.link(path, path))?;
            for file in
                self.uses.files.iter().filter(|file| file.is_file() && !self.builder.is_case(file))
            {
                mirror.copy(file, main_copy.filter(|_| file == main).unwrap_or(file))?;
            }
            for (link, real) in &self.links {
                mirror.link(&mirror.path_of(real), link)?;
            }
        }
        Ok(self.artifact)
    }

    fn refuse_unused_settings(&self, family: Family) -> Result<()> {
        let Sources { language, origin, members, table, .. } = self.sources;
        let takes_libraries = !matches!(family, Family::Go | Family::CSharp | Family::Other);
        let fault = match table {
            _ if !takes_libraries && !language.libraries.is_empty() => {
                "is in a language that cannot use `libraries`"
            }
            _ if language.libraries.iter().any(|path| !path.is_dir()) => {
                "has `libraries` that are not folders"
            }
            ProgramTable { flags: Some(_), .. } if !self.is_compiled() => {
                "is not compiled, so `flags` would do nothing"
            }
            ProgramTable { entry: Some(_), .. } if members.is_empty() && family != Family::Java => {
                "is one file, so `entry` would do nothing"
            }
            _ => return Ok(()),
        };
        Err(BuildError::Unsupported {
            program: origin.clone(),
            fault,
            cure: "remove that key from judge.toml",
        })
    }

    /// Only the compiler can say what it read, in the file `{deps}`.
    fn build_in_another_language(&mut self) -> Result<()> {
        let Some(command) = self.command(None)? else {
            self.uses.is_complete = true;
            return Ok(());
        };
        self.compile(command)?;
        let (folder, listed) = (self.working_folder(), self.listed_files());
        // One list may have replaced another.
        let is_whole = self.sources.units.iter().all(|unit| listed.contains(unit));
        self.uses.is_complete = is_whole || self.sources.language.self_contained == Some(true);
        // Where the compiler looks is not known, so any of these folders may come before another.
        let places = listed.iter().flat_map(|file| file.parent()).chain([&*folder]);
        let mut places: Vec<PathBuf> =
            places.map(PathBuf::from).chain(self.named_folders()).collect();
        places.sort_unstable();
        places.dedup();
        let names = names_below(&places, &listed);
        self.consult_each(&places, &names);
        self.uses.files.extend(listed);
        Ok(())
    }

    fn is_compiled(&self) -> bool {
        let language = self.sources.language;
        language.build.is_some()
            && !matches!(Family::of(language, self.profile), Family::Python | Family::JavaScript)
    }

    fn words(&self) -> Vec<String> {
        let line = self.sources.language.build_command(self.profile);
        let mut words = line.map(|line| self.values.expand(line)).unwrap_or_default();
        words.extend(self.added_words());
        words
    }

    /// What judge.toml adds to the command, for the language and then for this program.
    fn added_words(&self) -> Vec<String> {
        let Sources { language, table, .. } = self.sources;
        let shared = self.is_compiled().then(|| language.added_flags(self.profile));
        shared.iter().chain(&table.flags).flat_map(|flags| self.values.expand(flags)).collect()
    }

    /// The folder of judge.toml, if the command has a path that starts there. Otherwise the
    /// source's, from which some tools look for their project file.
    pub fn working_folder(&self) -> PathBuf {
        let (words, root) = (self.words(), self.builder.languages.root());
        let starts_at_root =
            named_paths(&words, root).iter().any(|(_, path)| Path::new(path).is_relative());
        if starts_at_root { root.into() } else { self.sources.folder.clone() }
    }

    fn named(&self) -> Vec<PathBuf> {
        let (words, folder) = (self.words(), self.working_folder());
        let paths = named_paths(&words, &folder).into_iter().map(|(_, path)| folder.join(path));
        paths.filter(|path| !path.starts_with(self.output)).collect()
    }

    fn named_folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        self.named().into_iter().filter(|path| path.is_dir())
    }

    /// The build command, if there is one. `debug_flags` make a debug build of the usual one.
    fn command(&mut self, debug_flags: Option<&str>) -> Result<Option<Command>> {
        let language = self.sources.language;
        if language.build_command(self.profile).is_none() {
            return Ok(None);
        }
        let mut words = self.words();
        if self.profile == Profile::Debug && language.debug_build.is_none() {
            match debug_flags {
                // The user's own come later, and so win.
                Some(flags) => {
                    let added = self.added_words().len();
                    let end = words.len() - added;
                    words.splice(end..end, flags.split_whitespace().map(String::from));
                }
                None if Family::of(language, self.profile) != Family::Other
                    || language.debug_flags.is_some() => {}
                None => return Err(no_debug_build(language)),
            }
        }
        self.uses.consulted.extend(self.named().into_iter().filter(|path| path.is_file()));
        if let family @ (Family::C | Family::Rust) = Family::of(language, self.profile) {
            self.suit_to_the_system(&mut words, family);
        }
        self.toolchain.build_command(words).map(Some)
    }

    fn suit_to_the_system(&self, words: &mut Vec<String>, family: Family) {
        native::adapt(words, &HOST, family, self.stack);
        if self.profile == Profile::Inspectable {
            native::make_inspectable(words);
        }
    }

    fn compile(&mut self, command: Command) -> Result<()> {
        let retries = self.sources.language.retry.as_deref().unwrap_or_default();
        let output = self.builder.run_compiler(command, retries, &self.working_folder())?;
        self.conclude(output)
    }

    fn conclude(
        &mut self,
        ToolOutput { succeeded, said, was_stopped, fallback, .. }: ToolOutput,
    ) -> Result<()> {
        if !succeeded && !was_stopped && self.blames_the_set_up(&said) {
            return Err(BuildError::Failed(said));
        }
        if !succeeded {
            return Err(BuildError::Rejected(said));
        }
        (self.artifact.warnings, self.artifact.fallback) = (said, fallback);
        Ok(())
    }

    /// These compilers name the source that they reject, unless a symbol is missing at the link.
    fn blames_the_set_up(&self, said: &str) -> bool {
        let names_a_source = self
            .uses
            .files
            .iter()
            .flat_map(|file| file.extension())
            .any(|kind| said.contains(&format!(".{}", kind.display())));
        let is_about_code = names_a_source
            || [
                "ndefined",
                "multiple definition",
                "duplicate symbol",
                "relocation",
                "could not compile",
                "main is undeclared",
                "error CS",
            ]
            .iter()
            .any(|words| said.contains(words));
        let is_known = matches!(
            Family::of(self.sources.language, self.profile),
            Family::C | Family::Rust | Family::Java | Family::Go | Family::CSharp
        );
        is_known
            && (!is_about_code || said.lines().any(|line| line.ends_with(": Permission denied")))
    }

    fn list_path(&self) -> PathBuf {
        self.output.join("program.d")
    }

    /// What the compiler wrote to `{deps}`.
    fn listed_files(&self) -> Vec<PathBuf> {
        let rules = fs_err::read_to_string(self.list_path()).unwrap_or_default();
        makefile::prerequisites(&rules, &self.working_folder())
    }

    fn consult_each(&mut self, folders: &[PathBuf], names: &[PathBuf]) {
        let paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        self.uses.consulted.extend(paths);
    }
}

/// Each path by which one of `files` could have been found in one of `folders`.
fn names_below(folders: &[PathBuf], files: &[PathBuf]) -> Vec<PathBuf> {
    let names =
        files.iter().flat_map(|file| folders.iter().flat_map(|folder| file.strip_prefix(folder)));
    names.map(PathBuf::from).collect()
}

fn no_debug_build(language: &Language) -> BuildError {
    BuildError::NoTool {
        fault: format!("there is no way to build {} with --debug", language.name),
        cure: format!("set `debug-build` under [languages.{}]", language.name),
    }
}
