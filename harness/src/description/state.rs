//! The values so far, on a walk through a description, and what they allow the next one to be.

use super::Description;
use super::expression::{Number, Operator};
use super::model::{Field, FieldId, INDEX, Kind, Loop, ROWS_LEFT, Relation, Rule, Side};

/// Stands for no bound, and leaves room for arithmetic.
pub const FAR: i128 = i128::MAX / 8;
/// Of a decimal that does not say.
const USUAL_PLACES: u32 = 3;

/// Both ends belong to it. For a decimal, it is in units of the last place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

pub struct State {
    pub values: Vec<Number>,
    /// Tells each run of a loop from every other.
    run: u64,
    runs: u64,
    /// What each field's bounds came to, and in which run.
    ranges: Vec<(u64, Range)>,
}

/// What to put back when a loop ends.
pub struct Outside {
    run: u64,
    /// `i`, and the rows that are left.
    row: [Number; 2],
    first: i128,
}

impl Range {
    pub const ALL: Range = Range { low: -FAR, high: FAR };

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// The nearest to `value` that it has.
    pub fn nearest(self, value: i128) -> i128 {
        value.min(self.high).max(self.low)
    }
}

impl Kind {
    pub fn places(self) -> u32 {
        if let Kind::Decimal(places) = self { places.unwrap_or(USUAL_PLACES) } else { 0 }
    }

    pub fn number(self, units: i128) -> Number {
        match self {
            Kind::Decimal(_) => Number::Real(units as f64 / 10u64.pow(self.places()) as f64),
            _ => Number::Whole(units),
        }
    }
}

impl Rule {
    pub fn holds(&self, values: &[Number]) -> bool {
        let (left, right) = (self.left.value(values), self.right.value(values));
        match self.relation {
            Relation::AtMost => left <= right,
            Relation::Below => left < right,
            Relation::Differs => left != right,
        }
    }
}

impl State {
    pub fn new(description: &Description) -> State {
        let ranges = vec![(0, Range::ALL); description.fields.len()];
        State {
            values: vec![Number::Whole(0); description.variables.len()],
            run: 1,
            runs: 1,
            ranges,
        }
    }

    pub fn enter(&mut self, repeat: &Loop) -> Outside {
        let outside = Outside {
            run: self.run,
            row: [self.values[INDEX], self.values[ROWS_LEFT]],
            first: repeat.first.value(&self.values).floor(),
        };
        self.runs += 1;
        self.run = self.runs;
        repeat.sums.iter().for_each(|&total| self.values[total] = Number::Whole(0));
        outside
    }

    /// `row` counts from 0.
    pub fn start_row(&mut self, outside: &Outside, row: usize) {
        self.values[INDEX] = Number::Whole(outside.first.saturating_add(row as i128));
    }

    pub fn leave(&mut self, outside: Outside) {
        (self.run, [self.values[INDEX], self.values[ROWS_LEFT]]) = (outside.run, outside.row);
    }

    /// Counts a field's value in its sums.
    pub fn settle(&mut self, field: &Field) {
        for (total, term) in &field.terms {
            self.values[*total] =
                Operator::Plus.apply(self.values[*total], term.value(&self.values));
        }
    }

    /// What a field's stated bounds allow, which is worked out once in each run of its loop.
    #[inline]
    pub fn range(&mut self, description: &Description, id: FieldId) -> Range {
        if self.ranges[id].0 != self.run {
            self.ranges[id] = (
                self.run,
                self.narrowed(description, id, Range::ALL, &description.fields[id].stated.bounds),
            );
        }
        self.ranges[id].1
    }

    /// What is left of `range` by those of `rules` that have the field alone on one side.
    pub fn narrowed(
        &self,
        description: &Description,
        id: FieldId,
        mut range: Range,
        rules: &[Rule],
    ) -> Range {
        let variable = description.fields[id].variable;
        for rule in rules {
            let Some((side, limit)) = rule.bound_on(variable) else { continue };
            let scale = Number::Whole(10i128.pow(description.variables[variable].kind.places()));
            let (floor, is_exact) = match Operator::Times.apply(limit.value(&self.values), scale) {
                Number::Whole(whole) => (whole, true),
                Number::Real(real)
                    if (real - real.round()).abs() < 1e-9 && real != 0.0 && real.round() != 0.0 =>
                {
                    (real.round() as i128, true)
                }
                Number::Real(real) => (real.floor() as i128, real == 0.0),
            };
            let (floor, is_strict) = (floor.clamp(-FAR, FAR), rule.relation == Relation::Below);
            match side {
                Side::Lower => {
                    range.low = range.low.max(floor + i128::from(is_strict || !is_exact))
                }
                Side::Upper => {
                    range.high = range.high.min(floor - i128::from(is_strict && is_exact))
                }
            }
        }
        range
    }

    /// The numbers of a graph's vertices, or of a permutation's values. Where no bound says, there
    /// are `usual` of them, from 1.
    pub fn labels(&self, description: &Description, fields: &[FieldId], usual: usize) -> Range {
        let ranges = fields.iter().map(|&id| {
            self.narrowed(description, id, Range::ALL, &description.fields[id].stated.bounds)
        });
        let low =
            ranges.clone().map(|range| range.low).filter(|&low| low > -FAR).min().unwrap_or(1);
        let high = ranges.map(|range| range.high).filter(|&high| high < FAR).max();
        Range { low, high: high.unwrap_or(low + usual as i128 - 1) }
    }
}
