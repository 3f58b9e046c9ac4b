//! Where a program starts, and what language it is in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use walkdir::WalkDir;

use super::{BuildError, Builder, Result};
use crate::catalog::{self, is_litter};
use crate::config::{Language, ProgramTable};
use crate::units::ByteSize;
use crate::{files, text};

const LARGEST: ByteSize = ByteSize::mib(64);
const MOST_MEMBERS: usize = 100_000;

#[derive(Hash)]
pub struct Sources<'a> {
    pub language: &'a Language,
    /// The file or the folder that was named. A link to a file is not followed, as by a compiler.
    pub origin: PathBuf,
    pub folder: PathBuf,
    pub main: PathBuf,
    /// The files to give to the compiler.
    pub units: Vec<PathBuf>,
    /// For a program that is a folder, everything in it.
    pub members: Vec<PathBuf>,
    pub table: ProgramTable,
    /// As PowerShell saves it.
    pub is_utf16: bool,
    /// Of the main file, for file systems whose clocks are too coarse to show a quick edit.
    digest: u64,
}

impl Builder {
    pub(super) fn sources(&self, written: &Path, table: ProgramTable) -> Result<Sources<'_>> {
        let name = written.display();
        let real = dunce::canonicalize(written).with_context(|| format!("cannot open {name}"))?;

        let unsupported =
            |fault, cure| BuildError::Unsupported { program: written.into(), fault, cure };
        let unknown = || {
            unsupported(
                "is in no known language",
                "add one under [languages] in judge.toml, or use --command",
            )
        };
        let chosen = table
            .language
            .as_deref()
            .map(|name| self.languages.named(name).ok_or_else(unknown))
            .transpose()?;

        let (origin, folder, main, members);
        if real.is_dir() {
            if real.join("build").is_file() || real.join("run").is_file() {
                return Err(unsupported(
                    "needs its own build or run script",
                    "build it yourself, and use --command",
                ));
            }
            (members, origin, folder) = (self.members(&real)?, real.clone(), real);
            let is_code = |file: &&PathBuf| self.languages.of_file(file, "").is_some();
            let code: Vec<&PathBuf> = members.iter().filter(is_code).collect();
            main = match &table.entry {
                _ if code.is_empty() => return Err(unknown()),
                Some(entry) => named_entry(&code, &folder, entry),
                None => entry_point(&code),
            }
            .ok_or_else(|| {
                unsupported(
                    "has no clear file to start at",
                    "call it main, or name it as `entry` under [programs] in judge.toml",
                )
            })?
            .clone();
        } else {
            folder = dunce::canonicalize(files::folder_of(written))?;
            origin = folder.join(written.file_name().unwrap_or_default());
            (main, members) = (origin.clone(), Vec::new());
        }

        if fs_err::metadata(&main)?.len() > LARGEST.0 {
            return Err(anyhow!("{name} is over the limit of {LARGEST} for a source file").into());
        }
        let code = fs_err::read(&main)?;
        let first_line =
            String::from_utf8_lossy(code.split(|&byte| byte == b'\n').next().unwrap_or_default());
        let by_name = |file: &Path| self.languages.of_file(file, &first_line);
        let language =
            chosen.or(by_name(&main)).or_else(|| by_name(&dunce::canonicalize(&main).ok()?));
        let language = language.ok_or_else(unknown)?;
        let kind = |file: &Path| self.languages.of_file(file, "").map(|language| &language.name);
        let is_unit = |file: &&PathBuf| {
            kind(file) == kind(&main)
                && (file.parent() == main.parent() || stands_apart(file, &members))
        };
        let others = members.iter().filter(|file| **file != main).filter(is_unit);
        let units = [&main].into_iter().chain(others).cloned().collect();
        let digest = xxhash_rust::xxh3::xxh3_64(&code);
        Ok(Sources {
            language,
            origin,
            folder,
            main,
            units,
            members,
            table,
            is_utf16: text::is_utf16(&code),
            digest,
        })
    }

    /// No program owns a case, whatever it asks for.
    pub(super) fn is_case(&self, path: &Path) -> bool {
        let real = files::real_path(path);
        self.case_folders
            .iter()
            .flat_map(|cases| real.strip_prefix(cases))
            .any(catalog::is_case_file)
            && self.languages.of_file(path, "").is_none()
    }

    /// All the files in `folder`, but for cases and other tools' caches.
    pub(super) fn members(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|entry| {
            !is_litter(entry.path()) && !entry.path().join("CACHEDIR.TAG").exists()
        });
        let paths = entries
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.into_path());
        let members: Vec<_> =
            paths.filter(|path| !self.is_case(path)).take(MOST_MEMBERS + 1).collect();
        if members.len() > MOST_MEMBERS {
            return Err(anyhow!("{} has more than {MOST_MEMBERS} files", folder.display()).into());
        }
        Ok(members)
    }
}

fn mentions(file: &Path, words: &[&str]) -> bool {
    let code = fs::read(file).unwrap_or_default();
    words.iter().any(|word| memchr::memmem::find(&code, word.as_bytes()).is_some())
}

fn has_main(file: &Path) -> bool {
    mentions(file, &["main(", "main (", "__main__"])
}

fn stem(file: &Path) -> &str {
    file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Whether a file in a subfolder is neither another program nor included by one of `members`.
fn stands_apart(file: &Path, members: &[PathBuf]) -> bool {
    let name = format!("{}\"", file.file_name().unwrap_or_default().display());
    let is_alike = |other: &&PathBuf| other.extension() == file.extension();
    !has_main(file) && !members.iter().filter(is_alike).any(|other| mentions(other, &[&name]))
}

/// `entry` is a file, or a Java class.
fn named_entry<'a>(code: &[&'a PathBuf], folder: &Path, entry: &str) -> Option<&'a PathBuf> {
    let class = entry.rsplit('.').next().unwrap_or(entry);
    let declares = |file: &&&PathBuf| mentions(file, &[&format!("class {class}")]);
    let file = code.iter().find(|file| ***file == folder.join(entry));
    file.or(code.iter().find(|file| stem(file) == class))
        .or_else(|| code.iter().find(declares))
        .copied()
}

/// Narrows the outermost files down to one: by the name `main`, by having a `main`, and then by
/// being named in no other.
fn entry_point<'a>(code: &[&'a PathBuf]) -> Option<&'a PathBuf> {
    let depth = code.iter().map(|file| file.components().count()).min()?;
    let tests: [&dyn Fn(&Path) -> bool; 4] = [
        &|file| file.components().count() == depth,
        &|file| stem(file).trim_matches('_').eq_ignore_ascii_case("main"),
        &has_main,
        &|file| !code.iter().any(|other| *other != file && mentions(other, &[stem(file)])),
    ];
    let mut left = code.to_vec();
    for test in tests {
        if left.len() > 1 && left.iter().any(|file| test(file)) {
            left.retain(|file| test(file));
        }
    }
    left.pop().filter(|_| left.is_empty())
}
