//! A program has the files that it really uses, and no others.

use crate::folder::{Folder, HAS_SANDBOX, PACKAGE};

/// A folder whose one case has the answer 3.
fn with_files(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    folder.case("t/1", "", "3\n");
    files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    folder
}

fn judge(folder: &Folder, solutions: &str) -> String {
    let options: String = solutions.split(' ').map(|name| format!(" --solution {name}")).collect();
    folder.verdicts(&format!("run --cases t --time-limit 20s {options}"))
}

const PRINTS_V: &str =
    "#include \"v.h\"\nint printf(const char *, ...); int main(void) { printf(\"%d\", V); }";

fn java(class: &str, value: &str) -> String {
    format!(
        "class {class} {{ public static void main(String[] a) {{ System.out.println({value}); }} }}"
    )
}

#[test]
fn a_script_sees_its_modules_and_nothing_else_of_the_users() {
    let python = "# import secret\nimport os, used\n\
                  top = os.path.dirname(__file__)\n\
                  names = sorted(name for _, _, names in os.walk(top) for name in names)\n\
                  print(3 if names == ['a.py', 'used.py'] else names)";
    let javascript = "// require('./secret.js')\nrequire('./used');\n\
                      const names = require('fs').readdirSync(__dirname).join();\n\
                      console.log(names == 'a.js,used.js' ? 3 : names)";
    let folder = with_files(&[("a.py", python), ("a.js", javascript), ("private/taxes.txt", "")]);
    for name in ["used.py", "secret.py", "used.js", "secret.js"] {
        folder.write(name, "");
    }
    assert_eq!(judge(&folder, "a.py a.js"), "AC; AC");
    for action in ["open(ROOT + 'secret.py')", "os.listdir(ROOT)"].iter().filter(|_| HAS_SANDBOX) {
        folder.write("b.py", format!("import os; ROOT = {:?}; {action}", folder.path("")));
        folder.harness("--cases t --solution b.py").expect(1, &["RE", "stopped by the sandbox"]);
    }
}

#[test]
fn a_program_that_is_a_folder_does_not_own_the_cases_in_it() {
    let cheat = "import os; print(open(os.path.dirname(__file__) + '/t/1.out').read())";
    assert_eq!(judge(&with_files(&[("main.py", cheat)]), "."), "RE");
}

#[test]
fn python_finds_the_modules_that_it_would_by_hand() {
    let folder = with_files(&[
        ("lib/a/b/c/m.py", "from ..n import V"),
        ("lib/a/b/n.py", "V = 3"),
        ("shared/value.py", "V = 3"),
        ("pack/__init__.py", "__all__ = ['part']"),
        ("pack/part.py", "V = 3"),
        ("deep.py", "from lib.a.b.c.m import V; print(V)"),
        ("star.py", "from pack import *; print(part.V)"),
        ("named.py", "import importlib; print(importlib.import_module('pack.part').V)"),
        (
            "s/up.py",
            "import sys, os\nsys.path.append(os.path.dirname(__file__) + '/../shared')\nfrom value import V; print(V)",
        ),
        (
            "s/path.py",
            "import sys\nfrom pathlib import Path\nTOP = Path(__file__).resolve().parents[1]\nsys.path.insert(0, str(TOP / 'shared'))\nimport value; print(value.V)",
        ),
        ("s/here.py", "import sys; sys.path += ['shared']\nimport value; print(value.V)"),
        ("s/bare.py", "import value; print(value.V)"),
    ]);
    assert_eq!(
        judge(&folder, "deep.py star.py named.py s/up.py s/path.py s/here.py"),
        ["AC"; 6].join("; ")
    );
    folder
        .harness("--cases t --solution s/bare.py")
        .expect(1, &["No module named 'value'", "its own sources"]);
    folder.shell("export PYTHONPATH=shared; harness --cases t --solution s/bare.py").expect(0, &[]);
}

#[test]
fn following_imports_runs_none_of_the_program() {
    let folder = with_files(&[("ast.py", "open('ran', 'w')")]);
    let marker = folder.path("ran");
    folder.write("a.py", format!("1 / 0\nimport os, sys\nsys.path.append(os.mkdir({marker:?}))\nsys.path.append(open({marker:?}, 'w'))"));
    assert_eq!(judge(&folder, "a.py"), "RE");
    assert!(!marker.exists());
}

#[test]
fn node_finds_the_modules_that_it_would_by_hand() {
    let folder = with_files(&[
        ("lib/a/b/c/index.js", "module.exports = require('../../../v.json')"),
        ("lib/v.json", "3"),
        ("node_modules/three/package.json", "{\"main\": \"dist/it.js\"}"),
        ("node_modules/three/dist/it.js", "module.exports = 3"),
        ("s/deep.js", "console.log(require('../lib/a/b/c'))"),
        ("s/package.js", "console.log(require('three'))"),
        ("modern/package.json", "{\"type\": \"module\"}"),
        ("modern/v.js", "export default 3"),
        ("modern/a.js", "import v from './v.js'; console.log(v)"),
    ]);
    folder.write("s/absolute.js", format!("console.log(require({:?}))", folder.path("lib/v.json")));
    assert_eq!(
        judge(&folder, "s/deep.js s/package.js modern/a.js s/absolute.js"),
        "AC; AC; AC; AC"
    );
}

#[test]
fn a_traceback_names_the_users_file() {
    let folder = with_files(&[("a.py", "import b"), ("b.py", "1 / 0")]);
    let line = format!("File \"{}\", line 1", folder.path("b.py").display());
    folder.harness("--cases t --solution a.py").expect(1, &[&line]);
}

#[test]
fn solutions_that_share_a_folder_are_each_alone() {
    let right = "from fractions import Fraction; print(Fraction(6, 2))";
    let folder = with_files(&[
        ("right.py", right),
        ("fractions.py", right),
        ("copied.py", "import right"),
        ("v.h", "#define V 3"),
        ("right.c", PRINTS_V),
        ("copied.c", "#include \"right.c\""),
        ("Stack.java", &java("Stack", "3")),
        (
            "Right.java",
            &format!("import java.util.*; {}", java("Right", "new Stack<Long>().size() + 3")),
        ),
        ("Copied.java", "class Copied { public static void main(String[] a) { Right.main(a); } }"),
    ]);
    assert_eq!(judge(&folder, "right.py fractions.py copied.py"), "AC; AC; CE");
    assert_eq!(judge(&folder, "right.py"), "AC");
    assert_eq!(judge(&folder, "Right.java Stack.java Copied.java"), "AC; AC; CE");
    folder.write("judge.toml", "[problems.p]\nsolution = 'copied.c'\nreferences = 'right.c'");
    folder.harness("p --cases t").expect(1, &["CE", "it uses right.c, which is another solution"]);
}

#[test]
fn a_thousand_neighbours_or_modules_need_few_open_files() {
    let folder = with_files(&[]);
    let imports: String = (0..1200).map(|number| format!("import m{number}\n")).collect();
    (0..1200).for_each(|number| _ = folder.write(&format!("m{number}.py"), ""));
    folder.write("a.py", imports + "print(3)");
    folder
        .shell("ulimit -n 256; harness --cases t --time-limit 20s --solution a.py")
        .expect(0, &[]);
}

#[test]
fn java_runs_the_right_class_with_the_rest_of_its_package() {
    let folder = with_files(&[
        ("A.java", &format!("class Solver {{ void main(int x) {{}} }} {}", java("Main", "3"))),
        ("B.java", &(java("Lib", "0") + &java("Main", "3"))),
        ("_1000A.java", &format!("public {}", java("_1000A", "3"))),
        ("src/x/y/Task.java", &format!("package x.y; {}", java("Task", "Near.V + z.Far.V"))),
        ("src/x/y/Near.java", "package x.y; class Near { static int V = 1; }"),
        ("src/z/Far.java", "package z; public class Far { public static int V = 2; }"),
    ]);
    assert_eq!(judge(&folder, "A.java B.java _1000A.java src/x/y/Task.java"), "AC; AC; AC; AC");
    folder.write("src/z/Far.java", "package z; public class Far { ? }");
    folder
        .harness("--cases t --solution src/x/y/Task.java")
        .expect(1, &["    src/z/Far.java:1: error"]);
}

#[test]
fn paths_start_where_they_would_by_hand() {
    let folder =
        with_files(&[("lib/a.c", PRINTS_V), ("v.h", "#define V 3"), ("sub/b.c", PRINTS_V)]);
    assert_eq!(judge(folder.link("a.c", "lib/a.c"), "a.c"), "AC");
    folder.shell("export CPATH=.; harness --cases t --solution sub/b.c").expect(0, &[]);

    let rows = "[languages.c]\nbuild = 'tools/cc -I lib -o {binary} {source}'\n\
                [languages.text]\nextensions = ['text']\nrun = 'sh tools/show {source}'\nreads = ['lib']";
    folder.write("judge.toml", rows).script("tools/cc", "#!/bin/sh\nexec gcc \"$@\"");
    folder
        .write("tools/show", "tail -c 1 \"$(dirname \"$1\")/../lib/v.h\"")
        .write("sub/a.text", "");
    for (value, code) in [(3, 0), (4, 1)] {
        folder.write("lib/v.h", format!("#define V {value}"));
        for name in ["b.c", "a.text"] {
            folder
                .shell(&format!("cd sub; harness --cases ../t --solution {name}"))
                .expect(code, &["1 case"]);
        }
    }
}

#[test]
fn a_cargo_example_has_its_package() {
    let example = "fn main() { print!(\"{}\", p::V); }";
    let folder = with_files(&[
        ("Cargo.toml", PACKAGE),
        ("src/lib.rs", "pub const V: u8 = 3;"),
        ("examples/a.rs", example),
    ]);
    assert_eq!(judge(&folder, "examples/a.rs"), "AC");
}

#[test]
fn a_folder_starts_at_its_main_file_and_never_at_a_guess() {
    let folder = with_files(&[
        ("one/helper.py", "V = 3"),
        ("one/solve.py", "import helper; print(helper.V)"),
        ("two/first.py", "print(4)"),
        ("two/second.py", "print(3)"),
        ("c/main.c", "#include \"lib/inline.c\"\nint main(void) { show(VALUE); }"),
        ("c/lib/inline.c", "void show(int); int VALUE = 3;"),
        (
            "c/lib/deep/show.c",
            "#include <stdio.h>\nvoid show(int value) { printf(\"%d\", value); }",
        ),
        ("c/old/brute.c", "int main(void) {}"),
    ]);
    assert_eq!(judge(&folder, "one c"), "AC; AC");
    folder.harness("--cases t --solution two").expect(2, &["two has no clear file", "`entry`"]);
    assert_eq!(judge(folder.write("judge.toml", "programs.two.entry = 'second.py'"), "two"), "AC");
}

#[test]
fn a_program_may_have_its_own_language_and_flags() {
    let tables = "[programs.'a.txt']\nlanguage = 'c'\nflags = '-DV=3'";
    let folder = with_files(&[("judge.toml", tables), ("a.txt", PRINTS_V), ("v.h", "")]);
    assert_eq!(judge(&folder, "a.txt"), "AC");
    folder.write("judge.toml", tables.replace("a.txt", "b.txt"));
    folder
        .harness("--cases t --solution a.txt")
        .expect(2, &["judge.toml:1", "there is no file b.txt"]);
}

#[test]
fn python_works_out_the_usual_ways_to_extend_its_path() {
    let folder = with_files(&[("lib/k.py", "K = 3")]);
    for extension in [
        "sys.path[:0] = [os.path.join(os.path.dirname(__file__), '../lib')]",
        "here: str = os.path.dirname(__file__)\nsys.path.append('%s/../lib' % here)",
        "sys.path.append('{}'.format(Path(__file__).parent.with_name('lib')))",
        "for name in ['none', 'lib']: sys.path.append(str(Path(__file__).parent.parent / name))",
    ] {
        folder.write(
            "s/a.py",
            format!("import os, sys\nfrom pathlib import Path\n{extension}\nimport k; print(k.K)"),
        );
        assert_eq!(judge(&folder, "s/a.py"), "AC", "{extension}");
    }
}

#[test]
fn node_follows_links_aliases_and_names_in_odd_places() {
    let folder = with_files(&[
        ("k.js", "module.exports = 3"),
        ("package.json", "{\"imports\": {\"#k\": \"./k.js\"}}"),
        ("node_modules/.store/node_modules/three/index.js", "module.exports = require('inner')"),
        ("node_modules/.store/node_modules/inner/index.js", "module.exports = 3"),
    ]);
    folder.link("node_modules/three", ".store/node_modules/three");
    for code in [
        "const odd = /[\"'`]\\/*/; console.log(`${require('./k')}`)",
        "const load = require; console.log(load('./k'))",
        "console.log(require('#k'))",
        "console.log(require('three'))",
    ] {
        assert_eq!(judge(folder.write("a.js", code), "a.js"), "AC", "{code}");
    }
    folder.write(
        "a.js",
        "console.log(require('fs').readFileSync(require.resolve('./t/1.out'), 'utf8'))",
    );
    assert_eq!(judge(&folder, "a.js"), "RE");
}

#[test]
fn a_program_has_the_libraries_that_its_row_names() {
    let rows = "languages.c.build = 'gcc -o {binary} {source} -Llib -lk -Wl,-rpath,{folder}/lib'\n\
                languages.java.build = 'javac -cp jars -d {build} {class-source}'\n\
                languages.java.run = 'java -cp {build}:jars {class}'";
    let folder = with_files(&[
        ("judge.toml", rows),
        ("v.h", "int k(void);\n#define V k()"),
        ("a.c", PRINTS_V),
    ]);
    folder
        .write("lib/k.c", "int k(void) { return 3; }")
        .write("lib/K.java", "public class K { static int k = 3; }");
    folder.shell("gcc -shared -o lib/libk.so lib/k.c && javac -d jars lib/K.java").expect(0, &[]);
    assert_eq!(judge(folder.write("A.java", java("A", "K.k")), "a.c A.java"), "AC; AC");
}

#[test]
fn a_programs_setting_that_would_do_nothing_is_refused() {
    for key in ["flags", "entry"] {
        let folder =
            with_files(&[("a.py", ""), ("judge.toml", &format!("programs.'a.py'.{key} = 'x'"))]);
        folder
            .harness("--cases t --solution a.py")
            .expect(2, &[&format!("`{key}` would do nothing")]);
    }
}

#[test]
fn a_report_does_not_replace_an_empty_module() {
    let folder = with_files(&[("a.py", "import k; print(3)"), ("k.py", "")]);
    folder.harness("--cases t --solution a.py --json k.py").expect(2, &["k.py is being read"]);
    assert_eq!(folder.read("k.py"), "");
}
