//! Finds placeholders in a text, in any spelling that a model gives them.

use std::ops::Range;

use super::{
    placeholder::{Code, Label, Placeholder, capital},
    word::{ends_in_word, is_in_word},
};

/// A placeholder as it stands in a text. It may be in no vault.
pub(crate) struct Mention {
    /// With its brackets, if it has both.
    pub(crate) range: Range<usize>,
    pub(crate) placeholder: Placeholder,
    /// Whether it can hardly be anything else. `phone_verified` has a placeholder's form too.
    pub(crate) is_sure: bool,
}

/// The mentions in a text, in order. One with no brackets, or in small letters, needs a known label.
pub(crate) struct Mentions<'a> {
    text: &'a str,
    labels: &'a [Label],
    is_final: bool,
    at: usize,
    is_stuck: bool,
}

/// Why there is no mention at some offset.
enum Miss {
    No,
    /// More text will tell.
    NotYet,
}

/// The most bytes in a mention, with every bracket and underscore escaped.
pub(crate) const LONGEST: usize = 2 * (Label::LONGEST + 3) + Code::LEN;

impl<'a> Mentions<'a> {
    pub(crate) fn new(text: &'a str, from: usize, is_final: bool, labels: &'a [Label]) -> Self {
        Self {
            text,
            labels,
            is_final,
            at: from,
            is_stuck: false,
        }
    }

    /// After the last mention: the offset at which one may yet begin, or else the text's end.
    pub(crate) fn settled(&self) -> usize {
        self.at
    }

    /// Every mention has an underscore, so only what lies shortly before one, or before the end of
    /// a text that goes on, needs a closer look. Gives the end of that stretch.
    fn skip_ahead(&mut self) -> usize {
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        let has_code = |at: &usize| {
            let code = rest.get(at + 1..).unwrap_or_default();
            let length = code.iter().take(Code::LEN + 1);
            let length = length
                .take_while(|byte| byte.is_ascii_alphanumeric())
                .count();
            // A label in small letters must be a known one, unlike the `tool` of `tool_response`.
            let is_known = |last: u8| {
                let last = char::from(last.to_ascii_uppercase());
                self.labels
                    .iter()
                    .any(|label| label.as_str().ends_with(last))
            };
            let last = at.checked_sub(1).and_then(|at| rest.get(at));
            length == Code::LEN
                && last.is_none_or(|last| !last.is_ascii_lowercase() || is_known(*last))
        };
        let underscore = memchr::memchr_iter(b'_', rest).find(has_code);
        let before = rest.get(..underscore.unwrap_or(rest.len()));
        let before = before.unwrap_or_default();
        let may_belong =
            |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_\\[".contains(byte);
        let reach = match underscore.is_some() || !self.is_final {
            true => before
                .iter()
                .rev()
                .take(LONGEST)
                .take_while(may_belong)
                .count(),
            false => 0,
        };
        let end = self.at + underscore.map_or(rest.len(), |at| at + 1);
        self.at += before.len() - reach;
        end
    }

    fn mention_at(&self, start: usize) -> Result<Mention, Miss> {
        let (before, rest) = self.text.split_at_checked(start).ok_or(Miss::No)?;
        let mut reader = Reader {
            rest,
            is_final: self.is_final,
        };
        let is_escaped = reader.eat('\\')?;
        let (placeholder, is_sure) = if reader.eat('[')? {
            let (placeholder, _) = self.inside(&mut reader, true)?;
            // In `C:\[NAME_k3x7q2ab]`, the backslash is the text's own.
            let is_end_escaped = reader.eat('\\')?;
            require(reader.eat(']')? && (is_end_escaped || !is_escaped))?;
            (placeholder, true)
        } else {
            let joined = before
                .strip_suffix('_')
                .map(|rest| rest.trim_end_matches('\\'));
            require(!is_escaped && !ends_in_word(joined.unwrap_or(before)))?;
            let (placeholder, is_exact) = self.inside(&mut reader, false)?;
            require(!reader.peek()?.is_some_and(is_in_word))?;
            (placeholder, is_exact)
        };
        Ok(Mention {
            range: start..self.text.len() - reader.rest.len(),
            placeholder,
            is_sure,
        })
    }

    /// Also says whether the label is in capitals.
    fn inside(&self, reader: &mut Reader<'_>, any: bool) -> Result<(Placeholder, bool), Miss> {
        let start = *reader;
        for label in self.labels {
            *reader = start;
            match reader.label(label).and_then(|()| reader.code()) {
                Ok(code) => {
                    let is_exact = start.rest.starts_with(label.as_str());
                    return Ok((Placeholder::new(label.clone(), code), is_exact));
                }
                Err(Miss::NotYet) => return Err(Miss::NotYet),
                Err(Miss::No) => {}
            }
        }
        require(any)?;
        *reader = start;
        reader.unknown().map(|placeholder| (placeholder, true))
    }
}

impl Iterator for Mentions<'_> {
    type Item = Mention;

    fn next(&mut self) -> Option<Mention> {
        while self.at < self.text.len() && !self.is_stuck {
            let end = self.skip_ahead();
            while self.at < end {
                match self.mention_at(self.at) {
                    Ok(mention) => {
                        self.at = mention.range.end;
                        return Some(mention);
                    }
                    Err(Miss::No) => self.at += 1,
                    Err(Miss::NotYet) => {
                        self.is_stuck = true;
                        break;
                    }
                }
            }
        }
        None
    }
}

fn require(condition: bool) -> Result<(), Miss> {
    condition.then_some(()).ok_or(Miss::No)
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    rest: &'a str,
    is_final: bool,
}

impl Reader<'_> {
    fn peek(&self) -> Result<Option<char>, Miss> {
        match self.rest.chars().next() {
            None if !self.is_final => Err(Miss::NotYet),
            next => Ok(next),
        }
    }

    fn eat_if(&mut self, is_wanted: impl Fn(char) -> bool) -> Result<bool, Miss> {
        let next = self.peek()?.filter(|next| is_wanted(*next));
        let length = next.map_or(0, char::len_utf8);
        self.rest = self.rest.get(length..).ok_or(Miss::No)?;
        Ok(next.is_some())
    }

    fn eat(&mut self, wanted: char) -> Result<bool, Miss> {
        self.eat_if(|next| next == wanted)
    }

    fn underscore(&mut self) -> Result<(), Miss> {
        self.eat('\\')?;
        require(self.eat('_')?)
    }

    fn label(&mut self, label: &Label) -> Result<(), Miss> {
        label.as_str().chars().try_for_each(|wanted| match wanted {
            '_' => self.underscore(),
            _ => require(self.eat_if(|next| capital(next) == wanted)?),
        })
    }

    /// The underscore and the code, which must not go on as another label's word does.
    fn code(&mut self) -> Result<Code, Miss> {
        self.underscore()?;
        let code = self.rest;
        (0..Code::LEN).try_for_each(|_| require(self.eat_if(|c| c.is_ascii_alphanumeric())?))?;
        let mut ahead = *self;
        ahead.eat('\\')?;
        require(!(ahead.eat('_')? && ahead.peek()?.is_some_and(is_in_word)))?;
        code.get(..Code::LEN).and_then(Code::parse).ok_or(Miss::No)
    }

    /// A placeholder of any label, in its own letter case.
    fn unknown(&mut self) -> Result<Placeholder, Miss> {
        let start = self.rest;
        let read = |reader: &Self| start.get(..start.len() - reader.rest.len()).unwrap_or("");
        loop {
            require(self.eat_if(char::is_uppercase)? && read(self).len() <= Label::LONGEST)?;
            if self.peek()?.is_some_and(char::is_uppercase) {
                continue;
            }
            let label = read(self);
            let mut ahead = *self;
            ahead.underscore()?;
            if ahead.peek()?.is_some_and(char::is_uppercase) {
                *self = ahead;
                continue;
            }
            return Ok(Placeholder::new(Label::of(label), self.code()?));
        }
    }
}
