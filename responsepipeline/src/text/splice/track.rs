//! Remembers the edits of a text, without the text, for what repeats it or points into it.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use super::{Edit, PieceEdit};
use crate::text::{ChannelKey, Unit};

pub(crate) type Tracks = BTreeMap<ChannelKey, Track>;

#[derive(Default)]
pub(crate) struct Track {
    old: Offset,
    new: Offset,
    changes: VecDeque<Change>,
    has_forgotten: bool,
}

/// One position, in both units.
#[derive(Clone, Copy, Default)]
struct Offset {
    bytes: usize,
    chars: usize,
}

struct Change {
    old: Range<Offset>,
    new: Range<Offset>,
    with: String,
}

impl Offset {
    #[inline]
    fn after(self, text: &[u8]) -> Self {
        let begins_character = |byte: &&u8| !matches!(byte, 0x80..0xC0);
        Self {
            bytes: self.bytes + text.len(),
            chars: self.chars + text.iter().filter(begins_character).count(),
        }
    }

    fn get(self, unit: Unit) -> usize {
        match unit {
            Unit::Bytes => self.bytes,
            Unit::Chars => self.chars,
        }
    }
}

impl Track {
    /// The text goes on with this fragment, which got these edits.
    #[inline]
    pub(crate) fn append(&mut self, text: &str, edits: &[PieceEdit]) {
        let mut seen = 0;
        for PieceEdit { edit, .. } in edits {
            self.keep(
                text.get(seen..edit.range.start)
                    .unwrap_or_default()
                    .as_bytes(),
            );
            self.change(text.get(edit.range.clone()).unwrap_or_default(), &edit.with);
            seen = edit.range.end;
        }
        self.keep(text.get(seen..).unwrap_or_default().as_bytes());
    }

    /// The text goes on with this UTF-8, which has no edit.
    #[inline]
    pub(crate) fn keep(&mut self, text: &[u8]) {
        let length = Offset::default().after(text);
        for offset in [&mut self.old, &mut self.new] {
            offset.bytes += length.bytes;
            offset.chars += length.chars;
        }
    }

    fn change(&mut self, removed: &str, with: &str) {
        let (old, new) = (
            self.old..self.old.after(removed.as_bytes()),
            self.new..self.new.after(with.as_bytes()),
        );
        (self.old, self.new) = (old.end, new.end);
        match self.changes.back_mut() {
            // The rest of a finding that began in an earlier fragment.
            Some(last) if with.is_empty() && last.old.end.bytes == old.start.bytes => {
                last.old.end = old.end
            }
            _ => self.changes.push_back(Change {
                old,
                new,
                with: with.to_owned(),
            }),
        }
    }

    /// Keeps only the latest edits.
    pub(crate) fn forget_beyond(&mut self, most: usize) {
        while self.changes.len() > most {
            self.changes.pop_front();
            self.has_forgotten = true;
        }
    }

    pub(crate) fn has_forgotten(&self) -> bool {
        self.has_forgotten
    }

    pub(crate) fn is_edited(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Roughly, the memory that it has allocated.
    pub(crate) fn weight(&self) -> usize {
        self.changes.capacity() * (size_of::<Change>() + 16)
    }

    /// The edits that fall to a copy of the text from byte `start` on. One that began earlier leaves
    /// its replacement in a quote, which is read alone, but not in the copy of a fragment.
    pub(crate) fn edits_of(
        &self,
        copy: &str,
        start: usize,
        is_quote: bool,
    ) -> impl Iterator<Item = Edit> {
        let stretch = start..start.saturating_add(copy.len());
        let first = self
            .changes
            .partition_point(|change| change.old.end.bytes <= start);
        let changes = self.changes.range(first..);
        let end = stretch.end;
        changes
            .take_while(move |change| change.old.start.bytes < end)
            .map(move |change| {
                let range = change.old.start.bytes.max(if is_quote { start } else { 0 })
                    ..change.old.end.bytes;
                let with = change.with.clone();
                Edit { range, with }.within(&stretch)
            })
            .filter(|edit| copy.get(edit.range.clone()).is_some())
    }

    /// Where the start of a range is now. Within an edit, it moves to the replacement's start.
    pub(crate) fn move_start(&self, offset: usize, unit: Unit) -> usize {
        let passed = self
            .changes
            .partition_point(|change| change.old.end.get(unit) <= offset);
        match self.changes.get(passed) {
            Some(change) if change.old.start.get(unit) <= offset => change.new.start.get(unit),
            _ => self.move_past(passed, offset, unit),
        }
    }

    /// Where the end of a range is now. Within an edit, it moves to the replacement's end.
    pub(crate) fn move_end(&self, offset: usize, unit: Unit) -> usize {
        let passed = self
            .changes
            .partition_point(|change| change.old.start.get(unit) < offset);
        self.move_past(passed, offset, unit)
    }

    fn move_past(&self, passed: usize, offset: usize, unit: Unit) -> usize {
        let last = passed
            .checked_sub(1)
            .and_then(|last| self.changes.get(last));
        match (last, self.changes.front()) {
            (Some(last), _) => {
                let beyond = offset.saturating_sub(last.old.end.get(unit));
                last.new.end.get(unit).saturating_add(beyond)
            }
            (None, Some(first)) => {
                let before = first.old.start.get(unit).saturating_sub(offset);
                first.new.start.get(unit).saturating_sub(before)
            }
            (None, None) => offset,
        }
    }
}
