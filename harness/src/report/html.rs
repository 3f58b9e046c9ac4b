//! One page that needs no network and runs no script.

use std::collections::BTreeMap;

use maud::{DOCTYPE, Html, html};

use super::evidence::{self, DiffSide};
use super::matrix;
use super::phrases;
use super::plot::{self, Columns, Quantity};
use super::standings;
use super::table::Table;
use crate::results::{CaseResult, MOST_EVIDENCE, Purpose, Report, Role, Run, Standing};
use crate::text::{self, printable, printable_lines};
use crate::units::Time;
use crate::verdict::Verdict;

/// Past this many, the page would be slow to open, and the JSON is the better source.
const MOST_TABLE_CELLS: usize = 50_000;

/// More cases than this are compared only in the table that is folded away.
const MOST_COMPARED: usize = 30;
const ONLY_OWN_STYLES: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn is_our_page(start: &str) -> bool {
    start.starts_with(&DOCTYPE.into_string())
        && start.contains(ONLY_OWN_STYLES)
        && start.contains("<title>harness ")
}

pub fn page(report: &Report) -> Html {
    let title = match report.command {
        Purpose::Run => "harness run",
        Purpose::Verify => "harness verify",
        Purpose::Bench => "harness bench",
    };
    let body = html! {
        @for fault in &report.faults { p .note .fault { (printable(fault)) } }
        @if let Some(standings) = standings::table(report) { section { (table(&standings)) } }
        @for (number, runs) in report.problems().enumerate() { (problem(number, runs, report.command)) }
    };
    let is_good = report.standing() == Standing::AsExpected;
    frame(title, &phrases::conclusion(report), is_good, &report.notes, body)
}

pub fn frame(title: &str, conclusion: &str, is_good: bool, notes: &[String], body: Html) -> Html {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(ONLY_OWN_STYLES);
                title { (title) " · " (conclusion) }
                style { (Html::from_already_escaped(include_str!("page.css").into())) }
            }
            body {
                (plot::marker_shapes())
                header .good[is_good] {
                    h1 { (title) }
                    p { (conclusion) }
                }
                @for note in notes { p .note { (printable(note)) } }
                (body)
            }
        }
    }
}

fn problem(number: usize, runs: &[Run], purpose: Purpose) -> Html {
    let columns = Columns::of(runs);
    html! {
        section {
            h2 {
                (phrases::problem(&runs[0]))
                small { (Time(runs[0].time_limit)) " · " (runs[0].memory_limit) }
            }
            @if purpose == Purpose::Bench { (bench_table(runs)) }
            @for scores in matrix::tables(runs, MOST_COMPARED) { (table(&scores)) }
            @for (series, run) in runs.iter().enumerate() {
                (grid_row(number, series, run, &columns))
            }
            @if columns.width > 1 {
                p .caption {
                    "Each square and each point stands for the worst of " (columns.width) " cases."
                }
            }
            @if runs.iter().any(|run| run.role != Role::Validator && !run.cases.is_empty()) {
                div .plots {
                    (plot::draw(Quantity::Time, runs, &columns))
                    (plot::draw(Quantity::Memory, runs, &columns))
                }
            }
            @for (series, run) in runs.iter().enumerate() { (failures(number, series, run)) }
            (case_table(runs))
        }
    }
}

fn table(Table { caption, rows }: &Table) -> Html {
    let is_figure = |column: usize| rows.get(1).is_some_and(|first| first[column].is_figure);
    html! {
        div .scroll {
            table .matrix {
                caption { (caption) }
                tr { @for (column, cell) in rows[0].iter().enumerate() { th .figure[is_figure(column)] { (cell.text) } } }
                @for row in &rows[1..] {
                    tr {
                        @for (column, cell) in row.iter().enumerate() {
                            td .figure[is_figure(column)] {
                                @match cell.verdict {
                                    Some(verdict) => span class={ "badge " (verdict.code()) } { (cell.text) },
                                    None => (cell.text),
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn badge(run: &Run, verdict: Verdict) -> Html {
    html! { span class={ "badge " (verdict.code()) } { (phrases::verdict(run, verdict)) } }
}

fn anchor(problem: usize, series: usize, case: &CaseResult) -> String {
    format!("case-{problem}-{series}-{}", case.index)
}

fn grid_row(problem: usize, series: usize, run: &Run, columns: &Columns) -> Html {
    let weight = |case: &CaseResult| {
        (case.verdict.is_failure(), case.verdict != Verdict::Accepted, case.evidence.is_some())
    };
    html! {
        div .run .amiss[run.standing() != Standing::AsExpected] {
            div .who {
                (badge(run, run.verdict()))
                div {
                    code { (phrases::program(run)) }
                    @if run.role != Role::Validator { (plot::key(series)) }
                    p {
                        (phrases::tally(run))
                        @if let Some(slowest) = run.slowest().filter(|_| run.role != Role::Validator) {
                            " · slowest " (Time(slowest.cpu)) " · peak " (run.peak_memory())
                        }
                    }
                }
            }
            div .cells {
                @for case in columns.worst_in_each(run, weight) {
                    @if let Some(case) = case {
                        @let link = format!("#{}", anchor(problem, series, case));
                        @let link = case.evidence.as_ref().map(|_| link);
                        a class=(case.verdict.code()) href=[link] title=(plot::describe(case)) {
                            (letter(case.verdict))
                        }
                    } @else {
                        a title="not judged" {}
                    }
                }
            }
        }
    }
}

/// What tells the squares apart where colour does not.
fn letter(verdict: Verdict) -> char {
    match verdict {
        Verdict::Accepted => '✓',
        Verdict::Unchecked => '?',
        Verdict::Skipped => '-',
        other => other.code().remove(0),
    }
}

fn bench_table(runs: &[Run]) -> Html {
    let rows = phrases::bench_rows(runs);
    let Some((slowest, _)) = rows.last() else { return html! {} };
    html! {
        div .scroll {
            table .bench {
                tr { @for column in phrases::BENCH_COLUMNS { th { (column) } } }
                @for (timing, [solution, figures @ ..]) in &rows {
                    tr {
                        td {
                            code { (solution) }
                            @let percent = 100.0 * timing.ratio_to(slowest);
                            div .bar style=(format!("width:{percent:.1}%")) {}
                        }
                        @for figure in figures { td { (figure) } }
                    }
                }
            }
        }
        p .caption { (phrases::bench_caption(runs).unwrap_or_default()) }
    }
}

fn failures(problem: usize, series: usize, run: &Run) -> Html {
    let failed: Vec<_> = run.judged().filter(|case| case.verdict != Verdict::Accepted).collect();
    let shown = &failed[..failed.len().min(MOST_EVIDENCE)];
    let is_amiss = run.standing() != Standing::AsExpected;
    html! {
        @if !run.warnings.is_empty() {
            details .failures {
                summary { code { (phrases::program(run)) } ": the compiler's warnings" }
                pre { (printable_lines(&run.warnings)) }
            }
        }
        @if let Some(message) = run.why_it_never_ran() {
            details .failures open[is_amiss] {
                summary { (badge(run, run.verdict())) code { (phrases::program(run)) } }
                pre { (printable_lines(message)) }
            }
        } @else if !failed.is_empty() {
            details .failures open[is_amiss] {
                summary {
                    code { (phrases::program(run)) }
                    ": " (text::count(failed.len(), "case")) " not accepted"
                    @if shown.len() < failed.len() { ", the first " (shown.len()) " shown" }
                }
                @for (place, case) in shown.iter().enumerate() {
                    details .failure open[place < 2] {
                        summary {
                            (badge(run, case.verdict)) b { (printable(&case.name)) }
                            " " (printable(&case.message))
                        }
                        div id=(anchor(problem, series, case)) { (explanation(run, case)) }
                    }
                }
            }
        }
    }
}

fn explanation(run: &Run, case: &CaseResult) -> Html {
    html! {
        div .blocks {
            @for block in case.evidence.iter().flat_map(|evidence| evidence::blocks(evidence)) {
                figure {
                    figcaption { (block.label) }
                    pre {
                        @for row in &block.rows {
                            span .expected[row.side == DiffSide::Expected] .actual[row.side == DiffSide::Actual] {
                                i { (row.margin) }
                                @for (differs, piece) in &row.pieces {
                                    @if *differs { mark { (piece) } } @else { (piece) }
                                }
                                "\n"
                            }
                        }
                    }
                }
            }
        }
        p .caption { "rerun: " code { (phrases::rerun(run, case)) } }
    }
}

fn case_table(runs: &[Run]) -> Html {
    let mut rows: BTreeMap<usize, (&str, Vec<Option<&CaseResult>>)> = BTreeMap::new();
    for (series, run) in runs.iter().enumerate() {
        for case in &run.cases {
            rows.entry(case.index).or_insert_with(|| (&case.name, vec![None; runs.len()])).1
                [series] = Some(case);
        }
    }
    let most = MOST_TABLE_CELLS / runs.len();
    html! {
        details .all {
            summary {
                @if rows.len() > most { "The first " (most) " cases" } @else { "Every case" }
            }
            div .scroll {
                table {
                    tr { th { "case" } @for run in runs { th { (phrases::program(run)) } } }
                    @for (name, cases) in rows.values().take(most) {
                        tr {
                            td { (printable(name)) }
                            @for (run, case) in runs.iter().zip(cases) {
                                td {
                                    @if let Some(case) = case {
                                        (badge(run, case.verdict))
                                    @if case.verdict != Verdict::Skipped { (Time(case.cpu)) " · " (case.memory) }
                                    @if let Some(score) = phrases::case_score(run, case) { " · " (score) }
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
