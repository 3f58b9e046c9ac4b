//! The largest inputs that a description allows, in the shapes that make programs slow.

use super::graphs::Tree;
use super::style::{Pattern, Style, Window};
use super::values::bisected;
use super::{Generator, Leaning, Made};
use crate::description::expression::{Expression, Number};
use crate::description::model::{Count, FieldId, Quality, Relation, Rule, Side, VariableId};
use crate::description::state::{FAR, Range};
use crate::description::{Description, Mistake};

#[derive(Clone)]
pub struct Shape {
    pub name: String,
    style: Style,
    tree: Tree,
    spread: Spread,
    /// Whether the first of two values in a row is low, and the second high.
    is_wide: bool,
}

/// How sizes share a limit that they have together.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    /// One test has all of a sum, and the factors of a product are equal.
    Usual,
    /// The first takes all that it can.
    First,
    Last,
    /// A size that another bounds is half of that.
    Halves,
}

impl Description {
    pub fn shapes(&self) -> Vec<Shape> {
        let has_a_graph =
            self.properties().any(|property| matches!(property.quality, Quality::Graph(_)));
        let shape = |(name, window, pattern, tree, as_graph): (&str, _, _, _, &str)| {
            let name = if has_a_graph { format!("{name}{as_graph}") } else { name.into() };
            Shape {
                name,
                style: Style { window, pattern },
                tree,
                spread: Spread::Usual,
                is_wide: false,
            }
        };
        let mut shapes = Vec::from(
            [
                ("random", Window::Whole, Pattern::Random, Tree::Random, ""),
                ("largest values", Window::Top(0), Pattern::Random, Tree::Path, ", a path"),
                ("smallest values", Window::Bottom, Pattern::Random, Tree::Star, ", a star"),
                ("rising", Window::Whole, Pattern::Rising, Tree::Path, ", a path in order"),
                ("falling", Window::Whole, Pattern::Falling, Tree::Caterpillar, ", a caterpillar"),
                ("extremes", Window::Ends, Pattern::Random, Tree::Binary, ", a binary tree"),
            ]
            .map(shape),
        );
        let variant = |name: &str, spread| Shape { name: name.into(), spread, ..shapes[0].clone() };
        let mut sizes = (0..self.variables.len()).filter(|&id| self.variables[id].is_size);
        let more = if sizes.clone().any(|id| self.shared_limit(id).is_some()) {
            vec![variant("tall", Spread::First), variant("wide", Spread::Last)]
        } else {
            Vec::from_iter(
                sizes
                    .any(|id| self.counts_tests(id))
                    .then(|| variant("many small tests", Spread::First)),
            )
        };
        shapes.extend(more);
        if has_a_graph {
            shapes.push(Shape {
                name: "random values, a path".into(),
                tree: Tree::Path,
                ..shapes[0].clone()
            });
        }
        if (0..self.fields.len())
            .any(|id| self.follows_in_its_row(id) && self.qualities_of(id).next().is_none())
        {
            shapes.push(Shape {
                is_wide: true,
                ..shape((
                    "wide ranges",
                    Window::Whole,
                    Pattern::Rising,
                    Tree::Path,
                    ", a path in order",
                ))
            });
        }
        if (0..self.fields.len()).any(|id| self.is_within_another_size(id)) {
            shapes.push(Shape {
                name: "equal values, half sizes".into(),
                spread: Spread::Halves,
                ..shapes[1].clone()
            });
        }
        shapes
    }

    /// With `cap`, no size is above that unless its bounds say so.
    pub fn largest(&self, shape: &Shape, cap: Option<i128>) -> Result<Made, Mistake> {
        let style = |variable| match self.fields_of(variable).any(|id| self.follows_in_its_row(id))
        {
            _ if !shape.is_wide => shape.style,
            true => Style { window: Window::Top(0), ..shape.style },
            false => Style { window: Window::Bottom, ..shape.style },
        };
        self.make(0, |_, attempt| Leaning {
            styles: (0..self.variables.len())
                .map(|variable| if attempt < 2 { style(variable) } else { Style::UNIFORM })
                .collect(),
            tree: shape.tree,
            favourite: None,
            cap: cap.unwrap_or(FAR),
            reach: None,
            largest: Some((shape.spread, i128::from(attempt.saturating_sub(2)).min(64))),
        })
    }

    /// Whether it comes after another value of a repeated row, but for a query's kind.
    fn follows_in_its_row(&self, id: FieldId) -> bool {
        let field = &self.fields[id];
        let earlier =
            field.known.get(field.known_outside + 1..field.known.len() - 1).unwrap_or_default();
        let is_a_kind = |&variable: &VariableId| {
            let mut rules = self.fields_of(variable).flat_map(|id| &self.fields[id].stated.bounds);
            self.variables[variable].domain.is_some()
                || rules.any(
                    |rule| matches!(rule.right, Expression::Constant(most) if most.real() < 10.0),
                )
        };
        field.within.is_some()
            && earlier
                .iter()
                .any(|variable| !is_a_kind(variable) && !self.variables[*variable].is_size)
    }

    /// As the length of a pattern is within that of its text.
    fn is_within_another_size(&self, id: FieldId) -> bool {
        let field = &self.fields[id];
        let limits = |wanted| {
            field
                .stated
                .all()
                .filter_map(|rule| rule.bound_on(field.variable))
                .filter(move |(side, _)| *side == wanted)
        };
        let is_a_size = |(_, limit): (Side, &Expression)| matches!(limit, Expression::Variable(other) if self.variables[*other].is_size);
        self.variable_of(id).is_size
            && limits(Side::Upper).any(is_a_size)
            && !limits(Side::Lower).any(is_a_size)
    }

    /// Whether it is the length of a loop whose rows share a limit on their sizes.
    fn counts_tests(&self, variable: VariableId) -> bool {
        let mut terms = self
            .fields
            .iter()
            .filter(|field| !field.terms.is_empty() && self.variables[field.variable].is_size);
        terms.any(|field| match field.within.map(|id| &self.loops[id].count) {
            Some(Count::Of(count)) => count.mentions(variable),
            Some(Count::Open(length, _)) => self.fields[*length].variable == variable,
            None => false,
        })
    }

    /// A rule such as `n * m <= 1e6`, for its `n`.
    fn shared_limit(&self, variable: VariableId) -> Option<&Rule> {
        let later = self
            .fields
            .iter()
            .filter(|field| field.variable != variable && self.variables[field.variable].is_size);
        later
            .flat_map(|field| {
                field.stated.tests.iter().filter(|rule| rule.left.mentions(field.variable))
            })
            .find(|rule| rule.relation != Relation::Differs && rule.left.mentions(variable))
    }
}

impl Generator<'_> {
    pub(super) fn largest_size(&mut self, id: FieldId, range: Range, misses: u32) -> i128 {
        let (description, variable) = (self.description, self.description.fields[id].variable);
        let (spread, slack) = self.leaning.largest.unwrap_or((Spread::Usual, 0));
        let mut range = Range { high: range.nearest(self.leaning.cap), ..range };
        match (spread, description.shared_limit(variable)) {
            (Spread::First, _) => {}
            (Spread::Halves, _) if description.is_within_another_size(id) => {
                range.high = range.nearest(range.high / 2)
            }
            _ if description.counts_tests(variable) => range.high = range.nearest(1 + slack),
            (Spread::Last, Some(_)) => range.high = range.nearest(1 + slack),
            (_, Some(rule)) => {
                let mut values = self.state.values.clone();
                let unknown = Vec::from_iter(
                    rule.left.variables().into_iter().filter(|&other| other >= variable),
                );
                range = bisected(range, |size| {
                    unknown.iter().for_each(|&other| values[other] = Number::Whole(size));
                    rule.holds(&values)
                });
            }
            (_, None) => {}
        }
        let give = (range.high - range.low) / 64 * slack + slack + i128::from(misses);
        self.random.within(Range { low: range.nearest(range.high - give), ..range })
    }
}
