pub mod build;
pub mod catalog;
pub mod compare;
pub mod config;
pub mod exec;
pub mod files;
pub mod text;
pub mod units;
pub mod verdict;

/// Property tests draw the same values on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1994), failure_persistence: None, ..Config::default() }
}
