//! Whether a text may end with one of many words, in either case.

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

    /// Whether a word may end with this character, whatever comes before it.
    pub(super) fn fits_character(&self, bytes: &[u8]) -> bool {
        let places = self.fits.iter().rev().zip(bytes.iter().rev());
        places.map(fit).fold(u128::MAX, |all, one| all & one) != 0
    }

    #[inline(always)]
    fn fits_bytes(&self, last: &[u8; PLACES]) -> bool {
        let places = self.fits.iter().zip(last);
        places.map(fit).fold(u128::MAX, |all, one| all & one) != 0
    }

    #[cold]
    fn fits_short(&self, text: &[u8]) -> bool {
        let mut last = [b' '; PLACES];
        let places = last.iter_mut().rev().zip(text.iter().rev());
        places.for_each(|(place, byte)| *place = *byte);
        self.fits_bytes(&last)
    }
}

#[inline(always)]
fn fit((fits, byte): (&[u128; 256], &u8)) -> u128 {
    fits.get(usize::from(*byte)).copied().unwrap_or(0)
}
