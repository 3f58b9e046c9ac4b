//! What counts as the same, as written after `compare =` or `--compare`.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Spacing {
    /// Any run of white space is as good as any other.
    #[default]
    Free,
    /// Only white space at the end of a line or of the text is ignored.
    Lines,
    /// That at the start of one is ignored too.
    Trimmed,
    /// Only the line breaks between words matter.
    Words,
    Exact,
}

impl Spacing {
    pub fn allows(self, expected: &[u8], actual: &[u8], at_start: bool, at_end: bool) -> bool {
        fn shape(gap: &[u8]) -> (usize, Option<&[u8]>) {
            let lines = || gap.split(|&byte| byte == b'\n');
            (lines().count(), lines().next_back())
        }
        match self {
            Spacing::Free => true,
            Spacing::Lines => at_end || shape(expected) == shape(actual),
            Spacing::Trimmed => match [expected, actual].map(|gap| shape(gap).0) {
                _ if at_start || at_end => true,
                [1, 1] => expected == actual,
                [wanted, found] => wanted == found,
            },
            Spacing::Words => at_end || shape(expected).0 == shape(actual).0,
            Spacing::Exact => expected == actual,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub(super) spacing: Spacing,
    pub(super) ignore_case: bool,
    absolute: Option<f64>,
    relative: Option<f64>,
    /// Kattis applies a tolerance to integers too, and allows nothing for rounding.
    kattis: bool,
}

impl Comparison {
    pub fn minds_every_space(&self) -> bool {
        self.spacing == Spacing::Exact
    }

    pub(super) fn has_tolerance(&self) -> bool {
        self.absolute.or(self.relative).is_some()
    }

    pub(super) fn allows(&self, expected: &[u8], actual: &[u8]) -> bool {
        if self.has_tolerance()
            && let Some(wanted) = number(expected)
        {
            if !self.kattis
                && let Some(wanted) = integer(expected)
                && let Some(found) = integer(actual)
            {
                return wanted == found;
            }
            return number(actual).is_some_and(|found| self.is_near(wanted, found));
        }
        expected == actual || (self.ignore_case && expected.eq_ignore_ascii_case(actual))
    }

    fn is_near(&self, wanted: f64, found: f64) -> bool {
        // Without this, 0.300001 would be more than 1e-6 from 0.3.
        let rounding = if self.kattis { 0.0 } else { f64::EPSILON * wanted.abs() };
        let error = (wanted - found).abs() - rounding;
        self.absolute.is_some_and(|allowed| error <= allowed)
            || self.relative.is_some_and(|allowed| error <= allowed * wanted.abs())
    }
}

pub(super) fn number(token: &[u8]) -> Option<f64> {
    fast_float2::parse(token).ok().filter(|value: &f64| value.is_finite())
}

/// Whether an integer of any length is below zero, and its significant digits.
fn integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let digits = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    Some((token[0] == b'-' && !digits.is_empty(), digits))
}

const WORDS: &str =
    "tokens, words, lines, trimmed, exact, float:1e-6, absolute:1e-6, relative:1e-6, ignore-case";
const KATTIS_FLAGS: &str = "case_sensitive, space_change_sensitive, float_tolerance, \
                            float_absolute_tolerance, float_relative_tolerance";

fn tolerance(kind: &str, written: &str) -> Result<f64, String> {
    let value = number(written.as_bytes()).filter(|&value| value >= 0.0);
    let value = value.ok_or_else(|| format!("{kind} needs a tolerance, as in \"{kind}:1e-6\""))?;
    let slip = written
        .split_once('e')
        .map(|(digits, power)| format!("{digits}e-{}", power.trim_start_matches('+')));
    match slip {
        _ if value < 1.0 => Ok(value),
        Some(meant) => Err(format!(
            "a tolerance of {written} accepts almost any number: did you mean {meant}?"
        )),
        None if kind == "float" || kind == "relative" => Err(format!(
            "a tolerance of {written} accepts almost any number: write it like 1e-6, or as absolute:{written}"
        )),
        None => Ok(value),
    }
}

impl FromStr for Comparison {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let mut words = text.split([' ', ',', ':']).filter(|word| !word.is_empty()).peekable();
        let kattis = words.next_if_eq(&"kattis").is_some();
        let mut rule = Comparison { kattis, ignore_case: kattis, ..Comparison::default() };
        while let Some(word) = words.next() {
            let mut tolerance = || tolerance(word, words.next().unwrap_or_default()).map(Some);
            match (kattis, word) {
                (false, "tokens") => rule.spacing = Spacing::Free,
                (false, "lines") => rule.spacing = Spacing::Lines,
                (false, "words") => rule.spacing = Spacing::Words,
                (false, "trimmed") => rule.spacing = Spacing::Trimmed,
                (false, "exact") | (true, "space_change_sensitive") => {
                    rule.spacing = Spacing::Exact
                }
                (false, "ignore-case") => rule.ignore_case = true,
                (true, "case_sensitive") => rule.ignore_case = false,
                (false, "absolute") | (true, "float_absolute_tolerance") => {
                    rule.absolute = tolerance()?
                }
                (false, "relative") | (true, "float_relative_tolerance") => {
                    rule.relative = tolerance()?
                }
                (false, "float") | (true, "float_tolerance") => {
                    rule.absolute = tolerance()?;
                    rule.relative = rule.absolute;
                }
                (false, _) => return Err(format!("{word:?} is not one of {WORDS}, kattis")),
                (true, _) => return Err(format!("{word:?} is not one of {KATTIS_FLAGS}")),
            }
        }
        Ok(rule)
    }
}
