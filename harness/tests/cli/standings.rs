//! `run --contestants`.

use crate::folder::{Folder, source_of};
use crate::scores::wrong_on;

/// Two problems with the same two cases. Only `part` has points.
fn class() -> Folder {
    let folder = Folder::with_sum("[problems.part]\npoints = 100\nletter = 'B'");
    folder.case("cases/part/1", "1 2\n", "3\n").case("cases/part/2", "5 5\n", "10\n");
    for (name, code) in [
        ("Åsa, 7B/SUM.c", source_of("sum.c")),
        ("Åsa, 7B/b.c", source_of("sum.c")),
        ("=1+1/sum.c", wrong_on(1)),
        ("=1+1/part.c", wrong_on(1)),
        ("007/sum.c", "broken".into()),
        ("007/part.c", "broken".into()),
        ("007/part (2).c", wrong_on(5)),
        ("copier/sum.c", "#include \"../../sum.c\"".into()),
        ("copier/part.docx", String::new()),
        ("idle/notes.txt", String::new()),
    ] {
        folder.write(&format!("class/{name}"), code);
    }
    folder
}

const STANDINGS: &str = "\u{feff}contestant,rank,sum,part,solved,total
\"Åsa, 7B\",1,AC,100,2,100
'007,2,CE,50,0,50
'=1+1,2,WA,50,0,50
copier,4,CE,CE,0,0
idle,4,,,0,0
";

#[test]
fn a_missing_or_broken_file_is_a_cell_and_names_stay_text() {
    let folder = class();
    let output = folder.harness("run --contestants class --csv out.csv");
    output.expect(
        0,
        &[
            "not judged: class/idle/notes.txt",
            "5 contestants ranked",
            "  Åsa, 7B        1   AC   100       2    100\n",
        ],
    );
    assert_eq!(folder.read("out.csv"), STANDINGS);
    folder
        .harness("run --contestants class --csv out.csv --all -v")
        .expect(0, &["WA 1/2", "class/007/sum.c:1:"]);

    for part in 1..=2 {
        folder
            .harness(&format!("run --contestants class --shard {part}/2 --json {part}.json"))
            .expect(0, &[]);
    }
    assert_eq!(folder.harness("report 1.json 2.json --csv -").stdout, STANDINGS);
    folder
        .write("marks.csv", "name,mark")
        .harness("report 1.json 2.json --csv marks.csv")
        .expect(2, &["so it is kept"]);
}

#[test]
fn for_one_problem_a_file_is_named_after_its_contestant_and_sees_no_neighbour() {
    let folder = Folder::with_sum("[problems.other]");
    folder
        .write("flat/ann.py", "print(sum(map(int, input().split())))")
        .write("flat/bob.py", "import ann");
    let output = folder.harness("run sum --contestants flat --csv -");
    assert_eq!(output.stdout, "\u{feff}contestant,rank,sum,solved\nann,1,AC,1\nbob,2,RE,0\n");
    folder.harness("run --contestants flat").expect(2, &["name one problem for WHO.EXT"]);
}
