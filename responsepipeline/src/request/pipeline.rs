use std::{fmt, sync::Arc};

use super::{ChatRequest, GuardedRequest, RequestPipelineBuilder, RequestStage};
use crate::{
    Context, Limits, Owner, ProviderError, ProviderErrorKind, Report, StageError, Stopped,
    dialects,
    run::{Parts, RunLog, Runnable},
    text::Document,
};

/// Spreading can put together what a guard finds, which then spreads in its turn. A request that
/// has not come to rest after spreading so often was built not to.
const MOST_SPREADS: usize = 8;

/// Stages that run in order over each request, with the outcomes of a [`Pipeline`](crate::Pipeline).
/// Cheap to clone.
///
/// Run it before the directive is injected. If the context has a [`Vault`](crate::Vault), every value
/// that was masked, or that the vault knew, is then masked where else it stands. The default pipeline
/// has no stage, and does only that.
///
/// ```
/// use ibex_guardrails::{Action, pii};
/// use ibex_responsepipeline::{ChatRequest, Context, Dialect, MaskKey, RequestPipeline, Vault};
///
/// # futures_lite::future::block_on(async {
/// let guards = RequestPipeline::builder().stage(pii().with_action(Action::Mask)).build()?;
/// let key = MaskKey::new("0123456789abcdef0123456789abcdef")?;
///
/// let cx = Context::new().with_vault(Vault::new(&key, "acme"));
/// let request = ChatRequest::decode(Dialect::OpenAiResponses, r#"{"input": "To ann@example.com"}"#)?;
/// assert_eq!(guards.run(&cx, request).await?.bytes(), r#"{"input": "To [EMAIL_75sq4ydw]"}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// # }).unwrap();
/// ```
#[derive(Clone, Default)]
pub struct RequestPipeline {
    pub(super) parts: Arc<Parts<dyn RequestStage>>,
}

impl RequestPipeline {
    /// A builder with no stages yet.
    pub fn builder() -> RequestPipelineBuilder {
        RequestPipelineBuilder::default()
    }

    /// This pipeline's stages, and then another's. The observers of both see every stage.
    #[must_use]
    pub fn then(&self, next: &Self) -> Self {
        let parts = Arc::new(self.parts.then(&next.parts));
        Self { parts }
    }

    /// The stages' names, in order.
    pub fn stage_names(&self) -> impl Iterator<Item = &str> {
        self.parts.slots.iter().map(|slot| &*slot.name)
    }

    /// Whether some guard masks, and so needs a [`Vault`](crate::Vault) in the context.
    pub fn masks(&self) -> bool {
        let mut policies = (self.parts.slots.iter()).filter_map(|slot| slot.stage.policy());
        policies.any(|policy| policy.masks())
    }

    /// Runs the stages over a request.
    ///
    /// # Errors
    /// A stage blocked the request, a security-critical one failed, or it can't be masked. Nothing
    /// may then go to the provider. The error converts into the [`ProviderError`] to send, and has
    /// the report.
    pub async fn run(&self, cx: &Context, request: ChatRequest) -> Result<GuardedRequest, Stopped> {
        self.run_as(cx, request, Owner::Client).await
    }

    /// Guards a text that will go to the provider some other way, such as the value of a directive's
    /// variable, as a user's message. What is masked in it spreads to a request that is run later.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub async fn run_text(
        &self,
        cx: &Context,
        text: &str,
        owner: Owner,
    ) -> Result<(String, Report), Stopped> {
        let stopped = |error| RunLog::new(&self.parts, cx).stopped(error);
        let (dialect, body, pointer) = dialects::request_of_text(text);
        let limits = Limits::new().with_max_body_bytes(usize::MAX);
        let request = ChatRequest::decode_with_limits(dialect, body, limits).map_err(stopped)?;
        let guarded = self.run_as(cx, request, owner).await?;
        match guarded.request.get(pointer) {
            Some(serde_json::Value::String(text)) => Ok((text, guarded.report())),
            _ => Err(stopped(unmaskable(StageError::failed("text_removed")))),
        }
    }

    async fn run_as(
        &self,
        cx: &Context,
        mut request: ChatRequest,
        owner: Owner,
    ) -> Result<GuardedRequest, Stopped> {
        let (mut log, original) = (RunLog::new(&self.parts, cx), request.document.clone());
        request.ledger.open(cx.vault(), owner);
        let result = self
            .parts
            .run(cx, &mut request, &mut log)
            .await
            .map_err(|error| *error);
        match result.and_then(|()| self.finish(cx, &mut request, &original, &mut log)) {
            Ok(values_spread) => Ok(GuardedRequest {
                request,
                log,
                values_spread,
            }),
            Err(error) => Err(log.stopped(error)),
        }
    }

    /// Spreads the values, and hands them to the vault. Gives the number of places spread to.
    fn finish(
        &self,
        cx: &Context,
        request: &mut ChatRequest,
        original: &Document,
        log: &mut RunLog<dyn RequestStage>,
    ) -> Result<u64, ProviderError> {
        let mut places = 0;
        for _ in 0..MOST_SPREADS {
            let seen = request.document.clone();
            let spread = (request.ledger.spread(&mut request.document)).map_err(unmaskable)?;
            places += spread.edits;
            if spread.edits > 0 && self.parts.guard_changes(cx, request, &seen, log)? {
                continue;
            }
            (request.ledger.note_urls(spread, original)).map_err(unmaskable)?;
            (request.ledger.close()).map_err(|error| unmaskable(error.into()))?;
            return Ok(places);
        }
        Err(unmaskable(StageError::failed("too_repetitive")))
    }
}

fn unmaskable(error: StageError) -> ProviderError {
    tracing::error!(class = error.class(), "a request could not be masked");
    ProviderError::new(ProviderErrorKind::StageFailed, error.class()).about_request()
}

impl fmt::Debug for RequestPipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RequestPipeline ")?;
        f.debug_list().entries(self.stage_names()).finish()
    }
}
