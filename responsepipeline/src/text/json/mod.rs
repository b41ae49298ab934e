//! JSON within a text: a tool call's arguments, or an answer that is JSON.
//!
//! Such JSON may be broken or still arriving, so nothing here validates. One [`Lexer`] serves
//! bodies and streams: a body is a text that arrives all at once.

mod keys;
mod lexer;

use std::ops::Range;

use ibex_wire::{is_number, string, string_end};

pub(crate) use keys::{KeyPath, Keys};
pub(crate) use lexer::{Form, Lexer, Token, after_last_fence};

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
        match self.content {
            Content::Strings => self.next_value(json, |_| true),
            _ => self.lex_until(&Tail::whole(json), |token| token.form != Form::Literal),
        }
    }

    /// In a container, the next string that is neither empty nor a key, and is wanted. `is_wanted` is shown
    /// every string, but keys only where they label values.
    #[inline]
    pub(crate) fn next_value(
        &mut self,
        json: &str,
        mut is_wanted: impl FnMut(&Quoted) -> bool,
    ) -> Result<Option<Token>, Broken> {
        while let Some(string) = next_string(json.as_bytes(), &mut self.passed)? {
            let is_shown = !string.is_key || self.keys.is_some();
            if !(is_shown && is_wanted(&string)) || string.is_key || string.inside.is_empty() {
                continue;
            }
            // Most containers are counts or logprobs, so the lexer only follows where keys are needed.
            return match self.keys {
                Some(_) => self.lex_until(&Tail::whole(json), |token| token.range == string.inside),
                None => Ok(Some(Token {
                    form: Form::Quoted,
                    escaped: string.escaped,
                    ..Token::prose(string.inside)
                })),
            };
        }
        Ok(None)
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

    /// The keys that the last token lies under.
    pub(crate) fn path(&self) -> KeyPath<'_> {
        self.keys.as_ref().map(Keys::path).unwrap_or_default()
    }
}

/// A string of valid JSON.
pub(crate) struct Quoted {
    pub(crate) inside: Range<usize>,
    pub(super) escaped: bool,
    pub(crate) is_key: bool,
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
