//! Shows a mistake in judge.toml at its line.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::de::{DeTable, DeValue};

use super::Config;
use crate::description::{Mistake, Place};
use crate::text;

pub const BACKSLASH_HELP: &str = "in a path, write / for each backslash, or use 'single quotes'";

#[derive(Debug)]
pub struct Diagnostic {
    path: String,
    text: String,
    span: Range<usize>,
    message: String,
    help: Option<String>,
    /// The file whose absence is the mistake.
    pub missing_file: Option<PathBuf>,
}

impl Diagnostic {
    pub(super) fn with_help(self, help: String) -> Diagnostic {
        Diagnostic { help: Some(help), ..self }
    }

    pub(super) fn with_missing_file(self, path: PathBuf) -> Diagnostic {
        Diagnostic { missing_file: Some(path), ..self }
    }

    pub fn render(&self, renderer: &Renderer) -> String {
        let place = AnnotationKind::Primary.span(self.span.clone());
        let snippet = Snippet::source(&self.text).path(&self.path).annotation(place);
        let help = self.help.iter().map(|help| Level::HELP.message(text::printable(help)));
        let title = Level::ERROR.primary_title(text::printable(&self.message));
        renderer.render(&[title.element(snippet).elements(help)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.render(&Renderer::plain()).trim_start_matches("error: "))
    }
}

impl std::error::Error for Diagnostic {}

impl Config {
    /// Points at the last of `place`: keys, and then perhaps a string that is somewhere below them.
    pub(super) fn mistake(&self, place: &[&str], message: String) -> Diagnostic {
        self.error_at(self.span_of(place), message)
    }

    /// Points at a line of a problem's description.
    pub fn place(&self, problem: &str, mistake: &Mistake) -> Diagnostic {
        let (key, line) = match mistake.place {
            Place::Input(line) => ("input", line),
            Place::Constraints(line) => ("constraints", line),
        };
        self.mistake_in_line(&["problems", problem, key], line, mistake.message.clone())
    }

    /// Points at a line of the string that `keys` lead to.
    pub(super) fn mistake_in_line(
        &self,
        keys: &[&str],
        line: usize,
        message: String,
    ) -> Diagnostic {
        let key = self.span_of(keys);
        // After three quotes, a line break is not part of the string.
        let value = self.text[key.end..].trim_start_matches([' ', '\t', '=']);
        let lines = ["\"\"\"", "'''"].iter().find_map(|quotes| value.strip_prefix(quotes));
        let lines = lines.map(|lines| lines.strip_prefix('\n').unwrap_or(lines));
        let span = lines.and_then(|lines| {
            let before: usize = lines.split_inclusive('\n').take(line).map(str::len).sum();
            let rest = lines[before..].trim_start_matches([' ', '\t']);
            let start = self.text.len() - rest.len();
            Some(start..start + rest.lines().next()?.len())
        });
        self.error_at(span.unwrap_or(key), message)
    }

    /// Puts a mistake that came to light only in the use of a description at its line.
    pub fn explain(&self, problem: &str, error: anyhow::Error) -> anyhow::Error {
        error.downcast().map_or_else(|other| other, |mistake| self.place(problem, &mistake).into())
    }

    pub(super) fn span_of(&self, place: &[&str]) -> Range<usize> {
        let document = DeValue::Table(DeTable::parse_recoverable(&self.text).0.into_inner());
        let step = |(span, within), word: &&str| find(word, within).unwrap_or((span, within));
        place.iter().fold((0..0, &document), step).0
    }

    fn error_at(&self, span: Range<usize>, message: String) -> Diagnostic {
        let path = self.path().display().to_string();
        Diagnostic { path, text: self.text.clone(), span, message, help: None, missing_file: None }
    }

    pub(super) fn syntax_error(&self, error: &toml::de::Error) -> Diagnostic {
        let (span, message) = (error.span().unwrap_or(0..0), error.message());
        if message.contains("escaped value") || message.contains("unicode value") {
            return self.error_at(span, message.into()).with_help(BACKSLASH_HELP.into());
        }
        // serde writes "unknown field `x`, expected one of `a`, `b`".
        let Some((unknown, choices)) =
            message.split_once("`, expected ").filter(|_| message.starts_with("unknown "))
        else {
            return self.error_at(span, message.into());
        };
        let word = unknown.split_once('`').map_or("", |(_, word)| word);
        let help = match text::nearest(word, choices.split('`').skip(1).step_by(2)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("expected {choices}"),
        };
        let what = if unknown.starts_with("unknown field") { "key" } else { "value" };
        self.error_at(span, format!("unknown {what} `{word}`")).with_help(help)
    }
}

/// Where `word` stands as a key or a string, and its value. A key of `within` itself comes first.
fn find<'a>(word: &str, within: &'a DeValue<'a>) -> Option<(Range<usize>, &'a DeValue<'a>)> {
    let inner: Vec<_> = match within {
        DeValue::Table(table) => match table.get_key_value(word) {
            Some((key, value)) => return Some((key.span(), value.get_ref())),
            None => table.values().collect(),
        },
        DeValue::Array(items) => items.iter().collect(),
        _ => return None,
    };
    inner.into_iter().find_map(|value| match value.get_ref() {
        // A recipe starts with its program.
        text @ DeValue::String(string)
            if string == word || string.split(' ').next() == Some(word) =>
        {
            Some((value.span(), text))
        }
        other => find(word, other),
    })
}
