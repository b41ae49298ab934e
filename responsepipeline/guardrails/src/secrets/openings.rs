//! Which formats can begin with given bytes.

use super::formats::{FORMATS, Format};
use crate::text::{fold, is_invisible};

/// Stands for a byte that is not known: one that is yet to come, or a disguised character.
const UNKNOWN: usize = 0;

/// The bit that stands for a PEM header. This fails to compile once the formats fill the word.
const PEM: u128 = 1 << FORMATS.len();

/// So many bytes are compared.
const PLACES: usize = 5;

/// For each place, and each byte there, a bit for every format that it fits.
#[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
static FITS: [[u128; 256]; PLACES] = {
    let mut fits = [[0; 256]; PLACES];
    let mut place = 0;
    while place < fits.len() {
        let mut index = 0;
        while index < FORMATS.len() {
            let mut prefixes = FORMATS[index].prefixes;
            while let [prefix, rest @ ..] = prefixes {
                let mut byte = 0u8;
                while byte < 0x80 {
                    let is_fit = match place < prefix.len() {
                        true => byte == prefix.as_bytes()[place],
                        false => byte.is_ascii_graphic(),
                    };
                    fits[place][byte as usize] |= (is_fit as u128) << index;
                    byte += 1;
                }
                prefixes = rest;
            }
            index += 1;
        }
        fits[place][b"BEGIN"[place] as usize] |= PEM;
        fits[place][UNKNOWN] = u128::MAX;
        let mut byte = 0x80;
        while byte < 256 {
            fits[place][byte] = u128::MAX;
            byte += 1;
        }
        place += 1;
    }
    fits
};

#[inline(always)]
fn fitting<const N: usize>(bytes: [u8; N]) -> u128 {
    let fit = |(fits, byte): (&[u128; 256], u8)| fits.get(usize::from(byte)).copied().unwrap_or(0);
    FITS.iter()
        .zip(bytes)
        .map(fit)
        .fold(u128::MAX, |all, one| all & one)
}

/// A quick no for nearly every word.
#[inline(always)]
pub(super) fn may_begin(text: &[u8]) -> bool {
    let head = text.first_chunk().copied();
    let head: [u8; PLACES] = head.unwrap_or_else(|| {
        std::array::from_fn(|at| text.get(at).copied().unwrap_or(UNKNOWN as u8))
    });
    let [a, b, c, ..] = head;
    // After a disguised character, the later bytes are out of step with the places.
    fitting([a, b, c]) != 0
        && if head.is_ascii() {
            fitting(head) != 0
        } else {
            may_be_disguised(text)
        }
}

/// Whether the first character that is not ASCII may stand for one that is, or for nothing.
#[inline(never)]
fn may_be_disguised(text: &[u8]) -> bool {
    let other = text.get(text.iter().take_while(|byte| byte.is_ascii()).count()..);
    let head = other
        .map(|it| it.get(..4).unwrap_or(it))
        .unwrap_or_default();
    let first = head
        .utf8_chunks()
        .next()
        .and_then(|it| it.valid().chars().next());
    first.is_none_or(|c| fold(c).is_ascii_graphic() || is_invisible(c))
}

/// The formats that may begin with these characters, in order.
pub(super) fn formats(first: [char; 3]) -> impl Iterator<Item = &'static Format> {
    let mut left = fitting(first.map(|c| if c.is_ascii() { c as u8 } else { b' ' }));
    std::iter::from_fn(move || {
        let format = FORMATS.get(left.trailing_zeros() as usize)?;
        left &= left - 1;
        Some(format)
    })
}
