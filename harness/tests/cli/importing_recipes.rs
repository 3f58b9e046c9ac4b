//! `import`, on packages that have generators in place of cases.

use crate::folder::{Folder, source_of};
use crate::importing::{assert_refused, practice_folder};

/// Prints its arguments, and a 0 if that makes two.
const ECHO: &str = "import sys; print(*(sys.argv[1:] + [0])[:2])";

fn library_checker() -> Folder {
    let folder = practice_folder();
    let program = |body: &str| format!("#include <cstdio>\n#include <cstdlib>\n{body}\n");
    let adder = |more| {
        program(&format!(
            "int main() {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b{more}); }}"
        ))
    };
    let files = [
        ("info.toml", "title = 'Sum'\ntimelimit = 9.0\n[[tests]]\nname = 'example.in'\nnumber = 1\n[[tests]]\nname = 'big.cpp'\nnumber = 2\n[[solutions]]\nname = 'wa.cpp'\nexpect = 'WA'\n[params]\nMOST = 1_000".into()),
        ("hash.json", r#"{"big_00.out": "94d59b76e5b10f74d285313f8c69cc4799f538481dbc05edb8dc62f7a59f6eab"}"#.into()),
        ("gen/example_00.in", "1 2\n".into()),
        ("gen/big.cpp", program("#include \"less.h\"\n#include \"../params.h\"\nint main(int, char **words) { printf(\"%lld %s\\n\", MOST - LESS, words[1]); }")),
        ("verifier.cpp", program("#include \"params.h\"\nint main() { int a; return scanf(\"%d\", &a) != 1 || a > MOST; }")),
        ("checker.cpp", program("int of(char *path) { int sum; fscanf(fopen(path, \"r\"), \"%d\", &sum); return sum; }\nint main(int, char **paths) { return of(paths[2]) != of(paths[3]); }")),
        ("sol/correct.cpp", adder("")),
        ("sol/wa.cpp", adder(" + 1")),
    ];
    files.iter().for_each(|(name, text)| _ = folder.write(&format!("all/sample/sum/{name}"), text));
    folder
}

#[test]
fn a_library_checker_problem_generates_to_its_hashes() {
    let folder = library_checker();
    assert_refused(&folder, "all/sample/sum", "whole copy of library-checker-problems");
    folder.write("all/common/less.h", "#define LESS 1\n");
    folder.harness("import all/sample/sum").expect(0, &["2 recipes", "harness generate sum"]);
    folder.harness("generate").expect(0, &["3 written"]);
    assert_eq!(folder.read("cases/sum/big_01.in"), "999 1\n");
    folder.harness("verify").expect(0, &["wa.cpp"]);

    folder.write("solutions/sum/common/less.h", "#define LESS 2\n");
    folder.harness("generate").expect(1, &["big_00.out is not as", "hash.json"]);
    assert_eq!(folder.read("cases/sum/big_00.out"), "999\n");
}

#[test]
fn bapctools_cases_keep_their_names_and_seeds() {
    let folder = practice_folder();
    let list = "solution: /submissions/accepted/sum.c
random_salt: bob
data:
  secret:
    data:
      - seeded: echo.py {seed:42}
      - many: {generate: 'echo.py {count} 1', count: 2}
  sample:
    data:
      - '': {in: 1 2}
  invalid_input:
    data:
      word: {in: x y}
";
    folder
        .write("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 9}")
        .write("p/generators/generators.yaml", list)
        .write("p/generators/echo.py", ECHO)
        .write("p/input_validators/v.py", "import sys; sys.exit(42 if input()[0] != 'x' else 43)")
        .write("p/submissions/accepted/sum.c", source_of("sum.c"));
    folder.harness("import p").expect(0, &[]);
    folder.harness("generate").expect(0, &["4 written"]);
    let files =
        ["sample/1.out", "secret/2-seeded.in", "secret/4-many-2.in", "invalid_input/word.in"];
    assert_eq!(
        files.map(|name| folder.read(&format!("cases/p/{name}"))),
        ["3\n", "1557686017 0\n", "2 1\n", "x y\n"]
    );
    folder.harness("verify").expect(0, &["4 cases"]);
}

#[test]
fn polygon_tests_that_are_absent_are_made_by_their_commands() {
    let folder = practice_folder();
    let xml = r#"<problem short-name="p"><judging input-file="" output-file=""><testset name="tests">
        <time-limit>9000</time-limit><memory-limit>268435456</memory-limit><test-count>2</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test method="manual"/><test method="generated" cmd="echo 4 5"/></tests></testset></judging>
        <files><executables><executable><source path="files/echo.py"/></executable></executables></files>
        <assets><solutions><solution tag="main"><source path="sum.c"/></solution></solutions></assets></problem>"#;
    folder.write("p/tests/01", "1 2\n").write("p/tests/01.a", "3\n");
    folder.write("p/files/echo.py", ECHO).write("p/sum.c", source_of("sum.c"));
    folder.write("p/problem.xml", xml.replace("cmd=", "from-file=\"2\" cmd="));
    assert_refused(&folder, "p", "download the full package");
    folder.write("p/problem.xml", xml).harness("import p").expect(0, &["1 recipe"]);
    folder.harness("generate").expect(0, &["1 written"]);
    assert_eq!(folder.read("cases/p/02.out"), "9\n");
    folder.harness("verify").expect(0, &["2 cases"]);
}

#[test]
fn a_cms_task_makes_the_cases_of_each_subtask_from_its_list() {
    let folder = practice_folder();
    folder
        .write("p/task.yaml", "name: p\ntime_limit: 9\nmemory_limit: 256\ninfile: ''\noutfile: ''")
        .write("p/gen/GEN", "#ST: 40\n#COPY: gen/first.txt\n\n#ST: 60\n4 5 # small\n6 7\n")
        .write("p/gen/first.txt", "1 2\n")
        .write("p/gen/generator.py", "import helper")
        .write("p/gen/helper.py", ECHO)
        .write("p/sol/solution.c", source_of("sum.c"));
    folder.harness("import p").expect(0, &["3 recipes"]);
    folder.harness("generate").expect(0, &["3 written"]);
    assert_eq!(folder.read("cases/p/subtask2/002.out"), "13\n");
    folder.harness("verify").expect(0, &["100 of 100 points"]);
}
