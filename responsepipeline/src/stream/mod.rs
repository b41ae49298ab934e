//! The pipeline over a stream. `docs/internals.md` defines the words, and follows one event through.
//!
//! ```text
//!  bytes ─► Inlet ─► Step ─► Step ─► … ─► Outlet ─► bytes          codec/
//!                     │
//!           event ─► Holder ─► event, edited                       hold/
//!                     │  ▲
//!               tasks ▼  │ resolve(text, settled, edits)
//!                     Judge: a Chain of guards, a Windowed slow        judge/
//!                            guard, or a Buffered stage
//! ```
//!
//! A holder knows events and no detector. A judge knows texts and no event.
//!
//! These invariants hold throughout. Each is checked where it is kept, and a stage fails if one breaks.
//! 1. Events leave each step in order, none added or split. Only a late keep-alive goes ahead.
//! 2. An event's count of waits equals the fragments and dependents that have its ticket.
//! 3. A text's settled offset never moves back, and its edits come in order, apart and before it.
//! 4. A fragment leaves only when it is settled to its end.
//! 5. A copy gets its text's edits only after every earlier fragment has its own.
//! 6. A patched event can be read again.

mod adapter;
mod budget;
mod codec;
mod hold;
mod judge;
mod plan;
mod scales;
mod session;
mod step;
mod steps;

pub use adapter::GuardedStream;
pub use codec::StreamOutput;
pub use session::StreamSession;
