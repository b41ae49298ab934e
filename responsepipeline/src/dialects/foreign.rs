//! Responses that are not in the dialect that was expected, or that come in an envelope.
//!
//! Clients put up with both, so we read such a response by what it is.

use ibex_wire::{Kind, Node};

use super::{Spec, anthropic, common::DELTA, gemini, openai_chat, openai_responses};
use crate::text::Shape;

/// How many objects may lie around a response.
const MOST_ENVELOPES: usize = 3;

static BODY_ENVELOPE: Shape = Shape::EachMember(&Shape::Pick(|member| {
    let inner = recognised(member).map(|spec| &spec.own_body);
    let envelope = || wraps(member, MOST_ENVELOPES).then_some(&BODY_ENVELOPE);
    inner.or_else(envelope).unwrap_or(&Shape::Unknown)
}));

static EVENT_ENVELOPE: Shape = Shape::EachMember(&Shape::Pick(|member| {
    let inner = recognised(member).map(|spec| &spec.event);
    let envelope = || wraps(member, MOST_ENVELOPES).then_some(&EVENT_ENVELOPE);
    inner.or_else(envelope).unwrap_or(&Shape::Unknown)
}));

#[inline]
pub(super) fn body(expected: &'static Spec, root: &Node<'_>) -> &'static Shape {
    if (expected.recognises)(root) {
        return &expected.own_body;
    }
    match recognised(root) {
        Some(other) => &other.own_body,
        None if wraps(root, MOST_ENVELOPES) => &BODY_ENVELOPE,
        None => &expected.own_body,
    }
}

impl Spec {
    /// An event of this dialect, out of its envelopes if it has any.
    pub(crate) fn unwrapped<'a>(&self, root: Node<'a>) -> Node<'a> {
        self.find(root, MOST_ENVELOPES).unwrap_or(root)
    }

    fn find<'a>(&self, node: Node<'a>, depth: usize) -> Option<Node<'a>> {
        match node.kind() {
            Kind::Object if (self.recognises)(&node) => Some(node),
            Kind::Object => node
                .children()
                .find_map(|member| self.find(member.value, depth.checked_sub(1)?)),
            _ => None,
        }
    }

    /// The shape of an event that was expected in this dialect. If it is in none that we know, any
    /// string in it may be a fragment.
    #[inline]
    pub(crate) fn shape_of_event(&'static self, root: &Node<'_>) -> Shape {
        if (self.recognises)(root) {
            return self.event;
        }
        match recognised(root) {
            Some(other) => other.event,
            None if wraps(root, MOST_ENVELOPES) => EVENT_ENVELOPE,
            None => Shape::With(DELTA, &self.event),
        }
    }
}

fn recognised(root: &Node<'_>) -> Option<&'static Spec> {
    let all = [
        &openai_chat::SPEC,
        &gemini::SPEC,
        &openai_responses::SPEC,
        &anthropic::SPEC,
    ];
    let mut all = all.into_iter().filter(|_| root.kind() == Kind::Object);
    all.find(|spec| (spec.recognises)(root))
}

fn wraps(node: &Node<'_>, depth: usize) -> bool {
    let holds = |value: &Node<'_>| recognised(value).is_some() || wraps(value, depth - 1);
    depth > 0 && node.kind() == Kind::Object && node.children().any(|member| holds(&member.value))
}

/// The first `type` of an object, which is quicker to find than the last. Any of them will do for
/// telling a dialect.
#[inline]
pub(super) fn first_tag<'a>(object: &Node<'a>) -> std::borrow::Cow<'a, str> {
    let tag = object.members("type").next();
    tag.and_then(|tag| tag.as_str()).unwrap_or_default()
}

#[inline]
pub(super) fn has_list(object: &Node<'_>, key: &str) -> bool {
    object.members(key).any(|value| value.kind() == Kind::Array)
}
