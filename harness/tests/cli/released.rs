//! What a released harness wrote must open, whole, in this one. tests/saved has it, untouched.

use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::folder::{Folder, verdicts_in};

fn version_1() -> Folder {
    let (folder, saved) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved/version-1"));
    for file in
        WalkDir::new(&saved).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        let name =
            file.path().strip_prefix(saved.join("workspace")).unwrap_or(file.file_name().as_ref());
        folder.write(name.to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

fn saved(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

#[test]
#[cfg(unix)]
fn a_workspace_gets_the_verdicts_that_it_got() {
    let folder = version_1();
    let (then, now) = (saved(&folder, "results/verify.json"), folder.result("verify"));
    assert_eq!(verdicts_in(&now), verdicts_in(&then));
    for field in [
        "problem",
        "title",
        "solution",
        "role",
        "verdict",
        "expected",
        "rerun",
        "time_limit_ms",
        "memory_limit_kib",
    ] {
        let values = |result: &Value| {
            Vec::from_iter(result["runs"].as_array().unwrap().iter().map(|run| run[field].clone()))
        };
        assert_eq!(values(&now), values(&then));
    }
    assert_eq!(crate::folder::each(&now["runs"][0]["cases"], "name"), ["secret/10", "secret/9"]);

    let before = folder.read("judge.toml");
    folder.harness("add thirds --seed 1 --size 5").expect(0, &["the references agree on"]);
    folder.harness("new more").expect(0, &["solutions/more.py"]);
    assert!(folder.read("judge.toml").starts_with(&before));
}

#[test]
fn saved_results_are_read_and_shown_as_they_were() {
    let folder = version_1();
    for name in ["repository-verify.json", "repository-bench.json", "results/verify.json"] {
        assert_eq!(folder.result(&format!("report {name}")), saved(&folder, name));
    }
    let output = folder.harness("report results/verify.json --junit again.xml");
    assert_eq!(output.expect(1, &[]).stdout, folder.read("results/verify.txt"));
    assert_eq!(folder.read("again.xml"), folder.read("results/verify.xml"));
    let merged = folder.verdicts("report results/shard-*.json");
    assert_eq!(merged, verdicts_in(&saved(&folder, "results/verify.json")));
}
