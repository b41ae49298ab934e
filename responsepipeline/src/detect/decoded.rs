//! A text that is put together from tokens, and the way back from it to where they were spelled.

use std::{collections::VecDeque, ops::Range};

use ibex_wire::string;

use super::scan::{Found, Labels, Scan, Source};
use crate::{
    StageError,
    invariant::{Broken, Given},
    text::{Tail, TailBuf},
};

#[derive(Clone, Default)]
pub(super) struct Decoded {
    text: TailBuf,
    scan: Scan,
    /// Together they cover the text from the last offset that was looked up to its end.
    stretches: VecDeque<Stretch>,
}

#[derive(Clone)]
struct Stretch {
    decoded: Range<usize>,
    spelled: Range<usize>,
    escaped: bool,
}

impl Decoded {
    /// Takes over a text that reads as it is spelled so far, and its scan.
    pub(super) fn resume(text: &Tail<'_>, scan: Scan) -> Self {
        let unsettled = scan.settled..text.end();
        let mut decoded = Self {
            text: TailBuf::of(text),
            scan,
            stretches: VecDeque::new(),
        };
        decoded.cover(unsettled.start, unsettled, false);
        decoded
    }

    /// Goes on with this range of the spelled text.
    #[inline]
    pub(super) fn push(
        &mut self,
        spelled: &Tail<'_>,
        range: Range<usize>,
        escaped: bool,
    ) -> Result<(), Broken> {
        let (start, more) = (self.text.end(), spelled.get(range.clone())?);
        match escaped {
            true => string::unescape(more, self.text.with_room(more.len())),
            false => self.text.push(more),
        }
        self.cover(start, range, escaped);
        Ok(())
    }

    /// Goes on with a line break that stands for nothing, at this offset of the spelled text.
    pub(super) fn push_break(&mut self, at: usize) {
        self.text.push("\n");
        self.cover(self.text.end() - 1, at..at, false);
    }

    #[inline]
    fn cover(&mut self, start: usize, spelled: Range<usize>, escaped: bool) {
        let decoded = start..self.text.end();
        match self.stretches.back_mut() {
            _ if decoded.is_empty() => {}
            Some(last)
                if last.spelled.end == spelled.start
                    && !(escaped || last.escaped)
                    && last.spelled.len() == last.decoded.len() =>
            {
                (last.decoded.end, last.spelled.end) = (decoded.end, spelled.end);
            }
            _ => self.stretches.push_back(Stretch {
                decoded,
                spelled,
                escaped,
            }),
        }
    }

    /// Scans what is new, and adds the settled findings with their offsets in the spelled text.
    #[inline]
    pub(super) fn advance(
        &mut self,
        spelled: &Tail<'_>,
        is_final: bool,
        labels: Labels<'_>,
        source: &mut impl Source,
        out: &mut Vec<Found>,
    ) -> Result<(), StageError> {
        let known = out.len();
        self.scan
            .advance(&self.text.tail(is_final), labels, source, out)?;
        for Found { range, .. } in out.iter_mut().skip(known) {
            *range =
                self.seek(spelled, range.start, false)?..self.seek(spelled, range.end, true)?;
        }
        if is_final {
            self.text.clear();
            self.scan = Scan::default();
        }
        match self.scan.settled == self.text.end() {
            true => self.stretches.clear(),
            false => drop(self.seek(spelled, self.scan.settled, false)?),
        }
        Ok(())
    }

    /// Moves on to an offset of the text. Between two stretches, an end belongs to the earlier one.
    #[inline]
    fn seek(&mut self, spelled: &Tail<'_>, offset: usize, is_end: bool) -> Result<usize, Broken> {
        let is_passed = |stretch: &Stretch| stretch.decoded.end + usize::from(is_end) <= offset;
        while self.stretches.front().is_some_and(is_passed) {
            self.stretches.pop_front();
        }
        let stretch = self
            .stretches
            .front_mut()
            .given("stretches cover the unsettled text")?;
        let mut ahead = offset
            .checked_sub(stretch.decoded.start)
            .given("findings are in order")?;
        if stretch.escaped {
            let bytes = spelled.get(stretch.spelled.clone())?.as_bytes();
            ahead = string::Cursor::default().seek(bytes, ahead);
        }
        stretch.decoded.start = offset;
        stretch.spelled.start = stretch.spelled.end.min(stretch.spelled.start + ahead);
        Ok(stretch.spelled.start)
    }

    /// Where the unsettled text begins in the spelled one, if there is any.
    #[inline]
    pub(super) fn unsettled_from(&self) -> Option<usize> {
        self.stretches.front().map(|stretch| stretch.spelled.start)
    }

    #[inline]
    pub(super) fn forget_settled(&mut self, lookbehind: usize) {
        self.text
            .forget_before(self.scan.settled.saturating_sub(lookbehind));
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        // The list may double before it is weighed again.
        let stretches = 2 * self.stretches.capacity() * size_of::<Stretch>();
        self.text.weight() + self.scan.weight() + stretches
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.text.end() == 0
    }

    pub(super) fn stretches(&self) -> usize {
        self.stretches.len()
    }
}
