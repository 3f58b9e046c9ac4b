//! Finds the real compiler or interpreter behind a name on the PATH.
//!
//! Version managers put slow shims there, and keep the real thing in the home folder. The
//! language's `locate` command sees through them, once; the answer is cached.

use std::collections::BTreeMap;
use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::cache::{Cache, hash};
use super::command::{Placeholders, utf8};
use super::sources::Sources;
use super::uses::{Dependencies, Uses};
use super::{BuildError, Builder, Profile, Result};
use crate::config::Language;
use crate::process::Command;
use crate::system::{FileIdentity, HOST};
use crate::words::{self, tool_family, tool_of};

/// Its hash changes when any of the tools does, or any variable that they heed.
#[derive(Default, Hash)]
pub struct Toolchain {
    language: String,
    /// The first is the one that was located.
    tools: Vec<(String, PathBuf, Option<FileIdentity>)>,
    /// The parts of the installation that its programs need.
    runtime: Vec<PathBuf>,
    /// What the language's `reads` matches.
    pub shared: Vec<PathBuf>,
    environment: BTreeMap<String, String>,
    build_variables: BTreeMap<String, String>,
    /// The folders of the system and of the tools, unless the user works inside one.
    installations: Vec<PathBuf>,
}

impl Toolchain {
    pub fn for_sources(
        builder: &Builder,
        sources: &Sources,
        profile: Profile,
    ) -> Result<Toolchain> {
        let language = sources.language;
        let lines = [language.run.as_deref(), language.build_command(profile)];
        let names: Vec<String> = lines.into_iter().flatten().filter_map(tool_of).collect();
        Toolchain::find(builder, language, &names, &sources.folder)
    }

    /// The first of `names` is located, and the others are looked for beside it.
    pub fn find(
        builder: &Builder,
        language: &Language,
        names: &[String],
        folder: &Path,
    ) -> Result<Toolchain> {
        let root = builder.languages.root();
        let mut toolchain = Toolchain {
            language: language.name.clone(),
            build_variables: build_variables(language)?,
            installations: HOST.system_folders.iter().map(PathBuf::from).collect(),
            ..Toolchain::default()
        };
        for pattern in &language.reads {
            let (start, rest) = match pattern.strip_prefix("~/").zip(env::home_dir()) {
                Some((rest, home)) => (home, rest),
                None => (root.into(), pattern.as_str()),
            };
            let pattern = Path::new(&glob::Pattern::escape(&utf8(&start)?)).join(rest);
            toolchain.shared.extend(glob::glob(&utf8(&pattern)?)?.flatten());
        }
        for name in IndexSet::<&String>::from_iter(names) {
            // A path in judge.toml starts at its folder.
            let written = if words::is_path(name) && root.join(name).exists() {
                utf8(&root.join(name))?
            } else {
                name.clone()
            };
            let tool = match toolchain.tools.is_empty() {
                true => toolchain.locate(builder, language, &written, folder)?,
                false => toolchain.beside_the_compiler(&written)?,
            };
            toolchain.tools.push((name.clone(), tool.clone(), FileIdentity::of(&tool)));
        }
        toolchain.environment.extend(language.environment.clone());
        toolchain.installations.retain(|installation| !folder.starts_with(installation));
        Ok(toolchain)
    }

    /// Returns the real path of a tool, and takes in what it needs at run time.
    fn locate(
        &mut self,
        builder: &Builder,
        language: &Language,
        name: &str,
        folder: &Path,
    ) -> Result<PathBuf> {
        let (shim, lines) = self.first_that_works(builder, language, name, folder)?;
        let in_home = |home: PathBuf| home.join("bin").join(shim.file_name().unwrap_or_default());
        let located = lines
            .first()
            .map(PathBuf::from)
            .map(|path| if path.is_dir() { in_home(path) } else { path });
        let real = located.filter(|path| path.is_file()).unwrap_or(shim);
        for line in lines.iter().skip(1) {
            match line.split_once('=').filter(|_| !Path::new(line).is_absolute()) {
                Some((name, value)) => _ = self.environment.insert(name.into(), value.into()),
                None => self.runtime.push(line.into()),
            }
        }
        // Not the whole of the installation's folder, which may be the user's home.
        let bin = dunce::canonicalize(&real)?.parent().map(PathBuf::from).unwrap_or_default();
        if bin.ends_with("bin")
            && !self.installations.iter().any(|system| bin == system.join("bin"))
        {
            self.runtime.extend(["lib", "lib64", "conf"].map(|name| bin.with_file_name(name)));
            self.installations.extend(bin.parent().map(PathBuf::from));
        }
        Ok(real)
    }

    /// Tries each name that the tool may have on this system.
    fn first_that_works(
        &self,
        builder: &Builder,
        language: &Language,
        name: &str,
        folder: &Path,
    ) -> Result<(PathBuf, Vec<String>)> {
        let mut failure = None;
        for shim in HOST.names_for(name).into_iter().flat_map(|name| self.on_path(name)) {
            match self.ask_where(builder, language, &shim, folder) {
                Ok(lines) => return Ok((shim, lines)),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        // With none there, this says what is missing.
        failure.map_or_else(|| Ok((self.on_path(name)?, Vec::new())), Err)
    }

    /// What the `locate` command prints for the tool at `shim`, when run in `folder`.
    fn ask_where(
        &self,
        builder: &Builder,
        language: &Language,
        shim: &Path,
        folder: &Path,
    ) -> Result<Vec<String>> {
        let Some(line) = &language.locate else { return Ok(Vec::new()) };
        let ask = |_: &Path, uses: &mut Uses| {
            let mut values = Placeholders::default();
            values.set_paths("tool", &[shim])?;
            let mut words = values.expand(line);
            words[0] = utf8(&self.on_path(&words[0])?)?;
            let answer = builder.run_tool(Command { words, ..Command::default() }, folder)?;
            if !answer.succeeded {
                return Err(BuildError::NoTool {
                    fault: format!("{} does not work here", shim.display()),
                    cure: answer.said.lines().next().unwrap_or_default().into(),
                });
            }
            // Java can only be made to say it among its settings.
            let java_home =
                answer.said.lines().filter_map(|line| line.trim().strip_prefix("java.home = "));
            let lines: Vec<String> =
                java_home.chain(answer.stdout.lines()).map(String::from).collect();
            let real = lines.first().map(PathBuf::from).filter(|path| path.is_absolute());
            uses.consulted.extend(real.into_iter().chain([shim.into()]));
            for name in language.located_by.iter().flatten() {
                match (name.strip_prefix('$'), name.strip_prefix("~/")) {
                    (Some(variable), _) => _ = uses.variables.insert(variable.into()),
                    (_, Some(rest)) => {
                        uses.consulted.extend(env::home_dir().map(|home| home.join(rest)))
                    }
                    _ => uses.consulted.extend(folder.ancestors().map(|above| above.join(name))),
                }
            }
            uses.is_complete = true;
            Ok(lines)
        };
        let key = Cache::key(folder, shim, (line, &language.located_by));
        Ok(builder
            .cache
            .get_or_make(&key, builder.pool.cancel(), &mut Dependencies::default(), |_| false, ask)?
            .0)
    }

    fn on_path(&self, name: &str) -> Result<PathBuf> {
        let found = which::which(name).map_err(|_| match words::is_path(name) {
            true => BuildError::NoTool {
                fault: format!("{name} does not exist or is not executable"),
                cure: "check the path, and its permissions".into(),
            },
            false => BuildError::NoTool {
                fault: format!("{name} is not installed, or not on the PATH"),
                cure: format!("install it, or name another under [languages.{}]", self.language),
            },
        })?;
        if words::is_path(name) {
            check_script(&found)?;
        }
        Ok(std::path::absolute(found)?)
    }

    /// The tool of this name from the same installation as the first, or else from the PATH.
    pub fn beside_the_compiler(&self, name: &str) -> Result<PathBuf> {
        let file = name.to_owned() + env::consts::EXE_SUFFIX;
        let sibling = self.tools.first().map(|(_, first, _)| first.with_file_name(file));
        sibling
            .filter(|path| !words::is_path(name) && path.is_file())
            .map_or_else(|| self.on_path(name), Ok)
    }

    /// Leaves out what is particular to one workspace.
    pub fn digest_of_tools(&self) -> u64 {
        hash((&self.tools, &self.build_variables))
    }

    pub fn of_family(&self, family: &str) -> Option<&Path> {
        self.tools
            .iter()
            .find(|(name, ..)| tool_family(name) == family)
            .map(|(_, path, _)| path.as_path())
    }

    /// Whether a file came with the system or the tools, and so is not the user's own.
    pub fn is_installed(&self, path: &Path) -> bool {
        self.installations.iter().any(|installation| path.starts_with(installation))
    }

    /// A command that starts the real tool in place of its name, and may read what that needs.
    pub fn command(&self, mut words: Vec<String>) -> Result<Command> {
        let mut readable = [&self.runtime[..], &self.shared].concat();
        if let Some((_, tool, _)) = self.tools.iter().find(|(name, ..)| *name == words[0]) {
            words[0] = utf8(tool)?;
            readable.push(tool.clone());
        }
        Ok(Command { words, environment: self.environment.clone(), readable, ..Command::default() })
    }

    pub fn build_command(&self, words: Vec<String>) -> Result<Command> {
        let mut command = self.command(words)?;
        command.environment =
            self.build_variables.clone().into_iter().chain(command.environment).collect();
        Ok(command)
    }
}

/// A build runs in another folder, so the entries of a search path are made absolute.
fn build_variables(language: &Language) -> Result<BTreeMap<String, String>> {
    let patterns = language.build_variables.iter().flatten();
    let patterns: Vec<_> = patterns.flat_map(|pattern| glob::Pattern::new(pattern)).collect();
    let mut variables = BTreeMap::new();
    for (name, mut value) in env::vars_os().filter(|(_, value)| !value.is_empty()) {
        let name = name.to_string_lossy().into_owned();
        if patterns.iter().any(|pattern| pattern.matches(&name)) {
            if name.ends_with("PATH") {
                let here = env::current_dir()?;
                value = env::join_paths(env::split_paths(&value).map(|entry| here.join(entry)))?;
            }
            variables.insert(name, utf8(value.as_ref())?);
        }
    }
    Ok(variables)
}

/// The system would say of each of these that the script does not exist, or blame its code.
fn check_script(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let Some((line, _)) = start.split_once('\n') else { return Ok(()) };
    let interpreter = line.strip_prefix("#!").and_then(|rest| rest.split_whitespace().next());
    let (fault, cure) = match interpreter {
        None if line.starts_with("\u{feff}#!") => {
            ("follows a byte order mark".into(), "save it without one")
        }
        Some(_) if line.ends_with('\r') => ("ends in CRLF".into(), "save it with LF line ends"),
        Some(name) if !Path::new(name).exists() => {
            (format!("names {name}, which is not there"), "change that line")
        }
        _ => return Ok(()),
    };
    Err(BuildError::NoTool {
        fault: format!("the #! line of {} {fault}", path.display()),
        cure: cure.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_known_under_its_usual_names() {
        for (tool, family) in [
            ("/bin/x86_64-linux-gnu-g++-12", "g++"),
            ("clang++", "clang++"),
            ("python3.12", "python"),
            ("pypy3", "python"),
            ("py.EXE", "python"),
            ("./my-cc", "my-cc"),
        ] {
            assert_eq!(tool_family(tool), family);
        }
    }
}
