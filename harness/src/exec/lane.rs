//! One direction of a dialogue. It holds what has been said until the listener takes it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};

use crate::system::pipes::{self, Sink, Source};

/// A speaker this far ahead of its listener is made to wait.
const MOST_PENDING: usize = 8 << 20;

pub struct Lane {
    /// Absent once the speaker has closed its end.
    source: Option<Source>,
    /// Absent once we have closed ours.
    sink: Option<Sink>,
    pending: VecDeque<u8>,
    /// How many bytes have been said.
    pub total: u64,
}

impl Lane {
    /// Also returns the speaker's standard output and the listener's standard input.
    pub fn new() -> io::Result<(Lane, File, File)> {
        let ((source, stdout), (sink, stdin)) = (pipes::source()?, pipes::sink()?);
        Ok((
            Lane { source: Some(source), sink: Some(sink), pending: VecDeque::new(), total: 0 },
            stdout,
            stdin,
        ))
    }

    pub fn source_to_read(&self) -> Option<&Source> {
        self.source.as_ref().filter(|_| self.pending.len() < MOST_PENDING)
    }

    pub fn sink_to_write(&self) -> Option<&Sink> {
        self.sink.as_ref().filter(|_| !self.pending.is_empty())
    }

    /// Returns what was said.
    pub fn take_in<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let count = self.source.as_mut().map_or(Ok(0), |source| source.read(buffer))?;
        if count == 0 {
            self.source = None;
        }
        self.total += count as u64;
        self.pending.extend(&buffer[..count]);
        Ok(&buffer[..count])
    }

    pub fn pass_on(&mut self) {
        while !self.pending.is_empty() {
            match self.sink.as_mut().map(|sink| sink.write(self.pending.as_slices().0)) {
                Some(Ok(count)) => _ = self.pending.drain(..count),
                Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => return,
                // The listener has gone, which is its own affair.
                _ => self.pending.clear(),
            }
        }
    }

    pub fn speaker_is_done(&self) -> bool {
        self.source.is_none()
    }

    /// Whether all has been passed on, and the listener has yet to be told that no more is coming.
    pub fn is_spent(&self) -> bool {
        self.source.is_none() && self.pending.is_empty() && self.sink.is_some()
    }

    pub fn was_all_read(&self) -> bool {
        self.sink.as_ref().is_some_and(pipes::was_all_read)
    }

    /// Tells the listener that no more is coming. Returns whether that is news to it.
    pub fn close(&mut self) -> bool {
        self.pending.clear();
        self.sink.take().is_some()
    }
}
