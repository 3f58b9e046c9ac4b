//! Python: the modules become strings, and importer.py imports them. So each keeps its own names,
//! and runs when it did before.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::name_of;
use crate::text;

/// `folders` are those in which the modules were found.
pub fn bundle(main: &Path, modules: &[&PathBuf], folders: &[PathBuf]) -> Result<String> {
    let mut opening = include_str!("importer.py").to_owned();
    for module in modules {
        let name_from = |folder: &PathBuf| {
            let path = module.strip_prefix(folder).ok()?.with_extension("");
            Some(Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("."))
        };
        let names = Vec::from_iter(folders.iter().filter_map(name_from));
        let is_python = module.extension() == Some("py".as_ref());
        ensure!(
            is_python && !names.is_empty(),
            "{} is no Python module, so it cannot be bundled",
            name_of(module)
        );
        for name in names {
            opening += &format!("_Bundled.sources[{name:?}] = ");
        }
        let code = text::read(module)?.replace('\\', "\\\\").replace("\"\"\"", "\\\"\\\"\\\"");
        opening += &format!("\"\"\"\\\n{code}\n\"\"\"\n");
    }
    let code = text::read(main)?;
    let (first, rest) = code.split_at(end_of_preamble(&code));
    Ok(format!("{first}{opening}\n{rest}"))
}

/// A `#!` line and imports from `__future__` must stay first.
fn end_of_preamble(code: &str) -> usize {
    let (mut at, mut end, mut is_open) = (0, 0, false);
    for line in code.split_inclusive('\n') {
        let belongs =
            is_open || line.starts_with("from __future__ ") || (at == 0 && line.starts_with("#!"));
        at += line.len();
        if belongs {
            (end, is_open) = (at, (is_open || line.contains('(')) && !line.contains(')'));
        }
    }
    end
}
