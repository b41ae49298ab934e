//! Turns edits of texts into changes of bytes, for bodies and events alike.

mod citations;
mod compose;
mod edit;
mod track;

use std::{borrow::Cow, cell::LazyCell};

use ibex_wire::{Handle, Index, Node, Patch, Span, string};

pub(crate) use compose::Composer;
pub(crate) use edit::{Edit, PieceEdit, floor_boundary};
pub(crate) use track::{Track, Tracks};

use crate::{
    TextKind, TextKinds,
    text::{Flow, Layout, Mark, Piece, Role, Spelling, json::KeyPath},
};

/// A body or an event, with all that is known about it.
#[derive(Clone, Copy)]
pub(crate) struct Parsed<'a> {
    pub(crate) bytes: &'a [u8],
    /// The same bytes, but with an event's line prefixes blanked where they interrupt its JSON.
    pub(crate) json: &'a [u8],
    pub(crate) index: &'a Index,
    pub(crate) layout: &'a Layout,
}

/// The places that were edited, in order, with their kinds.
struct Edited(Vec<(Span, TextKind)>);

impl Edited {
    fn new<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Self {
        let mut places: Vec<_> = pieces.map(|piece| (piece.span, piece.kind)).collect();
        places.sort_by_key(|(span, _)| *span);
        Self(places)
    }

    fn any_in(&self, scope: Span, kinds: TextKinds) -> bool {
        let first = self
            .0
            .partition_point(|(span, _)| span.start() < scope.start());
        let places = self.0.iter().skip(first);
        places
            .take_while(|(span, _)| scope.contains(*span))
            .any(|(_, kind)| kinds.contains(*kind))
    }
}

impl<'a> Parsed<'a> {
    #[inline]
    pub(crate) fn node(&self, handle: Handle) -> Node<'a> {
        debug_assert!(
            !self.index.is_empty(),
            "a template's event has no nodes to read"
        );
        self.index.node(self.json, handle)
    }

    #[inline]
    pub(crate) fn spelled(&self, piece: &Piece) -> &'a [u8] {
        piece.span.of(if piece.spelling == Spelling::Line {
            self.bytes
        } else {
            self.json
        })
    }

    /// What a piece's bytes spell. For JSON content, that is the JSON.
    #[inline]
    pub(crate) fn read(&self, piece: &Piece) -> Cow<'a, str> {
        string::read(self.spelled(piece), piece.is_escaped())
    }

    /// The length of what a piece spells.
    pub(crate) fn text_len(&self, piece: &Piece) -> usize {
        match piece.spelling {
            Spelling::String { escaped: true } => self.read(piece).len(),
            _ => piece.span.len(),
        }
    }

    /// The keys of the tool argument that a piece belongs to.
    #[inline]
    pub(crate) fn key_path(&self, piece: &Piece) -> KeyPath<'a> {
        if piece.key.is_empty() {
            return KeyPath::default();
        }
        KeyPath::of_json_path(string::utf8(piece.key.of(self.json)))
    }

    /// The name of the tool whose call a piece belongs to, as it is spelled, or nothing.
    #[inline]
    pub(crate) fn tool(&self, piece: &Piece) -> &'a str {
        if piece.tool.is_empty() {
            ""
        } else {
            string::utf8(piece.tool.of(self.json))
        }
    }

    /// The pieces of a body that have a byte, or their quotes, in a span.
    pub(crate) fn pieces_touching(&self, span: Span) -> impl Iterator<Item = &'a Piece> + use<'a> {
        let pieces = &self.layout.pieces;
        let first = pieces.partition_point(|piece| piece.span.end() <= span.start());
        let later = pieces.iter().skip(first);
        later.take_while(move |piece| piece.span.start() < span.end())
    }

    /// Whether an event has streamed text in a mark's scope.
    pub(crate) fn has_own_text(&self, mark: &Mark) -> bool {
        let (before, after) = self
            .layout
            .pieces
            .split_at_checked(mark.after_pieces as usize)
            .unwrap_or_default();
        let in_scope = |piece: &&Piece| mark.scope.contains(piece.span);
        let mut pieces = before
            .iter()
            .rev()
            .take_while(in_scope)
            .chain(after.iter().take_while(in_scope));
        pieces.any(|piece| piece.flow != Flow::Whole && !piece.span.is_empty())
    }

    /// Each edited piece with its edits, which are in order.
    pub(crate) fn by_piece<'e>(
        &self,
        edits: &'e [PieceEdit],
    ) -> impl Iterator<Item = (&'a Piece, &'e [PieceEdit])> + use<'a, 'e> {
        let pieces = &self.layout.pieces;
        let runs = edits.chunk_by(|a, b| a.piece == b.piece);
        runs.filter_map(|edits| Some((pieces.get(edits.first()?.piece)?, edits)))
    }

    /// Writes the edits. Other escapes in the same string stay as they were.
    pub(crate) fn write(&self, edits: &[PieceEdit], patch: &mut Patch) {
        for (piece, edits) in self.by_piece(edits) {
            let (spelled, mut cursor) = (piece.span.of(self.json), string::Cursor::default());
            let mut locate = |offset: usize| match piece.spelling {
                Spelling::String { escaped: true } => {
                    piece.span.start() + cursor.seek(spelled, offset)
                }
                _ => piece.span.start() + offset,
            };
            for PieceEdit { edit, .. } in edits {
                let span = Span::new(locate(edit.range.start), locate(edit.range.end));
                match piece.spelling {
                    Spelling::String { .. } => patch.replace_text(span, &edit.with),
                    Spelling::Inline => patch.replace(span, &[edit.with.as_bytes()]),
                    // A line end would begin a field of the replacement's choosing.
                    Spelling::Line => {
                        patch.replace(span, &[edit.with.replace(['\r', '\n'], " ").as_bytes()])
                    }
                }
            }
        }
    }

    /// Drops what spells out an edited piece. `is_stale_anyway` says whether a mark depends on an
    /// edit elsewhere, of a text of these kinds. Returns whether a signature no longer holds.
    pub(crate) fn drop_dependents<I: Iterator<Item = &'a Piece>>(
        &self,
        edited: impl Fn() -> I,
        is_stale_anyway: impl Fn(&Mark, TextKinds) -> bool,
        patch: &mut Patch,
    ) -> bool {
        let mut signature_voided = edited().any(|piece| piece.kind == TextKind::SignedReasoning);
        let places = LazyCell::new(|| Edited::new(edited()));
        let is_stale =
            |mark: &Mark, kinds| places.any_in(mark.scope, kinds) || is_stale_anyway(mark, kinds);
        for mark in &self.layout.marks {
            match mark.role {
                Role::Spells(kinds, nothing) if is_stale(mark, kinds) => {
                    patch.replace(mark.node.span(), &[nothing.as_bytes()]);
                }
                Role::Audio if is_stale(mark, TextKind::Answer.into()) => {
                    patch.replace(mark.node.span(), &[b"\"\""]);
                }
                Role::Signature => signature_voided |= is_stale(mark, TextKinds::ALL),
                Role::Seal => {
                    let before = Span::new(mark.scope.start(), mark.node.span().start());
                    // With no text in its scope, it depends on every edit so far.
                    let alone = Mark {
                        scope: mark.node.span(),
                        ..*mark
                    };
                    signature_voided |= places.any_in(before, TextKinds::ALL)
                        || is_stale_anyway(&alone, TextKinds::ALL);
                }
                _ => {}
            }
        }
        signature_voided
    }
}
