//! A stream's steps in a row: the way of an event from the first to the client.

use std::{
    task::{Context, Poll, ready},
    time::Instant,
};

use super::{
    budget::{HELD_TOO_MUCH, Load},
    codec::{Event, Grammar, Inlet, Outlet},
    judge::{Stages, Stop, Windowed},
    scales::Scales,
    step::Step,
};
use crate::{Dialect, StageError, run::Parts};

const ABORTED: StageError = StageError::failed("aborted");

/// Takes the events that have been through every step.
pub(super) struct Sink<'a> {
    pub(super) outlet: &'a mut Outlet,
    /// It uses them again.
    pub(super) inlet: &'a mut Inlet,
    pub(super) grammar: Grammar,
    pub(super) now: Instant,
}

impl Sink<'_> {
    #[inline(always)]
    fn take(&mut self, mut event: Box<Event>, stages: &Stages<'_>) -> Result<(), Stop> {
        let sent = (self.outlet).send(&mut event, stages.cx.metadata(), self.grammar, self.now);
        self.inlet.recycle(event);
        sent.map_err(|broken| StageError::from(broken).into_invalid_response().into())
    }
}

#[derive(Default)]
pub(super) struct Steps {
    steps: Vec<Step>,
    /// How many of them have come to the end of the stream.
    ended: usize,
    /// How many stages have seen an event that is no keep-alive.
    pub(super) stages_reached: usize,
}

impl Steps {
    pub(super) fn new(steps: Vec<Step>) -> Self {
        Self {
            steps,
            ended: 0,
            stages_reached: 0,
        }
    }

    /// Gives an event to a step, and takes whatever that lets go as far as it can go. One event
    /// moves at a time, so a long queue is never in memory twice.
    #[inline]
    pub(super) fn push(
        &mut self,
        index: usize,
        event: Box<Event>,
        stages: &mut Stages<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let is_news = self.stages_reached < stages.records.len() && event.is_traffic();
        let elsewhere = match index < self.steps.len() && self.steps.len() > 1 {
            true => Scales(&self.steps).weight_beside(index, stages.parts),
            false => 0,
        };
        let Some(step) = self.steps.get_mut(index) else {
            return self.send(event, stages, sink);
        };
        step.push(event, elsewhere, stages)?;
        if is_news {
            self.stages_reached = self.stages_reached.max(step.stages_reached());
        }
        self.drain(index, stages, sink)?;
        self.keep_to_limit(index, stages, sink)
    }

    #[inline(always)]
    fn send(
        &mut self,
        event: Box<Event>,
        stages: &Stages<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        if self.stages_reached < stages.records.len() && event.is_traffic() {
            self.stages_reached = stages.records.len();
        }
        sink.take(event, stages)
    }

    #[inline]
    fn keep_to_limit(
        &mut self,
        from: usize,
        stages: &mut Stages<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let mut load = Load::default();
        for step in self.steps.get(from..).unwrap_or_default() {
            load = load + step.load();
        }
        if Scales(&self.steps).is_too_much(load, from, stages.parts) {
            let index = Scales(&self.steps).to_blame(from, stages.parts);
            if let Some((index, step)) = index.and_then(|at| Some((at, self.steps.get_mut(at)?))) {
                step.fail(HELD_TOO_MUCH, stages)?;
                // An earlier step is in the middle of draining.
                if index >= from {
                    self.drain(index, stages, sink)?;
                }
            }
        }
        Ok(())
    }

    fn drain(
        &mut self,
        index: usize,
        stages: &mut Stages<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        while let Some(step) = self.steps.get_mut(index) {
            match step.pop() {
                Ok(Some(event)) => self.push(index + 1, event, stages, sink)?,
                Ok(None) => break,
                // The event is lost, so the stream can't go on even if the stages fail open.
                Err(error) => {
                    return step
                        .fail(error, stages)
                        .and(Err(error.into_invalid_response().into()));
                }
            }
        }
        Ok(())
    }

    /// Ends each step in turn. `is_whole` says that the provider was done.
    pub(super) fn poll_end(
        &mut self,
        task: &mut Context<'_>,
        stream: (Dialect, bool),
        stages: &mut Stages<'_>,
        sink: &mut Sink<'_>,
    ) -> Poll<Result<(), Stop>> {
        while let Some(step) = self.steps.get_mut(self.ended) {
            ready!(step.poll_end(task, stream, stages))?;
            self.drain(self.ended, stages, sink)?;
            self.poll_calls(task, stages, sink)?;
            let judge = self.steps.get(self.ended).and_then(Step::windowed);
            if judge.is_some_and(|judge| judge.holds() && judge.is_busy()) {
                return Poll::Pending;
            }
            self.steps
                .get_mut(self.ended)
                .map(|step| step.finish(stages))
                .transpose()?;
            self.ended += 1;
        }
        // Every event has left. A slow guard that holds nothing may still have calls, for the report.
        self.poll_calls(task, stages, sink)?;
        match self.are_busy() {
            true => Poll::Pending,
            false => Poll::Ready(Ok(())),
        }
    }

    /// Lets the slow guards work, and takes whatever they let go as far as it can go.
    pub(super) fn poll_calls(
        &mut self,
        task: &mut Context<'_>,
        stages: &mut Stages<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let mut index = 0;
        while let Some(step) = self.steps.get_mut(index) {
            if step.windowed().is_none() {
                index += 1;
                continue;
            }
            // Events leave after each call, so that the edits of a long backlog never pile up.
            let has_more = step.poll_calls(task, stages)?;
            self.drain(index, stages, sink)?;
            self.keep_to_limit(index, stages, sink)?;
            index += usize::from(!has_more);
        }
        Ok(())
    }

    #[inline]
    fn slow_guards(&self) -> impl Iterator<Item = &Windowed> {
        self.steps.iter().filter_map(Step::windowed)
    }

    #[inline]
    pub(super) fn are_busy(&self) -> bool {
        self.slow_guards().any(Windowed::is_busy)
    }

    /// Whether more events should wait for a call that is in flight.
    #[inline]
    pub(super) fn are_behind(&self, parts: &Parts) -> bool {
        self.slow_guards().any(|judge| {
            let load: Load = Scales(&self.steps)
                .live(parts)
                .map(|(_, step)| step.load())
                .sum();
            judge.is_behind((load + load).exceeds(&parts.limits))
        })
    }

    /// Nobody will wait for calls. Lets a slow guard that has some fail open, if there is one that can.
    pub(super) fn abandon_calls(&mut self, stages: &mut Stages<'_>) -> bool {
        let can_fail_open = |step: &&mut Step| {
            !step.is_critical() && step.windowed().is_some_and(Windowed::is_busy)
        };
        let step = self.steps.iter_mut().find(can_fail_open);
        step.is_some_and(|step| step.fail(ABORTED, stages).is_ok())
    }

    /// When the event arrived that has been held longest.
    pub(super) fn oldest_arrival(&self) -> Option<Instant> {
        self.steps.iter().filter_map(Step::oldest_arrival).min()
    }

    /// Drops what is held, since the stream has been stopped.
    pub(super) fn clear(&mut self) {
        self.steps = Vec::new();
    }
}
