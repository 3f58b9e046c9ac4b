//! Receives problems from the Competitive Companion browser extension.

mod http;

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, anyhow};
use serde::Deserialize;

use super::scaffold;
use crate::catalog::{self, CaseStore};
use crate::compare::Comparison;
use crate::config::edit::{Addition, Editor};
use crate::config::{FileName, Judging, ProblemTable, Written};
use crate::exec::{Blob, Cancel};
use crate::text;
use crate::units::ByteSize;

/// For each address. More connections wait their turn.
const READERS: usize = 8;
const MOST_SAMPLES: usize = 1000;
/// The extension sends no tolerance, and this is the usual one.
const GUESSED_RULE: &str = "float:1e-6";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    name: String,
    url: Option<String>,
    interactive: Option<bool>,
    /// In megabytes and milliseconds. The extension sends null where a page gives none.
    memory_limit: Option<f64>,
    time_limit: Option<f64>,
    tests: Vec<Sample>,
    input: Option<Stream>,
    output: Option<Stream>,
    batch: Option<Batch>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
    pattern: Option<String>,
}

#[derive(Deserialize)]
struct Batch {
    id: String,
    size: usize,
}

pub struct Received {
    pub name: String,
    /// Absent if the problem was already there.
    pub solution: Option<PathBuf>,
    pub new_samples: usize,
    /// Which problem of a contest this is, and of how many.
    pub place: Option<(usize, usize)>,
    /// What the problem needs that the payload lacks.
    pub notes: Vec<String>,
}

pub struct Listener(Vec<TcpListener>);

impl Listener {
    pub fn bind(port: u16) -> Result<Listener> {
        http::bind(port).map(Listener)
    }

    pub fn port(&self) -> Result<u16> {
        Ok(self.0[0].local_addr()?.port())
    }

    /// Tells of each post, until it is interrupted or `tell` fails.
    pub fn serve(
        self,
        root: &Path,
        language: Option<&str>,
        mut tell: impl FnMut(Result<Received>) -> Result<()>,
    ) -> Result<()> {
        let (posts, inbox) = mpsc::sync_channel(0);
        for listener in self.0.iter().flat_map(|listener| [listener; READERS]) {
            let (listener, posts) = (listener.try_clone()?, posts.clone());
            let read = |stream: TcpStream| (read_payload(&stream), stream);
            thread::spawn(move || {
                listener.incoming().flatten().map(read).try_for_each(|post| posts.send(post).ok())
            });
        }

        let mut contest = (String::new(), 0);
        for (payload, stream) in inbox {
            // Holds Ctrl-C back until the problem is whole.
            let cancel = Cancel::new()?;
            let outcome = payload.and_then(|payload| {
                let saved = save(root, &payload, language);
                let mut received =
                    saved.map_err(|error| ("500 Internal Server Error", format!("{error:#}")))?;
                if let Some(Batch { id, size }) = payload.batch.filter(|batch| batch.size > 1) {
                    contest = (id.clone(), if contest.0 == id { contest.1 + 1 } else { 1 });
                    received.place = Some((contest.1, size));
                }
                Ok(received)
            });
            let status = outcome.as_ref().map_or_else(|bad| bad.0, |_| "200 OK");
            tell(outcome.map_err(|(_, reason)| anyhow!("refused a request: {reason}")))?;
            http::respond(&stream, status);
            cancel.check()?;
        }
        Ok(())
    }
}

fn read_payload(stream: &TcpStream) -> Result<Payload, http::BadRequest> {
    let payload: Payload = serde_json::from_reader(text::decoded(&http::read_post(stream)?[..]))
        .map_err(|error| {
            (http::BAD_REQUEST, format!("it is not a Competitive Companion problem: {error}"))
        })?;
    if payload.tests.len() > MOST_SAMPLES {
        return Err((http::BAD_REQUEST, format!("it has more than {MOST_SAMPLES} samples")));
    }
    Ok(payload)
}

impl Payload {
    fn file_for(&self, stream: Option<&Stream>) -> Option<FileName> {
        let stream =
            stream.filter(|stream| stream.r#type == "file" && self.interactive != Some(true))?;
        let [input, output] = [&self.input, &self.output]
            .map(|stream| stream.as_ref().map(|stream| &stream.file_name));
        stream.file_name.as_ref().filter(|_| input != output)?.parse().ok()
    }

    fn has_decimals(&self) -> bool {
        let is_decimal =
            |word: &str| word.contains('.') && !word.ends_with('.') && word.parse::<f64>().is_ok();
        self.interactive != Some(true)
            && self.tests.iter().flat_map(|sample| sample.output.split_whitespace()).any(is_decimal)
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.interactive == Some(true) {
            notes.push(
                "it is interactive, so its samples mean nothing until you set `interactor`".into(),
            );
        }
        for (stream, usual) in [(&self.input, "stdin"), (&self.output, "stdout")] {
            if let Some(stream) = stream.as_ref().filter(|stream| stream.r#type != usual)
                && self.file_for(Some(stream)).is_none()
            {
                let file = text::shortened(
                    stream.file_name.as_ref().or(stream.pattern.as_ref()).map_or("", |name| name),
                    80,
                );
                notes.push(format!(
                    "its judge uses the file {file:?} in place of {usual}; here, use {usual}"
                ));
            }
        }
        if self.has_decimals() {
            notes.push(format!("its answers have decimals, so `compare = \"{GUESSED_RULE}\"` is a guess: see the statement"));
        }
        if self.tests.is_empty() {
            notes.push("it came with no samples".into());
        }
        notes
    }

    fn addition(&self, name: String) -> Addition {
        let url = self.url.as_ref().filter(|url| !url.is_empty());
        let size = |megabytes: f64| ByteSize::mib(megabytes.ceil() as u64);
        let table = ProblemTable {
            title: Some(text::shortened(self.name.trim(), 200)),
            url: url.map(|url| text::shortened(url, 2000)),
            time_limit: self
                .time_limit
                .and_then(|time| Written::seconds(time.floor() / 1000.0).ok()),
            memory_limit: self.memory_limit.and_then(|memory| Written::size(size(memory)).ok()),
            compare: GUESSED_RULE.parse().ok().filter(|_| self.has_decimals()),
            input_file: self.file_for(self.input.as_ref()),
            output_file: self.file_for(self.output.as_ref()),
            ..ProblemTable::default()
        };
        let mut notes = self.notes();
        for (key, is_set) in [
            ("time-limit", table.time_limit.is_some()),
            ("memory-limit", table.memory_limit.is_some()),
        ] {
            notes.extend(
                (!is_set).then(|| format!("it came with no usable {key}, so it has the default")),
            );
        }
        Addition { name, table, notes, ..Addition::default() }
    }
}

fn save(root: &Path, payload: &Payload, language: Option<&str>) -> Result<Received> {
    let editor = Editor::open(root)?;
    let config = &editor.config;
    let slug = scaffold::slug(&payload.name);
    let is_free =
        |name: &String| !config.has_problem(name) && !config.cases_root().join(name).exists();
    let numbered = (2..).map(|number| format!("{slug}-{number}"));
    let free_name =
        [slug.clone()].into_iter().chain(numbered).find(is_free).expect("some name is free");
    let entry = payload.addition(free_name);
    let mut notes = entry.notes.clone();

    // One page may hold a whole contest.
    let known = config
        .find_problem(|table| table.url == entry.table.url && table.title == entry.table.title);
    let name = known.unwrap_or(&entry.name).to_owned();
    let problem = config.unchecked_problem(&name)?;
    if known.is_some() {
        notes.retain(|note| !note.contains(GUESSED_RULE));
        let files = [
            (&entry.table.input_file, &problem.settings.input_file),
            (&entry.table.output_file, &problem.settings.output_file),
        ];
        let lacks_files = files.iter().any(|(sent, set)| sent.is_some() && sent != set);
        let lacks_tolerance =
            payload.has_decimals() && problem.judging == Judging::Compare(Comparison::default());
        notes.extend(
            lacks_files.then(|| "it names other files than judge.toml does, which is kept".into()),
        );
        notes.extend(lacks_tolerance.then(|| {
            format!("its answers have decimals: it may need `compare = \"{GUESSED_RULE}\"`")
        }));
    }
    let solution =
        known.is_none().then(|| scaffold::start_problem(editor, entry, language)).transpose()?;

    let (mut store, mut new_samples) = (CaseStore::of(&problem)?, 0);
    for Sample { input, output } in &payload.tests {
        let [input, output] = [input, output]
            .map(|text| catalog::prepared(Blob::from_bytes(text.as_bytes())?, &problem));
        let (input, output) = (input?, output?);
        if solution.is_some() || store.twin_of(&input)?.is_none() {
            store.put(&store.next_name("sample"), &input, Some(&output))?;
            new_samples += 1;
        }
    }
    Ok(Received { name, solution, new_samples, place: None, notes })
}
