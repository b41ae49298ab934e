//! Where the texts of a JSON document lie, and how an edit of a text becomes a change of bytes.
//!
//! This layer knows no stage, no direction and no provider. A dialect describes its documents as a
//! [`Shape`]. Walking a document along it gives a [`Layout`] of [`Piece`]s, the bytes that hold
//! text, and [`Mark`]s, the values that matter for another reason.

mod body;
pub(crate) mod digest;
mod document;
mod edits;
pub(crate) mod json;
mod kind;
mod layout;
mod passage;
mod pointer;
mod shape;
mod speaker;
mod splice;
mod tail;
mod texts;
mod walk;

pub(crate) use body::Format;
pub(crate) use document::Document;
pub use edits::{EditError, Edits};
pub use kind::{TextKind, TextKinds};
pub(crate) use layout::{
    ChannelKey, Content, Fact, Flow, Layout, Mark, Piece, Role, Signal, Spelling,
};
pub(crate) use passage::{About, KeptAbout, Passage, TextAt};
pub(crate) use shape::{Attribute, Fields, Number, Offsets, Shape, TextField, Turn, Unit, object};
pub use speaker::Speaker;
pub(crate) use splice::{Composer, Edit, Parsed, PieceEdit, Track, Tracks, floor_boundary};
pub(crate) use tail::{Tail, TailBuf};
pub use texts::{Text, Texts};
pub(crate) use walk::Purpose;
