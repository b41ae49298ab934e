use std::fmt;

use super::entry::{Query, Value};
use crate::{AgentId, DirectiveError, OrgId};

/// How a resolve was answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResolveOutcome {
    /// From the cache.
    Hit,
    /// From the store, by this caller's load or one that it shared.
    Miss,
    /// With the last known directive, because the store is failing.
    Stale,
    /// With an error.
    Error,
}

impl ResolveOutcome {
    /// A label for metrics: `hit`, `miss`, `stale` or `error`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Hit => "hit",
            Self::Miss => "miss",
            Self::Stale => "stale",
            Self::Error => "error",
        }
    }
}

/// One finished resolve, for an [observer](crate::ResolverBuilder::observer). It gives no access to
/// the directive's text.
pub struct ResolveEvent<'a> {
    pub(super) query: Query<'a>,
    pub(super) value: &'a Value,
    pub(super) cached: bool,
}

impl ResolveEvent<'_> {
    /// The organisation that was asked for.
    pub fn org(&self) -> &OrgId {
        self.query.org
    }

    /// The agent that was asked for.
    pub fn agent(&self) -> &AgentId {
        self.query.agent
    }

    /// How it was answered.
    pub fn outcome(&self) -> ResolveOutcome {
        match self.value {
            Value::Failed(_) => ResolveOutcome::Error,
            Value::Found(found) if found.is_stale() => ResolveOutcome::Stale,
            _ if self.cached => ResolveOutcome::Hit,
            _ => ResolveOutcome::Miss,
        }
    }

    /// The revision served, also of a disabled directive. Replicas that agree show the same one.
    pub fn revision(&self) -> Option<u64> {
        match self.value {
            Value::Found(found) => Some(found.revision()),
            Value::Disabled(disabled) => Some(disabled.revision),
            Value::Absent | Value::Failed(_) => None,
        }
    }

    /// The version served, if a directive was.
    pub fn version(&self) -> Option<u64> {
        self.value.directive().map(|found| found.version())
    }

    /// The error that was returned, or that made the answer stale.
    pub fn error(&self) -> Option<&DirectiveError> {
        match self.value {
            Value::Failed(error) => Some(error),
            _ => self.value.directive()?.0.stale.as_ref(),
        }
    }
}

impl fmt::Debug for ResolveEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResolveEvent")
            .field("org", self.org())
            .field("agent", self.agent())
            .field("outcome", &self.outcome())
            .field("revision", &self.revision())
            .field("version", &self.version())
            .field("error", &self.error())
            .finish()
    }
}
