//! The forms that values take in judge.toml.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::units::{ByteSize, Time};

/// A value that is written as a string, in the form that the command line takes too.
#[derive(Clone, Debug)]
pub struct Written<T> {
    pub value: T,
    text: String,
}

impl<T: FromStr<Err = String>> FromStr for Written<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Written { value: text.parse()?, text: text.into() })
    }
}

impl Written<Time> {
    pub fn seconds(seconds: f64) -> Result<Self> {
        format!("{seconds}s").parse().map_err(anyhow::Error::msg)
    }
}

impl Written<ByteSize> {
    pub fn size(size: ByteSize) -> Result<Self> {
        format!("{}MiB", size.as_mib()).parse().map_err(anyhow::Error::msg)
    }
}

impl<T> Serialize for Written<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}

impl<'de, T: FromStr<Err = String>> Deserialize<'de> for Written<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A bare number is parsed too, for the message that asks for its unit.
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map_err(de::Error::custom)
    }
}

/// A list of paths, of which a single one needs no brackets.
#[derive(Clone, Debug, Default)]
pub struct Paths(pub Vec<PathBuf>);

impl Serialize for Paths {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [] => serializer.serialize_none(),
            [only] => only.serialize(serializer),
            several => several.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Paths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMore;

        impl<'de> Visitor<'de> for OneOrMore {
            type Value = Paths;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a path or a list of paths")
            }

            fn visit_str<Error>(self, path: &str) -> Result<Paths, Error> {
                Ok(Paths(vec![path.into()]))
            }

            fn visit_seq<List: SeqAccess<'de>>(self, list: List) -> Result<Paths, List::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Paths)
            }
        }

        deserializer.deserialize_any(OneOrMore)
    }
}

/// The name of a file in the folder that a program starts in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FileName(String);

impl FileName {
    pub fn as_path(&self) -> &Path {
        self.0.as_ref()
    }
}

impl FromStr for FileName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        super::check_name(name).map(|()| FileName(name.into()))
    }
}

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}
