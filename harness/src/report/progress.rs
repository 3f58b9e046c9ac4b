//! One line that shows how far the work has come, on a terminal only.

use std::env;
use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::results::Event;
use crate::text;

/// The line is wiped when this is dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn new() -> Progress {
        let plain = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let live = !plain && io::stdout().is_terminal() && io::stderr().is_terminal();
        Progress(live.then(|| {
            let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
            bar.set_style(style("{spinner} {wide_msg}"));
            bar.enable_steady_tick(Duration::from_millis(80));
            bar
        }))
    }

    /// Names work whose length is not known.
    pub fn say(&self, message: &str) {
        if let Some(bar) = &self.0 {
            bar.set_style(style("{spinner} {wide_msg}"));
            bar.set_message(text::printable(message));
        }
    }

    /// Follows the building and judging of a plan.
    pub fn observe(&self, event: Event) {
        match event {
            Event::Building(source) => self.say(&format!("building {source}")),
            Event::Judging(total) => self.count_to(total),
            Event::CaseJudged(..) => self.advance(1),
            Event::RunStarted(..) | Event::RunFinished(_) => {}
        }
    }

    fn count_to(&self, total: usize) {
        if let Some(bar) = &self.0 {
            bar.set_style(style("{spinner} {bar:24} {pos}/{len} {elapsed}"));
            bar.set_position(0);
            bar.set_length(total as u64);
        }
    }

    pub fn advance(&self, steps: usize) {
        self.0.as_ref().inspect(|bar| bar.inc(steps as u64));
    }

    /// Takes the line away while `print` writes.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Default for Progress {
    fn default() -> Self {
        Progress::new()
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("━╸ ")
}
