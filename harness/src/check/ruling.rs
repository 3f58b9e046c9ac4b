//! What a checker or an interactor has decided, by all that it left.

use std::io;
use std::path::Path;

use anyhow::Result;

use super::Jury;
use super::awards::{self, KATTIS_SCORE_FILE, KATTIS_SHARE_FILE};
use super::protocol::{KATTIS_MESSAGE_FILE, KATTIS_NEXT_INPUT_FILE, Task};
use crate::config::Protocol;
use crate::exec::{Blob, Files};
use crate::process::Outcome;
use crate::text;
use crate::verdict::{Ruling, Verdict};

impl Jury<'_> {
    /// An interactor has `printed` nothing but the dialogue.
    pub(super) fn ruling(
        &self,
        protocol: Protocol,
        task: Task,
        outcome: &Outcome,
        files: &Files,
        printed: Option<&Blob>,
    ) -> Result<Ruling> {
        let file = |name: &str| files.get(Path::new(name)).map(end_of).transpose();
        let printed = || printed.map(end_of).transpose().map(Option::unwrap_or_default);
        let message = file(KATTIS_MESSAGE_FILE)?.unwrap_or_default();
        let mut ruling = protocol.read(task, outcome, &message, &self.problem.jury_limits());
        if ruling.verdict == Verdict::Fail && outcome.stderr.trim().is_empty() {
            let last = printed()?.trim().lines().last().map(|line| text::shortened(line, 200));
            ruling.message.extend(last.map(|line| format!(", after printing {line:?}")));
        }
        if ruling.verdict == Verdict::WrongAnswer
            && files.contains_key(Path::new(KATTIS_NEXT_INPUT_FILE))
        {
            return Ok(Ruling::failure(format!(
                "{} rejected the output, and yet wrote {KATTIS_NEXT_INPUT_FILE}",
                task.who()
            )));
        }
        let is_accepted = ruling.verdict == Verdict::Accepted;
        let (awarded, said) = match (protocol, outcome.exit_code()) {
            (Protocol::Testlib, Some(code)) => {
                (awards::of_testlib(code, &outcome.stderr), outcome.stderr.clone())
            }
            (Protocol::Kattis, _) if ruling.verdict != Verdict::Fail => {
                let (score, share) = (file(KATTIS_SCORE_FILE)?, file(KATTIS_SHARE_FILE)?);
                (awards::of_kattis(is_accepted, score.as_deref(), share.as_deref()), String::new())
            }
            (Protocol::Cms, _) if is_accepted => {
                let first = outcome.stderr.lines().next().unwrap_or_default();
                (awards::of_cms(&printed()?), first.trim_start_matches("translate:").into())
            }
            (Protocol::Atcoder, _)
                if task == Task::Interact && outcome.stderr.contains("Bad file descriptor") =>
            {
                return Ok(Ruling::failure(
                    "the tester must start its command once, and let it inherit open files".into(),
                ));
            }
            (Protocol::Atcoder, Some(_)) => {
                let said = format!("{}\n{}", outcome.stderr, printed()?);
                match awards::of_atcoder(&said) {
                    (Err(_), _) if !is_accepted => return Ok(ruling),
                    (awarded, before) => (awarded, before.into()),
                }
            }
            _ => return Ok(ruling),
        };
        let said = text::shortened(said.trim().lines().last().unwrap_or_default(), 1000);
        let scaled = |award| awards::scaled(award, self.problem);
        let has_objective = self.problem.settings.objective.is_some();
        Ok(match (awarded.and_then(|award| award.map(scaled).transpose()), protocol) {
            (Err(fault), _) => Ruling::failure(text::shortened(
                &format!("{} gave a bad score: {fault}", task.who()),
                300,
            )),
            (Ok(None), _) => ruling,
            (Ok(award), Protocol::Kattis) => Ruling { award, ..ruling },
            // There 0 is a score like any other, and perhaps the best.
            (Ok(award), Protocol::Testlib) if has_objective => {
                Ruling { award, ..Ruling::new(Verdict::Accepted, said) }
            }
            (Ok(Some(award)), _) => awards::ruling_for(award, said),
        })
    }
}

/// All of a message or a score, unless it is far too long.
fn end_of(file: &Blob) -> io::Result<String> {
    let bytes = file.contents()?;
    Ok(String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(8 << 10)..]).into_owned())
}
