//! Crates for a Rust file that is in no cargo package: the user's `libraries`, and AtCoder's.
//!
//! rustc says which ones it misses. Cargo builds those, for an empty package in the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Context;

use super::Build;
use super::cargo::{self, Binary};
use crate::compile::cache::hash;
use crate::compile::command::utf8;
use crate::compile::{BuildError, Result};
use crate::process::Command;
use crate::system::files::Lock;
use crate::{files, text};

/// By the name that code uses, each with its line for Cargo.toml.
type Crates = BTreeMap<String, String>;

pub fn compile(build: &mut Build, command: Command) -> Result<()> {
    let (mut offered, mut wanted) = (build.sources.language.crates.clone(), Crates::new());
    let own = build.sources.language.libraries.iter().map(|folder| library(folder));
    let own = own.collect::<anyhow::Result<Crates>>()?;
    offered.extend(own.clone());
    build
        .uses
        .consulted
        .extend(build.sources.language.libraries.iter().map(|folder| folder.join("Cargo.toml")));
    let mut outcome = build.compile(command.clone());
    // One missing crate can keep rustc from coming to the next.
    while let Err(BuildError::Rejected(said)) = &outcome {
        let more = Crates::from_iter(missed(said).filter_map(|name| offered.remove_entry(name)));
        if more.is_empty() {
            break;
        }
        wanted.extend(more);
        let (options, _lock) = provide(build, &wanted)?;
        outcome = build.compile(Command {
            words: [command.words.clone(), options].concat(),
            ..command.clone()
        });
    }
    build.artifact.listed_crates.extend(wanted.into_keys().filter(|name| !own.contains_key(name)));
    outcome
}

fn library(folder: &Path) -> anyhow::Result<(String, String)> {
    let manifest = folder.join("Cargo.toml");
    let fault =
        || format!("{} is in Rust's `libraries`, so it must be a cargo package", folder.display());
    let table: toml::Value =
        toml::from_str(&text::read(&manifest).with_context(fault)?).with_context(fault)?;
    let name_in = |section: &str| table.get(section)?.get("name")?.as_str();
    let package = name_in("package").with_context(fault)?;
    let line =
        format!("{package} = {{ path = {} }}", toml::Value::from(&*folder.to_string_lossy()));
    Ok((name_in("lib").unwrap_or(package).replace('-', "_"), line))
}

/// The first word of each path that rustc could not resolve.
fn missed(said: &str) -> impl Iterator<Item = &str> {
    let is_about_a_path = |line: &&str| {
        ["[E0432]", "[E0433]", "[E0463]"].iter().any(|code| line.contains(code))
            && !line.contains("` in `")
    };
    let paths =
        said.lines().filter(is_about_a_path).flat_map(|line| line.split('`').skip(1).step_by(2));
    paths.filter_map(|path| path.split("::").find(|word| !word.is_empty()))
}

/// Returns rustc's options for them.
fn provide(build: &mut Build, wanted: &Crates) -> Result<(Vec<String>, Lock)> {
    let lines = Vec::from_iter(wanted.values().map(String::as_str)).join("\n");
    let manifest = format!(
        "[package]\nname = 'main'\nversion = '0.0.0'\nedition = '2021'\n[workspace]\nresolver = '3'\n[dependencies]\n{lines}\n"
    );
    let owner = build.builder.cache.shared("crates");
    let folder = owner.join(format!("{:016x}", hash(&manifest)));
    for (name, text) in [("src/main.rs", "fn main() {}\n"), ("Cargo.toml", &manifest)] {
        files::create_once(&folder.join(name), text.as_bytes())?;
    }
    build.artifact.own_crates.clear();
    let built = cargo::compile(build, &Binary::of_package(owner.clone(), folder));
    build.uses.files.retain(|file| !file.starts_with(&owner));
    let (compiled, lock) = built?;

    // The crates that these need in turn may each be in a folder of its own.
    let folders = compiled.iter().filter_map(|unit| Some(files::folder_of(unit.library()?.1)));
    let mut options = Vec::new();
    for folder in BTreeSet::from_iter(folders) {
        options.push(format!("-Ldependency={}", utf8(folder)?));
    }
    for (name, line) in wanted {
        // Another crate may need another version of it.
        let versions = compiled
            .iter()
            .filter_map(|unit| Some((unit, unit.library().filter(|(built, _)| built == name)?.1)));
        let (_, file) = versions
            .max_by_key(|(unit, _)| unit.is_local() || line.contains(unit.version()))
            .with_context(|| format!("cargo built no library called {name}"))?;
        options.push(format!("--extern={name}={}", utf8(file)?));
    }
    Ok((options, lock))
}
