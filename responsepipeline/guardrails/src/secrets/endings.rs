//! Whether a text may end with one of many words, in either case.

/// So many of a word's last bytes are compared.
const PLACES: usize = 7;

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

/// As [`Endings`], by the last four bytes alone: rougher, and cheap enough to ask of every word.
pub(super) struct Tails([bool; 1 << Self::BITS]);

impl Tails {
    const BITS: u32 = 14;

    #[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
    pub(super) const fn new(mut lists: &[&[&str]]) -> Self {
        let mut is_tail = [false; 1 << Self::BITS];
        while let [list, later @ ..] = lists {
            let mut words = *list;
            while let [word, rest @ ..] = words {
                // Anything may come before a short word.
                let mut any = 64u8;
                while any > 0 {
                    any -= 1;
                    let tail = match *word.as_bytes() {
                        [.., a, b, c, d] => [a, b, c, d],
                        [b, c, d] => [any, b, c, d],
                        [c, d] => [any >> 5, any, c, d],
                        _ => [0; 4],
                    };
                    is_tail[Self::slot(u32::from_le_bytes(tail))] = true;
                }
                words = rest;
            }
            lists = later;
        }
        Self(is_tail)
    }

    /// Of the furthest byte only one bit counts, so that a word of two letters fills few slots.
    #[inline(always)]
    const fn slot(tail: u32) -> usize {
        ((tail & 0x1F1F_1F01).wrapping_mul(0x9E37_79B1) >> (32 - Self::BITS)) as usize
    }

    #[inline(always)]
    pub(super) fn may_have(&self, tail: u32) -> bool {
        self.0.get(Self::slot(tail)).is_some_and(|it| *it)
    }
}
