//! Measures and ends a running program, with all that it has started.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation as status;
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::Alarm;
use super::supervisor::State;
use super::sys::{self, Job};
use crate::process::{Crash, Ending, Limits};
use crate::system::watchdog::{Excerpt, Running, Sample, Wake};
use crate::units::ByteSize;

/// Windows does not say cheaply whether a thread wants a core. One that has had none for this long
/// is taken to be asleep.
const LONGEST_WAIT_FOR_A_CORE: Duration = Duration::from_millis(250);
/// A process that is stuck in a driver may never end.
const LONGEST_DEATH: Duration = Duration::from_secs(5);

pub struct Tree {
    job: Job,
    child: Child,
    stderr: JoinHandle<Excerpt>,
    alarm: Alarm,
    state: Arc<State>,
    totals: Sample,
    last_worked: Instant,
}

impl Tree {
    pub fn start(
        mut command: Command,
        limits: &Limits,
        alarm: Alarm,
        state: Arc<State>,
    ) -> io::Result<Tree> {
        // Only a backstop between samples.
        let job = Job::new(4 * limits.tasks as u32, 0)?;
        let (pipe, stderr_end) = io::pipe()?;
        // In a group of its own it does not get Ctrl-C, and so cannot be blamed for dying of that.
        command.stderr(stderr_end).creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
        let mut child = command.spawn()?;
        job.add(&child).and_then(|()| sys::resume(&child)).inspect_err(|_| _ = child.kill())?;
        let mut excerpt = Excerpt::keeping(limits.stderr);
        let stderr = thread::Builder::new().spawn(move || {
            while excerpt.read_from(&pipe) {}
            excerpt
        })?;
        Ok(Tree {
            job,
            child,
            stderr,
            alarm,
            state,
            totals: Sample::default(),
            last_worked: Instant::now(),
        })
    }
}

impl Running for Tree {
    fn wait(&mut self, timeout: Duration) -> io::Result<Wake> {
        Ok(if sys::wait(&self.child, timeout)? {
            Wake::Ended
        } else if self.alarm.has_rung() || self.state.dismissal.has_rung() {
            Wake::Dismissed
        } else {
            Wake::StillRunning
        })
    }

    fn sample(&mut self, _most_tasks: usize) -> Sample {
        let (cpu, tasks) = self.job.cpu_and_processes();
        if cpu > self.totals.cpu {
            self.last_worked = Instant::now();
        }
        let is_runnable = self.last_worked.elapsed() < LONGEST_WAIT_FOR_A_CORE;
        self.state.is_asleep.store(!is_runnable, SeqCst);
        let together =
            ByteSize(self.job.processes().map(|process| sys::memory(&process).now.0).sum());
        let peak_memory = self.totals.peak_memory.max(together).max(sys::memory(&self.child).peak);
        self.totals = Sample { cpu, peak_memory, tasks, is_runnable, hidden_space: ByteSize(0) };
        self.totals
    }

    /// A full stack is a crash of its own here.
    fn stack_size(&self) -> ByteSize {
        ByteSize(0)
    }

    fn end(mut self) -> io::Result<(Ending, Sample, Excerpt)> {
        self.job.terminate(status::STATUS_CONTROL_C_EXIT as u32)?;
        let code = self.child.wait()?.code().unwrap_or_default();
        let deadline = Instant::now() + LONGEST_DEATH;
        while self.sample(0).tasks > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        let stderr = self.stderr.join().expect("reading does not panic");
        Ok((ending(code)?, self.totals, stderr))
    }
}

/// Runs a program on our own console. Its stack is what it was built with.
pub fn run_in_the_foreground(mut command: Command, _stack: ByteSize) -> io::Result<Ending> {
    ending(command.status()?.code().unwrap_or_default())
}

/// A crash is an exit with the code of the exception.
fn ending(code: i32) -> io::Result<Ending> {
    let (kind, name) = match code {
        status::STATUS_DLL_NOT_FOUND
        | status::STATUS_ENTRYPOINT_NOT_FOUND
        | status::STATUS_INVALID_IMAGE_FORMAT => {
            return Err(io::Error::other(format!(
                "it could not start ({code:#010X}), as a DLL is missing or of the wrong kind: \
                 put its compiler's folder first on the PATH, or link with -static"
            )));
        }
        status::STATUS_ACCESS_VIOLATION => (Crash::BadAccess, "ACCESS_VIOLATION"),
        status::STATUS_STACK_OVERFLOW => (Crash::StackOverflow, "STACK_OVERFLOW"),
        status::STATUS_INTEGER_DIVIDE_BY_ZERO => (Crash::Arithmetic, "INTEGER_DIVIDE_BY_ZERO"),
        status::STATUS_INTEGER_OVERFLOW => (Crash::Other, "INTEGER_OVERFLOW"),
        status::STATUS_ILLEGAL_INSTRUCTION => (Crash::Trap, "ILLEGAL_INSTRUCTION"),
        status::STATUS_BREAKPOINT => (Crash::Trap, "BREAKPOINT"),
        status::STATUS_HEAP_CORRUPTION => (Crash::Abort, "HEAP_CORRUPTION"),
        // `abort` uses this too, so its own name, which is of a buffer overrun, would mislead.
        status::STATUS_STACK_BUFFER_OVERRUN => (Crash::Abort, "an abort"),
        status::STATUS_CONTROL_C_EXIT => (Crash::Killed, "CONTROL_C_EXIT"),
        // Not every negative code, since `return -1` is one.
        _ if code as u32 >> 16 == 0xC000 => (Crash::Other, "an exception"),
        _ => return Ok(Ending::Exited(code)),
    };
    Ok(Ending::Crashed(kind, format!("{name} ({code:#010X})")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_exceptions_code_is_a_crash() {
        assert_eq!(ending(-1).unwrap(), Ending::Exited(-1));
        let name = "STACK_OVERFLOW (0xC00000FD)".into();
        assert_eq!(
            ending(0xC00000FD_u32 as i32).unwrap(),
            Ending::Crashed(Crash::StackOverflow, name)
        );
        assert!(ending(0xC0000135_u32 as i32).unwrap_err().to_string().contains("DLL"));
    }
}
