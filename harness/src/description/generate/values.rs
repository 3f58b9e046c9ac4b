//! Draws one field's value.

use super::random::Random;
use super::style::{Style, Turn, Window};
use super::{Failure, Generator, LARGEST, Outcome};
use crate::description::Description;
use crate::description::expression::{Number, Operator};
use crate::description::model::{Domain, FieldId, Item, Kind, Quality, Relation, Rule};
use crate::description::numbers::{self, is_prime};
use crate::description::properties::joined;
use crate::description::state::{FAR, Range};

/// For one value, before its row is given up.
const MOST_DRAWS: u32 = 24;
/// How many values a field with no upper bound has.
const MADE_UP_SPAN: i128 = 100;

/// Those that a field's words are drawn from. A seed picks some, the same for every field.
pub fn letters(description: &Description, id: FieldId, seed: Option<u64>) -> Vec<u8> {
    let mut letters = match &description.variable_of(id).domain {
        Some((Domain::Letters(letters), _)) => letters.clone(),
        _ => Vec::from_iter(b'a'..=b'z'),
    };
    let is_planted = |letter: &u8| {
        description.qualities_of(id).any(|quality| quality == Quality::HasOne(*letter))
    };
    if !letters.iter().all(|letter| is_planted(letter) || *letter == b' ') {
        letters.retain(|letter| !is_planted(letter));
    }
    if let Some(mut random) = seed.map(Random) {
        if random.one_in(2) {
            random.shuffle(&mut letters);
        }
        // Words of few letters have much in common.
        let most = random.pick(&[2, 2, 3, usize::MAX, usize::MAX]);
        if letters.len() > 4 && !letters.contains(&b' ') {
            letters.truncate(most);
        }
    }
    letters
}

/// The part of `range` in which `holds`, if that is at one end of it.
pub fn bisected(range: Range, mut holds: impl FnMut(i128) -> bool) -> Range {
    let (at_low, at_high) = (holds(range.low), holds(range.high));
    if at_low == at_high {
        return range;
    }
    let (mut low, mut high) = (range.low, range.high);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if holds(middle) == at_low { low = middle } else { high = middle }
    }
    if at_low { Range { high: low, ..range } } else { Range { low: high, ..range } }
}

impl Generator<'_> {
    #[inline]
    pub(super) fn field(&mut self, id: FieldId) -> Outcome {
        let (start, kind) = (self.text.len(), self.description.variable_of(id).kind);
        let field = &self.description.fields[id];
        for draw in 0.. {
            self.keys[field.variable] = if kind.is_words() {
                self.word(id)?
            } else {
                let units = self.number(id)?;
                self.put_number(units, kind.places());
                units
            };
            let Some((fields, seen, place)) = &mut self.slots[id].unique else { break };
            let keys =
                fields.iter().map(|&field| self.keys[self.description.fields[field].variable]);
            if seen.insert(keys.fold(0, joined)) {
                self.retries -= draw;
                break;
            } else if draw == MOST_DRAWS {
                self.retries -= draw;
                return Err(Failure::Stuck(*place));
            }
            self.retries += 1;
            self.text.truncate(start);
        }
        if kind.is_words() && self.description.variable_of(id).is_tracked {
            let length = self.state.values[field.variable].floor() as usize;
            self.slots[id].spans.push(self.text.len() - length..self.text.len());
        }
        self.state.settle(field);
        Ok(())
    }

    /// Does all the rows of a loop at once, if each is one integer that depends on no other. Most of
    /// a large input is such loops.
    pub(super) fn plain_rows(&mut self, body: &[Item], count: usize) -> Option<()> {
        let (&[Item::Field(id)] | &[Item::Field(id), Item::EndOfLine]) = body else { return None };
        let (field, variable) = (&self.description.fields[id], self.description.variable_of(id));
        let is_plain = self.is_plain(&[id])
            && variable.kind == Kind::Integer
            && !variable.is_tracked
            && field.terms.is_empty();
        let range = Some(self.range(id)).filter(|range| {
            is_plain && self.retries == 0 && !range.is_empty() && count <= LARGEST / 42
        })?;
        let range = self.leaning.reach.map_or(range, |reach| range.around_zero(reach));
        let (style, mut previous) = (self.leaning.styles[field.variable], 0);
        for number in 0..count {
            previous = style.draw(&mut self.random, range, Turn { number, count, previous });
            self.put_number(previous, 0);
            self.text.extend((body.len() > 1).then_some(b'\n'));
        }
        self.rows += count;
        Some(())
    }

    #[inline]
    fn put_number(&mut self, units: i128, places: u32) {
        match i64::try_from(units) {
            Ok(small) if places == 0 => self.put(itoa::Buffer::new().format(small).as_bytes()),
            _ => {
                let digits = format!("{:01$}", units.abs(), places as usize + 1);
                let (whole, fraction) = digits.split_at(digits.len() - places as usize);
                let (sign, point) =
                    (if units < 0 { "-" } else { "" }, if places > 0 { "." } else { "" });
                self.put(format!("{sign}{whole}{point}{fraction}").as_bytes());
            }
        }
    }

    /// Sets a number, or the length of a word, and returns it in units of its last place.
    #[inline]
    pub(super) fn number(&mut self, id: FieldId) -> Outcome<i128> {
        let (field, kind) = (&self.description.fields[id], self.description.variable_of(id).kind);
        if let Some((values, outer)) = &self.slots[id].planned {
            let (row, width) = field.within.map_or((0, 0), |within| self.turns[within]);
            let units = values[outer.map_or(0, |outer| self.turns[outer].0 * width) + row];
            self.state.values[field.variable] = kind.number(units);
            let broken = field.stated.all().find(|rule| !rule.holds(&self.state.values));
            return broken.map_or(Ok(units), |rule| Err(Failure::Stuck(rule.place)));
        }
        let mut range = self.range(id);
        let mut obstacle = None;
        for draw in 0..MOST_DRAWS {
            if range.is_empty() {
                break;
            }
            let (number, count) = field.within.map_or((0, 1), |within| self.turns[within]);
            let turn = Turn { number, count, previous: self.slots[id].previous };
            let Some(units) = self.draw(id, range, turn, self.retries + draw / 2) else { continue };
            self.state.values[field.variable] = kind.number(units);
            let mut tests = field.stated.tests.iter().chain(&field.implied.tests);
            let Some(broken) = tests.find(|rule| !rule.holds(&self.state.values)) else {
                self.slots[id].previous = units;
                self.peaks[field.variable] = self.peaks[field.variable].max(units);
                return Ok(units);
            };
            (range, obstacle) = (self.narrowed_by(id, range, broken), Some(broken.place));
        }
        let domain = self.description.variable_of(id).domain.as_ref().filter(|_| !range.is_empty());
        let last_rule = field.rules().map(|rule| rule.place).max();
        Err(Failure::Stuck(
            obstacle.or(domain.map(|domain| domain.1)).or(last_rule).unwrap_or(field.place),
        ))
    }

    fn narrowed_by(&mut self, id: FieldId, range: Range, rule: &Rule) -> Range {
        let is_uneven = [&rule.left, &rule.right].iter().any(|side| side.uses(&[Operator::Modulo]));
        let (variable, kind) =
            (self.description.fields[id].variable, self.description.variable_of(id).kind);
        if rule.relation == Relation::Differs || is_uneven {
            return range;
        }
        bisected(range, |units| {
            self.state.values[variable] = kind.number(units);
            rule.holds(&self.state.values)
        })
    }

    /// What the bounds allow, with any that are missing made up.
    #[inline]
    pub(super) fn range(&mut self, id: FieldId) -> Range {
        let (description, field) = (self.description, &self.description.fields[id]);
        let mut range = self.state.range(description, id);
        for rules in [&field.implied.bounds, &field.stated.tests, &field.implied.tests] {
            if !rules.is_empty() {
                range = self.state.narrowed(description, id, range, rules);
            }
        }
        self.completed(id, range)
    }

    #[inline]
    pub(super) fn completed(&self, id: FieldId, mut range: Range) -> Range {
        let slot = &self.slots[id];
        if slot.lacks_lower {
            range.low = range.low.max(range.high.min(1));
        }
        if self.description.variable_of(id).is_size {
            range.low = range.low.max(0);
        } else if slot.lacks_upper && range.high == FAR {
            let unit = 10i128.pow(self.description.variable_of(id).kind.places());
            range.high = range.nearest(0) + (MADE_UP_SPAN - 1) * unit;
        }
        range
    }

    /// With each miss, it keeps less to its style.
    #[inline]
    pub(super) fn draw(
        &mut self,
        id: FieldId,
        range: Range,
        turn: Turn,
        misses: u32,
    ) -> Option<i128> {
        let variable = self.description.variable_of(id);
        let style = if misses > 1 {
            Style::UNIFORM
        } else {
            self.leaning.styles[self.description.fields[id].variable]
        };
        let units = match (&variable.domain, variable.kind) {
            (Some((Domain::Choices(choices), _)), _) => {
                let all = Range { low: 0, high: choices.len() as i128 - 1 };
                let choice = &choices
                    [style.draw(&mut self.random, all, Turn { previous: -1, ..turn }) as usize];
                return numbers::integer(choice.as_bytes())
                    .filter(|&number| range.contains(number));
            }
            _ if self.slots[id].is_size => self.size(id, range, misses),
            (_, kind) => {
                // Decimals that are whole make the cases that are special.
                let step = if kind.places() > 0 && misses == 0 && style.window != Window::Whole {
                    10i128.pow(kind.places())
                } else {
                    1
                };
                let near = self
                    .leaning
                    .reach
                    .filter(|_| misses < 8)
                    .map(|reach| (reach << misses).saturating_mul(10i128.pow(kind.places())));
                let range = near.map_or(range, |reach| range.around_zero(reach));
                if step == 1 {
                    style.draw(&mut self.random, range, turn)
                } else {
                    let coarse = Range {
                        low: -(-range.low).div_euclid(step),
                        high: range.high.div_euclid(step),
                    };
                    if coarse.is_empty() {
                        self.random.within(range)
                    } else {
                        style.draw(
                            &mut self.random,
                            coarse,
                            Turn { previous: turn.previous / step, ..turn },
                        ) * step
                    }
                }
            }
        };
        if matches!(variable.domain, Some((Domain::Primes, _))) {
            let (above, below) = (units.max(2)..=range.high, (range.low.max(2)..units).rev());
            return above.take(2000).chain(below.take(2000)).find(|&number| is_prime(number));
        }
        Some(units)
    }

    fn size(&mut self, id: FieldId, range: Range, misses: u32) -> i128 {
        if self.leaning.largest.is_some() {
            return self.largest_size(id, range, misses);
        }
        let is_first = self.slots[..id].iter().all(|slot| !slot.is_size)
            || self.description.fields[id].within.is_some();
        // Now and then a later size is well above the others, as the edges of a dense graph are.
        let cap = self.leaning.cap * if !is_first && self.random.one_in(5) { 3 } else { 1 }
            + i128::from(misses);
        let range = Range { high: range.nearest(cap.max(range.low + cap / 2)), ..range };
        if self.random.one_in(3) { range.high } else { self.random.within(range) }
    }

    /// Returns its key.
    fn word(&mut self, id: FieldId) -> Outcome<i128> {
        let (field, variable) = (&self.description.fields[id], self.description.variable_of(id));
        let style =
            if self.retries > 1 { Style::UNIFORM } else { self.leaning.styles[field.variable] };
        let mut word = Vec::new();
        if let Some((Domain::Choices(choices), _)) = &variable.domain {
            word.extend(choices[self.random.below(choices.len())].bytes());
            self.state.values[field.variable] = Number::Whole(word.len() as i128);
            if let Some(broken) = field.stated.all().find(|rule| !rule.holds(&self.state.values)) {
                return Err(Failure::Stuck(broken.place));
            }
        } else {
            let count = usize::try_from(self.number(id)?)
                .ok()
                .filter(|&length| length <= LARGEST - self.text.len().min(LARGEST));
            let (count, letters) =
                (count.ok_or(Failure::TooLarge(field.place))?, &self.slots[id].letters);
            let (all, mut previous) = (Range { low: 0, high: letters.len() as i128 - 1 }, 0);
            word.extend((0..count).map(|number| {
                previous = style.draw(&mut self.random, all, Turn { number, count, previous });
                letters[previous as usize]
            }));
            // Palindromes, pieces of the word before, and periodic words.
            match self.random.below(if self.leaning.largest.is_some() { 1 } else { 12 }) {
                1 => (0..count / 2).for_each(|at| word[count - 1 - at] = word[at]),
                4..=6
                    if !self.last_word.is_empty()
                        && self.last_word.iter().all(|letter| letters.contains(letter)) =>
                {
                    let start = self.random.below(self.last_word.len().saturating_sub(count) + 1);
                    word.iter_mut()
                        .zip(&self.last_word[start..])
                        .for_each(|(letter, earlier)| *letter = *earlier);
                }
                period @ 2..=3 => (period..count).for_each(|at| word[at] = word[at - period]),
                _ => {}
            }
            if variable.kind == Kind::Text && count > 0 {
                let letter = letters.iter().copied().find(|&letter| letter != b' ').unwrap_or(b'a');
                [0, count - 1].into_iter().for_each(|end| {
                    if word[end] == b' ' {
                        word[end] = letter
                    }
                });
            }
        }
        self.put(&word);
        let key = numbers::key(variable.kind, Number::Whole(0), &word);
        self.last_word = word;
        Ok(key)
    }
}
