//! Reads other people's problem packages into the tables of judge.toml.

mod cms;
mod kattis;
mod library_checker;
mod package;
mod polygon;
mod twins;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use self::package::{LARGEST, Package};
use crate::catalog::{Case, Listing};
use crate::config::edit::Addition;
use crate::config::{Order, Recipe};

type Reader = fn(&Package) -> Result<Translation>;

/// Each format, by the file that marks it. Anything else is a folder of cases.
const FORMATS: &[(&str, Reader)] = &[
    (kattis::MARKER, kattis::translate),
    (kattis::DOMJUDGE_FILE, kattis::translate),
    (polygon::MARKER, polygon::translate),
    (library_checker::MARKER, library_checker::translate),
    (cms::MARKER, cms::translate),
];

/// A package in our terms. Its paths start at the package's folder.
#[derive(Default)]
pub struct Translation {
    pub addition: Addition,
    pub cases: Vec<Case>,
    /// Files to put beside every program.
    pub resources: Vec<PathBuf>,
    /// Headers, modules and data that programs may use. They keep their places.
    pub companions: Vec<PathBuf>,
    /// Files that the package does not have as they are, each with its text.
    pub written: Vec<(PathBuf, String)>,
    /// Replacements to make in programs.
    pub constants: Constants,
    /// How to find the time limit if the package gives none.
    pub time_rule: Option<TimeRule>,
}

/// The slowest run of `programs` times `multiplier`, rounded up to a multiple of `resolution`.
pub struct TimeRule {
    pub programs: Vec<PathBuf>,
    pub multiplier: f64,
    pub resolution: Duration,
}

/// Each mark, with the text that it stands for.
#[derive(Default)]
pub struct Constants(pub Vec<(String, String)>);

impl Translation {
    pub fn is_invalid(&self, case: &Case) -> bool {
        self.addition
            .table
            .invalid
            .iter()
            .flatten()
            .any(|folder| Path::new(&*case.name).starts_with(folder))
    }

    fn add_recipe(&mut self, case: &str, path: PathBuf, arguments: Vec<String>) -> Result<()> {
        let has_a_mark = |word: &String| {
            word.contains("{seed}")
                || word.contains("{number}")
                || ["|", "&&", "<", ">"].contains(&&**word)
        };
        ensure!(
            !case.contains('{') && !arguments.iter().any(has_a_mark),
            "the command that makes {case} cannot be translated exactly"
        );
        self.addition
            .table
            .generate
            .get_or_insert_default()
            .insert(case.into(), Recipe::Command { path, arguments });
        Ok(())
    }

    /// Gives a recipe to each case whose input is absent. Their names end in their numbers.
    fn add_recipes(
        &mut self,
        package: &Package,
        command_for: impl Fn(usize) -> Result<(PathBuf, Vec<String>)>,
    ) -> Result<()> {
        for case in Vec::from_iter(self.cases.extract_if(.., |case| !package.has(&*case.input))) {
            let number = case.name.rsplit('/').next().unwrap_or_default().parse()?;
            let (path, arguments) = command_for(number)
                .with_context(|| format!("it has no {}", case.input.display()))?;
            self.add_recipe(&case.name, path, arguments)?;
        }
        Ok(())
    }
}

impl Constants {
    pub fn fill(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, (mark, value)| text.replace(mark, value))
    }
}

pub fn translate(package: &Package) -> Result<Translation> {
    let format = FORMATS.iter().find(|(marker, _)| package.has(marker));
    let mut found = format.map_or(plain_cases as Reader, |format| format.1)(package)?;
    ensure!(
        !found.cases.is_empty() || found.addition.table.generate.is_some(),
        "it has no cases: expected files such as 1.in with 1.out, or a package that has or makes some"
    );
    let unanswered: Vec<_> = found
        .cases
        .iter()
        .filter(|case| case.answer.is_none() && !found.is_invalid(case))
        .map(|case| &case.name)
        .collect();
    let table = &found.addition.table;
    if !unanswered.is_empty()
        && table.interactor.is_none()
        && table.objective.is_none()
        && table.passes.is_none()
    {
        found
            .addition
            .notes
            .push(format!("there is no answer for {}", crate::text::some_of(unanswered.iter())));
    }
    Ok(found)
}

fn plain_cases(package: &Package) -> Result<Translation> {
    // This also refuses a link to a folder outside, before the search for cases would follow it.
    let everything = package.tree("")?;
    let is_marker = |path: &&PathBuf| FORMATS.iter().any(|(marker, _)| path.ends_with(marker));
    if let Some(folder) = everything.iter().find(is_marker).and_then(|marker| marker.parent()) {
        bail!("it holds packages, such as {}: import each by itself", folder.display());
    }
    let cases = Listing::read(package.root(), Order::Natural)?.cases;
    Ok(Translation { cases, ..Translation::default() })
}

/// Fails, naming each feature that a package uses.
fn unsupported(features: &[(bool, &str)]) -> Result<()> {
    let used: Vec<&str> =
        features.iter().filter(|(used, _)| *used).map(|(_, name)| *name).collect();
    ensure!(used.is_empty(), "the package needs what is not supported yet: {}", used.join("; "));
    Ok(())
}

fn note_unused(place: &str, keys: &[String]) -> Option<String> {
    (!keys.is_empty()).then(|| format!("not used from {place}: {}", keys.join(", ")))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}
