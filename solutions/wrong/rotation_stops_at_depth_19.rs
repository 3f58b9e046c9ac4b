//! Wrong on purpose (WA): a bidirectional search whose loop ends one turn early, so a board that
//! needs exactly 20 turns gets -1.

use std::collections::HashSet;

use jury::rotation::Board;

fn fewest_turns(start: Board) -> Option<usize> {
    let mut ends = [HashSet::from([start.goal()]), HashSet::from([start])];
    (0..20).find(|&turns| {
        if turns > 0 {
            let end = &mut ends[turns % 2];
            *end = end.iter().flat_map(|board| (0..4).map(|turn| board.turned(turn))).collect();
        }
        !ends[0].is_disjoint(&ends[1])
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let start = Board::parse(&std::io::read_to_string(std::io::stdin())?)?;
    println!("{}", fewest_turns(start).map_or(-1, |turns| turns as i32));
    Ok(())
}
