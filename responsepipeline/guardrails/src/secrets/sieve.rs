//! Where any of many words may end: rougher than `Endings`, and cheap enough to ask of every byte.
//!
//! The words are dealt into eight groups. For each of a word's last places, a table tells which groups
//! have a given value there. A word may end where some group fits every place.

use fearless_simd::prelude::*;

use crate::text::{Block, bits};

/// So many of a word's last bytes are compared.
const PLACES: usize = 5;

/// A byte's value is its lowest five bits, so letter case is lost. Each byte before the last is first
/// mixed with that one, or the common letters would fit every group.
const VALUES: usize = 32;

/// For each place, a bit for each value that some word of a group has there.
type Outline = [u32; PLACES];

/// It passes every place at which one of its words ends, in either case, and a few others.
pub(super) struct Sieve {
    /// For each place and value, a bit for each group that fits.
    groups: [[u8; VALUES]; PLACES],
}

impl Sieve {
    #[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
    pub(super) const fn new(lists: &[&[&str]]) -> Self {
        let (outlines, mut groups, mut cell) = (deal(lists), [[0; VALUES]; PLACES], 0);
        while cell < outlines.len() * PLACES * VALUES {
            let (group, place, value) = (
                cell / VALUES / PLACES,
                cell / VALUES % PLACES,
                cell % VALUES,
            );
            groups[place][value] |= ((outlines[group][place] >> value & 1) as u8) << group;
            cell += 1;
        }
        Self { groups }
    }

    /// The bytes of a block before which a word may end.
    #[inline(always)]
    pub(super) fn ends_in<S: Simd>(&self, block: Block<'_, S>) -> u64 {
        let ([a, b, c, d, e], last) = (&self.groups, block.shifted(-1));
        let fitting = block.shifted(-5).xor(last).look_up(a)
            & block.shifted(-4).xor(last).look_up(b)
            & block.shifted(-3).xor(last).look_up(c)
            & block.shifted(-2).xor(last).look_up(d)
            & last.look_up(e);
        !bits(fitting.simd_eq(0))
    }
}

/// Puts each word into the group whose [`breadth`] it adds least to.
#[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
const fn deal(mut lists: &[&[&str]]) -> [Outline; 8] {
    let mut groups = [[0; PLACES]; 8];
    while let [list, later @ ..] = lists {
        let mut words = *list;
        while let [word, rest @ ..] = words {
            // A short word fits anything in its first places, which would blunt a longer one's group.
            let (mut group, end) = match word.len() {
                ..=2 => (0, 1),
                3 => (1, 3),
                _ => (3, groups.len()),
            };
            let (mut best, mut least) = (group, u32::MAX);
            while group < end {
                let more = breadth(with(groups[group], word)) - breadth(groups[group]);
                if more < least {
                    (best, least) = (group, more);
                }
                group += 1;
            }
            (groups[best], words) = (with(groups[best], word), rest);
        }
        lists = later;
    }
    groups
}

#[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
const fn with(mut group: Outline, word: &str) -> Outline {
    let (word, mut place) = (word.as_bytes(), 0);
    let last = word[word.len() - 1];
    while place < PLACES {
        group[place] |= match (word.len() + place).checked_sub(PLACES) {
            Some(_) if place == PLACES - 1 => 1 << (last as usize % VALUES),
            Some(at) => 1 << ((word[at] ^ last) as usize % VALUES),
            None => u32::MAX,
        };
        place += 1;
    }
    group
}

/// How many texts fit.
const fn breadth([a, b, c, d, e]: Outline) -> u32 {
    a.count_ones() * b.count_ones() * c.count_ones() * d.count_ones() * e.count_ones()
}
