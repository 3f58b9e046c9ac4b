//! Python programs of the jury are forks of a waiting interpreter, and must not be able to tell.

use std::collections::HashSet;

use crate::folder::Folder;

/// Generates six cases, one after the other, and returns their inputs.
#[track_caller]
fn inputs_from(folder: &Folder, generator: &str, python: &str) -> Vec<String> {
    let recipe = "'{1..6}' = 'gen.py {number} \"é b\"'";
    folder.write(
        "judge.toml",
        format!("[languages.python]\n{python}\n[problems.p.generate]\n{recipe}"),
    );
    folder.write("gen.py", format!("import sys\n{generator}"));
    folder.harness("generate --jobs 1").expect(0, &["6 written"]);
    folder.assert_nothing_is_left();
    (1..=6).map(|number| folder.read(&format!("cases/p/{number}.in"))).collect()
}

#[test]
fn a_fork_prints_what_a_fresh_start_would() {
    for generator in [
        "print(sys.argv[1:], __name__, __file__ == sys.argv[0], sorted(globals()))",
        "import math, os\nprint(hasattr(math, 'x'), os.getenv('X'), os.listdir())\n\
         math.x = os.environ['X'] = open('left', 'w').name",
        "import os\nprint(sorted(os.listdir('/proc/self/fd')), repr(sys.stdin.read()))",
        "import random\nrandom.seed(sys.argv[1])\nprint(random.random(), list({'a', 'b', 'c'}))",
        "def main(): pass\nnever_closed = open('testcase.in', 'w')\nnever_closed.write('kept\\n')",
        "import atexit\natexit.register(print, 'last')\nprint('first')\nsys.exit()",
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.05), print(1))).start()",
        "class Late:\n  def __del__(self): sys.stdout.write('gone')\nlate = Late()",
        "sys.stderr.reconfigure(encoding='utf-8')\nprint(type(__loader__))",
        "print(1)\nsys.stdout = open(1, 'w', closefd=False)\nsys.__stdout__.flush()\nprint(2)",
        "def down(depth): return depth and down(depth - 1)\nprint(down(995))",
        "import os, time\nif os.fork() == 0: time.sleep(100)\nprint(sys.argv[1])",
    ] {
        // With any option of the user's, Python is started for each run.
        let afresh = inputs_from(&Folder::new(), generator, "run = 'python3 -B -s {source}'");
        assert_eq!(inputs_from(&Folder::new(), generator, ""), afresh, "{generator}");
    }
}

#[test]
fn a_module_of_the_users_own_is_not_replaced_by_the_standard_one() {
    let folder = Folder::new();
    folder.write("lib/resource.py", "ANSWER = 4");
    let (generator, python) =
        ("import resource\nprint(resource.ANSWER)", "environment.PYTHONPATH = 'lib'");
    assert_eq!(inputs_from(&folder, generator, python), ["4\n"; 6]);
}

#[test]
fn each_fork_is_confined_and_has_a_seed_of_its_own_and_a_solution_is_never_one() {
    for folder in Folder::for_each_user() {
        let diary = folder.write("diary.txt", "dear diary").path("diary.txt");
        let script = format!(
            "import random, sys\nopen('/dev/stdin')\ntry: open({diary:?})\n\
             except PermissionError: print('-c' in sys.orig_argv, random.random())"
        );
        folder.write("reference.py", &script).write("attempt.py", &script);
        for number in 0..6 {
            folder.write(&format!("cases/p/{number}.in"), format!("{number}\n"));
        }
        folder.write(
            "judge.toml",
            "[problems.p]\nreferences = 'reference.py'\nsolution = 'attempt.py'",
        );
        let result = folder.result("run --verbose --jobs 1");
        let cases = result["runs"][0]["cases"].as_array().unwrap();
        for (field, is_a_fork) in [("answer", "True"), ("output", "False")] {
            let texts = cases.iter().map(|case| case["evidence"][field].as_str().unwrap());
            let distinct: HashSet<_> = texts.filter(|text| text.starts_with(is_a_fork)).collect();
            assert_eq!(distinct.len(), 6, "{result}");
        }
    }
}

#[test]
fn a_fork_that_fails_is_reported_and_the_next_one_runs() {
    let folder = Folder::new();
    folder.write("judge.toml", "[problems.p]\nvalidator = 'validator.py'\njury-time-limit = '1s'");
    folder.write("validator.py", "import os, sys\nexec(input())");
    let runs = [
        ("assert 1 > 2, 'too small'", "AssertionError: too small"),
        ("sys.exit('no good')", "no good"),
        ("sys.stdout = type('Own', (), {'write': len, 'flush': int})(); sys.exit(3)", "rejected"),
        ("os.kill(os.getpid(), 11)", "SIGSEGV"),
        ("while True: pass", "time"),
        ("os.kill(os.getppid(), 9)", "SIGKILL"),
    ];
    for (number, (code, _)) in runs.iter().enumerate() {
        folder.case(&format!("cases/p/{number}a"), code, "").case(
            &format!("cases/p/{number}b"),
            "pass",
            "",
        );
    }
    let result = folder.result("verify --jobs 1");
    let cases = result["runs"][0]["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 2 * runs.len(), "{result}");
    for (pair, (_, phrase)) in cases.chunks(2).zip(runs) {
        let message = pair[0]["message"].as_str().unwrap();
        assert!(message.contains(phrase) && !message.contains("exec(code"), "{message}");
        assert_eq!(pair[1]["verdict"], "AC", "{result}");
    }
    folder.assert_nothing_is_left();
}
