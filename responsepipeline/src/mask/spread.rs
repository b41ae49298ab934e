//! The end of a request's run: masking known values where no rule found them, and noting the URLs
//! in which the request had them. It reads texts as restoring does.

use std::{collections::BTreeMap, ops::Range};

use crate::vault::{
    Ledger,
    mention::Mentions,
    placeholder::Placeholder,
    url::{Site, Urls},
};
use crate::{
    Action, Memory, Rule, StageError, TextKind, TextKinds, Window,
    detect::{self, Actor, Found, Part, Policy, Reading, Source, Tally},
    text::Document,
};

/// The kinds of text that a request pipeline may edit.
const EDITABLE: TextKinds =
    (TextKinds::ALL.without(TextKind::SignedReasoning)).without(TextKind::EndUser);

/// How often each placeholder stands in a URL on each host.
type InUrls = BTreeMap<(Placeholder, String), usize>;

/// What one pass over a request found.
#[derive(Default)]
pub(crate) struct Spread {
    pub(crate) edits: u64,
    in_urls: InUrls,
    placeholders: Vec<Placeholder>,
}

impl Ledger {
    pub(crate) fn spread(&mut self, document: &mut Document) -> Result<Spread, StageError> {
        let spread = self.read(document, true)?;
        (spread.placeholders.iter()).for_each(|placeholder| self.claim(placeholder));
        Ok(spread)
    }

    /// A placeholder that came in a URL is no evidence: it may be one that restoring withheld.
    pub(crate) fn note_urls(
        &mut self,
        masked: Spread,
        original: &Document,
    ) -> Result<(), StageError> {
        if masked.in_urls.is_empty() {
            return Ok(());
        }
        let came = self.read(&mut original.clone(), false)?.in_urls;
        for (pair, count) in masked.in_urls {
            if came.get(&pair).is_none_or(|came| *came < count) {
                self.update(&pair.0, |entry| _ = entry.hosts.insert(pair.1));
            }
        }
        Ok(())
    }

    fn read(&self, document: &mut Document, spreads: bool) -> Result<Spread, StageError> {
        let mut reader = Reader {
            ledger: self,
            turn: None,
            spread: Spread::default(),
        };
        if self.entries.is_empty() {
            return Ok(reader.spread);
        }
        let (mut policy, mut tally) = (Policy::new(Action::Redact, EDITABLE), Tally::default());
        policy.part = Part::Open;
        let actor = &mut Actor::new(&policy, &mut tally);
        let source = (Reading::ValuesAlone, &mut reader);
        detect::edit_passages(
            document,
            &policy,
            None,
            source,
            |passage, about, reader, edits| {
                reader.turn = spreads.then_some(about.turn);
                detect::guard_passage(passage, about, Reading::ValuesAlone, reader, actor, edits)
            },
        )?;
        Ok(reader.spread)
    }
}

struct Reader<'a> {
    ledger: &'a Ledger,
    /// `None` if it only reads.
    turn: Option<u32>,
    spread: Spread,
}

impl Source for Reader<'_> {
    fn screen(&mut self, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        let mentions = Mentions::new(text, 0, true, self.ledger.entries.labels());
        self.ledger.values.find(text, u32::MAX).is_ok_and(|values| {
            let places = mentions.map(|mention| mention.range).chain(values);
            places.flatten().for_each(suspect);
            true
        })
    }

    fn scan(
        &mut self,
        window: Window<'_>,
        _: &mut Memory,
        out: &mut Vec<Found>,
    ) -> Result<usize, StageError> {
        let Ledger {
            entries, values, ..
        } = self.ledger;
        let text = window.text();
        let mentions = Mentions::new(text, 0, true, entries.labels());
        let mut places: Vec<(Range<usize>, Placeholder)> = mentions
            .filter(|mention| mention.is_sure || entries.get(&mention.placeholder).is_some())
            .map(|mention| (mention.range, mention.placeholder))
            .collect();
        let (mentioned, mut edits) = (places.len(), Vec::new());
        if let Some(turn) = self.turn {
            for (range, placeholder) in &mut places {
                let is_superseded = self.ledger.superseded.contains(placeholder);
                let entry = entries.get(placeholder).filter(|_| is_superseded);
                if let Some(first) = entry.and_then(|entry| values.get(&entry.value, turn)) {
                    edits.push((range.clone(), first));
                    *placeholder = first.clone();
                }
            }
            for range in values.find(text, turn)? {
                let mentions = places.get(..mentioned).unwrap_or_default();
                let next = mentions.partition_point(|(other, _)| other.end <= range.start);
                let is_apart = mentions
                    .get(next)
                    .is_none_or(|(other, _)| range.end <= other.start);
                let value = text.get(range.clone()).filter(|_| is_apart);
                if let Some(placeholder) = value.and_then(|value| values.get(value, turn)) {
                    edits.push((range.clone(), placeholder));
                    places.push((range, placeholder.clone()));
                }
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        for (range, placeholder) in edits {
            let rule = Rule::configured(String::new(), placeholder.to_string());
            out.push(Found::new(rule, range));
            self.spread.edits += 1;
            self.spread.placeholders.push(placeholder.clone());
        }
        places.sort_by_key(|(range, _)| range.start);
        let (mut urls, mut read) = (Urls::default(), 0);
        for (range, placeholder) in places {
            urls.advance(text, window.key(), read, range.start);
            read = range.start;
            if let Site::In { authorities, .. } = urls.site(text, range.start, true) {
                for authority in authorities {
                    let pair = (placeholder.clone(), entries.host(&authority));
                    *self.spread.in_urls.entry(pair).or_default() += 1;
                }
            }
        }
        Ok(text.len())
    }
}
