//! Fits an edited input to its own lengths and bounds again.

use std::ops::Range;

use crate::description::expression::Number;
use crate::description::model::{Count, FieldId, Kind, Quality};
use crate::description::state::State;
use crate::description::tree::{Node, Row, change_each_value};
use crate::description::{Description, numbers};

/// What was taken out of something, so that all that was as long can lose the same part.
#[derive(Clone, Copy)]
pub struct Gap {
    pub length: usize,
    /// How much came after it.
    pub after: usize,
}

/// What to take from `have` things so that `wanted` are left.
fn excess(have: usize, wanted: i128, gap: Option<Gap>) -> Range<usize> {
    let wanted = wanted.clamp(0, have as i128) as usize;
    let after =
        gap.map_or(0, |gap| gap.after.saturating_mul(have - wanted) / gap.length).min(wanted);
    wanted - after..have - after
}

pub fn mend(description: &Description, row: &mut Row, gap: Option<Gap>) {
    Mender { description, state: State::new(description), gap }.row(row);
}

struct Mender<'a> {
    description: &'a Description,
    state: State,
    gap: Option<Gap>,
}

impl Mender<'_> {
    fn row(&mut self, row: &mut Row) {
        let description = self.description;
        for node in row {
            match node {
                Node::Integer(id, value) => {
                    *value = self.range(*id).nearest(*value);
                    self.state.values[description.fields[*id].variable] = Number::Whole(*value);
                }
                Node::Written(id, token) => {
                    let value = match description.variable_of(*id).kind {
                        Kind::Word | Kind::Text => {
                            token.drain(excess(token.len(), self.range(*id).high, self.gap));
                            Number::Whole(token.len() as i128)
                        }
                        _ => Number::Real(numbers::decimal(token).unwrap_or_default()),
                    };
                    self.state.values[description.fields[*id].variable] = value;
                }
                Node::Form(_, inner) => self.row(inner),
                Node::Rows(id, rows) => {
                    let repeat = &description.loops[*id];
                    if let Count::Of(count) = &repeat.count {
                        rows.drain(excess(
                            rows.len(),
                            count.value(&self.state.values).floor(),
                            self.gap,
                        ));
                    }
                    let outside = self.state.enter(repeat);
                    let permutations = || {
                        repeat
                            .properties
                            .iter()
                            .filter(|property| property.quality == Quality::Permutation)
                    };
                    // Before their bounds would make some equal.
                    permutations().for_each(|property| self.rank(property.fields[0], rows));
                    for (number, row) in rows.iter_mut().enumerate() {
                        self.state.start_row(&outside, number);
                        self.row(row);
                    }
                    permutations().for_each(|property| self.rank(property.fields[0], rows));
                    self.state.leave(outside);
                }
            }
        }
    }

    fn range(&mut self, id: FieldId) -> crate::description::state::Range {
        let (description, field) = (self.description, &self.description.fields[id]);
        let range = self.state.range(description, id);
        [&field.stated.tests, &field.implied.bounds]
            .iter()
            .fold(range, |range, rules| self.state.narrowed(description, id, range, rules))
    }

    /// Makes a field's values a permutation, in the order that they have.
    fn rank(&self, field: FieldId, rows: &mut [Row]) {
        let mut for_each = |change: &mut dyn FnMut(&mut i128)| {
            let mut change = |id, node: &mut Node| {
                if let Node::Integer(_, value) = node
                    && id == field
                {
                    change(value)
                }
            };
            rows.iter_mut().for_each(|row| change_each_value(row, &mut change));
        };
        let mut order = Vec::new();
        for_each(&mut |value| order.push((*value, order.len())));
        order.sort_unstable();
        let (mut ranks, low) =
            (vec![0; order.len()], self.state.labels(self.description, &[field], 0).low);
        order.iter().zip(low..).for_each(|((_, place), rank)| ranks[*place] = rank);
        let mut ranks = ranks.into_iter();
        for_each(&mut |value| *value = ranks.next().unwrap_or_default());
    }
}
