//! Users, shells, links, signals and processes, on Linux and macOS.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use super::{BINARY, Background, Folder, Output};

const NOBODY: u32 = 65534;

impl Folder {
    pub(super) fn prepare(&self, command: &mut Command) {
        let outer = self.outer.path();
        // A stopped process would be hung up if the group of the tests lost its shell.
        command.process_group(0);
        if let Some(user) = self.user {
            for entry in walkdir::WalkDir::new(outer).into_iter().flatten() {
                _ = std::os::unix::fs::lchown(entry.path(), Some(user), Some(user));
            }
            command.uid(user).gid(user).env("HOME", outer).env("PATH", "/usr/bin:/bin");
        }
    }

    /// One in which the harness is never root, even if the tests are.
    pub fn of_ordinary_user() -> Folder {
        let mut folder = Folder::new();
        if rustix::process::geteuid().is_root() {
            folder.user = Some(NOBODY);
            // Copied by another process: a file that a thread of ours is writing cannot be run.
            assert!(
                Command::new("cp").arg(BINARY).arg(folder.outer.path()).status().unwrap().success()
            );
        }
        folder
    }

    /// One for the user of the tests and, if that is root, one for an ordinary user.
    pub fn for_each_user() -> Vec<Folder> {
        let other = Some(Folder::of_ordinary_user()).filter(|folder| folder.user.is_some());
        [Folder::new()].into_iter().chain(other).collect()
    }

    /// Written by another process: a file that a thread of ours is writing cannot be run.
    pub fn script(&self, name: &str, text: &str) -> &Folder {
        self.write(name, "");
        let mut writer = self.tool("sh");
        writer.args(["-c", "rm \"$0\" && cat > \"$0\" && chmod +x \"$0\"", name]);
        Output::of(&mut writer, text).expect(0, &[]);
        self
    }

    pub fn link(&self, name: &str, target: impl AsRef<Path>) -> &Folder {
        _ = fs::remove_file(self.path(name));
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    /// Runs a shell's command line, in which `harness` is the binary.
    pub fn shell(&self, line: &str) -> Output {
        let line = format!("harness() {{ \"$0\" \"$@\"; }}; {line}");
        Output::of(self.tool("sh").args(["-c", &line, BINARY]), "")
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn inode(&self, name: &str) -> u64 {
        self.path(name).metadata().unwrap().ino()
    }

    /// The executables of the live processes whose current folder is in this one.
    #[cfg(target_os = "linux")]
    pub fn processes(&self) -> Vec<PathBuf> {
        let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let is_here = |process: &PathBuf| {
            process
                .join("cwd")
                .read_link()
                .is_ok_and(|folder| folder.starts_with(self.outer.path()))
        };
        all.filter(is_here).flat_map(|process| process.join("exe").read_link()).collect()
    }

    /// The executables in this folder that are running.
    #[cfg(not(target_os = "linux"))]
    pub fn processes(&self) -> Vec<PathBuf> {
        let all = Output::of(Command::new("ps").args(["-axww", "-o", "comm="]), "").stdout;
        all.lines().map(PathBuf::from).filter(|path| path.starts_with(self.outer.path())).collect()
    }
}

impl Background {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Returns the exit code, unless the signal was the end of it.
    pub fn stop(mut self, signal: Signal) -> Option<i32> {
        self.signal(signal);
        self.child.wait().unwrap().code()
    }
}
