//! A cached build is used only when a fresh one would be the same.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::folder::{Folder, Output, PACKAGE};

/// What the program prints, or its verdict if that is not possible.
fn outcome(folder: &Folder, solution: &str, variables: &[(&str, &str)]) -> String {
    folder.write("t/1.in", "");
    let mut command =
        folder.command(&format!("--cases t --time-limit 20s --solution {solution} --json -"));
    let result = Output::of(command.envs(variables.iter().copied()), "").json();
    let run = &result["runs"][0];
    let printed = run["cases"][0]["evidence"]["output"].as_str();
    printed.or(run["verdict"].as_str()).unwrap().trim().into()
}

/// Judges twice, so that the second time is from the cache if anything is.
#[track_caller]
fn prints(folder: &Folder, solution: &str, expected: &str) {
    assert_eq!([(); 2].map(|()| outcome(folder, solution, &[])), [expected; 2]);
}

const PRINTS_V: &str =
    "#include \"v.h\"\nint printf(const char *, ...); int main(void) { printf(\"%d\", V); }";

#[test]
fn a_build_line_with_no_list_of_files_still_sees_a_header_change() {
    for compiler in ["gcc", "env gcc"] {
        let folder = Folder::new();
        folder.write(
            "judge.toml",
            format!("languages.c.build = '{compiler} -o {{binary}} {{source}}'"),
        );
        for value in ["1", "2"] {
            prints(
                folder.write("a.c", PRINTS_V).write("v.h", format!("#define V {value}")),
                "a.c",
                value,
            );
            prints(folder.write("v.h", "#define V 3"), "a.c", "3");
        }
    }
}

#[test]
fn an_unknown_compiler_is_run_every_time_unless_its_programs_stand_alone() {
    let folder = Folder::new();
    let row = "[languages.x]\nextensions = ['x']\nrun = 'cat {binary}'\n\
               build = \"sh -c 'echo >> log; cat part > $0' {binary}\"\n";
    folder.write("judge.toml", row).write("a.x", "");
    prints(folder.write("part", "1"), "a.x", "1");
    prints(folder.write("part", "2"), "a.x", "2");
    folder.write("judge.toml", format!("{row}self-contained = true"));
    prints(&folder, "a.x", "2");
    prints(folder.write("log", ""), "a.x", "2");
    assert_eq!(folder.read("log"), "");
}

#[test]
fn a_folder_and_its_main_file_are_different_programs() {
    let folder = Folder::new();
    let main = "#include \"../v.h\"\nint printf(const char *, ...); __attribute__((weak)) int z;\n\
                int main(void) { printf(\"%d\", V + z); }";
    folder.write("prog/main.c", main).write("prog/z.c", "int z = 10;").write("v.h", "#define V 1");
    prints(&folder, "prog/main.c", "1");
    prints(&folder, "prog", "11");
    prints(folder.write("v.h", "#define V 2"), "prog", "12");
}

#[test]
fn whatever_a_build_line_names_counts() {
    let folder = Folder::new();
    folder.write("judge.toml", "languages.c.build = 'gcc @flags -o {binary} {source} -Llib -lv'");
    folder.write(
        "a.c",
        "int v(void), printf(const char *, ...); int main(void) { printf(\"%d\", v() + F); }",
    );
    for (value, flag, sum) in [(1, 10, "11"), (2, 10, "12"), (2, 20, "22")] {
        if flag == 10 {
            folder.write("lib/v.c", format!("int v(void) {{ return {value}; }}"));
            folder.shell("cd lib && gcc -c v.c && ar rc libv.a v.o").expect(0, &[]);
        }
        if value == 1 || flag == 20 {
            folder.write("flags", format!("-DF={flag}"));
        }
        prints(&folder, "a.c", sum);
    }
}

#[test]
fn a_file_that_the_assembler_embeds_counts() {
    let folder = Folder::new();
    let code = r#"asm(".data\nk: .incbin \"k\"\n.byte 0\n.text"); extern char k[]; int puts(const char *); int main(void) { puts(k); }"#;
    prints(folder.write("a.c", code).write("k", "1"), "a.c", "1");
    prints(folder.write("k", "2"), "a.c", "2");
}

#[test]
fn odd_and_relative_paths_in_a_list_of_files_are_followed() {
    let folder = Folder::new();
    let (odd, main) = ("a $$ \\# b", "mod v; fn main() { print!(\"{}\", v::V); }");
    folder.write(&format!("{odd}/a.rs"), main).write(&format!("{odd}/a.c"), PRINTS_V);
    folder.write("p/Cargo.toml", PACKAGE).write("p/src/main.rs", main);
    folder.write("p/.cargo/config.toml", "build.dep-info-basedir = '.'");
    for value in ["1", "2"] {
        let module = format!("pub const V: u8 = {value};");
        folder.write(&format!("{odd}/v.rs"), &module).write("p/src/v.rs", module);
        folder.write(&format!("{odd}/v.h"), format!("#define V {value}"));
        for solution in [format!("'{odd}/a.rs'"), format!("'{odd}/a.c'"), "p/src/main.rs".into()] {
            prints(&folder, &solution, value);
        }
    }
}

#[test]
fn rust_builds_follow_their_variables_and_build_scripts() {
    let folder = Folder::new();
    let main = "fn main() { print!(\"{}\", env!(\"VALUE\")); }";
    folder.write("a.rs", main).write("p/Cargo.toml", PACKAGE).write("p/src/main.rs", main);
    folder.write("p/.cargo/config.toml", "build.build-dir = 'elsewhere'");
    for value in ["1", "1", "2"] {
        for solution in ["a.rs", "p/src/main.rs"] {
            assert_eq!(outcome(&folder, solution, &[("VALUE", value)]), value);
        }
    }
    let script = "fn main() { println!(\"cargo:rustc-env=VALUE={}\", std::fs::read_to_string(\"value\").unwrap()); }";
    prints(folder.write("p/build.rs", script).write("p/value", "3"), "p/src/main.rs", "3");
    prints(folder.write("p/value", "4"), "p/src/main.rs", "4");
}

/// A program of several files, for edits at random.
struct Project {
    main: (&'static str, &'static str),
    /// Each module: its text, in which `@` is a number, and the places that it may be in.
    modules: &'static [(&'static str, &'static [&'static str])],
}

const EDITS: u64 = 28;

impl Project {
    /// After each edit, what is judged with the cache is what is judged with an empty one.
    fn survives_edits(&self, folder: &Folder, seed: u64) {
        let mut draws =
            (0u64..).map(|count| xxh3_64_with_seed(&count.to_le_bytes(), seed) as usize);
        let mut pick = |count: usize| draws.next().unwrap() % count;
        let (main, mut log, mut outcomes) = (self.main.0, String::new(), HashSet::new());
        folder.write(main, self.main.1);
        // Made first, so that they are older than any build.
        let spare = |module: usize, step: u64| format!("spare/{module}-{step}");
        for (module, (text, places)) in self.modules.iter().enumerate() {
            folder.write(places[0], text.replace('@', "0"));
            (0..EDITS).for_each(|step| {
                _ = folder.write(&spare(module, step), text.replace('@', &format!("1{step}")))
            });
        }

        for step in 0..EDITS {
            let module = pick(self.modules.len());
            let (text, places) = self.modules[module];
            let (present, absent): (Vec<&str>, Vec<&str>) =
                places.iter().partition(|place| folder.path(place).exists());
            let edit = match ["change", "add", "delete", "rename", "relink", "shadow", "revert"]
                [step as usize % 7]
            {
                _ if present.is_empty() => "add",
                "add" | "shadow" if absent.is_empty() => "delete",
                edit => edit,
            };
            let place = match edit {
                "add" => absent[pick(absent.len())],
                "shadow" => absent[absent.len() - 1],
                _ => present[pick(present.len())],
            };
            let (path, spare) = (folder.path(place), spare(module, step));
            match edit {
                "delete" => fs::remove_file(path).unwrap(),
                "rename" => fs::rename(folder.path(&spare), path).unwrap(),
                "relink" => _ = folder.link(place, folder.path(&spare)),
                "revert" => {
                    let file =
                        fs::File::open(folder.write(place, text.replace('@', "0")).path(place));
                    file.unwrap()
                        .set_modified(SystemTime::now() - Duration::from_hours(1))
                        .unwrap();
                }
                _ => _ = folder.write(place, text.replace('@', &format!("2{step}"))),
            }

            let empty = folder.path(&format!("../empty-cache-{step}")).display().to_string();
            let search = ("CPATH", "first:second");
            let cached = outcome(folder, main, &[search]);
            log += &format!("{edit} {place}: {cached}\n");
            assert_eq!(
                cached,
                outcome(folder, main, &[search, ("XDG_CACHE_HOME", &empty)]),
                "seed {seed}:\n{log}"
            );
            outcomes.insert(cached);
        }
        assert!(outcomes.len() >= 6, "the edits changed too little:\n{log}");
    }
}

const HEADERS: &[(&str, &[&str])] = &[
    ("#include <b.h>\nenum { A = @ };", &["second/a.h", "first/a.h", "src/a.h"]),
    ("enum { B = @ };", &["second/b.h", "first/b.h"]),
];
const C: &str = "#include <stdio.h>\n#include \"a.h\"\nint main(void) { printf(\"%d %d\", A, B); }";

#[test]
fn random_edits_in_c() {
    Project { main: ("src/main.c", C), modules: HEADERS }.survives_edits(&Folder::new(), 1);
}

#[test]
fn random_edits_in_cpp() {
    Project { main: ("src/main.cpp", C), modules: HEADERS }.survives_edits(&Folder::new(), 2);
}

const RUST: Project = Project {
    main: ("src/main.rs", "mod a; fn main() { print!(\"{} {}\", a::A, a::b::B); }"),
    modules: &[
        ("pub mod b; pub const A: u32 = @;", &["src/a.rs", "src/a/mod.rs"]),
        ("pub const B: u32 = @;", &["src/a/b.rs", "src/a/b/mod.rs"]),
    ],
};

#[test]
fn random_edits_in_rust() {
    RUST.survives_edits(&Folder::new(), 3);
}

#[test]
fn random_edits_in_a_cargo_package() {
    RUST.survives_edits(Folder::new().write("Cargo.toml", PACKAGE), 3);
}

#[test]
fn random_edits_in_java() {
    let main = "import lib.*; class Main { public static void main(String[] a) { System.out.print(A.a + Math.abs(7)); } }";
    let modules: &[(_, &[_])] = &[
        (
            "package lib; public class A { public static String a = @ + \" \" + w.x.y.z.B.b; }",
            &["src/lib/A.java"],
        ),
        // Hides the class of the standard library.
        (
            "class Math { static int abs(int x) { return @; } }",
            &["unused/Math.java", "src/Math.java"],
        ),
        ("package w.x.y.z; public class B { public static int b = @; }", &["src/w/x/y/z/B.java"]),
    ];
    let folder = Folder::new();

    Project { main: ("src/Main.java", main), modules }.survives_edits(&folder, 4);
}

#[test]
fn random_edits_in_python() {
    let main = "import sys; sys.path.append('lib')\nimport a; print(a.A, a.b.B)";
    let modules: &[(_, &[_])] = &[
        ("import b; A = @", &["lib/a.py", "src/a.py", "src/a/__init__.py"]),
        ("B = @", &["lib/b.py", "lib/b/__init__.py", "src/b.py"]),
    ];
    Project { main: ("src/main.py", main), modules }.survives_edits(&Folder::new(), 5);
}
