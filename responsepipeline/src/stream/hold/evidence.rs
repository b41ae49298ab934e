//! Whether two fragments of one field, with different indices, are one text.
//!
//! Some servers let indices drift, and their clients join such fragments regardless. So in doubt they
//! are judged both ways: each in its own channel, and joined.

use std::collections::{BTreeMap, BTreeSet};

use super::queue::Ticket;
use crate::{
    fingerprint::Print,
    text::{About, ChannelKey, Mark, Parsed, Piece, Signal, TextKind},
};

/// Only so many openings and calls are remembered. Forgetting one leads to doubt, and to scanning.
const MOST_REMEMBERED: usize = 1024;
/// No provider allows a tool a longer name.
const LONGEST_NAME: usize = 256;

/// A group, or a part of one.
type Index = (u32, Option<u32>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// They are not one text.
    Apart,
    /// Neither were those that were joined before: an earlier index has come back.
    Interleaved,
    Doubt,
}

/// The last fragment of a field.
#[derive(Clone, Copy)]
pub(super) struct Last {
    pub(super) key: ChannelKey,
    pub(super) ticket: Ticket,
    /// The key of the last one that left out no index.
    pub(super) given: Option<ChannelKey>,
}

/// What events have said about their indices.
#[derive(Default)]
pub(super) struct Evidence {
    opened: BTreeSet<Index>,
    latest: Option<(Index, Ticket)>,
    /// The event that had an opening before the latest one's.
    before_latest: Option<Ticket>,
    /// Of the latest call.
    call_id: Option<Print>,
    call_name: Option<Print>,
    /// The latest part that began with its signature.
    signed: Option<Index>,
    /// The tools that are called, if a guard cares.
    tools: Option<BTreeMap<Index, String>>,
}

impl Evidence {
    pub(super) fn new(needs_tools: bool) -> Self {
        Self {
            tools: needs_tools.then(BTreeMap::new),
            ..Self::default()
        }
    }

    pub(super) fn note(
        &mut self,
        signal: Signal,
        mark: &Mark,
        parsed: &Parsed<'_>,
        ticket: Ticket,
    ) {
        if signal == Signal::Signed {
            self.signed = Some((mark.group, mark.part));
        }
        if !matches!(signal, Signal::Open | Signal::Call) {
            return;
        }
        let index = (mark.group, mark.part);
        if !self.repeats_latest_call(index, parsed) {
            self.open(index, ticket);
            let print = || parsed.node(mark.node).as_str().map(|text| Print::of(&text));
            match signal {
                Signal::Call => self.call_name = print(),
                _ if mark.names_call() => self.call_id = print(),
                _ => {}
            }
        }
        if let Some(tools) = self.tools.as_mut().filter(|_| signal == Signal::Call) {
            if tools.len() >= MOST_REMEMBERED {
                tools.pop_first();
            }
            let name = parsed
                .node(mark.node)
                .as_str()
                .filter(|name| name.len() <= LONGEST_NAME);
            tools.insert(index, name.unwrap_or_default().into_owned());
        }
    }

    fn open(&mut self, index: Index, ticket: Ticket) {
        if self.opened.len() >= MOST_REMEMBERED {
            self.opened.pop_first();
        }
        self.opened.insert(index);
        if let Some((_, earlier)) = self.latest.replace((index, ticket))
            && earlier != ticket
        {
            self.before_latest = Some(earlier);
        }
    }

    /// Some servers put a call's id on each of its fragments, and their clients go by that.
    fn repeats_latest_call(&self, index: Index, parsed: &Parsed<'_>) -> bool {
        // An event with many calls is no such fragment, and is not searched again for each.
        let said = |wanted: Signal| {
            let mut signals = parsed.layout.signals().take(8);
            let (_, mark) = signals
                .find(|(signal, mark)| *signal == wanted && (mark.group, mark.part) == index)?;
            Some(Print::of(&parsed.node(mark.node).as_str()?))
        };
        index.1.is_some()
            && self.call_id.is_some()
            && said(Signal::Open) == self.call_id
            && said(Signal::Call).is_none_or(|name| Some(name) == self.call_name)
    }

    /// What is known about a piece, from its own event and earlier ones.
    #[inline]
    pub(super) fn about<'a>(&'a self, parsed: &Parsed<'a>, piece: &Piece) -> About<'a> {
        let ChannelKey { group, part, .. } = piece.channel;
        About {
            tool: self.tool(parsed, piece),
            may_be_signed: piece.may_be_signed || self.signed == Some((group, part)),
            ..parsed.about(piece)
        }
    }

    /// The tool whose call a piece belongs to, if a guard cares. An earlier event may have named it.
    #[inline]
    pub(super) fn tool<'a>(&'a self, parsed: &Parsed<'a>, piece: &Piece) -> &'a str {
        let Some(tools) = &self.tools else { return "" };
        if !piece.tool.is_empty() || piece.kind != TextKind::ToolArguments {
            return parsed.tool(piece);
        }
        let ChannelKey { group, part, .. } = piece.channel;
        // An argument that names its own path is a part of the group's latest call.
        let part = part.filter(|_| piece.key.is_empty());
        // With no index, a fragment may belong to the latest call, whichever index that had.
        let is_latest = self
            .latest
            .is_some_and(|(latest, _)| latest == (group, part));
        let tool = tools
            .get(&(group, part))
            .filter(|_| is_latest || !piece.is_guessed);
        tool.map_or("", String::as_str)
    }

    /// For a fragment of the newest event whose key differs from the last one's.
    pub(super) fn weigh(
        &self,
        last: &Last,
        piece: &Piece,
        is_new_channel: bool,
        newest: Ticket,
    ) -> Verdict {
        let key = piece.channel;
        let tells_apart = |(group, part): Index| {
            group == key.group
                && if part.is_some() && part == key.part {
                    (group, part) != (last.key.group, last.key.part)
                } else {
                    part.is_none() && group != last.key.group
                }
        };
        let is_just_opened = self
            .latest
            .is_some_and(|(index, ticket)| ticket > last.ticket && tells_apart(index));
        let is_opened = |index: Index| tells_apart(index) && self.opened.contains(&index);
        // With a role on every chunk, a rising index looks like ever more choices of one fragment.
        let only_opens = is_new_channel
            && self.opened.len() > 2
            && self.latest == Some(((key.group, None), newest))
            && self.before_latest == Some(last.ticket);
        // Parts of an answer join, even if the server does not say where each ends.
        let is_next_part = is_new_channel && piece.joins && key.group == last.key.group;
        let is_other_argument = !piece.key.is_empty() && key.part != last.key.part;
        if last.ticket == newest || is_other_argument {
            Verdict::Apart
        } else if only_opens || is_next_part {
            Verdict::Doubt
        } else if is_just_opened {
            Verdict::Apart
        } else if piece.is_guessed || last.given == Some(key) {
            Verdict::Doubt
        } else if !is_new_channel {
            Verdict::Interleaved
        } else if is_opened((key.group, None)) || is_opened((key.group, key.part)) {
            Verdict::Apart
        } else {
            Verdict::Doubt
        }
    }

    pub(super) fn weight(&self) -> usize {
        self.opened.len() * 24 + self.tools.as_ref().map_or(0, BTreeMap::len) * (80 + LONGEST_NAME)
    }
}
