//! Makes one file of a program and the user's own libraries.

mod c;
mod python;
mod rust;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::languages::Family;
use super::{Builder, Target};
use crate::config::ProgramTable;
use crate::units::ByteSize;
use crate::{files, text};

pub struct Bundle {
    pub file_name: PathBuf,
    /// How to build it.
    pub table: ProgramTable,
    /// The smallest first. A later one is for when the one before has left out too much.
    pub drafts: Vec<Vec<u8>>,
    pub notes: Vec<String>,
    /// Whether it still names the files that it holds, so that a build may list them.
    pub names_its_parts: bool,
}

impl Bundle {
    /// Codeforces takes no more.
    pub const USUAL_LIMIT: ByteSize = ByteSize::kib(64);
}

impl Builder {
    /// The user's files that a target is made from, but for those that the judge supplies.
    pub fn files_to_submit(&self, target: &Target) -> Vec<PathBuf> {
        let mut files = self.dependencies_of(target).files;
        files.retain(|file| !target.grader.as_ref().is_some_and(|grader| grader.has(file)));
        files
    }

    /// For a target that has been built.
    pub fn bundle(&self, target: &Target) -> Result<Bundle> {
        let path = target.source.path().context("a command has no source")?;
        let table = self.languages.table_of_program(path);
        let program = self.build(target).map_err(|error| anyhow!("{error}"))?;
        let sources = self.sources(path, table.clone()).map_err(|error| anyhow!("{error}"))?;
        let (main, artifact, used) =
            (&sources.main, &program.artifact, self.files_to_submit(target));
        let family = Family::of(sources.language, target.profile);
        let others = Vec::from_iter(used.iter().filter(|file| *file != main));
        let mut notes = Vec::new();
        let drafts = match family {
            Family::C if sources.units.len() == 1 => {
                let libraries = &sources.language.libraries;
                let used = used.iter().map(|file| files::real_path(file)).collect();
                let headers = c::Headers { folders: &artifact.header_folders, used, libraries };
                let (code, remarks) = headers.inline(main)?;
                notes = remarks;
                vec![code]
            }
            _ if others.is_empty() => vec![fs_err::read(main)?],
            Family::Rust => {
                rust::bundle(main, &artifact.own_crates)?.into_iter().map(Vec::from).collect()
            }
            Family::Python if sources.language.name != "python2" => {
                vec![python::bundle(main, &others, &artifact.search_paths["PYTHONPATH"])?.into()]
            }
            _ => bail!(
                "{} also has {}, which cannot be bundled in {}: put that code in its one file",
                path.display(),
                text::some_of(others.iter().map(|file| name_of(file))),
                sources.language.name
            ),
        };
        let entry = table.entry.filter(|_| sources.members.is_empty());
        let table = ProgramTable {
            language: Some(sources.language.name.clone()),
            entry,
            flags: table.flags,
        };
        Ok(Bundle {
            file_name: name_of(main).into(),
            table,
            drafts,
            notes,
            names_its_parts: family == Family::Python,
        })
    }
}

/// The rest of a path would tell a judge of the user's folders.
fn name_of(file: &Path) -> String {
    text::printable(&file.file_name().unwrap_or_default().to_string_lossy())
}
