//! Reads a Kattis, ICPC or DOMjudge problem package, in the legacy format or in 2025-09.

mod data;
mod generators;
mod legacy_scoring;
mod limits;
mod scoring;
mod submissions;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use self::data::Data;
pub use self::limits::DOMJUDGE_FILE;
use self::scoring::{Scoring, Terms};
use super::{Constants, Package, Translation, has_extension, note_unused, twins, unsupported};
use crate::catalog;
use crate::config::{Order, Paths, Protocol};
use crate::verdict::Objective;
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
    "grading.show_test_data_groups",
];

/// The words of `type`, and of the legacy `validation`.
const KINDS: [&str; 8] = [
    "pass-fail",
    "scoring",
    "interactive",
    "multi-pass",
    "submit-answer",
    "default",
    "custom",
    "score",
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
    if let Some(word) = kinds.iter().find(|word| !KINDS.contains(&&*word.to_lowercase())) {
        bail!("`type` or `validation` in {MARKER} has {word:?}: write {}", KINDS.join(", "));
    }
    let is = |kind: &str| kinds.iter().any(|word| word.eq_ignore_ascii_case(kind));
    unsupported(&[(is("submit-answer"), "answers submitted as files")])?;

    let mut found =
        Translation { constants: constants(metadata.take("constants")), ..Translation::default() };
    let mut data = Data::read(package, &mut found)?;
    let validator = output_validator(package, version == Version::Legacy && !is("custom"))?;
    let is_scored = is("scoring") || is("score");
    let mut scoring = Scoring::default();
    if is_scored {
        let is_minimized = metadata.take("grading.objective").text() == Some("min");
        let terms = Terms {
            is_legacy: version == Version::Legacy,
            has_validator: validator.is_some(),
            validator_scores: is("score"),
            objective: if is_minimized { Objective::Minimize } else { Objective::Maximize },
        };
        scoring = scoring::read(&mut data, &terms)?;
    }
    let for_outputs =
        data.take_arguments(&["output_validator_args", "output_validator_flags"], false);
    let own_flags = for_outputs
        .as_ref()
        .map(|all| data::share_out(all, &mut scoring.groups, |group| &mut group.checker_args));
    unsupported(&[(for_outputs.is_none(), "arguments for each of several output validators")])?;
    let flags = metadata.take("validator_flags").words().into_iter();
    let flags = Vec::from_iter(
        flags.map(|flag| found.constants.fill(&flag)).chain(own_flags.into_iter().flatten()),
    );

    let table = &mut found.addition.table;
    match validator {
        None if is("custom") || is("interactive") || is("multi-pass") => {
            bail!("{MARKER} calls for an output validator, and the package has none")
        }
        None => {
            let rule = |more: &[String]| {
                let rule =
                    format!("kattis {}", [&flags, more].concat().join(" ")).trim_end().parse();
                rule.map_err(|reason| anyhow!("the package's validator flags are wrong: {reason}"))
            };
            table.compare = Some(rule(&[])?);
            for group in scoring.groups.values_mut() {
                group.compare = group.checker_args.take().map(|own| rule(&own)).transpose()?;
            }
        }
        validator => {
            *if is("interactive") { &mut table.interactor } else { &mut table.checker } = validator;
            table.checker_args = Some(flags).filter(|flags| !flags.is_empty());
        }
    }
    match data.take_arguments(&["input_validator_args", "input_validator_flags"], true) {
        Some(all) => {
            let arguments =
                data::share_out(&all, &mut scoring.groups, |group| &mut group.validator_args);
            let validators =
                [package.list("input_validators")?, package.list("input_format_validators")?];
            table.validator = Some(Paths(validators.concat()));
            table.validator_args = Some(arguments).filter(|all| !all.is_empty());
        }
        None => found
            .addition
            .notes
            .push("left out the input validators: each has its own arguments".into()),
    }

    table.title = match metadata.take("name") {
        Yaml::Map(names) => {
            names.get("en").or(names.values().next()).and_then(Yaml::text).map(String::from)
        }
        name => name.text().map(String::from),
    };
    (table.order, table.protocol) = (Some(Order::Lexicographic), Some(Protocol::Kattis));
    if is("multi-pass") {
        let most = metadata
            .take_number("limits.validation_passes")
            .with_context(|| format!("cannot read {MARKER}"))?;
        table.passes = most.or(NonZero::new(2));
    }
    table.grader = included(package)?;
    let timed =
        submissions::read(package, version, &data, is_scored, &mut scoring, &mut found.addition)?;
    let table = &mut found.addition.table;
    (table.objective, table.groups) =
        (scoring.objective, Some(scoring.groups).filter(|groups| !groups.is_empty()));
    // A score that is partial in one group would count as a failure in another.
    if is_scored && !scoring.is_partial && scoring.objective.is_none() {
        twins::merge(package, &mut found)?;
    }
    found.addition.notes.extend(data.note_on_the_rest());
    limits::read(package, &mut metadata, version, timed, &mut found)?;
    found.addition.notes.extend(note_unused(MARKER, &unused_keys(metadata)));
    Ok(found)
}

/// The folders of include/ that are for languages which are built in.
fn included(package: &Package) -> Result<Option<Paths>> {
    const LANGUAGES: &str = "default c cpp csharp go java javascript kotlin python3 rust";
    let mut folders = package.list("include")?;
    folders.retain(|folder| LANGUAGES.split(' ').any(|code| folder.ends_with(code)));
    let files =
        folders.iter().map(|folder| package.tree(folder)).collect::<Result<Vec<_>>>()?.concat();
    let is_source = |path: &PathBuf| {
        catalog::is_code(path)
            || package.root().join(path).is_dir()
            || ["h", "hh", "hpp"].iter().any(|kind| has_extension(path, kind))
    };
    unsupported(&[(!files.iter().all(is_source), "data files included with submissions")])?;
    Ok((!folders.is_empty()).then_some(Paths(folders)))
}

fn output_validator(package: &Package, is_switched_off: bool) -> Result<Option<PathBuf>> {
    let programs = match &package.list("output_validator")?[..] {
        _ if is_switched_off => Vec::new(),
        [] => package.list("output_validators")?,
        // Drafts of the format had the program in a folder of its own.
        [only] => vec![only.clone()],
        _ => vec!["output_validator".into()],
    };
    unsupported(&[(programs.len() > 1, "more than one output validator, so remove all but one")])?;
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
