//! An input as lines of words.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

/// A line and a position in it.
pub type Place = (usize, usize);

#[derive(Clone)]
pub struct Grid {
    pub lines: Vec<Vec<String>>,
}

impl Grid {
    pub fn parse(text: &str) -> Grid {
        let words = |line: &str| line.split_whitespace().map(String::from).collect();
        Grid { lines: text.lines().map(words).collect() }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.lines
            .iter()
            .enumerate()
            .flat_map(|(line, words)| (0..words.len()).map(move |column| (line, column)))
    }

    pub fn word(&self, (line, column): Place) -> &str {
        &self.lines[line][column]
    }

    /// The word at `place`, if it is an integer in its usual form.
    pub fn number(&self, (line, column): Place) -> Option<i64> {
        let word = self.lines.get(line)?.get(column)?;
        word.parse().ok().filter(|number: &i64| number.to_string() == *word)
    }

    pub fn count(&self, place: Place) -> Option<usize> {
        self.number(place)?.try_into().ok()
    }

    pub fn set(&mut self, (line, column): Place, value: impl ToString) {
        self.lines[line][column] = value.to_string();
    }

    /// Takes `amount` from the count at each of `places`, unless one is too small.
    pub fn lower(&mut self, places: &[Place], amount: usize) -> Option<()> {
        for &place in places {
            self.set(place, self.count(place)?.checked_sub(amount)?);
        }
        Some(())
    }

    /// Every step of shrinking makes this less, so it comes to an end.
    pub fn weight(&self) -> (usize, usize, String) {
        let text = self.to_string();
        (self.lines.iter().map(Vec::len).sum(), text.len(), text)
    }

    pub fn digest(&self) -> u64 {
        xxh3_64(self.to_string().as_bytes())
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|words| writeln!(f, "{}", words.join(" ")))
    }
}
