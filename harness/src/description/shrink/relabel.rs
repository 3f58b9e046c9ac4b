//! When some of n things go, the values that point at those things must follow.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use crate::description::Description;
use crate::description::expression::Expression;
use crate::description::model::{Count, FieldId, INDEX, Kind, LoopId, Quality, Side, VariableId};
use crate::description::tree::{Node, Row, change_each_value, each_value};

/// What becomes of a row that points at a thing that goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// It goes too, where its loop can be shorter.
    Drop,
    /// It points at a neighbour of that thing.
    Merge,
    /// Nothing is renumbered, as for values that only happen to be at most n.
    Keep,
    /// The same, and each value becomes the largest of its kind, so that fewer can overflow a sum.
    Level,
}

/// The fields whose values may be numbers of the things that `size` counts.
pub fn pointers_to(description: &Description, size: VariableId) -> Vec<FieldId> {
    let is_pointer = |&id: &FieldId| {
        let (field, variable) = (&description.fields[id], description.variable_of(id));
        let is_counted = field.within.is_some_and(|within| matches!(&description.loops[within].count, Count::Of(count) if count.mentions(size)));
        let is_labelled = description.qualities_of(id).any(|quality| {
            quality == Quality::Permutation
                || matches!(quality, Quality::Graph(graph) if graph.is_tree)
        });
        variable.kind == Kind::Integer
            && !variable.is_size
            && (is_below(description, id, size)
                || (is_counted && (is_labelled || is_below(description, id, INDEX))))
    };
    (0..description.fields.len()).filter(is_pointer).collect()
}

fn is_below(description: &Description, id: FieldId, other: VariableId) -> bool {
    let field = &description.fields[id];
    field
        .rules()
        .filter_map(|rule| rule.bound_on(field.variable))
        .any(|(side, limit)| side == Side::Upper && limit.mentions(other))
}

struct Relabelling<'a> {
    description: &'a Description,
    pointers: &'a [FieldId],
    size: VariableId,
    manner: Manner,
    gone: Range<i128>,
    /// One past the last label.
    end: i128,
    /// What takes the place of a label that goes.
    heirs: HashMap<i128, i128>,
}

/// `row` has the field `size`, which was `count`. `part` counts from 0.
pub fn relabel(
    description: &Description,
    row: &mut Row,
    pointers: &[FieldId],
    size: FieldId,
    count: usize,
    part: Range<usize>,
    manner: Manner,
) {
    match manner {
        Manner::Keep => return,
        Manner::Level => return level(description, row, pointers),
        Manner::Drop | Manner::Merge => {}
    }
    let mut first = 1;
    each_value(row, &mut |id, node| {
        if matches!(node, Node::Integer(_, 0)) && pointers.contains(&id) {
            first = 0
        }
    });
    let (gone, end) = (first + part.start as i128..first + part.end as i128, first + count as i128);
    let mut relabelling = Relabelling {
        description,
        pointers,
        size: description.fields[size].variable,
        manner,
        gone,
        end,
        heirs: HashMap::new(),
    };
    relabelling.find_heirs(row);
    relabelling.row(row);
}

fn level(description: &Description, row: &mut Row, pointers: &[FieldId]) {
    let mut largest = vec![0i128; description.fields.len()];
    each_value(row, &mut |id, node| {
        if let Node::Integer(_, value) = node
            && value.abs() > largest[id].abs()
        {
            largest[id] = *value
        }
    });
    change_each_value(row, &mut |id, node| {
        if let Node::Integer(_, value) = node
            && !pointers.contains(&id)
            && !description.variable_of(id).is_size
        {
            *value = largest[id];
        }
    });
}

fn integer_in(row: &Row, field: FieldId) -> Option<i128> {
    row.iter().find_map(|node| {
        if let Node::Integer(id, value) = node
            && *id == field
        {
            Some(*value)
        } else {
            None
        }
    })
}

impl Relabelling<'_> {
    /// The two ends of the edge in a row, and whether the graph is simple.
    fn edge_in(&self, id: LoopId, row: &Row) -> Option<((i128, i128), bool)> {
        self.description.loops[id].properties.iter().find_map(|property| {
            match (property.quality, &property.fields[..]) {
                (Quality::Graph(graph), &[from, to]) if self.pointers.contains(&from) => {
                    Some((integer_in(row, from).zip(integer_in(row, to))?, graph.is_simple))
                }
                _ => None,
            }
        })
    }

    /// Each vertex that goes is merged into the nearest that stays, so a tree stays a tree.
    fn find_heirs(&mut self, row: &Row) {
        let (mut neighbours, mut reached) = (HashMap::<_, Vec<_>>::new(), VecDeque::new());
        for node in row {
            let Node::Rows(id, rows) = node else { continue };
            let is_parent = |&&field: &&FieldId| {
                self.description.fields[field].within == Some(*id)
                    && is_below(self.description, field, INDEX)
            };
            let parent = self.pointers.iter().find(is_parent);
            for (row, own) in rows.iter().zip(self.end - rows.len() as i128..) {
                let upwards =
                    parent.and_then(|&parent| integer_in(row, parent)).map(|parent| (parent, own));
                let edge = self
                    .edge_in(*id, row)
                    .into_iter()
                    .flat_map(|((from, to), _)| [(from, to), (to, from)]);
                for (from, to) in edge.chain(upwards).filter(|(_, to)| self.gone.contains(to)) {
                    neighbours.entry(from).or_default().push(to);
                    reached.extend((!self.gone.contains(&from)).then_some((from, from)));
                }
            }
        }
        while let Some((vertex, heir)) = reached.pop_front() {
            for next in neighbours.remove(&vertex).unwrap_or_default() {
                if let Entry::Vacant(free) = self.heirs.entry(next) {
                    free.insert(heir);
                    reached.push_back((next, heir));
                }
            }
        }
    }

    fn new_label(&self, label: i128) -> i128 {
        match self.heirs.get(&label).copied().unwrap_or(label) {
            label if label >= self.gone.end => label - (self.gone.end - self.gone.start),
            label => label.min(self.gone.start - 1),
        }
    }

    /// Returns whether it pointed at something that goes.
    fn row(&self, row: &mut Row) -> bool {
        let (mut was_hit, mut lengths) = (false, Vec::new());
        for node in row.iter_mut() {
            match node {
                Node::Integer(id, value) if self.pointers.contains(id) => {
                    // One that loses positions is put in order again later.
                    let is_ranked = self.manner == Manner::Drop
                        && self
                            .description
                            .qualities_of(*id)
                            .any(|quality| quality == Quality::Permutation);
                    if !is_ranked {
                        was_hit |= self.gone.contains(value);
                        *value = self.new_label(*value);
                    }
                }
                Node::Form(_, inner) => was_hit |= self.row(inner),
                Node::Rows(id, rows) => {
                    let (before, counter) = (rows.len(), self.rows(*id, rows));
                    lengths.extend(
                        counter
                            .filter(|_| rows.len() < before)
                            .map(|counter| (counter, rows.len())),
                    );
                }
                _ => {}
            }
        }
        for node in row {
            if let Node::Integer(id, value) = node
                && let Some((_, length)) = lengths
                    .iter()
                    .find(|(counter, _)| *counter == self.description.fields[*id].variable)
            {
                *value = *length as i128;
            }
        }
        was_hit
    }

    /// Returns the loop's own counter, if it has one.
    fn rows(&self, id: LoopId, rows: &mut Vec<Row>) -> Option<VariableId> {
        let repeat = &self.description.loops[id];
        let counter = match repeat.count {
            Count::Of(Expression::Variable(counter)) if counter != self.size => Some(counter),
            _ => None,
        };
        let drops_hits = match self.manner {
            Manner::Drop => counter.is_some() || matches!(repeat.count, Count::Open(..)),
            _ => repeat.properties.iter().any(|property| property.quality == Quality::Permutation),
        };
        let mut edges = HashSet::new();
        rows.retain_mut(|row| {
            let was_hit = self.row(row);
            let is_spare = self.edge_in(id, row).is_some_and(|((from, to), is_simple)| {
                (was_hit && from == to)
                    || (is_simple
                        && !(was_hit && drops_hits)
                        && !edges.insert((from.min(to), from.max(to))))
            });
            !(is_spare || (was_hit && drops_hits))
        });
        counter
    }
}
