//! What stands between a string's quotes, and the text that it spells.
//!
//! Reading is lenient, as tool arguments need: a backslash that begins no escape is a backslash.

use std::borrow::Cow;

use memchr::memchr;

use super::search::{BLOCK, Block, chunk_at, next_special};

/// Bytes that were validated as UTF-8 before.
#[inline]
pub fn utf8(bytes: &[u8]) -> &str {
    match bytes.len() {
        // Most fragments are this short, and the standard library takes long to begin.
        ..=8 => bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
        _ => simdutf8::basic::from_utf8(bytes).unwrap_or_default(),
    }
}

/// The text of a spelling, given whether it has an escape.
#[inline]
pub fn read(spelled: &[u8], escaped: bool) -> Cow<'_, str> {
    match escaped {
        false => Cow::Borrowed(utf8(spelled)),
        // That way takes a second buffer, which for a huge text costs more than it saves.
        true if (2 * BLOCK..1 << 20).contains(&spelled.len()) => Cow::Owned(unescape_long(spelled)),
        true => {
            let mut text = String::with_capacity(spelled.len());
            unescape(utf8(spelled), &mut text);
            Cow::Owned(text)
        }
    }
}

/// The text of a spelling that may have escapes.
#[inline]
pub fn read_str(spelled: &str) -> Cow<'_, str> {
    match split_at_backslash(spelled) {
        None => Cow::Borrowed(spelled),
        Some(_) => read(spelled.as_bytes(), true),
    }
}

fn unescape_long(spelled: &[u8]) -> String {
    let mut text = vec![0; spelled.len() + 2 * BLOCK];
    let (mut pos, mut length) = (0, 0);
    while let Some(rest @ [_, ..]) = spelled.get(pos..) {
        let mut padded;
        let window = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded = [b' '; 2 * BLOCK];
                padded
                    .iter_mut()
                    .zip(rest)
                    .for_each(|(to, from)| *to = *from);
                &padded
            }
        };
        let Some(out) = text.get_mut(length..).and_then(<[u8]>::first_chunk_mut) else {
            break;
        };
        let (read, written) = unescape_block(window, out);
        (pos, length) = (pos + read, length + written);
    }
    // What was read past the end is padding.
    text.truncate(length.saturating_sub(pos.saturating_sub(spelled.len())));
    utf8(&text).to_owned()
}

/// Reads the window's first block, and the rest of an escape that begins in it. Gives how many bytes it
/// has read and written.
///
/// It copies a whole block for each stretch and then writes over the excess, which costs far fewer
/// mispredicted branches than copying just the stretch.
#[inline(always)]
#[expect(
    clippy::indexing_slicing,
    reason = "written <= read, and read < BLOCK in the loop"
)]
fn unescape_block(window: &[u8; 2 * BLOCK], out: &mut [u8; 2 * BLOCK]) -> (usize, usize) {
    let backslashes = window
        .first_chunk()
        .map_or(0, |block| Block::new(block).backslashes());
    let (mut read, mut written) = (0, 0);
    while read < BLOCK {
        out[written % BLOCK..][..BLOCK].copy_from_slice(&window[read..][..BLOCK]);
        let Some(plain) = std::num::NonZero::new(backslashes >> read) else {
            return (BLOCK, written + BLOCK - read);
        };
        let plain = plain.trailing_zeros() as usize;
        (read, written) = ((read + plain) % BLOCK, (written + plain) % BLOCK);
        let (character, width) = read_escape(&window[read..]);
        written += character.encode_utf8(&mut out[written..][..4]).len();
        read += width;
    }
    (read, written)
}

/// Adds the text of a spelling to `out`.
pub fn unescape(mut spelled: &str, out: &mut String) {
    while let Some((plain, escape)) = split_at_backslash(spelled) {
        out.push_str(plain);
        let (character, width) = read_escape(escape.as_bytes());
        out.push(character);
        spelled = escape.get(width..).unwrap_or_default();
    }
    out.push_str(spelled);
}

/// The offset of the first quote or backslash from `pos` on, or else the length.
#[inline(always)]
pub fn next_quote_or_backslash(bytes: &[u8], mut pos: usize) -> usize {
    loop {
        pos = next_special(bytes, pos);
        match bytes.get(pos) {
            Some(..0x20) => pos += 1,
            _ => return pos,
        }
    }
}

#[inline(always)]
fn split_at_backslash(spelled: &str) -> Option<(&str, &str)> {
    let bytes = spelled.as_bytes();
    let mut at = next_special(bytes, 0);
    while *bytes.get(at)? != b'\\' {
        at = next_special(bytes, at + 1);
    }
    spelled.split_at_checked(at)
}

/// The character of the escape that `bytes` begin with, and the escape's length.
#[inline(always)]
fn read_escape(bytes: &[u8]) -> (char, usize) {
    /// A table, as a branch on the letter would often be mispredicted. NUL is no such escape.
    #[expect(clippy::indexing_slicing, reason = "computed at compile time")]
    const SHORT: [u8; 256] = {
        let mut table = [0; 256];
        table[b'n' as usize] = b'\n';
        table[b't' as usize] = b'\t';
        table[b'r' as usize] = b'\r';
        table[b'b' as usize] = 0x08;
        table[b'f' as usize] = 0x0C;
        table[b'"' as usize] = b'"';
        table[b'/' as usize] = b'/';
        table[b'\\' as usize] = b'\\';
        table
    };
    match bytes
        .get(1)
        .and_then(|letter| SHORT.get(usize::from(*letter)))
    {
        Some(&byte @ 1..) => (char::from(byte), 2),
        _ => read_unicode_escape(bytes).unwrap_or(('\\', 1)),
    }
}

fn read_unicode_escape(bytes: &[u8]) -> Option<(char, usize)> {
    let first = code_unit(bytes)?;
    let second = || bytes.get(6..).and_then(code_unit);
    let units = std::iter::once(first).chain(std::iter::from_fn(second));
    Some(match char::decode_utf16(units).next()? {
        Ok(character) => (character, 6 * character.len_utf16()),
        Err(_) => (char::REPLACEMENT_CHARACTER, 6),
    })
}

fn code_unit(bytes: &[u8]) -> Option<u16> {
    let hex = bytes.strip_prefix(b"\\u")?.get(..4)?;
    hex.iter().try_fold(0, |unit, &digit| {
        Some(unit << 4 | char::from(digit).to_digit(16)? as u16)
    })
}

/// The second half of a surrogate pair, if a spelling begins with one.
#[inline]
pub fn leading_half(spelled: &[u8]) -> Option<u16> {
    code_unit(spelled).filter(|unit| matches!(unit, 0xDC00..0xE000))
}

/// The first half of a surrogate pair, if the spelling of `text` ends with one.
#[inline]
pub fn trailing_half(spelled: &[u8], text: &str) -> Option<u16> {
    let last = spelled
        .last_chunk::<6>()
        .filter(|_| text.ends_with(char::REPLACEMENT_CHARACTER))?;
    code_unit(last).filter(|unit| matches!(unit, 0xD800..0xDC00))
}

/// The length of the escape that `bytes` begin with, or `None` if more bytes could change it.
pub fn complete_escape_len(bytes: &[u8]) -> Option<usize> {
    let is_cut_off = |unit: &[u8]| match unit {
        [] | [b'\\'] => true,
        [b'\\', b'u', hex @ ..] => hex.len() < 4 && hex.iter().all(u8::is_ascii_hexdigit),
        _ => false,
    };
    let awaits_low_half = matches!(code_unit(bytes), Some(0xD800..0xDC00))
        && is_cut_off(bytes.get(6..).unwrap_or_default());
    (!is_cut_off(bytes) && !awaits_low_half).then(|| read_escape(bytes).1)
}

/// Adds the spelling of a text to `out`, with no quotes.
#[inline]
pub fn escape(text: &str, out: &mut Vec<u8>) {
    out.reserve(text.len());
    let mut rest = text.as_bytes();
    while let Some((plain, [special, after @ ..])) = rest.split_at_checked(next_special(rest, 0)) {
        out.extend_from_slice(plain);
        match special {
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            b'\t' => out.extend_from_slice(b"\\t"),
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', *special]),
            control => out.extend_from_slice(format!("\\u{control:04x}").as_bytes()),
        }
        rest = after;
    }
    out.extend_from_slice(rest);
}

/// Turns offsets in a text into offsets in its spelling. It only moves forward, so that any number
/// of them cost one pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    /// The offset in the text.
    pub text: usize,
    /// The offset in the spelling.
    pub spelled: usize,
}

impl Cursor {
    #[inline]
    fn skip_blocks(&mut self, spelled: &[u8], target: usize) {
        while let Some(block) =
            chunk_at(spelled, self.spelled).filter(|_| target - self.text > BLOCK)
        {
            let (backslashes, 0) = Block::new(block).common_escapes() else {
                return;
            };
            self.text += BLOCK - backslashes.count_ones() as usize;
            self.spelled += BLOCK;
        }
    }

    /// Moves on to a character boundary of the text, and gives its offset in `spelled`.
    pub fn seek(&mut self, spelled: &[u8], target: usize) -> usize {
        while self.text < target {
            self.skip_blocks(spelled, target);
            let rest = spelled.get(self.spelled..).unwrap_or_default();
            let ahead = rest.get(..target - self.text).unwrap_or(rest);
            let Some(plain) = memchr(b'\\', ahead) else {
                self.spelled += ahead.len();
                self.text = target;
                break;
            };
            let (character, width) = read_escape(rest.get(plain..).unwrap_or_default());
            self.text += plain + character.len_utf8();
            self.spelled += plain + width;
        }
        self.spelled
    }
}
