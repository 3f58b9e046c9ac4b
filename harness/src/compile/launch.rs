//! The command that starts a program once it is built.

use std::env;
use std::path::{Path, PathBuf};

use super::command::{Placeholders, anchor_paths, utf8};
use super::languages::Artifact;
use super::mirror::Mirror;
use super::sources::Sources;
use super::toolchain::Toolchain;
use super::{Builder, Result};
use crate::process::Command;
use crate::system::HOST;
use crate::units::ByteSize;
use crate::words;

impl Builder {
    pub(super) fn run_command(
        &self,
        sources: &Sources,
        toolchain: &Toolchain,
        artifact: &Artifact,
        build: &Path,
        memory: ByteSize,
    ) -> Result<Command> {
        // Under `--no-sandbox` a script runs where it is, as it would by hand.
        let mirror = self.pool.is_confining().then(|| Mirror::in_build(build));
        let place =
            |path: &Path| mirror.as_ref().map_or(path.into(), |mirror| mirror.path_of(path));
        let mut values = placeholders(sources, build, place)?;
        if let Some(main) = artifact
            .main_copy
            .as_deref()
            .map(place)
            .filter(|copy| mirror.is_some() && copy.exists())
        {
            values.set_paths("source", &[main])?;
        }
        values.set("class", &artifact.class);
        values.set("heap-mib", (4 * memory.0 / ByteSize::mib(1).0).max(64));
        // The JVM takes no more than 1 GiB of stack.
        values.set("stack-kib", memory.min(ByteSize::gib(1)).0 / 1024);

        values.set("main-stack-kib", memory.min(ByteSize::gib(1)).min(HOST.given_stack).0 / 1024);

        let mut words =
            words::split(sources.language.run.as_deref().unwrap_or("{binary}")).unwrap_or_default();
        let named = anchor_paths(&mut words, self.languages.root())?;
        let mut command = toolchain.command(values.expand_words(words))?;
        command.words.splice(1..1, artifact.runner_flags.iter().cloned());
        command.readable.extend(named.into_iter().chain([build.into()]));
        command.readable.extend_from_slice(&artifact.read_in_place);
        if let Some(mirror) = &mirror {
            let top = sources.main.ancestors().last().unwrap_or(&sources.main);
            command.copy_prefix = Some((utf8(&mirror.path_of(top).join(""))?, utf8(top)?));
        }
        for (name, folders) in
            artifact.search_paths.iter().filter(|(_, folders)| !folders.is_empty())
        {
            let list = env::join_paths(folders.iter().map(|folder| place(folder)))?;
            command.environment.insert(name.clone(), utf8(list.as_ref())?);
        }
        Ok(command)
    }
}

/// `place` says where each of the sources is to be found.
pub fn placeholders(
    sources: &Sources,
    build: &Path,
    place: impl Fn(&Path) -> PathBuf,
) -> Result<Placeholders> {
    let mut values = Placeholders::default();
    values.set_paths("sources", &Vec::from_iter(sources.units.iter().map(|unit| place(unit))))?;
    for (name, path) in [
        ("source", place(&sources.main)),
        ("folder", place(&sources.folder)),
        ("build", build.into()),
        ("binary", binary_in(build)),
        ("deps", build.join("program.d")),
    ] {
        values.set_paths(name, &[path])?;
    }
    Ok(values)
}

pub fn binary_in(build: &Path) -> PathBuf {
    build.join("program").with_extension(env::consts::EXE_EXTENSION)
}
