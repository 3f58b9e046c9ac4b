//! Command lines, as they are read from users and shown to them.

use std::path::{MAIN_SEPARATOR, Path};

/// Where they separate folders, backslashes are not escapes.
const BACKSLASH_SEPARATES: bool = MAIN_SEPARATOR == '\\';

/// Splits a line as a Unix shell does. `None` if a quote is not closed.
pub fn split(line: &str) -> Option<Vec<String>> {
    if BACKSLASH_SEPARATES { split_keeping_backslashes(line) } else { shlex::split(line) }
}

/// A backslash still escapes a double quote, and no path has one of those.
fn split_keeping_backslashes(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(&line.replace('\\', "\0").replace("\0\"", "\\\""))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

/// Whether a command's first word is a path, and not a name to look up.
pub fn is_path(word: &str) -> bool {
    word.contains(std::path::is_separator)
}

/// The program that a command line starts, unless the build makes it.
pub fn tool_of(line: &str) -> Option<String> {
    split(line)?.into_iter().next().filter(|word| !word.contains('{'))
}

/// A tool's name with no folder, target or version: `g++` for `/bin/x86_64-linux-gnu-g++-12`.
pub fn tool_family(tool: &str) -> String {
    let name = Path::new(tool).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name
        .trim_end_matches(".exe")
        .trim_end_matches(|symbol: char| symbol.is_ascii_digit() || ".-".contains(symbol));
    // A target has several parts, so `my-cc` is not `cc`.
    match name
        .rsplit_once('-')
        .filter(|(target, _)| target.contains('-'))
        .map_or(name, |split| split.1)
    {
        "py" | "pypy" => "python".into(),
        "nodejs" => "node".into(),
        name => name.into(),
    }
}

/// With `/` between its parts, which every system and shell takes.
pub fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A word as it must be typed in this system's shells.
pub fn quoted(word: &str) -> String {
    let is_plain = |symbol: char| symbol.is_alphanumeric() || "-_./\\:=+".contains(symbol);
    match BACKSLASH_SEPARATES {
        true if !word.is_empty() && word.chars().all(is_plain) => word.into(),
        true => format!("\"{}\"", word.replace('"', "\\\"")),
        false => shlex::try_quote(word).map_or_else(|_| word.into(), String::from),
    }
}

/// A command of ours, in the form that this user types them.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let under_cargo =
        std::env::var_os("CARGO_PKG_NAME").is_some_and(|package| package == env!("CARGO_PKG_NAME"));
    let start = if under_cargo { "cargo run -p harness --" } else { "harness" };
    words.into_iter().fold(start.into(), |line, word| format!("{line} {}", quoted(word.as_ref())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_one_word_however_it_is_quoted() {
        let line = r#"C:\bin\g++ "-I\\host\my lib" 'a\b c' -DX=\"y\""#;
        let words = [r"C:\bin\g++", r"-I\\host\my lib", r"a\b c", "-DX=\"y\""];
        assert_eq!(split_keeping_backslashes(line).unwrap(), words);
    }

    #[test]
    fn what_is_quoted_is_read_back() {
        for word in ["a.cpp", "my work/ü.py", r"a\b", "say \"hi\"", ""] {
            assert_eq!(split(&quoted(word)).unwrap(), [word]);
        }
    }
}
