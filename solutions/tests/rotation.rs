mod common;

use common::{answer, assert_refuses};
use jury::random::Random;
use jury::rotation::Scramble::{NearlyRight, Shuffled, Turns};
use jury::rotation::{Board, shapes};

const TUNED: &str = env!("CARGO_BIN_EXE_abc336f");
const REFERENCE: &str = env!("CARGO_BIN_EXE_abc336f_bidirectional");
const VALIDATOR: &str = env!("CARGO_BIN_EXE_rotation_validator");

#[test]
fn tuned_solution_agrees_with_the_reference_on_every_shape() {
    let mut random = Random::new(1);
    for (height, width) in shapes() {
        let shallow = random.below(20);
        let unsolvable = if height % 2 == 0 { NearlyRight(shallow) } else { Shuffled };
        for kind in [Turns(shallow), Turns(20), Turns(21), unsolvable] {
            let input = Board::solved(height, width).scrambled(kind, &mut random).to_string();
            assert_eq!(answer(TUNED, &[], &input), answer(REFERENCE, &[], &input), "{input}");
        }
    }
}

#[test]
fn generated_boards_are_valid_and_repeatable() {
    for size in 0..30 {
        let size = size.to_string();
        let generate = || answer(env!("CARGO_BIN_EXE_rotation_generator"), &[&size, &size], "");
        answer(VALIDATOR, &[], &generate());
        assert_eq!(generate(), generate());
    }
}

#[test]
fn bad_input_gets_one_line() {
    let bad = [
        "",
        "3 3 1 2 3",
        "3 3 1 2 3 4 5 6 7 8 9 10",
        "2 3 1 2 3 4 5 6",
        "9 3",
        "3 3 1 2 3 4 5 6 7 8 8",
        "3 3 1 2 3 4 5 6 7 8 -9",
        "3 3 1 2 3 4 5 6 7 8 999",
    ];
    for program in [TUNED, REFERENCE, VALIDATOR] {
        bad.iter().for_each(|input| assert_refuses(program, input));
    }
}
