//! The result that a solution is meant to get, as written under `expect`.

use std::fmt;
use std::str::FromStr;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Points;
use super::Verdict::{self, *};

/// Demands that must all hold, as in `small: AC; large: TLE; 30 points`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "String")]
pub struct Expectation(pub Vec<Clause>);

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// With none, it is about the whole run.
    pub group: Option<String>,
    pub demand: Demand,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    Verdicts(Verdicts),
    Score(ScoreRange),
}

/// `WA`, `TLE or MLE`, `TLE, also WA`, or `WA first`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdicts {
    /// Some case must get one of these.
    pub required: Vec<Verdict>,
    /// Other cases may get these, or AC.
    pub also: Vec<Verdict>,
    /// Whether the cases after one that gets a required verdict may get anything.
    pub is_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScoreRange {
    /// With both ends, which may be the same.
    Between(Points, Points),
    Over(Points),
    Under(Points),
}

impl Expectation {
    pub fn of(verdict: Verdict) -> Expectation {
        Demand::Verdicts(Verdicts::of(verdict)).into()
    }

    /// Whether every case must get AC.
    pub fn is_acceptance(&self) -> bool {
        *self == Expectation::of(Accepted)
    }

    /// The demands on verdicts, each with the group that it is about.
    pub fn verdicts(&self) -> impl Iterator<Item = (Option<&str>, &Verdicts)> {
        self.0.iter().filter_map(|clause| match &clause.demand {
            Demand::Verdicts(verdicts) => Some((clause.group.as_deref(), verdicts)),
            Demand::Score(_) => None,
        })
    }

    /// Whether a case has shown all that is wanted, and further ones would be slow to judge.
    pub fn is_settled_by(&self, verdict: Verdict) -> bool {
        let [Clause { group: None, demand: Demand::Verdicts(only) }] = &self.0[..] else {
            return false;
        };
        matches!(verdict, TimeLimit | MemoryLimit) && only.required.contains(&verdict)
    }
}

impl Verdicts {
    pub fn of(verdict: Verdict) -> Verdicts {
        Verdicts { required: vec![verdict], also: Vec::new(), is_first: false }
    }

    pub fn permits(&self, verdict: Verdict) -> bool {
        matches!(verdict, Accepted | Skipped)
            || self.required.contains(&verdict)
            || self.also.contains(&verdict)
    }
}

impl ScoreRange {
    /// An end need only be written as a report shows it, to two decimals.
    pub fn contains(self, score: Points) -> bool {
        let shown = score.to_string().parse().unwrap_or(score);
        match self {
            ScoreRange::Between(low, high) => {
                let is_rounded = |end: Points| end == shown && end.0.fract() != 0.0;
                (low <= score || is_rounded(low)) && (score <= high || is_rounded(high))
            }
            ScoreRange::Over(low) => score > low,
            ScoreRange::Under(high) => score < high,
        }
    }
}

impl From<Demand> for Expectation {
    fn from(demand: Demand) -> Expectation {
        Expectation(vec![Clause { group: None, demand }])
    }
}

impl FromStr for Expectation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let clause = |text: &str| {
            let (group, demand) = match text.rsplit_once(':') {
                Some((group, demand)) => (Some(group.trim().into()), demand),
                None => (None, text),
            };
            Ok(Clause { group, demand: demand.trim().parse()? })
        };
        text.split(';').map(clause).collect::<Result<_, _>>().map(Expectation)
    }
}

impl FromStr for Demand {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let upper = text.to_uppercase();
        let demand = match upper.strip_suffix("POINTS").or(upper.strip_suffix("POINT")) {
            Some(range) => read_range(range).map(Demand::Score),
            None => read_verdicts(&upper).map(Demand::Verdicts),
        };
        demand.ok_or(format!(
            "{text:?} is not a verdict or a score: write AC, PC, WA, TLE, MLE, OLE, RE or CE, or a \
             form like \"TLE or MLE\", \"TLE, also WA\", \"WA first\", \"30 points\" or \"30 to 60 points\""
        ))
    }
}

fn read_range(text: &str) -> Option<ScoreRange> {
    let number = |word: &str| word.parse().ok();
    match Vec::from_iter(text.split_whitespace())[..] {
        [only] => Some(ScoreRange::Between(number(only)?, number(only)?)),
        ["OVER", low] => number(low).map(ScoreRange::Over),
        ["UNDER", high] => number(high).map(ScoreRange::Under),
        [low, "TO", high] if number(low) <= number(high) => {
            Some(ScoreRange::Between(number(low)?, number(high)?))
        }
        _ => None,
    }
}

fn read_verdicts(text: &str) -> Option<Verdicts> {
    let known = [
        Accepted,
        Partial,
        WrongAnswer,
        TimeLimit,
        MemoryLimit,
        OutputLimit,
        RuntimeError,
        CompileError,
    ];
    let verdict = |word: &str| known.into_iter().find(|verdict| verdict.to_string() == word.trim());
    let list = |words: &str| words.split(" OR ").map(verdict).collect::<Option<Vec<_>>>();
    let (words, is_first) =
        text.strip_suffix(" FIRST").map_or((text, false), |words| (words, true));
    Some(match words.split_once(", ALSO ") {
        Some((required, also)) => {
            Verdicts { required: list(required)?, also: list(also)?, is_first }
        }
        None => Verdicts { required: list(words)?, also: Vec::new(), is_first },
    })
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let clause = |Clause { group, demand }: &Clause| match group {
            Some(group) => format!("{group}: {demand}"),
            None => demand.to_string(),
        };
        f.write_str(&Vec::from_iter(self.0.iter().map(clause)).join("; "))
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use ScoreRange::*;
        let list =
            |all: &[Verdict]| Vec::from_iter(all.iter().map(Verdict::to_string)).join(" or ");
        match self {
            Demand::Verdicts(Verdicts { required, also, is_first }) => {
                f.write_str(&list(required))?;
                if !also.is_empty() {
                    write!(f, ", also {}", list(also))?;
                }
                f.write_str(if *is_first { " first" } else { "" })
            }
            Demand::Score(Between(low, high)) if low == high => write!(f, "{} points", low.0),
            Demand::Score(Between(low, high)) => write!(f, "{} to {} points", low.0, high.0),
            Demand::Score(Over(low)) => write!(f, "over {} points", low.0),
            Demand::Score(Under(high)) => write!(f, "under {} points", high.0),
        }
    }
}

impl From<Expectation> for String {
    fn from(expectation: Expectation) -> String {
        expectation.to_string()
    }
}

impl<'de> Deserialize<'de> for Expectation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrTable;

        impl<'de> Visitor<'de> for TextOrTable {
            type Value = Expectation;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(
                    "a form like \"WA\", \"30 points\" or { small = \"AC\", large = \"TLE\" }",
                )
            }

            fn visit_str<Error: de::Error>(self, text: &str) -> Result<Expectation, Error> {
                text.parse().map_err(Error::custom)
            }

            fn visit_map<Map: MapAccess<'de>>(
                self,
                mut map: Map,
            ) -> Result<Expectation, Map::Error> {
                let mut clauses = Vec::new();
                while let Some((group, demand)) = map.next_entry::<String, String>()? {
                    clauses.push(format!("{group}: {demand}"));
                }
                self.visit_str(&clauses.join(";"))
            }
        }

        deserializer.deserialize_any(TextOrTable)
    }
}
