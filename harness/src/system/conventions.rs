//! How each system names its tools and where it keeps things. This is plain data, so every row is
//! compiled, and can be tested, on all of them.

use std::env;
use std::path::PathBuf;

use crate::units::ByteSize;

pub struct Conventions {
    /// Where the system and its package managers keep tools and headers.
    pub system_folders: &'static [&'static str],
    pub cache_folder: fn() -> Option<PathBuf>,
    /// What names the temporary folder.
    pub temporary_variable: &'static str,
    /// Whether `A` and `a` are usually one file.
    pub ignores_case: bool,
    pub can_name_a_file: fn(&str) -> bool,
    /// Tools that are looked for under these names, in this order.
    pub tool_names: &'static [(&'static str, &'static str)],
    /// The flags that start like this cannot work here, and change nothing that a program does.
    pub impossible_flags: &'static [&'static str],
    /// Added to every build of C and C++.
    pub c_flags: &'static [&'static str],
    pub stack: Stack,
    /// The most that a program which we did not build can count on, on its first thread.
    pub given_stack: ByteSize,
    /// Where `abort` can be an exit, and not a crash.
    pub abort_code: Option<i32>,
    pub has_dev_stdin: bool,
    /// Whether a run whose time is not judged can be a fork of a waiting interpreter.
    pub forks_python: bool,
    /// What ends the input at a terminal.
    pub end_of_input: &'static str,
    /// Commands that put their input on the clipboard, to be tried in turn.
    pub clipboard_tools: &'static [&'static str],
    /// What makes an interactor of one of AtCoder's testers.
    pub tester_bridge: Option<&'static [&'static str]>,
}

/// How a program comes by a large stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stack {
    /// From the process that starts it.
    Inherited,
    /// From Apple's linker, which gives no more than this.
    Linked(ByteSize),
    /// From a field in the header of its `.exe`.
    InHeader,
}

/// clip.exe would read the text in the console's code page.
const POWERSHELL_COPY: &str = "powershell.exe -NoProfile -Command 'Set-Clipboard -Value \
    ([IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd())'";

/// A tester wants the input on stdin, and a command that it can start. This script is given the
/// tester's command, and the file `input`. What the tester starts in place
/// of the solution passes text between it and the script's own stdin and stdout. There is one
/// solution, so a second start finds that way closed.
const TESTER_BRIDGE: &str = r#"exec 7<&0 8>&1
exec "$@" /bin/sh -c '[ -e started ] && exec 7<&-; : >started; exec 9<&0; cat <&9 >&8 & exec cat <&7' <input >/dev/null"#;

pub const HOST: Conventions = if cfg!(windows) {
    Conventions::WINDOWS
} else if cfg!(target_os = "macos") {
    Conventions::MACOS
} else {
    Conventions::LINUX
};

impl Conventions {
    pub const LINUX: Conventions = Conventions {
        system_folders: &["/usr"],
        cache_folder: || Some(env::home_dir()?.join(".cache")),
        temporary_variable: "TMPDIR",
        ignores_case: false,
        can_name_a_file: |_| true,
        tool_names: &[("gcc", "gcc clang"), ("g++", "g++ clang++")],
        impossible_flags: &[],
        c_flags: &[],
        stack: Stack::Inherited,
        given_stack: ByteSize(u64::MAX),
        abort_code: None,
        has_dev_stdin: true,
        forks_python: true,
        end_of_input: "Ctrl-D",
        // The last is for WSL.
        clipboard_tools: &["wl-copy", "xclip -selection clipboard", "xsel -ib", POWERSHELL_COPY],
        tester_bridge: Some(&["/bin/sh", "-c", TESTER_BRIDGE, "bridge"]),
    };

    pub const MACOS: Conventions = Conventions {
        system_folders: &["/usr", "/Library", "/Applications", "/opt/homebrew"],
        cache_folder: || Some(env::home_dir()?.join("Library/Caches")),
        ignores_case: true,
        // `g++` is Apple's clang. Homebrew's GCC is nearer to a judge's.
        tool_names: &[
            ("gcc", "gcc-18 gcc-17 gcc-16 gcc-15 gcc-14 gcc-13 gcc-12 gcc"),
            ("g++", "g++-18 g++-17 g++-16 g++-15 g++-14 g++-13 g++-12 g++"),
        ],
        impossible_flags: &[
            "-static",
            "-Wl,-u,pthread_",
            "-Ctarget-feature=+crt-static",
            "-Crelocation-model=static",
        ],
        stack: Stack::Linked(ByteSize::mib(512)),
        given_stack: ByteSize::mib(63),
        forks_python: false,
        clipboard_tools: &["pbcopy"],
        ..Conventions::LINUX
    };

    pub const WINDOWS: Conventions = Conventions {
        system_folders: &[r"C:\Windows", r"C:\Program Files", r"C:\Program Files (x86)"],
        cache_folder: || env::var_os("LOCALAPPDATA").map(PathBuf::from),
        temporary_variable: "TMP",
        ignores_case: true,
        can_name_a_file: |name| {
            let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
            let port = stem.strip_suffix(|digit: char| digit.is_ascii_digit());
            let is_device = ["CON", "PRN", "AUX", "NUL"].contains(&&*stem)
                || matches!(port, Some("COM" | "LPT"));
            !is_device
                && !name.contains(['<', '>', ':', '"', '|', '?', '*'])
                && !name.ends_with([' ', '.'])
        },
        // `python` and `python3` may be stubs that only open the Store.
        tool_names: &[
            ("gcc", "gcc clang"),
            ("g++", "g++ clang++"),
            ("python3", "py python python3"),
        ],
        impossible_flags: &["-Wl,-u,pthread_", "-Crelocation-model=static"],
        // Without it, testlib's validators insist on CRLF.
        c_flags: &["-DFOR_LINUX"],
        stack: Stack::InHeader,
        given_stack: ByteSize::mib(7),
        abort_code: Some(3),
        has_dev_stdin: false,
        forks_python: false,
        end_of_input: "Ctrl-Z and Enter",
        clipboard_tools: &[POWERSHELL_COPY],
        tester_bridge: None,
    };

    pub fn is_same_name(&self, one: &str, other: &str) -> bool {
        one == other || (self.ignores_case && one.to_lowercase() == other.to_lowercase())
    }

    pub fn names_for<'a>(&self, tool: &'a str) -> Vec<&'a str> {
        let row = self.tool_names.iter().find(|(name, _)| *name == tool);
        row.map_or(vec![tool], |(_, names)| names.split(' ').collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_keeps_some_names_for_devices_and_streams() {
        let can_name = Conventions::WINDOWS.can_name_a_file;
        assert!(["console", "com", "com10", "a.con", "ü 1.in"].into_iter().all(can_name));
        assert!(
            !["con", "Aux.in", "COM1.tar.gz", "C:", "a:b", "why?", "end."]
                .into_iter()
                .any(can_name)
        );
    }
}
