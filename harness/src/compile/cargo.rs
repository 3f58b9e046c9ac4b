//! Builds a Rust file through cargo when it is a binary of a package, so that it has its
//! dependencies. The target folder is in the cache, apart from the user's own.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;

use super::command::{Placeholders, utf8};
use super::compiler::prerequisites;
use super::{BuildError, Builder, Profile, Result, toolchain};
use crate::exec::{Command, FileIdentity};

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

/// A `compiler-artifact` line of cargo's output.
#[derive(Deserialize)]
struct Compiled {
    package_id: String,
    manifest_path: PathBuf,
    executable: Option<PathBuf>,
}

/// The files, present or not, that decide whether and how cargo builds a source in `folder`.
pub fn settings_above(folder: &Path) -> Vec<PathBuf> {
    let in_package = folder.ancestors().any(|above| above.join("Cargo.toml").exists());
    let names = ["Cargo.toml", "Cargo.lock", "build.rs", ".cargo/config.toml", ".cargo/config"];
    let names = &names[..if in_package { names.len() } else { 1 }];
    let home =
        std::env::home_dir().filter(|_| in_package).map(|home| home.join(".cargo/config.toml"));
    folder
        .ancestors()
        .flat_map(|above| names.iter().map(|name| above.join(name)))
        .chain(home)
        .collect()
}

impl Builder {
    /// Returns the local files that the binary is made from, or `None` if `main` is a loose file.
    pub(super) fn build_with_cargo(
        &self,
        main: &Path,
        rustc: &Path,
        profile: Profile,
        build: &Path,
    ) -> Result<Option<Vec<PathBuf>>> {
        let Some(folder) = main.ancestors().find(|above| above.join("Cargo.toml").is_file()) else {
            return Ok(None);
        };
        let language = self.languages.named("cargo").context("the table has no cargo")?;
        let command = |mut words: Vec<String>| -> Result<Command> {
            words[0] = utf8(&toolchain::beside(rustc, &words[0], language)?)?;
            let mut environment = language.environment.clone();
            environment.extend([
                ("RUSTC".into(), utf8(rustc)?),
                ("CARGO_TERM_COLOR".into(), "never".into()),
            ]);
            Ok(Command { words, environment, ..Command::default() })
        };

        let mut values = Placeholders::default();
        let ask = command(values.expand("cargo metadata --no-deps --offline --format-version 1"))?;
        let metadata = self.run_tool(ask, folder)?.map_err(BuildError::Failed)?;
        let Metadata { packages, workspace_root } = serde_json::from_slice(&metadata)?;
        let is_ours = |target: &&Target| {
            target.kind == ["bin"] && target.src_path.canonicalize().is_ok_and(|path| path == main)
        };
        let found = packages
            .iter()
            .find_map(|package| Some((package, package.targets.iter().find(is_ours)?)));
        let Some((package, target)) = found else { return Ok(None) };

        // Held until the binary is copied, since packages may have binaries of the same name.
        let (slot, _lock) = self.cache.lock_slot(&workspace_root, "cargo", self.pool.cancel())?;
        let target_folder = slot.join("target");
        forget_if_backdated(&target_folder)?;
        values.set("manifest", utf8(&package.manifest_path)?);
        values.set("name", target.name.clone());
        values.set("target", utf8(&target_folder)?);
        let line =
            language.build_command(profile).context("[languages.cargo] has no build command")?;
        let messages =
            match self.run_compiler(command(values.expand(line))?, &language.retry, folder) {
                // Such as a dependency that could not be fetched.
                Err(BuildError::Rejected(said)) if !said.contains("could not compile") => {
                    Err(BuildError::Failed(said))
                }
                other => other,
            }?;

        let lines = messages.split(|&byte| byte == b'\n');
        let compiled: Vec<Compiled> =
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let binary = compiled.iter().rev().find_map(|unit| unit.executable.as_ref());
        let binary = binary.context("cargo named no executable")?;
        fs_err::copy(binary, build.join("program"))?;
        let mut sources = prerequisites(&fs_err::read_to_string(binary.with_extension("d"))?);
        sources.retain(|source| !source.starts_with(&target_folder));
        let local = compiled.into_iter().filter(|unit| unit.package_id.starts_with("path+"));
        sources.extend(local.map(|unit| unit.manifest_path));
        Ok(Some(sources))
    }
}

/// Cargo goes by modification times, so it misses a source that was replaced by an older copy.
fn forget_if_backdated(target: &Path) -> Result<()> {
    let marker = target.join("last-build");
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if let Some(last_build) = FileIdentity::of(&marker) {
        let built =
            ["release", "debug"].iter().flat_map(|profile| fs::read_dir(target.join(profile)));
        let lists = built
            .flatten()
            .flatten()
            .filter(|entry| entry.path().extension() == Some("d".as_ref()));
        let mut sources = lists
            .flat_map(|list| prerequisites(&fs::read_to_string(list.path()).unwrap_or_default()));
        let backdated = |source: PathBuf| {
            let changed =
                FileIdentity::of(&source).is_some_and(|file| last_build.changed_before(&file));
            changed && modified(&source) < modified(&marker)
        };
        if sources.any(backdated) {
            fs_err::remove_dir_all(target)?;
        }
    }
    fs_err::create_dir_all(target)?;
    Ok(fs_err::write(marker, "\n")?)
}
