//! The verdict that a solution is meant to get, as written under `expect`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Verdict::{self, *};

/// `WA`, `TLE or MLE`, `TLE, also WA`, or `WA first`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Expectation {
    /// Some case must get one of these.
    pub required: Vec<Verdict>,
    /// Other cases may get these, or AC.
    pub also: Vec<Verdict>,
    /// Whether the cases after one that gets a required verdict may get anything.
    pub is_first: bool,
}

impl Expectation {
    pub fn of(verdict: Verdict) -> Expectation {
        Expectation { required: vec![verdict], also: Vec::new(), is_first: false }
    }

    /// Whether every case must get AC.
    pub fn is_acceptance(&self) -> bool {
        *self == Expectation::of(Accepted)
    }

    pub fn permits(&self, verdict: Verdict) -> bool {
        verdict == Accepted || self.required.contains(&verdict) || self.also.contains(&verdict)
    }

    /// Whether a case has shown all that is wanted, and further ones would be slow to judge.
    pub fn is_settled_by(&self, verdict: Verdict) -> bool {
        matches!(verdict, TimeLimit | MemoryLimit) && self.required.contains(&verdict)
    }
}

impl FromStr for Expectation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = [
            Accepted,
            WrongAnswer,
            TimeLimit,
            MemoryLimit,
            OutputLimit,
            RuntimeError,
            CompileError,
        ];
        let verdict = |word: &str| {
            known.into_iter().find(|verdict| verdict.to_string() == word.trim()).ok_or(format!(
                "{text:?} is not a verdict: write AC, WA, TLE, MLE, OLE, RE or CE, \
                 or a form like \"TLE or MLE\", \"TLE, also WA\" or \"WA first\""
            ))
        };
        let list = |words: &str| words.split(" OR ").map(verdict).collect::<Result<Vec<_>, _>>();
        let upper = text.to_uppercase();
        let (words, is_first) = upper
            .trim()
            .strip_suffix(" FIRST")
            .map_or((upper.as_str(), false), |words| (words, true));
        Ok(match words.split_once(", ALSO ") {
            Some((required, also)) => {
                Expectation { required: list(required)?, also: list(also)?, is_first }
            }
            None => Expectation { required: list(words)?, also: Vec::new(), is_first },
        })
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list =
            |all: &[Verdict]| all.iter().map(Verdict::to_string).collect::<Vec<_>>().join(" or ");
        f.write_str(&list(&self.required))?;
        if !self.also.is_empty() {
            write!(f, ", also {}", list(&self.also))?;
        }
        f.write_str(if self.is_first { " first" } else { "" })
    }
}

impl TryFrom<String> for Expectation {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Expectation> for String {
    fn from(expectation: Expectation) -> String {
        expectation.to_string()
    }
}
