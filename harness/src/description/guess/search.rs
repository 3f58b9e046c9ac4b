//! Looks for the cheapest sequence of lines and loops that takes every input to its end.

use std::collections::BTreeMap;

use super::lines::{self, Example, Length, Line, Slot, Tail, Token, number};

/// How many of the cheapest ways to come to one line are followed further.
const BEAM: usize = 4;
const MOST_BLOCKS: usize = 12;
/// Of the rows of a loop, so many from each input decide its shape.
const MOST_EXAMPLES: usize = 60;
/// The most ways to divide tests that are priced, at any one place.
const MOST_PRICED: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Line(Line),
    Repeat(Extent, Vec<Block>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Of(Length),
    ToTheEnd,
    To(String),
}

type Input<'a> = Vec<Vec<Token<'a>>>;

/// A place in one input.
#[derive(Clone)]
struct Cursor<'a> {
    rest: &'a [Vec<Token<'a>>],
    known: Vec<Option<i64>>,
}

/// A way to come to one place in each of the inputs, or in each of the rows of a loop.
#[derive(Clone)]
struct Way<'a> {
    blocks: Vec<Block>,
    slots: Vec<Slot>,
    cursors: Vec<Cursor<'a>>,
    cost: f64,
}

/// A part of a test, before its shape is known: one line, or so many.
#[derive(Clone, Copy)]
enum Part {
    Line,
    /// By which single line of the test, if not outside it, which of its values, and what is added.
    Rows(Option<usize>, usize, i64),
}

/// The cheapest first.
pub fn layouts(inputs: &[&[u8]]) -> Vec<Vec<Block>> {
    let tokens = |line| {
        Vec::from_iter(
            <[u8]>::split(line, u8::is_ascii_whitespace).filter(|token| !token.is_empty()),
        )
    };
    let mut inputs: Vec<Input> = inputs
        .iter()
        .map(|input| input.split_inclusive(|&byte| byte == b'\n').map(tokens).collect())
        .collect();
    // A blank line may be an array with nothing in it, or may mean nothing.
    let mut found =
        if inputs.iter().flatten().any(Vec::is_empty) { search(&inputs) } else { Vec::new() };
    inputs.iter_mut().for_each(|lines| lines.retain(|line| !line.is_empty()));
    found.extend(search(&inputs));
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.into_iter().map(|(_, blocks)| blocks).collect()
}

fn search(inputs: &[Input]) -> Vec<(f64, Vec<Block>)> {
    let cursors = inputs.iter().map(|rest| Cursor { rest, known: Vec::new() }).collect();
    let start = Way { blocks: Vec::new(), slots: Vec::new(), cursors, cost: 0.0 };
    let mut waiting = BTreeMap::from([(start.lines_left(), vec![start])]);
    while let Some((left, mut ways)) = waiting.pop_last() {
        ways.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        if left == 0 {
            return ways.into_iter().take(2 * BEAM).map(|way| (way.cost, way.blocks)).collect();
        }
        let best =
            waiting.get(&0).into_iter().flatten().map(|way| way.cost).fold(f64::INFINITY, f64::min);
        for way in ways
            .iter()
            .take(BEAM)
            .filter(|way| way.blocks.len() < MOST_BLOCKS && way.cost < best + 3.0)
        {
            for next in way
                .lines(false, 0)
                .into_iter()
                .take(2)
                .chain(way.loops())
                .filter(|next| next.lines_left() < left)
            {
                waiting.entry(next.lines_left()).or_default().push(next);
            }
        }
    }
    Vec::new()
}

impl<'a> Way<'a> {
    fn lines_left(&self) -> usize {
        self.cursors.iter().map(|cursor| cursor.rest.len()).sum()
    }

    /// Each way on by one line, which has at least so many single values.
    fn lines(&self, is_repeated: bool, least_columns: usize) -> Vec<Way<'a>> {
        let examples = self
            .cursors
            .iter()
            .map(|cursor| Some(Example { tokens: cursor.rest.first()?, known: &cursor.known }));
        let shapes = lines::shapes(
            &examples.collect::<Option<Vec<_>>>().unwrap_or_default(),
            &self.slots,
            is_repeated,
        );
        let step = |(line, cost): (Line, f64)| {
            let mut way = self.clone();
            for cursor in &mut way.cursors {
                cursor.known.extend(line.values(&cursor.rest[0]));
                cursor.rest = &cursor.rest[1..];
            }
            line.extend(&mut way.slots);
            way.blocks.push(Block::Line(line));
            Way { cost: way.cost + cost, ..way }
        };
        shapes
            .into_iter()
            .filter(|(line, _)| line.columns.len() >= least_columns)
            .take(2)
            .map(step)
            .collect()
    }

    fn extents(&self) -> Vec<(Extent, f64)> {
        let fits = |length: Length| {
            self.cursors.iter().all(|cursor| {
                length.value(&cursor.known).is_some_and(|count| count <= cursor.rest.len())
            })
        };
        let counted = Length::all(&self.slots).into_iter().filter(|&(length, _)| fits(length));
        let mut extents =
            Vec::from_iter(counted.map(|(length, cost)| (Extent::Of(length), 1.5 + cost)));
        let first = self.cursors[0].rest;
        if self.cursors.len() > 1
            && first.len() > 1
            && self.cursors.iter().all(|cursor| cursor.rest.len() == first.len())
        {
            extents.push((Extent::Of(Length::Fixed(first.len())), 8.5));
        } else {
            extents.push((Extent::ToTheEnd, if self.blocks.is_empty() { 6.5 } else { 8.0 }));
        }
        let is_stop =
            |token: &Token| [&b"0"[..], b"-1", b"#", b"*", b"END", b"end", b"."].contains(token);
        let last = first.last().filter(|last| {
            !last.is_empty()
                && last.iter().all(is_stop)
                && self.cursors.iter().all(|cursor| cursor.rest.last() == Some(last))
        });
        extents.extend(
            last.filter(|last| **last != [b"end"])
                .map(|last| (Extent::To(String::from_utf8_lossy(&last.join(&b' ')).into()), 3.5)),
        );
        extents
    }

    fn loops(&self) -> Vec<Way<'a>> {
        let mut ways = Vec::new();
        for (extent, cost) in self.extents() {
            ways.extend(self.repeat(&extent, cost, &[Part::Line]));
            // Tests come first in a file, and go on to its end.
            let may_be_tests = self.blocks.len() <= 1
                && !matches!(extent, Extent::Of(length) if !matches!(length, Length::Scaled(_, 1, 0)));
            if may_be_tests {
                let mut bodies = Vec::new();
                self.find_bodies(&extent, &mut vec![Part::Line], &mut bodies);
                bodies.sort_by_key(Vec::len);
                ways.extend(
                    bodies
                        .iter()
                        .take(MOST_PRICED)
                        .filter_map(|body| self.repeat(&extent, cost + 0.5, body)),
                );
            } else if matches!(extent, Extent::Of(Length::Scaled(_, 1, 0))) {
                ways.extend(self.repeat(&extent, cost + 0.5, &[Part::Line, Part::Line]));
            }
        }
        ways
    }

    /// Those that begin with `body`, and by which the rows take all that is left.
    fn find_bodies(&self, extent: &Extent, body: &mut Vec<Part>, found: &mut Vec<Vec<Part>>) {
        if self.cursors.iter().any(|cursor| {
            !cursor.rest.is_empty() && after(cursor.rest, &cursor.known, body).is_none()
        }) {
            return;
        }
        let takes_all =
            |cursor| rows(cursor, extent, body, 0).is_some_and(|(_, rest)| rest.is_empty());
        if body.len() > 1 && self.cursors.iter().all(takes_all) {
            found.push(body.clone());
        }
        let singles = body.iter().filter(|part| matches!(part, Part::Line)).count();
        let mut next = Vec::from_iter((singles < 4).then_some(Part::Line));
        if body.len() - singles < 2 {
            let own = [0, singles - 1]
                .into_iter()
                .take(singles)
                .flat_map(|line| (0..3).map(move |place| (Some(line), place)));
            let sources = own.chain(
                (0..self.slots.len())
                    .filter(
                        |&slot| !matches!(extent, Extent::Of(length) if length.slots() == [slot]),
                    )
                    .map(|slot| (None, slot)),
            );
            next.extend(
                sources.flat_map(|(line, place)| [0, -1].map(|plus| Part::Rows(line, place, plus))),
            );
        }
        next.retain(|_| body.len() < 5);
        for part in next {
            body.push(part);
            self.find_bodies(extent, body, found);
            body.pop();
        }
    }

    /// The way on by a loop, if the lines can be divided so.
    fn repeat(&self, extent: &Extent, cost: f64, body: &[Part]) -> Option<Way<'a>> {
        let (mut way, mut starts) = (self.clone(), Vec::new());
        for cursor in &mut way.cursors {
            let (rows, rest) = rows(cursor, extent, body, MOST_EXAMPLES)?;
            starts
                .extend(rows.into_iter().map(|rest| Cursor { rest, known: cursor.known.clone() }));
            cursor.rest = rest;
        }
        if let Extent::Of(length) = extent {
            length.slots().into_iter().for_each(|slot| way.slots[slot].is_used = true);
        }
        let mut inner = Way { blocks: Vec::new(), slots: way.slots.clone(), cursors: starts, cost };
        let mut first_slots = Vec::new();
        for part in body {
            inner = match *part {
                Part::Line => {
                    let needed = body.iter().filter_map(|part| {
                        if let Part::Rows(line, place, _) = part
                            && *line == Some(first_slots.len())
                        {
                            Some(place + 1)
                        } else {
                            None
                        }
                    });
                    let needed = needed.max().unwrap_or(0);
                    first_slots.push(inner.slots.len());
                    let mut ways = inner.lines(body.len() == 1, needed);
                    let is_records = |way: &&mut Way| {
                        matches!(way.blocks[0], Block::Line(Line { tail: Tail::Nothing, .. }))
                    };
                    if let Some(records) =
                        ways.iter_mut().find(is_records).filter(|_| body.len() == 1)
                    {
                        records.cost -= self.likeness_to_edges(extent);
                    }
                    ways.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))?
                }
                Part::Rows(line, place, plus) => {
                    let length =
                        Length::Scaled(line.map_or(0, |line| first_slots[line]) + place, 1, plus);
                    let (_, cost) = Length::all(&inner.slots)
                        .into_iter()
                        .find(|(other, _)| *other == length)?;
                    inner.repeat(&Extent::Of(length), 1.5 + cost, &[Part::Line])?
                }
            };
        }
        let is_vague = |block: &Block| {
            matches!(block, Block::Line(Line { tail: Tail::Array(None, _) | Tail::Text, .. }))
        };
        let has_numbers = || {
            self.cursors
                .iter()
                .flat_map(|cursor| cursor.rest)
                .any(|line| line.iter().all(|token| number(token).is_some()))
        };
        // That would fit any file at all.
        if *extent == Extent::ToTheEnd && inner.blocks.iter().any(is_vague) && has_numbers() {
            return None;
        }
        let outer = way.slots.len();
        way.slots.copy_from_slice(&inner.slots[..outer]);
        way.cost += inner.cost;
        way.blocks.push(Block::Repeat(extent.clone(), inner.blocks));
        Some(way)
    }

    /// Something in favour of rows that start with two numbers of things which another slot counts.
    /// It tells n from m where they are equal.
    fn likeness_to_edges(&self, extent: &Extent) -> f64 {
        let &Extent::Of(length @ Length::Scaled(counter, 1, plus)) = extent else {
            return 0.0;
        };
        let are_edges_of = |slot: usize| {
            self.cursors.iter().all(|cursor| {
                let is_vertex = |token: &Token| {
                    number(token)
                        .zip(cursor.known[slot])
                        .is_some_and(|(end, count)| (0..=count).contains(&end))
                };
                let mut rows = cursor
                    .rest
                    .iter()
                    .take(length.value(&cursor.known).unwrap_or(0).min(MOST_EXAMPLES));
                rows.all(|row| {
                    (2..=4).contains(&row.len())
                        && row[0] != row[1]
                        && row[..2].iter().all(is_vertex)
                })
            })
        };
        let mut counts_of_vertices = if plus < 0 { counter..counter + 1 } else { 0..counter };
        if counts_of_vertices.any(are_edges_of) { 2.0 } else { 0.0 }
    }
}

type Lines<'a> = &'a [Vec<Token<'a>>];

/// Where the first `most` rows of a loop start, and what is left after all of them.
fn rows<'a>(
    cursor: &Cursor<'a>,
    extent: &Extent,
    body: &[Part],
    most: usize,
) -> Option<(Vec<Lines<'a>>, Lines<'a>)> {
    let (mut starts, mut rest, mut count) = (Vec::new(), cursor.rest, 0);
    let wanted =
        if let Extent::Of(length) = extent { Some(length.value(&cursor.known)?) } else { None };
    let left_at_the_end = usize::from(matches!(extent, Extent::To(_)));
    while wanted.map_or(rest.len() > left_at_the_end, |wanted| count < wanted) {
        starts.extend((count < most).then_some(rest));
        (rest, count) = (after(rest, &cursor.known, body)?, count + 1);
    }
    Some((starts, rest.get(left_at_the_end..)?))
}

/// What is left after one row.
fn after<'a>(mut rest: Lines<'a>, known: &[Option<i64>], body: &[Part]) -> Option<Lines<'a>> {
    let (mut singles, mut count) = ([&[][..]; 4], 0);
    for part in body {
        let length = match *part {
            Part::Line => {
                (singles[count], count) = (rest.first()?, count + 1);
                1
            }
            Part::Rows(Some(line), place, plus) => {
                number(singles[line].get(place)?)?.checked_add(plus)?
            }
            Part::Rows(None, slot, plus) => known[slot]?.checked_add(plus)?,
        };
        rest = rest.get(usize::try_from(length).ok()?..)?;
    }
    Some(rest)
}
