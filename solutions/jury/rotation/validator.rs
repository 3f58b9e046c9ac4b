//! Accepts `H W` and then a permutation of 1 to HW.

fn main() -> std::process::ExitCode {
    jury::testlib::validate(jury::rotation::Board::parse)
}
