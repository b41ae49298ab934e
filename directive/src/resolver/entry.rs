use std::time::{Duration, Instant};

use super::ResolvedDirective;
use crate::{AgentId, DirectiveError, DirectiveKey, Label, OrgId, VersionSettings};

/// Which of a directive's versions is meant. Each kind has cache entries of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Selector<L> {
    /// The active version, whose entry also holds the canary.
    Active,
    Number(u64),
    Label(L),
}

/// What a caller asks for. It borrows, so that a hit copies nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Query<'a> {
    pub(super) org: &'a OrgId,
    pub(super) agent: &'a AgentId,
    pub(super) selector: Selector<&'a Label>,
}

/// An owned [`Query`]. The order keeps a bucket together, and within it a directive.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Lookup {
    pub(super) bucket: u16,
    pub(super) key: DirectiveKey,
    pub(super) selector: Selector<Label>,
}

impl Lookup {
    pub(super) fn new(query: Query<'_>) -> Self {
        let key = DirectiveKey::new(query.org, query.agent);
        Self {
            bucket: key.bucket(),
            key,
            selector: match query.selector {
                Selector::Active => Selector::Active,
                Selector::Number(number) => Selector::Number(number),
                Selector::Label(label) => Selector::Label(label.clone()),
            },
        }
    }

    /// Sorts before every real lookup of the bucket.
    pub(super) fn first_in(bucket: u16) -> Self {
        Self {
            bucket,
            key: DirectiveKey::new(&OrgId::lowest(), &AgentId::lowest()),
            selector: Selector::Active,
        }
    }

    #[inline]
    pub(super) fn query(&self) -> Query<'_> {
        Query {
            org: self.key.org(),
            agent: self.key.agent(),
            selector: match &self.selector {
                Selector::Active => Selector::Active,
                Selector::Number(number) => Selector::Number(*number),
                Selector::Label(label) => Selector::Label(label),
            },
        }
    }
}

#[derive(Clone)]
pub(super) enum Value {
    Found(ResolvedDirective),
    Disabled(Disabled),
    Absent,
    /// Boxed to keep the table's slots small.
    Failed(Box<DirectiveError>),
}

impl Value {
    #[inline]
    pub(super) fn directive(&self) -> Option<&ResolvedDirective> {
        match self {
            Self::Found(directive) => Some(directive),
            _ => None,
        }
    }

    /// The value as this conversation gets it: with the canary in place of the active version, if
    /// it is one of the canary's.
    #[inline(always)]
    pub(super) fn for_conversation(&self, conversation: Option<&str>) -> Self {
        match self.directive().zip(conversation) {
            Some((active, conversation)) => match active.for_conversation(conversation) {
                Ok(directive) => Self::Found(directive.clone()),
                Err(error) => Self::Failed(error.clone().into()),
            },
            None => self.clone(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Disabled {
    pub(super) revision: u64,
    /// Those of the active version.
    pub(super) settings: Option<VersionSettings>,
}

/// The end of a period. One that the clock cannot represent never comes.
#[derive(Clone, Copy)]
pub(super) struct Deadline(Option<Instant>);

impl Deadline {
    pub(super) fn after(start: Instant, period: Duration) -> Self {
        Self(start.checked_add(period))
    }

    pub(super) fn min(self, other: Self) -> Self {
        Self(self.0.into_iter().chain(other.0).min())
    }

    #[inline]
    pub(super) fn is_ahead_of(self, now: Instant) -> bool {
        self.0.is_none_or(|end| now < end)
    }
}

/// The result of one load.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) value: Value,
    /// Until then it is served without asking the store.
    pub(super) reload_at: Deadline,
    /// Until then a directive can stand in for a load that fails.
    pub(super) discard_at: Deadline,
}

impl Entry {
    /// A copy with reference counts of its own. The text is still shared.
    pub(super) fn unshared(&self) -> Self {
        let value = match &self.value {
            Value::Found(directive) => Value::Found(directive.copy(directive.0.stale.as_ref())),
            other => other.clone(),
        };
        Self { value, ..*self }
    }
}
