//! Carries out a plan on all cores, and reports on it as if it had been done in order.

mod collector;
mod fairness;
mod plan;
mod ready;
mod stamp;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rayon::prelude::*;

use self::collector::Collector;
pub use self::fairness::Fairness;
pub use self::plan::{Entry, Plan, Suite};
pub use self::ready::{ReadyEntry, prepare};
use crate::judge::Engine;
use crate::results::{Event, Observer, Report};

pub fn carry_out(engine: &Engine, plan: &Plan, observer: &mut Observer) -> Report {
    let (runs, ready_entries) = prepare(engine, plan, observer);
    let shard = plan.shard.map(|part| stamp::stamp(part, plan, engine));
    let mut work = deal(plan);
    for (cases, _) in work.iter_mut().zip(&ready_entries).filter(|(_, ready)| ready.is_none()) {
        cases.clear();
    }
    let total = work.iter().map(Vec::len).sum();
    _ = observer(Event::Judging(total));

    let cancel = engine.pool().cancel();
    let fairness = Fairness::new(work.len(), engine);
    let last_wanted: Vec<_> = work.iter().map(|_| AtomicUsize::new(usize::MAX)).collect();
    let is_wanted =
        |entry: usize, position| !cancel.is_set() && position <= last_wanted[entry].load(Relaxed);
    let observer = &mut |event: Event| observer(event);
    let collector = Mutex::new(Collector::new(plan, &work, runs, observer, cancel));
    let turns = work
        .iter()
        .enumerate()
        .flat_map(|(entry, cases)| (0..cases.len()).map(move |position| (entry, position)));
    engine.threads().install(|| {
        turns.filter(|&(entry, position)| is_wanted(entry, position)).par_bridge().for_each(
            |(entry, position)| {
                let ready =
                    ready_entries[entry].as_ref().expect("an entry with no ready has no work");
                let attempt = |grace| {
                    let result = ready.judge(work[entry][position], grace);
                    let cpu = result.cpu;
                    (result, cpu)
                };
                let result = match total {
                    1 => attempt(Duration::ZERO).0,
                    _ => fairness.judge(
                        entry,
                        ready.entry.limits().cpu,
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
    Report { complete, shard, runs, ..blank_report(engine, plan) }
}

/// A report with only the notes.
pub fn blank_report(engine: &Engine, plan: &Plan) -> Report {
    let notes = plan.notes.iter().cloned().chain(engine.pool().notes()).collect();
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
    engine: &Engine,
    items: impl Iterator<Item = Item> + Send,
    test: impl Fn(Item) -> Option<Found> + Sync,
) -> Option<Found> {
    let any_found = AtomicBool::new(false);
    let items = items
        .enumerate()
        .take_while(|_| !any_found.load(Relaxed) && !engine.pool().cancel().is_set());
    let test =
        |(index, item)| Some((index, test(item).inspect(|_| any_found.store(true, Relaxed))?));
    let first = engine
        .threads()
        .install(|| items.fuse().par_bridge().filter_map(test).min_by_key(|found| found.0));
    first.map(|(_, found)| found)
}
