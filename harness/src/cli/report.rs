use std::path::PathBuf;

use anyhow::Result;

use super::output::Exit;
use super::reporters::Outputs;
use crate::files;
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
        let files = Vec::from_iter(self.files.iter().flat_map(|path| files::matching(path)));
        let load = |path: &PathBuf| Ok((path.display().to_string(), results::load(path)?));
        let parts = files.iter().map(load).collect::<Result<Vec<_>>>()?;
        let are_shards = parts.iter().any(|(_, part)| part.shard.is_some());
        let mut report = results::merge(parts)?;
        if are_shards {
            report.note_weaknesses();
        }
        let mut reporters =
            self.outputs.open(report.command, files.iter().map(PathBuf::as_path))?;
        report.replay(&mut |event| reporters.terminal.observe(event))?;
        reporters.finish(&report, Vec::new())
    }
}
