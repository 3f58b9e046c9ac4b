//! AtCoder ABC336 F, Rotation Puzzle, by plain bidirectional search.
//!
//! Idea: find every board within 10 turns of the start, and every board within 10 turns of the
//! goal. The answer is the least sum of distances over the boards found from both ends.
//!
//! Why it is right: a turn undoes itself, so distance from the goal is distance to it, and a
//! solution of at most 20 turns has a middle board within 10 turns of each end.
//!
//! Complexity: at most 2·3^10 − 1 = 118,097 boards a side, each of O(HW) time and memory.

use std::collections::HashMap;
use std::io;
use std::process::ExitCode;

const TURNS_A_SIDE: usize = 10;

#[derive(Clone, Copy)]
struct Shape {
    height: usize,
    width: usize,
}

fn turned(Shape { height, width }: Shape, board: &[u8], top: usize, left: usize) -> Vec<u8> {
    let mut next = board.to_vec();
    for row in 0..height - 1 {
        for column in 0..width - 1 {
            let to = (top + height - 2 - row) * width + (left + width - 2 - column);
            next[to] = board[(top + row) * width + (left + column)];
        }
    }
    next
}

fn distances_from(shape: Shape, origin: &[u8]) -> HashMap<Vec<u8>, usize> {
    let mut distances = HashMap::from([(origin.to_vec(), 0)]);
    let mut frontier = vec![origin.to_vec()];
    for distance in 1..=TURNS_A_SIDE {
        for board in std::mem::take(&mut frontier) {
            for (top, left) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let next = turned(shape, &board, top, left);
                if !distances.contains_key(&next) {
                    distances.insert(next.clone(), distance);
                    frontier.push(next);
                }
            }
        }
    }
    distances
}

fn fewest_turns(shape: Shape, start: &[u8]) -> Option<usize> {
    let goal: Vec<u8> = (1..=start.len() as u8).collect();
    let from_goal = distances_from(shape, &goal);
    distances_from(shape, start)
        .iter()
        .filter_map(|(board, there)| Some(there + from_goal.get(board)?))
        .min()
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
