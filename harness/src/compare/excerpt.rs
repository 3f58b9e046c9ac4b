//! Puts a mismatch into words, with a few lines from each side. Its size does not grow with theirs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::rule::number;
use super::{Comparison, Mismatch, common_prefix, is_space};
use crate::text;

/// Of a long line, this many bytes are kept on each side of the place.
const REACH: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Window {
    /// The number of its first line, counting from 1.
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diff {
    pub expected: Window,
    pub actual: Window,
}

impl Comparison {
    pub fn explain(&self, mismatch: &Mismatch, expected: &[u8], actual: &[u8]) -> (String, Diff) {
        let (wanted, found) =
            (&expected[mismatch.expected.clone()], &actual[mismatch.actual.clone()]);
        let agreed = if wanted == found { 0 } else { common_prefix(wanted, found) };
        let show = |token: &[u8]| format!("\"{}\"", clip(token, 0..token.len(), agreed, REACH / 2));
        let (shown_wanted, shown_found) = (show(wanted), show(found));
        let what = if self.allows(wanted, found) {
            "only the spacing differs".to_owned()
        } else if found.is_empty() {
            format!("the output ends where {shown_wanted} should come")
        } else if wanted.is_empty() {
            format!("the output should end, but goes on with {shown_found}")
        } else {
            let remark = match (number(wanted), number(found)) {
                _ if wanted.eq_ignore_ascii_case(found) => " (only the letter case differs)".into(),
                (Some(a), Some(b)) if self.has_tolerance() => {
                    format!(" (off by {:.1e})", (a - b).abs())
                }
                (Some(a), Some(b)) if (a - b).abs() < 1e-4 && a.abs() < 1e15 => {
                    " (compared as text: see --compare float:1e-6)".into()
                }
                _ => String::new(),
            };
            format!("expected {shown_wanted}, found {shown_found}{remark}")
        };

        let (_, expected) = self.window(expected, mismatch.expected.start + agreed);
        let (line, actual) = self.window(actual, mismatch.actual.start + agreed);
        (format!("line {line}: {what}"), Diff { expected, actual })
    }

    /// The number of the line that holds `place`, and the lines around it.
    fn window(&self, bytes: &[u8], place: usize) -> (usize, Window) {
        // Under a lenient rule, neighbouring lines would show differences that are allowed.
        let context = if self.has_tolerance() || self.ignore_case { 0 } else { 2 };
        let line = 1 + memchr::memchr_iter(b'\n', &bytes[..place]).count();
        let first = memchr::memrchr_iter(b'\n', &bytes[..place]).nth(context);
        let mut start = first.map_or(0, |end| end + 1);
        let first_line = line - context.min(line - 1);

        let mut text = String::new();
        for _ in first_line..=line + context {
            if start == bytes.len() {
                break;
            }
            let newline = memchr::memchr(b'\n', &bytes[start..]).map(|length| start + length);
            let mut end = newline.unwrap_or(bytes.len());
            let focus = if (start..=end).contains(&place) { place } else { start };
            while !self.minds_every_space() && end > start && is_space(bytes[end - 1]) {
                end -= 1;
            }
            text += &clip(bytes, start..end, focus.min(end), REACH);
            if newline.is_some() || !self.minds_every_space() {
                text.push('\n');
            }
            start = newline.map_or(bytes.len(), |newline| newline + 1);
        }
        (line, Window { line: first_line, text })
    }
}

/// The part of `whole` around `focus`, with an ellipsis at each end that was cut.
fn clip(bytes: &[u8], whole: Range<usize>, focus: usize, reach: usize) -> String {
    // A cut moves on, at most three bytes, to the start of a character.
    let snap = |cut: usize| {
        cut + bytes[cut..whole.end].iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count()
    };
    let fits = whole.len() <= 2 * reach || focus <= whole.start + reach;
    let start = if fits { whole.start } else { snap(focus - reach) };
    let end = snap(whole.end.min(start + 2 * reach));
    let mark = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", mark(!fits), text::from_bytes(&bytes[start..end]), mark(end < whole.end))
}
