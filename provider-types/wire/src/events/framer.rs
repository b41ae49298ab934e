use memchr::memchr2;

use crate::{BYTE_ORDER_MARK, json::is_space};

/// What the bytes of one frame are. Every byte of a stream belongs to exactly one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// Line ends, spaces or a byte order mark between events.
    Filler,
    /// The lines of a server-sent event, and the blank line after them if the stream has one.
    Lines {
        /// There is just one, so nobody need search for its end again.
        is_one_line: bool,
    },
    /// A JSON object from its first `{` on. In an array, its bracket or comma comes before it.
    Object,
    /// The bracket that closes an array.
    ArrayEnd,
    /// Bytes that fit no framing, or that the stream's end cut off.
    Broken,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Between,
    /// After white space or an array's punctuation, which belong to the frame that follows.
    Leading,
    InLine,
    /// After a CR, which an LF may yet complete.
    AfterCr,
    LineStart {
        after_crlf: bool,
    },
    /// After the CR of a blank line, in a stream whose lines end in CRLF.
    ClosingCr,
    InObject {
        depth: usize,
    },
    InString {
        depth: usize,
        after_backslash: bool,
    },
    Lost,
}

/// Finds where frames end, in server-sent events, a JSON array or bare JSON objects. It keeps no
/// bytes and reads each one once, however the stream is cut.
#[derive(Clone, Debug, Default)]
pub struct Framer {
    state: State,
    mark_bytes: usize,
    has_begun: bool,
    in_array: bool,
    is_one_line: bool,
}

impl Framer {
    /// Reads up to the end of the next frame. Gives the number of bytes read, and the frame if they
    /// complete one.
    pub fn read(&mut self, input: &[u8]) -> (usize, Option<Frame>) {
        let mut pos = 0;
        // Nearly every frame is a line or two that end in LF, and is read in one go.
        if let (State::Between, false, [b'd' | b'e', ..]) =
            (self.state, self.in_array || !self.has_begun, input)
        {
            self.is_one_line = true;
            while let Some(rest) = input.get(pos..) {
                match memchr2(b'\n', b'\r', rest).and_then(|at| Some((at, rest.get(at..)?))) {
                    Some((at, [b'\n', b'\n', ..])) => return (pos + at + 2, Some(self.lines())),
                    Some((at, [b'\n', b'd', ..])) => {
                        (pos, self.is_one_line) = (pos + at + 1, false)
                    }
                    Some((at, _)) => {
                        pos += at;
                        break;
                    }
                    None => pos = input.len() + 1,
                }
            }
            (self.state, pos) = (State::InLine, pos.min(input.len()));
        }
        while let Some(rest @ &[byte, ..]) = input.get(pos..) {
            let (read, frame) = self.step(byte, rest);
            pos += read;
            if frame.is_some() {
                self.state = State::Between;
                return (pos, frame);
            }
        }
        (pos, None)
    }

    /// What the bytes after the last frame are, when the stream ends.
    pub fn finish(&self) -> Frame {
        match self.state {
            State::Between | State::Leading if !self.in_array => Frame::Filler,
            State::InLine | State::AfterCr | State::LineStart { .. } | State::ClosingCr => {
                self.lines()
            }
            _ => Frame::Broken,
        }
    }

    fn lines(&self) -> Frame {
        let is_one_line = self.is_one_line;
        Frame::Lines { is_one_line }
    }

    #[inline]
    fn step(&mut self, byte: u8, rest: &[u8]) -> (usize, Option<Frame>) {
        use State::{AfterCr, ClosingCr, InLine, InObject, InString, LineStart, Lost};
        let (read, state) = match (self.state, byte) {
            (State::Between | State::Leading, _) => return self.begin(byte, rest),
            (InLine, _) => match memchr2(b'\n', b'\r', rest) {
                Some(at) if rest.get(at) == Some(&b'\r') => (at + 1, AfterCr),
                Some(at) => (at + 1, LineStart { after_crlf: false }),
                None => (rest.len(), InLine),
            },
            (AfterCr, b'\n') => (1, LineStart { after_crlf: true }),
            (AfterCr, _) => (0, LineStart { after_crlf: false }),
            (LineStart { after_crlf: true }, b'\r') => (1, ClosingCr),
            (LineStart { .. }, b'\n' | b'\r') | (ClosingCr, b'\n') => {
                return (1, Some(self.lines()));
            }
            (ClosingCr, _) => return (0, Some(self.lines())),
            (LineStart { .. }, _) => {
                self.is_one_line = false;
                (1, InLine)
            }
            (InObject { depth: 1 }, b'}') => return (1, Some(Frame::Object)),
            (InObject { depth }, b'}') => (1, InObject { depth: depth - 1 }),
            (InObject { depth }, b'{') => (1, InObject { depth: depth + 1 }),
            (InObject { depth }, b'"') => (1, in_string(depth, false)),
            (state @ InObject { .. }, _) => (1, state),
            (
                InString {
                    depth,
                    after_backslash,
                },
                _,
            ) if after_backslash => (1, in_string(depth, false)),
            (state @ InString { depth, .. }, _) => match memchr2(b'"', b'\\', rest) {
                Some(at) if rest.get(at) == Some(&b'"') => (at + 1, InObject { depth }),
                Some(at) => (at + 1, in_string(depth, true)),
                None => (rest.len(), state),
            },
            (Lost, _) => (rest.len(), Lost),
        };
        self.state = state;
        (read, None)
    }

    fn begin(&mut self, byte: u8, rest: &[u8]) -> (usize, Option<Frame>) {
        if !self.has_begun && BYTE_ORDER_MARK.get(self.mark_bytes) == Some(&byte) {
            self.mark_bytes += 1;
            let is_whole = self.mark_bytes == BYTE_ORDER_MARK.len();
            return (1, is_whole.then_some(Frame::Filler));
        }
        self.state = match byte {
            _ if (1..BYTE_ORDER_MARK.len()).contains(&self.mark_bytes) => State::Lost,
            b'\n' | b'\r' if !self.in_array => {
                let line_ends = rest.iter().take_while(|byte| matches!(byte, b'\n' | b'\r'));
                return (line_ends.count(), Some(Frame::Filler));
            }
            _ if is_space(byte) => {
                self.state = State::Leading;
                return (1, None);
            }
            b'{' => State::InObject { depth: 1 },
            b'[' if !self.has_begun => {
                self.in_array = true;
                State::Leading
            }
            b',' if self.in_array => State::Leading,
            b']' if self.in_array => {
                self.in_array = false;
                return (1, Some(Frame::ArrayEnd));
            }
            _ if self.in_array => State::Lost,
            _ => State::InLine,
        };
        (self.has_begun, self.is_one_line) = (true, true);
        (1, None)
    }
}

fn in_string(depth: usize, after_backslash: bool) -> State {
    State::InString {
        depth,
        after_backslash,
    }
}
