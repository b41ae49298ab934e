use std::{
    collections::{BTreeMap, HashSet},
    hash::BuildHasher,
};

use super::Rule;
use crate::TextKind;

/// So many bytes of a stage's replacements are remembered with all their parts. Searching more would be slow.
const MOST_REMEMBERED: usize = 8 << 10;

/// In a stream, so many earlier ones are still known whole, at least.
const FEWEST_EARLIER: usize = 1024;

/// What a stage has found, and what it left in its place. Mostly that is nothing, and one null pointer.
#[derive(Clone, Default)]
pub(crate) struct Tally(Option<Box<Entries>>);

#[derive(Clone, Default)]
struct Entries {
    counts: BTreeMap<String, u64>,
    /// The latest different replacements, each followed by a NUL.
    replacements: String,
    /// The hashes of those before them, in two generations, the younger first.
    earlier: [HashSet<u64>; 2],
    /// The rule of the finding that blocked.
    blocked_by: Option<Rule>,
    /// In a request, how many findings of each kind of text had to stay.
    kept: Vec<(TextKind, u64)>,
}

impl Tally {
    pub(crate) fn count(&mut self, rule: &Rule) {
        let rule = rule.name();
        let counts = &mut self.0.get_or_insert_default().counts;
        match counts.get_mut(rule) {
            Some(count) => *count += 1,
            None => drop(counts.insert(rule.to_owned(), 1)),
        }
    }

    pub(super) fn note_block(&mut self, rule: &Rule) {
        self.0.get_or_insert_default().blocked_by = Some(rule.clone());
    }

    pub(crate) fn blocked_by(&self) -> Option<&str> {
        self.0.as_ref()?.blocked_by.as_ref().map(Rule::name)
    }

    pub(super) fn note_kept(&mut self, kind: TextKind) {
        let kept = &mut self.0.get_or_insert_default().kept;
        match kept.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, count)) => *count += 1,
            None => kept.push((kind, 1)),
        }
    }

    pub(crate) fn kept(&self, kind: TextKind) -> u64 {
        let kept = self.0.iter().flat_map(|entries| &entries.kept);
        kept.filter(|(known, _)| *known == kind)
            .map(|(_, count)| count)
            .sum()
    }

    pub(crate) fn note_replacement(&mut self, replacement: &str) {
        let entries = &mut **self.0.get_or_insert_default();
        let (known, [young, _]) = (&mut entries.replacements, &mut entries.earlier);
        if known.contains(replacement) {
            return;
        }
        if known.len() > MOST_REMEMBERED {
            let mut len = 0;
            for old in known.split('\0') {
                young.insert(young.hasher().hash_one(old));
                len += old.len() + 1;
                if len >= known.len() / 2 {
                    break;
                }
            }
            known.drain(..len);
        }
        known.extend([replacement, "\0"]);
    }

    /// Keeps a stream's tally small. It is for between events, as later rounds are yet to read what an
    /// event has just been given.
    #[inline]
    pub(crate) fn forget_oldest(&mut self) {
        if let Some([young, old]) = self.0.as_mut().map(|entries| &mut entries.earlier)
            && young.len() >= FEWEST_EARLIER
        {
            *old = std::mem::take(young);
        }
    }

    /// Whether these words are a replacement, or part of a recent one.
    pub(crate) fn has_left(&self, words: &str) -> bool {
        let has =
            |set: &HashSet<u64>| !set.is_empty() && set.contains(&set.hasher().hash_one(words));
        self.0.as_ref().is_some_and(|entries| {
            entries.earlier.iter().any(has) || entries.replacements.contains(words)
        })
    }

    #[inline]
    pub(crate) fn total(&self) -> u64 {
        self.0
            .as_ref()
            .map_or(0, |entries| entries.counts.values().sum())
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn counts(&self) -> BTreeMap<String, u64> {
        self.0
            .as_ref()
            .map(|entries| entries.counts.clone())
            .unwrap_or_default()
    }
}

impl std::fmt::Debug for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.counts().fmt(f)
    }
}
