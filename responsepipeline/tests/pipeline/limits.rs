//! A stream keeps flowing, keeps to its limits, and says truly what happened.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_lite::{StreamExt, future::poll_once};
use ibex_responsepipeline::testing::Reply;

use crate::support::*;

fn choice(index: u32, rest: &str) -> String {
    format!("data: {{\"choices\":[{{\"index\":{index},{rest}}}]}}\n\n")
}

fn says(index: u32, words: &str) -> String {
    choice(
        index,
        &format!(r#""delta":{{"role":"assistant","content":"{words}"}}"#),
    )
}

fn within(guard: impl Stage + 'static, limits: Limits) -> Pipeline {
    Pipeline::builder()
        .stage(guard)
        .limits(limits)
        .build()
        .unwrap()
}

fn buffered(
    process: impl Fn(&mut ChatResponse) -> Result<(), StageError> + Send + Sync + 'static,
) -> Pipeline {
    only(SecurityCritical(stage("moderation", process)))
}

#[test]
fn an_idle_channel_does_not_hold_up_the_rest() {
    let call = |index, name: &str, input: &str| {
        choice(
            0,
            &format!(
                r#""delta":{{"tool_calls":[{{"index":{index},{name}"custom":{{"input":"{input}"}}}}]}}"#
            ),
        )
    };
    let function = |index, id: &str, json: &str| {
        choice(
            0,
            &format!(
                r#""delta":{{"tool_calls":[{{"index":{index},{id}"function":{{"arguments":"{json}"}}}}]}}"#
            ),
        )
    };
    let image = choice(
        0,
        &format!(
            r#""delta":{{"images":[{{"image_url":{{"url":"data:image/png;base64,{}"}}}}]}}"#,
            "QUJD".repeat(100_000)
        ),
    );
    let limits = Limits::new().with_max_held_bytes(1 << 20);
    for (held, busy, times) in [
        (
            call(0, r#""id":"a","#, "ann") + &call(1, r#""id":"b","#, ""),
            call(1, "", "more "),
            20_000,
        ),
        (
            function(0, r#""id":"a","#, "12") + &function(1, r#""id":"b","#, "["),
            function(1, "", "7,"),
            20_000,
        ),
        (says(0, "For ann"), image, 5),
        (
            says(0, "ann"),
            (1..4).map(|index| says(index, "more ")).collect(),
            6000,
        ),
        (says(0, "ann"), "data:{}\n\n".into(), 150_000),
    ] {
        let mut session = within(redactor(), limits).stream(&Context::new(), OpenAiChat);
        let input = held + &busy.repeat(times);
        assert!(push(&mut session, &input) == input, "{:?}", session.error());
        assert!(session.report().stream.unwrap().longest_hold_events <= 513);
    }
}

#[test]
fn an_event_may_be_as_large_as_a_body_and_a_refusal_names_its_limit() {
    let image = json!({ "type": "image_generation_call", "result": "QUJD".repeat(1 << 20) });
    let input =
        sse(&[json!({ "type": "response.completed", "response": { "output": vec![image; 4] } })]);
    let run = |limits| {
        let mut session = within(redactor(), limits).stream(&Context::new(), OpenAiResponses);
        (
            push(&mut session, &input) == input,
            session.error().map(ToString::to_string),
        )
    };
    assert_eq!(run(Limits::new()), (true, None));
    assert!(
        run(Limits::new().with_max_event_bytes(1000))
            .1
            .unwrap()
            .contains("`max_event_bytes`")
    );
}

#[test]
fn repeated_end_signals_cost_linear_work() {
    struct Counting(Arc<AtomicUsize>);
    impl Detector for Counting {
        fn scan(
            &self,
            _: &Context,
            window: &Window<'_>,
            _: &mut Findings,
        ) -> Result<usize, StageError> {
            self.0.fetch_add(window.text().len(), Relaxed);
            Ok(0)
        }
    }
    let digits = r#""delta":{"function_call":{"arguments":"1234567890123456"}}"#;
    let with_text = choice(0, &format!(r#"{digits},"finish_reason":"stop""#));
    let apart = choice(0, digits) + &choice(0, r#""finish_reason":"stop""#);
    for event in [
        with_text,
        apart,
        says(0, "1234567890123456") + "data: [DONE]\n\n",
    ] {
        let scanned = |times| {
            let (bytes, input) = (Arc::new(AtomicUsize::new(0)), event.repeat(times));
            let pipeline = only(Guard::new("counting", Counting(bytes.clone())));
            assert!(
                feed(
                    pipeline.stream(&Context::new(), OpenAiChat),
                    input.as_bytes(),
                    4096
                )
                .0 == input
            );
            bytes.load(Relaxed)
        };
        assert!(scanned(8000) < 5 * scanned(2000));
    }
}

#[test]
fn a_keep_alive_goes_ahead_after_a_second_but_no_ping_before_the_first_event() {
    let input = Reply::new().answer(["ann@exa"]).to_stream(Anthropic);
    let (opening, rest) = input.split_at(input.find("event: content_block_stop").unwrap());
    let (ping, comment) = (sse(&[json!({ "type": "ping" })]), ": alive\n\n");
    let keep_alives = format!("{ping}{comment}");
    let mut sessions = [only(redactor()), buffered(|_| Ok(()))]
        .map(|pipeline| pipeline.stream(&Context::new(), Anthropic));
    let sent = sessions
        .each_mut()
        .map(|session| push(session, &format!("{opening}{keep_alives}")));
    assert!(sent.iter().all(|sent| opening.starts_with(sent)));

    std::thread::sleep(Duration::from_millis(1050));
    assert_eq!(
        sessions
            .each_mut()
            .map(|session| push(session, &keep_alives)),
        [&keep_alives, comment]
    );
    let [guarded, whole] = sessions.map(|session| feed(session, rest.as_bytes(), 4096).0);
    assert_eq!(
        sent[0].clone() + &guarded,
        format!("{opening}{keep_alives}{rest}")
    );
    assert_eq!(whole, format!("{opening}{keep_alives}{ping}{rest}"));
}

#[test]
fn finish_can_be_dropped_and_called_again() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let pipeline =
        buffered(move |response| append(response, &counted.fetch_add(1, Relaxed).to_string()));
    let mut session = pipeline.stream(&Context::new(), OpenAiChat);
    assert_eq!(push(&mut session, &answer_stream(OpenAiChat, &["Hi"])), "");
    assert!(block_on(poll_once(session.finish())).is_none());
    assert_eq!(feed(session, b"", 1).0, answer_stream(OpenAiChat, &["Hi0"]));
    assert_eq!(calls.load(Relaxed), 1);
}

#[test]
fn a_connection_that_breaks_after_the_end_gives_the_answer_or_an_error() {
    let (pipeline, input) = (buffered(|_| Ok(())), answer_stream(OpenAiChat, &["Hi"]));
    let mut session = pipeline.stream(&Context::new(), OpenAiChat);
    push(&mut session, &input);
    assert!(text(&session.abort().collect::<Vec<_>>().concat()).starts_with("data: {\"error\""));
    assert_eq!(session.report().stopped, Some("transport"));

    let upstream = futures_lite::stream::iter([Ok(Bytes::from(input.clone())), Err("reset")]);
    let guarded = pipeline.stream(&Context::new(), OpenAiChat).wrap(upstream);
    assert_eq!(
        block_on(guarded.collect::<Vec<_>>()),
        [Ok(input.into()), Err("reset")]
    );
}

#[test]
fn a_stage_that_saw_nothing_has_not_run() {
    use Outcome::*;
    let around = |middle: Pipeline| {
        only(redactor())
            .then(&middle)
            .then(&only(redactor()))
            .then(&Pipeline::default())
    };
    let blocks = || only(redactor().with_action(Action::Block));
    let hello = answer_stream(OpenAiChat, &["Hi "]);
    for (pipeline, input, expected) in [
        (around(blocks()), "<html>\n\n", vec![NotRun; 4]),
        (
            around(buffered(|_| Err(StageError::blocked("no")))),
            &hello,
            vec![Passed, Blocked, NotRun, NotRun],
        ),
        (
            blocks().then(&only(redactor())),
            &says(0, EMAIL),
            vec![Blocked, NotRun],
        ),
        (around(blocks()), &hello, vec![Passed; 4]),
    ] {
        assert_eq!(outcomes(&stream(&pipeline, OpenAiChat, input).1), expected);
    }
}

#[test]
fn skipped_shadow_stages_and_stopped_streams_are_told() {
    struct Stops(Mutex<Vec<&'static str>>);
    impl PipelineObserver for Stops {
        fn on_stage(&self, _: &StageReport, _: Duration) {}

        fn on_stopped_stream(&self, error: &ProviderError) {
            self.0.lock().unwrap().push(error.class());
        }
    }
    let stops = Arc::new(Stops(Mutex::default()));
    let builder = Pipeline::builder().stage_with(
        stage("trial", |_| Ok(())),
        StageOptions::new().with_shadow(true),
    );
    let pipeline = builder
        .stage(redactor())
        .observer(stops.clone())
        .build()
        .unwrap();
    let (_, report) = feed(
        pipeline.stream(&Context::new(), OpenAiChat),
        says(0, "ann").as_bytes(),
        4096,
    );
    assert_eq!(
        json!(report.unchecked),
        json!([{ "reason": "stage_skipped", "stage": "trial" }])
    );
    assert_eq!(*stops.0.lock().unwrap(), ["cut_off"]);
}

#[test]
fn an_edit_empties_only_its_own_choices_audio() {
    let audio = choice(
        64,
        r#""delta":{"role":"assistant","audio":{"data":"QUJD"}}"#,
    );
    redacts_stream(OpenAiChat, &(says(0, "$E") + &audio + "data: [DONE]\n\n"));
}

#[test]
fn what_was_redacted_before_a_tool_call_stays_so_if_the_answer_goes_on() {
    let call = choice(
        0,
        r#""delta":{"tool_calls":[{"index":0,"id":"a","function":{"arguments":"{}"}}]}"#,
    );
    let whole = |number| {
        says(0, &format!("id {number}")) + &call + &says(0, "22334455 ok") + "data: [DONE]\n\n"
    };
    assert_eq!(
        stream(&pii_and_secrets(), OpenAiChat, &whole("4111111111111111")).0,
        whole("[CARD]")
    );
}

#[test]
fn a_buffered_stages_edit_goes_to_its_own_place_among_equal_texts() {
    let both = |[first, second]: [&str; 2]| says(0, first) + &says(1, second) + "data: [DONE]\n\n";
    let edits = |[first, second]: [&'static str; 2]| {
        buffered(move |response| {
            response
                .doc_mut()
                .set("/choices/0/message/content", first)?;
            Ok(response
                .doc_mut()
                .set("/choices/1/message/content", second)?)
        })
    };
    for (before, after) in [
        (["same", "same"], ["same", "other"]),
        (["same", "same"], ["one", "two"]),
        (["a", "b"], ["b", "a"]),
    ] {
        assert_eq!(
            stream(&edits(after), OpenAiChat, &both(before)).0,
            both(after)
        );
    }
}

#[test]
fn a_pipeline_can_refuse_a_stage_that_streams_would_skip() {
    let build = |builder: PipelineBuilder| {
        builder
            .stage(redactor())
            .deny_skipped_stages()
            .build()
            .map(drop)
    };
    let skipped = build(Pipeline::builder().stage(stage("tools", |_| Ok(()))));
    assert!(matches!(skipped, Err(BuildError::SkippedOnStreams { stage, .. }) if stage == "tools"));
    assert_eq!(
        build(Pipeline::builder().stage(SecurityCritical(stage("tools", |_| Ok(()))))),
        Ok(())
    );
}

#[test]
fn an_event_that_is_like_the_last_is_still_held_to_the_limit() {
    let dialect = Dialect::OpenAiChat;
    let event = |text| sse(&[delta(dialect, Field::Answer, text)]);
    let limits = Limits::new().with_max_event_bytes(event("four").len());
    let pipeline = Pipeline::builder()
        .stage(redactor())
        .limits(limits)
        .build()
        .unwrap();
    let mut session = pipeline.stream(&Context::new(), dialect);
    push(&mut session, &["one ", "two ", "four"].map(event).concat());
    assert_eq!(session.error(), None);
    push(&mut session, &event("seven"));
    assert_eq!(
        session.error().map(|error| error.class()),
        Some("too_large")
    );
}
