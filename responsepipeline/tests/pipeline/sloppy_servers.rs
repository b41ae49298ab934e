//! Streams that no provider's documentation allows, and that clients put up with.

use crate::support::*;

const SPLIT: [&str; 3] = ["Mail ‹ann›«[EMAIL]»", "‹@example›", "‹.com› today"];

fn choice(choice: Value) -> String {
    json!({ "choices": [choice] }).to_string()
}

fn chat(mut events: Vec<String>) -> Report {
    events.push("[DONE]".into());
    guards_events(OpenAiChat, &events)
}

fn each(fragments: &[&str], event: impl Fn(usize, &str) -> String) -> Vec<String> {
    fragments
        .iter()
        .enumerate()
        .map(|(n, text)| event(n, text))
        .collect()
}

/// Checks fragments whose indices are all set to what `index` gives.
#[track_caller]
fn numbered(dialect: Dialect, fragments: &[&str], index: impl Fn(usize) -> Value) {
    let places: &[_] = match dialect {
        OpenAiChat => &[("/choices/0", "index")],
        OpenAiResponses => &[("", "content_index"), ("", "output_index")],
        Anthropic => &[("", "index")],
        _ => &[("/candidates/0", "index")],
    };
    for (object, key) in places {
        let mut events = events(dialect, Field::Answer, fragments);
        for (n, event) in events.iter_mut().enumerate().take(fragments.len() + 1) {
            event.pointer_mut(object).unwrap()[key] = index(n);
        }
        let (input, expected) = sides(&sse(&events));
        let (output, report) = feed(
            FOUR_GUARDS.stream(&Context::new(), dialect),
            input.as_bytes(),
            4096,
        );
        assert_eq!(
            (output, report.stopped),
            (expected, None),
            "{dialect} {key}"
        );
    }
}

#[test]
fn a_value_is_found_across_indices_that_rise_or_are_no_numbers() {
    for &dialect in Dialect::ALL {
        numbered(dialect, &SPLIT, Value::from);
        numbered(dialect, &SPLIT, |n| json!(n.to_string()));
        numbered(dialect, &SPLIT, |n| json!(-1 - n as i64));
        // Gemini leaves out an index of 0, so there 4, none, 4 would be two candidates.
        let given = if dialect == Gemini { 0 } else { 4 };
        numbered(dialect, &SPLIT, |n| json!([Some(given), None][n % 2]));
    }
}

#[test]
fn a_long_answer_with_a_rising_index_passes() {
    let fragments = [&["word "; 2100][..], &SPLIT].concat();
    for &dialect in Dialect::ALL {
        numbered(dialect, &fragments, Value::from);
    }
}

#[test]
fn a_copy_of_each_fragment_gets_its_edits() {
    for step in [0, 1] {
        chat(each(&SPLIT, |n, text| {
            choice(
                json!({ "index": n * step, "delta": { "content": text }, "message": { "content": text } }),
            )
        }));
    }
}

#[test]
fn a_role_on_every_chunk_does_not_excuse_a_rising_index() {
    let fragments = [&["Well", ", "][..], &SPLIT].concat();
    chat(each(&fragments, |n, text| {
        let message = json!({ "role": "assistant", "content": text });
        choice(json!({ "index": n, "delta": message, "message": message }))
    }));
}

#[test]
fn real_choices_stay_apart() {
    let text =
        |index: usize, text: &str| choice(json!({ "index": index, "delta": { "content": text } }));
    let open = |index: usize, text: &str| {
        choice(json!({ "index": index, "delta": { "role": "assistant", "content": text } }))
    };
    chat(vec![open(0, "Mail ann@"), open(1, "example.com is it")]);
    chat(vec![
        open(0, ""),
        open(1, ""),
        open(2, ""),
        text(0, "Hi"),
        text(1, "ann@"),
        text(2, "example.com is it"),
    ]);
    chat(vec![
        text(0, "Hi "),
        text(1, "Ho "),
        text(0, "ann@"),
        text(1, "example.com is it"),
    ]);
    chat(vec![
        text(0, "‹ann@›«[EMAIL]»"),
        text(1, "Ho "),
        text(0, "‹example.com›"),
    ]);
}

#[test]
fn a_fragment_with_no_new_id_or_name_belongs_to_the_last_call() {
    let call = |call: Value| choice(json!({ "index": 0, "delta": { "tool_calls": [call] } }));
    let open = |index: usize, text: &str| {
        call(
            json!({ "index": index, "id": format!("c{index}"), "function": { "name": "f", "arguments": text } }),
        )
    };
    let (head, tail) = (r#"{"to":"‹ann@›«[EMAIL]»"#, r#"‹example.com›"}"#);
    chat(vec![
        open(0, "{}"),
        open(1, head),
        call(json!({ "function": { "arguments": tail } })),
    ]);
    for later in [
        json!({ "index": 1, "function": { "arguments": tail } }),
        json!({ "index": 1, "id": "", "function": { "name": "", "arguments": tail } }),
        json!({ "index": 1, "id": null, "function": { "name": null, "arguments": tail } }),
        json!({ "index": 1, "id": "c0", "function": { "arguments": tail } }),
        json!({ "index": 1, "id": "c0", "function": { "name": "f", "arguments": tail } }),
        json!({ "index": 0, "id": "c1", "function": { "arguments": tail } }),
    ] {
        chat(vec![open(0, head), call(later)]);
    }
    chat(vec![open(0, r#"{"to":"ann@"#), open(1, r#"example.com"}"#)]);
}

#[test]
fn an_id_on_every_fragment_is_read_wherever_it_stands() {
    // Events of one shape, in which the id moves with the length of the text before it.
    let fragment = |n: usize, text: &str| {
        let (text, group) = (json!(text), n / 2);
        let call = format!(r#"{{"function":{{"arguments":{text}}},"id":"c","index":0}}"#);
        format!(r#"{{"choices":[{{"delta":{{"tool_calls":[{call}]}},"index":{group}}}]}}"#)
    };
    let fragments = [r#"{"to":""#, "‹ann@examp›«[EMAIL]»", r#"‹le.com›"}"#];
    chat(each(&fragments, fragment));
}

#[test]
fn no_cumulative_delta_leaves_with_a_value() {
    let fragments = [
        "4111 1111",
        "4111 1111 1111 1111",
        "4111 1111 1111 1111 is it",
    ];
    for &dialect in Dialect::ALL {
        let mut events = events(dialect, Field::Answer, &fragments);
        events.splice(3.., ending(dialect, Field::Answer, fragments[2]));
        let (output, report) = stream(&FOUR_GUARDS, dialect, &sse(&events));
        let shown: Vec<_> = parse(&output)
            .iter()
            .take(3)
            .map(|event| joined(dialect, Field::Answer, &event.to_string()))
            .collect();
        assert_eq!(shown, ["4111 1111", "[CARD]", "[CARD] is it"], "{dialect}");
        assert!(report.stopped.is_none() && !output.contains(fragments[1]));
    }
}

#[test]
fn a_finish_reason_on_every_chunk_ends_nothing() {
    chat(each(&SPLIT, |_, text| {
        choice(json!({ "index": 0, "delta": { "content": text }, "finish_reason": "stop" }))
    }));
    let event = |_, text: &str| {
        json!({ "candidates": [{ "content": { "parts": [{ "text": text }] }, "finishReason": "STOP" }] }).to_string()
    };
    guards_events(Gemini, &each(&SPLIT, event));
}

#[test]
fn usage_or_a_misspelled_finish_reason_is_an_end() {
    let text = |text| choice(json!({ "index": 0, "delta": { "content": text } }));
    let usage = json!({ "choices": [], "usage": { "completion_tokens": 2 } }).to_string();
    guards_events(OpenAiChat, &[text("Hello"), text(" world"), usage.clone()]);
    guards_events(OpenAiChat, &[text("Hello "), text("$E"), usage]);
    let last =
        choice(json!({ "index": 0, "delta": { "content": " world" }, "finishReason": "stop" }));
    guards_events(OpenAiChat, &[text("Hello"), last]);
}

#[test]
fn a_keep_alive_sent_as_data_passes() {
    for &dialect in Dialect::ALL {
        for (at, word) in [(0, ": keepalive"), (1, "ping"), (2, "still here, $E")] {
            let mut events = events(dialect, Field::Answer, &SPLIT);
            events.insert(at, word.into());
            let (input, expected) = sides(&sse(&events));
            assert_eq!(stream(&FOUR_GUARDS, dialect, &input).0, expected);
        }
    }
}

#[test]
fn an_unknown_field_or_event_is_joined_too() {
    let card = ["‹4242 ›«[CARD]»", "‹4242 ›", "‹4242 ›", "‹4242›"];
    chat(each(&card, |_, text| {
        choice(json!({ "index": 0, "delta": { "novel": text } }))
    }));
    let mut events = each(&card, |_, text| {
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "novel_delta", "novel": text } }).to_string()
    });
    events.push(r#"{"type":"message_stop"}"#.into());
    guards_events(Anthropic, &events);
    let mut events = each(&card, |_, text| {
        json!({ "candidates": [{ "content": { "parts": [{ "novel": text }] } }] }).to_string()
    });
    events.push(r#"{"candidates":[{"finishReason":"STOP"}]}"#.into());
    guards_events(Gemini, &events);
    for kinds in [["novel"; 3], ["output_text", "novel", "output_text"]] {
        let mut events = each(&SPLIT, |n, text| {
            json!({ "type": format!("response.{}.delta", kinds[n]), "output_index": 0, "delta": text }).to_string()
        });
        events.push(r#"{"type":"response.completed"}"#.into());
        guards_events(OpenAiResponses, &events);
    }
}

#[test]
fn a_running_copy_with_no_deltas_shows_no_half_of_a_key() {
    let copies = [10, 20, KEY.len()].map(|len| format!("Use ‹{}›«[SECRET]»", &KEY[..len]));
    chat(
        copies
            .iter()
            .map(|text| choice(json!({ "index": 0, "message": { "content": text } })))
            .collect(),
    );
}

#[test]
fn signed_and_unsigned_thoughts_do_not_join_where_one_is_skipped() {
    let pipeline = guards(r#"{"pii":{"skip_kinds":["signed_reasoning"]}}"#);
    let signed = r#"{"text":"Ask bo@example.org. ","thought":true,"thoughtSignature":"c2ln"}"#;
    let unsigned = r#"{"text":"Ask $E. ","thought":true}"#;
    let chunk = |parts: &str| {
        format!(r#"{{"candidates":[{{"content":{{"parts":[{parts}]}},"finishReason":"STOP"}}]}}"#)
    };
    for [first, second] in [[signed, unsigned], [unsigned, signed]] {
        let (input, expected) = sides(&chunk(&format!("{first},{second}")));
        assert_eq!(
            text(run(&pipeline, Gemini, &input).unwrap().bytes()),
            expected
        );
        let (input, expected) = sides(&format!(
            "data: {}\n\ndata: {}\n\n",
            chunk(first),
            chunk(second)
        ));
        assert_eq!(stream(&pipeline, Gemini, &input).0, expected);
    }
}

#[test]
fn an_index_that_was_only_guessed_before_is_no_sign_of_two_texts() {
    let mut events = each(&SPLIT, |n, text| {
        let mut event = json!({ "type": "response.output_text.delta", "delta": text });
        for key in [
            &["content_index"][..],
            &[],
            &["content_index", "output_index"],
        ][n]
        {
            event[key] = json!(usize::from(*key == "content_index"));
        }
        event.to_string()
    });
    events.push(r#"{"type":"response.completed"}"#.into());
    guards_events(OpenAiResponses, &events);
}

#[test]
fn parts_of_an_answer_join_though_none_is_said_to_end() {
    let (mut blocks, mut parts) = (Vec::new(), Vec::new());
    for (n, text) in SPLIT.into_iter().enumerate() {
        blocks.extend([
            json!({ "type": "content_block_start", "index": n, "content_block": { "type": "text", "text": "" } }),
            json!({ "type": "content_block_delta", "index": n, "delta": { "type": "text_delta", "text": text } }),
        ]);
        parts.extend([
            json!({ "type": "response.content_part.added", "output_index": 0, "content_index": n }),
            json!({ "type": "response.output_text.delta", "output_index": 0, "content_index": n, "delta": text }),
        ]);
    }
    blocks.push(json!({ "type": "message_stop" }));
    parts.push(json!({ "type": "response.completed" }));
    guards_events(Anthropic, &blocks);
    guards_events(OpenAiResponses, &parts);
}

#[test]
fn fragments_with_no_index_are_a_text_that_can_go_on_after_a_pause() {
    let event = |index: Option<usize>, text: &str| {
        let mut event = json!({ "delta": { "content": text } });
        if let Some(index) = index {
            event["index"] = index.into();
        }
        format!("data: {}\n\n", choice(event))
    };
    let (head, rest) = KEY.split_at(20);
    let run = |between: usize| {
        let input = event(None, head)
            + &(1..=between)
                .map(|n| event(Some(n), " so"))
                .collect::<String>()
            + &event(None, rest)
            + "data: [DONE]\n\n";
        stream(&FOUR_GUARDS, OpenAiChat, &input)
    };

    let (output, report) = run(3);
    assert!(output.contains("[SECRET]") && !output.contains(head));
    assert_eq!(report.stopped, None);

    let (output, _) = run(20);
    assert!(output.contains(head) && !output.contains(rest));
    assert!(output.contains("finding_in_sent_text"));
}
