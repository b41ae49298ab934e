use std::{fmt, sync::Arc};

use super::entry::Value;
use crate::{
    DirectiveError, InjectedDirective, InjectionMode, VariableError, VersionSettings,
    canary::Cohort, template::Template,
};

/// What a [`Resolver`](crate::Resolver) says of an agent. An outage is an error, never one of these
/// last two.
#[derive(Clone, Debug)]
pub enum Resolution {
    /// The directive to inject.
    Found(ResolvedDirective),
    /// An operator switched the agent's directive off.
    Disabled,
    /// Nothing was ever published for the agent.
    Absent,
}

impl Resolution {
    /// The directive to inject, if there is one.
    #[inline]
    pub fn found(self) -> Option<ResolvedDirective> {
        match self {
            Self::Found(directive) => Some(directive),
            Self::Disabled | Self::Absent => None,
        }
    }

    #[inline]
    pub(super) fn of(value: Value) -> Result<Self, DirectiveError> {
        match value {
            Value::Found(directive) => Ok(Self::Found(directive)),
            Value::Disabled(_) => Ok(Self::Disabled),
            Value::Absent => Ok(Self::Absent),
            Value::Failed(error) => Err(*error),
        }
    }
}

/// A directive that is ready to inject. It is cheap to clone. `Debug` leaves the text out.
#[derive(Clone)]
pub struct ResolvedDirective(pub(super) Arc<Served>);

/// Aligned so that no two reference counts share a cache line.
#[repr(align(64))]
pub(super) struct Served {
    /// The text as it was written.
    pub(super) injected: InjectedDirective,
    pub(super) template: Arc<Template>,
    pub(super) settings: Option<VersionSettings>,
    pub(super) mode: InjectionMode,
    pub(super) revision: u64,
    /// Why this is served past its lifetime, if it is.
    pub(super) stale: Option<DirectiveError>,
    pub(super) is_canary: bool,
    /// The canary that some conversations get in place of this version. A corrupt one fails only
    /// those.
    pub(super) canary: Option<(Cohort, Result<ResolvedDirective, DirectiveError>)>,
}

impl ResolvedDirective {
    #[inline]
    pub(super) fn for_conversation(&self, conversation: &str) -> Result<&Self, &DirectiveError> {
        match &self.0.canary {
            Some((cohort, canary)) if cohort.includes(conversation.as_bytes()) => canary.as_ref(),
            _ => Ok(self),
        }
    }

    /// This version, and the canary beside it.
    pub(super) fn and_canary(&self) -> impl Iterator<Item = &Self> {
        let canary = self.0.canary.iter().flat_map(|(_, canary)| canary);
        std::iter::once(self).chain(canary)
    }

    /// A copy with reference counts of its own, which is stale for this reason, or fresh.
    pub(super) fn copy(&self, stale: Option<&DirectiveError>) -> Self {
        let canary = self.0.canary.clone();
        Self(Arc::new(Served {
            injected: self.0.injected.clone(),
            template: self.0.template.clone(),
            settings: self.0.settings.clone(),
            stale: stale.cloned(),
            canary: canary.map(|(cohort, canary)| (cohort, canary.map(|it| it.copy(stale)))),
            ..*self.0
        }))
    }

    /// The text as it was written, with any variables [unfilled](Self::fill).
    #[inline]
    pub fn content(&self) -> &str {
        self.0.injected.content()
    }

    /// Where it goes in a request.
    #[inline]
    pub fn mode(&self) -> InjectionMode {
        self.0.mode
    }

    /// The number of this version.
    pub fn version(&self) -> u64 {
        self.0.injected.version().unwrap_or_default()
    }

    /// The SHA-256 of the text, in lower-case hex.
    pub fn content_hash(&self) -> &str {
        self.0.injected.hash().unwrap_or_default()
    }

    /// The directive's revision when it was loaded.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.0.revision
    }

    /// Whether this is the last known value, served because the store is failing.
    pub fn is_stale(&self) -> bool {
        self.0.stale.is_some()
    }

    /// Whether this is the canary, served in place of the active version.
    pub fn is_canary(&self) -> bool {
        self.0.is_canary
    }

    /// The settings that this version carries.
    pub fn settings(&self) -> Option<&VersionSettings> {
        self.0.settings.as_ref()
    }

    /// The names of this version's variables, in byte order.
    pub fn variables(&self) -> &[String] {
        self.0.template.names()
    }

    /// The text with each variable's value in its places, in one pass and literally. The result is
    /// for both the injector and the response pipeline's context.
    ///
    /// # Errors
    /// If a variable's value is missing or too long.
    pub fn fill<'v>(
        &self,
        value_of: impl Fn(&str) -> Option<&'v str>,
    ) -> Result<InjectedDirective, VariableError> {
        if self.variables().is_empty() {
            return Ok(self.injected().clone());
        }
        let filled = self.0.template.fill(self.content(), value_of)?;
        Ok(self.injected().filled(filled))
    }

    /// The text with its version and hash, for the response pipeline's context. It stays the same
    /// value across reloads, so what detectors derive from it is built once.
    #[inline]
    pub fn injected(&self) -> &InjectedDirective {
        &self.0.injected
    }
}

impl fmt::Debug for ResolvedDirective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResolvedDirective")
            .field("version", &self.version())
            .field("content_hash", &self.content_hash())
            .field("mode", &self.mode())
            .field("revision", &self.revision())
            .field("canary", &self.is_canary())
            .field("stale", &self.is_stale())
            .finish_non_exhaustive()
    }
}
