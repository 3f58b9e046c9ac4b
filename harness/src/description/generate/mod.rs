//! Makes inputs that a description accepts.
//!
//! Each value is drawn from what the earlier ones allow. Where that leaves none, its row is tried
//! again, and in the end the whole input.

mod columns;
mod graphs;
mod largest;
mod random;
mod style;
mod values;

use std::collections::{BTreeMap, HashSet};

use self::graphs::Tree;
pub use self::largest::Shape;
use self::largest::Spread;
use self::random::Random;
pub use self::style::Magnitude;
use self::style::Style;
use super::expression::Number;
use super::model::{
    Count, Domain, FieldId, Item, Kind, LoopId, Quality, ROOM, ROWS_LEFT, Relation, SHARES_EVENLY,
    Side, Until,
};
use super::state::{FAR, State};
use super::{Description, Mistake, Place};

pub const LARGEST: usize = 256 << 20;
const MOST_ATTEMPTS: u64 = 300;
/// Rows, over all the attempts at one input, after which no other is begun.
const MOST_WASTE: usize = 3_000_000;

/// An input, and the largest value that each of its sizes took.
pub struct Made {
    pub text: Vec<u8>,
    pub sizes: Vec<(String, i128)>,
}

enum Failure {
    /// No value meets this.
    Stuck(Place),
    TooLarge(Place),
}

type Outcome<T = ()> = Result<T, Failure>;

/// The way that one input leans.
struct Leaning {
    /// For each variable.
    styles: Vec<Style>,
    tree: Tree,
    /// Picks the form of a `one of` that is the most usual, if any.
    favourite: Option<usize>,
    /// What sizes stay within, where their bounds let them.
    cap: i128,
    /// How far from zero other values go.
    reach: Option<i128>,
    /// Set if sizes are to be as large as they can be, but for this many 64ths.
    largest: Option<(Spread, i128)>,
}

struct Generator<'a> {
    description: &'a Description,
    state: State,
    random: Random,
    leaning: Leaning,
    text: Vec<u8>,
    /// For each field.
    slots: Vec<Slot>,
    /// For each loop, its row and its length.
    turns: Vec<(usize, usize)>,
    /// For each variable, its last value as a key, and its largest.
    keys: Vec<i128>,
    peaks: Vec<i128>,
    last_word: Vec<u8>,
    /// How often the open rows have been tried again.
    retries: u32,
    /// Rows that were tried again, and all rows.
    failed_rows: usize,
    rows: usize,
}

/// What is kept about one field.
#[derive(Default)]
struct Slot {
    lacks_lower: bool,
    lacks_upper: bool,
    is_size: bool,
    previous: i128,
    /// Its values for a whole loop, where a property decides them, and the loop outside if they
    /// are for that.
    planned: Option<(Vec<i128>, Option<LoopId>)>,
    /// Where it is the last field of a `distinct` that is met by drawing again.
    unique: Option<(Vec<FieldId>, HashSet<i128>, Place)>,
    letters: Vec<u8>,
    /// Where its words are in the text.
    spans: Vec<std::ops::Range<usize>>,
}

impl Description {
    /// The same seed and size give the same input.
    pub fn generate(&self, seed: u64, size: u64) -> Result<Vec<u8>, Mistake> {
        let (depth, magnitude) = (self.depth(&self.items).max(1), Magnitude::of(seed));
        let leaning = |random: &mut Random, attempt: u64| {
            // The size may be too small for the constraints.
            let size = i128::from(size.max(1)) + i128::from(attempt / 4);
            let shared = Style::any(random, magnitude, size);
            let style =
                |_| if random.one_in(2) { shared } else { Style::any(random, magnitude, size) };
            let styles = self.variables.iter().map(style).collect();
            let cap =
                (1..=size).take_while(|cap| depth == 1 || cap.saturating_pow(depth) <= 16 * size);
            let cap = if depth == 1 { size } else { cap.last().unwrap_or(1) };
            Leaning {
                styles,
                tree: random.pick(&Tree::ALL),
                favourite: Some(random.below(5040)),
                cap,
                reach: magnitude.reach(size),
                largest: None,
            }
        };
        self.make(seed ^ size.rotate_left(32), leaning).map(|made| made.text)
    }

    /// A list of the variables that are [unbounded](Description::unbounded), if any is.
    pub fn left_open(&self) -> Option<String> {
        Some(self.unbounded().join(", ")).filter(|names| !names.is_empty())
    }

    /// The variables that lack a bound or an alphabet, for which the generator makes one up.
    pub(super) fn unbounded(&self) -> Vec<&str> {
        let is_open = |&id: &FieldId| {
            let variable = self.variable_of(id);
            let may_start_at_one = variable.kind.is_words() || variable.kind == Kind::Derived;
            (variable.kind.is_words() && variable.domain.is_none())
                || self.lacks(id, Side::Upper)
                || (self.lacks(id, Side::Lower) && !may_start_at_one)
        };
        let mut names = Vec::from_iter(
            (0..self.fields.len()).filter(is_open).map(|id| self.variable_of(id).name.as_str()),
        );
        names.dedup();
        names
    }

    pub(super) fn lacks(&self, id: FieldId, side: Side) -> bool {
        let field = &self.fields[id];
        let is_given = matches!(self.variable_of(id).domain, Some((Domain::Choices(_), _)))
            || self.qualities_of(id).any(|quality| {
                matches!(quality, Quality::Permutation)
                    || matches!(quality, Quality::Graph(graph) if graph.is_tree)
            });
        let mut rules = field
            .rules()
            .filter(|rule| rule.relation != Relation::Differs && !rule.right.mentions(ROOM));
        let is_prime =
            side == Side::Lower && matches!(self.variable_of(id).domain, Some((Domain::Primes, _)));
        !is_given
            && !is_prime
            && !rules.any(|rule| {
                if side == Side::Upper { &rule.left } else { &rule.right }.mentions(field.variable)
            })
    }

    /// How many lengths multiply to give that of the input.
    fn depth(&self, items: &[Item]) -> u32 {
        let of_item = |item: &Item| match item {
            Item::Field(id) => u32::from(
                matches!(self.variable_of(*id).domain, None | Some((Domain::Letters(_), _)))
                    && self.variable_of(*id).kind.is_words(),
            ),
            Item::Loop(id) => {
                let is_fixed = matches!(&self.loops[*id].count, Count::Of(count) if count.variables().is_empty());
                u32::from(!is_fixed) + self.depth(&self.loops[*id].body)
            }
            Item::OneOf(forms) => forms.iter().map(|form| self.depth(form)).max().unwrap_or(0),
            Item::Literal(_) | Item::EndOfLine => 0,
        };
        items.iter().map(of_item).max().unwrap_or(0)
    }

    fn make(
        &self,
        seed: u64,
        leaning: impl Fn(&mut Random, u64) -> Leaning,
    ) -> Result<Made, Mistake> {
        // What is drawn meets every other kind of constraint.
        let needs_checking =
            self.variables.iter().any(|variable| {
                matches!(variable.kind, Kind::Decimal(_)) || variable.kind.is_words()
            }) || self.loops.iter().any(|repeat| {
                !repeat.properties.is_empty()
                    || !repeat.closing.is_empty()
                    || matches!(repeat.count, Count::Open(..))
            });
        let (mut seeds, mut obstacles, mut waste) =
            (Random(seed), BTreeMap::<Place, usize>::new(), 0);
        for attempt in 0..MOST_ATTEMPTS {
            let mut random = Random(seeds.bits());
            let leaning = leaning(&mut random, attempt);
            let mut generator = Generator::new(self, random, leaning);
            let obstacle = match generator.items(&self.items) {
                Err(Failure::TooLarge(place)) => {
                    return Err(place.mistake(format!(
                        "this makes an input of over {} MiB: lower its bounds",
                        LARGEST >> 20
                    )));
                }
                Err(Failure::Stuck(place)) => place,
                Ok(()) => match needs_checking.then(|| self.broken_by(&generator.text)).flatten() {
                    Some(place) => place,
                    None => return Ok(generator.finish()),
                },
            };
            *obstacles.entry(obstacle).or_default() += 1;
            waste += generator.rows + generator.text.len() / 16;
            if waste > MOST_WASTE && attempt >= 3 {
                break;
            }
        }
        let place = obstacles
            .into_iter()
            .max_by_key(|(_, count)| *count)
            .map_or(Place::Input(0), |(place, _)| place);
        Err(place.mistake(
            "no input could be made that meets this together with the other constraints".into(),
        ))
    }
}

impl<'a> Generator<'a> {
    fn new(description: &'a Description, mut random: Random, leaning: Leaning) -> Generator<'a> {
        let mut state = State::new(description);
        let is_largest = leaning.largest.is_some();
        state.values[ROOM] = Number::Whole(if is_largest { FAR } else { 16 * leaning.cap + 16 });
        state.values[SHARES_EVENLY] = Number::Whole((is_largest || !random.one_in(3)).into());
        let alphabet = (!is_largest).then(|| random.bits());
        let has_sizes = description.variables.iter().any(|variable| variable.is_size);
        let slot = |id| Slot {
            lacks_lower: description.lacks(id, Side::Lower),
            lacks_upper: description.lacks(id, Side::Upper),
            // Where nothing has a length, the numbers themselves are what makes an input large.
            is_size: description.variable_of(id).is_size
                || (is_largest
                    && !has_sizes
                    && description.variable_of(id).kind == Kind::Integer
                    && description.fields[id].within.is_none()),
            letters: values::letters(description, id, alphabet),
            ..Slot::default()
        };
        let (slots, zeros) = (
            (0..description.fields.len()).map(slot).collect(),
            vec![0; description.variables.len()],
        );
        let turns = vec![(0, 0); description.loops.len()];
        Generator {
            description,
            state,
            random,
            leaning,
            text: Vec::new(),
            slots,
            turns,
            keys: zeros.clone(),
            peaks: zeros,
            last_word: Vec::new(),
            retries: 0,
            failed_rows: 0,
            rows: 0,
        }
    }

    fn finish(self) -> Made {
        let fields =
            self.description.fields.iter().zip(&self.slots).filter(|(_, slot)| slot.is_size);
        let size = |id: usize| {
            let variable = &self.description.variables[id];
            (
                if variable.kind.is_words() {
                    format!("|{}|", variable.name)
                } else {
                    variable.name.clone()
                },
                self.peaks[id],
            )
        };
        let mut sizes = Vec::from_iter(fields.map(|(field, _)| size(field.variable)));
        sizes.dedup();
        Made { text: self.text, sizes }
    }

    fn items(&mut self, items: &[Item]) -> Outcome {
        for item in items {
            match item {
                Item::Field(id) => self.field(*id)?,
                Item::Literal(word) => self.put(word.as_bytes()),
                Item::EndOfLine => self.text.push(b'\n'),
                Item::Loop(id) => self.repeat(*id)?,
                Item::OneOf(forms) => {
                    let favourite = self.leaning.favourite.map(|any| any % (2 * forms.len()));
                    let favourite = favourite.filter(|&form| {
                        form < forms.len() && self.retries == 0 && self.random.one_in(2)
                    });
                    let form = favourite.unwrap_or_else(|| self.random.below(forms.len()));
                    self.items(&forms[form])?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn put(&mut self, token: &[u8]) {
        super::put(&mut self.text, token);
    }

    fn repeat(&mut self, id: LoopId) -> Outcome {
        let repeat = &self.description.loops[id];
        let count = match &repeat.count {
            Count::Of(count) => count.value(&self.state.values).floor(),
            Count::Open(field, _) => self.number(*field)?,
        };
        if count < 0 {
            return Err(Failure::Stuck(repeat.place));
        } else if count > LARGEST as i128 / 2 {
            return Err(Failure::TooLarge(repeat.place));
        }
        let (outside, count) = (self.state.enter(repeat), count as usize);
        self.turns[id] = (0, count);
        let outcome = self.plan(id, count).and_then(|()| {
            if self.plain_rows(&repeat.body, count).is_some() {
                return Ok(());
            }
            (0..count).try_for_each(|row| {
                self.turns[id].0 = row;
                self.state.start_row(&outside, row);
                self.state.values[ROWS_LEFT] = Number::Whole((count - 1 - row) as i128);
                self.row(id)
            })
        });
        self.state.leave(outside);
        outcome?;
        if let Count::Open(_, Until::Line(words)) = &repeat.count {
            self.put(words.join(" ").as_bytes());
            self.text.push(b'\n');
        }
        self.plant_letters(id)
    }

    #[inline]
    fn row(&mut self, id: LoopId) -> Outcome {
        let (repeat, start, retries) = (&self.description.loops[id], self.text.len(), self.retries);
        let sums = Vec::from_iter(repeat.sums.iter().map(|&total| self.state.values[total]));
        loop {
            self.rows += 1;
            if self.rows.max(start) > LARGEST {
                return Err(Failure::TooLarge(repeat.place));
            }
            match self.items(&repeat.body) {
                Err(Failure::Stuck(_))
                    if self.retries < retries + 8 && self.failed_rows < 300 + self.rows / 4 * 3 =>
                {
                    self.failed_rows += 1
                }
                outcome => {
                    self.retries = retries;
                    return outcome;
                }
            }
            self.retries += 1;
            self.text.truncate(start);
            self.slots
                .iter_mut()
                .for_each(|slot| while slot.spans.pop_if(|span| span.end > start).is_some() {});
            repeat.sums.iter().zip(&sums).for_each(|(&total, &sum)| self.state.values[total] = sum);
        }
    }
}
