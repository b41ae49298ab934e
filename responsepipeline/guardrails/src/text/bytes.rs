//! Quick tests of bytes.

/// `(low..=high).contains(&byte)`, without a branch.
#[inline(always)]
pub(crate) const fn in_range(byte: u8, low: u8, high: u8) -> bool {
    byte.wrapping_sub(low) <= high - low
}

/// How many bytes at the end of a text are wanted, if fewer than `N` are.
#[inline(always)]
pub(crate) fn run_at_end<const N: usize>(
    text: &[u8],
    wanted: impl Fn(u8) -> bool,
) -> Option<usize> {
    let is_end = |byte: &u8| !wanted(*byte);
    // With a known length, the loop is unrolled.
    match text.last_chunk::<N>() {
        Some(last) => last.iter().rev().position(is_end),
        None => text.iter().rev().position(is_end).or(Some(text.len())),
    }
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

    /// Whether no byte of a short text has a flag.
    #[inline(always)]
    pub(crate) fn flags_none(&self, text: &[u8]) -> bool {
        text.iter().fold(0, |any, byte| any | self.of(*byte)) == 0
    }
}
