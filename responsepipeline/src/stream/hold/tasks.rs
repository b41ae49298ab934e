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

enum Stored {
    Begin,
    Fork(TextId),
    Read(Range<usize>, Then, bool),
    Whole(Range<usize>, bool),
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
            Task::Begin(about, place) => {
                self.add_about(about, place);
                Stored::Begin
            }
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
            } => {
                self.add_about(about, place);
                Stored::Whole(self.store(words), counts)
            }
        };
        self.tasks.push((text, stored));
    }

    #[inline(never)]
    fn add_about(&mut self, about: &About<'_>, place: ChannelKey) {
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
    }

    /// Does the tasks until one fails, and empties the list.
    #[inline]
    pub(crate) fn drain<E: From<Broken>>(
        &mut self,
        mut each: impl FnMut(TextId, Task<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        const STORED: &str = "a task's words and facts are stored with it";
        let words = |range: &Range<usize>| self.words.get(range.clone()).given(STORED);
        let mut abouts = self.abouts.iter();
        let mut about = || {
            let StoredAbout {
                about,
                place,
                key,
                outer_keys,
                tool,
            } = abouts.next().given(STORED)?;
            let path = KeyPath::new(words(key)?, words(outer_keys)?);
            Ok::<_, Broken>((
                About {
                    path,
                    tool: words(tool)?,
                    ..*about
                },
                *place,
            ))
        };
        let result = self.tasks.iter().try_for_each(|(text, stored)| {
            let known;
            let task = match *stored {
                Stored::Begin => {
                    known = about()?;
                    Task::Begin(&known.0, known.1)
                }
                Stored::Fork(from) => Task::Fork(from),
                Stored::Read(ref range, then, counts) => Task::Read {
                    words: words(range)?,
                    then,
                    counts,
                },
                Stored::Whole(ref range, counts) => {
                    known = about()?;
                    Task::Whole {
                        about: &known.0,
                        place: known.1,
                        words: words(range)?,
                        counts,
                    }
                }
            };
            each(*text, task)
        });
        if self.words.len() > 16 << 10 || self.tasks.len() > 64 {
            *self = Self::default();
        }
        self.tasks.clear();
        self.abouts.clear();
        self.words.clear();
        result
    }
}
