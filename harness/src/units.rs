//! Sizes and times as people write and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ByteSize(pub u64);

impl ByteSize {
    pub const fn kib(count: u64) -> Self {
        ByteSize(count.saturating_mul(1 << 10))
    }

    pub const fn mib(count: u64) -> Self {
        ByteSize(count.saturating_mul(1 << 20))
    }

    pub const fn gib(count: u64) -> Self {
        ByteSize(count.saturating_mul(1 << 30))
    }

    pub fn as_mib(self) -> f64 {
        self.0 as f64 / Self::mib(1).0 as f64
    }
}

impl FromStr for ByteSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let unit = match text[digits.len()..].to_ascii_lowercase().as_str() {
            "b" => Some(ByteSize(1)),
            // As on every judge, MB means MiB.
            "k" | "kb" | "kib" => Some(ByteSize::kib(1)),
            "m" | "mb" | "mib" => Some(ByteSize::mib(1)),
            "g" | "gb" | "gib" => Some(ByteSize::gib(1)),
            _ => None,
        };
        let (Ok(count), Some(unit)) = (digits.trim().parse::<f64>(), unit) else {
            return Err(format!("{text:?} is not a size: write KiB, MiB or GiB, as in \"256MiB\""));
        };
        let size = ByteSize((count * unit.0 as f64) as u64);
        if !(ByteSize(1)..=ByteSize::gib(1024)).contains(&size) {
            return Err(format!("{text:?} is out of range: write a size from 1B to 1024GiB"));
        }
        Ok(size)
    }
}

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self.0 {
            bytes @ ..1024 => format!("{bytes} B"),
            bytes @ ..0x10_0000 => format!("{} KiB", bytes / 1024),
            bytes if bytes % 0x10_0000 == 0 => format!("{} MiB", self.as_mib()),
            _ => format!("{:.1} MiB", self.as_mib()),
        })
    }
}

/// A length of time with its unit, such as `1.5s`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time(pub Duration);

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let duration = humantime::parse_duration(&text.to_lowercase()).map_err(|_| {
            format!("{text:?} is not a time: write s or ms, as in \"2s\" or \"500ms\"")
        })?;
        if !(Duration::from_millis(1)..=Duration::from_hours(24)).contains(&duration) {
            return Err(format!("{text:?} is out of range: write a time from 1ms to 24h"));
        }
        Ok(Time(duration))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.0.as_secs_f64();
        f.pad(&match self.0.as_micros() {
            ..10_000 => format!("{:.1} ms", seconds * 1000.0),
            10_000..1_000_000 => format!("{:.0} ms", seconds * 1000.0),
            micros if micros % 100_000 == 0 => format!("{seconds} s"),
            _ => format!("{seconds:.2} s"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_judges_mean_them() {
        for text in ["256MiB", "256 MB", "256m", "0.25GiB", "262144 KiB"] {
            assert_eq!(text.parse(), Ok(ByteSize::mib(256)), "{text}");
        }
        for text in ["", "256", "MiB", "-1MiB", "0MiB", "256 miles", "1e30GiB", "NaN MiB"] {
            assert!(text.parse::<ByteSize>().is_err(), "{text}");
        }
    }

    #[test]
    fn times_need_a_unit() {
        for text in ["1.5s", "1500ms", "1.5 S", "1s 500ms"] {
            assert_eq!(text.parse(), Ok(Time(Duration::from_millis(1500))), "{text}");
        }
        for text in ["", "2", "0s", "-1s", "2 parsecs", "400years"] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }
}
