//! Which files make up a program, and what language they are in.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use walkdir::WalkDir;

use super::{BuildError, Result};
use crate::catalog::is_litter;
use crate::config::{Language, Languages};
use crate::files;
use crate::units::ByteSize;

const LARGEST: ByteSize = ByteSize::mib(64);

pub struct Sources<'a> {
    pub language: &'a Language,
    pub folder: PathBuf,
    pub main: PathBuf,
    /// The files to compile.
    pub all: Vec<PathBuf>,
    /// For a program that is a folder, everything in it.
    pub bundled: Vec<PathBuf>,
    /// Of the main file, for file systems whose clocks are too coarse to show a quick edit.
    pub digest: u64,
}

fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| !is_litter(entry.path())).flatten();
    entries.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect()
}

impl<'a> Sources<'a> {
    pub fn find(written: &Path, languages: &'a Languages) -> Result<Sources<'a>> {
        let name = written.display();
        let path = written.canonicalize().with_context(|| format!("cannot open {name}"))?;
        let unknown = || {
            BuildError::Unsupported(format!(
                "{name} is in no known language: add one under [languages] in judge.toml, \
                 or use --command"
            ))
        };
        let (folder, main, all, bundled) = if path.is_dir() {
            if path.join("build").is_file() || path.join("run").is_file() {
                return Err(BuildError::Unsupported(format!(
                    "{name} needs its own build or run script"
                )));
            }
            let mut all = files_in(&path, 1);
            all.retain(|file| languages.of_file(file, "").is_some());
            let main = entry_point(&all).ok_or_else(unknown)?.clone();
            let name_of = |file: &Path| languages.of_file(file, "").map(|language| &language.name);
            all.retain(|file| name_of(file) == name_of(&main));
            let bundled = files_in(&path, 8);
            (path, main, all, bundled)
        } else {
            (files::folder_of(&path).into(), path.clone(), vec![path], Vec::new())
        };

        if fs_err::metadata(&main)?.len() > LARGEST.0 {
            return Err(anyhow!("{name} is over the limit of {LARGEST} for a source file").into());
        }
        let code = fs_err::read(&main)?;
        let first_line =
            String::from_utf8_lossy(code.split(|&byte| byte == b'\n').next().unwrap_or_default());
        let language = languages.of_file(&main, &first_line).ok_or_else(unknown)?;
        Ok(Sources {
            language,
            folder,
            main,
            all,
            bundled,
            digest: xxhash_rust::xxh3::xxh3_64(&code),
        })
    }

    /// The main file and the files in its language that it may import: those nearby whose name, or
    /// whose folder's name, is a word in it or in another such file.
    pub fn with_modules(&self) -> Vec<PathBuf> {
        if !self.bundled.is_empty() {
            return self.bundled.clone();
        }
        let same_kind = |path: &PathBuf| path.extension() == self.main.extension();
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut nearby: Vec<PathBuf> =
            entries.map(|entry| entry.path()).filter(|path| *path != self.main).collect();
        let mut found = vec![self.main.clone()];
        let mut next = 0;
        while let Some(file) = found.get(next) {
            let code = fs::read(file).unwrap_or_default();
            let in_word =
                |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || *byte == b'_';
            let words: HashSet<&[u8]> = code.split(|byte| !in_word(byte)).collect();
            let named = |path: &mut PathBuf| {
                let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
                stem.split(|&byte| byte == b'-').all(|part| words.contains(part))
            };
            for path in nearby.extract_if(.., named) {
                let members = if path.is_dir() { files_in(&path, 3) } else { vec![path] };
                found.extend(members.into_iter().filter(same_kind));
            }
            next += 1;
        }
        found
    }
}

/// The file named `main`, or else the first that mentions `main`, or else the first.
fn entry_point(files: &[PathBuf]) -> Option<&PathBuf> {
    let named = |file: &&PathBuf| {
        file.file_stem().is_some_and(|stem| {
            stem.to_string_lossy().trim_matches('_').eq_ignore_ascii_case("main")
        })
    };
    let mentions = |file: &&PathBuf| {
        let code = fs::read(file).unwrap_or_default();
        ["main(", "main (", "__main__"]
            .iter()
            .any(|mark| memchr::memmem::find(&code, mark.as_bytes()).is_some())
    };
    files.iter().find(named).or_else(|| files.iter().find(mentions)).or(files.first())
}
