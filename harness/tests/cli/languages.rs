//! The built-in languages whose tools few machines have.

use crate::folder::Folder;

/// `faulty` crashes on the input 0, and otherwise recurses as deep as the input says.
fn is_judged(language: &str, extension: &str, faulty: &str) -> Folder {
    let folder = Folder::new();
    folder.harness("init").expect(0, &[]);
    folder.harness(&format!("new p --language {language} --time-limit 20s")).expect(0, &[]);
    assert_eq!(folder.case("cases/p/1", "7", "7").verdicts("p"), "AC");

    let source = format!("solutions/p.{extension}");
    folder.case("cases/p/2", "0", "0").case("cases/p/3", "200000", "200000").case(
        "cases/p/4",
        "1",
        "2",
    );
    assert_eq!(folder.write(&source, faulty).verdicts("p"), "AC RE AC WA");
    folder
        .write(&source, "not a program (")
        .harness("p")
        .expect(1, &["CE", &format!("p.{extension}")]);
    folder
}

#[test]
#[ignore = "needs Go"]
fn go_is_built_in_and_sees_a_change_in_its_module() {
    let main = |imports: &str, value: &str| {
        format!(
            "package main\nimport (\"fmt\"; {imports})\nfunc main() {{ var n int; fmt.Scan(&n); fmt.Println({value}) }}\n"
        )
    };
    let deep = "func deep(n int) int { if n == 0 { return 0 }; return 1 + deep(n-1) }";
    let folder = is_judged("go", "go", &(main("", "deep(n) * n / n") + deep));
    folder.write("go.mod", "module mine\n").write("solutions/p.go", main("\"mine/lib\"", "lib.N"));
    for (number, verdict) in [(7, "AC"), (8, "WA")] {
        folder.write("lib/lib.go", format!("package lib\nconst N = {number}"));
        assert_eq!(folder.verdicts("p --case 1"), verdict);
    }
}

#[test]
#[ignore = "needs Kotlin"]
fn kotlin_is_built_in() {
    let code = "fun deep(n: Long): Long = if (n == 0L) 0 else 1 + deep(n - 1)\n\
        fun main() { val n = readln().toLong(); println(deep(n) * n / n) }";
    is_judged("kotlin", "kt", code);
}

#[test]
#[ignore = "needs the .NET SDK"]
fn c_sharp_is_built_in() {
    let code = "long Deep(long n) => n == 0 ? 0 : 1 + Deep(n - 1);\n\
        var m = long.Parse(Console.ReadLine()); Console.WriteLine(new[] { Deep(m) * m / m }.Sum());";
    let folder = is_judged("csharp", "cs", code);
    folder.write("solutions/p.cs", "var n = int.MaxValue; n++; Console.WriteLine(7);");
    assert_eq!(
        ["p --case 1", "p --case 1 --debug"].map(|words| folder.verdicts(words)),
        ["AC", "RE"]
    );
}

#[test]
#[ignore = "needs PyPy"]
fn pypy_runs_the_files_that_it_is_chosen_for() {
    let code = "import __pypy__\nn = int(input())\nprint(n * n // n)";
    let folder = is_judged("pypy", "py", code);
    assert_eq!(folder.write("other.py", code).verdicts("p other.py --case 1"), "RE");
    folder.write("judge.toml", folder.read("judge.toml").replace("\"rust\"", "\"pypy\""));
    assert_eq!(folder.verdicts("p other.py --case 1"), "AC");
}

#[test]
fn a_compiler_that_cannot_start_is_not_the_solutions_fault() {
    let folder = Folder::with_sum(
        "[languages.odd]\nlike = 'c'\nextensions = ['odd']\nbuild = 'sh -c no-such-tool'",
    );
    folder.write("a.odd", "").harness("a.odd").expect(2, &["FAIL", "no-such-tool"]);
}

#[test]
#[ignore = "needs pyctd"]
fn a_checktestdata_validator_runs_whatever_the_protocol_and_arguments() {
    let folder = Folder::with_sum("validator = 'v.ctd'\nvalidator-args = ['--group', '1']");
    folder.write("v.ctd", "INT(1, 4) SPACE INT(1, 9) NEWLINE");
    folder.harness("verify").expect(1, &["invalid 2", "1 valid, 1 invalid"]);
    folder.write("v.ctd", "INT(1, ").harness("verify").expect(2, &["FAIL"]);
}
