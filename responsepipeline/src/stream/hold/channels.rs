//! Which channel a fragment goes on, and when a channel stops holding events up.

use super::{
    channel::{Channel, Joined, Traffic},
    evidence::{Evidence, Verdict},
    texts::Texts,
};
use crate::{
    Limits, StageError,
    detect::Then,
    fingerprint::Fingerprint,
    invariant::{Broken, Given},
    stream::budget::list_weight,
    text::{Content, Mark, Parsed, Piece, Signal, TextKind},
};

/// At most so many channels may hold events up. With twice as many, the others are forgotten.
const MOST_CHANNELS: usize = 1024;
/// No request has more choices, so beyond so many channels a drifting index will not come back.
const MOST_CHOICES: usize = 128;
/// A channel is paused after so many events that move on from it.
const PATIENCE: u32 = 8;
/// Any channel is paused after so many events with none of its text, or after a share of the limit.
const MOST_IDLE_EVENTS: u64 = 512;

pub(super) struct Channels {
    /// The most recently used come last.
    channels: Vec<Channel>,
    pub(super) evidence: Evidence,
    /// The groups in which the newest event has text, with how far on that text is.
    active: Vec<(u32, u8)>,
    traffic: Traffic,
    most_idle_bytes: u64,
}

/// A choice reasons, then answers, then calls tools.
fn rank(kind: TextKind) -> u8 {
    match kind {
        TextKind::Reasoning | TextKind::SignedReasoning => 1,
        TextKind::Answer | TextKind::Refusal => 2,
        TextKind::ToolArguments => 3,
        _ => 0,
    }
}

impl Channels {
    pub(super) fn new(limits: &Limits, needs_tools: bool) -> Self {
        Self {
            channels: Vec::new(),
            evidence: Evidence::new(needs_tools),
            active: Vec::new(),
            traffic: Traffic::default(),
            most_idle_bytes: (limits.max_held_bytes() / 4).clamp(4 << 10, 1 << 20) as u64,
        }
    }

    /// An event of this size is about to be read.
    #[inline]
    pub(super) fn begin_event(&mut self, bytes: usize) {
        self.active.clear();
        self.traffic.events += 1;
        self.traffic.bytes += bytes as u64;
    }

    /// The newest event has text in this piece's group, whether or not it is judged.
    #[inline]
    pub(super) fn note_text(&mut self, piece: &Piece) {
        let (group, rank) = (piece.channel.group, rank(piece.kind));
        match self.active.last_mut() {
            Some(last) if last.0 == group => last.1 = last.1.max(rank),
            _ => self.active.push((group, rank)),
        }
    }

    /// The channel that a fragment of the newest event goes on.
    #[inline(always)]
    pub(super) fn route(
        &mut self,
        parsed: &Parsed<'_>,
        piece: &Piece,
        texts: &mut Texts,
    ) -> Result<&mut Channel, StageError> {
        let tool = Fingerprint::EMPTY.then(self.evidence.tool(parsed, piece).as_bytes());
        let is_same = |channel: &Channel| channel.last.key == piece.channel && channel.tool == tool;
        if !self.channels.last().is_some_and(is_same) {
            self.bring_to_end(parsed, piece, tool, texts)?;
        }
        let channel = self.channels.last_mut().given("a fragment has a channel")?;
        (channel.last.ticket, channel.active_at) = (texts.queue.newest(), self.traffic);
        match &mut channel.joined {
            _ if !piece.is_guessed => {
                (channel.last.given, channel.named_as) = (Some(piece.channel), Some(piece.channel));
            }
            Some(joined) => joined.has_guess = true,
            None => {}
        }
        Ok(channel)
    }

    #[inline(never)]
    fn bring_to_end(
        &mut self,
        parsed: &Parsed<'_>,
        piece: &Piece,
        tool: Fingerprint,
        texts: &mut Texts,
    ) -> Result<(), StageError> {
        let key = piece.channel;
        // A call that takes the index of another is not to be judged by that one's name.
        self.end_where(texts, |channel, _| {
            channel.last.key == key && ![tool, Fingerprint::EMPTY].contains(&channel.tool)
        })?;
        if self.channels.len() >= 2 * MOST_CHANNELS {
            self.end_where(texts, |channel, texts| !channel.holds_up(texts))?;
            if self.channels.len() > MOST_CHANNELS {
                return Err(StageError::failed("too_many_channels"));
            }
        }
        let find = |wanted: &dyn Fn(&Channel) -> bool| self.channels.iter().rposition(wanted);
        let latest = find(&|channel| channel.last.key.name == key.name);
        let own = find(&|channel| channel.last.key == key).or_else(|| {
            find(&|channel| {
                channel.is_parked
                    && (channel.last.key.group, channel.last.key.name) == (key.group, key.name)
            })
        });
        let comes_back = own
            .and_then(|own| self.channels.get(own))
            .is_some_and(|own| own.named_as == Some(key));
        let mut inherited = None;
        if let Some(latest) = latest
            .filter(|latest| Some(*latest) != own)
            .and_then(|latest| self.channels.get_mut(latest))
        {
            let verdict =
                self.evidence
                    .weigh(&latest.last, piece, !comes_back, texts.queue.newest());
            inherited = Some((leave(latest, verdict, texts)?, latest.last.given));
        }
        let mut channel = match own {
            Some(own) => self.channels.remove(own),
            None => {
                let about = self.evidence.about(parsed, piece);
                Channel::new(piece, texts.begin(&about, key), tool, texts.queue.newest())
            }
        };
        channel.last.key = key;
        if let Some(inherited) = inherited {
            (channel.joined, channel.last.given) = inherited;
        }
        self.channels.push(channel);
        Ok(())
    }

    fn end_where(
        &mut self,
        texts: &mut Texts,
        picks: impl Fn(&Channel, &Texts) -> bool,
    ) -> Result<(), Broken> {
        let mut result = Ok(());
        self.channels.retain_mut(|channel| {
            let ends = picks(channel, texts);
            if ends {
                result = result.and(channel.settle(Then::End, texts));
            }
            !ends
        });
        result
    }

    /// Pauses the channels that the stream has moved on from, now that the newest event is read.
    #[inline]
    pub(super) fn pause_idle(&mut self, texts: &mut Texts) -> Result<(), Broken> {
        let now = self.traffic;
        for channel in &mut self.channels {
            if channel.active_at.events == now.events {
                continue;
            }
            let is_left = channel.is_left();
            if !is_left && !channel.holds_up(texts) {
                continue;
            }
            let own_group = self
                .active
                .iter()
                .find(|(group, _)| *group == channel.last.key.group);
            // Calls may be sent side by side, and JSON shows its own end.
            let furthest = own_group
                .filter(|_| channel.content != Content::Arguments)
                .map(|(_, furthest)| *furthest);
            channel.idle_events = channel
                .idle_events
                .saturating_add(u32::from(furthest.is_some() || is_left));
            let is_idle = furthest
                .is_some_and(|furthest| (1..furthest).contains(&rank(channel.kind)))
                || channel.idle_events >= PATIENCE
                || now.events - channel.active_at.events >= MOST_IDLE_EVENTS
                || now.bytes - channel.active_at.bytes > self.most_idle_bytes;
            if is_idle {
                channel.settle(Then::Pause, texts)?;
            }
        }
        if self.channels.len() > MOST_CHOICES {
            self.end_where(texts, |channel, _| {
                channel.is_left() && channel.idle_events == PATIENCE
            })?;
        }
        Ok(())
    }

    /// What a signal of the newest event means, given the text that the event has.
    pub(super) fn meaning(&self, signal: Signal, mark: &Mark) -> Option<Signal> {
        match signal {
            Signal::Finish if self.active.iter().any(|(group, _)| *group == mark.group) => {
                Some(Signal::MayEnd)
            }
            Signal::Finish => Some(Signal::End),
            Signal::MayEndAll if !self.active.is_empty() => None,
            signal => Some(signal),
        }
    }

    pub(super) fn signal(
        &mut self,
        signal: Signal,
        mark: &Mark,
        texts: &mut Texts,
    ) -> Result<(), Broken> {
        let is_named = |channel: &Channel| channel.last.key.group == mark.group;
        match signal {
            Signal::Restart => {
                return self.end_where(texts, |channel, _| {
                    is_named(channel) && (channel.joins || channel.kind == TextKind::ToolArguments)
                });
            }
            Signal::Separate => {
                return self.end_where(texts, |channel, _| is_named(channel) && channel.is_parked);
            }
            Signal::Open | Signal::Call | Signal::KeepAlive => return Ok(()),
            _ => {}
        }
        for channel in &mut self.channels {
            match signal {
                Signal::MayEndAll => channel.may_end = true,
                // An index that drifts may have moved on once more for the finish reason.
                _ if !is_named(channel) => {
                    channel.may_end |= channel.is_doubted && signal != Signal::EndPart
                }
                Signal::MayEnd => channel.may_end = true,
                Signal::EndPart if channel.last.key.part != mark.part => {}
                Signal::EndPart if channel.joins => channel.is_parked = true,
                Signal::EndPart | Signal::End => channel.settle(Then::Pause, texts)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// An event says that the stream is over, though more may come.
    pub(super) fn pause_all(&mut self, texts: &mut Texts) -> Result<(), Broken> {
        self.channels
            .iter_mut()
            .try_for_each(|channel| channel.settle(Then::Pause, texts))
    }

    /// No more events will come. Ends every channel, or those that had a sign of being complete.
    pub(super) fn end(&mut self, all: bool, texts: &mut Texts) -> Result<(), Broken> {
        self.end_where(texts, |channel, texts| {
            all || channel.may_end || channel.is_left() || texts.is_paused(channel.text)
        })
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        list_weight(&self.channels) + self.evidence.weight()
    }
}

/// A field goes on in another channel. Gives the joined text that goes with it, if there is doubt.
fn leave(
    latest: &mut Channel,
    verdict: Verdict,
    texts: &mut Texts,
) -> Result<Option<Joined>, Broken> {
    match (verdict, latest.joined.take()) {
        (Verdict::Doubt, Some(joined)) => return Ok(Some(joined)),
        (Verdict::Doubt, None) => {
            let (text, since) = texts.fork(latest.text)?;
            latest.is_doubted = true;
            return Ok(Some(Joined {
                text,
                since,
                has_guess: false,
            }));
        }
        (_, None) => return Ok(None),
        (Verdict::Interleaved, Some(joined)) if !joined.has_guess => {
            texts.discard(joined.text, joined.since)?
        }
        (_, Some(joined)) => texts.settle(joined.text, Then::End, true)?,
    }
    latest.is_doubted = false;
    Ok(None)
}
