//! Reads a Kattis or ICPC problem package, in the legacy format or in 2025-09.

mod data;
mod submissions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::package::Package;
use super::{TimeRule, Translation, unsupported};

use crate::config::{Order, Paths, Protocol, Written};
use crate::units::ByteSize;

pub const MARKER: &str = "problem.yaml";

/// A [`Value`] is a key that may be a string, a list or a map.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    problem_format_version: Option<String>,
    r#type: Value,
    name: Value,
    validation: Value,
    validator_flags: Value,
    limits: Option<Limits>,
    constants: Option<BTreeMap<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits {
    memory: Option<u64>,
    output: Option<u64>,
    time_limit: Option<f64>,
    time_resolution: Option<f64>,
    time_multiplier: Option<f64>,
    time_multipliers: Option<TimeMultipliers>,
}

#[derive(Deserialize)]
struct TimeMultipliers {
    ac_to_time_limit: Option<f64>,
}

/// A file that is absent or empty has the defaults.
fn read_yaml<T: DeserializeOwned + Default>(package: &Package, path: &Path) -> Result<T> {
    if !package.has(path) {
        return Ok(T::default());
    }
    let parsed = serde_saphyr::from_str::<Option<T>>(&package.read(path)?);
    Ok(parsed
        .map_err(|error| anyhow!("cannot read {}: {}", path.display(), error.without_snippet()))?
        .unwrap_or_default())
}

fn scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// A list, or a string of words.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(scalar).collect(),
        other => scalar(other).split_whitespace().map(String::from).collect(),
    }
}

pub fn translate(package: &Package) -> Result<Translation> {
    let metadata: Metadata = read_yaml(package, Path::new(MARKER))?;
    let is_legacy = match metadata.problem_format_version.as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft") => false,
        Some(other) => {
            bail!("{MARKER} is in format version {other}: only legacy and 2025-09 can be read")
        }
    };
    let kinds = [words(&metadata.r#type), words(&metadata.validation)].concat();
    let is = |kind: &str| kinds.iter().any(|word| word.eq_ignore_ascii_case(kind));
    unsupported(&[
        (is("scoring") || is("score"), "scoring and subtasks"),
        (is("multi-pass"), "multi-pass judging"),
        (is("submit-answer"), "answers submitted as files"),
        (!package.list("include")?.is_empty(), "code included in submissions"),
    ])?;

    let mut found = Translation { constants: constants(&metadata), ..Translation::default() };
    let arguments = data::read(package, &mut found)?;
    let flags = [words(&metadata.validator_flags), arguments.output_validator].concat();
    let flags: Vec<String> = flags.iter().map(|flag| found.with_constants(flag)).collect();
    let validator = output_validator(package, is_legacy && !is("custom"))?;
    let entry = &mut found.entry;
    match validator {
        None if is("custom") || is("interactive") => {
            bail!("{MARKER} calls for an output validator, and the package has none")
        }
        None => {
            let rule = format!("kattis {}", flags.join(" "));
            let rule = rule.trim_end().parse();
            entry.table.compare =
                Some(rule.map_err(|reason| {
                    anyhow!("the package's validator flags are wrong: {reason}")
                })?);
        }
        Some(_) => {
            *if is("interactive") {
                &mut entry.table.interactor
            } else {
                &mut entry.table.checker
            } = validator;
            entry.table.checker_args = Some(flags).filter(|flags| !flags.is_empty());
        }
    }
    match arguments.input_validator {
        Some(arguments) => {
            entry.table.validator = Some(Paths(
                [package.list("input_validators")?, package.list("input_format_validators")?]
                    .concat(),
            ));
            entry.table.validator_args = Some(arguments).filter(|all| !all.is_empty());
        }
        None => entry.notes.push(
            "left out the input validators: their arguments differ by case or by validator".into(),
        ),
    }

    let names = metadata.name.as_object();
    let name =
        names.and_then(|names| names.get("en").or(names.values().next())).unwrap_or(&metadata.name);
    entry.table.title = name.as_str().map(String::from);
    (entry.table.order, entry.table.protocol) =
        (Some(Order::Lexicographic), Some(Protocol::Kattis));
    submissions::read(package, is_legacy, entry)?;
    set_limits(metadata.limits.unwrap_or_default(), is_legacy, &mut found)?;
    Ok(found)
}

fn set_limits(limits: Limits, is_legacy: bool, found: &mut Translation) -> Result<()> {
    let seconds = |seconds| {
        Duration::try_from_secs_f64(seconds)
            .with_context(|| format!("{seconds} in {MARKER} is not a time"))
    };
    found.entry.table.memory_limit =
        Some(Written::size(ByteSize::mib(limits.memory.unwrap_or(2048)))?);
    found.entry.table.output_limit =
        Some(Written::size(ByteSize::mib(limits.output.unwrap_or(8)))?);
    found.entry.table.time_limit = limits.time_limit.map(Written::seconds).transpose()?;
    let multiplier =
        limits.time_multiplier.or(limits.time_multipliers.and_then(|all| all.ac_to_time_limit));
    found.time_rule = Some(TimeRule {
        multiplier: multiplier.unwrap_or(if is_legacy { 5.0 } else { 2.0 }),
        resolution: seconds(limits.time_resolution.unwrap_or(1.0))?.max(Duration::from_millis(1)),
    });
    Ok(())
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

/// Each `{{name}}` and `{{name.variant}}` with the text that it stands for.
fn constants(metadata: &Metadata) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for (name, constant) in metadata.constants.iter().flatten() {
        let value = scalar(constant.get("value").unwrap_or(constant));
        let variants = constant
            .as_object()
            .into_iter()
            .flatten()
            .map(|(variant, text)| (format!("{name}.{variant}"), scalar(text)));
        all.extend(
            variants.chain([(format!("{name}.value"), value.clone()), (name.clone(), value)]),
        );
    }
    all.into_iter().map(|(name, text)| (format!("{{{{{name}}}}}"), text)).collect()
}
