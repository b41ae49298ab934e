//! Personal data. Addresses are found from their `@`, and everything else from its first digit.

mod allow;
mod card;
mod drawing;
mod email;
mod entity;
mod hints;
mod iban;
mod ip;
mod network;
mod number;
mod numeric;
mod pattern;
mod phone;
mod prefilter;
mod ssn;
mod vocabulary;

use std::{fmt, ops::Range, sync::Arc};

use ibex_responsepipeline::{Findings, StageError, Window};
use serde::{
    Deserialize,
    de::value::{self, StrDeserializer},
};

pub use entity::Entity;
pub use pattern::Pattern;

use crate::spelling::{self, Rules, detect_in_any_spelling};
use crate::text::{
    Behind, Columns, Cursor, LONGEST_GLANCE, LOOKBEHIND, Source, Table, is_in_stand_in,
};
use allow::Allowed;
use entity::Entities;
use hints::Surroundings;

/// Finds personal data: each [`Entity`], and the host's own [`Pattern`]s. Cheap to clone.
///
/// ```
/// use ibex_guardrails::{Entity, Pattern, Pii};
///
/// let pii = Pii::new()
///     .with_entities([Entity::Email, Entity::Card])
///     .allow("help@example.com")
///     .with_pattern(Pattern::new("employee", r"\bEMP-\d{6}\b")?);
/// # Ok::<(), ibex_guardrails::ConfigError>(())
/// ```
#[derive(Clone)]
pub struct Pii {
    entities: Entities,
    allowed: Arc<Allowed>,
    patterns: Vec<Pattern>,
}

impl Pii {
    /// Finds every entity, and allows nothing.
    pub fn new() -> Self {
        Self {
            entities: Entities::ALL,
            allowed: Arc::default(),
            patterns: Vec::new(),
        }
    }

    /// Finds only these entities, beside the host's patterns.
    #[must_use]
    pub fn with_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.entities = entities.into_iter().collect();
        self
    }

    /// Leaves a value alone, in any letter case and grouping. A phone number is allowed with or
    /// without its country code. `acme.com` or `@acme.com` allows every address at that domain,
    /// `*.acme.com` those at the domains under it, and `10.0.0.0/8` a range of IP addresses.
    #[must_use]
    pub fn allow(mut self, value: impl AsRef<str>) -> Self {
        Arc::make_mut(&mut self.allowed).add(value.as_ref());
        self
    }

    /// Leaves IP addresses alone that mean something only within one network, such as
    /// `192.168.1.20`, `10.0.0.5` and `fd00::5`.
    #[must_use]
    pub fn allow_private_ips(self) -> Self {
        allow::PRIVATE_NETWORKS.iter().fold(self, Self::allow)
    }

    /// Leaves email addresses alone whose domain is reserved for examples: `example.com`, `.net` and
    /// `.org`, and all under those, `.example`, `.test`, `.invalid` and `.localhost`.
    #[must_use]
    pub fn allow_example_domains(self) -> Self {
        allow::EXAMPLE_DOMAINS.iter().fold(self, Self::allow)
    }

    /// Also finds what this pattern matches.
    #[must_use]
    pub fn with_pattern(mut self, pattern: Pattern) -> Self {
        self.patterns.push(pattern);
        self
    }

    /// Whether it is the name of an entity's rule.
    pub(crate) fn has_rule(name: &str) -> bool {
        Entity::deserialize(StrDeserializer::<value::Error>::new(name)).is_ok()
    }

    /// Where the text's last word begins, if it is plain and is held. No match reaches out of such a
    /// word, so its anchors can wait.
    #[inline(always)]
    fn held_word(&self, window: &Window<'_>) -> Option<usize> {
        let is_held = !window.is_final() && self.entities.contains(Entity::Email);
        is_held.then(|| email::plain_last_word(window.text()))?
    }

    /// Where a value might begin whose `@` or first digit is yet to come.
    #[inline(never)]
    fn open_tail(&self, source: &Source<'_>) -> usize {
        let end = source.text().len();
        let word = self
            .entities
            .contains(Entity::Email)
            .then(|| email::local_run(source, end));
        match word.flatten() {
            // Whatever else leads up to a first digit lies within the word.
            Some(word) if !matches!(word.peek(), ':' | '(') => word.at(),
            word => {
                let number = self
                    .entities
                    .has_numbers()
                    .then(|| numeric::lead_in(source, end));
                number.unwrap_or(end).min(word.map_or(end, Behind::at))
            }
        }
    }

    /// Checks the anchor at `at`.
    #[inline(never)]
    fn check(
        &self,
        around: &Surroundings<'_>,
        at: usize,
        progress: &mut Progress,
        out: &mut Findings,
    ) {
        let window = around.window;
        let source = Source::new(window);
        let Progress {
            emails_from,
            numbers_from,
            settled,
        } = progress;
        let ((start, found), from) = match source.ahead(at).peek() {
            '@' if at >= *emails_from && self.entities.contains(Entity::Email) => {
                (email::at(&source, at, *emails_from), emails_from)
            }
            '0'..='9' if at >= *numbers_from && self.entities.has_numbers() => (
                numeric::at(&source, at, *numbers_from, around),
                numbers_from,
            ),
            _ => return,
        };
        let found = found.filter(|_| !is_in_stand_in(&source, at));
        if source.take_undecided() {
            (*settled, *from) = (start.min(*settled), usize::MAX);
        } else if let Some((entity, range)) = found
            && self.entities.contains(entity)
            && !self
                .allowed
                .has(entity, window.text().get(range.clone()).unwrap_or_default())
        {
            *from = range.end;
            out.add(&entity.rule(), range);
        }
    }
}

/// How far a scan has come.
struct Progress {
    /// Where the next address may begin.
    emails_from: usize,
    /// Where the next number may begin.
    numbers_from: usize,
    settled: usize,
}

impl Rules for Pii {
    type State = Table;
    const REACH: usize = LOOKBEHIND;

    #[inline]
    fn glance(&self, window: &Window<'_>) -> Option<usize> {
        if !self.patterns.is_empty() || window.text().len() - window.start() > LONGEST_GLANCE {
            return None;
        }
        let (word, end) = (self.held_word(window), window.text().len());
        if !prefilter::has_no_anchor(window, word.unwrap_or(end)) {
            let is_held = self.entities.has_numbers() && prefilter::is_first_group(window);
            return is_held.then_some(window.start());
        }
        let settled = match word {
            Some(word) => word,
            None if window.is_final() => end,
            None if spelling::has_no_escape_near::<LOOKBEHIND>(window) => {
                self.open_tail(&Source::new(window))
            }
            None => return None,
        };
        Some(settled.max(window.start()))
    }

    fn screen(&self, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        self.patterns.is_empty() && {
            prefilter::anchors(text, 0, true).for_each(suspect);
            true
        }
    }

    fn find(
        &self,
        window: &Window<'_>,
        table: &Table,
        out: &mut Findings,
    ) -> Result<usize, StageError> {
        let (text, start) = (window.text(), window.start());
        let (settled, horizon) = match self.held_word(window) {
            Some(word) => (word, word),
            None if window.is_final() => (text.len(), text.len()),
            None => (self.open_tail(&Source::new(window)), text.len()),
        };
        let mut progress = Progress {
            emails_from: start,
            numbers_from: start,
            settled,
        };
        let columns = Columns::new(window, table);
        let around = Surroundings { window, columns };
        for at in prefilter::anchors(text, start, window.is_final()).take_while(|at| *at < horizon)
        {
            self.check(&around, at, &mut progress, out);
        }
        let mut settled = progress.settled;
        if !self.patterns.is_empty() {
            settled = settled.min(pattern::scan(&self.patterns, &self.allowed, window, out)?);
        }
        Ok(settled.max(start))
    }

    fn advance(&self, window: &Window<'_>, settled: usize, table: &mut Table) {
        table.advance(window, settled);
    }
}

detect_in_any_spelling!(Pii);

/// The earliest offset at which a match from one anchor could begin, and the match if there is one.
type Verdict = (usize, Option<(Entity, Range<usize>)>);

impl Default for Pii {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Pii {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pii")
            .field("patterns", &self.patterns)
            .finish_non_exhaustive()
    }
}
