//! What the jury programs share: one model of each problem, and testlib's conventions.

pub mod clocks;
pub mod random;
pub mod rotation;
pub mod testlib;
