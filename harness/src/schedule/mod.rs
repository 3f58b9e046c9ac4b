//! Carries out a plan on all cores, and reports on it as if it had been done in order.

mod collector;
mod fairness;
mod plan;
mod runner;
mod stamp;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rayon::prelude::*;

use self::collector::Collector;
pub use self::fairness::Fairness;
pub use self::plan::{Entry, Plan, Suite};
pub use self::runner::{Runner, prepare};
use crate::judge::Workshop;
use crate::results::{Event, Observer, Report};

pub fn carry_out(workshop: &Workshop, plan: &Plan, observer: &mut Observer) -> Report {
    let (runs, runners) = prepare(workshop, plan, observer);
    let shard = plan.shard.map(|part| stamp::stamp(part, plan, workshop));
    let mut work = deal(plan);
    for (cases, _) in work.iter_mut().zip(&runners).filter(|(_, runner)| runner.is_none()) {
        cases.clear();
    }
    let total = work.iter().map(Vec::len).sum();
    _ = observer(Event::Judging(total));

    let cancel = workshop.pool().cancel();
    let fairness = Fairness::new(work.len(), workshop);
    let last_wanted: Vec<_> = work.iter().map(|_| AtomicUsize::new(usize::MAX)).collect();
    let is_wanted =
        |entry: usize, position| !cancel.is_set() && position <= last_wanted[entry].load(Relaxed);
    let observer = &mut |event: Event| observer(event);
    let collector = Mutex::new(Collector::new(plan, &work, runs, observer, cancel));
    let turns = work
        .iter()
        .enumerate()
        .flat_map(|(entry, cases)| (0..cases.len()).map(move |position| (entry, position)));
    workshop.threads().install(|| {
        turns.filter(|&(entry, position)| is_wanted(entry, position)).par_bridge().for_each(
            |(entry, position)| {
                let runner = runners[entry].as_ref().expect("an entry with no runner has no work");
                let attempt = |grace| {
                    let result = runner.judge(work[entry][position], grace);
                    let cpu = result.cpu;
                    (result, cpu)
                };
                let result = match total {
                    1 => attempt(Duration::ZERO).0,
                    _ => fairness.judge(
                        entry,
                        runner.entry.limits().cpu,
                        || is_wanted(entry, position),
                        attempt,
                    ),
                };
                if collector::ends_run(plan, entry, &result) {
                    last_wanted[entry].fetch_min(position, Relaxed);
                }
                collector.lock().unwrap().take((entry, position), result);
            },
        );
    });

    let (runs, complete) = collector.into_inner().unwrap().finish();
    Report { complete, shard, runs, ..blank_report(workshop, plan) }
}

/// A report with only the notes.
pub fn blank_report(workshop: &Workshop, plan: &Plan) -> Report {
    let notes = plan.notes.iter().cloned().chain(workshop.pool().notes()).collect();
    Report { notes, ..Report::new(plan.purpose) }
}

/// The cases of each entry that fall to this shard.
fn deal(plan: &Plan) -> Vec<Vec<usize>> {
    let mut positions = 0..;
    let mut is_ours = move || {
        positions
            .next()
            .is_some_and(|position| plan.shard.is_none_or(|shard| shard.takes(position)))
    };
    plan.entries
        .iter()
        .map(|entry| entry.suite.chosen.iter().copied().filter(|_| is_ours()).collect())
        .collect()
}

/// Like `find_map` on all cores: the result is that of the earliest item that gives one.
pub fn first_found<Item: Send, Found: Send>(
    workshop: &Workshop,
    items: impl Iterator<Item = Item> + Send,
    test: impl Fn(Item) -> Option<Found> + Sync,
) -> Option<Found> {
    let any_found = AtomicBool::new(false);
    let items = items
        .enumerate()
        .take_while(|_| !any_found.load(Relaxed) && !workshop.pool().cancel().is_set());
    let test =
        |(index, item)| Some((index, test(item).inspect(|_| any_found.store(true, Relaxed))?));
    let first = workshop
        .threads()
        .install(|| items.fuse().par_bridge().filter_map(test).min_by_key(|found| found.0));
    first.map(|(_, found)| found)
}
