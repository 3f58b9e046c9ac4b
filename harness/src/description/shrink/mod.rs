//! Makes a failing input small by editing its structure. An edit need only be roughly right: the
//! result is mended to fit the lengths and bounds that it changed, and offered only if it is valid.

mod mend;
mod relabel;
mod removals;
mod simplifications;

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use self::mend::Gap;
use super::model::{Count, Item, Until};
use super::tree::{Node, Row};
use super::{Description, put};

/// Returns where it took something out, if it did.
type Edit<'a> = Box<dyn Fn(&mut Row) -> Option<Gap> + Send + Sync + 'a>;

/// The edits that work on one of so many equal parts of something.
#[derive(Default)]
struct Edits<'a> {
    list: Vec<Edit<'a>>,
    /// Whether more parts would give others.
    has_finer: bool,
}

pub struct Candidate {
    pub text: Vec<u8>,
    row: Row,
    /// Which edit made it.
    step: usize,
}

impl Edits<'_> {
    /// The last first: what comes late matters least.
    fn parts_of(
        &mut self,
        length: usize,
        parts: usize,
    ) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        self.has_finer |= length > parts;
        let (parts, end) = (parts.min(length), move |part: usize| {
            (part as u128 * length as u128 / parts.min(length) as u128) as usize
        });
        (0..parts).rev().map(move |part| end(part)..end(part + 1))
    }
}

impl Description {
    /// Offers valid inputs, each once and each smaller than the last that `first_failing` took.
    /// There are none if `input` is itself not valid.
    pub fn shrink(
        &self,
        input: &[u8],
        is_over: impl Fn() -> bool + Sync,
        mut first_failing: impl FnMut(&mut (dyn Iterator<Item = Candidate> + Send)) -> Option<Candidate>,
    ) {
        let Some(row) = self.read(input) else { return };
        let (mut best, mut tried) =
            (Candidate { text: input.into(), row, step: 0 }, HashSet::new());
        // Returns whether the input became smaller.
        let mut exhaust = |edits_of: for<'a> fn(&'a Description, &Row, usize) -> Edits<'a>| {
            let (mut parts, mut from, mut progressed) = (1, 0, false);
            while !is_over() {
                let Edits { list, has_finer } = edits_of(self, &best.row, parts);
                let steps = list.iter().enumerate().skip(from).take_while(|_| !is_over());
                let mut candidates = steps.filter_map(|(step, edit)| {
                    let (mut row, mut text) = (best.row.clone(), Vec::new());
                    let gap = edit(&mut row);
                    mend::mend(self, &mut row, gap);
                    self.write(&self.items, &row, &mut text);
                    let is_new = (text.len(), &text) < (best.text.len(), &best.text)
                        && tried.insert(xxh3_64(&text));
                    (is_new && self.objection_to(&text).is_none()).then_some(Candidate {
                        text,
                        row,
                        step,
                    })
                });
                match first_failing(&mut candidates) {
                    Some(smaller) => (from, best, progressed) = (smaller.step, smaller, true),
                    None if has_finer => (parts, from) = (2 * parts, 0),
                    None => break,
                }
            }
            progressed
        };
        // Making numbers smaller is slow work, so it waits until nothing can be removed.
        while exhaust(removals::edits) || exhaust(simplifications::edits) {}
    }

    fn write(&self, items: &[Item], row: &Row, text: &mut Vec<u8>) {
        let mut nodes = row.iter();
        for item in items {
            let node = if matches!(item, Item::Literal(_) | Item::EndOfLine) {
                None
            } else {
                nodes.next()
            };
            match (item, node) {
                (Item::Literal(word), _) => put(text, word.as_bytes()),
                (_, None) => text.push(b'\n'),
                (_, Some(Node::Integer(_, value))) => {
                    put(text, itoa::Buffer::new().format(*value).as_bytes())
                }
                (_, Some(Node::Written(_, token))) => put(text, token),
                (Item::OneOf(forms), Some(Node::Form(form, inner))) => {
                    self.write(&forms[*form], inner, text)
                }
                (_, Some(Node::Form(..))) => {}
                (_, Some(Node::Rows(id, rows))) => {
                    rows.iter().for_each(|row| self.write(&self.loops[*id].body, row, text));
                    if let Count::Open(_, Until::Line(words)) = &self.loops[*id].count {
                        text.extend(words.join(" ").bytes().chain(*b"\n"));
                    }
                }
            }
        }
    }
}
