//! Replays the contestant's moves, and accepts them if they solve the grid as fast as the jury's.

use std::cmp::Ordering;
use std::process::ExitCode;
use std::{env, fs};

use jury::clocks::Grid;
use jury::testlib::{JURY_FAILURE, WRONG_ANSWER, quit};

/// Returns the number of moves in `text` if they solve `grid`.
fn replay(mut grid: Grid, text: &str) -> Result<usize, String> {
    // Published solutions print either nothing or 0 for a solved grid.
    if grid.is_solved() && text.trim() == "0" {
        return Ok(0);
    }
    let mut moves = 0;
    for symbol in text.chars().filter(|symbol| !symbol.is_whitespace()) {
        match symbol.to_digit(10) {
            Some(number @ 1..) => grid = grid.after(number as usize),
            _ => return Err(format!("{symbol:?} is not a move")),
        }
        moves += 1;
    }
    if grid.is_solved() {
        Ok(moves)
    } else {
        Err(format!("leaves the clocks at {}", grid.to_string().trim().replace('\n', " / ")))
    }
}

fn check() -> Result<usize, (u8, String)> {
    let jury_failure = |reason: String| (JURY_FAILURE, reason);
    let files: Result<Vec<_>, _> = env::args_os().skip(1).map(fs::read).collect();
    let files = files.map_err(|error| jury_failure(error.to_string()))?;
    let texts: Vec<_> = files.iter().map(|bytes| String::from_utf8_lossy(bytes)).collect();
    let [input, output, answer] = &texts[..] else {
        return Err(jury_failure("usage: checker INPUT OUTPUT ANSWER".into()));
    };

    let grid = Grid::parse(input).map_err(jury_failure)?;
    let optimal = replay(grid, answer)
        .map_err(|reason| jury_failure(format!("the recorded answer is wrong: {reason}")))?;
    let moves = replay(grid, output).map_err(|reason| (WRONG_ANSWER, reason))?;
    match moves.cmp(&optimal) {
        Ordering::Equal => Ok(moves),
        Ordering::Greater => {
            Err((WRONG_ANSWER, format!("solves it in {moves}, optimal is {optimal}")))
        }
        Ordering::Less => Err(jury_failure(format!(
            "the recorded answer is not optimal: it takes {optimal} moves, and {moves} are enough"
        ))),
    }
}

fn main() -> ExitCode {
    match check() {
        Ok(moves) => quit(0, format!("solves it in {moves}")),
        Err((code, reason)) => quit(code, reason),
    }
}
