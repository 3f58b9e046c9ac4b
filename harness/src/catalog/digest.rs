//! Digests that are saved, and so stay the same on every machine and from release to release.

use xxhash_rust::xxh3::xxh3_64;

pub fn of_bytes(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

pub fn of(parts: serde_json::Value) -> String {
    of_bytes(parts.to_string().as_bytes())
}
