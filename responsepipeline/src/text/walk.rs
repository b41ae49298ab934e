//! Walks a document along a shape. It knows no dialect.

use ibex_wire::{Child, Kind, Node, Span};

use super::{
    Attribute, ChannelKey, Content, Fact, Fields, Flow, Layout, Mark, Number, Piece, Role, Shape,
    Signal, Speaker, Spelling, TextField, TextKind, Turn,
};
use crate::fingerprint::Fingerprint;

/// How many pieces back a duplicate of a delta's key is looked for.
const DUPLICATES_WITHIN: usize = 16;

/// Beyond so many pieces, memory matters more than the time that a run takes to read.
const MANY_PIECES: usize = 1024;

/// What a walk is for. It leaves out the marks that nobody will read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Texts,
    Facts,
    Event,
}

impl Purpose {
    #[inline(always)]
    fn needs(self, role: &Role) -> bool {
        match role {
            Role::Fact(Fact::Instructions) => true,
            Role::Fact(Fact::Usage) => self != Self::Texts,
            Role::Fact(_) => self == Self::Facts,
            Role::Signal(_) => self == Self::Event,
            _ => self != Self::Facts,
        }
    }
}

impl Layout {
    /// Adds what is in a body, or in the JSON of an event.
    pub(crate) fn add(&mut self, root: Node<'_>, shape: &Shape, purpose: Purpose) {
        let place = Place {
            kind: TextKind::Other,
            flow: Flow::Whole,
            in_delta: false,
            group: 0,
            part: None,
            path: Fingerprint::EMPTY,
            scope: root.span(),
            key: Span::default(),
            tool: Span::default(),
            speaker: Speaker::Assistant,
            turn: u32::MAX,
            may_be_signed: false,
            item: 0,
            is_guessed: false,
            is_lookalike: false,
            array: 0,
            position: 0,
        };
        let mut walker = Walker {
            layout: self,
            purpose,
            last_joining: None,
            index_member: "",
        };
        walker.value(&root, shape, &place);
    }
}

/// What is known about a value from the values around it.
#[derive(Clone, Copy)]
struct Place {
    kind: TextKind,
    /// The flow of known channels.
    flow: Flow,
    in_delta: bool,
    group: u32,
    part: Option<u32>,
    /// The way down from the delta, which names the channel of an unknown string.
    path: Fingerprint,
    scope: Span,
    key: Span,
    tool: Span,
    speaker: Speaker,
    turn: u32,
    may_be_signed: bool,
    /// See [`ChannelKey::item`].
    item: u32,
    is_guessed: bool,
    is_lookalike: bool,
    /// The offset of the innermost array, and the position in it.
    array: u32,
    position: u32,
}

struct Walker<'a> {
    layout: &'a mut Layout,
    purpose: Purpose,
    /// The last piece that the next part may continue.
    last_joining: Option<usize>,
    /// See [`Attribute::Delta`].
    index_member: &'static str,
}

impl Walker<'_> {
    /// Most values hold no text, and cost no call.
    #[inline(always)]
    fn child(&mut self, node: &Node<'_>, mut shape: &Shape, place: &Place) {
        if self.purpose == Purpose::Event && self.layout.is_overfull() {
            return;
        }
        while let Shape::Mark(role, inner) = shape {
            if self.purpose.needs(role) && !node.is_empty() {
                self.mark(*role, node, place);
            }
            shape = inner;
        }
        match (node.kind(), shape) {
            (Kind::Null | Kind::Bool, _)
            | (Kind::String, Shape::Structure)
            | (Kind::Number, Shape::Unknown | Shape::Structure) => {}
            (Kind::String | Kind::Number, Shape::Noise) => {
                self.layout
                    .noise
                    .extend((self.purpose == Purpose::Event).then_some(node.span()));
            }
            (Kind::Object, Shape::Object(own, shared)) => self.members(node, own, shared, place),
            _ => self.value(node, shape, place),
        }
    }

    #[inline(always)]
    fn mark(&mut self, role: Role, node: &Node<'_>, place: &Place) {
        self.layout.marks.push(Mark {
            role,
            node: node.handle(),
            scope: place.scope,
            group: place.group,
            part: place.part,
            after_pieces: self.layout.pieces.len() as u32,
        });
    }

    fn value(&mut self, node: &Node<'_>, shape: &Shape, place: &Place) {
        match (shape, node.kind()) {
            (Shape::Object(..), Kind::Object)
            | (Shape::Mark(..), _)
            | (Shape::Structure | Shape::Noise, Kind::String) => self.child(node, shape, place),
            (_, Kind::Array) if node.is_empty() => {}
            (Shape::Text(kind), _) => self.whole(node, *kind, place),
            (Shape::PartText, Kind::String) if !node.is_empty() => {
                let mut piece = string_piece(node, place.kind);
                piece.adjoins = true;
                self.push(place, piece);
            }
            (Shape::Field(field), _) => self.field(node, field, place),
            (Shape::Each(shape), Kind::Array) => self.elements(node, shape, place),
            (Shape::EachMember(shape), Kind::Object) => {
                node.children()
                    .for_each(|member| self.child(&member.value, shape, place));
            }
            (Shape::Pick(pick), _) => self.value(node, pick(node), place),
            (Shape::With(attribute, shape), _) => {
                let place = self.enter(attribute, node, *place);
                self.value(node, shape, &place);
            }
            _ if !place.in_delta => self.whole(node, place.kind, place),
            (_, Kind::Object) => self.members(node, &[], &[], place),
            (_, Kind::Array) => self.elements(node, &Shape::Unknown, place),
            (_, Kind::String) if !node.is_empty() => self.push(
                place,
                Piece {
                    flow: Flow::UnknownFragment,
                    channel: place.channel(place.path.short(), place.item),
                    ..string_piece(node, place.kind)
                },
            ),
            _ => {}
        }
    }

    fn members(&mut self, object: &Node<'_>, own: Fields, shared: Fields, place: &Place) {
        let mut in_run = false;
        for Child { key, value, .. } in object.children() {
            if matches!(value.kind(), Kind::Null | Kind::Bool) {
                continue;
            }
            let shape = key.find(own).or_else(|| key.find(shared));
            if shape.is_none() && !place.in_delta && self.layout.pieces.len() > MANY_PIECES {
                self.extend_run(&value, place, std::mem::replace(&mut in_run, true));
                continue;
            }
            in_run = false;
            let shape = shape.unwrap_or(&Shape::Unknown);
            match place.in_delta && !matches!(shape, Shape::Field(_)) {
                true => self.child(&value, shape, &place.below(&key.bytes())),
                false => self.child(&value, shape, place),
            }
        }
    }

    /// Makes one piece of unknown members in a row, so that millions of them take no memory.
    fn extend_run(&mut self, value: &Node<'_>, place: &Place, has_begun: bool) {
        match self.layout.pieces.last_mut().filter(|_| has_begun) {
            Some(run) => run.span = Span::new(run.span.start(), value.span().end()),
            None => self.push(place, inline_piece(value, Content::Strings, place.kind)),
        }
    }

    fn elements(&mut self, array: &Node<'_>, shape: &Shape, place: &Place) {
        for (position, Child { value, .. }) in (0..).zip(array.children()) {
            let mut place = Place {
                array: array.span().start() as u32,
                position,
                ..*place
            };
            if place.in_delta {
                let index = number_in(&value, &[self.index_member]).unwrap_or(position);
                place.item = place.item.wrapping_mul(0x9E37_79B1).wrapping_add(index);
            }
            self.child(&value, shape, &place);
        }
    }

    /// A container is one piece however much it holds, so that it costs nothing until it is read.
    fn whole(&mut self, node: &Node<'_>, kind: TextKind, place: &Place) {
        let piece = match node.kind() {
            _ if node.is_empty() => return,
            Kind::String => string_piece(node, kind),
            Kind::Object | Kind::Array => inline_piece(node, Content::Strings, kind),
            _ => return,
        };
        self.push(place, piece);
    }

    fn field(&mut self, node: &Node<'_>, field: &TextField, place: &Place) {
        let piece = match (node.kind(), field.is_json) {
            (Kind::String, is_json) => Piece {
                content: if is_json {
                    Content::Arguments
                } else {
                    Content::Text
                },
                flow: place.flow,
                joins: field.joins,
                adjoins: field.kind == TextKind::Answer,
                continues: (field.joins && place.flow != Flow::Fragment)
                    .then(|| self.join(field, place))
                    .flatten(),
                channel: place.channel(field.name, place.is_lookalike.into()),
                key: place.key,
                ..string_piece(node, field.kind)
            },
            (_, true) => Piece {
                key: place.key,
                ..inline_piece(node, Content::Arguments, field.kind)
            },
            (_, false) => {
                let path = place.path.step(&field.name.to_le_bytes());
                let kind = field.kind;
                return self.value(
                    node,
                    &Shape::Unknown,
                    &Place {
                        kind,
                        path,
                        ..*place
                    },
                );
            }
        };
        self.push(place, piece);
    }

    /// Of duplicate keys, clients add the last to their text. The others stand alone.
    #[inline]
    fn push(&mut self, place: &Place, mut piece: Piece) {
        (piece.origin, piece.turn) = ((place.array, place.position), place.turn);
        piece.may_be_signed = place.may_be_signed;
        (piece.tool, piece.speaker, piece.is_guessed) =
            (place.tool, place.speaker, place.is_guessed);
        if piece.is_fragment() {
            let recent = self.layout.pieces.iter_mut().rev().take(DUPLICATES_WITHIN);
            let mut recent = recent.filter(|other| other.is_fragment());
            if let Some(earlier) =
                recent.find(|other| (other.origin, other.channel) == (piece.origin, piece.channel))
            {
                earlier.flow = Flow::Whole;
            }
        }
        self.layout.pieces.push(piece);
    }

    /// Links the piece that comes next to its like in the part before, if there is one.
    fn join(&mut self, field: &TextField, place: &Place) -> Option<TextKind> {
        let index = self.layout.pieces.len();
        let last = self
            .layout
            .pieces
            .get_mut(self.last_joining.replace(index)?)?;
        let is_alike = (last.origin.0, last.origin.1 + 1) == (place.array, place.position)
            && last.channel.name == field.name
            && last.flow == place.flow;
        if is_alike {
            last.next = Some(index as u32);
        }
        is_alike.then_some(last.kind)
    }

    #[inline(always)]
    fn enter(&mut self, attribute: &Attribute, node: &Node<'_>, mut place: Place) -> Place {
        let in_event = self.purpose == Purpose::Event;
        let number = |number: &Number, place: &mut Place| match *number {
            Number::Member(keys) if in_event => {
                let given = number_in(node, keys);
                place.is_guessed |= given.is_none();
                given.unwrap_or(place.position)
            }
            Number::MemberOrZero(keys) if in_event => number_in(node, keys).unwrap_or(0),
            Number::Fixed(number) => number,
            _ => place.position,
        };
        match attribute {
            Attribute::Kind(kind) => place.kind = *kind,
            Attribute::Group(group) => {
                (place.group, place.part, place.scope) =
                    (number(group, &mut place), None, node.span());
                // What a choice holds never joins with the next choice.
                (place.array, place.position) = (node.span().start() as u32, 0);
            }
            Attribute::Part(part) => place.part = Some(number(part, &mut place)),
            Attribute::Scope => place.scope = node.span(),
            Attribute::KeyPath(member) => {
                let path = node.get(member).filter(|path| path.kind() == Kind::String);
                let spelled = path.map(|path| path.raw()).unwrap_or_default();
                place.part = Some(Fingerprint::EMPTY.then(spelled).short());
                place.key = path.map(|path| path.span().inside()).unwrap_or_default();
            }
            Attribute::Tool(member) => {
                let name = node.get(member);
                if let Some(name) =
                    name.filter(|name| name.kind() == Kind::String && !name.is_empty())
                {
                    place.tool = name.span().inside();
                    if in_event {
                        self.mark(Role::Signal(Signal::Call), &name, &place);
                    }
                }
            }
            Attribute::Speaker(speaker) => place.speaker = *speaker,
            Attribute::Turn(Turn::First) => place.turn = 0,
            Attribute::Turn(Turn::Position) => place.turn = place.position + 1,
            Attribute::MayBeSigned => place.may_be_signed = in_event,
            Attribute::Lookalike => (place.is_lookalike, place.is_guessed) = (true, true),
            Attribute::Running => (place.flow, place.in_delta) = (Flow::RunningCopy, false),
            Attribute::Whole => (place.flow, place.in_delta) = (Flow::Whole, false),
            Attribute::Delta(index) => {
                (place.flow, place.in_delta) = (Flow::Fragment, true);
                self.index_member = index;
            }
            Attribute::Opening => (place.flow, place.in_delta) = (Flow::Fragment, false),
            Attribute::Repeat => (place.flow, place.in_delta) = (Flow::Copy, false),
        }
        place
    }
}

impl Place {
    fn channel(&self, name: u32, item: u32) -> ChannelKey {
        let (group, part) = (self.group, self.part);
        ChannelKey {
            group,
            part,
            name,
            item,
        }
    }

    fn below(&self, step: &[u8]) -> Self {
        let path = self.path.step(step);
        Self { path, ..*self }
    }
}

#[inline]
fn number_in(object: &Node<'_>, keys: &[&str]) -> Option<u32> {
    let find = |key: &&str| object.members(key).next()?.as_u64();
    let number = keys.iter().find_map(find)?;
    u32::try_from(number).ok()
}

fn string_piece(string: &Node<'_>, kind: TextKind) -> Piece {
    let escaped = string.is_escaped();
    Piece::whole(string.span().inside(), Spelling::String { escaped }, kind)
}

fn inline_piece(node: &Node<'_>, content: Content, kind: TextKind) -> Piece {
    Piece {
        content,
        ..Piece::whole(node.span(), Spelling::Inline, kind)
    }
}
