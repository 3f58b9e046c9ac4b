//! judge.toml as it is written. docs/judge-toml.md describes each key.

use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;

use super::{Language, Order, Protocol};
use crate::compare::Comparison;
use crate::units::{ByteSize, Time};
use crate::verdict::Expectation;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub defaults: Defaults,
    pub problems: Table<String, ProblemEntry>,
    pub languages: Table<String, Language>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table of settings")]
pub struct Defaults {
    pub time_limit: Option<Parsed<Time>>,
    pub jury_time_limit: Option<Parsed<Time>>,
    pub memory_limit: Option<Parsed<ByteSize>>,
    pub output_limit: Option<Parsed<ByteSize>>,
    pub compare: Option<Parsed<Comparison>>,
    pub language: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a table like [problems.NAME]"
)]
pub struct ProblemEntry {
    pub title: Option<String>,
    pub url: Option<String>,
    pub time_limit: Option<Parsed<Time>>,
    pub jury_time_limit: Option<Parsed<Time>>,
    pub memory_limit: Option<Parsed<ByteSize>>,
    pub output_limit: Option<Parsed<ByteSize>>,
    pub compare: Option<Parsed<Comparison>>,
    pub raw_files: Option<bool>,
    pub order: Order,
    pub protocol: Protocol,
    pub solution: Option<Spanned<PathBuf>>,
    pub references: Option<Spanned<OneOrMore>>,
    pub validator: Option<Spanned<OneOrMore>>,
    pub validator_args: Vec<String>,
    pub generator: Option<Spanned<PathBuf>>,
    pub checker: Option<Spanned<PathBuf>>,
    pub checker_args: Vec<String>,
    pub interactor: Option<Spanned<PathBuf>>,
    pub expect: Table<PathBuf, Parsed<Expectation>>,
}

/// A value written as a string, in the form that the command line takes too.
#[derive(Clone, Copy)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err = String>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A bare number is parsed too, for the message that asks for its unit.
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map(Parsed).map_err(de::Error::custom)
    }
}

/// A table's entries in the order written, with the place of each key.
pub struct Table<Key, Value>(pub Vec<(Spanned<Key>, Value)>);

impl<Key, Value> Default for Table<Key, Value> {
    fn default() -> Self {
        Table(Vec::new())
    }
}

impl<'de, Key: Deserialize<'de>, Value: Deserialize<'de>> Deserialize<'de> for Table<Key, Value> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<Key, Value>(PhantomData<(Key, Value)>);

        impl<'de, Key: Deserialize<'de>, Value: Deserialize<'de>> Visitor<'de> for Entries<Key, Value> {
            type Value = Table<Key, Value>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table")
            }

            fn visit_map<Map: MapAccess<'de>>(
                self,
                mut map: Map,
            ) -> Result<Self::Value, Map::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Table)
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

/// A path, or a list of them.
pub struct OneOrMore(Vec<PathBuf>);

pub fn spread(paths: &Spanned<OneOrMore>) -> impl Iterator<Item = Spanned<PathBuf>> {
    paths.get_ref().0.iter().map(|path| Spanned::new(paths.span(), path.clone()))
}

impl<'de> Deserialize<'de> for OneOrMore {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Paths;

        impl<'de> Visitor<'de> for Paths {
            type Value = OneOrMore;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a path or a list of paths")
            }

            fn visit_str<Error>(self, path: &str) -> Result<OneOrMore, Error> {
                Ok(OneOrMore(vec![path.into()]))
            }

            fn visit_seq<List: SeqAccess<'de>>(self, list: List) -> Result<OneOrMore, List::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(OneOrMore)
            }
        }

        deserializer.deserialize_any(Paths)
    }
}
