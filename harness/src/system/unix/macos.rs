//! What macOS's libproc says about processes. The fields are filled in XNU's `bsd_kern.c`.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use mach2::mach_time::mach_timebase_info;
use rustix::process::Pid;

use super::tree::Process;
use crate::system::Activity;
use crate::units::ByteSize;

/// The unit of `ru_maxrss`.
pub const PEAK_UNIT: ByteSize = ByteSize(1);

/// # Safety
///
/// `Info` must be the structure of plain numbers that `flavor` fills.
unsafe fn info<Info>(pid: Pid, flavor: c_int) -> Option<Info> {
    let size = size_of::<Info>() as c_int;
    // SAFETY: zero is valid for plain numbers, and the call writes no more than `size` bytes.
    unsafe {
        let mut info: Info = std::mem::zeroed();
        let written = libc::proc_pidinfo(pid.as_raw_pid(), flavor, 0, (&raw mut info).cast(), size);
        (written == size).then_some(info)
    }
}

/// `list` is given a buffer and its size in bytes, and returns how many ids it wrote.
fn ids(list: impl Fn(*mut c_void, c_int) -> c_int) -> Vec<Pid> {
    // More than the system lets there be.
    let mut ids: Vec<libc::pid_t> = vec![0; 1 << 15];
    let count = list(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as c_int);
    ids.into_iter().take(count.max(0) as usize).filter_map(Pid::from_raw).collect()
}

/// A tick is a nanosecond on Intel's processors, and about 42 on Apple's.
fn from_ticks(ticks: u64) -> Duration {
    let mut scale = mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: the pointer is to a live value of the type that the call writes.
    unsafe { mach_timebase_info(&raw mut scale) };
    Duration::from_nanos(ticks * u64::from(scale.numer) / u64::from(scale.denom))
}

pub struct Parentage;

impl Parentage {
    pub fn now() -> Parentage {
        Parentage
    }

    pub fn children(&self, pid: Pid) -> Vec<Pid> {
        // SAFETY: `ids` passes a buffer with its true size.
        ids(|buffer, size| unsafe { libc::proc_listchildpids(pid.as_raw_pid(), buffer, size) })
    }

    /// A process and its children.
    pub fn examine(&self, pid: Pid, _most_threads: usize) -> Option<(Process, Vec<Pid>)> {
        // SAFETY: that flavor fills this structure.
        let all: libc::proc_taskallinfo = unsafe { info(pid, libc::PROC_PIDTASKALLINFO) }?;
        let task = all.ptinfo;
        let process = Process {
            pid,
            parent: Pid::from_raw(all.pbsd.pbi_ppid as i32)?,
            threads: task.pti_threadnum as usize,
            runnable: task.pti_numrunning > 0,
            disowns_children: false,
            own_cpu: from_ticks(task.pti_total_user + task.pti_total_system),
            // It comes with the totals, when the process ends.
            reaped_children_cpu: Duration::ZERO,
            resident: ByteSize(task.pti_resident_size),
        };
        Some((process, self.children(pid)))
    }
}

/// These are not known here.
impl Process {
    pub fn proportional_size(&self) -> Option<ByteSize> {
        None
    }

    pub fn stack_size(&self) -> Option<ByteSize> {
        None
    }

    pub fn deleted_files_size(&self, _device: u64) -> u64 {
        0
    }
}

pub fn reason_for_sleep(_: &[Process]) -> Activity {
    Activity::Waiting
}

pub fn all_processes() -> Vec<Pid> {
    // SAFETY: `ids` passes a buffer with its true size.
    ids(|buffer, size| unsafe { libc::proc_listallpids(buffer, size) })
}

pub fn task_count() -> u64 {
    all_processes().len() as u64
}

pub fn current_folder(pid: Pid) -> Option<PathBuf> {
    // SAFETY: that flavor fills this structure.
    let folders: libc::proc_vnodepathinfo = unsafe { info(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    let bytes =
        Vec::from_iter(folders.pvi_cdir.vip_path.as_flattened().iter().map(|&byte| byte as u8));
    Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&bytes).ok()?.to_bytes()).into())
}

/// The hard limit is lower still.
pub fn largest_stack() -> ByteSize {
    ByteSize::mib(64)
}

/// Half of all there is, since macOS keeps little free and compresses the rest on demand.
pub fn memory_available() -> Option<ByteSize> {
    // SAFETY: the call takes no pointer.
    let pages = u64::try_from(unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }).ok()?;
    Some(ByteSize(pages * rustix::param::page_size() as u64 / 2))
}
