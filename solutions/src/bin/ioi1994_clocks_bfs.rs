//! IOI 1994, The Clocks, by breadth-first search.
//!
//! Idea: a grid is nine base-4 digits. Search outwards from the given grid, note the move that
//! first reached each grid, and follow those links back from the solved one.
//!
//! Why it is right: breadth-first search reaches every grid by a shortest path. Moves commute, so
//! sorting the path does not change where it ends.
//!
//! Complexity: 4^9 grids with 9 moves each, and one link a grid.

use std::collections::VecDeque;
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

/// Two bits a clock, the first clock lowest.
type Grid = u32;

const SOLVED: Grid = 0;

#[derive(Clone, Copy)]
struct Link {
    parent: Grid,
    move_number: u8,
}

fn turn(grid: Grid, clocks: &[usize]) -> Grid {
    clocks.iter().fold(grid, |grid, clock| {
        let shift = 2 * (clock - 1);
        let turned = ((grid >> shift) + 1) % 4;
        (grid & !(3 << shift)) | (turned << shift)
    })
}

fn solve(clocks: [u8; 9]) -> Vec<usize> {
    let start = clocks.iter().rev().fold(0, |grid, &clock| grid * 4 + Grid::from(clock));
    let mut links: Vec<Option<Link>> = vec![None; 1 << 18];
    let mut queue = VecDeque::from([start]);
    while let Some(grid) = queue.pop_front().filter(|&grid| grid != SOLVED) {
        for (move_number, turned) in (1..).zip(MOVES) {
            let next = turn(grid, turned);
            if next != start && links[next as usize].is_none() {
                links[next as usize] = Some(Link { parent: grid, move_number });
                queue.push_back(next);
            }
        }
    }

    let mut moves = Vec::new();
    let mut grid = SOLVED;
    while let Some(link) = links[grid as usize] {
        moves.push(usize::from(link.move_number));
        grid = link.parent;
    }
    moves.sort_unstable();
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
