//! Languages, and the cache of builds.

use crate::folder::{Folder, Output, PACKAGE, verdicts_in};

fn judge(folder: &Folder, solution: &str) -> String {
    folder.verdicts(&format!("run sum --time-limit 20s --solution {solution}"))
}

#[test]
fn each_language_runs_in_the_sandbox() {
    let folder = Folder::with_sum("");
    let java = "import java.util.*; public class Adder { public static void main(String[] a) {
        Scanner in = new Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }";
    let rust = "fn main() { let GEN = std::io::read_to_string(std::io::stdin()).unwrap();
        println!(\"{}\", GEN.split_whitespace().map(|word| word.parse::<i32>().unwrap()).sum::<i32>()); }";
    let programs = [
        ("a.cpp", "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }".into()),
        ("a.py", "\u{feff}print(sum(map(int, input().split())))\r\n".into()),
        ("a.js", "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' '); console.log(+a + +b)".into()),
        ("any name.java", java.into()),
        // `gen` is a keyword in 2024, and 2021 has no let chains.
        ("2021.rs", rust.replace("GEN", "gen")),
        ("2024.rs", rust.replace("GEN", "text").replace("println", "if let Some(_) = text.find(' ') && true { println") + "}"),
    ];
    let before = folder.listing().len();
    let options: String = programs
        .iter()
        .map(|(name, code): &(_, String)| {
            folder.write(name, code);
            format!(" --solution '{name}'")
        })
        .collect();
    let result = folder.result(&format!("run --time-limit 20s {options}"));
    assert_eq!(verdicts_in(&result), ["AC AC"; 6].join("; "), "{result:#}");
    assert_eq!(folder.listing().len(), before + programs.len(), "builds belong in the cache");
}

#[test]
fn a_compile_error_is_the_compilers_own_and_other_problems_go_on() {
    let folder = Folder::with_sum("");
    let settings =
        format!("[problems.broken]\nsolution = 'broken.rs'\n{}", folder.read("judge.toml"));
    folder
        .write("judge.toml", settings)
        .write("broken.rs", "fn main() { let x: u8 = \"\"; }")
        .case("cases/broken/1", "", "");
    assert_eq!(folder.verdicts(""), "CE; AC AC");
    folder.harness("").expect(1, &["mismatched types", "broken.rs:1:25"]);
}

#[test]
fn a_changed_header_module_flag_or_compiler_means_a_rebuild() {
    let folder = Folder::with_sum("");
    folder.write(
        "a.c",
        "#include <stdio.h>\n#include \"lib/value.h\"\nint main(void) { printf(\"%d\", VALUE); }",
    );
    folder
        .write("a.rs", "mod value; fn main() { print!(\"{}\", value::VALUE); }")
        .write("a.py", "import value; print(value.VALUE)");
    for (value, verdicts) in [(3, "AC WA"), (10, "WA AC")] {
        folder.write("lib/value.h", format!("#ifndef VALUE\n#define VALUE {value}\n#endif"));
        folder
            .write("value.rs", format!("pub const VALUE: u8 = {value};"))
            .write("value.py", format!("VALUE = {value}"));
        assert_eq!(["a.c", "a.rs", "a.py"].map(|solution| judge(&folder, solution)), [verdicts; 3]);
    }

    let use_compiler = |command: &str| {
        folder.write(
            "judge.toml",
            format!("[problems.sum]\n[languages.c]\nbuild = '{command} -MD -MF {{deps}} -o {{binary}} {{source}}'"),
        );
        judge(&folder, "a.c")
    };
    assert_eq!(use_compiler("gcc -DVALUE=3"), "AC WA");
    for (value, verdicts) in [(10, "WA AC"), (3, "AC WA")] {
        folder.script("my-cc", &format!("#!/bin/sh\necho >> log; exec gcc -DVALUE={value} \"$@\""));
        assert_eq!([use_compiler("./my-cc"), judge(&folder, "a.c")], [verdicts; 2]);
    }
    assert_eq!(folder.read("log"), "\n\n", "what has not changed is not built again");
}

#[test]
fn a_header_that_was_optional_counts_once_it_appears() {
    let folder = Folder::with_sum("");
    folder.write("a.c", "#if __has_include(\"local.h\")\n#error found\n#endif\nint main(void) {}");
    assert_eq!(judge(&folder, "a.c"), "WA WA");
    assert_eq!(judge(folder.write("local.h", ""), "a.c"), "CE");
}

#[test]
fn a_binary_of_a_cargo_package_has_its_dependencies() {
    let folder = Folder::with_sum("");
    let package =
        |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    folder.write(
        "contest/Cargo.toml",
        package("contest") + "[dependencies]\nlibrary = { path = '../library' }\n[workspace]",
    );
    folder
        .write("contest/src/bin/a.rs", "fn main() { println!(\"{}\", library::VALUE); }")
        .write("library/Cargo.toml", package("library"));
    for (value, verdicts) in [(3, "AC WA"), (10, "WA AC")] {
        folder.write("library/src/lib.rs", format!("pub const VALUE: u8 = {value};"));
        assert_eq!(judge(&folder, "contest/src/bin/a.rs"), verdicts);
    }
    assert!(!folder.path("contest/target").exists());
}

#[test]
fn debug_builds_catch_what_optimised_ones_hide() {
    let folder = Folder::with_sum("");
    folder.write("a.rs", "fn main() { print!(\"{}\", std::hint::black_box(255u8) + 4); }");
    folder.write("a.c", "#include <stdio.h>\nint main(void) { volatile int big = 2147483647; big += 1; puts(\"3\"); }");
    let run = "run --case 1 --time-limit 20s --solution a.rs --solution a.c";
    assert_eq!(folder.verdicts(run), "AC; AC");
    folder
        .harness(&format!("{run} --debug"))
        .expect(1, &["attempt to add with overflow", "signed integer overflow"]);

    let code = "#include <vector>\nint main() {\n    return std::vector<long long>(3)[7];\n}";
    let output = folder.write("a.cpp", code).harness("sum a.cpp --case 1 --time-limit 20s --debug");
    // Only GCC's library on Linux says both.
    output.expect(
        1,
        if cfg!(target_os = "linux") { &["at a.cpp:3: Assertion '__n"] } else { &["RE"] },
    );
}

#[test]
fn a_language_is_one_row_and_a_missing_tool_is_named() {
    let rows = "[languages.shell]\nextensions = ['sh']\nrun = 'sh {source}'\n\
                [languages.zig]\nextensions = ['zig']\nbuild = 'no-such-zig {source}'\nrun = '{binary}'";
    let folder = Folder::with_sum(rows);
    folder
        .write("$(odd) name;.sh", "read a b; echo $((a + b))")
        .write("a.zig", "")
        .write("a.cobol", "");
    assert_eq!(judge(&folder, "'$(odd) name;.sh'"), "AC AC");
    folder.harness("--solution a.zig").expect(2, &["no-such-zig is not installed"]);
    folder.harness("--solution a.cobol").expect(2, &["a.cobol is in no known language"]);
}

#[test]
fn a_command_runs_what_is_already_built() {
    let folder = Folder::with_sum("");
    Output::of(folder.tool("gcc").args(["sum.c", "-o", "built"]), "").expect(0, &[]);
    folder.write("a.py", "print(sum(map(int, input().split())))");
    assert_eq!(folder.verdicts("--command ./built --command 'python3 a.py'"), "AC AC; AC AC");
    folder.harness("--command ./absent").expect(2, &["./absent does not exist"]);
}

#[test]
fn a_debug_build_is_of_the_same_program() {
    let folder = Folder::with_sum("[languages.cpp]\nbuild = 'g++ -DTHREE=3 -o {binary} {source}'");
    folder
        .write("a.c", "int puts(const char *); int main(void) { if (ONLINE_JUDGE) puts(\"3\"); }");
    folder.write("a.cpp", "#include <cstdio>\nint main() { printf(\"%d\", THREE); }");
    let rust = "#[cfg(ONLINE_JUDGE)] fn main() { print!(\"3\"); }";
    folder.write("a.rs", rust).write("p/src/main.rs", rust).write("p/Cargo.toml", PACKAGE);
    let all = "--solution a.c --solution a.cpp --solution a.rs --solution p/src/main.rs";
    assert_eq!(folder.verdicts(&format!("--debug --case 1 {all}")), "AC; AC; AC; AC");

    folder.write(
        "judge.toml",
        "[problems.sum]\n[languages.c]\nbuild = 'env gcc -o {binary} {source}'",
    );
    folder
        .harness("--debug --solution sum.c")
        .expect(2, &["set `debug-build` under [languages.c]"]);
}

#[test]
fn warnings_are_shown_whether_or_not_the_build_is_fresh() {
    let folder = Folder::with_sum("");
    folder.write("sum.c", format!("#warning mind the gap\n{}", folder.read("sum.c")));
    for _ in 0..2 {
        folder.harness("--html a.html").expect(0, &["sum.c:1:2: warning: #warning mind the gap"]);
    }
    assert!(folder.read("a.html").contains("mind the gap"));
}

#[test]
fn an_older_or_foreign_compiler_gets_what_it_can_take() {
    let folder = Folder::with_sum("");
    let real = Output::of(folder.tool("sh").args(["-c", "command -v g++"]), "").stdout;
    let old = format!(
        "#!/bin/sh\ncase \"$*\" in\n\
         *gnu++23*) echo \"unrecognized option '-std=gnu++23'\" >&2; exit 1;;\n\
         *-M*) ;;\n\
         *-static*) echo 'ld: kann -lc nicht finden' >&2; exit 1;;\n\
         esac\nexec {} \"$@\"",
        real.trim()
    );
    let code = "#include <bit>\n#include <cstdio>\n#include <thread>\n\
                int main() { std::thread([] { printf(\"%d\", std::popcount(7u)); }).join(); }";
    folder.script("bin/g++", &old).write("a.cpp", code);
    let run = "PATH=$PWD/bin:$PATH; harness --case 1 --solution a.cpp";
    folder.shell(run).expect(0, &[]);
    folder.write("judge.toml", "[problems.sum]\n[languages.cpp]\nretry = []");
    folder.shell(run).expect(2, &["FAIL", "unrecognized option"]);
}

#[test]
fn a_row_that_cannot_work_is_an_error() {
    for (row, reason) in [("locate = ''", "is empty"), ("extensions = ['.c']", "with no dot")] {
        Folder::with_sum(&format!("[languages.c]\n{row}"))
            .harness("")
            .expect(2, &["judge.toml:3", reason]);
    }
}

#[test]
fn python_prints_integers_of_any_length() {
    let folder = Folder::new();
    folder.write("a.py", "print(10 ** 5000)").case("t/1", "", format!("1{}", "0".repeat(5000)));
    assert_eq!(folder.verdicts("--cases t --solution a.py"), "AC");
}

#[test]
fn a_script_that_cannot_start_is_not_said_to_be_missing() {
    let folder = Folder::with_sum("");
    for (start, reason) in [
        ("#!/bin/sh\r\n", "ends in CRLF"),
        ("#!/usr/bin/env python3\r\n", "ends in CRLF"),
        ("\u{feff}#!/bin/sh\n", "byte order mark"),
        ("#!/no/such/shell\n", "names /no/such/shell"),
    ] {
        folder.script("a", start).harness("--command ./a").expect(2, &["FAIL", reason]);
    }
}

#[test]
fn a_broken_set_up_is_not_a_compile_error() {
    let folder = Folder::with_sum("");
    folder
        .write("A.java", "class A {}")
        .write("unlinked.c", "int f(void); int main(void) { return f(); }");
    folder.shell("export JAVA_TOOL_OPTIONS=-Xbad; harness --solution A.java").expect(2, &["FAIL"]);
    folder.shell("export GCC_EXEC_PREFIX=/nowhere/; harness").expect(2, &["FAIL"]);
    assert_eq!(judge(&folder, "unlinked.c"), "CE");
}

#[test]
fn flags_and_libraries_add_to_a_language() {
    let rows = "[languages]\n\
        c = { flags = '-DONE=1', debug-flags = '-DTWO=2', libraries = ['lib'] }\n\
        python = { debug-flags = '-O', libraries = ['lib'] }\n\
        java.libraries = ['lib']\njavascript.libraries = ['lib']\nrust.flags = '--cfg mine'";
    let folder = Folder::with_sum(rows);
    let c = "#include <v.h>\nint main(void) {\n#ifdef TWO\nprintf(\"%d\", ONE + TWO);\n#endif\n}";
    let java = "class A { public static void main(String[] a) { System.out.print(V.N); } }";
    let rust = "#[cfg(mine)] fn main() { print!(\"3\") }";
    for (name, code) in [
        ("a.c", c),
        ("lib/v.h", "#include <stdio.h>"),
        ("a.py", "import v; assert False; print(v.N)"),
        ("lib/v.py", "N = 3"),
        ("A.java", java),
        ("lib/V.java", "class V { static int N = 3; }"),
        ("a.js", "console.log(require('v'))"),
        ("lib/v.js", "module.exports = 3"),
        ("a.rs", rust),
        ("p/src/main.rs", rust),
        ("p/Cargo.toml", PACKAGE),
    ] {
        folder.write(name, code);
    }
    let all = "--case 1 --time-limit 20s --solution a.c --solution a.py";
    let others = "--solution A.java --solution a.js --solution a.rs --solution p/src/main.rs";
    assert_eq!(folder.verdicts(&format!("{all} {others}")), "WA; RE; AC; AC; AC; AC");
    assert_eq!(folder.verdicts(&format!("{all} --debug")), "AC; AC");
    folder.write("judge.toml", "[problems.sum]\n[languages.c]\nlibraries = ['lob']");
    folder.harness("--solution a.c").expect(2, &["judge.toml:3", "there is no folder lob"]);
}

#[test]
fn a_rust_file_in_no_package_gets_the_crates_that_it_names() {
    let folder = Folder::new();
    let rows = "libraries = ['mine']\ncrates.listed = 'listed = { path = \"{here}listed\" }'";
    let rows = rows.replace("{here}", folder.path("").to_str().unwrap());
    folder.write("judge.toml", format!("[languages.rust]\n{rows}")).case("tests/1", "", "7");
    folder.write("mine/Cargo.toml", "[package]\nname = 'my-rs'\n[lib]\nname = 'mine'\n[workspace]");
    folder.write(
        "listed/Cargo.toml",
        "[package]\nname = 'listed'\n[dependencies]\ndeep.path = '../deep'",
    );
    folder.write("listed/src/lib.rs", "extern crate deep; pub use deep::four;");
    folder.write("deep/Cargo.toml", "[package]\nname = 'deep'");
    folder.write("deep/src/lib.rs", "#[macro_export] macro_rules! four { () => { 4 } }");
    folder.write("a.rs", "use listed::four; fn main() { println!(\"{}\", four!() + mine::N); }");
    for (number, verdict) in [(3, "AC"), (4, "WA")] {
        folder.write("mine/src/lib.rs", format!("pub const N: u32 = {number};"));
        assert_eq!(folder.verdicts("a.rs"), verdict);
    }
    assert_eq!(folder.write("b.rs", "use unlisted::x; fn main() {}").verdicts("b.rs"), "CE");
    std::fs::remove_file(folder.path("mine/Cargo.toml")).unwrap();
    folder.harness("a.rs").expect(2, &["must be a cargo package"]);
}

#[test]
#[ignore = "needs crates.io"]
fn proconio_needs_no_set_up() {
    let folder = Folder::new();
    let code = "#[proconio::fastout] fn main() { proconio::input!(a: u8, b: u8); println!(\"{}\", a + b); }";
    assert_eq!(folder.write("a.rs", code).case("a", "1 2", "3").verdicts("a.rs"), "AC");
}
