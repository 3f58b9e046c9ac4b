use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::output::{self, Exit};
use crate::catalog::{CaseStore, contest};
use crate::config::{Config, Overrides};
use crate::exec::{Blob, Cancel};
use crate::judge::{Engine, Options};
use crate::report::Progress;
use crate::system::HOST;
use crate::units::ByteSize;
use crate::workflows::add::{self, Input};

/// Record a case, with its verified answer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 8 | harness add watermelon eight
  harness add watermelon --input a.txt --answer b.txt
  harness add watermelon largest --seed 1 --size 100   # with a generator or a description")]
pub struct Add {
    problem: String,
    /// [default: case-1, case-2 and so on]
    name: Option<String>,
    /// Take the input from this file [default: standard input]
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    input: Option<PathBuf>,
    /// Take the input from the problem's generator or description
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The size of that input
    #[arg(long, value_name = "N", default_value_t = 10, requires = "seed")]
    size: u64,
    /// The answer, which the references must agree with [default: theirs]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
}

/// Reads to the end, since the file may be a pipe.
fn slurp(from: impl Read) -> Result<Blob> {
    const LARGEST: ByteSize = ByteSize::gib(1);
    let blob = Blob::copy_of(from.take(LARGEST.0 + 1))?;
    ensure!(blob.size() <= LARGEST, "the file is over the limit of {LARGEST}");
    Ok(blob)
}

impl Add {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::require()?;
        let problem = config
            .problem(&contest::expand_to_one(&self.problem, &config)?, &Overrides::default())?;
        let store = CaseStore::of(&problem)?;
        let name = self.name.clone().unwrap_or_else(|| store.next_name("case"));
        let name = name.strip_suffix(".in").unwrap_or(&name);
        store.check_free(name)?;
        let input = match self.seed {
            Some(seed) => Input::Generated { seed, size: self.size },
            None => Input::Given(self.read_input()?),
        };
        let answer =
            self.answer.as_ref().map(|path| slurp(fs_err::File::open(path)?)).transpose()?;

        let progress = Progress::new();
        progress.say("asking the jury");
        let engine =
            Engine::new(&config, [&problem].into_iter(), Options::default(), Cancel::new()?)?;
        let (path, has_answer) = add::add(&engine, &problem, name, input, answer)
            .map_err(|error| config.explain(&problem.name, error))?;
        drop(progress);

        let standing = match has_answer {
            false if problem.needs_answers() => {
                " with no answer, so it will be unchecked: there is no reference and no --answer"
            }
            false => "",
            true if problem.references.is_empty() => {
                " with the answer given, which no reference has checked"
            }
            true => " with the answer that the references agree on",
        };
        output::say(format_args!("added {}{standing}", path.display()))?;
        Ok(Exit::Success)
    }

    fn read_input(&self) -> Result<Blob> {
        if let Some(path) = self.input.as_ref().filter(|path| path.as_os_str() != "-") {
            return slurp(fs_err::File::open(path)?);
        }
        if io::stdin().is_terminal() {
            output::say(format_args!("type the input, then {}", HOST.end_of_input))?;
        }
        let input = slurp(io::stdin())?;
        ensure!(
            input.size().0 > 0,
            "standard input is empty: pipe the input in, or give --input FILE"
        );
        Ok(input)
    }
}
