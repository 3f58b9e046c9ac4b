//! However a run ends, nothing is left behind, and the harness's troubles are never a verdict.

use std::process::Stdio;
use std::thread;

use rustix::process::Signal;
use serde_json::Value;

use crate::folder::{Folder, Output, eventually};

const SPINNING: &str =
    "run --cases cases --solution forks_ignores_sigterm_and_spins.c --time-limit 25s";

fn spinning(folder: &Folder) -> &Folder {
    folder
        .program("forks_ignores_sigterm_and_spins.c")
        .case("cases/1", "", "ok\n")
        .case("cases/2", "", "ok\n")
}

#[test]
fn a_signal_ends_everything_and_marks_the_reports_incomplete() {
    for (folder, signal) in Folder::for_each_user()
        .iter()
        .flat_map(|folder| [(folder, Signal::INT), (folder, Signal::TERM)])
    {
        let harness = spinning(folder)
            .start(&format!("{SPINNING} --json a.json --junit a.xml --html a.html"));
        folder.wait_for_a_solution_to_run();
        assert_eq!(harness.stop(signal), Some(130));
        folder.assert_nothing_is_left();
        let result: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
        assert_eq!(
            (&result["complete"], &result["runs"][0]["verdict"]),
            (&false.into(), &"UNCHECKED".into())
        );
        assert!(
            folder.read("a.xml").contains("incomplete")
                && folder.read("a.html").contains("incomplete")
        );
    }
}

#[test]
fn no_process_survives_the_killing_of_the_harness() {
    for folder in Folder::for_each_user() {
        let harness = spinning(&folder).start(SPINNING);
        folder.wait_for_a_solution_to_run();
        assert_eq!(harness.stop(Signal::KILL), None);
        eventually("every process has gone", || folder.processes().is_empty());
        // As if the supervisors had been killed too.
        std::fs::create_dir_all(folder.temporary_folder().join(".harness-scratch-old/files"))
            .unwrap();
        folder.harness("run --cases cases --command 'echo ok'").expect(0, &[]);
        folder.assert_nothing_is_left();
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    for verb in ["run", "watch"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = spinning(&folder)
            .command(&SPINNING.replacen("run", verb, 1))
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(2), &b""[..]));
        folder.assert_nothing_is_left();
    }
}

#[test]
fn harnesses_in_one_folder_do_not_disturb_each_other() {
    let folder = Folder::with_sum("");
    for case in 3..100 {
        folder.case(&format!("cases/sum/{case}"), format!("{case}\n"), format!("{case}\n"));
    }
    thread::scope(|scope| {
        for _ in 0..4 {
            scope
                .spawn(|| _ = folder.harness("--json shared.json").expect(0, &["99 cases judged"]));
        }
    });
    folder.harness("report shared.json").expect(0, &["99 cases judged"]);
    folder.assert_nothing_is_left();
}

#[test]
fn an_unreadable_case_is_a_failure_of_that_case_alone() {
    let folder = Folder::of_ordinary_user();
    folder
        .program("sum.c")
        .case("cases/1", "1\n", "1\n")
        .case("cases/2", "2\n", "2\n")
        .set_mode("cases/1.in", 0);
    folder
        .harness("run --cases cases --solution sum.c")
        .expect(2, &["FAIL  1", "1.in", "Permission denied", "AC    2"]);
}

#[test]
fn a_temporary_folder_that_cannot_be_used_is_not_the_solutions_fault() {
    let folder = Folder::with_sum("");
    Output::of(folder.command("").env("TMPDIR", folder.path("missing")), "")
        .expect(2, &["FAIL", "set TMPDIR"]);
}
