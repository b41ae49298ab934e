//! Which formats can begin with given bytes.

use super::formats::{FORMATS, Format};
use crate::text::{fold, is_invisible};

/// Stands for a byte that is not known: one that is yet to come, or a disguised character.
const UNKNOWN: u8 = 0;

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
        fits[place][UNKNOWN as usize] = u128::MAX;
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

/// A quick no for nearly every word: whether a prefix or a PEM header may begin at `at`.
#[inline(always)]
pub(super) fn may_begin(text: &str, at: usize) -> bool {
    let first = match *text.as_bytes().get(at..).unwrap_or_default() {
        [a, b, c, ..] => [a, b, c],
        [a, b] => [a, b, UNKNOWN],
        [a] => [a, UNKNOWN, UNKNOWN],
        [] => [UNKNOWN; 3],
    };
    fitting(first) != 0 && may_go_on(text, at)
}

/// The same, once three bytes fit.
#[inline(never)]
fn may_go_on(text: &str, at: usize) -> bool {
    let (before, rest) = text.as_bytes().split_at_checked(at).unwrap_or_default();
    let head: [u8; PLACES] = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(UNKNOWN));
    // After a disguised character, the later bytes are out of step with the places.
    if let Some(ahead) = head.iter().position(|byte| !byte.is_ascii()) {
        let other = text.get(at + ahead..).and_then(|it| it.chars().next());
        return other.is_none_or(|c| fold(c).is_ascii_graphic() || is_invisible(c));
    }
    let fitting = fitting(head);
    // A format's bit stands for any mix of its prefixes, so they are compared too. Not with two bytes,
    // which `token` holds back by the bits alone, nor after what may be a URL's colon in disguise.
    if rest.len() < 3 || fitting & PEM != 0 || before.last().is_some_and(|it| !it.is_ascii()) {
        return fitting != 0;
    }
    let head = head.iter().take(rest.len());
    let mut prefixes = each(fitting).flat_map(|format| format.prefixes);
    prefixes.any(|prefix| prefix.bytes().zip(head.clone()).all(|(a, b)| a == *b))
}

/// The formats that may begin with these characters, in order.
pub(super) fn formats(first: [char; 3]) -> impl Iterator<Item = &'static Format> {
    each(fitting(
        first.map(|c| if c.is_ascii() { c as u8 } else { b' ' }),
    ))
}

fn each(mut left: u128) -> impl Iterator<Item = &'static Format> {
    std::iter::from_fn(move || {
        let format = FORMATS.get(left.trailing_zeros() as usize)?;
        left &= left - 1;
        Some(format)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_may_begin_wherever_it_is_cut() {
        let prefixes = FORMATS.iter().flat_map(|format| format.prefixes);
        for prefix in prefixes.chain(&["BEGIN"]) {
            let text = format!(" {prefix}0000");
            for cut in (1..=text.len()).filter_map(|end| text.get(..end)) {
                assert!(may_begin(cut, 1), "{cut}");
            }
        }
        // It has a letter of `ext_`, `scauth_` or `sc_` in each place.
        assert!(!may_begin("exact", 0));
    }
}
