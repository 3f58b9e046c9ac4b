//! The names of cases, and the folders that they make.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

/// A case's folders and its own name, such as `secret/group1/03`, with `/` on every system.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CaseName(String);

impl CaseName {
    pub fn new(path: impl AsRef<Path>) -> CaseName {
        CaseName(Vec::from_iter(path.as_ref().iter().map(|part| part.to_string_lossy())).join("/"))
    }

    /// The path of one of its files, below a cases folder.
    pub fn file(&self, extension: &str) -> PathBuf {
        format!("{self}.{extension}").split('/').collect()
    }
}

impl Deref for CaseName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CaseName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A folder of cases. Its own cases, by their indices, and its folders have their full names.
#[derive(Default)]
pub struct Folder<'a> {
    cases: Vec<(&'a str, usize)>,
    folders: IndexMap<&'a str, Folder<'a>>,
}

impl<'a> Folder<'a> {
    pub fn of(names: impl Iterator<Item = &'a CaseName>) -> Folder<'a> {
        let mut all = Folder::default();
        for (index, name) in names.enumerate() {
            let above = name.match_indices('/').map(|(end, _)| &name[..end]);
            above
                .fold(&mut all, |folder, name| folder.folders.entry(name).or_default())
                .cases
                .push((name, index));
        }
        all
    }

    /// The cases that are chosen, or are in a folder that is.
    pub fn select(&self, is_chosen: &dyn Fn(&str) -> bool) -> Vec<usize> {
        let own = self.cases.iter().filter(|(name, _)| is_chosen(name)).map(|&(_, index)| index);
        let inner = self.folders.iter().flat_map(|(name, folder)| {
            folder.select(if is_chosen(name) { &|_| true } else { is_chosen })
        });
        own.chain(inner).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choosing_a_group_chooses_all_below_it() {
        let names = ["1", "big/1", "big/tree/2", "bigger/3"].map(CaseName::new);
        let select = |chosen: &str| Folder::of(names.iter()).select(&|name| name == chosen);
        assert_eq!(
            [select("1"), select("big"), select("big/tree"), select("tree")],
            [vec![0], vec![1, 2], vec![2], vec![]]
        );
    }
}
