//! The limits of a Kattis package, from problem.yaml and from DOMjudge's own files.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{MARKER, Version, note_unused};
use crate::config::Written;
use crate::config::edit::Addition;
use crate::packages::{Package, TimeRule, Translation};
use crate::units::ByteSize;
use crate::yaml::Yaml;

pub const DOMJUDGE_FILE: &str = "domjudge-problem.ini";
const TIME_FILE: &str = ".timelimit";

/// `timed` are the submissions that set the time limit if none is given.
pub fn read(
    package: &Package,
    metadata: &mut Yaml,
    version: Version,
    timed: Vec<PathBuf>,
    found: &mut Translation,
) -> Result<()> {
    let mut number = |key: &str| {
        metadata
            .take_number::<f64>(&format!("limits.{key}"))
            .with_context(|| format!("cannot read {MARKER}"))
    };
    let size = |mebibytes: f64| Written::size(ByteSize::mib(mebibytes as u64));
    let addition = &mut found.addition;
    addition.table.memory_limit = Some(size(number("memory")?.unwrap_or(2048.0))?);
    addition.table.output_limit = Some(size(number("output")?.unwrap_or(8.0))?);
    addition.table.jury_time_limit =
        number("validation_time")?.map(Written::seconds).transpose()?;

    let in_own_file = package
        .has(TIME_FILE)
        .then(|| seconds_in(TIME_FILE, &package.read(TIME_FILE)?))
        .transpose()?;
    let given = [
        (MARKER, number("time_limit")?),
        (TIME_FILE, in_own_file),
        (DOMJUDGE_FILE, read_domjudge(package, addition)?),
    ];
    let mut given = given.into_iter().filter_map(|(file, seconds)| Some((file, seconds?)));
    if let Some((first, seconds)) = given.next() {
        addition.table.time_limit =
            Some(Written::seconds(seconds).with_context(|| format!("cannot read {first}"))?);
        for (file, other) in given.filter(|&(_, other)| other != seconds) {
            addition
                .notes
                .push(format!("the time limit is that of {first}; {file} says {other} s"));
        }
    }

    let multiplier = number("time_multiplier")?.or(number("time_multipliers.ac_to_time_limit")?);
    let resolution = Duration::try_from_secs_f64(number("time_resolution")?.unwrap_or(1.0));
    found.time_rule = Some(TimeRule {
        programs: timed,
        multiplier: multiplier.unwrap_or(if version == Version::Legacy { 5.0 } else { 2.0 }),
        resolution: resolution
            .with_context(|| format!("time_resolution in {MARKER} is not a time"))?
            .max(Duration::from_millis(1)),
    });
    Ok(())
}

fn seconds_in(file: &str, text: &str) -> Result<f64> {
    text.trim()
        .parse()
        .ok()
        .with_context(|| format!("{:?} in {file} is not a number of seconds", text.trim()))
}

/// Returns its time limit.
fn read_domjudge(package: &Package, addition: &mut Addition) -> Result<Option<f64>> {
    if !package.has(DOMJUDGE_FILE) {
        return Ok(None);
    }
    let (text, mut seconds, mut unused) = (package.read(DOMJUDGE_FILE)?, None, Vec::new());
    for (key, value) in text
        .lines()
        .filter(|line| !line.trim().starts_with([';', '#']))
        .filter_map(|line| line.split_once('='))
    {
        let value = value.trim().trim_matches(['\'', '"']);
        match key.trim().to_lowercase().as_str() {
            "timelimit" => seconds = Some(seconds_in(DOMJUDGE_FILE, value)?),
            "name" => _ = addition.table.title.get_or_insert(value.into()),
            other => unused.push(other.into()),
        }
    }
    addition.notes.extend(note_unused(DOMJUDGE_FILE, &unused));
    Ok(seconds)
}
