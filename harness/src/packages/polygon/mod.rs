//! Reads a Polygon package.

mod groups;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use roxmltree::{Document, Node};

use super::package::MOST_FILES;
use super::{Package, Translation, has_extension, unsupported};
use crate::catalog::{self, Case, CaseName};
use crate::config::edit::Addition;
use crate::config::{Paths, ProgramTable, Written};
use crate::units::ByteSize;
use crate::verdict::Points;
use crate::words;

pub const MARKER: &str = "problem.xml";

const TAGS: &[(&str, &str)] = &[
    ("main", "AC"),
    ("accepted", "AC"),
    ("wrong-answer", "WA"),
    ("presentation-error", "WA"),
    ("time-limit-exceeded", "TLE"),
    ("time-limit-exceeded-or-accepted", "AC or TLE"),
    ("time-limit-exceeded-or-memory-limit-exceeded", "TLE or MLE"),
    ("memory-limit-exceeded", "MLE"),
    ("rejected", "WA or TLE or MLE or OLE or RE"),
];

/// The elements at a path of tag names below `node`.
fn all<'a>(node: Node<'a, 'a>, path: &str) -> Vec<Node<'a, 'a>> {
    path.split('/').fold(vec![node], |nodes, tag| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(tag)).collect()
    })
}

fn text<'a>(node: Node<'a, 'a>, path: &str) -> Result<&'a str> {
    let text = all(node, path).first().and_then(Node::text);
    Ok(text.with_context(|| format!("{MARKER} has no <{path}>"))?.trim())
}

fn number(node: Node, path: &str) -> Result<u64> {
    text(node, path)?.parse().with_context(|| format!("<{path}> in {MARKER} is not a number"))
}

fn sources(node: Node, path: &str) -> Vec<PathBuf> {
    all(node, path).iter().filter_map(|source| Some(source.attribute("path")?.into())).collect()
}

pub fn translate(package: &Package) -> Result<Translation> {
    let xml = package.read(MARKER)?;
    let document = Document::parse(&xml).with_context(|| format!("cannot read {MARKER}"))?;
    let problem = document.root_element();
    let testsets = all(problem, "judging/testset");
    let tests = testsets
        .iter()
        .find(|testset| testset.attribute("name") == Some("tests"))
        .or(testsets.first());
    let tests = *tests.with_context(|| format!("{MARKER} has no <testset>"))?;
    let judging = tests.parent().unwrap_or(tests);
    unsupported(&[(
        judging.attribute("run-count").is_some_and(|runs| runs != "1"),
        "Polygon's way of running a solution twice",
    )])?;

    let mut found = Translation { cases: cases(package, tests)?, ..Translation::default() };
    let entry = &mut found.addition;
    entry.table.groups =
        Some(groups::read(tests, &mut found.cases)?).filter(|groups| !groups.is_empty());
    let is_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    entry.table.checker_scale = is_percent.then_some(Points(100.0));
    let names = all(problem, "names/name");
    let name =
        names.iter().find(|name| name.attribute("language") == Some("english")).or(names.first());
    entry.name = problem.attribute("short-name").unwrap_or_default().into();
    entry.table.title = name.and_then(|name| name.attribute("value")).map(String::from);
    entry.table.time_limit = Some(Written::seconds(number(tests, "time-limit")? as f64 / 1000.0)?);
    entry.table.memory_limit = Some(Written::size(ByteSize(number(tests, "memory-limit")?))?);
    let named_file = |side, usual| {
        let name = judging.attribute(side);
        let name = name.filter(|name| !name.is_empty() && *name != usual);
        name.map(str::parse)
            .transpose()
            .map_err(anyhow::Error::msg)
            .with_context(|| format!("its {side} cannot be used"))
    };
    entry.table.input_file = named_file("input-file", "stdin")?;
    entry.table.output_file = named_file("output-file", "stdout")?;
    entry.table.checker = sources(problem, "assets/checker/source").pop();
    entry.table.interactor = sources(problem, "assets/interactor/source").pop();
    entry.table.validator = Some(Paths(sources(problem, "assets/validators/validator/source")));
    for other in testsets.iter().filter(|&&other| other != tests) {
        entry
            .notes
            .push(format!("left out the testset {}", other.attribute("name").unwrap_or_default()));
    }
    for solution in all(problem, "assets/solutions/solution") {
        let tag = solution.attribute("tag").unwrap_or_default();
        let Some(path) = sources(solution, "source").pop() else { continue };
        match TAGS.iter().find(|(known, _)| *known == tag) {
            Some(_) if tag == "main" => entry.table.solution = Some(path),
            Some((_, verdict)) => {
                entry
                    .table
                    .expect
                    .get_or_insert_default()
                    .insert(path, verdict.parse().map_err(anyhow::Error::msg)?);
            }
            None => {
                entry.notes.push(format!("left out {}: its tag is {tag}", path.display()));
                package.account_for(&path);
            }
        }
    }

    read_validator_arguments(tests, entry);
    problem
        .descendants()
        .filter(|node| node.has_tag_name("source"))
        .for_each(|source| read_type(source, entry));

    // The rest are for typesetting the statement.
    let is_for_programs =
        |path: &PathBuf| !["tex", "sty", "ftl"].iter().any(|kind| has_extension(path, kind));
    let is_of_grader = |file: &Node| {
        all(*file, "assets/asset").iter().any(|asset| asset.attribute("name") == Some("solution"))
    };
    let graders = all(problem, "files/resources/file").into_iter().filter(is_of_grader);
    let graders =
        Vec::from_iter(graders.filter_map(|file| file.attribute("path")).map(PathBuf::from));
    found.resources =
        sources(problem, "files/resources/file").into_iter().filter(is_for_programs).collect();
    found.resources.retain(|path| !(graders.contains(path) && catalog::is_code(path)));
    entry.table.grader = (!graders.is_empty()).then_some(Paths(graders));
    let (listed, generators) =
        (all(tests, "tests/test"), sources(problem, "files/executables/executable/source"));
    found.add_recipes(package, |number| {
        let test = listed.get(number - 1).filter(|test| test.attribute("from-file").is_none());
        let mut words = test
            .and_then(|test| words::split(test.attribute("cmd")?))
            .unwrap_or_default()
            .into_iter();
        let name =
            words.next().context("no command of its own makes it: download the full package")?;
        let generator = generators.iter().find(|path| path.file_stem() == Some(name.as_ref()));
        Ok((
            generator.with_context(|| format!("{MARKER} has no source for {name}"))?.clone(),
            words.collect(),
        ))
    })?;
    Ok(found)
}

fn read_validator_arguments(tests: Node, addition: &mut Addition) {
    let mut arguments = vec!["--testset", tests.attribute("name").unwrap_or("tests")];
    // Where there are several, each has its own arguments.
    let only_group = all(tests, "tests/test").first().and_then(|test| test.attribute("group"));
    arguments.extend(
        only_group
            .filter(|_| addition.table.groups.is_none())
            .into_iter()
            .flat_map(|name| ["--group", name]),
    );
    addition.table.validator_args = Some(arguments.into_iter().map(String::from).collect());
}

/// A source's `type` names its compiler, as in `cpp.g++17` or `python.2`.
fn read_type(source: Node, addition: &mut Addition) {
    let (Some(path), Some(kind)) = (source.attribute("path"), source.attribute("type")) else {
        return;
    };
    let family = kind
        .split('.')
        .next()
        .unwrap_or(kind)
        .trim_end_matches(|digit: char| digit.is_ascii_digit());
    let language = match family {
        "python" if kind == "python.2" || kind.contains("pypy2") => "python2",
        "js" => "javascript",
        other => other,
    };
    // The usual build takes the newest standard that the compiler has.
    let standard = kind
        .rsplit_once("g++")
        .map(|(_, year)| year)
        .filter(|year| ["11", "14", "17", "20"].contains(year));
    let flags = standard.map(|year| format!("-std=gnu++{year}"));
    if source.ancestors().any(|above| above.has_tag_name("assets"))
        && (kind.contains("pypy") || kind.contains(".ms"))
        && standard.is_none()
    {
        addition.notes.push(format!("{path} is for {kind}, and gets the usual {language} here"));
    }
    addition
        .programs
        .insert(path.into(), ProgramTable { language: Some(language.into()), entry: None, flags });
}

fn cases(package: &Package, tests: Node) -> Result<Vec<Case>> {
    let count = number(tests, "test-count")?;
    ensure!(count <= MOST_FILES as u64, "{MARKER} lists more than {MOST_FILES} tests");
    let (inputs, answers) =
        (text(tests, "input-path-pattern")?, text(tests, "answer-path-pattern")?);
    let case = |number| {
        let (input, answer) = (fill(inputs, number)?, fill(answers, number)?);
        let answer = Some(answer).filter(|answer| package.has(answer));
        Ok(Case::in_files(CaseName::new(format!("{number:02}")), input, answer))
    };
    (1..=count).map(case).collect()
}

/// Fills a pattern such as `tests/%02d.a`.
fn fill(pattern: &str, number: u64) -> Result<PathBuf> {
    let filled = || {
        let (before, rest) = pattern.split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() { 0 } else { width.parse::<u8>().ok()?.into() };
        Some(Path::new(&format!("{before}{number:0width$}{after}")).into())
    };
    filled().ok_or_else(|| anyhow!("{pattern:?} in {MARKER} is not a path pattern like tests/%02d"))
}
