//! The modules of a program and of its crates, with the names that each defines, imports and uses.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::file::{File, Item};
use crate::compile::languages::Crate;
use crate::files;

const DEEPEST: usize = 64;

/// An index into [`Tree::modules`].
pub type Id = usize;
pub const MAIN: Id = 0;

#[derive(Default)]
pub struct Tree<'a> {
    pub modules: Vec<Module>,
    /// Each with its root.
    pub crates: Vec<(&'a Crate, Id)>,
    pub macros: Vec<ExportedMacro>,
}

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub parent: Option<Id>,
    /// That of its crate.
    pub root: Id,
    pub file: Rc<File>,
    /// Where it is in that.
    pub bytes: Range<usize>,
    pub items: Vec<(Item, Part)>,
    /// Whether it stays even if nothing names it.
    pub is_always_kept: bool,
    pub imports: Vec<Import>,
    pub defines: HashSet<String>,
    /// Each path in its code, even those of one word.
    pub paths: BTreeSet<Vec<String>>,
    /// The macros that it calls by their bare names.
    pub calls: BTreeSet<String>,
    /// Each trait's name, with that of one of its methods.
    pub methods: Vec<(String, String)>,
    /// The names in the heading of each `impl`.
    pub implements: Vec<Vec<String>>,
}

/// What an item is to the bundle.
pub enum Part {
    Code,
    Dropped,
    Child(Id),
    /// Some of its module's `imports`, which go unless something uses them.
    Reexports(Range<usize>),
    ExportedMacro,
}

/// One leaf of a `use`.
#[derive(Clone)]
pub struct Import {
    pub path: Vec<String>,
    /// `*` for a glob.
    pub name: String,
    pub is_reexport: bool,
}

pub struct ExportedMacro {
    pub name: String,
    pub module: Id,
    /// Its `cfg` attribute, if it has one.
    pub condition: String,
}

/// Where the files of a module's children are.
struct Folders {
    children: PathBuf,
    /// For those that have `#[path]`.
    paths: PathBuf,
}

impl<'a> Tree<'a> {
    pub fn load(main: &Path, crates: &'a [Crate]) -> Result<Tree<'a>> {
        let mut tree = Tree::default();
        tree.add_file(Module::default(), main, true)?;
        for library in crates {
            if tree.crate_called(&library.name).is_none() {
                let root = tree.modules.len();
                tree.crates.push((library, root));
                tree.add_file(
                    Module { name: library.name.clone(), root, ..Module::default() },
                    &library.root,
                    true,
                )?;
            }
        }
        Ok(tree)
    }

    pub fn crate_called(&self, name: &str) -> Option<Id> {
        self.crates.iter().find(|(library, _)| library.name == name).map(|(_, root)| *root)
    }

    pub fn is_in_main_file(&self, module: Id) -> bool {
        Rc::ptr_eq(&self.modules[module].file, &self.modules[MAIN].file)
    }

    pub fn children(&self, module: Id) -> impl Iterator<Item = Id> {
        self.modules[module]
            .items
            .iter()
            .filter_map(|(_, part)| if let Part::Child(child) = part { Some(*child) } else { None })
    }

    /// Those of one name may differ in their `cfg`.
    pub fn macros_called(&self, name: &str, root: Id) -> impl Iterator<Item = &ExportedMacro> {
        self.macros.iter().filter(move |exported| {
            exported.name == name && self.modules[exported.module].root == root
        })
    }

    /// The roots of the crates whose macros a module can call by their bare names.
    pub fn macros_in_scope(&self, module: Id) -> Vec<Id> {
        let root = self.modules[module].root;
        let Module { file, items, .. } = &self.modules[root];
        let imported = items.iter().filter_map(|(item, _)| match file.words(item.keyword) {
            ["extern", "crate", name] => {
                file.attribute(item, &["macro_use"]).and(self.crate_called(name))
            }
            _ => None,
        });
        imported.chain([root]).collect()
    }

    fn add_file(&mut self, module: Module, path: &Path, owns_its_folder: bool) -> Result<Id> {
        let depth =
            std::iter::successors(module.parent, |&above| self.modules[above].parent).count();
        ensure!(depth <= DEEPEST, "{} is more than {DEEPEST} modules deep", path.display());
        let (file, paths) = (Rc::new(File::read(path)?), files::folder_of(path).to_owned());
        let children = if owns_its_folder { paths.clone() } else { path.with_extension("") };
        let (tokens, bytes) = (file.all(), 0..file.code.len());
        self.add(Module { file, bytes, ..module }, tokens, &Folders { children, paths })
    }

    fn add(&mut self, module: Module, tokens: Range<usize>, folders: &Folders) -> Result<Id> {
        let (id, file) = (self.modules.len(), module.file.clone());
        let is_library = module.root != MAIN;
        self.modules.push(module);
        let is_main_file = self.is_in_main_file(id);
        for item in file.items(tokens) {
            let is_test =
                [&["test"][..], &["cfg", "(", "test", ")"], &["cfg", "(", "all", "(", "test"]]
                    .iter()
                    .any(|words| file.attribute(&item, words).is_some());
            let module = &mut self.modules[id];
            let part = match file.words::<3>(item.keyword) {
                _ if is_test && !is_main_file => Part::Dropped,
                // A crate's own attributes do not suit a module.
                ["#", ..] if is_library && module.root == id => Part::Dropped,
                ["mod", ..] => self.add_child(id, &item, folders)?.map_or(Part::Code, Part::Child),
                ["use", ..] if item.is_public && !is_main_file => {
                    let first = module.imports.len();
                    module.read_use(item.keyword + 1..item.tokens.end - 1, &[], true);
                    Part::Reexports(first..module.imports.len())
                }
                ["macro_rules", "!", name]
                    if is_library && file.attribute(&item, &["macro_export"]).is_some() =>
                {
                    let condition = file
                        .attribute(&item, &["cfg"])
                        .map_or("", |tokens| file.text(tokens))
                        .into();
                    module.read_code(&item);
                    self.macros.push(ExportedMacro { name: name.into(), module: id, condition });
                    Part::ExportedMacro
                }
                _ => {
                    module.read_code(&item);
                    Part::Code
                }
            };
            self.modules[id].items.push((item, part));
        }
        Ok(id)
    }

    /// `None` for a file that is not there, as one under a `cfg` need not be.
    fn add_child(&mut self, parent: Id, item: &Item, folders: &Folders) -> Result<Option<Id>> {
        let (file, root) = (self.modules[parent].file.clone(), self.modules[parent].root);
        let (name, body) = (file.word(item.keyword + 1), item.keyword + 2);
        let is_always_kept = file.attribute(item, &["macro_use"]).is_some();
        let child = Module {
            name: name.into(),
            parent: Some(parent),
            root,
            is_always_kept,
            ..Module::default()
        };
        let written = file
            .attribute(item, &["path", "="])
            .map(|tokens| file.word(tokens.start + 4).trim_matches('"'));
        let (written, usual) = (
            written.map(|path| folders.paths.join(path)),
            folders.children.join(name.trim_start_matches("r#")),
        );
        if file.word(body) == "{" {
            let (braces, folder) = (file.bytes(body..file.next(body)), written.unwrap_or(usual));
            let is_always_kept = is_always_kept || self.is_in_main_file(parent);
            let child = Module {
                file: file.clone(),
                bytes: braces.start + 1..braces.end - 1,
                is_always_kept,
                ..child
            };
            return self
                .add(child, file.inside(body), &Folders { children: folder.clone(), paths: folder })
                .map(Some);
        }
        let places = match written {
            Some(path) => vec![(path, true)],
            None => vec![(usual.with_extension("rs"), false), (usual.join("mod.rs"), true)],
        };
        let place = places.into_iter().find(|(path, _)| path.is_file());
        place
            .map(|(path, owns_its_folder)| self.add_file(child, &path, owns_its_folder))
            .transpose()
    }
}

impl Module {
    fn read_code(&mut self, item: &Item) {
        let file = self.file.clone();
        let names = |tokens: Range<usize>| {
            tokens.filter(|&at| file.is_name(at)).map(|at| file.word(at).to_owned())
        };
        let heading = item.keyword + 1
            ..(item.keyword..item.tokens.end)
                .find(|&at| file.word(at) == "{")
                .unwrap_or(item.tokens.end);
        match file.words::<3>(item.keyword) {
            ["impl", ..] => self.implements.push(names(heading.clone()).collect()),
            ["use", ..] => {}
            ["extern", "crate", name] => {
                let alias = file.word(item.tokens.end - 2).into();
                self.imports.push(Import {
                    path: vec![name.into()],
                    name: alias,
                    is_reexport: false,
                });
            }
            ["macro_rules", "!", name] | ["const", "fn", name] | ["static", "mut", name] => {
                _ = self.defines.insert(name.into())
            }
            // What a macro defines is likely to be among its arguments.
            [_, "!" | "::", _] => self.defines.extend(names(item.tokens.clone())),
            [_, name, _] => _ = self.defines.insert(name.into()),
        }
        let mut at = item.tokens.start;
        while at < item.tokens.end {
            let mut path = vec![file.word(at).to_owned()];
            if file.word(at) == "use" && file.word(at + 1) != "<" {
                let end = (at..item.tokens.end).find(|&at| file.word(at) == ";").unwrap_or(at + 1);
                self.read_use(at + 1..end, &[], false);
                at = end;
            } else if file.is_name(at) {
                if let ["trait", name] = file.words(item.keyword)
                    && file.before(at, 1) == "fn"
                {
                    self.methods.push((name.into(), path[0].clone()));
                }
                while file.word(at + 1) == "::" && file.is_name(at + 2) {
                    at += 2;
                    path.push(file.word(at).into());
                }
                self.calls.extend(file.is_bare_call(at).then(|| path[0].clone()));
                self.paths.insert(path);
            }
            at += 1;
        }
    }

    /// Reads trees that are separated by commas, and all begin with `start`.
    fn read_use(&mut self, tokens: Range<usize>, start: &[String], is_reexport: bool) {
        let file = self.file.clone();
        let (mut path, mut alias, mut at) = (start.to_vec(), None, tokens.start);
        let mut is_leaf = false;
        while at <= tokens.end {
            match if at == tokens.end { "," } else { file.word(at) } {
                "," => {
                    let mut path = std::mem::replace(&mut path, start.to_vec());
                    let glob = path.pop_if(|last| last == "*");
                    path.pop_if(|last| last == "self" && glob.is_none() && !start.is_empty());
                    let name = alias.take().or(glob).or(path.last().cloned()).filter(|_| is_leaf);
                    self.imports.extend(name.map(|name| Import { path, name, is_reexport }));
                    is_leaf = false;
                }
                "{" => {
                    self.read_use(file.inside(at), &path, is_reexport);
                    is_leaf = false;
                }
                "::" | "$" | "as" => {}
                word if file.before(at, 1) == "as" => alias = Some(word.into()),
                word => {
                    path.push(word.into());
                    is_leaf = true;
                }
            }
            at = if at == tokens.end { at + 1 } else { file.next(at) };
        }
    }
}
