//! Showing one text to a detector, window by window.

use std::ops::Range;

use super::{Detector, Findings, Memory, Rule, Window};
use crate::{
    Context, StageError,
    invariant::{Broken, Given, ensure},
    text::{Tail, TextKind},
};

/// Beyond so many unsettled bytes, a scan waits for the text to grow by a share of them, which keeps
/// the time linear.
const SCAN_EAGERLY_UP_TO: usize = 256;

/// So many settled bytes may wait to be remembered after a glance, or to be read by a placer.
pub(super) const MOST_PUT_OFF: usize = 1024;

/// Whatever gives a window its findings.
pub(crate) trait Source {
    /// Adds the settled findings to `out` with the window's offsets, and gives the settled offset.
    fn scan(
        &mut self,
        window: Window<'_>,
        memory: &mut Memory,
        out: &mut Vec<Found>,
    ) -> Result<usize, StageError>;

    /// See [`Detector::glance`].
    fn glance(&mut self, _: &Window<'_>) -> Option<usize> {
        None
    }

    /// Remembers what glances have settled.
    fn remember(&mut self, _: Window<'_>, _settled: usize, _: &mut Memory) {}

    /// See [`Detector::screen`].
    fn screen(&mut self, _: &str, _suspect: &mut dyn FnMut(usize)) -> bool {
        false
    }
}

/// A [`Detector`] at work on one request, response or stream.
pub(crate) struct Scanner<'a> {
    pub(crate) detector: &'a dyn Detector,
    pub(crate) cx: &'a Context,
    pub(crate) is_request: bool,
    /// Reused from window to window.
    pub(crate) findings: &'a mut Findings,
}

impl<'a> Scanner<'a> {
    pub(crate) fn of_response(
        detector: &'a dyn Detector,
        cx: &'a Context,
        findings: &'a mut Findings,
    ) -> Self {
        Self {
            detector,
            cx,
            is_request: false,
            findings,
        }
    }
}

impl Source for Scanner<'_> {
    #[inline]
    fn scan(
        &mut self,
        window: Window<'_>,
        memory: &mut Memory,
        out: &mut Vec<Found>,
    ) -> Result<usize, StageError> {
        let window = window.with_request(self.is_request);
        self.findings.swap_memory(memory);
        let settled = self.findings.scan(self.detector, self.cx, &window);
        self.findings.swap_memory(memory);
        if !self.findings.as_slice().is_empty() {
            out.extend(
                self.findings
                    .drain()
                    .map(|(rule, range)| Found::new(rule, range)),
            );
        }
        settled
    }

    #[inline(always)]
    fn glance(&mut self, window: &Window<'_>) -> Option<usize> {
        match self.is_request {
            true => self.detector.glance(self.cx, &window.with_request(true)),
            false => self.detector.glance(self.cx, window),
        }
    }

    fn remember(&mut self, window: Window<'_>, settled: usize, memory: &mut Memory) {
        self.detector
            .remember(&window.with_request(self.is_request), settled, memory);
    }

    fn screen(&mut self, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        self.detector.screen(self.cx, text, suspect)
    }
}

/// A finding on its way to becoming edits.
#[derive(Clone)]
pub(crate) struct Found {
    pub(super) rule: Rule,
    pub(super) range: Range<usize>,
    /// It was found in one token of JSON, read alone.
    pub(super) in_token: bool,
    /// It holds something that was found in a key, so the keys in it can't stay.
    pub(super) in_key: bool,
}

impl Found {
    pub(crate) fn new(rule: Rule, range: Range<usize>) -> Self {
        Self {
            rule,
            range,
            in_token: false,
            in_key: false,
        }
    }
}

/// What a window says about its text.
#[derive(Clone, Copy)]
pub(super) struct Labels<'a> {
    pub(super) kind: TextKind,
    /// Empty if there is none.
    pub(super) key: &'a str,
    pub(super) outer_keys: &'a str,
}

/// How far a detector has come with one text.
#[derive(Clone, Default)]
pub(super) struct Scan {
    /// No later text can change what is found before this offset. It never moves back.
    pub(super) settled: usize,
    /// The length at which the text is worth scanning again.
    due: usize,
    /// The offset up to which the memory knows the text.
    remembered: usize,
    /// A glance has just given up on the text as it is.
    needs_scan: bool,
    memory: Memory,
}

impl Scan {
    #[inline]
    pub(super) fn weight(&self) -> usize {
        self.memory.weight()
    }

    /// Adds the findings of a text that is all in this tail.
    #[inline]
    pub(super) fn whole(
        text: &Tail<'_>,
        labels: Labels<'_>,
        source: &mut impl Source,
        out: &mut Vec<Found>,
    ) -> Result<(), StageError> {
        Self {
            settled: text.start,
            remembered: text.start,
            ..Self::default()
        }
        .advance(text, labels, source, out)
    }

    /// Adds the findings that are now settled. The tail must reach back to `settled`, and
    /// [`MOST_PUT_OFF`] further.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        text: &Tail<'_>,
        labels: Labels<'_>,
        source: &mut impl Source,
        out: &mut Vec<Found>,
    ) -> Result<(), StageError> {
        if text.end() == self.settled || (text.end() < self.due && !text.is_final) {
            return Ok(());
        }
        let window = window(text, self.settled, labels)?;
        let may_glance = !std::mem::take(&mut self.needs_scan);
        let Some(settled) = may_glance.then(|| source.glance(&window)).flatten() else {
            return self.scan(text, labels, source, out);
        };
        let is_sound = settled >= window.start() && settled <= text.text.len();
        ensure(is_sound, "a glance settles a part of its window")?;
        self.settled = if text.is_final {
            text.end()
        } else {
            text.start + settled
        };
        match self.is_behind(self.settled) && !text.is_final {
            true => Ok(self.remember(text, labels, source)?),
            false => Ok(()),
        }
    }

    /// Gives the settled offset, if a glance is all that it takes to [advance](Self::advance).
    #[inline(always)]
    pub(super) fn skim(
        &mut self,
        text: &Tail<'_>,
        labels: Labels<'_>,
        glance: impl FnOnce(&Window<'_>) -> Option<usize>,
    ) -> Option<usize> {
        if text.end() >= self.due {
            let Some(settled) = glance(&window(text, self.settled, labels).ok()?) else {
                self.needs_scan = true;
                return None;
            };
            let settled = text.start + settled;
            let is_sound = (self.settled..=text.end()).contains(&settled);
            self.settled = (is_sound && !self.is_behind(settled)).then_some(settled)?;
        }
        Some(self.settled)
    }

    #[inline(always)]
    fn is_behind(&self, settled: usize) -> bool {
        settled - self.remembered > MOST_PUT_OFF
    }

    /// Whether a glance shows that nothing more is found if the text ends here.
    #[inline]
    pub(super) fn is_plainly_done(
        &self,
        text: &Tail<'_>,
        labels: Labels<'_>,
        source: &mut impl Source,
    ) -> Result<bool, Broken> {
        Ok(source
            .glance(&window(text, self.settled, labels)?)
            .is_some())
    }

    #[inline(never)]
    fn scan(
        &mut self,
        text: &Tail<'_>,
        labels: Labels<'_>,
        source: &mut impl Source,
        out: &mut Vec<Found>,
    ) -> Result<(), StageError> {
        if self.remembered < self.settled {
            self.remember(text, labels, source)?;
        }
        let (window, known) = (window(text, self.settled, labels)?, out.len());
        self.settled = text.start + source.scan(window, &mut self.memory, out)?;
        for Found { range, .. } in out.iter_mut().skip(known) {
            *range = text.start + range.start..text.start + range.end;
        }
        self.remembered = self.settled;
        self.due =
            text.end() + 1 + (text.end() - self.settled).saturating_sub(SCAN_EAGERLY_UP_TO) / 8;
        Ok(())
    }

    #[inline(never)]
    fn remember(
        &mut self,
        text: &Tail<'_>,
        labels: Labels<'_>,
        source: &mut impl Source,
    ) -> Result<(), Broken> {
        let text = &Tail {
            is_final: false,
            ..*text
        };
        let window = window(text, self.remembered, labels)?;
        source.remember(window, self.settled - text.start, &mut self.memory);
        self.remembered = self.settled;
        Ok(())
    }
}

#[inline(always)]
fn window<'a>(text: &Tail<'a>, start: usize, labels: Labels<'a>) -> Result<Window<'a>, Broken> {
    let start = Some(start.wrapping_sub(text.start)).filter(|at| text.text.is_char_boundary(*at));
    let start = start.given("a window starts in what is kept of its text")?;
    Ok(Window::on(text, start, labels))
}
