//! Reading text through its disguises, in a way that does not depend on where a stream was cut.
//!
//! Every rule reads through a [`Source`]. It looks back a fixed distance, and the source notes when
//! it reads past the end of a text that may go on. Such a verdict is void, and the detector holds
//! the text back from where that candidate begins.

mod buffer;
mod bytes;
mod chars;
mod cursor;
mod luhn;
mod marks;
mod stand_in;
mod table;

pub(crate) use buffer::Buffer;
pub(crate) use bytes::{ByteTable, byte_table, in_range, run_at_end};
pub(crate) use chars::{
    begins_ideograph, begins_other_digit, fold, is_invisible, is_unspaced, is_word,
};
pub(crate) use cursor::{Ahead, Behind, Cursor, END, LOOKBEHIND, Source, Verbatim};
pub(crate) use luhn::passes_luhn;
pub(crate) use marks::{
    BLOCK, Block, LONGEST_BY_BYTES, LONGEST_GLANCE, Marker, Marks, bits, runs_of,
};
pub(crate) use stand_in::{
    begins_with_stand_in, covers_only_stand_in, follows_stand_in, is_in_stand_in,
};
pub(crate) use table::{Columns, Table};
