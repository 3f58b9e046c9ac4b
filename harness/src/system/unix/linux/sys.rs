//! The calls of Linux's own that have no safe wrapper.

use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::{io, ptr};

use memmap2::Mmap;
use rustix::process::{Pid, Signal};

use crate::system::unix::sys::{Child, Launch, Wait, check, reap, unblock_signals};

/// Everything that a new program needs, prepared beforehand because the child may not allocate.
struct Handover<'a> {
    launch: &'a Launch<'a>,
    landlock_ruleset: Option<BorrowedFd<'a>>,
    /// What the system call filter wants to see before it allows `setpgid`.
    group_key: u64,
    folder: CString,
    argv: Vec<*const c_char>,
    envp: Vec<*const c_char>,
    /// Written by the child, which shares our memory until it execs.
    failure: Option<io::Error>,
}

impl Handover<'_> {
    /// Returns only on failure.
    fn exec(&self) -> io::Result<c_int> {
        let Launch { files, rlimits, .. } = *self.launch;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        rustix::process::chdir(self.folder.as_c_str())?;
        for (resource, limit) in rlimits {
            rustix::process::setrlimit(resource, limit)?;
        }
        unblock_signals();
        // SAFETY: the descriptors replaced are the child's own copies of the reserved ones, and
        // `argv` and `envp` are null-terminated arrays of strings that `spawn` keeps alive.
        unsafe {
            check(libc::syscall(libc::SYS_setpgid, 0, 0, self.group_key))?;
            for (number, file) in (0..).zip(files) {
                check(libc::dup2(file.as_raw_fd(), number))?;
            }
            if let Some(ruleset) = self.landlock_ruleset {
                check(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0))?;
            }
            check(libc::execve(self.argv[0], self.argv.as_ptr(), self.envp.as_ptr()))
        }
    }
}

/// Starts a program as `vfork` does, without copying this process.
pub fn spawn(
    launch: &Launch,
    landlock_ruleset: Option<BorrowedFd>,
    group_key: u64,
) -> io::Result<Child> {
    extern "C" fn child(handover: *mut c_void) -> c_int {
        // SAFETY: the parent passed this pointer and is suspended until we exec or return.
        let handover = unsafe { &mut *handover.cast::<Handover>() };
        handover.failure = handover.exec().err();
        127
    }

    let text = |text: &OsStr| CString::new(text.as_bytes());
    let words =
        launch.words.iter().map(|word| text(word.as_ref())).collect::<Result<Vec<_>, _>>()?;
    let variables =
        launch.environment.iter().map(|(name, value)| text(&[&**name, value].join("=".as_ref())));
    let variables = variables.collect::<Result<Vec<_>, _>>()?;
    let folder = text(launch.folder.as_ref())?;
    let pointers = |strings: &[CString]| {
        strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
    };
    let (argv, envp) = (pointers(&words), pointers(&variables));
    let mut handover =
        Handover { launch, landlock_ruleset, group_key, folder, argv, envp, failure: None };
    let mut stack = [MaybeUninit::<u128>::uninit(); 2048];
    let mut pidfd: c_int = -1;
    // SAFETY: `CLONE_VFORK` suspends this, the only thread, while the child uses `stack` and
    // `handover`. No signal handler is installed that could run in the shared memory.
    let pid = check(unsafe {
        libc::clone(
            child,
            stack.as_mut_ptr_range().end.cast(),
            libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PIDFD | libc::SIGCHLD,
            (&raw mut handover).cast(),
            &raw mut pidfd,
        )
    })?;
    let pid = Pid::from_raw(pid).expect("the parent is told a positive id");
    if pidfd < 0 {
        return Err(io::Error::other("this kernel has no pidfd: Linux 5.3 or later is needed"));
    }
    // SAFETY: `CLONE_PIDFD` just made this descriptor, and nothing else owns it.
    let ended = unsafe { OwnedFd::from_raw_fd(pidfd) };
    match handover.failure {
        None => Ok(Child { pid, ended, is_only_a_parent: false }),
        Some(error) => reap(Some(pid), Wait::UntilItEnds).and(Err(error)),
    }
}

/// For a nameless file that is sealed, or whose writers are all dead.
pub fn map(file: &File, _size: usize) -> io::Result<Mmap> {
    // SAFETY: a mapping must not change while it is read. A program's output is mapped only after
    // its whole tree is dead. Any other file that is mapped is sealed.
    unsafe { Mmap::map(file) }
}

/// The addresses of this process's machine code.
pub struct Code(Vec<Range<usize>>);

impl Code {
    pub fn of_this_process() -> Code {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let range = |line: &str| {
            let (range, _) = line.split_once(" r-xp ").filter(|(_, rest)| rest.contains(" /"))?;
            let (start, end) = range.split_once('-')?;
            Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
        };
        Code(maps.lines().filter_map(range).collect())
    }

    /// A page fault maps the pages around it too, but never past the end of its mapping. Marking
    /// every other piece splits the code into many small mappings.
    pub fn split(&self, piece: usize) {
        for range in &self.0 {
            let marks = [libc::MADV_DONTDUMP, libc::MADV_DODUMP].into_iter().cycle();
            for (start, mark) in range.clone().step_by(piece).zip(marks) {
                // SAFETY: the mark only says whether the pages would go into a core dump.
                unsafe { libc::madvise(start as *mut c_void, piece.min(range.end - start), mark) };
            }
        }
    }

    pub fn evict(&self) {
        for range in &self.0 {
            // SAFETY: the pages are a file's and read-only, so each comes back the same.
            unsafe { libc::madvise(range.start as *mut c_void, range.len(), libc::MADV_DONTNEED) };
        }
    }
}
