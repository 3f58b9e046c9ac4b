//! Makes a board that grows with SIZE. Most are SIZE turns from the goal, or 18 to 22 turns, around
//! the limit of 20, once SIZE is past that; the rest are nearly right or shuffled.

use jury::rotation::{Board, Scramble};

fn main() -> std::process::ExitCode {
    jury::testlib::generate(|random, size| {
        let sides = (size / 2).clamp(1, 6);
        let goal = Board::solved(3 + random.below(sides), 3 + random.below(sides));
        let turns = if size > 22 { 18 + random.below(5) } else { size };
        let scramble = match random.below(8) {
            0 => Scramble::Shuffled,
            1 => Scramble::NearlyRight(random.below(turns + 1)),
            _ => Scramble::Turns(turns),
        };
        goal.scrambled(scramble, random)
    })
}
