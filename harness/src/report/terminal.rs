//! The report that people read as the judging goes on.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::columns::{self, BOLD, DIM, GREEN, RED, YELLOW, colour_of, padded, paint};
use super::evidence::{self, DiffSide};
use super::matrix;
use super::standings;
use super::table::Table;
use super::{Progress, phrases};
use crate::results::{
    CaseResult, Event, Evidence, Purpose, Remarks, Report, Run, Standing, Timing,
};
use crate::text;
use crate::units::Time;
use crate::verdict::Verdict;

/// A longer run lists only its failures, and only so many of those.
const MOST_LISTED: usize = 50;
const MOST_FAILURES_LISTED: usize = 10;
const MOST_EXPLAINED: usize = 3;
const MOST_WARNING_LINES: usize = 12;

pub struct Terminal<'a> {
    purpose: Purpose,
    /// Whether to list and explain every case, however many.
    verbose: bool,
    writer: Box<dyn Write + Send + 'a>,
    progress: Progress,
    problem: Option<String>,
    current: RunLayout,
    /// What has yet to be printed.
    page: String,
}

/// How the current run is being shown.
#[derive(Default)]
struct RunLayout {
    every_case: bool,
    name_width: usize,
    planned: usize,
    failures: usize,
}

fn badge(run: &Run, verdict: Verdict, is_amiss: bool) -> String {
    let colour = colour_of(verdict, is_amiss);
    paint(colour.bold(), format_args!("{:5}", phrases::verdict(run, verdict)))
}

/// Each case of a heuristic problem has a score to show, and AtCoder gives out a hundred.
fn most_listed(run: &Run) -> usize {
    if run.objective.is_some() { 3 * MOST_LISTED } else { MOST_LISTED }
}

fn needs_attention(run: &Run, case: &CaseResult) -> bool {
    run.is_amiss(case) || case.verdict == Verdict::Unchecked
}

impl<'a> Terminal<'a> {
    /// `writer` is given colours, and must take them out if they are not wanted.
    pub fn new(purpose: Purpose, verbose: bool, writer: impl Write + Send + 'a) -> Terminal<'a> {
        let (progress, problem, current, page) = Default::default();
        Terminal { purpose, verbose, writer: Box::new(writer), progress, problem, current, page }
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn observe(&mut self, event: Event) -> io::Result<()> {
        self.progress.observe(event);
        match event {
            // A bench is shown only when it is over.
            _ if self.purpose == Purpose::Bench => {}
            Event::Building(_) | Event::Judging(_) => {}
            Event::RunStarted(run, names) if self.is_only_ranked(run) => {
                self.current.planned = names.len()
            }
            Event::CaseJudged(run, _) if self.is_only_ranked(run) => {}
            Event::RunStarted(run, names) => self.start_run(run, names),
            Event::CaseJudged(run, case) => self.list_case(run, case),
            Event::RunFinished(run) => {
                self.progress.advance(self.current.planned.saturating_sub(run.cases.len()));
                if !self.is_only_ranked(run) || run.verdict() == Verdict::Fail {
                    self.heading(run);
                    self.finish_run(run);
                }
            }
        }
        self.flush()
    }

    pub fn finish(mut self, report: &Report) -> io::Result<()> {
        if self.purpose == Purpose::Bench {
            report.problems().for_each(|runs| self.bench_table(runs));
        }
        self.tables(report);
        if !report.runs.is_empty() {
            self.line("");
        }
        for note in &report.notes {
            self.line(format!("{} {}", paint(YELLOW.bold(), "note:"), text::printable(note)));
        }
        for fault in &report.faults {
            self.line(format!("{} {}", paint(RED.bold(), "error:"), text::printable(fault)));
        }
        let colour = if report.standing() == Standing::AsExpected { GREEN } else { RED };
        self.line(paint(colour.bold(), phrases::conclusion(report)));
        self.flush()
    }

    /// Prints a message and its evidence, apart from any run.
    pub fn show(&mut self, headline: &str, evidence: &Evidence) -> io::Result<()> {
        self.line(paint(RED.bold(), text::printable_lines(headline)));
        self.evidence(evidence);
        self.flush()
    }

    /// Whether all that is shown of it is its cell in the standings.
    fn is_only_ranked(&self, run: &Run) -> bool {
        run.contestant.is_some() && !self.verbose
    }

    fn tables(&mut self, report: &Report) {
        if let Some(table) = standings::table(report) {
            return self.table(&table);
        }
        for runs in report.problems().filter(|_| report.roster.is_none()) {
            let most = if self.verbose { usize::MAX } else { most_listed(&runs[runs.len() - 1]) };
            for table in matrix::tables(runs, most) {
                self.heading(&runs[0]);
                self.table(&table);
            }
        }
    }

    fn table(&mut self, table: &Table) {
        if self.problem.is_some() {
            self.line("");
        }
        columns::lines(table).iter().for_each(|line| self.line(line));
    }

    fn line(&mut self, line: impl Display) {
        _ = writeln!(self.page, "{line}");
    }

    fn indented(&mut self, text: &str) {
        text::printable_lines(text).lines().for_each(|line| self.line(format!("    {line}")));
    }

    fn flush(&mut self) -> io::Result<()> {
        let page = std::mem::take(&mut self.page);
        if page.is_empty() {
            Ok(())
        } else {
            self.progress.aside(|| self.writer.write_all(page.as_bytes()))
        }
    }

    fn heading(&mut self, run: &Run) {
        let previous = self.problem.replace(run.problem.clone());
        if previous.as_ref() != Some(&run.problem) {
            let gap = if previous.is_some() { "\n" } else { "" };
            self.line(format!("{gap}{}", paint(BOLD, phrases::problem(run))));
        }
    }

    fn start_run(&mut self, run: &Run, names: &[&str]) {
        self.heading(run);
        self.current = RunLayout {
            every_case: self.verbose
                || (self.purpose == Purpose::Run && names.len() <= most_listed(run)),
            name_width: names.iter().map(|name| name.width()).max().unwrap_or(0).min(40),
            planned: names.len(),
            failures: 0,
        };
    }

    fn list_case(&mut self, run: &Run, case: &CaseResult) {
        let stands_out = needs_attention(run, case);
        self.current.failures += usize::from(stands_out);
        if case.verdict == Verdict::Skipped {
            if self.current.every_case {
                self.line(paint(DIM, format_args!("    skip  {}", text::printable(&case.name))));
            }
        } else if self.current.every_case
            || (stands_out && self.current.failures <= MOST_FAILURES_LISTED)
        {
            let name = padded(&text::printable(&case.name), self.current.name_width);
            let figures = paint(DIM, format_args!("{:>8} {:>9}", Time(case.cpu), case.memory));

            let reason = case.message.lines().next().map(|line| text::shortened(line, 70));
            let reason =
                reason.map(|reason| format!("  {}", text::printable(&reason))).unwrap_or_default();
            let score = phrases::case_score(run, case)
                .map(|score| format!("  {score}"))
                .unwrap_or_default();
            self.line(format!(
                "    {} {name} {figures}{score}{reason}",
                badge(run, case.verdict, stands_out)
            ));
        }
        if let Some(Remarks { checker, output, stderr }) =
            case.remarks.as_deref().filter(|_| self.verbose)
        {
            for (label, said) in [("checker", checker), ("output", output), ("stderr", stderr)] {
                for line in text::printable_lines(said).lines() {
                    self.line(format!("          {} {line}", paint(DIM, format_args!("{label}:"))));
                }
            }
        }
    }

    fn finish_run(&mut self, run: &Run) {
        if !self.current.every_case && self.current.failures > MOST_FAILURES_LISTED {
            let more = self.current.failures - MOST_FAILURES_LISTED;
            self.line(paint(DIM, format_args!("    … and {more} more; --verbose lists them")));
        }
        let badge = badge(run, run.verdict(), run.has_fallen_short());
        self.line(format!(
            "  {badge} {}: {}",
            paint(BOLD, phrases::program(run)),
            phrases::tally(run)
        ));
        if let Some(extremes) = phrases::extremes(run) {
            self.line(paint(DIM, format_args!("        {extremes}")));
        }
        if self.purpose == Purpose::Run && run.judged().count() < run.cases.len() {
            self.line(paint(
                DIM,
                "        --all judges the cases that can no longer change the score",
            ));
        }
        let hides_stderr =
            |case: &CaseResult| case.remarks.as_ref().is_some_and(|said| !said.stderr.is_empty());
        if !self.verbose && self.purpose == Purpose::Run && run.cases.iter().any(hides_stderr) {
            self.line(paint(DIM, "        --verbose shows what it wrote to stderr"));
        }
        self.show_warnings(run);
        self.explain_failures(run);
    }

    fn show_warnings(&mut self, run: &Run) {
        let warnings = &run.warnings;
        // `verify` builds other people's programs, by the dozen.
        let most = match self.purpose {
            _ if self.verbose => usize::MAX,
            Purpose::Run => MOST_WARNING_LINES,
            Purpose::Verify | Purpose::Bench => 0,
        };
        warnings.lines().take(most).for_each(|line| self.indented(line));
        if warnings.lines().count() > most {
            self.line(paint(DIM, "        --verbose shows all the compiler's warnings"));
        }
    }

    fn explain_failures(&mut self, run: &Run) {
        if let Some(message) = run.why_it_never_ran().filter(|_| run.has_fallen_short()) {
            self.indented(message);
        }
        let most = if self.verbose { usize::MAX } else { MOST_EXPLAINED };
        let mut chosen: Vec<_> =
            run.cases.iter().filter(|case| needs_attention(run, case)).collect();
        // A real failure comes before any number of cases that are merely unchecked.
        chosen.sort_by_key(|case| case.verdict == Verdict::Unchecked);
        for case in chosen.into_iter().take(most) {
            let name = paint(BOLD, text::printable(&case.name));
            self.line(format!("\n  {} {name}", badge(run, case.verdict, true)));
            self.indented(&case.message);
            case.evidence.iter().for_each(|evidence| self.evidence(evidence));
            self.line(format!("    {} {}", paint(DIM, "rerun:"), phrases::rerun(run, case)));
        }
    }

    fn evidence(&mut self, evidence: &Evidence) {
        for block in evidence::blocks(evidence) {
            self.line(paint(DIM, format_args!("    {}:", block.label)));
            for row in block.rows {
                let (margin, colour) = match row.side {
                    DiffSide::Neither => (DIM, Style::new()),
                    DiffSide::Expected => (GREEN, GREEN),
                    DiffSide::Actual => (RED, RED),
                };
                let piece = |(differs, piece): &(bool, String)| {
                    paint(if *differs { colour.bold().underline() } else { colour }, piece)
                };
                self.line(format!(
                    "      {}{}",
                    paint(margin, &row.margin),
                    row.pieces.iter().map(piece).collect::<String>()
                ));
            }
        }
    }

    fn bench_table(&mut self, runs: &[Run]) {
        self.heading(&runs[0]);
        if let Some(caption) = phrases::bench_caption(runs) {
            let mut rows = vec![phrases::BENCH_COLUMNS.map(String::from)];
            rows.extend(phrases::bench_rows(runs).into_iter().map(|(_, cells)| cells));
            let width =
                |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
            self.line(paint(DIM, format_args!("  {caption}")));
            for (number, row) in rows.iter().enumerate() {
                let cells: String = row
                    .iter()
                    .enumerate()
                    .map(|(column, cell)| padded(cell, width(column) + 2))
                    .collect();
                self.line(paint(
                    if number == 0 { DIM } else { Style::new() },
                    format_args!("  {}", cells.trim_end()),
                ));
            }
        }
        for run in runs.iter().filter(|run| Timing::of(run).is_none()) {
            self.line(format!(
                "  {} {}: gets no time",
                badge(run, run.verdict(), true),
                phrases::program(run)
            ));
            self.explain_failures(run);
        }
    }
}
