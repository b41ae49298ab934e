//! One guard at work in a chain: its errors, panics, time and edits.

use std::time::Instant;

use super::{Halt, Stages};
use crate::{
    Context, Detector, Findings, Outcome, StageError, TextKind, TextKinds,
    detect::{Actor, Policy, Reading, Scanner},
    fault::{Fault, contain},
    run::Slot,
    stream::budget::{self, HELD_TOO_MUCH},
    text::Edit,
    vault,
};

const THOUGHTS: [TextKind; 2] = [TextKind::Reasoning, TextKind::SignedReasoning];

/// One guard's turn in a chain.
#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) stage: usize,
    pub(super) is_second: bool,
    pub(super) is_critical: bool,
    /// Whether text waits for it. It need not, for a guard that can't change or stop anything.
    pub(super) holds: bool,
    pub(super) policy: Policy,
    pub(super) reading: Reading,
    pub(super) lookbehind: usize,
    /// Its failure stops the stream, it holds text back, and nobody needs its time.
    pub(super) may_skim: bool,
    findings: Findings,
    /// How many edits it has made since the last event came.
    pub(super) new_edits: usize,
}

impl Pass {
    /// It calls the detector, which may panic.
    pub(crate) fn new(
        stage: usize,
        slot: &Slot,
        detector: &dyn Detector,
        is_second: bool,
        (cx, is_observed): (&Context, bool),
    ) -> Self {
        let lookbehind = cx.vault().map_or(0, |_| vault::LOOKBEHIND);
        let policy = Policy::of(detector).into_owned();
        let holds = !slot.options.shadow && !policy.only_reports();
        Self {
            may_skim: slot.critical && holds && !is_observed && slot.options.timeout.is_none(),
            stage,
            is_second,
            is_critical: slot.critical,
            holds,
            policy,
            reading: Reading::of(detector),
            lookbehind: detector.lookbehind().max(lookbehind),
            findings: Findings::new(),
            new_edits: 0,
        }
    }

    pub(crate) fn reads_nothing(&self) -> bool {
        self.policy.kinds == TextKinds::NONE
    }

    /// Whether two guards can share a holder. If that fails, both do, so each must be one whose failure
    /// stops the stream anyway. They must also agree on which thoughts are one text, since signed and
    /// unsigned ones join only if both are read.
    pub(crate) fn can_follow(&self, other: &Self) -> bool {
        self.is_critical && other.is_critical && self.thoughts() == other.thoughts()
    }

    fn thoughts(&self) -> TextKinds {
        let is_read = |kind: &TextKind| self.policy.kinds.contains(*kind);
        THOUGHTS.into_iter().filter(is_read).collect()
    }

    /// Lets a round's security-critical guards share a chain, so that later rounds see all their edits. Those
    /// that fail open go first. One that reads more thoughts than the others gets a pass for those at the end.
    pub(crate) fn align(round: &mut Vec<Self>) {
        round.sort_by_key(|pass| pass.is_critical);
        let is_left_out = |kind: &TextKind| {
            (round.iter()).any(|pass| pass.is_critical && !pass.policy.kinds.contains(*kind))
        };
        let left_out: TextKinds = THOUGHTS.into_iter().filter(is_left_out).collect();
        let mut apart = Vec::new();
        for pass in round.iter_mut().filter(|pass| pass.is_critical) {
            let thoughts = pass.thoughts();
            if thoughts.iter().any(|kind| left_out.contains(kind)) {
                let mut own = pass.clone();
                own.policy.kinds = thoughts;
                apart.push(own);
                pass.policy.kinds = left_out.iter().fold(pass.policy.kinds, TextKinds::without);
            }
        }
        round.retain(|pass| !pass.reads_nothing());
        round.append(&mut apart);
    }

    /// Lets the guard work. Returns `false` if it has dropped out, and then it has left no edits.
    #[inline]
    pub(super) fn run(
        &mut self,
        stages: &mut Stages<'_>,
        (counts, edits): (bool, &mut Vec<Edit>),
        work: impl FnOnce(&mut Scanner<'_>, &mut Actor<'_>, &mut Vec<Edit>) -> Result<(), StageError>,
    ) -> Result<bool, Halt> {
        let (cx, is_observed) = (stages.cx, !stages.parts.observers.is_empty());
        let (slot, record) = stages.get(self.stage)?;
        if record.class.is_some() {
            return Ok(false);
        }
        let started = (is_observed || slot.options.timeout.is_some()).then(Instant::now);
        let mut tally = std::mem::take(&mut record.tally);
        if self.new_edits == 0 && !self.is_second {
            tally.forget_oldest();
        }
        let others_left = |words: &str| {
            stages
                .records
                .iter()
                .any(|record| record.tally.has_left(words))
        };
        let result = contain(|| {
            let detector = slot
                .stage
                .detector()
                .ok_or(StageError::failed("detector_gone"))?;
            let scanner = &mut Scanner::of_response(detector, cx, &mut self.findings);
            let later_round = self.is_second.then_some(&others_left as _);
            work(
                scanner,
                &mut Actor {
                    policy: &self.policy,
                    tally: &mut tally,
                    later_round,
                    counts,
                    outbound: None,
                },
                edits,
            )
        });
        let limits = &stages.parts.limits;
        let (_, record) = stages.get(self.stage)?;
        record.tally = tally;
        let mut result = result.and_then(|result| Ok(result?));
        if let Some(elapsed) = started.map(|started| started.elapsed()) {
            record.duration += elapsed;
            if slot
                .options
                .timeout
                .is_some_and(|timeout| elapsed > timeout)
            {
                result = result.and(Err(Fault::Timeout));
            }
        }
        if self.holds && !edits.is_empty() {
            self.new_edits += edits.len();
            if self.new_edits > budget::most_new_edits(limits) {
                result = result.and(Err(HELD_TOO_MUCH.into()));
            }
        }
        if let Err(fault) = result {
            edits.clear();
            return stages.fault(self.stage, fault).map(|()| false);
        }
        if !edits.is_empty() {
            record.outcome = Outcome::Edited;
            edits.truncate(if self.holds { usize::MAX } else { 0 });
        }
        Ok(true)
    }
}
