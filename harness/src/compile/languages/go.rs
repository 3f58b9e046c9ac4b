//! Go. Outside a module, a program can import only the standard library.

use super::Build;
use super::tokens::{literal, tokens};
use crate::compile::Result;
use crate::text::code_in;

pub fn build(build: &mut Build) -> Result<()> {
    build.build_in_another_language()?;
    let above = build.sources.main.ancestors().skip(1);
    let modules = Vec::from_iter(
        above.flat_map(|folder| ["go.mod", "go.work"].map(|name| folder.join(name))),
    );
    let reads_other_files = |code: String| {
        tokens(&code).into_iter().filter_map(literal).any(|import| ["C", "embed"].contains(&import))
    };
    // Otherwise `go` is asked every time, and has a cache of its own.
    build.uses.is_complete |= !modules.iter().any(|path| path.exists())
        && std::env::var_os("GO111MODULE").is_none()
        && !build.sources.units.iter().map(|unit| code_in(unit)).any(reads_other_files);
    build.uses.consulted.extend(modules);
    Ok(())
}
