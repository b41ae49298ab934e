//! Shapes that the requests of several dialects use.
//!
//! The client chooses a request's bytes, and servers differ in which of two duplicate keys they
//! take, and in whether letter case matters. So a member decides a shape only through [`sole`], and
//! whatever is in doubt is the user's text.

use std::borrow::Cow;

use ibex_wire::{Kind, Node};

use super::common::{MEDIA, URL_OR_MEDIA};
use crate::{
    Speaker, TextKind,
    text::{
        Attribute, Fields,
        Shape::{self, Each, EachMember, Pick, Structure, Text, Unknown, With},
        TextField, Turn, object,
    },
};

/// The member with this key, unless some server could take another for it.
pub(super) fn sole<'a>(object: &Node<'a>, key: &str) -> Option<Node<'a>> {
    let mut members = object.children().filter(|member| {
        let other = member.key.bytes();
        if other.len() == key.len() && other.eq_ignore_ascii_case(key.as_bytes()) {
            return object.kind() == Kind::Object;
        }
        // Go's decoder also takes `ſ` for `s`, and the Kelvin sign for `k`.
        other.len() >= key.len()
            && !other.is_ascii()
            && member.key.text().to_lowercase().to_uppercase() == key.to_uppercase()
    });
    let first = members.next().filter(|first| first.key.is(key))?;
    members.next().is_none().then_some(first.value)
}

/// The text of the [`sole`] member with this key, or nothing.
pub(super) fn sole_str<'a>(object: &Node<'a>, key: &str) -> Cow<'a, str> {
    let text = sole(object, key).and_then(|member| member.as_str());
    text.unwrap_or_default()
}

/// Whether the object has one such text, and one signature.
pub(super) fn is_signed(object: &Node<'_>, text: &str, signature: &str) -> bool {
    sole(object, text).is_some_and(|text| text.kind() == Kind::String)
        && !sole_str(object, signature).is_empty()
}

/// A shape whose strings have this speaker and kind.
macro_rules! said {
    ($speaker:ident, $kind:ident, $shape:expr) => {
        $crate::text::Shape::With(
            $crate::text::Attribute::Speaker($crate::Speaker::$speaker),
            &$crate::dialects::request::of_kind!($kind, $shape),
        )
    };
}

macro_rules! of_kind {
    ($kind:ident, $shape:expr) => {
        $crate::text::Shape::With(
            $crate::text::Attribute::Kind($crate::TextKind::$kind),
            &const { $shape },
        )
    };
}

/// One value of this shape, or a list of them.
macro_rules! one_or_each {
    ($shape:expr) => {
        $crate::text::Shape::Pick(|value| match value.kind() {
            ibex_wire::Kind::Array => &const { $crate::text::Shape::Each(&const { $shape }) },
            _ => &const { $shape },
        })
    };
}

/// The object is a call of the tool that this member names, if that is sure.
macro_rules! call {
    ($name:literal, $shape:expr) => {
        $crate::text::Shape::Pick(|call| match $crate::dialects::request::sole(call, $name) {
            Some(_) => {
                &const {
                    $crate::text::Shape::With(
                        $crate::text::Attribute::Tool($name),
                        &const { $shape },
                    )
                }
            }
            None => &const { $shape },
        })
    };
}

pub(super) use {call, of_kind, one_or_each, said};

/// A whole request. What it does not say more about is the user's, and comes after every message.
pub(super) const fn request(shape: &'static Shape) -> Shape {
    With(Attribute::Speaker(Speaker::User), shape)
}

/// It comes before every message.
pub(super) const fn first(shape: &'static Shape) -> Shape {
    With(Attribute::Turn(Turn::First), shape)
}

/// It is one message of a list.
pub(super) const fn turn(shape: &'static Shape) -> Shape {
    With(Attribute::Turn(Turn::Position), shape)
}

/// No string in it is a text, at any depth.
pub(super) const KEPT: Shape = Pick(kept);

fn kept(value: &Node<'_>) -> &'static Shape {
    match value.kind() {
        Kind::Array => &Each(&KEPT),
        Kind::Object => &EachMember(&KEPT),
        _ => &Structure,
    }
}

/// Ids and enums: one, a list, or an object of them. Members that we don't know are text.
pub(super) const OPTIONS: Shape = Pick(options);

fn options(value: &Node<'_>) -> &'static Shape {
    macro_rules! known {
        ($($key:literal)*) => { &const { object(&[$(($key, OPTIONS)),*]) } };
    }
    match value.kind() {
        Kind::Array => &Each(&OPTIONS),
        Kind::Object => known!(
            "type" "id" "name" "mode" "ttl" "function" "custom" "tools" "allowed_tools"
            "server_label" "voice" "format" "display" "category" "threshold" "tool_id" "caller_id"
            "skills" "skill_id" "version" "previous_message_id" "comparison_response_id"
            "url" "authorization_token" "tool_configuration"
            "functionCallingConfig" "function_calling_config"
            "allowedFunctionNames" "allowed_function_names"
        ),
        _ => &Structure,
    }
}

/// Base64, or an address from which the provider fetches. Anything else in its place is text.
pub(super) const SOURCE: Shape = Pick(|source| {
    let schemes = ["https://", "http://", "gs://", "s3://"];
    let is_url = |url: Cow<'_, str>| {
        let has_scheme = |scheme: &&str| {
            (url.get(..scheme.len())).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
        };
        schemes.iter().any(has_scheme) && !url.contains(char::is_whitespace)
    };
    match source.raw() {
        [b'"', b'd', b'a', b't', b'a', b':', ..] => &URL_OR_MEDIA,
        [b'"', b'h' | b'H' | b'g' | b's', ..] if source.as_str().is_some_and(is_url) => &Structure,
        _ => &MEDIA,
    }
});

pub(super) const END_USER: Shape = Text(TextKind::EndUser);
pub(super) const SIGNED: Shape = Text(TextKind::SignedReasoning);

/// Free JSON, whose keys and numbers are text as well.
pub(super) const fn data(kind: TextKind) -> Shape {
    TextField::new("data", kind).json().shape()
}

/// What a tool gave back: text, or JSON.
pub(super) const RESULT_DATA: Shape = Pick(|result| match result.kind() {
    Kind::Object => &const { data(TextKind::ToolResult) },
    _ => &Text(TextKind::ToolResult),
});

/// Only the prose of a JSON Schema is text. The rest decides what the model may write.
pub(super) const SCHEMA: Shape = Pick(schema);

fn schema(schema: &Node<'_>) -> &'static Shape {
    const BY_NAME: Shape = EachMember(&SCHEMA);
    const KEYWORDS: Fields = &[
        ("type", KEPT),
        ("description", Unknown),
        ("properties", BY_NAME),
        ("required", KEPT),
        ("enum", KEPT),
        ("items", SCHEMA),
        ("additionalProperties", SCHEMA),
        ("anyOf", SCHEMA),
        ("oneOf", SCHEMA),
        ("allOf", SCHEMA),
        ("const", KEPT),
        ("format", Structure),
        ("pattern", Structure),
        ("$ref", Structure),
        ("$defs", BY_NAME),
        ("$schema", Structure),
        ("$id", Structure),
        ("$anchor", Structure),
        ("$dynamicRef", Structure),
        ("$dynamicAnchor", Structure),
        ("definitions", BY_NAME),
        ("patternProperties", BY_NAME),
        ("dependentSchemas", BY_NAME),
        ("dependentRequired", KEPT),
        ("propertyNames", SCHEMA),
        ("prefixItems", SCHEMA),
        ("additionalItems", SCHEMA),
        ("unevaluatedItems", SCHEMA),
        ("unevaluatedProperties", SCHEMA),
        ("contains", SCHEMA),
        ("not", SCHEMA),
        ("if", SCHEMA),
        ("then", SCHEMA),
        ("else", SCHEMA),
        ("discriminator", KEPT),
        ("contentEncoding", Structure),
        ("contentMediaType", Structure),
        // Gemini's own, and its spellings.
        ("propertyOrdering", KEPT),
        ("property_ordering", KEPT),
        ("any_of", SCHEMA),
        ("additional_properties", SCHEMA),
        ("defs", BY_NAME),
        ("ref", Structure),
    ];
    match schema.kind() {
        Kind::Array => &Each(&SCHEMA),
        _ => &const { object(KEYWORDS) },
    }
}

/// A function, a custom tool or an output format, in OpenAI's two APIs.
pub(super) const DEFINITION_FIELDS: Fields = &[
    ("type", Structure),
    ("name", Structure),
    ("parameters", SCHEMA),
    ("schema", SCHEMA),
    ("output_schema", SCHEMA),
    ("format", KEPT),
    ("cache_control", OPTIONS),
];

/// The top-level members that OpenAI's two APIs share.
pub(super) const OPENAI_FIELDS: Fields = &[
    ("model", Structure),
    ("tool_choice", OPTIONS),
    ("user", END_USER),
    ("safety_identifier", END_USER),
    ("metadata", END_USER),
    ("prompt_cache_key", Structure),
    ("prompt_cache_options", OPTIONS),
    ("prompt_cache_retention", Structure),
    ("service_tier", Structure),
    ("stop", OPTIONS),
    (
        "reasoning",
        object(&[
            ("effort", Structure),
            ("summary", Structure),
            ("context", Structure),
        ]),
    ),
];
