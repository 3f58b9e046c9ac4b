//! `cargo bench -p harness` times the harness. Add `-- peers`, `-- edits`, or `-- waits` with a part
//! of a row's name, for less. docs/performance.md has the method and the current figures.

mod edits;
mod peers;
mod site;
mod waits;

fn main() {
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted = |table: &str| words.first().is_none_or(|word| word == table);
    if wanted("peers") {
        peers::compare();
    }
    if wanted("edits") {
        edits::measure();
    }
    if wanted("waits") {
        waits::measure(words.get(1).map_or("", String::as_str));
    }
}
