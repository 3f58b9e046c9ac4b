//! Says why a program crashed. Standard error shapes the words, never the verdict on a solution.

use crate::process::{Crash, Ending, Limits, Outcome, Seclusion};
use crate::system::HOST;
use crate::text;
use crate::units::ByteSize;

/// What runtimes print when the stack runs out.
const STACK_OVERFLOW: &[&str] = &[
    "has overflowed its stack",
    "StackOverflowError",
    "RecursionError",
    "Maximum call stack size exceeded",
    "AddressSanitizer: stack-overflow",
];

/// How the errors that the sandbox gives are printed.
const DENIED: &[&str] = &[
    "Permission denied",
    "PermissionDenied",
    "AccessDenied",
    "Operation not permitted",
    "Function not implemented",
    "EACCES",
    "EPERM",
    "ENOSYS",
];

/// How runtimes say that a file or a module is not there.
const MISSING: &[&str] =
    &["No such file", "No module named", "Cannot find module", "ENOENT", "cannot load such file"];

/// What marks the line that tells the most, in C++, the sanitizers, Java, Node.js and Python.
const HEADLINES: &[&str] = &[
    "what():",
    "Assertion",
    "runtime error:",
    "ERROR: AddressSanitizer",
    "Exception in thread",
    "memory allocation of",
    "Error:",
    "Error",
];

fn mentions(outcome: &Outcome, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| outcome.stderr.contains(phrase))
}

/// Whether it died of a mistake in its own code, which no input can be blamed for.
pub fn is_broken(outcome: &Outcome) -> bool {
    let mistakes = [
        "ImportError",
        "NameError",
        "ReferenceError",
        "Could not find or load main class",
        "Main method not found",
    ];
    uncaught_exception(outcome)
        && [&mistakes, MISSING, DENIED].iter().any(|phrases| mentions(outcome, phrases))
}

/// Whether it died of a bad address just as its memory reached the size allowed to the stack.
pub(super) fn filled_its_stack(outcome: &Outcome, limits: &Limits) -> bool {
    let just_over = outcome.usage.memory.0 < limits.stack.0 + ByteSize::mib(8).0;
    mentions(outcome, STACK_OVERFLOW)
        || outcome.crash() == Some(Crash::StackOverflow)
        || (just_over && outcome.crash() == Some(Crash::BadAccess))
}

/// Whether a runtime or a shell ended it for a mistake. They then exit with 1 or 2, like a checker
/// that means "wrong answer".
pub fn uncaught_exception(outcome: &Outcome) -> bool {
    let starts = [
        "Exception in thread \"",
        "Node.js v",
        "Error: Could not find or load main class",
        "Error: Main method not found",
        "goroutine ",
    ];
    let anywhere = [
        "Traceback (most recent call last)",
        ": syntax error near unexpected token",
        ": syntax error: unexpected end of file",
        ": Syntax error: ",
    ];
    mentions(outcome, &anywhere)
        || outcome.stderr.lines().any(|line| starts.iter().any(|mark| line.starts_with(mark)))
}

/// The reason for an ending other than exit code 0.
pub fn explain(outcome: &Outcome) -> Option<String> {
    let mut reason = match &outcome.ending {
        Ending::Exited(0) => return None,
        Ending::Exited(code) if Some(*code) == HOST.abort_code => {
            format!("exit code {code}, as from `abort`")
        }
        Ending::Exited(code) => format!("exit code {code}"),
        Ending::Crashed(_, name) => format!("killed by {name}"),
    };
    let cause = match outcome.crash() {
        _ if mentions(outcome, STACK_OVERFLOW) => Some("likely a stack overflow".into()),
        Some(Crash::BadAccess) => Some("a bad memory access, or a stack overflow".into()),
        Some(Crash::StackOverflow) => Some("a stack overflow".into()),
        Some(Crash::Trap) => {
            headline(&outcome.stderr).or(Some("a failed check, or undefined behaviour".into()))
        }
        Some(Crash::Arithmetic) => Some("likely a division by zero".into()),
        _ => headline(&outcome.stderr),
    };
    if let Some(cause) = cause {
        let place = own_frame(&outcome.stderr).map(|place| format!(" at {place}"));
        reason += &format!("{}: {}", place.unwrap_or_default(), text::shortened(&cause, 200));
    }
    if outcome.seclusion == Seclusion::Sandboxed && mentions(outcome, DENIED) {
        reason += " (likely stopped by the sandbox; --no-sandbox lifts it)";
    } else if outcome.seclusion != Seclusion::None && mentions(outcome, MISSING) {
        reason += " (it is given no files but its own sources and what they import by name: to give it more, make the program a folder)";
    }
    Some(reason)
}

fn headline(stderr: &str) -> Option<String> {
    let mut lines = stderr.lines();
    if let Some((_, place)) = lines.find_map(|line| line.split_once(" panicked at ")) {
        let place = place.rsplit(['/', '\\']).next()?;
        return Some(format!("panicked at {place} {}", lines.next().unwrap_or_default()));
    }
    let marked = |mark: &&str| stderr.lines().rfind(|line| line.contains(mark));
    let line = HEADLINES.iter().find_map(marked)?.trim();
    // libstdc++ starts with the whole signature of a template.
    let start = line.rfind("]: Assertion").map_or(0, |place| place + "]: ".len());
    Some(line[start..].into())
}

/// The first file and line in a sanitizer's stack trace that is no library's.
fn own_frame(stderr: &str) -> Option<&str> {
    let frames = stderr.lines().filter(|line| line.starts_with("    #"));
    // Those of the C library and of the sanitizers are relative.
    let paths = frames.filter_map(|frame| Some(frame.split_once(" /")?.1));
    let mut own = paths.filter(|path| !path.contains("/include/") && !path.contains("sanitizer"));
    own.next()?.rsplit('/').next()
}
