//! Carries out a plan on all cores, and reports on it as if it had been done in order.

mod collector;
mod fairness;
mod plan;
mod ready;
mod records;
mod stamp;
mod suite;
#[cfg(test)]
mod tests;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use self::records::Records;
use indexmap::IndexSet;
use rayon::prelude::*;

use self::collector::{Collector, Position};
pub use self::fairness::Fairness;
pub use self::plan::{Entry, Plan};
pub use self::ready::{ReadyEntry, prepare};
pub use self::suite::Suite;
use crate::judge::Engine;
use crate::results::{CaseResult, Event, Observer, Outlook, Report, Shard};

pub fn carry_out(engine: &Engine, plan: &Plan, observer: &mut Observer) -> Report {
    let (runs, ready_entries) = prepare(engine, plan, observer);
    let shard = plan.shard.map(|part| stamp::stamp(part, plan, engine));
    let records = Records::open(plan, engine);
    let mut work = deal(plan.entries.iter().map(|entry| &entry.suite.chosen[..]), plan.shard);
    work.iter_mut()
        .zip(&ready_entries)
        .filter(|(_, ready)| ready.is_none())
        .for_each(|(cases, _)| cases.clear());
    let total = work.iter().map(Vec::len).sum();
    _ = observer(Event::Judging(total));

    let outlooks = Vec::from_iter(runs.iter().map(|run| Mutex::new(Outlook::of(run))));
    let names =
        plan.entries.iter().zip(&work).map(|(entry, cases)| {
            cases.iter().map(|&index| &*entry.suite.cases[index].name).collect()
        });
    let (observer, cancel) = (&mut |event: Event| observer(event), engine.pool().cancel());
    let mut collector =
        Collector::new(runs.into_iter().zip(names).collect(), plan.fail_fast, observer);
    if !cancel.is_set() && collector.pass_on().is_break() {
        cancel.set();
    }

    let (collector, fairness) =
        (Mutex::new(collector), Fairness::new(work.len(), engine.jobs().min(total)));
    let last_wanted: Vec<_> = work.iter().map(|_| AtomicUsize::new(usize::MAX)).collect();
    let is_wanted =
        |&(entry, place): &Position| !cancel.is_set() && place <= last_wanted[entry].load(Relaxed);
    let judge = |position @ (entry, place): Position| {
        let ready = ready_entries[entry].as_ref().expect("an entry that is not ready has no work");
        let (index, suite, outlook) = (work[entry][place], &ready.entry.suite, &outlooks[entry]);
        let groups = ready.groups_of(index);
        let is_lost = || !groups.is_empty() && outlook.lock().unwrap().skips(place, groups);
        let mut result = match is_lost() {
            true => CaseResult::skipped(&suite.cases[index].name, index, groups),
            false => fairness.judge(
                entry,
                ready.entry.limits().cpu,
                || is_wanted(&position) && !is_lost(),
                |grace| ready.judge(index, grace),
                |result| result.cpu,
            ),
        };
        result.best = records.best(suite, index);
        outlook.lock().unwrap().record(place, &result);
        // A result that an earlier one may yet make a skip of ends nothing.
        if !ready.blank.has_scores() && ready.blank.ends_at(&result, plan.fail_fast) {
            last_wanted[entry].fetch_min(place, Relaxed);
        }
        // A program that was cancelled has no verdict.
        if !cancel.is_set() && collector.lock().unwrap().take(position, result).is_break() {
            cancel.set();
        }
    };
    let positions = work
        .iter()
        .enumerate()
        .flat_map(|(entry, cases)| (0..cases.len()).map(move |place| (entry, place)));
    engine.threads().install(|| positions.filter(is_wanted).par_bridge().for_each(judge));

    let (runs, complete) = collector.into_inner().unwrap().finish();
    let mut report = Report { complete, shard, runs, ..blank_report(engine, plan) };
    report.notes.extend(IndexSet::<String>::from_iter(
        ready_entries.iter().flatten().filter_map(ReadyEntry::note),
    ));
    // Every shard must see the same bests.
    report.notes.extend(records.close(if plan.shard.is_some() { &[] } else { &report.runs }));
    report
}

/// A report with only the notes.
pub fn blank_report(engine: &Engine, plan: &Plan) -> Report {
    let notes = plan.notes.iter().cloned().chain(engine.pool().notes()).collect();
    Report {
        notes,
        faults: plan.faults.clone(),
        roster: plan.roster.clone(),
        ..Report::new(plan.purpose)
    }
}

/// The cases of each entry that fall to this shard.
fn deal<'a>(entries: impl Iterator<Item = &'a [usize]>, shard: Option<Shard>) -> Vec<Vec<usize>> {
    let mut turns = (0..).map(|turn| shard.is_none_or(|shard| shard.takes(turn)));
    entries
        .map(|cases| cases.iter().copied().filter(|_| turns.next() == Some(true)).collect())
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
