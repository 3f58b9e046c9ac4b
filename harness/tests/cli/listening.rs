//! `listen`, posted to on the port that it took.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::folder::{Background, Folder, Output};

const USUAL: &str =
    "Host: localhost\r\nContent-Type: application/json\r\nOrigin: chrome-extension://abc";

struct Listening {
    folder: Folder,
    harness: Background,
    port: u16,
}

fn listening() -> Listening {
    let folder = Folder::new();
    folder.harness("init --language python").expect(0, &[]);
    let harness = folder.start("listen --port 0");
    let port = harness
        .until("listening on port")
        .split([' ', ':'])
        .find_map(|word| word.parse().ok())
        .unwrap();
    Listening { folder, harness, port }
}

impl Listening {
    /// Returns the status code.
    fn send(&self, address: &str, request: &str) -> String {
        let mut stream = TcpStream::connect((address, self.port)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        String::from_utf8_lossy(&status[9..]).into()
    }

    fn post(&self, address: &str, headers: &str, problem: &Value) -> String {
        let body = problem.to_string();
        self.send(
            address,
            &format!(
                "POST / HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            ),
        )
    }
}

fn problem(name: &str, page: &str) -> Value {
    let tests = json!([{"input": "7 1\r\n", "output": "7"}]);
    json!({"name": name, "group": "Round 1", "url": format!("https://judge.example/{page}"), "memoryLimit": 128, "timeLimit": 3500, "tests": tests})
}

#[test]
fn a_problem_arrives_ready_to_run_and_arriving_again_keeps_the_users_work() {
    let server = listening();
    let mut payload = problem("A. First Word", "a");
    assert_eq!(server.post("127.0.0.1", USUAL, &payload), "200");
    server
        .folder
        .harness("run a-first-word")
        .expect(0, &["A. First Word", "AC    sample-1", "of 3.5 s", "of 128 MiB"]);

    server.folder.write("solutions/a-first-word.py", "print(7)").case(
        "cases/a-first-word/mine",
        "1\n",
        "7\n",
    );
    payload["tests"].as_array_mut().unwrap().push(json!({"input": "8\n", "output": "8\n"}));
    let has_ipv6 = TcpListener::bind("[::1]:0").is_ok();
    assert_eq!(server.post(if has_ipv6 { "::1" } else { "127.0.0.1" }, USUAL, &payload), "200");
    server.harness.until("again: 1 new sample");
    assert_eq!(server.folder.verdicts("a"), "AC AC WA");
    #[cfg(unix)]
    assert_eq!(server.harness.stop(rustix::process::Signal::INT), Some(130));
}

#[test]
fn a_contest_in_any_script_gets_safe_and_distinct_names() {
    let server = listening();
    for (page, title) in
        ["Задача", "задача!", "../../x", "", "\"]\n[defaults]\x1b[2J"].iter().enumerate()
    {
        let mut payload = problem(title, &page.to_string());
        payload["batch"] = json!({"id": "round", "size": 5});
        assert_eq!(server.post("127.0.0.1", USUAL, &payload), "200");
    }
    server.harness.until("(5 of 5)");
    let solutions = server.folder.listing().into_iter().filter(|path| path.ends_with(".py"));
    assert!(solutions.eq(('a'..='e').map(|letter| format!("solutions/round-1/{letter}.py"))));
    server.folder.harness("run e").expect(0, &["round-1-e", "[defaults]␛[2J"]);
}

#[test]
fn a_letter_means_a_problem_of_the_current_contest() {
    let server = listening();
    let folder = &server.folder;
    let post = |title: &str, page: &str, batch: Value| {
        let mut payload = problem(title, "");
        payload["url"] = format!("https://codeforces.com/{page}").into();
        (payload["group"], payload["batch"]) = ("Codeforces - Round".into(), batch);
        assert_eq!(server.post("127.0.0.1", USUAL, &payload), "200");
    };
    for (round, letter) in [(7, "A"), (7, "B"), (8, "A"), (8, "B")] {
        let page = format!("contest/{round}/problem/{letter}");
        post(&format!("{letter}. Sum"), &page, json!({"id": round.to_string(), "size": 2}));
    }
    post("A. Sum", "problemset/problem/7/A?locale=en", Value::Null);
    server.harness.until("received codeforces-7-a again");
    post("C. Late", "contest/8/problem/C", Value::Null);
    server.harness.until("c.py");

    post("G. Old", "contest/3/problem/G", Value::Null);
    folder.harness("run z").expect(2, &["current contest is codeforces-8", "a, b, c"]);
    folder.harness("run").expect(2, &["still the template", "nothing to judge"]);
    folder.harness("run a").expect(0, &["a.py is still the template"]);
    folder
        .write("solutions/codeforces-7/a.py", "print(0)")
        .write("solutions/codeforces-8/a.py", "print(7)");
    folder.write("a", "a compiled program").write("solutions/codeforces-7/a_slow.py", "print(7)");
    assert_eq!(
        ["", "run A", "codeforces-8"].map(|words| folder.verdicts(words)),
        ["WA; AC", "AC", "AC"]
    );
    folder.harness("solutions/codeforces-7/a_slow.py").expect(0, &["codeforces-7-a"]);
    let mut in_the_old_one = folder.command("run a");
    Output::of(in_the_old_one.current_dir(folder.path("solutions/codeforces-7")), "")
        .expect(1, &["WA"]);
    Output::of(&mut folder.command("add b"), "5").expect(0, &["cases/codeforces-8-b/"]);
    folder.harness("exec codeforces-8").expect(2, &["is a contest"]);

    let watch = folder.start("watch codeforces-8");
    watch.until("watching");
    folder.write("solutions/codeforces-8/c.py", "print(6)");
    watch.until("found \"6\"");
}

#[test]
fn what_the_payload_lacks_is_said() {
    let server = listening();
    let mut payload = problem("Cows", "cows");
    payload["interactive"] = true.into();
    payload["input"] = json!({"type": "file", "fileName": "cows.in"});
    assert_eq!(server.post("127.0.0.1", USUAL, &payload), "200");
    assert!(server.harness.until("\"cows.in\" in place of stdin").contains("interactive"));
}

#[test]
fn named_files_are_set_and_a_tolerance_is_guessed_for_decimals() {
    let server = listening();
    let mut payload = problem("Cows", "cows");
    payload["input"] = json!({"type": "file", "fileName": "cows.in"});
    payload["output"] = json!({"type": "file", "fileName": "cows.out"});
    payload["tests"] = json!([{"input": "3\n", "output": "0.333333333\n"}]);
    assert_eq!(server.post("127.0.0.1", USUAL, &payload), "200");
    server.harness.until("is a guess");
    let code = "print(1 / int(open('cows.in').read()), file=open('cows.out', 'w'))";
    assert_eq!(server.folder.write("solutions/cows.py", code).verdicts(""), "AC");

    payload["output"] = payload["input"].clone();
    payload["name"] = "One file".into();
    assert_eq!(server.post("127.0.0.1", USUAL, &payload), "200");
    server.harness.until("here, use stdout");
    server.folder.harness("run one-file").expect(1, &["WA"]);
}

#[test]
fn web_pages_and_bad_requests_are_refused_and_listening_goes_on() {
    let server = listening();
    let (before, payload) = (server.folder.listing(), problem("A", "a"));
    let _silent = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    for (from, to, status) in [
        ("chrome-extension://abc", "https://page.example", "403"),
        ("chrome-extension://abc", "null", "403"),
        ("localhost", "page.example", "403"),
        ("application/json", "text/plain", "415"),
    ] {
        assert_eq!(server.post("127.0.0.1", &USUAL.replace(from, to), &payload), status);
    }
    assert_eq!(server.post("127.0.0.1", USUAL, &json!({"name": 1})), "400");
    assert_eq!(
        server.send(
            "127.0.0.1",
            &format!("POST / HTTP/1.1\r\n{USUAL}\r\nContent-Length: 99999999999\r\n\r\n")
        ),
        "413"
    );
    assert_eq!(server.folder.listing(), before);
    assert_eq!(server.post("127.0.0.1", USUAL, &payload), "200");
    server
        .folder
        .harness(&format!("listen --port {}", server.port))
        .expect(2, &["is taken", "--port"]);
}
