//! The one table of all contestants on all problems.

use super::matrix;
use super::table::{Cell, Table};
use crate::results::{Report, Run, Submitted};
use crate::verdict::Verdict;

/// A shard has none, since it could only mislead.
pub fn table(report: &Report) -> Option<Table> {
    let roster = report.roster.as_ref().filter(|_| report.shard.is_none())?;
    let has_points = report.runs.iter().any(Run::has_scores);
    let problems = roster.problems.iter().map(String::as_str);
    let heading = ["contestant", "rank"]
        .into_iter()
        .chain(problems)
        .chain(["solved"])
        .chain(has_points.then_some("total"));
    let mut rows = vec![Vec::from_iter(heading.map(Cell::words))];
    for place in roster.standings(report) {
        let results = place.results.iter().map(|result| result.map_or_else(Cell::nothing, cell));
        let totals = [Cell::figure(place.solved)]
            .into_iter()
            .chain(has_points.then(|| Cell::figure(place.points)));
        rows.push(
            [Cell::words(place.contestant), Cell::figure(place.rank)]
                .into_iter()
                .chain(results)
                .chain(totals)
                .collect(),
        );
    }
    let is_open =
        rows.iter().flatten().any(|cell| cell.is_figure && cell.text == matrix::UNDECIDED);
    let caption = if is_open {
        "standings; ? depends on cases that were left out or unchecked, and adds nothing"
    } else {
        "standings"
    };
    Some(Table { caption: caption.into(), rows })
}

fn cell(Submitted { run, points }: Submitted) -> Cell {
    let accepted = run.verdicts().filter(|&verdict| verdict == Verdict::Accepted).count();
    match points {
        Some(points) if run.objective.is_some() => Cell::figure(points).coloured(run.verdict()),
        None if run.judges_all
            && !run.has_scores()
            && run.verdict().is_failure()
            && !run.cases.is_empty() =>
        {
            Cell::figure(format!("{} {accepted}/{}", run.verdict(), run.cases.len()))
                .coloured(run.verdict())
        }
        _ => matrix::score_cell(run),
    }
}
