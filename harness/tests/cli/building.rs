//! Languages, and the cache of builds.

use crate::folder::{Folder, Output, verdicts_in};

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
            format!("[problems.sum]\n[languages.c]\nbuild = '{command} -o {{binary}} {{source}}'"),
        );
        judge(&folder, "a.c")
    };
    assert_eq!(use_compiler("gcc -DVALUE=3"), "AC WA");
    for (value, verdicts) in [(10, "WA AC"), (3, "AC WA")] {
        // Written by another process: a file that a thread of ours is writing cannot be run.
        let script = format!(
            "printf '#!/bin/sh\\necho >> log; exec gcc -DVALUE={value} \"$@\"' > my-cc; chmod +x my-cc"
        );
        Output::of(folder.tool("sh").args(["-c", &script]), "").expect(0, &[]);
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
