//! Reading a document piece by piece, and taking edits back to the pieces.

use std::{borrow::Cow, ops::Range};

use ibex_wire::Span;

use super::{
    Content, Edit, Parsed, Piece, PieceEdit, Speaker, TextKind, TextKinds,
    json::{self, Form, KeyPath, Keys, Tokens},
};
use crate::invariant::{Broken, Given};

/// What is known about a text, besides its words.
#[derive(Clone, Copy)]
pub(crate) struct About<'a> {
    pub(crate) kind: TextKind,
    pub(crate) content: Content,
    pub(crate) speaker: Speaker,
    /// See [`Piece::turn`].
    pub(crate) turn: u32,
    /// See [`Piece::may_be_signed`].
    pub(crate) may_be_signed: bool,
    pub(crate) path: KeyPath<'a>,
    /// The name of the tool whose call it belongs to, or nothing.
    pub(crate) tool: &'a str,
}

impl About<'_> {
    pub(crate) fn answer() -> Self {
        Self {
            kind: TextKind::Answer,
            content: Content::Text,
            speaker: Speaker::Assistant,
            turn: u32::MAX,
            may_be_signed: false,
            path: KeyPath::default(),
            tool: "",
        }
    }

    /// For a passage that is JSON.
    pub(crate) fn tokens(&self) -> Tokens {
        Tokens::new(
            self.content,
            self.has_labels().then(|| Keys::under(self.path)),
        )
    }

    /// Keys such as `token` among logprobs, or `password` in an echoed schema, label no value.
    #[inline]
    pub(super) fn has_labels(&self) -> bool {
        self.content == Content::Arguments
            || !matches!(
                self.kind,
                TextKind::Token | TextKind::Echo | TextKind::Citation
            )
    }
}

/// An [`About`] that can be kept.
#[derive(Clone)]
pub(crate) struct KeptAbout {
    /// Without its strings.
    about: About<'static>,
    key: String,
    outer_keys: String,
    tool: String,
}

impl KeptAbout {
    pub(crate) fn new(about: &About<'_>) -> Self {
        Self {
            about: About {
                path: KeyPath::default(),
                tool: "",
                ..*about
            },
            key: about.path.nearest.into(),
            outer_keys: about.path.outer().into(),
            tool: about.tool.into(),
        }
    }

    pub(crate) fn get(&self) -> About<'_> {
        About {
            path: KeyPath::new(&self.key, &self.outer_keys),
            tool: &self.tool,
            ..self.about
        }
    }

    pub(crate) fn weight(&self) -> usize {
        self.key.len() + self.outer_keys.len() + self.tool.len()
    }
}

/// One piece, or several in adjacent parts that read as one text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Passage {
    pub(crate) first: usize,
    last: usize,
}

impl<'a> Parsed<'a> {
    /// The passage that begins with this piece, for a reader of these kinds. A piece of another kind
    /// is no part of it, and what follows that piece is a passage of its own.
    #[inline]
    pub(crate) fn passage_at(
        &self,
        first: usize,
        kinds: TextKinds,
    ) -> Option<(Passage, &'a Piece)> {
        let is_read = |piece: &&Piece| kinds.contains(piece.kind);
        let pieces = &self.layout.pieces;
        let piece = pieces.get(first).filter(is_read)?;
        if piece
            .continues
            .is_some_and(|earlier| kinds.contains(earlier))
        {
            return None;
        }
        if piece.next.is_none() {
            return Some((Passage { first, last: first }, piece));
        }
        let whole = Passage {
            first,
            last: usize::MAX,
        };
        let (last, _) = self
            .pieces_of(whole)
            .take_while(|(_, piece)| is_read(piece))
            .last()?;
        Some((Passage { first, last }, piece))
    }

    #[inline]
    pub(crate) fn pieces_of(
        &self,
        passage: Passage,
    ) -> impl Iterator<Item = (usize, &'a Piece)> + use<'a> {
        let pieces = &self.layout.pieces;
        let at =
            move |index: usize| Some((index, pieces.get(index).filter(|_| index <= passage.last)?));
        std::iter::successors(
            at(passage.first),
            move |(_, piece)| at(piece.next? as usize),
        )
    }

    /// Whether another revision has this piece at the same index, and it reads the same there.
    pub(crate) fn is_as_in(&self, other: &Self, index: usize) -> bool {
        fn reading<'p>(parsed: &Parsed<'p>, index: usize) -> Option<impl PartialEq + use<'p>> {
            let piece = parsed.layout.pieces.get(index)?;
            let about = (
                piece.kind,
                piece.content,
                piece.speaker,
                piece.key.of(parsed.json),
                parsed.tool(piece),
            );
            let stands_alone = piece.next.is_none() && piece.continues.is_none();
            stands_alone.then(|| (about, piece.spelling, piece.span.of(parsed.json)))
        }
        reading(self, index).is_some_and(|own| Some(own) == reading(other, index))
    }

    /// What a passage's bytes spell.
    #[inline]
    pub(crate) fn read_passage(&self, passage: Passage) -> Cow<'a, str> {
        let mut parts = self.pieces_of(passage).map(|(_, piece)| self.read(piece));
        let mut text = parts.next().unwrap_or_default();
        parts.for_each(|part| text.to_mut().push_str(&part));
        text
    }

    #[inline]
    pub(crate) fn about(&self, piece: &Piece) -> About<'a> {
        About {
            kind: piece.kind,
            content: piece.content,
            speaker: piece.speaker,
            turn: piece.turn,
            may_be_signed: piece.may_be_signed,
            path: self.key_path(piece),
            tool: self.tool(piece),
        }
    }
}

/// Names a text: its passage, and its token if the text is one of the passage's JSON.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TextAt {
    pub(crate) passage: Passage,
    pub(crate) token: Option<(Span, Form)>,
}

impl TextAt {
    /// Turns edits of texts, in order, into edits of the pieces that the texts were read from.
    pub(crate) fn into_pieces(
        parsed: &Parsed<'_>,
        edits: Vec<(Self, Edit)>,
        out: &mut Vec<PieceEdit>,
    ) -> Result<(), Broken> {
        let mut edits = edits.into_iter().peekable();
        let mut json = (usize::MAX, Cow::Borrowed(""));
        while let Some(&(at, _)) = edits.peek() {
            let own = std::iter::from_fn(|| Some(edits.next_if(|(next, _)| *next == at)?.1));
            let Some((token, form)) = at.token else {
                spread(parsed, at.passage, own, out)?;
                continue;
            };
            let piece = at.passage.first;
            if json.0 != piece {
                json = (piece, parsed.read_passage(at.passage));
            }
            let mut own = own.collect();
            json::respell(&json.1, (form, token.range()), &mut own)?;
            out.extend(own.into_iter().map(|edit| PieceEdit { piece, edit }));
        }
        Ok(())
    }
}

/// Shares out the edits of a passage among its pieces.
fn spread(
    parsed: &Parsed<'_>,
    passage: Passage,
    edits: impl Iterator<Item = Edit>,
    out: &mut Vec<PieceEdit>,
) -> Result<(), Broken> {
    // The last piece takes whatever is left, so its length is not needed.
    let mut stretches = parsed.pieces_of(passage).scan(0, |start, (index, piece)| {
        let end = match index == passage.last {
            true => usize::MAX,
            false => *start + parsed.text_len(piece),
        };
        Some((index, std::mem::replace(start, end)..end))
    });
    let mut current = stretches.next();
    for mut edit in edits {
        loop {
            let (piece, stretch) = current.clone().given("an edit lies in its passage")?;
            let Range { start, end } = edit.range;
            if start >= stretch.start && start < stretch.end && end <= stretch.end {
                edit.range = start - stretch.start..end - stretch.start;
                out.push(PieceEdit { piece, edit });
                break;
            }
            if start < stretch.end && !stretch.is_empty() {
                let edit = edit.within(&stretch);
                out.push(PieceEdit { piece, edit });
                if end <= stretch.end {
                    break;
                }
            }
            current = stretches.next();
        }
    }
    Ok(())
}
