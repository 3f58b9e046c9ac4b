//! The hidden folder in which an import is put together.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use indexmap::IndexSet;

use crate::catalog::CaseFile;
use crate::config::edit::{Addition, Editor};
use crate::config::{Config, Overrides, Problem, Recipe};
use crate::exec::{Cancel, Scratch};
use crate::packages::{LARGEST, Package, Translation};
use crate::{catalog, files};

/// A problem has a folder in each of these.
const PARTS: [&str; 2] = ["cases", "solutions"];

pub struct Stage {
    destination: PathBuf,
    /// On the same disk, so that moving into place is a rename.
    scratch: Scratch,
}

impl Stage {
    pub fn new(destination: &Path) -> Result<Stage> {
        let folder = dunce::canonicalize(destination.join("."))?;
        Scratch::sweep(&folder);
        let scratch = Scratch::new_in(&folder)
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Stage { destination: destination.into(), scratch })
    }

    pub fn root(&self) -> &Path {
        self.scratch.path()
    }

    pub fn spare_folder(&self) -> PathBuf {
        self.root().join("unpacked")
    }

    /// Where a package's program goes, from the folder of judge.toml.
    pub fn place_of(problem: &str, program: &Path) -> PathBuf {
        Path::new("solutions").join(problem).join(program)
    }

    /// The problem as it is here, with the user's settings and languages.
    pub fn problem(&self, config: &Config, addition: &Addition) -> Result<(Config, Problem)> {
        let mut keys = addition.table.clone();
        keys.change_paths(|path| anyhow::Ok(Some(self.root().join(path))))?;
        let cases = Some(self.root().join("cases").join(&addition.name));
        let programs =
            addition.programs.iter().map(|(path, table)| (self.root().join(path), table.clone()));
        Ok((
            config.with_programs(programs),
            config.unlisted_problem(&addition.name, &Overrides { cases, keys })?,
        ))
    }

    pub fn check_room(&self, editor: &Editor, name: &str) -> Result<()> {
        editor.check_unused(name).map_err(|error| anyhow!("{error}, with --name"))?;
        for path in PARTS.map(|part| self.destination.join(part).join(name)) {
            ensure!(
                path.symlink_metadata().is_err(),
                "{} exists already: give another name with --name",
                path.display()
            );
        }
        Ok(())
    }

    /// Copies the cases and the programs, and points the entry's paths at the copies.
    pub fn copy(&self, package: &Package, found: &mut Translation, cancel: &Cancel) -> Result<()> {
        let name = &found.addition.name;
        let (cases, programs) =
            (Path::new("cases").join(name), Stage::place_of(name, Path::new("")));
        let mut copier =
            Copier { package, stage: self, cancel, room: LARGEST.0, linked: HashSet::new() };

        for case in &found.cases {
            ensure!(
                catalog::can_name_a_case(&case.name),
                "{} cannot be a case under that name: rename it",
                case.input.display()
            );
            let copy = |extension| cases.join(case.name.file(extension));
            copier.copy_case(&case.input, &copy("in"))?;
            case.answer.iter().try_for_each(|answer| copier.copy_case(answer, &copy("out")))?;
        }
        for (path, text) in &found.written {
            copier.write(text.as_bytes(), &programs.join(path))?;
        }
        let mut originals = Vec::new();
        found.addition.table.change_paths(|program| {
            let stays_inside = program
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            ensure!(stays_inside, "{} leads outside the package", program.display());
            originals.push(program.clone());
            Ok(Some(programs.join(program)))
        })?;
        let written = HashSet::<&PathBuf>::from_iter(found.written.iter().map(|(path, _)| path));
        let own = IndexSet::<&PathBuf>::from_iter(
            originals.iter().chain(&found.companions).filter(|path| !written.contains(path)),
        );
        for program in own {
            for file in
                package.tree(program)?.iter().filter(|path| !package.root().join(path).is_dir())
            {
                let is_an_input = file == program && Recipe::is_an_input(file);
                let takes_constants = !found.constants.0.is_empty() && !is_an_input;
                let read = || fs::read_to_string(package.use_file(file).ok()?).ok();
                match takes_constants.then(read).flatten() {
                    Some(code) => copier
                        .write(found.constants.fill(&code).as_bytes(), &programs.join(file))?,
                    None => copier.copy(file, &programs.join(file))?,
                }
            }
        }
        for (program, resource) in originals
            .iter()
            .flat_map(|program| found.resources.iter().map(move |file| (program, file)))
        {
            copier.copy(
                resource,
                &programs.join(program).with_file_name(resource.file_name().unwrap_or_default()),
            )?;
        }
        let tables =
            found.addition.programs.drain(..).map(|(path, table)| (programs.join(path), table));
        found.addition.programs = tables.collect();
        Ok(())
    }

    /// Moves everything into place, or nothing.
    pub fn commit(self, entry: &Addition) -> Result<()> {
        let editor = Editor::open(&self.destination)?;
        self.check_room(&editor, &entry.name)?;
        let text = editor.text_with(entry)?;
        let mut moved = Vec::new();
        let move_in = |part: &&str| -> Result<()> {
            let [from, to] =
                [self.root(), &self.destination].map(|root| root.join(part).join(&entry.name));
            if from.exists() {
                fs_err::create_dir_all(files::folder_of(&to))?;
                fs_err::rename(from, &to)?;
                moved.push(to);
            }
            Ok(())
        };
        let done = PARTS.iter().try_for_each(move_in).and_then(|()| editor.save(&text));
        done.inspect_err(|_| moved.iter().for_each(|folder| _ = fs::remove_dir_all(folder)))
    }
}

struct Copier<'a> {
    package: &'a Package,
    stage: &'a Stage,
    cancel: &'a Cancel,
    /// Links can make a small package large.
    room: u64,
    linked: HashSet<PathBuf>,
}

impl Copier<'_> {
    fn copy_case(&mut self, from: &CaseFile, to: &Path) -> Result<()> {
        match from.part() {
            Some(text) => self.write(text.as_bytes(), to),
            None => self.copy(from, to),
        }
    }

    fn copy(&mut self, from: &Path, to: &Path) -> Result<()> {
        let (from, target) = (self.package.use_file(from)?, self.stage.root().join(to));
        // A file that we unpacked needs only a second name, unless it has been given one already.
        let is_spare = from.starts_with(self.stage.root()) && self.linked.insert(from.clone());
        if is_spare && fs::hard_link(&from, target).is_ok() {
            return self.cancel.check();
        }
        self.write(fs_err::File::open(from)?, to)
    }

    fn write(&mut self, from: impl Read, to: &Path) -> Result<()> {
        self.cancel.check()?;
        let to = self.stage.root().join(to);
        fs_err::create_dir_all(files::folder_of(&to))?;
        // A resource may come once for each program.
        if to.exists() {
            return Ok(());
        }
        let written = io::copy(&mut from.take(self.room + 1), &mut fs_err::File::create_new(to)?)?;
        let left = self.room.checked_sub(written);
        self.room = left.with_context(|| format!("the package is over the limit of {LARGEST}"))?;
        Ok(())
    }
}
