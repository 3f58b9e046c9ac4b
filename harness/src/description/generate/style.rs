//! How values are drawn. Uniform ones rarely find a bug, so each input leans some way of its own.

use super::random::Random;
use crate::description::state::Range;

/// How large the values of an input may be, apart from its lengths. A brute force may take as long as
/// they are large, so each can be given up by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Magnitude {
    Small,
    Medium,
    Any,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub window: Window,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Window {
    Whole,
    /// Within so many of zero, or of the end that is nearest to it.
    Near(i128),
    /// Within so many of the top.
    Top(i128),
    Bottom,
    Ends,
    /// Each number of bits is as likely.
    Skewed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Random,
    /// A value is new once in so many times.
    Runs(usize),
    Rising,
    Falling,
}

/// Where a value stands among others like it.
#[derive(Clone, Copy)]
pub struct Turn {
    pub number: usize,
    pub count: usize,
    pub previous: i128,
}

impl Magnitude {
    pub fn of(seed: u64) -> Magnitude {
        [Magnitude::Small, Magnitude::Small, Magnitude::Any, Magnitude::Medium][seed as usize % 4]
    }

    /// How far from zero.
    pub(super) fn reach(self, size: i128) -> Option<i128> {
        match self {
            Magnitude::Small => Some(3 * size + 10),
            Magnitude::Medium => Some(100 * size + 100),
            Magnitude::Any => None,
        }
    }
}

impl Style {
    pub const UNIFORM: Style = Style { window: Window::Whole, pattern: Pattern::Random };

    pub fn any(random: &mut Random, magnitude: Magnitude, size: i128) -> Style {
        use {Pattern::*, Window::*};
        let windows: &[Window] = match magnitude {
            Magnitude::Small => {
                &[Whole, Whole, Whole, Near(1), Near(2), Near(4), Near(size), Near(size), Ends]
            }
            Magnitude::Medium => &[Whole, Whole, Skewed],
            Magnitude::Any => {
                &[Whole, Whole, Whole, Top(0), Top(2), Top(size), Ends, Ends, Skewed, Skewed]
            }
        };
        let patterns =
            [Random, Random, Random, Random, Random, Random, Runs(2), Runs(8), Rising, Falling];
        Style { window: random.pick(windows), pattern: random.pick(&patterns) }
    }

    /// `range` is not empty.
    #[inline]
    pub fn draw(self, random: &mut Random, range: Range, turn: Turn) -> i128 {
        let range = match self.window {
            Window::Whole => range,
            Window::Near(reach) => range.around_zero(reach),
            Window::Top(reach) => Range { low: range.low.max(range.high - reach), ..range },
            Window::Bottom => Range { high: range.low, ..range },
            Window::Ends => {
                let (zero, anywhere) = (range.nearest(0), random.within(range));
                let ends = [
                    range.low,
                    range.low,
                    range.high,
                    range.high,
                    range.low + 1,
                    range.high - 1,
                    zero,
                    anywhere,
                ];
                return range.nearest(random.pick(&ends));
            }
            Window::Skewed => {
                let bits = (range.high - range.low + 1).ilog2() as usize;
                range.around_zero(1 << random.below(bits + 2))
            }
        };
        let slice = |number: usize| {
            let (width, count) = (range.high - range.low + 1, turn.count as i128);
            let start =
                |number: i128| range.low + width / count * number + width % count * number / count;
            Range { low: start(number as i128), high: start(number as i128 + 1) - 1 }
        };
        match self.pattern {
            Pattern::Runs(odds)
                if turn.number > 0 && range.contains(turn.previous) && !random.one_in(odds) =>
            {
                turn.previous
            }
            Pattern::Rising => random.within(slice(turn.number)),
            Pattern::Falling => random.within(slice(turn.count - 1 - turn.number)),
            _ => random.within(range),
        }
    }
}

impl Range {
    pub(super) fn around_zero(self, reach: i128) -> Range {
        let middle = self.nearest(0);
        Range {
            low: self.low.max(middle.saturating_sub(reach)),
            high: self.high.min(middle.saturating_add(reach)),
        }
    }
}
