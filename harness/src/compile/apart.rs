//! Builds a solution as a judge gets it: a copy in a folder of its own, with the problem's grader.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::command::utf8;
use super::languages::{Family, java};
use super::sources::Sources;
use super::{BuildError, Builder, Dependencies, Program, Result, Target};
use crate::config::{Language, ProgramTable};
use crate::system::FileIdentity;
use crate::text::code_in;
use crate::{files, words};

/// The file that a program starts at, if a grader has one of these names.
const DRIVERS: [&str; 4] = ["grader", "stub", "main", "__main__"];

/// What is built together with each solution to a problem.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grader {
    /// Files, and folders that each hold those of one language.
    pub paths: Vec<PathBuf>,
    /// What a grader may import the solution as, besides its own name.
    pub module: String,
}

impl Grader {
    pub fn has(&self, file: &Path) -> bool {
        self.paths.iter().any(|path| files::real_path(file).starts_with(files::real_path(path)))
    }
}

/// The user's files, by their paths in the copy.
type Originals = BTreeMap<PathBuf, PathBuf>;

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Builder {
    pub(super) fn build_apart(
        &self,
        path: &Path,
        target: &Target,
        dependencies: &mut Dependencies,
    ) -> Result<Program> {
        let own = self.sources(path, self.languages.table_of_program(path))?;
        let given =
            target.grader.as_ref().map(|grader| self.files_of(grader, own.language)).transpose()?;
        let (originals, table) = self.lay_out(&own, given.clone().unwrap_or_default(), target)?;
        let variant = ("apart", &target.grader, target.is_alone);
        // Held to the end, so that no other harness changes the copy under the compiler.
        let (slot, _lock) = self.cache.lock_slot(&own.origin, variant, self.pool.cancel())?;
        let folder = files::real_path(&slot).join("apart");
        let watched = Dependencies::on(originals.values().cloned().collect());
        if copy_if_changed(&originals, &folder)? {
            let_the_clock_tick(&slot.join("clock"))?;
        }
        let start = match originals.keys().next() {
            Some(only) if originals.len() == 1 && own.members.is_empty() => folder.join(only),
            _ => folder.clone(),
        };
        let table = ProgramTable {
            entry: if start == folder { table.entry } else { own.table.entry.clone() },
            ..table
        };
        let built = self.build_path(&start, table, target, dependencies);
        dependencies.replace_copies(&folder, watched);
        let in_own_names = |said: &str| {
            let rename = |said: String, (name, original): (&PathBuf, &PathBuf)| {
                said.replace(&*folder.join(name).to_string_lossy(), &original.to_string_lossy())
            };
            super::with_short_paths(&originals.iter().rev().fold(said.into(), rename))
        };
        let mut program = built.map_err(|error| match error {
            BuildError::Rejected(said) => BuildError::Rejected(in_own_names(&said)),
            other => other,
        })?;
        program.warnings = in_own_names(&program.warnings);
        if let Some((copies, sources)) = &mut program.command.copy_prefix {
            *copies = utf8(&Path::new(copies).join(folder.strip_prefix(&sources)?).join(""))?;
            sources.clear();
        }
        let lack = || {
            format!(
                "there is no grader for {}, so solutions in it are built alone",
                own.language.name
            )
        };
        program.note = given.is_some_and(|given| given.is_empty()).then(lack);
        Ok(program)
    }

    fn is_in(&self, language: &Language, file: &Path) -> Option<bool> {
        self.languages
            .of_file(file, "")
            .map(|own| language.extensions().iter().any(|kind| own.extensions().contains(kind)))
    }

    /// A file in no language, such as a header, goes with the code that it is listed or kept with.
    /// A folder may instead be named after its language, or be the `default` for those with none.
    fn files_of(&self, grader: &Grader, language: &Language) -> Result<Originals> {
        let is_usable = |file: &PathBuf, _: &mut PathBuf| self.is_in(language, file) != Some(false);
        let is_for_it = |set: &Originals| {
            let kinds = Vec::from_iter(set.keys().filter_map(|file| self.is_in(language, file)));
            kinds.is_empty() || kinds.contains(&true)
        };
        let (folders, files): (Vec<_>, Vec<_>) =
            grader.paths.iter().partition(|path| path.is_dir());
        let by_name = |file: &&PathBuf| Some((file.file_name()?.into(), files::real_path(file)));
        let listed = Originals::from_iter(files.iter().filter_map(by_name));
        let (mut own, mut default) =
            (Some(listed).filter(is_for_it).unwrap_or_default(), Originals::new());
        for folder in folders {
            let (name, folder) = (stem_of(folder), files::real_path(folder));
            let members = self.members(&folder)?.into_iter();
            let set = Originals::from_iter(
                members.filter_map(|file| Some((file.strip_prefix(&folder).ok()?.into(), file))),
            );
            match self.languages.named(&name) {
                Some(named) if named.extensions() == language.extensions() => own.extend(set),
                None if name == "default" => default = set,
                None if is_for_it(&set) => own.extend(set),
                _ => {}
            }
        }
        let mut chosen = if own.is_empty() { default } else { own };
        chosen.retain(is_usable);
        Ok(chosen)
    }

    /// Adds the solution's files to the grader's, which keep their names, and says how to build them.
    fn lay_out(
        &self,
        own: &Sources,
        mut all: Originals,
        target: &Target,
    ) -> Result<(Originals, ProgramTable)> {
        let (family, code) = (Family::of(own.language, target.profile), code_in(&own.main));
        let parts = Vec::from_iter(
            all.keys().filter(|file| self.is_in(own.language, file).is_some()).cloned(),
        );
        let is_listed = |file: &Path| {
            target
                .grader
                .iter()
                .flat_map(|grader| &grader.paths)
                .any(|path| files::real_path(path) == file)
        };
        // Otherwise it is a library, which the solution calls.
        let driver = (parts.iter().find(|file| DRIVERS.contains(&&*stem_of(file).to_lowercase())))
            .or(parts.first().filter(|only| {
                parts.len() == 1 && is_listed(&all[*only]) && !code.contains(&stem_of(only))
            }));
        let mut main = PathBuf::from(own.main.strip_prefix(&own.folder)?);
        if own.members.is_empty() {
            let named = |stem: &str| {
                Path::new(stem).with_added_extension(main.extension().unwrap_or_default())
            };
            let class = java::public_class(&code).filter(|_| family == Family::Java);
            // In these languages only what the driver imports is built, so spare copies do no harm.
            let imports = driver.is_some()
                && matches!(family, Family::Python | Family::JavaScript | Family::Rust);
            let module =
                target.grader.as_ref().filter(|_| imports).map(|grader| named(&grader.module));
            let spare = named("solution");
            main = Some(class.map_or(main.clone(), |class| named(&class)))
                .filter(|name| !all.contains_key(name))
                .unwrap_or(spare.clone());
            for name in module.into_iter().chain(imports.then_some(spare)).chain([main.clone()]) {
                all.entry(name).or_insert(own.main.clone());
            }
        }
        for member in &own.members {
            all.entry(member.strip_prefix(&own.folder)?.into()).or_insert(member.clone());
        }
        let mut flags = own.table.flags.clone();
        if family == Family::C && !target.is_alone {
            let beside = words::quoted(&format!("-iquote{}", utf8(&own.folder)?));
            flags = Some(format!("{} {beside}", flags.unwrap_or_default()));
        }
        let entry = Some(utf8(driver.filter(|_| family != Family::C).unwrap_or(&main))?);
        Ok((all, ProgramTable { language: Some(own.language.name.clone()), entry, flags }))
    }
}

/// A build that starts in the same tick as its source was written is not trusted the next time.
fn let_the_clock_tick(marker: &Path) -> Result<()> {
    let now = || fs_err::write(marker, "tick").map(|()| FileIdentity::of(marker));
    let written = now()?;
    for _ in 0..20 {
        if written.zip(now()?).is_none_or(|(written, now)| written.changed_before(&now)) {
            break;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// Returns whether it wrote any. A copy that is left as it is keeps its build.
fn copy_if_changed(originals: &Originals, folder: &Path) -> Result<bool> {
    let mut has_written = false;
    let present = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    for entry in present {
        if !originals.contains_key(entry.path().strip_prefix(folder)?) {
            fs_err::remove_file(entry.path())?;
        }
    }
    for (name, original) in originals {
        let (copy, bytes) = (folder.join(name), fs_err::read(original)?);
        if std::fs::read(&copy).ok().is_none_or(|old| old != bytes) {
            fs_err::create_dir_all(files::folder_of(&copy))?;
            fs_err::write(copy, bytes)?;
            has_written = true;
        }
    }
    Ok(has_written)
}
