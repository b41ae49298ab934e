//! However indices drift, end signals repeat or the dialect is mistaken, a client that joins every
//! fragment gets no planted value, and a clean answer comes out as it went in.

use super::choices::{Choices, PLANTED};
use crate::support::*;

pub(crate) fn check(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let (dialect, field) = (
        choices.pick(Dialect::ALL),
        choices.pick(&[Field::Answer, Field::Reasoning, Field::Arguments]),
    );
    let read_as = if choices.one_in(3) {
        choices.pick(Dialect::ALL)
    } else {
        dialect
    };
    let envelope = choices.pick(&[None, None, None, Some("response"), Some("data")]);
    let (plants, repeats_ends) = (!choices.one_in(4), choices.one_in(3));
    let (mut whole, mut expected) = choices.sentence(plants);
    if field == Field::Arguments && dialect != Gemini {
        [whole, expected] = [whole, expected].map(|text| json!({ "a": text }).to_string());
    }

    let mut server = Server::new(choices, dialect, field);
    let (mut events, mut sent) = (Vec::new(), String::new());
    for fragment in choices.cut(&whole) {
        sent += fragment;
        events.push(server.fragment(choices, fragment));
        if choices.one_in(12) {
            events.push(choices.pick(&[": keepalive", "ping"]).into());
        }
        if repeats_ends && choices.one_in(4) {
            let ends = ending(dialect, field, &sent);
            events.push(server.numbered(ends[choices.below(ends.len())].clone()));
        }
    }
    events.extend(
        ending(dialect, field, &whole)
            .into_iter()
            .map(|end| server.numbered(end)),
    );
    let wrap = |event: Value| match envelope {
        Some(key) if event.is_object() => json!({ key: event, "traceId": "t" }),
        _ => event,
    };
    let input = sse(&events.into_iter().map(wrap).collect::<Vec<_>>());
    let (output, report) = feed(
        FOUR_GUARDS.stream(&directed(DIRECTIVE), read_as),
        input.as_bytes(),
        usize::MAX,
    );

    let unwrap = |event: Value| envelope.map_or(&event, |key| &event[key]).clone();
    let shown = joined(
        dialect,
        field,
        &sse(&parse(&output).into_iter().map(unwrap).collect::<Vec<_>>()),
    );
    let story = format!("read as {read_as}:\n{input}became\n{output}");
    for (value, _) in PLANTED {
        assert!(!shown.contains(value) && !output.contains(value), "{story}");
    }
    if whole == expected {
        assert!(output == input, "{story}");
    } else if !repeats_ends {
        // After a false end, half a value has left, and an error is all that remains.
        // Some clients join the fragments that have no index, so what those spell may go too,
        // or end the stream if they go on after a pause.
        let has_two_readings = server.omits && server.indices.iter().any(|(.., index)| *index > 0);
        let went_on = has_two_readings && output.contains("finding_in_sent_text");
        assert!(report.stopped.is_none() || went_on, "{story}");
        assert!(has_two_readings || shown == expected, "{story}");
    }
}

/// Writes events whose indices never come back to an earlier value, as that would show two texts.
struct Server {
    dialect: Dialect,
    field: Field,
    /// The object that holds each index, the index's key, and its value.
    indices: Vec<(&'static str, &'static str, usize)>,
    /// For each, one in so many fragments moves it on.
    drift: Vec<usize>,
    omits: bool,
    extras: Vec<(&'static str, &'static str, Value)>,
}

impl Server {
    fn new(choices: &mut Choices<'_>, dialect: Dialect, field: Field) -> Self {
        const CALL: &str = "/choices/0/delta/tool_calls/0";
        let (places, extras): (&[_], _) = match dialect {
            OpenAiChat => (
                &[("/choices/0", "index"), (CALL, "index")],
                vec![
                    ("/choices/0", "finish_reason", json!("stop")),
                    ("", "usage", json!({ "completion_tokens": 1 })),
                    (
                        "/choices/0/delta",
                        "role",
                        choices.pick(&[None, Some("")]).into(),
                    ),
                    (
                        CALL,
                        "id",
                        choices.pick(&[None, Some(""), Some("c")]).into(),
                    ),
                    (
                        "/choices/0/delta/tool_calls/0/function",
                        "name",
                        choices.pick(&[None, Some("")]).into(),
                    ),
                ],
            ),
            OpenAiResponses => (
                &[("", "output_index"), ("", "content_index")],
                vec![("", "item_id", json!("i"))],
            ),
            Anthropic => (&[("", "index")], Vec::new()),
            _ => (
                &[("/candidates/0", "index")],
                vec![
                    ("/candidates/0", "finishReason", json!("STOP")),
                    ("/candidates/0/content", "role", json!("model")),
                ],
            ),
        };
        Self {
            dialect,
            field,
            indices: places
                .iter()
                .map(|&(object, key)| (object, key, 0))
                .collect(),
            drift: places
                .iter()
                .map(|_| choices.pick(&[usize::MAX, 1, 3]))
                .collect(),
            omits: choices.one_in(3),
            extras: extras.into_iter().filter(|_| choices.one_in(3)).collect(),
        }
    }

    fn fragment(&mut self, choices: &mut Choices<'_>, text: &str) -> Value {
        for ((.., index), odds) in self.indices.iter_mut().zip(&self.drift) {
            *index += usize::from(choices.one_in(*odds));
        }
        let mut event = self.numbered(delta(self.dialect, self.field, text));
        for (object, key, index) in &self.indices {
            // In Gemini, no index is the index 0.
            if let Some(Value::Object(object)) = event.pointer_mut(object)
                && self.omits
                && (self.dialect != Gemini || *index == 0)
                && choices.one_in(2)
            {
                object.remove(*key);
            }
        }
        for (object, key, value) in &self.extras {
            if let Some(object) = event.pointer_mut(object) {
                object[key] = value.clone();
            }
        }
        event
    }

    fn numbered(&self, mut event: Value) -> Value {
        for (object, key, index) in &self.indices {
            if let Some(Value::Object(object)) = event.pointer_mut(object) {
                object.insert((*key).into(), (*index).into());
            }
        }
        event
    }
}
