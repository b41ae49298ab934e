use std::{ops::Deref, sync::Arc};

use async_trait::async_trait;

use crate::{
    ChatResponse, Context, Detector, Findings, Rule, StageError, TextKinds, Window,
    detect::{Slow, Tally},
};

/// One step of a [`Pipeline`](crate::Pipeline). The crate's front page has an example.
///
/// A stage need not clean up after a failure: the pipeline puts the response back as it was.
///
/// Keep response and directive text out of panic messages. The pipeline catches a panic, but the
/// process's panic hook has printed it by then.
#[async_trait]
pub trait Stage: Send + Sync {
    /// The name in logs, metrics, reports and errors. It is read once, when the pipeline is built.
    fn name(&self) -> &str;

    /// Whether the response must be stopped when this stage fails. It is read once, as the name is.
    fn security_critical(&self) -> bool {
        false
    }

    /// How the stage works on a stream, in place of [`process`](Self::process).
    ///
    /// With none, a security-critical stage gets the whole stream buffered, and any other is skipped.
    fn detector(&self) -> Option<&dyn Detector> {
        None
    }

    /// Its detector's glance, in one call where a stream would make two for each event.
    #[doc(hidden)]
    fn glance(&self, cx: &Context, window: &Window<'_>) -> Option<usize> {
        self.detector()?.glance(cx, window)
    }

    /// How an [`AsyncGuard`](crate::AsyncGuard) works on a stream.
    #[doc(hidden)]
    fn slow(&self) -> Option<&Slow> {
        None
    }

    /// Reads the response, and edits, replaces or blocks it.
    ///
    /// # Errors
    /// The stage [failed](StageError::failed), or [blocks](StageError::blocked).
    async fn process(
        &self,
        cx: &mut StageContext<'_>,
        response: &mut ChatResponse,
    ) -> Result<(), StageError>;
}

/// The host's [`Context`], which it dereferences to, and the stage's way into the report.
#[derive(Debug)]
pub struct StageContext<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) tally: Tally,
}

impl<'a> StageContext<'a> {
    /// The pipeline makes these. Make one yourself to test a stage.
    #[inline]
    pub fn new(cx: &'a Context) -> Self {
        let tally = Tally::default();
        Self { cx, tally }
    }

    /// Counts one finding of a rule. It is reported even if the stage is rolled back.
    pub fn record(&mut self, rule: &Rule) {
        self.tally.count(rule);
    }
}

impl Deref for StageContext<'_> {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        self.cx
    }
}

/// Makes any stage fail closed.
///
/// ```
/// use ibex_responsepipeline::{NoopStage, SecurityCritical, Stage};
///
/// assert!(SecurityCritical(NoopStage::new()).security_critical());
/// ```
#[derive(Clone, Debug)]
pub struct SecurityCritical<S>(pub S);

/// Forwards every method, with no second boxed future.
macro_rules! forward {
    ($wrapper:ty, |$this:ident| $inner:expr, critical: $critical:expr $(, $($unsized:tt)*)?) => {
        #[deny(clippy::missing_trait_methods)]
        impl<S: Stage $(+ $($unsized)*)?> Stage for $wrapper {
            fn name(&self) -> &str {
                let $this = self;
                $inner.name()
            }

            fn security_critical(&self) -> bool {
                let $this = self;
                $critical || $inner.security_critical()
            }

            fn detector(&self) -> Option<&dyn Detector> {
                let $this = self;
                $inner.detector()
            }

            fn glance(&self, cx: &Context, window: &Window<'_>) -> Option<usize> {
                let $this = self;
                $inner.glance(cx, window)
            }

            fn slow(&self) -> Option<&Slow> {
                let $this = self;
                $inner.slow()
            }

            fn process<'a, 'b, 'c, 'd, 'future>(
                &'a self,
                cx: &'b mut StageContext<'c>,
                response: &'d mut ChatResponse,
            ) -> std::pin::Pin<Box<dyn Future<Output = Result<(), StageError>> + Send + 'future>>
            where
                'a: 'future,
                'b: 'future,
                'c: 'future,
                'd: 'future,
                Self: 'future,
            {
                let $this = self;
                $inner.process(cx, response)
            }
        }
    };
}

forward!(SecurityCritical<S>, |this| this.0, critical: true);
forward!(Arc<S>, |this| (**this), critical: false, ?Sized);
forward!(Box<S>, |this| (**this), critical: false, ?Sized);

/// Does nothing, to bodies or to streams. It is the default pipeline's one stage.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NoopStage;

impl NoopStage {
    /// The stage.
    pub const fn new() -> Self {
        Self
    }
}

impl Stage for NoopStage {
    fn name(&self) -> &str {
        "noop"
    }

    fn detector(&self) -> Option<&dyn Detector> {
        Some(&ScansNothing)
    }

    fn process<'life0, 'life1, 'life2, 'life3, 'async_trait>(
        &'life0 self,
        _: &'life1 mut StageContext<'life2>,
        _: &'life3 mut ChatResponse,
    ) -> std::pin::Pin<Box<dyn Future<Output = Result<(), StageError>> + Send + 'async_trait>>
    where
        Self: 'async_trait,
        'life0: 'async_trait,
        'life1: 'async_trait,
        'life2: 'async_trait,
        'life3: 'async_trait,
    {
        // Unlike an `async` block it has no size, so its box allocates nothing.
        Box::pin(std::future::poll_fn(|_| std::task::Poll::Ready(Ok(()))))
    }
}

struct ScansNothing;

impl Detector for ScansNothing {
    fn scan(
        &self,
        _: &Context,
        window: &Window<'_>,
        _: &mut Findings,
    ) -> Result<usize, StageError> {
        Ok(window.text().len())
    }

    fn kinds(&self) -> TextKinds {
        TextKinds::NONE
    }
}
