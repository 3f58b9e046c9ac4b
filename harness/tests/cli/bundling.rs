//! `bundle`. It builds and judges each result by itself, so exit code 0 shows that it is whole.

use crate::folder::Folder;

fn with_files(settings: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    folder
        .write("judge.toml", format!("defaults.time-limit = '20s'\n{settings}"))
        .case("tests/1", "", "7");
    files.iter().for_each(|(name, code)| _ = folder.write(name, code));
    folder
}

/// Also judges it where none of the user's files are.
#[track_caller]
fn bundled(folder: &Folder, file: &str) -> String {
    let code =
        folder.harness(&format!("bundle {file}")).expect(0, &["all accepted"]).stdout.clone();
    assert_eq!(with_files("", &[(file, &code)]).verdicts(file), "AC", "{code}");
    code
}

#[test]
fn headers_are_written_in_where_the_compiler_would_read_them() {
    let main = "#ifdef NEVER\n#include <once.h>\n#include \"debug.h\"\n#endif\n\
        #include <once.h> /* a comment\n#include \"twice.h\"\n*/\n\
        #include <once.h>\n  #  include <guarded.h>\n#include <cstdio>\n\
        const char* raw = R\"x(\n#include \"twice.h\"\n)x\"; const char* glob = \"/*\";\n\
        int main() { printf(\"%d\", 1'000 * 0 + once() + guarded() + (raw[1] == '#')\n\
        #include \"twice.h\"\n#include \"twice.h\"\n); }";
    let folder = with_files(
        "languages.cpp.libraries = ['lib']",
        &[
            ("a.cpp", main),
            ("debug.h", "secret"),
            ("twice.h", "+ 1 // no last newline"),
            (
                "lib/once.h",
                "\u{feff}#pragma once\r\n#include \"guarded.h\"\r\nint once() { return 2; }\r\n",
            ),
            (
                "lib/guarded.h",
                "// x\r#ifndef G\r#define G\r#include \"once.h\"\rint guarded() { return 2; }\r#endif\r",
            ),
        ],
    );
    let code = bundled(&folder, "a.cpp");
    assert!(!code.contains("secret") && code.matches("int guarded").count() == 2, "{code}");

    let asks = "#include <cstdio>\n#if __has_include(<once.h>) && !__has_include(\"no.h\")\n#include <once.h>\n#endif\n\
        int main() { printf(\"%d\", once() + 5); }";
    bundled(folder.write("c.cpp", asks), "c.cpp");

    folder.write("b.cpp", "#define NAME <once.h>\n#include NAME\nint main() {}");
    assert_eq!(
        folder.harness("bundle b.cpp").expect(1, &["does not compile by itself"]).stdout,
        ""
    );
}

#[test]
fn python_modules_keep_their_own_names() {
    let folder = with_files(
        "languages.python.libraries = ['lib']",
        &[
            (
                "a.py",
                "from __future__ import (\n annotations)\nimport near\nfrom algo.deep import two\nn = 0\nprint(near.n + two.n + len(near.s))",
            ),
            ("near.py", "n = 2\r\ns = \"\"\"\\\\\"'\"\"\"\nif __name__ == '__main__': print('no')"),
            ("lib/algo/__init__.py", "one = 1"),
            ("lib/algo/deep/two.py", "from .. import one\nn = one + 1"),
            ("lib/algo/unused.py", "secret = 1"),
        ],
    );
    assert!(!bundled(&folder, "a.py").contains("secret"));
}

#[test]
fn only_a_bundle_that_passes_is_handed_over_unasked() {
    let large = format!("print(8) # {}", "x".repeat(70_000));
    let folder = with_files("", &[("a.py", &large)]);
    let refused = folder.harness("bundle a.py");
    assert_eq!(
        refused.expect(1, &["WA", "--force", "only 64 KiB", "harness run a.py --case 1"]).stdout,
        ""
    );
    assert_eq!(folder.harness("bundle a.py --force").expect(1, &["WA"]).stdout, large);
    folder
        .write("lone/b.py", "print(1)")
        .harness("bundle lone/b.py")
        .expect(0, &["has no cases", "print(1)"]);
    folder.assert_nothing_is_left();
}

#[cfg(unix)]
mod on_unix {
    use super::*;
    use crate::folder::Output;

    const LIBRARY: &[(&str, &str)] = &[
        (
            "algo/Cargo.toml",
            "[package]\nname = 'algo'\nedition = '2021'\n[features]\ndefault = ['fast']\nfast = []\n[dependencies]\nbase.path = '../base'",
        ),
        (
            "algo/src/lib.rs",
            "//! Docs.\n#![warn(missing_docs)]\n#[macro_use] mod macros;\npub mod math;\n/// Unused.\npub mod unused;\nmod more;\n\
            pub use {math::{one, Number}, unused::secret};\npub mod prelude { pub use crate::{math::Twice, unused::*}; }",
        ),
        (
            "algo/src/macros.rs",
            "#[macro_export] macro_rules! uno { () => { $crate::math::one() } }\n\
            #[macro_export] macro_rules! dos { () => { $crate::uno!() + 1 } }",
        ),
        (
            "algo/src/math/mod.rs",
            "#[cfg(feature = \"fast\")] pub fn one() -> u8 { let gen = ::base::ONE; gen }\npub struct Number;\n\
            pub trait Twice { fn twice(self) -> u8; }\nimpl Twice for u8 { fn twice(self) -> u8 { self * dos!() } }\n\
            #[cfg(test)] mod tests { fn secret() {} }",
        ),
        (
            "algo/src/more.rs",
            "impl crate::Number { pub fn seven() -> u8 { include!(\"seven.txt\") } }",
        ),
        ("algo/src/seven.txt", "3 + 4"),
        ("algo/src/unused.rs", "pub fn secret() {}"),
        ("base/Cargo.toml", "[package]\nname = 'base'"),
        ("base/src/lib.rs", "pub const ONE: u8 = 1;"),
    ];

    #[test]
    fn rust_gets_the_modules_that_it_uses_and_macros_still_work() {
        let folder = with_files("languages.rust.libraries = ['algo']", LIBRARY);
        folder
            .write("helper.rs", "use algo::uno; pub fn one() -> u8 { uno!() }")
            .write("idle.rs", "fn secret() {}");
        let main = "mod helper;\n/// Idle.\nmod idle;\nuse algo::{dos, prelude::*};\n\
            fn main() { if let 1 = 1 && true {} println!(\"{}\", dos!() + helper::one() + 2u8.twice()); }";
        let code = bundled(folder.write("a.rs", main), "a.rs");
        assert!(!code.contains("secret") && !code.contains("seven"), "{code}");

        let main = "#[macro_use] extern crate algo;\nfn main() { println!(\"{}\", uno!() * algo::Number::seven()); }";
        assert!(!bundled(folder.write("b.rs", main), "b.rs").contains("secret"));
    }

    #[test]
    fn a_binary_of_a_package_gets_its_path_crates_and_its_own_library() {
        let folder = with_files("problems.p.solution = 'src/bin/p.rs'", LIBRARY);
        let package = "[package]\nname = 'mine'\nedition = '2021'\n[dependencies]\nalgo.path = 'algo'\n[workspace]";
        folder
            .write("Cargo.toml", package)
            .write("src/lib.rs", "pub fn six() -> u8 { 6 * algo::one() }");
        folder.write("src/bin/p.rs", "fn main() { println!(\"{}\", mine::six() + algo::uno!()); }");
        let output = folder.case("cases/p/1", "", "7").harness("bundle p");
        assert!(
            !output
                .expect(0, &["the bundle of src/bin/p.rs", "all accepted"])
                .stdout
                .contains("secret")
        );
    }

    #[test]
    fn another_language_is_passed_through_or_refused_and_can_be_copied() {
        let code = "console.log(7) // é";
        let folder = with_files("", &[("a.js", code), ("b.js", "require('./a.js')")]);
        assert_eq!(bundled(&folder, "a.js"), code);
        folder
            .harness("bundle b.js")
            .expect(2, &["also has a.js", "cannot be bundled in javascript"]);

        for tool in ["bin/wl-copy", "bin/pbcopy"] {
            folder.write(tool, "#!/bin/sh\ncat > clipboard\n").set_mode(tool, 0o755);
        }
        let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
        let output = Output::of(folder.command("bundle a.js --copy").env("PATH", path), "");
        assert_eq!([&output.expect(0, &["copied"]).stdout, &folder.read("clipboard")], ["", code]);
    }
}
