//! From a finding to what becomes of it. Bodies and streams both come through here.

use super::{Action, Found, Part, Policy, Rule, Tally};
use crate::{MaskError, StageError, TextKind, text::About, vault::Ledger};

/// The error of a guard whose action is to block.
const FOUND: StageError = StageError::blocked("finding");

/// What a removal leaves where the two sides must not meet.
pub(super) const WEDGE: &str = "\u{FFFD}";

/// Whether a replacement leaves nothing to read.
pub(crate) fn is_blank(replacement: &str) -> bool {
    (replacement.chars()).all(|c| c.is_whitespace() || WEDGE.contains(c))
}

/// Applies a guard's policy, and keeps its tally.
pub(crate) struct Actor<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) tally: &'a mut Tally,
    /// In a round after the first, tells whether some words are part of what another guard left.
    pub(crate) later_round: Option<&'a dyn Fn(&str) -> bool>,
    /// `false` for a text whose findings are counted where it first came by.
    pub(crate) counts: bool,
    /// `None` in a response.
    pub(crate) outbound: Option<Outbound<'a>>,
}

/// What acting on a request takes.
pub(crate) struct Outbound<'a> {
    ledger: &'a mut Ledger,
    /// Those of the text at hand.
    kind: TextKind,
    turn: u32,
}

impl<'a> Outbound<'a> {
    pub(crate) fn new(ledger: &'a mut Ledger) -> Self {
        let About { kind, turn, .. } = About::answer();
        Self { ledger, kind, turn }
    }
}

impl<'a> Actor<'a> {
    #[inline]
    pub(crate) fn new(policy: &'a Policy, tally: &'a mut Tally) -> Self {
        Self {
            policy,
            tally,
            later_round: None,
            counts: true,
            outbound: None,
        }
    }

    /// Takes a whole text's findings, in order and apart, before any of them is decided.
    pub(super) fn begin(
        &mut self,
        text: &str,
        about: &About<'_>,
        findings: &mut Vec<Found>,
    ) -> Result<(), StageError> {
        let Some(outbound) = &mut self.outbound else {
            return Ok(());
        };
        (outbound.kind, outbound.turn) = (about.kind, about.turn);
        outbound
            .ledger
            .correct((text, about.turn), findings, |found| {
                let is_masked = self.policy.action_for(&found.rule) == Action::Mask;
                (&found.rule, &mut found.range, is_masked)
            })
    }

    /// Counts a finding of these words, and gives its action if that is an edit.
    pub(super) fn decide(
        &mut self,
        rule: &Rule,
        words: &str,
        is_new: bool,
    ) -> Result<Option<Action>, StageError> {
        let action = self.policy.action_for(rule);
        if let Some(others_left) = self.later_round
            && (action == Action::Report || self.tally.has_left(words) || others_left(words))
        {
            return Ok(None);
        }
        if is_new && (self.counts || action == Action::Block) {
            self.tally.count(rule);
        }
        // A rule that leaves nothing readable removes what nobody wants back.
        let removes = || is_blank(rule.replacement());
        match (action, self.outbound.as_ref().map(|outbound| outbound.kind)) {
            (Action::Report, _) => Ok(None),
            (_, Some(kind @ TextKind::EndUser))
            | (Action::Redact | Action::Mask, Some(kind @ TextKind::SignedReasoning)) => {
                self.tally.note_kept(kind);
                Ok(None)
            }
            (Action::Block, _) => {
                self.tally.note_block(rule);
                Err(FOUND)
            }
            (Action::Mask, _) if removes() => Ok(Some(Action::Redact)),
            (Action::Redact | Action::Mask, _) => Ok(Some(action)),
        }
    }

    /// What takes the place of a finding's share in one token of JSON, or else of the whole finding.
    pub(super) fn replacement(&mut self, share: &Share<'_>) -> Result<String, StageError> {
        if share.action == Action::Mask {
            let Outbound { ledger, turn, .. } = self.outbound.as_mut().ok_or(MaskError::NoKey)?;
            return Ok(ledger.mask(share.rule, share.words, *turn)?);
        }
        let replacement = match share.rule.replacement() {
            _ if !share.is_first => "",
            // In a stream, the text on its left may have gone out, and a later round could not take it back.
            "" if self.later_round.is_some() => WEDGE,
            replacement => replacement,
        };
        if self.policy.part == Part::All {
            self.tally.note_replacement(replacement);
        }
        Ok(replacement.to_owned())
    }
}

/// As much of a finding as one edit can take.
pub(super) struct Share<'a> {
    pub(super) rule: &'a Rule,
    pub(super) action: Action,
    /// With JSON's escapes decoded.
    pub(super) words: &'a str,
    pub(super) is_first: bool,
}
