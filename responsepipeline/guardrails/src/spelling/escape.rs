//! What counts as an escape, and what it stands for.
//!
//! The verdict at one place depends only on a few bytes around it. So reading may begin anywhere,
//! and agrees with a reading of the whole text from the end of the first escape on.

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use crate::text::{Block, Marker, Marks, bits};

/// The longest escape, in bytes.
pub(crate) const LONGEST: usize = 48;

/// How many bytes before an escape can bear on it.
pub(super) const CONTEXT: usize = 64;

/// A quote in JSON that was encoded three times has so many.
const MOST_BACKSLASHES: usize = 7;

const ESC: u8 = 0x1B;

/// A change of colour takes no room, so it reads as an invisible character.
const COLOUR: char = '\u{200B}';

/// A move of the cursor parts two words. This space has three bytes, as [`COLOUR`] has, so that no
/// escape is more than [`SHRINKAGE`] times as long as its reading.
const MOVE: char = '\u{2002}';

pub(super) const SHRINKAGE: usize = LONGEST / COLOUR.len_utf8();

pub(super) enum Verdict {
    /// An escape that stands for this character, and ends at this offset.
    Escape(char, usize),
    Plain,
    /// It depends on text that is yet to come.
    Undecided,
}

/// Whether an escape may begin with this byte.
#[inline(always)]
pub(crate) const fn is_opener(byte: u8) -> bool {
    (byte == b'\\') | (byte == b'%') | (byte == ESC)
}

/// The offsets from `from` on at which an escape may begin.
#[inline(always)]
pub(super) fn openers(text: &str, from: usize) -> impl Iterator<Item = usize> {
    Marks::<Openers>::new(text, from)
}

/// Whether there are [`openers`] among these bytes, given the one after each. Inlined into a scan, this
/// is not always vectorised.
#[inline(never)]
pub(super) fn has_opener<const N: usize>(bytes: &[u8; N], next: &[u8; N]) -> bool {
    let opens = |(&byte, &next): (&u8, &u8)| {
        u8::from((byte == b'\\') | (byte == ESC) | (byte == b'%') & (next.cast_signed() >= 0x30))
    };
    let flags = bytes.iter().zip(next).map(opens);
    flags.fold(0, |any, flag| any | flag) != 0
}

/// Whether these bytes are few and have no [`openers`]. For so few, a marker is slow to start.
#[inline(always)]
pub(super) fn is_short_and_plain(bytes: &[u8]) -> bool {
    /// For up to twice `N` bytes, so that the first `N` and the last `N` cover them.
    #[inline(always)]
    fn are_ends_plain<const N: usize>(bytes: &[u8]) -> Option<bool> {
        let ((last, own), next) = (bytes.split_last()?, bytes.get(1..)?);
        let has_any = is_opener(*last)
            || has_opener::<N>(own.first_chunk()?, next.first_chunk()?)
            || has_opener::<N>(own.last_chunk()?, next.last_chunk()?);
        Some(!has_any)
    }
    match bytes.len() {
        ..=16 => !bytes.iter().any(|byte| is_opener(*byte)),
        17..=32 => are_ends_plain::<16>(bytes) == Some(true),
        33..=64 => are_ends_plain::<32>(bytes) == Some(true),
        65..=128 => are_ends_plain::<64>(bytes) == Some(true),
        _ => false,
    }
}

/// A bit for each byte that [`is_opener`], and one for each space.
#[inline(always)]
pub(super) fn openers_and_spaces(bytes: &[u8; 32]) -> (u64, u64) {
    // Asking which processor this is would cost more than wider registers save.
    dispatch!(Level::baseline(), simd => {
        let bytes = u8x32::load_array_ref(simd, bytes);
        let openers = bytes.simd_eq(b'\\') | bytes.simd_eq(b'%') | bytes.simd_eq(ESC);
        (openers.to_bitmask(), bytes.simd_eq(b' ').to_bitmask())
    })
}

struct Openers;

impl Marker for Openers {
    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let (own, next) = (block.own(), block.shifted(1));
        // Most percent signs end a number.
        bits(own.is(b'\\') | own.is(b'%') & next.at_least(b'0') | own.is(ESC))
    }
}

/// What begins at one of the [`openers`].
pub(super) fn at(text: &str, at: usize, is_final: bool) -> Verdict {
    let bytes = text.as_bytes();
    let mut reader = Reader {
        bytes,
        at,
        limit: at + LONGEST,
        ran_out: false,
    };
    let read = match bytes.get(at) {
        Some(b'\\') => reader.backslashed(),
        Some(b'%') => reader.percent_encoded(),
        _ => reader.next().and_then(|_| match reader.eat(b'\\') {
            // It ends a title or a hyperlink's address.
            true => Some(MOVE),
            false => reader.terminal_sequence(Reader::next),
        }),
    };
    match read {
        _ if reader.ran_out && !is_final => Verdict::Undecided,
        Some(c) => Verdict::Escape(c, reader.at),
        None => Verdict::Plain,
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    limit: usize,
    ran_out: bool,
}

impl Reader<'_> {
    fn next(&mut self) -> Option<u8> {
        if self.at >= self.limit {
            return None;
        }
        let byte = self.bytes.get(self.at).copied();
        self.ran_out |= byte.is_none();
        self.at += usize::from(byte.is_some());
        byte
    }

    /// Takes what `read` does if it succeeds, and otherwise nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let at = self.at;
        read(self).or_else(|| {
            self.at = at;
            None
        })
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.attempt(|this| this.next().filter(|byte| *byte == wanted))
            .is_some()
    }

    fn number(&mut self, digits: usize, radix: u32) -> Option<u32> {
        (0..digits).try_fold(0, |value, _| {
            Some(value * radix + char::from(self.next()?).to_digit(radix)?)
        })
    }

    fn backslashes(&mut self) -> usize {
        (0..=MOST_BACKSLASHES)
            .take_while(|_| self.eat(b'\\'))
            .count()
    }

    /// A run of backslashes is taken whole, since text that is quoted again doubles them.
    fn backslashed(&mut self) -> Option<char> {
        let before = self.bytes.get(self.at.saturating_sub(CONTEXT)..self.at)?;
        let count = self.backslashes();
        if before.ends_with(b"\\") || count > MOST_BACKSLASHES {
            return None;
        }
        let escaped = self.attempt(|this| match this.next()? {
            c @ (b'"' | b'\'' | b'/') if count % 2 == 1 => Some(char::from(c)),
            b'n' | b'r' | b't' | b'b' | b'f' if is_in_path(before, count) => None,
            b'n' => Some('\n'),
            b'r' => Some('\r'),
            b't' => Some('\t'),
            b'b' => Some('\u{8}'),
            b'f' => Some('\u{C}'),
            b'e' | b'E' => this.terminal_sequence(Self::next),
            b'0' => (this.number(2, 8)? == u32::from(ESC))
                .then(|| this.terminal_sequence(Self::next))?,
            b'3' => this.eat(b'3').then(|| this.terminal_sequence(Self::next))?,
            b'x' => this.number(2, 16).and_then(|code| this.character(code)),
            b'u' => this.code_point().and_then(|code| this.character(code)),
            _ => None,
        });
        escaped.or((count.is_multiple_of(2)).then_some('\\'))
    }

    /// What follows `\u`: four digits, a surrogate pair, or the `{1b}` of Rust and JavaScript.
    fn code_point(&mut self) -> Option<u32> {
        if self.eat(b'{') {
            let digits = std::iter::from_fn(|| self.attempt(|this| this.number(1, 16)));
            let code = digits.take(6).reduce(|code, digit| code * 16 + digit)?;
            return self.eat(b'}').then_some(code);
        }
        let code = self.number(4, 16)?;
        if !(0xD800..0xDC00).contains(&code) {
            return Some(code);
        }
        (self.backslashes() > 0 && self.eat(b'u')).then_some(())?;
        let low = self.number(4, 16)?.checked_sub(0xDC00)?;
        (low < 0x400).then_some(0x10000 + ((code - 0xD800) << 10) + low)
    }

    fn character(&mut self, code: u32) -> Option<char> {
        (code == u32::from(ESC))
            .then(|| self.attempt(|this| this.terminal_sequence(Self::next)))
            .flatten()
            .or(char::from_u32(code))
    }

    /// One `%40`, or `%2540` where a URL was put into another.
    fn percent_byte(&mut self) -> Option<u8> {
        let value = self.eat(b'%').then(|| self.number(2, 16))??;
        let again = (value == u32::from(b'%')).then(|| self.attempt(|this| this.number(2, 16)));
        u8::try_from(again.flatten().unwrap_or(value)).ok()
    }

    fn percent_encoded(&mut self) -> Option<char> {
        match self.percent_byte()? {
            ESC => self
                .terminal_sequence(|this| this.attempt(Self::percent_byte).or_else(|| this.next())),
            byte @ (b'\t' | b'\n' | b'\r' | b' '..=b'~') => Some(char::from(byte)),
            // Other controls are more likely a format, such as `%02d`.
            first @ 0xC2.. => {
                let mut utf8 = [first; 4];
                let utf8 = utf8.get_mut(..first.leading_ones() as usize)?;
                for byte in utf8.iter_mut().skip(1) {
                    *byte = self.percent_byte()?;
                }
                str::from_utf8(utf8).ok()?.chars().next()
            }
            _ => None,
        }
    }

    /// Whether the rest of a guard's `[SECRET]` follows. A stray escape character must not take its `[S`.
    fn is_before_label(&mut self) -> bool {
        let at = self.at;
        let is_label = (0..2).all(|_| self.next().is_some_and(|byte| byte.is_ascii_uppercase()))
            && {
                let mut rest = std::iter::from_fn(|| self.next());
                rest.find(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_') == Some(b']')
            };
        self.at = at;
        is_label
    }

    /// What follows a terminal's escape character: `[1;32m`, `[2K`, or the `(B` of a reset.
    fn terminal_sequence(&mut self, next: impl Fn(&mut Self) -> Option<u8>) -> Option<char> {
        match next(self)? {
            b'(' => (next(self)? == b'B').then_some(COLOUR),
            b'[' if self.is_before_label() => None,
            b'[' => loop {
                match next(self)? {
                    b'0'..=b'?' => {}
                    b'm' | b'K' => return Some(COLOUR),
                    last => return last.is_ascii_alphabetic().then_some(MOVE),
                }
            },
            _ => None,
        }
    }
}

/// Whether so many backslashes after this text part the names of a Windows path, as the second does
/// in `C:\users\nina`. A drive tells, and so does a name that is no escape.
fn is_in_path(before: &[u8], count: usize) -> bool {
    let mut words = before.rsplit(|byte| matches!(byte, 0..=b' ' | b'"' | b'\'' | b'`'));
    let mut rest = words.next().unwrap_or_default();
    let mut name: &[u8] = &[];
    let mut run = count;
    while run > 0 {
        let is_drive = matches!(rest, [earlier @ .., b'C'..=b'F' | b'c' | b'd', b':']
            if !earlier.last().is_some_and(u8::is_ascii_alphanumeric));
        let is_plain_name = match name {
            [b'n' | b'r' | b't' | b'b' | b'f' | b'x', ..] => false,
            [b'u', digits @ ..] if digits.iter().take(4).all(u8::is_ascii_hexdigit) => false,
            [a, b, c, ..] => [a, b, c].into_iter().all(u8::is_ascii_alphabetic),
            _ => false,
        };
        if run == count && (is_drive || is_plain_name) {
            return true;
        }
        let len = rest.iter().rev().take_while(|byte| **byte != b'\\').count();
        (rest, name) = rest.split_at(rest.len() - len);
        run = rest.iter().rev().take_while(|byte| **byte == b'\\').count();
        (rest, _) = rest.split_at(rest.len() - run);
    }
    false
}
