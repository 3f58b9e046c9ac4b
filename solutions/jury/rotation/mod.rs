//! The jury's model of Rotation Puzzle.

use std::fmt;

use crate::random::Random;
use crate::testlib::line;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Board {
    height: usize,
    width: usize,
    tiles: Vec<u8>,
}

/// The kinds of board that stress a solution in different ways.
#[derive(Clone, Copy, Debug)]
pub enum Scramble {
    /// This many turns from the goal, though a shorter way back may exist.
    Turns(usize),
    /// The same, with two tiles swapped: a search that follows only some tiles is fooled.
    NearlyRight(usize),
    /// Any permutation, and so almost never solvable.
    Shuffled,
}

impl Board {
    pub fn solved(height: usize, width: usize) -> Board {
        Board { height, width, tiles: (1..=(height * width) as u8).collect() }
    }

    pub fn parse(text: &str) -> Result<Board, String> {
        let number =
            |token: &str| token.parse().map_err(|_| format!("{token:.20} is not in 1..=64"));
        let numbers: Vec<u8> = text.split_whitespace().map(number).collect::<Result<_, _>>()?;
        let (height, width, tiles) = match &numbers[..] {
            [height @ 3..=8, width @ 3..=8, tiles @ ..] => (*height, *width, tiles.to_vec()),
            _ => return Err("the input must start with H and W, each from 3 to 8".into()),
        };
        let board = Board { height: height.into(), width: width.into(), tiles };
        let mut sorted = board.clone();
        sorted.tiles.sort_unstable();
        if sorted != board.goal() {
            return Err(format!("the tiles must be 1 to {}, once each", height * width));
        }
        Ok(board)
    }

    #[must_use]
    pub fn goal(&self) -> Board {
        Board::solved(self.height, self.width)
    }

    /// The board after turning one of the four rectangles, numbered 0 to 3.
    #[must_use]
    pub fn turned(&self, rectangle: usize) -> Board {
        let (top, left) = (rectangle / 2, rectangle % 2);
        let cells = (top..top + self.height - 1)
            .flat_map(|row| row * self.width + left..(row + 1) * self.width + left - 1);
        let mut next = self.clone();
        for (to, from) in cells.clone().zip(cells.rev()) {
            next.tiles[to] = self.tiles[from];
        }
        next
    }

    #[must_use]
    pub fn scrambled(mut self, scramble: Scramble, random: &mut Random) -> Board {
        match scramble {
            Scramble::Turns(turns) => {
                let mut rectangle = random.below(4);
                for _ in 0..turns {
                    rectangle = (rectangle + 1 + random.below(3)) % 4;
                    self = self.turned(rectangle);
                }
            }
            Scramble::NearlyRight(turns) => {
                self = self.scrambled(Scramble::Turns(turns), random);
                let area = self.tiles.len();
                let first = random.below(area);
                self.tiles.swap(first, (first + 1 + random.below(area - 1)) % area);
            }
            Scramble::Shuffled => random.shuffle(&mut self.tiles),
        }
        self
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {}", self.height, self.width)?;
        self.tiles.chunks(self.width).try_for_each(|row| writeln!(f, "{}", line(row)))
    }
}

/// All 36 heights and widths that the statement allows.
pub fn shapes() -> impl Iterator<Item = (usize, usize)> {
    (3..=8).flat_map(|height| (3..=8).map(move |width| (height, width)))
}
