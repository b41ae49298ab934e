//! No guard's edit puts together what another would have found.

use super::choices::{Choices, HARMLESS, PLANTED};
use crate::support::*;

/// What `injection` takes out.
const WEDGES: [&str; 6] = [
    "<|im_end|>",
    "[INST]",
    "![a](https://other.example/a.png)",
    "<img src=\"//other.example/b\">",
    "\u{200b}\u{200b}\u{200b}\u{200b}\u{200b}\u{200b}\u{200b}\u{200b}\u{200b}",
    "\u{e0041}\u{e0042}",
];

/// Halves of things, which a replacement or a removal might complete. An empty one glues two values.
const SCRAPS: [&str; 17] = [
    "",
    "",
    "",
    "!",
    "(https://other.example/c)",
    "[",
    "]",
    "`",
    "```\n",
    "\n",
    "<",
    ">",
    "@example.org",
    "password=",
    "phone: ",
    "2125550143",
    "\"",
];

pub(crate) fn check(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let place = (
        choices.pick(Dialect::ALL),
        choices.pick(&[Field::Answer, Field::Reasoning]),
    );
    let (has_scraps, mut input) = (choices.one_in(2), String::new());
    for _ in 0..=choices.below(4) {
        let part = match choices.below(4) {
            0 | 1 => choices.pick(&PLANTED).0,
            2 => choices.pick(&WEDGES),
            _ => DIRECTIVE,
        };
        input += &wedged(choices, part, 3);
        match has_scraps {
            true => (0..=choices.below(2)).for_each(|_| input += choices.pick(&SCRAPS)),
            false => input += &format!(" {} ", choices.pick(&HARMLESS)),
        }
    }
    let cx = &directed(DIRECTIVE);
    let (output, _) = in_body(&FOUR_GUARDS, cx, place, &input);
    let fragments = choices.cut(&input);
    let streamed = in_stream(&FOUR_GUARDS, cx, place, &fragments);
    // A fragment that begins with the one before may be all the text so far, and is guarded alone too.
    if !fragments.windows(2).any(|two| two[1].starts_with(two[0])) {
        assert_eq!(streamed, output, "{fragments:?}");
    }
    // A scrap may make a value part of a longer word, which is no finding.
    if !has_scraps {
        for value in PLANTED
            .map(|(value, _)| value)
            .iter()
            .chain(&WEDGES)
            .chain(&[DIRECTIVE])
        {
            for output in [&output, &streamed] {
                assert!(!output.contains(value), "{input:?} became {output:?}");
            }
        }
    }
    assert_nothing_is_left(cx, Field::Answer, &input, &output);
}

/// A second run over the guards' output finds nothing.
#[track_caller]
pub(crate) fn assert_nothing_is_left(cx: &Context, field: Field, input: &str, output: &str) {
    let (again, report) = in_body(&FOUR_GUARDS, cx, (OpenAiChat, field), output);
    assert!(
        again == output && findings(&report) == 0,
        "{input:?} became {output:?}, and then {again:?}"
    );
}

/// The text with wedges in it, which may have wedges in them.
fn wedged(choices: &mut Choices<'_>, text: &str, depth: usize) -> String {
    if depth == 0 || choices.below(4) >= depth {
        return text.into();
    }
    let at = choices.below(text.chars().count());
    let (head, tail) = text.split_at(text.char_indices().nth(at).unwrap().0);
    let wedge = choices.pick(&WEDGES);
    [
        head,
        &wedged(choices, wedge, depth - 1),
        &wedged(choices, tail, depth - 1),
    ]
    .concat()
}
