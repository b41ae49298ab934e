/// FNV-1a, which does not depend on where the bytes were cut, and can be computed at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    pub(crate) const EMPTY: Self = Self(0xCBF2_9CE4_8422_2325);

    #[inline]
    pub(crate) const fn then(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x100_0000_01B3);
            bytes = rest;
        }
        self
    }

    /// The fingerprint of a path, one step further down. No text has the byte between the steps.
    pub(crate) const fn step(self, name: &[u8]) -> Self {
        self.then(&[0xFF]).then(name)
    }

    pub(crate) const fn short(self) -> u32 {
        (self.0 >> 32) as u32 ^ self.0 as u32
    }
}

impl Default for Fingerprint {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Stands for some words that are not kept.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Print {
    pub(crate) len: usize,
    fingerprint: Fingerprint,
}

impl Print {
    #[inline]
    pub(crate) fn of(words: &str) -> Self {
        let [print] = Self::each_then([Self::default()], words);
        print
    }

    /// Each as it is once its text has gone on with these words, which are read once for all.
    #[inline(always)]
    pub(crate) fn each_then<const N: usize>(mut prints: [Self; N], words: &str) -> [Self; N] {
        for byte in words.bytes() {
            for print in &mut prints {
                print.fingerprint = print.fingerprint.then(&[byte]);
            }
        }
        prints.map(|print| Self {
            len: print.len + words.len(),
            ..print
        })
    }
}
