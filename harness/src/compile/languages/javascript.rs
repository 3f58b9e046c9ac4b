//! JavaScript. The modules that a file names in `require` or `import` are resolved by Node's rules.

use std::collections::{BTreeSet, HashSet};
use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::Build;
use super::tokens::{literal, tokens};
use crate::compile::Result;
use crate::compile::command::utf8;
use crate::compile::uses::Uses;
use crate::files;
use crate::system::HOST;
use crate::text::code_in;
use crate::words::{tool_family, tool_of};

pub fn build(build: &mut Build) -> Result<()> {
    let variables = build.toolchain.build_command(vec![String::new()])?.environment;
    let mut global: Vec<PathBuf> =
        variables.get("NODE_PATH").into_iter().flat_map(env::split_paths).collect();
    global.extend_from_slice(&build.sources.language.libraries);
    let (mut waiting, mut seen, mut is_absolute) =
        (vec![build.sources.main.clone()], HashSet::new(), false);
    while let Some(written) = waiting.pop() {
        // Node follows links before it looks for anything.
        let file = dunce::canonicalize(&written)?;
        let link = written.ancestors().filter(|above| above.is_symlink()).last();
        build.links.extend(link.map(|link| (link.into(), files::real_path(link))));
        build.uses.consulted.insert(written);
        if !seen.insert(file.clone()) {
            continue;
        }
        // The nearest one says whether `.js` is a module, and what names such as `#lib` mean.
        let manifest = first_file(
            build.uses,
            file.ancestors().skip(1).map(|folder| folder.join("package.json")),
        );
        let is_code = file
            .extension()
            .is_some_and(|kind| ["js", "cjs", "mjs"].iter().any(|known| kind == *known));
        for name in if is_code { required(&code_in(&file)) } else { Vec::new() } {
            is_absolute |= Path::new(&name).is_absolute();
            match &manifest {
                Some(manifest) if name.starts_with('#') => {
                    let aliases = read_json(manifest)["imports"][&name].to_string();
                    for name in tokens(&aliases).into_iter().filter_map(literal) {
                        waiting.extend(resolve(
                            build.uses,
                            name,
                            files::folder_of(manifest),
                            &global,
                        ));
                    }
                }
                _ => waiting.extend(resolve(build.uses, &name, files::folder_of(&file), &global)),
            }
        }
        build.uses.files.extend(manifest.into_iter().chain([file]));
    }
    build.artifact.main_copy = Some(dunce::canonicalize(&build.sources.main)?);
    build.artifact.search_paths.insert("NODE_PATH".into(), global);
    build
        .artifact
        .read_in_place
        .extend(seen.into_iter().filter(|file| is_absolute && !build.builder.is_case(file)));
    let is_run_by_node = build
        .sources
        .language
        .run
        .as_deref()
        .and_then(tool_of)
        .is_some_and(|tool| tool_family(&tool) == "node");
    if is_run_by_node && !HOST.has_dev_stdin {
        let shim = build.output.join("dev_stdin.cjs");
        fs_err::write(&shim, include_str!("dev_stdin.cjs"))?;
        build.artifact.runner_flags = vec!["--require".into(), utf8(&shim)?];
    }
    build.uses.is_complete = true;
    build.command(None)?.map_or(Ok(()), |command| build.compile(command))
}

fn read_json(path: &Path) -> Value {
    serde_json::from_str(&code_in(path)).unwrap_or_default()
}

fn first_file(uses: &mut Uses, paths: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    paths
        .into_iter()
        .inspect(|path| _ = uses.consulted.insert(path.clone()))
        .find(|path| path.is_file())
}

/// Each place is read by itself, since only a full parser can tell where a regular expression ends.
fn required(code: &str) -> Vec<String> {
    let places = ["require", "import", "from", "(\"./", "('./", "(\"../", "('../"]
        .map(|mark| code.match_indices(mark));
    let name_at = |(at, _): (usize, &str)| {
        let (before, after) = (
            &code[code.ceil_char_boundary(at.saturating_sub(200))..at],
            &code[at..code.floor_char_boundary(at + 300)],
        );
        let line = before.rsplit('\n').next()?.trim_start();
        if line.starts_with("//") || line.starts_with('*') || line.contains(" // ") {
            return None;
        }
        match tokens(after)[..] {
            ["require" | "import", "(", ref rest @ ..] => {
                let arguments = rest.split(|&token| token == ")").next()?;
                let start = arguments.contains(&"__dirname").then_some(".");
                let parts: Vec<&str> = start
                    .into_iter()
                    .chain(arguments.iter().copied().filter_map(literal))
                    .collect();
                (!parts.is_empty()).then(|| parts.join("/"))
            }
            // Any call may be `require` under another name.
            ["from" | "import" | "(", name, ..] => literal(name).map(String::from),
            _ => None,
        }
    };
    BTreeSet::from_iter(places.into_iter().flatten().filter_map(name_at)).into_iter().collect()
}

fn resolve(uses: &mut Uses, name: &str, folder: &Path, global: &[PathBuf]) -> Vec<PathBuf> {
    if name.starts_with(['.', '/']) {
        let path = folder.join(name);
        let as_file = |path: &Path| {
            let endings = ["", ".js", ".json", ".node", "/index.js", "/index.json"];
            endings.map(|ending| PathBuf::from(format!("{}{ending}", path.display())))
        };
        let manifest = first_file(uses, [path.join("package.json")])
            .map_or(Value::Null, |path| read_json(&path));
        let mut candidates = as_file(&path).to_vec();
        candidates.splice(
            4..4,
            manifest["main"].as_str().into_iter().flat_map(|main| as_file(&path.join(main))),
        );
        candidates.retain(|path| {
            path.extension().is_some_and(|kind| {
                ["js", "cjs", "mjs", "json", "node"].iter().any(|known| kind == *known)
            })
        });
        return Vec::from_iter(first_file(uses, candidates));
    }
    // A package is taken whole, since its own rules say which of its files a name means.
    let package: PathBuf =
        name.split('/').take(if name.starts_with('@') { 2 } else { 1 }).collect();
    if package.as_os_str().is_empty() {
        return Vec::new();
    }
    let in_modules = folder.ancestors().map(|above| above.join("node_modules"));
    let lone_files = global.iter().map(|place| place.join(name).with_added_extension("js"));
    let lone_file = first_file(uses, lone_files);
    let places = in_modules.chain(global.to_vec()).map(|place| place.join(&package));
    let found = places
        .inspect(|place| _ = uses.consulted.insert(place.clone()))
        .find(|place| place.is_dir());
    let entries =
        found.into_iter().flat_map(|package| WalkDir::new(package).follow_links(true)).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.chain(lone_file).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_names_modules() {
        let code = "import a from './a.js'; import 'b'; // require('c')\n\
                    require(path.join(__dirname, 'lib', 'd')); await import(`./e`); require(name)";
        assert_eq!(required(code), ["./a.js", "./e", "./lib/d", "b"]);
    }
}
