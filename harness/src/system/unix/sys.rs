//! The POSIX calls that have no safe wrapper.

use std::collections::BTreeMap;
use std::ffi::{OsString, c_int};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{io, ptr};

use rustix::process::{Pid, Resource, Rlimit};

use super::kernel::{self, PEAK_UNIT};
use crate::process::{Crash, Ending};
use crate::units::ByteSize;

/// Descriptors below this are kept for the programs that a supervisor starts.
const FIRST_PRIVATE_FD: c_int = 10;

pub fn check<Number: Into<i64> + Copy>(result: Number) -> io::Result<Number> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Runs `life` in a copy of this process that keeps `socket` and none of its other files.
pub fn fork(socket: OwnedFd, life: fn(OwnedFd)) -> io::Result<Pid> {
    // The folder links to itself, its parent and each thread.
    #[cfg(target_os = "linux")]
    if std::os::unix::fs::MetadataExt::nlink(&std::fs::metadata("/proc/self/task")?) > 3 {
        return Err(io::Error::other("cannot fork once there are threads"));
    }
    // SAFETY: the nursery is forked before the harness has a second thread, and never has one
    // itself. So the copy holds no lock that another was using.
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
        #[cfg(target_os = "linux")]
        let are_closed =
            libc::syscall(libc::SYS_close_range, FIRST_PRIVATE_FD + 1, c_int::MAX, 0) == 0;
        #[cfg(not(target_os = "linux"))]
        let are_closed = false;
        if !are_closed {
            (FIRST_PRIVATE_FD + 1..1024).for_each(|inherited| _ = libc::close(inherited));
        }
        let socket = OwnedFd::from_raw_fd(FIRST_PRIVATE_FD);
        libc::_exit(std::panic::catch_unwind(|| life(socket)).is_err().into())
    }
}

/// Gives every signal its default action, since an ignored one stays ignored across `exec`, and
/// holds back those that would end this process before it has cleaned up.
pub fn reset_signals() {
    for signal in 1..32 {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    block_only(&[libc::SIGHUP, libc::SIGINT, libc::SIGTERM, libc::SIGPIPE]);
}

pub fn unblock_signals() {
    block_only(&[]);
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

/// How to start one program.
pub struct Launch<'a> {
    pub words: &'a [String],
    pub environment: BTreeMap<OsString, OsString>,
    pub folder: &'a Path,
    /// These become descriptors 0, 1, 2 and so on.
    pub files: &'a [BorrowedFd<'a>],
    pub rlimits: [(Resource, Rlimit); 3],
}

pub struct Child {
    /// Also the id of its process group.
    pub pid: Pid,
    /// Becomes readable when the process ends.
    pub ended: OwnedFd,
    /// Set if the program is a fork of it, so that what it uses itself does not count.
    pub is_only_a_parent: bool,
}

/// Has a child set its limits, as far as the system lets it, just before it becomes the program.
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
pub fn limit_on_start(command: &mut Command, rlimits: [(Resource, Rlimit); 3]) {
    let prepare = move || {
        rlimits
            .iter()
            .for_each(|&(resource, limit)| _ = rustix::process::setrlimit(resource, limit));
        unblock_signals();
        Ok(())
    };
    // SAFETY: `prepare` only makes system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(prepare) };
}

/// rustix's `getpgid` cannot return the 0 that is the group of the kernel's own processes.
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
pub fn is_in_group(process: Pid, group: Pid) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::getpgid(process.as_raw_pid()) == group.as_raw_pid() }
}

/// Runs a program on our own terminal, with as large a `stack` as it is allowed.
pub fn run_in_the_foreground(mut command: Command, stack: ByteSize) -> io::Result<Ending> {
    let Rlimit { maximum, .. } = rustix::process::getrlimit(Resource::Stack);
    let current = Some(stack.min(kernel::largest_stack()).0.min(maximum.unwrap_or(u64::MAX)));
    let enlarge = move || {
        _ = rustix::process::setrlimit(Resource::Stack, Rlimit { current, maximum });
        Ok(())
    };
    // SAFETY: `enlarge` only makes a system call, and neither allocates nor takes a lock.
    let status = unsafe { command.pre_exec(enlarge) }.status()?;
    Ok(status.signal().map_or(Ending::Exited(status.code().unwrap_or_default()), crash))
}

/// Starts a process that takes only spare time, has no terminal, and may outlive this one.
pub fn start_in_the_background(mut command: Command) -> io::Result<()> {
    let detach = || {
        rustix::process::setsid()?;
        Ok(rustix::process::setpriority_process(None, 19)?)
    };
    // SAFETY: `detach` only makes system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(detach) };
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // `watch` lives on, and would gather zombies.
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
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

impl Reaped {
    /// `status` and `peak` are as `wait4` gives them.
    pub fn new(status: c_int, cpu: Duration, peak: u64) -> Reaped {
        let ending = if libc::WIFEXITED(status) {
            Ending::Exited(libc::WEXITSTATUS(status))
        } else {
            crash(libc::WTERMSIG(status))
        };
        Reaped { ending, cpu, peak_memory: ByteSize(peak * PEAK_UNIT.0) }
    }
}

/// Collects `child`, or any child. Fails with `ECHILD` when there is none.
pub fn reap(child: Option<Pid>, wait: Wait) -> io::Result<Option<Reaped>> {
    let which = child.map_or(-1, Pid::as_raw_pid);
    let flags = if let Wait::No = wait { libc::WNOHANG } else { 0 };
    // Also the children that were cloned to send no signal.
    #[cfg(target_os = "linux")]
    let flags = flags | libc::__WALL;
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values of the types that `wait4` writes.
    if check(unsafe { libc::wait4(which, &raw mut status, flags, &raw mut usage) })? == 0 {
        return Ok(None);
    }
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let cpu = time(usage.ru_utime) + time(usage.ru_stime);
    Ok(Some(Reaped::new(status, cpu, usage.ru_maxrss as u64)))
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
