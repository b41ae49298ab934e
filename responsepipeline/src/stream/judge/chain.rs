//! Guards whose detectors answer at once, one after another over the same texts.
//!
//! Each guard reads what the one before it has settled and edited. That goes by bytes and not by
//! events, so more guards hardly make an event wait longer.

use std::borrow::Cow;

use super::{Halt, Pass, Stages, feed::Feed, growing::Text};
use crate::{
    Outcome, TextKind,
    detect::{self, Then},
    invariant::Given,
    run::{MOST_ROUNDS, RESTLESS},
    stream::budget::{HELD_TOO_MUCH, headroom, list_weight},
    stream::hold::{Holder, Needs, Task, Tasks, TextId},
    text::{About, Composer, Content, Edit, digest},
};

const OPEN: &str = "a text has begun before it goes on";

pub(crate) struct Chain {
    passes: Vec<Pass>,
    /// By seat.
    texts: Vec<Option<Text>>,
    edits: Vec<Edit>,
    /// Whether a pass has done more than skim since the last event came.
    has_run: bool,
    weight: usize,
}

/// A whole text on its way through the passes.
struct Whole<'a> {
    words: Cow<'a, str>,
    about: &'a About<'a>,
    counts: bool,
    /// Its strings, while it is a container that has had no edit.
    sheet: Option<String>,
    /// One for each pass that has edited it.
    composers: Vec<Composer>,
}

impl Chain {
    pub(crate) fn new(passes: Vec<Pass>) -> Self {
        Self {
            passes,
            texts: Vec::new(),
            edits: Vec::new(),
            has_run: false,
            weight: 0,
        }
    }

    pub(crate) fn needs(&self) -> Needs {
        let holding = || self.passes.iter().filter(|pass| pass.holds);
        Needs {
            kinds: self
                .passes
                .iter()
                .flat_map(|pass| pass.policy.kinds.iter())
                .collect(),
            holds_tokens: holding().next().is_some(),
            chance_repeats: true,
            holds_audio: holding()
                .any(|pass| pass.is_critical && pass.policy.kinds.contains(TextKind::Answer)),
            tools: self
                .passes
                .iter()
                .any(|pass| !pass.policy.skipped_tools.is_empty()),
        }
    }

    /// Does the tasks of one event. The stream's other steps take so much memory `elsewhere`.
    #[inline]
    pub(crate) fn judge_all(
        &mut self,
        tasks: &mut Tasks,
        (holder, elsewhere): (&mut Holder, usize),
        stages: &mut Stages<'_>,
    ) -> Result<(), Halt> {
        if std::mem::take(&mut self.has_run) {
            self.passes.iter_mut().for_each(|pass| pass.new_edits = 0);
        }
        let before = self.weight;
        tasks.drain(
            #[inline(always)]
            |id, task| match task {
                _ if self.weight > before && self.is_too_heavy(holder, elsewhere, stages) => {
                    Err(HELD_TOO_MUCH.into())
                }
                Task::Read {
                    words,
                    then,
                    counts,
                } => self.read(id, (words, then, counts), holder, stages),
                Task::Begin(about, _) => {
                    self.begin(id, about);
                    Ok(())
                }
                Task::Fork(from) => self.fork(id, from),
                Task::Whole {
                    about,
                    words,
                    counts,
                    ..
                } => {
                    self.has_run = true;
                    if self.judge_whole(words, about, counts, stages)? {
                        holder.note_clean(words, about);
                    }
                    holder.resolve(id, words.len(), &mut self.edits)?;
                    Ok(holder.close(id)?)
                }
            },
        )
    }

    /// One event may begin or go on with very many texts, and can't wait for its end to be weighed.
    #[cold]
    fn is_too_heavy(&self, holder: &Holder, elsewhere: usize, stages: &Stages<'_>) -> bool {
        let memory = self.weight() + holder.weight_before_newest() + elsewhere;
        headroom(memory, &stages.parts.limits) == 0
    }

    #[inline(always)]
    fn read(
        &mut self,
        id: TextId,
        (words, then, counts): (&str, Then, bool),
        holder: &mut Holder,
        stages: &mut Stages<'_>,
    ) -> Result<(), Halt> {
        let seat = self.texts.get_mut(id.seat).given(OPEN)?;
        let text = seat.as_mut().given(OPEN)?;
        let feed = &mut Feed {
            stages,
            passes: &mut self.passes,
            counts,
            len: 0,
            has_run: &mut self.has_run,
            edits: &mut self.edits,
        };
        self.weight -= text.weight();
        let settled = text.read(words, then, feed);
        self.weight += text.weight();
        holder.resolve(id, settled?, &mut self.edits)?;
        if then == Then::End {
            self.weight -= text.weight();
            *seat = None;
            holder.close(id)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn begin(&mut self, id: TextId, about: &About<'_>) {
        self.seat(id, Text::new(&self.passes, about));
    }

    #[inline(never)]
    fn fork(&mut self, id: TextId, from: TextId) -> Result<(), Halt> {
        let text = self.texts.get(from.seat).and_then(Clone::clone);
        self.seat(id, text.given(OPEN)?);
        Ok(())
    }

    fn seat(&mut self, id: TextId, text: Text) {
        self.weight += text.weight();
        self.texts
            .resize_with(self.texts.len().max(id.seat + 1), || None);
        if let Some(seat) = self.texts.get_mut(id.seat) {
            *seat = Some(text);
        }
    }

    /// Leaves the edits of all the guards in `self.edits`. Returns whether it is sure that they found nothing.
    #[inline(never)]
    fn judge_whole(
        &mut self,
        words: &str,
        about: &About<'_>,
        counts: bool,
        stages: &mut Stages<'_>,
    ) -> Result<bool, Halt> {
        let found = |stages: &Stages<'_>| {
            stages
                .records
                .iter()
                .map(|record| record.tally.total())
                .sum::<u64>()
        };
        let (mut whole, found_before) = (Whole::new(words, about, counts), found(stages));
        for passes in (self.passes).chunk_by_mut(|one, next| one.is_second == next.is_second) {
            if !passes.iter().any(|pass| pass.is_second) {
                whole.pass_through(passes, &mut self.edits, stages)?;
            } else if stages
                .records
                .iter()
                .any(|record| record.outcome == Outcome::Edited)
            {
                let mut rounds = 2..MOST_ROUNDS;
                while whole.pass_through(passes, &mut self.edits, stages)? {
                    rounds.next().ok_or(RESTLESS)?;
                }
            }
        }
        (whole.composers.iter_mut()).try_rfold(whole.words.len(), |len, composer| {
            composer.compose(len, &mut self.edits)
        })?;
        Ok(counts && whole.composers.is_empty() && found(stages) == found_before)
    }

    #[inline]
    pub(crate) fn weight(&self) -> usize {
        self.weight + list_weight(&self.texts)
    }
}

impl<'a> Whole<'a> {
    fn new(words: &'a str, about: &'a About<'a>, counts: bool) -> Self {
        let mut sheet = Vec::new();
        let has_sheet = about.content == Content::Strings
            && digest::add_container(words.as_bytes(), about, &mut sheet);
        Self {
            words: words.into(),
            about,
            counts,
            sheet: String::from_utf8(sheet).ok().filter(|_| has_sheet),
            composers: Vec::new(),
        }
    }

    /// Returns whether any of them edited. `edits` is empty, and is left so.
    fn pass_through(
        &mut self,
        passes: &mut [Pass],
        edits: &mut Vec<Edit>,
        stages: &mut Stages<'_>,
    ) -> Result<bool, Halt> {
        let known = self.composers.len();
        for pass in passes
            .iter_mut()
            .filter(|pass| pass.policy.reads(self.about))
        {
            let reading = pass.reading;
            pass.run(stages, (self.counts, edits), |scanner, actor, edits| {
                if (self.sheet.as_ref())
                    .is_some_and(|sheet| detect::is_clear(sheet, reading, scanner))
                {
                    return Ok(());
                }
                detect::guard_passage(&self.words, self.about, reading, scanner, actor, edits)
            })?;
            if !edits.is_empty() {
                self.words = Edit::apply_all(&self.words, 0, edits.iter())?.into();
                self.sheet = None;
                let mut composer = Composer::default();
                composer.add_first(edits);
                self.composers.push(composer);
            }
        }
        Ok(self.composers.len() > known)
    }
}
