//! Runs a Python script again and again, without starting Python each time.
//!
//! An interpreter is started in the sandbox like any program, and runs warm.py. Each run is a fork
//! of it, which is watched as usual. If a run is stopped or leaves a process behind, the interpreter
//! is killed with it, since they share a process group.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::process::getpid;

use super::channel::Channel;
use super::child::{self, Tree};
use super::kernel::Parentage;
use super::sys::{Child, Reaped};
use crate::process::{Command, Ending, Limits};
use crate::system::FileIdentity;
use crate::system::watchdog::{Excerpt, Running, Sample, Wake};
use crate::units::ByteSize;

/// For an interpreter to say that it is ready.
const PATIENCE: Duration = Duration::from_secs(5);

/// What must be the same for an interpreter to serve another run.
#[derive(PartialEq)]
pub struct Script {
    /// Without its arguments.
    pub command: Command,
    identity: Option<FileIdentity>,
    stack: ByteSize,
}

impl Script {
    /// Also returns the arguments of this run.
    pub fn of<'a>(command: &'a Command, limits: &Limits) -> Option<(Script, &'a [String])> {
        let (path, arguments) = command.python_script()?;
        let mut command = command.clone();
        command.words.truncate(command.words.len() - arguments.len());
        let identity = FileIdentity::of(path.as_ref());
        Some((Script { command, identity, stack: limits.stack }, arguments))
    }

    /// The words that start an interpreter for it, which takes its socket as descriptor 3.
    pub fn standing_by(&self) -> Vec<String> {
        let (mut words, place) = (self.command.words.clone(), self.command.words.len() - 1);
        words.splice(place..place, ["-c".into(), include_str!("warm.py").into()]);
        words
    }
}

/// Dropping it kills it.
pub struct Interpreter {
    /// Absent once it is dead.
    process: Option<Child>,
    channel: Channel,
}

impl Interpreter {
    /// `None` if it declines, as PyPy and a Python before 3.10 do.
    pub fn once_ready(process: Child, channel: Channel) -> Option<Interpreter> {
        let interpreter = Interpreter { process: Some(process), channel };
        interpreter.channel.receive_text(PATIENCE).map(|_| interpreter)
    }

    /// `files` become descriptors 0, 1, 2 and so on. Returns what the watchdog is to wait on.
    pub fn fork(
        &self,
        arguments: &[String],
        largest_file: u64,
        files: &[BorrowedFd],
    ) -> io::Result<Child> {
        let request = [&[largest_file.to_string()], arguments].concat().join("\0");
        self.channel.send_bytes(request.as_bytes(), files)?;
        let pid = self.process.as_ref().ok_or(io::ErrorKind::NotFound)?.pid;
        Ok(Child { pid, ended: self.channel.as_fd().try_clone_to_owned()?, is_only_a_parent: true })
    }

    pub fn is_alive(&self) -> bool {
        self.process.is_some()
    }

    /// How the fork ended, if it has.
    fn report(&self) -> Option<Reaped> {
        let text = self.channel.receive_text(Duration::ZERO)?;
        let mut numbers = text.split(' ').map(|word| word.parse::<u64>().ok());
        let (status, cpu, peak) = (numbers.next()??, numbers.next()??, numbers.next()??);
        Some(Reaped::new(status as i32, Duration::from_micros(cpu), peak))
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        if let Some(process) = &self.process {
            _ = child::kill_everything(process, |_| {});
        }
    }
}

pub struct Fork<'a> {
    pub tree: Tree<'a>,
    pub interpreter: &'a mut Interpreter,
}

impl Running for Fork<'_> {
    fn wait(&mut self, timeout: Duration) -> io::Result<Wake> {
        self.tree.wait(timeout)
    }

    fn sample(&mut self, most_tasks: usize) -> Sample {
        self.tree.sample(most_tasks)
    }

    fn stack_size(&self) -> ByteSize {
        self.tree.stack_size()
    }

    fn end(self) -> io::Result<(Ending, Sample, Excerpt)> {
        let Fork { mut tree, interpreter } = self;
        let ending = interpreter.report().map(|reaped| {
            tree.tally.add(&reaped);
            reaped.ending
        });
        // Whatever outlived the fork is our child by now.
        let is_alone = || Parentage::now().children(getpid()) == [tree.child.pid];
        match ending {
            Some(ending @ Ending::Exited(_)) if is_alone() => Ok(tree.sum_up(ending)),
            ending => {
                interpreter.process = None;
                let (killed, totals, stderr) = tree.end()?;
                Ok((ending.unwrap_or(killed), totals, stderr))
            }
        }
    }
}
