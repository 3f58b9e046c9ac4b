//! Wrong on purpose (WA): solves the clocks, but not always in the fewest moves.
//!
//! It tries each move 1 to 4 times where it should try 0 to 3, so a move that is not needed is
//! made four times. Only a checker that knows the optimal length can tell.

use jury::clocks::Grid;
use jury::testlib::line;

fn solve(mut grid: Grid, number: usize) -> Option<Vec<usize>> {
    if number > 9 {
        return grid.is_solved().then(Vec::new);
    }
    (1..=4).find_map(|times| {
        grid = grid.after(number);
        Some([vec![number; times], solve(grid, number + 1)?].concat())
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grid = Grid::parse(&std::io::read_to_string(std::io::stdin())?)?;
    println!("{}", line(solve(grid, 1).ok_or("no solution")?));
    Ok(())
}
