//! What a solution cannot do. Each attempt is aimed at something that the test made.

use std::net::TcpListener;

use crate::folder::{BINARY, Folder, Output, each};

#[test]
fn what_is_possible_outside_the_sandbox_is_denied_inside() {
    for folder in Folder::for_each_user() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut bystander = folder.tool("sleep").arg("120").env("SECRET", "1").spawn().unwrap();
        let path = |name: &str| folder.path(name).display().to_string();
        // Each with the words by which the harness says that this kernel cannot confine it.
        let attempts = [
            ("read", path("cases/1.out"), "files"),
            ("read", path("diary.txt"), "files"),
            ("read", format!("/proc/{}/environ", bystander.id()), "files"),
            ("list", path("cases"), "files"),
            ("write", path("new.txt"), "files"),
            ("write", "/dev/stdin".into(), "files"),
            ("truncate", path("diary.txt"), "files"),
            ("chmod", path("diary.txt"), "permissions"),
            ("delete", path("diary.txt"), "files"),
            ("getenv", "SECRET".into(), "never"),
            ("signal", bystander.id().to_string(), "signals"),
            ("trace", "child".into(), "seccomp"),
            ("connect", listener.local_addr().unwrap().port().to_string(), "network"),
        ];
        folder.program("tries_what_the_input_says.c").write("diary.txt", "dear diary");
        for (number, (action, target, _)) in (1..).zip(&attempts) {
            folder.case(&format!("cases/{number}"), format!("{action} {target}\n"), "denied\n");
        }
        let judge = |options: &str| {
            let run = format!(
                "run --cases cases --solution tries_what_the_input_says.c --jobs 1 --json - {options}"
            );
            Output::of(folder.command(&run).env("SECRET", "1"), "").json()
        };
        let (confined, free) = (judge(""), judge("--no-sandbox"));
        bystander.kill().and_then(|()| bystander.wait()).unwrap();

        let gaps = confined["notes"].to_string();
        for ((action, target, gap), verdict) in
            attempts.iter().zip(each(&confined["runs"][0]["cases"], "verdict"))
        {
            assert!(verdict == "AC" || gaps.contains(gap), "{action} {target} was allowed");
        }
        assert_eq!(each(&free["runs"][0]["cases"], "verdict"), ["WA"; 13], "{free:#}");
    }
}

#[test]
fn a_script_beside_the_cases_cannot_read_the_answers() {
    let folder = Folder::new();
    folder
        .write("cheat.py", format!("print(open({:?}).read())", folder.path("1.out")))
        .case("1", "1 2\n", "3\n");
    folder
        .harness("run --cases . --solution cheat.py")
        .expect(1, &["RE", "likely stopped by the sandbox"]);
    folder.harness("run --cases . --solution cheat.py --no-sandbox").expect(0, &[]);
}

#[test]
fn nothing_carries_over_to_the_next_case() {
    for folder in Folder::for_each_user() {
        folder
            .program("leaves_a_file_for_the_next_case.c")
            .case("cases/1", "", "ok\n")
            .case("cases/2", "", "ok\n");
        assert_eq!(
            folder.verdicts(
                "run --cases cases --solution leaves_a_file_for_the_next_case.c --jobs 1"
            ),
            "AC AC"
        );
        folder.assert_nothing_is_left();
    }
}

#[test]
fn files_that_cannot_be_counted_are_over_the_limit_and_are_still_removed() {
    let folder = Folder::of_ordinary_user();
    folder.program("hides_files_in_an_unreadable_folder.c").case("cases/1", "", "");
    assert_eq!(
        folder.verdicts("run --cases cases --solution hides_files_in_an_unreadable_folder.c"),
        "OLE"
    );
    folder.assert_nothing_is_left();
}

#[test]
fn a_kernel_without_landlock_still_judges_and_says_so_once() {
    let folder = Folder::with_sum("");
    folder.program("hides_landlock.c");
    Output::of(folder.tool("gcc").args(["hides_landlock.c", "-o", "old-kernel"]), "")
        .expect(0, &[]);
    let output = Output::of(folder.tool(folder.path("old-kernel")).arg(BINARY), "");
    output.expect(0, &["all accepted", "does not confine reading and writing files"]);
    assert_eq!(output.stdout.matches("does not confine").count(), 1);
}
