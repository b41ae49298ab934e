//! JSON within a text: a tool call's arguments, or an answer that is JSON.
//!
//! Such JSON may be broken or still arriving, so nothing here validates. One [`Lexer`] serves
//! bodies and streams: a body is a text that arrives all at once.

mod keys;
mod lexer;

use std::ops::Range;

use ibex_wire::{is_number, string, string_end};

pub(crate) use keys::{KeyPath, Keys};
pub(crate) use lexer::{Form, Lexer, Token};

use super::{Content, Edit, Tail};
use crate::invariant::{Broken, Given};

/// The tokens of whole JSON that are texts of their own, and the keys that each lies under.
pub(crate) struct Tokens {
    lexer: Lexer,
    content: Content,
    /// How far the search for string values has come.
    passed: usize,
    /// `None` where keys say nothing about the values.
    keys: Option<Keys>,
}

impl Tokens {
    pub(crate) fn new(content: Content, keys: Option<Keys>) -> Self {
        Self {
            lexer: Lexer::for_arguments(),
            content,
            passed: 0,
            keys,
        }
    }

    /// Every call must get the same JSON.
    #[inline]
    pub(crate) fn next(&mut self, json: &str) -> Result<Option<Token>, Broken> {
        let json = Tail::whole(json);
        if self.content != Content::Strings {
            return self.lex_until(&json, |token| token.form != Form::Literal);
        }
        // Most containers are counts or logprobs, so the lexer only follows where keys are needed.
        let value = self.next_string_value(&json)?;
        match value.as_ref().filter(|_| self.keys.is_some()) {
            Some(value) => self.lex_until(&json, |token| token.range == value.range),
            None => Ok(value),
        }
    }

    fn lex_until(
        &mut self,
        json: &Tail<'_>,
        is_wanted: impl Fn(&Token) -> bool,
    ) -> Result<Option<Token>, Broken> {
        while let Some(token) = self.lexer.next(json)? {
            if let Some(keys) = &mut self.keys {
                keys.note(&token, json)?;
            }
            if is_wanted(&token) {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    /// In valid JSON, or a run of its members, the next string that is neither empty nor a key.
    #[inline]
    fn next_string_value(&mut self, json: &Tail<'_>) -> Result<Option<Token>, Broken> {
        while let Some(string) = next_string(json.text.as_bytes(), &mut self.passed)? {
            if !string.inside.is_empty() && !string.is_key {
                return Ok(Some(Token {
                    form: Form::Quoted,
                    escaped: string.escaped,
                    ..Token::prose(string.inside)
                }));
            }
        }
        Ok(None)
    }

    /// The keys that the last token lies under.
    pub(crate) fn path(&self) -> KeyPath<'_> {
        self.keys.as_ref().map(Keys::path).unwrap_or_default()
    }
}

/// A string of valid JSON.
pub(super) struct Quoted {
    pub(super) inside: Range<usize>,
    pub(super) escaped: bool,
    pub(super) is_key: bool,
}

/// In valid JSON, or a run of its members, the first string after `passed`. That moves past it, and past
/// a key's colon.
#[inline(always)]
pub(super) fn next_string(json: &[u8], passed: &mut usize) -> Result<Option<Quoted>, Broken> {
    let quote = string::next_quote_or_backslash(json, *passed);
    if quote >= json.len() {
        return Ok(None);
    }
    let (end, escaped) = string_end(json, quote).given("a document's JSON is valid")?;
    let rest = json.get(end..).unwrap_or_default().trim_ascii_start();
    let is_key = rest.first() == Some(&b':');
    *passed = json.len() - rest.len() + usize::from(is_key);
    Ok(Some(Quoted {
        inside: quote + 1..end - 1,
        escaped,
        is_key,
    }))
}

/// Turns edits of one token's text, in order, into edits of the JSON, which stays valid if it was.
pub(crate) fn respell(
    json: &str,
    (form, token): (Form, Range<usize>),
    edits: &mut Vec<Edit>,
) -> Result<(), Broken> {
    if form == Form::Number && !edits.is_empty() {
        let old = json.get(token.clone()).given("a token lies in its JSON")?;
        let with = spell_scalar(Edit::apply_all(old, 0, edits.iter())?);
        *edits = vec![Edit { range: token, with }];
        return Ok(());
    }
    let mut cursor = string::Cursor {
        text: 0,
        spelled: token.start,
    };
    for edit in edits {
        let mut seek = |offset| cursor.seek(json.as_bytes(), offset);
        edit.range = seek(edit.range.start)..seek(edit.range.end);
        if form == Form::Quoted {
            edit.with = escaped(&edit.with);
        }
    }
    Ok(())
}

/// An edited number is a string, unless it is still a number.
pub(crate) fn spell_scalar(text: String) -> String {
    match is_number(text.as_bytes()) {
        true => text,
        false => format!("\"{}\"", escaped(&text)),
    }
}

/// The spelling of a text within a JSON string.
pub(crate) fn escaped(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    string::escape(text, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}
