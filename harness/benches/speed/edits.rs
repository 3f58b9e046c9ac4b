//! From a save to its verdict, beside the compiler alone.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

use crate::site::{self, Site, milliseconds, nine_numbers};

const CPP: &str = "#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<vector<pair<int, long long>>> edges(10);
    for (int at = 0; at < 9; at++) { long long length; cin >> length; edges[at].push_back({at + 1, length}); }
    vector<long long> best(10, 1e18);
    priority_queue<pair<long long, int>, vector<pair<long long, int>>, greater<>> waiting;
    for (waiting.push({best[0] = 0, 0}); !waiting.empty();) {
        auto [cost, at] = waiting.top();
        waiting.pop();
        for (auto [to, length] : edges[at]) if (cost + length < best[to]) waiting.push({best[to] = cost + length, to});
    }
    cout << best[9] << '\\n';
}";
const JAVA: &str = "public class Main { public static void main(String[] words) throws Exception {
    long sum = 0;
    for (String word : new java.io.BufferedReader(new java.io.InputStreamReader(System.in)).readLine().split(\" \")) sum += Long.parseLong(word);
    System.out.println(sum);
} }";

fn wait_for_shortcuts(site: &Site) {
    let folders = site.path("cache/harness/shortcuts").read_dir().into_iter().flatten().flatten();
    let started = Instant::now();
    for record in folders.map(|folder| folder.path().join("record")) {
        while !record.exists() {
            assert!(started.elapsed() < Duration::from_mins(3), "{record:?} was never made");
            thread::sleep(Duration::from_millis(100));
        }
    }
}

pub fn measure() {
    let (pragma, macros) =
        (format!("#pragma GCC optimize(\"O3\")\n{CPP}"), format!("#define _GLIBCXX_DEBUG\n{CPP}"));
    let sanitized = "g++ -O1 -g -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined";
    println!("| Source | Harness | Compiler | Ratio |\n|---|---|---|---|");
    for (name, file, code, options, compiler, cases) in [
        ("C++", "a.cpp", CPP, "", "g++ -O2", 3),
        ("C++, a pragma first", "a.cpp", &pragma, "", "g++ -O2", 3),
        ("C++, `_GLIBCXX_DEBUG` first", "a.cpp", &macros, "", "g++ -O2", 3),
        ("C++ with `--debug`", "a.cpp", CPP, " --debug", sanitized, 3),
        ("Java", "Main.java", JAVA, "", "javac", 1),
        ("Rust", "a.rs", include_str!("../programs/sum.rs"), "", "rustc -O", 3),
    ] {
        let (site, edits) = (Site::new(), Cell::new(0));
        site.cases("cases", cases, nine_numbers);
        let mut judge = || {
            site.write(file, format!("{code}\n// {}\n", edits.replace(edits.get() + 1)));
            let mut run =
                site.command(&format!("harness run --cases cases --solution {file}{options}"));
            site::time(run.env_remove("CI"), 0)
        };
        judge();
        wait_for_shortcuts(&site);
        let times = site::race(&mut [&mut judge, &mut || {
            site::time(&mut site.command(&format!("{compiler} {file}")), 0)
        }]);
        let ratio = times[0].div_duration_f64(times[1]);
        println!(
            "| {name} | {} | {} | {ratio:.2}× |",
            milliseconds(times[0]),
            milliseconds(times[1])
        );
    }
}
