//! Works out what later constraints ask of earlier values, so that the generator seldom has to start
//! again: `u < v <= n` leaves `u <= n - 1`, and a simple graph has room for only so many edges.

use super::expression::{Expression, Operator};
use super::model::{
    Count, Field, FieldId, Kind, Loop, LoopId, Quality, ROOM, ROWS_LEFT, Relation, Rule,
    SHARES_EVENLY, Side, VariableId,
};
use super::state::FAR;
use super::{Description, Place};

/// For one field, and in one rule. Each step could otherwise square their number, or double their size.
const MOST: usize = 16;

pub fn add(description: &mut Description) {
    for id in counts_of_things(description) {
        description.variables[id].is_size = true;
    }
    for id in 0..description.loops.len() {
        for rule in of_loop(description, id) {
            give(description, rule, |_| true);
        }
    }
    for id in (0..description.fields.len()).rev() {
        let field = &description.fields[id];
        let (within, is_in_a_form) = (field.within, field.is_in_a_form);
        for rule in without_field(description, id) {
            // A loop may be empty, and a form unused. Then they ask nothing of what is outside.
            give(description, rule, |other| {
                (other.within, other.is_in_a_form) == (within, is_in_a_form)
            });
        }
    }
    for id in 0..description.fields.len() {
        for rule in [budgets(description, id), room(description, id)].concat() {
            description.fields[id].add(rule, false);
        }
    }
}

/// Those such as a graph's n, which no length depends on and which make an input large all the same:
/// they bound a length from below, or both numbers of a repeated pair from above.
fn counts_of_things(description: &Description) -> Vec<VariableId> {
    let bounding = |field: &Field, wanted: Side| {
        let limits = field.stated.bounds.iter().filter_map(|rule| rule.bound_on(field.variable));
        Vec::from_iter(
            limits.filter(|(side, _)| *side == wanted).flat_map(|(_, limit)| limit.variables()),
        )
    };
    let mut found = Vec::new();
    for (id, field) in description.fields.iter().enumerate() {
        let is_like_it = |other: &Field| {
            let is_below_it = field
                .stated
                .tests
                .iter()
                .any(|rule| rule.left == Expression::Variable(other.variable));
            other.within == field.within
                && (is_below_it || bounding(other, Side::Upper) == bounding(field, Side::Upper))
        };
        if description.variable_of(id).is_size {
            found.extend(bounding(field, Side::Lower));
        } else if field.within.is_some() && description.fields[..id].last().is_some_and(is_like_it)
        {
            found.extend(bounding(field, Side::Upper));
        }
    }
    // A bound such as 10^9 counts nothing that is in the file.
    let is_modest = |variable: &VariableId| {
        let mut highs = description.fields_of(*variable).flat_map(|id| {
            limits(description, id, description.fields[id].stated.all(), Side::Upper)
        });
        description.variables[*variable].kind == Kind::Integer
            && !highs
                .any(|(high, _)| matches!(high, Expression::Constant(high) if high.real() > 1e7))
    };
    found.retain(is_modest);
    found
}

/// The rules about a sum, as rules about each of its terms.
fn budgets(description: &Description, id: FieldId) -> Vec<Rule> {
    let (field, mut rules) = (&description.fields[id], Vec::new());
    for (total, term) in &field.terms {
        let at = |side, otherwise| {
            let limit = limits(description, id, field.stated.bounds.iter(), side).pop();
            limit.map_or(Expression::whole(otherwise), |(limit, _)| {
                term.replacing(field.variable, &limit)
            })
        };
        let with_the_rest = |each: Expression| {
            let rest = Expression::Variable(ROWS_LEFT).with(Operator::Times, each);
            Expression::Variable(*total)
                .with(Operator::Plus, term.clone())
                .with(Operator::Plus, rest)
        };
        let least = if field.is_in_a_form { Expression::whole(0) } else { at(Side::Lower, 1) };
        let share = term
            .clone()
            .with(Operator::Minus, least.clone())
            .with(Operator::Times, Expression::Variable(SHARES_EVENLY));
        let (lowest, highest) =
            (with_the_rest(least.with(Operator::Plus, share)), with_the_rest(at(Side::Upper, FAR)));
        let closing = field.within.iter().flat_map(|&within| &description.loops[within].closing);
        let about_it = closing
            .filter(|rule| rule.relation != Relation::Differs && rule.variables().contains(total));
        rules.extend(about_it.map(|rule| Rule {
            left: rule.left.replacing(*total, &lowest),
            right: rule.right.replacing(*total, &highest),
            ..rule.clone()
        }));
    }
    rules
}

/// Keeps a length such as `2^k` from outgrowing the size that was asked for.
fn room(description: &Description, id: FieldId) -> Vec<Rule> {
    let field = &description.fields[id];
    let low = limits(description, id, field.stated.bounds.iter(), Side::Lower)
        .pop()
        .map_or(Expression::whole(1), |low| low.0);
    let rule = |repeat: &Loop| match &repeat.count {
        Count::Of(count)
            if count.uses(&[Operator::Times, Operator::Power])
                && field.completes(&count.variables()) =>
        {
            let most = Expression::Variable(ROOM)
                .with(Operator::Max, count.replacing(field.variable, &low));
            Some(at_most(count.clone(), most, repeat.place))
        }
        _ => None,
    };
    description.loops.iter().filter_map(rule).collect()
}

fn give(description: &mut Description, rule: Rule, may_take: impl Fn(&Field) -> bool) {
    let variables = rule.variables();
    for field in
        description.fields.iter_mut().filter(|field| field.completes(&variables) && may_take(field))
    {
        if variables.len() <= MOST
            && field.implied.all().count() < MOST
            && !field.rules().any(|known| *known == rule)
        {
            field.add(rule.clone(), false);
        }
    }
}

fn at_most(left: Expression, right: Expression, place: Place) -> Rule {
    Rule { left, relation: Relation::AtMost, right, place }
}

/// The least or the greatest value that each rule allows a field.
fn limits<'a>(
    description: &'a Description,
    id: FieldId,
    rules: impl Iterator<Item = &'a Rule>,
    side: Side,
) -> Vec<(Expression, Place)> {
    let is_decimal = matches!(description.variable_of(id).kind, Kind::Decimal(_));
    let limit = |rule: &Rule| {
        let (_, limit) =
            rule.bound_on(description.fields[id].variable).filter(|bound| bound.0 == side)?;
        let step = i128::from(rule.relation == Relation::Below && !is_decimal);
        Some((limit.clone().plus(if side == Side::Lower { step } else { -step }), rule.place))
    };
    rules.filter_map(limit).take(MOST).collect()
}

/// What must hold before a field for it to have any value.
fn without_field(description: &Description, id: FieldId) -> Vec<Rule> {
    let field = &description.fields[id];
    let [lows, highs] =
        [Side::Lower, Side::Upper].map(|side| limits(description, id, field.rules(), side));
    let mut rules = Vec::new();
    for (low, _) in &lows {
        rules.extend(highs.iter().map(|(high, place)| at_most(low.clone(), high.clone(), *place)));
        let grows_with_it = |rule: &&Rule| {
            let may_fall = [Operator::Minus, Operator::Over, Operator::Modulo, Operator::Distance];
            rule.relation != Relation::Differs
                && rule.bound_on(field.variable).is_none()
                && !rule.right.mentions(field.variable)
                && !rule.left.uses(&may_fall)
        };
        let is_signed = matches!(low, Expression::Constant(low) if low.real() < 0.0);
        let others = field
            .stated
            .tests
            .iter()
            .filter(grows_with_it)
            .filter(|rule| !is_signed || !rule.left.uses(&[Operator::Times, Operator::Power]));
        rules.extend(
            others.map(|rule| Rule {
                left: rule.left.replacing(field.variable, low),
                ..rule.clone()
            }),
        );
    }
    rules
}

/// How many values the fields can take between them, if their bounds say.
fn span(description: &Description, fields: &[FieldId]) -> Option<Expression> {
    let extreme = |side, tightest, widest| {
        let of_field = |&id: &FieldId| {
            let limits = limits(description, id, description.fields[id].stated.bounds.iter(), side);
            limits
                .into_iter()
                .map(|(limit, _)| limit)
                .reduce(|one, other| one.with(tightest, other))
        };
        fields
            .iter()
            .filter_map(of_field)
            .reduce(|one, other| if one == other { one } else { one.with(widest, other) })
    };
    let low = extreme(Side::Lower, Operator::Max, Operator::Min)?;
    Some(extreme(Side::Upper, Operator::Min, Operator::Max)?.with(Operator::Minus, low.plus(-1)))
}

/// What its properties and its sums ask of a loop's length.
fn of_loop(description: &Description, id: LoopId) -> Vec<Rule> {
    let repeat = &description.loops[id];
    let count = match &repeat.count {
        Count::Of(count) => count.clone(),
        Count::Open(field, _) => Expression::Variable(description.fields[*field].variable),
    };
    let mut rules = Vec::new();
    for property in &repeat.properties {
        let (fields, place) = (&property.fields[..], property.place);
        let is_plain = |&field: &FieldId| {
            description.variable_of(field).kind == Kind::Integer
                && !description.fields[field].is_in_a_form
        };
        match property.quality {
            _ if !fields.iter().all(is_plain) => {}
            Quality::Distinct | Quality::Ordered { is_strict: true, .. } => {
                let spans: Option<Vec<_>> =
                    fields.iter().map(|&field| span(description, &[field])).collect();
                let room = spans.and_then(|spans| {
                    spans.into_iter().reduce(|one, other| one.with(Operator::Times, other))
                });
                rules.extend(room.map(|room| at_most(count.clone(), room, place)));
            }
            Quality::Graph(graph) => {
                let Some(vertices) = span(description, fields) else { continue };
                let pairs = vertices
                    .clone()
                    .with(Operator::Times, vertices.clone().plus(-1))
                    .with(Operator::Over, Expression::whole(2));
                rules.extend(graph.is_simple.then(|| at_most(count.clone(), pairs, place)));
                rules.extend(
                    graph
                        .is_connected
                        .then(|| at_most(vertices.clone().plus(-1), count.clone(), place)),
                );
                rules.extend(
                    graph.is_tree.then(|| at_most(count.clone(), vertices.plus(-1), place)),
                );
            }
            _ => {}
        }
    }
    for (field_id, field) in description
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| field.within == Some(id) && !field.is_in_a_form)
    {
        for (low, _) in limits(description, field_id, field.stated.bounds.iter(), Side::Lower) {
            for (total, term) in &field.terms {
                let least =
                    count.clone().with(Operator::Times, term.replacing(field.variable, &low));
                let about_it = repeat.closing.iter().filter(|rule| {
                    rule.left == Expression::Variable(*total) && rule.relation != Relation::Differs
                });
                rules.extend(
                    about_it
                        .filter(|_| *term == Expression::Variable(field.variable))
                        .map(|rule| Rule { left: least.clone(), ..rule.clone() }),
                );
            }
        }
    }
    rules
}
