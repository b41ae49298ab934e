//! What a holder asks of a judge.

use std::ops::Range;

use crate::{
    detect::Then,
    invariant::{Broken, Given},
    text::{About, ChannelKey, json::KeyPath},
};

/// Names a text from its beginning until it has ended and is settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextId {
    /// Small, and unique among the texts that are open: a place for a judge to keep its own state.
    pub(crate) seat: usize,
    /// Unique in the stream.
    pub(super) serial: u64,
}

/// The judge answers with [`Holder::resolve`](super::Holder::resolve), at once or later.
pub(crate) enum Task<'a> {
    /// A text begins.
    Begin(&'a About<'a>, ChannelKey),
    /// A text begins as a copy of this one, as it is after the tasks so far.
    Fork(TextId),
    /// The text goes on with these words, which may be none.
    Read {
        words: &'a str,
        then: Then,
        counts: bool,
    },
    /// A text that begins and ends here.
    Whole {
        about: &'a About<'a>,
        place: ChannelKey,
        words: &'a str,
        counts: bool,
    },
}

/// Tasks in the order in which they must be done. The list owns their words, and is used again.
#[derive(Default)]
pub(crate) struct Tasks {
    tasks: Vec<(TextId, Stored)>,
    /// Apart from the tasks, so that the common ones are small.
    abouts: Vec<StoredAbout>,
    words: String,
}

const STORED: &str = "a task's words and facts are stored with it";

/// A range is one of the list's words, and a number the place of a [`StoredAbout`].
enum Stored {
    Begin(usize),
    Fork(TextId),
    Read(Range<usize>, Then, bool),
    Whole(usize, Range<usize>, bool),
}

struct StoredAbout {
    about: About<'static>,
    place: ChannelKey,
    key: Range<usize>,
    outer_keys: Range<usize>,
    tool: Range<usize>,
}

impl Tasks {
    #[inline]
    fn store(&mut self, words: &str) -> Range<usize> {
        if self.words.capacity() == 0 {
            self.words.reserve(512);
        }
        self.words.push_str(words);
        self.words.len() - words.len()..self.words.len()
    }

    #[inline(always)]
    pub(super) fn add(&mut self, text: TextId, task: Task<'_>) {
        let stored = match task {
            Task::Begin(about, place) => Stored::Begin(self.add_about(about, place)),
            Task::Fork(from) => Stored::Fork(from),
            Task::Read {
                words,
                then,
                counts,
            } => Stored::Read(self.store(words), then, counts),
            Task::Whole {
                about,
                place,
                words,
                counts,
            } => Stored::Whole(self.add_about(about, place), self.store(words), counts),
        };
        self.tasks.push((text, stored));
    }

    #[inline(never)]
    fn add_about(&mut self, about: &About<'_>, place: ChannelKey) -> usize {
        let (key, tool) = (self.store(about.path.nearest), self.store(about.tool));
        let outer_keys = self.store(&about.path.outer());
        let about = About {
            path: KeyPath::default(),
            tool: "",
            ..*about
        };
        self.abouts.push(StoredAbout {
            about,
            place,
            key,
            outer_keys,
            tool,
        });
        self.abouts.len() - 1
    }

    /// Does the tasks until one fails, and empties the list.
    #[inline(always)]
    pub(crate) fn drain<E: From<Broken>>(
        &mut self,
        mut each: impl FnMut(TextId, Task<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let result = self.tasks.iter().try_for_each(
            #[inline(always)]
            |(text, stored)| match *stored {
                Stored::Read(ref words, then, counts) => {
                    let words = self.words(words)?;
                    each(
                        *text,
                        Task::Read {
                            words,
                            then,
                            counts,
                        },
                    )
                }
                Stored::Begin(about) => {
                    let (ref about, place) = self.about(about)?;
                    each(*text, Task::Begin(about, place))
                }
                Stored::Fork(from) => each(*text, Task::Fork(from)),
                Stored::Whole(about, ref words, counts) => {
                    let ((ref about, place), words) = (self.about(about)?, self.words(words)?);
                    each(
                        *text,
                        Task::Whole {
                            about,
                            place,
                            words,
                            counts,
                        },
                    )
                }
            },
        );
        if self.words.len() > 16 << 10 || self.tasks.len() > 64 {
            *self = Self::default();
        }
        self.tasks.clear();
        self.abouts.clear();
        self.words.clear();
        result
    }

    #[inline(always)]
    fn words(&self, range: &Range<usize>) -> Result<&str, Broken> {
        self.words.get(range.clone()).given(STORED)
    }

    #[inline(never)]
    fn about(&self, index: usize) -> Result<(About<'_>, ChannelKey), Broken> {
        let stored = self.abouts.get(index).given(STORED)?;
        let about = About {
            path: KeyPath::new(self.words(&stored.key)?, self.words(&stored.outer_keys)?),
            tool: self.words(&stored.tool)?,
            ..stored.about
        };
        Ok((about, stored.place))
    }
}
