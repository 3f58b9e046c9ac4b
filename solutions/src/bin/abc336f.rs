//! AtCoder ABC336 F, Rotation Puzzle, by meeting in the middle without making the middle boards.
//!
//! Idea: fingerprint a board as its dot product with a fixed grid of weights. A turn swaps cells
//! in pairs, so turning the board gives the same product as turning the weights. The fingerprint
//! of a board after ten turns is therefore the product of the board after the first five and the
//! weights after the last five, made backwards. A few hundred of each give all 78,732 fingerprints
//! of depth ten, at one short vectorised loop apiece.
//!
//! Why it is right: a shortest solution never repeats a turn at once, since a turn undoes itself.
//! For each length from 0 up, all such routes from the start and from the goal are paired, so the
//! first length that meets is the answer. Equal boards have equal fingerprints, so no meeting is
//! missed, and a meeting counts only once both boards have been made and compared in full.
//!
//! Complexity: O(3^10) products of 64 cells, O(3^10) fingerprints and O(3^5) boards in memory.
//!
//! Tested against the plain bidirectional search on all 36 shapes.

use std::io;
use std::process::ExitCode;

const MOST_TURNS: usize = 20;

/// Tile labels or weights, by rows, then zeros. Sixteen bits multiply eight at a time with SSE2.
type Cells = [i16; 64];

/// One of four rectangles: bit 1 is its top row and bit 0 its left column.
type Turn = u8;

type Fingerprint = u32;

#[derive(Clone, Copy)]
struct Shape {
    height: usize,
    width: usize,
}

impl Shape {
    fn turned(self, cells: &Cells, turn: Turn) -> Cells {
        let Shape { height, width } = self;
        let corner = usize::from(turn / 2) * width + usize::from(turn % 2);
        let mut next = *cells;
        for row in 0..height - 1 {
            let from = &cells[corner + row * width..][..width - 1];
            let to = &mut next[corner + (height - 2 - row) * width..][..width - 1];
            to.iter_mut().zip(from.iter().rev()).for_each(|(to, from)| *to = *from);
        }
        next
    }
}

/// Where some turns lead.
struct Walk {
    cells: Cells,
    last: Option<Turn>,
    /// The walk one turn shorter, as an index into the layer before.
    parent: usize,
}

/// Layer `n` holds every walk of `n` turns from `origin` that never repeats a turn at once, in four
/// equal blocks by last turn.
fn walks(shape: Shape, origin: Cells) -> Vec<Vec<Walk>> {
    let mut layers = vec![vec![Walk { cells: origin, last: None, parent: 0 }]];
    for length in 0..MOST_TURNS.div_ceil(4) {
        let mut layer = Vec::with_capacity(4 * 3usize.pow(length as u32));
        for turn in 0..4 {
            for (parent, walk) in layers[length].iter().enumerate() {
                if walk.last != Some(turn) {
                    let cells = shape.turned(&walk.cells, turn);
                    layer.push(Walk { cells, last: Some(turn), parent });
                }
            }
        }
        layers.push(layer);
    }
    layers
}

/// Every route of `depth` turns from one end: a walk of the board joined to a walk of the weights.
struct Frontier<'a> {
    boards: Vec<Vec<Walk>>,
    weights: &'a [Vec<Walk>],
    depth: usize,
    fingerprints: Vec<Fingerprint>,
}

impl<'a> Frontier<'a> {
    fn new(shape: Shape, origin: Cells, weights: &'a [Vec<Walk>]) -> Self {
        let mut fingerprints = Vec::with_capacity(4 * 3usize.pow(MOST_TURNS as u32 / 2 - 1));
        fingerprints.push(product(&origin, &weights[0][0].cells));
        Frontier { boards: walks(shape, origin), weights, depth: 0, fingerprints }
    }

    /// The walks of the board that can come before `tail` without repeating a turn.
    fn heads(&self, tail: &Walk) -> impl Iterator<Item = &Walk> + use<'_> {
        let heads = &self.boards[self.depth.div_ceil(2)];
        let repeats = tail.last.map_or(0..0, |turn| {
            let quarter = heads.len() / 4;
            quarter * usize::from(turn)..quarter * usize::from(turn + 1)
        });
        heads[..repeats.start].iter().chain(&heads[repeats.end..])
    }

    fn deepen(&mut self) {
        self.depth += 1;
        let mut fingerprints = std::mem::take(&mut self.fingerprints);
        fingerprints.clear();
        for tail in &self.weights[self.depth / 2] {
            fingerprints.extend(self.heads(tail).map(|head| product(&head.cells, &tail.cells)));
        }
        self.fingerprints = fingerprints;
    }

    /// Makes the board whose fingerprint is at `route`.
    fn board(&self, shape: Shape, route: usize) -> Cells {
        let mut length = self.depth / 2;
        let heads_a_tail = self.fingerprints.len() / self.weights[length].len();
        let mut tail = &self.weights[length][route / heads_a_tail];
        let mut board = self.heads(tail).nth(route % heads_a_tail).expect("a listed route").cells;
        while let Some(turn) = tail.last {
            board = shape.turned(&board, turn);
            length -= 1;
            tail = &self.weights[length][tail.parent];
        }
        board
    }
}

/// Takes eight terms at a time: the shape that compiles to SSE2's `pmaddwd`.
#[inline(never)]
fn product(board: &Cells, weights: &Cells) -> Fingerprint {
    let mut sum = 0;
    for (a, b) in board.as_chunks::<8>().0.iter().zip(weights.as_chunks::<8>().0) {
        let terms: [i32; 8] = std::array::from_fn(|cell| i32::from(a[cell]) * i32::from(b[cell]));
        sum = terms.into_iter().fold(sum, i32::wrapping_add);
    }
    sum as Fingerprint
}

/// Returns each of `candidates` that may be among `members`, with its index: all that
/// are, and under one in a hundred of the rest. This is a Bloom filter with two bits in one word.
fn sift(
    candidates: &[Fingerprint],
    members: impl ExactSizeIterator<Item = Fingerprint>,
) -> Vec<(Fingerprint, usize)> {
    let words = (members.len() / 4).next_power_of_two().max(2048);
    let word = |print: Fingerprint| (print >> 12) as usize & (words - 1);
    let bits = |print: Fingerprint| (1u64 << (print % 64)) | (1 << (print / 64 % 64));
    let mut filter = vec![0; words];
    members.for_each(|print| filter[word(print)] |= bits(print));
    let mut passed = Vec::new();
    for (index, &print) in candidates.iter().enumerate() {
        if bits(print) & !filter[word(print)] == 0 {
            passed.push((print, index));
        }
    }
    passed
}

fn meet(shape: Shape, larger: &Frontier, smaller: &Frontier) -> bool {
    let left = sift(&larger.fingerprints, smaller.fingerprints.iter().copied());
    let mut right = sift(&smaller.fingerprints, left.iter().map(|&(print, _)| print));
    right.sort_unstable();
    left.iter().any(|&(print, route)| {
        right[right.partition_point(|&(other, _)| other < print)..]
            .iter()
            .take_while(|&&(other, _)| other == print)
            .any(|&(_, other)| larger.board(shape, route) == smaller.board(shape, other))
    })
}

/// Spreads small numbers over 16 bits. Each step is reversible, so distinct tiles stay distinct.
fn scattered(numbers: impl Iterator<Item = u8>) -> Cells {
    let mut cells = [0; 64];
    for (cell, number) in cells.iter_mut().zip(numbers) {
        let mix = |bits: u16, odd: u16| (bits ^ (bits >> 7)).wrapping_mul(odd);
        *cell = [0x9e37, 0x85eb, 0xc2b3].into_iter().fold(u16::from(number), mix) as i16;
    }
    cells
}

fn fewest_turns(shape: Shape, tiles: &[u8]) -> Option<usize> {
    let weights = walks(shape, scattered(128..192));
    let mut ahead = Frontier::new(shape, scattered(tiles.iter().copied()), &weights);
    let mut behind = Frontier::new(shape, scattered(1..=tiles.len() as u8), &weights);
    (0..=MOST_TURNS).find(|&turns| {
        if turns > 0 {
            std::mem::swap(&mut ahead, &mut behind);
            ahead.deepen();
        }
        meet(shape, &ahead, &behind)
    })
}

fn parse(input: &str) -> Result<(Shape, Vec<u8>), String> {
    let numbers = (1..)
        .zip(input.split_whitespace())
        .map(|(nth, token)| token.parse().map_err(|_| format!("value {nth} is not in 1..=64")))
        .collect::<Result<Vec<u8>, _>>()?;
    let [height @ 3..=8, width @ 3..=8, ref tiles @ ..] = numbers[..] else {
        return Err("expected H and W first, each from 3 to 8".to_string());
    };
    let area = height * width;
    if tiles.len() != usize::from(area) {
        return Err(format!("expected {area} tiles, found {}", tiles.len()));
    }
    if let Some(missing) = (1..=area).find(|tile| !tiles.contains(tile)) {
        return Err(format!("the tiles are not a permutation of 1..={area}: {missing} is missing"));
    }
    Ok((Shape { height: height.into(), width: width.into() }, tiles.to_vec()))
}

fn main() -> ExitCode {
    let input = io::read_to_string(io::stdin()).map_err(|error| error.to_string());
    match input.and_then(|input| parse(&input)) {
        Ok((shape, tiles)) => {
            println!("{}", fewest_turns(shape, &tiles).map_or(-1, |turns| turns as i32));
            ExitCode::SUCCESS
        }
        Err(reason) => {
            eprintln!("bad input: {reason}");
            ExitCode::FAILURE
        }
    }
}
