//! Masking requests, and a whole exchange, against `serde_json::Value`, which scans nothing.

use std::sync::Arc;

use ibex_benches::{
    inputs::Inputs,
    jobs::{self, inject_by_value, masker, now, rewrite},
    race::Race,
    recorded::recordings,
};
use ibex_host::{
    Ibex, Resolver, Tenant,
    directive::{Change, Directives, MemoryStore},
    http::{Request, Response},
};
use ibex_injection::{InjectionMode::SystemFirst, Injector};
use ibex_responsepipeline::{
    Bytes, Context,
    Dialect::{self, OpenAiChat},
};
use serde_json::{Value, json};

const ADDRESS: &str = "ann@example.com";

fn values(cx: &Context) -> usize {
    cx.vault().unwrap().len()
}

fn is_json(bytes: &[u8]) -> bool {
    serde_json::from_slice::<Value>(bytes).is_ok()
}

fn has(bytes: &[u8], words: &str) -> bool {
    str::from_utf8(bytes).unwrap().contains(words)
}

pub(crate) fn recorded(case: &str) {
    let mask = masker();
    Race::over(&recordings(Dialect::ALL, "request"))
        .side(
            "ibex",
            |(dialect, body)| mask(*dialect, body),
            |(_, body), (cx, out)| is_json(&out) && (out == body) == (values(&cx) == 0),
        )
        .side(
            "serde_json",
            |(_, body)| rewrite(body),
            |_, out| is_json(&out),
        )
        .print(case);
}

/// About 400 KB: turns of prose, code and a tool's JSON. 50 addresses are each in one turn's question and result.
fn history(inputs: &mut Inputs) -> Bytes {
    let turn = |turn: usize| {
        let address = format!("user{turn}@example.com");
        let row = |row: usize| json!({ "id": row, "title": inputs.prose(40), "is_open": row.is_multiple_of(2), "score": 0.5 });
        let result = json!({ "owner": address, "rows": Vec::from_iter((0..20).map(row)) });
        let function = json!({ "name": "search", "arguments": json!({ "query": inputs.prose(60) }).to_string() });
        [
            json!({ "role": "user", "content": format!("{} Ask {address} first.", inputs.prose(1000)) }),
            json!({ "role": "assistant", "tool_calls": [{ "id": "c", "type": "function", "function": function }] }),
            json!({ "role": "tool", "tool_call_id": "c", "content": result.to_string() }),
            json!({ "role": "assistant", "content": inputs.markdown(4000) }),
        ]
    };
    let body =
        json!({ "model": "m", "messages": Vec::from_iter((0..50).flat_map(turn)) }).to_string();
    assert!((370_000..470_000).contains(&body.len()), "{}", body.len());
    body.into()
}

pub(crate) fn agent_turn(case: &str) {
    let mut inputs = Inputs::default();
    let (bodies, directive) = (
        [(); 4].map(|()| history(&mut inputs)),
        inputs.markdown(1900),
    );
    let mask = masker();
    let ours = |body: &Bytes| {
        let (cx, masked) = mask(OpenAiChat, body);
        let injector = Injector::new(&directive, SystemFirst);
        (
            injector.apply(OpenAiChat, masked).unwrap().into_bytes(),
            values(&cx),
        )
    };
    let is_injected = |out: &[u8]| {
        serde_json::from_slice::<Value>(out).unwrap()["messages"][0]["content"] == directive
    };
    Race::over(&bodies)
        .side("ibex", ours, |_, (out, values)| {
            values == 50 && !has(&out, "@example.com") && is_injected(&out)
        })
        .side(
            "serde_json",
            |body| inject_by_value(body, &directive),
            |_, out| is_injected(&out),
        )
        .print(case);
}

/// Recorded requests and answers in pairs, with an address added to each request so that there is
/// something to restore, and its placeholder to each answer.
fn pairs() -> Vec<(&'static str, Bytes, Bytes)> {
    let with = |body: &Bytes, words: &str| {
        let (_, members) = str::from_utf8(body).unwrap().split_once('{').unwrap();
        Bytes::from(format!(r#"{{"note":"{words}",{members}"#))
    };
    let (_, masked) = masker()(OpenAiChat, &with(&r#"{"a":0}"#.into(), ADDRESS));
    let placeholder = serde_json::from_slice::<Value>(&masked).unwrap()["note"].take();
    let paths = [
        (OpenAiChat, "/v1/chat/completions"),
        (Dialect::OpenAiResponses, "/v1/responses"),
        (Dialect::Anthropic, "/v1/messages"),
        (Dialect::Gemini, "/v1beta/models/m:generateContent"),
    ];
    let of_dialect = |(dialect, path)| {
        let [requests, answers] = ["request", "response"].map(|kind| recordings(&[dialect], kind));
        let pair = |((_, request), (_, answer))| {
            (
                path,
                with(&request, ADDRESS),
                with(&answer, placeholder.as_str().unwrap()),
            )
        };
        Vec::from_iter(requests.into_iter().zip(answers).map(pair))
    };
    paths.into_iter().flat_map(of_dialect).collect()
}

pub(crate) fn exchange(case: &str) {
    let directive = Inputs::default().markdown(1900);
    let (org, agent, store) = (
        "acme".parse().unwrap(),
        "support".parse().unwrap(),
        Arc::new(MemoryStore::new()),
    );
    now(Directives::new(store.clone()).publish(&org, &agent, &directive, Change::by("ops")))
        .unwrap();
    let builder = Ibex::builder(Resolver::new(store)).requests(jobs::masking());
    let ibex = builder
        .responses(jobs::four_guards())
        .mask_with(jobs::key())
        .build()
        .unwrap();
    let ours = |(path, request, answer): &(&str, Bytes, Bytes)| {
        let tenant = Tenant::new(org.clone(), agent.clone());
        let request = Request::post(*path)
            .extension(tenant)
            .body(ibex_host::Body::from(request.clone()));
        let (request, exchange) = now(ibex.begin(request.unwrap())).ok()?;
        let answer = now(exchange.finish(Response::new(ibex_host::Body::from(answer.clone()))));
        Some((
            request.into_body(),
            now(answer.into_body().bytes()).unwrap(),
        ))
    };
    let first_words = directive.split(['"', '\n']).next().unwrap();
    let is_right = |_: &_, out: Option<(Bytes, Bytes)>| {
        out.is_some_and(|(sent, got)| {
            has(&sent, first_words) && !has(&sent, ADDRESS) && has(&got, ADDRESS) && is_json(&got)
        })
    };
    Race::over(&pairs())
        .side("ibex", ours, is_right)
        .side(
            "serde_json",
            |(_, request, answer)| [request, answer].map(|body| rewrite(body)),
            |_, out| out.iter().all(|body| is_json(body)),
        )
        .print(case);
}
