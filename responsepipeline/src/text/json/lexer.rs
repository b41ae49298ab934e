//! Cuts a text into prose and the tokens of JSON, as it arrives.

use std::ops::Range;

use ibex_wire::{is_number, string};
use memchr::{memchr, memchr2_iter, memrchr2};

use crate::{invariant::Broken, text::Tail};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    /// What stands between the quotes of a string.
    Quoted,
    Number,
    /// `true`, `false` or `null`.
    Literal,
    /// Arguments from the point at which they stop being JSON. Escapes are still read.
    Loose,
    /// Any other text where it is not JSON.
    Prose,
}

/// A token, or as much more of it as has arrived. Between tokens lie only punctuation and space.
///
/// Where a token is cut depends on how the text arrived, but never falls inside an escape.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) range: Range<usize>,
    pub(crate) form: Form,
    pub(crate) escaped: bool,
    pub(crate) begins: bool,
    pub(crate) ends: bool,
    /// It stands where an object expects a key.
    pub(crate) is_key: bool,
    pub(crate) follows_colon: bool,
    /// How many objects and arrays lie around it.
    pub(crate) depth: usize,
    /// How many of those lay around the token before it too.
    pub(crate) kept_depth: usize,
}

impl Token {
    pub(crate) fn prose(range: Range<usize>) -> Self {
        Self {
            range,
            form: Form::Prose,
            escaped: false,
            begins: true,
            ends: true,
            is_key: false,
            follows_colon: false,
            depth: 0,
            kept_depth: 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// In prose, where JSON may begin after some space.
    Lead,
    /// In prose, after so many characters of what may be a Markdown fence.
    Prose(u8),
    /// After a fence, where it names a language.
    Fence,
    Between,
    In(Form),
    /// In what may be a number or a literal, or in the space after it. It began at this offset.
    Scalar(usize),
}

/// Each call gets the same text, or a longer one, and no byte is read more than three times.
#[derive(Clone)]
pub(crate) struct Lexer {
    pos: usize,
    state: State,
    /// Arguments are JSON from their first byte, and never prose.
    is_arguments: bool,
    /// Where the opening brackets began that belong to what follows, if that turns out not to be JSON.
    unproven: Option<usize>,
    /// The object or array that it is in has had a token.
    is_proven: bool,
    /// Where the first object or array with a token in it began.
    json_start: Option<usize>,
    depth: usize,
    kept_depth: usize,
    /// One bit for each of the outermost levels: whether it is an object.
    objects: u128,
    expects_key: bool,
    saw_colon: bool,
    has_begun_token: bool,
}

impl Lexer {
    /// For a text in which JSON may begin at this offset, after other JSON, or in a Markdown fence.
    #[inline]
    pub(crate) fn for_text(pos: usize) -> Self {
        Self {
            pos,
            state: State::Lead,
            is_arguments: false,
            unproven: None,
            is_proven: false,
            json_start: None,
            depth: 0,
            kept_depth: 0,
            objects: 0,
            expects_key: false,
            saw_colon: false,
            has_begun_token: false,
        }
    }

    #[inline]
    pub(crate) fn for_arguments() -> Self {
        Self {
            state: State::Between,
            is_arguments: true,
            json_start: Some(0),
            ..Self::for_text(0)
        }
    }

    #[inline]
    pub(crate) fn has_seen_json(&self) -> bool {
        self.json_start.is_some()
    }

    /// Once there has been JSON: a lexer that reads the text again from there.
    pub(crate) fn at_first_json(&self) -> Option<Self> {
        match self.is_arguments {
            true => Some(Self::for_arguments()),
            false => self.json_start.map(Self::for_text),
        }
    }

    /// Moves to the text's end, if it is all prose up to there. It has no [fence](after_last_fence) from
    /// `unfenced_from` on.
    #[inline(always)]
    pub(crate) fn skip_prose(&mut self, text: &Tail<'_>, unfenced_from: usize) -> bool {
        if self.state == State::Prose(0) && self.pos >= unfenced_from {
            self.pos = text.end();
            return true;
        }
        self.skip_fenced_prose(*text)
    }

    #[inline(never)]
    fn skip_fenced_prose(&mut self, text: Tail<'_>) -> bool {
        let mut ahead = self.clone();
        let is_prose = matches!(self.state, State::Lead | State::Prose(_) | State::Fence)
            && ahead.read_prose(&text).is_ok()
            && ahead.pos == text.end();
        if is_prose {
            (self.pos, self.state) = (ahead.pos, ahead.state);
        }
        is_prose
    }

    /// Passes over prose, and gives the first token that is none. `end` follows the end of the prose.
    #[inline(always)]
    pub(crate) fn next_after_prose(
        &mut self,
        text: &Tail<'_>,
        end: &mut usize,
    ) -> Result<Option<Token>, Broken> {
        loop {
            match self.next(text)? {
                Some(token) if token.form == Form::Prose => *end = token.range.end,
                other => return Ok(other),
            }
            if *end == text.end() {
                return Ok(None);
            }
        }
    }

    /// The offset up to which every token has been given out.
    #[inline]
    pub(crate) fn consumed(&self) -> usize {
        match (self.unproven, self.state) {
            (Some(start), _) | (None, State::Scalar(start)) => start,
            _ => self.pos,
        }
    }

    /// `None` asks for more text.
    #[inline(always)]
    pub(crate) fn next(&mut self, text: &Tail<'_>) -> Result<Option<Token>, Broken> {
        if self.pos == text.end() && !text.is_final {
            return Ok(None);
        }
        self.read(text)
    }

    fn read(&mut self, text: &Tail<'_>) -> Result<Option<Token>, Broken> {
        loop {
            let before = (self.pos, self.state);
            let token = match self.state {
                State::Lead | State::Prose(_) | State::Fence => self.read_prose(text)?,
                State::Between => self.read_punctuation(text)?,
                State::In(form) => return self.read_on(text, form),
                State::Scalar(start) => self.read_scalar(text, start)?,
            };
            if token.is_some() || before == (self.pos, self.state) {
                return Ok(token);
            }
        }
    }

    #[inline]
    fn read_prose(&mut self, text: &Tail<'_>) -> Result<Option<Token>, Broken> {
        let (start, bytes, mut at) = (self.pos, text.bytes_from(self.pos)?, 0);
        while let Some(rest @ [byte, ..]) = bytes.get(at..) {
            let run = |is_in: fn(&u8) -> bool| rest.iter().take_while(|byte| is_in(byte)).count();
            let (state, read) = match self.state {
                State::Prose(0) => {
                    // Most backticks stand alone.
                    let may_go_on = |at: &usize| rest.get(at + 1).is_none_or(is_fence);
                    match memchr2_iter(b'`', b'~', rest).find(may_go_on) {
                        Some(at) => (State::Prose(1), at + 1),
                        None => (State::Prose(0), rest.len()),
                    }
                }
                State::Prose(1) if is_fence(byte) => (State::Prose(2), 1),
                State::Prose(_) if is_fence(byte) => (State::Fence, 1),
                State::Fence => {
                    match run(|it| {
                        it.is_ascii_alphanumeric() || is_fence(it) || matches!(it, b' ' | b'-')
                    }) {
                        read if read == rest.len() => (State::Fence, read),
                        read => (State::Lead, read),
                    }
                }
                State::Lead if matches!(byte, b'{' | b'[') => {
                    (self.state, self.unproven) = (State::Between, Some(start + at));
                    self.is_proven = false;
                    break;
                }
                State::Lead if matches!(byte, b' ' | b'\n' | b'\r' | b'\t') => (State::Lead, 1),
                _ => (State::Prose(0), 0),
            };
            (self.state, at) = (state, at + read);
        }
        self.pos += at;
        Ok((at > 0).then(|| Token::prose(start..self.pos)))
    }

    fn read_punctuation(&mut self, text: &Tail<'_>) -> Result<Option<Token>, Broken> {
        for &byte in text.bytes_from(self.pos)? {
            if !matches!(
                byte,
                b'"' | b':' | b',' | b'{' | b'}' | b'[' | b']' | b' ' | b'\n' | b'\r' | b'\t'
            ) {
                self.state = State::Scalar(self.pos);
                return Ok(None);
            }
            if self.is_arguments || self.is_proven {
                self.unproven = (byte == b'[').then_some(self.pos);
            }
            self.pos += 1;
            match byte {
                b'"' => {
                    self.prove();
                    self.state = State::In(Form::Quoted);
                    return Ok(None);
                }
                b':' => (self.saw_colon, self.expects_key) = (true, false),
                b',' => self.expects_key = self.objects & bit(self.depth) != 0,
                b'{' | b'[' => {
                    (self.depth, self.expects_key) = (self.depth + 1, byte == b'{');
                    self.objects &= !bit(self.depth);
                    self.objects |= if byte == b'{' { bit(self.depth) } else { 0 };
                }
                b'}' | b']' => {
                    (self.depth, self.expects_key) = (self.depth.saturating_sub(1), false);
                    self.kept_depth = self.kept_depth.min(self.depth);
                    if self.depth == 0 && !self.is_arguments {
                        (self.state, self.saw_colon) = (State::Lead, false);
                        return Ok(self
                            .unproven
                            .take()
                            .map(|start| Token::prose(start..self.pos)));
                    }
                }
                _ => {}
            }
        }
        if text.is_final && !self.is_arguments {
            return Ok(self
                .unproven
                .take()
                .map(|start| Token::prose(start..self.pos)));
        }
        Ok(None)
    }

    fn prove(&mut self) {
        let start = self.unproven.take();
        self.json_start = self.json_start.or(start);
        self.is_proven = true;
    }

    fn read_scalar(&mut self, text: &Tail<'_>, start: usize) -> Result<Option<Token>, Broken> {
        let may_go_on = |byte: &&u8| {
            matches!(
                byte,
                b'0'..=b'9' | b'+' | b'-' | b'.' | b'E' | b' ' | b'\n' | b'\r' | b'\t'
            ) || matches!(
                byte,
                b'a' | b'e' | b'f' | b'l' | b'n' | b'r' | b's' | b't' | b'u'
            )
        };
        self.pos += text
            .bytes_from(self.pos)?
            .iter()
            .take_while(may_go_on)
            .count();
        let is_closed = match text.bytes_from(self.pos)?.first() {
            None if !text.is_final => return Ok(None),
            next => matches!(next, None | Some(b',' | b'}' | b']')),
        };
        let scalar = text.get(start..self.pos)?.trim_ascii_end();
        let form = match scalar {
            "true" | "false" | "null" if is_closed => Form::Literal,
            _ if is_closed && is_number(scalar.as_bytes()) => Form::Number,
            _ => {
                self.pos = self.unproven.take().unwrap_or(start);
                self.state = State::In(Form::Loose);
                if !self.is_arguments {
                    (self.state, self.depth, self.kept_depth) = (State::Prose(0), 0, 0);
                    self.saw_colon = false;
                }
                self.expects_key = false;
                return Ok(None);
            }
        };
        self.prove();
        self.state = State::Between;
        Ok(Some(self.token(
            start..start + scalar.len(),
            form,
            false,
            true,
        )))
    }

    fn read_on(&mut self, text: &Tail<'_>, form: Form) -> Result<Option<Token>, Broken> {
        let (start, mut escaped) = (self.pos, false);
        loop {
            let rest = text.bytes_from(self.pos)?;
            self.pos += match form {
                Form::Quoted => string::next_quote_or_backslash(rest, 0),
                _ => memchr(b'\\', rest).unwrap_or(rest.len()),
            };
            let rest = text.bytes_from(self.pos)?;
            let width = match rest.first() {
                Some(b'"') => {
                    (self.pos, self.state) = (self.pos + 1, State::Between);
                    return Ok(Some(self.token(start..self.pos - 1, form, escaped, true)));
                }
                Some(_) => {
                    string::complete_escape_len(rest).or(text.is_final.then_some(rest.len()))
                }
                None => None,
            };
            let Some(width) = width else { break };
            (self.pos, escaped) = (self.pos + width, true);
        }
        if text.is_final {
            self.state = State::Between;
        }
        let has_news = text.is_final || self.pos > start;
        Ok(has_news.then(|| self.token(start..self.pos, form, escaped, text.is_final)))
    }

    fn token(&mut self, range: Range<usize>, form: Form, escaped: bool, ends: bool) -> Token {
        let token = Token {
            range,
            form,
            escaped,
            begins: !std::mem::replace(&mut self.has_begun_token, !ends),
            ends,
            is_key: self.expects_key && form == Form::Quoted,
            follows_colon: std::mem::take(&mut self.saw_colon),
            depth: self.depth,
            kept_depth: std::mem::replace(&mut self.kept_depth, self.depth),
        };
        self.expects_key &= !ends;
        token
    }
}

#[inline(always)]
fn is_fence(byte: &u8) -> bool {
    matches!(byte, b'`' | b'~')
}

/// The offset after the last of these words' bytes that may be part of a Markdown fence. In prose, only
/// a fence leads to JSON.
#[inline(always)]
pub(crate) fn after_last_fence(words: &str) -> Option<usize> {
    let last = match words.as_bytes() {
        bytes if bytes.len() <= 16 => bytes.iter().rposition(is_fence),
        bytes => memrchr2(b'`', b'~', bytes),
    };
    last.map(|last| last + 1)
}

/// Levels past the last bit read as arrays.
fn bit(depth: usize) -> u128 {
    if depth < 128 { 1 << depth } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tokens of a text that arrives in steps of so many bytes, with their parts put together.
    fn tokens(text: &str, mut lexer: Lexer, step: usize) -> Vec<(Form, bool, String)> {
        let mut tokens: Vec<(Form, bool, String)> = Vec::new();
        for end in (0..text.len()).step_by(step).chain([text.len()]) {
            let tail = Tail {
                text: text.split_at(end).0,
                start: 0,
                is_final: end == text.len(),
            };
            while let Some(token) = lexer.next(&tail).unwrap() {
                let part = text.get(token.range).unwrap();
                match tokens.last_mut() {
                    Some(last) if !token.begins || [last.0, token.form] == [Form::Prose; 2] => {
                        last.2 += part
                    }
                    _ => tokens.push((token.form, token.is_key, part.into())),
                }
            }
        }
        tokens
    }

    #[track_caller]
    fn reads(text: &str, lexer: &Lexer, expected: &[(Form, bool, &str)]) {
        let expected: Vec<_> = expected
            .iter()
            .map(|&(form, is_key, text)| (form, is_key, text.to_owned()))
            .collect();
        for step in [1, 2, 3, 1000] {
            assert_eq!(
                tokens(text, lexer.clone(), step),
                expected,
                "in steps of {step}"
            );
        }
    }

    #[test]
    fn json_begins_at_the_start_after_json_or_in_a_fence() {
        use Form::*;
        let lexer = Lexer::for_text(0);
        reads(
            r#"{"a":["\u0040",1.5 ,null],"b":{}} [2] so [3]"#,
            &lexer,
            &[
                (Quoted, true, "a"),
                (Quoted, false, r"\u0040"),
                (Number, false, "1.5"),
                (Literal, false, "null"),
                (Quoted, true, "b"),
                (Prose, false, " "),
                (Number, false, "2"),
                (Prose, false, " so [3]"),
            ],
        );
        reads(
            "See:\n```json\n[7]\n```",
            &lexer,
            &[
                (Prose, false, "See:\n```json\n"),
                (Number, false, "7"),
                (Prose, false, "\n```"),
            ],
        );
    }

    #[test]
    fn brackets_belong_to_prose_that_only_looked_like_json() {
        for text in [
            "[[INST]] x",
            "{{name}}",
            "[ ] to do",
            "[1 2]",
            "[",
            "``[1]``",
        ] {
            reads(text, &Lexer::for_text(0), &[(Form::Prose, false, text)]);
        }
    }

    #[test]
    fn arguments_are_loose_from_where_they_break() {
        let expected = [
            (Form::Quoted, true, "a"),
            (Form::Loose, false, r#"[INST] "x"}"#),
        ];
        reads(r#"{"a":[INST] "x"}"#, &Lexer::for_arguments(), &expected);
    }
}
