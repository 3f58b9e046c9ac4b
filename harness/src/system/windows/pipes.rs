//! The pipes of a dialogue, and waiting on them.
//!
//! An anonymous pipe cannot be polled. So each has a thread that blocks on it, and wakes the thread
//! that made it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::OwnedHandle;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::Supervisor;
use super::line_ends::Filter;

const PIECE: usize = 32 << 10;

/// Our end of a program's standard output.
pub struct Source {
    /// An empty piece marks the end.
    pieces: Receiver<Vec<u8>>,
    pieces_waiting: Arc<AtomicUsize>,
    unread: VecDeque<u8>,
}

/// Our end of a program's standard input. A write that would wait fails with `WouldBlock`.
pub struct Sink {
    pieces: Sender<Vec<u8>>,
    pieces_waiting: Arc<AtomicUsize>,
}

/// Also returns the program's end.
pub fn source() -> io::Result<(Source, File)> {
    let ((mut pipe, theirs), (sender, pieces)) = (io::pipe()?, mpsc::sync_channel(1));
    let pieces_waiting = Arc::new(AtomicUsize::new(0));
    let (waiting, owner) = (pieces_waiting.clone(), thread::current());
    let offer = move |piece| {
        waiting.fetch_add(1, SeqCst);
        owner.unpark();
        sender.send(piece).is_ok()
    };
    thread::Builder::new().spawn(move || {
        let (mut filter, mut buffer) = (Filter::default(), vec![0; PIECE]);
        loop {
            let count = pipe.read(&mut buffer).unwrap_or(0);
            let piece = filter.pass(&buffer[..count]);
            let is_heard = piece.is_empty() || offer(piece);
            if count == 0 || !is_heard {
                return offer(Vec::new());
            }
        }
    })?;
    Ok((
        Source { pieces, pieces_waiting, unread: VecDeque::new() },
        OwnedHandle::from(theirs).into(),
    ))
}

pub fn sink() -> io::Result<(Sink, File)> {
    let ((theirs, mut pipe), (pieces, receiver)) = (io::pipe()?, mpsc::channel::<Vec<u8>>());
    let pieces_waiting = Arc::new(AtomicUsize::new(0));
    let (waiting, owner) = (pieces_waiting.clone(), thread::current());
    thread::Builder::new().spawn(move || {
        for piece in receiver {
            // The listener may have gone, which is its own affair.
            _ = pipe.write_all(&piece);
            waiting.fetch_sub(1, SeqCst);
            owner.unpark();
        }
    })?;
    Ok((Sink { pieces, pieces_waiting }, OwnedHandle::from(theirs).into()))
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.unread = self.pieces.recv().unwrap_or_default().into();
            self.pieces_waiting.fetch_sub(1, SeqCst);
        }
        self.unread.read(buffer)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !was_all_read(self) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let piece = &bytes[..bytes.len().min(PIECE)];
        self.pieces_waiting.fetch_add(1, SeqCst);
        self.pieces.send(piece.into()).map_err(io::Error::other)?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// As far as we can tell: the pipe has taken it all.
pub fn was_all_read(sink: &Sink) -> bool {
    sink.pieces_waiting.load(SeqCst) == 0
}

/// Something to wait for.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    Readable(&'a Source),
    Writable(&'a Sink),
    Ended(&'a Supervisor),
}

/// Returns the labels of the events that have happened, which are none if `timeout` passes.
pub fn wait<Label: Copy>(events: &[(Label, Event)], timeout: Duration) -> io::Result<Vec<Label>> {
    let has_happened = |event: &Event| match event {
        Event::Readable(source) => {
            !source.unread.is_empty() || source.pieces_waiting.load(SeqCst) > 0
        }
        Event::Writable(sink) => was_all_read(sink),
        Event::Ended(supervisor) => supervisor.has_ended(),
    };
    let started = Instant::now();
    loop {
        let happened = events.iter().filter(|(_, event)| has_happened(event));
        let labels = Vec::from_iter(happened.map(|(label, _)| *label));
        if !labels.is_empty() || started.elapsed() >= timeout {
            return Ok(labels);
        }
        thread::park_timeout(timeout.saturating_sub(started.elapsed()));
    }
}
