//! Audio and logprobs spell out a text, so an event that has them waits for that text.

use std::collections::BTreeMap;

use super::queue::{Queue, Ticket};
use crate::{
    invariant::Broken,
    text::{Content, Parsed, Role, Signal, TextKind, json::Tokens},
};

/// The events that wait, by group. They follow their own index, and are never joined in doubt.
#[derive(Default)]
pub(super) struct Dependents {
    /// Audio says what its transcript says, so it can't leave before all of that is known.
    audio: BTreeMap<u32, Audio>,
    /// Logprobs that came with no text may spell out the next.
    early_tokens: BTreeMap<u32, Vec<Ticket>>,
    count: usize,
}

#[derive(Default)]
struct Audio {
    tickets: Vec<Ticket>,
    may_end: bool,
}

impl Dependents {
    /// Makes the newest event wait, if it has any.
    pub(super) fn hold(
        &mut self,
        parsed: &Parsed<'_>,
        holds_audio: bool,
        queue: &mut Queue,
    ) -> Result<(), Broken> {
        for mark in &parsed.layout.marks {
            let waiting = match mark.role {
                Role::Audio if holds_audio => {
                    let audio = self.audio.entry(mark.group).or_default();
                    audio.may_end = false;
                    &mut audio.tickets
                }
                Role::Spells(kinds, _)
                    if kinds.contains(TextKind::Answer)
                        && !parsed.has_own_text(mark)
                        && has_tokens(parsed.node(mark.node).raw())? =>
                {
                    self.early_tokens.entry(mark.group).or_default()
                }
                _ => continue,
            };
            waiting.push(queue.newest());
            self.count += 1;
            queue.wait(queue.newest())?;
        }
        Ok(())
    }

    /// The newest event has text in this group, which is what early logprobs were waiting for.
    #[inline]
    pub(super) fn note_text(&mut self, group: u32, queue: &mut Queue) -> Result<(), Broken> {
        if self.is_empty() {
            return Ok(());
        }
        match self.early_tokens.remove(&group) {
            Some(tickets) => self.let_follow(tickets, queue),
            None => Ok(()),
        }
    }

    pub(super) fn signal(
        &mut self,
        signal: Signal,
        group: u32,
        queue: &mut Queue,
    ) -> Result<(), Broken> {
        match signal {
            Signal::MayEnd => self
                .audio
                .get_mut(&group)
                .into_iter()
                .for_each(|audio| audio.may_end = true),
            Signal::MayEndAll => self
                .audio
                .values_mut()
                .for_each(|audio| audio.may_end = true),
            Signal::End => {
                let audio = self.audio.remove(&group).unwrap_or_default();
                self.let_follow(audio.tickets, queue)?;
                self.note_text(group, queue)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The stream is over: all of it, or else the groups that had a sign of being complete.
    pub(super) fn end(&mut self, all: bool, queue: &mut Queue) -> Result<(), Broken> {
        let mut tickets: Vec<_> = std::mem::take(&mut self.early_tokens)
            .into_values()
            .flatten()
            .collect();
        self.audio.retain(|_, audio| {
            if all || audio.may_end {
                tickets.append(&mut audio.tickets);
            }
            !audio.tickets.is_empty()
        });
        self.let_follow(tickets, queue)
    }

    /// All the text that they spell out has arrived, but it may not be settled yet.
    fn let_follow(&mut self, tickets: Vec<Ticket>, queue: &mut Queue) -> Result<(), Broken> {
        self.count -= tickets.len();
        tickets
            .into_iter()
            .try_for_each(|ticket| queue.wait_for_all(ticket))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        self.count * 24 + (self.audio.len() + self.early_tokens.len()) * 112
    }
}

/// An empty list of logprobs, however it is spelled, has no number and no string for a value.
fn has_tokens(json: &[u8]) -> Result<bool, Broken> {
    let first_string = || Tokens::new(Content::Strings, None).next(ibex_wire::string::utf8(json));
    Ok(json.iter().any(u8::is_ascii_digit) || first_string()?.is_some())
}
