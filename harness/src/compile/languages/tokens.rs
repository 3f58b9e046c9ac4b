//! Splits Java, JavaScript or Go into tokens.

/// Words, single marks, and literals with their opening quote. Comments are left out.
pub fn tokens(mut code: &str) -> Vec<&str> {
    let enclosed =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("`", "`"), ("\"", "\""), ("'", "'")];
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let Some((open, close)) = enclosed.iter().find(|(open, _)| code.starts_with(open)) else {
            let length = code.find(|symbol| !in_word(symbol)).unwrap_or(code.len());
            let (token, rest) = code.split_at(length.max(first.len_utf8()));
            tokens.extend((!first.is_whitespace()).then_some(token));
            code = rest;
            continue;
        };
        // A quote in a regular expression must not swallow the lines after it.
        let ends_with_line = ["\"", "'"].contains(open);
        let mut rest = code[open.len()..].chars();
        while !(rest.as_str().starts_with(close)
            || (ends_with_line && rest.as_str().starts_with('\n')))
            && let Some(symbol) = rest.next()
        {
            if symbol == '\\' && first != '/' {
                rest.next();
            }
        }
        tokens.extend((first != '/').then_some(&code[..code.len() - rest.as_str().len()]));
        code = rest.as_str().strip_prefix(close).unwrap_or(rest.as_str());
    }
    tokens
}

fn in_word(symbol: char) -> bool {
    symbol.is_alphanumeric() || "_$".contains(symbol)
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| in_word(first) && !first.is_numeric())
}

/// The text of a token that is a string.
pub fn literal(token: &str) -> Option<&str> {
    token.strip_prefix(['"', '\'', '`'])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn comments_go_and_literals_stay_whole() {
        let code = "a.b /* c */ \"d \\\" // e\" // f\n/'/;\n'{'";
        assert_eq!(tokens(code), ["a", ".", "b", "\"d \\\" // e", "/", "'/;", "'{"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_splits_into_pieces_of_itself(code in "[aé/*\"'`\\\\\n ]{0,40}") {
            prop_assert!(tokens(&code).iter().all(|token| !token.is_empty() && code.contains(token)));
        }
    }
}
