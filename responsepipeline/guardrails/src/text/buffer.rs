/// A short string on the stack.
pub(crate) struct Buffer<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Buffer<N> {
    pub(crate) fn new() -> Self {
        Self {
            bytes: [0; N],
            len: 0,
        }
    }

    /// Adds a character, or returns `false` if there is no room.
    #[inline]
    pub(crate) fn push(&mut self, c: char) -> bool {
        // This saves a copy of unknown length, which is a call.
        if let (true, Some(slot)) = (c.is_ascii(), self.bytes.get_mut(self.len)) {
            (*slot, self.len) = (c as u8, self.len + 1);
            return true;
        }
        let end = self.len + c.len_utf8();
        let Some(room) = self.bytes.get_mut(self.len..end) else {
            return false;
        };
        c.encode_utf8(room);
        self.len = end;
        true
    }

    pub(crate) fn as_str(&self) -> &str {
        let bytes = self.bytes.get(..self.len).unwrap_or_default();
        str::from_utf8(bytes).unwrap_or_default()
    }
}

/// Collects as many characters as fit.
impl<const N: usize> FromIterator<char> for Buffer<N> {
    fn from_iter<I: IntoIterator<Item = char>>(chars: I) -> Self {
        let mut buffer = Self::new();
        chars.into_iter().all(|c| buffer.push(c));
        buffer
    }
}
