//! A document's texts, decoded once for all who read them.
//!
//! Most texts are short, and looking at each by itself would cost more than reading it. So those stand
//! side by side on one *sheet*, which a detector can screen in one go.

use std::ops::Range;

use ibex_wire::string;

use super::{About, Content, Parsed, Piece, json};
use crate::invariant::Broken;

/// In bytes. A longer text is worth a scan of its own.
const LONGEST_ON_SHEET: usize = 512;

/// What a digest may take, in bytes. Pieces that don't fit are read anew each time.
const LARGEST_CONTAINER: usize = 64 << 10;
const LARGEST_SHEET: usize = 1 << 20;
const MOST_DECODED: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Digest {
    /// Strings with quotes between them, and a colon after the quote of each key.
    pub(crate) sheet: String,
    /// By piece. Those after the last that it has are left out.
    entries: Vec<Entry>,
}

/// What a digest has of one piece.
#[derive(Default)]
pub(crate) enum Entry {
    #[default]
    Nothing,
    /// All its texts are in this part of the sheet.
    OnSheet(Range<u32>),
    /// What it spells.
    Decoded(Box<str>),
}

impl Digest {
    pub(super) fn of(parsed: &Parsed<'_>) -> Self {
        let (mut sheet, mut entries, mut decoded) = (Vec::new(), Vec::new(), 0);
        for (index, piece) in parsed.layout.pieces.iter().enumerate() {
            let (start, len) = (sheet.len(), piece.span.len());
            let entry = if piece.next.is_some() || piece.continues.is_some() {
                continue;
            } else if start < LARGEST_SHEET && add_piece(parsed, piece, &mut sheet) {
                Entry::OnSheet(start as u32..sheet.len() as u32)
            } else if piece.is_escaped() && decoded + len <= MOST_DECODED {
                decoded += len;
                Entry::Decoded(parsed.read(piece).into())
            } else {
                continue;
            };
            if entries.is_empty() {
                entries.reserve_exact(parsed.layout.pieces.len());
            }
            entries.resize_with(index, Entry::default);
            entries.push(entry);
        }
        match String::from_utf8(sheet) {
            Ok(sheet) => Self { sheet, entries },
            Err(_) => Self::default(),
        }
    }

    #[inline]
    pub(crate) fn entry(&self, piece: usize) -> &Entry {
        self.entries.get(piece).unwrap_or(&Entry::Nothing)
    }
}

/// Returns whether the piece belongs on a sheet.
#[inline]
fn add_piece(parsed: &Parsed<'_>, piece: &Piece, sheet: &mut Vec<u8>) -> bool {
    let spelled = parsed.spelled(piece);
    match piece.content {
        // A sheet does not say which keys its texts lie under.
        _ if !piece.key.is_empty() => false,
        Content::Strings => add_container(spelled, &parsed.about(piece), sheet),
        _ if spelled.len() > LONGEST_ON_SHEET => false,
        _ => {
            add_string(spelled, piece.is_escaped(), sheet);
            true
        }
    }
}

/// Adds a container's texts, and the keys that may label one. Returns whether that could be done.
pub(crate) fn add_container(json: &[u8], about: &About<'_>, sheet: &mut Vec<u8>) -> bool {
    let (has_labels, mut passed) = (about.has_labels(), 0);
    let mut add_all = || {
        while let Some(string) = json::next_string(json, &mut passed)? {
            let value = || json.get(passed..).unwrap_or_default().trim_ascii_start();
            if !string.is_key || has_labels && matches!(value(), [b'"' | b'{' | b'[', ..]) {
                add_string(
                    json.get(string.inside).ok_or(Broken)?,
                    string.escaped,
                    sheet,
                );
                sheet.extend_from_slice(match (string.is_key, string.escaped) {
                    (false, _) => b"",
                    (true, false) => b":\"",
                    // It may hold a quote, and not be known as one key. A backslash is always suspect.
                    (true, true) => b"\\\"",
                });
            }
        }
        Ok::<_, Broken>(())
    };
    json.len() <= LARGEST_CONTAINER && about.path.nearest.is_empty() && add_all().is_ok()
}

#[inline]
fn add_string(spelled: &[u8], escaped: bool, sheet: &mut Vec<u8>) {
    if sheet.is_empty() {
        sheet.reserve(2 * LONGEST_ON_SHEET - 32);
        sheet.push(b'"');
    }
    match escaped {
        true => sheet.extend_from_slice(string::read(spelled, true).as_bytes()),
        false => sheet.extend_from_slice(spelled),
    }
    sheet.push(b'"');
}
