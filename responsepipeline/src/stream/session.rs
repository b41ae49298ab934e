use std::{
    fmt,
    future::poll_fn,
    sync::Arc,
    task::{Context as TaskContext, Poll, Waker, ready},
    time::{Duration, Instant},
};

use super::{
    codec::{Arrival, Event, Grammar, Inlet, Outlet, Payload, StreamOutput},
    judge::{Halt, Stages},
    plan,
    steps::{Sink, Steps},
};
use crate::{
    BodyError, Context, Dialect, Outcome, ProviderError, ProviderErrorKind, Report, StageError,
    Summary, Unchecked, Usage, dialects, mask,
    response::{self, echo},
    run::{Parts, Record, Slot},
};

const TRANSPORT: ProviderError = ProviderError::new(ProviderErrorKind::Unavailable, "transport");

/// A keep-alive goes ahead of events that have waited longer than this.
const LONGEST_SILENCE: Duration = Duration::from_secs(1);

/// A pipeline at work on one stream. It does no I/O: push the provider's bytes in, cut anywhere, and
/// send what comes out. [`wrap`](Self::wrap) does that for any `Stream` of `Bytes`.
///
/// No method returns an error, so none can be lost to a `?`. When a stage blocks or fails closed,
/// held text is dropped and the output ends with the error that the dialect's SDK raises. Later
/// input gives no output, but is still read for the usage.
///
/// ```
/// use ibex_responsepipeline::{Context, Dialect, Pipeline};
///
/// # futures_lite::future::block_on(async {
/// let upstream = b"data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\ndata: [DONE]\n\n";
/// let mut session = Pipeline::default().stream(&Context::new(), Dialect::OpenAiChat);
/// let mut client = Vec::new();
/// for read in upstream.chunks(7) {
///     client.extend(session.push(read));
/// }
/// client.extend(session.finish().await);
/// assert_eq!(client.concat(), upstream);
/// assert!(session.error().is_none());
/// # });
/// ```
pub struct StreamSession {
    parts: Arc<Parts>,
    cx: Context,
    dialect: Dialect,
    /// `None` for a dialect that this release does not know.
    grammar: Option<Grammar>,
    inlet: Inlet,
    steps: Steps,
    outlet: Outlet,
    /// One for each stage.
    records: Vec<Record>,
    phase: Phase,
    /// Whether the provider has said that it is done.
    is_whole: bool,
    usage: Option<Usage>,
    /// `None` unless it was asked for.
    summary: Option<Summary>,
    unreadable_events: u64,
    /// Once there is one, nothing is held and nothing more is sent.
    error: Option<ProviderError>,
    on_report: Option<Box<dyn FnOnce(Report) + Send>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Reading,
    /// The input is over, and stages are still at work.
    Ending,
    /// The report has been given.
    Over,
}

impl StreamSession {
    pub(crate) fn new(parts: Arc<Parts>, cx: Context, dialect: Dialect) -> Self {
        let max_depth = parts.limits.max_depth();
        let grammar = dialects::spec(dialect).map(|spec| Grammar { spec, max_depth });
        let mut records = vec![Record::new(Outcome::NotRun); parts.slots.len()];
        let stages = &mut Stages {
            parts: &parts,
            cx: &cx,
            records: &mut records,
        };
        let steps = grammar.clone().and_then(|grammar| {
            plan::steps(stages, grammar).map_err(|halt| match halt {
                Halt::Stopped(error) => *error,
                Halt::Failed(error) => error.into_invalid_response(),
            })
        });
        let mut session = Self {
            parts,
            cx,
            dialect,
            grammar: grammar.ok(),
            inlet: Inlet::default(),
            steps: Steps::default(),
            outlet: Outlet::default(),
            records,
            phase: Phase::Reading,
            is_whole: false,
            usage: None,
            summary: None,
            unreadable_events: 0,
            error: None,
            on_report: None,
        };
        match steps {
            Ok(steps) => session.steps = Steps::new(steps),
            Err(error) => session.stop(error),
        }
        session
    }

    /// Makes the report hold a [`Summary`]. That costs a second look at each event that is not
    /// like the one before.
    #[must_use]
    pub fn with_summary(mut self) -> Self {
        self.summary.get_or_insert_default();
        self
    }

    /// Calls `receive` with the report, once: when the stream is over, or when the session is
    /// dropped because the client has left.
    #[must_use]
    pub fn on_report(mut self, receive: impl FnOnce(Report) + Send + 'static) -> Self {
        self.on_report = Some(Box::new(receive));
        self
    }

    /// Reads more of the provider's bytes, and gives the events that may now go to the client.
    pub fn push(&mut self, mut input: &[u8]) -> StreamOutput {
        let max_event_bytes = self.parts.limits.max_event_bytes();
        if let Some(grammar) = self.grammar.filter(|_| self.phase == Phase::Reading) {
            // Reading the clock stalls the processor, which costs least before an event is begun.
            let mut now = self.inlet.is_between_frames().then(Instant::now);
            while let Some(arrival) = self.inlet.next(&mut input, max_event_bytes, grammar) {
                self.accept(arrival, grammar, *now.get_or_insert_with(Instant::now));
            }
        }
        self.outlet.take()
    }

    /// Lets each [`AsyncGuard`](crate::AsyncGuard) work, and gives the events that have passed.
    ///
    /// Poll it after each [`push`](Self::push), and while waiting for the provider: calls begin and
    /// go on only then. If it is never polled, such a guard holds all its text until
    /// [`finish`](Self::finish). It is never ready with nothing, and wakes the task only for a call.
    pub fn poll_output(&mut self, task: &mut TaskContext<'_>) -> Poll<StreamOutput> {
        if let Some(grammar) = self
            .grammar
            .filter(|_| self.phase == Phase::Reading && self.steps.are_busy())
        {
            let polled = self.drive(grammar, Instant::now(), |steps, stages, sink| {
                steps.poll_calls(task, stages, sink)
            });
            polled.unwrap_or_else(|error| self.stop(*error));
        }
        match self.outlet.is_empty() {
            true => Poll::Pending,
            false => Poll::Ready(self.outlet.take()),
        }
    }

    /// Whether a slow guard is far behind, and the provider should not be read for now. Ask after
    /// [`poll_output`](Self::poll_output), which then wakes the task when a call is done.
    pub fn is_behind(&self) -> bool {
        self.steps.are_behind(&self.parts)
    }

    /// The provider's stream has ended. It awaits only a stage that can't answer at once. If the
    /// call is dropped, another goes on where it left off.
    ///
    /// If the provider never said that it was done, text that a security-critical stage still holds
    /// is dropped, and the output ends with an error.
    pub async fn finish(&mut self) -> StreamOutput {
        poll_fn(|task| self.poll_finish(task, true)).await
    }

    /// The connection to the provider broke. With no security-critical stage, what was held is let
    /// go. With one, the output ends with an error, unless the provider was done and no stage has to
    /// be awaited. [`finish`](Self::finish) awaits such a stage.
    pub fn abort(&mut self) -> StreamOutput {
        self.break_off();
        let task = &mut TaskContext::from_waker(Waker::noop());
        loop {
            match self.poll_finish(task, false) {
                Poll::Ready(output) => return output,
                Poll::Pending if self.abandon_calls() => {}
                Poll::Pending => self.stop(TRANSPORT),
            }
        }
    }

    fn abandon_calls(&mut self) -> bool {
        self.grammar.is_some_and(|grammar| {
            self.drive(grammar, Instant::now(), |steps, stages, _| {
                steps.abandon_calls(stages)
            })
        })
    }

    /// The connection to the provider broke, which is an error if the provider was not done.
    pub(super) fn break_off(&mut self) {
        if self.is_critical() && !self.is_whole && self.phase == Phase::Reading {
            self.stop(TRANSPORT);
        }
    }

    /// `is_complete` says that the provider's stream was read to its end.
    pub(super) fn poll_finish(
        &mut self,
        task: &mut TaskContext<'_>,
        is_complete: bool,
    ) -> Poll<StreamOutput> {
        if let Some(grammar) = self.grammar.filter(|_| self.phase != Phase::Over) {
            if std::mem::replace(&mut self.phase, Phase::Ending) == Phase::Reading {
                self.outlet.stats.complete = is_complete;
                if let Some(arrival) = self.inlet.finish(grammar) {
                    self.accept(arrival, grammar, Instant::now());
                }
            }
            let stream = (self.dialect, self.is_whole);
            let ended = self.drive(grammar, Instant::now(), |steps, stages, sink| {
                steps.poll_end(task, stream, stages, sink)
            });
            ready!(ended).unwrap_or_else(|error| self.stop(*error));
        }
        self.close();
        Poll::Ready(self.outlet.take())
    }

    /// The error with which the client's stream was ended, if it was.
    pub fn error(&self) -> Option<&ProviderError> {
        self.error.as_ref()
    }

    /// What has happened so far.
    pub fn report(&self) -> Report {
        let stages = self
            .records()
            .map(|(slot, record)| slot.report(&record))
            .collect();
        let mut report = Report {
            usage: self.usage,
            summary: self.summary.clone(),
            signature_voided: self.outlet.signature_voided,
            stream: Some(self.outlet.stats),
            ..Report::new(self.cx.directive(), stages, self.error())
        };
        report.modified |= self.outlet.is_modified;
        mask::report_restorers(&self.parts, &mut report);
        let count = self.unreadable_events;
        report
            .unchecked
            .extend((count > 0).then_some(Unchecked::UnreadableEvents { count }));
        report
    }

    /// A stage has passed once it has seen an event, as it has if a later one did anything.
    fn records(&self) -> impl Iterator<Item = (&Slot, Record)> {
        let has_acted =
            |record: &Record| !matches!(record.outcome, Outcome::NotRun | Outcome::Skipped);
        let reached = self
            .steps
            .stages_reached
            .max(self.records.iter().rposition(has_acted).unwrap_or(0));
        let records = self
            .records
            .iter()
            .cloned()
            .enumerate()
            .map(move |(stage, mut record)| {
                if record.outcome == Outcome::NotRun && stage < reached {
                    record.outcome = Outcome::Passed;
                }
                record
            });
        self.parts.slots.iter().zip(records)
    }

    fn is_critical(&self) -> bool {
        self.parts.slots.iter().any(|slot| slot.critical)
    }

    #[inline]
    fn accept(&mut self, arrival: Arrival, grammar: Grammar, now: Instant) {
        let Arrival { mut event, error } = arrival;
        self.note(&mut event, grammar);
        if let Some(cause) = error.filter(|_| self.error.is_none() && !event.continues) {
            self.unreadable(cause, grammar);
        }
        if let Some(directive) = echo::directive_at_risk(&self.cx, grammar.spec)
            && let Err(broken) = event.patch(echo::strip(&event.parsed(), directive), grammar)
        {
            self.stop(StageError::from(broken).into_invalid_response());
        }
        if self.error.is_some() {
            return self.inlet.recycle(event);
        }
        event.arrived = Some(now);
        // A client may take a dialect's own ping for the first event, and fail.
        event.is_late = event.is_keep_alive()
            && (self.outlet.has_begun || !event.is_ping())
            && self
                .steps
                .oldest_arrival()
                .is_some_and(|oldest| now.duration_since(oldest) > LONGEST_SILENCE);
        let pushed = self.drive(grammar, now, |steps, stages, sink| {
            steps.push(0, event, stages, sink)
        });
        pushed.unwrap_or_else(|error| self.stop(*error));
    }

    /// Lets the steps work, and sends the events that come out of the last.
    #[inline]
    fn drive<T>(
        &mut self,
        grammar: Grammar,
        now: Instant,
        work: impl FnOnce(&mut Steps, &mut Stages<'_>, &mut Sink<'_>) -> T,
    ) -> T {
        let stages = &mut Stages {
            parts: &self.parts,
            cx: &self.cx,
            records: &mut self.records,
        };
        let sink = &mut Sink {
            outlet: &mut self.outlet,
            inlet: &mut self.inlet,
            grammar,
            now,
        };
        work(&mut self.steps, stages, sink)
    }

    #[inline]
    fn note(&mut self, event: &mut Event, grammar: Grammar) {
        if event.payload == Payload::Filler {
            return;
        }
        if self.outlet.stats.events == 0 && grammar.spec.streams_arrays {
            self.outlet.expect(&event.bytes);
        }
        self.outlet.stats.events += u64::from(!event.continues);
        event.number = self.outlet.stats.events.saturating_sub(1);
        if !event.parsed().layout.marks.is_empty() {
            self.usage = grammar.spec.usage.read_all(&event.parsed(), self.usage);
        }
        self.is_whole |= event.ends_stream();
        if let Some(summary) = &mut self.summary {
            event.add_to(summary, grammar);
        }
    }

    #[cold]
    fn unreadable(&mut self, cause: BodyError, grammar: Grammar) {
        if self.is_critical() || echo::directive_at_risk(&self.cx, grammar.spec).is_some() {
            return self.stop(response::unreadable(cause));
        }
        self.unreadable_events += 1;
    }

    #[cold]
    fn stop(&mut self, error: ProviderError) {
        if self.error.is_some() {
            return;
        }
        self.steps.clear();
        let body = error.to_body(self.dialect);
        let sent = self.outlet.stats.events_sent;
        let event = self
            .grammar
            .map(|grammar| (grammar.spec.closing_error)(&error, sent));
        self.outlet
            .close(event.unwrap_or_else(|| body.clone()), &body);
        self.error = Some(error);
    }

    fn close(&mut self) {
        if std::mem::replace(&mut self.phase, Phase::Over) == Phase::Over {
            return;
        }
        if !self.parts.observers.is_empty() {
            let run = self
                .records()
                .filter(|(slot, record)| record.outcome != Outcome::NotRun && !slot.restores);
            run.for_each(|(slot, record)| self.parts.observe(slot, &record));
            self.error
                .iter()
                .for_each(|error| self.parts.observe_stopped_stream(error));
        }
        if let Some(receive) = self.on_report.take() {
            receive(self.report());
        }
    }
}

impl Drop for StreamSession {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for StreamSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamSession")
            .field("dialect", &self.dialect)
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}
