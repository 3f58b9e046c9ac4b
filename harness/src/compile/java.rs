//! Java wants a file named after its public class, and to be told which class has `main`.

use std::path::Path;

use super::Result;
use super::command::{Placeholders, utf8};
use crate::text;

#[derive(Debug, Default, PartialEq)]
struct Classes {
    public: Option<String>,
    /// With its package and the classes around it, as `java` takes it.
    main: Option<String>,
}

/// Copies `source` into `build` under a name that `javac` accepts, and returns the class to run.
pub fn place_source(source: &Path, build: &Path, values: &mut Placeholders) -> Result<String> {
    let mut code = Vec::new();
    std::io::Read::read_to_end(&mut text::decoded(fs_err::File::open(source)?), &mut code)?;
    let Classes { public, main } = classes(&String::from_utf8_lossy(&code));
    let name = public.unwrap_or("Main".into());
    let copy = build.join(format!("{name}.java"));
    fs_err::write(&copy, code)?;
    values.set("class-source", utf8(&copy)?);
    Ok(main.unwrap_or(name))
}

/// Words and punctuation, without comments or literals.
fn tokens(mut code: &str) -> Vec<&str> {
    let in_word = |symbol: char| symbol.is_alphanumeric() || "_$.".contains(symbol);
    let skipped = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        if let Some((open, close)) = skipped.iter().find(|(open, _)| code.starts_with(open)) {
            let mut rest = code[open.len()..].chars();
            while !rest.as_str().starts_with(close)
                && let Some(symbol) = rest.next()
            {
                if symbol == '\\' && first != '/' {
                    rest.next();
                }
            }
            code = rest.as_str().strip_prefix(close).unwrap_or_default();
            continue;
        }
        let length =
            code.find(|symbol| !in_word(symbol)).unwrap_or(code.len()).max(first.len_utf8());
        tokens.extend((!first.is_whitespace()).then_some(&code[..length]));
        code = &code[length..];
    }
    tokens
}

fn classes(code: &str) -> Classes {
    let mut found = Classes::default();
    // For each open brace, the class that it begins.
    let mut nesting: Vec<Option<&str>> = Vec::new();
    let (mut package, mut declared, mut is_public) = (String::new(), None, false);
    for pair in tokens(code).windows(2) {
        match *pair {
            ["package", name] => package = format!("{name}."),
            ["public", _] if nesting.is_empty() => is_public = true,
            ["class" | "interface" | "enum" | "record", name]
                if name.starts_with(char::is_alphabetic) =>
            {
                declared = Some(name);
                if std::mem::take(&mut is_public) {
                    found.public = Some(name.into());
                }
            }
            ["{", _] => nesting.push(declared.take()),
            ["}", _] => drop(nesting.pop()),
            ["void", "main"] => {
                let class = nesting.iter().flatten().copied().collect::<Vec<_>>().join("$");
                let preferred = found.main.is_none() || found.public.as_ref() == Some(&class);
                if preferred && !class.is_empty() {
                    found.main = Some(format!("{package}{class}"));
                }
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_classes_past_comments_literals_and_helpers() {
        let code = r#"package a.b; // public class Wrong {
            class Helper { char c = '{'; String s = "\" class X {"; }
            public final class Task { static class Edge {} /* } */ public static void main(String[] a) {} }"#;
        assert_eq!(
            classes(code),
            Classes { public: Some("Task".into()), main: Some("a.b.Task".into()) }
        );
        let plain = "class Solver { public static void main(String[] a) {} }";
        assert_eq!(classes(plain), Classes { public: None, main: Some("Solver".into()) });
    }
}
