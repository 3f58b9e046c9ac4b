//! Rust, by rustc, which lists the files and the variables that it read.

use std::path::{Path, PathBuf};

use super::{Build, cargo, crates, makefile};
use crate::compile::Result;
use crate::compile::command::utf8;

const DEBUG_FLAGS: &str = "-g -Cstrip=none -Coverflow-checks -Cdebug-assertions";

pub fn build(build: &mut Build) -> Result<()> {
    if let Some(binary) = cargo::find_binary(build)? {
        return cargo::build(build, &binary);
    }
    let Some(mut command) = build.command(Some(DEBUG_FLAGS))? else { return Ok(()) };
    let says_what_to_emit = command.words.iter().any(|word| word.starts_with("--emit"));
    let link = if says_what_to_emit { "" } else { "link," };
    command.words.push(format!("--emit={link}dep-info={}", utf8(&build.list_path())?));
    build.uses.is_complete = true;
    let compiled = crates::compile(build, command);

    let (files, rules) = (build.listed_files(), fs_err::read_to_string(build.list_path()));
    build.uses.is_complete &= compiled.is_ok() && rules.is_ok();
    build.uses.variables.extend(makefile::variables(&rules.unwrap_or_default()));
    build.uses.consulted.extend(files.iter().filter_map(|file| other_place(file)));
    // Those that `-L` names.
    let libraries = build.named_folders().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let libraries =
        libraries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"lib"));
    build.uses.consulted.extend(libraries.map(|entry| entry.path()));
    build.uses.files.extend(files);
    compiled
}

/// A module may be in `a.rs` or in `a/mod.rs`, and it is an error to have both.
pub fn other_place(module: &Path) -> Option<PathBuf> {
    if module.ends_with("mod.rs") {
        return Some(module.parent()?.with_added_extension("rs"));
    }
    (module.extension()? == "rs").then(|| module.with_extension("").join("mod.rs"))
}
