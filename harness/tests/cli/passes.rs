//! Solutions that are run more than once on a case.

use crate::folder::{Folder, verdicts_in};

/// The first pass must turn a number into a code, and the second must turn the code back.
const JURY: &str = "import os, sys
task, number = open(sys.argv[1]).read().split()
memory = sys.argv[3] + 'notes/number'
if 'talk' in sys.argv: print(task, number, flush=True)
reply = input()
if task == 'encode' or reply == 'again':
    os.makedirs(os.path.dirname(memory), exist_ok=True)
    open(memory, 'w').write(number)
    open(sys.argv[3] + 'nextpass.in', 'w').write('decode ' + reply + '\\n')
    sys.exit(43 if reply == 'rude' else 42)
sys.exit(42 if reply == open(memory).read() else 43)";

#[test]
fn a_solution_starts_afresh_on_each_input_that_the_jury_hands_on() {
    let folder = Folder::new();
    folder.write("jury.py", JURY).write("cases/code/1.in", "encode 12\n");
    folder.write("right.py", "print(input().split()[1][::-1])");
    folder.write("cheat.py", "import os\nword = input().split()[1]\nprint(open('kept').read() if os.path.exists('kept') else 0)\nopen('kept', 'w').write(word)");
    folder
        .write("endless.py", "input(); print('again')")
        .write("rude.py", "input(); print('rude')");
    for jury in ["checker = 'jury.py'", "interactor = 'jury.py'\nchecker-args = ['talk']"] {
        folder.write(
            "judge.toml",
            format!("[problems.code]\nprotocol = 'kattis'\npasses = 2\n{jury}"),
        );
        let output = folder.harness("run code right.py cheat.py endless.py rude.py --json -");
        assert_eq!(verdicts_in(&output.json()), "AC; WA; FAIL; FAIL");
        output.expect(
            2,
            &[
                "in pass 2: rejected",
                "decode 0",
                "raise `passes` from 2",
                "and yet wrote nextpass.in",
            ],
        );
    }
    folder.write("judge.toml", "[problems.code]\nprotocol = 'kattis'\nchecker = 'jury.py'");
    assert_eq!(folder.verdicts("run code right.py"), "FAIL");
    folder
        .write("judge.toml", "[problems.code]\npasses = 2")
        .harness("run")
        .expect(2, &["`passes` needs a checker"]);
}
