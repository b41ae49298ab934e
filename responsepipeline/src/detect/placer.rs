//! Turns findings into edits that leave a text's JSON valid.
//!
//! In prose, a finding is one edit. In JSON, each token that it touches gets an edit of its own,
//! and the punctuation between them stays.

use std::{collections::VecDeque, ops::Range};

use ibex_wire::string;
use memchr::memchr;

use super::{
    Action, Actor,
    actor::{Share, WEDGE},
    distinct::DistinctKeys,
    scan::{Found, MOST_PUT_OFF},
};
use crate::{
    StageError,
    invariant::{Broken, ensure},
    text::{
        Edit, Tail,
        json::{self, Form, Lexer, Token},
    },
};

#[derive(Clone, Default)]
pub(super) struct Placer {
    /// It has read up to here. Every edit before this offset has been given out, and none after it. It
    /// is never inside a number or an escape.
    settled: usize,
    /// In order and apart. Only the first can have begun before `settled`.
    open: VecDeque<Placing>,
    /// `None` until the text has had JSON.
    json: Option<Box<Json>>,
}

/// A second reading of the text's JSON, which goes only as far as the findings are settled.
#[derive(Clone)]
struct Json {
    lexer: Lexer,
    /// What is left of the last token.
    rest: Option<Token>,
    keys: DistinctKeys,
    has_edited_key: bool,
}

#[derive(Clone)]
struct Placing {
    found: Found,
    is_new: bool,
    /// Once it has met a token: its action, if that is an edit.
    action: Option<Option<Action>>,
    has_edit: bool,
    /// It has met a token, if only inside an escape.
    is_in_text: bool,
}

impl Placer {
    /// `is_new` is `false` for a finding that has been counted.
    pub(super) fn add(&mut self, found: Found, is_new: bool) {
        self.open.push_back(Placing {
            found,
            is_new,
            action: None,
            has_edit: false,
            is_in_text: false,
        });
    }

    /// Adds the edits of the findings, all of which are known up to `upto`. `ahead` has read at least
    /// that far. Gives the offset up to which the edits are complete.
    #[inline(always)]
    pub(super) fn place(
        &mut self,
        text: &Tail<'_>,
        (ahead, upto): (&Lexer, usize),
        actor: &mut Actor<'_>,
        out: &mut Vec<Edit>,
    ) -> Result<usize, StageError> {
        ensure(
            self.settled <= upto && upto <= text.end(),
            "a text never gets less settled",
        )?;
        if self.is_idle() && !ahead.has_seen_json() {
            self.pass_prose(upto);
            return Ok(upto);
        }
        self.place_all(text, (ahead, upto), actor, out)
    }

    /// Whether [placing](Self::place) up to here would make no edit, and can wait for the next call. The
    /// offset must not be inside a number or an escape.
    #[inline]
    pub(super) fn may_wait(&self, upto: usize) -> bool {
        let has_edited_key = self.json.as_ref().is_some_and(|json| json.has_edited_key);
        self.is_idle() && !has_edited_key && upto.wrapping_sub(self.settled) <= MOST_PUT_OFF
    }

    /// Moves on over a text that has had no JSON, while it [is idle](Self::is_idle).
    #[inline(always)]
    pub(super) fn pass_prose(&mut self, upto: usize) {
        debug_assert!(self.is_idle() && self.json.is_none() && self.settled <= upto);
        self.settled = upto;
    }

    /// Whether every finding so far has its edits.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    #[inline(never)]
    fn place_all(
        &mut self,
        text: &Tail<'_>,
        (ahead, upto): (&Lexer, usize),
        actor: &mut Actor<'_>,
        out: &mut Vec<Edit>,
    ) -> Result<usize, StageError> {
        if self.json.is_none() {
            self.json = ahead.at_first_json().map(|lexer| {
                let rest = Some(Token::prose(self.settled..lexer.consumed()));
                Box::new(Json {
                    lexer,
                    rest,
                    keys: DistinctKeys::default(),
                    has_edited_key: false,
                })
            });
        }
        self.settled = match self.json.take() {
            None => {
                self.edit(text, &Token::prose(self.settled..upto), actor, out)?;
                upto
            }
            Some(mut json) => {
                let settled = self.place_in_json(&mut json, text, upto, actor, out);
                self.json = Some(json);
                settled?
            }
        };
        self.pass(text, self.settled, actor)?;
        Ok(self.settled)
    }

    fn place_in_json(
        &mut self,
        json: &mut Json,
        text: &Tail<'_>,
        upto: usize,
        actor: &mut Actor<'_>,
        out: &mut Vec<Edit>,
    ) -> Result<usize, StageError> {
        // After the last finding, only a key can get an edit, and only if another has its name.
        let is_last_call = text.is_final && upto == text.end();
        loop {
            if is_last_call && self.is_idle() && !json.has_edited_key {
                return Ok(upto);
            }
            let next = match json.rest.take() {
                None => json.lexer.next(text)?,
                rest => rest,
            };
            let Some(mut token) = next else {
                return Ok(upto);
            };
            // A key's closing quote may get an edit, so it must be settled too.
            let has_quote = token.is_key && token.ends && token.range.end < text.end();
            if token.range.end + usize::from(has_quote) > upto {
                let Range { start, end } = token.range;
                if upto <= start || matches!(token.form, Form::Number | Form::Literal) {
                    json.rest = Some(token);
                    return Ok(upto.min(start));
                }
                let cut = around(text, &token, &mut { start }, upto.min(end))?.start;
                json.rest = Some(Token {
                    range: cut..end,
                    begins: false,
                    ..token
                });
                (token.range.end, token.ends) = (cut, false);
            }
            let known = out.len();
            self.edit(text, &token, actor, out)?;
            if token.begins {
                json.keys.begin(&token);
            }
            if token.is_key {
                let old = text.get(token.range.clone())?;
                let new = (out.len() > known)
                    .then(|| Edit::apply_all(old, token.range.start, out.iter().skip(known)));
                let new = new.transpose()?;
                json.has_edited_key |= new.is_some();
                json.keys.extend(
                    &string::read_str(old),
                    &string::read_str(new.as_deref().unwrap_or(old)),
                );
                if let Some(suffix) = (token.ends && has_quote)
                    .then(|| json.keys.end(token.depth))
                    .flatten()
                {
                    out.push(Edit {
                        range: token.range.end..token.range.end + 1,
                        with: suffix + "\"",
                    });
                }
            }
            if json.rest.is_some() {
                return Ok(token.range.end);
            }
        }
    }

    /// Is done with the findings that end by this offset.
    #[inline]
    fn pass(
        &mut self,
        text: &Tail<'_>,
        offset: usize,
        actor: &mut Actor<'_>,
    ) -> Result<(), StageError> {
        while let Some(first) = self
            .open
            .front()
            .filter(|first| first.found.range.end <= offset)
        {
            // In punctuation alone nothing can be edited, but it still counts, and may block.
            if !first.is_in_text {
                let range = first.found.range.start.max(self.settled)..first.found.range.end;
                actor.decide(&first.found.rule, text.get(range)?, first.is_new)?;
            }
            self.open.pop_front();
        }
        Ok(())
    }

    /// Adds the edits that fall to a token, or to a part of one.
    fn edit(
        &mut self,
        text: &Tail<'_>,
        token: &Token,
        actor: &mut Actor<'_>,
        out: &mut Vec<Edit>,
    ) -> Result<(), StageError> {
        self.pass(text, token.range.start, actor)?;
        let (known, mut boundary) = (out.len(), token.range.start);
        let touches = |placing: &&mut Placing| placing.found.range.start < token.range.end;
        for placing in self
            .open
            .iter_mut()
            .take_while(touches)
            .filter(|_| !token.range.is_empty())
        {
            let Range { start, end } = placing.found.range;
            // What begins inside an escape leaves it alone, and what ends inside one takes it along.
            let start = around(text, token, &mut boundary, start.max(token.range.start))?.end;
            let share = start..around(text, token, &mut boundary, end.min(token.range.end))?.end;
            placing.is_in_text = true;
            if !share.is_empty() {
                out.extend(placing.edit(text, token, share, actor)?);
            }
        }
        if matches!(token.form, Form::Number | Form::Literal) && out.len() > known {
            let new = Edit::apply_all(
                text.get(token.range.clone())?,
                token.range.start,
                out.iter().skip(known),
            )?;
            out.truncate(known);
            out.push(Edit {
                range: token.range.clone(),
                with: json::spell_scalar(new),
            });
        }
        self.pass(text, token.range.end, actor)
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        let json = self
            .json
            .as_ref()
            .map_or(0, |json| size_of::<Json>() + json.keys.weight());
        json + self.open.capacity() * size_of::<Placing>()
    }
}

impl Placing {
    fn edit(
        &mut self,
        text: &Tail<'_>,
        token: &Token,
        range: Range<usize>,
        actor: &mut Actor<'_>,
    ) -> Result<Option<Edit>, StageError> {
        let read = |range| match token.form {
            Form::Quoted | Form::Loose => text.get(range).map(string::read_str),
            _ => text.get(range).map(Into::into),
        };
        let Found {
            rule,
            in_key,
            range: found,
            ..
        } = &mut self.found;
        let action = match self.action {
            Some(action) => action,
            None => {
                let all = range.start..range.end.max(found.end);
                *in_key |= token.is_key && ends_with_key(text.get(all.clone())?);
                *self
                    .action
                    .insert(actor.decide(rule, &read(all)?, self.is_new)?)
            }
        };
        let Some(action) = action.filter(|_| *in_key || !token.is_key) else {
            return Ok(None);
        };
        let (is_first, words) = (
            !std::mem::replace(&mut self.has_edit, true),
            &*read(range.clone())?,
        );
        let with = actor.replacement(&Share {
            rule,
            action,
            words,
            is_first,
        })?;
        let with = match token.form {
            _ if with == words => return Ok(None),
            // What is left of the key could be another key's name, and take its place.
            _ if with.is_empty() && is_first && token.is_key => WEDGE.into(),
            Form::Quoted => json::escaped(&with),
            _ => with,
        };
        Ok(Some(Edit { range, with }))
    }
}

/// Whether text that begins in a key has only punctuation after that key.
fn ends_with_key(spelled: &str) -> bool {
    let mut is_escaped = false;
    let in_key = |byte: &u8| {
        std::mem::replace(&mut is_escaped, false) || {
            is_escaped = *byte == b'\\';
            *byte != b'"'
        }
    };
    spelled
        .bytes()
        .skip_while(in_key)
        .all(|byte| b"\":{[ \t\r\n".contains(&byte))
}

/// The escape that an offset of a token lies inside, or else the empty range there. `boundary` is
/// an offset outside any escape, and moves on so that many calls cost one pass.
fn around(
    text: &Tail<'_>,
    token: &Token,
    boundary: &mut usize,
    offset: usize,
) -> Result<Range<usize>, Broken> {
    while token.escaped && *boundary < offset {
        let Some(plain) = memchr(b'\\', text.get(*boundary..offset)?.as_bytes()) else {
            *boundary = offset;
            break;
        };
        let start = *boundary + plain;
        let width = string::complete_escape_len(text.bytes_from(start)?);
        let end = width.map_or(token.range.end, |width| token.range.end.min(start + width));
        if end > offset {
            *boundary = start;
            return Ok(start..end);
        }
        *boundary = end;
    }
    Ok(offset..offset)
}
