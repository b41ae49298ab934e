//! Which steps a pipeline's stages make on a stream.

use super::{
    codec::Grammar,
    judge::{Buffered, Chain, Halt, Pass, Stages, Windowed},
    step::{Judge, Step},
};
use crate::{Outcome, TextKinds, fault::contain};

/// Security-critical guards in a row share a step. A stage that has nothing to do gets none.
pub(super) fn steps(stages: &mut Stages<'_>, grammar: Grammar) -> Result<Vec<Step>, Halt> {
    let parts = stages.parts;
    let round = parts.guards_of_a_round();
    let mut plan = Plan {
        steps: Vec::new(),
        passes: Vec::new(),
        grammar,
    };
    for stage in 0..parts.slots.len() {
        if let Some(pass) = plan.add(stage, false, stages)? {
            plan.join(pass, stages);
        }
        if round.last() == Some(&stage) {
            plan.add_second_round(&round, stages)?;
        }
    }
    plan.end_chain(stages);
    Ok(plan.steps)
}

struct Plan {
    steps: Vec<Step>,
    /// Of the chain that is being put together.
    passes: Vec<Pass>,
    grammar: Grammar,
}

impl Plan {
    fn add_second_round(&mut self, guards: &[usize], stages: &mut Stages<'_>) -> Result<(), Halt> {
        let mut round = Vec::with_capacity(guards.len());
        for &guard in guards {
            round.extend(self.add(guard, true, stages)?);
        }
        Pass::align(&mut round);
        round.into_iter().for_each(|pass| self.join(pass, stages));
        Ok(())
    }

    /// Adds a stage's own step, or gives its pass if it belongs in a chain.
    fn add(
        &mut self,
        stage: usize,
        is_second: bool,
        stages: &mut Stages<'_>,
    ) -> Result<Option<Pass>, Halt> {
        let (cx, is_observed) = (stages.cx, !stages.parts.observers.is_empty());
        let (slot, record) = stages.get(stage)?;
        if let Some(slow) = slot.stage.slow() {
            if !is_second && slow.policy.kinds != TextKinds::NONE {
                self.end_chain(stages);
                let windowed = Windowed::new(stage, slot, slow, cx, &stages.parts.limits);
                self.push(vec![stage], Judge::Windowed(Box::new(windowed)), stages);
            }
            return Ok(None);
        }
        match contain(|| {
            Some(Pass::new(
                stage,
                slot,
                slot.stage.detector()?,
                is_second,
                (cx, is_observed),
            ))
        }) {
            Err(fault) => stages.fault(stage, fault)?,
            Ok(Some(pass)) if pass.reads_nothing() => {}
            Ok(Some(pass)) => return Ok(Some(pass)),
            Ok(None) if slot.critical => {
                self.end_chain(stages);
                self.push(vec![stage], Judge::Buffered(Buffered::new(stage)), stages);
            }
            Ok(None) => record.outcome = Outcome::Skipped,
        }
        Ok(None)
    }

    fn join(&mut self, pass: Pass, stages: &Stages<'_>) {
        if self
            .passes
            .last()
            .is_some_and(|last| !pass.can_follow(last))
        {
            self.end_chain(stages);
        }
        self.passes.push(pass);
    }

    fn end_chain(&mut self, stages: &Stages<'_>) {
        if !self.passes.is_empty() {
            let members = self.passes.iter().map(|pass| pass.stage).collect();
            let judge = Judge::Chain(Chain::new(std::mem::take(&mut self.passes)));
            self.push(members, judge, stages);
        }
    }

    fn push(&mut self, members: Vec<usize>, judge: Judge, stages: &Stages<'_>) {
        // Steps are large, and mostly there is one.
        self.steps.reserve_exact(1);
        self.steps
            .push(Step::new(members, judge, self.grammar, stages.parts));
    }
}
