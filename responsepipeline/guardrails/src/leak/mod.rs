//! Passages of the injected directive.

mod index;
mod json;
mod search;
mod units;

use std::{fmt, ops::Range, sync::Arc};

use ibex_responsepipeline::{Context, Detector, Findings, Rule, StageError, Window};

use index::Index;
use search::{Search, Step};
use units::Units;

const RULE: Rule = Rule::new("directive", "[REDACTED]");

/// The fewest characters, white space aside, that make a leak.
const SHORTEST: usize = 40;

/// So many of them must be letters or digits. One table's ruler matches another's, and a few letters
/// beside it may too.
const FEWEST_LETTERS: usize = SHORTEST / 2;

/// A leak of more bytes than this becomes several findings, so that a stream moves on.
const LONGEST: usize = 4096;

/// Finds 40 or more characters in a row from the [`Context`]'s directive, whatever their case and
/// the white space between them, and leaves `[REDACTED]`. At least 20 of them must be letters or
/// digits. Cheap to clone.
///
/// It protects each [layer](crate::InjectedDirective::layers)'s template, and not the values of its
/// variables, so a passage ends at a variable and at the end of a layer. A template is indexed on
/// first use. Every clone, filling and joining shares that index, so keep one
/// [`InjectedDirective`](crate::InjectedDirective) for each version.
///
/// ```
/// use ibex_guardrails::Leak;
///
/// let leak = Leak::new().allow("I can only help with questions about your Acme account.");
/// ```
#[derive(Clone, Default)]
pub struct Leak {
    allowed: Vec<Arc<Index>>,
}

impl Leak {
    pub(crate) fn has_rule(name: &str) -> bool {
        name == RULE.name()
    }

    /// Protects the whole directive.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the model repeat this passage of the directive, such as a greeting that it is told to
    /// use. What lies on either side of it is still protected. A passage of under 40 characters
    /// needs no allowing.
    #[must_use]
    pub fn allow(mut self, passage: impl AsRef<str>) -> Self {
        self.allowed.push(Arc::new(Index::new(passage.as_ref())));
        self
    }

    /// Adds the passages of one layer, and returns the offset up to which they are settled.
    fn scan_for(&self, layer: &Index, window: &Window<'_>, out: &mut Findings) -> usize {
        let text = window.text();
        let search = Search::new(text, layer, &self.allowed);
        let mut from = window.start();
        // Overlapping passages, which may yet grow.
        let mut leak = from..from;
        loop {
            match search.next(from) {
                Step::Found { start, end, resume } => {
                    if start >= leak.end {
                        report(text, leak, out);
                        leak = start..end;
                    } else if start - leak.start >= LONGEST {
                        report(text, leak.start..start, out);
                        leak = start..end;
                    }
                    leak.end = leak.end.max(end);
                    from = resume;
                }
                Step::Open(at) if at < leak.end && !window.is_final() => return leak.start,
                Step::Open(at) => {
                    report(text, leak, out);
                    return at;
                }
            }
        }
    }
}

impl Detector for Leak {
    fn scan(
        &self,
        cx: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<usize, StageError> {
        let mut settled = window.text().len();
        for layer in indices(cx) {
            settled = settled.min(self.scan_for(layer, window, out));
        }
        Ok(settled)
    }

    fn lookbehind(&self) -> usize {
        0
    }

    fn reads_values_only(&self) -> bool {
        true
    }

    #[inline]
    fn glance(&self, cx: &Context, window: &Window<'_>) -> Option<usize> {
        let (text, start) = (window.text(), window.start());
        match text.len() - start {
            SHORTEST.. => None,
            _ if window.is_final() => Some(text.len()),
            _ => indices(cx)
                .map(|layer| Search::new(text, layer, &[]).open_end(start))
                .min()
                .or(Some(text.len())),
        }
    }

    fn screen(&self, cx: &Context, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        for layer in indices(cx) {
            let (search, mut from, mut marked) = (Search::new(text, layer, &self.allowed), 0, 0);
            while let Step::Found { start, end, resume } = search.next(from) {
                (start.max(marked)..end).for_each(&mut *suspect);
                (from, marked) = (resume, end.max(marked));
            }
        }
        true
    }
}

/// Those of the directive's layers that are long enough to leak.
#[inline]
fn indices(cx: &Context) -> impl Iterator<Item = &Index> {
    let layers = cx.directive().into_iter().flat_map(|it| it.layers());
    layers
        .filter(|layer| layer.template().len() >= SHORTEST)
        .map(|layer| layer.derived(Index::new))
}

/// Case folding can make 40 units of fewer characters, and those are no leak.
#[inline]
fn report(text: &str, range: Range<usize>, out: &mut Findings) {
    if range.len() < SHORTEST {
        return;
    }
    let chars = text.get(range.clone()).unwrap_or_default().chars();
    let mut letters = chars.clone().filter(|c| c.is_alphanumeric());
    let mut counted = chars.filter(|c| !Units::of(*c).as_slice().is_empty());
    if counted.nth(SHORTEST - 1).is_some() && letters.nth(FEWEST_LETTERS - 1).is_some() {
        out.add(&RULE, range);
    }
}

impl fmt::Debug for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Leak").finish_non_exhaustive()
    }
}
