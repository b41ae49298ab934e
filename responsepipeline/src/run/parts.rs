//! A pipeline's stages, in order, over one whole message.

use std::{sync::Arc, time::Instant};

use super::{PipelineObserver, Record, RunLog, Slot, runnable::Runnable};
use crate::{
    Context, Limits, Outcome, ProviderError, Stage, StageError,
    detect::{Actor, Policy},
    fault::contain,
    text::Document,
};

/// A text that guards still edit in their round of this number was built never to come to rest.
pub(crate) const MOST_ROUNDS: usize = 16;
pub(crate) const RESTLESS: StageError = StageError::failed("too_many_rounds");

/// What a pipeline is made of.
pub(crate) struct Parts<S: ?Sized = dyn Stage> {
    pub(crate) slots: Vec<Slot<S>>,
    pub(crate) observers: Vec<Arc<dyn PipelineObserver>>,
    pub(crate) limits: Limits,
}

impl<S: ?Sized> Default for Parts<S> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            observers: Vec::new(),
            limits: Limits::new(),
        }
    }
}

impl<S: ?Sized> Clone for Parts<S> {
    fn clone(&self) -> Self {
        Self {
            slots: self.slots.clone(),
            observers: self.observers.clone(),
            limits: self.limits,
        }
    }
}

impl<S: Runnable + ?Sized> Parts<S> {
    /// These stages and then another pipeline's, with these limits and the observers of both.
    pub(crate) fn then(&self, next: &Self) -> Self {
        let mut parts = self.clone();
        parts.slots.extend_from_slice(&next.slots);
        let is_new = |observer: &&Arc<dyn PipelineObserver>| {
            !self
                .observers
                .iter()
                .any(|known| Arc::ptr_eq(known, observer))
        };
        parts
            .observers
            .extend(next.observers.iter().filter(is_new).cloned());
        parts
    }

    /// The guards that take further rounds, right after the last of them.
    ///
    /// An edit can put together what an earlier guard would have found. So these are the guards up to
    /// the last that edits, if there are two or more. Those that can't change the outcome are left out.
    /// A slow guard is among them, as it may be the last, but it is never asked again.
    pub(crate) fn guards_of_a_round(&self) -> Vec<usize> {
        let (mut guards, mut up_to_last_edit) = (Vec::new(), 0);
        for (stage, slot) in self
            .slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| !slot.options.shadow && !slot.restores)
        {
            let may_edit = contain(|| {
                let policy = slot.stage.policy()?;
                (!policy.only_reports()).then(|| policy.may_edit())
            });
            if let Ok(Some(may_edit)) = may_edit {
                guards.push(stage);
                up_to_last_edit = if may_edit {
                    guards.len()
                } else {
                    up_to_last_edit
                };
            }
        }
        guards.truncate(if up_to_last_edit > 1 {
            up_to_last_edit
        } else {
            0
        });
        guards
    }

    /// Runs every stage, and gives the error if one stops the message. It is boxed, so that success moves little.
    #[inline]
    pub(crate) async fn run(
        &self,
        cx: &Context,
        message: &mut S::Message,
        log: &mut RunLog<S>,
    ) -> Result<(), Box<ProviderError>> {
        let (is_timed, mut round, mut result) = (!self.observers.is_empty(), None, Ok(()));
        for (stage, slot) in self.slots.iter().enumerate() {
            let mut record = Record::new(Outcome::NotRun);
            result = slot
                .run(cx, message, (&mut log.original, &mut record), is_timed)
                .await;
            log.push(record);
            if result.is_ok() && log.original.is_some() && stage > 0 {
                let guards = round.get_or_insert_with(|| self.guards_of_a_round());
                if guards.last() == Some(&stage) {
                    let seen = log.original.as_ref().map(S::document).cloned();
                    result = self
                        .run_until_rest(guards, cx, message, seen, log)
                        .map_err(Box::new);
                }
            }
            if result.is_err() {
                break;
            }
        }
        if is_timed {
            let run = log
                .records()
                .filter(|(_, record)| record.outcome != Outcome::NotRun);
            run.for_each(|(slot, record)| self.observe(slot, &record));
        }
        result
    }

    /// Lets the guards read what has changed since `seen`, again and again until they change nothing more.
    fn run_until_rest(
        &self,
        guards: &[usize],
        cx: &Context,
        message: &mut S::Message,
        mut seen: Option<Document>,
        log: &mut RunLog<S>,
    ) -> Result<(), ProviderError> {
        for round in 2..=MOST_ROUNDS {
            let before = S::document(message).clone();
            for &guard in guards {
                self.run_again(
                    (guard, round == MOST_ROUNDS),
                    cx,
                    message,
                    seen.as_ref(),
                    log,
                )?;
            }
            if before.shares_body_with(S::document(message)) {
                break;
            }
            seen = Some(before);
        }
        Ok(())
    }

    /// Lets all guards take rounds over what has changed since they ran. Returns whether they edited.
    pub(crate) fn guard_changes(
        &self,
        cx: &Context,
        message: &mut S::Message,
        seen: &Document,
        log: &mut RunLog<S>,
    ) -> Result<bool, ProviderError> {
        let before = S::document(message).clone();
        let is_guard = |slot: &Slot<S>| {
            !slot.options.shadow
                && matches!(contain(|| slot.stage.as_detector().is_some()), Ok(true))
        };
        let guards: Vec<_> = (self.slots.iter().enumerate())
            .filter_map(|(stage, slot)| is_guard(slot).then_some(stage))
            .collect();
        self.run_until_rest(&guards, cx, message, Some(seen.clone()), log)?;
        Ok(!before.shares_body_with(S::document(message)))
    }

    fn run_again(
        &self,
        (stage, is_last_round): (usize, bool),
        cx: &Context,
        message: &mut S::Message,
        seen: Option<&Document>,
        log: &mut RunLog<S>,
    ) -> Result<(), ProviderError> {
        let mut record: Record = log.take(stage);
        let mut error = None;
        let reads_again =
            |slot: &&Slot<S>| record.class.is_none() && slot.stage.as_slow().is_none();
        if let Some(slot) = self.slots.get(stage).filter(reads_again) {
            let started = Instant::now();
            let result = contain(|| {
                let detector = slot
                    .stage
                    .as_detector()
                    .ok_or(StageError::failed("detector_gone"))?;
                let (policy, others_left) =
                    (&*Policy::of(detector), |words: &str| log.has_left(words));
                let actor = Actor {
                    later_round: Some(&others_left),
                    ..Actor::new(policy, &mut record.tally)
                };
                S::guard(message, (detector, cx), seen, actor)
            });
            record.duration += started.elapsed();
            match result.and_then(|result| Ok(result?)) {
                Ok(true) if is_last_round => error = slot.outcome_of(RESTLESS.into(), &mut record),
                Ok(true) => record.outcome = Outcome::Edited,
                Ok(false) => {}
                Err(fault) => error = slot.outcome_of(fault, &mut record),
            }
        }
        log.put(stage, record);
        error.map_or(Ok(()), Err)
    }
}
