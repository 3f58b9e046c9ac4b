//! Shows what `stress --largest` measured, in the terminal and as a page.

use std::time::Duration;

use maud::{Html, html};

use super::html;
use crate::results::{Extremes, Growth, Measure};
use crate::text::printable;
use crate::units::Time;
use crate::verdict::Verdict;

const BAR_WIDTH: f64 = 40.0;
/// The smaller sizes say nothing.
const MOST_POINTS_LISTED: usize = 8;

/// 200,000.
fn grouped(number: i128) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}

fn cells(measure: &Measure) -> [String; 5] {
    let sizes = measure.sizes.iter().map(|(name, size)| format!("{name} = {}", grouped(*size)));
    let verdict = if measure.verdict == Verdict::Accepted {
        "ok".into()
    } else {
        measure.verdict.to_string()
    };
    let (time, memory) = (Time(measure.usage.cpu).to_string(), measure.usage.memory.to_string());
    [verdict, measure.shape.clone(), time, memory, Vec::from_iter(sizes).join(", ")]
}

fn conclusion(Extremes { shapes, worst, limits, .. }: &Extremes) -> String {
    let Measure { shape, verdict, message, usage, .. } = &shapes[*worst];
    let memory = shapes.iter().map(|measure| measure.usage.memory).max().unwrap_or_default();
    match verdict {
        Verdict::Accepted => format!(
            "at worst {} of {}, and {memory} of {}; no output was checked",
            Time(usage.cpu),
            Time(limits.cpu),
            limits.memory
        ),
        _ => printable(&format!("{verdict} on the shape \"{shape}\": {message}")),
    }
}

fn setting(Measure { shape, sizes, .. }: &Measure) -> String {
    let others = if sizes.len() > 1 { ", with the other sizes growing too" } else { "" };
    format!("on the shape \"{shape}\"{others}")
}

fn estimate(growth @ Growth { name, goal, .. }: &Growth) -> String {
    let Some(fit) = growth.fit() else {
        return "no estimate: too few sizes take long enough to tell how it grows".into();
    };
    let time = match fit.seconds_at(*goal as f64) {
        seconds @ ..10.0 => Time(Duration::from_secs_f64(seconds)).to_string(),
        seconds @ ..600.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} minutes", seconds / 60.0),
        seconds @ ..172_800.0 => format!("{:.0} hours", seconds / 3600.0),
        _ => "days or more".into(),
    };
    let law = fit.law.replace('n', if name.contains(' ') { "n" } else { name });
    format!("estimate: about {law}: {time} at {name} = {}", grouped(*goal))
}

pub fn text(extremes: &Extremes) -> String {
    let mut lines = vec![printable(&format!(
        "{} on the largest inputs of {}",
        extremes.solution, extremes.problem
    ))];
    let width = extremes.shapes.iter().map(|measure| measure.shape.len()).max().unwrap_or(0);
    for [verdict, shape, time, memory, sizes] in extremes.shapes.iter().map(cells) {
        lines.push(format!("    {verdict:5} {shape:width$} {time:>8} {memory:>9}  {sizes}"));
    }
    if let Some(growth) = &extremes.growth {
        lines.push(format!(
            "\ntime against {}, {}",
            growth.name,
            setting(&extremes.shapes[extremes.worst])
        ));
        let longest = growth.points.iter().map(|(_, time)| time.as_secs_f64()).fold(1e-3, f64::max);
        for (size, time) in &growth.points[growth.points.len().saturating_sub(MOST_POINTS_LISTED)..]
        {
            let bar = "#".repeat((BAR_WIDTH * time.as_secs_f64() / longest).round() as usize);
            lines.push(
                format!("    {:>13} {:>8}  {bar}", grouped(*size), Time(*time)).trim_end().into(),
            );
        }
        lines.push(estimate(growth));
    }
    lines.extend(extremes.notes.iter().map(|note| format!("note: {}", printable(note))));
    lines.push(format!("\n{}", conclusion(extremes)));
    lines.join("\n")
}

pub fn page(extremes: &Extremes) -> Html {
    let Extremes { problem, solution, limits, shapes, worst, growth, notes } = extremes;
    let body = html! {
        section {
            h2 { (printable(problem)) ": " (printable(solution)) small { (Time(limits.cpu)) " · " (limits.memory) } }
            div .scroll {
                table {
                    tr { @for heading in ["", "shape", "CPU time", "memory", "sizes"] { th { (heading) } } }
                    @for measure in shapes {
                        @let [verdict, rest @ ..] = cells(measure);
                        tr {
                            td { span class={ "badge " (measure.verdict.code()) } { (verdict) } }
                            @for cell in rest { td { (cell) } }
                        }
                    }
                }
            }
            @if let Some(growth) = growth { (plot(growth, limits.cpu, &setting(&shapes[*worst]))) }
        }
    };
    let is_good = shapes[*worst].verdict == Verdict::Accepted;
    html::frame("harness stress --largest", &conclusion(extremes), is_good, notes, body)
}

/// Both scales are logarithmic, so a power of n is a straight line.
fn plot(growth: &Growth, limit: Duration, setting: &str) -> Html {
    let (fit, goal, limit) = (growth.fit(), (growth.goal as f64).max(2.0), limit.as_secs_f64());
    let top =
        fit.as_ref().map_or(0.0, |fit| fit.seconds_at(goal)).clamp(2.0 * limit, 1000.0 * limit);
    let x = |size: f64| format!("{:.2}%", 96.0 * size.max(1.0).log(goal));
    let y =
        |seconds: f64| format!("{:.1}", 280.0 - 270.0 * (seconds.max(1e-4) / 1e-4).log(top / 1e-4));
    let powers = |first: f64, last: f64| {
        (0..).map(move |power| first * 10f64.powi(power)).take_while(move |&value| value <= last)
    };
    let rule = |class: &str, seconds: f64| {
        html! {
            g class=(class) {
                line x1="0" x2="100%" y1=(y(seconds)) y2=(y(seconds)) {}
                text x="-6" y=(y(seconds)) { (Time(Duration::from_secs_f64(seconds))) }
            }
        }
    };
    html! {
        figure .growth {
            figcaption { b { (estimate(growth)) } " · CPU time against " (growth.name) " " (setting) "; dots are measured, the line is the estimate, and the dashes are the limit" }
            svg .plot role="img" aria-label="CPU time against size" {
                @for seconds in powers(1e-3, top).filter(|seconds| (seconds / limit).ln().abs() > 0.6) { (rule("tick", seconds)) }
                (rule("limit", limit))
                @for size in powers(10.0, goal).step_by(1 + goal.log10() as usize / 7) { text .size x=(x(size)) y="298" { (grouped(size as i128)) } }
                @if let Some(fit) = &fit {
                    @for step in 0..60 {
                        @let [from, to] = [step, step + 1].map(|step| goal.powf(f64::from(step) / 60.0));
                        @if fit.seconds_at(to) <= top * 1.01 {
                            line .estimate x1=(x(from)) y1=(y(fit.seconds_at(from))) x2=(x(to)) y2=(y(fit.seconds_at(to))) {}
                        }
                    }
                }
                @for (size, time) in &growth.points {
                    circle .s0 r="4" cx=(x(*size as f64)) cy=(y(time.as_secs_f64())) { title { (grouped(*size)) ": " (Time(*time)) } }
                }
            }
        }
    }
}
