//! The example submissions of a Kattis package, and the verdicts that they must get.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use glob::{MatchOptions, Pattern};
use serde_json::Value;

use super::{read_yaml, words};
use crate::config::edit::Addition;
use crate::verdict::Expectation;
use crate::verdict::Verdict::{self, *};
use crate::workflows::import::package::Package;

const RULES_FILE: &str = "submissions/submissions.yaml";
const ANY: &str = "AC WA TLE RTE";

/// A folder, what it permits in the legacy format and in 2025-09, and what it requires.
const FOLDERS: &[(&str, &str, &str, &str)] = &[
    ("accepted", "AC", "AC", ANY),
    ("wrong_answer", "AC WA", "AC WA", "WA"),
    ("time_limit_exceeded", "AC WA TLE", "AC TLE", "TLE"),
    ("run_time_error", ANY, "AC RTE", "RTE"),
    ("rejected", ANY, ANY, "WA TLE RTE"),
    ("brute_force", "AC TLE RTE", "AC TLE RTE", "TLE RTE"),
];

/// The keys of a rule. Any other names a group of cases.
const KEYS: &[&str] = &[
    "permitted",
    "required",
    "language",
    "entrypoint",
    "authors",
    "model_solution",
    "score",
    "message",
    "use_for_time_limit",
];

type Rule = BTreeMap<String, Value>;

fn verdicts(names: &Value) -> Result<Vec<Verdict>> {
    let mut all = Vec::new();
    for name in words(names) {
        all.extend_from_slice(match name.to_uppercase().as_str() {
            "AC" => &[Accepted],
            "WA" => &[WrongAnswer],
            "TLE" => &[TimeLimit],
            // The format has no verdict of its own for running out of memory.
            "RTE" => &[RuntimeError, MemoryLimit],
            _ => bail!("{name:?} in {RULES_FILE} is not one of {ANY}"),
        });
    }
    Ok(all)
}

pub fn read(package: &Package, is_legacy: bool, entry: &mut Addition) -> Result<()> {
    let written: BTreeMap<String, Option<Rule>> = read_yaml(package, Path::new(RULES_FILE))?;
    let mut rules: BTreeMap<String, Rule> =
        written.into_iter().map(|(pattern, rule)| (pattern, rule.unwrap_or_default())).collect();
    for (pattern, rule) in &rules {
        ensure!(
            pattern.matches(',').count() <= 16,
            "the pattern {pattern:?} in {RULES_FILE} has more than 16 commas"
        );
        if rule.keys().any(|key| key == "message" || !KEYS.contains(&key.as_str())) {
            entry.notes.push(format!(
                "for {pattern}, rules about messages and groups of cases are not checked"
            ));
        }
    }
    for &(folder, legacy, current, required) in FOLDERS {
        let rule = rules.entry(folder.into()).or_default();
        rule.entry("permitted".into()).or_insert(if is_legacy { legacy } else { current }.into());
        rule.entry("required".into()).or_insert(required.into());
    }

    let folders = package.list("submissions")?.into_iter().map(|folder| package.list(folder));
    for path in folders.collect::<Result<Vec<_>>>()?.concat() {
        let own_and_folder = path.strip_prefix("submissions")?.ancestors().take(2);
        let applies = |pattern: &str| own_and_folder.clone().any(|path| matches(pattern, path));
        let applying: Vec<&Rule> =
            rules.iter().filter(|(pattern, _)| applies(pattern)).map(|(_, rule)| rule).collect();
        match expectation(&applying)? {
            Some(expected) => _ = entry.table.expect.get_or_insert_default().insert(path, expected),
            None => entry
                .notes
                .push(format!("left out {}: the package gives it no verdict", path.display())),
        }
    }
    Ok(())
}

fn expectation(rules: &[&Rule]) -> Result<Option<Expectation>> {
    let any = verdicts(&ANY.into())?;
    let common = |key: &str| -> Result<Vec<Verdict>> {
        let lists: Vec<_> =
            rules.iter().filter_map(|rule| rule.get(key)).map(verdicts).collect::<Result<_>>()?;
        Ok(any
            .iter()
            .copied()
            .filter(|verdict| lists.iter().all(|list| list.contains(verdict)))
            .collect())
    };
    let (permitted, wanted) = (common("permitted")?, common("required")?);
    let (required, mut also): (Vec<_>, Vec<_>) =
        permitted.into_iter().partition(|verdict| wanted.contains(verdict));
    also.retain(|&verdict| verdict != Accepted);
    Ok((!required.is_empty() && required != any).then_some(Expectation { required, also }))
}

/// `*` stays within one name, and `{a,b}` is either.
fn matches(pattern: &str, path: &Path) -> bool {
    if let Some((before, rest)) = pattern.split_once('{')
        && let Some((choices, after)) = rest.split_once('}')
    {
        return choices.split(',').any(|choice| matches(&format!("{before}{choice}{after}"), path));
    }
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_path_with(path, options))
}
