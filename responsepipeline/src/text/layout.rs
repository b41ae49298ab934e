//! Where the texts of a body or an event lie, and what else in it matters.

use ibex_wire::{Handle, Span};

use super::{Offsets, Speaker, TextKind, TextKinds};

/// The result of walking a document along its dialect's [`Shape`](super::Shape).
#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) marks: Vec<Mark>,
    /// In an event, the values that are [`Noise`](super::Shape::Noise).
    pub(crate) noise: Vec<Span>,
}

/// Bytes that hold one text, a part of one, or several.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    /// Without the quotes of a string.
    pub(crate) span: Span,
    pub(crate) spelling: Spelling,
    pub(crate) content: Content,
    pub(crate) kind: TextKind,
    pub(crate) flow: Flow,
    /// Whether it reads as one text with its like in the next part.
    pub(crate) joins: bool,
    /// In a request, it is a part's text: one by itself, and also one with its neighbours.
    pub(crate) adjoins: bool,
    /// The kind of the earlier piece that leads to this one through `next`, if one does.
    pub(crate) continues: Option<TextKind>,
    pub(crate) next: Option<u32>,
    pub(crate) channel: ChannelKey,
    /// Where the name of a tool argument is, if it is not in the piece itself.
    pub(crate) key: Span,
    /// Where the name of the tool is, if the piece belongs to a call and the document names it.
    pub(crate) tool: Span,
    pub(crate) speaker: Speaker,
    /// In a request: 0 before the messages, a message's number from 1, and `u32::MAX` for the rest.
    pub(crate) turn: u32,
    /// Another event may sign it, whatever its kind says.
    pub(crate) may_be_signed: bool,
    /// The event leaves out an index of its channel, so clients may differ in where they put it.
    pub(crate) is_guessed: bool,
    /// The offset of the innermost array or group around it, and its position there.
    pub(crate) origin: (u32, u32),
}

/// How a piece's bytes stand in the document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    String {
        escaped: bool,
    },
    /// JSON values, as they are.
    Inline,
    /// The rest of an event's line.
    Line,
}

/// How the texts are found in a piece, once its spelling is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Text,
    /// JSON, perhaps broken: its keys, strings and numbers.
    Arguments,
    /// JSON: its string values.
    Strings,
}

/// How a piece relates to other events of a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Whole,
    /// Its channel's text goes on with it.
    Fragment,
    /// As a fragment, in a field that we don't know, and which may only repeat one value.
    UnknownFragment,
    /// It should repeat its channel's text so far.
    Copy,
    /// As a copy, but it may come in every event, and even in place of fragments.
    RunningCopy,
}

/// Names a text across events. It is made of indices, as some providers change ids on every event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChannelKey {
    /// A choice, candidate or output item.
    pub(crate) group: u32,
    /// A block, part or tool call of the group.
    pub(crate) part: Option<u32>,
    /// A hash of the field's name.
    pub(crate) name: u32,
    /// In a field that we don't know, a hash of its places in the arrays around it.
    pub(crate) item: u32,
}

/// A value with a role besides being text.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub(crate) role: Role,
    pub(crate) node: Handle,
    /// The innermost choice, item or part around it.
    pub(crate) scope: Span,
    pub(crate) group: u32,
    pub(crate) part: Option<u32>,
    /// How many pieces come before it.
    pub(crate) after_pieces: u32,
}

impl Mark {
    /// Whether it is a call's id or its tool's name. Of other signals, the value is never read.
    pub(crate) fn names_call(&self) -> bool {
        match self.role {
            Role::Signal(Signal::Open) => self.part.is_some(),
            role => matches!(role, Role::Signal(Signal::Call)),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Fact(Fact),
    /// It spells out texts of these kinds in its scope, so an edit replaces it with this JSON.
    Spells(TextKinds, &'static &'static str),
    /// The speech that its scope's answer transcribes.
    Audio,
    /// It signs the texts in its scope.
    Signature,
    /// It signs the texts that come before it in its scope, and in a stream those of earlier events.
    Seal,
    /// It points into the answer.
    Offsets(&'static Offsets),
    Signal(Signal),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fact {
    Id,
    Model,
    FinishReason,
    ToolName,
    Usage,
    /// The provider's echo of the system instructions.
    Instructions,
}

/// What an event says about the channels of a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signal {
    /// The group or part begins, so its index is meant: its text does not go on with another's.
    Open,
    /// As `Open`, for a call of the tool that the marked string names.
    Call,
    /// The part begins with a signature for the text that is to come.
    Signed,
    /// The part is complete. The next part may go on with its answer.
    EndPart,
    /// A part that is no answer comes next, so complete ones don't go on.
    Separate,
    /// The group's next answer or arguments don't go on with those before.
    Restart,
    /// The group is complete, unless this event has text for it: some servers say so in every one.
    Finish,
    /// The group is complete.
    End,
    /// The group is complete if the stream ends here.
    MayEnd,
    /// Every group is complete if the stream ends here, unless this event has text.
    MayEndAll,
    EndAll,
    KeepAlive,
}

/// An event with more pieces, marks or noise than this is too large: each takes memory of its own.
const MOST_IN_AN_EVENT: usize = 32 << 10;

impl Layout {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.pieces.clear();
        self.marks.clear();
        self.noise.clear();
    }

    /// The walk of an event stops when this holds, so the layout is then incomplete.
    #[inline]
    pub(crate) fn is_overfull(&self) -> bool {
        self.pieces.len() + self.marks.len() + self.noise.len() >= MOST_IN_AN_EVENT
    }

    /// The memory that it has allocated.
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        self.pieces.capacity() * size_of::<Piece>()
            + self.marks.capacity() * size_of::<Mark>()
            + self.noise.capacity() * size_of::<Span>()
    }

    pub(crate) fn facts(&self, fact: Fact) -> impl Iterator<Item = Handle> {
        let is_wanted = move |mark: &&Mark| matches!(mark.role, Role::Fact(found) if found == fact);
        self.marks.iter().filter(is_wanted).map(|mark| mark.node)
    }

    pub(crate) fn signals(&self) -> impl Iterator<Item = (Signal, &Mark)> {
        self.marks.iter().filter_map(|mark| match mark.role {
            Role::Signal(signal) => Some((signal, mark)),
            _ => None,
        })
    }
}

impl Piece {
    /// A text that stands alone.
    pub(crate) fn whole(span: Span, spelling: Spelling, kind: TextKind) -> Self {
        Self {
            span,
            spelling,
            content: Content::Text,
            kind,
            flow: Flow::Whole,
            joins: false,
            adjoins: false,
            continues: None,
            next: None,
            channel: ChannelKey::default(),
            tool: Span::default(),
            speaker: Speaker::Assistant,
            turn: u32::MAX,
            may_be_signed: false,
            is_guessed: false,
            key: Span::default(),
            origin: (0, 0),
        }
    }

    /// Whether the two are texts of parts in one list, which both [adjoin](Self::adjoins).
    pub(crate) fn is_beside(&self, other: &Self) -> bool {
        let place = |piece: &Self| (piece.origin.0, piece.turn, piece.speaker, piece.kind);
        self.adjoins && other.adjoins && place(self) == place(other)
    }

    #[inline]
    pub(crate) fn is_escaped(&self) -> bool {
        self.spelling == Spelling::String { escaped: true }
    }

    pub(crate) fn is_inline(&self) -> bool {
        self.spelling == Spelling::Inline
    }

    pub(crate) fn is_copy(&self) -> bool {
        matches!(self.flow, Flow::Copy | Flow::RunningCopy)
    }

    pub(crate) fn is_fragment(&self) -> bool {
        matches!(self.flow, Flow::Fragment | Flow::UnknownFragment)
    }
}
