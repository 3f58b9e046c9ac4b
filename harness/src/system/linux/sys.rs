//! The system calls that have no safe wrapper. This is the only module with `unsafe`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;
use std::{io, ptr};

use memmap2::Mmap;
use rustix::process::{Pid, Resource, Rlimit, Signal};

use crate::process::{Crash, Ending};
use crate::units::ByteSize;

/// Descriptors below this are kept for the programs that a supervisor starts.
const FIRST_PRIVATE_FD: c_int = 10;

fn check<Number: Into<i64> + Copy>(result: Number) -> io::Result<Number> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Runs `life` in a copy of this process that keeps `socket` and none of its other files.
pub fn fork(socket: OwnedFd, life: fn(OwnedFd)) -> io::Result<Pid> {
    // The folder links to itself, its parent and each thread.
    if std::fs::metadata("/proc/self/task")?.nlink() > 3 {
        return Err(io::Error::other("cannot fork once there are threads"));
    }
    // SAFETY: there is one thread, so the copy holds no lock that another was using.
    if let Some(child) = Pid::from_raw(check(unsafe { libc::fork() })?) {
        return Ok(child);
    }
    // SAFETY: this never returns or unwinds, so no owner of a descriptor closed here is used
    // again. `socket` is not dropped either, and its duplicate has one owner.
    unsafe {
        libc::dup2(socket.as_raw_fd(), FIRST_PRIVATE_FD);
        let null = libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        (0..FIRST_PRIVATE_FD).for_each(|reserved| _ = libc::dup2(null, reserved));
        for kept in 0..=FIRST_PRIVATE_FD {
            libc::fcntl(kept, libc::F_SETFD, libc::FD_CLOEXEC);
        }
        if libc::syscall(libc::SYS_close_range, FIRST_PRIVATE_FD + 1, c_int::MAX, 0) < 0 {
            (FIRST_PRIVATE_FD + 1..1024).for_each(|inherited| _ = libc::close(inherited));
        }
        let socket = OwnedFd::from_raw_fd(FIRST_PRIVATE_FD);
        libc::_exit(std::panic::catch_unwind(|| life(socket)).is_err().into())
    }
}

/// Gives every signal its default action, since an ignored one stays ignored across `exec`, and
/// holds back those that would end this process before it has cleaned up.
pub fn reset_signals() {
    for signal in 1..libc::SIGSYS {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    block_only(&[libc::SIGHUP, libc::SIGINT, libc::SIGTERM]);
}

fn block_only(signals: &[c_int]) {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before the other calls read it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for &signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, set.as_ptr(), ptr::null_mut());
    }
}

/// Everything that a new program needs, prepared beforehand because the child may not allocate.
pub struct Launch<'a> {
    pub words: &'a [CString],
    pub environment: &'a [CString],
    pub folder: &'a CStr,
    /// These become descriptors 0, 1, 2 and so on.
    pub files: &'a [BorrowedFd<'a>],
    pub rlimits: &'a [(Resource, Rlimit)],
    pub landlock_ruleset: Option<BorrowedFd<'a>>,
    /// What the system call filter wants to see before it allows `setpgid`.
    pub group_key: u64,
}

pub struct Child {
    /// Also the id of its process group.
    pub pid: Pid,
    /// Becomes readable when the process ends.
    pub pidfd: OwnedFd,
}

struct Handover<'a> {
    launch: &'a Launch<'a>,
    argv: Vec<*const c_char>,
    envp: Vec<*const c_char>,
    /// Written by the child, which shares our memory until it execs.
    failure: Option<io::Error>,
}

impl Handover<'_> {
    /// Returns only on failure.
    fn exec(&self) -> io::Result<c_int> {
        let Launch { folder, files, rlimits, landlock_ruleset, group_key, .. } = *self.launch;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        rustix::process::chdir(folder)?;
        for &(resource, limit) in rlimits {
            rustix::process::setrlimit(resource, limit)?;
        }
        block_only(&[]);
        // SAFETY: the descriptors replaced are the child's own copies of the reserved ones, and
        // `argv` and `envp` are null-terminated arrays of strings that `launch` keeps alive.
        unsafe {
            check(libc::syscall(libc::SYS_setpgid, 0, 0, group_key))?;
            for (number, file) in (0..).zip(files) {
                check(libc::dup2(file.as_raw_fd(), number))?;
            }
            if let Some(ruleset) = landlock_ruleset {
                check(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0))?;
            }
            check(libc::execve(self.argv[0], self.argv.as_ptr(), self.envp.as_ptr()))
        }
    }
}

/// Starts a program as `vfork` does, without copying this process.
pub fn spawn(launch: &Launch) -> io::Result<Child> {
    extern "C" fn child(handover: *mut c_void) -> c_int {
        // SAFETY: the parent passed this pointer and is suspended until we exec or return.
        let handover = unsafe { &mut *handover.cast::<Handover>() };
        handover.failure = handover.exec().err();
        127
    }

    assert!(launch.files.len() <= FIRST_PRIVATE_FD as usize);
    let pointers = |strings: &[CString]| {
        strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
    };
    let (argv, envp) = (pointers(launch.words), pointers(launch.environment));
    let mut handover = Handover { launch, argv, envp, failure: None };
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
    let pidfd = unsafe { OwnedFd::from_raw_fd(pidfd) };
    match handover.failure {
        None => Ok(Child { pid, pidfd }),
        Some(error) => reap(Some(pid), Wait::UntilItEnds).and(Err(error)),
    }
}

#[derive(Clone, Copy)]
pub enum Wait {
    No,
    UntilItEnds,
}

/// What the kernel counted for a process and for the children that it waited for.
pub struct Reaped {
    pub ending: Ending,
    pub cpu: Duration,
    pub peak_memory: ByteSize,
}

/// Collects `child`, or any child. Fails with `ECHILD` when there is none.
pub fn reap(child: Option<Pid>, wait: Wait) -> io::Result<Option<Reaped>> {
    let which = child.map_or(-1, Pid::as_raw_pid);
    let flags = libc::__WALL | if let Wait::No = wait { libc::WNOHANG } else { 0 };
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values of the types that `wait4` writes.
    if check(unsafe { libc::wait4(which, &raw mut status, flags, &raw mut usage) })? == 0 {
        return Ok(None);
    }
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok(Some(Reaped {
        ending: if libc::WIFEXITED(status) {
            Ending::Exited(libc::WEXITSTATUS(status))
        } else {
            crash(libc::WTERMSIG(status))
        },
        cpu: time(usage.ru_utime) + time(usage.ru_stime),
        peak_memory: ByteSize::kib(usage.ru_maxrss as u64),
    }))
}

fn crash(signal: c_int) -> Ending {
    let kind = match signal {
        libc::SIGSEGV | libc::SIGBUS => Crash::BadAccess,
        libc::SIGABRT => Crash::Abort,
        libc::SIGFPE => Crash::Arithmetic,
        libc::SIGILL | libc::SIGTRAP => Crash::Trap,
        libc::SIGXFSZ => Crash::FileTooLarge,
        libc::SIGKILL | libc::SIGXCPU => Crash::Killed,
        _ => Crash::Other,
    };
    let name = signal_hook::low_level::signal_name(signal);
    Ending::Crashed(kind, name.map_or(format!("signal {signal}"), String::from))
}

/// For a nameless file that is sealed, or whose writers are all dead.
pub fn map(file: &File) -> io::Result<Mmap> {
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
