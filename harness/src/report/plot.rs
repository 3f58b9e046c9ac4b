//! Plots of time and memory for each case, as SVG that stretches to any width.

use std::time::Duration;

use maud::{Html, html};

use crate::results::{CaseResult, Role, Run};
use crate::text;
use crate::units::{ByteSize, Time};
use crate::verdict::Verdict;

const MOST_COLUMNS: usize = 240;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 180.0;

/// Shapes tell the series apart where colour does not.
const MARKERS: [&str; 6] = [
    "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "M-3-3h6v6h-6z",
    "M0-4.2l4 7.2h-8z",
    "M0-4.4l4.4 4.4-4.4 4.4-4.4-4.4z",
    "M0 4.2l4-7.2h-8z",
    "M-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
];

/// A problem's judged cases, in groups few enough to draw.
pub struct Columns {
    indices: Vec<usize>,
    /// Cases in each.
    pub width: usize,
}

impl Columns {
    pub fn of(runs: &[Run]) -> Columns {
        let mut indices: Vec<usize> =
            runs.iter().flat_map(|run| &run.cases).map(|case| case.index).collect();
        indices.sort_unstable();
        indices.dedup();
        Columns { width: indices.len().div_ceil(MOST_COLUMNS).max(1), indices }
    }

    pub fn worst_in_each<'a, Weight: Ord>(
        &self,
        run: &'a Run,
        weight: impl Fn(&CaseResult) -> Weight,
    ) -> Vec<Option<&'a CaseResult>> {
        let mut worst = vec![None; self.indices.len().div_ceil(self.width)];
        for case in &run.cases {
            let column =
                &mut worst[self.indices.partition_point(|&index| index < case.index) / self.width];
            if column.is_none_or(|other| weight(case) > weight(other)) {
                *column = Some(case);
            }
        }
        worst
    }
}

#[derive(Clone, Copy)]
pub enum Quantity {
    Time,
    Memory,
}

impl Quantity {
    /// In microseconds or kibibytes.
    fn pick(self, time: Duration, memory: ByteSize) -> u64 {
        match self {
            Quantity::Time => time.as_micros() as u64,
            Quantity::Memory => memory.0 / 1024,
        }
    }

    fn label(self, value: u64) -> String {
        match self {
            Quantity::Time => Time(Duration::from_micros(value)).to_string().replace(".0 ", " "),
            Quantity::Memory => ByteSize::kib(value).to_string(),
        }
    }
}

pub fn describe(case: &CaseResult) -> String {
    format!(
        "{}: {}, {}, {}",
        text::printable(&case.name),
        case.verdict.code(),
        Time(case.cpu),
        case.memory
    )
}

pub fn marker_shapes() -> Html {
    html! {
        svg .shapes {
            defs {
                @for (number, shape) in MARKERS.iter().enumerate() {
                    path id={ "m" (number) } d=(shape) {}
                }
            }
        }
    }
}

fn marker(series: usize, x: &str, y: f64, title: Option<String>) -> Html {
    let style = series % MARKERS.len();
    html! {
        use href={ "#m" (style) } class={ "s" (style) } x=(x) y=(format!("{y:.1}")) {
            @if let Some(title) = title { title { (title) } }
        }
    }
}

/// The marker of a series, to stand beside its name.
pub fn key(series: usize) -> Html {
    html! { svg .key { (marker(series, "6", 6.0, None)) } }
}

pub fn draw(quantity: Quantity, runs: &[Run], columns: &Columns) -> Html {
    let (caption, step): (_, u64) = match quantity {
        Quantity::Time => ("CPU time of each case", 10),
        Quantity::Memory => ("Peak memory of each case", 4),
    };
    let value = |case: &CaseResult| quantity.pick(case.cpu, case.memory);
    let limit = quantity.pick(runs[0].time_limit, runs[0].memory_limit).max(1);
    let solvers = || runs.iter().enumerate().filter(|(_, run)| run.role != Role::Validator);
    let values = || solvers().flat_map(|(_, run)| &run.cases).map(value).filter(|&value| value > 0);
    // The scale is logarithmic, since a good solution is thousands of times under its limit.
    let low = step.pow(values().fold(limit, u64::min).ilog(step));
    let high = values().fold(limit, u64::max).max(low.saturating_mul(step));
    let height = |value: u64| {
        BOTTOM - (BOTTOM - TOP) * (value.max(low) as f64 / low as f64).log(high as f64 / low as f64)
    };
    let ticks = std::iter::successors(Some(low), |tick| tick.checked_mul(step))
        .take_while(|&tick| tick <= high);
    let rule = |class: &str, value: u64| {
        let y = format!("{:.1}", height(value));
        html! {
            g class=(class) {
                line x1="0" x2="100%" y1=(y) y2=(y) {}
                text x="-6" y=(y) { (quantity.label(value)) }
            }
        }
    };
    html! {
        figure {
            figcaption { (caption) span { "dashed: the limit" } }
            svg .plot role="img" aria-label=(caption) {
                @for tick in ticks.filter(|&tick| (height(tick) - height(limit)).abs() > 12.0) {
                    (rule("tick", tick))
                }
                (rule("limit", limit))
                @for (series, run) in solvers() {
                    @let worst = columns.worst_in_each(run, value);
                    @for (column, case) in (0..).zip(&worst) {
                        @let share = (f64::from(column) + 0.5) / worst.len() as f64;
                        @let x = format!("{:.2}%", 100.0 * share);
                        @if let Some(case) = case.filter(|case| case.verdict != Verdict::Skipped) {
                            (marker(series, &x, height(value(case)), Some(describe(case))))
                        }
                    }
                }
            }
        }
    }
}
