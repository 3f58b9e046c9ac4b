use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::{self, Exit};
use crate::config::{Config, Written};
use crate::report::Progress;
use crate::text::count;
use crate::units::Time;
use crate::workflows::import;

/// Bring in a folder or zip of cases, or a Kattis, Polygon, CMS or Library Checker package
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harness import ~/Downloads/tests.zip --name missing-number
  harness import ../problemtools/examples/different")]
pub struct Import {
    path: PathBuf,
    /// What to call the problem [default: the package's name]
    #[arg(long)]
    name: Option<String>,
    /// In place of the package's limit, or of one found by timing its solutions
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Written<Time>>,
}

impl Import {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::require()?;
        let request = import::Import {
            path: &self.path,
            name: self.name.as_deref(),
            time_limit: self.time_limit,
        };
        let progress = Progress::new();
        let imported = import::import(&config, &request, &mut |event| {
            progress.observe(event);
            Ok(())
        });
        drop(progress);
        let (entry, cases) =
            imported.with_context(|| format!("cannot import {}", self.path.display()))?;

        let solutions =
            entry.table.solution.iter().len() + entry.table.expect.iter().flatten().count();
        let counts = [
            count(cases, "case"),
            count(solutions, "solution"),
            count(entry.table.validator.map_or(0, |paths| paths.0.len()), "validator"),
        ];
        let recipes = entry.table.generate.as_ref().map(|recipes| count(recipes.len(), "recipe"));
        let counts = Vec::from_iter(counts.into_iter().chain(recipes));
        output::say(format_args!("imported {}: {}", entry.name, counts.join(", ")))?;
        entry.notes.iter().try_for_each(output::note)?;
        let next = if entry.table.generate.is_some() {
            vec!["generate", &entry.name]
        } else if solutions > 0 {
            vec!["verify", &entry.name]
        } else {
            vec!["run", &entry.name, "--solution", "FILE"]
        };
        output::say(format_args!("next: {}", crate::words::command_line(next)))?;
        Ok(Exit::Success)
    }
}
