//! The lists of files that compilers write for `make`.

use std::path::{Path, PathBuf};

/// The files after the colon in each rule. Those that are relative start at `folder`.
pub fn prerequisites(rules: &str, folder: &Path) -> Vec<PathBuf> {
    // No path holds a NUL, so it can stand in for an escaped space.
    let rules = rules.replace("\\\n", " ").replace("\\ ", "\0");
    let rules = rules.lines().filter(|line| !line.starts_with('#'));
    let words = rules.filter_map(|rule| rule.split_once(": ")).flat_map(|rule| rule.1.split(' '));
    let path = |word: &str| {
        // GCC and clang escape these too, and rustc and cargo do not.
        let unescaped = word.replace("\\#", "#").replace("$$", "$");
        let [unescaped, plain] =
            [&unescaped, word].map(|name| folder.join(name.replace('\0', " ")));
        if unescaped == plain || unescaped.exists() { unescaped } else { plain }
    };
    words.filter(|word| !word.is_empty()).map(path).collect()
}

/// The environment variables that rustc says a crate reads.
pub fn variables(rules: &str) -> impl Iterator<Item = String> {
    let entries = rules.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
    entries.map(|entry| entry.split_once('=').map_or(entry, |(name, _)| name).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_names_are_read_as_each_compiler_writes_them() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["my work#1.cpp", "$x.h", "$$.rs"].map(|name| folder.path().join(name));
        names.iter().for_each(|name| std::fs::write(name, "").unwrap());
        let rules = "a.o: my\\ work\\#1.cpp \\\n $$x.h\n\nb: $$.rs\nphony:\n# env-dep:A=b: c\n";
        assert_eq!(prerequisites(rules, folder.path()), names);
        assert_eq!(variables(rules).collect::<Vec<_>>(), ["A"]);
    }
}
