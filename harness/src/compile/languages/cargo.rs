//! Rust, by cargo, for a file that is a binary or an example of a package and so has its
//! dependencies. The target folder is in the cache, apart from the user's own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{Build, Crate, Family, makefile, no_debug_build, rust};
use crate::compile::command::utf8;
use crate::compile::launch::binary_in;
use crate::compile::snapshot::Snapshot;
use crate::compile::{BuildError, Profile, Result};
use crate::config::Language;
use crate::files;
use crate::process::Command;
use crate::system::files::Lock;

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
    crate_types: Vec<String>,
    src_path: PathBuf,
}

/// A `compiler-artifact` line of cargo's output.
#[derive(Deserialize)]
pub struct Compiled {
    package_id: String,
    manifest_path: PathBuf,
    target: Target,
    features: Vec<String>,
    filenames: Vec<PathBuf>,
    executable: Option<PathBuf>,
}

impl Compiled {
    pub fn version(&self) -> &str {
        self.package_id.rsplit(['@', '#']).next().unwrap_or_default()
    }

    pub fn is_local(&self) -> bool {
        self.package_id.starts_with("path+")
    }

    /// Its crate's name and its file, if rustc can be given it.
    pub fn library(&self) -> Option<(String, &Path)> {
        let is_library = self
            .target
            .kind
            .iter()
            .any(|kind| ["lib", "rlib", "proc-macro"].contains(&kind.as_str()));
        let rlib = self.filenames.iter().find(|file| file.extension() == Some("rlib".as_ref()));
        let file = rlib.or(self.filenames.first()).filter(|_| is_library)?;
        Some((self.target.name.replace('-', "_"), file))
    }
}

pub struct Binary {
    /// Builds with one owner share a target folder.
    owner: PathBuf,
    workspace: PathBuf,
    manifest: PathBuf,
    target: Target,
}

impl Binary {
    /// That of a package called `main`, which is in a folder below `owner`.
    pub fn of_package(owner: PathBuf, folder: PathBuf) -> Binary {
        let (kind, src_path) = (vec!["bin".to_owned()], folder.join("src/main.rs"));
        let target = Target { name: "main".into(), crate_types: kind.clone(), kind, src_path };
        Binary { owner, manifest: folder.join("Cargo.toml"), workspace: folder, target }
    }
}

fn language<'a>(build: &Build<'a>) -> Result<&'a Language> {
    Ok(build.builder.languages.named("cargo").context("the table has no cargo")?)
}

fn command(build: &Build, line: &str) -> Result<Command> {
    let mut words = build.values.expand(line);
    words[0] = utf8(&build.toolchain.beside_the_compiler(&words[0])?)?;
    let mut environment = language(build)?.environment.clone();
    let rustc = build.toolchain.build_command(build.words())?.words.swap_remove(0);
    environment.extend([("RUSTC".into(), rustc), ("CARGO_TERM_COLOR".into(), "never".into())]);
    Ok(Command { words, environment, ..Command::default() })
}

/// `None` for a file that belongs to no package.
pub fn find_binary(build: &mut Build) -> Result<Option<Binary>> {
    let main = dunce::canonicalize(&build.sources.main)?;
    let above = || build.sources.main.ancestors().skip(1).chain(main.ancestors().skip(1));
    build.uses.consulted.extend(above().map(|folder| folder.join("Cargo.toml")));
    let Some(folder) = above().find(|folder| folder.join("Cargo.toml").is_file()) else {
        return Ok(None);
    };
    let ask = command(build, "cargo metadata --no-deps --offline --format-version 1")?;
    let answer = build.builder.run_tool(ask, folder)?;
    if !answer.succeeded {
        return Err(BuildError::Failed(answer.said));
    }
    let Metadata { packages, workspace_root } = serde_json::from_str(&answer.stdout)?;
    let is_ours = |target: &Target| {
        target.crate_types == ["bin"]
            && (target.kind == ["bin"] || target.kind == ["example"])
            && dunce::canonicalize(&target.src_path).is_ok_and(|path| path == main)
    };
    build.uses.consulted.extend(packages.iter().map(|package| package.manifest_path.clone()));
    Ok(packages.into_iter().find_map(|package| {
        let target = package.targets.into_iter().find(is_ours)?;
        Some(Binary {
            owner: workspace_root.clone(),
            workspace: workspace_root.clone(),
            manifest: package.manifest_path,
            target,
        })
    }))
}

pub fn build(build: &mut Build, binary: &Binary) -> Result<()> {
    let (compiled, _lock) = compile(build, binary)?;
    fs_err::copy(executable(&compiled)?, binary_in(build.output))?;
    Ok(())
}

fn executable(compiled: &[Compiled]) -> Result<&PathBuf> {
    Ok(compiled
        .iter()
        .rev()
        .find_map(|unit| unit.executable.as_ref())
        .context("cargo named no executable")?)
}

/// What it returns stays as it is while the lock is held.
pub fn compile(
    build: &mut Build,
    Binary { owner, workspace, manifest, target }: &Binary,
) -> Result<(Vec<Compiled>, Lock)> {
    let (builder, language, folder) = (build.builder, language(build)?, files::folder_of(manifest));
    if build.profile == Profile::Debug && language.debug_build.is_none() {
        return Err(no_debug_build(language));
    }
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home =
        cargo_home.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cargo"));
    let settings: Vec<_> =
        folder.ancestors().map(|above| above.join(".cargo")).chain([cargo_home.clone()]).collect();
    build.consult_each(&settings, &["config.toml".into(), "config".into()]);
    build.uses.consulted.insert(workspace.join("Cargo.lock"));

    let (slot, lock) = builder.cache.lock_slot(owner, "cargo", builder.pool.cancel())?;
    let target_folder = TargetFolder(slot.join("target"));
    target_folder.forget_if_cargo_would_miss_a_change()?;
    build.values.set_paths("manifest", &[manifest])?;
    build.values.set_paths("target", &[&target_folder.0])?;
    build.values.set("name", &target.name);
    let line =
        language.build_command(build.profile).context("[languages.cargo] has no build command")?;
    let mut command = command(build, line)?;
    command.words.extend(build.values.expand(&language.added_flags(build.profile)));
    command.words.extend(build.added_words());
    build.suit_to_the_system(&mut command.words, Family::Rust);
    for word in command.words.iter_mut().filter(|word| *word == "--bin") {
        *word = format!("--{}", target.kind[0]);
    }
    // The user's settings would shorten the paths in the lists of sources, or move those lists.
    for setting in ["CARGO_BUILD_DEP_INFO_BASEDIR", "CARGO_BUILD_BUILD_DIR"] {
        command.environment.insert(setting.into(), utf8(&target_folder.0)?);
    }
    let output =
        builder.run_compiler(command, language.retry.as_deref().unwrap_or_default(), folder)?;
    let seen = target_folder.remember_sources(workspace)?;
    if !output.succeeded {
        // Cargo lists nothing then, and the mistake may be in any crate.
        build
            .uses
            .consulted
            .extend(seen.files.paths().filter(|path| !path.starts_with(&cargo_home)).cloned());
    }
    // Such as a dependency that could not be fetched.
    if !output.succeeded && !output.said.contains("could not compile") {
        return Err(BuildError::Failed(output.said));
    }
    let compiled: Vec<Compiled> = output.stdout.lines().flat_map(serde_json::from_str).collect();
    build.conclude(output)?;

    let rules = fs_err::read_to_string(executable(&compiled)?.with_extension("d"))?;
    let mut files = makefile::prerequisites(&rules, &target_folder.0);
    files.retain(|file| !file.starts_with(&target_folder.0));
    let links = seen.links.into_iter().filter(|(_, real)| files.contains(real));
    files.extend(Vec::from_iter(links.map(|(link, _)| link)));
    let local = Vec::from_iter(compiled.iter().filter(|unit| unit.is_local()));
    build.artifact.own_crates.extend(
        local.iter().filter(|unit| unit.target.kind != ["proc-macro"]).filter_map(|unit| {
            Some(Crate {
                name: unit.library()?.0,
                root: unit.target.src_path.clone(),
                features: unit.features.clone(),
            })
        }),
    );
    for manifest in local.iter().map(|unit| &unit.manifest_path) {
        files.push(manifest.clone());
        build
            .uses
            .consulted
            .extend(["build.rs", "src/lib.rs"].map(|name| manifest.with_file_name(name)));
        build
            .uses
            .consulted
            .extend(manifest.ancestors().skip(1).map(|above| above.join("Cargo.toml")));
    }
    build.uses.consulted.extend(files.iter().filter_map(|file| rust::other_place(file)));
    build.uses.files.extend(files);
    build.uses.variables.extend(seen.variables);
    // Only cargo knows when a build script must run again, so it is asked every time.
    build.uses.is_complete = local.iter().all(|unit| unit.target.kind != ["custom-build"]);
    Ok((compiled, lock))
}

struct TargetFolder(PathBuf);

/// What rustc has read for any build in a target folder.
#[derive(Serialize, Deserialize)]
struct Seen {
    files: Snapshot,
    /// Each path that goes through a link, and where it led. Cargo keeps only the latter.
    links: Vec<(PathBuf, PathBuf)>,
    /// But for those that cargo sets.
    variables: Vec<String>,
}

impl TargetFolder {
    fn record(&self) -> PathBuf {
        self.0.join("sources-seen")
    }

    fn remember_sources(&self, workspace: &Path) -> Result<Seen> {
        // Where the lists lie differs between versions of cargo.
        let entries = walkdir::WalkDir::new(&self.0).into_iter().flatten();
        let lists = entries.filter(|entry| entry.path().extension() == Some("d".as_ref()));
        let rules: String = lists.flat_map(|list| fs::read_to_string(list.path())).collect();
        let mut paths = BTreeSet::from_iter(makefile::prerequisites(&rules, workspace));
        paths.retain(|path| !path.starts_with(&self.0) && path.is_file());
        let links = paths.iter().map(|path| (path.clone(), files::real_path(path)));
        let links = links.filter(|(path, real)| path != real).collect();
        paths.extend(Vec::from_iter(paths.iter().filter_map(|path| rust::other_place(path))));
        let variables =
            makefile::variables(&rules).filter(|name| !name.starts_with("CARGO_")).collect();
        let seen = Seen { files: Snapshot::take(&paths), links, variables };
        fs_err::create_dir_all(&self.0)?;
        fs_err::write(self.record(), postcard::to_vec(&seen)?)?;
        Ok(seen)
    }

    /// Cargo looks only for a later time on a file that it has read. So it misses an older file
    /// that is moved into place, a changed link, and a module that comes to be in two places.
    fn forget_if_cargo_would_miss_a_change(&self) -> Result<()> {
        let Ok(record) = fs::read(self.record()) else { return Ok(()) };
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let is_missed = |path: &PathBuf| {
            let is_doubled =
                path.is_dir() || rust::other_place(path).is_some_and(|other| other.exists());
            path.exists() && (is_doubled || modified(path) <= modified(&self.record()))
        };
        let has_moved = |(path, real): &(PathBuf, PathBuf)| files::real_path(path) != *real;
        let is_sound = |mut seen: Seen| {
            !seen.links.iter().any(has_moved) && !seen.files.changes().iter().any(is_missed)
        };
        if !postcard::from_bytes(&record).is_ok_and(is_sound) {
            fs_err::remove_dir_all(&self.0)?;
        }
        Ok(())
    }
}
