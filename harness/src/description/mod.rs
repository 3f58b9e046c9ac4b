//! A problem's input, described by its `input` and `constraints`. One description validates inputs,
//! makes them and shrinks them, and one can be guessed from cases. docs/describing.md has the
//! language. Nothing here touches a file or a program.

mod constraints;
mod expression;
mod generate;
mod guess;
mod implied;
mod layout;
mod model;
mod numbers;
mod properties;
mod reach;
mod read;
mod shrink;
mod state;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

use std::fmt;

pub use self::generate::{Made, Magnitude, Shape};
pub use self::guess::guess;
use self::model::{Field, Item, Loop, Variable};
pub use self::reach::Reach;
pub use self::shrink::Candidate;

const LONGEST: usize = 64 << 10;

#[derive(Debug, Default)]
pub struct Description {
    pub input: String,
    pub constraints: String,
    items: Vec<Item>,
    variables: Vec<Variable>,
    fields: Vec<Field>,
    loops: Vec<Loop>,
}

/// A line of `input` or of `constraints`, counting from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Input(usize),
    Constraints(usize),
}

/// What is wrong with a description.
#[derive(Debug)]
pub struct Mistake {
    pub place: Place,
    pub message: String,
}

impl Description {
    pub fn parse(input: &str, constraints: &str) -> Result<Description, Mistake> {
        for (text, place) in [(input, Place::Input(0)), (constraints, Place::Constraints(0))] {
            if text.len() > LONGEST {
                return Err(place.mistake(format!("it is over the limit of {} KiB", LONGEST >> 10)));
            }
        }
        let mut description = Description {
            input: input.into(),
            constraints: constraints.into(),
            ..Description::default()
        };
        description.items = layout::parse(input, &mut description)?;
        constraints::parse(constraints, &mut description)?;
        implied::add(&mut description);
        Ok(description)
    }

    fn text_at(&self, place: Place) -> &str {
        let (text, line) = match place {
            Place::Input(line) => (&self.input, line),
            Place::Constraints(line) => (&self.constraints, line),
        };
        text.lines().nth(line).unwrap_or_default().trim()
    }
}

/// Adds a token to the last line of a text.
#[inline]
fn put(text: &mut Vec<u8>, token: &[u8]) {
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b' ');
    }
    text.extend_from_slice(token);
}

impl PartialEq for Description {
    fn eq(&self, other: &Description) -> bool {
        (&self.input, &self.constraints) == (&other.input, &other.constraints)
    }
}

/// As keys of judge.toml.
impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (key, text) in [("input", &self.input), ("constraints", &self.constraints)] {
            let text = text.trim_end().replace('\\', "\\\\").replace("\"\"\"", "\"\"\\\"");
            writeln!(f, "{key} = \"\"\"\n{text}\n\"\"\"")?;
        }
        Ok(())
    }
}

impl Place {
    fn mistake(self, message: String) -> Mistake {
        Mistake { place: self, message }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Mistake {}
