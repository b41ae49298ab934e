//! Seeing through the spellings of machines: backslash escapes as in JSON (`\u003c`, `\n`), percent
//! escapes (`%40`), and a terminal's escape sequences, however their first character is written.
//!
//! Nobody can tell whether `%41` is meant as an escape, so a text that has any is read twice: as it
//! is written, and decoded. What either reading finds is a finding, and none begins or ends inside an
//! escape. A text with no escape is read once, in place.
//!
//! A detector implements [`Rules`], which need know nothing of escapes, and then has
//! [`detect_in_any_spelling!`] write its `Detector`:
//!
//! ```text
//! impl Rules for Pii {
//!     type State = ();
//!     const REACH: usize = LOOKBEHIND;
//!
//!     fn find(&self, window: &Window<'_>, _: &(), out: &mut Findings) -> Result<usize, StageError> { .. }
//! }
//!
//! detect_in_any_spelling!(Pii);
//! ```
//!
//! In the decoded text a colour code is U+200B, which the cursors step over. In the written one a
//! match should stop at a backslash, or it will run on over `\n` into the next line.

mod decoded;
mod escape;

use std::{ops::Range, panic::RefUnwindSafe};

use ibex_responsepipeline::{Findings, Memory, Rule, StageError, Window};

use decoded::Decoded;
use escape::Verdict;
pub(crate) use escape::{LONGEST as LONGEST_ESCAPE, is_opener};

/// A detector's rules, for one reading of a text. They keep the contract of `Detector`, and must
/// also bear a window that starts earlier than they settled, though never inside a finding.
pub(crate) trait Rules {
    /// What they know of the text before a window's start, beyond their reach, or `()`. Each
    /// reading has its own, so it must hold no offset into a window.
    type State: Clone + Default + PartialEq + Send + Sync + RefUnwindSafe + 'static;

    /// How many bytes before a window's start they may read.
    const REACH: usize;

    /// As `Detector::glance`. It is given the text as written and answers for both readings, so it
    /// must give up near an escape.
    #[inline]
    fn glance(&self, _window: &Window<'_>) -> Option<usize> {
        None
    }

    /// As `Detector::screen`, for the text as written.
    fn screen(&self, _text: &str, _suspect: &mut dyn FnMut(usize)) -> bool {
        false
    }

    /// As `Detector::scan`. `state` stands in for `Findings::memory`.
    fn find(
        &self,
        window: &Window<'_>,
        state: &Self::State,
        out: &mut Findings,
    ) -> Result<usize, StageError>;

    /// As `Detector::remember`: moves the state from the window's start to `settled`. It must read
    /// no look-behind.
    fn advance(&self, _window: &Window<'_>, _settled: usize, _state: &mut Self::State) {}
}

/// Implements `Detector` for a type that implements [`Rules`].
macro_rules! detect_in_any_spelling {
    ($rules:ty) => {
        impl ibex_responsepipeline::Detector for $rules {
            fn scan(
                &self,
                _: &ibex_responsepipeline::Context,
                window: &ibex_responsepipeline::Window<'_>,
                out: &mut ibex_responsepipeline::Findings,
            ) -> Result<usize, ibex_responsepipeline::StageError> {
                $crate::spelling::scan(self, window, out)
            }

            #[inline]
            fn glance(
                &self,
                _: &ibex_responsepipeline::Context,
                window: &ibex_responsepipeline::Window<'_>,
            ) -> Option<usize> {
                $crate::spelling::Rules::glance(self, window)
            }

            fn screen(
                &self,
                _: &ibex_responsepipeline::Context,
                text: &str,
                suspect: &mut dyn FnMut(usize),
            ) -> bool {
                $crate::spelling::screen(self, text, suspect)
            }

            fn lookbehind(&self) -> usize {
                $crate::spelling::lookbehind::<Self>()
            }

            fn remember(
                &self,
                window: &ibex_responsepipeline::Window<'_>,
                settled: usize,
                memory: &mut ibex_responsepipeline::Memory,
            ) {
                $crate::spelling::remember(self, window, settled, memory);
            }
        }
    };
}

pub(crate) use detect_in_any_spelling;

/// The state of each reading.
#[derive(Clone, Default)]
struct States<S> {
    written: S,
    /// `None` while it is the same.
    decoded: Option<S>,
}

/// Enough to leave the rules their reach, were it all escapes.
pub(crate) const fn lookbehind<R: Rules>() -> usize {
    R::REACH * escape::SHRINKAGE + 2 * escape::LONGEST + escape::CONTEXT
}

/// Whatever may be an escape is suspect too.
pub(crate) fn screen<R: Rules>(rules: &R, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
    rules.screen(text, suspect) && {
        escape::openers(text, 0).for_each(suspect);
        true
    }
}

pub(crate) fn scan<R: Rules>(
    rules: &R,
    window: &Window<'_>,
    out: &mut Findings,
) -> Result<usize, StageError> {
    let is_plain = is_plain(window, R::REACH + escape::LONGEST);
    let scan = |states: &States<R::State>, out: &mut Findings| match states.decoded.is_none()
        && is_plain
    {
        true => rules.find(window, &states.written, out),
        false => scan_twice(rules, window, states, out),
    };
    let Some(states) = out.memory().get() else {
        return scan(&States::default(), out);
    };
    // The states are borrowed from `out`, and there is seldom a finding to copy.
    let mut apart = Findings::new();
    let settled = scan(states, &mut apart)?;
    for found in apart.as_slice() {
        out.add(found.rule(), found.range());
    }
    Ok(settled)
}

#[inline]
pub(crate) fn remember<R: Rules>(
    rules: &R,
    window: &Window<'_>,
    settled: usize,
    memory: &mut Memory,
) {
    if size_of::<R::State>() == 0 {
        return;
    }
    memory.update(|states: &mut States<R::State>| {
        // Nothing is ever settled inside an escape, so none reaches in from the look-behind.
        match states.decoded.is_none() && is_plain(window, 0) {
            true => rules.advance(window, settled, &mut states.written),
            false => advance_twice(rules, window, settled, states),
        }
    });
}

#[inline(never)]
fn advance_twice<R: Rules>(
    rules: &R,
    window: &Window<'_>,
    settled: usize,
    states: &mut States<R::State>,
) {
    let decoded = Decoded::new(window, 0);
    let state = states.decoded.get_or_insert_with(|| states.written.clone());
    rules.advance(&decoded.window(), decoded.to_decoded(settled), state);
    rules.advance(window, settled, &mut states.written);
    states.decoded.take_if(|state| *state == states.written);
}

/// Whether no escape begins in the `N` bytes before the window's start.
#[inline(always)]
pub(crate) fn has_no_escape_near<const N: usize>(window: &Window<'_>) -> bool {
    let near = window
        .text()
        .as_bytes()
        .get(window.start().wrapping_sub(N)..);
    match near.and_then(|near| near.first_chunk().zip(near.get(1..)?.first_chunk())) {
        Some((near, next)) if !escape::has_opener::<N>(near, next) => true,
        _ => is_plain(window, N),
    }
}

/// So many bytes before a window's start [`follows_plain_words`] answers for.
pub(crate) const PLAIN_WORDS: usize = 24;

/// A quick yes: whether no escape reaches into the last bytes before the window's start. None has a
/// space in it, so there is no need to look further back than to one.
#[inline(always)]
pub(crate) fn follows_plain_words(window: &Window<'_>) -> bool {
    let before = window.text().as_bytes().get(..window.start());
    let Some(bytes) = before.and_then(<[u8]>::last_chunk::<32>) else {
        return false;
    };
    let (openers, spaces) = escape::openers_and_spaces(bytes);
    openers == 0 && spaces & u64::from(u32::MAX >> PLAIN_WORDS) != 0
}

/// Whether this `%` or backslash stands for itself.
#[inline(never)]
pub(crate) fn is_no_escape(window: &Window<'_>, at: usize) -> bool {
    matches!(
        escape::at(window.text(), at, window.is_final()),
        Verdict::Plain
    )
}

/// Whether there is no escape, nor the beginning of one, from so far before the window's start.
#[inline(never)]
pub(crate) fn is_plain(window: &Window<'_>, reach: usize) -> bool {
    let from = window.start().saturating_sub(reach);
    let bytes = window.text().as_bytes().get(from..).unwrap_or_default();
    escape::is_short_and_plain(bytes)
        || escape::openers(window.text(), from).all(|at| is_no_escape(window, at))
}

#[inline(never)]
fn scan_twice<R: Rules>(
    rules: &R,
    window: &Window<'_>,
    states: &States<R::State>,
    out: &mut Findings,
) -> Result<usize, StageError> {
    let decoded = Decoded::new(window, R::REACH);
    let (mut as_written, mut as_decoded) = (Findings::new(), Findings::new());
    let state = states.decoded.as_ref().unwrap_or(&states.written);
    let settled = rules
        .find(window, &states.written, &mut as_written)?
        .min(decoded.to_written(rules.find(&decoded.window(), state, &mut as_decoded)?));

    let written = as_written.as_slice().iter().map(|found| {
        let (first, last) = (found.range().start, found.range().end);
        let (first, last) = (decoded.around(first), decoded.around(last));
        Found {
            rule: found.rule(),
            outer: first.start.max(window.start())..last.end,
            inner: Some(first.end..last.start),
        }
    });
    let seen_through = as_decoded.as_slice().iter().map(|found| Found {
        rule: found.rule(),
        outer: decoded.to_written(found.range().start)..decoded.to_written(found.range().end),
        inner: None,
    });
    let mut all: Vec<_> = written.chain(seen_through).collect();
    all.sort_by_key(|found| found.outer.start);

    let mut settled = match window.is_final() {
        true => window.text().len(),
        false => decoded.around(settled).start,
    };
    let mut rest = all.as_slice();
    while let Some((span, cluster)) = take_cluster(&mut rest) {
        if span.end > settled {
            settled = settled.min(span.start);
            break;
        }
        let is_seen_through = cluster.iter().any(|found| found.inner.is_none());
        for found in cluster {
            if let Some(range) = found.range(window.text(), is_seen_through) {
                out.add(found.rule, range);
            }
        }
    }
    Ok(settled)
}

/// A finding of either reading, in written offsets.
struct Found<'a> {
    rule: &'a Rule,
    /// With the whole of any escape that it begins or ends inside.
    outer: Range<usize>,
    /// Without those, if it was found in the text as written.
    inner: Option<Range<usize>>,
}

impl Found<'_> {
    /// Where the decoded reading found something too, the escapes at the edges are real and stay.
    /// Otherwise they may be part of the value, as `%41` is in `100%415-555-2671`.
    fn range(&self, text: &str, is_seen_through: bool) -> Option<Range<usize>> {
        let Some(inner) = self.inner.clone() else {
            return Some(self.outer.clone());
        };
        // In `\n@app.route`, only the escape makes it look like an address.
        let is_made_by_escape =
            inner.start > self.outer.start && text.as_bytes().get(inner.start) == Some(&b'@');
        match is_seen_through {
            true => (!inner.is_empty()).then_some(inner),
            false => (!is_made_by_escape).then(|| self.outer.clone()),
        }
    }
}

/// Takes the first findings that overlap one another, which settle together.
fn take_cluster<'a, 'r>(sorted: &mut &'a [Found<'r>]) -> Option<(Range<usize>, &'a [Found<'r>])> {
    let mut span = sorted.first()?.outer.clone();
    let later = sorted.iter().skip(1).take_while(|found| {
        let overlaps = found.outer.start < span.end;
        if overlaps {
            span.end = span.end.max(found.outer.end);
        }
        overlaps
    });
    let cluster = sorted.split_off(..1 + later.count())?;
    Some((span, cluster))
}

#[cfg(test)]
mod tests {
    use ibex_responsepipeline::Context;

    use super::*;

    /// Finds each `x` on an odd line, which takes a state.
    struct OddLines;

    impl Rules for OddLines {
        type State = bool;
        const REACH: usize = 0;

        fn find(
            &self,
            window: &Window<'_>,
            is_odd: &bool,
            out: &mut Findings,
        ) -> Result<usize, StageError> {
            let mut is_odd = *is_odd;
            for (at, byte) in (window.start()..).zip(window.unsettled().bytes()) {
                is_odd ^= byte == b'\n';
                if is_odd && byte == b'x' {
                    out.add(&Rule::new("x", ""), at..at + 1);
                }
            }
            Ok(window.text().len())
        }

        fn advance(&self, window: &Window<'_>, settled: usize, is_odd: &mut bool) {
            let passed = window.text().bytes().take(settled).skip(window.start());
            *is_odd ^= passed.filter(|byte| *byte == b'\n').count() % 2 == 1;
        }
    }

    detect_in_any_spelling!(OddLines);

    #[test]
    fn no_shortcut_misses_an_escape() {
        let long = format!("\x1b[{}m", "1;".repeat(22));
        for escape in ["%41", r"\n", &long] {
            for (left, right) in (0..70).flat_map(|left| (0..70).map(move |right| (left, right))) {
                let text = format!("{}{escape}{}", " ".repeat(left), " ".repeat(right));
                let window = Window::whole(&text).with_start(text.len() - right.min(1));
                assert!(!is_plain(&window, text.len()), "{text:?}");
                assert!(right > 30 || !has_no_escape_near::<80>(&window), "{text:?}");
                assert!(
                    right > PLAIN_WORDS || !follows_plain_words(&window),
                    "{text:?}"
                );
            }
        }
    }

    #[test]
    fn each_reading_keeps_its_own_state() {
        let text = format!(r"x\n{}x%0Ax", "-".repeat(300));
        let (mut findings, mut settled, mut found) = (Findings::new(), 0, Vec::new());
        for prefix in (1..=text.len()).filter_map(|end| text.get(..end)) {
            let window = Window::partial(prefix).with_start(settled);
            settled = findings.scan(&OddLines, &Context::new(), &window).unwrap();
            found.extend(findings.as_slice().iter().map(|it| it.range().start));
        }
        assert_eq!(found, [303]);
    }
}
