//! The language in which a dialect describes its documents.
//!
//! A shape only ever takes strings out of the texts, or says more about them. Whatever it does not
//! mention, and any value of another type than it expects, is text.

use ibex_wire::Node;

use super::{Role, Speaker, TextKind};
use crate::fingerprint::Fingerprint;

pub(crate) type Fields = &'static [(&'static str, Shape)];

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// A string that is an id, an enum, a signature or base64.
    Structure,
    /// Structure that differs from event to event, and that no shape reads: padding, a counter or an id.
    Noise,
    /// Nothing is known: every string in it is a text. In a delta, each is a channel.
    Unknown,
    /// Every string in it is a text of this kind, complete in itself.
    Text(TextKind),
    /// As `Unknown`, for the text of a request's part, which the model may read as one with the next.
    PartText,
    /// Text that a stream may send in fragments, or repeat.
    Field(TextField),
    /// An object with its own fields, and those that it shares with others.
    Object(Fields, Fields),
    Each(&'static Shape),
    /// An object whose members all have this shape, whatever their keys.
    EachMember(&'static Shape),
    Pick(fn(&Node<'_>) -> &'static Shape),
    With(Attribute, &'static Shape),
    /// The value has this role, unless it is `null` or empty.
    Mark(Role, &'static Shape),
}

pub(crate) const fn object(fields: Fields) -> Shape {
    Shape::Object(fields, &[])
}

#[derive(Clone, Copy)]
pub(crate) struct TextField {
    pub(crate) name: u32,
    pub(crate) kind: TextKind,
    pub(crate) joins: bool,
    pub(crate) is_json: bool,
}

impl TextField {
    /// What citations point into.
    pub(crate) const ANSWER: Self = Self::new("answer", TextKind::Answer).joined();

    /// Fields with one name, in one group and part, are one channel.
    pub(crate) const fn new(name: &str, kind: TextKind) -> Self {
        Self {
            name: Fingerprint::EMPTY.then(name.as_bytes()).short(),
            kind,
            joins: false,
            is_json: false,
        }
    }

    /// It reads as one text with its like in adjacent parts.
    pub(crate) const fn joined(mut self) -> Self {
        self.joins = true;
        self
    }

    /// It is JSON, in a string or inline.
    pub(crate) const fn json(mut self) -> Self {
        self.is_json = true;
        self
    }

    pub(crate) const fn shape(self) -> Shape {
        Shape::Field(self)
    }
}

/// Holds for a value and everything in it.
#[derive(Clone, Copy)]
pub(crate) enum Attribute {
    /// The kind of strings that no shape mentions.
    Kind(TextKind),
    /// It is a choice, candidate or output item, and a scope.
    Group(Number),
    Part(Number),
    /// An edit in it settles the marks in it, and no others.
    Scope,
    /// This member names the tool argument, and so the part.
    KeyPath(&'static str),
    /// It is a call of the tool that this member names.
    Tool(&'static str),
    Speaker(Speaker),
    Turn(Turn),
    /// In a stream, a signature for its text may come in a later event.
    MayBeSigned,
    /// Clients may or may not join its fields with the known fields of the same name.
    Lookalike,
    /// Texts are complete, as in a body.
    Whole,
    /// Text fields and unknown strings are fragments. This member numbers an array's elements.
    Delta(&'static str),
    /// Text fields are first fragments, and unknown strings are complete.
    Opening,
    /// Text fields are copies, and unknown strings are complete.
    Repeat,
    /// As `Repeat`, with running copies.
    Running,
}

/// Where a part of a request stands in its conversation.
#[derive(Clone, Copy)]
pub(crate) enum Turn {
    /// Before every message.
    First,
    /// It is the message at its position in the array.
    Position,
}

/// Where a group's or part's number comes from.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    /// Its position in the array.
    Position,
    /// In an event, the first of these members that is there; else its position.
    Member(&'static [&'static str]),
    /// As `Member`, in a dialect whose events leave a zero out.
    MemberOrZero(&'static [&'static str]),
    Fixed(u32),
}

/// The members of a citation that point into the answer.
pub(crate) struct Offsets {
    pub(crate) unit: Unit,
    pub(crate) start: &'static str,
    pub(crate) end: &'static str,
    /// A position with no extent.
    pub(crate) point: Option<&'static str>,
    /// In a body, the part that they count in. Without it they count in the whole answer.
    pub(crate) part: Option<&'static str>,
    /// A copy of the text between them.
    pub(crate) quote: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Bytes,
    Chars,
}
