//! Which system calls a program may make, enforced by seccomp.
//!
//! Any other fails with `ENOSYS`, so that libraries take the path that they have for old kernels.
//! Left out are sockets, tracing, namespaces, `io_uring`, changes to permissions, owners, times
//! and attributes (which Landlock does not cover), and whatever outlives a process or holds memory
//! that is not resident: System V IPC, message queues, keys, `memfd_create` and `fallocate`.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Open files.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_fcntl, SYS_fstat, SYS_fstatfs,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock, SYS_getdents64, SYS_pipe2, SYS_splice,
    SYS_vmsplice, SYS_sendfile, SYS_copy_file_range, SYS_sendmsg, SYS_recvmsg, SYS_sendto,
    SYS_recvfrom, SYS_shutdown, SYS_getsockopt, SYS_getsockname,
    // Paths, which Landlock decides on.
    SYS_openat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_readlinkat, SYS_getcwd,
    SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_symlinkat,
    SYS_umask,
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier,
    // Processes and threads.
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_prctl, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
    // Signals, which Landlock keeps inside the program's own tree.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_kill, SYS_tkill, SYS_tgkill, SYS_restart_syscall, SYS_rt_sigpending,
    SYS_signalfd4,
    // Time and waiting.
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep,
    SYS_times, SYS_getrusage, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
    SYS_getitimer, SYS_timer_gettime, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    // Questions about itself and the machine.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getgroups, SYS_getpgid, SYS_getpriority, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_uname, SYS_sysinfo, SYS_getrandom, SYS_getcpu, SYS_getsid, SYS_getresuid, SYS_getresgid,
    SYS_sched_get_priority_min, SYS_sched_get_priority_max, SYS_get_mempolicy, SYS_capget,
];

/// These succeed and do nothing. Runtimes such as .NET give up if they fail, and they could be aimed
/// at another process.
const IGNORED: &[c_long] = &[
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_setpriority,
    SYS_mlock,
    SYS_munlock,
    SYS_mlock2,
    SYS_mlockall,
    SYS_munlockall,
];

/// Older forms of the same calls, which only x86-64 still has.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir,
    SYS_unlink, SYS_rename, SYS_symlink, SYS_pipe, SYS_dup2, SYS_poll, SYS_select, SYS_epoll_wait,
    SYS_fork, SYS_vfork, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp, SYS_getrlimit, SYS_setrlimit,
    SYS_arch_prctl,
];
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[];

const NEW_NAMESPACES: c_int = CLONE_NEWUSER
    | CLONE_NEWNS
    | CLONE_NEWPID
    | CLONE_NEWNET
    | CLONE_NEWIPC
    | CLONE_NEWUTS
    | CLONE_NEWCGROUP;

/// Confines this process and all that it starts. Installing a filter is slow, so the supervisor
/// does it once and lives under it too.
pub fn install_filter(group_key: u64) -> Result<()> {
    let mut rules: BTreeMap<c_long, Vec<SeccompRule>> = BTreeMap::new();
    let mut allow = |call, argument, width, test, value| -> Result<()> {
        let condition = SeccompCondition::new(argument, width, test, value)?;
        rules.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
        Ok(())
    };

    allow(SYS_clone, 0, Dword, MaskedEq(NEW_NAMESPACES as u64), 0)?;
    // Process 0 is the caller itself.
    allow(SYS_prlimit64, 0, Dword, Eq, 0)?;
    // A connected pair reaches nothing outside, but a datagram socket could still name an address.
    allow(SYS_socketpair, 1, Dword, MaskedEq(0xf), SOCK_STREAM as u64)?;
    for request in [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX] {
        allow(SYS_ioctl, 1, Dword, Eq, request)?;
    }
    // The supervisor gives each program a process group, and passes its key in an argument that
    // the kernel ignores. The program has no key, so nothing that it starts can leave the group.
    allow(SYS_setpgid, 2, Qword, Eq, group_key)?;

    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, UNDECIDED, SeccompAction::Allow, architecture)?;
    Ok(seccompiler::apply_filter(&with_plain_calls(filter.try_into()?))?)
}

/// Stands for "not one of the calls that have conditions" until [`with_plain_calls`] replaces it.
const UNDECIDED: SeccompAction = SeccompAction::Trap;

/// Appends a test of each range of allowed call numbers. seccompiler would spend five instructions
/// on each call, and the kernel then takes longer to load the filter than to run three programs.
fn with_plain_calls(mut program: BpfProgram) -> BpfProgram {
    let step = |code: u32, k: u32, jt: u8, jf: u8| seccompiler::sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let finish = |action: SeccompAction| step(BPF_RET | BPF_K, action.into(), 0, 0);
    for (to_the_end, instruction) in (0..).zip(program.iter_mut().rev()) {
        if *instruction == finish(UNDECIDED) {
            *instruction = step(BPF_JMP | BPF_JA, to_the_end, 0, 0);
        }
    }

    let mut calls: Vec<u32> = ALLOWED.iter().chain(ALLOWED_HERE).map(|&call| call as u32).collect();
    calls.sort_unstable();
    let ranges: Vec<&[u32]> = calls.chunk_by(|a, b| a + 1 == *b).collect();
    // The number of the call is the first field of `seccomp_data`.
    program.push(step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0));
    for &call in IGNORED {
        program.extend([
            step(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 0, 1),
            finish(SeccompAction::Errno(0)),
        ]);
    }
    for (done, range) in ranges.iter().enumerate() {
        let to_denial = u8::try_from(2 * (ranges.len() - done) - 1).expect("there are few ranges");
        program.push(step(BPF_JMP | BPF_JGE | BPF_K, range[0], 0, to_denial));
        program.push(step(BPF_JMP | BPF_JGT | BPF_K, range[range.len() - 1], 0, to_denial));
    }
    program.extend([SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow].map(finish));
    program
}
