//! The harness beside the floor and whichever other judges are on the PATH.

use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use crate::site::{self, JOBS, Site, milliseconds};

/// Lays out the cases in `cases/work` as the peer wants them, and gives the command that judges
/// with the exit code that it has when all is accepted.
type Peer = fn(&Site, &str) -> (Command, i32);

const PEERS: [(&str, &str, Peer); 3] = [
    ("cargo-compete", "cargo-compete", cargo_compete),
    ("online-judge-tools", "oj", online_judge_tools),
    ("BAPCtools", "bt", bapctools),
];

fn cargo_compete(site: &Site, program: &str) -> (Command, i32) {
    let settings = "test-suite = '{{ manifest_dir }}/testcases/{{ bin_alias }}.yml'\n[template]\n\
                    src = ''\n[test]\nprofile = 'release'";
    site.write("compete/compete.toml", settings);
    let manifest = "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n[workspace]\n\
                    [package.metadata.cargo-compete.bin]\na = { problem = 'https://atcoder.jp/contests/a/tasks/a' }";
    site.write("compete/Cargo.toml", manifest);
    site.write("compete/src/main.rs", std::fs::read(site.path(&format!("{program}.rs"))).unwrap());
    let suite = "type: Batch\ntimelimit: 10s\nmatch: SplitWhitespace\ncases: []\n\
                 extend:\n  - type: Text\n    path: ../../cases/work\n    in: /*.in\n    out: /*.out\n";
    site.write("compete/testcases/a.yml", suite);
    let mut command = site.command("cargo-compete compete test a");
    command.current_dir(site.path("compete"));
    (command, 0)
}

fn online_judge_tools(site: &Site, program: &str) -> (Command, i32) {
    // With this fresh, it does not go online to look for updates.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let seen = serde_json::json!({"time": now, "version": "0.0.0"});
    let cache = serde_json::json!({"online-judge-tools": seen, "online-judge-api-client": seen});
    site.write("cache/online-judge-tools/pypi.json", cache.to_string());
    let built = site.build_plain(program);
    let options = format!("-d cases/work -j {JOBS} --ignore-spaces-and-newlines");
    (site.command(&format!("oj test -c {built} {options}")), 0)
}

fn bapctools(site: &Site, program: &str) -> (Command, i32) {
    let metadata = "problem_format_version: 2025-09\nname: Work\n\
                    uuid: 00000000-0000-4000-8000-000000000000\n\
                    limits:\n  time_limit: 10\n  output: 64\n";
    site.write("work/problem.yaml", metadata);
    site.write(
        "work/submissions/accepted/main.rs",
        std::fs::read(site.path(&format!("{program}.rs"))).unwrap(),
    );
    std::fs::create_dir_all(site.path("work/data/secret")).unwrap();
    for file in site.path("cases/work").read_dir().unwrap().flatten() {
        let name = file.file_name().to_string_lossy().replace(".out", ".ans");
        std::fs::hard_link(file.path(), site.path(&format!("work/data/secret/{name}"))).unwrap();
    }
    let mut command = site
        .command(&format!("bt run --no-generate --no-test-case-sanity-checks --no-bar -j {JOBS}"));
    command.current_dir(site.path("work")).env("TMPDIR", site.path(""));
    // It exits with 1 after any warning, such as that PyPy is not installed.
    let output = command.stderr(Stdio::piped()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains(" AC "), "{output:?}");
    command.stderr(Stdio::null());
    (command, output.status.code().unwrap())
}

/// The times of the harness, the two floors and the peers, and the harness's heap.
fn workload(
    program: &str,
    count: usize,
    case: fn(usize) -> (String, String),
    peers: &[Peer],
) -> (Vec<Duration>, f64) {
    let site = Site::new();
    site.cases("cases/work", count, case);
    site.write("judge.toml", format!("[problems.work]\nsolution = '{program}.rs'"));
    let floors = [site.build_as_judged(program), site.build_plain(program)]
        .map(|built| site.floor(&built, "cases/work"));
    let harness = || site.command(&format!("harness --jobs {JOBS}"));
    let commands = [harness()]
        .into_iter()
        .chain(floors)
        .map(|command| (command, 0))
        .chain(peers.iter().map(|peer| peer(&site, program)));
    let mut rivals: Vec<_> =
        commands.map(|(mut command, code)| move || site::time(&mut command, code)).collect();
    let times = site::race(&mut rivals.iter_mut().map(|rival| rival as _).collect::<Vec<_>>());
    (times, site::peak_heap(&mut harness()))
}

pub fn compare() {
    let (present, absent): (Vec<_>, Vec<_>) =
        PEERS.iter().partition(|(_, tool, _)| which::which(tool).is_ok());
    let peers: Vec<Peer> = present.iter().map(|&&(_, _, peer)| peer).collect();
    let large = |seed| (site::column(seed, 1_000_000), site::column(seed, 1_000_000));
    let results = [
        workload("sum", 3, site::nine_numbers, &peers),
        workload("sum", 1000, site::nine_numbers, &peers),
        workload("echo", 10, large, &peers),
    ];
    let row = |label: &str, cell: &dyn Fn(&[Duration], f64) -> String| {
        println!(
            "| {label} | {} |",
            results.each_ref().map(|(times, heap)| cell(times, *heap)).join(" | ")
        );
    };
    let ratio = |slower: Duration, faster| format!("{:.2}×", slower.div_duration_f64(faster));

    println!("| | 3 tiny cases | 1,000 tiny cases | 10 outputs of 10 MB |\n|---|---|---|---|");
    let ours = ["harness, sandbox on", "floor, same binary", "floor, `rustc -O` build"];
    for (place, label) in ours.into_iter().chain(present.iter().map(|peer| peer.0)).enumerate() {
        row(label, &|times, _| milliseconds(times[place]));
    }
    if !present.is_empty() {
        row("fastest peer ÷ harness", &|times, _| {
            ratio(*times[ours.len()..].iter().min().unwrap(), times[0])
        });
    }
    row("harness ÷ floor, same binary", &|times, _| ratio(times[0], times[1]));
    row("harness ÷ floor, `rustc -O` build", &|times, _| ratio(times[0], times[2]));
    row("harness's heap", &|_, heap| format!("{heap:.1} MiB"));
    absent.iter().for_each(|(name, ..)| println!("{name} is not installed"));
    println!();
}
