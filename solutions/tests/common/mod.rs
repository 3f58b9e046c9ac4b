use std::io::Write;
use std::process::{Command, Output, Stdio};

pub fn run(program: &str, arguments: &[&str], input: &str) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

pub fn answer(program: &str, arguments: &[&str], input: &str) -> String {
    let output = run(program, arguments, input);
    assert!(output.status.success(), "{program} {arguments:?} failed on {input:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn assert_refuses(program: &str, input: &str) {
    let Output { status, stdout, stderr } = run(program, &[], input);
    let reason = String::from_utf8(stderr).unwrap();
    assert!(matches!(status.code(), Some(1 | 3)), "{program} on {input:?}: {status}");
    assert_eq!((stdout.len(), reason.lines().count()), (0, 1), "{program} on {input:?}: {reason}");
}
