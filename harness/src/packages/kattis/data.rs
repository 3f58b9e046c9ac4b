//! The test data of a Kattis package, and the arguments that its groups give to validators.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::Result;

use super::{note_unused, read_yaml, unused_keys};
use crate::catalog::{Case, CaseName};
use crate::files;
use crate::packages::{Constants, Package, Translation, has_extension, unsupported};
use crate::yaml::Yaml;

/// The arguments that a group or a case sets. Those that are null are inherited.
struct Settings {
    solution: Yaml,
    input_validator: Yaml,
    output_validator: Yaml,
}

pub struct Arguments {
    pub output_validator: Vec<String>,
    /// Absent if they are not the same everywhere.
    pub input_validator: Option<Vec<String>>,
}

pub fn read(package: &Package, found: &mut Translation) -> Result<Arguments> {
    let everything = [package.tree("data/sample")?, package.tree("data/secret")?].concat();
    let at_top = ["data/testdata.yaml", "data/test_group.yaml"].map(PathBuf::from);
    let (mut settings, mut unused) = (HashMap::new(), BTreeSet::new());
    for path in everything
        .iter()
        .chain(&at_top)
        .filter(|path| has_extension(path, "yaml") && package.has(path))
    {
        let (subject, mut yaml) =
            if path.ends_with("testdata.yaml") || path.ends_with("test_group.yaml") {
                (files::folder_of(path).into(), read_yaml(package, path, &found.constants)?)
            } else {
                (path.with_extension("in"), read_yaml(package, path, &Constants::default())?)
            };
        let mut take = |new: &str, old: &str| match yaml.take(new) {
            Yaml::Null => yaml.take(old),
            value => value,
        };
        let own = Settings {
            solution: take("args", "args"),
            input_validator: take("input_validator_args", "input_validator_flags"),
            output_validator: take("output_validator_args", "output_validator_flags"),
        };
        settings.insert(subject, own);
        unused.extend(unused_keys(yaml));
    }
    found
        .addition
        .notes
        .extend(note_unused("the settings of groups and cases", &Vec::from_iter(unused)));

    let (mut for_solution, mut for_input, mut for_output) =
        (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for input in everything.iter().filter(|path| has_extension(path, "in")) {
        let inherited = |key: fn(&Settings) -> &Yaml| {
            let mut values = input.ancestors().filter_map(|above| settings.get(above)).map(key);
            match values.find(|value| **value != Yaml::Null) {
                // It gives each validator its own.
                Some(Yaml::Map(_)) => None,
                value => Some(value.map(Yaml::words).unwrap_or_default()),
            }
        };
        for_solution.extend(inherited(|settings| &settings.solution).into_iter().flatten());
        for_input.insert(inherited(|settings| &settings.input_validator));
        for_output.insert(inherited(|settings| &settings.output_validator));
        let name = CaseName::new(input.strip_prefix("data")?.with_extension(""));
        let answer = Some(input.with_extension("ans")).filter(|answer| package.has(answer));
        found.cases.push(Case::in_files(name, input.clone(), answer));
    }
    unsupported(&[
        (!for_solution.is_empty(), "command-line arguments for submissions"),
        (everything.iter().any(|path| has_extension(path, "files")), "files given to submissions"),
        (
            for_output.len() > 1 || for_output.contains(&None),
            "output validator arguments that differ between cases",
        ),
    ])?;
    Ok(Arguments {
        output_validator: for_output.pop_first().flatten().unwrap_or_default(),
        input_validator: for_input.pop_first().flatten().filter(|_| for_input.is_empty()),
    })
}
