//! The memory that a stream or a body really takes. It has a binary of its own, as counting replaces the allocator.
#![cfg(test)]

use allocation_counter::measure;
use futures_lite::future::block_on;
use ibex_responsepipeline::{Dialect::OpenAiChat, *};
use serde_json::json;

const LIMIT: usize = 512 << 10;

/// Finds each `@`, and holds back from a `^` on. It is far quicker than a real guard in a debug build.
struct Marks;

impl Detector for Marks {
    fn scan(
        &self,
        _: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<usize, StageError> {
        for (at, _) in window.unsettled().match_indices('@') {
            out.add(
                &Rule::new("at", "[AT]"),
                window.start() + at..window.start() + at + 1,
            );
        }
        Ok(window
            .unsettled()
            .find('^')
            .map_or(window.text().len(), |at| window.start() + at))
    }
}

/// The same marks, from a service that answers at the second poll.
struct Service;

#[async_trait]
impl AsyncDetector for Service {
    async fn scan(
        &self,
        _: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<(), StageError> {
        futures_lite::future::yield_now().await;
        for (at, _) in window.text().match_indices('@') {
            out.add(&Rule::new("at", "[AT]"), at..at + 1);
        }
        Ok(())
    }
}

struct Buffers;

#[async_trait]
impl Stage for Buffers {
    fn name(&self) -> &str {
        "buffers"
    }

    async fn process(
        &self,
        _: &mut StageContext<'_>,
        response: &mut ChatResponse,
    ) -> Result<(), StageError> {
        let mut edits = Edits::new();
        response
            .doc()
            .texts()
            .for_each(|text| edits.append(&text, "!"));
        Ok(response.doc_mut().apply(edits)?)
    }
}

fn pipelines() -> [(&'static str, Pipeline); 6] {
    let builder = || {
        Pipeline::builder().limits(
            Limits::new()
                .with_max_held_bytes(LIMIT)
                .with_max_event_bytes(LIMIT / 16),
        )
    };
    let slow = || AsyncGuard::new("service", Service);
    let guard = || Guard::new("marks", Marks);
    [
        (
            "four guards",
            builder()
                .stage(guard())
                .stage(guard())
                .stage(guard())
                .stage(guard()),
        ),
        ("ordinary", builder().stage(guard().with_critical(false))),
        (
            "reporting",
            builder().stage(guard().with_action(Action::Report)),
        ),
        ("slow", builder().stage(slow())),
        (
            "slow reporting",
            builder().stage(slow().with_action(Action::Report)),
        ),
        ("buffered", builder().stage(SecurityCritical(Buffers))),
    ]
    .map(|(name, builder)| (name, builder.build().unwrap()))
}

fn delta(index: usize, members: &str) -> String {
    format!("data: {{\"choices\":[{{\"index\":{index},\"delta\":{{{members}}}}}]}}\n\n")
}

fn says(words: &str) -> String {
    delta(0, &format!(r#""content":"{words}""#))
}

fn arguments(json: &str) -> String {
    delta(
        0,
        &format!(
            r#""function_call":{{"arguments":{}}}"#,
            serde_json::Value::from(json)
        ),
    )
}

/// The peak over a stream that begins with `first`, and then has at most so many other events.
/// Also says whether it was stopped.
fn peak(pipeline: &Pipeline, first: &str, events: &[String]) -> (usize, bool) {
    let mut is_stopped = false;
    let cost = measure(|| {
        let mut session = pipeline.stream(&Context::new(), OpenAiChat);
        let events = events.iter().map(String::as_str);
        for event in std::iter::once(first)
            .chain(events)
            .chain(["data: [DONE]\n\n"])
        {
            session.push(event.as_bytes()).for_each(drop);
            is_stopped = session.error().is_some();
            if is_stopped {
                return;
            }
        }
        block_on(session.finish()).for_each(drop);
        is_stopped = session.error().is_some();
    });
    (cost.bytes_max as usize, is_stopped)
}

/// A name, the first event, and a way to make each further one.
type Flood<'a> = (&'a str, &'a str, &'a dyn Fn(usize) -> String);

#[test]
fn no_stream_takes_twice_its_limit() {
    let held = says("^");
    let list = |item: &str, times| vec![item; times].join(",");
    let floods: [Flood<'_>; 19] = [
        ("empty events", &held, &|_| "data:{}\n\n".into()),
        ("comments", &held, &|_| ":\n\n".into()),
        ("remarks", &held, &|n| format!(":{n}\n").repeat(200) + "\n"),
        ("line ends", &held, &|_| "\n".into()),
        ("tiny fragments", &held, &|_| says("a")),
        ("long fragments", &held, &|n| {
            says(&format!("{n}{}", "a".repeat(20_000)))
        }),
        ("held findings", &held, &|_| says("@")),
        ("dense findings", "", &|n| {
            says(&format!("{n}{}", "@a".repeat(300)))
        }),
        ("findings in other choices", &held, &|n| {
            delta(1 + n % 50, r#""role":"assistant","content":"@a@a@a@a""#)
        }),
        ("rising choices", "", &|n| delta(n, r#""content":"^""#)),
        ("opened choices", "", &|n| {
            delta(n, r#""role":"assistant","content":"^""#)
        }),
        ("new fields", "", &|n| delta(0, &format!(r#""f{n}":"^""#))),
        ("audio", "", &|n| delta(n, r#""audio":{"data":"QQ"}"#)),
        ("early logprobs", "", &|_| {
            "data:{\"choices\":[{\"logprobs\":[1]}]}\n\n".into()
        }),
        ("running copies", &held, &|_| {
            "data:{\"choices\":[{\"message\":{\"content\":\"^\"}}]}\n\n".into()
        }),
        ("keys", &arguments("{"), &|n| {
            arguments(&format!(r#""@{n}":{{"a":1}},"#))
        }),
        ("nesting", "", &|_| arguments(r#"{"a":{"b":[{"c":"#)),
        ("lists of numbers", &held, &|_| {
            delta(0, &format!(r#""x":[{}]"#, list("0", 100)))
        }),
        ("lists of objects", &held, &|_| {
            delta(0, &format!(r#""x":[{}]"#, list(r#"{"a":0}"#, 12)))
        }),
    ];
    let mut over = Vec::new();
    for (flood, first, event) in floods {
        let events = (0..).map(event).scan(0, |bytes, event| {
            *bytes += event.len().max(100);
            (*bytes < 3 * LIMIT / 2).then_some(event)
        });
        let events: Vec<_> = events.collect();
        for (name, pipeline) in pipelines() {
            // The worst case is a stream that ends just under the limit, so shorten one that is stopped.
            let mut count = events.len();
            let mut most = 0;
            loop {
                let (bytes, is_stopped) = peak(&pipeline, first, &events[..count]);
                (most, count) = (most.max(bytes), count * 2 / 3);
                if !is_stopped || !matches!(name, "buffered" | "slow") {
                    break;
                }
            }
            over.extend(
                (most > 2 * LIMIT)
                    .then(|| format!("{flood}, {name}: {:.1} times", most as f64 / LIMIT as f64)),
            );
        }
    }
    assert!(over.is_empty(), "{over:#?}");
}

/// Texts that keep in step all begin, fill their buffers and grow them at the same moment.
#[test]
fn texts_that_grow_in_step_stay_within_twice_the_limit() {
    let ordinary = pipelines()[1].1.clone();
    let in_turn = ordinary.then(&ordinary).then(&ordinary).then(&ordinary);
    let mixed = ordinary.then(&pipelines()[0].1);
    let pipelines = [
        &pipelines()[..],
        &[("four ordinary", in_turn), ("mixed", mixed)],
    ]
    .concat();
    let (prose, mut over) = ("so it goes, and then it goes on, and on again", Vec::new());
    for (beginning, words) in [("", prose), (r#"{"a":""#, prose), (r#"{"a":"^"#, r"\n")] {
        for (count, per_event) in [16, 32, 64, 128, 256].map(|n| [(n, 1), (n, n)]).concat() {
            let round = |words: &str| {
                let delta = json!({ "role": "assistant", "content": words });
                let choices =
                    Vec::from_iter((0..count).map(|n| json!({ "index": n, "delta": delta })));
                let event = |choices| format!("data: {}\n\n", json!({ "choices": choices }));
                Vec::from_iter(choices.chunks(per_event).map(event))
            };
            let mut events = round(beginning);
            (0..60).for_each(|n| events.extend(round(&format!("{}{words}", n % 10))));
            for (name, pipeline) in &pipelines {
                // An event's own cost only shows where it is read while other steps are full.
                let reading =
                    usize::from(matches!(*name, "four ordinary" | "mixed")) * per_event * 1536;
                let most = peak(pipeline, "", &events).0.saturating_sub(reading);
                let times = most as f64 / LIMIT as f64;
                let case =
                    format!("{name}, {count} of {beginning}, {per_event} an event: {times:.1}");
                over.extend((times > 2.0).then_some(case));
            }
        }
    }
    assert!(over.is_empty(), "{over:#?}");
}

#[test]
fn an_ordinary_stage_that_holds_most_drops_out_and_the_stream_goes_on() {
    let limits = Limits::new().with_max_held_bytes(LIMIT);
    let keeps_text = Guard::new("marks", Marks).with_action(Action::Report);
    let pipeline = (Pipeline::builder().limits(limits))
        .stage(keeps_text.with_critical(false))
        .stage(ibex_guardrails::secrets())
        .stage(ibex_guardrails::injection())
        .build()
        .unwrap();
    let mut session = pipeline.stream(&Context::new(), OpenAiChat);
    // The first stage has most of the limit, and then the others need a good part of it at once.
    let delta = json!({ "role": "assistant", "content": "So " });
    let choices = Vec::from_iter((1..64).map(|n| json!({ "index": n, "delta": delta })));
    let long_text = (0..280).map(|n| says(&format!("^{n} {}", "so it is. ".repeat(100))));
    for event in long_text.chain([format!("data: {}\n\n", json!({ "choices": choices }))]) {
        assert_eq!(session.report().stages[0].class, None);
        session.push(event.as_bytes()).for_each(drop);
    }
    session.push(b"data: [DONE]\n\n").for_each(drop);
    block_on(session.finish()).for_each(drop);
    let classes = Vec::from_iter(session.report().stages.iter().map(|stage| stage.class));
    assert_eq!(classes, [Some("held_limit"), None, None]);
    assert_eq!(session.error(), None);
}

#[test]
fn a_body_with_very_many_findings_is_refused_before_it_takes_much_memory() {
    let pipeline = Pipeline::builder()
        .stage(Guard::new("marks", Marks))
        .build()
        .unwrap();
    let text = "@ and some more ".repeat(500_000);
    for content in [
        format!("\"{text}\""),
        format!("[{}\"\"]", "\"@ and more now\",".repeat(500_000)),
    ] {
        let body = Bytes::from(format!(r#"{{"choices":[],"x":{content}}}"#));
        let cost = measure(|| {
            let response = ChatResponse::decode(OpenAiChat, body.clone()).unwrap();
            let stopped = block_on(pipeline.run(&Context::new(), response)).unwrap_err();
            assert_eq!(stopped.error().class(), "too_many_findings");
        });
        assert!((cost.bytes_max as usize) < 8 * body.len(), "{cost:?}");
    }
}

#[test]
fn a_long_answer_or_large_images_can_be_buffered_within_the_default_limit() {
    let buffered = Pipeline::builder()
        .stage(SecurityCritical(Buffers))
        .build()
        .unwrap();
    let frame = r#""id":"chatcmpl-0123456789abcdefghijklmno","object":"chat.completion.chunk","created":1700000000,"model":"a-model-2025-01-01","system_fingerprint":"fp_0123456789","choices""#;
    let events: Vec<_> = (0..)
        .map(|n| says(&format!(" w{}", n % 100)).replace(r#""choices""#, frame))
        .take(45_000)
        .collect();
    let url = format!("data:image/png;base64,{}", "A".repeat(3 << 20));
    let image = delta(
        0,
        &format!(r#""images":[{{"image_url":{{"url":"{url}"}}}}]"#),
    );
    for events in [events, vec![says("word "); 30_000], vec![image; 2]] {
        let (bytes, is_stopped) = peak(&buffered, "", &events);
        assert!(!is_stopped && bytes < 32 << 20, "{bytes}");
    }
}

#[test]
fn an_event_with_very_many_findings_is_refused_before_it_takes_much_memory() {
    let pipeline = Pipeline::builder()
        .stage(Guard::new("marks", Marks).with_critical(true))
        .limits(Limits::new().with_max_held_bytes(4 * LIMIT))
        .build()
        .unwrap();
    for (findings, is_refused) in [(4_000, false), (50_000, true)] {
        let (bytes, is_stopped) = peak(&pipeline, &says(&"@a".repeat(findings)), &[]);
        assert!(
            is_stopped == is_refused && bytes < 8 * LIMIT,
            "{findings}: {bytes}"
        );
    }
}
