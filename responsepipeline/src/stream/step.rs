//! A holder and its judge, and the outcome table for their stages.

use std::{
    task::{Context, Poll, ready},
    time::Instant,
};

use super::{
    budget::Load,
    codec::{Event, Grammar},
    hold::{Holder, Tasks},
    judge::{Buffered, Chain, Halt, Stages, Stop, Windowed},
};
use crate::{Dialect, ProviderError, ProviderErrorKind, StageError, run::Parts};

pub(super) const CUT_OFF: ProviderError =
    ProviderError::new(ProviderErrorKind::InvalidResponse, "cut_off");

pub(super) struct Step {
    /// Its stages: one, or several that are all security-critical.
    members: Vec<usize>,
    is_critical: bool,
    grammar: Grammar,
    holder: Holder,
    tasks: Box<Tasks>,
    judge: Judge,
    /// A keep-alive that goes round the holder.
    ahead: Option<Box<Event>>,
}

pub(super) enum Judge {
    Chain(Chain),
    Windowed(Box<Windowed>),
    Buffered(Buffered),
    /// Its stages have all dropped out.
    Nobody,
}

impl Step {
    pub(super) fn new(members: Vec<usize>, judge: Judge, grammar: Grammar, parts: &Parts) -> Self {
        let needs = match &judge {
            Judge::Chain(chain) => chain.needs(),
            Judge::Windowed(windowed) => windowed.needs(),
            Judge::Buffered(_) | Judge::Nobody => Buffered::NEEDS,
        };
        Self {
            is_critical: members
                .iter()
                .filter_map(|stage| parts.slots.get(*stage))
                .any(|slot| slot.critical),
            members,
            grammar,
            holder: Holder::new(needs, grammar, &parts.limits),
            tasks: Box::default(),
            judge,
            ahead: None,
        }
    }

    /// How many of the pipeline's stages have seen an event that this step has taken.
    pub(super) fn stages_reached(&self) -> usize {
        let last = self.members.iter().max().copied().unwrap_or_default();
        last + usize::from(!matches!(self.judge, Judge::Buffered(_)))
    }

    /// Takes an event. [`pop`](Self::pop) until nothing comes before the next. The other steps take
    /// so much memory `elsewhere`.
    #[inline]
    pub(super) fn push(
        &mut self,
        event: Box<Event>,
        elsewhere: usize,
        stages: &mut Stages<'_>,
    ) -> Result<(), Stop> {
        if let Judge::Buffered(buffered) = &mut self.judge {
            // The stage can't look at a keep-alive in time, and a client does not.
            if event.is_late || (!event.is_traffic() && self.holder.is_empty()) {
                self.ahead = Some(event);
                return Ok(());
            }
            buffered.expect(&event);
        }
        let result = self
            .holder
            .push(event)
            .map_err(Halt::from)
            .and_then(|()| self.do_tasks(elsewhere, stages));
        self.after(result, stages)
    }

    #[inline]
    fn do_tasks(&mut self, elsewhere: usize, stages: &mut Stages<'_>) -> Result<(), Halt> {
        self.holder.take_tasks(&mut self.tasks);
        match &mut self.judge {
            Judge::Chain(chain) => {
                chain.judge_all(&mut self.tasks, (&mut self.holder, elsewhere), stages)
            }
            _ => self.collect_tasks(stages),
        }
    }

    /// For a judge that answers later.
    #[inline(never)]
    fn collect_tasks(&mut self, stages: &mut Stages<'_>) -> Result<(), Halt> {
        self.tasks.drain(|text, task| match &mut self.judge {
            Judge::Windowed(windowed) => windowed.collect(text, task, &mut self.holder, stages),
            Judge::Buffered(buffered) => Ok(buffered.collect(text, task)?),
            Judge::Chain(_) | Judge::Nobody => Ok(()),
        })
    }

    /// The judge of a slow guard that has not dropped out.
    #[inline]
    pub(super) fn windowed(&self) -> Option<&Windowed> {
        match &self.judge {
            Judge::Windowed(windowed) => Some(windowed),
            _ => None,
        }
    }

    pub(super) fn is_critical(&self) -> bool {
        self.is_critical
    }

    /// Lets a slow guard work. [`pop`](Self::pop) afterwards, and call again while it returns `true`.
    pub(super) fn poll_calls(
        &mut self,
        task: &mut Context<'_>,
        stages: &mut Stages<'_>,
    ) -> Result<bool, Stop> {
        let Judge::Windowed(windowed) = &mut self.judge else {
            return Ok(false);
        };
        let result = windowed.poll(task, &mut self.holder, stages);
        let has_more = matches!(result, Ok(true));
        self.after(result.map(drop), stages).map(|()| has_more)
    }

    /// The next event that may go on.
    #[inline]
    pub(super) fn pop(&mut self) -> Result<Option<Box<Event>>, StageError> {
        match self.ahead.take() {
            // Even an event with no text waits for a buffered stage: it may name a tool.
            None if matches!(self.judge, Judge::Buffered(_)) => {
                self.holder.keep_newest();
                Ok(None)
            }
            None => Ok(self.holder.pop()?),
            ahead => Ok(ahead),
        }
    }

    /// No more events will come. Afterwards, what is still held was cut off. `is_whole` says that
    /// the provider was done.
    pub(super) fn poll_end(
        &mut self,
        task: &mut Context<'_>,
        (dialect, is_whole): (Dialect, bool),
        stages: &mut Stages<'_>,
    ) -> Poll<Result<(), Stop>> {
        // An ordinary stage can't fail closed, so it makes the best of what has arrived.
        let lets_all_go = !self.is_critical || self.windowed().is_some_and(|judge| !judge.holds());
        let mut result = self.end_texts(is_whole || lets_all_go, stages);
        if let (Ok(()), Judge::Buffered(buffered)) = (&result, &mut self.judge) {
            if !buffered.is_complete() || self.holder.awaits_text() {
                return Poll::Ready(Err(CUT_OFF.into()));
            }
            result =
                ready!(buffered.poll_run(task, (dialect, self.grammar), &mut self.holder, stages));
            self.judge = Judge::Nobody;
        }
        Poll::Ready(self.after(result, stages))
    }

    /// Every event has left. A guard that only reports may have the last words yet to read.
    pub(super) fn finish(&mut self, stages: &mut Stages<'_>) -> Result<(), Stop> {
        if !self.holder.is_empty() {
            return Err(CUT_OFF.into());
        }
        let result = self.end_texts(true, stages);
        self.after(result, stages)
    }

    fn end_texts(&mut self, all: bool, stages: &mut Stages<'_>) -> Result<(), Halt> {
        self.holder.end(all)?;
        // A text that ends is let go, so this adds no weight.
        self.do_tasks(0, stages)
    }

    /// The step as a whole fails: each of its stages drops out, or the first stops the stream.
    pub(super) fn fail(&mut self, error: StageError, stages: &mut Stages<'_>) -> Result<(), Stop> {
        self.after(Err(error.into()), stages)
    }

    #[inline]
    fn after(&mut self, result: Result<(), Halt>, stages: &mut Stages<'_>) -> Result<(), Stop> {
        match result {
            Ok(()) => {}
            Err(Halt::Stopped(error)) => return Err(error),
            Err(Halt::Failed(error)) => {
                for &stage in &self.members {
                    if !stages.has_dropped_out(stage)
                        && let Err(Halt::Stopped(error)) = stages.fault(stage, error.into())
                    {
                        return Err(error);
                    }
                }
            }
        }
        let is_deserted = !self.is_critical
            && self
                .members
                .iter()
                .all(|stage| stages.has_dropped_out(*stage));
        if is_deserted && self.has_judge() {
            self.holder.give_up(&stages.parts.limits);
            self.judge = Judge::Nobody;
        }
        Ok(())
    }

    pub(super) fn is_shadow(&self, parts: &Parts) -> bool {
        let mut slots = self.members.iter().filter_map(|at| parts.slots.get(*at));
        slots.all(|slot| slot.options.shadow)
    }

    pub(super) fn oldest_arrival(&self) -> Option<Instant> {
        self.holder.oldest_arrival()
    }

    #[inline(always)]
    fn judge_weight(&self) -> Option<usize> {
        match &self.judge {
            Judge::Chain(chain) => Some(chain.weight()),
            Judge::Windowed(windowed) => Some(windowed.weight()),
            Judge::Buffered(buffered) => Some(buffered.weight()),
            Judge::Nobody => None,
        }
    }

    /// Without a judge it has none: what it still holds is on its way to the next step.
    #[inline(always)]
    pub(super) fn load(&self) -> Load {
        let with_holder = |memory| self.holder.load() + Load { wire: 0, memory };
        self.judge_weight().map(with_holder).unwrap_or_default()
    }

    /// The memory that it takes while it hands events on, besides the event that set them going.
    pub(super) fn weight_in_passing(&self) -> usize {
        match self.judge_weight() {
            None if self.holder.is_empty() => 0,
            judge => judge.unwrap_or_default() + self.holder.weight_before_newest(),
        }
    }

    /// The part of that which its events take.
    pub(super) fn events_in_passing(&self) -> usize {
        self.holder.events_before_newest()
    }

    pub(super) fn has_judge(&self) -> bool {
        !matches!(self.judge, Judge::Nobody)
    }
}
