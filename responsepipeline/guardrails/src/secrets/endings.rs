//! Whether a text may end with one of many words, in either case.

use fearless_simd::prelude::*;

use crate::text::{Block, bits};

/// So many of a word's last bytes are compared.
pub(super) const PLACES: usize = 7;

/// Tells whether a text may end with one of up to 127 words.
pub(super) struct Endings {
    /// For each of the last bytes and its value, a bit for each word that it fits.
    fits: [[u128; 256]; PLACES],
}

impl Endings {
    #[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
    pub(super) const fn new(mut lists: &[&[&str]]) -> Self {
        let (mut fits, mut bit) = ([[0; 256]; PLACES], 1u128);
        while let [list, later @ ..] = lists {
            let mut words = *list;
            while let [word, rest @ ..] = words {
                let (word, mut cell) = (word.as_bytes(), 0);
                while cell < PLACES * 256 {
                    let (place, byte) = (cell / 256, cell as u8);
                    let is_fit = match (word.len() + place).checked_sub(PLACES) {
                        // Most letters beyond ASCII differ from their capitals in this bit too.
                        Some(at) => word[at] | 0x20 == byte | 0x20,
                        None => true,
                    };
                    if is_fit {
                        fits[place][byte as usize] |= bit;
                    }
                    cell += 1;
                }
                (words, bit) = (rest, bit * 2);
            }
            lists = later;
        }
        Self { fits }
    }

    #[inline(always)]
    pub(super) fn fits(&self, text: &[u8]) -> bool {
        match text.last_chunk() {
            Some(last) => self.fits_bytes(last),
            None => self.fits_short(text),
        }
    }

    #[inline(always)]
    fn fits_bytes(&self, last: &[u8; PLACES]) -> bool {
        let fit =
            |(fits, byte): (&[u128; 256], &u8)| fits.get(usize::from(*byte)).copied().unwrap_or(0);
        self.fits
            .iter()
            .zip(last)
            .map(fit)
            .fold(u128::MAX, |all, one| all & one)
            != 0
    }

    #[cold]
    fn fits_short(&self, text: &[u8]) -> bool {
        let mut last = [b' '; PLACES];
        let places = last.iter_mut().rev().zip(text.iter().rev());
        places.for_each(|(place, byte)| *place = *byte);
        self.fits_bytes(&last)
    }
}

/// As [`Endings`], by five bits of each of the last four bytes: rougher, and cheap enough to ask of
/// every word.
pub(super) struct Tails {
    /// The words are dealt into eight groups. For each place, two tables have a bit for each group that
    /// fits: one by a byte's lowest four bits, and one by the four above its lowest.
    groups: [[[u8; 16]; 2]; 4],
    /// What the groups let through is then looked up by its hash, which names a bit.
    hashes: [u64; (1 << Self::BITS) / 64],
}

impl Tails {
    const BITS: u32 = 17;

    #[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
    pub(super) const fn new(mut lists: &[&[&str]]) -> Self {
        let (mut groups, mut hashes) = ([[[0; 16]; 2]; 4], [0; (1 << Self::BITS) / 64]);
        while let [list, later @ ..] = lists {
            let mut words = *list;
            while let [word, rest @ ..] = words {
                // Anything may come before a short word, which would blunt a longer one's group.
                let mut any = 1usize << (5 * 4usize.saturating_sub(word.len()));
                while any > 0 {
                    any -= 1;
                    let (one, two) = (any as u8, (any >> 5) as u8);
                    let (tail, group) = match *word.as_bytes() {
                        [.., a, b, c, d] => ([a, b, c, d], 3 + d % 5),
                        [b, c, d] => ([one, b, c, d], 1 + d % 2),
                        [c, d] => ([two, one, c, d], 0),
                        _ => ([0; 4], 0),
                    };
                    let mut place = 0;
                    while place < tail.len() {
                        groups[place][0][tail[place] as usize % 16] |= 1 << group;
                        groups[place][1][tail[place] as usize / 2 % 16] |= 1 << group;
                        place += 1;
                    }
                    let slot = Self::slot(u32::from_le_bytes(tail));
                    hashes[slot / 64] |= 1 << (slot % 64);
                }
                words = rest;
            }
            lists = later;
        }
        Self { groups, hashes }
    }

    #[inline(always)]
    const fn slot(tail: u32) -> usize {
        ((tail & 0x1F1F_1F1F).wrapping_mul(0x9E37_79B1) >> (32 - Self::BITS)) as usize
    }

    /// Those of these bytes of a block before which a word may end.
    #[inline(always)]
    pub(super) fn among<S: Simd>(&self, block: Block<'_, S>, ends: u64) -> u64 {
        let [a, b, c, d] = &self.groups;
        let fitting = fitting(block, -4, a)
            & fitting(block, -3, b)
            & fitting(block, -2, c)
            & fitting(block, -1, d);
        let (mut left, mut found) = (ends & !bits(fitting.simd_eq(0)), 0);
        loop {
            // Few blocks have more, so the loop's end is easy to predict.
            for _ in 0..3 {
                let (lowest, slot) = (
                    left & left.wrapping_neg(),
                    Self::slot(block.four_before(left.trailing_zeros())),
                );
                let is_known = self
                    .hashes
                    .get(slot / 64)
                    .map_or(0, |word| word >> (slot % 64) & 1);
                (found, left) = (found | (lowest * is_known), left ^ lowest);
            }
            if left == 0 {
                break;
            }
        }
        found
    }
}

#[inline(always)]
fn fitting<S: Simd>(
    block: Block<'_, S>,
    distance: isize,
    [low, high]: &[[u8; 16]; 2],
) -> fearless_simd::u8x64<S> {
    let bytes = block.shifted(distance);
    bytes.look_up(low, 0) & bytes.look_up(high, 1)
}
