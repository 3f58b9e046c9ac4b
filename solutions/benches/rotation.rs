//! Times the tuned Rotation Puzzle solution, as a whole process, against an empty Rust program on
//! boards of every shape and kind. Both are built by bare `rustc -O`.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use jury::random::Random;
use jury::rotation::Scramble::{NearlyRight, Shuffled, Turns};
use jury::rotation::{Board, shapes};

fn compile(source: &Path, binary: &Path) -> io::Result<()> {
    let mut rustc = Command::new("rustc");
    assert!(rustc.args(["-O", "--edition=2021", "-o"]).args([binary, source]).status()?.success());
    Ok(())
}

/// Median times of the programs, run in turn so that noise falls on both alike.
fn medians(programs: [&Path; 2], input: &Path, runs: usize) -> io::Result<[Duration; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (program, times) in programs.iter().zip(&mut times) {
            let mut command = Command::new(program);
            command.env_clear().stdin(File::open(input)?).stdout(Stdio::null());
            let start = Instant::now();
            assert!(command.status()?.success());
            times.push(start.elapsed());
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable(runs / 2).1))
}

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let [empty_source, empty, tuned, input] =
        ["empty.rs", "empty", "tuned", "board.in"].map(|name| folder.join(name));
    fs::write(&empty_source, "fn main() {}")?;
    compile(&empty_source, &empty)?;
    compile(Path::new("src/bin/abc336f.rs"), &tuned)?;

    let mut random = Random::new(336);
    let mut results = Vec::new();
    for (height, width) in shapes() {
        let kinds = [Turns(19), Turns(20), Turns(21), NearlyRight(0), NearlyRight(6), Shuffled];
        for kind in kinds.repeat(2) {
            let board = Board::solved(height, width).scrambled(kind, &mut random);
            fs::write(&input, board.to_string())?;
            let [empty, tuned] = medians([&empty, &tuned], &input, 21)?;
            results.push((tuned.div_duration_f64(empty), tuned, empty, kind, board));
        }
    }
    results.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("{} boards, median ratio {:.2}", results.len(), results[results.len() / 2].0);
    let (ratio, tuned, empty, kind, board) = &results[results.len() - 1];
    println!("worst: {ratio:.2} ({tuned:.2?} against {empty:.2?}) on {kind:?}\n{board}");
    Ok(())
}
