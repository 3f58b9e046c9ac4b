//! Edits that make values plainer. Equal values change together first, since a bug may need them equal.

use std::collections::{BTreeMap, BTreeSet};

use super::{Edit, Edits};
use crate::description::Description;
use crate::description::model::{Domain, FieldId, VariableId};
use crate::description::tree::{Node, Row, change_each_value, each_value};

/// With more values than this, they are changed only many at a time.
const MOST_ONE_BY_ONE: usize = 200;

/// Which values an edit is for.
#[derive(Clone)]
struct Among {
    variable: Option<VariableId>,
    /// By their order among those of the variable.
    turns: std::ops::Range<usize>,
}

impl Among {
    fn all(variable: Option<VariableId>) -> Among {
        Among { variable, turns: 0..usize::MAX }
    }

    fn edit<'a>(
        self,
        description: &'a Description,
        change: impl Fn(&mut Node) + Send + Sync + 'a,
    ) -> Edit<'a> {
        Box::new(move |row| {
            let mut turn = 0;
            change_each_value(row, &mut |id, node| {
                if is_free(description, id)
                    && self
                        .variable
                        .is_none_or(|variable| variable == description.fields[id].variable)
                {
                    if self.turns.contains(&turn) {
                        change(node);
                    }
                    turn += 1;
                }
            });
            None
        })
    }

    fn on_integers<'a>(
        self,
        description: &'a Description,
        change: impl Fn(i128) -> i128 + Send + Sync + 'a,
    ) -> Edit<'a> {
        self.edit(description, move |node| {
            if let Node::Integer(_, value) = node {
                *value = change(*value)
            }
        })
    }

    fn on_written<'a>(
        self,
        description: &'a Description,
        change: impl Fn(&mut Vec<u8>) + Send + Sync + 'a,
    ) -> Edit<'a> {
        self.edit(description, move |node| {
            if let Node::Written(_, token) = node {
                change(token)
            }
        })
    }
}

fn is_free(description: &Description, id: FieldId) -> bool {
    let variable = description.variable_of(id);
    !variable.is_size || variable.kind.is_words()
}

pub fn edits<'a>(description: &'a Description, row: &Row, parts: usize) -> Edits<'a> {
    let mut columns = BTreeMap::<VariableId, Vec<Node>>::new();
    each_value(row, &mut |id, node| {
        if is_free(description, id) {
            columns.entry(description.fields[id].variable).or_default().push(node.clone())
        }
    });
    let mut edits = Edits::default();
    for (&variable, column) in &columns {
        for turns in edits.parts_of(column.len(), parts) {
            // Zero is then raised to the least that is allowed.
            edits
                .list
                .push(Among { variable: Some(variable), turns }.on_integers(description, |_| 0));
        }
    }
    if parts > 1 {
        return edits;
    }
    let (list, total) = (&mut edits.list, columns.values().map(Vec::len).sum::<usize>());
    let each_column =
        columns.iter().map(|(&variable, column)| (Some(variable), integers(column.iter())));
    for (variable, values) in
        [(None, integers(columns.values().flatten()))].into_iter().chain(each_column)
    {
        let ranks = Vec::from_iter(values.iter().copied());
        let rank = move |value: i128| {
            (ranks.partition_point(|&it| it < value) as i128)
                - (ranks.partition_point(|&it| it < 0) as i128)
                + i128::from(value > 0 && !ranks.contains(&0))
        };
        list.push(Among::all(variable).on_integers(description, rank));
        list.push(Among::all(variable).on_integers(description, |value| value / 2));
        for &old in values.iter().filter(|_| values.len() <= MOST_ONE_BY_ONE) {
            list.extend(smaller(old).map(|new| {
                Among::all(variable)
                    .on_integers(description, move |value| if value == old { new } else { value })
            }));
            let exchange = move |value| {
                if value == old {
                    old - 1
                } else if value == old - 1 {
                    old
                } else {
                    value
                }
            };
            list.push(Among::all(variable).on_integers(description, exchange));
        }
    }
    for (&variable, column) in &columns {
        let is_words = description.variables[variable].kind.is_words();
        if is_words {
            list.extend(of_letters(description, variable, column));
        }
        for (turn, node) in column.iter().enumerate().filter(|_| total <= MOST_ONE_BY_ONE) {
            let one = Among { variable: Some(variable), turns: turn..turn + 1 };
            match node {
                Node::Integer(_, old) => list.extend(
                    smaller(*old).map(|new| one.clone().on_integers(description, move |_| new)),
                ),
                Node::Written(_, old) => {
                    let others = if is_words {
                        plainer_words(description, variable, old)
                    } else {
                        plainer_decimals(old)
                    };
                    list.extend(others.into_iter().map(|new| {
                        one.clone().on_written(description, move |token| token.clone_from(&new))
                    }));
                }
                _ => {}
            }
        }
    }
    edits
}

fn integers<'a>(nodes: impl Iterator<Item = &'a Node>) -> BTreeSet<i128> {
    nodes
        .filter_map(|node| if let Node::Integer(_, value) = node { Some(*value) } else { None })
        .collect()
}

/// The boldest first. The rest, tried again after each success, are a binary search.
fn smaller(value: i128) -> impl Iterator<Item = i128> {
    let steps = (1..127).map(move |shift| value / (1 << shift)).take_while(|&step| step != 0);
    [0, 1, 2, value.abs()]
        .into_iter()
        .chain(steps.map(move |step| value - step))
        .chain([value - value.signum()])
}

/// For each letter, each earlier one in its place everywhere.
fn of_letters<'a>(
    description: &'a Description,
    variable: VariableId,
    column: &[Node],
) -> Vec<Edit<'a>> {
    let words = column
        .iter()
        .filter_map(|node| if let Node::Written(_, word) = node { Some(word) } else { None });
    let used = BTreeSet::from_iter(words.flatten().copied());
    let pairs = used.iter().flat_map(|&old| {
        first_letters(description, variable)
            .filter(move |&new| new < old)
            .map(move |new| (old, new))
    });
    let replace = |(old, new)| {
        Among::all(None).on_written(description, move |word| {
            word.iter_mut().filter(|letter| **letter == old).for_each(|letter| *letter = new)
        })
    };
    pairs.map(replace).collect()
}

fn first_letters(description: &Description, variable: VariableId) -> impl Iterator<Item = u8> {
    let letters = match &description.variables[variable].domain {
        Some((Domain::Letters(letters), _)) => &letters[..],
        Some(_) => &[],
        None => &b"abcd"[..],
    };
    letters.iter().copied().filter(|&letter| letter != b' ').take(4)
}

fn plainer_words(description: &Description, variable: VariableId, word: &[u8]) -> Vec<Vec<u8>> {
    if let Some((Domain::Choices(choices), _)) = &description.variables[variable].domain {
        return choices.iter().map(|choice| choice.clone().into()).collect();
    }
    let first = first_letters(description, variable).next();
    let with_first_at = |at: usize| Some([&word[..at], &[first?], &word[at + 1..]].concat());
    (0..word.len().min(MOST_ONE_BY_ONE)).filter_map(with_first_at).collect()
}

fn plainer_decimals(decimal: &[u8]) -> Vec<Vec<u8>> {
    let whole = decimal.split(|&byte| byte == b'.').next().unwrap_or_default();
    let shorter = &decimal[..decimal.len().saturating_sub(1)];
    let unsigned = decimal.strip_prefix(b"-").unwrap_or(decimal);
    let half = crate::description::numbers::integer(whole)
        .map(|whole| (whole / 2).to_string())
        .unwrap_or_default();
    let all = [
        b"0",
        b"1",
        half.as_bytes(),
        whole,
        shorter.strip_suffix(b".").unwrap_or(shorter),
        unsigned,
    ];
    all.into_iter().filter(|text| *text != b"-0").map(Vec::from).collect()
}
