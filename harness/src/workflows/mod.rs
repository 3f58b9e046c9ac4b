//! What the commands do. Each is a small client of the judge.

pub mod add;
pub mod bench;
pub mod import;
pub mod listen;
pub mod scaffold;
pub mod stress;
pub mod verify;
pub mod watch;
