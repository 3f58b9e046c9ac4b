//! Finds the real compiler or interpreter behind a name on the PATH.
//!
//! Version managers put slow shims there, and keep the real thing in the home folder. The
//! language's `locate` command sees through them, once; the answer is cached.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use super::command::{Placeholders, utf8};
use super::{BuildError, Builder, Profile, Result};
use crate::config::Language;
use crate::exec::{Command, FileIdentity, Readable};
use crate::text;

/// The program that a command line starts, unless the build makes it.
pub fn tool_of(line: &str) -> Option<String> {
    shlex::Shlex::new(line).next().filter(|word| !word.contains('{'))
}

#[derive(Default)]
pub struct Toolchain {
    tools: BTreeMap<String, PathBuf>,
    readable: Vec<PathBuf>,
    environment: BTreeMap<String, String>,
    /// Changes when any of the tools does.
    pub identity: Vec<(PathBuf, Option<FileIdentity>)>,
}

impl Builder {
    pub(super) fn toolchain(
        &self,
        language: &Language,
        profile: Profile,
        folder: &Path,
    ) -> Result<Toolchain> {
        let lines = [language.run.as_deref(), language.build_command(profile)];
        let names: Vec<String> = lines.into_iter().flatten().filter_map(tool_of).collect();
        Toolchain::find(self, language, &names, folder)
    }

    /// What the `locate` command prints for the tool at `shim`, when run in `folder`.
    fn locate(&self, language: &Language, shim: &Path, folder: &Path) -> Result<Vec<String>> {
        let Some(line) = &language.locate else { return Ok(Vec::new()) };
        let variables = language.located_by.iter().filter_map(|name| name.strip_prefix('$'));
        let recipe = (line, variables.map(env::var_os).collect::<Vec<_>>());
        let ask = |_: &Path| {
            let mut values = Placeholders::default();
            values.set("tool", utf8(shim)?);
            let mut words = values.expand(line);
            words[0] = utf8(&on_path(&words[0], language)?)?;
            let printed = self.run_tool(Command { words, ..Command::default() }, folder)?.map_err(
                |said| {
                    let said = said.lines().next().unwrap_or_default();
                    BuildError::Unsupported(format!(
                        "{} does not work here: {said}",
                        shim.display()
                    ))
                },
            )?;
            let lines: Vec<String> = text::from_bytes(&printed).lines().map(String::from).collect();
            let mut inputs = version_files(language, folder);
            inputs.push(shim.into());
            inputs.extend(lines.first().map(PathBuf::from));
            Ok((lines, inputs))
        };
        Ok(self.cache.get_or_make(folder, shim, recipe, self.pool.cancel(), ask)?.0)
    }
}

/// The files by which a version manager chooses, whether they exist or not.
fn version_files(language: &Language, folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for name in language.located_by.iter().filter(|name| !name.starts_with('$')) {
        match name.strip_prefix("~/") {
            Some(rest) => paths.extend(env::home_dir().map(|home| home.join(rest))),
            None => paths.extend(folder.ancestors().map(|above| above.join(name))),
        }
    }
    paths
}

pub fn on_path(name: &str, language: &Language) -> Result<PathBuf> {
    let found = which::which(name).map_err(|_| {
        BuildError::Unsupported(if name.contains('/') {
            format!("{name} does not exist or is not executable")
        } else {
            let table = &language.name;
            format!(
                "{name} is not installed, or not on the PATH: install it, \
                 or name another under [languages.{table}]"
            )
        })
    });
    Ok(std::path::absolute(found?)?)
}

impl Toolchain {
    /// The first of `names` is located, and the others are looked for beside it.
    pub fn find(
        builder: &Builder,
        language: &Language,
        names: &[String],
        folder: &Path,
    ) -> Result<Toolchain> {
        let mut toolchain = Toolchain::default();
        let Some(first) = names.first() else { return Ok(toolchain) };
        let shim = on_path(first, language)?;
        let lines = builder.locate(language, &shim, folder)?;
        let located = lines.first().map(PathBuf::from);
        let located = located.map(|path| {
            if path.is_dir() {
                path.join("bin").join(shim.file_name().unwrap_or_default())
            } else {
                path
            }
        });
        let real = located.filter(|path| path.is_file()).unwrap_or(shim);
        for line in lines.iter().skip(1) {
            match line.split_once('=').filter(|_| !line.starts_with('/')) {
                Some((name, value)) => {
                    drop(toolchain.environment.insert(name.into(), value.into()))
                }
                None => toolchain.readable.push(line.into()),
            }
        }

        // Not the whole of the installation's folder, which may be the user's home.
        if let Some(bin) = real
            .canonicalize()?
            .parent()
            .filter(|bin| bin.ends_with("bin") && *bin != Path::new("/usr/bin"))
        {
            toolchain
                .readable
                .extend(["lib", "lib64", "conf"].map(|name| bin.with_file_name(name)));
        }
        toolchain.tools.insert(first.clone(), real.clone());
        for name in &names[1..] {
            if !toolchain.tools.contains_key(name) {
                toolchain.tools.insert(name.clone(), beside(&real, name, language)?);
            }
        }
        let identify = |tool: &PathBuf| (tool.clone(), FileIdentity::of(tool));
        toolchain.identity = toolchain.tools.values().map(identify).collect();
        Ok(toolchain)
    }

    pub fn path_of(&self, name: &str) -> Option<&Path> {
        self.tools.get(name).map(PathBuf::as_path)
    }

    /// A command that starts the real tool in place of its name, and may read what that needs.
    pub fn command(&self, mut words: Vec<String>, language: &Language) -> Result<Command> {
        let mut readable = self.readable.clone();
        if let Some(tool) = self.path_of(&words[0]) {
            words[0] = utf8(tool)?;
            readable.push(tool.into());
        }
        for pattern in &language.reads {
            let home = pattern.strip_prefix("~/").zip(env::home_dir());
            let pattern =
                home.map_or(Ok(pattern.clone()), |(rest, home)| utf8(&home.join(rest)))?;
            readable.extend(glob::glob(&pattern)?.flatten());
        }
        Ok(Command {
            words,
            environment: self
                .environment
                .clone()
                .into_iter()
                .chain(language.environment.clone())
                .collect(),
            readable: readable.into_iter().map(Readable::Contents).collect(),
            unconfined_in: None,
        })
    }
}

/// The tool of this name from the same installation as `known`, or else from the PATH.
pub fn beside(known: &Path, name: &str, language: &Language) -> Result<PathBuf> {
    let sibling = known.with_file_name(name);
    if !name.contains('/') && sibling.is_file() { Ok(sibling) } else { on_path(name, language) }
}
