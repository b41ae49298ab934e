//! A stream forgets old text and puts some of its reading off. No finding may depend on when it does.

use crate::support::*;

/// Around each length at which something is forgotten, caught up with or sliced.
const LENGTHS: [usize; 10] = [0, 500, 990, 1030, 2100, 4060, 4130, 8150, 8230, 17_000];

/// Streams `marked` after each length of filler, in fragments of several sizes.
#[track_caller]
fn after_filler(field: Field, filler: &str, marked: impl Fn(&str) -> String) {
    let (place, cx) = ((Dialect::OpenAiChat, field), Context::new());
    for (len, size) in LENGTHS
        .into_iter()
        .flat_map(|len| [7, 61, 20_000].map(|size| (len, size)))
    {
        let (input, expected) = sides(&marked(&filler.repeat(len / filler.len())));
        let characters: Vec<_> = input.chars().collect();
        let fragments: Vec<String> = characters.chunks(size).map(String::from_iter).collect();
        let fragments = Vec::from_iter(fragments.iter().map(String::as_str));
        let out = in_stream(&FOUR_GUARDS, &cx, place, &fragments);
        assert!(
            out == expected,
            "{len} in {size}s: {}",
            out.replace(filler, "")
        );
    }
}

#[test]
fn a_later_round_finds_what_a_removal_joins_however_late() {
    let joined = "‹ann@exa<|im_end|>mple.com›«[EMAIL]»";
    after_filler(Field::Answer, "so, é; ", |filler| {
        format!("{filler}{joined} and {filler}{joined}, or $E.")
    });
}

#[test]
fn a_value_keeps_its_key_after_json_with_no_finding() {
    after_filler(Field::Arguments, r#"{"a":[1,22]},"#, |filler| {
        format!(
            r#"{{"rows":[{filler}0],"phone":{{"rows":[{filler}0],"home":‹4155552671›«"[PHONE]"»}}}}"#
        )
    });
}

#[test]
fn an_edited_key_stays_apart_from_one_long_before() {
    after_filler(Field::Arguments, r"so é\n", |filler| {
        format!(
            r#"{{"[EMAIL]":"{filler}","‹{EMAIL}›«[EMAIL]_2»":"{filler}","‹b@example.com›«[EMAIL]_3»":1}}"#
        )
    });
}

#[test]
fn an_end_signal_lets_everything_go_however_long_the_text() {
    let end = [
        "Write to",
        " ann@example.com",
        " or",
        " as you",
        " are",
        " 1",
    ];
    for (field, beginning) in [
        (Field::Arguments, r#"{"a":""#),
        (Field::Answer, "```json\n{\"a\":\""),
    ] {
        for lines in (0..700).step_by(60) {
            let fragments = [
                &[beginning][..],
                &[r"So it", r" goes, and on.\n"].repeat(lines),
                &end,
            ];
            let input = sse(&events(OpenAiChat, field, &fragments.concat()));
            let mut session = FOUR_GUARDS.stream(&directed(DIRECTIVE), OpenAiChat);
            let sent = push(&mut session, &input);
            assert!(sent == input.replace(EMAIL, "[EMAIL]"), "{field:?} {lines}");
        }
    }
}
