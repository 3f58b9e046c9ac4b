//! IOI 1994, The Clocks, by linear algebra.
//!
//! Idea: moves commute and four of a kind cancel, so a solution is a vector `x` of counts in 0..4
//! with `A x = -clocks (mod 4)`, where column `m` of `A` marks the clocks that move `m` turns.
//!
//! Why it is right: `A` has determinant 5, a unit modulo 4, so exactly one such `x` exists. Every
//! other solution adds whole rounds of four moves to it, and is longer.
//!
//! Complexity: one 9×9 matrix-vector product. The compiler inverts `A`.
//!
//! Tested on all 4^9 grids against breadth-first distances.

use std::io;
use std::process::ExitCode;

/// The clocks that each move turns, numbered 1 to 9 by rows.
const MOVES: [&[usize]; 9] = [
    &[1, 2, 4, 5],
    &[1, 2, 3],
    &[2, 3, 5, 6],
    &[1, 4, 7],
    &[2, 4, 5, 6, 8],
    &[3, 6, 9],
    &[4, 5, 7, 8],
    &[7, 8, 9],
    &[5, 6, 8, 9],
];

/// `[A | I]` after Gauss-Jordan elimination modulo 4, which leaves `[I | A⁻¹]`.
const ELIMINATED: [[u8; 18]; 9] = eliminate(augmented_move_matrix());

const fn augmented_move_matrix() -> [[u8; 18]; 9] {
    let mut rows = [[0; 18]; 9];
    let mut column = 0;
    while column < 9 {
        let mut nth = 0;
        while nth < MOVES[column].len() {
            rows[MOVES[column][nth] - 1][column] = 1;
            nth += 1;
        }
        rows[column][9 + column] = 1;
        column += 1;
    }
    rows
}

const fn eliminate(mut rows: [[u8; 18]; 9]) -> [[u8; 18]; 9] {
    let mut column = 0;
    while column < 9 {
        // The units modulo 4 are 1 and 3, and each is its own inverse.
        let mut odd = column;
        while rows[odd][column].is_multiple_of(2) {
            odd += 1;
        }
        let pivot = add_multiple([0; 18], rows[odd], rows[odd][column]);
        rows[odd] = rows[column];
        let mut row = 0;
        while row < 9 {
            rows[row] = add_multiple(rows[row], pivot, 4 - rows[row][column]);
            row += 1;
        }
        rows[column] = pivot;
        column += 1;
    }
    rows
}

const fn add_multiple(mut row: [u8; 18], other: [u8; 18], factor: u8) -> [u8; 18] {
    let mut column = 0;
    while column < 18 {
        row[column] = (row[column] + other[column] * factor) % 4;
        column += 1;
    }
    row
}

/// Returns the fewest moves that bring every clock to 12, in ascending order.
pub fn solve(clocks: [u8; 9]) -> Vec<usize> {
    let mut moves = Vec::new();
    for (number, row) in (1..).zip(&ELIMINATED) {
        let count: u8 = row[9..].iter().zip(clocks).map(|(entry, clock)| entry * (4 - clock)).sum();
        moves.extend(std::iter::repeat_n(number, usize::from(count % 4)));
    }
    moves
}

/// Returns how many quarter turns past 12 each clock stands.
fn parse(input: &str) -> Result<[u8; 9], String> {
    let tokens: Vec<&str> = input.split_whitespace().collect();
    if tokens.len() != 9 {
        return Err(format!("expected 9 clocks, found {}", tokens.len()));
    }
    let read_as = |faces: [&str; 4]| {
        let mut clocks = [0; 9];
        for (clock, token) in clocks.iter_mut().zip(&tokens) {
            *clock = faces.iter().position(|face| face == token)? as u8;
        }
        Some(clocks)
    };
    let hours = read_as(["12", "3", "6", "9"]);
    let quarter_turns = read_as(["0", "1", "2", "3"]);
    if hours.is_some() && quarter_turns.is_some() {
        eprintln!("note: nine 3s could be hours or quarter turns; reading them as hours");
    }
    hours.or(quarter_turns).ok_or_else(|| {
        "the clocks must all be hours (3, 6, 9, 12) or all be quarter turns (0 to 3)".to_string()
    })
}

fn main() -> ExitCode {
    let input = io::read_to_string(io::stdin()).map_err(|error| error.to_string());
    match input.and_then(|input| parse(&input)) {
        Ok(clocks) => {
            let moves: Vec<String> = solve(clocks).iter().map(usize::to_string).collect();
            println!("{}", moves.join(" "));
            ExitCode::SUCCESS
        }
        Err(reason) => {
            eprintln!("bad input: {reason}");
            ExitCode::FAILURE
        }
    }
}
