//! Precompiled headers and class archives change nothing but the wait.

use crate::folder::{Folder, Output, eventually};

const OPENING: &str = "#define SIZE 3\n#include <bits/stdc++.h>\n#include <value.h>\n";

/// One whose compilers write each of their commands to `log`.
fn logging(tool: &str, settings: &str) -> Folder {
    let folder = Folder::new();
    let script = format!("#!/bin/sh\necho \"$@\" >> {:?}; exec {tool} \"$@\"", folder.path("log"));
    folder.script(&format!("bin/{tool}"), &script).write("judge.toml", settings);
    folder.case("t/1", "", "3\n");
    folder
}

/// Also waits for the shortcut that it starts on, if it does.
fn judge(folder: &Folder, solution: &str) -> Output {
    let run = format!("--cases t --time-limit 20s --solution {solution}");
    let output = Output::of(folder.write("log", "").command(&run).env_remove("CI"), "");
    let commands = folder.read("log");
    let all = walkdir::WalkDir::new(folder.path("../cache/harness/shortcuts"));
    for order in all.into_iter().flatten().filter(|file| file.file_name() == "order") {
        eventually("it is made", || order.path().with_file_name("record").exists());
    }
    eventually("its maker has gone", || folder.processes().is_empty());
    Output { stderr: commands, ..output }
}

#[test]
fn a_header_is_used_only_while_it_makes_the_same_program_and_messages() {
    let folder =
        logging("g++", "languages.cpp.build = 'bin/g++ -Ifirst -Ilib -o {binary} {source}'");
    let with = |body: &str| {
        judge(
            folder.write("a.cpp", format!("// {body}\n{OPENING}int main() {{ {body} }}")),
            "a.cpp",
        )
    };
    let is_quick = |output: &Output| {
        let builds = Vec::from_iter(output.stderr.lines().filter(|line| line.contains("/program")));
        builds.len() == 1 && builds[0].contains("opening-lines.h")
    };
    folder.write("first/other.h", "").write("lib/value.h", "#pragma once\nconst int value = SIZE;");
    let templates = "std::vector<std::mutex> all(1); all.resize(2);";
    let plain = with(templates);
    assert!(is_quick(with("std::cout << value;").expect(0, &[])));
    assert!(is_quick(with("oops;").expect(1, &["a.cpp:5:14: error"])));
    assert_eq!(with(templates).expect(1, &["In file included from"]).stdout, plain.stdout);

    for (place, value) in [("lib", "4"), ("first", "5")] {
        folder.write(
            &format!("{place}/value.h"),
            format!("#pragma once\nconst int value = {value};"),
        );
        assert!(!is_quick(with("std::cout << value;").expect(1, &[&format!("found \"{value}\"")])));
    }
    assert!(is_quick(with("std::cout << +value;").expect(1, &["found \"5\""])));
}

#[test]
fn opening_lines_that_differ_the_second_time_are_not_precompiled() {
    let folder = logging("g++", "languages.cpp.build = 'bin/g++ -o {binary} {source}'");
    let opening = "#ifdef SEEN\n#define AGAIN\n#endif\n#define SEEN\n#include <bits/stdc++.h>\n";
    for edit in ["", " "] {
        let code = format!("{opening}#ifndef AGAIN\nint main() {{ puts(\"3\"); }}{edit}\n#endif\n");
        assert!(
            !judge(folder.write("a.cpp", code), "a.cpp").expect(0, &[]).stderr.contains("-include")
        );
    }
}

#[test]
fn javac_builds_the_same_with_its_archive() {
    let folder = Folder::new();
    folder.case("t/1", "", "3\n");
    for (value, code) in [("3", 0), ("4", 1), ("oops", 1)] {
        let main = format!(
            "class A {{ public static void main(String[] a) {{ System.out.print({value}); }} }}"
        );
        judge(folder.write("A.java", main), "A.java").expect(code, &[value.trim_matches('3')]);
    }
    let mut all = walkdir::WalkDir::new(folder.path("../cache")).into_iter().flatten();
    assert!(all.any(|file| file.file_name() == "classes.jsa"));
}

#[test]
fn the_macros_of_a_pragma_are_as_they_are_without_a_header() {
    let folder = logging("g++", "languages.cpp.build = 'bin/g++ -o {binary} {source}'");
    let opening = "#pragma GCC optimize(\"Ofast\")\n#include <bits/stdc++.h>\n";
    let test = "#ifdef __FAST_MATH__\nint main() { puts(\"set\"); }\n#else\nint main() { puts(\"unset\"); }\n#endif\n";
    let found = |rest: &str| {
        let output =
            judge(folder.write("own.h", test).write("a.cpp", format!("{opening}{rest}")), "a.cpp");
        output.expect(1, &["set\""]).stdout.contains("unset")
    };
    let plain = found(test);
    assert_eq!([found(test), found("#include \"own.h\"\n")], [plain; 2]);
    let other = folder.write("a.cpp", format!("{opening}int main() {{ puts(\"3\"); }}"));
    assert!(judge(other, "a.cpp").expect(0, &[]).stderr.contains("opening-lines.h"));
}
