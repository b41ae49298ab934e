//! The pipeline through its public API. One binary, as each takes seconds to link.
#![cfg(test)]
#![expect(clippy::string_slice, reason = "a wrong offset should fail the test")]

mod adapter;
mod buffering;
mod composition;
mod dependents;
mod echo;
mod edits;
mod foreign;
mod json_answers;
mod kit;
mod limits;
mod long_texts;
mod outcomes;
mod privacy;
mod promises;
mod provider_fields;
mod recorded;
mod requests;
mod shortcuts;
mod sloppy_servers;
mod slow;
mod stream_channels;
mod stream_endings;
mod stream_equality;
mod stream_neighbours;
mod support;
mod texts;
