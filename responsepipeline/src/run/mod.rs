//! Running one stage safely, and saying what it did. Bodies and streams both build on this.

mod build_error;
mod log;
mod observer;
mod options;
mod parts;
mod report;
mod runnable;
mod slot;
mod slow;
mod stopped;

pub use build_error::BuildError;
pub(crate) use log::RunLog;
pub use observer::PipelineObserver;
pub use options::StageOptions;
pub(crate) use parts::{MOST_ROUNDS, Parts, RESTLESS};
pub use report::{Outcome, Placeholders, Report, StageReport, StreamStats, Unchecked};
pub(crate) use runnable::{Processing, Runnable};
pub(crate) use slot::{Record, Slot};
pub use stopped::Stopped;
