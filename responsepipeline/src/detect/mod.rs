//! Finding things in text, in a way that serves requests, bodies and streams alike.
//!
//! ```text
//!  text ──► Finder ──────────────► Placer ─────────────► edits of the text
//!           shows windows to a     fits each finding to
//!           Source, by a Reading   the text's JSON, and
//!                                  asks the Actor what
//!                                  takes its place
//! ```
//!
//! [`guard_text`] does that once for a whole text, and a [`Reader`] as a text grows.

mod actor;
mod decoded;
mod distinct;
mod finder;
mod findings;
mod memory;
mod placeholders;
mod placer;
mod policy;
mod reader;
mod scan;
mod seams;
mod slow;
mod suspects;
mod tally;
mod whole;
mod window;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use actor::{Actor, Outbound, is_blank};
pub(crate) use finder::Reading;
pub use findings::{Finding, Findings};
pub use memory::Memory;
pub(crate) use placeholders::spare_placeholders;
pub(crate) use policy::{Part, Policy};
pub(crate) use reader::{Reader, Then};
pub(crate) use scan::{Found, Scanner, Source};
pub use slow::AsyncDetector;
pub(crate) use slow::{Answers, Calls, LATE, Replay, SharedCache, Slow, Survey, window_end};
pub(crate) use tally::Tally;
pub(crate) use whole::{edit_passages, guard_document, guard_passage, guard_text, is_clear};
pub use window::Window;

use crate::{Context, Rule, StageError, TextKinds};

/// Finds things in a text that may still be arriving. [`Guard`](crate::Guard) makes a stage of one.
///
/// A whole text is scanned in one [final](Window::is_final) window. A streamed one is scanned
/// as it grows: each window starts where the last scan settled, after some look-behind. Streams
/// match whole bodies as long as the findings don't depend on where the text was cut.
///
/// ```
/// use ibex_responsepipeline::{Context, Detector, Findings, Rule, StageError, Window};
///
/// const CODE_NAME: Rule = Rule::new("code_name", "[HIDDEN]");
///
/// struct CodeName;
///
/// impl Detector for CodeName {
///     fn scan(&self, _: &Context, window: &Window<'_>, out: &mut Findings) -> Result<usize, StageError> {
///         let word = "BLUEBIRD";
///         for (at, _) in window.unsettled().match_indices(word) {
///             let at = window.start() + at;
///             out.add(&CODE_NAME, at..at + word.len());
///         }
///         // Only a beginning of the word, at the very end, can still become a finding.
///         let open = (1..word.len()).rfind(|&n| window.unsettled().ends_with(&word[..n]));
///         Ok(window.text().len() - open.unwrap_or(0))
///     }
/// }
/// ```
pub trait Detector: Send + Sync {
    /// Adds the findings that begin at or after [`Window::start`], and returns the offset up to
    /// which no later text can change them. Offsets are bytes of [`Window::text`].
    ///
    /// Text before the returned offset goes to the client, so hold back as little as is right. A
    /// finding that ends after it is dropped, and the next window starts no later than that finding
    /// does. In a final window the offset is ignored.
    ///
    /// # Errors
    /// An error is the stage's failure or block.
    fn scan(
        &self,
        cx: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<usize, StageError>;

    /// How many bytes before [`Window::start`] a scan may need. A window has at least so many,
    /// unless it reaches back to the beginning of the text.
    fn lookbehind(&self) -> usize {
        256
    }

    /// Called after the scan of a window that is not final, with the offset at which the next one
    /// starts. Note here what the text from [`Window::start`] to `settled` means for later text,
    /// such as a code fence that it opens. The next scan reads that in [`Findings::memory`].
    fn remember(&self, window: &Window<'_>, settled: usize, memory: &mut Memory) {
        let _ = (window, settled, memory);
    }

    /// The kinds of text to scan.
    fn kinds(&self) -> TextKinds {
        TextKinds::ALL
    }

    /// What a finding leads to.
    fn action(&self) -> Action {
        Action::Redact
    }

    /// How to read a text that is JSON. By default a detector gets each key and value alone, and an
    /// answer also as it stands. With `true` it gets each key alone, and the values as one text with
    /// a line for each: for a detector that compares passages, and must not count a format.
    fn reads_values_only(&self) -> bool {
        false
    }

    /// A shortcut for a short window: what [`scan`](Self::scan) would return, or a little less, if a few
    /// bytes show that it would find nothing whatever has been remembered. [`remember`](Self::remember) is
    /// then put off.
    #[doc(hidden)]
    fn glance(&self, cx: &Context, window: &Window<'_>) -> Option<usize> {
        let _ = (cx, window);
        None
    }

    /// A shortcut for many strings in one text, with quotes or JSON's punctuation between them. Returns
    /// `true` if it has named a suspect offset in each that a scan might find something in, and in each
    /// quoted key before a colon that might make a finding of what lies under it.
    #[doc(hidden)]
    fn screen(&self, cx: &Context, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        let _ = (cx, text, suspect);
        false
    }

    /// A guard's settings, which the pipeline can only reach through its detector.
    #[doc(hidden)]
    fn policy(&self) -> Option<&Policy> {
        None
    }
}

macro_rules! forward {
    ($pointer:ty) => {
        #[deny(clippy::missing_trait_methods)]
        impl<D: Detector + ?Sized> Detector for $pointer {
            fn scan(
                &self,
                cx: &Context,
                window: &Window<'_>,
                out: &mut Findings,
            ) -> Result<usize, StageError> {
                (**self).scan(cx, window, out)
            }

            fn lookbehind(&self) -> usize {
                (**self).lookbehind()
            }

            fn remember(&self, window: &Window<'_>, settled: usize, memory: &mut Memory) {
                (**self).remember(window, settled, memory);
            }

            fn kinds(&self) -> TextKinds {
                (**self).kinds()
            }

            fn action(&self) -> Action {
                (**self).action()
            }

            fn reads_values_only(&self) -> bool {
                (**self).reads_values_only()
            }

            fn glance(&self, cx: &Context, window: &Window<'_>) -> Option<usize> {
                (**self).glance(cx, window)
            }

            fn screen(&self, cx: &Context, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
                (**self).screen(cx, text, suspect)
            }

            fn policy(&self) -> Option<&Policy> {
                (**self).policy()
            }
        }
    };
}

forward!(Arc<D>);
forward!(Box<D>);

/// What a finding leads to. Every action also counts it in the report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// The rule's replacement takes its place.
    #[default]
    Redact,
    /// The client gets an error in place of the response. A request does not go to the provider.
    Block,
    /// Nothing more. On a stream, no event is held back.
    Report,
    /// In a request, a placeholder takes its place, and the client gets the value back in the
    /// response. It needs a [`Vault`](crate::Vault) in the context.
    Mask,
}
