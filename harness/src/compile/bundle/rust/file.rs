//! A Rust file as a flat list of tokens, with the places of its items. Bundling changes few tokens,
//! so the rest stays as it was written.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};
use proc_macro2::{Span, TokenStream, TokenTree};

use crate::text;

/// Of `include!` within `include!`.
const DEEPEST: usize = 32;

#[derive(Default)]
pub struct File {
    pub code: String,
    tokens: Vec<Token>,
    pub doc_comments: Vec<Range<usize>>,
}

struct Token {
    bytes: Range<usize>,
    /// The index of the next token that is not inside this one's brackets.
    next: usize,
}

/// Its parts, by the indices of their tokens.
#[derive(Clone)]
pub struct Item {
    pub tokens: Range<usize>,
    /// Each from its `#`.
    pub attributes: Vec<Range<usize>>,
    pub is_public: bool,
    /// Such as `mod`, `use` or `fn`.
    pub keyword: usize,
}

impl File {
    /// With the files that it includes written in.
    pub fn read(path: &Path) -> Result<File> {
        File::read_at(path, 0)
    }

    fn read_at(path: &Path, depth: usize) -> Result<File> {
        let file = File::parse(text::read(path)?, path)?;
        let mut code = None;
        for at in (0..file.tokens.len()).rev().filter(|_| depth < DEEPEST) {
            let [name @ ("include" | "include_str"), "!", _, literal, _, after] = file.words(at)
            else {
                continue;
            };
            // One under a `cfg` need not be there.
            let included = path.with_file_name(literal.trim_matches('"'));
            if !included.is_file() {
                continue;
            }
            let (new, length) = match name {
                "include_str" => (format!("{:?}", fs_err::read_to_string(&included)?), 5),
                _ if after == ";" && ["", ";", "}", "{", "]"].contains(&file.before(at, 1)) => {
                    (File::read_at(&included, depth + 1)?.code + "\n", 6)
                }
                _ => (format!("({}\n)", File::read_at(&included, depth + 1)?.code), 5),
            };
            code.get_or_insert_with(|| file.code.clone())
                .replace_range(file.bytes(at..at + length), &new);
        }
        code.map_or(Ok(file), |code| File::parse(code, path))
    }

    fn parse(code: String, path: &Path) -> Result<File> {
        let stream =
            code.parse().map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
        let mut file = File { code, ..File::default() };
        file.flatten(stream);
        Ok(file)
    }

    fn flatten(&mut self, stream: TokenStream) {
        for tree in stream {
            let bytes = tree.span().byte_range();
            // The lexer turns a doc comment into the tokens of an attribute.
            if self.code[bytes.clone()].starts_with("//")
                || self.code[bytes.clone()].starts_with("/*")
            {
                self.doc_comments.push(bytes);
            } else if let TokenTree::Group(group) = tree {
                let open = self.push(group.span_open());
                self.flatten(group.stream());
                self.tokens[open].next = self.push(group.span_close()) + 1;
            } else if let Some(last) = self.tokens.last_mut()
                && self.code[last.bytes.start..bytes.end] == *"::"
            {
                last.bytes.end = bytes.end;
            } else {
                self.push(tree.span());
            }
        }
    }

    fn push(&mut self, span: Span) -> usize {
        self.tokens.push(Token { bytes: span.byte_range(), next: self.tokens.len() + 1 });
        self.tokens.len() - 1
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// Empty past the end.
    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &self.code[token.bytes.clone()])
    }

    pub fn words<const COUNT: usize>(&self, from: usize) -> [&str; COUNT] {
        std::array::from_fn(|ahead| self.word(from + ahead))
    }

    pub fn before(&self, at: usize, back: usize) -> &str {
        at.checked_sub(back).map_or("", |at| self.word(at))
    }

    pub fn is_name(&self, at: usize) -> bool {
        let word = self.word(at);
        word.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !word.contains(['"', '\''])
    }

    /// Whether this is the name of a macro that is called with no path.
    pub fn is_bare_call(&self, at: usize) -> bool {
        matches!(self.words(at + 1), ["!", "(" | "[" | "{"])
            && !["::", "$"].contains(&self.before(at, 1))
    }

    pub fn next(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(at + 1, |token| token.next)
    }

    /// The tokens within the brackets that open at `at`.
    pub fn inside(&self, at: usize) -> Range<usize> {
        at + 1..self.next(at) - 1
    }

    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].bytes.start..self.tokens[tokens.end - 1].bytes.end
    }

    pub fn text(&self, tokens: Range<usize>) -> &str {
        if tokens.is_empty() { "" } else { &self.code[self.bytes(tokens)] }
    }

    /// An inner attribute counts as one, whose keyword is `#`.
    pub fn items(&self, within: Range<usize>) -> Vec<Item> {
        let (mut items, mut at) = (Vec::new(), within.start);
        while at < within.end {
            let (start, mut attributes) = (at, Vec::new());
            while self.words(at) == ["#", "["] {
                attributes.push(at..self.next(at + 1));
                at = self.next(at + 1);
            }
            let is_public = self.word(at) == "pub";
            if is_public {
                at = if self.word(at + 1) == "(" { self.next(at + 1) } else { at + 1 };
            }
            let keyword = at + usize::from(self.word(at) == "unsafe");
            let last: &[&str] = match self.words(keyword) {
                ["#", _] => &["["],
                ["const", "fn" | "unsafe"] => &[";", "{"],
                ["use" | "const" | "static" | "type", _] => &[";"],
                _ => &[";", "{"],
            };
            while at < within.end && !last.contains(&self.word(at)) {
                at = self.next(at);
            }
            at = self.next(at).min(within.end);
            items.push(Item { tokens: start..at, attributes, is_public, keyword });
        }
        items
    }

    /// The item's attribute that starts with these words.
    pub fn attribute(&self, item: &Item, words: &[&str]) -> Option<Range<usize>> {
        let has_them = |attribute: &&Range<usize>| {
            (attribute.start + 2..).zip(words).all(|(at, word)| self.word(at) == *word)
        };
        item.attributes.iter().find(has_them).cloned()
    }
}
