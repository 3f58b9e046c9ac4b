//! Java. javac is given copies of the files that the program's names can lead to, and no others.
//! The main one is named after its public class.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::tokens::{is_name, tokens};
use super::{Build, c};
use crate::compile::command::utf8;
use crate::compile::shortcuts::class_archive;
use crate::compile::{BuildError, Result};
use crate::files;
use crate::text::code_in;

pub fn build(build: &mut Build) -> Result<()> {
    let (sources, modules) = (build.sources, build.output.join("modules"));
    let code = code_in(&sources.main);
    let outline = Outline::of(&code);
    let copy = build.output.join(format!("{}.java", outline.public.as_deref().unwrap_or("Main")));
    fs_err::write(&copy, code)?;
    build
        .values
        .set_paths("class-source", &[std::slice::from_ref(&copy), &sources.units[1..]].concat())?;
    build.values.set_paths("modules", &[&modules])?;

    let mut copies = copy_modules(build, &outline.package, &modules)?;
    copies.push((copy, sources.main.clone()));
    build.uses.is_complete = true;
    let in_own_names = |said: &str| -> Result<String> {
        let rename = |said: String, (copy, own): &(PathBuf, PathBuf)| {
            Ok(said.replace(&utf8(copy)?, &utf8(own)?))
        };
        copies.iter().try_fold(said.into(), rename)
    };
    if let Some(mut command) = build.command(None)? {
        if let Some(order) = class_archive::order(build, &command) {
            match order.ready() {
                Some(shortcut) => _ = command.words.splice(1..1, shortcut.flags),
                None => build.builder.shortcuts.want(order),
            }
        }
        c::use_plain_paths(&mut command)?;
        build.compile(command).or_else(|error| match error {
            BuildError::Rejected(said) => Err(BuildError::Rejected(in_own_names(&said)?)),
            other => Err(other),
        })?;
    }
    build.artifact.warnings = in_own_names(&build.artifact.warnings)?;
    let stem = sources.main.file_stem().unwrap_or_default().to_string_lossy();
    let class = outline.class_to_run(sources.table.entry.as_deref(), &stem);
    build.artifact.class = class.map_err(BuildError::Rejected)?;
    Ok(())
}

pub fn public_class(code: &str) -> Option<String> {
    Outline::of(code).public
}

/// Follows the names in each file to the files that declare them. Returns the copies and their
/// originals.
fn copy_modules(
    build: &mut Build,
    package: &Path,
    modules: &Path,
) -> Result<Vec<(PathBuf, PathBuf)>> {
    let home = files::folder_of(&build.sources.main);
    let top = home.ancestors().nth(package.iter().count()).filter(|_| home.ends_with(package));
    let mut roots = BTreeSet::from([home.to_owned(), build.working_folder()]);
    roots.extend(top.map(PathBuf::from).into_iter().chain(build.named_folders()));

    roots.extend(build.sources.language.libraries.iter().cloned());

    build.uses.files.extend(build.sources.units.iter().cloned());
    let (mut waiting, mut tried, mut copies) =
        (build.sources.units.clone(), HashSet::new(), Vec::new());
    while let Some(file) = waiting.pop() {
        for class in Outline::of(&code_in(&file)).classes_in_reach() {
            if !tried.insert(class.clone()) {
                continue;
            }
            // The main file's folder holds its package, whatever the folder is called.
            let beside = class.strip_prefix(package).map(|rest| home.join(rest));
            let places: Vec<_> =
                beside.into_iter().chain(roots.iter().map(|root| root.join(&class))).collect();
            let both_forms = places
                .iter()
                .flat_map(|place| ["java", "class"].map(|kind| place.with_extension(kind)));
            build.uses.consulted.extend(both_forms);
            let mut places = places.iter().map(|place| place.with_extension("java"));
            let is_module = |path: &PathBuf| {
                path.is_file()
                    && !build.sources.units.contains(path)
                    && !build.rivals.contains(&files::real_path(path))
                    && Outline::of(&code_in(path)).declares(&class)
            };
            if let Some(module) = places.find(is_module) {
                let copy = modules.join(class).with_extension("java");
                files::create(&copy, code_in(&module).as_bytes())?;
                build.uses.files.insert(module.clone());
                waiting.push(module.clone());
                copies.push((copy, module));
            }
        }
    }
    Ok(copies)
}

/// What one file declares and mentions. Dotted names are kept as paths.
#[derive(Default)]
struct Outline {
    package: PathBuf,
    /// Those of `import a.b.*`.
    imported_packages: BTreeSet<PathBuf>,
    mentions: BTreeSet<PathBuf>,
    outer_classes: Vec<String>,
    public: Option<String>,
    /// The classes with a `static void main(String[])`, as `Outer$Inner`.
    mains: Vec<String>,
    /// Those with the looser `main` that newer versions take.
    loose_mains: Vec<String>,
}

impl Outline {
    fn of(code: &str) -> Outline {
        let (tokens, mut found) = (tokens(code), Outline::default());
        // For each open brace, the class that it begins.
        let mut nesting: Vec<Option<&str>> = Vec::new();
        let (mut declared, mut statement) = (None, 0);
        for (at, &token) in tokens.iter().enumerate() {
            let (before, previous) = (&tokens[statement..at], tokens[..at].last().copied());
            match tokens[at..] {
                _ if previous == Some(".") => {}
                ["{", ..] => nesting.push(declared.take()),
                ["}", ..] => _ = nesting.pop(),
                ["class" | "interface" | "enum", name, ..] | ["record", name, "(" | "<", ..]
                    if is_name(name) =>
                {
                    declared = Some(name);
                    if nesting.is_empty() {
                        found.outer_classes.push(name.into());
                        found.public =
                            before.contains(&"public").then(|| name.into()).or(found.public);
                    }
                }
                ["void", "main", "(", ref rest @ ..] => {
                    let parameters = rest.split(|&token| token == ")").next().unwrap_or_default();
                    let takes_words = parameters.contains(&"String")
                        && !parameters.contains(&",")
                        && parameters.iter().any(|token| ["[", "."].contains(token));
                    let class = nesting.iter().flatten().copied().collect::<Vec<_>>().join("$");
                    if takes_words && before.contains(&"static") {
                        found.mains.push(class);
                    } else if takes_words || parameters.is_empty() {
                        found.loose_mains.push(class);
                    }
                }
                _ if is_name(token) => found.note_name(previous, &tokens[at..]),
                _ => {}
            }
            if ["{", "}", ";"].contains(&token) {
                statement = at + 1;
            }
        }
        found
    }

    /// Takes in the dotted name at the start of `tokens`.
    fn note_name(&mut self, previous: Option<&str>, tokens: &[&str]) {
        let more = tokens[1..].chunks(2).map_while(|pair| pair.strip_prefix(&["."])?.first());
        let parts =
            [&tokens[0]].into_iter().chain(more.take_while(|part| is_name(part) || **part == "*"));
        let mut name: PathBuf = parts.take(32).collect();
        if name.ends_with("*") && name.pop() {
            self.imported_packages.insert(name.clone());
        }
        if previous == Some("package") {
            self.package = name;
        } else {
            self.mentions.insert(name);
        }
    }

    /// Each class that a name here could stand for, in any package that is in sight.
    fn classes_in_reach(&self) -> Vec<PathBuf> {
        let mut classes = Vec::new();
        for name in &self.mentions {
            let packages = self.imported_packages.iter().chain([&self.package]);
            classes.extend(packages.flat_map(|package| Some(package.join(name.iter().next()?))));
            classes.extend(
                name.ancestors().filter(|start| start.iter().count() > 1).map(PathBuf::from),
            );
        }
        let is_own = |class: &PathBuf| self.declares(class);
        classes.retain(|class| !is_own(class));
        classes
    }

    fn declares(&self, class: &Path) -> bool {
        self.outer_classes.iter().any(|name| self.package.join(name) == class)
    }

    /// The one that is asked for, or named as the file is, or public, or called Main, or alone.
    fn class_to_run(&self, entry: Option<&str>, stem: &str) -> std::result::Result<String, String> {
        let mains = if self.mains.is_empty() { &self.loose_mains } else { &self.mains };
        let entry =
            entry.and_then(|entry| entry.trim_end_matches(".java").rsplit(['.', '/']).next());
        let preferred =
            [entry, Some(stem), self.public.as_deref(), Some("Main")].into_iter().flatten();
        let class = match (
            preferred.into_iter().find(|name| mains.iter().any(|main| main == name)),
            &mains[..],
        ) {
            (Some(name), _) => name,
            (None, [only]) if !only.is_empty() => only,
            // It may be inherited, or belong to no class.
            (None, [] | [_]) => self.public.as_deref().unwrap_or("Main"),
            (None, several) => {
                return Err(format!(
                    "{} each have a main method: call the one to run Main",
                    several.join(" and ")
                ));
            }
        };
        Ok(self.package.iter().map(|part| format!("{}.", part.display())).collect::<String>()
            + class)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIN: &str = "public static void main(String[] a) {}";

    #[test]
    fn the_class_to_run_is_the_one_that_a_judge_would_take() {
        for (code, class) in [
            (
                "package a.b; class H { char c = '{'; } public final class T { class E {} MAIN }",
                "a.b.T",
            ),
            ("// class No {\nclass Solver { Object o = int.class; MAIN }", "Solver"),
            ("class Solver { void main(int x) {} } class Main { MAIN }", "Main"),
            ("class Lib { MAIN } class Main { MAIN }", "Main"),
            ("class Main { MAIN } class File { MAIN }", "File"),
            ("public class _1000A { static public void main(final String... a) {} }", "_1000A"),
            ("class Outer { static class Inner { MAIN } }", "Outer$Inner"),
            ("class New { void main() {} }", "New"),
        ] {
            let outline = Outline::of(&code.replace("MAIN", MAIN));
            assert_eq!(outline.class_to_run(None, "File").as_deref(), Ok(class), "{code}");
        }
        let two = Outline::of(&format!("class A {{ {MAIN} }} class B {{ {MAIN} }}"));
        assert!(two.class_to_run(None, "File").unwrap_err().starts_with("A and B each"));
        assert_eq!(two.class_to_run(Some("B"), "File").as_deref(), Ok("B"));
    }

    #[test]
    fn a_name_may_be_in_any_package_in_sight() {
        let reach = Outline::of("package p; import q.*; class A { B b = r.s.C.f(); A a; }")
            .classes_in_reach();
        for (class, is_in_reach) in
            [("p/B", true), ("q/B", true), ("r/s/C", true), ("B", false), ("p/A", false)]
        {
            assert_eq!(reach.contains(&class.into()), is_in_reach, "{class}");
        }
    }
}
