//! A precompiled header of a C++ source's own opening lines.
//!
//! The source itself is compiled as it is, with the header read first. So its line numbers stay
//! true, and it gets no declaration that it did not ask for. Its opening lines are then read a
//! second time, which is checked to change nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::opening::opening_lines;
use super::{Kind, Order, Shortcut};
use crate::compile::command::{named_paths, utf8};
use crate::compile::languages::{Build, makefile};
use crate::compile::{Builder, Result};
use crate::process::Command;
use crate::system::files::plain_path;
use crate::text::code_in;
use crate::words::tool_family;

const NAME: &str = "opening-lines.h";
/// With fewer headers than this, a build is quick enough.
pub const WORTH_IT: usize = 200;
/// It links in half the time.
const FAST_LINKER: &str = "-fuse-ld=gold";
/// No pragma changes these.
const STEADY_MACROS: &str = "__LINE__ __FILE__ __VA_ARGS__ __VA_OPT__ __FUNCTION__ __PRETTY_FUNCTION__ __COUNTER__ __GNUC__ __APPLE__";
const PROBE: &str = "int main() { try { throw 0; } catch (int code) { return code; } return 1; }\n";

/// The header that would suit `command`, if one could.
pub fn order(build: &Build, command: &Command) -> Option<Order> {
    let (sources, working_folder) = (build.sources, build.working_folder());
    let source = plain_path(&sources.main);
    let opening = opening_lines(&code_in(&sources.main));
    let (mut words, mut flags) = (command.words.iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "-o" | "-x" => _ = words.next(),
            _ if source == *word => {}
            _ => flags.push(word.clone()),
        }
    }
    let is_odd = |flag: &String| {
        ["-include", "-imacros", "-M", "@"].iter().any(|start| flag.starts_with(start))
            || Path::new(flag).starts_with(build.output)
    };
    if opening.is_empty()
        || !tool_family(&flags[0]).ends_with("++")
        || sources.units.len() > 1
        || sources.folder.join("bits").exists()
        || flags.iter().any(is_odd)
    {
        return None;
    }
    let is_local =
        named_paths(&flags, &working_folder).iter().any(|(_, path)| Path::new(path).is_relative());
    let kind = Kind::Header(opening);
    let terms =
        (&kind, &flags, build.toolchain.digest_of_tools(), is_local.then_some(&working_folder));
    let folder = build.builder.shortcuts.folder_for(terms);
    let retries = sources.language.retry.clone().unwrap_or_default();
    Some(Order {
        kind,
        command: Command { words: flags, ..command.clone() },
        retries,
        working_folder,
        folder,
    })
}

impl Shortcut {
    /// Whether code that is read after the header could tell it from the text.
    pub fn shows_to(&self, file: &Path) -> bool {
        let is_the_compilers = |word: &str| {
            word.strip_prefix("__")
                .is_some_and(|name| name.starts_with(|first: char| first.is_ascii_uppercase()))
                && !STEADY_MACROS.split(' ').any(|steady| steady == word)
        };
        self.has_other_macros
            && code_in(file)
                .split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_')
                .any(is_the_compilers)
    }

    /// Like [`Shortcut::shows_to`], for the rest of the `files` that it [fits](Shortcut::fits).
    pub fn shows_to_headers(&self, files: &[PathBuf]) -> bool {
        files.iter().skip(1 + self.files.len()).any(|file| self.shows_to(file))
    }

    /// Whether a source that reads these files, after itself, starts with the same headers.
    pub fn fits(&self, files: &[PathBuf]) -> bool {
        files.get(1..).is_some_and(|headers| headers.starts_with(&self.files))
    }
}

/// Whether the compiler would have put it otherwise without the shortcut.
pub fn shows_in(said: &str) -> bool {
    [NAME, "<command-line>", "<built-in>", "gold", "collect2", "linker"]
        .iter()
        .any(|mark| said.contains(mark))
}

pub(super) fn make(order: &Order, opening: &str, builder: &Builder) -> Result<Shortcut> {
    let path = |name: &str| utf8(&order.folder.join(name));
    // MinGW adds `.exe` to a name with no extension.
    let (header, precompiled, draft) =
        (path(NAME)?, path(&format!("{NAME}.gch"))?, path("draft.gch")?);
    let (source, program) = (path("probe.cpp")?, path("probe.exe")?);
    _ = fs_err::remove_file(&precompiled);
    fs_err::write(&header, opening)?;
    fs_err::write(&source, format!("{opening}{PROBE}"))?;

    let is_for_linker = |flag: &String| {
        ["-Wl,", "-l", "-L", "-static", "-fuse-ld"].iter().any(|start| flag.starts_with(start))
    };
    let mut unlinked = order.clone();
    unlinked.command.words.retain(|flag| !is_for_linker(flag));
    let run = |words: &[&str]| unlinked.run(builder, words);
    let listing = run(&["-M", &source])?.unwrap_or_default();
    let files =
        makefile::prerequisites(&listing, &order.working_folder).into_iter().skip(1).collect();
    let text = run(&["-E", "-P", &source])?.unwrap_or_default();
    let has_other_macros = text.lines().any(|line| {
        line.starts_with("#pragma") && (line.contains("target") || line.contains("optimize"))
    });
    let mut shortcut = Shortcut { files, has_other_macros, ..Shortcut::default() };

    // The C library's headers leave `__need…` set or not, by which of them came last.
    let macros = |listed: Option<String>| {
        listed.map(|text| {
            BTreeSet::from_iter(
                text.lines().filter(|line| !line.starts_with("#define __need")).map(String::from),
            )
        })
    };
    let once = macros(run(&["-E", "-dM", &source])?);
    let twice = macros(run(&["-E", "-dM", "-include", &header, &source])?);
    if once.is_none()
        || once != twice
        || run(&["-x", "c++-header", &header, "-o", &draft])?.is_none()
    {
        _ = fs_err::remove_file(draft);
        return Ok(shortcut);
    }
    fs_err::rename(draft, precompiled)?;

    let chooses_linker = order.command.words.iter().any(|flag| flag.starts_with("-fuse-ld"));
    let choices = [&["-include", &header, FAST_LINKER][..], &["-include", &header]];
    for flags in &choices[usize::from(chooses_linker)..] {
        let built = order
            .run(builder, &[flags, &["-Winvalid-pch", &source, "-o", &program][..]].concat())?;
        let probe = Command { words: vec![program.clone()], ..order.command.clone() };
        if built.is_some() && builder.run_tool(probe, &order.folder).is_ok_and(|ran| ran.succeeded)
        {
            shortcut.flags = flags.iter().map(|&flag| flag.into()).collect();
            break;
        }
    }
    _ = fs_err::remove_file(program);
    Ok(shortcut)
}
