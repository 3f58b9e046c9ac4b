//! The example submissions of a Kattis package, and the verdicts that they must get.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use glob::{MatchOptions, Pattern};

use super::data::Data;
use super::scoring::Scoring;
use super::{Version, note_unused, read_yaml, unused_keys};
use crate::config::ProgramTable;
use crate::config::edit::Addition;
use crate::packages::{Constants, Package, has_extension};
use crate::text;
use crate::verdict::Verdict::{self, *};
use crate::verdict::Verdicts;
use crate::verdict::{Clause, Demand, Expectation, Points, ScoreRange};
use crate::yaml::Yaml;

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

struct Rule {
    pattern: String,
    permitted: Vec<Verdict>,
    required: Vec<Verdict>,
    /// Whether the time limit must leave room for the submissions that it covers.
    bounds_time_limit: bool,
    program: ProgramTable,
    /// What it says of the score, and of single folders of cases.
    clauses: Vec<Clause>,
}

fn verdicts(names: &[String]) -> Result<Vec<Verdict>> {
    let mut all = Vec::new();
    for name in names {
        all.extend_from_slice(match name.to_uppercase().as_str() {
            "AC" => &[Accepted],
            "WA" => &[WrongAnswer],
            "TLE" => &[TimeLimit],
            // The format has no verdicts of its own for too much memory or output.
            "RTE" => &[RuntimeError, MemoryLimit, OutputLimit],
            _ => bail!("{name:?} in {RULES_FILE} is not one of {ANY}"),
        });
    }
    Ok(all)
}

impl Rule {
    /// Takes its keys from `written`. A folder's name brings that folder's usual verdicts.
    fn new(pattern: &str, written: &mut Yaml, version: Version) -> Result<Rule> {
        ensure!(
            pattern.matches(',').count() <= 16,
            "the pattern {pattern:?} in {RULES_FILE} has more than 16 commas"
        );
        let &(_, legacy, current, required) =
            FOLDERS.iter().find(|folder| folder.0 == pattern).unwrap_or(&("", ANY, ANY, ANY));
        let mut list = |key: &str, usual: &str| match written.take(key) {
            Yaml::Null => verdicts(&Yaml::Text(usual.into()).words()),
            names => verdicts(&names.words()),
        };
        let mut permitted =
            list("permitted", if version == Version::Legacy { legacy } else { current })?;
        let mut required = list("required", required)?;
        let timing = written.take("use_for_time_limit").text().map(str::to_lowercase);
        match timing.as_deref() {
            Some("lower") => permitted.retain(|&verdict| verdict != TimeLimit),
            Some("upper") => required.retain(|&verdict| verdict == TimeLimit),
            None | Some("true" | "false") => {}
            Some(other) => {
                bail!("use_for_time_limit in {RULES_FILE} is {other}: write false, lower or upper")
            }
        }
        let bounds_time_limit = match version {
            Version::Legacy => permitted == [Accepted],
            Version::Current => !permitted.contains(&TimeLimit),
        } && timing.as_deref() != Some("false");
        let language = written.take("language").text().map(|code| match code {
            "python3" | "python3numpy" => "python".into(),
            "cgmp" | "cppgmp" | "javaalgs4" => {
                code.trim_end_matches("gmp").trim_end_matches("algs4").into()
            }
            _ => code.into(),
        });
        let entry = written.take("entrypoint").text().map(String::from);
        let program = ProgramTable { language, entry, flags: None };
        Ok(Rule {
            pattern: pattern.into(),
            permitted,
            required,
            bounds_time_limit,
            program,
            clauses: score_clause(None, written)?.into_iter().collect(),
        })
    }
}

/// Returns the submissions that set the time limit.
pub fn read(
    package: &Package,
    version: Version,
    data: &Data,
    is_scored: bool,
    scoring: &mut Scoring,
    addition: &mut Addition,
) -> Result<Vec<PathBuf>> {
    let mut written = read_yaml(package, RULES_FILE, &Constants::default())?.into_entries();
    FOLDERS.iter().for_each(|folder| _ = written.entry(folder.0.into()).or_default());
    let (mut rules, mut timed) = (Vec::new(), Vec::new());
    for (pattern, mut keys) in written {
        let mut rule = Rule::new(&pattern, &mut keys, version)?;
        let mut rest = keys.into_entries();
        for (folder, keys) in rest.iter_mut().filter(|(key, _)| data.has_folder(key)) {
            let Rule { permitted, required, .. } =
                Rule::new("", &mut take_only(keys, &["permitted", "required"]), version)?;
            let demand = expectation([(&permitted, &required)].into_iter())?.map(Demand::Verdicts);
            rule.clauses
                .extend(demand.map(|demand| Clause { group: Some(folder.clone()), demand }));
            let has_points = scoring.groups.entry(folder.clone()).or_default().points.is_some();
            if has_points || folder == "secret" {
                rule.clauses.extend(score_clause(has_points.then(|| folder.clone()), keys)?);
            }
        }
        rules.push(rule);
        let keys = Yaml::Map(rest);
        addition.notes.extend(note_unused(&format!("the rule for {pattern}"), &unused_keys(keys)));
    }

    let folders = package.list("submissions")?.into_iter().map(|folder| package.list(folder));
    for path in folders.collect::<Result<Vec<_>>>()?.concat() {
        let own_and_folder = path.strip_prefix("submissions")?.ancestors().take(2);
        let applies =
            |rule: &&Rule| own_and_folder.clone().any(|path| matches(&rule.pattern, path));
        let applying: Vec<&Rule> = rules.iter().filter(applies).collect();
        let mut demand =
            expectation(applying.iter().map(|rule| (&rule.permitted, &rule.required)))?;
        // problemtools stops at a submission's first failure, and packages rely on that.
        demand.iter_mut().for_each(|demand| {
            demand.is_first = version == Version::Legacy && *demand == Verdicts::of(WrongAnswer)
        });
        let mut demands =
            Vec::from_iter(stated_in_source(package, &path)?.or(demand).map(Demand::Verdicts));
        if is_scored {
            suit_to_scores(&mut demands, &path, version, scoring)?;
        }
        let clauses = demands.into_iter().map(|demand| Clause { group: None, demand });
        let mut expected = Expectation(
            clauses.chain(applying.iter().flat_map(|rule| rule.clauses.clone())).collect(),
        );
        if expected.0.is_empty() {
            addition
                .notes
                .push(format!("left out {}: the package gives it no verdict", path.display()));
            package.account_for(&path);
            continue;
        }
        // To Kattis, a case with part of its points is accepted.
        for clause in expected.0.iter_mut().filter(|_| scoring.is_partial) {
            if let Demand::Verdicts(Verdicts { required, also, .. }) = &mut clause.demand {
                if required.contains(&Accepted) { required } else { also }.push(Partial);
            }
        }
        let given = |key: fn(&ProgramTable) -> &Option<String>| {
            applying.iter().find_map(|rule| key(&rule.program).clone())
        };
        let program = ProgramTable {
            language: given(|table| &table.language),
            entry: given(|table| &table.entry)
                .filter(|_| package.root().join(&path).is_dir() || has_extension(&path, "java")),
            flags: None,
        };
        addition.programs.insert(path.clone(), program);
        timed.extend(applying.iter().any(|rule| rule.bounds_time_limit).then(|| path.clone()));
        addition.table.expect.get_or_insert_default().insert(path, expected);
    }
    Ok(timed)
}

fn take_only(from: &mut Yaml, keys: &[&str]) -> Yaml {
    Yaml::Map(keys.iter().map(|&key| (key.into(), from.take(key))).collect())
}

/// `score` is a number, or the two ends of a range.
fn score_clause(group: Option<String>, keys: &mut Yaml) -> Result<Option<Clause>> {
    let ends = keys
        .take("score")
        .words()
        .iter()
        .map(|end| end.parse())
        .collect::<Result<Vec<Points>, _>>();
    let range = match ends.as_deref() {
        Ok([]) => return Ok(None),
        Ok(&[only]) => ScoreRange::Between(only, only),
        Ok(&[low, high]) if low <= high => ScoreRange::Between(low, high),
        _ => bail!("a score in {RULES_FILE} is neither a number nor a range like [30, 60]"),
    };
    Ok(Some(Clause { group, demand: Demand::Score(range) }))
}

/// In the legacy format a folder names the grader's verdict on the whole, which a failed case need
/// not decide. These are the things that follow from it.
fn suit_to_scores(
    demands: &mut Vec<Demand>,
    path: &Path,
    version: Version,
    scoring: &Scoring,
) -> Result<()> {
    let is_partial = path.starts_with("submissions/partially_accepted");
    match demands.first_mut() {
        Some(Demand::Verdicts(own))
            if version == Version::Legacy && !own.required.contains(&Accepted) =>
        {
            own.also = verdicts(&Yaml::Text("WA TLE RTE".into()).words())?;
            own.also.retain(|verdict| !own.required.contains(verdict));
            own.is_first = false;
            let nothing = ScoreRange::Between(Points::NONE, Points::NONE);
            demands.extend(scoring.rejects_only_nothing.then_some(Demand::Score(nothing)));
        }
        None if is_partial => {
            let over = scoring.accepts_only_something.then_some(ScoreRange::Over(Points::NONE));
            demands.extend(
                over.into_iter().chain(scoring.best.map(ScoreRange::Under)).map(Demand::Score),
            );
        }
        _ => {}
    }
    Ok(())
}

/// DOMjudge takes a comment such as `@EXPECTED_RESULTS@: CORRECT, TIMELIMIT` over the folder's name.
fn stated_in_source(package: &Package, path: &Path) -> Result<Option<Verdicts>> {
    let code = package.use_file(path).map(|file| text::code_in(&file)).unwrap_or_default();
    let Some(list) = code.lines().find_map(|line| Some(line.split_once("@EXPECTED_RESULTS@:")?.1))
    else {
        return Ok(None);
    };
    let verdict = |word: &str| match word
        .trim_matches(|symbol: char| !symbol.is_alphabetic())
        .to_uppercase()
        .replace(['_', ' '], "-")
        .as_str()
    {
        "CORRECT" | "ACCEPTED" => Ok(Accepted),
        "WRONG-ANSWER" | "NO-OUTPUT" => Ok(WrongAnswer),
        "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => Ok(TimeLimit),
        "RUN-ERROR" | "RUN-TIME-ERROR" => Ok(RuntimeError),
        "OUTPUT-LIMIT" => Ok(OutputLimit),
        "COMPILER-ERROR" => Ok(CompileError),
        other => bail!(
            "{other:?} after @EXPECTED_RESULTS@ in {} is not one of DOMjudge's verdicts",
            path.display()
        ),
    };
    let mut required = list.split(',').map(verdict).collect::<Result<Vec<_>>>()?;
    required.extend(required.contains(&RuntimeError).then_some(MemoryLimit));
    Ok(Some(Verdicts { is_first: !required.contains(&Accepted), required, also: Vec::new() }))
}

/// From what each rule permits and requires. `None` if they allow anything, or nothing.
fn expectation<'a>(
    rules: impl Iterator<Item = (&'a Vec<Verdict>, &'a Vec<Verdict>)> + Clone,
) -> Result<Option<Verdicts>> {
    let any = verdicts(&Yaml::Text(ANY.into()).words())?;
    let permitted = any
        .iter()
        .filter(|verdict| rules.clone().all(|(permitted, _)| permitted.contains(verdict)));
    let is_required =
        |verdict: &Verdict| rules.clone().all(|(_, required)| required.contains(verdict));
    let (required, mut also): (Vec<_>, Vec<_>) = permitted.copied().partition(is_required);
    also.retain(|&verdict| verdict != Accepted);
    Ok((!required.is_empty() && required != any).then_some(Verdicts {
        required,
        also,
        is_first: false,
    }))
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
