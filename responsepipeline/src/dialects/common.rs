//! Shapes that several dialects use.

use std::borrow::Cow;

use ibex_wire::{Kind, Node};

use crate::{
    TextKind, TextKinds,
    text::{
        Attribute, Fact, Offsets, Role,
        Shape::{self, Mark, Pick, Structure, Text, Unknown, With},
        Signal, TextField, Unit, object,
    },
};

/// An object's `type`, or nothing.
#[inline]
pub(super) fn tag<'a>(node: &Node<'a>) -> Cow<'a, str> {
    node.get_str("type").unwrap_or_default()
}

pub(super) const DELTA: Attribute = Attribute::Delta("index");

pub(super) const ID: Shape = Mark(Role::Fact(Fact::Id), &Structure);
pub(super) const MODEL: Shape = Mark(Role::Fact(Fact::Model), &Structure);
pub(super) const FINISH_REASON: Shape = Mark(Role::Fact(Fact::FinishReason), &Structure);
pub(super) const TOOL_NAME: Shape = Mark(Role::Fact(Fact::ToolName), &Structure);
pub(super) const USAGE: Shape = Mark(Role::Fact(Fact::Usage), &Text(TextKind::Other));

/// Its being there shows that a choice, item or part begins.
pub(super) const OPENS: Role = Role::Signal(Signal::Open);

pub(super) const ANSWER: Shape = TextField::ANSWER.shape();
pub(super) const REFUSAL: Shape = TextField::new("refusal", TextKind::Refusal).shape();
pub(super) const ARGUMENTS: Shape = TextField::new("arguments", TextKind::ToolArguments)
    .json()
    .shape();
/// Code or a command for a tool to run.
pub(super) const CODE: Shape = TextField::new("code", TextKind::ToolArguments).shape();
/// What a custom tool is given. It is free text, in which a backslash begins no escape.
pub(super) const FREE_INPUT: Shape = Pick(|input| match input.kind() {
    Kind::String => &const { TextField::new("input", TextKind::ToolArguments).shape() },
    _ => &ARGUMENTS,
});
pub(super) const RESULT: Shape = Text(TextKind::ToolResult);
pub(super) const CITATION: Shape = Text(TextKind::Citation);
pub(super) const ECHO: Shape = Text(TextKind::Echo);
pub(super) const AUDIO: Shape = Mark(Role::Audio, &Structure);

/// A URL or other text, unless it is all one base64 `data:` URL. Rules find nothing there but by chance.
pub(super) const URL_OR_MEDIA: Shape = Pick(|url| match is_data_url(url) {
    true => &Structure,
    false => &Unknown,
});

/// A field for media, as bare base64 or as a `data:` URL. Anything else in it is text.
pub(super) const MEDIA: Shape = Pick(|data| match data.as_str() {
    Some(data) if is_base64(&data) => &Structure,
    _ => &URL_OR_MEDIA,
});

fn is_data_url(url: &Node<'_>) -> bool {
    let is_in_type = |byte: u8| byte.is_ascii_alphanumeric() || b"/+-.;=_".contains(&byte);
    url.raw().starts_with(b"\"data:")
        && url.as_str().is_some_and(|url| {
            let parts = url
                .strip_prefix("data:")
                .and_then(|rest| rest.split_once(";base64,"));
            parts.is_some_and(|(media_type, data)| {
                media_type.bytes().all(is_in_type) && is_base64(data)
            })
        })
}

/// In either alphabet, and perhaps wrapped in lines.
fn is_base64(data: &str) -> bool {
    // With no branch for each byte, many are tested at once.
    let is_digit = |byte: u8| {
        let is_sign = (byte == b'+') | (byte == b'-') | (byte == b'_') | (byte == b'=');
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        is_letter | (byte.wrapping_sub(b'/') <= 10) | is_sign | (byte == b'\r') | (byte == b'\n')
    };
    let mut chunks = data.as_bytes().chunks(256);
    chunks.all(|chunk| {
        chunk
            .iter()
            .fold(0, |any, byte| any | u8::from(!is_digit(*byte)))
            == 0
    })
}

/// An error from upstream, which ends its stream.
pub(super) const ERROR: Shape = Mark(
    Role::Signal(Signal::EndAll),
    &object(&[
        ("type", Structure),
        ("code", Structure),
        ("status", Structure),
    ]),
);

/// What a model may have written, and so what its logprobs may spell out.
pub(super) const GENERATED: TextKinds = TextKinds::ALL.without(TextKind::Citation);
pub(super) const TOKEN: Shape = Text(TextKind::Token);
pub(super) const TOKENS: Shape = Mark(Role::Spells(GENERATED, &"null"), &TOKEN);

/// A citation in OpenAI's two APIs.
pub(super) const ANNOTATION: Shape = Mark(
    Role::Offsets(&Offsets {
        unit: Unit::Chars,
        start: "start_index",
        end: "end_index",
        point: Some("index"),
        part: None,
        quote: None,
    }),
    &With(
        Attribute::Kind(TextKind::Citation),
        &object(&[
            ("type", Structure),
            ("file_id", Structure),
            ("container_id", Structure),
        ]),
    ),
);

/// In a body that was assembled from a stream, the key of the texts that have no other place.
pub(crate) const STREAM_TEXTS_KEY: &str = "stream_texts";

/// Those texts are listed by kind.
pub(super) const STREAM_TEXTS: (&str, Shape) = {
    const fn list(kind: TextKind) -> (&'static str, Shape) {
        (kind.as_str(), Text(kind))
    }
    const LISTS: Shape = object(&[
        list(TextKind::Answer),
        list(TextKind::Refusal),
        list(TextKind::Reasoning),
        list(TextKind::SignedReasoning),
        list(TextKind::ToolArguments),
        list(TextKind::ToolResult),
        list(TextKind::Citation),
        list(TextKind::Echo),
        list(TextKind::Token),
    ]);
    (STREAM_TEXTS_KEY, LISTS)
};
