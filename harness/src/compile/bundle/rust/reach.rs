//! Which modules and re-exports a program needs, found by following its paths.

use std::collections::{HashMap, HashSet};

use super::tree::{Id, Import, MAIN, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The modules that a path leads to or through.
    Named,
    /// Also those that only have an `impl` for their types.
    Implemented,
    Everything,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need {
    Module(Id),
    /// By its module, and its place among that one's imports.
    Import(Id, usize),
}

/// What a name or a path leads through.
#[derive(Default)]
struct Trail {
    needs: Vec<Need>,
    is_found: bool,
    /// Where it ends, if that is a module.
    module: Option<Id>,
}

struct Resolver<'a> {
    tree: &'a Tree<'a>,
    /// The module that each glob imports from.
    globs: HashMap<Need, Id>,
    /// By the name of a method, the traits that have it. Nothing else need name those.
    traits: HashMap<&'a str, Vec<&'a String>>,
}

/// The names that are being looked up, since imports may go round in a circle.
type Asked<'a> = HashSet<(Id, &'a str)>;

pub fn kept(tree: &Tree, reach: Reach) -> HashSet<Need> {
    let resolver = Resolver::new(tree);
    let (mut kept, mut waiting) = (HashSet::new(), vec![Need::Module(MAIN)]);
    if reach == Reach::Everything {
        waiting.extend(
            (0..tree.modules.len()).map(Need::Module).chain(imports(tree).map(|(need, ..)| need)),
        );
    }
    while !waiting.is_empty() {
        while let Some(need) = waiting.pop() {
            if kept.insert(need) {
                waiting.extend(resolver.needs_of(need));
            }
        }
        if reach == Reach::Implemented {
            waiting = implementers(tree, &kept);
        }
    }
    kept
}

fn imports<'a>(tree: &'a Tree) -> impl Iterator<Item = (Need, Id, &'a Import)> {
    tree.modules.iter().enumerate().flat_map(|(id, module)| {
        module
            .imports
            .iter()
            .enumerate()
            .map(move |(place, import)| (Need::Import(id, place), id, import))
    })
}

/// The other modules that have an `impl` of which every type and trait is kept.
fn implementers(tree: &Tree, kept: &HashSet<Need>) -> Vec<Need> {
    let modules = || tree.modules.iter().enumerate().map(|(id, module)| (Need::Module(id), module));
    let mut is_kept = HashMap::new();
    for (need, module) in modules() {
        for name in module
            .defines
            .iter()
            .filter(|name| name.len() > 1 && name.starts_with(char::is_uppercase))
        {
            *is_kept.entry(name).or_default() |= kept.contains(&need);
        }
    }
    let is_about_kept = |heading: &Vec<String>| {
        let known = Vec::from_iter(heading.iter().filter_map(|name| is_kept.get(name).copied()));
        !known.is_empty() && !known.contains(&false)
    };
    let others = modules().filter(|(need, module)| {
        !kept.contains(need) && module.implements.iter().any(is_about_kept)
    });
    others.map(|(need, _)| need).collect()
}

impl<'a> Resolver<'a> {
    fn new(tree: &'a Tree) -> Resolver<'a> {
        let mut resolver = Resolver { tree, globs: HashMap::new(), traits: HashMap::new() };
        for (name, method) in tree.modules.iter().flat_map(|module| &module.methods) {
            resolver.traits.entry(method).or_default().push(name);
        }
        // The path of one glob may go through another.
        let mut known = None;
        while known.replace(resolver.globs.len()) != Some(resolver.globs.len()) {
            for (need, from, import) in imports(tree).filter(|(.., import)| import.name == "*") {
                let source = resolver.follow(from, &import.path, true, &mut Asked::new()).module;
                resolver.globs.extend(source.map(|source| (need, source)));
            }
        }
        resolver
    }

    fn needs_of(&self, need: Need) -> Vec<Need> {
        let follow =
            |from, path, is_import| self.follow(from, path, is_import, &mut Asked::new()).needs;
        let id = match need {
            Need::Import(from, place) => {
                return follow(from, &self.tree.modules[from].imports[place].path, true);
            }
            Need::Module(id) => id,
        };
        let module = &self.tree.modules[id];
        let children =
            self.tree.children(id).filter(|&child| self.tree.modules[child].is_always_kept);
        let mut needs = Vec::from_iter(children.chain(module.parent).map(Need::Module));
        for (place, import) in module.imports.iter().enumerate() {
            let need = Need::Import(id, place);
            // Whether these are used cannot be told from any name.
            let is_opaque = import.name == "_"
                || (import.name == "*" && !self.globs.contains_key(&need))
                || follow(id, &import.path, true)
                    .iter()
                    .all(|other| matches!(other, Need::Import(..)));
            needs.extend((!import.is_reexport || is_opaque).then_some(need));
        }
        for path in &module.paths {
            needs.extend(follow(id, path, false));
            for name in self.traits.get(path[path.len() - 1].as_str()).into_iter().flatten() {
                needs.extend(follow(id, std::slice::from_ref(name), false));
            }
        }
        for root in self.tree.macros_in_scope(id) {
            let macros = module.calls.iter().flat_map(|name| self.tree.macros_called(name, root));
            needs.extend(macros.map(|exported| Need::Module(exported.module)));
        }
        needs
    }

    fn follow(
        &self,
        from: Id,
        path: &'a [String],
        is_import: bool,
        asked: &mut Asked<'a>,
    ) -> Trail {
        let mut trail = Trail { module: Some(from), ..Trail::default() };
        for (place, name) in path.iter().enumerate() {
            let Some(within) = trail.module else { break };
            let may_be_module = is_import || place + 1 < path.len();
            trail.module = match name.as_str() {
                "crate" => Some(self.tree.modules[within].root),
                "super" => self.tree.modules[within].parent,
                "self" => Some(within),
                _ => {
                    let step =
                        self.look_up(within, name, may_be_module, place + 1 == path.len(), asked);
                    trail.needs.extend(step.needs);
                    step.module
                        .or(self.tree.crate_called(name).filter(|_| place == 0 && may_be_module))
                }
            };
            trail.needs.extend(trail.module.map(Need::Module));
        }
        trail
    }

    fn look_up(
        &self,
        within: Id,
        name: &'a str,
        may_be_module: bool,
        is_last: bool,
        asked: &mut Asked<'a>,
    ) -> Trail {
        let (modules, mut trail) = (&self.tree.modules, Trail::default());
        for child in
            self.tree.children(within).filter(|&child| may_be_module && modules[child].name == name)
        {
            (trail.module, trail.is_found) = (Some(child), true);
            trail.needs.push(Need::Module(child));
        }
        // At the end of a path, a function or a macro may have a module's name.
        if (trail.is_found && !is_last) || !asked.insert((within, name)) {
            return trail;
        }
        trail.needs.extend(
            self.tree.macros_called(name, within).map(|exported| Need::Module(exported.module)),
        );
        trail.is_found = !trail.needs.is_empty() || (modules[within].defines.contains(name));
        for (place, import) in modules[within].imports.iter().enumerate() {
            let need = Need::Import(within, place);
            let further = match self.globs.get(&need) {
                Some(&source) => self.look_up(source, name, may_be_module, is_last, asked),
                None if import.name == name => {
                    Trail { is_found: true, ..self.follow(within, &import.path, true, asked) }
                }
                None => continue,
            };
            if further.is_found {
                (trail.module, trail.is_found) = (trail.module.or(further.module), true);
                trail.needs.extend(further.needs.into_iter().chain([need]));
            }
        }
        trail
    }
}
