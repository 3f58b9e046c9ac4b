//! Follows one running program to its end, and holds it to its limits.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::process::{Crash, Ending, Limits, Outcome, Seclusion, Stop, Usage};
use crate::units::ByteSize;

/// How often a program is looked at. One that ends sooner costs no sample at all.
pub const SAMPLE_PERIOD: Duration = Duration::from_millis(10);
const MOST_FILES: usize = 4096;

/// A program and all that it has started, as a system lets us see them.
pub trait Running {
    fn wait(&mut self, timeout: Duration) -> io::Result<Wake>;
    /// It may stop counting once there are more than `most_tasks`.
    fn sample(&mut self, most_tasks: usize) -> Sample;
    /// The size of the largest stack at the last sample.
    fn stack_size(&self) -> ByteSize;
    /// Kills whatever is left. Returns how the first process ended, the totals, and stderr.
    fn end(self) -> io::Result<(Ending, Sample, Excerpt)>;
}

pub enum Wake {
    Ended,
    Dismissed,
    StillRunning,
}

/// What a program is doing. Only Linux tells what it waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub enum Activity {
    /// Running, waiting for a core, or just starting or ending.
    Busy,
    /// Blocked in reading a pipe.
    Reading,
    /// Waiting for time to pass.
    Napping,
    Waiting,
}

/// What a program has used so far.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub cpu: Duration,
    pub peak_memory: ByteSize,
    pub tasks: usize,
    /// Whether any thread is running or waiting for a core.
    pub is_runnable: bool,
    /// In files that it has deleted but still holds open.
    pub hidden_space: ByteSize,
}

pub struct Watchdog<'a> {
    pub started: Instant,
    pub limits: Limits,
    /// Absent when it is a pipe.
    pub stdout: Option<File>,
    pub scratch: &'a Path,
    pub seclusion: Seclusion,
}

impl Watchdog<'_> {
    /// Returns when the program and everything that it started are dead.
    pub fn watch(&self, mut program: impl Running) -> io::Result<Outcome> {
        let stop = self.wait_for_a_stop(&mut program);
        let wall = self.started.elapsed();
        let (ending, totals, stderr) = program.end()?;
        let left_files = self.scratch.read_dir()?.next().is_some();
        let was_cut_off = matches!(ending, Ending::Crashed(Crash::FileTooLarge, _));
        let wrote_too_much = was_cut_off || (left_files && self.has_too_many_files(ByteSize(0)));
        let stop =
            stop?.or_else(|| self.too_much_output()).or(wrote_too_much.then_some(Stop::Files));
        let usage = Usage { cpu: totals.cpu, wall, memory: totals.peak_memory };
        Ok(Outcome {
            ending,
            stop,
            usage,
            stderr: stderr.into_text(),
            left_files,
            seclusion: self.seclusion,
        })
    }

    /// `None` if the program ends by itself.
    fn wait_for_a_stop(&self, program: &mut impl Running) -> io::Result<Option<Stop>> {
        let (mut last_sample, mut idle) = (self.started, Duration::ZERO);
        loop {
            match program.wait(SAMPLE_PERIOD.saturating_sub(last_sample.elapsed()))? {
                Wake::Ended => return Ok(None),
                Wake::Dismissed => return Ok(Some(Stop::Dismissed)),
                Wake::StillRunning if last_sample.elapsed() < SAMPLE_PERIOD => continue,
                Wake::StillRunning => {}
            }
            let since = std::mem::replace(&mut last_sample, Instant::now()).elapsed();
            let sample = program.sample(self.limits.tasks);
            if !sample.is_runnable {
                // Much more than a period means that we were frozen too, as in a paused container.
                idle += since.min(10 * SAMPLE_PERIOD);
            }
            if let Some(stop) = self.limit_passed(program, &sample, idle) {
                return Ok(Some(stop));
            }
        }
    }

    fn limit_passed(
        &self,
        program: &impl Running,
        sample: &Sample,
        idle: Duration,
    ) -> Option<Stop> {
        let limits = &self.limits;
        if sample.tasks > limits.tasks {
            Some(Stop::Tasks)
        } else if sample.peak_memory > limits.memory {
            Some(if program.stack_size().0 > limits.memory.0 / 2 {
                Stop::Stack
            } else {
                Stop::Memory
            })
        } else if sample.cpu > limits.cpu {
            Some(Stop::Cpu)
        } else if idle > limits.idle {
            Some(Stop::Idle)
        } else {
            self.too_much_output()
                .or_else(|| self.has_too_many_files(sample.hidden_space).then_some(Stop::Files))
        }
    }

    fn too_much_output(&self) -> Option<Stop> {
        let size = self.stdout.as_ref()?.metadata().ok()?.len();
        (size > self.limits.output.0).then_some(Stop::Output)
    }

    /// Files that cannot be counted are too many as well.
    fn has_too_many_files(&self, mut space: ByteSize) -> bool {
        for (count, entry) in
            walkdir::WalkDir::new(self.scratch).min_depth(1).into_iter().enumerate()
        {
            match entry.and_then(|entry| entry.metadata()) {
                _ if count >= MOST_FILES => return true,
                Ok(file) => space.0 += file.len(),
                // The program removed it meanwhile.
                Err(error)
                    if error
                        .io_error()
                        .is_some_and(|error| error.kind() != io::ErrorKind::PermissionDenied) => {}
                Err(_) => return true,
            }
        }
        space > self.limits.output
    }
}

/// The start and the end of a stream of any length.
#[derive(Default)]
pub struct Excerpt {
    bytes: Vec<u8>,
    each_end: usize,
    has_gap: bool,
}

impl Excerpt {
    pub fn keeping(most: ByteSize) -> Excerpt {
        Excerpt { each_end: most.0 as usize / 2, ..Excerpt::default() }
    }

    /// Returns whether there may be more to read at once.
    pub fn read_from(&mut self, pipe: impl io::Read) -> bool {
        let read = io::Read::read_to_end(&mut pipe.take(64 << 10), &mut self.bytes);
        if self.bytes.len() > 3 * self.each_end {
            self.drop_the_middle();
        }
        read.is_ok_and(|count| count > 0)
    }

    fn drop_the_middle(&mut self) {
        if self.bytes.len() > 2 * self.each_end {
            self.bytes.drain(self.each_end..self.bytes.len() - self.each_end);
            self.has_gap = true;
        }
    }

    fn into_text(mut self) -> String {
        self.drop_the_middle();
        if self.has_gap {
            self.bytes.splice(self.each_end..self.each_end, "\n…\n".bytes());
        }
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::USUAL_STDERR;
    use crate::process::examples::LIMITS;

    /// Shows the same sample each time, and ends after `wakes`.
    struct Pretend {
        sample: Sample,
        stack: ByteSize,
        wakes: usize,
    }

    impl Running for Pretend {
        fn wait(&mut self, timeout: Duration) -> io::Result<Wake> {
            std::thread::sleep(timeout);
            self.wakes -= 1;
            Ok(if self.wakes == 0 { Wake::Ended } else { Wake::StillRunning })
        }

        fn sample(&mut self, _: usize) -> Sample {
            self.sample
        }

        fn stack_size(&self) -> ByteSize {
            self.stack
        }

        fn end(self) -> io::Result<(Ending, Sample, Excerpt)> {
            Ok((Ending::Exited(0), self.sample, Excerpt::default()))
        }
    }

    #[test]
    fn each_limit_stops_a_program_only_once_it_is_passed() {
        let at_the_limits = Sample {
            cpu: LIMITS.cpu,
            peak_memory: LIMITS.memory,
            tasks: LIMITS.tasks,
            is_runnable: true,
            hidden_space: LIMITS.output,
        };
        let large = Sample { peak_memory: ByteSize::mib(65), ..at_the_limits };
        for (sample, stack, stop) in [
            (at_the_limits, 0, None),
            (Sample { cpu: 2 * LIMITS.cpu, ..at_the_limits }, 0, Some(Stop::Cpu)),
            (Sample { tasks: 5, ..large }, 0, Some(Stop::Tasks)),
            (large, 1, Some(Stop::Memory)),
            (large, 60, Some(Stop::Stack)),
            (Sample { is_runnable: false, ..at_the_limits }, 0, Some(Stop::Idle)),
            (Sample { hidden_space: ByteSize::kib(2), ..at_the_limits }, 0, Some(Stop::Files)),
        ] {
            let (scratch, limits) =
                (tempfile::tempdir().unwrap(), Limits { idle: SAMPLE_PERIOD, ..LIMITS });
            let watchdog = Watchdog {
                started: Instant::now(),
                limits,
                stdout: None,
                scratch: scratch.path(),
                seclusion: Seclusion::None,
            };
            assert_eq!(
                watchdog
                    .watch(Pretend { sample, stack: ByteSize::mib(stack), wakes: 5 })
                    .unwrap()
                    .stop,
                stop
            );
        }
    }

    #[test]
    fn an_excerpt_keeps_both_ends() {
        let (text, mut excerpt) =
            (format!("start{}end", "x".repeat(200_000)), Excerpt::keeping(USUAL_STDERR));
        let mut rest = text.as_bytes();
        while excerpt.read_from(&mut rest) {}
        let kept = excerpt.into_text();
        assert!(
            kept.starts_with("start")
                && kept.contains('…')
                && kept.ends_with("end")
                && kept.len() < 17_000
        );
    }
}
