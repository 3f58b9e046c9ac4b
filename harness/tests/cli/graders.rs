//! Solutions that are functions, built together with the jury's program that calls them.

use crate::folder::Folder;

const GRADER: &str = "#include <stdio.h>\n#include \"sum.h\"
int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", sum(a, b)); }";
const SOLUTION: &str = "#include \"sum.h\"\n#include \"../lib/plus.h\"\nint sum(int a, int b) { return PLUS(a, b); }\n";

fn task(graders: &str) -> Folder {
    let folder = Folder::new();
    folder.write("judge.toml", format!("[problems.sum]\nsolution = 'mine/a.c'\nreferences = 'mine/a.c'\ngrader = ['jury/grader.c', 'jury/sum.h', {graders}]"));
    folder.write("jury/grader.c", GRADER).write("jury/sum.h", "int sum(int a, int b);\n");
    folder.write("mine/a.c", SOLUTION).write("lib/plus.h", "#define PLUS(a, b) a + b\n");
    folder.case("cases/sum/1", "1 2\n", "3\n");
    folder
}

#[test]
fn a_solution_is_rebuilt_when_it_or_its_grader_changes() {
    let folder = task("");
    assert_eq!(folder.verdicts("verify"), "AC; AC");
    assert_eq!(
        folder.write("jury/grader.c", GRADER.replace("(a, b)", "(a, a)")).verdicts("run"),
        "WA"
    );
    assert_eq!(folder.write("lib/plus.h", "#define PLUS(a, b) a + b + 1\n").verdicts("run"), "AC");
    folder
        .write("mine/a.c", SOLUTION.replace("return", "retrun"))
        .harness("run")
        .expect(1, &["    mine/a.c:3:"]);
    folder
        .write("grader.c", "int sum(int a, int b) { return 3; }")
        .harness("run sum grader.c")
        .expect(0, &[]);
}

#[test]
fn the_file_to_submit_has_nothing_of_the_grader() {
    let output = task("").harness("bundle sum");
    assert_eq!(
        output.expect(0, &["all accepted"]).stdout,
        SOLUTION.replace("#include \"../lib/plus.h\"", "#define PLUS(a, b) a + b")
    );
}

#[test]
fn a_solution_in_a_language_with_no_grader_is_built_alone_and_told_so() {
    let folder = task("");
    folder
        .write("whole.py", "print(3)")
        .harness("run sum whole.py")
        .expect(0, &["no grader for python"]);
}

#[test]
#[cfg(unix)]
fn each_language_has_its_own_grader() {
    let folder = task("'jury/grader.py', 'jury/grader.java', 'jury/grader.rs', 'jury/cpp'");
    for (name, code) in [
        ("jury/grader.py", "import sum\nprint(sum.add(1, 2))"),
        ("mine.py", "def add(a, b): return a + b"),
        (
            "jury/grader.java",
            "public class grader { public static void main(String[] a) { System.out.println(Sum.add(1, 2)); } }",
        ),
        ("mine.java", "public class Sum { static int add(int a, int b) { return a + b; } }"),
        ("jury/grader.rs", "mod solution; fn main() { println!(\"{}\", solution::add(1, 2)) }"),
        ("mine.rs", "pub fn add(a: i32, b: i32) -> i32 { a + b }"),
        ("jury/cpp/sum.h", "#define ANSWER \"3\""),
        ("mine.cpp", "#include <cstdio>\n#include \"sum.h\"\nint main() { puts(ANSWER); }"),
    ] {
        folder.write(name, code);
    }
    assert_eq!(
        folder.verdicts("run sum mine.py mine.java mine.rs mine.cpp mine/a.c"),
        "AC; AC; AC; AC; AC"
    );
}
