//! What the way that a jury program ends means, under each protocol.

use crate::config::Protocol;
use crate::process::{Crash, Limits, Outcome};
use crate::text;
use crate::verdict::{self, Ruling, Verdict, crash};

pub const BLAMES_THE_JURY: &str = " blames the jury: ";
pub const KATTIS_NEXT_INPUT_FILE: &str = "nextpass.in";
pub const KATTIS_MESSAGE_FILE: &str = "judgemessage.txt";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Check,
    Interact,
    Validate,
}

impl Task {
    pub fn who(self) -> &'static str {
        match self {
            Task::Check => "the checker",
            Task::Interact => "the interactor",
            Task::Validate => "the validator",
        }
    }
}

impl Protocol {
    fn accepting_code(self) -> i32 {
        match self {
            Protocol::Testlib | Protocol::Cms | Protocol::Atcoder => 0,
            Protocol::Kattis => 42,
        }
    }

    /// Those with which an interactor may have nothing against the solution.
    pub(super) fn content_codes(self) -> Vec<i32> {
        [self.accepting_code()]
            .into_iter()
            .chain((self == Protocol::Testlib).then_some(7))
            .collect()
    }

    fn rejects_with(self, code: i32) -> bool {
        match self {
            // Wrong answer, presentation error, text after the answer, unexpected end of file.
            Protocol::Testlib => matches!(code, 1 | 2 | 4 | 8),
            Protocol::Kattis => code == 43,
            Protocol::Cms | Protocol::Atcoder => false,
        }
    }

    /// `message` is what it left in a file, which counts before its stderr.
    pub(super) fn read(
        self,
        task: Task,
        outcome: &Outcome,
        message: &str,
        limits: &Limits,
    ) -> Ruling {
        let said = [message, &outcome.stderr].map(str::trim);
        let said = said.into_iter().find(|said| !said.is_empty()).unwrap_or_default();
        let said = match task {
            // An interactor may log the whole dialogue before its conclusion.
            Task::Interact => said.lines().last().unwrap_or_default(),
            _ if crash::uncaught_exception(outcome) => &crash::explain(outcome).unwrap_or_default(),
            _ => said,
        };
        let said = text::shortened(said, 1000);
        let who = task.who();
        let rejection = || {
            let reason = if said.is_empty() { format!("rejected by {who}") } else { said.clone() };
            Ruling::new(
                if task == Task::Validate { Verdict::Invalid } else { Verdict::WrongAnswer },
                reason,
            )
        };
        let failure = |cause: &str| Ruling::new(Verdict::Fail, format!("{who} failed: {cause}"));
        let fault = verdict::fault(outcome, limits).filter(|_| outcome.stop.is_some());
        if let Some(fault) = fault {
            return failure(&fault.message);
        }

        let code = outcome.exit_code();
        match code {
            Some(code) if code == self.accepting_code() => Ruling::new(Verdict::Accepted, said),
            Some(code @ (0 | 42)) => failure(&format!(
                "exit code {code} means nothing in its protocol: see --protocol, \
                 or that key in judge.toml"
            )),
            _ if crash::is_broken(outcome) => failure(&said),
            // Many validators are a list of assertions, which exit or abort.
            _ if task == Task::Validate
                && (code.is_some() || outcome.crash() == Some(Crash::Abort)) =>
            {
                rejection()
            }
            Some(code) if self.rejects_with(code) && !crash::uncaught_exception(outcome) => {
                rejection()
            }
            Some(3) if self == Protocol::Testlib => {
                Ruling::new(Verdict::Fail, format!("{who}{BLAMES_THE_JURY}{said}"))
            }
            _ => failure(&crash::explain(outcome).unwrap_or(said)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Task::*;
    use super::*;
    use crate::config::Protocol::*;
    use crate::process::Stop;
    use crate::process::examples::{LIMITS, crashed, exited, stopped};

    const TRACEBACK: &str = "Traceback (most recent call last):\n";

    #[test]
    fn each_ending_means_what_its_protocol_says() {
        for (protocol, task, outcome, verdict, words) in [
            (Testlib, Check, exited(0, "ok 3 numbers\n"), "AC", "ok 3 numbers"),
            (Testlib, Check, exited(1, "differs"), "WA", "differs"),
            (Testlib, Check, exited(8, ""), "WA", "rejected by the checker"),
            (Testlib, Check, exited(3, "bad answer"), "FAIL", BLAMES_THE_JURY),
            (Cms, Check, exited(1, "no file"), "FAIL", "exit code 1"),
            (Testlib, Check, exited(42, ""), "FAIL", "see --protocol"),
            (
                Testlib,
                Check,
                exited(1, &format!("{TRACEBACK}ValueError: x")),
                "FAIL",
                "ValueError: x",
            ),
            (
                Testlib,
                Check,
                exited(2, "panic: 1\n\ngoroutine 1 [running]:"),
                "FAIL",
                "exit code 2",
            ),
            (
                Testlib,
                Check,
                exited(2, "c.sh: 1: Syntax error: word unexpected"),
                "FAIL",
                "exit code 2",
            ),
            (Testlib, Check, crashed(Crash::Abort), "FAIL", "killed by NAME"),
            (Testlib, Validate, exited(7, "check 7"), "invalid", "check 7"),
            (Testlib, Interact, exited(1, "> 5\n< 7\nout of range"), "WA", "out of range"),
            (Testlib, Interact, stopped(Stop::Idle), "FAIL", "the interactor failed: idle"),
            (
                Testlib,
                Validate,
                exited(1, &format!("{TRACEBACK}AssertionError: n")),
                "invalid",
                "AssertionError: n",
            ),
            (
                Testlib,
                Validate,
                exited(1, &format!("{TRACEBACK}NameError: m")),
                "FAIL",
                "NameError: m",
            ),
            (Testlib, Validate, crashed(Crash::Abort), "invalid", "rejected by the validator"),
            (Testlib, Validate, crashed(Crash::BadAccess), "FAIL", "the validator failed"),
            (Kattis, Check, exited(42, ""), "AC", ""),
            (Kattis, Check, exited(43, "too long"), "WA", "too long"),
            (Kattis, Check, exited(0, ""), "FAIL", "exit code 0 means nothing"),
            (Kattis, Check, exited(1, ""), "FAIL", "exit code 1"),
            (Kattis, Validate, exited(1, "n"), "invalid", "n"),
        ] {
            let ruling = protocol.read(task, &outcome, "", &LIMITS);
            assert!(
                ruling.verdict.to_string() == verdict && ruling.message.contains(words),
                "{outcome:?}: {ruling:?}"
            );
        }
    }

    #[test]
    fn a_message_in_a_file_counts_before_stderr() {
        assert_eq!(Kattis.read(Check, &exited(43, "log"), "reason\n", &LIMITS).message, "reason");
    }
}
