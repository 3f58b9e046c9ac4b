mod common;
#[expect(dead_code, reason = "only the solver is called")]
#[path = "../src/bin/ioi1994_clocks.rs"]
mod solution;

use std::collections::{HashMap, VecDeque};
use std::fs;

use common::{answer, assert_refuses, run};
use jury::clocks::{Grid, HOURS};

const SOLUTIONS: [&str; 3] = [
    env!("CARGO_BIN_EXE_ioi1994_clocks"),
    env!("CARGO_BIN_EXE_ioi1994_clocks_bfs"),
    env!("CARGO_BIN_EXE_ioi1994_clocks_enumerate"),
];
const VALIDATOR: &str = env!("CARGO_BIN_EXE_clocks_validator");
const EXAMPLE: &str = "9 9 12\n6 6 6\n6 3 6\n";

#[test]
fn main_solution_is_optimal_on_every_grid() {
    let solved = Grid { quarter_turns: [0; 9], notation: HOURS };
    let mut distances = HashMap::from([(solved.quarter_turns, 0)]);
    let mut queue = VecDeque::from([(solved, 0)]);
    while let Some((grid, distance)) = queue.pop_front() {
        let moves = solution::solve(grid.quarter_turns);
        assert_eq!(moves.len(), distance, "{grid}");
        assert!(moves.is_sorted(), "{grid}");
        assert!(moves.into_iter().fold(grid, Grid::after).is_solved(), "{grid}");
        for number in 1..=9 {
            let before = grid.after(number).after(number).after(number);
            distances.entry(before.quarter_turns).or_insert_with(|| {
                queue.push_back((before, distance + 1));
                distance + 1
            });
        }
    }
    assert_eq!(distances.len(), 262_144);
}

#[test]
fn solutions_agree_on_generated_grids_of_every_length() {
    for length in 0..=27 {
        let size = length.to_string();
        let input = answer(env!("CARGO_BIN_EXE_clocks_generator"), &[&size, &size], "");
        answer(VALIDATOR, &[], &input);
        let answers = SOLUTIONS.map(|solution| answer(solution, &[], &input));
        assert_eq!(answers[0].split_whitespace().count(), length, "{input}");
        assert!(answers.iter().all(|other| *other == answers[0]), "{input}: {answers:?}");
    }
}

#[test]
fn nine_threes_are_hours_and_stderr_says_so() {
    for solution in SOLUTIONS {
        let output = run(solution, &[], "3 3 3\n3 3 3\n3 3 3\n");
        assert_eq!(output.stdout, answer(solution, &[], "1 1 1\n1 1 1\n1 1 1\n").as_bytes());
        assert!(String::from_utf8(output.stderr).unwrap().contains("as hours"));
    }
}

#[test]
fn bad_input_gets_one_line() {
    let bad = ["", "3 6 9", "3 3 3 3 3 3 3 3 3 3", "3 3 3 3 3 3 3 3 5", "0 3 3 3 3 3 3 3 12"];
    for program in SOLUTIONS.into_iter().chain([VALIDATOR]) {
        bad.iter().for_each(|input| assert_refuses(program, input));
    }
    answer(VALIDATOR, &[], "9 9 12  6 6 6  6 3 6 \n\n");
}

#[test]
fn checker_tells_the_faults_apart() {
    let solved = "12 12 12\n12 12 12\n12 12 12\n";
    for (input, output, recorded, code, message) in [
        (EXAMPLE, "5849", "4 5 8 9", 0, "solves it in 4"),
        (solved, "0\n", "\n", 0, "solves it in 0"),
        (solved, "", "0", 0, "solves it in 0"),
        (EXAMPLE, "4 5 x", "4 5 8 9", 1, "'x' is not a move"),
        (EXAMPLE, "4 5 8", "4 5 8 9", 1, "leaves the clocks at 12 12 12 / 12 9 9 / 12 9 9"),
        (EXAMPLE, "1 1 1 1 4 5 8 9", "4 5 8 9", 1, "solves it in 8, optimal is 4"),
        (EXAMPLE, "4 5 8 9", "1 1 1 1 4 5 8 9", 3, "not optimal"),
        (EXAMPLE, "4 5 8 9", "4 5 8 8", 3, "the recorded answer is wrong"),
    ] {
        let paths = [("in", input), ("out", output), ("ans", recorded)].map(|(ending, text)| {
            let path = format!("{}/clocks.{ending}", env!("CARGO_TARGET_TMPDIR"));
            fs::write(&path, text).unwrap();
            path
        });
        let paths = paths.each_ref().map(String::as_str);
        let result = run(env!("CARGO_BIN_EXE_clocks_checker"), &paths, "");
        let said = String::from_utf8(result.stderr).unwrap();
        assert_eq!(result.status.code(), Some(code), "{output:?}: {said}");
        assert!(said.contains(message), "{output:?}: {said}");
    }
}
