//! The recipes under `generate`, and the cases that each stands for.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::{Config, ProblemTable};
use crate::{catalog, words};

const MOST_CASES: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Recipe {
    /// A program that prints the input, or a file that is the input.
    Command {
        path: PathBuf,
        arguments: Vec<String>,
    },
    Described(Described),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Described {
    pub size: Option<u64>,
    pub shape: Option<String>,
}

/// One line of the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    names: Names,
    pub recipe: Recipe,
}

/// What judge.toml says about building and running programs, which may change what they print.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildSettings {
    pub languages: Vec<Value>,
    pub programs: HashMap<PathBuf, Value>,
}

/// `random-{01..20}`, or one name.
#[derive(Clone, Debug, PartialEq)]
struct Names {
    before: String,
    /// The first, the last, and how many digits each has at least.
    numbers: Option<(u64, u64, usize)>,
    after: String,
}

/// One case that is to be made.
pub struct Wanted<'a> {
    pub name: String,
    pub batch: &'a Batch,
    number: Option<u64>,
}

impl Recipe {
    pub fn is_an_input(path: &Path) -> bool {
        path.extension()
            .is_some_and(|kind| kind.eq_ignore_ascii_case("in") || kind.eq_ignore_ascii_case("txt"))
    }

    pub fn program(&self) -> Option<&Path> {
        match self {
            Recipe::Command { path, .. } if !Recipe::is_an_input(path) => Some(path),
            _ => None,
        }
    }
}

impl Names {
    fn parse(text: &str) -> Result<Names, String> {
        let Some((before, rest)) = text.split_once('{') else {
            return Ok(Names { before: text.into(), numbers: None, after: String::new() });
        };
        let read = || {
            let (range, after) = rest.split_once('}').filter(|(_, after)| !after.contains('{'))?;
            let (first, last) = range.split_once("..")?;
            let width = if first.starts_with('0') { first.len() } else { 0 };
            let numbers = (first.parse().ok()?, last.parse().ok()?, width);
            (numbers.0 <= numbers.1).then(|| Names {
                before: before.into(),
                numbers: Some(numbers),
                after: after.into(),
            })
        };
        read().ok_or("a name may have one rising range of numbers, as in random-{1..5}".into())
    }

    fn count(&self) -> u64 {
        self.numbers.map_or(1, |(first, last, _)| (last - first).saturating_add(1))
    }
}

impl Batch {
    pub fn cases(&self) -> impl Iterator<Item = Wanted<'_>> {
        let Names { before, numbers, after } = &self.names;
        (0..self.names.count()).map(move |step| {
            let digits = numbers.map(|(first, _, width)| format!("{:0width$}", first + step));
            let name = format!("{before}{}{after}", digits.unwrap_or_default());
            Wanted { name, batch: self, number: numbers.map(|(first, ..)| first + step) }
        })
    }

    fn new(name: &str, recipe: Recipe) -> Result<Batch, String> {
        let batch = Batch { names: Names::parse(name)?, recipe };
        if let Some(Wanted { name, .. }) = batch.cases().next() {
            catalog::check_case_name(&name)?;
        }
        let is_several = batch.names.count() > 1;
        let varies = |word: &String| word.contains("{seed}") || word.contains("{number}");
        Err(match &batch.recipe {
            Recipe::Command { path, arguments }
                if Recipe::is_an_input(path) && !arguments.is_empty() =>
            {
                "a file that is copied takes no arguments: remove them"
            }
            Recipe::Command { arguments, .. } if is_several && !arguments.iter().any(varies) => {
                "this would make one input again and again: give it {seed} or {number}"
            }
            Recipe::Command { arguments, .. }
                if batch.names.numbers.is_none()
                    && arguments.iter().any(|word| word.contains("{number}")) =>
            {
                "{number} needs a range in the name, as in random-{1..5}"
            }
            Recipe::Described(
                Described { size: None, shape: None } | Described { size: Some(0), .. },
            ) => "give it a `shape`, or a `size` from 1 up",
            Recipe::Described(Described { shape: Some(_), .. }) if is_several => {
                "a shape makes one input: take the range out of the name"
            }
            _ => return Ok(batch),
        }
        .into())
    }
}

impl Wanted<'_> {
    /// It follows from the name alone, and fits a 32-bit `int`.
    pub fn seed(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.name.as_bytes()) >> 33
    }

    pub fn arguments(&self) -> Vec<String> {
        let Recipe::Command { arguments, .. } = &self.batch.recipe else { return Vec::new() };
        let (seed, number) = (self.seed().to_string(), self.number.unwrap_or_default().to_string());
        arguments
            .iter()
            .map(|word| word.replace("{seed}", &seed).replace("{number}", &number))
            .collect()
    }
}

impl Config {
    pub(super) fn build_settings(&self) -> BuildSettings {
        let languages = self.file.languages.iter().map(|(name, it)| {
            json!([name, it.like, it.extensions, it.build, it.flags, it.run, it.environment])
        });
        let programs = self.file.programs.iter().map(|(path, it)| (self.resolve(path), json!(it)));
        BuildSettings { languages: languages.collect(), programs: programs.collect() }
    }

    pub(super) fn batches(&self, problem: &str, table: &ProblemTable) -> Result<Vec<Batch>> {
        let mistake = |name, reason| self.mistake(&["problems", problem, "generate", name], reason);
        let (mut batches, mut count) = (Vec::new(), 0u64);
        for (name, recipe) in table.generate.iter().flatten() {
            let recipe = match (recipe, &table.generator) {
                (
                    Recipe::Described(Described { size: Some(size @ 1..), shape: None }),
                    Some(path),
                ) => Recipe::Command {
                    path: path.clone(),
                    arguments: vec!["{seed}".into(), size.to_string()],
                },
                (Recipe::Described(_), _) if table.input.is_none() => {
                    bail!(mistake(
                        name,
                        "this needs the problem's `input`: describe it, or name a program".into()
                    ))
                }
                _ => recipe.clone(),
            };
            let batch = Batch::new(name, recipe).map_err(|reason| mistake(name, reason))?;
            count = count.saturating_add(batch.names.count());
            if count > MOST_CASES {
                bail!(mistake(name, format!("the recipes make more than {MOST_CASES} cases")));
            }
            batches.push(batch);
        }
        let mut names = IndexMap::new();
        for (batch, line) in batches.iter().zip(table.generate.iter().flat_map(IndexMap::keys)) {
            for Wanted { name, .. } in batch.cases() {
                if let Some(other) = names.insert(name.to_lowercase(), line) {
                    bail!(mistake(line, format!("{other} makes {name} too: rename one")));
                }
            }
        }
        Ok(batches)
    }
}

impl Serialize for Recipe {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Recipe::Described(described) => described.serialize(to),
            Recipe::Command { path, arguments } => {
                let is_plain = |word: &str| {
                    !word.is_empty()
                        && !word.starts_with('#')
                        && !word.contains(|symbol: char| {
                            symbol.is_whitespace() || "\"'\\".contains(symbol)
                        })
                };
                let quoted =
                    |word: &String| if is_plain(word) { word.clone() } else { words::quoted(word) };
                Vec::from_iter([&words::portable(path)].into_iter().chain(arguments).map(quoted))
                    .join(" ")
                    .serialize(to)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Recipe {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct TextOrTable;

        impl<'de> Visitor<'de> for TextOrTable {
            type Value = Recipe;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a command like \"gen.cpp 100 {seed}\", or { size = 100 }")
            }

            fn visit_str<Error: de::Error>(self, line: &str) -> Result<Recipe, Error> {
                let mut words = words::split(line).unwrap_or_default().into_iter();
                let path = words
                    .next()
                    .ok_or(Error::custom("the command is empty or has an unclosed quote"))?;
                let arguments = Vec::from_iter(words);
                match arguments.iter().find(|word| ["|", "&&", "<", ">"].contains(&word.as_str())) {
                    Some(word) => Err(Error::custom(format!(
                        "no shell reads this, so {word} means nothing: remove it"
                    ))),
                    None => Ok(Recipe::Command { path: path.into(), arguments }),
                }
            }

            fn visit_map<Map: MapAccess<'de>>(self, map: Map) -> Result<Recipe, Map::Error> {
                Described::deserialize(de::value::MapAccessDeserializer::new(map))
                    .map(Recipe::Described)
            }
        }

        from.deserialize_any(TextOrTable)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn command(arguments: &[&str]) -> Recipe {
        Recipe::Command {
            path: "my gen.py".into(),
            arguments: arguments.iter().map(|&word| word.into()).collect(),
        }
    }

    #[test]
    fn a_range_is_padded_as_its_first_number_is_and_each_name_has_its_own_seed() {
        let batch = Batch::new("a/{09..10}x", command(&["n={number}", "{seed}"])).unwrap();
        let cases = Vec::from_iter(
            batch.cases().map(|case| format!("{} {}", case.name, case.arguments().join(" "))),
        );
        // Cases that users have generated depend on these seeds.
        assert_eq!(cases, ["a/09x n=9 597701671", "a/10x n=10 1804981797"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_command_that_is_written_is_read_back(words in prop::collection::vec("[a #'\"{}*é]{0,4}", 0..4)) {
            let recipe = command(&Vec::from_iter(words.iter().map(String::as_str)));
            prop_assert_eq!(serde_json::from_value::<Recipe>(serde_json::json!(recipe)).unwrap(), recipe);
        }
    }
}
