use ibex_wire::Node;
use serde::Serialize;

use crate::{text::Fact, text::Parsed};

/// Token counts, as the provider gives them.
///
/// Providers differ in what they count: Anthropic's input leaves cached tokens out, and Gemini's
/// output leaves reasoning out. What a provider lists apart is added in: Anthropic's compactions,
/// advisors and declined attempts, and the tool results that Gemini fed to its model. A count that the provider did not give is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens of the prompt.
    pub input_tokens: Option<u64>,
    /// Tokens that the model wrote.
    pub output_tokens: Option<u64>,
    /// The provider's own total.
    pub total_tokens: Option<u64>,
    /// Prompt tokens that were read from the provider's cache.
    pub cached_input_tokens: Option<u64>,
    /// Prompt tokens that were written to the provider's cache.
    pub cache_write_tokens: Option<u64>,
    /// Tokens of reasoning.
    pub reasoning_tokens: Option<u64>,
}

/// Reads a dialect's usage object.
pub(crate) struct UsageReader(pub(crate) fn(Node<'_>) -> Usage);

impl UsageReader {
    /// Streams send running totals, so a later count replaces an earlier one.
    #[inline]
    pub(crate) fn read_all(&self, source: &Parsed<'_>, earlier: Option<Usage>) -> Option<Usage> {
        let objects = source.layout.facts(Fact::Usage);
        objects.fold(earlier, |earlier, object| {
            let usage = self.0(source.node(object));
            let usage = usage.combine(earlier.unwrap_or_default(), |later, _| later);
            (usage != Usage::default()).then_some(usage)
        })
    }
}

impl Usage {
    /// Each count that either has, with `both` deciding where both have it.
    pub(crate) fn combine(self, other: Self, both: fn(u64, u64) -> u64) -> Self {
        let one = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(both);
        Self {
            input_tokens: one(self.input_tokens, other.input_tokens),
            output_tokens: one(self.output_tokens, other.output_tokens),
            total_tokens: one(self.total_tokens, other.total_tokens),
            cached_input_tokens: one(self.cached_input_tokens, other.cached_input_tokens),
            cache_write_tokens: one(self.cache_write_tokens, other.cache_write_tokens),
            reasoning_tokens: one(self.reasoning_tokens, other.reasoning_tokens),
        }
    }
}

/// A count that servers give under any of these keys, or pairs of keys with a dot between. Some fill the unused ones with zero.
pub(crate) fn count(usage: Node<'_>, paths: &[&str]) -> Option<u64> {
    let at = |path: &&str| match path.bytes().position(|byte| byte == b'.') {
        Some(dot) => usage.get(path.get(..dot)?)?.get(path.get(dot + 1..)?),
        None => usage.get(path),
    };
    paths.iter().filter_map(|path| at(path)?.as_u64()).max()
}
