use anyhow::Result;

use super::output::{self, Exit};
use crate::config::Config;
use crate::text::count;
use crate::workflows::listen::{Listener, Received};
use crate::workflows::scaffold;

/// Receive problems and contests from the Competitive Companion browser extension
#[derive(clap::Args)]
#[command(after_help = "Example:
  harness listen --language python")]
pub struct Listen {
    /// One of the extension's ports; 0 takes any free one
    #[arg(long, default_value_t = 10043)]
    port: u16,
    /// By name or extension [default: `language` in judge.toml, or rust]
    #[arg(long)]
    language: Option<String>,
}

impl Listen {
    pub fn execute(self) -> Result<Exit> {
        let (config, language) = (Config::require()?, self.language.as_deref());
        scaffold::chosen_language(&config, &config.languages()?, language)?;
        let listener = Listener::bind(self.port)?;
        output::say(format_args!(
            "listening on port {}: click the extension's green plus; Ctrl-C stops",
            listener.port()?
        ))?;
        listener.serve(config.root(), language, |post| match post {
            Ok(received) => announce(received),
            Err(error) => {
                output::complain(&error);
                Ok(())
            }
        })?;
        Ok(Exit::Success)
    }
}

fn announce(Received { name, solution, new_samples, place, notes }: Received) -> Result<()> {
    let place = place.map(|(number, size)| format!(" ({number} of {size})")).unwrap_or_default();
    output::say(match solution {
        Some(path) => format!(
            "received {name}{place}: {}; solve it in {}",
            count(new_samples, "sample"),
            path.display()
        ),
        None => format!(
            "received {name}{place} again: {}; your solution and cases are kept",
            count(new_samples, "new sample")
        ),
    })?;
    Ok(notes.iter().try_for_each(output::note)?)
}
