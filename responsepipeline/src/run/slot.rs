//! One stage in a pipeline: running it safely, and what its faults lead to.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Poll, ready},
    time::{Duration, Instant},
};

use super::{Outcome, StageOptions, StageReport, runnable::Runnable};
use crate::{
    BuildError, Context, ProviderError, ProviderErrorKind, Stage, StageContext, StageError, Timer,
    detect::Tally,
    fault::{Fault, contain},
    invariant::ensure,
};

pub(crate) struct Slot<S: ?Sized = dyn Stage> {
    pub(crate) stage: Arc<S>,
    pub(crate) name: Arc<str>,
    pub(crate) critical: bool,
    pub(crate) options: StageOptions,
    pub(crate) timer: Option<Arc<dyn Timer>>,
    /// It is one of masking's own, which follow the host's stages on a stream.
    pub(crate) restores: bool,
}

impl<S: ?Sized> Clone for Slot<S> {
    fn clone(&self) -> Self {
        Self {
            stage: self.stage.clone(),
            name: self.name.clone(),
            timer: self.timer.clone(),
            ..*self
        }
    }
}

impl Outcome {
    fn of(fault: Fault) -> Self {
        match fault {
            Fault::Error(error) if error.is_block() => Self::Blocked,
            Fault::Error(_) => Self::Failed,
            Fault::Panic => Self::Panicked,
            Fault::Timeout => Self::TimedOut,
        }
    }
}

/// What one stage did in one run.
#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) outcome: Outcome,
    pub(crate) class: Option<&'static str>,
    pub(crate) tally: Tally,
    /// The time spent in the stage, where anybody will ask for it.
    pub(crate) duration: Duration,
}

impl Record {
    #[inline]
    pub(crate) fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            class: None,
            tally: Tally::default(),
            duration: Duration::ZERO,
        }
    }
}

impl Slot {
    pub(crate) fn new(stage: impl Stage + 'static, options: StageOptions) -> Self {
        let (name, critical) = (stage.name().into(), stage.security_critical());
        Self {
            stage: Arc::new(stage),
            name,
            critical,
            options,
            timer: None,
            restores: false,
        }
    }
}

impl<S: Runnable + ?Sized> Slot<S> {
    /// Checks the stage's options, and gives it the pipeline's timer.
    pub(crate) fn complete(&mut self, timer: Option<&Arc<dyn Timer>>) -> Result<(), BuildError> {
        let name = || self.name.to_string();
        if self.critical && self.options.shadow {
            return Err(BuildError::ShadowAndCritical { stage: name() });
        }
        if self.options.timeout.is_some() && timer.is_none() {
            return Err(BuildError::TimeoutWithoutTimer { stage: name() });
        }
        self.timer = timer.cloned();
        Ok(())
    }

    /// Leaves the message as the outcome table says, fills in a new `record`, and gives the error if the message
    /// is stopped. If this is the first stage to change it, `original` gets the old one.
    ///
    /// The record and the fault are written in place, as moving them shows in the time of a small body.
    #[inline]
    pub(crate) async fn run(
        &self,
        cx: &Context,
        message: &mut S::Message,
        (original, record): (&mut Option<S::Message>, &mut Record),
        is_timed: bool,
    ) -> Result<(), Box<ProviderError>> {
        let (before, started) = (message.clone(), is_timed.then(Instant::now));
        let mut stage_cx = StageContext::new(cx);
        let mut fault = None;
        self.attempt(&mut stage_cx, message, &mut fault).await;
        let (old, new) = (S::document(&before), S::document(message));
        if new.format().dialect != old.format().dialect {
            fault.get_or_insert(StageError::failed("dialect_changed").into());
        }
        let is_readable = !old.is_unreadable() && !new.is_unreadable();
        if let Err(broken) = ensure(is_readable, "an edit leaves a document readable") {
            fault.get_or_insert(StageError::from(broken).into());
        }
        let is_edited = !new.shares_body_with(old) || new.is_modified != old.is_modified;
        record.outcome = if is_edited {
            Outcome::Edited
        } else {
            Outcome::Passed
        };
        record.tally = stage_cx.tally;
        record.duration = started.map(|started| started.elapsed()).unwrap_or_default();
        if fault.is_some() || self.options.shadow {
            *message = before;
        } else if is_edited {
            S::document_mut(message).is_modified = true;
            original.get_or_insert(before);
        }
        let error = fault.and_then(|fault| self.outcome_of(fault, record));
        error.map_or(Ok(()), |error| Err(error.into()))
    }

    /// Runs the stage, and notes its first fault. The caller then rolls the message back.
    #[inline]
    async fn attempt(
        &self,
        cx: &mut StageContext<'_>,
        message: &mut S::Message,
        first_fault: &mut Option<Fault>,
    ) {
        let deadline = self
            .options
            .timeout
            .map(|timeout| (Instant::now(), timeout));
        let mut future = match contain(|| self.stage.begin(cx, message)) {
            Ok(future) => future,
            Err(fault) => {
                *first_fault = Some(fault);
                return;
            }
        };
        let mut sleep = None;
        let mut poll = |task: &mut std::task::Context<'_>| {
            let polled = future.as_mut().poll(task);
            let Some(((started, timeout), timer)) = deadline.zip(self.timer.as_ref()) else {
                return polled.map_err(Fault::from);
            };
            match (polled, timeout.checked_sub(started.elapsed())) {
                // A block stands however late it is: as a timeout it could fail open.
                (Poll::Ready(Err(error)), _) => Poll::Ready(Err(error.into())),
                (Poll::Ready(Ok(())), Some(_)) => Poll::Ready(Ok(())),
                (Poll::Pending, Some(left)) => {
                    ready!(
                        sleep
                            .get_or_insert_with(|| timer.sleep(left))
                            .as_mut()
                            .poll(task)
                    );
                    Poll::Ready(Err(Fault::Timeout))
                }
                (_, None) => Poll::Ready(Err(Fault::Timeout)),
            }
        };
        poll_fn(
            #[inline(always)]
            |task| {
                match contain(|| poll(task)) {
                    Ok(Poll::Pending) => return Poll::Pending,
                    Ok(Poll::Ready(Ok(()))) => {}
                    Ok(Poll::Ready(Err(fault))) | Err(fault) => *first_fault = Some(fault),
                }
                Poll::Ready(())
            },
        )
        .await;
        if let Err(fault) = contain(|| drop(future)) {
            first_fault.get_or_insert(fault);
        }
    }

    /// Records and logs a fault, and gives the error if it stops the response.
    #[cold]
    pub(crate) fn outcome_of(&self, fault: Fault, record: &mut Record) -> Option<ProviderError> {
        if !self.options.shadow && (self.critical || fault.is_block()) {
            return Some(self.fail_closed(fault, record));
        }
        let (stage, class) = (&*self.name, fault.class());
        (record.outcome, record.class) = (Outcome::of(fault), Some(class));
        match self.options.shadow {
            true => tracing::debug!(stage, class, "a shadow stage failed or would block"),
            false => tracing::warn!(stage, class, "a stage failed open"),
        }
        None
    }

    /// Records and logs a fault that stops the response.
    fn fail_closed(&self, fault: Fault, record: &mut Record) -> ProviderError {
        let (stage, class) = (&*self.name, fault.class());
        (record.outcome, record.class) = (Outcome::of(fault), Some(class));
        let kind = if fault.is_block() {
            match S::IS_REQUEST {
                true => tracing::info!(stage, class, "a stage blocked a request"),
                false => tracing::info!(stage, class, "a stage blocked a response"),
            }
            ProviderErrorKind::Blocked
        } else {
            tracing::error!(stage, class, "a security-critical stage failed");
            ProviderErrorKind::StageFailed
        };
        let error = ProviderError::new(kind, class).with_stage(self.name.clone());
        match (S::IS_REQUEST, record.tally.blocked_by()) {
            (false, _) => error,
            (true, None) => error.about_request(),
            (true, Some(rule)) => error.about_request().with_rule(rule),
        }
    }

    pub(crate) fn report(&self, record: &Record) -> StageReport {
        StageReport {
            name: self.name.clone(),
            outcome: record.outcome,
            class: record.class,
            critical: self.critical,
            shadow: self.options.shadow,
            findings: record.tally.counts(),
        }
    }
}
