//! Builds a program, and runs it on the user's own terminal with no limits.

use std::path::Path;
use std::process::{self, Stdio};

use anyhow::{Context, Result};

use crate::catalog::{Case, CaseData};
use crate::compile::Source;
use crate::config::Problem;
use crate::exec::{self, Scratch};
use crate::judge::Engine;
use crate::process::Ending;
use crate::{files, system, words};

pub struct Exec<'a> {
    pub problem: &'a Problem,
    pub source: &'a Source,
    /// With none, the input is the user's.
    pub case: Option<&'a Case>,
    /// A debugger or another tool, to which the program's command is added.
    pub under: Vec<String>,
}

/// `warn` is given what the compiler said.
pub fn exec(
    engine: &Engine,
    Exec { problem, source, case, under }: Exec,
    warn: impl Fn(&str),
) -> Result<Ending> {
    let program = engine.solution(source, problem)?;
    if !program.warnings.is_empty() {
        warn(&program.warnings);
    }
    let scratch = Scratch::temporary()?;
    let settings = &problem.settings;
    let input = scratch
        .path()
        .join(settings.input_file.as_ref().map_or("input".as_ref(), |name| name.as_path()));
    if let Some(case) = case {
        files::create(&input, &CaseData::open(case, problem)?.input.contents()?)?;
    }
    let redirected = case.filter(|_| settings.input_file.is_none()).map(|_| &*input);
    let has_a_tool = !under.is_empty();
    let (words, is_redirected) = words_under(under, &program.command.words, redirected);

    // It may start in another folder.
    let tool = if words::is_path(&words[0]) {
        std::path::absolute(&words[0])?
    } else {
        words[0].clone().into()
    };
    let mut command = process::Command::new(tool);
    command.args(&words[1..]).envs(&program.command.environment);
    if let Some(input) = redirected.filter(|_| !is_redirected) {
        command.stdin(Stdio::from(std::fs::File::open(input)?));
    }
    if case.is_some() && (settings.input_file.is_some() || settings.output_file.is_some()) {
        command.current_dir(scratch.path());
    }
    if has_a_tool {
        exec::leave_interrupts_to_the_program();
    }
    let ending = system::run_in_the_foreground(command, settings.memory_limit)
        .with_context(|| format!("cannot start {}", words[0]))?;
    let written = settings.output_file.as_ref().map(|name| scratch.path().join(name.as_path()));
    if let Some(path) = written.filter(|path| path.is_file()) {
        std::io::copy(&mut fs_err::File::open(path)?, &mut std::io::stdout())?;
    }
    Ok(ending)
}

/// A debugger keeps the terminal for its own commands, so it is told where the input is. Also
/// returns whether it was.
fn words_under(
    mut under: Vec<String>,
    program: &[String],
    input: Option<&Path>,
) -> (Vec<String>, bool) {
    let tool = under
        .first()
        .and_then(|tool| Path::new(tool).file_stem())
        .unwrap_or_default()
        .to_string_lossy();
    let (is_gdb, is_lldb) = (tool.ends_with("gdb"), tool.ends_with("lldb"));
    let input = input.map(|path| words::quoted(&words::portable(path)));
    if is_gdb {
        let arguments = program[1..].iter().map(|word| words::quoted(word));
        let line = Vec::from_iter(arguments.chain(input.map(|path| format!("< {path}")))).join(" ");
        // First, since the user's own words may say `-ex run`.
        under.splice(1..1, ["-ex".into(), format!("set args {line}")]);
        under.push(program[0].clone());
        return (under, true);
    }
    if is_lldb {
        let setting =
            input.map(|path| ["-O".into(), format!("settings set target.input-path {path}")]);
        under.extend(setting.into_iter().flatten().chain(["--".into()]));
    }
    ([&under, program].concat(), is_lldb)
}
