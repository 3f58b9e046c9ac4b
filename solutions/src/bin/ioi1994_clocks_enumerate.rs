//! IOI 1994, The Clocks, by trying everything.
//!
//! Idea: make each move 0 to 3 times, in all 4^9 combinations, and keep the shortest that works.
//!
//! Why it is right: the order of moves does not matter and four of a kind change nothing, so some
//! shortest solution is among these combinations.
//!
//! Complexity: 4^9 combinations of 9 moves each, in constant memory.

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

type Counts = [u8; 9];

fn solves(mut clocks: [u8; 9], counts: &Counts) -> bool {
    for (turned, count) in MOVES.iter().zip(counts) {
        for clock in *turned {
            clocks[clock - 1] += count;
        }
    }
    clocks.iter().all(|clock| clock % 4 == 0)
}

fn solve(clocks: [u8; 9]) -> Vec<usize> {
    let best: Counts = (0..1u32 << 18)
        .map(|digits| std::array::from_fn(|nth| (digits >> (2 * nth)) as u8 % 4))
        .filter(|counts| solves(clocks, counts))
        .min_by_key(|counts| counts.iter().sum::<u8>())
        .expect("every grid has a solution");
    (1..).zip(best).flat_map(|(number, count)| vec![number; usize::from(count)]).collect()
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
