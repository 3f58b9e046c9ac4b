//! Leaves out of an import what cannot be built here, and says so.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::compile::{BuildError, Builder};
use crate::config::edit::Addition;
use crate::config::{ProgramTable, Recipe};
use crate::packages::{Package, Translation};
use crate::text;

pub fn leave_out(builder: &Builder, package: &Package, found: &mut Translation) -> Result<()> {
    let validators =
        |addition: &Addition| addition.table.validator.as_ref().map_or(0, |paths| paths.0.len());
    let before = validators(&found.addition);
    drop_programs(builder, package, &mut found.addition)?;
    if validators(&found.addition) < before.max(1) && found.addition.table.invalid.is_some() {
        drop_invalid_inputs(found);
    }
    Ok(())
}

/// Also leaves out the settings that say nothing new.
fn drop_programs(builder: &Builder, package: &Package, addition: &mut Addition) -> Result<()> {
    let Addition { table, programs, notes, .. } = addition;
    let (mut written, needed) =
        (std::mem::take(programs), [table.checker.clone(), table.interactor.clone()]);
    let recipes = table.generate.clone().unwrap_or_default();
    let cases_of = |path: &Path| {
        Vec::from_iter(
            recipes
                .iter()
                .filter(|(_, recipe)| recipe.program() == Some(path))
                .map(|(name, _)| name),
        )
    };
    let copied =
        HashSet::<PathBuf>::from_iter(recipes.values().filter_map(|recipe| match recipe {
            Recipe::Command { path, .. } if Recipe::is_an_input(path) => Some(path.clone()),
            _ => None,
        }));
    let has_points = table.points.is_some()
        || table
            .groups
            .iter()
            .flat_map(|groups| groups.values())
            .any(|group| group.points.is_some());
    // These are no programs.
    let (grader, hashes, mut kept) =
        (table.grader.take(), table.hashes.take(), HashMap::<PathBuf, bool>::new());
    table.change_paths(|path| {
        if let Some(&is_kept) = kept.get(&path) {
            return Ok(is_kept.then_some(path));
        }
        kept.insert(path.clone(), true);
        if copied.contains(&path) {
            return Ok(Some(path));
        }
        package.locate(&path)?;
        let (full, mut program) =
            (package.root().join(&path), written.swap_remove(&path).unwrap_or_default());
        let reason = match builder.language_for(&full, &program) {
            Ok(language) => {
                let unasked = builder
                    .language_for(&full, &ProgramTable { language: None, ..program.clone() });
                program.language.take_if(|_| unasked.is_ok_and(|unasked| unasked == language));
                programs
                    .extend((program != ProgramTable::default()).then(|| (path.clone(), program)));
                return Ok(Some(path));
            }
            Err(BuildError::Unsupported { fault, .. }) => format!("it {fault}"),
            Err(BuildError::NoTool { fault, .. }) => fault,
            Err(other) => bail!("{other}"),
        };
        let cases = cases_of(&path);
        // Without one of its cases, a group would be easier than it is.
        if needed.contains(&Some(path.clone())) || (has_points && !cases.is_empty()) {
            bail!("the package cannot be judged without {}, and {reason}", path.display());
        }
        let cases =
            (!cases.is_empty()).then(|| format!(", and so {}", text::some_of(cases.iter())));
        notes.push(format!("left out {}{}: {reason}", path.display(), cases.unwrap_or_default()));
        kept.insert(path.clone(), false);
        package.account_for(&path);
        Ok(None)
    })?;
    (table.grader, table.hashes) = (grader, hashes);
    table.validator.take_if(|validators| validators.0.is_empty());
    table.validator_args.take_if(|_| table.validator.is_none());
    for group in table.groups.iter_mut().flat_map(|groups| groups.values_mut()) {
        group.validator_args.take_if(|_| table.validator.is_none());
    }
    table.protocol.take_if(|_| table.validator.is_none() && needed == [None, None]);
    Ok(())
}

/// The validator that would have refused one may be among those that were left out.
fn drop_invalid_inputs(found: &mut Translation) {
    let cases = std::mem::take(&mut found.cases);
    found.cases = cases.into_iter().filter(|case| !found.is_invalid(case)).collect();
    let folders = found.addition.table.invalid.take().unwrap_or_default();
    for groups in found.addition.table.groups.iter_mut() {
        groups.retain(|name, _| !folders.iter().any(|folder| Path::new(name).starts_with(folder)));
    }
    found.addition.notes.push("left out the invalid inputs: they need every validator".into());
}
