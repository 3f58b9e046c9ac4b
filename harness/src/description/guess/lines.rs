//! The shape that some lines have in common, and what it costs to believe in it.
//!
//! A cost is roughly how many bits it takes to say the shape, so the likelier is the cheaper.

use std::collections::BTreeMap;

use crate::description::numbers;

/// The first use of a number as a length explains why it is there, and so earns this.
const EXPLAINS: f64 = 1.0;
const EXPLAINS_A_LONE_NUMBER: f64 = 2.5;
const MOST_FORMS: usize = 8;

pub type Token<'a> = &'a [u8];

/// A line, with the values of the numbers that are known where it stands.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub tokens: &'a [Token<'a>],
    pub known: &'a [Option<i64>],
}

/// About a number that is known. The numbers are told apart by their order.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub is_used: bool,
    pub is_alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Fixed(usize),
    /// A slot times the first number, plus the second.
    Scaled(usize, i64, i64),
    Product(usize, usize),
    PowerOfTwo(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Integer,
    Decimal,
    Word(Option<Length>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tail {
    Nothing,
    /// With no length, it takes the rest of the line.
    Array(Option<Length>, Column),
    Text,
    Forms(Vec<(String, Line)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// Each makes a slot.
    pub columns: Vec<Column>,
    pub tail: Tail,
}

pub fn number(token: Token) -> Option<i64> {
    numbers::integer(token)?.try_into().ok()
}

impl Length {
    pub fn value(self, known: &[Option<i64>]) -> Option<usize> {
        let slot = |slot: usize| known.get(slot).copied().flatten();
        let value = match self {
            Length::Fixed(length) => return Some(length),
            Length::Scaled(of, times, plus) => slot(of)?.checked_mul(times)?.checked_add(plus)?,
            Length::Product(one, other) => slot(one)?.checked_mul(slot(other)?)?,
            Length::PowerOfTwo(of) => 2i64.checked_pow(slot(of)?.try_into().ok()?)?,
        };
        value.try_into().ok()
    }

    pub fn slots(self) -> Vec<usize> {
        match self {
            Length::Fixed(_) => Vec::new(),
            Length::Scaled(of, ..) | Length::PowerOfTwo(of) => vec![of],
            Length::Product(one, other) => vec![one, other],
        }
    }

    /// Those that the slots can make, each with its cost.
    pub fn all(slots: &[Slot]) -> Vec<(Length, f64)> {
        let mut all = Vec::new();
        for (of, slot) in slots.iter().enumerate() {
            let gain = |slot: &Slot| {
                if slot.is_used {
                    0.0
                } else if slot.is_alone {
                    EXPLAINS_A_LONE_NUMBER
                } else {
                    EXPLAINS
                }
            };
            // Lengths are usually given in the order in which they are needed.
            let skipped = slots[..of].iter().filter(|other| !other.is_used).count();
            let base = 0.1 * skipped as f64 - gain(slot);
            let forms = [
                (1, 0, 0.0),
                (1, -1, 2.0),
                (1, 1, 3.5),
                (2, 0, 3.0),
                (2, -1, 5.0),
                (2, 1, 5.5),
                (3, 0, 5.5),
                (1, -2, 5.5),
            ];
            all.extend(
                forms.map(|(times, plus, cost)| (Length::Scaled(of, times, plus), base + cost)),
            );
            all.extend(
                (0..of).map(|other| (Length::Product(other, of), base + 5.0 - gain(&slots[other]))),
            );
            all.push((Length::PowerOfTwo(of), base + 5.5));
        }
        all
    }
}

impl Line {
    /// Adds its slots, and marks those that it uses.
    pub fn extend(&self, slots: &mut Vec<Slot>) {
        let is_alone = self.columns.len() == 1 && self.tail == Tail::Nothing;
        slots.extend(self.columns.iter().map(|_| Slot { is_used: false, is_alone }));
        self.lengths().flat_map(Length::slots).for_each(|slot| slots[slot].is_used = true);
    }

    pub fn lengths(&self) -> impl Iterator<Item = Length> {
        let (length, item) = if let Tail::Array(length, item) = self.tail {
            (length, Some(item))
        } else {
            (None, None)
        };
        let of_words = self
            .columns
            .iter()
            .copied()
            .chain(item)
            .filter_map(|column| if let Column::Word(length) = column { length } else { None });
        of_words.chain(length)
    }

    pub fn values(&self, tokens: &[Token]) -> impl Iterator<Item = Option<i64>> {
        self.columns
            .iter()
            .zip(tokens)
            .map(|(column, token)| number(token).filter(|_| *column == Column::Integer))
    }
}

/// `values` are each token with what is known at it.
fn column<'a>(
    values: impl Iterator<Item = (Token<'a>, &'a [Option<i64>])> + Clone,
    slots: &[Slot],
) -> (Column, f64) {
    let tokens = values.clone().map(|(token, _)| token);
    let count = tokens.clone().count();
    let is_digits = |token: Token| token.iter().all(u8::is_ascii_digit);
    let is_number = |token: Token| {
        numbers::decimal(token).is_some() && token.iter().all(|byte| !byte.is_ascii_alphabetic())
    };
    let is_code =
        |token: Token| is_digits(token) && numbers::integer(token).is_none_or(|_| token.len() > 19);
    let (numeric, codes) = (
        tokens.clone().filter(|token| is_number(token)).count(),
        tokens.clone().filter(|token| is_code(token)).count(),
    );

    let fits = |length: Length| {
        values.clone().all(|(token, known)| length.value(known) == Some(token.len()))
    };
    let lengths =
        Length::all(slots).into_iter().filter(|&(length, cost)| cost < 3.0 && fits(length));
    let length = lengths.min_by(|a, b| a.1.total_cmp(&b.1));
    let longest = tokens.clone().map(<[u8]>::len).max().unwrap_or(0);
    let is_round = |token: Token| token[1..].iter().all(|&digit| digit == b'0');
    let has_few_digits =
        tokens.clone().all(|token| token.iter().all(|digit| (b'0'..=b'2').contains(digit)))
            && !tokens.clone().all(is_round);
    let is_strings_of_digits = codes > 0
        || (tokens.clone().all(is_digits)
            && ((length.is_some() && (longest >= 4 || (longest == 3 && count > 1)))
                || (has_few_digits && longest >= 5)));
    if numeric == count && !is_strings_of_digits {
        let has_fractions = tokens.clone().any(|token| numbers::integer(token).is_none());
        return (if has_fractions { Column::Decimal } else { Column::Integer }, 0.0);
    }
    let is_mixed =
        numeric > 0 && numeric < count && !tokens.clone().all(|token| token.len() == longest);
    let mixing = if is_mixed { 5.0 } else { 0.0 };
    // One word has some number's length by chance too often.
    let is_evident = |&(length, cost): &(Length, f64)| {
        longest > 1
            && (cost < -EXPLAINS
                || (count > 1 && matches!(length, Length::Scaled(_, 1, 0)))
                || (count > 2 && longest > 2))
    };
    match length.filter(is_evident) {
        Some((length, cost)) => (Column::Word(Some(length)), mixing + cost.min(0.0) - 0.5),
        None => (Column::Word(None), mixing),
    }
}

fn columns(examples: &[Example], count: usize, slots: &[Slot]) -> (Vec<Column>, f64) {
    let each = (0..count).map(|at| {
        column(examples.iter().map(move |example| (example.tokens[at], example.known)), slots)
    });
    let (columns, costs): (Vec<_>, Vec<_>) = each.unzip();
    (columns, costs.iter().sum::<f64>() + count as f64 + 0.5 * count.saturating_sub(4) as f64)
}

/// The shapes that fit all of some lines, the cheapest first. There are none only if there are no lines.
pub fn shapes(examples: &[Example], slots: &[Slot], is_repeated: bool) -> Vec<(Line, f64)> {
    let widths = examples.iter().map(|example| example.tokens.len());
    let (Some(least), Some(most)) = (widths.clone().min(), widths.max()) else { return Vec::new() };
    let mut shapes = Vec::new();
    if least == most && most <= 12 {
        let (columns, cost) = columns(examples, most, slots);
        shapes.push((Line { columns, tail: Tail::Nothing }, cost));
    }
    for leading in 0..=least.min(3) {
        shapes.extend(array(examples, leading, slots, is_repeated));
    }
    let is_numeric =
        |example: &&Example| example.tokens.iter().all(|token| numbers::decimal(token).is_some());
    let numeric = examples.iter().filter(is_numeric).count();
    shapes
        .push((Line { columns: Vec::new(), tail: Tail::Text }, 4.5 + 4.0 * numeric.min(6) as f64));
    shapes.extend(is_repeated.then(|| forms(examples, slots)).flatten());
    shapes.iter_mut().for_each(|(_, cost)| *cost += 1.0);
    shapes.sort_by(|a, b| a.1.total_cmp(&b.1));
    shapes
}

/// An array after so many single values.
fn array(
    examples: &[Example],
    leading: usize,
    slots: &[Slot],
    is_repeated: bool,
) -> Option<(Line, f64)> {
    let (columns, start) = columns(examples, leading, slots);
    let items = examples.iter().flat_map(|example| {
        example.tokens[leading..].iter().take(64).map(|token| (*token, example.known))
    });
    items.clone().next()?;
    let (item, of_items) = column(items, slots);
    let mut line = Line { columns, tail: Tail::Nothing };
    let known = Vec::from_iter(examples.iter().map(|example| {
        Vec::from_iter(example.known.iter().copied().chain(line.values(example.tokens)))
    }));
    let all_slots = [slots, &vec![Slot::default(); leading]].concat();
    let width = |example: &Example| example.tokens.len() - leading;
    let fixed = Some(width(&examples[0]))
        .filter(|&first| examples.iter().all(|example| width(example) == first));

    let fits = |length: Length| {
        examples
            .iter()
            .zip(&known)
            .all(|(example, known)| length.value(known) == Some(width(example)))
    };
    let doubt = |length: Length| {
        let is_own = length.slots().iter().any(|&slot| slot >= slots.len());
        // Pairs and triples are far more usual than a matrix that happens to be so narrow.
        let is_narrow =
            fixed.is_some_and(|width| width + leading <= 4) && (is_repeated || leading > 0);
        let of_narrowness =
            if is_narrow { if fixed <= Some(2) || is_own { 2.0 } else { 1.5 } } else { 0.0 };
        of_narrowness
            + if is_own && slots.is_empty() {
                2.0
            } else if is_own {
                0.5
            } else if leading > 0 {
                1.0
            } else {
                0.0
            }
    };
    let counted = Length::all(&all_slots)
        .into_iter()
        .filter(|&(length, _)| fits(length))
        .map(|(length, cost)| (Some(length), 1.5 + cost + doubt(length)));
    let constant =
        fixed.filter(|_| examples.len() > 1).map(|width| (Some(Length::Fixed(width)), 6.0));
    let open = (None, 6.5 + 0.7 * examples.len().min(8) as f64);
    let (length, cost) =
        counted.chain(constant).chain([open]).min_by(|a, b| a.1.total_cmp(&b.1))?;
    line.tail = Tail::Array(length, item);
    Some((line, start + of_items + cost))
}

/// Lines whose first word says what follows.
fn forms(examples: &[Example], slots: &[Slot]) -> Option<(Line, f64)> {
    let mut by_word = BTreeMap::<Token, Vec<Example>>::new();
    for example in examples {
        let word = *example.tokens.first()?;
        if number(word).is_some_and(|number| !(0..10).contains(&number))
            || !word.iter().all(u8::is_ascii_graphic)
            || word.contains(&b'"')
            || word[0] == b'#'
        {
            return None;
        }
        by_word.entry(word).or_default().push(Example { tokens: &example.tokens[1..], ..*example });
    }
    if !(2..=MOST_FORMS).contains(&by_word.len())
        || by_word.len() == examples.len() && examples.len() > 3
    {
        return None;
    }
    let (mut forms, mut total) = (Vec::new(), 1.0);
    for (word, rests) in by_word {
        let (line, cost) = shapes(&rests, slots, false).into_iter().next()?;
        total += 0.8 * cost;
        forms.push((String::from_utf8_lossy(word).into_owned(), line));
    }
    forms
        .iter()
        .any(|(_, line)| *line != forms[0].1)
        .then_some((Line { columns: Vec::new(), tail: Tail::Forms(forms) }, total))
}
