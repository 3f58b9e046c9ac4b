//! One of several equal parts of the work.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// From 1 to `count`.
    pub number: usize,
    pub count: usize,
}

/// Says which part a result is, and of what whole.
#[derive(Debug, Serialize, Deserialize)]
pub struct ShardStamp {
    pub part: Shard,
    /// A digest of all the cases and the settings.
    pub cases: String,
    /// A digest of the programs' source files.
    pub sources: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fail_fast: bool,
}

impl Shard {
    const MOST: usize = 10_000;

    /// Work is dealt out like cards, since neighbouring cases tend to cost the same.
    pub fn takes(self, position: usize) -> bool {
        position % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(number, count): (&str, &str)| {
            Some(Shard { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let sound =
            |shard: &Shard| (1..=shard.count).contains(&shard.number) && shard.count <= Shard::MOST;
        text.split_once('/').and_then(parse).filter(sound).ok_or_else(|| {
            format!(
                "{text:?} is not a shard: write K/N with 1 <= K <= N <= {}, as in 2/4",
                Shard::MOST
            )
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> String {
        shard.to_string()
    }
}
