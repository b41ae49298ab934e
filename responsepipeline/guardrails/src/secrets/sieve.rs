//! Whether a name holds any of many words, in a few instructions a byte.
//!
//! The words are dealt into eight groups. A table tells, for each pair of bytes, which groups have no
//! word with that pair in each of its last four places. Shifting and joining those entries leaves
//! the groups that fit all four: the shift-or algorithm.

/// So many pairs are compared. The rest of a state keeps the verdicts on the bytes before.
const PLACES: usize = 4;

/// It passes every place at which one of its words ends, in either case, and a few others.
pub(super) struct Sieve {
    /// For each [`pair`], a byte for each place, with a bit for each group that does not fit.
    misfits: [u64; 256],
    /// The state after spaces, which stand for what lies before a text.
    start: u64,
}

/// Letter case is lost, with much else.
#[inline(always)]
const fn pair(before: u8, byte: u8) -> u8 {
    (before << 3).wrapping_add(byte & 0x1F)
}

impl Sieve {
    #[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
    pub(super) const fn new(mut lists: &[&[&str]]) -> Self {
        let (mut misfits, mut count) = ([u32::MAX as u64; 256], 0);
        while let [list, later @ ..] = lists {
            let mut words = *list;
            while let [word, rest @ ..] = words {
                // A short word fits anything in its first places, which would blunt a longer one's group.
                let group = match word.len() {
                    ..=2 => 0,
                    3 => 1 + count % 2,
                    4 => 3,
                    _ => 4 + count % 4,
                };
                let (word, mut cell) = (word.as_bytes(), 0);
                while cell < PLACES * 256 {
                    let (place, index) = (cell / 256, cell % 256);
                    let is_fit = match (word.len() + place).checked_sub(PLACES + 1) {
                        Some(at) => pair(word[at], word[at + 1]) as usize == index,
                        None => true,
                    };
                    misfits[index] &= !((is_fit as u64) << (8 * place + group));
                    cell += 1;
                }
                (words, count) = (rest, count + 1);
            }
            lists = later;
        }
        let spaces = misfits[pair(b' ', b' ') as usize];
        let start = spaces | spaces << 8 | spaces << 16;
        Self { misfits, start }
    }

    #[inline(always)]
    pub(super) fn begin(&self) -> Sifting<'_> {
        Sifting {
            sieve: self,
            state: self.start,
            before: b' ',
        }
    }
}

/// One text on its way through a sieve.
pub(super) struct Sifting<'a> {
    sieve: &'a Sieve,
    state: u64,
    before: u8,
}

impl Sifting<'_> {
    /// Takes the next byte.
    #[inline(always)]
    pub(super) fn may_end_with(&mut self, byte: u8) -> bool {
        let misfits = self.sieve.misfits.get(usize::from(pair(self.before, byte)));
        (self.state, self.before) = (self.state << 8 | misfits.copied().unwrap_or(0), byte);
        (self.state >> (8 * (PLACES - 1))) as u8 != u8::MAX
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_passed_wherever_it_ends() {
        const WORDS: [&str; 5] = ["pw", "key", "salt", "password", "密码"];
        let sieve = Sieve::new(&[&WORDS]);
        for (word, before) in WORDS
            .iter()
            .flat_map(|word| (0..8).map(move |it| (word, it)))
        {
            let text = format!("{}{}..", ".".repeat(before), word.to_uppercase());
            let mut sifting = sieve.begin();
            let ends = (1..)
                .zip(text.bytes())
                .filter(|(_, byte)| sifting.may_end_with(*byte));
            assert_eq!(
                Vec::from_iter(ends.map(|(end, _)| end)),
                [before + word.len()],
                "{text}"
            );
        }
    }
}
