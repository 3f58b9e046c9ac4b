//! The two problems that come with the harness, judged in a copy.

use std::path::Path;

use crate::folder::{Folder, Output};

/// One test, since building the solutions takes longer than all that is done with them.
#[test]
fn the_repository_passes_and_notices_altered_answers_and_wrong_solutions() {
    let folder = Folder::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let parts = ["judge.toml", "cases", "solutions", "Cargo.toml"].map(|part| root.join(part));
    Output::of(folder.tool("cp").arg("-r").args(parts).arg("."), "").expect(0, &[]);
    folder.write("Cargo.toml", folder.read("Cargo.toml").replace("\"harness\", ", ""));
    folder.harness("run ioi1994-clocks abc336f").expect(0, &["2 problems", "all accepted"]);

    let stress =
        "stress ioi1994-clocks --seed 1 --for 60s --solution solutions/wrong/clocks_not_fewest.rs";
    folder.harness(stress).expect(1, &["WA", "optimal is"]);

    folder.write("cases/abc336f/sample-1.out", "3\n");
    for command in ["run", "verify"] {
        folder
            .harness(&format!("{command} abc336f --case sample-1"))
            .expect(1, &["expected \"3\", found \"2\""]);
    }
    // Four more turns of any move change nothing, so this still solves the grid.
    folder.write("cases/ioi1994-clocks/sample-hours.out", "1 1 1 1 4 5 8 9\n");
    let phrases = [
        "WA    sample-hours",
        "the recorded answer is the wrong one: solves it in 8, optimal is 4",
    ];
    folder.harness("verify ioi1994-clocks --case sample-hours").expect(2, &phrases);
}
