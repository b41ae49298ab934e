//! Judges texts for a holder, and never sees an event's bytes.

mod assemble;
mod buffered;
mod chain;
mod differ;
mod feed;
mod growing;
mod links;
mod pass;
mod spool;
mod windowed;
mod write_back;

pub(super) use buffered::Buffered;
pub(super) use chain::Chain;
pub(super) use pass::Pass;
pub(super) use windowed::Windowed;

use crate::{
    Context, ProviderError, StageError,
    fault::Fault,
    invariant::{Broken, Given},
    run::{Parts, Record, Slot},
};

/// The stages of one stream, and what each has done so far.
pub(super) struct Stages<'a> {
    pub(super) parts: &'a Parts,
    pub(super) cx: &'a Context,
    pub(super) records: &'a mut [Record],
}

/// The error that ends the client's stream. It is boxed, as every event's result has room for one.
pub(super) type Stop = Box<ProviderError>;

/// Why a step could not go on.
pub(super) enum Halt {
    /// A stage has stopped the stream, and its record says so.
    Stopped(Stop),
    /// The step as a whole has failed, which is a failure of each of its stages.
    Failed(StageError),
}

impl From<StageError> for Halt {
    fn from(error: StageError) -> Self {
        Self::Failed(error)
    }
}

impl From<Broken> for Halt {
    fn from(broken: Broken) -> Self {
        Self::Failed(broken.into())
    }
}

impl<'a> Stages<'a> {
    #[inline]
    pub(super) fn get(&mut self, stage: usize) -> Result<(&'a Slot, &mut Record), Broken> {
        let found = self.parts.slots.get(stage).zip(self.records.get_mut(stage));
        found.given("a step's stages are the pipeline's")
    }

    /// Whether a stage has failed open, and does nothing more in this stream.
    #[inline]
    pub(super) fn has_dropped_out(&self, stage: usize) -> bool {
        self.records
            .get(stage)
            .is_some_and(|record| record.class.is_some())
    }

    /// A stage drops out, or stops the stream.
    #[cold]
    pub(super) fn fault(&mut self, stage: usize, fault: Fault) -> Result<(), Halt> {
        let (slot, record) = self.get(stage)?;
        slot.outcome_of(fault, record)
            .map_or(Ok(()), |error| Err(Halt::Stopped(error.into())))
    }
}
