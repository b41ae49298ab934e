//! Most events are the one before with other text in it. Comparing is far quicker than parsing.
//!
//! That is sound as long as no [`Pick`](crate::text::Shape::Pick) reads a noise value, or more of a
//! fragment than whether it is empty.

use ibex_wire::{Span, scalar_end};

use crate::text::{Fact, Flow, Layout, Mark, Piece, Role, Spelling};

/// An event, and the values in it that may differ in the next: its fragments and its noise.
#[derive(Default)]
pub(super) struct Template {
    bytes: Vec<u8>,
    /// In order. There are none until there is a template.
    holes: Vec<Span>,
    /// Its pieces are in order, and nobody reads the nodes of its marks.
    layout: Layout,
}

fn is_hole(piece: &Piece) -> bool {
    piece.flow == Flow::Fragment && !piece.span.is_empty()
}

/// Whether two ends of an event are the same closing brackets, but for the spaces before the last.
/// Anthropic pads each event so.
#[inline]
fn differ_in_padding(one: &[u8], other: &[u8]) -> bool {
    fn unpadded(end: &[u8]) -> Option<&[u8]> {
        let inside = end.strip_suffix(b"}\n\n")?;
        let padding = inside
            .iter()
            .rev()
            .take_while(|byte| **byte == b' ')
            .count();
        inside
            .get(..inside.len() - padding)
            .filter(|it| it.iter().all(|byte| matches!(byte, b'}' | b']')))
    }
    unpadded(one).is_some_and(|one| Some(one) == unpadded(other))
}

impl Template {
    const LARGEST: usize = 2048;

    /// Makes this parsed event the template, if it can be one.
    pub(super) fn learn(&mut self, bytes: &[u8], layout: &Layout) {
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
        self.layout.pieces.clone_from(&layout.pieces);
        // The same usage again says nothing new.
        self.layout.marks.clear();
        self.layout
            .marks
            .extend(layout.signals().map(|(_, mark)| *mark));
    }

    /// Fills an empty layout, if the event differs from the template only in the holes.
    #[inline]
    pub(super) fn read(&self, bytes: &[u8], layout: &mut Layout) -> Option<()> {
        self.holes.first()?;
        let (mut pieces, mut known, mut pos) = (self.layout.pieces.iter().peekable(), 0, 0);
        let moved = |piece: &Piece, known: usize, pos: usize| {
            let start = piece.span.start() - known + pos;
            Piece {
                span: Span::new(start, start + piece.span.len()),
                ..*piece
            }
        };
        for hole in &self.holes {
            let same = self.bytes.get(known..hole.start())?;
            let start = bytes
                .get(pos..)?
                .starts_with(same)
                .then_some(pos + same.len())?;
            while let Some(piece) = pieces.next_if(|piece| piece.span.start() <= hole.start()) {
                layout.pieces.push(moved(piece, known, pos));
            }
            let escaped;
            (pos, escaped) = scalar_end(bytes, start)?;
            known = hole.end();
            let is_string = bytes.get(start) == Some(&b'"');
            if is_string != (self.bytes.get(hole.start()) == Some(&b'"')) {
                return None;
            }
            if let Some(fragment) = pieces.next_if(|piece| hole.contains(piece.span)) {
                let span = Some(Span::new(start, pos).inside()).filter(|span| !span.is_empty())?;
                layout.pieces.push(Piece {
                    span,
                    spelling: Spelling::String { escaped },
                    ..*fragment
                });
            }
        }
        let (rest, known_rest) = (bytes.get(pos..)?, self.bytes.get(known..)?);
        (rest == known_rest || differ_in_padding(rest, known_rest)).then(|| {
            pieces.for_each(|piece| layout.pieces.push(moved(piece, known, pos)));
            layout.marks.extend_from_slice(&self.layout.marks);
        })
    }
}
