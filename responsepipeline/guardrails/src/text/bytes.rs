//! Tests of single bytes that take no branch.

/// How many bytes [`count_trailing`] reads.
const TAIL: usize = 16;

/// `(low..=high).contains(&byte)`, without a branch.
#[inline(always)]
pub(crate) const fn in_range(byte: u8, low: u8, high: u8) -> bool {
    byte.wrapping_sub(low) <= high - low
}

/// Makes a table with an entry for each byte, at compile time.
macro_rules! byte_table {
    (|$byte:ident| $entry:expr) => {{
        let (mut table, mut $byte) = ([0; 256], 0u8);
        #[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
        loop {
            table[$byte as usize] = $entry;
            if $byte == u8::MAX {
                break $crate::text::ByteTable(table);
            }
            $byte += 1;
        }
    }};
}

pub(crate) use byte_table;

/// Some flags for each byte.
pub(crate) struct ByteTable(pub(crate) [u8; 256]);

impl ByteTable {
    #[inline(always)]
    pub(crate) fn of(&self, byte: u8) -> u8 {
        self.0.get(usize::from(byte)).copied().unwrap_or(0)
    }
}

/// How many bytes at the end pass a test that has no branch, unless it is too many or too few to
/// count in one go.
#[inline(always)]
pub(crate) fn count_trailing(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let mut misses = *bytes.last_chunk::<TAIL>()?;
    for byte in &mut misses {
        *byte = u8::from(!wanted(*byte));
    }
    let count = u128::from_le_bytes(misses).leading_zeros() as usize / 8;
    (count < TAIL).then_some(count)
}
