//! YAML in which every scalar is the text that was written, so that `010` and `off` reach a
//! validator as they are. A key is taken as it is read, so those that nothing reads can be named.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use granit_parser::{Event, Parser, ScalarStyle};
use indexmap::IndexMap;

const DEEPEST: usize = 64;
/// Aliases can make a small file hold a great many.
const MOST_NODES: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Yaml {
    #[default]
    Null,
    Text(String),
    List(Vec<Yaml>),
    Map(IndexMap<String, Yaml>),
}

struct Reader<Events> {
    events: Events,
    /// Each anchored node, and how many nodes it counts for.
    anchors: HashMap<usize, (Yaml, usize)>,
    nodes: usize,
}

impl<'a, Events: Iterator<Item = Result<Event<'a>>>> Reader<Events> {
    /// `None` at the end of a list, a map or the document.
    fn node(&mut self, depth: usize) -> Result<Option<Yaml>> {
        ensure!(depth <= DEEPEST, "it is more than {DEEPEST} levels deep");
        let before = self.nodes;
        let (node, anchor) = loop {
            break match self.events.next().transpose()? {
                Some(Event::Scalar { value, style, anchor_id, .. }) => {
                    let is_null = matches!(style, ScalarStyle::Plain { .. })
                        && ["", "~", "null"].contains(&&*value);
                    (if is_null { Yaml::Null } else { Yaml::Text(value.into()) }, anchor_id)
                }
                Some(Event::SequenceStart { anchor_id, .. }) => {
                    (Yaml::List(self.items(depth)?), anchor_id)
                }
                Some(Event::MappingStart { anchor_id, .. }) => {
                    (map_of(self.items(depth)?)?, anchor_id)
                }
                Some(Event::Alias { anchor_id, .. }) => {
                    let (node, size) = self
                        .anchors
                        .get(&anchor_id)
                        .context("an alias is inside its own anchor")?;
                    self.nodes += size;
                    (node.clone(), 0)
                }
                Some(
                    Event::SequenceEnd { .. }
                    | Event::MappingEnd { .. }
                    | Event::DocumentEnd { .. },
                )
                | None => {
                    return Ok(None);
                }
                Some(_) => continue,
            };
        };
        self.nodes += 1;
        ensure!(self.nodes <= MOST_NODES, "it holds more than {MOST_NODES} values");
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.nodes - before));
        }
        Ok(Some(node))
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Yaml>> {
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }
}

/// From keys and values in turn. Those that `<<` merges in give way to the map's own.
fn map_of(items: Vec<Yaml>) -> Result<Yaml> {
    let (mut own, mut merged, mut items) = (IndexMap::new(), Vec::new(), items.into_iter());
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        let key = if key == Yaml::Null { Some("") } else { key.text() };
        match (key.context("a key is not text")?, value) {
            ("<<", Yaml::List(maps)) => merged.extend(maps),
            ("<<", map) => merged.push(map),
            (key, value) => {
                ensure!(own.insert(key.into(), value).is_none(), "it has the key {key} twice")
            }
        }
    }
    for (key, value) in merged.into_iter().flat_map(Yaml::into_entries) {
        own.entry(key).or_insert(value);
    }
    Ok(Yaml::Map(own))
}

impl Yaml {
    /// A file of settings, which may be empty.
    pub fn parse(text: &str) -> Result<Yaml> {
        let events = Parser::new_from_str(text)
            .map(|event| Ok(event.map_err(|error| anyhow!("{error}"))?.0));
        let document =
            Reader { events, anchors: HashMap::new(), nodes: 0 }.node(0)?.unwrap_or_default();
        ensure!(matches!(document, Yaml::Null | Yaml::Map(_)), "it should be keys with values");
        Ok(document)
    }

    pub fn text(&self) -> Option<&str> {
        if let Yaml::Text(text) = self { Some(text) } else { None }
    }

    /// A list's items, or a text's words.
    pub fn words(&self) -> Vec<String> {
        match self {
            Yaml::Text(text) => text.split_whitespace().map(String::from).collect(),
            Yaml::List(items) => {
                items.iter().map(|item| item.text().unwrap_or("null").into()).collect()
            }
            Yaml::Null | Yaml::Map(_) => Vec::new(),
        }
    }

    pub fn into_items(self) -> Vec<Yaml> {
        if let Yaml::List(items) = self { items } else { Vec::new() }
    }

    pub fn into_entries(self) -> IndexMap<String, Yaml> {
        if let Yaml::Map(entries) = self { entries } else { IndexMap::new() }
    }

    pub fn map_texts(self, change: &impl Fn(&str) -> String) -> Yaml {
        match self {
            Yaml::Null => Yaml::Null,
            Yaml::Text(text) => Yaml::Text(change(&text)),
            Yaml::List(items) => {
                Yaml::List(items.into_iter().map(|item| item.map_texts(change)).collect())
            }
            Yaml::Map(entries) => Yaml::Map(
                entries.into_iter().map(|(key, value)| (key, value.map_texts(change))).collect(),
            ),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        matches!(self, Yaml::Map(entries) if entries.contains_key(key))
    }

    /// Removes the value at a path of keys such as `limits.memory`.
    pub fn take(&mut self, path: &str) -> Yaml {
        let Yaml::Map(entries) = self else { return Yaml::Null };
        let found = match path.split_once('.') {
            Some((key, rest)) => entries.get_mut(key).map(|inner| inner.take(rest)),
            None => entries.shift_remove(path),
        };
        found.unwrap_or_default()
    }

    pub fn take_number<Number: FromStr>(&mut self, path: &str) -> Result<Option<Number>> {
        match self.take(path) {
            Yaml::Null => Ok(None),
            value => match value.text().and_then(|text| text.parse().ok()) {
                None => bail!("{path} is not a number of the right kind"),
                number => Ok(number),
            },
        }
    }

    /// The paths of the values that have not been taken.
    pub fn keys_left(&self) -> Vec<String> {
        let Yaml::Map(entries) = self else { return Vec::new() };
        let paths = |(key, value): (&String, &Yaml)| match value {
            Yaml::Null | Yaml::Map(_) => {
                value.keys_left().iter().map(|rest| format!("{key}.{rest}")).collect()
            }
            _ => vec![key.clone()],
        };
        entries.iter().flat_map(paths).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn scalars_stay_as_they_were_written() {
        let mut yaml =
            Yaml::parse("args: [n, y, off, 1e9, 010, '', 1.50]\nlimits: {a: 1, b: 2}").unwrap();
        assert_eq!(yaml.take("args").words(), ["n", "y", "off", "1e9", "010", "", "1.50"]);
        assert_eq!(yaml.take_number::<u8>("limits.a").unwrap(), Some(1));
        assert_eq!(yaml.keys_left(), ["limits.b"]);
    }

    #[test]
    fn aliases_and_merges_are_followed_within_a_bound() {
        let mut yaml = Yaml::parse("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}").unwrap();
        assert_eq!([yaml.take("b.x"), yaml.take("b.y")].map(|value| value.words()), [["3"], ["2"]]);
        let doubling = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1));
        let error =
            Yaml::parse(&format!("k0: &k0 x\n{}", doubling.collect::<String>())).unwrap_err();
        assert!(error.to_string().contains("more than 1000000 values"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

        #[test]
        fn any_text_is_read_or_refused(text in "([ab]: |<<: |&a |\\*a|- |[\\[\\]{},'?\n ]){0,12}") {
            prop_assert!(!matches!(Yaml::parse(&text), Ok(Yaml::Text(_) | Yaml::List(_))));
        }
    }
}
