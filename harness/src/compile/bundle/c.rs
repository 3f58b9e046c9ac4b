//! C and C++: each of the user's headers takes the place of the line that includes it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Bundle;
use crate::compile::languages::c::{Include, includes};
use crate::system::HOST;
use crate::units::ByteSize;
use crate::{files, text};

const LARGEST: ByteSize = ByteSize::mib(64);

pub struct Headers<'a> {
    pub folders: &'a [PathBuf],
    /// The real paths of the user's files that the compiler read. A header for `#ifdef LOCAL` alone is not one.
    pub used: HashSet<PathBuf>,
    /// These are the user's own even inside the system's folders.
    pub libraries: &'a [PathBuf],
}

#[derive(Default)]
struct Draft {
    /// Bytes, since a compiler takes comments in any encoding.
    code: Vec<u8>,
    /// Whether headers lose their indentation, which brings all of the AtCoder Library under the limit.
    is_tight: bool,
    notes: Vec<String>,
    open: Vec<PathBuf>,
    /// The guarded headers that are there under no `#if`, and so are never needed again.
    settled: HashSet<PathBuf>,
    /// What stands for each `#pragma once`.
    guards: HashMap<PathBuf, usize>,
}

impl Headers<'_> {
    /// Also returns notes on it.
    pub fn inline(&self, main: &Path) -> Result<(Vec<u8>, Vec<String>)> {
        let draft = |is_tight| {
            let mut draft = Draft { is_tight, ..Draft::default() };
            self.add(main, false, &mut draft).map(|()| (draft.code, draft.notes))
        };
        let whole = draft(false)?;
        if whole.0.len() as u64 > Bundle::USUAL_LIMIT.0 { draft(true) } else { Ok(whole) }
    }

    fn add(&self, file: &Path, is_conditional: bool, draft: &mut Draft) -> Result<()> {
        let (real, mut code) = (files::real_path(file), Vec::new());
        if draft.settled.contains(&real) || draft.open.contains(&real) {
            return Ok(());
        }
        ensure!(draft.code.len() as u64 <= LARGEST.0, "the bundle is over the limit of {LARGEST}");
        text::copy_cleaned(fs_err::File::open(file)?, &mut code)?;
        let lines = lines(&code);
        let is_once = |line: &Line| line.words().eq(["pragma", "once"]);
        let (has_pragma, has_guard) =
            (!draft.open.is_empty() && lines.iter().any(is_once), has_guard(&lines));
        let next = draft.guards.len();
        let needs_guard = has_pragma && (is_conditional || draft.guards.contains_key(&real));
        if needs_guard {
            let guard =
                format!("BUNDLED_HEADER_{}", draft.guards.entry(real.clone()).or_insert(next));
            draft.code.extend(format!("#ifndef {guard}\n#define {guard}\n").bytes());
        }
        draft.open.push(real.clone());
        let mut depth = 0;
        for line in lines.iter().filter(|line| !(has_pragma && is_once(line))) {
            depth += line.step();
            match self.header_of(line, file) {
                Some(header) => {
                    self.add(&header, is_conditional || depth > isize::from(has_guard), draft)?;
                    draft.code.extend(line.after_the_name());
                }
                None if line.words().any(|word| word == "__has_include") => {
                    self.decide_tests(line, file, draft)
                }
                None if draft.is_tight && draft.open.len() > 1 && line.starts_afresh => {
                    draft.code.extend(line.bytes.trim_ascii_start())
                }
                None => draft.code.extend(line.bytes),
            }
        }
        draft.open.pop();
        draft.code.extend(if needs_guard { &b"#endif\n"[..] } else { b"" });
        if (has_pragma || has_guard) && !is_conditional {
            draft.settled.insert(real);
        }
        Ok(())
    }

    /// A judge has none of the user's headers, and so would take the other branch.
    fn decide_tests(&self, line: &Line, file: &Path, draft: &mut Draft) {
        let mut code = String::from_utf8_lossy(line.bytes).into_owned();
        for (start, _) in line.code.match_indices("__has_include") {
            let test = line.code[start..].split_inclusive(')').next().unwrap_or_default();
            if includes(test).next().and_then(|include| self.find(include, file)).is_some() {
                code = code.replace(test, "1");
                draft.notes.push(format!("`{test}` holds here, so it does in the bundle too"));
            }
        }
        draft.code.extend(code.bytes());
    }

    fn header_of(&self, line: &Line, file: &Path) -> Option<PathBuf> {
        line.words().next().filter(|word| *word == "include")?;
        self.find(includes(&line.code).next()?, file)
    }

    /// `None` for a header that is not to be written in.
    fn find(&self, include: Include, file: &Path) -> Option<PathBuf> {
        let (name, own_folder) = match include {
            Include::Quoted(name) => (name, file.parent()),
            Include::Bracketed(name) => (name, None),
            Include::Computed => return None,
        };
        let folders = own_folder.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let header = folders.map(|folder| folder.join(name)).find(|path| path.is_file())?;
        let is_installed_library = self.libraries.iter().any(|library| {
            header.starts_with(library)
                && HOST.system_folders.iter().any(|system| library.starts_with(system))
        });
        (is_installed_library || self.used.contains(&files::real_path(&header))).then_some(header)
    }
}

struct Line<'a> {
    bytes: &'a [u8],
    /// Without its comments and raw strings.
    code: String,
    /// Whether nothing goes on into it from the line above.
    starts_afresh: bool,
}

impl Line<'_> {
    /// Those of its directive, if it is one.
    fn words(&self) -> impl Iterator<Item = &str> {
        let directive = self.code.trim_start().strip_prefix('#').unwrap_or_default();
        directive
            .split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_')
            .filter(|word| !word.is_empty())
    }

    /// How it changes the depth of `#if`s.
    fn step(&self) -> isize {
        match self.words().next() {
            Some("if" | "ifdef" | "ifndef") => 1,
            Some("endif") => -1,
            _ => 0,
        }
    }

    /// A comment that starts after an `#include`, and may go on below it.
    fn after_the_name(&self) -> &[u8] {
        let comment = memchr::memmem::find(self.bytes, b"/*");
        let is_hidden =
            |start: &usize| memchr::memmem::find(&self.bytes[..*start], b"//").is_some();
        comment
            .filter(|start| !is_hidden(start) && self.bytes[..*start].contains(&b'#'))
            .map_or(&[], |start| &self.bytes[start..])
    }
}

fn lines(code: &[u8]) -> Vec<Line<'_>> {
    // What ends the comment or the raw string that is open.
    let mut closer: Option<String> = None;
    let mut is_continued = false;
    let line = |bytes| {
        let (text, mut code) = (String::from_utf8_lossy(bytes), String::new());
        let (mut rest, starts_afresh) = (&*text, closer.is_none() && !is_continued);
        is_continued = text.trim_end().ends_with('\\');
        while let Some(first) = rest.chars().next() {
            if let Some(end) = &closer {
                let Some((_, after)) = rest.split_once(end.as_str()) else { break };
                (rest, closer) = (after, None);
            } else if rest.starts_with("//") {
                break;
            } else if let Some(after) = rest.strip_prefix("/*") {
                (rest, closer) = (after, Some("*/".into()));
            } else if let Some((mark, after)) =
                rest.strip_prefix("R\"").and_then(|rest| rest.split_once('('))
            {
                (rest, closer) = (after, Some(format!("){mark}\"")));
            } else {
                let is_digit_mark =
                    first == '\'' && code.ends_with(|last: char| last.is_ascii_hexdigit());
                let length = if "\"'".contains(first) && !is_digit_mark {
                    literal_length(rest)
                } else {
                    first.len_utf8()
                };
                code += &rest[..length];
                rest = &rest[length..];
            }
        }
        Line { bytes, code, starts_afresh }
    };
    code.split_inclusive(|&byte| byte == b'\n').map(line).collect()
}

fn literal_length(code: &str) -> usize {
    let (bytes, mut at) = (code.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

/// Whether all of a file is inside `#ifndef NAME`, `#define NAME` and `#endif`.
fn has_guard(lines: &[Line]) -> bool {
    let lines = Vec::from_iter(lines.iter().filter(|line| !line.code.trim().is_empty()));
    let [test, define, .., _] = &lines[..] else { return false };
    let (test, define) = (Vec::from_iter(test.words()), Vec::from_iter(define.words()));
    let mut depth = 0;
    let leaves = |line: &&Line| {
        depth += line.step();
        depth == 0 || (depth == 1 && line.words().next().is_some_and(|word| word.starts_with("el")))
    };
    matches!((&test[..], &define[..]), (["ifndef", name], ["define", same, ..]) if name == same)
        && lines.iter().position(leaves) == Some(lines.len() - 1)
}
