//! What a request is served: one layer for each agent that it names, and the text of them all.

use super::{
    ResolvedDirective,
    entry::{Disabled, Value},
};
use crate::{
    AgentId, DirectiveError, InjectedDirective, InjectionMode, VariableError, VersionSettings,
};

/// What one agent gives a request: a directive, or only settings if it is disabled, or nothing if
/// none was ever published. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Layer(State);

#[derive(Clone, Debug)]
enum State {
    Found(ResolvedDirective),
    Disabled(Disabled),
    Absent,
}

impl Layer {
    #[inline]
    pub(super) fn of(value: Value) -> Result<Self, DirectiveError> {
        match value {
            Value::Found(directive) => Ok(Self(State::Found(directive))),
            Value::Disabled(disabled) => Ok(Self(State::Disabled(disabled))),
            Value::Absent => Ok(Self(State::Absent)),
            Value::Failed(error) => Err(*error),
        }
    }

    /// The version to inject, unless the directive is disabled or absent.
    #[inline]
    pub fn directive(&self) -> Option<&ResolvedDirective> {
        match &self.0 {
            State::Found(directive) => Some(directive),
            State::Disabled(_) | State::Absent => None,
        }
    }

    /// Whether an operator switched the directive off.
    pub fn is_disabled(&self) -> bool {
        matches!(self.0, State::Disabled(_))
    }

    /// The settings of the version that is served. For a disabled directive they are those of its
    /// active version, so that switching a prompt off leaves its guards on.
    pub fn settings(&self) -> Option<&VersionSettings> {
        match &self.0 {
            State::Found(directive) => directive.settings(),
            State::Disabled(disabled) => disabled.settings.as_ref(),
            State::Absent => None,
        }
    }

    /// The directive's revision when it was loaded, also if it is disabled.
    pub fn revision(&self) -> Option<u64> {
        match &self.0 {
            State::Found(directive) => Some(directive.revision()),
            State::Disabled(disabled) => Some(disabled.revision),
            State::Absent => None,
        }
    }
}

/// Several agents' directives in order, from [`Resolver::resolve_layers`](crate::Resolver::resolve_layers).
#[derive(Clone, Debug)]
pub struct Layers(pub(super) Vec<(AgentId, Layer)>);

impl Layers {
    /// Each agent that was asked for, in order, with what it gives.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&AgentId, &Layer)> + DoubleEndedIterator {
        self.0.iter().map(|(agent, layer)| (agent, layer))
    }

    /// The names that [`fill`](Self::fill) needs values for, in byte order, each once.
    pub fn variables(&self) -> Vec<&str> {
        let names = self.served().flat_map(ResolvedDirective::variables);
        let mut names: Vec<&str> = names.map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Fills each served version's variables, and joins the texts with a blank line between them.
    /// The result is `None` if every layer is disabled or absent.
    ///
    /// # Errors
    /// If a variable's value is missing or too long.
    pub fn fill<'v>(
        &self,
        value_of: impl Fn(&str) -> Option<&'v str>,
    ) -> Result<Option<FilledDirective>, VariableError> {
        let filled = self.served().map(|directive| directive.fill(&value_of));
        let injected = InjectedDirective::join(&filled.collect::<Result<Vec<_>, _>>()?);
        let mode = self.served().next_back().map(ResolvedDirective::mode);
        let both = injected.zip(mode);
        Ok(both.map(|(injected, mode)| FilledDirective { injected, mode }))
    }

    fn served(&self) -> impl DoubleEndedIterator<Item = &ResolvedDirective> {
        self.0.iter().filter_map(|(_, layer)| layer.directive())
    }
}

/// All that goes into one request: the text and mode for the injector, and the same text for the
/// response pipeline's context. It is cheap to clone. `Debug` leaves the text out.
#[derive(Clone, Debug)]
pub struct FilledDirective {
    injected: InjectedDirective,
    mode: InjectionMode,
}

impl FilledDirective {
    /// The layers' texts, filled and joined.
    pub fn content(&self) -> &str {
        self.injected.content()
    }

    /// The mode of the last layer that is served.
    pub fn mode(&self) -> InjectionMode {
        self.mode
    }

    /// The text with each layer's version and template, for the response pipeline's context.
    pub fn injected(&self) -> &InjectedDirective {
        &self.injected
    }
}
