//! The jury's model of The Clocks.

use std::fmt;

use crate::testlib::line;

/// The clocks that each move turns, lettered by rows as in the statement.
const MOVES: [&str; 9] = ["ABDE", "ABC", "BCEF", "ADG", "BDEFH", "CFI", "DEGH", "GHI", "EFHI"];

/// How an input writes a clock that is 0, 1, 2 or 3 quarter turns past 12.
pub type Notation = [&'static str; 4];

pub const HOURS: Notation = ["12", "3", "6", "9"];
pub const QUARTER_TURNS: Notation = ["0", "1", "2", "3"];

#[derive(Clone, Copy)]
pub struct Grid {
    pub quarter_turns: [u8; 9],
    pub notation: Notation,
}

impl Grid {
    pub fn parse(text: &str) -> Result<Grid, String> {
        let tokens: Vec<&str> = text.split_whitespace().collect();
        if tokens.len() != 9 {
            return Err(format!("expected 9 clocks, found {}", tokens.len()));
        }
        let read_as = |notation: Notation| {
            let face = |token: &&str| (0..4).find(|&turns| notation[usize::from(turns)] == *token);
            let faces: Vec<u8> = tokens.iter().map(face).collect::<Option<_>>()?;
            Some(Grid { quarter_turns: faces.try_into().ok()?, notation })
        };
        read_as(HOURS).or_else(|| read_as(QUARTER_TURNS)).ok_or_else(|| {
            "the clocks are neither all hours (3, 6, 9, 12) nor all quarter turns (0 to 3)".into()
        })
    }

    /// The grid after the move with this number, from 1 to 9.
    #[must_use]
    pub fn after(mut self, number: usize) -> Grid {
        for letter in MOVES[number - 1].bytes() {
            let clock = &mut self.quarter_turns[usize::from(letter - b'A')];
            *clock = (*clock + 1) % 4;
        }
        self
    }

    pub fn is_solved(&self) -> bool {
        self.quarter_turns == [0; 9]
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.quarter_turns.chunks(3).try_for_each(|row| {
            writeln!(f, "{}", line(row.iter().map(|&turns| self.notation[usize::from(turns)])))
        })
    }
}
