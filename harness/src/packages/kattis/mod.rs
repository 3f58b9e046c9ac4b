//! Reads a Kattis, ICPC or DOMjudge problem package, in the legacy format or in 2025-09.

mod data;
mod limits;
mod submissions;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

pub use self::limits::DOMJUDGE_FILE;
use super::{Constants, Package, Translation, unsupported};
use crate::config::{Order, Paths, Protocol};
use crate::yaml::Yaml;

pub const MARKER: &str = "problem.yaml";

/// The keys that only describe a problem, a case or a submission.
const DESCRIPTIVE: &[&str] = &[
    "uuid",
    "version",
    "author",
    "authors",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "keywords",
    "description",
    "hint",
    "model_solution",
];

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Legacy,
    Current,
}

/// A file that is absent or empty has no keys.
fn read_yaml(package: &Package, path: impl AsRef<Path>, constants: &Constants) -> Result<Yaml> {
    let path = path.as_ref();
    if !package.has(path) {
        return Ok(Yaml::Null);
    }
    Yaml::parse(&constants.fill(&package.read(path)?))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// The keys that have not been taken, and would have had an effect.
fn unused_keys(mut settings: Yaml) -> Vec<String> {
    DESCRIPTIVE.iter().for_each(|key| _ = settings.take(key));
    settings.keys_left()
}

fn note_unused(place: &str, keys: &[String]) -> Option<String> {
    (!keys.is_empty()).then(|| format!("not used from {place}: {}", keys.join(", ")))
}

pub fn translate(package: &Package) -> Result<Translation> {
    let mut metadata = read_yaml(package, MARKER, &Constants::default())?;
    let version = match metadata.take("problem_format_version").text() {
        None | Some("legacy" | "legacy-icpc") => Version::Legacy,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft") => Version::Current,
        Some(other) => {
            bail!("{MARKER} is in format version {other}: only legacy and 2025-09 can be read")
        }
    };
    let kinds = [metadata.take("type").words(), metadata.take("validation").words()].concat();
    let is = |kind: &str| kinds.iter().any(|word| word.eq_ignore_ascii_case(kind));
    unsupported(&[
        (is("scoring") || is("score"), "scoring and subtasks"),
        (is("multi-pass"), "multi-pass judging"),
        (is("submit-answer"), "answers submitted as files"),
        (!package.list("include")?.is_empty(), "code included in submissions"),
    ])?;

    let mut found =
        Translation { constants: constants(metadata.take("constants")), ..Translation::default() };
    let arguments = data::read(package, &mut found)?;
    let flags = metadata.take("validator_flags").words().into_iter();
    let flags: Vec<String> =
        flags.map(|flag| found.constants.fill(&flag)).chain(arguments.output_validator).collect();
    let table = &mut found.addition.table;
    match output_validator(package, version == Version::Legacy && !is("custom"))? {
        None if is("custom") || is("interactive") => {
            bail!("{MARKER} calls for an output validator, and the package has none")
        }
        None => {
            let rule = format!("kattis {}", flags.join(" ")).trim_end().parse();
            table.compare =
                Some(rule.map_err(|reason| {
                    anyhow!("the package's validator flags are wrong: {reason}")
                })?);
        }
        validator => {
            *if is("interactive") { &mut table.interactor } else { &mut table.checker } = validator;
            table.checker_args = Some(flags).filter(|flags| !flags.is_empty());
        }
    }
    match arguments.input_validator {
        Some(arguments) => {
            let validators =
                [package.list("input_validators")?, package.list("input_format_validators")?];
            table.validator = Some(Paths(validators.concat()));
            table.validator_args = Some(arguments).filter(|all| !all.is_empty());
        }
        None => found.addition.notes.push(
            "left out the input validators: their arguments differ by case or by validator".into(),
        ),
    }

    table.title = match metadata.take("name") {
        Yaml::Map(names) => {
            names.get("en").or(names.values().next()).and_then(Yaml::text).map(String::from)
        }
        name => name.text().map(String::from),
    };
    (table.order, table.protocol) = (Some(Order::Lexicographic), Some(Protocol::Kattis));
    let timed = submissions::read(package, version, &mut found.addition)?;
    limits::read(package, &mut metadata, version, timed, &mut found)?;
    found.addition.notes.extend(note_unused(MARKER, &unused_keys(metadata)));
    Ok(found)
}

fn output_validator(package: &Package, is_switched_off: bool) -> Result<Option<PathBuf>> {
    let programs = match &package.list("output_validator")?[..] {
        _ if is_switched_off => Vec::new(),
        [] => package.list("output_validators")?,
        // Drafts of the format had the program in a folder of its own.
        [only] => vec![only.clone()],
        _ => vec!["output_validator".into()],
    };
    unsupported(&[(programs.len() > 1, "more than one output validator")])?;
    Ok(programs.into_iter().next())
}

/// Each `{{name}}` and `{{name.variant}}`.
fn constants(written: Yaml) -> Constants {
    let mut all = Vec::new();
    for (name, constant) in written.into_entries() {
        let variants = match constant {
            Yaml::Map(variants) => variants,
            value => [("value".into(), value)].into(),
        };
        for (variant, value) in variants {
            let value = value.text().unwrap_or_default();
            all.extend((variant == "value").then(|| (format!("{{{{{name}}}}}"), value.into())));
            all.push((format!("{{{{{name}.{variant}}}}}"), value.into()));
        }
    }
    Constants(all)
}
