//! The pipes of a dialogue, and waiting on them.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;

use super::Supervisor;

/// Our end of a program's standard output.
pub type Source = PipeReader;
/// Our end of a program's standard input. A write that would wait fails with `WouldBlock`.
pub type Sink = PipeWriter;

/// Also returns the program's end.
pub fn source() -> io::Result<(Source, File)> {
    io::pipe().map(|(ours, theirs)| (ours, OwnedFd::from(theirs).into()))
}

pub fn sink() -> io::Result<(Sink, File)> {
    let (theirs, ours) = io::pipe()?;
    rustix::fs::fcntl_setfl(&ours, OFlags::NONBLOCK)?;
    Ok((ours, OwnedFd::from(theirs).into()))
}

pub fn was_all_read(sink: &Sink) -> bool {
    rustix::io::ioctl_fionread(sink) == Ok(0)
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
    let request = |&(_, event): &(Label, _)| match event {
        Event::Readable(source) => PollFd::from_borrowed_fd(source.as_fd(), PollFlags::IN),
        Event::Writable(sink) => PollFd::from_borrowed_fd(sink.as_fd(), PollFlags::OUT),
        Event::Ended(supervisor) => readable(supervisor.as_fd()),
    };
    let mut requests: Vec<_> = events.iter().map(request).collect();
    poll_for(&mut requests, timeout)?;
    let happened = events.iter().zip(requests).filter(|(_, request)| !request.revents().is_empty());
    Ok(happened.map(|((label, _), _)| *label).collect())
}

pub(super) fn readable(file: BorrowedFd) -> PollFd {
    PollFd::from_borrowed_fd(file, PollFlags::IN)
}

pub(super) fn poll_for(requests: &mut [PollFd], timeout: Duration) -> io::Result<()> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    Ok(rustix::io::retry_on_intr(|| poll(requests, Some(&timeout))).map(drop)?)
}
