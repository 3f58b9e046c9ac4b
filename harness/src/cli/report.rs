use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::Outputs;
use super::output::Exit;
use crate::results;

/// Show a saved result again, in any format, or merge the shards of one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness report result.json --html result.html
  harness report shard-*.json --junit junit.xml")]
pub struct Report {
    /// Results saved by --json
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Report {
    pub fn execute(self) -> Result<Exit> {
        let load = |path: &PathBuf| Ok((path.display().to_string(), results::load(path)?));
        let report = results::merge(self.files.iter().map(load).collect::<Result<_>>()?)?;
        let mut reporters = self.outputs.open(report.command)?;
        for target in reporters.exports.paths().filter_map(|path| path.canonicalize().ok()) {
            let is_input =
                self.files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == target));
            ensure!(
                !is_input,
                "{} is being read, so it cannot be written: name another file",
                target.display()
            );
        }
        report.replay(&mut |event| reporters.terminal.observe(event))?;
        reporters.finish(&report)
    }
}
