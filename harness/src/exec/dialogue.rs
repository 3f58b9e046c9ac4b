//! Runs a solution against an interactor, relaying what each says to the other.
//!
//! Standing in the middle is what makes the result the same every time. Neither side can get
//! SIGPIPE, neither blocks on a full pipe, and the interactor learns that the solution has gone
//! only once it has dealt with everything that the solution said.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags};
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::affinity::Core;
use super::pool::Runner;
use super::watchdog::{SAMPLE_PERIOD, poll_for};
use super::{Invocation, Outcome, Pool, Stop, tree};

/// A speaker this far ahead of its listener is made to wait.
const MOST_PENDING: usize = 8 << 20;
/// An interactor that sleeps this long is waiting for input, in some other way than by reading.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
const TRANSCRIPT_BYTES: usize = 2 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Solution,
    Interactor,
}

pub struct Dialogue {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// Whether the interactor ended without having been told that the solution had.
    pub interactor_first: bool,
    /// The last things said, in order.
    pub transcript: Vec<(Speaker, Vec<u8>)>,
}

/// One direction of the dialogue.
struct Lane {
    speaker: Speaker,
    source: Option<PipeReader>,
    sink: Option<PipeWriter>,
    pending: VecDeque<u8>,
    total: u64,
}

impl Lane {
    /// Also returns the speaker's standard output and the listener's standard input.
    fn new(speaker: Speaker) -> io::Result<(Lane, PipeWriter, PipeReader)> {
        let ((source, stdout), (stdin, sink)) = (io::pipe()?, io::pipe()?);
        rustix::fs::fcntl_setfl(&sink, OFlags::NONBLOCK)?;
        let (source, sink, pending) = (Some(source), Some(sink), VecDeque::new());
        Ok((Lane { speaker, source, sink, pending, total: 0 }, stdout, stdin))
    }

    fn listening(&self) -> Option<&PipeReader> {
        self.source.as_ref().filter(|_| self.pending.len() < MOST_PENDING)
    }

    fn take_in(
        &mut self,
        buffer: &mut [u8],
        heard: &mut VecDeque<(Speaker, u8)>,
    ) -> io::Result<()> {
        let Some(source) = &mut self.source else { return Ok(()) };
        let count = source.read(buffer)?;
        if count == 0 {
            self.source = None;
        }
        self.total += count as u64;
        self.pending.extend(&buffer[..count]);
        let end = &buffer[count.saturating_sub(TRANSCRIPT_BYTES)..count];
        heard.extend(end.iter().map(|&byte| (self.speaker, byte)));
        heard.drain(..heard.len().saturating_sub(TRANSCRIPT_BYTES));
        Ok(())
    }

    fn pass_on(&mut self) {
        while !self.pending.is_empty() {
            match self.sink.as_mut().map(|sink| sink.write(self.pending.as_slices().0)) {
                Some(Ok(count)) => drop(self.pending.drain(..count)),
                Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => return,
                // The listener has gone, which is its own affair.
                _ => self.pending.clear(),
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.source.is_none() && self.pending.is_empty()
    }

    fn was_all_read(&self) -> bool {
        self.sink.as_ref().is_some_and(|sink| rustix::io::ioctl_fionread(sink) == Ok(0))
    }
}

fn asleep(runner: &Runner) -> bool {
    let alive = tree::descendants(runner.pid, usize::MAX);
    !alive.is_empty() && !alive.iter().any(|process| process.runnable)
}

impl Pool {
    /// Runs both programs to their ends. The solution is dismissed if the interactor ends first, in
    /// any way but with the exit code `accept`.
    pub fn converse(
        &self,
        mut solution: Invocation,
        mut interactor: Invocation,
        accept: i32,
    ) -> Result<Dialogue> {
        // A side is idle only while the other is too, which only the relay can tell.
        let (limits, jury_patience) = (solution.limits, interactor.limits.idle);
        (solution.limits.idle, interactor.limits.idle) = (Duration::MAX, Duration::MAX);

        let (mut questions, solution_out, interactor_in) = Lane::new(Speaker::Solution)?;
        let (mut answers, interactor_out, solution_in) = Lane::new(Speaker::Interactor)?;
        let claim = Core::claim();
        let core = claim.as_ref();
        let mut jury =
            Some(self.start(&interactor, interactor_in.as_fd(), interactor_out.as_fd(), core)?);
        let contestant = self.start(&solution, solution_in.as_fd(), solution_out.as_fd(), core)?;
        let _tether = core.map(|core| core.tether(None));
        drop((solution_in, solution_out, interactor_in, interactor_out));

        let mut buffer = vec![0; 64 << 10];
        let mut heard = VecDeque::new();
        let (mut idle, mut stop, mut verdict) = (Duration::ZERO, None, None);
        let mut jury_idle = Duration::ZERO;
        let (mut quiet_since, mut playing) = (None, Some(&contestant));
        while jury.is_some()
            || playing.is_some()
            || questions.source.is_some()
            || answers.source.is_some()
        {
            let awaiting_last_words = questions.is_spent() && questions.sink.is_some();
            let timeout = if awaiting_last_words { SAMPLE_PERIOD / 20 } else { SAMPLE_PERIOD };
            match wait([&questions, &answers], [jury.as_ref(), playing], timeout)? {
                Some([question, answer, jury_ended, solution_ended]) => {
                    playing.take_if(|_| solution_ended);
                    for (lane, ready) in [(&mut questions, question), (&mut answers, answer)] {
                        if ready {
                            lane.take_in(&mut buffer, &mut heard)?;
                        }
                        lane.pass_on();
                    }
                    if let Some(runner) = jury.take_if(|_| jury_ended) {
                        let mut outcome = self.finish(runner, &interactor)?;
                        outcome.stop =
                            (jury_idle > jury_patience).then_some(Stop::Idle).or(outcome.stop);
                        let ended_first = questions.sink.take().is_some();
                        if ended_first && outcome.exit_code() != Some(accept) {
                            contestant.dismiss();
                        }
                        verdict = Some((outcome, ended_first));
                    }
                }
                // One may have spoken and fallen asleep since we listened, so we listen again.
                None if jury.iter().chain(playing).all(asleep)
                    && wait([&questions, &answers], [jury.as_ref(), playing], Duration::ZERO)?
                        .is_none() =>
                {
                    match jury
                        .as_ref()
                        .filter(|jury| playing.is_none() || tree::is_napping(jury.pid))
                    {
                        Some(_) => jury_idle += timeout,
                        None => idle += timeout,
                    }
                }
                None => {}
            }

            if answers.is_spent() {
                answers.sink = None;
            }
            if let Some(jury) =
                jury.as_ref().filter(|_| questions.is_spent() && questions.sink.is_some())
            {
                let wants_more = questions.was_all_read() && tree::is_reading_a_pipe(jury.pid);
                let since = quiet_since.filter(|_| asleep(jury)).unwrap_or_else(Instant::now);
                quiet_since = Some(since);
                questions.sink.take_if(|_| wants_more || since.elapsed() > LONGEST_PAUSE);
            }
            jury.iter().filter(|_| jury_idle > jury_patience).for_each(Runner::dismiss);
            if stop.is_none() && (idle > limits.idle || questions.total > limits.output.0) {
                stop = Some(if idle > limits.idle { Stop::Idle } else { Stop::Output });
                contestant.dismiss();
            }
        }

        drop((questions, answers));
        let mut solution = self.finish(contestant, &solution)?;
        solution.stop = stop.or(solution.stop);
        let (interactor, interactor_first) = verdict.expect("the loop waits for the interactor");
        let turns = heard.make_contiguous().chunk_by(|a, b| a.0 == b.0);
        let transcript = turns.map(|turn| (turn[0].0, turn.iter().map(|said| said.1).collect()));
        Ok(Dialogue { solution, interactor, interactor_first, transcript: transcript.collect() })
    }
}

/// Returns whether each lane has something to take in and whether each program has ended, or
/// `None` if nothing happened in `timeout`.
fn wait(
    lanes: [&Lane; 2],
    runners: [Option<&Runner>; 2],
    timeout: Duration,
) -> io::Result<Option<[bool; 4]>> {
    let [first, second] = lanes.map(|lane| lane.listening().map(AsFd::as_fd));
    let [third, fourth] = runners.map(|runner| runner.map(|runner| runner.channel.as_fd()));
    let sources = [first, second, third, fourth];
    let reads = sources.iter().flatten().map(|source| PollFd::new(source, PollFlags::IN));
    let blocked = lanes.iter().filter(|lane| !lane.pending.is_empty());
    let writes = blocked.flat_map(|lane| &lane.sink).map(|sink| PollFd::new(sink, PollFlags::OUT));
    let mut events: Vec<_> = reads.chain(writes).collect();
    let any = poll_for(&mut events, timeout)? > 0;
    let mut ready = events.iter().map(|event| !event.revents().is_empty());
    Ok(any.then(|| sources.map(|source| source.is_some() && ready.next() == Some(true))))
}
