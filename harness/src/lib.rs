//! A local judge for competitive programming. docs/architecture.md has the layers and the reasons.

mod catalog;
mod check;
pub mod cli;
mod clipboard;
mod compare;
mod compile;
mod config;
mod description;
mod exec;
mod files;
mod judge;
mod packages;
mod process;
mod report;
mod results;
mod schedule;
mod system;
mod text;
mod units;
mod verdict;
mod words;
mod workflows;
mod yaml;

/// Property tests draw the same values on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1994), failure_persistence: None, ..Config::default() }
}
