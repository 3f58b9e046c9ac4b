//! Attempts at a heuristic problem, side by side.

use std::collections::BTreeMap;

use super::phrases;
use super::table::{Cell, Table};
use crate::results::{CaseResult, Rivalry, Run};
use crate::units::Time;
use crate::verdict::Verdict;

/// Each case is listed if there are at most `most_cases`.
pub fn tables(runs: &[&Run], rivalry: &Rivalry, most_cases: usize) -> Vec<Table> {
    let names = phrases::short_names(runs.iter().map(|run| phrases::program(run)));
    let is_short = runs.iter().all(|run| run.cases.len() <= most_cases);
    let by_case = is_short.then(|| by_case(runs, &names, rivalry));
    by_case.into_iter().chain([totals(runs, &names, rivalry)]).collect()
}

fn by_case(runs: &[&Run], names: &[String], rivalry: &Rivalry) -> Table {
    let mut rows = BTreeMap::new();
    for (column, run) in runs.iter().enumerate() {
        for case in &run.cases {
            let blank = || {
                let best = case.best.map_or_else(Cell::nothing, Cell::figure);
                [vec![Cell::words(&case.name), best], vec![Cell::nothing(); runs.len()]].concat()
            };
            rows.entry(case.index).or_insert_with(blank)[2 + column] = match case.score {
                Some(score) if rivalry.has_won(case) => {
                    Cell::figure(format!("* {score}")).coloured(Verdict::Accepted)
                }
                Some(score) => Cell::figure(score),
                None => Cell::figure(case.verdict).coloured(case.verdict),
            };
        }
    }
    let heading = ["case", "best so far"].into_iter().chain(names.iter().map(String::as_str));
    let mut rows: Vec<Vec<Cell>> =
        [heading.map(Cell::words).collect()].into_iter().chain(rows.into_values()).collect();
    if runs.iter().flat_map(|run| &run.cases).all(|case| case.best.is_none()) {
        rows.iter_mut().for_each(|row| _ = row.remove(1));
    }
    Table { caption: "by case; * marks the winner".into(), rows }
}

fn totals(runs: &[&Run], names: &[String], rivalry: &Rivalry) -> Table {
    let heading = ["solution", "total", "relative", "won", "lost", "failed", "slowest"];
    let mut rows = vec![heading.map(Cell::words).to_vec()];
    for (run, name) in runs.iter().zip(names) {
        let count = |test: &dyn Fn(&CaseResult) -> bool| {
            Cell::figure(run.cases.iter().filter(|case| test(case)).count())
        };
        rows.push(vec![
            Cell::words(name),
            run.score.map_or(Cell::figure(run.verdict()).coloured(run.verdict()), Cell::figure),
            rivalry
                .relative(run)
                .map_or_else(Cell::nothing, |share| Cell::figure(phrases::percent(share))),
            count(&|case| rivalry.has_won(case)),
            count(&|case| rivalry.has_lost(case)),
            count(&|case| case.verdict.is_failure()),
            run.slowest().map_or_else(Cell::nothing, |case| Cell::figure(Time(case.cpu))),
        ]);
    }
    Table { caption: "in all; a case is won alone, or lost to any other".into(), rows }
}
