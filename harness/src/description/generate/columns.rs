//! Meets the properties of a loop by deciding whole columns of values before its first row. Drawing
//! and rejecting would never make a tree.

use std::collections::HashSet;

use super::style::{Pattern, Turn, Window};
use super::{Failure, Generator, LARGEST, Outcome, graphs};
use crate::description::expression::Number;
use crate::description::model::{Count, FieldId, Graph, LoopId, Property, Quality};
use crate::description::state::Range;

impl Generator<'_> {
    pub(super) fn plan(&mut self, id: LoopId, rows: usize) -> Outcome {
        let description = self.description;
        let properties = &description.loops[id].properties;
        for &field in properties.iter().flat_map(|property| &property.fields) {
            // What a loop outside has decided stands.
            if self.slots[field]
                .planned
                .as_ref()
                .is_none_or(|(_, outer)| outer.is_none_or(|outer| outer == id))
            {
                self.slots[field].planned = None;
            }
        }
        // The properties that decide the most come first.
        let rank = |property: &&Property| match property.quality {
            Quality::Graph(_) | Quality::Permutation => 0,
            Quality::Ordered { .. } => 1,
            Quality::Distinct | Quality::HasOne(_) => 2,
        };
        let mut properties = Vec::from_iter(properties);
        properties.sort_by_key(rank);
        for Property { quality, fields, place } in properties {
            let (first, stuck) = (fields[0], || Failure::Stuck(*place));
            let inner = description.fields[first].within.filter(|&within| within != id);
            let width = inner.map_or(1, |inner| match &description.loops[inner].count {
                Count::Of(width) => width.value(&self.state.values).floor().max(0),
                Count::Open(..) => 0,
            });
            let count = usize::try_from(width.saturating_mul(rows as i128))
                .ok()
                .filter(|&count| count <= LARGEST / 2);
            let count = count.ok_or(Failure::TooLarge(*place))?;
            let is_free = fields.iter().all(|&field| self.slots[field].planned.is_none());
            let column = match *quality {
                Quality::HasOne(_) => {
                    self.slots[first].spans.clear();
                    continue;
                }
                _ if !is_free => continue,
                Quality::Graph(graph) => {
                    let (from, to) =
                        self.graph(graph, fields, count).ok_or_else(stuck)?.into_iter().unzip();
                    self.slots[fields[1]].planned = Some((to, None));
                    from
                }
                Quality::Permutation => {
                    let low = self.state.labels(description, fields, count).low;
                    self.arranged(first, Vec::from_iter(low..low + count as i128))
                }
                Quality::Ordered { is_falling, is_strict } => {
                    let is_strict = is_strict
                        || description.qualities_of(first).any(|other| other == Quality::Distinct);
                    let mut column = self.sorted(first, count, is_strict).ok_or_else(stuck)?;
                    if is_falling {
                        column.reverse();
                    }
                    column
                }
                Quality::Distinct if self.is_plain(fields) => {
                    let column = self.sorted(first, count, true).ok_or_else(stuck)?;
                    self.arranged(first, column)
                }
                Quality::Distinct => {
                    let last = fields.iter().copied().max().unwrap_or(first);
                    self.slots[last].unique = Some((fields.clone(), HashSet::new(), *place));
                    continue;
                }
            };
            self.slots[first].planned = Some((column, inner.map(|_| id)));
        }
        Ok(())
    }

    /// Whether it is one number in each row, with the same bounds in all.
    pub(super) fn is_plain(&self, fields: &[FieldId]) -> bool {
        let (field, variable) =
            (&self.description.fields[fields[0]], self.description.variable_of(fields[0]));
        fields.len() == 1
            && !field.is_in_a_form
            && !variable.is_size
            && variable.domain.is_none()
            && field.stated.tests.is_empty()
            && field.implied.tests.is_empty()
    }

    fn sorted(&mut self, id: FieldId, count: usize, is_strict: bool) -> Option<Vec<i128>> {
        let (description, field) = (self.description, &self.description.fields[id]);
        let range = [&field.stated.bounds, &field.implied.bounds]
            .iter()
            .fold(Range::ALL, |range, rules| self.state.narrowed(description, id, range, rules));
        let (mut range, step) = (self.completed(id, range), i128::from(is_strict));
        if !self.slots[id].lacks_upper {
            range.high -= step * (count as i128 - 1);
        }
        if range.is_empty() && count > 0 {
            return None;
        }
        let mut previous = 0;
        let draw = |number| {
            previous = (0..8).find_map(|misses| {
                self.draw(id, range, Turn { number, count, previous }, misses)
            })?;
            Some(previous)
        };
        let mut column: Vec<i128> = (0..count).map(draw).collect::<Option<_>>()?;
        column.sort_unstable();
        Some(column.into_iter().zip(0..).map(|(value, number)| value + step * number).collect())
    }

    /// Puts sorted values in the order that the field's style asks for.
    fn arranged(&mut self, id: FieldId, mut values: Vec<i128>) -> Vec<i128> {
        let (style, count) =
            (self.leaning.styles[self.description.fields[id].variable], values.len());
        match (style.pattern, style.window) {
            _ if count < 2 => {}
            (Pattern::Rising, _) => {}
            (Pattern::Falling, _) => values.reverse(),
            (Pattern::Runs(_), _) => {
                values.swap(self.random.below(count), self.random.below(count))
            }
            // As a permutation, it is one long cycle.
            (_, Window::Top(_)) => values.rotate_left(1),
            _ => self.random.shuffle(&mut values),
        }
        values
    }

    fn graph(&mut self, graph: Graph, ends: &[FieldId], count: usize) -> Option<Vec<(i128, i128)>> {
        let description = self.description;
        let labels = self.state.labels(description, ends, count + 1);
        let vertices = usize::try_from(labels.high - labels.low + 1).ok()?;
        // Of a great many vertices, only some can have an edge.
        let vertices = if graph.is_connected { vertices } else { vertices.min(4 * count + 4) };
        let variables = [ends[0], ends[1]].map(|id| description.fields[id].variable);
        let rules = ends.iter().flat_map(|&id| &description.fields[id].stated.tests);
        let rules = Vec::from_iter(
            rules.filter(|rule| variables.iter().all(|id| rule.variables().contains(id))),
        );
        let mut allows = |from: i128, to: i128| {
            [self.state.values[variables[0]], self.state.values[variables[1]]] =
                [from, to].map(Number::Whole);
            rules.iter().all(|rule| rule.holds(&self.state.values))
        };
        let [may_stay, may_rise, may_fall] =
            [(0, 0), (0, 1), (1, 0)].map(|(from, to)| allows(labels.low + from, labels.low + to));
        let has_loops = may_stay && !graph.is_simple && !graph.is_acyclic;
        let mut edges =
            graphs::edges(graph, vertices, count, self.leaning.tree, has_loops, &mut self.random)?;

        let mut names = Vec::from_iter(labels.low..labels.low + vertices as i128);
        let is_tidy = self.leaning.styles[variables[0]].pattern != Pattern::Random;
        if !is_tidy {
            self.random.shuffle(&mut names);
            self.random.shuffle(&mut edges);
        }
        let named = |(from, to): (usize, usize)| {
            let (from, to) = (names[from], names[to]);
            let turns = if may_rise && may_fall {
                !graph.is_acyclic && !is_tidy && self.random.one_in(2)
            } else {
                (from < to) != may_rise
            };
            if turns { (to, from) } else { (from, to) }
        };
        Some(edges.into_iter().map(named).collect())
    }

    /// Puts in each letter that the words of a loop have once.
    pub(super) fn plant_letters(&mut self, id: LoopId) -> Outcome {
        let mut taken = Vec::new();
        for Property { quality, fields, place } in &self.description.loops[id].properties {
            let Quality::HasOne(letter) = quality else { continue };
            let spans = &self.slots[fields[0]].spans;
            let mut spot = || {
                let span =
                    spans.get(self.random.below(spans.len())).filter(|span| !span.is_empty())?;
                Some(span.start + self.random.below(span.len()))
                    .filter(|spot| !taken.contains(spot))
            };
            let spot = (0..32).find_map(|_| spot()).ok_or(Failure::Stuck(*place))?;
            self.text[spot] = *letter;
            taken.push(spot);
        }
        Ok(())
    }
}
