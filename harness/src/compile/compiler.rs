//! Runs a language's build command, and learns which files it read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;

use super::command::Placeholders;
use super::sources::Sources;
use super::toolchain::Toolchain;
use super::{Artifact, BuildError, Builder, Profile, Result, cargo, java};
use crate::config::Retry;
use crate::exec::{Blob, Command, Invocation, Limits};
use crate::units::ByteSize;
use crate::{text, verdict};

/// Room for a cargo package's dependencies, and an end to `#include "/dev/zero"`.
const LIMITS: Limits = Limits {
    cpu: Duration::from_mins(20),
    idle: Duration::from_mins(5),
    memory: ByteSize::gib(8),
    stack: ByteSize::mib(64),
    output: ByteSize::gib(4),
    tasks: 4096,
};

impl Builder {
    /// Builds into `build`. Also returns every path whose change would call for another build.
    pub(super) fn compile(
        &self,
        sources: &Sources,
        toolchain: &Toolchain,
        profile: Profile,
        build: &Path,
    ) -> Result<(Artifact, Vec<PathBuf>)> {
        let language = sources.language;
        let (mut class, mut inputs) = (String::new(), Vec::new());
        if let Some(rustc) = toolchain.path_of("rustc") {
            inputs = cargo::settings_above(&sources.folder);
            if let Some(sources) = self.build_with_cargo(&sources.main, rustc, profile, build)? {
                inputs.extend_from_slice(&sources);
                return Ok((Artifact { class, sources }, inputs));
            }
        }

        if let Some(line) = language.build_command(profile) {
            let mut values = Placeholders::for_program(sources, build)?;
            if line.contains("{class-source}") {
                class = java::place_source(&sources.main, build, &mut values)?;
            }
            let command = toolchain.command(values.expand(line), language)?;
            let compiled = self.run_compiler(command, &language.retry, &sources.folder);
            if let Err(BuildError::Rejected(said)) = compiled {
                return Err(BuildError::Rejected(values.in_the_users_terms(said)?));
            }
            compiled?;
        }
        let mut read = match fs_err::read_to_string(build.join("program.d")) {
            Ok(rules) => {
                prerequisites(&rules).iter().map(|path| sources.folder.join(path)).collect()
            }
            Err(_) => sources.with_modules(),
        };
        read.extend_from_slice(&sources.bundled);
        inputs.extend_from_slice(&read);
        inputs.extend(sources.bundled.first().map(|_| sources.folder.clone()));
        read.retain(|path| !path.starts_with("/usr") || path.starts_with(&sources.folder));
        inputs.extend(read.iter().flat_map(|path| optional_headers(path)));
        Ok((Artifact { class, sources: read }, inputs))
    }

    /// Returns what the compiler printed to stdout.
    pub(super) fn run_compiler(
        &self,
        mut command: Command,
        retries: &[Retry],
        folder: &Path,
    ) -> Result<Vec<u8>> {
        let mut complaints = Vec::new();
        loop {
            let said = match self.run_tool(command.clone(), folder)? {
                Ok(printed) => return Ok(printed),
                Err(said) => said,
            };
            let retry = retries.iter().find_map(|retry| {
                let word = command.words.iter().position(|word| *word == retry.replace)?;
                (said.contains(&retry.when) && retry.with != retry.replace).then_some((word, retry))
            });
            // A retry for a named cause has dealt with that complaint.
            if retry.is_none_or(|(_, retry)| retry.when.is_empty()) {
                complaints.push(said);
            }
            match retry {
                Some((word, retry)) if complaints.len() <= retries.len() => {
                    command
                        .words
                        .splice(word..=word, retry.with.split_whitespace().map(String::from));
                }
                _ => break,
            }
        }
        // The settings that the source was written for draw the fewest complaints.
        let said = complaints.into_iter().min_by_key(String::len).unwrap_or_default();
        Err(BuildError::Rejected(said))
    }

    /// Runs a trusted tool, outside the sandbox. Returns its stdout, or what it said if it failed.
    pub(super) fn run_tool(
        &self,
        mut command: Command,
        folder: &Path,
    ) -> Result<std::result::Result<Vec<u8>, String>> {
        command.unconfined_in = Some(folder.into());
        let (outcome, stdout) =
            self.pool.run(&Invocation::new(&command, LIMITS), &Blob::from_bytes(b"")?)?;
        let stdout = stdout.contents()?;
        let Some(fault) = verdict::fault(&outcome, &LIMITS) else { return Ok(Ok(stdout.to_vec())) };
        let said = match outcome.stderr.trim() {
            "" => text::shortened(&text::from_bytes(&stdout), 16_000),
            said => said.into(),
        };
        if said.contains("No space left on device") || said.contains("Disk quota exceeded") {
            return Err(anyhow!(
                "the disk is full, so {} could not finish: {said}",
                command.words[0]
            )
            .into());
        }
        if outcome.stop.is_none() && outcome.exit_code().is_none() {
            return Err(anyhow!("{}: {}", command.words[0], fault.message).into());
        }
        let explains_itself = outcome.exit_code().is_some() && !said.is_empty();
        Ok(Err(if explains_itself {
            said
        } else {
            format!("{}: {}\n{said}", command.words[0], fault.message)
        }))
    }
}

/// The headers that a source asks about, which a compiler does not list while they are absent.
fn optional_headers(source: &Path) -> Vec<PathBuf> {
    let code = fs_err::read(source).unwrap_or_default();
    let name = |rest: &str| {
        Some(source.with_file_name(
            rest.trim_start_matches([' ', '(']).strip_prefix('"')?.split_once('"')?.0,
        ))
    };
    String::from_utf8_lossy(&code).split("__has_include").skip(1).filter_map(name).collect()
}

/// The files after the colon in the first rule of a makefile, as compilers write them.
pub fn prerequisites(rules: &str) -> Vec<PathBuf> {
    let rules = rules.replace("\\\n", " ");
    let first = rules.lines().next().and_then(|rule| rule.split_once(": ")).unwrap_or_default().1;
    // No path holds a NUL, so it can stand in for an escaped space.
    let first = first.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    first
        .split(' ')
        .filter(|path| !path.is_empty())
        .map(|path| path.replace('\0', " ").into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prerequisites_keep_their_odd_characters() {
        let rules = "/out/program: /my\\ work/a\\#1.cpp \\\n /usr/include/$$x.h\n\nother: rule\n";
        assert_eq!(
            prerequisites(rules),
            ["/my work/a#1.cpp", "/usr/include/$x.h"].map(PathBuf::from)
        );
    }
}
