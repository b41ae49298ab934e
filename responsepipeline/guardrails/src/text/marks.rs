//! The prefilter: finds the few places where a rule has to look, many bytes at a time.

use std::{marker::PhantomData, num::NonZero};

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x32, u8x64};

pub(crate) const BLOCK: usize = 64;

/// How many bytes before a block, and after it, a marker may see.
const BEHIND: usize = 8;
const AHEAD: usize = 8;

/// So many blocks are read in one go. To stop at each that has a mark would be a branch that goes either way.
const BATCH: usize = u32::BITS as usize;

/// Stands for the bytes beyond either end of a text. It is not ASCII, and begins no character.
const PADDING: u8 = 0x80;

/// It is quicker to read a text of up to so many bytes one by one than as a block.
pub(crate) const LONGEST_BY_BYTES: usize = 24;

/// A longer text is scanned at once, since a glance that fails would have read it for nothing.
pub(crate) const LONGEST_GLANCE: usize = 256;

/// Picks out bytes.
pub(crate) trait Marker {
    /// How many of a block's first bytes it judges. The next block begins with the rest, so their bits
    /// can tell what comes after the others.
    const JUDGED: usize = BLOCK;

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

    #[inline(always)]
    pub(crate) fn xor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    /// For each byte, the entry that its lowest five bits choose.
    #[inline(always)]
    pub(crate) fn look_up(self, table: &[u8; 32]) -> u8x64<S> {
        let table = u8x32::load_array_ref(self.0.simd, table);
        if S::u8s::LEN == BLOCK {
            return table.combine(table).swizzle_dyn(self.0 & 0x1F);
        }
        // Narrower registers are quick only with tables of sixteen.
        let ((low, high), index) = (table.split(), self.0 & 0x0F);
        (self.0 & 0x10).simd_eq(0).select(
            u8x64::block_splat(low).swizzle_dyn_within_blocks(index),
            u8x64::block_splat(high).swizzle_dyn_within_blocks(index),
        )
    }
}

/// A bit for each answer.
#[inline(always)]
pub(crate) fn bits<S: Simd>(answers: mask8x64<S>) -> u64 {
    answers.to_bitmask()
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

/// The bytes at which `N` of these begin in a row within the block.
#[inline(always)]
pub(crate) fn runs_of<const N: usize>(mut bits: u64) -> u64 {
    let mut known = 1;
    while known < N {
        let step = known.min(N - known);
        (bits, known) = (bits & bits >> step, known + step);
    }
    bits
}

/// The offsets that a [`Marker`] picks, in order.
pub(crate) struct Marks<'a, M> {
    bytes: &'a [u8],
    /// The offset of the batch's first block.
    base: usize,
    /// The marks that are left in each block of the batch.
    batch: [u64; BATCH],
    /// A bit for each block that has any.
    marked: u32,
    unread: usize,
    marker: PhantomData<M>,
}

impl<'a, M: Marker> Marks<'a, M> {
    #[inline(always)]
    pub(crate) fn new(text: &'a str, start: usize) -> Self {
        Self {
            bytes: text.as_bytes(),
            base: start,
            batch: [0; BATCH],
            marked: 0,
            unread: start,
            marker: PhantomData,
        }
    }
}

impl<M: Marker> Iterator for Marks<'_, M> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.marked == 0 {
            if self.unread >= self.bytes.len() {
                return None;
            }
            (self.base, self.unread) = (self.unread, self.unread + BATCH * M::JUDGED);
            self.marked = read_batch::<M>(self.bytes, self.base, &mut self.batch);
        }
        let index = self.marked.trailing_zeros() as usize % BATCH;
        let marks = self.batch.get_mut(index)?;
        let ahead = NonZero::new(*marks)?.trailing_zeros() as usize;
        *marks &= *marks - 1;
        self.marked &= self.marked - u32::from(*marks == 0);
        Some(self.base + index * M::JUDGED + ahead)
    }
}

/// Fills in the marks of the blocks from `at` on, and returns a bit for each block that has any.
#[inline(never)]
fn read_batch<M: Marker>(bytes: &[u8], at: usize, batch: &mut [u64; BATCH]) -> u32 {
    dispatch!(Level::new(), simd => read_blocks::<M, _>(simd, bytes, at, batch))
}

#[inline(always)]
fn read_blocks<M: Marker, S: Simd>(
    simd: S,
    bytes: &[u8],
    mut at: usize,
    batch: &mut [u64; BATCH],
) -> u32 {
    let (mut marked, mut index) = (0, 0);
    while index < BATCH && at < bytes.len() {
        let mut keep = |index: usize, picked: u64, judged: usize| {
            let marks = picked & u64::MAX >> (BLOCK - judged);
            if let Some(slot) = batch.get_mut(index) {
                *slot = marks;
            }
            marked |= u32::from(marks != 0) << index;
        };
        // Blocks within the text have a loop of their own, which keeps it tight.
        let mut rest = bytes.get(at.wrapping_sub(BEHIND)..).unwrap_or_default();
        while let Some(bytes) = rest.first_chunk()
            && index < BATCH
        {
            keep(index, M::pick(Block { simd, bytes }), M::JUDGED);
            (index, at) = (index + 1, at + M::JUDGED);
            rest = rest.get(M::JUDGED..).unwrap_or_default();
        }
        if index < BATCH {
            let judged = M::JUDGED.min(bytes.len() - at);
            let bytes = &padded(bytes, at);
            keep(index, M::pick(Block { simd, bytes }), judged);
            (index, at) = (index + 1, at + M::JUDGED);
        }
    }
    marked
}

/// The block at `at`, where what a marker may see reaches beyond the text.
#[inline(always)]
fn padded(bytes: &[u8], at: usize) -> [u8; BEHIND + BLOCK + AHEAD] {
    let mut padded = [PADDING; BEHIND + BLOCK + AHEAD];
    let known = bytes.get(at.saturating_sub(BEHIND)..).unwrap_or_default();
    let room = padded
        .get_mut(BEHIND.saturating_sub(at)..)
        .unwrap_or_default();
    let len = known.len().min(room.len());
    if let Some((room, known)) = room.get_mut(..len).zip(known.get(..len)) {
        room.copy_from_slice(known);
    }
    padded
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first `a` of three, unless it follows `b`.
    struct Triples;

    impl Marker for Triples {
        const JUDGED: usize = BLOCK - 2;

        fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
            let triples = runs_of::<3>(bits(block.own().is(b'a')));
            let by_bytes = block.bits_by(|[_, run @ ..]| run == *b"aaa");
            assert_eq!(triples, by_bytes & u64::MAX >> 2);
            triples & !bits(block.shifted(-1).is(b'b'))
        }
    }

    #[test]
    fn marks_are_found_wherever_blocks_and_the_text_end() {
        for (left, right) in (0..2100).flat_map(|left| [0, 1, 17, 90].map(|right| (left, right))) {
            let text = format!("{}aaa.baaa{}", ".".repeat(left), ".".repeat(right));
            for from in [0, left / 2, left] {
                assert_eq!(Vec::from_iter(Marks::<Triples>::new(&text, from)), [left]);
            }
            assert_eq!(Marks::<Triples>::new(&text, left + 1).next(), None);
        }
    }
}
