//! One guard's work on one text that is still arriving.

use std::ops::Range;

use super::{
    Actor, Window,
    finder::{Finder, Reading},
    placer::Placer,
    scan::{Found, MOST_PUT_OFF, Source},
};
use crate::{
    StageError,
    invariant::ensure,
    text::{About, Edit, Tail},
};

/// A text went on after a pause, and completed a finding whose beginning has left.
const IN_SENT_TEXT: StageError = StageError::failed("finding_in_sent_text");

/// A pause copies the reader, and reads its text again. Past this weight it is *heavy*, and is passed over unless
/// the text has grown by a share since the last heavy one. So time stays linear, however often a stream pauses.
const LIGHT: usize = 16 << 10;

/// How a text goes on after a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Then {
    More,
    /// It seems to be complete, so let all of it go. If more comes, it is still read as one text.
    Pause,
    End,
}

/// Offsets count from the beginning of the text. Whoever has the reader keeps the text, from
/// [`needs_from`](Self::needs_from) on, and shows it more of that with each call.
#[derive(Clone)]
pub(crate) struct Reader {
    lookbehind: usize,
    finder: Finder,
    placer: Placer,
    /// No later text can change the edits before this offset.
    settled: usize,
    /// The length at the last pause. Only a pause can put it beyond `settled`.
    paused_at: usize,
    /// The length at the last heavy pause.
    heavy_at: Option<usize>,
    /// What pauses found or edited beyond `settled`, in order and apart.
    early: Vec<Range<usize>>,
}

impl Reader {
    pub(crate) fn new(about: &About<'_>, reading: Reading, lookbehind: usize) -> Self {
        Self {
            // A window that starts at 0 begins a new text, so a later one needs a byte before it.
            lookbehind: lookbehind.max(1).saturating_add(MOST_PUT_OFF),
            finder: Finder::new(about, reading),
            placer: Placer::default(),
            settled: 0,
            paused_at: 0,
            heavy_at: None,
            early: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn settled(&self) -> usize {
        self.settled
    }

    #[inline]
    pub(crate) fn paused_at(&self) -> usize {
        self.paused_at
    }

    /// It will read nothing before this offset.
    #[inline]
    pub(crate) fn needs_from(&self) -> usize {
        self.settled.saturating_sub(self.lookbehind)
    }

    /// The offset up to which the edits have been given out, and the text may leave.
    #[inline]
    pub(crate) fn let_go(&self) -> usize {
        self.settled.max(self.paused_at)
    }

    /// The text up to here has left by another way, so nothing in it can be edited any more.
    pub(crate) fn skip_to(&mut self, end: usize) {
        self.paused_at = end;
    }

    /// Reads on if a [glance](super::Detector::glance) is all that takes, and gives the settled offset. After
    /// `None`, the text is yet to be [read](Self::read). It has no fence from `unfenced_from` on.
    #[inline(always)]
    pub(crate) fn skim(
        &mut self,
        text: &Tail<'_>,
        unfenced_from: usize,
        glance: impl FnOnce(&Window<'_>) -> Option<usize>,
    ) -> Option<usize> {
        if !self.placer.is_idle() || self.paused_at > self.settled {
            return None;
        }
        self.settled = self.finder.skim(text, unfenced_from, glance)?;
        self.placer.pass_prose(self.settled);
        Some(self.settled)
    }

    /// Reads on, and adds the edits up to [`let_go`](Self::let_go), in order and apart.
    #[inline(never)]
    pub(crate) fn read(
        &mut self,
        (text, then): (&Tail<'_>, Then),
        source: &mut impl Source,
        actor: &mut Actor<'_>,
        out: &mut Vec<Edit>,
    ) -> Result<(), StageError> {
        let text = &text.since(self.needs_from());
        match then {
            Then::More => {
                self.finder.forget_settled(self.lookbehind);
                self.advance(text, source, actor, out, None)
            }
            then => self.read_to_end((text, then), source, actor, out),
        }
    }

    #[inline(never)]
    fn read_to_end(
        &mut self,
        (text, then): (&Tail<'_>, Then),
        source: &mut impl Source,
        actor: &mut Actor<'_>,
        out: &mut Vec<Edit>,
    ) -> Result<(), StageError> {
        let end = text.end();
        if end == self.paused_at || end == self.settled && then == Then::Pause {
            return Ok(());
        }
        let text = &Tail {
            is_final: true,
            ..*text
        };
        if self.placer.is_idle() && self.finder.is_plainly_done(text, source)? {
            self.paused_at = end;
            return Ok(());
        }
        let (mut early, weight) = (Vec::new(), self.weight() + text.text.len());
        if then == Then::Pause && weight > LIGHT {
            if self.heavy_at.is_some_and(|last| end < last + weight / 32) {
                return Ok(());
            }
            self.heavy_at = Some(end);
        }
        let mut copy;
        let (reader, touched) = match then {
            // A copy reads to the end, and this reader stays where it can go on.
            Then::Pause => {
                copy = self.clone();
                (&mut copy, Some(&mut early))
            }
            _ => (&mut *self, None),
        };
        reader.advance(text, source, actor, out, touched)?;
        self.early.append(&mut early);
        self.early.sort_by_key(|range| range.start);
        self.early.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = kept.end.max(if touches { next.end } else { 0 });
            touches
        });
        self.paused_at = end;
        Ok(())
    }

    #[inline(always)]
    fn advance(
        &mut self,
        text: &Tail<'_>,
        source: &mut impl Source,
        actor: &mut Actor<'_>,
        out: &mut Vec<Edit>,
        mut touched: Option<&mut Vec<Range<usize>>>,
    ) -> Result<(), StageError> {
        let mut findings = Vec::new();
        let upto = self.finder.advance(text, source, &mut findings)?;
        if !findings.is_empty() {
            self.take(findings, touched.as_deref_mut());
        }
        let known = out.len();
        let settled = match self.finder.reads_only_tokens() && self.placer.may_wait(upto) {
            true => upto,
            false => (self.placer).place(text, (&self.finder.lexer, upto), actor, out)?,
        };
        ensure(self.settled <= settled, "a text never gets less settled")?;
        if self.paused_at > self.settled {
            self.keep_unsent(out, known)?;
            self.early.retain(|range| range.end > settled);
        }
        if let Some(touched) = touched {
            touched.extend(out.iter().skip(known).map(|edit| edit.range.clone()));
        }
        self.settled = settled;
        Ok(())
    }

    #[inline(never)]
    fn take(&mut self, findings: Vec<Found>, touched: Option<&mut Vec<Range<usize>>>) {
        if let Some(touched) = touched {
            touched.extend(findings.iter().map(|found| found.range.clone()));
        }
        for found in findings {
            let is_new = !self.was_seen_early(&found.range);
            self.placer.add(found, is_new);
        }
    }

    /// Whether a pause dealt with as much of this range as has left.
    fn was_seen_early(&self, range: &Range<usize>) -> bool {
        let end = range.end.min(self.paused_at);
        let covering = self
            .early
            .get(self.early.partition_point(|early| early.end < end));
        range.start < end && covering.is_some_and(|early| early.start <= range.start)
    }

    /// Cuts the new edits down to the text that has not left.
    fn keep_unsent(&self, edits: &mut Vec<Edit>, known: usize) -> Result<(), StageError> {
        for mut edit in edits.split_off(known) {
            if edit.range.start < self.paused_at {
                if !self.was_seen_early(&edit.range) {
                    return Err(IN_SENT_TEXT);
                }
                (edit.range.start, edit.with) = (self.paused_at, String::new());
            }
            edits.extend((!edit.range.is_empty()).then_some(edit));
        }
        Ok(())
    }

    /// The memory that it has allocated.
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        self.finder.weight() + self.placer.weight()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Action, Rule, TextKinds,
        detect::{Found, Memory, Policy, Tally},
        text::TailBuf,
    };

    /// Finds runs of four digits or more, and holds back a run at the end.
    struct Digits;

    impl Source for Digits {
        fn scan(
            &mut self,
            window: Window<'_>,
            _: &mut Memory,
            out: &mut Vec<Found>,
        ) -> Result<usize, StageError> {
            let mut at = window.start();
            let text = window.unsettled();
            let text = if window.is_final() {
                text
            } else {
                text.trim_end_matches(|c: char| c.is_ascii_digit())
            };
            for run in text
                .as_bytes()
                .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            {
                if run[0].is_ascii_digit() && run.len() >= 4 {
                    out.push(Found::new(Rule::new("digits", "#"), at..at + run.len()));
                }
                at += run.len();
            }
            Ok(at)
        }
    }

    /// The text that leaves, and the count of findings. `|` cuts it, and `^` is a pause.
    fn guard(marked: &str, reading: Reading) -> Result<(String, u64), StageError> {
        let (policy, mut tally) = (
            Policy::new(Action::Redact, TextKinds::ALL),
            Tally::default(),
        );
        let (mut reader, mut edits) = (Reader::new(&About::answer(), reading, 8), Vec::new());
        let actor = &mut Actor::new(&policy, &mut tally);
        let mut text = TailBuf::default();
        for fragment in marked.split_inclusive(['|', '^']) {
            text.push(fragment.trim_end_matches(['|', '^']));
            let pause = fragment.ends_with('^').then_some(Then::Pause);
            for then in [Then::More].into_iter().chain(pause) {
                let (before, known) = (reader.let_go(), edits.len());
                reader.read((&text.tail(false), then), &mut Digits, actor, &mut edits)?;
                assert!(edits[known..].iter().all(|edit| before <= edit.range.start && edit.range.end <= reader.let_go()));
            }
        }
        reader.read(
            (&text.tail(false), Then::End),
            &mut Digits,
            actor,
            &mut edits,
        )?;
        let text = Edit::apply_all(&marked.replace(['|', '^'], ""), 0, edits.iter())?;
        Ok((text, tally.counts().values().sum()))
    }

    #[test]
    fn json_stays_valid_at_every_cut_and_in_every_reading() {
        let text = r#"{"1234":[56789,"a\u003123b\u003456"],"4321":"12\u00334"} 9999"#;
        let expected = r###"{"#":["#","a\u003123b\u003456"],"#_2":"#"} #"###;
        for cut in 0..text.len() {
            let (head, tail) = text.split_at(cut);
            let marked = format!("{head}|{tail}");
            for reading in [Reading::Values, Reading::Decoded] {
                assert_eq!(
                    guard(&marked, reading),
                    Ok((expected.into(), 5)),
                    "{marked}"
                );
            }
            // Read as it stands, an escape's own digits go on with those after it.
            let expected = expected
                .replace(r"\u003123", r"\u0031#")
                .replace(r"\u003456", r"\u0034#");
            assert_eq!(
                guard(&marked, Reading::Tokens),
                Ok((expected, 7)),
                "{marked}"
            );
        }
    }

    #[test]
    fn a_text_may_go_on_after_a_pause_unless_that_changes_what_has_left() {
        for (marked, expected) in [
            ("a^b 1234^ c", "ab # c"),
            ("1234^56^7 c", "# c"),
            ("12^ 3456", "12 #"),
        ] {
            assert_eq!(guard(marked, Reading::Tokens), Ok((expected.into(), 1)));
        }
        assert_eq!(guard("12^34 ", Reading::Tokens), Err(IN_SENT_TEXT));
    }
}
