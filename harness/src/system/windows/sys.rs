//! The calls of Windows that have no safe wrapper.

use std::ffi::{OsString, c_void};
use std::fs::{File, TryLockError};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{io, ptr};

use windows_sys::Win32::Foundation::{
    ERROR_LOCK_VIOLATION, HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_FAILED,
    WAIT_OBJECT_0,
};
use windows_sys::Win32::Storage::FileSystem as fs;
use windows_sys::Win32::System::Diagnostics::Debug as debug;
use windows_sys::Win32::System::{
    Console, IO, JobObjects as jobs, ProcessStatus, SystemInformation, Threading,
};

use crate::system::FileIdentity;
use crate::units::ByteSize;

// The standard library keeps to itself the thread that the documented `ResumeThread` would need.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

fn size<T>(_: &T) -> u32 {
    size_of::<T>() as u32
}

/// # Safety
///
/// `handle` must be null, or one that was just opened and that nothing else owns.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: as the caller promises.
    unsafe { HandleOrNull::from_raw_handle(handle) }
        .try_into()
        .map_err(|_| io::Error::last_os_error())
}

/// Its processes are ended when it is dropped, and crash with no dialog.
pub struct Job(OwnedHandle);

impl Job {
    pub fn new(most_processes: u32, more_flags: u32) -> io::Result<Job> {
        // SAFETY: both arguments may be null, and the handle is new.
        let job = Job(unsafe { owned(jobs::CreateJobObjectW(ptr::null(), ptr::null())) }?);
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.ActiveProcessLimit = most_processes;
        limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | jobs::JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | jobs::JOB_OBJECT_LIMIT_ACTIVE_PROCESS
            | more_flags;
        let (class, given) = (jobs::JobObjectExtendedLimitInformation, (&raw const limits).cast());
        // SAFETY: the structure is the one for that class, with its true size.
        check(unsafe {
            jobs::SetInformationJobObject(job.0.as_raw_handle(), class, given, size(&limits))
        })?;
        Ok(job)
    }

    pub fn add(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe {
            jobs::AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle())
        })
    }

    pub fn add_this_process(&self) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe {
            jobs::AssignProcessToJobObject(self.0.as_raw_handle(), Threading::GetCurrentProcess())
        })
    }

    /// Returns before they have gone.
    pub fn terminate(&self, exit_code: u32) -> io::Result<()> {
        // SAFETY: the handle is open.
        check(unsafe { jobs::TerminateJobObject(self.0.as_raw_handle(), exit_code) })
    }

    /// Leaves `answer` as it is on failure.
    ///
    /// # Safety
    ///
    /// `Answer` must be the structure of plain numbers that `class` fills.
    unsafe fn ask<Answer>(&self, class: jobs::JOBOBJECTINFOCLASS, answer: &mut Answer) {
        let (size, place) = (size(answer), ptr::from_mut(answer).cast::<c_void>());
        // SAFETY: the call writes no more than `size` bytes, of the kind that the caller promises.
        unsafe {
            jobs::QueryInformationJobObject(
                self.0.as_raw_handle(),
                class,
                place,
                size,
                ptr::null_mut(),
            )
        };
    }

    /// The time of all that were ever in it, and how many are alive.
    pub fn cpu_and_processes(&self) -> (Duration, usize) {
        let mut totals = jobs::JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: that class fills this structure.
        unsafe { self.ask(jobs::JobObjectBasicAccountingInformation, &mut totals) };
        let cpu =
            Duration::from_nanos(100 * (totals.TotalUserTime + totals.TotalKernelTime) as u64);
        (cpu, totals.ActiveProcesses as usize)
    }

    pub fn processes(&self) -> impl Iterator<Item = OwnedHandle> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            ids: [usize; 1024],
        }

        let mut list = List { assigned: 0, listed: 0, ids: [0; 1024] };
        // SAFETY: that class fills this structure.
        unsafe { self.ask(jobs::JobObjectBasicProcessIdList, &mut list) };
        let access = Threading::PROCESS_QUERY_LIMITED_INFORMATION | Threading::PROCESS_VM_READ;
        // SAFETY: the call takes no pointer, and the handle is new.
        let open = move |id: usize| unsafe { owned(Threading::OpenProcess(access, 0, id as u32)) };
        list.ids.into_iter().take(list.listed as usize).flat_map(open)
    }
}

pub fn resume(child: &Child) -> io::Result<()> {
    // SAFETY: the handle is open.
    match unsafe { NtResumeProcess(child.as_raw_handle()) } {
        0.. => Ok(()),
        status => Err(io::Error::other(format!("it could not be resumed ({status:#010X})"))),
    }
}

/// Starts a process that takes only spare time, has no window, and may outlive this one.
pub fn start_in_the_background(mut command: Command) -> io::Result<()> {
    // It would inherit these too, and keep whoever reads our output waiting.
    for ours in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call only fails for a handle that is not open.
        unsafe { SetHandleInformation(ours, HANDLE_FLAG_INHERIT, 0) };
    }
    let flags = Threading::CREATE_BREAKAWAY_FROM_JOB
        | Threading::CREATE_NO_WINDOW
        | Threading::IDLE_PRIORITY_CLASS;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.creation_flags(flags).spawn().map(drop)
}

/// Returns whether it has ended.
pub fn wait(child: &Child, timeout: Duration) -> io::Result<bool> {
    let milliseconds = timeout.as_micros().div_ceil(1000) as u32;
    // SAFETY: the handle is open.
    match unsafe { Threading::WaitForSingleObject(child.as_raw_handle(), milliseconds) } {
        WAIT_FAILED => Err(io::Error::last_os_error()),
        result => Ok(result == WAIT_OBJECT_0),
    }
}

pub struct WorkingSet {
    pub now: ByteSize,
    /// Still known once the process has ended.
    pub peak: ByteSize,
}

/// Zero if it cannot be told.
pub fn memory(process: &impl AsRawHandle) -> WorkingSet {
    let mut counters = ProcessStatus::PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the handle is open, and the structure is given with its true size.
    unsafe {
        ProcessStatus::K32GetProcessMemoryInfo(
            process.as_raw_handle(),
            &raw mut counters,
            size(&counters),
        )
    };
    WorkingSet {
        now: ByteSize(counters.WorkingSetSize as u64),
        peak: ByteSize(counters.PeakWorkingSetSize as u64),
    }
}

pub fn memory_available() -> Option<ByteSize> {
    let mut status = SystemInformation::MEMORYSTATUSEX::default();
    status.dwLength = size(&status);
    // SAFETY: the structure holds its true size.
    check(unsafe { SystemInformation::GlobalMemoryStatusEx(&raw mut status) }).ok()?;
    Some(ByteSize(status.ullAvailPhys))
}

/// For this process and all that it starts.
pub fn suppress_dialogs() {
    let mode = debug::SEM_FAILCRITICALERRORS
        | debug::SEM_NOGPFAULTERRORBOX
        | debug::SEM_NOOPENFILEERRORBOX;
    // SAFETY: the call takes no pointer.
    unsafe { debug::SetErrorMode(mode) };
}

/// The system calls `handler` on a new thread for Ctrl-C, Ctrl-Break and the closing of the console.
pub fn on_console_event(handler: extern "system" fn(u32) -> i32) -> io::Result<()> {
    // SAFETY: a function lives as long as the process.
    check(unsafe { Console::SetConsoleCtrlHandler(Some(handler), true.into()) })
}

pub fn is_on_disk(file: &File) -> bool {
    // SAFETY: the handle is open.
    unsafe { fs::GetFileType(file.as_raw_handle()) == fs::FILE_TYPE_DISK }
}

pub fn identify(file: &File) -> io::Result<FileIdentity> {
    /// From 1601, where the system's times start, in their unit of 100 ns.
    const UNIX_EPOCH: i128 = 116_444_736_000_000_000;
    let (mut place, mut times) =
        (fs::BY_HANDLE_FILE_INFORMATION::default(), fs::FILE_BASIC_INFO::default());
    // SAFETY: the handle is open, and each structure is the one that its call fills.
    unsafe {
        check(fs::GetFileInformationByHandle(file.as_raw_handle(), &raw mut place))?;
        check(fs::GetFileInformationByHandleEx(
            file.as_raw_handle(),
            fs::FileBasicInfo,
            (&raw mut times).cast(),
            size(&times),
        ))?;
    }
    let whole = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let time = |time: i64| (i128::from(time) - UNIX_EPOCH) * 100;
    Ok(FileIdentity {
        place: (
            place.dwVolumeSerialNumber.into(),
            whole(place.nFileIndexHigh, place.nFileIndexLow),
        ),
        size: whole(place.nFileSizeHigh, place.nFileSizeLow),
        modified: time(times.LastWriteTime),
        changed: (times.ChangeTime != 0).then(|| time(times.ChangeTime)),
    })
}

pub fn short_path(path: &Path) -> Option<PathBuf> {
    let mut short = [0; 1024];
    // SAFETY: the path ends in a NUL, and the buffer is given with its true length.
    let length = unsafe {
        fs::GetShortPathNameW(wide(path).as_ptr(), short.as_mut_ptr(), short.len() as u32)
    };
    short
        .get(..length as usize)
        .filter(|short| !short.is_empty())
        .map(|short| OsString::from_wide(short).into())
}

pub fn free_space(folder: &Path) -> Option<u64> {
    let mut free = 0;
    // SAFETY: the path ends in a NUL, and the other two results may be left out.
    check(unsafe {
        fs::GetDiskFreeSpaceExW(
            wide(folder).as_ptr(),
            &raw mut free,
            ptr::null_mut(),
            ptr::null_mut(),
        )
    })
    .ok()?;
    Some(free)
}

/// The byte may be past the end of the file. The lock lasts until the file is closed.
pub fn lock_byte(file: &File, place: u64, flags: u32) -> Result<(), TryLockError> {
    let mut position = IO::OVERLAPPED::default();
    position.Anonymous.Anonymous =
        IO::OVERLAPPED_0_0 { Offset: place as u32, OffsetHigh: (place >> 32) as u32 };
    // SAFETY: the file is not opened for overlapped calls, so `position` is not used after this one.
    match check(unsafe { fs::LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &raw mut position) })
    {
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => {
            Err(TryLockError::WouldBlock)
        }
        other => other.map_err(TryLockError::Error),
    }
}
