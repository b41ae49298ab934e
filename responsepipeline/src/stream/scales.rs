//! Weighs a stream's steps together, and picks the one that fails if they hold too much.

use super::{
    budget::{Load, headroom, most_memory},
    step::Step,
};
use crate::{Limits, run::Parts};

#[derive(Clone, Copy)]
pub(super) struct Scales<'a>(pub(super) &'a [Step]);

impl<'a> Scales<'a> {
    /// How much of the others' memory counts against a step while it judges an event. The stream must
    /// not stop for what an ordinary stage could free by dropping out, so that waits for the event's end.
    #[inline(never)]
    pub(super) fn weight_beside(self, index: usize, parts: &Parts) -> usize {
        let is_critical = self.0.get(index).is_some_and(Step::is_critical);
        let others = self.live(parts).filter(|(at, _)| *at != index);
        let weights = others.map(|(_, step)| match is_critical && !step.is_critical() {
            true => step.events_in_passing(),
            false => step.weight_in_passing(),
        });
        against_another(weights, &parts.limits)
    }

    /// The steps that are not in shadow mode.
    pub(super) fn live(self, parts: &Parts) -> impl Iterator<Item = (usize, &'a Step)> {
        let steps = self.0.iter().enumerate();
        steps.filter(|(_, step)| !step.is_shadow(parts))
    }

    /// For the load of the steps from one on. Earlier ones are still handing events on, and are held to
    /// the limit when they are done. Until then, they only use up the headroom.
    #[inline(always)]
    pub(super) fn is_too_much(self, load: Load, from: usize, parts: &Parts) -> bool {
        let limits = &parts.limits;
        let earlier = || {
            let steps = self.live(parts).take_while(|(at, _)| *at < from);
            against_another(steps.map(|(_, step)| step.weight_in_passing()), limits)
        };
        load.exceeds(limits) || from > 0 && headroom(load.memory + earlier(), limits) == 0
    }

    /// The step that holds most, and not one that an event is only passing through. A shadow stage
    /// must change nothing, so it gives way if the others fit without it.
    #[cold]
    pub(super) fn to_blame(self, from: usize, parts: &Parts) -> Option<usize> {
        let live = self.live(parts).filter(|(at, _)| *at >= from);
        let live: Load = live.map(|(_, step)| step.load()).sum();
        let is_live_too_much = self.is_too_much(live, from, parts);
        let is_for_earlier = is_live_too_much && !live.exceeds(&parts.limits);
        (self.0.iter().enumerate())
            .filter(|(at, step)| *at >= from || is_for_earlier && step.has_judge())
            .filter(|(_, step)| step.is_shadow(parts) != is_live_too_much)
            .max_by_key(|(at, step)| match *at < from {
                true => step.weight_in_passing(),
                false => step.load().memory,
            })
            .map(|(index, _)| index)
    }
}

/// How much of these steps' weights counts against another step. What is over the limit, they fail for themselves.
#[inline]
fn against_another(weights: impl Iterator<Item = usize>, limits: &Limits) -> usize {
    most_memory(limits).min(weights.sum())
}
