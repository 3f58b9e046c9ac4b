//! Splits a line of a description into tokens, however a statement prints its signs and numbers.

/// The longer of two that start alike comes first.
const SPELLINGS: &[(&str, &str)] = &[
    ("<=", "<= ≤ ≦ ⩽ \\leqslant \\leqq \\leq \\le"),
    (">=", ">= ≥ ≧ ⩾ \\geqslant \\geqq \\geq \\ge"),
    ("!=", "!= ≠ \\neq \\ne"),
    ("<", "\\lt"),
    (">", "\\gt"),
    ("=", "=="),
    ("^", "**"),
    ("*", "× · ⋅ ∗ \\times \\cdot"),
    ("-", "− –"),
    ("(", "{"),
    (")", "}"),
    ("..", ".."),
    ("sum", "Σ ∑ \\sum"),
    ("min", "\\min"),
    ("max", "\\max"),
    ("", "$ \\, \u{200b}"),
];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

pub struct Tokens {
    /// The next is last.
    rest: Vec<String>,
    /// Those of the names that have been taken, as `ij` for `a_{i,j}`.
    pub subscripts: Vec<String>,
}

impl Tokens {
    pub fn of(mut line: &str) -> Tokens {
        let mut tokens = Vec::new();
        while let Some(first) = line.chars().next() {
            let spelled = SPELLINGS.iter().find_map(|(plain, spellings)| {
                Some((
                    *plain,
                    spellings.split(' ').find_map(|spelling| line.strip_prefix(spelling))?,
                ))
            });
            let run = |belongs: &dyn Fn(char) -> bool| {
                line.split_at(line.find(|symbol| !belongs(symbol)).unwrap_or(line.len()))
            };
            let (token, rest): (String, &str) = match spelled {
                Some((plain, rest)) => (plain.into(), rest),
                None if first.is_ascii_digit() => number(line),
                None if SUPERSCRIPTS.contains(first) => {
                    let (power, rest) = run(&|symbol| SUPERSCRIPTS.contains(symbol));
                    let digits = power
                        .chars()
                        .flat_map(|symbol| SUPERSCRIPTS.chars().position(|it| it == symbol));
                    tokens.push("^".into());
                    (digits.map(|digit| digit.to_string()).collect(), rest)
                }
                None if first.is_alphabetic() => {
                    let (name, rest) = run(&|symbol| {
                        symbol.is_alphabetic() || symbol.is_ascii_digit() || symbol == '_'
                    });
                    (name.into(), rest)
                }
                None if first == '"' => {
                    let (literal, rest) =
                        line.split_at(line[1..].find('"').map_or(line.len(), |end| end + 2));
                    (literal.into(), rest)
                }
                None => (first.into(), &line[first.len_utf8()..]),
            };
            tokens.extend((!token.trim().is_empty()).then_some(token));
            line = rest;
        }
        tokens.reverse();
        Tokens { rest: tokens, subscripts: Vec::new() }
    }

    /// Empty at the end.
    pub fn peek(&self) -> &str {
        self.ahead(0)
    }

    pub fn ahead(&self, skipped: usize) -> &str {
        self.rest.iter().rev().nth(skipped).map_or("", String::as_str)
    }

    pub fn take(&mut self) -> String {
        self.rest.pop().unwrap_or_default()
    }

    pub fn skip(&mut self, wanted: &str) -> bool {
        self.rest.pop_if(|next| next.eq_ignore_ascii_case(wanted)).is_some()
    }

    /// An empty token is the end of the line.
    pub fn expect(&mut self, wanted: &str) -> Result<(), String> {
        if self.skip(wanted) || self.peek() == wanted {
            return Ok(());
        }
        Err(self.unexpected(&shown(wanted)))
    }

    pub fn unexpected(&self, wanted: &str) -> String {
        format!("expected {wanted}, and found {}", shown(self.peek()))
    }

    pub fn is_at_a_name(&self) -> bool {
        self.peek().starts_with(char::is_alphabetic)
    }
}

fn shown(token: &str) -> String {
    if token.is_empty() { "the end of the line".into() } else { format!("`{token}`") }
}

/// Without the marks between its thousands.
fn number(text: &str) -> (String, &str) {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (start, mut rest) = text.split_at(digits(text));
    let mut number = start.to_owned();
    let mut go_on = |marks: &[&str], is_thousands: bool| {
        let is_next =
            |after: &&str| if is_thousands { digits(after) == 3 } else { digits(after) > 0 };
        let Some(after) = marks.iter().filter_map(|mark| rest.strip_prefix(mark)).find(is_next)
        else {
            return false;
        };
        let end = rest.len() - after.len() + digits(after);
        number += if is_thousands { &after[..3] } else { &rest[..end] };
        rest = &rest[end..];
        true
    };
    while go_on(&[",", "_", "'", " ", "\u{2009}", "\u{202f}", "\u{a0}", "\\,", "{,}"], true) {}
    go_on(&["."], false);
    go_on(&["e", "E", "e-", "E-", "e+", "E+"], false);
    (number, rest)
}
