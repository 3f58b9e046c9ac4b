//! A checker, a generator or an interactor, told apart by its arguments.

use std::{env, fs, io};

fn main() {
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [seed, size] => println!("{seed} {size}"),
        [input, output, answer] => match fs::read_to_string(input).unwrap().strip_prefix("ask ") {
            None => assert_eq!(fs::read(output).unwrap(), fs::read(answer).unwrap()),
            Some(rounds) => {
                for round in 0..rounds.trim().parse::<u32>().unwrap() {
                    println!("{round}");
                    assert!(io::stdin().read_line(&mut String::new()).unwrap() > 0);
                }
            }
        },
        // With no arguments, the other side of the dialogue.
        _ => io::stdin().lines().for_each(|line| println!("{}", line.unwrap())),
    }
}
