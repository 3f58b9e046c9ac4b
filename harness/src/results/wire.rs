//! The forms that values take in saved JSON.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

fn to_number(time: &Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn from_number<Error: de::Error>(milliseconds: f64) -> Result<Duration, Error> {
    // Far above any limit, and low enough that no sum of times overflows.
    if !(0.0..1e10).contains(&milliseconds) {
        return Err(Error::custom(format!("{milliseconds} ms is not a time that was measured")));
    }
    Ok(Duration::from_micros((milliseconds * 1000.0).round() as u64))
}

pub mod milliseconds {
    use super::*;

    pub fn serialize<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(to_number(time))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
        from_number(f64::deserialize(from)?)
    }
}

pub mod each_in_milliseconds {
    use super::*;

    pub fn serialize<S: Serializer>(times: &[Duration], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(times.iter().map(to_number))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Duration>, D::Error> {
        Vec::deserialize(from)?.into_iter().map(from_number).collect()
    }
}

/// A `verdict`, with a `message` only if the program never ran.
pub mod conclusion {
    use super::*;
    use crate::results::Conclusion;
    use crate::verdict::{Ruling, Verdict};

    #[derive(Serialize, Deserialize)]
    struct Saved {
        verdict: Verdict,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    }

    pub fn serialize<S: Serializer>(conclusion: &Conclusion, to: S) -> Result<S::Ok, S::Error> {
        match conclusion.clone() {
            Conclusion::NeverRan(Ruling { verdict, message, .. }) => {
                Saved { verdict, message: Some(message) }
            }
            Conclusion::Judged(verdict) => Saved { verdict, message: None },
        }
        .serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Conclusion, D::Error> {
        let Saved { verdict, message } = Saved::deserialize(from)?;
        Ok(message.map_or(Conclusion::Judged(verdict), |message| {
            Conclusion::NeverRan(Ruling::new(verdict, message))
        }))
    }
}

pub mod kibibytes {
    use super::*;
    use crate::units::ByteSize;

    pub fn serialize<S: Serializer>(size: &ByteSize, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u64(size.0 / 1024)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<ByteSize, D::Error> {
        u64::deserialize(from).map(ByteSize::kib)
    }
}
