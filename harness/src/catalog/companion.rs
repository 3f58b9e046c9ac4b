//! A problem as the Competitive Companion browser extension sends it, and as cph keeps it.

use serde::Deserialize;

use crate::config::{FileName, ProblemTable, Written};
use crate::text;
use crate::units::ByteSize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    pub name: String,
    /// The judge and, after " - ", the contest.
    pub group: Option<String>,
    pub url: Option<String>,
    interactive: Option<bool>,
    /// In megabytes and milliseconds. The extension sends null where a page gives none.
    memory_limit: Option<f64>,
    time_limit: Option<f64>,
    pub tests: Vec<Sample>,
    input: Option<Stream>,
    output: Option<Stream>,
    pub batch: Option<Batch>,
    /// These two are cph's.
    pub src_path: Option<String>,
    pub custom_checker_path: Option<String>,
}

#[derive(Deserialize)]
pub struct Sample {
    pub input: String,
    pub output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
    pattern: Option<String>,
}

#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

impl Payload {
    pub fn is_interactive(&self) -> bool {
        self.interactive == Some(true)
    }

    pub fn has_decimals(&self) -> bool {
        let is_decimal =
            |word: &str| word.contains('.') && !word.ends_with('.') && word.parse::<f64>().is_ok();
        !self.is_interactive()
            && self.tests.iter().flat_map(|sample| sample.output.split_whitespace()).any(is_decimal)
    }

    /// What it states.
    pub fn table(&self) -> ProblemTable {
        let url = self.url.as_ref().filter(|url| !url.is_empty());
        let size = |megabytes: f64| ByteSize::mib(megabytes.ceil() as u64);
        ProblemTable {
            title: Some(text::shortened(self.name.trim(), 200)),
            url: url.map(|url| text::shortened(url, 2000)),
            time_limit: self
                .time_limit
                .and_then(|time| Written::seconds(time.floor() / 1000.0).ok()),
            memory_limit: self.memory_limit.and_then(|memory| Written::size(size(memory)).ok()),
            input_file: self.file_for(self.input.as_ref()),
            output_file: self.file_for(self.output.as_ref()),
            ..ProblemTable::default()
        }
    }

    /// Where [`Payload::table`] falls short of the real judge.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        for (stream, usual) in [(&self.input, "stdin"), (&self.output, "stdout")] {
            if let Some(stream) = stream.as_ref().filter(|stream| stream.r#type != usual)
                && self.file_for(Some(stream)).is_none()
            {
                let name = stream.file_name.as_ref().or(stream.pattern.as_ref());
                let file = text::shortened(name.map_or("", |name| name), 80);
                gaps.push(format!(
                    "its judge uses the file {file:?} in place of {usual}; here, use {usual}"
                ));
            }
        }
        let ProblemTable { time_limit, memory_limit, .. } = self.table();
        for (key, is_set) in
            [("time-limit", time_limit.is_some()), ("memory-limit", memory_limit.is_some())]
        {
            gaps.extend(
                (!is_set).then(|| format!("it came with no usable {key}, so it has the default")),
            );
        }
        gaps
    }

    fn file_for(&self, stream: Option<&Stream>) -> Option<FileName> {
        let stream = stream.filter(|stream| stream.r#type == "file" && !self.is_interactive())?;
        let [input, output] = [&self.input, &self.output]
            .map(|stream| stream.as_ref().map(|stream| &stream.file_name));
        stream.file_name.as_ref().filter(|_| input != output)?.parse().ok()
    }
}
