//! Runs a solution against an interactor, relaying what each says to the other.
//!
//! Standing in the middle is what makes the result the same every time. Neither side dies of a
//! closed pipe, neither blocks on a full one, and the interactor learns that the solution has gone
//! only once it has dealt with everything that the solution said.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::lane::Lane;
use super::pool::Worker;
use super::{Files, Finished, Invocation, Pool};
use crate::process::Speaker::{self, Interactor, Solution};
use crate::process::{Dialogue, Limits, Stop};
use crate::system::pipes::{self, Event};
use crate::system::{Activity, Core, SAMPLE_PERIOD, Supervisor};

/// An interactor that sleeps this long is waiting for input, in some other way than by reading.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
const TRANSCRIPT_BYTES: usize = 2 << 10;

struct Party<'a> {
    invocation: Invocation<'a>,
    limits: Limits,
    state: State,
    /// What it says.
    lane: Lane,
    idle: Duration,
    /// The limit for which the relay dismissed it.
    stop: Option<Stop>,
}

enum State {
    Running(Worker),
    /// Only while its outcome is being collected.
    Ending,
    Ended(Finished),
}

#[derive(Clone, Copy)]
enum Happening {
    Spoke(Speaker),
    CanPassOn(Speaker),
    Ended(Speaker),
}

struct Relay<'a> {
    pool: &'a Pool,
    core: Core,
    solution: Party<'a>,
    interactor: Party<'a>,
    /// The exit codes by which the interactor accepts.
    accept: &'a [i32],
    interactor_first: bool,
    /// Of the interactor, once the solution has said its last.
    asleep_since: Option<Instant>,
    heard: VecDeque<(Speaker, u8)>,
}

impl Pool {
    /// Runs both programs to their ends. The solution is dismissed if the interactor ends first, in
    /// any way but with an exit code in `accept`. Also returns the interactor's files.
    pub fn converse(
        &self,
        solution: Invocation,
        interactor: Invocation,
        accept: &[i32],
    ) -> Result<(Dialogue, Files)> {
        let (questions, solution_out, interactor_in) = Lane::new()?;
        let (answers, interactor_out, solution_in) = Lane::new()?;
        let core = Core::claim();
        let interactor =
            Party::start(self, &core, interactor, answers, [interactor_in, interactor_out])?;
        let solution = Party::start(self, &core, solution, questions, [solution_in, solution_out])?;
        core.pin_this_thread();

        Relay {
            pool: self,
            core,
            solution,
            interactor,
            accept,
            interactor_first: false,
            asleep_since: None,
            heard: VecDeque::new(),
        }
        .run()
    }
}

impl<'a> Party<'a> {
    fn start(
        pool: &Pool,
        core: &Core,
        mut invocation: Invocation<'a>,
        lane: Lane,
        [stdin, stdout]: [File; 2],
    ) -> Result<Party<'a>> {
        let (limits, worker) = (invocation.limits, pool.lease(&invocation, None)?);
        // A side is idle only while the other is too, which only the relay can tell.
        invocation.limits.idle = Duration::MAX;
        core.pin(&worker.supervisor);
        worker.place_files(&invocation)?;
        worker.start(&invocation, &stdin, &stdout)?;
        Ok(Party {
            invocation,
            limits,
            state: State::Running(worker),
            lane,
            idle: Duration::ZERO,
            stop: None,
        })
    }

    fn supervisor(&self) -> Option<&Supervisor> {
        if let State::Running(worker) = &self.state { Some(&worker.supervisor) } else { None }
    }

    fn dismiss(&self) {
        if let Some(supervisor) = self.supervisor() {
            supervisor.dismiss();
        }
    }

    fn activity(&self) -> Option<Activity> {
        self.supervisor().map(Supervisor::activity)
    }

    fn has_succeeded(&self) -> bool {
        let State::Ended(Finished { outcome, .. }) = &self.state else { return false };
        self.stop.is_none()
            && outcome.exit_code() == Some(0)
            && outcome.usage.memory <= self.limits.memory
    }

    fn is_over(&self) -> bool {
        self.supervisor().is_none() && self.lane.speaker_is_done()
    }

    fn events(&self, who: Speaker) -> impl Iterator<Item = (Happening, Event<'_>)> {
        let spoke = self
            .lane
            .source_to_read()
            .map(|source| (Happening::Spoke(who), Event::Readable(source)));
        let can_pass_on = self
            .lane
            .sink_to_write()
            .map(|sink| (Happening::CanPassOn(who), Event::Writable(sink)));
        let ended =
            self.supervisor().map(|supervisor| (Happening::Ended(who), Event::Ended(supervisor)));
        [spoke, can_pass_on, ended].into_iter().flatten()
    }

    fn enforce_limits(&mut self) {
        let is_flooding = self.lane.total > self.limits.output.0;
        if self.stop.is_none() && (is_flooding || self.idle > self.limits.idle) {
            self.stop = Some(if is_flooding { Stop::Output } else { Stop::Idle });
            self.dismiss();
        }
    }

    fn into_finished(self) -> Finished {
        let State::Ended(mut finished) = self.state else {
            unreachable!("the relay waits for both sides")
        };
        finished.outcome.stop = self.stop.or(finished.outcome.stop);
        finished
    }
}

impl<'a> Relay<'a> {
    fn run(mut self) -> Result<(Dialogue, Files)> {
        let mut buffer = vec![0; 64 << 10];
        while !(self.solution.is_over() && self.interactor.is_over()) {
            let timeout =
                if self.solution.lane.is_spent() { SAMPLE_PERIOD / 20 } else { SAMPLE_PERIOD };
            let happenings = self.wait(timeout)?;
            if happenings.is_empty() {
                self.count_idleness(timeout)?;
            }
            for happening in happenings {
                match happening {
                    Happening::Spoke(who) => self.hear(who, &mut buffer)?,
                    Happening::CanPassOn(who) => self.party(who).lane.pass_on(),
                    Happening::Ended(who) => self.see_end(who)?,
                }
            }
            self.close_spent_lanes();
            self.solution.enforce_limits();
            self.interactor.enforce_limits();
        }
        let turns = self.heard.make_contiguous().chunk_by(|a, b| a.0 == b.0);
        let transcript =
            turns.map(|turn| (turn[0].0, turn.iter().map(|said| said.1).collect())).collect();
        let solution = self.solution.into_finished().outcome;
        let Finished { outcome: interactor, files } = self.interactor.into_finished();
        Ok((
            Dialogue { solution, interactor, interactor_first: self.interactor_first, transcript },
            files,
        ))
    }

    fn party(&mut self, who: Speaker) -> &mut Party<'a> {
        if who == Solution { &mut self.solution } else { &mut self.interactor }
    }

    fn wait(&self, timeout: Duration) -> io::Result<Vec<Happening>> {
        pipes::wait(
            &Vec::from_iter(
                self.solution.events(Solution).chain(self.interactor.events(Interactor)),
            ),
            timeout,
        )
    }

    fn hear(&mut self, who: Speaker, buffer: &mut [u8]) -> io::Result<()> {
        let said = self.party(who).lane.take_in(buffer)?;
        self.party(who).lane.pass_on();
        self.heard.extend(
            said[said.len().saturating_sub(TRANSCRIPT_BYTES)..].iter().map(|&byte| (who, byte)),
        );
        self.heard.drain(..self.heard.len().saturating_sub(TRANSCRIPT_BYTES));
        Ok(())
    }

    fn see_end(&mut self, who: Speaker) -> Result<()> {
        let State::Running(worker) = std::mem::replace(&mut self.party(who).state, State::Ending)
        else {
            return Ok(());
        };
        self.core.unpin(&worker.supervisor);
        let finished = self.pool.finish(worker, &self.party(who).invocation)?;
        if who == Interactor {
            self.interactor_first = self.solution.lane.close();
            let has_objected = self.interactor_first
                && !finished.outcome.exit_code().is_some_and(|code| self.accept.contains(&code));
            if has_objected {
                self.solution.dismiss();
            }
        }
        self.party(who).state = State::Ended(finished);
        Ok(())
    }

    /// Time in which both sides sleep is the solution's, unless the interactor is not waiting for it.
    fn count_idleness(&mut self, time: Duration) -> io::Result<()> {
        let [solution, interactor] = [&self.solution, &self.interactor].map(Party::activity);
        // One may have spoken and fallen asleep since we listened, so we listen again.
        if ![solution, interactor].contains(&Some(Activity::Busy))
            && self.wait(Duration::ZERO)?.is_empty()
        {
            let is_the_jurys = solution.is_none() || interactor == Some(Activity::Napping);
            self.party(if is_the_jurys { Interactor } else { Solution }).idle += time;
        }
        Ok(())
    }

    /// Where the solution may be to blame, the interactor is told that it is done only on asking
    /// for more.
    fn close_spent_lanes(&mut self) {
        if self.interactor.lane.is_spent() {
            self.interactor.lane.close();
        }
        if !self.solution.lane.is_spent() {
            return;
        }
        let was_all_read = self.solution.lane.was_all_read();
        match self.interactor.activity() {
            _ if self.solution.has_succeeded() => _ = self.solution.lane.close(),
            Some(Activity::Busy) => self.asleep_since = None,
            Some(Activity::Reading) if was_all_read => _ = self.solution.lane.close(),
            _ if self.asleep_since.get_or_insert_with(Instant::now).elapsed() > LONGEST_PAUSE => {
                _ = self.solution.lane.close()
            }
            _ => {}
        }
    }
}
