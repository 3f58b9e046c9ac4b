//! C and C++, by GCC or clang. A second run of the compiler, beside the build, lists the headers
//! and the folders that it searches for them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, thread};

use super::{Build, makefile, names_below};
use crate::compile::cache::hash;
use crate::compile::command::utf8;
use crate::compile::shortcuts::header;
use crate::compile::tool::ToolOutput;
use crate::compile::{Profile, Result};
use crate::process::Command;
use crate::text::code_in;
use crate::{files, system};

const DEBUG_FLAGS: &str = "-O1 -g -D_GLIBCXX_ASSERTIONS";
const SANITIZERS: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";
/// These need no library, and MinGW has none for the sanitizers.
const TRAPS: &str = "-fsanitize=undefined -fsanitize-undefined-trap-on-error -D_GLIBCXX_DEBUG";
const NO_SANITIZERS: &str = "this compiler has no sanitizers, so --debug checks only arithmetic \
                             and the standard containers";

pub fn build(build: &mut Build) -> Result<()> {
    let Some(mut command) = build.command(Some(DEBUG_FLAGS))? else { return Ok(()) };
    for library in &build.sources.language.libraries {
        command.words.extend(["-I".into(), utf8(library)?]);
    }
    // It is searched last, so a compiler's own header comes first.
    let spare = spare_headers(build)?;
    command.words.extend(["-idirafter".into(), utf8(&spare)?]);
    let renamed = use_plain_paths(&mut command)?;
    let mut unchecked = None;
    if build.profile == Profile::Debug && build.sources.language.debug_build.is_none() {
        unchecked = Some(command.clone());
        // The sanitizers cannot be linked so.
        command.words.retain(|word| word != "-static");
        command.words.extend(SANITIZERS.split(' ').map(String::from));
    }
    let (builder, folder) = (build.builder, build.working_folder());
    let retries = build.sources.language.retry.as_deref().unwrap_or_default();
    let run = |command: &Command, more: &[String]| {
        let command = Command { words: [&command.words, more].concat(), ..command.clone() };
        builder.run_compiler(command, retries, &folder)
    };

    let order = header::order(build, &command);
    let shortcut = order.as_ref().and_then(|order| order.ready());
    let usable = shortcut.as_ref().filter(|shortcut| !shortcut.shows_to(&build.sources.main));
    let quick = usable.map_or(&[][..], |shortcut| &shortcut.flags);
    let (files, compiled) = thread::scope(|scope| {
        let compiled = scope.spawn(|| run(&command, quick));
        let listing = run(&listing_command(&command), &[]);
        let files = listing
            .map(|listing| note_uses(build, &command, &listing, &spare, !renamed.is_empty()));
        (files, compiled.join().expect("the build does not panic"))
    });
    let (files, mut compiled) = (files?, compiled?);
    let fits = shortcut.as_ref().is_some_and(|shortcut| shortcut.fits(&files));
    let shows = usable.is_some_and(|shortcut| shortcut.shows_to_headers(&files))
        || header::shows_in(&compiled.said);
    if !quick.is_empty() && (!fits || shows) {
        compiled = run(&command, &[])?;
    }
    if let Some(order) = order.filter(|_| !fits && files.len() >= header::WORTH_IT) {
        order.discard();
        builder.shortcuts.want(order);
    }

    if let Some(unchecked) = unchecked
        && !compiled.succeeded
        && compiled.said.contains("asan")
    {
        compiled = run(&unchecked, &Vec::from_iter(TRAPS.split(' ').map(String::from)))?;
        if compiled.succeeded {
            compiled.said = format!("{NO_SANITIZERS}\n{}", compiled.said).trim().into();
        }
    }
    for (plain, own) in &renamed {
        compiled.said = compiled.said.replace(plain, own);
    }
    build.conclude(compiled)
}

/// Returns the files as they were listed.
fn note_uses(
    build: &mut Build,
    command: &Command,
    listing: &ToolOutput,
    spare: &Path,
    has_plain_paths: bool,
) -> Vec<PathBuf> {
    let folder = build.working_folder();
    let listed = makefile::prerequisites(&listing.stdout, &folder);
    let own_name =
        |file: &PathBuf| if has_plain_paths { files::real_path(file) } else { file.clone() };
    let files = Vec::from_iter(listed.iter().map(own_name).filter(|file| !file.starts_with(spare)));
    let mut searched =
        Vec::from_iter(searched_folders(&listing.said).map(|path| folder.join(path)));
    searched.retain(|path| files::real_path(path) != spare);
    build.artifact.header_folders.clone_from(&searched);
    consult_headers(build, &files, searched);
    consult_libraries(build, command, &listing.said);
    // The assembler reads these files, and lists none.
    let embeds = |file: &PathBuf| {
        !build.toolchain.is_installed(file)
            && [".incbin", ".include "].iter().any(|word| code_in(file).contains(word))
    };
    build.uses.is_complete = listing.succeeded
        && listing.said.contains("End of search list.")
        && !files.iter().any(embeds);
    build.uses.files.extend(files);
    listed
}

/// A folder with `bits/stdc++.h` in it.
fn spare_headers(build: &Build) -> Result<PathBuf> {
    const TEXT: &[u8] = include_bytes!("stdc++.h");
    let folder = build.builder.cache.shared(&format!("include-{:x}", hash(TEXT)));
    files::create_once(&folder.join("bits/stdc++.h"), TEXT)?;
    Ok(files::real_path(&folder))
}

/// MinGW and Java cannot open a path with letters outside the system's code page. Returns what each
/// changed word is now, and what it was.
pub fn use_plain_paths(command: &mut Command) -> Result<Vec<(String, String)>> {
    let mut renamed = Vec::new();
    for word in command.words.iter_mut().filter(|word| Path::new(word).is_absolute()) {
        let plain = utf8(&system::files::plain_path(word.as_ref()))?;
        if plain != *word {
            renamed.push((plain.clone(), std::mem::replace(word, plain)));
        }
    }
    Ok(renamed)
}

fn listing_command(build: &Command) -> Command {
    let (mut words, mut kept) = (build.words.iter(), Vec::new());
    while let Some(word) = words.next() {
        if ["-o", "-MF", "-MT", "-MQ"].contains(&word.as_str()) {
            words.next();
        } else if !word.starts_with("-o") && !word.starts_with("-M") {
            kept.push(word.clone());
        }
    }
    kept.extend(["-M", "-MG", "-v", "-w"].map(String::from));
    Command { words: kept, ..build.clone() }
}

/// From what `-v` prints, with those that do not exist yet.
fn searched_folders(said: &str) -> impl Iterator<Item = &str> {
    let lists = said.split("search starts here:\n").skip(1);
    let present = lists.flat_map(|list| list.lines().map_while(|line| line.strip_prefix(' ')));
    let absent =
        said.lines().filter_map(|line| line.strip_prefix("ignoring nonexistent directory "));
    present.chain(absent.map(|quoted| quoted.trim_matches('"')))
}

/// A header could come from any searched folder, so each of its names is consulted in all of them.
fn consult_headers(build: &mut Build, files: &[PathBuf], mut searched: Vec<PathBuf>) {
    let mut names = BTreeSet::new();
    for file in files.iter().collect::<BTreeSet<_>>() {
        let code = code_in(file);
        let is_own = !build.toolchain.is_installed(file);
        for include in includes(&code) {
            let (Include::Quoted(name) | Include::Bracketed(name)) = include else {
                searched.extend(file.parent().filter(|_| is_own).map(PathBuf::from));
                continue;
            };
            // GCC takes a precompiled header in place of one that the user names.
            let forms = [Some(name.into()), is_own.then(|| format!("{name}.gch"))];
            for form in forms.into_iter().flatten().map(PathBuf::from) {
                if let (Include::Quoted(_), Some(folder)) = (include, file.parent()) {
                    build.uses.consulted.insert(folder.join(&form));
                }
                names.insert(form);
            }
        }
    }
    searched.sort_unstable();
    searched.dedup();
    names.extend(names_below(&searched, files));
    build.consult_each(&searched, &Vec::from_iter(names));
}

fn consult_libraries(build: &mut Build, command: &Command, said: &str) {
    let printed = said.lines().find_map(|line| line.strip_prefix("LIBRARY_PATH="));
    let lists =
        printed.into_iter().chain(command.environment.get("LIBRARY_PATH").map(String::as_str));
    let folders = lists.flat_map(env::split_paths).chain(build.named_folders());
    let folders: BTreeSet<PathBuf> = folders.flat_map(dunce::canonicalize).collect();
    let libraries = command.words.iter().filter_map(|word| word.strip_prefix("-l"));
    let names = libraries
        .flat_map(|name| ["a", "so"].map(|kind| Path::new(&format!("lib{name}.{kind}")).into()));
    build.consult_each(&Vec::from_iter(folders), &Vec::from_iter(names));
    let is_own_shared = |path: &&PathBuf| {
        path.extension() == Some("so".as_ref())
            && !build.toolchain.is_installed(path)
            && path.is_file()
    };
    build.artifact.read_in_place.extend(build.uses.consulted.iter().filter(is_own_shared).cloned());
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Include<'a> {
    Quoted(&'a str),
    Bracketed(&'a str),
    /// Its name is a macro.
    Computed,
}

/// Each `#include` and `__has_include`, whether or not the preprocessor reaches it.
pub fn includes(code: &str) -> impl Iterator<Item = Include<'_>> {
    code.match_indices("include").filter_map(|(start, word)| {
        let before = code[..start].trim_end_matches([' ', '\t']);
        let after = code[start + word.len()..].trim_start_matches("_next");
        let after = after.lines().next()?.trim_start_matches([' ', '\t', '(']);
        let within = |open, close| Some(after.strip_prefix(open)?.split_once(close)?.0);
        let named =
            within('"', '"').map(Include::Quoted).or(within('<', '>').map(Include::Bracketed));
        (before.ends_with('#') || before.ends_with("__has_"))
            .then(|| named.unwrap_or(Include::Computed))
    })
}

#[cfg(test)]
mod tests {
    use super::Include::*;
    use super::*;

    #[test]
    fn every_form_of_include_is_found() {
        let code = "#include<a.h>\r\n # include_next \"b c.h\"\n#if __has_include( <d/e> )\n\
                    #include NAME\n// include \"no.h\"\n";
        let expected = [Bracketed("a.h"), Quoted("b c.h"), Bracketed("d/e"), Computed];
        assert_eq!(includes(code).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn the_search_list_has_the_folders_that_are_absent() {
        let said = " cc1 -E\nignoring nonexistent directory \"/x\"\n#include \"...\" search starts here:\n \
                    q\n#include <...> search starts here:\n /a b\nEnd of search list.\n more";
        assert_eq!(searched_folders(said).collect::<Vec<_>>(), ["q", "/a b", "/x"]);
    }
}
