//! Python. The program's own interpreter runs imports.py, which parses it and follows its imports.

use std::path::PathBuf;
use std::{env, thread};

use anyhow::{Context, anyhow};

use super::Build;
use crate::compile::Result;
use crate::compile::command::utf8;

pub fn build(build: &mut Build) -> Result<()> {
    let (builder, main, output) = (build.builder, &build.sources.main, build.output);
    let python = build.toolchain.of_family("python").context("the language has no Python")?;
    let mut listing = build.toolchain.build_command(vec![
        utf8(python)?,
        "-E".into(),
        "-B".into(),
        "-c".into(),
    ])?;
    listing.words.extend([
        include_str!("imports.py").into(),
        utf8(main)?,
        utf8(builder.languages.root())?,
    ]);
    for folder in env::split_paths(listing.environment.get("PYTHONPATH").map_or("", String::as_str))
    {
        listing
            .words
            .extend((folder != *"").then_some(utf8(&builder.languages.root().join(&folder))?));
    }
    for library in &build.sources.language.libraries {
        listing.words.push(utf8(library)?);
    }
    let (listing, checked) = thread::scope(|scope| {
        // Not in the user's folder, whose files would be imported in place of Python's own.
        let listing = scope.spawn(|| builder.run_tool(listing, output));
        let checked = build
            .command(None)
            .and_then(|check| check.map_or(Ok(()), |check| build.compile(check)));
        (listing.join().expect("the listing does not panic"), checked)
    });

    let listing = listing?;
    let mut searched = Vec::new();
    for (kind, path) in listing.stdout.split('\0').filter_map(|entry| entry.split_once(' ')) {
        match kind {
            "file" => _ = build.uses.files.insert(path.into()),
            "folder" => searched.push(PathBuf::from(path)),
            // Under its own name it would be imported in place of that module.
            "standard" => build.artifact.main_copy = Some(main.with_extension("main.py")),
            _ => _ = build.uses.consulted.insert(path.into()),
        }
    }
    build.artifact.search_paths.insert("PYTHONPATH".into(), searched);
    build.uses.is_complete = listing.succeeded;
    checked?;
    if !listing.succeeded {
        return Err(
            anyhow!("cannot follow the imports of {}: {}", main.display(), listing.said).into()
        );
    }
    Ok(())
}
