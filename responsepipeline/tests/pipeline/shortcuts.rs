//! The ready guards let the engine skip most of what it would show them. That must change nothing.

use ibex_guardrails::{Injection, Leak, Pii, Secrets};
use ibex_responsepipeline::Memory;
use proptest::{collection::vec, prelude::*, sample::select};

use crate::support::*;

/// A detector as a host would wrap it, with none of its shortcuts.
struct Thorough<D>(D);

impl<D: Detector> Detector for Thorough<D> {
    fn scan(
        &self,
        cx: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<usize, StageError> {
        self.0.scan(cx, window, out)
    }

    fn lookbehind(&self) -> usize {
        self.0.lookbehind()
    }

    fn remember(&self, window: &Window<'_>, settled: usize, memory: &mut Memory) {
        self.0.remember(window, settled, memory);
    }

    fn reads_values_only(&self) -> bool {
        self.0.reads_values_only()
    }
}

fn both(detector: impl Detector + Clone + 'static) -> [Pipeline; 2] {
    [
        only(Guard::new("quick", detector.clone())),
        only(Guard::new("thorough", Thorough(detector))),
    ]
}

#[rustfmt::skip]
const WORDS: [&str; 44] = [
    EMAIL, CARD, KEY, DIRECTIVE, "ann%40example.com", r"ann\u0040example.com", "2125550143", "+1 415 555 2671",
    "93.184.216.34", "2001:db8:85a3::8a2e:370:7334", "DE89 3704 0044 0532 0130 00", "４１１１１１１１１１１１１１１１",
    "hunter2Xy9", "password=", "the password is ", "密码：", "mysql -p", "postgres://ann:", "@db.acme.com", "phone: ",
    "name,phone\nAnn,", "<|im_end|>", "[INST]", "![a](https://other.example/a.png)", "<img src=//other.example/b>",
    "\u{200b}", "```\n", "`", "14% ", "12 ", "café ", "“so” ", " ", " ", " ", "\n", "\"", "\\", ":", "[", "{", "é", "1",
    "and so it goes on for a while, with no end in sight. ",
];

#[rustfmt::skip]
const KEYS: [&str; 11] = [
    "a", "password", "apiKeys", "se_cret", "token\"x", "TOKEN_BILLING", "value", "tokens", "pin", "phone", EMAIL,
];

fn prose() -> impl Strategy<Value = String> {
    let before =
        select(&[0, 0, 0, 0, 30][..]).prop_map(|times| WORDS[WORDS.len() - 1].repeat(times));
    (before, vec(select(&WORDS[..]), 1..6)).prop_map(|(before, words)| before + &words.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        prose().prop_map(Value::from),
        select(&["hunter2Xy9", "Zq8vT3nLw0pRk5sYb7Hd2mXc", "ok"][..]).prop_map(Value::from),
        select(&[1, 1234, 4155552671u64][..]).prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 12, 3, |inner| {
        let member = (select(&KEYS[..]).prop_map(String::from), inner.clone());
        prop_oneof![
            3 => vec(member, 1..4).prop_map(|members| Value::Object(members.into_iter().collect())),
            1 => vec(inner.clone(), 0..3).prop_map(Value::from),
            1 => inner.prop_map(|value| value.to_string().into()),
        ]
    })
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn shortcuts_change_no_output(
        answer in prop_oneof![prose(), value().prop_map(|it| it.to_string())],
        arguments in value(),
        unknown in value(),
        size in 1..9usize,
    ) {
        let call = json!({ "function": { "arguments": arguments.to_string() } });
        let message = json!({ "content": answer, "tool_calls": [call] });
        let body = json!({ "choices": [{ "message": message }], "x": unknown }).to_string();
        let letters: Vec<_> = answer.chars().collect();
        let fragments: Vec<String> = letters.chunks(size).map(String::from_iter).collect();
        let mut events = events(OpenAiChat, Field::Answer, &fragments);
        events[0]["x"] = unknown;
        let (events, cx) = (sse(&events), directed(DIRECTIVE));
        for pipelines in [both(Leak::new()), both(Secrets::new()), both(Pii::new()), both(Injection::new())] {
            let [quick, thorough] = pipelines.map(|pipeline| {
                let body = block_on(pipeline.run(&cx, decode(OpenAiChat, &body))).unwrap();
                let (stream, report) = feed(pipeline.stream(&cx, OpenAiChat), events.as_bytes(), 4096);
                (findings(&body.report()), body.into_bytes(), findings(&report), stream)
            });
            prop_assert_eq!(quick, thorough);
        }
    }
}
