//! Which windows a detector gets of a text that may hold JSON.

use std::cmp::Reverse;

use super::{
    Detector, Window,
    decoded::Decoded,
    findings::{FINDING_WEIGHT, MOST_FINDINGS, TOO_MANY},
    scan::{Found, Labels, Scan, Source},
    suspects::Suspects,
};
use crate::{
    StageError,
    text::{
        About, Content, Tail, TextKind,
        json::{Form, KeyPath, Keys, Lexer, Token},
    },
};

/// Joined tokens are scanned after so many, even if more have arrived, to keep the way back short.
const TOKENS_A_SCAN: usize = 4096;

/// How a detector reads JSON. All readings of other text are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Each key and value alone, decoded. Unless it is a tool's arguments, also all of it as it stands.
    Tokens,
    /// The values together, a line for each, and each key alone.
    Values,
    /// All of it once, with the escapes of its strings decoded.
    Decoded,
    /// Each key, value and stretch of prose alone, decoded, and nothing twice.
    Alone,
    /// As `Alone`, without the keys.
    ValuesAlone,
}

impl Reading {
    #[inline]
    pub(crate) fn of(detector: &dyn Detector) -> Self {
        if let Some(reading) = detector.policy().and_then(|policy| policy.reading) {
            reading
        } else if detector.reads_values_only() {
            Self::Values
        } else {
            Self::Tokens
        }
    }

    /// Whether a finding may span strings of JSON that were decoded.
    #[inline]
    pub(super) fn joins_tokens(self) -> bool {
        matches!(self, Self::Values | Self::Decoded)
    }
}

/// Finds things in one text. Its offsets are those of the text as it stands.
#[derive(Clone)]
pub(super) struct Finder {
    reading: Reading,
    kind: TextKind,
    pub(super) lexer: Lexer,
    keys: Keys,
    /// Until there is JSON, every reading is the text as it stands.
    is_all_prose: bool,
    /// Of the text as it stands, while that is read.
    plain: Option<Scan>,
    /// The token that is read alone.
    alone: Decoded,
    /// The tokens that are read together, and the offset up to which they are in it.
    joined: Decoded,
    joined_to: usize,
    /// Findings that one of the readings may still add to.
    found: Vec<Found>,
    /// How far all readings had come when those were last looked through.
    merged_at: usize,
    settled: usize,
}

/// Which tokens of a whole text need be read alone.
struct Sifting {
    suspects: Suspects,
    /// The first that no token has passed.
    next: Option<usize>,
}

fn labels(kind: TextKind, path: KeyPath<'_>) -> Labels<'_> {
    Labels {
        kind,
        key: path.nearest,
        outer_keys: path.outer_lines(),
    }
}

impl Finder {
    #[inline]
    pub(super) fn new(about: &About<'_>, reading: Reading) -> Self {
        let is_text = about.content == Content::Text;
        Self {
            reading,
            kind: about.kind,
            lexer: if is_text {
                Lexer::for_text(0)
            } else {
                Lexer::for_arguments()
            },
            keys: Keys::under(about.path),
            is_all_prose: is_text,
            plain: is_text.then(Scan::default),
            alone: Decoded::default(),
            joined: Decoded::default(),
            joined_to: 0,
            found: Vec::new(),
            merged_at: 0,
            settled: 0,
        }
    }

    /// Adds the findings that are now settled, in order and apart, and gives the settled offset.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        text: &Tail<'_>,
        source: &mut impl Source,
        out: &mut Vec<Found>,
    ) -> Result<usize, StageError> {
        let first = self.pass_prose(text)?;
        let settled = match &mut self.plain {
            Some(plain) if self.is_all_prose => {
                // Brackets at the end may turn out to be JSON, which only one reading takes as it stands.
                let prose = match self.reading {
                    _ if self.joined_to == text.end() => text,
                    Reading::Tokens => text,
                    _ => &text.up_to(self.joined_to)?,
                };
                let labels = labels(self.kind, self.keys.around());
                plain.advance(prose, labels, source, &mut self.found)?;
                plain.settled.min(self.joined_to)
            }
            _ => self.read_json(first, None, text, source)?,
        };
        Ok(self.settle(settled, text, out))
    }

    /// Gives the settled offset, if a glance is all that it takes to [advance](Self::advance): the text is
    /// prose, and has no finding that waits. It has no fence from `unfenced_from` on.
    #[inline(always)]
    pub(super) fn skim(
        &mut self,
        text: &Tail<'_>,
        unfenced_from: usize,
        glance: impl FnOnce(&Window<'_>) -> Option<usize>,
    ) -> Option<usize> {
        let is_idle = self.is_all_prose && self.found.is_empty();
        let plain = (self.plain.as_mut())
            .filter(|_| is_idle && self.lexer.skip_prose(text, unfenced_from))?;
        self.joined_to = text.end();
        self.settled = plain.skim(text, labels(self.kind, self.keys.around()), glance)?;
        Some(self.settled)
    }

    /// As [`advance`](Self::advance), for a text that is all here. It is shown only the tokens with one
    /// of these suspects, if there is a list.
    pub(super) fn whole(
        &mut self,
        text: &Tail<'_>,
        suspects: Option<Suspects>,
        source: &mut impl Source,
        out: &mut Vec<Found>,
    ) -> Result<(), StageError> {
        let sifting = suspects.map(|suspects| Sifting {
            next: suspects.first_in(0..text.end()),
            suspects,
        });
        let first = self.pass_prose(text)?;
        let settled = self.read_json(first, sifting, text, source)?;
        self.settle(settled, text, out);
        Ok(())
    }

    /// Whether it reads each token of JSON alone, and so never settles inside a number or an escape.
    #[inline]
    pub(super) fn reads_only_tokens(&self) -> bool {
        self.plain.is_none() && !self.reading.joins_tokens()
    }

    /// Whether a glance shows that nothing more is found if the text ends here.
    #[inline]
    pub(super) fn is_plainly_done(
        &self,
        text: &Tail<'_>,
        source: &mut impl Source,
    ) -> Result<bool, StageError> {
        let is_idle = self.is_all_prose && self.joined_to == text.end() && self.found.is_empty();
        match self.plain.as_ref().filter(|_| is_idle) {
            Some(plain) => {
                Ok(plain.is_plainly_done(text, labels(self.kind, self.keys.around()), source)?)
            }
            None => Ok(false),
        }
    }

    /// Gives the text's first token of JSON, if that has just come.
    #[inline(always)]
    fn pass_prose(&mut self, text: &Tail<'_>) -> Result<Option<Token>, StageError> {
        if !self.is_all_prose {
            return Ok(None);
        }
        let first = self.lexer.next_after_prose(text, &mut self.joined_to)?;
        if first.is_some() {
            self.is_all_prose = false;
            if let Some(scan) = self.plain.take_if(|_| self.reading != Reading::Tokens) {
                self.joined = Decoded::resume(&text.up_to(self.joined_to)?, scan);
            }
        }
        Ok(first)
    }

    /// Gives the offset up to which every reading has come.
    #[inline(never)]
    fn read_json(
        &mut self,
        mut first: Option<Token>,
        mut sifting: Option<Sifting>,
        text: &Tail<'_>,
        source: &mut impl Source,
    ) -> Result<usize, StageError> {
        while let Some(token) = first
            .take()
            .map_or_else(|| self.lexer.next(text), |it| Ok(Some(it)))?
        {
            let mut is_suspect = true;
            if let Some(Sifting { suspects, next }) =
                sifting.as_mut().filter(|_| token.form != Form::Prose)
            {
                if next.is_some_and(|at| at < token.range.start) {
                    *next = suspects.first_in(token.range.start..text.end());
                }
                if next.is_none() {
                    break;
                }
                is_suspect = next.is_some_and(|at| at < token.range.end);
                // What is suspect in a key may bear on all that follows.
                sifting.take_if(|_| is_suspect && (token.is_key || token.depth == 0));
            }
            if token.form != Form::Prose || self.plain.is_none() {
                self.read(&token, is_suspect, text, source)?;
            }
        }
        let mut settled = if text.is_final {
            text.end()
        } else {
            self.lexer.consumed()
        };
        let labels = labels(self.kind, self.keys.around());
        if let Some(plain) = &mut self.plain {
            plain.advance(text, labels, source, &mut self.found)?;
            settled = settled.min(plain.settled);
        } else {
            if self.reading == Reading::Decoded {
                self.joined.push(text, self.joined_to..settled, false)?;
                self.joined_to = settled;
            }
            self.joined
                .advance(text, text.is_final, labels, source, &mut self.found)?;
        }
        for unsettled in [self.alone.unsettled_from(), self.joined.unsettled_from()] {
            settled = settled.min(unsettled.unwrap_or(settled));
        }
        Ok(settled)
    }

    #[inline(always)]
    fn settle(&mut self, mut settled: usize, text: &Tail<'_>, out: &mut Vec<Found>) -> usize {
        if !self.found.is_empty() {
            // Sorting again for each fragment, while one reading holds the others up, would be quadratic.
            let has_moved =
                std::mem::replace(&mut self.merged_at, settled) < settled || text.is_final;
            settled = if has_moved {
                self.merge(settled, out)
            } else {
                self.settled
            };
        }
        self.settled = settled;
        settled
    }

    #[inline(always)]
    fn read(
        &mut self,
        token: &Token,
        is_suspect: bool,
        text: &Tail<'_>,
        source: &mut impl Source,
    ) -> Result<(), StageError> {
        let range = token.range.clone();
        match self.reading {
            Reading::Decoded if token.escaped => {
                self.joined.push(text, self.joined_to..range.start, false)?;
                self.joined_to = range.end;
                return Ok(self.joined.push(text, range, true)?);
            }
            Reading::Decoded => return Ok(()),
            Reading::Values if !token.is_key => {
                self.joined.push(text, range.clone(), token.escaped)?;
                if token.ends && token.form != Form::Prose {
                    self.joined.push_break(range.end);
                }
                if self.joined.stretches() >= TOKENS_A_SCAN {
                    self.scan_joined(text, false, source)?;
                }
                return Ok(());
            }
            Reading::Values => {}
            Reading::Tokens => self.keys.note(token, text)?,
            Reading::Alone | Reading::ValuesAlone if token.form == Form::Prose => {
                return Ok(self.joined.push(text, range, false)?);
            }
            Reading::Alone | Reading::ValuesAlone => {
                // The prose before this JSON is complete.
                if !self.joined.is_empty() {
                    self.scan_joined(text, true, source)?;
                }
                self.keys.note(token, text)?;
                if token.is_key && self.reading == Reading::ValuesAlone {
                    return Ok(());
                }
            }
        }
        match is_suspect && token.form != Form::Literal {
            true => self.scan_alone(token, text, source),
            false => Ok(()),
        }
    }

    fn scan_joined(
        &mut self,
        text: &Tail<'_>,
        is_final: bool,
        source: &mut impl Source,
    ) -> Result<(), StageError> {
        let labels = labels(self.kind, self.keys.around());
        self.joined
            .advance(text, is_final, labels, source, &mut self.found)
    }

    fn scan_alone(
        &mut self,
        token: &Token,
        text: &Tail<'_>,
        source: &mut impl Source,
    ) -> Result<(), StageError> {
        let (labels, known) = (labels(self.kind, self.keys.path()), self.found.len());
        let range = token.range.clone();
        if token.begins && token.ends && !token.escaped {
            // Most tokens are whole and read as they are spelled, so they need no copy.
            let token = Tail {
                start: range.start,
                ..Tail::whole(text.get(range)?)
            };
            Scan::whole(&token, labels, source, &mut self.found)?;
        } else {
            self.alone.push(text, range, token.escaped)?;
            self.alone
                .advance(text, token.ends, labels, source, &mut self.found)?;
        }
        for found in self.found.iter_mut().skip(known) {
            (found.in_token, found.in_key) = (true, token.is_key);
        }
        match self.found.len() > MOST_FINDINGS {
            true => Err(TOO_MANY),
            false => Ok(()),
        }
    }

    /// Makes one of findings that overlap, and moves those that end by `settled` to `out`. Gives the
    /// offset before which no others begin.
    fn merge(&mut self, settled: usize, out: &mut Vec<Found>) -> usize {
        self.found
            .sort_by_key(|found| (found.range.start, Reverse(found.range.end), !found.in_token));
        let mut merged = 0;
        while let Some([first, later @ ..]) = self.found.get(merged..) {
            let (mut all, mut count) = (first.clone(), 1);
            for next in later {
                if next.range.start >= all.range.end {
                    break;
                }
                all.range.end = all.range.end.max(next.range.end);
                (all.in_key, count) = (all.in_key || next.in_key, count + 1);
            }
            if all.range.end > settled {
                break;
            }
            merged += count;
            out.push(all);
        }
        self.found.drain(..merged);
        self.found
            .first()
            .map_or(settled, |open| settled.min(open.range.start))
    }

    #[inline]
    pub(super) fn forget_settled(&mut self, lookbehind: usize) {
        if !self.is_all_prose {
            self.alone.forget_settled(lookbehind);
            self.joined.forget_settled(lookbehind);
        }
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        self.alone.weight()
            + self.joined.weight()
            + self.found.len() * FINDING_WEIGHT
            + self.plain.as_ref().map_or(0, Scan::weight)
    }
}
