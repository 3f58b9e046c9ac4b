//! What the commands do. Each is a small client of the judge.

pub mod add;
pub mod bench;
pub mod bundle;
pub mod describe;
pub mod exec;
pub mod generate;
pub mod import;
pub mod listen;
mod request;
pub mod scaffold;
pub mod standings;
pub mod stress;
pub mod verify;
pub mod watch;

pub use self::request::Request;
