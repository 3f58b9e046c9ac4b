//! Command lines: those in the table of languages, and those given with `--command`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use super::sources::Sources;
use super::toolchain::{Toolchain, tool_of};
use super::{Builder, Program, Result};
use crate::config::Language;
use crate::exec::Readable;

pub fn utf8(path: &Path) -> Result<String> {
    let name = || format!("the name of {} is not UTF-8: rename it", path.display());
    Ok(path.to_str().with_context(name)?.into())
}

/// Values for the `{names}` in a command line. No shell is involved, so a value stays one word.
#[derive(Default)]
pub struct Placeholders {
    values: HashMap<&'static str, String>,
    sources: Vec<String>,
}

impl Placeholders {
    pub fn for_program(sources: &Sources, build: &Path) -> Result<Placeholders> {
        let all = sources.all.iter().map(|path| utf8(path)).collect::<Result<_>>()?;
        let mut values = Placeholders { values: HashMap::new(), sources: all };
        values.set("source", utf8(&sources.main)?);
        values.set("folder", utf8(&sources.folder)?);
        values.set("build", utf8(build)?);
        values.set("binary", utf8(&build.join("program"))?);
        values.set("deps", utf8(&build.join("program.d"))?);
        Ok(values)
    }

    pub fn set(&mut self, name: &'static str, value: String) {
        self.values.insert(name, value);
    }

    pub fn expand(&self, line: &str) -> Vec<String> {
        let words = shlex::split(line).unwrap_or_default().into_iter();
        words
            .flat_map(|word| {
                if word == "{sources}" { self.sources.clone() } else { vec![self.fill(&word)] }
            })
            .collect()
    }

    /// A compiler's message with the user's own file in place of any copy, and with short paths.
    pub fn in_the_users_terms(&self, mut message: String) -> Result<String> {
        if let Some(copy) = self.values.get("class-source") {
            message = message.replace(copy, &self.values["source"]);
        }
        let here = format!("{}/", std::env::current_dir()?.display());
        Ok(if here == "//" { message } else { message.replace(&here, "") })
    }

    fn fill(&self, word: &str) -> String {
        let mut pieces = word.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known =
                piece.split_once('}').and_then(|(name, rest)| Some((self.values.get(name)?, rest)));
            filled.extend(known.map_or(["{", piece], |(value, rest)| [value, rest]));
        }
        filled
    }
}

impl Builder {
    /// The program runs in a scratch folder, so the files that its words name are made absolute,
    /// and are what it may read.
    pub(super) fn wrap_command(&self, line: &str) -> Result<Program> {
        let words = shlex::split(line).filter(|words| !words.is_empty());
        let mut words = words
            .with_context(|| format!("the command {line:?} is empty or has an unclosed quote"))?;
        if let Some(word) =
            words.iter().find(|word| ["|", "&&", "||", ";", "<", ">"].contains(&word.as_str()))
        {
            return Err(anyhow!(
                "no shell reads --command, so {word} means nothing: put it in a script"
            )
            .into());
        }

        let mut named: Vec<PathBuf> = Vec::new();
        let is_tool = !words[0].contains('/') && which::which(&words[0]).is_ok();
        let mut follows_an_option = false;
        for word in &mut words[usize::from(is_tool)..] {
            // A bare word such as `.` may only happen to name a folder.
            let (path, is_meant) = (Path::new(word), follows_an_option || word.contains('/'));
            follows_an_option = word.starts_with('-');
            if path.is_file() || (is_meant && path.exists()) {
                named.push(std::path::absolute(path)?);
                *word = utf8(&named[named.len() - 1])?;
            }
        }

        let name = Path::new(&words[0]).file_name().unwrap_or_default().to_string_lossy();
        // `python3.12` and `python` are found the way that `python3` is.
        let family = |tool: &str| {
            tool.trim_end_matches(|digit: char| digit.is_ascii_digit() || digit == '.').to_owned()
        };
        let runs_it = |language: &&Language| {
            language
                .run
                .as_deref()
                .and_then(tool_of)
                .is_some_and(|tool| tool == name || family(&tool) == family(&name))
        };
        let native = self.languages.named("c").context("the table has no C")?;
        let language = self.languages.iter().find(runs_it).unwrap_or(native);
        let toolchain =
            Toolchain::find(self, language, &[words[0].clone()], &std::env::current_dir()?)?;
        let mut command = toolchain.command(words, language)?;
        command.readable.extend(named.iter().cloned().map(Readable::Contents));
        named.retain(|path| path.is_file());
        Ok(Program { label: line.into(), command, sources: named, _lease: None })
    }
}
