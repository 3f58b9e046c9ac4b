//! Writes the modules that are kept, and mends the paths that the move has changed.
//!
//! An exported macro lands at the top of the bundle, among the program's own names. So it gets a
//! longer name, and its crate's module exports it under the old one.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::file::Item;
use super::reach::Need;
use super::tree::{Id, Import, MAIN, Module, Part, Tree};

/// Bytes of a file, and what to put in their place. One that is inside another is void.
type Edit = (Range<usize>, String);

struct Renderer<'a> {
    tree: &'a Tree<'a>,
    kept: &'a HashSet<Need>,
}

pub fn render(tree: &Tree, kept: &HashSet<Need>) -> String {
    let renderer = Renderer { tree, kept };
    let mut code = renderer.module(MAIN);
    for &(library, root) in tree.crates.iter().filter(|(_, root)| renderer.keeps(*root)) {
        let own = tree.macros.iter().filter(|exported| tree.modules[exported.module].root == root);
        let exports = BTreeSet::from_iter(
            own.filter(|exported| renderer.keeps(exported.module)).map(|exported| {
                let (name, condition) = (&exported.name, &exported.condition);
                format!("{condition}pub use crate::{} as {name};\n", renderer.long_name(name, root))
            }),
        );
        let (name, body, exports) =
            (&library.name, renderer.module(root), String::from_iter(exports));
        code += &format!(
            "\n#[allow(warnings, static_mut_refs)]\npub mod {name} {{\n{}\n{exports}}}\n",
            body.trim()
        );
    }
    code
}

impl Renderer<'_> {
    fn keeps(&self, module: Id) -> bool {
        self.kept.contains(&Need::Module(module))
    }

    fn long_name(&self, name: &str, root: Id) -> String {
        format!("__{}_{name}", self.tree.modules[root].name)
    }

    fn module(&self, id: Id) -> String {
        let Module { file, bytes, items, .. } = &self.tree.modules[id];
        let mut edits =
            Vec::from_iter(items.iter().flat_map(|(item, part)| self.item(id, item, part)));
        // They would be left over from the items that have gone.
        let comments = file.doc_comments.iter().filter(|comment| bytes.contains(&comment.start));
        let is_idle = |comment: &&Range<usize>| {
            !self.tree.is_in_main_file(id) || self.is_followed_by_a_gap(id, comment)
        };
        edits.extend(comments.filter(is_idle).map(|comment| (comment.clone(), String::new())));
        edits.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
        let (mut code, mut done) = (String::new(), bytes.start);
        for (place, new) in edits {
            if place.start >= done {
                let gap = &file.code[done..place.start];
                let ends_its_line = file.code[place.end..].starts_with('\n');
                let follows_a_comment =
                    gap.trim_end().lines().next_back().is_some_and(|line| line.contains("//"));
                code += if new.is_empty() && ends_its_line && !follows_a_comment {
                    gap.trim_end()
                } else {
                    gap
                };
                code += &new;
                done = place.end;
            }
        }
        code + &file.code[done..bytes.end]
    }

    /// Whether the item that a comment is about has gone.
    fn is_followed_by_a_gap(&self, id: Id, comment: &Range<usize>) -> bool {
        let Module { file, items, .. } = &self.tree.modules[id];
        let next = items.iter().find(|(item, _)| file.bytes(item.tokens.clone()).end > comment.end);
        matches!(next, Some((_, Part::Child(child))) if !self.keeps(*child))
    }

    fn item(&self, id: Id, item: &Item, part: &Part) -> Vec<Edit> {
        let Module { file, imports, root, .. } = &self.tree.modules[id];
        let whole = |new: String| vec![(file.bytes(item.tokens.clone()), new)];
        let opening = file.text(item.tokens.start..item.keyword);
        let (mut edits, mut as_written) = (Vec::new(), item.tokens.clone());
        match part {
            Part::Dropped => return whole(String::new()),
            Part::Child(child) if !self.keeps(*child) => return whole(String::new()),
            Part::Child(child) => {
                as_written.end = item.keyword;
                edits.extend(
                    file.attribute(item, &["path"])
                        .map(|tokens| (file.bytes(tokens), String::new())),
                );
                let body = format!(
                    "mod {} {{\n{}\n}}",
                    self.tree.modules[*child].name,
                    self.module(*child).trim()
                );
                edits.push((file.bytes(item.keyword..item.tokens.end), body));
            }
            Part::Reexports(places) => {
                let kept = Vec::from_iter(
                    places.clone().filter(|&place| self.kept.contains(&Need::Import(id, place))),
                );
                if kept.is_empty() {
                    return whole(String::new());
                } else if kept.len() < places.len() {
                    let leaves =
                        Vec::from_iter(kept.iter().map(|&place| self.leaf(&imports[place], id)));
                    edits.push((
                        file.bytes(item.keyword..item.tokens.end),
                        format!("use {{{}}};", leaves.join(", ")),
                    ));
                }
            }
            Part::ExportedMacro => {
                let name = item.keyword + 2;
                edits.push((file.bytes(name..name + 1), self.long_name(file.word(name), *root)));
            }
            Part::Code => {
                if let ["extern", "crate", name] = file.words(item.keyword)
                    && self.tree.crate_called(name).is_some()
                {
                    let (alias, is_public) =
                        (file.word(item.tokens.end - 2), opening.ends_with("pub"));
                    let import = format!(
                        "{}use crate::{name} as {alias};",
                        if is_public { "pub " } else { "" }
                    );
                    return whole(if id == MAIN && alias == name { String::new() } else { import });
                }
            }
        }
        let scope = self.tree.macros_in_scope(id);
        edits.extend(as_written.flat_map(|at| self.token(id, at, &scope)));
        edits
    }

    fn leaf(&self, Import { path, name, .. }: &Import, id: Id) -> String {
        let start = self.start_of_path(&path[0], id).unwrap_or(path[0].clone());
        let path = [&[start], &path[1..]].concat().join("::");
        match name.as_str() {
            "*" => path + "::*",
            _ if path.ends_with(&format!("::{name}")) => path,
            _ => format!("{path} as {name}"),
        }
    }

    /// What the first word of a path becomes, if it changes.
    fn start_of_path(&self, word: &str, id: Id) -> Option<String> {
        let root = self.tree.modules[id].root;
        if word == "crate" {
            return (root != MAIN).then(|| format!("crate::{}", self.tree.modules[root].name));
        }
        let is_own_module =
            || self.tree.children(id).any(|child| self.tree.modules[child].name == word);
        let is_crate =
            self.tree.crate_called(word).is_some_and(|other| other != root) && !is_own_module();
        is_crate.then(|| format!("crate::{word}"))
    }

    /// `scope` has the roots of the crates whose macros need no path.
    fn token(&self, id: Id, at: usize, scope: &[Id]) -> Vec<Edit> {
        let Module { file, root, defines, .. } = &self.tree.modules[id];
        let (word, before, own) = (file.word(at), file.before(at, 1), at..at + 1);
        let exporter =
            || scope.iter().find(|&&root| self.tree.macros_called(word, root).next().is_some());
        let is_other_macro = || {
            defines.contains(word)
                && !self.tree.macros_called(word, *root).any(|exported| exported.module == id)
        };
        let long_path = || {
            exporter()
                .filter(|_| !is_other_macro())
                .map(|&root| format!("crate::{}", self.long_name(word, root)))
        };
        let is_absolute = before == "::"
            && (at < 2
                || !(file.is_name(at - 2) || file.word(at - 2) == ">")
                || file.word(at - 2) == "use");
        let edit = match (before, file.word(at + 1)) {
            // It became a keyword in 2024.
            _ if word == "gen" && *root != MAIN => Some((own, "r#gen".into())),
            _ if file.is_bare_call(at) => long_path().map(|path| (own, path)),
            ("use", ";") if long_path().is_some() => {
                long_path().map(|path| (own, format!("{path} as {word}")))
            }
            ("::", "::") if is_absolute => {
                self.start_of_path(word, id).map(|start| (at - 1..at + 1, start))
            }
            ("::" | ".", _) => None,
            // Its crates are beside it.
            _ if id == MAIN => None,
            ("$", "::") if word != "crate" => None,
            (_, "::") | ("use", ";" | "as") => {
                self.start_of_path(word, id).map(|start| (own, start))
            }
            (_, "(" | "!") if ["cfg", "cfg_attr"].contains(&word) => return self.features(id, at),
            _ => None,
        };
        edit.into_iter().map(|(tokens, new)| (file.bytes(tokens), new)).collect()
    }

    /// Decides each feature in a `cfg`, since the bundle has none.
    fn features(&self, id: Id, cfg: usize) -> Vec<Edit> {
        let Module { file, root, .. } = &self.tree.modules[id];
        let Some((library, _)) = self.tree.crates.iter().find(|(_, own)| own == root) else {
            return Vec::new();
        };
        let decide = |at: usize| {
            let ["feature", "=", name] = file.words(at) else { return None };
            let is_on = library.features.iter().any(|feature| feature == name.trim_matches('"'));
            Some((file.bytes(at..at + 3), if is_on { "all()" } else { "any()" }.into()))
        };
        file.inside(cfg + 1 + usize::from(file.word(cfg + 1) == "!")).filter_map(decide).collect()
    }
}
