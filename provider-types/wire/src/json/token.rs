//! The grammar of JSON's scalars. Each function takes the offset at which a token starts, and gives
//! the offset after it, or as an error the offset of the byte that is wrong.

use super::search::{BLOCK, Block, chunk_at, next_special};

#[inline(always)]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// The first byte from `pos` on that is not white space, and its offset. Past the end it is NUL.
#[inline(always)]
pub(super) fn peek(bytes: &[u8], mut pos: usize) -> (u8, usize) {
    loop {
        match bytes.get(pos) {
            Some(&byte) if byte > b' ' || !is_space(byte) => return (byte, pos),
            Some(_) => pos += 1,
            None => return (0, pos),
        }
    }
}

/// Also says whether the string has an escape. A lone surrogate is accepted: real clients send them.
#[inline(always)]
pub(super) fn string(bytes: &[u8], quote: usize) -> Result<(usize, bool), usize> {
    finish_string(bytes, next_special(bytes, quote + 1))
}

/// As [`string`], given the string's first special byte.
#[inline(always)]
pub(super) fn finish_string(bytes: &[u8], pos: usize) -> Result<(usize, bool), usize> {
    match bytes.get(pos) {
        Some(b'"') => Ok((pos + 1, false)),
        _ => Ok((escaped_string(bytes, pos)?, true)),
    }
}

fn escaped_string(bytes: &[u8], mut pos: usize) -> Result<usize, usize> {
    loop {
        match bytes.get(pos) {
            Some(b'"') => return Ok(pos + 1),
            Some(b'\\') => pos = skip_common(bytes, escape(bytes, pos)?),
            _ => return Err(pos),
        }
    }
}

/// Skips text and its common escapes.
#[inline(always)]
fn skip_common(bytes: &[u8], mut pos: usize) -> usize {
    // Text that is all `\u` escapes would pay for a block at each.
    if bytes.get(pos) == Some(&b'\\') {
        return pos;
    }
    while let Some(block) = chunk_at(bytes, pos) {
        match Block::new(block).common_escapes() {
            (_, 0) => pos += BLOCK,
            (_, stops) => return pos + stops.trailing_zeros() as usize,
        }
    }
    next_special(bytes, pos)
}

#[inline(always)]
fn escape(bytes: &[u8], backslash: usize) -> Result<usize, usize> {
    match bytes.get(backslash + 1) {
        Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => Ok(backslash + 2),
        Some(b'u') => {
            let is_wrong = |at: &usize| !bytes.get(*at).is_some_and(u8::is_ascii_hexdigit);
            let end = backslash + 6;
            (backslash + 2..end).find(is_wrong).map_or(Ok(end), Err)
        }
        _ => Err(backslash + 1),
    }
}

/// A number, `true`, `false` or `null`, which begins with the byte `first`.
#[inline(always)]
pub(super) fn scalar(bytes: &[u8], first: u8, pos: usize) -> Result<usize, usize> {
    if first <= b'9' {
        return number(bytes, pos);
    }
    match first {
        b'n' => literal(bytes, pos, b"null"),
        b't' => literal(bytes, pos, b"true"),
        _ => literal(bytes, pos, b"false"),
    }
}

#[inline(always)]
fn literal(bytes: &[u8], pos: usize, word: &[u8]) -> Result<usize, usize> {
    let rest = bytes.get(pos..).unwrap_or_default();
    match rest.starts_with(word) {
        true => Ok(pos + word.len()),
        false => Err(pos + rest.iter().zip(word).take_while(|(a, b)| a == b).count()),
    }
}

#[inline(always)]
fn number(bytes: &[u8], mut pos: usize) -> Result<usize, usize> {
    if bytes.get(pos) == Some(&b'-') {
        pos += 1;
    }
    pos = match bytes.get(pos) {
        Some(b'0') => pos + 1,
        _ => digits(bytes, pos)?,
    };
    if bytes.get(pos) == Some(&b'.') {
        pos = digits(bytes, pos + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(pos) {
        let is_signed = matches!(bytes.get(pos + 1), Some(b'+' | b'-'));
        pos = digits(bytes, pos + 1 + usize::from(is_signed))?;
    }
    Ok(pos)
}

#[inline(always)]
fn digits(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let mut pos = start;
    while bytes.get(pos).is_some_and(u8::is_ascii_digit) {
        pos += 1;
    }
    if pos == start { Err(pos) } else { Ok(pos) }
}

/// Whether these bytes are exactly one JSON number.
pub fn is_number(bytes: &[u8]) -> bool {
    number(bytes, 0) == Ok(bytes.len())
}

/// A string, number or literal, and whether it has an escape. Its UTF-8 is not checked.
#[inline(always)]
pub(super) fn any_scalar(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    match *bytes.get(start)? {
        b'"' => string(bytes, start).ok(),
        first => Some((scalar(bytes, first, start).ok()?, false)),
    }
}

/// The end of the valid string, number or literal at `start`, and whether it has an escape.
#[inline(always)]
pub fn scalar_end(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    let (end, escaped) = any_scalar(bytes, start)?;
    let spelled = bytes.get(start..end)?;
    (spelled.is_ascii() || simdutf8::basic::from_utf8(spelled).is_ok()).then_some((end, escaped))
}

/// The end of the string whose quote is at `quote`, and whether it has an escape.
#[inline]
pub fn string_end(bytes: &[u8], quote: usize) -> Option<(usize, bool)> {
    string(bytes, quote).ok()
}

/// Skips further elements like `,116,104`, of which the `bytes` of logprobs have thousands.
#[inline(always)]
pub(super) fn skip_small_integers(bytes: &[u8], mut pos: usize) -> usize {
    while let Some(&[b',', b'1'..=b'9', b'0'..=b'9', third, fourth]) = chunk_at(bytes, pos) {
        let is_digit = third.is_ascii_digit();
        if !matches!(if is_digit { fourth } else { third }, b',' | b']') {
            break;
        }
        pos += 3 + usize::from(is_digit);
    }
    pos
}
