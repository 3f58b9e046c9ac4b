//! Reads a CMS task in the Italian format, as CMS's own loader does.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;

use super::package::MOST_FILES;
use super::{Package, Translation, has_extension, twins, unsupported};
use crate::catalog::{self, Case, CaseName};
use crate::config::{GroupTable, Paths, Protocol, Recipe, Written};
use crate::units::ByteSize;
use crate::verdict::{Points, Rule};
use crate::words;
use crate::yaml::Yaml;

pub const MARKER: &str = "task.yaml";
const LIST_FILE: &str = "gen/GEN";

/// Of the keys that are about running a contest, how each starts.
const ABOUT_THE_CONTEST: &str = "token_ max_submission max_user min_submission min_user feedback_level score_mode public_testcases risultati primary_language";

/// The points of a subtask, and the numbers of its cases.
type Subtask = (Points, Vec<usize>);

enum Scoring {
    /// These points are shared by so many cases.
    Sum(Points, usize),
    Subtasks(Vec<Subtask>),
}

pub fn translate(package: &Package) -> Result<Translation> {
    let mut keys =
        Yaml::parse(&package.read(MARKER)?).with_context(|| format!("cannot read {MARKER}"))?;
    let programs = [package.list("check")?, package.list("cor")?].concat();
    let called = |names: &[&str], among: &[PathBuf]| {
        let is_so = |path: &&PathBuf| {
            path.file_stem().is_some_and(|stem| names.iter().any(|name| stem == *name))
        };
        Vec::from_iter(among.iter().filter(is_so).cloned())
    };
    let is_set = |value: Yaml| {
        value.text().is_some_and(|text| !["", "false", "no"].contains(&&*text.to_lowercase()))
    };
    let by_hand = ["output_only", "output_only_testcases", "output_optional_testcases"]
        .map(|key| is_set(keys.take(key)));
    unsupported(&[
        (by_hand.contains(&true), "answers submitted as files"),
        (
            !called(&["manager", "controller"], &programs).is_empty(),
            "a communication task's manager",
        ),
    ])?;

    let mut found = Translation::default();
    let (addition, mut take) = (&mut found.addition, |new, old| {
        Some(keys.take(new)).filter(|value| *value != Yaml::Null).unwrap_or_else(|| keys.take(old))
    });
    let table = &mut addition.table;
    addition.name = take("name", "nome_breve").text().unwrap_or_default().into();
    table.title = take("title", "nome").text().map(String::from);
    let mut number = |new, old| {
        take(new, old)
            .text()
            .and_then(|text| text.parse().ok())
            .with_context(|| format!("{MARKER} needs a number as its {new}"))
    };
    table.time_limit = Some(Written::seconds(number("time_limit", "timeout")?)?);
    table.memory_limit =
        Some(Written::size(ByteSize::kib((number("memory_limit", "memlimit")? * 1024.0) as u64))?);
    let mut file = |key: &str, usual: &str| {
        let name = if keys.has(key) {
            keys.take(key).text().unwrap_or_default().to_owned()
        } else {
            usual.into()
        };
        (!name.is_empty())
            .then(|| name.parse().map_err(|reason| anyhow!("its {key} cannot be used: {reason}")))
            .transpose()
    };
    (table.input_file, table.output_file) =
        (file("infile", "input.txt")?, file("outfile", "output.txt")?);

    // A source comes before what was compiled from it.
    table.checker = called(&["checker", "correttore"], &programs)
        .into_iter()
        .max_by_key(|path| catalog::is_code(path));
    match table.checker {
        Some(_) => table.protocol = Some(Protocol::Cms),
        None => table.compare = "words".parse().ok(),
    }
    let sources = package.list("sol")?;
    let code = Vec::from_iter(sources.iter().filter(|path| catalog::is_code(path)).cloned());
    table.solution = called(&["solution", "soluzione"], &code)
        .into_iter()
        .min_by_key(|path| !has_extension(path, "cpp"));
    let graders = called(&["grader"], &code);
    let headers =
        sources.iter().filter(|path| has_extension(path, "h") || has_extension(path, "hpp"));
    table.grader =
        (!graders.is_empty()).then(|| Paths(graders.iter().chain(headers).cloned().collect()));

    let is_partial = table.checker.is_some();
    match scoring(package, &mut keys, is_partial)? {
        Scoring::Sum(points, count) => {
            table.points = Some(points);
            found.cases = (0..count).map(|number| case(package, "", number)).collect();
        }
        Scoring::Subtasks(subtasks) => {
            let mut groups = IndexMap::new();
            for (place, (points, numbers)) in subtasks.into_iter().enumerate() {
                let name = format!("subtask{}", place + 1);
                found.cases.extend(numbers.into_iter().map(|number| case(package, &name, number)));
                groups.insert(
                    name,
                    GroupTable::worth(points, if is_partial { Rule::Min } else { Rule::All }),
                );
            }
            table.groups = Some(groups);
        }
    }
    let (list, helpers) = (
        package.has(LIST_FILE).then(|| package.read(LIST_FILE)).transpose()?,
        package.list("gen")?,
    );
    let lines = Vec::from_iter(list.iter().flat_map(|list| list.lines()).filter_map(case_in));
    let generator = called(&["generator", "generatore"], &helpers)
        .into_iter()
        .find(|path| catalog::is_code(path));
    found.add_recipes(package, |number| {
        match lines.get(number).with_context(|| format!("{LIST_FILE} does not make it"))? {
            Line::Copy(path) if Recipe::is_an_input(path.as_ref()) => Ok((path.into(), Vec::new())),
            Line::Copy(path) => {
                bail!("{path} would be taken for a program: give it the extension .txt")
            }
            Line::Arguments(words) => {
                let words = words::split(words)
                    .with_context(|| format!("its line in {LIST_FILE} has an unclosed quote"))?;
                Ok((generator.clone().context("gen/ has no source called generator")?, words))
            }
        }
    })?;
    if found.addition.table.generate.is_some() {
        // It takes a file and a subtask, as no protocol of ours does. Left out, it is named.
        let validators = called(&["valida", "validator", "validatore"], &helpers);
        found.companions = helpers
            .into_iter()
            .filter(|path| !validators.contains(path))
            .filter(|path| ["py", "h", "hpp"].iter().any(|kind| has_extension(path, kind)))
            .collect();
    }
    twins::merge(package, &mut found)?;
    let mut unused = keys.keys_left();
    unused.retain(|key| !ABOUT_THE_CONTEST.split(' ').any(|start| key.starts_with(start)));
    found.addition.notes.extend(super::note_unused(MARKER, &unused));
    Ok(found)
}

fn case(package: &Package, folder: &str, number: usize) -> Case {
    let [input, answer] =
        ["input", "output"].map(|kind| Path::new(kind).join(format!("{kind}{number}.txt")));
    let name = CaseName::new(Path::new(folder).join(format!("{number:03}")));
    Case::in_files(name, input, Some(answer).filter(|answer| package.has(answer)))
}

fn scoring(package: &Package, keys: &mut Yaml, is_partial: bool) -> Result<Scoring> {
    let unreadable = || format!("cannot read {MARKER}");
    let stated = keys.take_number::<usize>("n_input").with_context(unreadable)?;
    ensure!(
        stated.is_none_or(|count| count <= MOST_FILES),
        "{MARKER} lists more than {MOST_FILES} cases"
    );
    let total = keys.take_number("total_value").with_context(unreadable)?.unwrap_or(Points(100.0));
    let Some(count) =
        stated.filter(|_| keys.has("score_type") && keys.has("score_type_parameters"))
    else {
        if package.has(LIST_FILE) {
            return listed(&package.read(LIST_FILE)?, total, stated);
        }
        let present =
            || (0..).take_while(|number| package.has(format!("input/input{number}.txt"))).count();
        return Ok(Scoring::Sum(total, stated.unwrap_or_else(present)));
    };
    let parameters = keys.take("score_type_parameters");
    let wrong = || format!("score_type_parameters in {MARKER} are not as its score_type needs");
    match keys.take("score_type").text().unwrap_or_default() {
        "Sum" => {
            let each: Points =
                parameters.text().and_then(|text| text.parse().ok()).with_context(wrong)?;
            Ok(Scoring::Sum(Points(each.0 * count as f64).rounded(), count))
        }
        "GroupMul" if is_partial => bail!("GroupMul with a checker cannot be translated exactly"),
        "GroupMin" | "GroupMul" => {
            let (mut subtasks, mut next) = (Vec::new(), 0);
            for subtask in parameters.into_items().into_iter().map(Yaml::into_items) {
                let [points, cases, ..] = &subtask[..] else { bail!(wrong()) };
                let numbers = chosen(cases, &mut next, count)?;
                subtasks.push((
                    points.text().and_then(|text| text.parse().ok()).with_context(wrong)?,
                    numbers,
                ));
            }
            Ok(Scoring::Subtasks(subtasks))
        }
        other => bail!("the score type {other} cannot be translated exactly"),
    }
}

/// The next so many of the `count` cases, or those that a list or a plain pattern names.
fn chosen(cases: &Yaml, next: &mut usize, count: usize) -> Result<Vec<usize>> {
    let is_codename = |word: &str| word.len() >= 3 && word.starts_with('0');
    let words = match cases.text() {
        Some(size) if !is_codename(size) && size.parse::<usize>().is_ok() => {
            let size = size.parse()?;
            let start = std::mem::replace(next, next.saturating_add(size).min(count));
            return Ok(Vec::from_iter(start..*next));
        }
        Some(pattern) => {
            pattern.trim_matches(['^', '(', ')', '$']).split('|').map(String::from).collect()
        }
        None => cases.words(),
    };
    let number = |word: &String| {
        word.parse()
            .ok()
            .filter(|&number: &usize| format!("{number:03}") == *word && number < count)
    };
    let numbers = words.iter().map(number).collect::<Option<_>>();
    numbers.with_context(|| format!("the subtask {:?} in {MARKER} cannot be translated exactly: write its cases like 000|001", words.join("|")))
}

enum Line<'a> {
    Arguments(&'a str),
    Copy(&'a str),
}

/// Each line with more than a comment is a case, as is `#COPY:`.
fn case_in(line: &str) -> Option<Line<'_>> {
    let (arguments, comment) = line.split_once('#').unwrap_or((line, ""));
    let copy = || comment.trim().strip_prefix("COPY:").map(|path| Line::Copy(path.trim()));
    if arguments.trim().is_empty() { copy() } else { Some(Line::Arguments(arguments)) }
}

/// `#ST:` opens a subtask.
fn listed(text: &str, total: Points, stated: Option<usize>) -> Result<Scoring> {
    let (mut subtasks, mut count) = (Vec::<Subtask>::new(), 0);
    for (line, number) in text.lines().zip(1..) {
        let comment = line.split_once('#').map_or("", |(_, comment)| comment);
        if let Some(points) = comment.trim().strip_prefix("ST:") {
            ensure!(
                count == 0 || !subtasks.is_empty(),
                "{LIST_FILE} has cases before its first #ST, at line {number}"
            );
            subtasks.push((
                points.parse().map_err(|reason| anyhow!("{LIST_FILE}, line {number}: {reason}"))?,
                Vec::new(),
            ));
        } else if case_in(line).is_some() {
            subtasks.last_mut().into_iter().for_each(|(_, numbers)| numbers.push(count));
            count += 1;
        }
    }
    ensure!(
        stated.is_none_or(|stated| stated == count),
        "{LIST_FILE} has {count} cases, and n_input in {MARKER} says otherwise"
    );
    Ok(if subtasks.is_empty() { Scoring::Sum(total, count) } else { Scoring::Subtasks(subtasks) })
}
