//! A guard whose detector has to be awaited. Tasks only add to its texts; polling reads them.

mod backlog;
mod work;

use std::{
    collections::VecDeque,
    task::{Context, Poll},
};

use super::{Halt, Stages};
use crate::{
    Findings, Limits, Outcome, StageError, TextKind,
    detect::{Actor, Answers, Calls, LATE, Replay, Scanner, Slow, Survey, Then},
    fault::{Fault, contain},
    invariant::{Broken, Given},
    run::{Record, Slot},
    stream::{
        budget::list_weight,
        hold::{Holder, Needs, Task, TextId},
    },
};
use work::Work;

const OPEN: &str = "a text has begun before it goes on";

/// Towards the backlog, a text counts as so many bytes at least, since it may need a call.
const LEAST_BACKLOG: usize = 64;

/// A window's findings are in memory together, and take some hundred bytes each. So a window is a
/// small share of the stream's limit, unless it is so small that any stream can afford it.
const WINDOWS_IN_LIMIT: usize = 2048;
const AFFORDABLE_WINDOW: usize = 256;

pub(crate) struct Windowed {
    stage: usize,
    slow: Slow,
    is_critical: bool,
    is_shadow: bool,
    /// By seat, which is also the number that their calls have.
    texts: Vec<Option<Text>>,
    /// The seats of the texts that may be able to go on.
    due: VecDeque<usize>,
    calls: Calls,
    /// The sum of the texts' sizes.
    size: Size,
}

struct Text {
    id: TextId,
    len: usize,
    counts: bool,
    is_due: bool,
    /// `None` for a text that the guard does not read.
    work: Option<Work>,
    /// For the planned step: how many answers it needs, and those that it has.
    asked: Option<(usize, Answers)>,
    size: Size,
}

#[derive(Clone, Copy, Default)]
struct Size {
    backlog: usize,
    weight: usize,
}

impl Windowed {
    pub(crate) fn new(
        stage: usize,
        slot: &Slot,
        slow: &Slow,
        cx: &crate::Context,
        limits: &Limits,
    ) -> Self {
        let mut slow = slow.clone();
        let affordable = (limits.max_held_bytes() / WINDOWS_IN_LIMIT).max(AFFORDABLE_WINDOW);
        slow.max_window = slow.max_window.min(affordable);
        Self {
            stage,
            is_critical: slot.critical,
            is_shadow: slot.options.shadow,
            texts: Vec::new(),
            due: VecDeque::new(),
            calls: Calls::new(&slow, cx, slot.options.timeout.zip(slot.timer.clone())),
            size: Size::default(),
            slow,
        }
    }

    /// Whether text waits for it. It need not, for a guard that can't change or stop anything.
    pub(crate) fn holds(&self) -> bool {
        !self.is_shadow && !self.slow.policy.only_reports()
    }

    pub(crate) fn needs(&self) -> Needs {
        let policy = &self.slow.policy;
        Needs {
            kinds: policy.kinds,
            holds_tokens: self.holds(),
            chance_repeats: true,
            holds_audio: self.holds()
                && self.is_critical
                && policy.kinds.contains(TextKind::Answer),
            tools: !policy.skipped_tools.is_empty(),
        }
    }

    pub(crate) fn collect(
        &mut self,
        id: TextId,
        task: Task<'_>,
        holder: &mut Holder,
        stages: &mut Stages<'_>,
    ) -> Result<(), Halt> {
        let reads = |about| self.slow.policy.reads(about);
        let (mut text, mut has_ended) = (Text::new(id), false);
        match &task {
            Task::Begin(about, _) => {
                text.work = reads(about).then(|| Work::growing(about, &self.slow));
            }
            Task::Fork(from) => {
                let from = self.texts.get(from.seat).and_then(Option::as_ref);
                let from = from.given(OPEN)?;
                (text.len, text.work) = (from.len, from.work.as_ref().map(Work::fork));
            }
            &Task::Read {
                words,
                then,
                counts,
            } => {
                text = self.take(id.seat)?;
                (text.len, text.counts) = (text.len + words.len(), counts);
                has_ended = then == Then::End;
                if holder.is_discarded(id) {
                    text.work = None;
                }
                let work = text.work.as_mut();
                if work.is_none_or(|work| work.push(words, then, &self.slow))
                    && text.asked.take().is_some()
                    && let Err(fault) = contain(|| self.calls.cancel(id.seat))
                {
                    stages.fault(self.stage, fault)?;
                }
            }
            Task::Whole {
                about,
                words,
                counts,
                ..
            } => {
                text.work = reads(about).then(|| Work::whole(about, words));
                (text.len, text.counts, has_ended) = (words.len(), *counts, true);
            }
        }
        if text.work.is_none() || !self.holds() {
            holder.resolve(id, text.len, &mut Vec::new())?;
        }
        if text.work.is_none() && has_ended {
            return Ok(holder.close(id)?);
        }
        self.wake(&mut text);
        self.put(text);
        Ok(())
    }

    /// Goes on until a call is done. Returns `false` if none is, and then it [is busy](Self::is_busy)
    /// only with calls that will wake the task.
    pub(crate) fn poll(
        &mut self,
        task: &mut Context<'_>,
        holder: &mut Holder,
        stages: &mut Stages<'_>,
    ) -> Result<bool, Halt> {
        let cx = stages.cx;
        let (_, record) = stages.get(self.stage)?;
        let fault = match contain(|| self.work(task, cx, holder, record)) {
            Ok(Ok(has_more)) => return Ok(has_more),
            Ok(Err(LATE)) => Fault::Timeout,
            Ok(Err(error)) => error.into(),
            Err(fault) => fault,
        };
        stages.fault(self.stage, fault).map(|()| false)
    }

    fn work(
        &mut self,
        task: &mut Context<'_>,
        cx: &crate::Context,
        holder: &mut Holder,
        record: &mut Record,
    ) -> Result<bool, StageError> {
        while let Some(seat) = self.due.pop_front() {
            // It may have been discarded since.
            if let Some(mut text) = self.try_take(seat) {
                text.is_due = false;
                match self.advance(&mut text, cx, holder, record)? {
                    true => holder.close(text.id)?,
                    false => self.put(text),
                }
            }
        }
        let Poll::Ready(Some(reply)) = self.calls.poll_next(task) else {
            return Ok(false);
        };
        let reply = reply?;
        record.duration += reply.duration;
        let mut text = self.take(reply.owner)?;
        let (_, answers) = text.asked.as_mut().given("a call belongs to a step")?;
        answers.insert(reply.digest, reply.answer);
        self.wake(&mut text);
        self.put(text);
        Ok(true)
    }

    /// Takes the steps that have their answers, and asks for the next. Returns whether it is done.
    fn advance(
        &mut self,
        text: &mut Text,
        cx: &crate::Context,
        holder: &mut Holder,
        record: &mut Record,
    ) -> Result<bool, StageError> {
        let (slow, findings) = (&self.slow, &mut Findings::new());
        let Some(work) = &mut text.work else {
            return Ok(false);
        };
        loop {
            if text.asked.is_none() {
                let survey = Survey::new(slow);
                if !work.plan(slow, &mut Scanner::of_response(&survey, cx, findings))? {
                    return Ok(false);
                }
                let questions = survey.into_questions();
                text.asked = Some((questions.len(), Answers::new()));
                self.calls.add(text.id.seat, questions);
            }
            let answered = text
                .asked
                .take_if(|(count, answers)| answers.len() == *count);
            let Some((_, answers)) = &answered else {
                return Ok(false);
            };
            let (replay, mut edits) = (Replay { slow, answers }, Vec::new());
            record.tally.forget_oldest();
            let mut actor = Actor::new(&slow.policy, &mut record.tally);
            actor.counts = text.counts;
            let scanner = &mut Scanner::of_response(&replay, cx, findings);
            let progress = work.step(scanner, &mut actor, &mut edits)?;
            if !edits.is_empty() {
                record.outcome = Outcome::Edited;
            }
            if self.holds() {
                holder.resolve(text.id, progress.settled, &mut edits)?;
            }
            if progress.is_done {
                return Ok(true);
            }
        }
    }

    fn wake(&mut self, text: &mut Text) {
        if text.work.is_some() && !std::mem::replace(&mut text.is_due, true) {
            self.due.push_back(text.id.seat);
        }
    }

    fn try_take(&mut self, seat: usize) -> Option<Text> {
        let text = self.texts.get_mut(seat)?.take()?;
        self.size.backlog -= text.size.backlog;
        self.size.weight -= text.size.weight;
        Some(text)
    }

    fn take(&mut self, seat: usize) -> Result<Text, Broken> {
        self.try_take(seat).given(OPEN)
    }

    fn put(&mut self, mut text: Text) {
        let seat = text.id.seat;
        text.size = text.work.as_ref().map_or_else(Size::default, |work| Size {
            backlog: match work.unread() {
                0 => 0,
                unread => unread.max(LEAST_BACKLOG),
            },
            weight: work.weight() + text.asked.as_ref().map_or(0, |(count, _)| 128 * count),
        });
        self.size.backlog += text.size.backlog;
        self.size.weight += text.size.weight;
        self.texts
            .resize_with(self.texts.len().max(seat + 1), || None);
        if let Some(place) = self.texts.get_mut(seat) {
            *place = Some(text);
        }
    }

    /// Whether it has work that needs no more of the stream.
    pub(crate) fn is_busy(&self) -> bool {
        !self.due.is_empty() || !self.calls.is_empty()
    }

    /// Whether the provider should wait for it. A guard in shadow mode must not slow the client.
    pub(crate) fn is_behind(&self, is_memory_short: bool) -> bool {
        let is_long = self.size.backlog > self.slow.max_window.saturating_mul(2);
        !self.is_shadow && !self.calls.is_empty() && (is_long || is_memory_short)
    }

    pub(crate) fn weight(&self) -> usize {
        self.size.weight + self.calls.weight() + list_weight(&self.texts)
    }
}

impl Text {
    fn new(id: TextId) -> Self {
        Self {
            id,
            len: 0,
            counts: true,
            is_due: false,
            work: None,
            asked: None,
            size: Size::default(),
        }
    }
}
