//! Finds the first place where an output differs from an answer.

mod excerpt;
mod rule;

use std::ops::Range;

pub use self::excerpt::Diff;
pub use self::rule::Comparison;
use self::rule::Spacing;

/// The tokens, by byte offsets, at which the two sides part. One is empty if its side has ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch {
    expected: Range<usize>,
    actual: Range<usize>,
}

/// The six characters of C's `isspace`, which is what the judges split on.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// A position in one side, never in the middle of a token.
struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn is_gap_at(&self, ahead: usize) -> bool {
        self.bytes.get(self.at + ahead).is_none_or(|&byte| is_space(byte))
    }

    fn take_while(&mut self, space: bool) -> &'a [u8] {
        let rest = self.rest();
        let sure = if space { 0 } else { surely_no_space(rest) };
        let more = rest[sure..].iter().position(|&byte| is_space(byte) != space);
        let length = more.map_or(rest.len(), |more| sure + more);
        self.at += length;
        &rest[..length]
    }

    fn gap_and_token(&mut self) -> (&'a [u8], &'a [u8]) {
        (self.take_while(true), self.take_while(false))
    }
}

/// How many bytes at the start are above the space character, looking at eight at a time.
fn surely_no_space(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let mut length = 0;
    for word in bytes.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word)) {
        // The lowest byte that borrows in the subtraction is the first one below `!`.
        let low = word.wrapping_sub(ONES * u64::from(b'!')) & !word & (ONES * 0x80);
        if low != 0 {
            return length + low.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length
}

fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let words = left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0);
    let mut length = 0;
    for (left, right) in words {
        let difference = u64::from_le_bytes(*left) ^ u64::from_le_bytes(*right);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length + left[length..].iter().zip(&right[length..]).take_while(|(a, b)| a == b).count()
}

impl Comparison {
    /// Equal bytes match under every rule, so tokens are looked at only where the bytes differ.
    pub fn first_mismatch(&self, expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
        let mut expected = Cursor { bytes: expected, at: 0 };
        let mut actual = Cursor { bytes: actual, at: 0 };
        while !(expected.rest().is_empty() && actual.rest().is_empty()) {
            let mut same = common_prefix(expected.rest(), actual.rest());
            let only_gaps_differ = expected.is_gap_at(same) && actual.is_gap_at(same);
            let skip_gaps = only_gaps_differ && self.spacing == Spacing::Free;
            let back_to = |end: usize, space: bool| {
                let before =
                    expected.rest()[..end].iter().rposition(|&byte| is_space(byte) == space);
                before.map_or(0, |last| last + 1)
            };
            if !only_gaps_differ {
                same = back_to(same, true);
            }
            if !skip_gaps {
                same = back_to(same, false);
            }
            expected.at += same;
            actual.at += same;
            if skip_gaps {
                expected.take_while(true);
                actual.take_while(true);
                continue;
            }

            let at_start = expected.at == 0;
            let (expected_gap, wanted) = expected.gap_and_token();
            let (actual_gap, found) = actual.gap_and_token();
            let at_end = wanted.is_empty() && found.is_empty();
            if !self.spacing.allows(expected_gap, actual_gap, at_start, at_end)
                || !self.allows(wanted, found)
            {
                return Some(Mismatch {
                    expected: expected.at - wanted.len()..expected.at,
                    actual: actual.at - found.len()..actual.at,
                });
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn matches(rule: &str, expected: &str, actual: &str) -> bool {
        let rule: Comparison = rule.parse().unwrap();
        let (expected, actual) = (expected.as_bytes(), actual.as_bytes());
        let mismatch = rule.first_mismatch(expected, actual);
        // Explaining must work on every mismatch that the tests come across.
        mismatch.inspect(|mismatch| _ = rule.explain(mismatch, expected, actual)).is_none()
    }

    #[test]
    fn rules_decide_the_known_hard_cases() {
        for (rule, expected, actual, same) in [
            ("tokens", "2\n", "2\r\n", true),
            ("lines", "2\n\n\n", "2", true),
            ("exact", "2\n", "2", false),
            ("tokens", "1 2", "1\n2", true),
            ("lines", "1 2", "1\n2", false),
            ("tokens", "Yes", "YES", false),
            ("tokens ignore-case", "Yes", "YES", true),
            ("tokens", "1.0", "1.00", false),
            ("float:1e-6", "0", "inf", false),
            ("float:1e-6", "inf", "0", false),
            ("float:1e-6", "1.5", "nan", false),
            ("float:1e-6", "nan", "nan", true),
            ("float:1e-6", "0", "-0", true),
            ("float:1e-6", "0.3", "0.300001", true),
            ("float:1e-6", "0.3", "0.3000011", false),
            ("float:1e-6", "1000000000", "1000000001", false),
            ("float:1e-6", "1000000000.0", "1000000001", true),
            ("float:1e-6", "90071992547409921", "90071992547409922", false),
            ("absolute:0.1", "1000.0", "1000.2", false),
            ("relative:0.1", "0.0", "0.01", false),
            ("relative:0.1", "-100.0", "-109", true),
            ("kattis float_tolerance 1e-6", "1000000000", "1000000001", true),
            ("kattis", "Yes", "YES", true),
            ("kattis case_sensitive", "Yes", "YES", false),
            ("kattis space_change_sensitive", "a b\n", "A  B\n", false),
            ("kattis space_change_sensitive", "a b\n", "A B\n", true),
        ] {
            assert_eq!(matches(rule, expected, actual), same, "{rule}: {expected:?} {actual:?}");
        }
    }

    /// Two texts that share most of their pieces, so that both results are common.
    fn near_twins() -> impl Strategy<Value = (String, String)> {
        let piece = || "[aAb]|1234567| |  |\n|\r\n|\t|";
        prop::collection::vec((piece(), piece(), 0..8), 0..12).prop_map(|pieces| {
            let twin = pieces.iter().map(|(a, b, odds)| if *odds == 0 { b } else { a });
            (pieces.iter().map(|piece| &*piece.0).collect(), twin.cloned().collect())
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, ..crate::seeded() })]

        #[test]
        fn each_rule_agrees_with_its_plain_definition((left, right) in near_twins()) {
            let tokens = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
            let lines = |text: &str| {
                text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>()
            };
            let folded = tokens(&left.to_lowercase()) == tokens(&right.to_lowercase());
            prop_assert_eq!(matches("exact", &left, &right), left == right);
            prop_assert_eq!(matches("tokens", &left, &right), tokens(&left) == tokens(&right));
            prop_assert_eq!(matches("lines", &left, &right), lines(&left) == lines(&right));
            let trimmed = |text: &str| Vec::from_iter(text.trim().lines().map(|line| line.trim().to_owned()));
            prop_assert_eq!(matches("trimmed", &left, &right), trimmed(&left) == trimmed(&right));
            let words = |text: &str| Vec::from_iter(text.trim_end().lines().map(tokens));
            prop_assert_eq!(matches("words", &left, &right), words(&left) == words(&right));
            prop_assert_eq!(matches("kattis", &left, &right), folded);
        }

        #[test]
        fn a_tolerance_separates_near_from_far(value in -1e9..1e9f64, error in -3.0..3.0f64) {
            prop_assume!((error.abs() - 1.0).abs() > 0.01);
            let moved = value + error * 1e-6 * value.abs().max(1.0);
            let same = matches("float:1e-6", &format!("x {value:.12} y"), &format!("x {moved:e} y"));
            prop_assert_eq!(same, error.abs() < 1.0);
        }
    }
}
