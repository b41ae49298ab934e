//! What can go wrong in a host's code.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::StageError;

/// Any way in which a stage does not succeed.
#[derive(Clone, Copy)]
pub(crate) enum Fault {
    Error(StageError),
    Panic,
    Timeout,
}

impl Fault {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Error(error) => error.class(),
            Self::Panic => "panic",
            Self::Timeout => "timeout",
        }
    }

    pub(crate) fn is_block(self) -> bool {
        matches!(self, Self::Error(error) if error.is_block())
    }
}

impl From<StageError> for Fault {
    fn from(error: StageError) -> Self {
        Self::Error(error)
    }
}

/// Runs a host's code. Whatever it was changing is thrown away after a panic, so none is seen half done.
#[inline(always)]
pub(crate) fn contain<T>(run: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|_| Fault::Panic)
}
