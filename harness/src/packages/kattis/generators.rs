//! BAPCtools' generators.yaml: the cases that it lists, with the names and seeds that BAPCtools
//! gives them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use sha2::{Digest, Sha512};

use crate::packages::package::MOST_FILES;
use crate::packages::{Constants, Package};
use crate::yaml::Yaml;

pub const FILE: &str = "generators/generators.yaml";

/// In the order in which their cases are numbered.
const TOP_FOLDERS: [&str; 8] = [
    "sample",
    "secret",
    "invalid_output",
    "invalid_answer",
    "invalid_input",
    "valid_output",
    "testing_tool_test",
    "fuzz",
];
/// A map with none of these is a folder.
const KEYS_OF_A_CASE: &str = "copy generate count match in ans out yaml interaction in.statement ans.statement in.download ans.download";

type Keys = IndexMap<String, Yaml>;

#[derive(Clone)]
pub enum Content {
    Command(PathBuf, Vec<String>),
    File(PathBuf),
    Text(String),
}

#[derive(Clone)]
pub struct Listed {
    /// Its path below data/.
    pub name: String,
    pub input: Content,
    /// With none, a solution gives it.
    pub answer: Option<Content>,
    pub settings: Yaml,
}

#[derive(Default)]
pub struct List {
    pub cases: Vec<Listed>,
    /// What would be in each folder's test_group.yaml.
    pub settings: Vec<(String, Yaml)>,
    pub solution: Option<PathBuf>,
    pub unused: BTreeSet<String>,
}

struct Reader<'a> {
    package: &'a Package,
    constants: &'a Constants,
    /// The generators that are lists of files, each of which starts at its first.
    aliases: Keys,
    /// The last number that a case was given, and how many digits those have.
    number: usize,
    digits: usize,
    /// The places of the cases that each key stands for.
    by_key: HashMap<String, Vec<std::ops::Range<usize>>>,
    list: List,
}

fn is_case(yaml: &Yaml) -> bool {
    !matches!(yaml, Yaml::Map(_)) || KEYS_OF_A_CASE.split(' ').any(|key| yaml.has(key))
}

/// The keys and values under a folder's `data`, and whether they are in a list, and so numbered.
fn children(data: Option<&Yaml>) -> (Vec<(String, Yaml)>, bool) {
    match data.cloned().unwrap_or_default() {
        Yaml::List(items) => (items.into_iter().flat_map(Yaml::into_entries).collect(), true),
        map => (map.into_entries().sorted_by(|a, _, b, _| a.cmp(b)).collect(), false),
    }
}

/// The values of `{count}`, if the case has a count.
fn counts(case: &Yaml) -> Result<Option<Vec<i64>>> {
    let Yaml::Map(keys) = case else { return Ok(None) };
    let read = |count: &Yaml| {
        let (first, last) = match count.text() {
            None => return count.words().iter().map(|word| word.parse().ok()).collect(),
            Some(text) => text.split_once("..=").unwrap_or(("1", text)),
        };
        Some(Vec::from_iter(
            (first.trim().parse::<i64>().ok()?..=last.trim().parse().ok()?).take(MOST_FILES + 1),
        ))
    };
    let read = |count| {
        read(count)
            .filter(|all: &Vec<i64>| !all.is_empty())
            .context("a count is not like 3, [1, 5] or 2..=4")
    };
    keys.get("count").map(read).transpose()
}

fn numbered_cases(folder: &Keys) -> Result<usize> {
    let (children, is_numbered) = children(folder.get("data"));
    let count = |(_, child): (String, Yaml)| match is_case(&child) {
        true => Ok(if is_numbered { counts(&child)?.map_or(1, |all| all.len()) } else { 0 }),
        false => numbered_cases(&child.into_entries()),
    };
    children.into_iter().map(count).sum()
}

fn numbered(number: usize, digits: usize, key: &str) -> String {
    format!("{number:0digits$}{}{key}", if key.is_empty() { "" } else { "-" })
}

fn seed_of(salt: &str, count: i64, command: &str) -> u32 {
    let count = if count == 1 { String::new() } else { format!(":{}", count.saturating_sub(1)) };
    let hash = Sha512::digest(format!("{salt}{count}{}", command.trim()));
    u32::from_be_bytes([hash[60], hash[61], hash[62], hash[63]]) & 0x7fff_ffff
}

/// Fills in `{name}`, and `{seed}` or `{seed:N}`.
fn filled(word: &str, seed: u32) -> String {
    let word = word.replace("{name}", "testcase");
    let around =
        word.split_once("{seed").and_then(|(before, rest)| Some((before, rest.split_once('}')?.1)));
    around.map_or(word.clone(), |(before, after)| format!("{before}{seed}{after}"))
}

pub fn read(package: &Package, constants: &Constants) -> Result<List> {
    let read = || {
        let mut root = Yaml::parse(&package.read(FILE)?)?.into_entries();
        let (aliases, digits) = (
            root.shift_remove("generators").unwrap_or_default().into_entries(),
            numbered_cases(&root)?.to_string().len(),
        );
        root.shift_remove("version");
        let mut reader = Reader {
            package,
            constants,
            aliases,
            number: 0,
            digits,
            by_key: HashMap::new(),
            list: List::default(),
        };
        reader.folder("", root, "").map(|()| reader.list)
    };
    if package.has(FILE) {
        read().with_context(|| format!("cannot read {FILE}"))
    } else {
        Ok(List::default())
    }
}

impl Reader<'_> {
    /// Takes the keys that a case inherits. Returns its salt.
    fn inherited(&mut self, keys: &mut Keys, salt: &str) -> String {
        if let Some(Yaml::Text(path)) = keys.shift_remove("solution") {
            let path = PathBuf::from(path.trim_start_matches('/'));
            if *self.list.solution.get_or_insert(path.clone()) != path {
                self.list.unused.insert("every solution but the first".into());
            }
        }
        keys.shift_remove("random_salt")
            .and_then(|salt| salt.text().map(String::from))
            .unwrap_or(salt.into())
    }

    fn folder(&mut self, path: &str, mut keys: Keys, salt: &str) -> Result<()> {
        let salt = self.inherited(&mut keys, salt);
        let inside =
            |name: &str| if path.is_empty() { name.into() } else { format!("{path}/{name}") };
        let own = keys.shift_remove("test_group.yaml").or(keys.shift_remove("testdata.yaml"));
        self.list.settings.extend(
            own.map(|yaml| (path.into(), yaml.map_texts(&|text| self.constants.fill(text)))),
        );
        let mut included = Vec::new();
        for key in keys.shift_remove("include").unwrap_or_default().words() {
            let [only] = self.by_key.get(&key).map_or(&[][..], Vec::as_slice) else {
                bail!(
                    "data/{path} includes {key}, which is not the key of just one earlier case or folder"
                )
            };
            included.extend_from_slice(&self.list.cases[only.clone()]);
        }
        let (mut children, is_numbered) = children(keys.shift_remove("data").as_ref());
        self.list.unused.extend(keys.into_keys());
        if path.is_empty() {
            children.sort_by_key(|(key, _)| TOP_FOLDERS.iter().position(|top| top == key));
        }
        let (digits, mut folders) =
            (children.iter().filter(|(_, child)| !is_case(child)).count().to_string().len(), 0);
        let first_own = self.list.cases.len();
        for (key, child) in children {
            ensure!(
                !key.contains(['/', '\\']) && key != "..",
                "{key:?} cannot name a case or a folder"
            );
            let start = self.list.cases.len();
            if is_case(&child) {
                let counts = counts(&child)?;
                let is_a_run = counts
                    .iter()
                    .flatten()
                    .max()
                    .zip(counts.iter().flatten().min())
                    .map(|(most, least)| most.abs_diff(*least) + 1)
                    == counts.as_ref().map(|all| all.len() as u64);
                let width = counts
                    .iter()
                    .flatten()
                    .filter(|_| is_a_run)
                    .map(|count| count.to_string().len())
                    .max()
                    .unwrap_or(0);
                for count in counts.clone().unwrap_or(vec![1]) {
                    self.number += usize::from(is_numbered);
                    let name = if is_numbered {
                        numbered(self.number, self.digits, &key)
                    } else {
                        key.clone()
                    };
                    let name = inside(&if counts.is_some() {
                        format!("{name}-{count:0width$}")
                    } else {
                        name
                    });
                    self.case(&name, child.clone(), count, &salt)
                        .with_context(|| format!("in the case {name}"))?;
                }
            } else {
                folders += 1;
                self.folder(
                    &inside(&if is_numbered {
                        numbered(folders, digits, &key)
                    } else {
                        key.clone()
                    }),
                    child.into_entries(),
                    &salt,
                )?;
            }
            self.by_key.entry(key).or_default().push(start..self.list.cases.len());
        }
        let mut names =
            BTreeSet::from_iter(self.list.cases[first_own..].iter().map(|case| case.name.clone()));
        for case in included {
            let name = inside(case.name.rsplit('/').next().unwrap_or_default());
            self.list.cases.extend(names.insert(name.clone()).then_some(Listed { name, ..case }));
        }
        ensure!(self.list.cases.len() <= MOST_FILES, "it lists more than {MOST_FILES} cases");
        Ok(())
    }

    fn case(&mut self, name: &str, written: Yaml, count: i64, salt: &str) -> Result<()> {
        let mut keys = match written {
            Yaml::Text(text) => match text.strip_suffix(".in") {
                Some(stem) => [("copy".into(), Yaml::Text(stem.into()))].into(),
                None => [("generate".into(), Yaml::Text(text))].into(),
            },
            other => other.into_entries(),
        };
        let (salt, settings) =
            (self.inherited(&mut keys, salt), keys.shift_remove("yaml").unwrap_or_default());
        let has_count = keys.shift_remove("count").is_some();
        let mut text =
            |key: &str| keys.shift_remove(key).and_then(|value| value.text().map(String::from));
        let (command, copied) = (text("generate"), text("copy"));
        let mut content = |kind: &str| {
            let literal = text(kind).map(|text| {
                if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
            });
            let file =
                copied.as_ref().map(|stem| Path::new("generators").join(format!("{stem}.{kind}")));
            literal
                .map(Content::Text)
                .or(file.filter(|file| self.package.has(file)).map(Content::File))
        };
        let (input, answer) = (content("in"), content("ans"));
        self.list.unused.extend(keys.into_keys().filter(|key| !key.contains('.')));
        let generated = |command: String| {
            let mut command = self.constants.fill(&command);
            if has_count {
                command = command.replace("{count}", &count.to_string());
            }
            let seed = seed_of(&salt, count, &command);
            let mut words = shlex::split(&command).unwrap_or_default().into_iter();
            let program = words.next().context("its command is empty or has an unclosed quote")?;
            let program = self
                .aliases
                .get(&program)
                .and_then(|files| files.words().into_iter().next())
                .unwrap_or(program);
            anyhow::Ok(Content::Command(
                Path::new("generators").join(program),
                words.map(|word| filled(&word, seed)).collect(),
            ))
        };
        // One that is only for the statement has no input.
        match input.map(Ok).or(command.map(generated)).transpose()? {
            Some(input) => {
                self.list.cases.push(Listed { name: name.into(), input, answer, settings })
            }
            None => _ = self.list.unused.insert(format!("the case {name}")),
        }
        Ok(())
    }
}
