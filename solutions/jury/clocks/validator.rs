//! Accepts nine clocks, all hours or all quarter turns.

fn main() -> std::process::ExitCode {
    jury::testlib::validate(jury::clocks::Grid::parse)
}
