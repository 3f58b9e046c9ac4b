//! The SHA-256 that a problem's authors have published for each file of its cases.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

use crate::exec::Blob;
use crate::judge::Refusal;
use crate::text;

pub struct Hashes {
    path: PathBuf,
    by_file: HashMap<String, String>,
}

impl Hashes {
    pub fn read(path: &Path) -> Result<Hashes> {
        let by_file = serde_json::from_str(&text::read(path)?);
        let by_file = by_file.with_context(|| {
            format!("{} should be like {{\"1.in\": \"SHA-256\"}}", path.display())
        })?;
        Ok(Hashes { path: path.into(), by_file })
    }

    /// A file that is not listed, such as one of the user's own cases, passes.
    pub fn check(&self, case: &str, extension: &str, contents: &Blob) -> Result<()> {
        let file = format!("{case}.{extension}");
        let Some(published) = self.by_file.get(&file) else { return Ok(()) };
        let own = String::from_iter(
            Sha256::digest(&*contents.contents()?).iter().map(|byte| format!("{byte:02x}")),
        );
        if !own.eq_ignore_ascii_case(published) {
            let maker = if extension == "in" { "generator" } else { "reference" };
            bail!(Refusal(format!(
                "{file} is not as {} says: undo any change to its {maker}, or remove `hashes` from judge.toml",
                self.path.display()
            )));
        }
        Ok(())
    }
}
