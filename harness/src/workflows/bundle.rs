//! Makes the one file to submit, and judges that by itself.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::compile::{BuildError, Bundle, Program, Source};
use crate::config::Config;
use crate::exec::{Cancel, Scratch};
use crate::judge::{Engine, Options, Refusal};
use crate::results::{Observer, Report, Role};
use crate::schedule::{self, Entry, Plan, Suite};
use crate::units::ByteSize;
use crate::{files, text};

/// `rerun` is the command that judges `source` itself.
pub fn bundle(
    config: &Config,
    suite: Suite,
    source: &Source,
    options: Options,
    rerun: String,
    observer: &mut Observer,
) -> Result<(Vec<u8>, Report)> {
    let (suite, cancel) = (Arc::new(suite), Cancel::new()?);
    let engine_for = |config: &Config| {
        Engine::new(config, [&suite.problem].into_iter(), options, cancel.clone())
    };
    let engine = engine_for(config)?;
    engine.solution(source, &suite.problem)?;
    let Bundle { file_name, table, drafts, mut notes, names_its_parts } =
        engine.builder().bundle(&engine.solution_target(source, &suite.problem, &[]))?;

    let mut complaint = None;
    for code in drafts {
        let folder = Scratch::temporary()?;
        let path = folder.path().join(&file_name);
        files::create(&path, &code)?;
        let alone = config.with_programs([(path.clone(), table.clone())].into_iter());
        let engine = engine_for(&alone.without_libraries())?;
        let alone = Source::Path(path);
        let target = engine.solution_target(&alone, &suite.problem, &[]);
        let program = match engine.builder().build(&target) {
            Err(BuildError::Rejected(said)) => {
                complaint = Some(said);
                continue;
            }
            built => built.map_err(|error| anyhow!("{error}"))?,
        };
        let mut outside = engine.builder().files_to_submit(&target);
        outside
            .retain(|file| !names_its_parts && !file.starts_with(files::real_path(folder.path())));
        if !outside.is_empty() {
            let names = text::some_of(outside.iter().map(|file| file.display()));
            bail!(Refusal(format!(
                "the bundle still needs {names}: include that by its plain name"
            )));
        }
        notes.extend(suite.notes());
        notes.extend(remarks(&code, &program));
        let entry = Entry {
            label: Some(format!("the bundle of {source}")),
            rerun,
            ..Entry::new(&suite, alone, Role::Solution)
        };
        let plan = Plan { entries: vec![entry], notes, ..Plan::default() };
        return Ok((code, schedule::carry_out(&engine, &plan, observer)));
    }
    bail!(Refusal(format!(
        "the bundle of {source} does not compile by itself:\n{}",
        complaint.unwrap_or_default()
    )))
}

fn remarks(code: &[u8], program: &Program) -> impl Iterator<Item = String> {
    let crates = program.listed_crates();
    let (size, limit) = (ByteSize(code.len() as u64), Bundle::USUAL_LIMIT);
    let is_large = (size > limit)
        .then(|| format!("it is {} bytes, and many judges take only {limit}", size.0));
    let has_crates = (!crates.is_empty()).then(|| {
        format!("the judge must have these crates, as AtCoder does: {}", crates.join(", "))
    });
    let is_old = program.fallback().map(|option| format!("it builds only with {option}"));
    is_large.into_iter().chain(has_crates).chain(is_old)
}
