//! Reads a problem of Library Checker, whose cases are all made by programs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;

use super::{Package, Translation, has_extension, note_unused};
use crate::config::{Paths, ProgramTable, Recipe, Written};
use crate::units::ByteSize;
use crate::verdict::{Demand, Verdict, Verdicts};

pub const MARKER: &str = "info.toml";
const HASH_FILE: &str = "hash.json";
/// The headers that all problems share. It is two folders above each.
const COMMON: &str = "common";
const RIGHT_SOLUTION: &str = "sol/correct.cpp";

type Rest = IndexMap<String, toml::Value>;

#[derive(Deserialize)]
struct Info {
    title: Option<String>,
    timelimit: f64,
    checker: Option<PathBuf>,
    verifier: Option<PathBuf>,
    tests: Vec<Test>,
    #[serde(default)]
    solutions: Vec<Solution>,
    #[serde(default)]
    params: Rest,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
struct Test {
    name: PathBuf,
    number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Solution {
    name: PathBuf,
    expect: Option<String>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    function: bool,
    #[serde(flatten)]
    rest: Rest,
}

pub fn translate(package: &Package) -> Result<Translation> {
    let info: Info =
        toml::from_str(&package.read(MARKER)?).with_context(|| format!("cannot read {MARKER}"))?;
    let mut found =
        Translation { written: package.shared_headers(COMMON)?, ..Translation::default() };
    ensure!(
        !found.written.is_empty(),
        "it needs the folder ../../{COMMON}: import it from a whole copy of library-checker-problems"
    );
    found.written.push(("params.h".into(), parameters(&info.params)?));
    let is_source =
        |path: &PathBuf| ["cpp", "h", "hpp"].iter().any(|kind| has_extension(path, kind));
    found.companions = package.tree("")?.into_iter().filter(is_source).collect();

    let table = &mut found.addition.table;
    let (checker, verifier) = (
        info.checker.unwrap_or("checker.cpp".into()),
        info.verifier.unwrap_or("verifier.cpp".into()),
    );
    let mut programs =
        vec![(checker.clone(), false), (verifier.clone(), false), (RIGHT_SOLUTION.into(), false)];
    (table.title, table.solution) = (info.title, Some(RIGHT_SOLUTION.into()));
    (table.checker, table.validator) = (Some(checker), Some(Paths(vec![verifier])));
    table.time_limit =
        Some(Written::seconds(info.timelimit).with_context(|| format!("cannot read {MARKER}"))?);
    table.memory_limit = Some(Written::size(ByteSize::gib(1))?);
    // The hashes are of the very bytes.
    (table.hashes, table.raw_files) =
        (package.has(HASH_FILE).then(|| HASH_FILE.into()), Some(true));

    let recipes = table.generate.get_or_insert_default();
    for Test { name, number } in info.tests.into_iter().filter(|test| test.number > 0) {
        let (stem, path) =
            (name.file_stem().unwrap_or_default().display(), Path::new("gen").join(&name));
        if Recipe::is_an_input(&name) {
            for case in (0..number).map(|place| format!("{stem}_{place:02}")) {
                recipes.insert(
                    case.clone(),
                    Recipe::Command {
                        path: path.with_file_name(case + ".in"),
                        arguments: Vec::new(),
                    },
                );
            }
        } else {
            programs.push((path.clone(), false));
            recipes.insert(
                format!("{stem}_{{00..{:02}}}", number - 1),
                Recipe::Command { path, arguments: vec!["{number}".into()] },
            );
        }
    }
    let mut unused = Vec::from_iter(info.rest.into_keys().filter(|key| key != "forum"));
    for solution in info.solutions {
        let path = Path::new("sol").join(&solution.name);
        table
            .expect
            .get_or_insert_default()
            .insert(path.clone(), Demand::Verdicts(solution.verdicts()?).into());
        programs.push((path, solution.function));
        unused.extend(solution.rest.into_keys().map(|key| format!("solutions.{key}")));
    }
    found.addition.programs = programs
        .into_iter()
        .map(|(path, is_function)| (path.clone(), build_of(&path, is_function)))
        .collect();
    found.addition.notes.extend(note_unused(MARKER, &unused));
    Ok(found)
}

impl Solution {
    fn verdicts(&self) -> Result<Verdicts> {
        use Verdict::*;
        // Its judge has no verdict of its own for too much memory.
        let kinds: [(&str, bool, &[Verdict]); 3] = [
            ("WA", self.allow_wa, &[WrongAnswer]),
            ("RE", self.allow_re, &[RuntimeError, MemoryLimit]),
            ("TLE", self.allow_tle, &[TimeLimit]),
        ];
        let expected = self.expect.as_deref().filter(|word| !["", "AC"].contains(word));
        let allowed =
            kinds.iter().filter(|(word, is_allowed, _)| *is_allowed && Some(*word) != expected);
        let allowed = Vec::from_iter(allowed.flat_map(|kind| kind.2).copied());
        let Some(expected) = expected else {
            return Ok(Verdicts {
                required: [vec![Accepted], allowed].concat(),
                ..Verdicts::of(Accepted)
            });
        };
        let unknown = || {
            anyhow!("{} expects {expected:?} in {MARKER}: write WA, RE or TLE", self.name.display())
        };
        let required = kinds.iter().find(|kind| kind.0 == expected).ok_or_else(unknown)?.2.into();
        Ok(Verdicts { required, also: allowed, is_first: false })
    }
}

fn build_of(program: &Path, is_function: bool) -> ProgramTable {
    let top = "{folder}".to_owned() + &"/..".repeat(program.iter().count() - 1);
    let grader = if is_function {
        format!(" -I{top}/grader {top}/grader/grader.cpp")
    } else {
        String::new()
    };
    ProgramTable {
        flags: Some(format!("-std=c++17 -I{top}/{COMMON}{grader}")),
        ..ProgramTable::default()
    }
}

/// The text of params.h.
fn parameters(all: &Rest) -> Result<String> {
    let line = |(name, value): (&String, &toml::Value)| match value {
        toml::Value::Integer(number) => Ok(format!("#define {name} (long long){number}\n")),
        toml::Value::Float(number) => Ok(format!("#define {name} {number:?}\n")),
        toml::Value::String(text) => Ok(format!("#define {name} \"{text}\"\n")),
        _ => bail!("the parameter {name} in {MARKER} is neither a number nor a string"),
    };
    all.iter().map(line).collect()
}
