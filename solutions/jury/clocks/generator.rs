//! Makes a grid whose shortest solution has SIZE moves, or any length once SIZE is past 27.

use jury::clocks::{Grid, HOURS, QUARTER_TURNS};

fn main() -> std::process::ExitCode {
    jury::testlib::generate(|random, size| {
        let mut moves: Vec<usize> = (1..=9).flat_map(|number| [number; 3]).collect();
        random.shuffle(&mut moves);
        moves.truncate(if size > moves.len() { random.below(moves.len() + 1) } else { size });

        // Making a move three times undoes it.
        let solved = Grid { quarter_turns: [0; 9], notation: HOURS };
        let mut grid = moves.repeat(3).into_iter().fold(solved, Grid::after);
        // Nine 3s would be read as hours.
        if random.below(2) == 0 && grid.quarter_turns != [3; 9] {
            grid.notation = QUARTER_TURNS;
        }
        grid
    })
}
