//! Most events are the one before with other text in it. Comparing is far quicker than parsing.
//!
//! That is sound as long as no [`Pick`](crate::text::Shape::Pick) reads a noise value, or more of a
//! fragment than whether it is empty.

use ibex_wire::{Frame, Span, scalar_end};

use crate::text::{Fact, Flow, Layout, Mark, Piece, Role, Spelling};

/// An event, and the values in it that may differ in the next: its fragments and its noise.
#[derive(Default)]
pub(super) struct Template {
    bytes: Vec<u8>,
    /// In order. There are none until there is a template.
    holes: Vec<Span>,
    /// Its pieces are in order, and nobody reads the nodes of its marks.
    layout: Layout,
    /// Where the spaces may be that [pad](padding) it.
    padding: Option<usize>,
    /// Its frame, if its own last byte ends that.
    own_frame: Option<Frame>,
}

const PADDED_END: &[u8] = b"}\n\n";

fn is_hole(piece: &Piece) -> bool {
    piece.flow == Flow::Fragment && !piece.span.is_empty()
}

/// Where spaces begin, or could, in an event that ends in closing brackets from this offset on. Anthropic
/// pads each event so, before the last.
fn padding(bytes: &[u8], from: usize) -> Option<usize> {
    let inside = bytes.get(from..)?.strip_suffix(PADDED_END)?;
    let is_bracket = |byte: &&u8| matches!(byte, b'}' | b']');
    let brackets = inside.iter().take_while(is_bracket).count();
    let is_padded = inside.iter().skip(brackets).all(|byte| *byte == b' ');
    is_padded.then_some(from + brackets)
}

impl Template {
    const LARGEST: usize = 2048;

    /// Makes this parsed event the template, if it can be one.
    pub(super) fn learn(&mut self, bytes: &[u8], frame: Frame, layout: &Layout) {
        let needs_index = |mark: &Mark| match mark.role {
            Role::Signal(_) => mark.names_call(),
            role => !matches!(role, Role::Fact(Fact::Usage)),
        };
        let is_plain =
            |piece: &Piece| piece.key.is_empty() && piece.tool.is_empty() && !piece.is_copy();
        if bytes.len() > Self::LARGEST
            || !layout.pieces.iter().any(is_hole)
            || !layout.pieces.iter().all(is_plain)
            || !layout.pieces.is_sorted_by_key(|piece| piece.span)
            || layout.marks.iter().any(needs_index)
        {
            return;
        }
        self.bytes.clear();
        self.bytes.extend_from_slice(bytes);
        self.holes.clone_from(&layout.noise);
        let fragments = layout.pieces.iter().filter(|piece| is_hole(piece));
        self.holes
            .extend(fragments.map(|piece| Span::new(piece.span.start() - 1, piece.span.end() + 1)));
        self.holes.sort_unstable();
        self.padding = self
            .holes
            .last()
            .and_then(|last| padding(bytes, last.end()));
        self.own_frame =
            Some(frame).filter(|it| matches!(it, Frame::Lines { .. }) && bytes.ends_with(b"\n"));
        self.layout.pieces.clone_from(&layout.pieces);
        // The same usage again says nothing new.
        self.layout.marks.clear();
        self.layout
            .marks
            .extend(layout.signals().map(|(_, mark)| *mark));
    }

    /// The frame of any event that is like it, wherever the framer is between two frames.
    #[inline]
    pub(super) fn own_frame(&self) -> Option<Frame> {
        self.own_frame
    }

    /// Fills an empty layout, if the bytes begin with an event that differs from the template only in
    /// the holes. Gives its length.
    #[inline(always)]
    pub(super) fn read(&self, bytes: &[u8], layout: &mut Layout) -> Option<usize> {
        self.holes.first()?;
        let (mut pieces, mut known, mut pos) = (self.layout.pieces.as_slice(), 0, 0);
        let moved = |span: Span, known: usize, pos: usize| {
            let start = span.start() - known + pos;
            Span::new(start, start + span.len())
        };
        for hole in &self.holes {
            let (same, first) = (
                self.bytes.get(known..hole.start())?,
                self.bytes.get(hole.start()),
            );
            let start = after(bytes, pos, same)?;
            if (bytes.get(start) == Some(&b'"')) != (first == Some(&b'"')) {
                return None;
            }
            let (end, escaped) = scalar_end(bytes, start)?;
            while let [piece, later @ ..] = pieces
                && piece.span.start() < hole.end()
            {
                let (span, spelling) = match hole.contains(piece.span) {
                    true => (Span::new(start, end).inside(), Spelling::String { escaped }),
                    false => (moved(piece.span, known, pos), piece.spelling),
                };
                if span.is_empty() != piece.span.is_empty() {
                    return None;
                }
                layout.pieces.extend_from_slice(std::slice::from_ref(piece));
                let piece = layout.pieces.last_mut()?;
                (piece.span, piece.spelling) = (span, spelling);
                pieces = later;
            }
            (known, pos) = (hole.end(), end);
        }
        let same = self
            .bytes
            .get(known..self.padding.unwrap_or(self.bytes.len()))?;
        let mut end = after(bytes, pos, same)?;
        if self.padding.is_some() {
            let spaces = bytes.get(end..)?.iter().take_while(|byte| **byte == b' ');
            end = after(bytes, end + spaces.count(), PADDED_END)?;
        }
        for piece in pieces {
            let span = moved(piece.span, known, pos);
            layout.pieces.push(Piece { span, ..*piece });
        }
        if !self.layout.marks.is_empty() {
            layout.marks.extend_from_slice(&self.layout.marks);
        }
        Some(end)
    }
}

/// The offset after `same`, if that is what stands at `pos`.
#[inline(always)]
fn after(bytes: &[u8], pos: usize, same: &[u8]) -> Option<usize> {
    let end = pos + same.len();
    (bytes.get(pos..end)? == same).then_some(end)
}
