//! Wrong on purpose (TLE or MLE, whichever comes first): a breadth-first search from the start
//! alone. Its answers are right, but 20 turns deep there are about 7 billion boards.

use std::collections::{HashSet, VecDeque};

use jury::rotation::Board;

/// Ends the search by itself, at about 3 GiB, when it is run with no judge to stop it.
const MOST_BOARDS: usize = 12_000_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let start = Board::parse(&std::io::read_to_string(std::io::stdin())?)?;
    let goal = start.goal();
    let mut seen = HashSet::from([start.clone()]);
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((board, turns)) = queue.pop_front() {
        if board == goal {
            println!("{turns}");
            return Ok(());
        }
        if seen.len() > MOST_BOARDS {
            return Err("out of memory".into());
        }
        if turns < 20 {
            let next = (0..4).map(|turn| board.turned(turn));
            queue.extend(
                next.filter(|next| seen.insert(next.clone())).map(|next| (next, turns + 1)),
            );
        }
    }
    println!("-1");
    Ok(())
}
