//! Cases that lie in a source's own folder, among those of other sources and among scratch files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Kept;
use crate::catalog::{Listing, layout};
use crate::config::Order;
use crate::text;

/// Names that start so say nothing of which problem they are for.
const PLAIN_NAMES: [&str; 6] = ["in", "sample", "test", "case", "ex", "stress"];

fn lower(name: Option<&std::ffi::OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The cases that are named after the source or in it. With none, and unless it `has_others`, those
/// that are named after no source. Also returns the files that are part of none.
pub fn cases(source: &Path, files: &[PathBuf], has_others: bool) -> Result<(Kept, Vec<PathBuf>)> {
    let (own, code) = (lower(source.file_stem()), text::code_in(source).to_lowercase());
    let sources =
        files.iter().filter(|path| layout::is_code(path)).map(|path| lower(path.file_stem()));
    let sources = HashSet::from_iter(sources.chain([own.clone()]));
    let case_of = |path: &Path| {
        layout::classify(path.file_name()?.as_ref()).map(|(name, kind)| (name.to_lowercase(), kind))
    };
    let is_in_code = |path: &Path| {
        let (name, extension) = (lower(path.file_name()), format!(".{}", lower(path.extension())));
        // As in `TASK ".out"`.
        let is_spliced = code.contains(&format!("\"{}\"", lower(path.file_stem())))
            && code.contains(&format!("{extension}\""));
        is_spliced
            || ["\"", "'"].iter().any(|quote| code.contains(&format!("{quote}{name}{quote}")))
    };

    let (mut named, mut loose) = (HashSet::new(), HashSet::new());
    for path in files {
        let Some((name, _)) = case_of(path).filter(|(_, kind)| kind.is_input()) else { continue };
        let is_plain =
            layout::is_numbered(&name) || PLAIN_NAMES.iter().any(|start| name.starts_with(start));
        match owner(&name, &sources) {
            owner if owner == Some(&own) || (is_in_code(path) && !is_plain) => named.insert(name),
            None if is_plain || sources.len() == 1 => loose.insert(name),
            _ => continue,
        };
    }
    let takes_loose = named.is_empty() && !has_others;
    let part_of = |names: &HashSet<String>| {
        Vec::from_iter(
            files
                .iter()
                .filter(|path| case_of(path).is_some_and(|(name, _)| names.contains(&name)))
                .cloned(),
        )
    };
    let is_input = |path: &PathBuf| case_of(path).is_some_and(|(_, kind)| kind.is_input());
    let (opened, mut chosen): (Vec<_>, Vec<_>) = part_of(if takes_loose { &loose } else { &named })
        .into_iter()
        .partition(|path| is_in_code(path));
    let (read, written): (Vec<_>, Vec<_>) = opened.into_iter().partition(is_input);

    let mut kept = Kept::default();
    let file_name = |path: &PathBuf| path.file_name()?.to_str()?.parse().ok();
    if let [only] = &read[..] {
        kept.table.input_file = file_name(only);
        // It may not have been written yet.
        let name = only.file_name().unwrap_or_default().to_string_lossy();
        let twins =
            [(".INP", ".OUT"), (".inp", ".out"), (".in", ".out"), ("input.txt", "output.txt")];
        let usual = twins.iter().find_map(|(input, output)| {
            Some(PathBuf::from(name.strip_suffix(input)?.to_owned() + output))
        });
        kept.table.output_file = written.first().or(usual.as_ref()).and_then(file_name);
    }
    kept.notes.extend(written.iter().map(|path| {
        format!(
            "{} writes {}, so that is no answer: keep one as NAME.ans or expected.txt",
            source.display(),
            path.display()
        )
    }));
    chosen.retain(|path| is_input(path) || path.metadata().is_ok_and(|file| file.len() > 0));
    chosen.extend(read);
    let Listing { cases, strays, .. } =
        Listing::of_files(&source.with_file_name(""), chosen.into_iter(), Order::Natural)?;
    if !loose.is_empty() {
        let mut paths = part_of(&loose);
        paths.sort_unstable();
        let (paths, source) =
            (text::some_of(paths.iter().map(|path| path.display())), source.display());
        kept.notes.push(match takes_loose {
            true => format!("no case is named after {source}, so it has those beside it: {paths}"),
            false => format!("not named after {source}, so not used: {paths}"),
        });
    }
    Ok((Kept { cases, ..kept }, strays))
}

/// The source that a case is named after, as `a`, `a2` and `a-big` are after `a.cpp`.
fn owner<'a>(name: &str, sources: &'a HashSet<String>) -> Option<&'a String> {
    let ends =
        name.char_indices().filter(|(_, symbol)| !symbol.is_alphabetic()).map(|(end, _)| end);
    let is_whole = |&end: &usize| {
        !(name[..end].ends_with(char::is_numeric) && name[end..].starts_with(char::is_numeric))
    };
    let starts = ends.filter(is_whole).chain([name.len()]).map(|end| &name[..end]);
    starts.rev().find_map(|start| sources.get(start))
}
