use std::path::PathBuf;

use anyhow::Result;

use super::output::{self, Exit};
use crate::workflows::scaffold;

/// Start a practice folder
#[derive(clap::Args)]
#[command(after_help = "Example:
  harness init practice --language cpp")]
pub struct Init {
    /// Where [default: here]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The language of new solutions, by name or extension [default: rust]
    #[arg(long)]
    language: Option<String>,
}

impl Init {
    pub fn execute(self) -> Result<Exit> {
        let path = scaffold::init(&self.folder.unwrap_or_default(), self.language.as_deref())?;
        output::say(format_args!("created {}", path.display()))?;
        output::say("next, beside it: harness new NAME, harness listen, or harness import PATH")?;
        Ok(Exit::Success)
    }
}
