//! cargo-compete keeps the cases of `src/bin/NAME.rs` in `testcases/NAME.yml`, beside Cargo.toml.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};

use super::Kept;
use crate::catalog::{Case, CaseFile, CaseName};
use crate::yaml::Yaml;
use crate::{files, text};

/// It states none, and this is AtCoder's usual one.
const MEMORY_LIMIT: &str = "1024MiB";

pub fn find(source: &Path) -> Option<PathBuf> {
    let depth = files::real_path(source).components().count();
    let mut above = source.with_file_name("");
    for _ in 1..depth {
        if above.join("Cargo.toml").is_file() {
            // `a_slow.rs` is a second attempt at `a`.
            let stem = source.file_stem()?.to_str()?;
            let suites = [stem, stem.split('_').next()?]
                .map(|name| above.join(format!("testcases/{name}.yml")));
            return suites.into_iter().find(|suite| suite.is_file());
        }
        if above.file_name().is_some() { _ = above.pop() } else { above.push("..") }
    }
    None
}

pub fn read(path: &Path) -> Result<Kept> {
    let (mut suite, mut kept) = (Yaml::parse(&text::read(path)?)?, Kept::default());
    match suite.take("type").text() {
        Some("Batch") => {}
        Some("Interactive") => kept.needs = Some("interactor"),
        _ => bail!("its `type` is neither Batch nor Interactive, so it has nothing to judge by"),
    }
    kept.table.memory_limit = MEMORY_LIMIT.parse().ok();
    kept.table.time_limit =
        suite.take("timelimit").text().map(str::parse).transpose().map_err(Error::msg)?;
    match rule(suite.take("match"))? {
        Some(rule) => kept.table.compare = Some(rule.parse().map_err(Error::msg)?),
        None => kept.needs = kept.needs.or(Some("checker")),
    }
    for (mut case, number) in suite.take("cases").into_items().into_iter().zip(1..) {
        let [name, input, answer] = ["name", "in", "out"].map(|key| case.take(key));
        refuse_the_rest(&case, &format!("case {number}"))?;
        let name = name.text().filter(|name| !name.is_empty());
        kept.cases.push(Case {
            name: CaseName::new(name.map_or(format!("case-{number}"), String::from)),
            input: CaseFile::part_of(
                path,
                input.text().with_context(|| format!("case {number} has no `in`"))?,
            ),
            answer: answer.text().map(|text| CaseFile::part_of(path, text)),
        });
    }
    for mut extension in suite.take("extend").into_items() {
        match extension.take("type").text() {
            Some("Text") => kept.cases.extend(cases_in_files(path, extension)?),
            _ => kept.notes.push("only cargo-compete can download its system tests".into()),
        }
    }
    refuse_the_rest(&suite, "it")?;
    Ok(kept)
}

fn refuse_the_rest(map: &Yaml, whose: &str) -> Result<()> {
    let keys = map.keys_left().join(", ");
    ensure!(keys.is_empty(), "{whose} has `{keys}`, which is not supported: remove that");
    Ok(())
}

/// `None` for a shell script.
fn rule(mut stated: Yaml) -> Result<Option<String>> {
    let tolerances = ["absolute", "relative"].into_iter().filter_map(|kind| {
        Some(format!("{kind}:{}", stated.take(&format!("Float.{kind}_error")).text()?))
    });
    let tolerances = Vec::from_iter(tolerances).join(",");
    Ok(Some(match &stated {
        Yaml::Map(kinds) if kinds.contains_key("Checker") => return Ok(None),
        Yaml::Map(kinds) if kinds.contains_key("Float") => tolerances,
        Yaml::Null => "lines".into(),
        Yaml::Text(kind) if kind == "Lines" || kind == "Exact" => kind.clone(),
        Yaml::Text(kind) if kind == "SplitWhitespace" => "tokens".into(),
        _ => bail!("its `match` is none of Exact, SplitWhitespace, Lines, Float and Checker"),
    }))
}

/// An input and its answer have one stem.
fn cases_in_files(suite: &Path, mut extension: Yaml) -> Result<Vec<Case>> {
    let [folder, inputs, answers] = ["path", "in", "out"].map(|key| extension.take(key));
    refuse_the_rest(&extension, "its `extend`")?;
    let folder = folder.text().context("its `extend` has no `path`")?.trim_start_matches("./");
    let start = glob::Pattern::escape(&suite.with_file_name(folder).to_string_lossy());
    let by_stem = |pattern: Yaml| -> Result<BTreeMap<_, _>> {
        let pattern = pattern.text().context("its `extend` needs both `in` and `out`")?;
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let paths = glob::glob(&format!("{start}/{anywhere}{}", pattern.trim_start_matches('/')))?;
        Ok(paths.flatten().filter_map(|path| Some((path.file_stem()?.to_owned(), path))).collect())
    };
    let mut answers = by_stem(answers)?;
    let case = |(stem, input)| {
        let answer = answers.remove(&stem);
        Case::in_files(CaseName::new(Path::new("extend").join(stem)), input, answer)
    };
    Ok(by_stem(inputs)?.into_iter().map(case).collect())
}
