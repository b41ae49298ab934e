use std::{sync::LazyLock, time::Instant};

use ibex_wire::{Frame, Index, Line, Node, Patch, Span, lines};

use super::template::Template;
use crate::{
    BodyError, BodyErrorKind, TextKind,
    dialects::Spec,
    invariant::{Broken, Given},
    text::{Flow, Layout, Parsed, Piece, Purpose, Signal, Spelling},
};

/// Data that is not JSON passes as plain text up to this length.
const LONGEST_PLAIN: usize = 256;

/// A longer event's buffer grows by an eighth. Doubling would let it take twice its size.
const LONGEST_DOUBLED: usize = 8 << 10;

/// One frame of a stream, with its original bytes. Events are boxed and reused, so they are cheap to
/// hand on, and most cost no allocation.
#[derive(Default)]
pub(crate) struct Event {
    pub(crate) bytes: Vec<u8>,
    pub(crate) payload: Payload,
    pub(crate) frame: Option<Frame>,
    /// How many events came before it.
    pub(crate) number: u64,
    /// It is a further part of an oversized event, whose number it has.
    pub(crate) continues: bool,
    pub(crate) arrived: Option<Instant>,
    pub(crate) is_edited: bool,
    pub(crate) voids_signature: bool,
    /// It is a keep-alive, and others have waited so long that it should go ahead of them.
    pub(crate) is_late: bool,
    /// Its data was plain text, whatever edits have made of that.
    is_plain: bool,
    /// `None` before it is read, and while it is [compact](Self::compact).
    insides: Option<Box<Insides>>,
}

#[derive(Default)]
struct Insides {
    /// For JSON on several `data` lines: the bytes, with all that is not JSON blanked.
    blanked: Vec<u8>,
    index: Index,
    layout: Layout,
}

impl Insides {
    #[inline]
    fn emptied(&mut self) -> &mut Layout {
        self.blanked.clear();
        self.index.clear();
        self.layout.clear();
        &mut self.layout
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Payload {
    /// Line ends between events.
    #[default]
    Filler,
    /// Comments, empty data, or a word such as `ping`.
    Nothing,
    /// Short data that is not JSON.
    Plain,
    Json,
    /// JSON whose texts were found with a [`Template`].
    Unindexed,
    /// `[DONE]`, the bracket that closes an array, or an `error` field.
    End,
    Unreadable,
}

/// What is needed to read an event.
#[derive(Clone, Copy)]
pub(crate) struct Grammar {
    pub(crate) spec: &'static Spec,
    pub(crate) max_depth: usize,
}

impl Event {
    #[inline]
    pub(super) fn extend(&mut self, more: &[u8]) {
        let needed = self.bytes.len() + more.len();
        if needed > self.bytes.capacity() {
            match needed {
                // Room for most events, as this one will be used again.
                ..=LONGEST_DOUBLED => self.bytes.reserve(needed.max(512) - self.bytes.len()),
                _ => self.bytes.reserve_exact(more.len() + self.bytes.len() / 8),
            }
        }
        self.bytes.extend_from_slice(more);
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        (self.arrived, self.is_edited, self.voids_signature) = (None, false, false);
        (self.is_late, self.is_plain, self.continues) = (false, false, false);
    }

    /// The memory that it has allocated.
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        let insides = self.insides.as_ref().map_or(0, |insides| {
            size_of::<Insides>()
                + insides.blanked.capacity()
                + insides.index.weight()
                + insides.layout.weight()
        });
        size_of::<Self>() + self.bytes.capacity() + insides
    }

    /// Keeps only the bytes, for a long wait. It must be [expanded](Self::expand) before it is read.
    pub(crate) fn compact(&mut self) {
        self.insides = None;
        self.bytes.shrink_to_fit();
    }

    #[inline]
    pub(crate) fn expand(&mut self, grammar: Grammar) -> Result<(), Broken> {
        match self.insides {
            Some(_) => Ok(()),
            None => self.parse_again(grammar),
        }
    }

    fn parse_again(&mut self, grammar: Grammar) -> Result<(), Broken> {
        let parsed = self
            .frame
            .map_or(Ok(()), |frame| self.parse(frame, grammar));
        parsed
            .ok()
            .given("an event that was read once can be read again, patched or not")
    }

    /// Finds the texts and signals. An unreadable event has none.
    pub(crate) fn parse(&mut self, frame: Frame, grammar: Grammar) -> Result<(), BodyError> {
        self.give_up();
        let mut insides = self.insides.take().unwrap_or_default();
        let payload = self.find_payload(&mut insides, frame, grammar);
        self.insides = Some(insides);
        self.payload = payload.inspect_err(|_| self.give_up())?;
        self.frame = Some(frame);
        Ok(())
    }

    /// As [`parse`](Self::parse), but quicker for an event that is like an earlier one.
    pub(super) fn parse_like(
        &mut self,
        template: &mut Template,
        frame: Frame,
        grammar: Grammar,
    ) -> Result<(), BodyError> {
        let layout = self.insides.get_or_insert_default().emptied();
        if template.read(&self.bytes, layout) == Some(self.bytes.len()) {
            (self.payload, self.frame) = (Payload::Unindexed, Some(frame));
            return Ok(());
        }
        self.parse(frame, grammar)?;
        template.learn(&self.bytes, frame, self.parsed().layout);
        Ok(())
    }

    /// Makes this empty event the one with which `input` begins, if that is like the template. Gives its length.
    #[inline(always)]
    pub(super) fn copy_like(
        &mut self,
        template: &Template,
        frame: Frame,
        input: &[u8],
    ) -> Option<usize> {
        let len = template.read(input, self.insides.get_or_insert_default().emptied())?;
        self.extend(input.get(..len)?);
        (self.payload, self.frame) = (Payload::Unindexed, Some(frame));
        Some(len)
    }

    /// Makes the event unreadable.
    #[inline]
    pub(super) fn give_up(&mut self) {
        (self.payload, self.frame) = (Payload::Unreadable, None);
        if let Some(insides) = &mut self.insides {
            insides.emptied();
        }
    }

    fn find_payload(
        &mut self,
        insides: &mut Insides,
        frame: Frame,
        grammar: Grammar,
    ) -> Result<Payload, BodyError> {
        let (data, has_error) = match frame {
            Frame::Filler => return Ok(Payload::Filler),
            Frame::ArrayEnd => return Ok(Payload::End),
            Frame::Broken => return Err(self.explain(grammar)),
            Frame::Object => {
                let open = self.bytes.iter().position(|&byte| byte == b'{');
                (Span::new(open.unwrap_or(0), self.bytes.len()), false)
            }
            Frame::Lines { is_one_line } => self.read_lines(insides, is_one_line, grammar)?,
        };
        let Insides {
            blanked,
            index,
            layout,
        } = insides;
        let json = if blanked.is_empty() {
            &self.bytes
        } else {
            &*blanked
        };
        let may_be_plain = |word: &[u8]| {
            blanked.is_empty() && data.len() <= LONGEST_PLAIN && str::from_utf8(word).is_ok()
        };
        self.is_plain |= match data.of(json).trim_ascii() {
            b"" if has_error => return Ok(Payload::End),
            b"" => return Ok(Payload::Nothing),
            b"[DONE]" => return Ok(Payload::End),
            [b'{' | b'[', ..] => false,
            word => may_be_plain(word),
        };
        if self.is_plain {
            return Ok(read_plain(data, json, layout));
        }
        let json = json.get(..data.end()).unwrap_or_default();
        index.rebuild(json, data.start(), grammar.max_depth)?;
        let root = index.root(json);
        layout.add(root, &grammar.spec.shape_of_event(&root), Purpose::Event);
        match layout.is_overfull() {
            true => Err(BodyError::event_too_full(data.end())),
            false => Ok(Payload::Json),
        }
    }

    /// Makes a text of each comment. Gives the span from the first data to the last, and whether
    /// there is an `error` field, with which llama.cpp's server ends a stream.
    fn read_lines(
        &self,
        insides: &mut Insides,
        is_one_line: bool,
        grammar: Grammar,
    ) -> Result<(Span, bool), BodyError> {
        let (mut data, mut data_lines, mut has_error) = (Span::default(), 0, false);
        for line in lines(&self.bytes, is_one_line) {
            match line {
                Line::Data(value) if data_lines == 0 => (data, data_lines) = (value, 1),
                Line::Data(value) => (data, data_lines) = (Span::new(data.start(), value.end()), 2),
                Line::Control => {}
                Line::Remark(value) if str::from_utf8(value.of(&self.bytes)).is_err() => {
                    return Err(BodyError::new(BodyErrorKind::InvalidUtf8, value.start()));
                }
                Line::Remark(value) if insides.layout.is_overfull() => {
                    return Err(BodyError::event_too_full(value.start()));
                }
                Line::Remark(value) => {
                    let name = Span::new(0, value.start())
                        .of(&self.bytes)
                        .strip_suffix(b"error:");
                    has_error |= matches!(name, Some([] | [.., b'\n' | b'\r']));
                    insides.layout.pieces.push(Piece::whole(
                        value,
                        Spelling::Line,
                        TextKind::Other,
                    ));
                }
                Line::Stray => return Err(self.explain(grammar)),
            }
        }
        if data_lines > 1 {
            // The offsets stay those of the event, so edits can be made in its own bytes.
            for line in lines(&self.bytes, false) {
                if let Line::Data(value) = line {
                    insides.blanked.resize(value.start(), b'\n');
                    insides.blanked.extend_from_slice(value.of(&self.bytes));
                }
            }
        }
        Ok((data, has_error))
    }

    /// Why bytes that fit no framing are unreadable: perhaps they are HTML, gzip or UTF-16.
    #[cold]
    fn explain(&self, grammar: Grammar) -> BodyError {
        use BodyErrorKind as Kind;
        let is_punctuation = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | b',');
        let start = self.bytes.iter().take_while(is_punctuation).count();
        match Index::default().rebuild(&self.bytes, start, grammar.max_depth) {
            Err(error) if error.kind() == Kind::Empty => BodyError::new(Kind::Truncated, start),
            Err(error) if error.kind() != Kind::EventStream => error,
            _ => BodyError::new(Kind::Syntax, start),
        }
    }

    /// Changes the event's bytes, and reads it again.
    pub(crate) fn patch(&mut self, patch: Patch, grammar: Grammar) -> Result<(), Broken> {
        if patch.is_empty() {
            return Ok(());
        }
        (self.bytes, self.is_edited) = (patch.apply(&self.bytes), true);
        self.parse_again(grammar)
    }

    #[inline]
    pub(crate) fn parsed(&self) -> Parsed<'_> {
        static NONE: LazyLock<Insides> = LazyLock::new(Insides::default);
        debug_assert!(
            self.insides.is_some() || self.frame.is_none(),
            "a compact event is not read"
        );
        let Insides {
            blanked,
            index,
            layout,
        } = self.insides.as_deref().unwrap_or_else(|| &NONE);
        let json = if blanked.is_empty() {
            &self.bytes
        } else {
            blanked
        };
        Parsed {
            bytes: &self.bytes,
            json,
            index,
            layout,
        }
    }

    /// The event's JSON, if it has any.
    pub(crate) fn root(&mut self, grammar: Grammar) -> Result<Option<Node<'_>>, Broken> {
        if self.payload == Payload::Unindexed || self.insides.is_none() {
            self.parse_again(grammar)?;
        }
        let Parsed { index, json, .. } = self.parsed();
        Ok((self.payload == Payload::Json).then(|| index.root(json)))
    }

    #[inline]
    fn signals(&self, wanted: Signal) -> bool {
        self.parsed()
            .layout
            .signals()
            .any(|(signal, _)| signal == wanted)
    }

    #[inline]
    pub(crate) fn ends_stream(&self) -> bool {
        self.payload == Payload::End || self.signals(Signal::EndAll)
    }

    /// An event that a template read has only what an earlier one had, so it is passed over.
    pub(crate) fn add_to(&self, summary: &mut crate::Summary, grammar: Grammar) {
        if self.payload == Payload::Json {
            let (parsed, mut layout) = (self.parsed(), Layout::default());
            let root = parsed.index.root(parsed.json);
            layout.add(root, &grammar.spec.shape_of_event(&root), Purpose::Facts);
            let layout = &layout;
            summary.add(&Parsed { layout, ..parsed });
        }
    }

    /// Whether it is the dialect's own keep-alive event.
    #[inline]
    pub(crate) fn is_ping(&self) -> bool {
        self.payload == Payload::Json
            && self.parsed().layout.pieces.is_empty()
            && self.signals(Signal::KeepAlive)
    }

    /// Whether it only shows that the connection is alive.
    #[inline]
    pub(crate) fn is_keep_alive(&self) -> bool {
        self.payload == Payload::Nothing || self.is_ping()
    }

    /// Whether it is part of the response, and not a keep-alive or a line end.
    #[inline]
    pub(crate) fn is_traffic(&self) -> bool {
        self.payload != Payload::Filler && !self.is_keep_alive()
    }
}

/// Data that is not JSON is a keep-alive, or else text that a client may join with the next.
fn read_plain(data: Span, bytes: &[u8], layout: &mut Layout) -> Payload {
    const KEEP_ALIVES: [&[u8]; 5] = [b"ping", b"pong", b"keepalive", b"keep-alive", b"heartbeat"];
    let word = data.of(bytes).trim_ascii();
    let is_keep_alive = word.starts_with(b":")
        || KEEP_ALIVES
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word));
    let space = usize::from(data.of(bytes).starts_with(b" "));
    let mut piece = Piece::whole(
        Span::new(data.start() + space, data.end()),
        Spelling::Line,
        TextKind::Other,
    );
    if !is_keep_alive {
        piece.flow = Flow::UnknownFragment;
    }
    layout.pieces.push(piece);
    if is_keep_alive {
        Payload::Nothing
    } else {
        Payload::Plain
    }
}
