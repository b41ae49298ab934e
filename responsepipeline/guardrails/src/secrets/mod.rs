//! Credentials. Each is checked where it begins: by its prefix (`token`, `pem`), by its place in a URL
//! (`url`), or by the name that comes before it (`leads`, `context`, then `value`).

mod beginnings;
mod command;
mod context;
mod endings;
mod formats;
mod glance;
mod leads;
mod look;
mod names;
mod openings;
mod pem;
mod screen;
mod sieve;
mod token;
mod unnamed;
mod url;
mod value;

use std::{collections::HashSet, fmt, ops::Range, sync::Arc};

use ibex_responsepipeline::{Findings, Rule, StageError, TextKind, Window};

use crate::{
    spelling::{Rules, detect_in_any_spelling},
    text::{Cursor, LOOKBEHIND, Source, begins_with_stand_in},
};
use context::Context;

const REPLACEMENT: &str = "[SECRET]";

// The rules that are not among the formats.
const NAMED_SECRET: &str = "named_secret";
const PRIVATE_KEY: &str = "private_key";
const URL_PASSWORD: &str = "url_password";

/// Finds credentials: keys and tokens with a known prefix, JWTs, PEM private keys, passwords in
/// URLs, and values with a name such as `DB_PASSWORD`. Each leaves `[SECRET]`. Cheap to clone.
///
/// ```
/// use ibex_guardrails::Secrets;
///
/// // The key in AWS's own documentation.
/// let secrets = Secrets::new().allow(["AKIA", "IOSFODNN7EXAMPLE"].concat());
/// ```
#[derive(Clone, Default)]
pub struct Secrets {
    allowed: Arc<HashSet<String>>,
}

impl Secrets {
    /// Finds every kind of credential, and allows none.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves a token or password alone where it is written just so.
    #[must_use]
    pub fn allow(mut self, value: impl AsRef<str>) -> Self {
        Arc::make_mut(&mut self.allowed).insert(value.as_ref().trim().to_owned());
        self
    }

    pub(crate) fn has_rule(name: &str) -> bool {
        [NAMED_SECRET, PRIVATE_KEY, URL_PASSWORD].contains(&name)
            || formats::FORMATS.iter().any(|format| format.rule == name)
    }
}

detect_in_any_spelling!(Secrets);

impl Rules for Secrets {
    type State = ();
    const REACH: usize = LOOKBEHIND;

    #[inline]
    fn glance(&self, window: &Window<'_>) -> Option<usize> {
        glance::settled(window)
    }

    fn screen(&self, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        screen::suspects(text).for_each(suspect);
        true
    }

    fn find(&self, window: &Window<'_>, _: &(), out: &mut Findings) -> Result<usize, StageError> {
        let (source, text) = (Source::new(window), window.text());
        let mut from = window.start();
        let keyed = (from == 0 && window.kind() != TextKind::Token)
            .then(|| {
                let is_name = |key: &&str| !begins_with_stand_in(key);
                Context::under(
                    window.key().filter(is_name)?,
                    window.outer_keys().filter(is_name),
                )
            })
            .flatten();
        // A match may begin one byte after its mark, as in `-pVALUE`, and a window may start there.
        let mut beginnings = beginnings::of(text, from.saturating_sub(1), window.is_final());
        let mut values = leads::value_starts(text, from);
        let mut beginning = beginnings.next();
        let mut value = keyed.map(|_| 0).or_else(|| values.next());
        while let Some(at) = beginning.into_iter().chain(value).min() {
            let place = Place {
                at,
                is_value: value == Some(at),
                keyed: keyed.filter(|_| at == 0),
            };
            if beginning == Some(at) {
                beginning = beginnings.next();
            }
            if place.is_value {
                value = values.next();
            }
            if at + 1 < from {
                continue;
            }
            let (start, found) = check(&source, place, from);
            if source.take_undecided() {
                return Ok(start);
            }
            if let Some((name, range)) = found
                && range.start >= from
                && !text
                    .get(range.clone())
                    .is_some_and(|value| self.allowed.contains(value))
            {
                from = range.end;
                out.add(&Rule::new(name, REPLACEMENT), range);
            }
        }
        Ok(pem::open_tail(&source).max(from))
    }
}

/// A rule's name and what it matched.
type Match = (&'static str, Range<usize>);

/// An offset at which a rule may find something.
#[derive(Clone, Copy)]
struct Place {
    at: usize,
    /// Whether a name leads to it.
    is_value: bool,
    /// What a JSON key says of the text that begins here.
    keyed: Option<Context>,
}

/// Checks one place. Returns where to hold a stream if that is undecided, and the match.
#[inline(never)]
fn check(source: &Source<'_>, place: Place, from: usize) -> (usize, Option<Match>) {
    let at = place.at;
    if let Some(end) = url::password_end(source, at) {
        return (at, Some((URL_PASSWORD, at..end)));
    }
    if let Some(start) = pem::start(source, at).map(|start| start.max(from)) {
        return (
            start,
            pem::end(source.ahead(at)).map(|end| (PRIVATE_KEY, start..end)),
        );
    }
    let found = match (prefixed(source, at), named(source, place)) {
        // What follows a token in its value is part of it, unless it is punctuation.
        (Some((rule, token)), Some(value)) => {
            let rest = source.text().get(token.end..value.end).unwrap_or_default();
            let goes_on = token.start == value.start && rest.contains(char::is_alphanumeric);
            Some((rule, if goes_on { value } else { token }))
        }
        (token, value) => token.or(value.map(|value| (rule_for(source, &value), value))),
    };
    (at, found)
}

/// AWS's secret keys have no prefix, but count under the same rule as its other keys.
fn rule_for(source: &Source<'_>, value: &Range<usize>) -> &'static str {
    let name = || {
        source
            .before(value.start, 40)
            .replace('_', "")
            .to_ascii_lowercase()
    };
    match value.len() == 40 && name().contains("secretaccesskey") {
        true => "aws_key",
        false => NAMED_SECRET,
    }
}

fn prefixed(source: &Source<'_>, at: usize) -> Option<Match> {
    token::at(source, at).or_else(|| {
        // In `C:\n`, what looks like a path may be a line break after all.
        let mut ahead = source.ahead(at);
        let is_escape = source.before(at, 1) == "\\" && matches!(ahead.next(), 'n' | 'r' | 't');
        (is_escape && source.raw(ahead.at())?.is_ascii()).then(|| token::at(source, ahead.at()))?
    })
}

fn named(source: &Source<'_>, place: Place) -> Option<Range<usize>> {
    let Place { at, keyed, .. } = place;
    let value = |at, context| Some(at..value::end(source, at, context)?);
    if let Some(context) = keyed {
        return value(at, context);
    }
    let (before, first) = (source.before(at, LOOKBEHIND), source.raw(at)?);
    if first == 'p' && before.ends_with(" -") {
        // The value follows the option at once, as in `mysql -pVALUE`.
        return value(
            at + 1,
            command::after_option(source.before(at + 1, LOOKBEHIND))?,
        );
    }
    // Neither a shell's `${NAME:-value}` nor a path's `::` ends at its first colon.
    let is_within_sign = matches!(first, '-' | ':') && before.ends_with(':');
    if !place.is_value || is_within_sign {
        return None;
    }
    value(
        at,
        Context::after(before).or_else(|| Context::after_longer_name(before))?,
    )
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}
