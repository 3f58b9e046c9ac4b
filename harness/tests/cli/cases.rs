//! Finding cases, however people have laid them out and saved them.

use crate::folder::{Folder, each};

fn names(folder: &Folder, arguments: &str) -> String {
    let result = folder.result(arguments);
    assert_eq!(result["runs"][0]["verdict"], "AC", "{result:#}");
    each(&result["runs"][0]["cases"], "name").join(" | ")
}

#[test]
fn cases_come_in_natural_order_with_folders_as_groups() {
    let folder = Folder::with_sum("");
    folder.case("cases/sum/10", "1\n", "1\n").case("cases/sum/big ones/例 1", "1\n", "1\n");
    folder.write("cases/sum/LOUD.IN", "1\n").write("cases/sum/LOUD.OUT", "1\n");
    for litter in
        [".1.in.swp", "1.in~", "#1.in#", ".DS_Store", "._1.in", "__MACOSX/1.out", "notes.txt"]
    {
        folder.write(&format!("cases/sum/{litter}"), "litter");
    }
    assert_eq!(names(&folder, ""), "1 | 2 | 10 | LOUD | big ones/例 1");
    assert_eq!(names(&folder, "--case '1*' --case 'big ones'"), "1 | 10 | big ones/例 1");
}

#[test]
fn other_tools_layouts_are_read_where_they_lie() {
    let folder = Folder::new();
    folder.program("sum.c");
    for (tool, input, answer, name) in [
        ("oj", "sample-1.in", "sample-1.out", "sample-1"),
        ("atcoder", "in/max.txt", "out/max.txt", "max"),
        ("old-atcoder", "in/max", "out/max", "max"),
        ("ioi", "input/input0.txt", "output/output0.txt", "0"),
        ("kattis", "secret/1.in", "secret/1.ans", "secret/1"),
        ("polygon", "01", "01.a", "01"),
    ] {
        folder.write(&format!("{tool}/{input}"), "1 2\n").write(&format!("{tool}/{answer}"), "3\n");
        assert_eq!(names(&folder, &format!("run --cases {tool} --solution sum.c")), name);
    }
}

#[test]
fn the_solution_receives_clean_text_however_it_was_saved() {
    let folder = Folder::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let clean = "b'1 2\\n\\n3\\n'";
    folder.write("show.py", "import sys; print(sys.stdin.buffer.read())");
    folder.case("cases/p/crlf", "1 2\r\n\r\n3\r\n", format!("{clean}\r\n\r\n\r\n"));
    folder.case("cases/p/marked", "\u{feff}1 2\n\n3", format!("\u{feff}{clean}"));
    folder.case(
        "cases/p/powershell",
        utf16("\u{feff}1 2\r\n\r\n3\r\n"),
        utf16(&format!("\u{feff}{clean}\r\n")),
    );
    folder.case("cases/p/trailing-blank-lines", "1\n\n\n", "b'1\\n\\n\\n'\n");
    let settings = "\u{feff}[problems.p]\r\nsolution = 'show.py'\r\ncompare = 'lines'";
    folder.write("judge.toml", utf16(settings));
    assert_eq!(folder.verdicts(""), "AC AC AC AC");
    folder.write("judge.toml", format!("{settings}\r\nraw-files = true"));
    assert_eq!(folder.verdicts(""), "WA WA WA AC");
}

#[test]
#[cfg(unix)]
fn a_clean_file_is_not_copied() {
    let folder = Folder::new();
    folder.write("inode.py", "import os; print(os.fstat(0).st_ino)").write("cases/1.in", "1\n");
    folder.write("cases/1.out", folder.inode("cases/1.in").to_string());
    assert_eq!(folder.verdicts("run --cases cases --solution inode.py"), "AC");
}

#[test]
fn an_input_with_no_answer_is_judged_against_the_reference_or_left_unchecked() {
    let folder = Folder::with_sum("");
    folder.write("cases/sum/3.in", "40 2\n").write("zero.py", "print(0)");
    assert_eq!(folder.result("")["runs"][0]["verdict"], "UNCHECKED");
    folder.harness("").expect(0, &["unchecked 3", "42", "1 unchecked"]);
    folder.harness("verify").expect(1, &["unchecked"]);

    folder.write("judge.toml", "[problems.sum]\nsolution = 'zero.py'\nreferences = ['sum.c']");
    folder.harness("--case 3").expect(1, &["expected \"42\", found \"0\""]);
    assert!(!folder.path("cases/sum/3.out").exists());
    folder.harness("verify --record").expect(1, &["recorded cases/sum/3.out"]);
    assert_eq!(folder.read("cases/sum/3.out"), "42\n");
}

#[test]
fn what_cannot_be_judged_is_an_error_that_says_why() {
    let folder = Folder::with_sum("");
    folder.harness("run smu").expect(2, &["unknown problem \"smu\""]);
    folder.harness("run smu.py").expect(2, &["there is no file smu.py"]);
    folder.harness("run cases/sum").expect(2, &["is a folder: put --solution or --cases"]);
    folder.harness("--case nine").expect(2, &["\"nine\" matches no case"]);
    folder
        .harness("run --cases nowhere --solution sum.c")
        .expect(2, &["nowhere", "no such folder"]);
    folder
        .write("empty/notes.txt", "")
        .harness("run --cases empty --solution sum.c")
        .expect(2, &["has no cases", "nothing to judge"]);
    folder
        .write("cases/sum/3.out", "1\n")
        .harness("")
        .expect(2, &["3.out is an answer with no input"]);
    folder
        .write("cases/summ/1.in", "1\n")
        .harness("")
        .expect(2, &["cases/summ", "did you mean sum?"]);
}

#[test]
fn whatever_looks_like_a_case_is_used_or_named() {
    let folder = Folder::with_sum("");
    let strays = ["3.expected", "output.txt", "1.txt", "O.9", "sample_input_1.txt", "big"];
    strays.iter().for_each(|name| _ = folder.write(&format!("cases/sum/{name}"), "1\n"));
    folder.write("cases/sum/3.in", "1\n").write("cases/sum/README.md", "").write("cases/4.in", "");
    for command in ["run", "bench --for 1ms"] {
        let output = folder.harness(command);
        assert!(
            !output
                .expect(0, &strays)
                .expect(0, &["not judged: cases/4.in"])
                .stdout
                .contains("README")
        );
    }
}

#[test]
#[cfg(unix)]
fn a_compiled_program_is_no_answer() {
    let folder = Folder::with_sum("references = 'sum.c'");
    folder.write("cases/sum/a.in", "2 2\n").shell("cd cases/sum && gcc ../../sum.c").expect(0, &[]);
    folder
        .harness("")
        .expect(0, &["3 cases judged: all accepted", "not read as a case: cases/sum/a.out"]);
    folder.harness("verify --record").expect(0, &["recorded cases/sum/a.ans"]);
    assert!(!folder.harness("").expect(0, &["3 cases"]).stdout.contains("a.out"));
}

#[test]
fn verify_names_the_inputs_that_it_validated_only_after_repairs() {
    let folder = Folder::with_sum("validator = 'valid.py'");
    folder.write("valid.py", "").case("cases/sum/crlf", "1\r\n", "1").case(
        "cases/sum/both",
        "\u{feff}1",
        "1",
    );
    let notes = [
        "CRLF or CR line ends: cases/sum/crlf.in\n",
        "a byte order mark and no last newline: cases/sum/both.in\n",
    ];
    folder.harness("verify").expect(0, &notes);
}

#[test]
fn layouts_with_less_plain_names_are_read_too() {
    let folder = Folder::with_sum("");
    for (layout, files, found) in [
        ("one", "input.txt output.txt", "input"),
        ("scratch", "input.txt expected.txt output.txt", "input"),
        ("themis", "Test01/SUM.INP Test01/SUM.OUT", "Test01/SUM"),
        ("usaco", "I.10 O.10", "10"),
        ("text", "small.txt small.ans", "small"),
    ] {
        for (file, text) in files.split(' ').zip(["1 2", "3", "4"]) {
            folder.write(&format!("{layout}/{file}"), text);
        }
        assert_eq!(names(&folder, &format!("sum --cases {layout}")), found);
        assert_eq!(folder.verdicts(&format!("sum --cases {layout}")), "AC");
    }
    for name in ["0000.txt", "large", "small.txt", "README.txt"] {
        folder.write(&format!("bare/{name}"), "1 2");
    }
    assert_eq!(folder.verdicts("sum --cases bare"), ["UNCHECKED"; 3].join(" "));
}
