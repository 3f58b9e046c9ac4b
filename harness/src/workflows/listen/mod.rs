//! Receives problems from the Competitive Companion browser extension.

mod address;
mod http;

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, anyhow};

use super::scaffold;
use crate::catalog::companion::{Batch, Payload, Sample};
use crate::catalog::{self, CaseStore};
use crate::compare::Comparison;
use crate::config::edit::{Addition, Editor};
use crate::config::{Config, Judging, ProblemTable};
use crate::exec::{Blob, Cancel};
use crate::text;

/// For each address. More connections wait their turn.
const READERS: usize = 8;
const MOST_SAMPLES: usize = 1000;
/// The extension sends no tolerance, and this is the usual one.
const GUESSED_RULE: &str = "float:1e-6";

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
                let batch = payload.batch.as_ref().filter(|batch| batch.size > 1);
                let place = batch.map(|Batch { id, size }| {
                    contest = (id.clone(), if contest.0 == *id { contest.1 + 1 } else { 1 });
                    (contest.1, *size)
                });
                save(root, &payload, place, language)
                    .map_err(|error| ("500 Internal Server Error", format!("{error:#}")))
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

fn addition(payload: &Payload, name: String) -> Addition {
    let (mut table, mut notes) = (payload.table(), Vec::new());
    if payload.is_interactive() {
        notes.push(
            "it is interactive, so its samples mean nothing until you set `interactor`".into(),
        );
    }
    notes.extend(payload.gaps());
    if payload.has_decimals() {
        table.compare = GUESSED_RULE.parse().ok();
        notes.push(format!(
            "its answers have decimals, so `compare = \"{GUESSED_RULE}\"` is a guess: see the statement"
        ));
    }
    if payload.tests.is_empty() {
        notes.push("it came with no samples".into());
    }
    Addition { name, table, notes, ..Addition::default() }
}

/// The name that it would like, and its contest and letter if it is of one.
fn placed(
    payload: &Payload,
    number: Option<usize>,
    config: &Config,
) -> (String, Option<(String, String)>) {
    let [url, group] =
        [&payload.url, &payload.group].map(|text| text.as_deref().unwrap_or_default());
    let contest = address::contest(url, group);
    let by_order = number.map(|number| match ('a'..='z').nth(number - 1) {
        Some(letter) => letter.to_string(),
        None => number.to_string(),
    });
    match address::letter_in(&payload.name).or(by_order).filter(|_| !group.is_empty()) {
        Some(letter) => {
            // One problem by itself does not start a folder.
            let has_folder =
                number.is_some() || config.root().join("solutions").join(&contest).is_dir();
            let name = if has_folder {
                format!("{contest}-{letter}")
            } else {
                scaffold::slug(&payload.name)
            };
            (name, Some((contest, letter)))
        }
        None => (scaffold::slug(&payload.name), None),
    }
}

fn save(
    root: &Path,
    payload: &Payload,
    place: Option<(usize, usize)>,
    language: Option<&str>,
) -> Result<Received> {
    let editor = Editor::open(root)?;
    let config = &editor.config;
    let (wanted, seat) = placed(payload, place.map(|(number, _)| number), config);
    let is_free =
        |name: &String| !config.has_problem(name) && !config.cases_root().join(name).exists();
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    let free_name =
        [wanted.clone()].into_iter().chain(numbered).find(is_free).expect("some name is free");
    let mut entry = addition(payload, free_name);
    (entry.table.contest, entry.table.letter) = seat.unzip();
    let mut notes = entry.notes.clone();
    let identity = |ProblemTable { url, title, .. }: &ProblemTable| {
        address::identity(url.as_deref().unwrap_or_default(), title.as_deref().unwrap_or_default())
    };
    let sent = identity(&entry.table);
    let known = config.find_problem(|table| table.title.is_some() && identity(table) == sent);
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
    Ok(Received { name, solution, new_samples, place, notes })
}
