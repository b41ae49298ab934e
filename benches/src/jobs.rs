//! Our side of each job, through the public API alone.

use std::{
    pin::pin,
    task::{Poll, Waker},
};

use ibex_guardrails::{RequestSettings, injection, leak, pii, secrets};
use ibex_responsepipeline::{
    Bytes, ChatRequest, ChatResponse, Context, Dialect, Edits, MaskKey, Pipeline, RequestPipeline,
    Stage, StageContext, StageError, TextKind, Vault, async_trait,
};
use serde_json::{Value, json};

/// What the edit adds to the answer.
pub const SUFFIX: &str = " (checked)";

/// Runs a future that never waits, with no executor to be timed.
#[inline]
pub fn now<F: Future>(future: F) -> F::Output {
    match pin!(future).poll(&mut std::task::Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("the future waits"),
    }
}

/// Decode, pipeline, bytes.
#[inline]
pub fn respond(pipeline: &Pipeline, cx: &Context, dialect: Dialect, body: &Bytes) -> Bytes {
    let response = ChatResponse::decode(dialect, body.clone()).unwrap();
    now(pipeline.run(cx, response)).unwrap().into_bytes()
}

/// Pushes each read, and gives each chunk to `send`.
pub fn stream(
    pipeline: &Pipeline,
    cx: &Context,
    dialect: Dialect,
    reads: impl Iterator<Item = impl AsRef<[u8]>>,
    mut send: impl FnMut(Bytes),
) {
    let mut session = pipeline.stream(cx, dialect);
    reads.for_each(|read| session.push(read.as_ref()).for_each(&mut send));
    now(session.finish()).for_each(send);
    assert_eq!(session.error(), None);
}

/// One stage that reads each answer and adds to it.
pub fn editing() -> Pipeline {
    Pipeline::builder().stage(Append).build().unwrap()
}

/// `secrets` and `pii`, in the order in which settings run them.
pub fn two_guards() -> Pipeline {
    Pipeline::builder()
        .stage(secrets())
        .stage(pii())
        .build()
        .unwrap()
}

/// `leak`, `secrets`, `pii` and `injection`, in the order in which settings run them.
pub fn four_guards() -> Pipeline {
    let builder = Pipeline::builder().stage(leak()).stage(secrets());
    builder.stage(pii()).stage(injection()).build().unwrap()
}

/// Masks what `secrets` and `pii` find.
pub fn masking() -> RequestPipeline {
    let settings: RequestSettings = "pii,secrets".parse().unwrap();
    settings.masking().builder().build().unwrap()
}

/// The key that every benchmark masks with.
pub fn key() -> MaskKey {
    MaskKey::new([7; 32]).unwrap()
}

/// Gives a new context with its vault, and the masked request.
pub fn masker() -> impl Fn(Dialect, &Bytes) -> (Context, Bytes) {
    let (guards, key) = (masking(), key());
    move |dialect, body| {
        let cx = Context::new().with_vault(Vault::new(&key, "acme"));
        let request = ChatRequest::decode(dialect, body.clone()).unwrap();
        let masked = now(guards.run(&cx, request)).unwrap().into_bytes();
        (cx, masked)
    }
}

/// What a gateway built on `serde_json::Value` does to a body, before it scans anything.
pub fn rewrite(json: &[u8]) -> Vec<u8> {
    write(&serde_json::from_slice::<Value>(json).unwrap(), json.len())
}

/// Injection into a parsed chat request, as a gateway built on `serde_json::Value` does it.
pub fn inject_by_value(body: &[u8], directive: &str) -> Vec<u8> {
    let mut request: Value = serde_json::from_slice(body).unwrap();
    let system = json!({ "role": "system", "content": directive });
    request["messages"]
        .as_array_mut()
        .unwrap()
        .insert(0, system);
    write(&request, body.len() + 2 * directive.len())
}

/// Serialises into a buffer that needn't grow.
pub fn write(value: &impl serde::Serialize, bytes: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes + 64);
    serde_json::to_writer(&mut out, value).unwrap();
    out
}

struct Append;

#[async_trait]
impl Stage for Append {
    fn name(&self) -> &str {
        "append"
    }

    async fn process(
        &self,
        _: &mut StageContext<'_>,
        response: &mut ChatResponse,
    ) -> Result<(), StageError> {
        let mut edits = Edits::new();
        for answer in response.doc().texts_of(TextKind::Answer) {
            edits.append(&answer, SUFFIX);
        }
        Ok(response.doc_mut().apply(edits)?)
    }
}

/// A host's stage that does nothing.
#[derive(Debug)]
pub struct Idle;

#[async_trait]
impl Stage for Idle {
    fn name(&self) -> &str {
        "idle"
    }

    async fn process(
        &self,
        _: &mut StageContext<'_>,
        _: &mut ChatResponse,
    ) -> Result<(), StageError> {
        Ok(())
    }
}
