//! How time and memory grow with the input on every path, and what a call allocates.
//!
//! `cargo bench -p ibex-benches --bench scaling [-- FILTER]`
#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a benchmark should stop at a wrong answer"
)]

use std::{hint::black_box, process::ExitCode, time::Instant};

use allocation_counter::measure;
use ibex_benches::{inputs::Inputs, jobs};
use ibex_injection::{InjectionMode, Injector};
use ibex_responsepipeline::{
    Bytes, ChatResponse, Context,
    Dialect::{self, Anthropic, Gemini, OpenAiChat, OpenAiResponses},
    Edits, Pipeline, SecurityCritical, Stage, StageContext, StageError, async_trait,
};
use serde_json::json;

type Work = Box<dyn Fn()>;
type Case = (&'static str, fn(usize) -> Work);

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

fn answer(text: &str) -> String {
    json!({ "choices": [{ "message": { "content": text } }] }).to_string()
}

fn through(pipeline: Pipeline, dialect: Dialect, body: String) -> Work {
    let (body, cx) = (Bytes::from(body), Context::new().with_metadata(json!(1)));
    Box::new(move || drop(black_box(jobs::respond(&pipeline, &cx, dialect, &body))))
}

fn guarded(dialect: Dialect, body: String) -> Work {
    through(jobs::four_guards(), dialect, body)
}

/// The unit, so many times, and then the end.
fn streamed(pipeline: Pipeline, unit: String, times: usize, chunk: usize) -> Work {
    Box::new(move || {
        let reads = std::iter::repeat_n(unit.as_bytes(), times).chain([&b"data: [DONE]\n\n"[..]]);
        jobs::stream(
            &pipeline,
            &Context::new(),
            OpenAiChat,
            reads.flat_map(|read| read.chunks(chunk)),
            |chunk| drop(black_box(chunk)),
        );
    })
}

fn delta(text: &str) -> String {
    format!(
        "data: {}\n\n",
        json!({ "choices": [{ "delta": { "content": text } }] })
    )
}

/// 1 MB of token-sized events, with findings.
fn megabyte() -> String {
    let mut inputs = Inputs::default();
    let text = inputs.sensitive() + &inputs.sensitive();
    let events = inputs.stream(&text);
    String::from_utf8(events[..1_000_000 / events[0].len()].concat()).unwrap()
}

/// A history in which each turn labels its share of the values, and then repeats them bare.
fn history(turns: usize, values: usize) -> Bytes {
    let turn = |turn: usize| {
        let own = (turn..values.max(turns)).step_by(turns);
        let numbers = own.map(|value| 4_152_670_001 + value % values);
        let text: String = numbers
            .map(|number| {
                format!("phone: {number}. Then we looked again, and saw {number} there. ")
            })
            .collect();
        json!({ "role": "user", "content": text }).to_string()
    };
    format!(r#"{{"messages":[{}]}}"#, list(turns, turn)).into()
}

fn masked(turns: usize, values: usize) -> Work {
    let (mask, body) = (jobs::masker(), history(turns, values));
    let (cx, sent) = mask(OpenAiChat, &body);
    assert_eq!(cx.vault().unwrap().len(), values);
    assert!(!str::from_utf8(&sent).unwrap().contains(" 4152"));
    Box::new(move || drop(black_box(mask(OpenAiChat, &body))))
}

/// The answer repeats a masked message with so many values.
fn restored(values: usize) -> Work {
    let (cx, sent) = jobs::masker()(OpenAiChat, &history(1, values));
    let sent: serde_json::Value = serde_json::from_slice(&sent).unwrap();
    let body = Bytes::from(answer(sent["messages"][0]["content"].as_str().unwrap()));
    let restore = move || jobs::respond(&Pipeline::default(), &cx, OpenAiChat, &body);
    assert!(!restore().contains(&b'_'));
    Box::new(move || drop(black_box(restore())))
}

struct Reverse;

#[async_trait]
impl Stage for Reverse {
    fn name(&self) -> &str {
        "reverse"
    }

    async fn process(
        &self,
        _: &mut StageContext<'_>,
        response: &mut ChatResponse,
    ) -> Result<(), StageError> {
        let mut edits = Edits::new();
        for text in response.doc().texts() {
            edits.rewrite(&text, &text.as_str().chars().rev().collect::<String>());
        }
        Ok(response.doc_mut().apply(edits)?)
    }
}

const CASES: &[Case] = &[
    ("findings in one text", |n| {
        guarded(OpenAiChat, answer(&"to \"ann@example.com\"\n".repeat(n)))
    }),
    ("findings in tool arguments", |n| {
        let arguments = format!(
            "{{{}}}",
            list(n, |i| format!(r#""k{i}":"ann@example.com""#))
        );
        guarded(
            OpenAiResponses,
            json!({ "output": [{ "arguments": arguments }] }).to_string(),
        )
    }),
    ("findings in joined parts", |n| {
        guarded(
            Anthropic,
            format!(
                r#"{{"content":[{}]}}"#,
                list(n, |_| r#"{"text":"ple.com ann@exam"}"#.into())
            ),
        )
    }),
    ("choices with logprobs", |n| {
        guarded(
            OpenAiChat,
            format!(
                r#"{{"choices":[{}]}}"#,
                list(n, |_| {
                    r#"{"message":{"content":"ann@example.com"},"logprobs":{"a":1}}"#.into()
                })
            ),
        )
    }),
    ("citations", |n| {
        let supports = list(n, |i| {
            format!(
                r#"{{"segment":{{"startIndex":{},"endIndex":{},"text":"ann@"}}}}"#,
                i * 16,
                i * 16 + 4
            )
        });
        let text = "ann@example.com ".repeat(n);
        guarded(
            Gemini,
            format!(
                r#"{{"candidates":[{{"content":{{"parts":[{{"text":"{text}"}}]}},"groundingMetadata":{{"groundingSupports":[{supports}]}}}}]}}"#
            ),
        )
    }),
    ("keys", |n| {
        guarded(
            OpenAiChat,
            format!(
                "{{{}}}",
                list(n, |i| format!(r#""k{i}":"ann@example.com""#))
            ),
        )
    }),
    ("suspect strings in one container", |n| {
        let rows = list(n, |i| format!(r#"{{"day":"2024-01-15","note":"a\n{i}"}}"#));
        guarded(OpenAiChat, format!(r#"{{"rows":[{rows}]}}"#))
    }),
    ("digits", |n| {
        guarded(OpenAiChat, answer(&"1234567890".repeat(n)))
    }),
    ("spaced digits", |n| {
        guarded(OpenAiChat, answer(&"1234 5678 ".repeat(n)))
    }),
    ("at signs", |n| {
        guarded(OpenAiChat, answer(&"@@@@@a@a@a".repeat(n)))
    }),
    ("stages", |n| {
        through(
            (0..n)
                .fold(Pipeline::builder(), |builder, _| builder.stage(jobs::Idle))
                .build()
                .unwrap(),
            OpenAiChat,
            answer("hi"),
        )
    }),
    ("edits by pointer", |n| {
        let response = ChatResponse::decode(
            OpenAiChat,
            format!("{{{}}}", list(n, |i| format!(r#""k{i}":1"#))),
        )
        .unwrap();
        Box::new(move || {
            let mut edits = Edits::new();
            (0..n).for_each(|i| edits.set(&format!("/k{i}"), 2));
            response.clone().doc_mut().apply(edits).unwrap();
        })
    }),
    ("messages before the first user's", |n| {
        let body = Bytes::from(format!(
            r#"{{"messages":[{},{{"role":"user"}}]}}"#,
            list(n, |_| r#"{"role":"system"}"#.into())
        ));
        Box::new(move || {
            drop(
                Injector::new("D", InjectionMode::UserPrepend)
                    .apply(OpenAiChat, body.clone())
                    .unwrap(),
            )
        })
    }),
    ("masking: turns", |n| masked(n / 10, 50)),
    ("masking: values", |n| masked(10, n / 10)),
    ("masking: turns and values", |n| masked(n / 10, n / 10)),
    ("masking: values restored", |n| restored(n / 10)),
    ("stream of digits", |n| {
        streamed(jobs::four_guards(), delta("12"), n, 4096)
    }),
    ("stream of at signs", |n| {
        streamed(jobs::four_guards(), delta("a@"), n, 4096)
    }),
    ("stream of one event, bytewise", |n| {
        streamed(jobs::four_guards(), delta(&"word ".repeat(n)), 1, 1)
    }),
    ("stream event of many choices", |n| {
        let choice = |i| {
            format!(
                r#"{{"index":{},"delta":{{"content":"ann@example.com "}},"logprobs":{{"a":1}},"finish_reason":"stop"}}"#,
                i % 8
            )
        };
        streamed(
            jobs::four_guards(),
            format!("data: {{\"choices\":[{}]}}\n\n", list(n / 20, choice)),
            1,
            4096,
        )
    }),
    ("stream buffered", |n| {
        streamed(
            Pipeline::builder()
                .stage(SecurityCritical(Reverse))
                .build()
                .unwrap(),
            delta("word "),
            // The default limit has room for about so many.
            n / 3,
            4096,
        )
    }),
    ("stream of 10 and 100 MB", |n| {
        streamed(jobs::four_guards(), megabyte(), n / 1000, 4096)
    }),
    ("stream of 10 and 100 MB, bytewise", |n| {
        streamed(jobs::four_guards(), megabyte(), n / 1000, 1)
    }),
    ("body of 6 and 60 MiB, tiny values", |n| {
        guarded(
            OpenAiChat,
            format!(r#"{{"a":[{}0]}}"#, r#"[[]],"a","#.repeat(n * 70)),
        )
    }),
    ("body of 6 and 60 MiB, one answer", |n| {
        guarded(
            OpenAiChat,
            answer(&"Some words, then\nmore of them. ".repeat(n * 19).replacen(
                "Some",
                "ann@example.com",
                1,
            )),
        )
    }),
];

/// Milliseconds, the best of up to five runs, and the most bytes in use beyond the input.
fn cost(work: &Work) -> (f64, u64) {
    let (mut best, mut peak, began) = (f64::INFINITY, 0, Instant::now());
    for _ in (0..5).take_while(|run| *run == 0 || began.elapsed().as_secs() < 1) {
        let started = Instant::now();
        peak = measure(work).bytes_max;
        best = best.min(started.elapsed().as_secs_f64() * 1e3);
    }
    (best, peak)
}

fn allocations() {
    let (mut inputs, cx) = (Inputs::default(), Context::new());
    let (response, request, text) = (
        inputs.response("small"),
        inputs.request("small"),
        inputs.prose(8000),
    );
    let (noop, editing, guards) = (Pipeline::default(), jobs::editing(), jobs::two_guards());
    let (injector, events) = (
        Injector::new("D", InjectionMode::SystemFirst),
        inputs.stream(&text),
    );
    let respond = |pipeline| drop(jobs::respond(pipeline, &cx, OpenAiChat, &response));
    let calls: [(&str, usize, &dyn Fn()); 5] = [
        ("no-op", 1, &|| respond(&noop)),
        ("edit", 1, &|| respond(&editing)),
        ("pii and secrets, nothing found", 1, &|| respond(&guards)),
        ("inject", 1, &|| {
            drop(injector.apply(OpenAiChat, request.clone()))
        }),
        ("stream event, pii and secrets", events.len(), &|| {
            jobs::stream(&guards, &Context::new(), OpenAiChat, events.iter(), drop)
        }),
    ];
    println!("\ncall\tallocations");
    for (name, per, call) in calls {
        call();
        println!(
            "{name}\t{:.1}",
            measure(call).count_total as f64 / per as f64
        );
    }
}

/// Ten times the input may take this many times as long. Caches and page faults can cost a linear path
/// three times more than its share, but a quadratic one takes a hundred times as long.
const MOST_GROWTH: f64 = 40.0;
const MOST_MEMORY_GROWTH: f64 = 25.0;

fn main() -> ExitCode {
    let mut not_linear = Vec::new();
    let filter = std::env::args()
        .skip(1)
        .find(|arg| !arg.starts_with('-'))
        .unwrap_or_default();
    println!("case\tms\tms at 10x\ttime grew\tKiB\tKiB at 10x\tmemory grew");
    for (name, make) in CASES.iter().filter(|(name, _)| name.contains(&filter)) {
        let [(time, memory), (more_time, more_memory)] =
            [10_000, 100_000].map(|size| cost(&make(size)));
        println!(
            "{name}\t{time:.1}\t{more_time:.1}\t{:.1}\t{}\t{}\t{:.1}",
            more_time / time,
            memory >> 10,
            more_memory >> 10,
            more_memory as f64 / memory as f64
        );
        // Below a mebibyte, memory is mostly buffers that have yet to reach their fixed size.
        if more_time / time > MOST_GROWTH
            || more_memory as f64 > MOST_MEMORY_GROWTH * memory.max(1 << 20) as f64
        {
            not_linear.push(name);
        }
    }
    allocations();
    if not_linear.is_empty() {
        return ExitCode::SUCCESS;
    }
    eprintln!("not linear: {not_linear:?}");
    ExitCode::FAILURE
}
