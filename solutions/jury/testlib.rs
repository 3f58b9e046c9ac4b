//! How jury programs are called and how they answer, after testlib.

use std::fmt::Display;
use std::process::ExitCode;
use std::{env, io};

use crate::random::Random;

pub const WRONG_ANSWER: u8 = 1;
pub const JURY_FAILURE: u8 = 3;
pub const INVALID_INPUT: u8 = 3;

pub fn quit(code: u8, message: impl Display) -> ExitCode {
    eprintln!("{message}");
    ExitCode::from(code)
}

/// The `main` of a validator. Spacing is free, since every solution reads word by word.
pub fn validate<Input>(parse: impl Fn(&str) -> Result<Input, String>) -> ExitCode {
    let text = io::read_to_string(io::stdin()).map_err(|error| error.to_string());
    match text.and_then(|text| parse(&text)) {
        Ok(_) => ExitCode::SUCCESS,
        Err(reason) => quit(INVALID_INPUT, reason),
    }
}

/// The `main` of a generator, which is called as `generator SEED SIZE`.
pub fn generate<Input: Display>(make: impl Fn(&mut Random, usize) -> Input) -> ExitCode {
    let numbers: Result<Vec<u64>, _> = env::args().skip(1).map(|word| word.parse()).collect();
    let Ok(&[seed, size]) = numbers.as_deref() else {
        return quit(JURY_FAILURE, "usage: generator SEED SIZE");
    };
    print!("{}", make(&mut Random::new(seed), size as usize));
    ExitCode::SUCCESS
}

/// Numbers on one line, as every input here is laid out.
pub fn line(numbers: impl IntoIterator<Item = impl Display>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}
