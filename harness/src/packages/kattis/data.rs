//! The test data of a Kattis package, and the settings of its folders and cases.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::generators::{self, Content, List, Listed};
use super::{note_unused, read_yaml, unused_keys};
use crate::catalog::{Case, CaseFile, CaseName};
use crate::config::GroupTable;
use crate::files;
use crate::packages::{Constants, Package, Translation, has_extension, unsupported};
use crate::yaml::Yaml;

/// Folders and cases go by their paths below data/, which itself is "".
pub struct Data {
    pub cases: Vec<String>,
    invalid: Vec<String>,
    /// The keys that have not been taken yet.
    pub settings: IndexMap<String, Yaml>,
}

/// Each case, with its arguments for one kind of program.
pub type Arguments = Vec<(String, Vec<String>)>;

const INVALID: &str = "invalid_input";

/// A folder or a case, and then each folder that it is in.
fn lineage(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    [name].into_iter().chain(name.rmatch_indices('/').map(|(end, _)| &name[..end])).chain([""])
}

impl Data {
    pub fn read(package: &Package, found: &mut Translation) -> Result<Data> {
        let everything = [
            package.tree("data/sample")?,
            package.tree("data/secret")?,
            package.tree(Path::new("data").join(INVALID))?,
        ]
        .concat();
        let at_top = ["data/testdata.yaml", "data/test_group.yaml"].map(PathBuf::from);
        let name_of = |path: &Path| anyhow::Ok(CaseName::new(path.strip_prefix("data")?));
        let mut settings = IndexMap::new();
        for path in everything
            .iter()
            .chain(&at_top)
            .filter(|path| has_extension(path, "yaml") && package.has(path))
        {
            let (subject, yaml) =
                if path.ends_with("testdata.yaml") || path.ends_with("test_group.yaml") {
                    (name_of(files::folder_of(path))?, read_yaml(package, path, &found.constants)?)
                } else {
                    (
                        name_of(&path.with_extension(""))?,
                        read_yaml(package, path, &Constants::default())?,
                    )
                };
            settings.insert(subject.to_string(), yaml);
        }
        for input in everything.iter().filter(|path| has_extension(path, "in")) {
            let answer = Some(input.with_extension("ans")).filter(|answer| package.has(answer));
            found.cases.push(Case::in_files(
                name_of(&input.with_extension(""))?,
                input.clone(),
                answer,
            ));
        }
        add_listed(package, found, &mut settings)?;
        let made = found.addition.table.generate.iter().flat_map(IndexMap::keys).cloned();
        let names = found.cases.iter().map(|case| case.name.to_string()).chain(made);
        let (invalid, cases): (Vec<_>, Vec<_>) =
            names.partition(|name| Path::new(name).starts_with(INVALID));
        found.addition.table.invalid = (!invalid.is_empty()).then(|| vec![INVALID.into()]);
        let mut data = Data { cases, invalid, settings };
        let for_solutions = data.take_arguments(&["args"], false);
        unsupported(&[
            (
                for_solutions.is_none_or(|all| all.iter().any(|(_, own)| !own.is_empty())),
                "command-line arguments for submissions",
            ),
            (
                everything.iter().any(|path| has_extension(path, "files")),
                "files given to submissions",
            ),
        ])?;
        Ok(data)
    }

    /// Takes a setting, under any of its names, from all that have it.
    pub fn take_everywhere(&mut self, keys: &[&str]) -> Inherited {
        let take = |(name, yaml): (&String, &mut Yaml)| {
            Some((
                name.clone(),
                keys.iter().map(|key| yaml.take(key)).find(|value| *value != Yaml::Null)?,
            ))
        };
        Inherited(self.settings.iter_mut().filter_map(take).collect())
    }

    /// `None` if each program is given its own.
    pub fn take_arguments(&mut self, keys: &[&str], with_invalid: bool) -> Option<Arguments> {
        let given = self.take_everywhere(keys);
        let of_case = |case: &String| match given.of(case) {
            Yaml::Map(_) => None,
            words => Some((case.clone(), words.words())),
        };
        self.cases.iter().chain(self.invalid.iter().filter(|_| with_invalid)).map(of_case).collect()
    }

    /// The folders directly in one, and how many cases are.
    pub fn contents(&self, folder: &str) -> (Vec<String>, usize) {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside = self.cases.iter().filter_map(|case| case.strip_prefix(&start));
        let folders =
            BTreeSet::from_iter(inside.clone().filter_map(|rest| Some(rest.split_once('/')?.0)));
        (
            folders.into_iter().map(|name| format!("{start}{name}")).collect(),
            inside.filter(|rest| !rest.contains('/')).count(),
        )
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.contents(folder) != (Vec::new(), 0)
    }

    pub fn note_on_the_rest(self) -> Option<String> {
        let unused = BTreeSet::from_iter(self.settings.into_values().flat_map(unused_keys));
        note_unused("the settings of groups and cases", &Vec::from_iter(unused))
    }
}

/// One setting, by the folders and cases that state it.
pub struct Inherited(pub HashMap<String, Yaml>);

impl Inherited {
    pub fn of(&self, name: &str) -> &Yaml {
        lineage(name).find_map(|above| self.0.get(above)).unwrap_or(&Yaml::Null)
    }
}

/// Returns the arguments that every case has. If they differ, groups get them: those that
/// there are, or else the largest folders that can.
pub fn share_out(
    arguments: &Arguments,
    groups: &mut IndexMap<String, GroupTable>,
    key: fn(&mut GroupTable) -> &mut Option<Vec<String>>,
) -> Vec<String> {
    let mut common: HashMap<&str, Option<&Vec<String>>> = HashMap::new();
    for (case, own) in arguments {
        for folder in lineage(case).skip(1) {
            common.entry(folder).or_insert(Some(own)).take_if(|others| *others != own);
        }
    }
    if let Some(all) = common.get("").copied().flatten() {
        return all.clone();
    }
    for (case, own) in arguments {
        let folders =
            Vec::from_iter(lineage(case).skip(1).filter(|folder| common[folder].is_some()));
        let group =
            match folders.iter().find(|folder| groups.contains_key(**folder)).or(folders.last()) {
                Some(&folder) => groups.entry(folder.into()).or_default(),
                None => groups
                    .entry(format!("{case} alone"))
                    .or_insert(GroupTable { cases: vec![case.clone()], ..GroupTable::default() }),
            };
        *key(group) = Some(own.clone());
    }
    Vec::new()
}

/// Adds what generators.yaml lists and data/ does not have yet.
fn add_listed(
    package: &Package,
    found: &mut Translation,
    settings: &mut IndexMap<String, Yaml>,
) -> Result<()> {
    let List { cases, settings: of_folders, solution, mut unused } =
        generators::read(package, &found.constants)?;
    let is_used = |name: &str| {
        name.is_empty()
            || ["sample", "secret", INVALID].iter().any(|top| Path::new(name).starts_with(top))
    };
    for (folder, own) in of_folders.into_iter().filter(|(folder, _)| is_used(folder)) {
        settings.entry(folder).or_insert(own);
    }
    let present = HashMap::<_, _>::from_iter(
        found.cases.iter().map(|case| (case.name.to_string(), case.answer.is_some())),
    );
    let file = |content| match content {
        Content::Text(text) => CaseFile::part_of(generators::FILE.as_ref(), &text),
        Content::File(path) | Content::Command(path, _) => CaseFile::whole(path),
    };
    for Listed { name, input, answer, settings: own } in cases {
        let is_invalid = Path::new(&name).starts_with(INVALID);
        if !is_used(&name)
            || (is_invalid && matches!(input, Content::Command(..)) && !present.contains_key(&name))
        {
            unused.insert(if is_invalid {
                format!("the case {name}")
            } else {
                format!("data.{}", name.split('/').next().unwrap_or_default())
            });
            continue;
        }
        settings.entry(name.clone()).or_insert(own);
        match present.get(&name) {
            Some(&is_answered) if is_answered || is_invalid => continue,
            Some(_) => found.cases.retain(|case| *case.name != name),
            None => {}
        }
        match (input, answer) {
            (Content::Command(..), Some(_)) => {
                bail!("{name} has a generated input and a written answer: run `bt generate` first")
            }
            (Content::Command(path, arguments), None) => {
                found.add_recipe(&name, path, arguments)?
            }
            (Content::File(path), None) if !is_invalid => {
                found.add_recipe(&name, path, Vec::new())?
            }
            (Content::Text(text), None) if !is_invalid => {
                let path = Path::new("generators/written").join(format!("{name}.in"));
                found.written.push((path.clone(), text));
                found.add_recipe(&name, path, Vec::new())?;
            }
            (input, answer) => found.cases.push(Case {
                name: CaseName::new(&name),
                input: file(input),
                answer: answer.map(file),
            }),
        }
    }
    if found.addition.table.generate.is_some() {
        found.addition.table.solution = solution;
        found.companions = package
            .tree("generators")?
            .into_iter()
            .filter(|path| !path.ends_with(generators::FILE))
            .collect();
    }
    found.addition.notes.extend(note_unused(generators::FILE, &Vec::from_iter(unused)));
    Ok(())
}
