//! Guesses constraints for a layout: ranges from the values that were seen, and the relations that
//! hold in every input. Where it is in doubt it allows too little, since an input that the statement
//! forbids wastes the user's time.

use std::collections::BTreeSet;

use crate::description::expression::Expression;
use crate::description::model::{Count, FieldId, Kind};
use crate::description::tree::{Node, each_value};
use crate::description::{Description, numbers};

/// A relation is tried first on inputs of this size, where it mostly fails.
const SMALL: usize = 4 << 10;
/// A hunt may go on to this, however small the inputs were.
const LEAST_CEILING: i128 = 100;
const MOST_CHOICES: usize = 6;

#[derive(Default)]
struct Seen {
    count: usize,
    /// Of a word, these are its lengths. Of a decimal, they are rounded away from each other.
    range: Option<(i128, i128)>,
    letters: BTreeSet<u8>,
    /// Up to a few more than [`MOST_CHOICES`].
    words: BTreeSet<Vec<u8>>,
}

struct Guesser<'a> {
    layout: &'a Description,
    inputs: &'a [&'a [u8]],
    seen: Vec<Seen>,
}

pub fn guess(layout: Description, inputs: &[&[u8]]) -> Description {
    let mut seen = Vec::from_iter(layout.fields.iter().map(|_| Seen::default()));
    for row in inputs.iter().filter_map(|input| layout.read(input)) {
        each_value(&row, &mut |id, node| seen[id].add(node, layout.variable_of(id).kind));
    }
    let guesser = Guesser { layout: &layout, inputs, seen };
    let (ranges, relations) = (guesser.ranges(), guesser.relations());
    let with =
        |lines: &[String]| Description::parse(&layout.input, &(lines.join("\n") + "\n")).ok();
    let plain = Vec::from_iter((0..layout.fields.len()).flat_map(|id| guesser.own_range(id)));
    let is_sound = |description: &Description| {
        description.generate(0, 5).is_ok()
            && inputs.iter().all(|input| description.objection_to(input).is_none())
    };
    [[&ranges[..], &relations].concat(), ranges, plain]
        .iter()
        .filter_map(|lines| with(lines))
        .find(is_sound)
        .unwrap_or(layout)
}

impl Seen {
    fn add(&mut self, node: &Node, kind: Kind) {
        let (low, high) = match node {
            Node::Integer(_, value) => (*value, *value),
            Node::Written(_, word) if kind.is_words() => {
                self.letters.extend(word);
                self.words.extend((self.words.len() <= MOST_CHOICES).then(|| word.clone()));
                let length = String::from_utf8_lossy(word).chars().count() as i128;
                (length, length)
            }
            Node::Written(_, token) => {
                let value = numbers::decimal(token).unwrap_or_default();
                (value.floor() as i128, value.ceil() as i128)
            }
            _ => return,
        };
        self.range =
            Some(self.range.map_or((low, high), |range| (range.0.min(low), range.1.max(high))));
        self.count += 1;
    }
}

/// The next power of ten.
fn ceiling(value: i128) -> String {
    match std::iter::successors(Some(LEAST_CEILING), |power| power.checked_mul(10))
        .find(|&power| power >= value)
    {
        Some(power) if power > 10_000 => format!("1e{}", power.ilog10()),
        power => power.unwrap_or(value).to_string(),
    }
}

impl Guesser<'_> {
    fn name(&self, id: FieldId) -> &str {
        &self.layout.variable_of(id).name
    }

    fn holds(&self, constraints: &str) -> bool {
        let Ok(description) = Description::parse(&self.layout.input, constraints) else {
            return false;
        };
        let (small, large): (Vec<&[u8]>, Vec<_>) =
            self.inputs.iter().partition(|input| input.len() <= SMALL);
        small
            .into_iter()
            .chain(large.into_iter().take(1))
            .all(|input| description.objection_to(input).is_none())
    }

    fn first_that_holds(&self, choices: impl IntoIterator<Item = String>) -> Option<String> {
        choices.into_iter().find(|constraints| self.holds(constraints))
    }

    fn is_integer(&self, id: FieldId) -> bool {
        self.layout.variable_of(id).kind == Kind::Integer && self.seen[id].range.is_some()
    }

    fn length_around(&self, id: FieldId) -> Option<&Expression> {
        let count = &self.layout.loops[self.layout.fields[id].within?].count;
        if let Count::Of(length) = count { Some(length) } else { None }
    }

    fn is_repeated_by(&self, id: FieldId, count: FieldId) -> bool {
        self.length_around(id)
            .is_some_and(|length| length.mentions(self.layout.fields[count].variable))
    }

    /// As n - 1 rows are.
    fn is_in_rows_of_a_tree(&self, id: FieldId) -> bool {
        matches!(self.length_around(id), Some(Expression::Binary(..)))
    }

    fn is_alone(&self, id: FieldId) -> bool {
        self.layout
            .fields
            .iter()
            .filter(|peer| peer.within == self.layout.fields[id].within)
            .count()
            == 1
    }

    fn ranges(&self) -> Vec<String> {
        let of_field = |id| {
            self.range_by_another(id).map_or_else(|| self.own_range(id), |(line, _)| vec![line])
        };
        (0..self.layout.fields.len()).flat_map(of_field).collect()
    }

    fn own_range(&self, id: FieldId) -> Vec<String> {
        let (variable, name, seen) = (self.layout.variable_of(id), self.name(id), &self.seen[id]);
        let (low, high) = seen.range.unwrap_or((1, 1));
        match variable.kind {
            // The first field of its loop comes next.
            Kind::Derived => {
                let next = self.layout.fields.get(id + 1).map(|_| self.name(id + 1));
                let line = |name| {
                    self.first_that_holds([1, 0].into_iter().flat_map(|low| {
                        [100, 1_000_000].map(|high| format!("{low} <= count {name} <= {high}"))
                    }))
                };
                next.and_then(line).into_iter().collect()
            }
            Kind::Word | Kind::Text => {
                let is_plain = |word: &Vec<u8>| {
                    word.iter().all(|letter| letter.is_ascii_graphic() && !b",\"".contains(letter))
                };
                let is_sized = self.layout.fields[id].stated.all().next().is_some();
                let are_keywords = seen.words.len() <= MOST_CHOICES
                    && 2 * seen.count > 3 * seen.words.len()
                    && !is_sized
                    && !seen.words.is_empty();
                if are_keywords && variable.kind == Kind::Word && seen.words.iter().all(is_plain) {
                    let words =
                        Vec::from_iter(seen.words.iter().map(|word| String::from_utf8_lossy(word)));
                    return vec![format!("{name} in {}", words.join(" "))];
                }
                let length = match (low, high) {
                    _ if is_sized => None,
                    _ if low == high && seen.count > 2 => Some(format!("|{name}| = {low}")),
                    _ => Some(format!("{} <= |{name}| <= {}", low.min(1), ceiling(high))),
                };
                length
                    .into_iter()
                    .chain(alphabet(&seen.letters).map(|letters| format!("{name} of {letters}")))
                    .collect()
            }
            // Many values, and all of them close.
            _ if !variable.is_size
                && seen.count >= (if high <= 2 { 4 } else { 6 })
                && (1..=2).contains(&high.saturating_sub(low)) =>
            {
                vec![format!("{low} <= {name} <= {high}")]
            }
            _ => {
                let top = ceiling(high.max(low.saturating_neg()));
                let bottom = if low < 0 { format!("-{top}") } else { low.min(1).to_string() };
                let sign = if variable.kind != Kind::Integer
                    && low == 0
                    && self.holds(&format!("0 < {name}"))
                {
                    "<"
                } else {
                    "<="
                };
                vec![format!("{bottom} {sign} {name} <= {top}")]
            }
        }
    }

    /// For a field that seems to point at one of the things that an earlier one counts.
    fn range_by_another(&self, id: FieldId) -> Option<(String, FieldId)> {
        let (field, name, seen) = (&self.layout.fields[id], self.name(id), &self.seen[id]);
        let (low, high) =
            seen.range.filter(|_| self.is_integer(id) && !self.layout.variable_of(id).is_size)?;
        // As the kind of a query is.
        if seen.count >= 4
            && high <= 2
            && low < high
            && !self.is_alone(id)
            && !self.is_in_rows_of_a_tree(id)
            && field.known.len() == field.known_outside + 2
        {
            return None;
        }
        let is_a_count = |&other: &FieldId| {
            let variable = self.layout.fields[other].variable;
            let is_first = other == 0 && field.within.is_some();
            self.is_integer(other)
                && field.known.contains(&variable)
                && (self.layout.variables[variable].is_size || is_first)
        };
        let mut counts = Vec::from_iter((0..id).filter(is_a_count));
        // The number of its own rows bounds it only by chance, if another does as well.
        let is_own_length = |other: FieldId| self.is_repeated_by(id, other);
        counts.sort_by_key(|&other| {
            (is_own_length(other), self.seen[other].range.map(|range| range.1))
        });
        counts.retain(|&other| {
            low >= 0
                && self.seen[other]
                    .range
                    .is_some_and(|range| high <= range.1 && 4 * high >= range.1)
        });
        counts.into_iter().find_map(|other| {
            let count = self.name(other);
            let from_zero = |name| format!("0 <= {name} < {count}");
            let is_from_zero = |peer: FieldId| {
                self.is_integer(peer)
                    && !self.layout.variable_of(peer).is_size
                    && self.layout.fields[peer].within.is_some()
                    && self.seen[peer].range.is_some_and(|range| range.0 == 0)
                    && self.holds(&from_zero(self.name(peer)))
            };
            let mut peers = other + 1..self.layout.fields.len();
            let forms = peers
                .any(is_from_zero)
                .then(|| from_zero(name))
                .into_iter()
                .chain([format!("{} <= {name} <= {count}", low.min(1))]);
            let is_of_a_tree =
                self.is_in_rows_of_a_tree(id) && seen.count >= 4 && self.is_alone(id);
            let parent = (is_own_length(other) && is_of_a_tree)
                .then(|| format!("{} <= {name} <= i", low.min(1)));
            Some((self.first_that_holds(parent.into_iter().chain(forms))?, other))
        })
    }

    fn relations(&self) -> Vec<String> {
        let (fields, mut relations, mut has_graph) = (&self.layout.fields, Vec::new(), false);
        let pointers = Vec::from_iter((0..fields.len()).map(|id| self.range_by_another(id)));
        let mut id = 0;
        while id < fields.len() {
            let (name, seen, next) = (self.name(id), &self.seen[id], id + 1);
            let is_paired = next < fields.len()
                && fields[next].known.ends_with(&[fields[id].variable, fields[next].variable])
                && self.is_integer(id)
                && self.is_integer(next);
            let ends = pointers[id]
                .as_ref()
                .zip(pointers.get(next).and_then(Option::as_ref))
                .filter(|(one, other)| is_paired && one.1 == other.1);
            if let Some(((one, count), (other, _))) = ends {
                let (bounds, other_name) = (format!("{one}\n{other}\n"), self.name(next));
                let signs = if has_graph {
                    &["<="][..]
                } else if seen.count >= 3 {
                    &["<", "<=", "!="][..]
                } else {
                    &["<=", "!="]
                };
                relations.extend(self.first_that_holds(
                    signs.iter().map(|sign| format!("{name} {sign} {other_name}")),
                ));
                let kinds = ["tree", "simple connected", "simple"]
                    .map(|kind| format!("{kind} {name} {other_name}"));
                let is_by_its_size = self.is_repeated_by(id, *count);
                // Pairs after the edges are queries.
                let mut kinds = kinds
                    .into_iter()
                    .skip(usize::from(!is_by_its_size))
                    .filter(|kind| !has_graph || kind.starts_with("tree"));
                let kind = kinds.find(|kind| self.holds(&(bounds.clone() + kind)));
                has_graph |= kind.is_some();
                relations.extend(kind);
                id += 1;
            } else if is_paired
                && !self.layout.variable_of(next).is_size
                && (seen.count >= 4 || fields[id].within.is_none())
            {
                let signs = if fields[id].within.is_some() {
                    &["<", "<="][..]
                } else if self.inputs.len() > 2 {
                    &["<=", ">="][..]
                } else {
                    &[]
                };
                relations.extend(self.first_that_holds(
                    signs.iter().map(|sign| format!("{name} {sign} {}", self.name(next))),
                ));
            }
            if ends.is_none() && fields[id].within.is_some() {
                relations.extend(
                    self.of_a_column(id, pointers[id].as_ref().map(|pointer| pointer.0.as_str())),
                );
            }
            id += 1;
        }
        relations
    }

    fn of_a_column(&self, id: FieldId, range: Option<&str>) -> Vec<String> {
        let (name, seen) = (self.name(id), &self.seen[id]);
        if self.layout.variable_of(id).kind.is_words() {
            let marks = seen.letters.iter().filter(|letter| {
                letter.is_ascii_graphic()
                    && seen.letters.len() <= 8
                    && !letter.is_ascii_lowercase()
                    && !b"#.01,'\"".contains(letter)
            });
            return marks
                .map(|&letter| format!("{name} has one {}", letter as char))
                .filter(|line| self.holds(line))
                .collect();
        }
        // How many values have another before them to be compared with.
        let pairs = seen.count.saturating_sub(self.inputs.len());
        let is_constant = seen.range.is_some_and(|(low, high)| low == high);
        let qualities = [
            ("permutation", if self.is_alone(id) { 2 } else { 5 }),
            ("increasing", 5),
            ("decreasing", 5),
            ("sorted", 6),
            ("non-increasing", 6),
            ("distinct", if range.is_some() { 3 } else { 12 }),
        ];
        let evident = qualities.into_iter().filter(|&(_, least)| {
            pairs >= least && !is_constant && !self.layout.variable_of(id).is_size
        });
        let holds = |line: &String| self.holds(&format!("{}\n{line}", range.unwrap_or_default()));
        evident.map(|(quality, _)| format!("{quality} {name}")).find(holds).into_iter().collect()
    }
}

/// Many letters of a kind stand for all of that kind. `None` if some cannot be written.
fn alphabet(letters: &BTreeSet<u8>) -> Option<String> {
    let mut parts = Vec::new();
    let mut left = letters.clone();
    for (kind, all) in [(b'a'..=b'z', "a-z"), (b'A'..=b'Z', "A-Z"), (b'0'..=b'9', "0-9")] {
        let own = Vec::from_iter(letters.range(kind.clone()).copied());
        let is_the_first_few =
            kind.clone().take(own.len()).eq(own.iter().copied()) && own.len() <= 3;
        if own.len() > 5 || (all == "a-z" && own.len() > 2 && !is_the_first_few) {
            parts.push(all.to_owned());
            left.retain(|letter| !kind.contains(letter));
        }
    }
    let (has_dash, has_space) = (left.remove(&b'-'), left.contains(&b' '));
    let text = parts.concat()
        + &String::from_iter(left.iter().map(|&letter| letter as char))
        + if has_dash { "-" } else { "" };
    let is_writable =
        !text.is_empty() && text.bytes().all(|letter| (b' '..=b'~').contains(&letter));
    is_writable.then(|| {
        if has_space || text.contains([',', '\'', '"', '[', '{']) || ["and", "or"].contains(&&*text)
        {
            format!("\"{text}\"")
        } else {
            text
        }
    })
}
