//! Edits that take out tests, rows, vertices and letters.

use std::collections::VecDeque;

use super::Edits;
use super::mend::Gap;
use super::relabel::{self, Manner};
use crate::description::Description;
use crate::description::model::{Count, Domain, Side};
use crate::description::tree::{Node, Row};

/// A bound such as 10^9 cannot be taken apart one by one.
const MOST_PARTS_OF_A_BOUND: usize = 64;

/// From the top to a row: at each step a node, and a row of that.
type Path = Vec<(usize, usize)>;

fn row_at<'a>(top: &'a mut Row, path: &Path) -> &'a mut Row {
    path.iter().fold(top, |row, &(node, inner)| &mut row[node].rows_mut()[inner])
}

/// The outermost come first.
pub fn edits<'a>(description: &'a Description, top: &Row, parts: usize) -> Edits<'a> {
    let pointers = Vec::from_iter(
        (0..description.variables.len()).map(|id| relabel::pointers_to(description, id)),
    );
    let (mut edits, mut rows) = (Edits::default(), VecDeque::from([(Path::new(), top)]));
    while let Some((path, row)) = rows.pop_front() {
        for (place, node) in row.iter().enumerate() {
            match node {
                &Node::Integer(id, value) => {
                    let (pointers, is_size) = (
                        &pointers[description.fields[id].variable],
                        description.variable_of(id).is_size,
                    );
                    let Ok(count) = usize::try_from(value) else { continue };
                    if (!is_size && pointers.is_empty())
                        || (parts > MOST_PARTS_OF_A_BOUND && (!is_size || count > 1 << 24))
                    {
                        continue;
                    }
                    let manners = if pointers.is_empty() {
                        &[Manner::Keep, Manner::Level][..]
                    } else {
                        &[Manner::Drop, Manner::Merge, Manner::Keep, Manner::Level]
                    };
                    for (part, &manner) in edits
                        .parts_of(count, parts)
                        .flat_map(|part| manners.iter().map(move |manner| (part.clone(), manner)))
                    {
                        let (path, pointers) = (path.clone(), pointers.clone());
                        edits.list.push(Box::new(move |top| {
                            let row = row_at(top, &path);
                            row[place] = Node::Integer(id, (count - part.len()) as i128);
                            relabel::relabel(
                                description,
                                row,
                                &pointers,
                                id,
                                count,
                                part.clone(),
                                manner,
                            );
                            Some(Gap { length: part.len(), after: count - part.end })
                        }));
                    }
                }
                Node::Written(id, word)
                    if description.variable_of(*id).kind.is_words()
                        && !matches!(
                            description.variable_of(*id).domain,
                            Some((Domain::Choices(_), _))
                        ) =>
                {
                    cut(&mut edits, &path, place, word.len(), parts);
                }
                Node::Rows(id, inner)
                    if matches!(description.loops[*id].count, Count::Open(..)) =>
                {
                    // Unless it says so, it has at least one row.
                    let keeps_one = matches!(description.loops[*id].count, Count::Open(length, _) if description.lacks(length, Side::Lower));
                    if !keeps_one || inner.len() > 1 {
                        cut(
                            &mut edits,
                            &path,
                            place,
                            inner.len(),
                            if keeps_one { parts.max(2) } else { parts },
                        );
                    }
                }
                _ => {}
            }
            let may_hold_more = |(_, row): &(usize, &Row)| {
                row.iter().any(|node| !matches!(node, Node::Integer(id, _) if !description.variable_of(*id).is_size && pointers[description.fields[*id].variable].is_empty()))
            };
            let inner = node.rows().iter().enumerate().filter(may_hold_more);
            rows.extend(inner.map(|(number, row)| ([&path[..], &[(place, number)]].concat(), row)));
        }
    }
    edits
}

/// For what has no counter: a word, or the rows of an open loop.
fn cut(edits: &mut Edits, path: &Path, place: usize, length: usize, parts: usize) {
    for part in edits.parts_of(length, parts) {
        let path = path.clone();
        edits.list.push(Box::new(move |top| {
            match &mut row_at(top, &path)[place] {
                Node::Written(_, word) => drop(word.drain(part.clone())),
                Node::Rows(_, rows) => drop(rows.drain(part.clone())),
                _ => {}
            }
            Some(Gap { length: part.len(), after: length - part.end })
        }));
    }
}
