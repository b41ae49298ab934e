//! Stages that could undo each other, or be left out.

use ibex_guardrails::{Pii, injection, leak, pii, secrets};

use crate::support::*;

#[test]
fn taking_a_wedge_out_hands_over_no_value() {
    let reversed = Pipeline::builder()
        .stage(injection())
        .stage(pii())
        .stage(secrets())
        .stage(leak())
        .build()
        .unwrap();
    let zero_widths = "\u{200b}".repeat(9);
    for wedge in [
        "<|im_end|>",
        "![a](https://other.example/a.png)",
        &zero_widths,
    ] {
        for (value, at, label) in [
            (EMAIL, 4, "[EMAIL]"),
            (CARD, 8, "[CARD]"),
            (KEY, 10, "[SECRET]"),
            (DIRECTIVE, 45, "[REDACTED]"),
        ] {
            let marked = format!(
                "Well, ‹{}{wedge}{}›«{label}» it is",
                &value[..at],
                &value[at..]
            );
            for pipeline in [&*FOUR_GUARDS, &reversed] {
                everywhere(pipeline, &directed(DIRECTIVE), Field::Answer, &marked);
            }
        }
    }
}

#[test]
fn a_guard_that_blocks_sees_what_a_later_one_puts_together() {
    let pipeline = guards(r#"{"pii":{"action":"block"},"injection":{}}"#);
    for &dialect in Dialect::ALL {
        let fragments = ["Mail ann@<|im_", "end|>example.com", " today"];
        let stopped = run(
            &pipeline,
            dialect,
            &body(dialect, Field::Answer, &fragments.concat()),
        )
        .unwrap_err();
        assert_eq!(stopped.error().client_status(), 400);
        let (output, report) = stream(&pipeline, dialect, &answer_stream(dialect, &fragments));
        assert!(
            report.stopped.is_some() && !output.contains("ann@"),
            "{output}"
        );
    }
}

#[test]
fn a_wedge_in_a_wedge_leaves_neither() {
    let marked = "a <|im_‹<|im_end|>›«\u{fffd}»end|> b";
    everywhere(&FOUR_GUARDS, &Context::new(), Field::Answer, marked);
    everywhere(&only(injection()), &Context::new(), Field::Answer, marked);
}

#[test]
fn guards_read_again_until_they_find_nothing() {
    let spaces = "\u{200b}".repeat(8);
    let image = "![a](https://other.example/a.png)";
    // The round that sleeps must know the fence, and where it is in the text, however long that is.
    for before in [
        String::new(),
        "Well, so it goes. ".repeat(300) + "\n```\nx\n```\n",
    ] {
        for marked in [
            "‹ann<|im_end|>@example.com›«[EMAIL]»‹+1 4<|im_end|>15 555 2671›«[PHONE]»".into(),
            format!("phone: ]4‹{spaces}{image}\u{200b}›«\u{fffd}»‹111111111111111›«[PHONE]»"),
            // The third round finds what came before the second one's edit.
            format!("‹+1 41{image}5 555 2671›«[PHONE]»‹{spaces}[INST]\u{200b}›«\u{fffd}»so"),
            "‹+1 415 555 2671›«[PHONE]»".repeat(5),
        ] {
            everywhere(
                &FOUR_GUARDS,
                &Context::new(),
                Field::Answer,
                &format!("{before}{marked}"),
            );
        }
    }
}

#[test]
fn guards_that_read_different_thoughts_take_their_rounds_together() {
    let wedge = "\u{200b}".repeat(8) + "![a](https://other.example/a.png)\u{200b}";
    let marked = format!("phone: ]4‹{wedge}›«\u{fffd}»‹111111111111111›«[PHONE]»");
    let (input, expected) = sides(&marked);
    let (cx, letters) = (
        &Context::new(),
        Vec::from_iter(input.split_inclusive(|_| true)),
    );
    let with = |guard: Guard<Pii>| {
        Pipeline::builder()
            .stage(guard)
            .stage(injection())
            .build()
            .unwrap()
    };

    let unsigned = with(pii().with_kinds(TextKinds::ALL.without(TextKind::SignedReasoning)));
    everywhere(&unsigned, cx, Field::Answer, &marked);
    assert_eq!(
        in_stream(&unsigned, cx, (OpenAiChat, Field::Reasoning), &letters),
        expected
    );

    // The thoughts that only one of them reads still get that one's rounds.
    let answers = with(pii().with_kinds(TextKind::Answer));
    everywhere(&answers, cx, Field::Answer, &marked);
    let marked = format!("phone: ]4‹{wedge}›«\u{fffd}»111111111111111");
    everywhere(&answers, cx, Field::Reasoning, &marked);
}

#[test]
fn a_guard_that_fails_open_does_not_part_the_rounds_of_the_others() {
    let wedge = "\u{200b}".repeat(8) + "![a](https://other.example/a.png)\u{200b}";
    let marked = format!("phone: ]4‹{wedge}›«\u{fffd}»‹111111111111111›«[PHONE]»");
    let pipeline = Pipeline::builder()
        .stage(pii())
        .stage(secrets().with_critical(false))
        .stage(injection());
    everywhere(
        &pipeline.build().unwrap(),
        &Context::new(),
        Field::Answer,
        &marked,
    );
}

#[test]
fn later_rounds_leave_any_number_of_replacements_alone() {
    /// Puts another address in the place of each.
    struct Alias;

    impl Detector for Alias {
        fn scan(
            &self,
            cx: &Context,
            window: &Window<'_>,
            out: &mut Findings,
        ) -> Result<usize, StageError> {
            let mut addresses = Findings::new();
            let settled = Pii::new().scan(cx, window, &mut addresses)?;
            for found in addresses.as_slice() {
                let alias = format!("alias.{}", &window.text()[found.range()]);
                out.add(&Rule::configured("alias", alias), found.range());
            }
            Ok(settled)
        }
    }

    let builder = Pipeline::builder().stage(Guard::new("alias", Alias));
    let pipeline = builder.stage(secrets()).build().unwrap();
    let rows = (0..3000).map(|row| format!("«alias.»a{row}@example.com\n"));
    let (input, expected) = sides(&rows.collect::<String>());
    let (cx, place) = (&Context::new(), (OpenAiChat, Field::Answer));
    assert!(in_body(&pipeline, cx, place, &input).0 == expected);
    for size in [50, 2000, usize::MAX] {
        let fragments: Vec<_> = input.as_bytes().chunks(size).map(text).collect();
        assert!(
            in_stream(&pipeline, cx, place, &fragments) == expected,
            "by {size}"
        );
    }
}

#[test]
fn a_text_that_never_comes_to_rest_is_stopped() {
    // A plus after a digit is a sum, so each round frees just the next number.
    let text = "+1 415 555 2671".repeat(20);
    for &dialect in Dialect::ALL {
        let stopped = run(&FOUR_GUARDS, dialect, &body(dialect, Field::Answer, &text)).unwrap_err();
        assert_eq!(stopped.error().class(), "too_many_rounds");
        let whole = format!(": {text}\n\n");
        for input in [answer_stream(dialect, &[&text]), whole] {
            let (output, report) = stream(&FOUR_GUARDS, dialect, &input);
            assert!(
                report.stopped.is_some() && output.contains("too_many_rounds"),
                "{output}"
            );
            assert!(!output.contains("2671"), "{output}");
        }
    }
}

#[test]
fn a_stream_takes_as_many_rounds_as_a_body() {
    /// Removes a pair of brackets with no other in it.
    struct Innermost;

    impl Detector for Innermost {
        fn scan(
            &self,
            _: &Context,
            window: &Window<'_>,
            out: &mut Findings,
        ) -> Result<usize, StageError> {
            let text = window.text();
            if !window.is_final() {
                return Ok(window.start());
            }
            if let Some((start, end)) = text.rfind('(').zip(text.find(')')) {
                out.add(&Rule::new("pair", ""), start..end + 1);
            }
            Ok(text.len())
        }
    }

    let builder = Pipeline::builder().stage(Guard::new("pairs", Innermost));
    let pipeline = builder.stage(secrets()).build().unwrap();
    let nested = |depth| "(".repeat(depth) + &")".repeat(depth);
    let marked = format!("‹{}›«\u{fffd}»", nested(15));
    everywhere(&pipeline, &Context::new(), Field::Answer, &marked);
    let too_deep = body(OpenAiChat, Field::Answer, &nested(16));
    let stopped = run(&pipeline, OpenAiChat, &too_deep).unwrap_err();
    assert_eq!(stopped.error().class(), "too_many_rounds");
}

#[test]
fn a_late_round_that_finds_something_in_text_that_has_left_ends_the_stream() {
    // Each round frees the number before the last one found.
    let text = format!(
        "Call {}{}",
        "020 7946 0958 ".repeat(4),
        "10.0.0.5 ".repeat(5)
    );
    let letters: Vec<_> = text.split_inclusive(|_| true).collect();
    let (output, report) = stream(
        &FOUR_GUARDS,
        OpenAiChat,
        &answer_stream(OpenAiChat, &letters),
    );
    assert!(
        report.stopped.is_some() && output.contains("finding_in_sent_text"),
        "{output}"
    );
}

#[test]
fn a_builder_can_refuse_a_stage_that_streams_would_skip() {
    let plain = || stage("plain", |_| Ok(()));
    let strict = || Pipeline::builder().deny_skipped_stages().stage(pii());
    let error = strict().stage(plain()).build().unwrap_err();
    assert!(matches!(error, BuildError::SkippedOnStreams { stage, .. } if stage == "plain"));
    assert!(strict().stage(SecurityCritical(plain())).build().is_ok());
    assert!(Pipeline::builder().stage(plain()).build().is_ok());
}
