//! What scores are made of. docs/scores.md has the rules.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// Never negative, and low enough that no sum of them overflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
#[serde(try_from = "f64")]
pub struct Points(pub f64);

impl Points {
    pub const NONE: Points = Points(0.0);

    /// Without the error that adding fractions leaves, so that three thirds make one.
    pub fn rounded(self) -> Points {
        Points(if self.0 < 1e6 { (self.0 * 1e9).round() / 1e9 } else { self.0 })
    }

    /// By more than a checker loses in printing six decimals.
    pub fn exceeds(self, other: Points) -> bool {
        self.0 > other.0 + 1e-6
    }
}

impl TryFrom<f64> for Points {
    type Error = String;

    fn try_from(number: f64) -> Result<Points, String> {
        match (0.0..1e100).contains(&number) {
            true => Ok(Points(number.abs())),
            false => Err(format!("{number:?} cannot be a score: it must be from 0 to 1e100")),
        }
    }
}

/// A whole number is written as people write it.
impl Serialize for Points {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0 < 1e15 {
            to.serialize_u64(self.0 as u64)
        } else {
            to.serialize_f64(self.0)
        }
    }
}

impl std::str::FromStr for Points {
    type Err = String;

    fn from_str(text: &str) -> Result<Points, String> {
        text.trim().parse::<f64>().map_err(|_| format!("{text:?} is not a number"))?.try_into()
    }
}

impl std::iter::Sum for Points {
    fn sum<All: Iterator<Item = Points>>(all: All) -> Points {
        Points(all.fold(0.0, |sum, points| sum + points.0))
    }
}

/// One that has been rounded keeps its zeros, so that 99.999 does not pass for 100.
impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decimals = if self.0 < 1.0 { 6 } else { 2 };
        let forms = [self.0.to_string(), format!("{:.decimals$}", self.0)];
        f.pad(forms.iter().min_by_key(|form| form.len()).map_or("", String::as_str))
    }
}

/// What a checker gave an output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Award {
    Points(Points),
    /// From 0 to 1, of whatever the case is worth.
    Share(f64),
}

impl Award {
    pub fn out_of(self, worth: Points) -> Points {
        match self {
            Award::Points(points) => points,
            Award::Share(share) => Points(share * worth.0),
        }
    }
}

/// How a group's score follows from its cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// All its points if every case is accepted, and otherwise none.
    #[default]
    All,
    /// Its cases have equal parts of its points.
    Sum,
    /// Each case is worth all its points, and the worst counts.
    Min,
}

/// For a problem with no right answer, where a checker's points are the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    #[serde(alias = "maximise")]
    Maximize,
    #[serde(alias = "minimise")]
    Minimize,
}

impl Objective {
    pub fn prefers(self, one: Points, other: Points) -> bool {
        if self == Objective::Maximize { one > other } else { one < other }
    }

    /// As AtCoder works it out: 1 for the best, and less for a worse score. Where that would divide
    /// by 0, the score is at least as good, and gets 1.
    pub fn relative(self, score: Points, best: Points) -> f64 {
        let (above, below) =
            if self == Objective::Maximize { (score, best) } else { (best, score) };
        if below == Points::NONE { 1.0 } else { above.0 / below.0 }
    }
}
