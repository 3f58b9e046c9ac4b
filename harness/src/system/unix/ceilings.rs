//! The limits that the user's shell has set with `ulimit`, which are never a solution's fault.
//!
//! Soft ones are lifted. A hard one stays, and a failure that it could have caused is an error.

use std::time::Duration;

use anyhow::{Result, bail};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::kernel;
use crate::process::{Crash, Limits, Outcome, Stop};
use crate::system::{HOST, Stack};
use crate::units::{ByteSize, Time};

/// How runtimes say that they were refused address space.
const NO_MEMORY: &[&str] = &[
    "bad_alloc",
    "MemoryError",
    "llocat",
    "ut of memory",
    "insufficient memory",
    "reserve",
    "failed to map",
    "initialization of VM",
    NO_TASKS,
];
const NO_TASKS: &str = "Resource temporarily unavailable";

fn lift(resource: Resource, wanted: u64) {
    let Rlimit { current, maximum } = getrlimit(resource);
    if current.is_some_and(|current| current < wanted) {
        let current =
            if wanted == u64::MAX { maximum } else { Some(wanted.min(maximum.unwrap_or(wanted))) };
        _ = setrlimit(resource, Rlimit { current, maximum });
    }
}

/// For this process and all that it starts.
pub(super) fn lift_soft_limits() {
    for resource in [Resource::As, Resource::Data, Resource::Cpu, Resource::Fsize, Resource::Nproc]
    {
        lift(resource, u64::MAX);
    }
    // No more than is usual, since some runtimes close every number up to it.
    lift(Resource::Nofile, 1024);
}

/// Each built program holds a lock, and a workspace may have more than the usual 1,024.
pub(super) fn allow_many_open_files() {
    // macOS may refuse more than the first.
    lift(Resource::Nofile, 10_240);
    lift(Resource::Nofile, u64::MAX);
}

fn ceiling(resource: Resource) -> Option<u64> {
    getrlimit(resource).maximum
}

/// A program that is refused memory may fail in any way at all, so this is always worth saying.
pub fn note() -> Option<String> {
    let capped = |(resource, option)| Some((ByteSize(ceiling(resource)?), option));
    let (size, option) =
        [(Resource::As, 'v'), (Resource::Data, 'd')].into_iter().find_map(capped)?;
    Some(format!(
        "your shell caps reserved memory at {size} (`ulimit -{option}`), which a judge does not"
    ))
}

/// Fails if a ceiling may be why a program ended as it did. It printed `said`.
pub fn check(outcome: &Outcome, limits: &Limits, said: &str) -> Result<()> {
    if outcome.exit_code() == Some(0) || outcome.stop.is_some_and(|stop| stop != Stop::Files) {
        return Ok(());
    }
    let died_of = |kind| outcome.crash() == Some(kind);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    let blame = |what: &str, amount: &dyn std::fmt::Display, option: char| {
        bail!(
            "it failed, but your shell caps {what} at {amount}: \
             use one without `ulimit -{option}`, or with `ulimit -S -{option}`"
        )
    };
    let size = |resource| ceiling(resource).map(ByteSize);

    if HOST.stack == Stack::Inherited
        && let Some(stack) = size(Resource::Stack).filter(|&stack| stack < limits.stack)
        && (((died_of(Crash::BadAccess) || died_of(Crash::Abort))
            && stack.0 * 9 / 10 <= outcome.usage.memory.0)
            || says(&["not allowed to raise maximum limit"]))
    {
        return blame("the stack", &stack, 's');
    }
    for (resource, option) in [(Resource::As, 'v'), (Resource::Data, 'd')] {
        if let Some(space) = size(resource).filter(|_| died_of(Crash::BadAccess) || says(NO_MEMORY))
        {
            return blame("reserved memory", &space, option);
        }
    }
    if let Some(time) = ceiling(Resource::Cpu).map(Duration::from_secs)
        && died_of(Crash::Killed)
        && time <= limits.cpu
    {
        return blame("CPU time", &Time(time), 't');
    }
    if let Some(file) = size(Resource::Fsize).filter(|&file| file <= limits.output)
        && (died_of(Crash::FileTooLarge) || says(&["File too large", "File size limit", "EFBIG"]))
    {
        return blame("the size of a file", &file, 'f');
    }
    let system_tasks = kernel::task_count();
    if let Some(tasks) =
        ceiling(Resource::Nproc).filter(|&tasks| tasks < system_tasks + limits.tasks as u64)
        && says(&[NO_TASKS, "can't start new thread", "unable to create native thread", "EAGAIN"])
    {
        return blame("processes", &tasks, 'u');
    }
    match ceiling(Resource::Nofile).filter(|&files| files < 1024 && says(&["Too many open files"]))
    {
        Some(files) => blame("open files", &files, 'n'),
        None => Ok(()),
    }
}
