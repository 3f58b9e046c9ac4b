//! Which files a program may reach, enforced by Landlock.

use std::collections::HashMap;
use std::fs;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::Result;
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use super::Sandbox;

/// The rights that are denied unless a rule grants them. Later ones cover only sockets and devices,
/// which the system call filter already denies.
const HANDLED: ABI = ABI::V3;

/// What programs need in order to start. Runtimes read their own memory map from /proc, where
/// Landlock closes other processes' memory, environment and files.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/group",
    "/proc",
    "/sys/devices/system/cpu",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
];

/// Keeps a supervisor's open files few, however many programs it runs.
const MOST_REMEMBERED: usize = 64;

struct Grant {
    place: OwnedFd,
    access: BitFlags<AccessFs>,
}

pub struct FileRules {
    answers: Vec<PathBuf>,
    always: Vec<Grant>,
    remembered: HashMap<PathBuf, Vec<Grant>>,
}

impl FileRules {
    pub fn new(Sandbox { answers, private }: Sandbox, scratch: &Path) -> Result<FileRules> {
        let hidden = [answers.as_slice(), &private].concat();
        let mut always = Vec::new();
        for root in SYSTEM {
            grant_around(Path::new(root), &hidden, &mut always);
        }
        always.extend(grant(Path::new("/dev/null"), AccessFs::from_file(HANDLED)));
        let devices = AccessFs::MakeChar | AccessFs::MakeBlock;
        always
            .extend(grant(&fs_err::canonicalize(scratch)?, AccessFs::from_all(HANDLED) & !devices));
        Ok(FileRules { answers, always, remembered: HashMap::new() })
    }

    pub fn ruleset(&mut self, readable: &[PathBuf], given: &[OwnedFd]) -> Result<Option<OwnedFd>> {
        if self.remembered.len() > MOST_REMEMBERED {
            self.remembered.clear();
        }
        for wanted in readable {
            if !self.remembered.contains_key(wanted) {
                self.remembered.insert(wanted.clone(), self.grants_for(wanted));
            }
        }

        let handled = Ruleset::default().handle_access(AccessFs::from_all(HANDLED))?;
        let mut ruleset = handled.scope(Scope::Signal)?.create()?;
        let wanted = readable.iter().flat_map(|wanted| &self.remembered[wanted]);
        for Grant { place, access } in self.always.iter().chain(wanted) {
            ruleset = ruleset.add_rule(PathBeneath::new(place, *access))?;
        }
        // Opening /dev/stdin or an attachment reaches the case file itself. Landlock leaves pipes
        // and files in memory alone, and takes no rule for them.
        for file in given {
            let status = rustix::fs::fstat(file)?;
            if FileType::from_raw_mode(status.st_mode).is_file() && status.st_nlink > 0 {
                ruleset = ruleset.add_rule(PathBeneath::new(file, AccessFs::ReadFile))?;
            }
        }
        Ok(ruleset.into())
    }

    fn grants_for(&self, wanted: &Path) -> Vec<Grant> {
        let mut grants = Vec::new();
        if let Ok(path) = dunce::canonicalize(wanted) {
            grant_around(&path, &self.answers, &mut grants);
        }
        grants
    }
}

/// Landlock can only allow, so a folder that holds a hidden one is granted entry by entry.
fn grant_around(path: &Path, hidden: &[PathBuf], grants: &mut Vec<Grant>) {
    if !hidden.iter().any(|hidden| hidden.starts_with(path)) {
        grants.extend(grant(path, AccessFs::from_read(HANDLED)));
    } else if !hidden.iter().any(|hidden| hidden == path) {
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            grant_around(&entry.path(), hidden, grants);
        }
    }
}

/// A link gets nothing: what it points to has a rule of its own, or should not be reached.
fn grant(path: &Path, access: BitFlags<AccessFs>) -> Option<Grant> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let place = rustix::fs::open(path, flags, Mode::empty()).ok()?;
    let kind = FileType::from_raw_mode(rustix::fs::fstat(&place).ok()?.st_mode);
    (!kind.is_symlink()).then_some(Grant { place, access })
}

/// What this kernel's Landlock cannot confine.
pub fn gaps() -> Vec<String> {
    let strict = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let mut gaps = Vec::new();
    if strict().handle_access(AccessFs::ReadFile).is_err() {
        gaps.push("reading and writing files (needs Landlock, from Linux 5.13)".into());
    } else if strict().handle_access(AccessFs::Truncate).is_err() {
        gaps.push("truncating files (needs Linux 6.2)".into());
    }
    if strict().scope(Scope::Signal).is_err() {
        gaps.push("signals to other processes (needs Landlock, from Linux 6.12)".into());
    }
    gaps
}
