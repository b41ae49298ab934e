//! The prefilter: finds the few places where a rule has to look, many bytes at a time.

use std::marker::PhantomData;

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x16, u8x64};

const BLOCK: usize = 64;

/// How many bytes before a block, and after it, a marker may see.
const BEHIND: usize = 4;
const AHEAD: usize = 16;

/// Stands for the bytes beyond either end of a text. It is not ASCII, and begins no character.
const PADDING: u8 = 0x80;

/// It is quicker to read a text of up to so many bytes one by one than as a block.
pub(crate) const LONGEST_BY_BYTES: usize = 24;

/// A longer text is scanned at once, since a glance that fails would have read it for nothing.
pub(crate) const LONGEST_GLANCE: usize = 256;

/// Picks out bytes.
pub(crate) trait Marker {
    /// A bit for each byte of the block that is worth a look, the lowest for the first. It must pick no
    /// byte in the middle of a character, and a byte that is not ASCII may stand for anything.
    ///
    /// A branch that goes either way costs more than the work that it saves, so keep them for rare bytes.
    /// It is compiled for each kind of processor, so it and all that it calls must be `#[inline(always)]`.
    fn pick<S: Simd>(block: Block<'_, S>) -> u64;
}

/// 64 bytes of a text, and a few on either side.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a, S> {
    simd: S,
    bytes: &'a [u8; BEHIND + BLOCK + AHEAD],
}

/// 64 bytes, to ask one question of all.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd>(u8x64<S>);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub(crate) fn is(self, byte: u8) -> mask8x64<S> {
        self.0.simd_eq(byte)
    }

    #[inline(always)]
    pub(crate) fn at_least(self, low: u8) -> mask8x64<S> {
        self.0.simd_ge(low)
    }

    #[inline(always)]
    pub(crate) fn within(self, low: u8, high: u8) -> mask8x64<S> {
        (self.0 - low).simd_le(high - low)
    }

    #[inline(always)]
    pub(crate) fn is_digit(self) -> mask8x64<S> {
        self.within(b'0', b'9')
    }

    #[inline(always)]
    pub(crate) fn is_letter(self) -> mask8x64<S> {
        Self(self.0 | 0x20).within(b'a', b'z')
    }

    #[inline(always)]
    pub(crate) fn is_not_ascii(self) -> mask8x64<S> {
        self.at_least(0x80)
    }

    /// For each byte, the entry that four of its bits choose, from the bit `lowest` up.
    #[inline(always)]
    pub(crate) fn look_up(self, table: &[u8; 16], lowest: u32) -> u8x64<S> {
        let table = u8x64::block_splat(u8x16::load_array_ref(self.0.simd, table));
        table.swizzle_dyn_within_blocks(self.0 >> lowest & 0x0F)
    }
}

/// A bit for each answer.
#[inline(always)]
pub(crate) fn bits<S: Simd>(answers: mask8x64<S>) -> u64 {
    answers.to_bitmask()
}

/// The bits of a block, with those of the bytes after it above them.
#[inline(always)]
pub(crate) fn bits_and_ahead<S: Simd>(own: mask8x64<S>, ahead: mask8x64<S>) -> u128 {
    u128::from(bits(ahead) >> (BLOCK - AHEAD)) << BLOCK | u128::from(bits(own))
}

#[expect(
    clippy::indexing_slicing,
    reason = "every index is below a constant length"
)]
impl<S: Simd> Block<'_, S> {
    /// For each byte of the block, the one so far after it.
    #[inline(always)]
    pub(crate) fn shifted(self, distance: isize) -> Lanes<S> {
        let from = BEHIND.wrapping_add_signed(distance);
        Lanes(u8x64::from_slice(
            self.simd,
            &self.bytes[from..from + BLOCK],
        ))
    }

    #[inline(always)]
    pub(crate) fn own(self) -> Lanes<S> {
        self.shifted(0)
    }

    /// For [`bits_and_ahead`].
    #[inline(always)]
    pub(crate) fn ahead(self) -> Lanes<S> {
        self.shifted(AHEAD as isize)
    }

    /// The byte before the block.
    #[inline(always)]
    pub(crate) fn before(self) -> u8 {
        self.bytes[BEHIND - 1]
    }

    /// The four bytes before the one that this bit stands for, the nearest in the highest place.
    #[inline(always)]
    pub(crate) fn four_before(self, bit: u32) -> u32 {
        let bytes = self.bytes[bit as usize % BLOCK..].first_chunk().copied();
        u32::from_le_bytes(bytes.unwrap_or_default())
    }

    /// A bit for each byte that passes, given the one before it and the two after. Write the test with
    /// `&` and `|` and no branch, so that it is vectorised. It is slower than asking [`Lanes`].
    #[inline(always)]
    pub(crate) fn bits_by(self, test: impl Fn([u8; 4]) -> bool) -> u64 {
        let mut flags = [0u8; BLOCK];
        for (i, flag) in flags.iter_mut().enumerate() {
            let byte = |distance: usize| self.bytes[BEHIND - 1 + i + distance];
            *flag = test([byte(0), byte(1), byte(2), byte(3)]).into();
        }
        bits(u8x64::load_array(self.simd, flags).simd_eq(1))
    }
}

/// The bytes that come right after one of these. `before` says whether the byte before the block is one.
#[inline(always)]
pub(crate) fn after(bits: u64, before: bool) -> u64 {
    bits << 1 | u64::from(before)
}

/// The bytes of a block at which `N` of these begin in a row.
#[inline(always)]
pub(crate) fn runs_of<const N: usize>(mut bits: u128) -> u64 {
    const { assert!(N <= AHEAD + 1) };
    let mut known = 1;
    while known < N {
        let step = known.min(N - known);
        (bits, known) = (bits & bits >> step, known + step);
    }
    bits as u64
}

/// The offsets that a [`Marker`] picks, in order.
pub(crate) struct Marks<'a, M> {
    bytes: &'a [u8],
    /// The offset that the lowest bit of `found` stands for.
    base: usize,
    found: u64,
    unread: usize,
    marker: PhantomData<M>,
}

impl<'a, M: Marker> Marks<'a, M> {
    #[inline(always)]
    pub(crate) fn new(text: &'a str, start: usize) -> Self {
        Self {
            bytes: text.as_bytes(),
            base: start,
            found: 0,
            unread: start,
            marker: PhantomData,
        }
    }
}

impl<M: Marker> Iterator for Marks<'_, M> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.found == 0 {
            if self.unread >= self.bytes.len() {
                return None;
            }
            (self.base, self.found) = first_marked_block::<M>(self.bytes, self.unread);
            self.unread = self.base + BLOCK;
        }
        let ahead = std::num::NonZero::new(self.found)?.trailing_zeros();
        self.found &= self.found - 1;
        Some(self.base + ahead as usize)
    }
}

/// The offset and marks of the first block from `at` on that has any, or else of the last.
#[inline(never)]
fn first_marked_block<M: Marker>(bytes: &[u8], at: usize) -> (usize, u64) {
    dispatch!(Level::new(), simd => read_blocks::<M, _>(simd, bytes, at))
}

#[inline(always)]
fn read_blocks<M: Marker, S: Simd>(simd: S, bytes: &[u8], mut at: usize) -> (usize, u64) {
    let mut padded;
    loop {
        let around = bytes.get(at.wrapping_sub(BEHIND)..);
        let block = match around.and_then(<[u8]>::first_chunk) {
            Some(block) => block,
            None => {
                padded = [PADDING; BEHIND + BLOCK + AHEAD];
                let known = bytes.get(at.saturating_sub(BEHIND)..).unwrap_or_default();
                let room = padded
                    .get_mut(BEHIND.saturating_sub(at)..)
                    .unwrap_or_default();
                let len = known.len().min(room.len());
                if let Some((room, known)) = room.get_mut(..len).zip(known.get(..len)) {
                    room.copy_from_slice(known);
                }
                &padded
            }
        };
        let (found, left) = (M::pick(Block { simd, bytes: block }), bytes.len() - at);
        if left <= BLOCK {
            return (at, found & u64::MAX >> (BLOCK - left));
        }
        if found != 0 {
            return (at, found);
        }
        at += BLOCK;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first `a` of three, unless it follows `b`.
    struct Triples;

    impl Marker for Triples {
        fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
            let after_b = after(bits(block.own().is(b'b')), block.before() == b'b');
            let triples =
                runs_of::<3>(bits_and_ahead(block.own().is(b'a'), block.ahead().is(b'a')));
            assert_eq!(triples, block.bits_by(|[_, run @ ..]| run == *b"aaa"));
            triples & !after_b
        }
    }

    #[test]
    fn marks_are_found_wherever_blocks_and_the_text_end() {
        for (left, right) in (0..140).flat_map(|left| [0, 1, 17, 90].map(|right| (left, right))) {
            let text = format!("{}aaa.baaa{}", ".".repeat(left), ".".repeat(right));
            for from in [0, left / 2, left] {
                assert_eq!(Vec::from_iter(Marks::<Triples>::new(&text, from)), [left]);
            }
            assert_eq!(Marks::<Triples>::new(&text, left + 1).next(), None);
        }
    }
}
