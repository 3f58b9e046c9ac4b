//! The test data of a Kattis package, and the arguments that its groups give to validators.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{read_yaml, words};
use crate::catalog::Case;
use crate::workflows::import::package::Package;
use crate::workflows::import::{Translation, unsupported};

/// A key that is absent is inherited from the folder above.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    args: Option<Value>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Value>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Value>,
}

pub struct Arguments {
    pub output_validator: Vec<String>,
    /// Absent if they are not the same everywhere.
    pub input_validator: Option<Vec<String>>,
}

pub fn read(package: &Package, found: &mut Translation) -> Result<Arguments> {
    let everything = [package.tree("data/sample")?, package.tree("data/secret")?].concat();
    let has_extension =
        |path: &Path, wanted: &str| path.extension().is_some_and(|extension| extension == wanted);
    let mut settings: HashMap<PathBuf, Settings> = HashMap::new();
    let at_top = ["data/testdata.yaml", "data/test_group.yaml"]
        .map(PathBuf::from)
        .into_iter()
        .filter(|path| package.has(path));
    for path in everything.iter().filter(|path| has_extension(path, "yaml")).cloned().chain(at_top)
    {
        let is_for_group = path.ends_with("testdata.yaml") || path.ends_with("test_group.yaml");
        let subject = if is_for_group {
            crate::files::folder_of(&path).into()
        } else {
            path.with_extension("in")
        };
        settings.insert(subject, read_yaml(package, &path)?);
    }

    let (mut for_solution, mut for_input, mut for_output) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for input in everything.iter().filter(|path| has_extension(path, "in")) {
        let inherited = |key: fn(&Settings) -> &Option<Value>| {
            let value = input.ancestors().find_map(|above| key(settings.get(above)?).as_ref());
            // A map gives each validator its own.
            Some(value.unwrap_or(&Value::Null)).filter(|value| !value.is_object()).map(words)
        };
        for_solution.extend(inherited(|settings| &settings.args).into_iter().flatten());
        for_input.insert(inherited(|settings| &settings.input_validator_args));
        for_output.insert(inherited(|settings| &settings.output_validator_args));
        let name = input.strip_prefix("data")?.with_extension("").to_string_lossy().into_owned();
        let answer = Some(input.with_extension("ans")).filter(|answer| package.has(answer));
        found.cases.push(Case { name, input: input.clone(), answer });
    }
    unsupported(&[
        (!for_solution.is_empty(), "command-line arguments for submissions"),
        (everything.iter().any(|path| has_extension(path, "files")), "files given to submissions"),
        (
            for_output.len() > 1 || for_output.contains(&None),
            "output validator arguments that differ between cases",
        ),
    ])?;
    let input_validator = if for_input.len() > 1 { None } else { for_input.pop_first().flatten() };
    Ok(Arguments {
        output_validator: for_output.pop_first().flatten().unwrap_or_default(),
        input_validator: input_validator
            .map(|all| all.iter().map(|word| found.with_constants(word)).collect()),
    })
}
