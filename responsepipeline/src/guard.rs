use std::{borrow::Cow, fmt};

use async_trait::async_trait;

use crate::{
    Action, ChatResponse, Context, Detector, Findings, Memory, Speaker, Stage, StageContext,
    StageError, TextKinds, Window,
    detect::{self, Actor, Policy, Reading, Scanner, Tally},
    text::{About, Edit},
};

/// Makes a [`Stage`] of a [`Detector`], for bodies and streams alike. It is security-critical unless
/// set otherwise.
///
/// ```
/// use ibex_responsepipeline::{Action, Context, Detector, Findings, Guard, Rule, StageError, Window};
///
/// struct Digits;
///
/// impl Detector for Digits {
///     fn scan(&self, _: &Context, window: &Window<'_>, out: &mut Findings) -> Result<usize, StageError> {
///         for (at, _) in window.unsettled().match_indices(|c: char| c.is_ascii_digit()) {
///             out.add(&Rule::new("digit", "#"), window.start() + at..window.start() + at + 1);
///         }
///         Ok(window.text().len())
///     }
/// }
///
/// let guard = Guard::new("digits", Digits);
/// assert_eq!(guard.apply(&Context::new(), "PIN 42")?, "PIN ##");
/// assert!(guard.with_action(Action::Block).apply(&Context::new(), "PIN 42").is_err());
/// # Ok::<(), StageError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Guard<D> {
    name: Cow<'static, str>,
    critical: bool,
    configured: Configured<D>,
}

/// A detector with the guard's settings in place of its own.
#[derive(Clone)]
struct Configured<D> {
    detector: D,
    policy: Policy,
}

/// The settings that both kinds of guard have.
macro_rules! policy_setters {
    () => {
        /// Sets what a finding leads to.
        pub fn with_action(mut self, action: Action) -> Self {
            self.configured.policy.action = action;
            self
        }

        /// Gives the rule of this name an action of its own, as to block on a card and redact the rest.
        pub fn with_rule_action(mut self, rule: impl Into<String>, action: Action) -> Self {
            self.configured
                .policy
                .rule_actions
                .push((rule.into(), action));
            self
        }

        /// Leaves the arguments of this tool's calls alone, as those of a tool that must get addresses.
        pub fn skip_tool(mut self, name: impl Into<String>) -> Self {
            self.configured.policy.skipped_tools.push(name.into());
            self
        }

        /// Leaves this speaker's texts in a request alone.
        pub fn skip_speaker(mut self, speaker: Speaker) -> Self {
            self.configured.policy.skipped_speakers.push(speaker);
            self
        }

        /// Sets the kinds of text to scan.
        pub fn with_kinds(mut self, kinds: impl Into<TextKinds>) -> Self {
            self.configured.policy.kinds = kinds.into();
            self
        }

        /// With `false`, the guard fails open, and may run in shadow mode.
        pub fn with_critical(mut self, critical: bool) -> Self {
            self.critical = critical;
            self
        }
    };
}
pub(crate) use policy_setters;

impl<D: Detector> Guard<D> {
    /// A guard with the detector's own action and kinds of text.
    pub fn new(name: impl Into<Cow<'static, str>>, detector: D) -> Self {
        Self {
            name: name.into(),
            critical: true,
            configured: Configured {
                policy: Policy::of(&detector).into_owned(),
                detector,
            },
        }
    }

    policy_setters!();

    /// Guards a plain text, outside any pipeline, as if it were an answer.
    ///
    /// # Errors
    /// The detector failed, or the guard blocks.
    pub fn apply<'t>(&self, cx: &Context, text: &'t str) -> Result<Cow<'t, str>, StageError> {
        let Configured { detector, policy } = &self.configured;
        let (findings, tally, mut edits) =
            (&mut Findings::new(), &mut Tally::default(), Vec::new());
        let scanner = &mut Scanner {
            detector,
            cx,
            is_request: false,
            findings,
        };
        let (reading, actor) = (Reading::of(detector), &mut Actor::new(policy, tally));
        detect::guard_text(text, &About::answer(), reading, scanner, actor, &mut edits)?;
        match edits.is_empty() {
            true => Ok(text.into()),
            false => Ok(Edit::apply_all(text, 0, edits.iter())?.into()),
        }
    }
}

#[async_trait]
impl<D: Detector> Stage for Guard<D> {
    fn name(&self) -> &str {
        &self.name
    }

    fn security_critical(&self) -> bool {
        self.critical
    }

    fn detector(&self) -> Option<&dyn Detector> {
        Some(&self.configured)
    }

    async fn process(
        &self,
        cx: &mut StageContext<'_>,
        response: &mut ChatResponse,
    ) -> Result<(), StageError> {
        let (detector, policy) = (&self.configured, &self.configured.policy);
        let (document, actor) = (
            &mut response.doc_mut().document,
            &mut Actor::new(policy, &mut cx.tally),
        );
        detect::guard_document(document, (detector, cx.cx), None, actor).map(drop)
    }
}

#[deny(clippy::missing_trait_methods)]
impl<D: Detector> Detector for Configured<D> {
    #[inline]
    fn scan(
        &self,
        cx: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<usize, StageError> {
        let settled = self.detector.scan(cx, window, out)?;
        match out.as_slice().is_empty() || window.is_request() {
            true => Ok(settled),
            false => Ok(settled.min(detect::spare_placeholders(cx, window, out))),
        }
    }

    fn lookbehind(&self) -> usize {
        self.detector.lookbehind()
    }

    fn remember(&self, window: &Window<'_>, settled: usize, memory: &mut Memory) {
        self.detector.remember(window, settled, memory);
    }

    fn kinds(&self) -> TextKinds {
        self.policy.kinds
    }

    fn action(&self) -> Action {
        self.policy.action
    }

    fn reads_values_only(&self) -> bool {
        self.detector.reads_values_only()
    }

    #[inline]
    fn glance(&self, cx: &Context, window: &Window<'_>) -> Option<usize> {
        self.detector.glance(cx, window)
    }

    fn screen(&self, cx: &Context, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        self.detector.screen(cx, text, suspect)
    }

    fn policy(&self) -> Option<&Policy> {
        Some(&self.policy)
    }
}

impl<D> fmt::Debug for Guard<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard")
            .field("name", &self.name)
            .field("critical", &self.critical)
            .field("action", &self.configured.policy.action)
            .field("kinds", &self.configured.policy.kinds)
            .finish_non_exhaustive()
    }
}
