//! Command lines: those in the table of languages, and those given with `--command`.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, anyhow};

use super::toolchain::Toolchain;
use super::{BuildError, Builder, Dependencies, Program, Result};
use crate::config::Language;
use crate::words::{self, tool_family, tool_of};

const LIST_MARKS: [char; 4] = ['=', ':', ';', ','];

pub fn utf8(path: &Path) -> Result<String> {
    let name = || format!("the name of {} is not UTF-8: rename it", path.display());
    Ok(path.to_str().with_context(name)?.into())
}

/// Values for the `{names}` in a command line. No shell is involved, so a value stays one word.
#[derive(Default)]
pub struct Placeholders(HashMap<&'static str, Vec<String>>);

impl Placeholders {
    pub fn set(&mut self, name: &'static str, value: impl ToString) {
        self.0.insert(name, vec![value.to_string()]);
    }

    /// Where the placeholder is a whole word, it becomes one word for each path.
    pub fn set_paths(&mut self, name: &'static str, paths: &[impl AsRef<Path>]) -> Result<()> {
        self.0.insert(name, paths.iter().map(|path| utf8(path.as_ref())).collect::<Result<_>>()?);
        Ok(())
    }

    pub fn expand(&self, line: &str) -> Vec<String> {
        self.expand_words(words::split(line).unwrap_or_default())
    }

    pub fn expand_words(&self, words: Vec<String>) -> Vec<String> {
        let list = |word: &str| self.0.get(word.strip_prefix('{')?.strip_suffix('}')?).cloned();
        words
            .into_iter()
            .flat_map(|word| list(&word).unwrap_or_else(|| vec![self.fill(&word)]))
            .collect()
    }

    fn fill(&self, word: &str) -> String {
        let mut pieces = word.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known =
                piece.split_once('}').and_then(|(name, rest)| Some((self.0.get(name)?, rest)));
            filled += &known.map_or(format!("{{{piece}"), |(words, rest)| words.join(" ") + rest);
        }
        filled
    }
}

/// The paths in a command's arguments that exist from `folder`, each with the index of its word.
/// They may be inside a word, as in `-Ilib`, `--extern=a=liba.rlib`, `@flags` or `a.jar:b.jar`.
pub fn named_paths<'a>(words: &'a [String], folder: &Path) -> Vec<(usize, &'a str)> {
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate().skip(1) {
        let joined = ["-I", "-L", "-iquote", "-isystem", "@"]
            .iter()
            .find_map(|option| word.strip_prefix(option));
        let value = joined.unwrap_or(word);
        // A bare word such as `build` may only happen to name a folder.
        let may_be_folder =
            word.starts_with('-') || words[index - 1].starts_with('-') || words::is_path(word);
        let exists = |piece: &&str| {
            let path = folder.join(piece);
            !piece.is_empty() && (path.is_file() || (may_be_folder && path.exists()))
        };
        let pieces = if exists(&value) { vec![value] } else { pieces_of(value).collect() };
        found.extend(pieces.into_iter().filter(exists).map(|piece| (index, piece)));
    }
    found
}

/// Splits at each of [`LIST_MARKS`], but for the colon of a drive letter.
fn pieces_of(word: &str) -> impl Iterator<Item = &str> {
    word.split(['=', ';', ',']).flat_map(|piece| {
        let has_drive = matches!(Path::new(piece).components().next(), Some(Component::Prefix(_)));
        piece.split(move |symbol| symbol == ':' && !has_drive)
    })
}

/// A program runs in a scratch folder, so the paths in its command that start at `folder` are made
/// absolute. Returns those paths, which it may then read.
pub fn anchor_paths(words: &mut [String], folder: &Path) -> Result<Vec<PathBuf>> {
    let (written, mut named) = (words.to_vec(), Vec::new());
    for (index, piece) in named_paths(&written, folder) {
        let (word, path) = (&mut words[index], folder.join(piece));
        // In an option such as `-Dmode=test` or `-Dtmp=.`, a plain word may mean anything.
        let is_clearly_a_path = Path::new(piece).file_name().is_some()
            && (!word.starts_with('-') || piece.contains('.') || words::is_path(piece));
        let absolute = utf8(&path)?;
        let anchor = |part: &str| match part.trim_end_matches(LIST_MARKS) == piece {
            true => part.replacen(piece, &absolute, 1),
            false => part.into(),
        };
        if word == piece {
            word.clone_from(&absolute);
        } else if is_clearly_a_path {
            *word = word.split_inclusive(LIST_MARKS).map(anchor).collect();
        }
        named.extend(word.contains(&absolute).then_some(path));
    }
    Ok(named)
}

impl Builder {
    pub(super) fn wrap_command(
        &self,
        line: &str,
        dependencies: &mut Dependencies,
    ) -> Result<Program> {
        let words = words::split(line).filter(|words| !words.is_empty());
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

        let here = std::env::current_dir()?;
        let mut named = anchor_paths(&mut words, &here)?;
        let is_on_path = !words::is_path(&words[0]) && which::which(&words[0]).is_ok();
        if !is_on_path && here.join(&words[0]).is_file() {
            named.push(here.join(&words[0]));
            words[0] = utf8(&here.join(&words[0]))?;
        }
        let runs_it = |language: &&Language| {
            let tool = language.run.as_deref().and_then(tool_of);
            tool.is_some_and(|tool| tool_family(&tool) == tool_family(&words[0]))
        };
        let native = self.languages.named("c").context("the table has no C")?;
        let language = self
            .languages
            .iter()
            .filter(runs_it)
            .min_by_key(|language| language.like.is_some())
            .unwrap_or(native);
        let toolchain =
            Toolchain::find(self, language, &words[..1], &here).map_err(|error| match error {
                BuildError::NoTool { fault, .. } if !is_on_path && !words::is_path(&words[0]) => {
                    BuildError::NoTool { fault, cure: "check its name, or give its path".into() }
                }
                other => other,
            })?;
        let mut command = toolchain.command(words)?;
        command.readable.extend_from_slice(&named);
        named.retain(|path| path.is_file());
        *dependencies = Dependencies::on(named.into_iter().collect());
        Ok(Program { command, ..Program::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_clearly_a_path_is_anchored() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        ["a.jar", "true"].iter().for_each(|name| std::fs::write(path(name), "").unwrap());
        let mut words = ["java", "-Dtmp=.", "-Dx=true", "-cp", ".;a.jar;b.jar"].map(String::from);
        assert_eq!(anchor_paths(&mut words, folder.path()).unwrap(), [path("a.jar")]);
        let list = format!(".;{};b.jar", path("a.jar").display());
        assert_eq!(words, ["java", "-Dtmp=.", "-Dx=true", "-cp", &list]);
    }
}
