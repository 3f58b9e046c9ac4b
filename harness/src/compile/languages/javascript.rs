//! JavaScript. The modules that a file names in `require` or `import` are resolved by Node's rules.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::tokens::{literal, tokens};
use super::{Build, code_in};
use crate::compile::Result;
use crate::compile::uses::Uses;
use crate::files;

pub fn build(build: &mut Build) -> Result<()> {
    // Node follows links before it looks for anything.
    let main = build.sources.main.canonicalize()?;
    build.artifact.main_copy = Some(main.clone());
    let (mut waiting, mut seen, mut is_absolute) = (vec![main], HashSet::new(), false);
    while let Some(file) = waiting.pop() {
        if !seen.insert(file.clone()) {
            continue;
        }
        // The nearest one says whether `.js` is a module.
        let manifests = file.ancestors().skip(1).map(|folder| folder.join("package.json"));
        let manifest = first_file(build.uses, manifests);
        build.uses.files.extend(manifest.into_iter().chain([file.clone()]));
        if file
            .extension()
            .is_some_and(|kind| ["js", "cjs", "mjs"].iter().any(|known| kind == *known))
        {
            for name in required(&code_in(&file)) {
                is_absolute |= Path::new(&name).is_absolute();
                waiting.extend(resolve(build.uses, &name, files::folder_of(&file)));
            }
        }
    }
    build.artifact.read_in_place.extend(seen.into_iter().filter(|_| is_absolute));
    build.uses.is_complete = true;
    build.command(None)?.map_or(Ok(()), |command| build.compile(command))
}

fn first_file(uses: &mut Uses, paths: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    paths
        .into_iter()
        .inspect(|path| _ = uses.consulted.insert(path.clone()))
        .find(|path| path.is_file())
}

fn required(code: &str) -> Vec<String> {
    let tokens = tokens(code);
    let name_at = |at: usize| match tokens[at..] {
        ["from" | "import", name, ..] if literal(name).is_some() => literal(name).map(String::from),
        ["require" | "import", "(", ref rest @ ..] => {
            let arguments = rest.split(|&token| token == ")").next()?;
            let start = arguments.contains(&"__dirname").then_some(".");
            let parts: Vec<&str> =
                start.into_iter().chain(arguments.iter().copied().filter_map(literal)).collect();
            (!parts.is_empty()).then(|| parts.join("/"))
        }
        _ => None,
    };
    (0..tokens.len()).filter_map(name_at).collect()
}

fn resolve(uses: &mut Uses, name: &str, folder: &Path) -> Vec<PathBuf> {
    if name.starts_with(['.', '/']) {
        let path = folder.join(name);
        let as_file = |path: &Path| {
            let endings = ["", ".js", ".json", ".node", "/index.js", "/index.json"];
            endings.map(|ending| PathBuf::from(format!("{}{ending}", path.display())))
        };
        let manifest =
            first_file(uses, [path.join("package.json")]).map(|manifest| code_in(&manifest));
        let manifest: Value =
            serde_json::from_str(&manifest.unwrap_or_default()).unwrap_or_default();
        let mut candidates = as_file(&path).to_vec();
        candidates.splice(
            4..4,
            manifest["main"].as_str().into_iter().flat_map(|main| as_file(&path.join(main))),
        );
        return Vec::from_iter(first_file(uses, candidates));
    }
    // A package is taken whole, since its own rules say which of its files a name means.
    let package: PathBuf =
        name.split('/').take(if name.starts_with('@') { 2 } else { 1 }).collect();
    let places = folder.ancestors().map(|above| above.join("node_modules").join(&package));
    let found = places
        .inspect(|place| _ = uses.consulted.insert(place.clone()))
        .find(|place| place.is_dir());
    let entries =
        found.into_iter().flat_map(|package| WalkDir::new(package).follow_links(true)).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_names_modules() {
        let code = "import a from './a.js'; import 'b'; // require('c')\n\
                    require(path.join(__dirname, 'lib', 'd')); await import(`./e`); require(name)";
        assert_eq!(required(code), ["./a.js", "b", "./lib/d", "./e"]);
    }
}
