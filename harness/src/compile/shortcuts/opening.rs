//! The opening lines of a C++ source: all that comes before the end of its library headers.

/// Those that do the same when they are read twice.
const PRAGMAS: [&str; 5] = ["GCC optimize", "GCC target", "GCC diagnostic", "comment", "warning"];

/// With no comments or blank lines, so that sources with other headings share a header.
pub fn opening_lines(code: &str) -> String {
    let (mut lines, mut end) = (String::new(), 0);
    let (mut depth, mut has_included) = (0, false);
    let mut rest = code;
    while let Some(line) = next_line(&mut rest) {
        let directive = line.strip_prefix('#').map_or("", str::trim_start);
        let argument = directive.trim_start_matches(char::is_alphabetic);
        match (&directive[..directive.len() - argument.len()], argument.trim_start()) {
            ("include", name) if name.starts_with('<') || name.starts_with("\"bits/stdc++.h\"") => {
                has_included = true
            }
            ("if" | "ifdef" | "ifndef", _) => depth += 1,
            ("endif", _) if depth > 0 => depth -= 1,
            ("define" | "undef" | "else" | "elif", _) => {}
            ("pragma", text) if PRAGMAS.iter().any(|known| text.starts_with(known)) => {}
            _ if line == "using namespace std;" => {}
            _ => break,
        }
        lines += line;
        lines += "\n";
        if depth == 0 && std::mem::take(&mut has_included) {
            end = lines.len();
        }
    }
    lines.truncate(end);
    lines
}

/// Passes over comments. `None` also for a line that may go on in the next.
fn next_line<'a>(rest: &mut &'a str) -> Option<&'a str> {
    loop {
        *rest = rest.trim_start();
        if let Some(comment) = rest.strip_prefix("/*") {
            *rest = comment.split_once("*/")?.1;
            continue;
        }
        let (line, after) = rest.split_once('\n')?;
        let line = line.trim_end();
        *rest = after;
        if line.ends_with('\\') || line.contains("R\"") {
            return None;
        }
        if !line.starts_with("//") {
            return Some(line).filter(|line| line.rfind("/*") <= line.rfind("*/"));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn it_ends_with_the_last_library_header_that_is_safe_to_take() {
        for (opening, rest) in [
            (
                "#pragma GCC target(\"avx2\")\n#define X\n# include<a>\n",
                "#define int long\nint main() {}\n#include <b>\n",
            ),
            (
                "#ifdef LOCAL\n#include <a>\n#else\n#include <b>\n#endif\n",
                "#ifdef X\n#include <c>\n#include \"d\"\n#endif\n",
            ),
            (
                "#include \"bits/stdc++.h\"\nusing namespace std;\n#include <b>\n",
                "#include \"own.h\"\n#include <c>\n",
            ),
            ("#include <a>\n", "#pragma pack(push, 1)\n#include <b>\n"),
            ("#include <a>\n", "#define X /* on\n#include <b>\n*/\n"),
            ("#include <a>\n", "// on \\\n#include <b>\n"),
            ("", "int x;\n#include <a>\n"),
        ] {
            assert_eq!(opening_lines(&format!("{opening}{rest}")), opening);
        }
        assert_eq!(
            opening_lines("/**\n * By me\n */\r\n// today\r\n\r\n  #include <a>\r\n"),
            "#include <a>\n"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_opening_is_its_own_opening(code in "(#include <a>|#if|#endif|#define é|/\\*|\\*/|//|\\\\|x|\n|\n|\n){0,20}") {
            let opening = opening_lines(&code);
            prop_assert_eq!(opening_lines(&opening), opening);
        }
    }
}
