//! Rust: modules are written in place, and each of the user's crates becomes one more module.

mod file;
mod reach;
mod render;
mod tree;

use std::path::Path;

use anyhow::Result;

use self::reach::Reach;
use self::tree::Tree;
use crate::compile::languages::Crate;

/// One draft for each [`Reach`] that gives another.
pub fn bundle(main: &Path, crates: &[Crate]) -> Result<Vec<String>> {
    let tree = Tree::load(main, crates)?;
    let reaches = [Reach::Named, Reach::Implemented, Reach::Everything];
    let mut drafts =
        Vec::from(reaches.map(|reach| render::render(&tree, &reach::kept(&tree, reach))));
    drafts.dedup();
    Ok(drafts)
}
