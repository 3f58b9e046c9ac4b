use std::process::Command;

#[test]
fn each_solution_compiles_alone_in_both_editions() {
    let solutions = [
        "ioi1994_clocks",
        "ioi1994_clocks_bfs",
        "ioi1994_clocks_enumerate",
        "abc336f",
        "abc336f_bidirectional",
    ];
    for name in solutions {
        for edition in ["2021", "2024"] {
            let output = Command::new("rustc")
                .args(["-O", "--emit=metadata", "--edition", edition, "--deny=warnings"])
                .args(["--out-dir", env!("CARGO_TARGET_TMPDIR"), &format!("src/bin/{name}.rs")])
                .output()
                .unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{name} in {edition}: {errors}");
        }
    }
}
