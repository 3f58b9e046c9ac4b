//! Keeps the answers that a reference has given, so that it runs once however many need one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use xxhash_rust::xxh3::xxh3_128;

use crate::exec::{Blob, Scratch};

/// Whether the answer is in its file, or else why there is none.
type Slot = Arc<Mutex<Option<Result<(), String>>>>;

/// They are kept on disk, since there may be more than memory or open files allow.
#[derive(Default)]
pub struct AnswerMemo {
    folder: Mutex<Option<Scratch>>,
    slots: Mutex<HashMap<String, Slot>>,
}

impl AnswerMemo {
    /// Calls `solve` only the first time for this case and this input. Others wait meanwhile.
    pub fn answer(
        &self,
        case: usize,
        input: &Blob,
        solve: impl FnOnce() -> Result<Option<Blob>>,
    ) -> Result<Option<Blob>> {
        let name = format!("{case}-{:x}", xxh3_128(&input.contents()?));
        let path = match &mut *self.folder.lock().unwrap() {
            Some(folder) => folder.path().join(&name),
            none => none.insert(Scratch::temporary()?).path().join(&name),
        };
        let slot = self.slots.lock().unwrap().entry(name).or_default().clone();
        let mut slot = slot.lock().unwrap();
        match &*slot {
            Some(Ok(())) => Ok(Some(Blob::open(&path)?)),
            Some(Err(reason)) => Err(anyhow!("{reason}")),
            None => {
                let solved =
                    solve().inspect_err(|error| *slot = Some(Err(format!("{error:#}"))))?;
                if let Some(answer) = &solved {
                    answer.write_to(fs_err::File::create(path)?)?;
                    *slot = Some(Ok(()));
                }
                Ok(solved)
            }
        }
    }
}
