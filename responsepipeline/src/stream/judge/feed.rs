//! Takes a text's new words from link to link.

use super::{
    Halt, Pass, Stages,
    links::{LONGEST_BACKLOG, Link, Rest, Round, links, needs_from},
    spool::{Input, Spool},
};
use crate::{
    Window,
    detect::{Then, is_blank},
    fault::contain,
    invariant::{Broken, Given},
    run::{MOST_ROUNDS, RESTLESS},
    text::{Edit, Tail},
};

/// A long fragment goes through in slices, so that no guard decodes or copies all of it at once.
pub(super) const SLICE: usize = 8 << 10;

/// What a text needs of its chain.
pub(super) struct Feed<'a, 'b> {
    pub(super) stages: &'a mut Stages<'b>,
    pub(super) passes: &'a mut [Pass],
    pub(super) counts: bool,
    /// The text's length, as it came into the chain.
    pub(super) len: usize,
    /// Set when a pass does more than skim.
    pub(super) has_run: &'a mut bool,
    /// Empty between links.
    pub(super) edits: &'a mut Vec<Edit>,
}

impl Feed<'_, '_> {
    /// Gives the length of what comes out in the end.
    #[inline(always)]
    pub(super) fn pass_on<'a>(
        &mut self,
        mut links: &'a mut [Link],
        mut rest: Rest<'a>,
        (mut input, then): (Input<'a>, Then),
        rounds_due: &mut usize,
    ) -> Result<usize, Halt> {
        while input.news() > 0 || then != Then::More {
            if input.news() > SLICE {
                return self.pass_on_in_slices(links, rest, (input, then), rounds_due);
            }
            let Some((link, later)) = links.split_first_mut() else {
                links = match rest.round.take() {
                    Some(round) => self.enter(round, &mut rest, input, *rounds_due)?,
                    None if rest.links.is_empty() => break,
                    None => std::mem::take(&mut rest.links),
                };
                continue;
            };
            let skimmed = (then == Then::More).then(|| self.skim(link, &input));
            // Cold code gets a copy of the input, which lets this one stay in registers.
            let end = match skimmed.flatten() {
                Some(end) => end,
                None if input.news() == 0 && link.has_paused_at(input.text.end()) => link.passed,
                None if *rounds_due == 0 && link.follow_twin(input.text.end(), self.len) => {
                    self.len
                }
                None => self.read(link, (&{ input }, then))?,
            };
            input = input.part(std::mem::replace(&mut link.passed, end), end)?;
            if link.output.is_some() || !self.edits.is_empty() {
                input = self.write(link, &{ input }, (later, &rest), rounds_due)?;
            }
            links = later;
        }
        Ok(input.news())
    }

    #[cold]
    #[inline(never)]
    fn pass_on_in_slices(
        &mut self,
        links: &mut [Link],
        mut rest: Rest<'_>,
        (mut input, then): (Input<'_>, Then),
        rounds_due: &mut usize,
    ) -> Result<usize, Halt> {
        let mut passed = 0;
        while input.news() > 0 {
            let slice = input.take(SLICE)?;
            let then = if input.news() == 0 { then } else { Then::More };
            passed += self.pass_on(links, rest.reborrow(), (slice, then), rounds_due)?;
        }
        Ok(passed)
    }

    /// Gives the links that the words must pass in this round: none, while it sleeps.
    #[inline(always)]
    fn enter<'a>(
        &mut self,
        round: &'a mut Round,
        rest: &mut Rest<'a>,
        input: Input<'_>,
        rounds_due: usize,
    ) -> Result<&'a mut [Link], Halt> {
        if round.next.is_none() {
            if rounds_due < round.number {
                if input.text.end() - round.backlog_from > LONGEST_BACKLOG {
                    self.catch_up(round, &{ input.text })?;
                }
                return Ok(&mut []);
            }
            self.wake(round, &{ input })?;
        }
        rest.round = round.next.as_deref_mut();
        Ok(&mut round.links)
    }

    /// Lets a round that sleeps read what has gone by, which ends this text.
    #[inline(never)]
    fn catch_up(&mut self, round: &mut Round, text: &Tail<'_>) -> Result<(), Halt> {
        if round.links.is_empty() {
            round.links = links(self.passes, &round.about.get(), Some(round.number));
        }
        for link in &mut round.links {
            link.passed = text.end();
            let Some(reader) = &mut link.reader else {
                continue;
            };
            reader.skip_to(text.end());
            let pass = self
                .passes
                .get_mut(link.pass)
                .given("a link has its pass")?;
            pass.run(self.stages, (false, self.edits), |scanner, actor, edits| {
                reader.read((text, Then::More), scanner, actor, edits)
            })?;
        }
        round.backlog_from = text.end();
        Ok(())
    }

    #[inline(never)]
    fn wake(&mut self, round: &mut Round, input: &Input<'_>) -> Result<(), Halt> {
        if round.number > MOST_ROUNDS {
            return Err(RESTLESS.into());
        }
        self.catch_up(round, &input.text.up_to(input.new_from)?)?;
        let mut next = round.clone();
        next.number += 1;
        next.links.iter_mut().for_each(|link| link.round += 1);
        round.next = Some(Box::new(next));
        Ok(())
    }

    /// Gives the offset up to which the link lets the text go, if a glance shows that, as it mostly does.
    #[inline(always)]
    fn skim(&self, link: &mut Link, input: &Input<'_>) -> Option<usize> {
        let (stage, cx) = (
            &self.stages.parts.slots.get(link.skims?)?.stage,
            self.stages.cx,
        );
        // After a panic the text is read in full, and that reports a guard which is broken.
        let glance = |window: &Window<'_>| contain(|| stage.glance(cx, window)).ok()?;
        (link.reader.as_mut()?).skim(&input.text, input.unfenced_from, glance)
    }

    /// Gives the offset up to which the link lets the text go, and leaves its edits in the feed.
    #[inline(never)]
    fn read(&mut self, link: &mut Link, (input, then): (&Input<'_>, Then)) -> Result<usize, Halt> {
        let text = &input.text;
        let Some(reader) = &mut link.reader else {
            return Ok(text.end());
        };
        let pass = self
            .passes
            .get_mut(link.pass)
            .given("a link has its pass")?;
        *self.has_run = true;
        let is_at_work = pass.run(
            self.stages,
            (self.counts, self.edits),
            |scanner, actor, edits| {
                if then == Then::Pause && input.news() > 0 {
                    reader.read((text, Then::More), scanner, actor, edits)?;
                }
                reader.read((text, then), scanner, actor, edits)
            },
        )?;
        if is_at_work && pass.holds {
            return Ok(reader.let_go());
        }
        link.reader.take_if(|_| !is_at_work);
        Ok(text.end())
    }

    /// Adds what a link has let go to its own output, with the feed's edits made.
    #[inline(always)]
    fn write<'a>(
        &mut self,
        link: &'a mut Link,
        passing: &Input<'_>,
        (later, rest): (&[Link], &Rest<'_>),
        rounds_due: &mut usize,
    ) -> Result<Input<'a>, Broken> {
        let (text, start) = (&passing.text, passing.new_from);
        let (words, needs_from) = (text.get(start..text.end())?, || needs_from(later, rest));
        let edited = match self.edits.is_empty() {
            true => None,
            false => Some(self.edit(link, passing, needs_from(), rounds_due)?),
        };
        let output = link.output.as_mut().given("an edit makes an output")?;
        Ok(output.push(edited.as_deref().unwrap_or(words), needs_from))
    }

    /// Gives the new words with the feed's edits, which the link takes over.
    #[cold]
    fn edit(
        &mut self,
        link: &mut Link,
        &Input { text, new_from, .. }: &Input<'_>,
        needs_from: usize,
        rounds_due: &mut usize,
    ) -> Result<String, Broken> {
        if link.output.is_none() {
            link.output = Some(Spool::after(&text.up_to(new_from)?.since(needs_from)));
        }
        let words = Edit::apply_all(text.get(new_from..text.end())?, new_from, self.edits.iter())?;
        let removes = self.edits.iter().any(|edit| is_blank(&edit.with));
        let next = link.round + 1;
        *rounds_due = (next + usize::from(removes && next < MOST_ROUNDS)).max(*rounds_due);
        link.composer.add_first(self.edits);
        Ok(words)
    }
}
