//! A security-critical stage with no detector, on a stream: it gets the whole response at the end.

use std::{
    collections::BTreeMap,
    pin::Pin,
    task::{Context, Poll, ready},
};

use serde_json::Value;

use super::{
    Halt, Stages, Stop, assemble,
    write_back::{Collected, Ties},
};
use crate::{
    ChatResponse, Dialect, Limits, Outcome, ResponseDoc, StageError, TextKinds,
    detect::Then,
    dialects::STREAM_TEXTS_KEY,
    invariant::{Broken, Given},
    run::Record,
    stream::{
        budget,
        codec::{Event, Grammar},
        hold::{Holder, Needs, Task, TextId},
    },
    text::Content,
};

/// A text is copied so many times on its way through the stage, and a token of JSON takes so much.
const COPIES: usize = 4;
const TOKEN_WEIGHT: usize = 512;

type Running = Pin<Box<dyn Future<Output = (ChatResponse, Record, Result<(), Stop>)> + Send>>;

pub(crate) struct Buffered {
    stage: usize,
    /// By seat. None is closed before the stage has run, so the seats are taken in order.
    texts: Vec<Collected>,
    /// What the texts take now, and what assembling the body will.
    weight: usize,
    /// The stage never sees a keep-alive, so that it does not matter which went ahead.
    in_keep_alive: bool,
    /// It is kept here, so that dropping a call of `finish` loses nothing.
    running: Option<(Running, ChatResponse, Ties)>,
}

impl Buffered {
    pub(crate) const NEEDS: Needs = Needs {
        kinds: TextKinds::ALL,
        holds_tokens: true,
        chance_repeats: false,
        holds_audio: true,
        tools: false,
    };

    pub(crate) fn new(stage: usize) -> Self {
        Self {
            stage,
            texts: Vec::new(),
            weight: 0,
            in_keep_alive: false,
            running: None,
        }
    }

    /// The next tasks are this event's.
    pub(crate) fn expect(&mut self, event: &Event) {
        self.in_keep_alive = event.is_keep_alive();
    }

    pub(crate) fn collect(&mut self, id: TextId, task: Task<'_>) -> Result<(), Broken> {
        const OPEN: &str = "a text has begun before it goes on";
        let (text, words, then) = match task {
            Task::Begin(about, place) => (Some(Collected::new(id, about, place)), "", Then::More),
            Task::Fork(from) => (
                Some(Collected {
                    id,
                    ..self.texts.get(from.seat).given(OPEN)?.clone()
                }),
                "",
                Then::More,
            ),
            Task::Read { words, then, .. } => (None, words, then),
            Task::Whole {
                about,
                place,
                words,
                counts,
            } => {
                // One that does not count is part of another text, and must not be edited twice.
                let is_hidden = !counts || self.in_keep_alive;
                (
                    Some(Collected {
                        is_hidden,
                        ..Collected::new(id, about, place)
                    }),
                    words,
                    Then::End,
                )
            }
        };
        self.weight += text.as_ref().map_or(0, |text| {
            TOKEN_WEIGHT + weight_of(text.content, &text.words)
        });
        self.texts.extend(text);
        let text = self
            .texts
            .get_mut(id.seat)
            .filter(|text| text.id == id)
            .given(OPEN)?;
        self.weight += weight_of(text.content, words);
        text.words.push_str(words);
        text.is_complete = then != Then::More;
        Ok(())
    }

    /// Whether every text had a sign of its end.
    pub(crate) fn is_complete(&self) -> bool {
        self.texts.iter().all(|text| text.is_complete)
    }

    /// Runs the stage on the assembled response, and resolves every text with its edits.
    pub(crate) fn poll_run(
        &mut self,
        task: &mut Context<'_>,
        (dialect, grammar): (Dialect, Grammar),
        holder: &mut Holder,
        stages: &mut Stages<'_>,
    ) -> Poll<Result<(), Halt>> {
        let (running, before, ties) = match &mut self.running {
            Some(running) => running,
            None => {
                let (before, ties) =
                    self.assemble(dialect, grammar, holder, &stages.parts.limits)?;
                let (slot, cx, mut response) = (
                    stages.get(self.stage)?.0.clone(),
                    stages.cx.clone(),
                    before.clone(),
                );
                let running: Running = Box::pin(async move {
                    let mut record = Record::new(Outcome::NotRun);
                    let result = slot
                        .run(&cx, &mut response, (&mut None, &mut record), true)
                        .await;
                    (response, record, result)
                });
                self.running.insert((running, before, ties))
            }
        };
        let (after, record, result) = ready!(running.as_mut().poll(task));
        *stages.get(self.stage)?.1 = record;
        result.map_err(Halt::Stopped)?;
        let mut edits = ties.edits(&self.texts, before.doc(), after.doc())?;
        for text in std::mem::take(&mut self.texts) {
            holder.resolve(
                text.id,
                text.words.len(),
                &mut edits.remove(&text.id.seat).unwrap_or_default(),
            )?;
        }
        (self.running, self.weight) = (None, 0);
        Poll::Ready(Ok(()))
    }

    /// The stage sees every text of the stream, even where assembling would lose one.
    fn assemble(
        &self,
        dialect: Dialect,
        grammar: Grammar,
        holder: &mut Holder,
        limits: &Limits,
    ) -> Result<(ChatResponse, Ties), Halt> {
        let room = budget::headroom(holder.load().memory + self.weight, limits);
        let (mut body, mut calls) =
            holder.with_events(|events| assemble::body(events, grammar, room))?;
        let decode = |body: &Value| {
            let doc = ResponseDoc::assembled(dialect, assemble::to_json(body))
                .map_err(|error| Halt::Stopped(error.into()))?;
            Ok::<_, Halt>(ChatResponse::from_doc(doc))
        };
        let mut ties = Ties::new(
            self.texts
                .iter()
                .filter(|text| !text.is_hidden && !holder.is_discarded(text.id)),
        )?;
        let mut response = decode(&body)?;
        // A name may come in fragments. One that is nowhere would be a call that the stage never saw.
        let names = response.doc().tool_call_names();
        for whole in &names {
            calls.remove(&**whole);
        }
        let seen = names.join("\0");
        if !calls.iter().all(|fragment| seen.contains(fragment)) {
            return Err(StageError::failed("not_assembled").into());
        }
        let mut others = BTreeMap::<_, Vec<_>>::new();
        for (kind, words) in ties.missing_from(response.doc()) {
            others.entry(kind.as_str()).or_default().push(words);
        }
        if let Some(members) = body.as_object_mut().filter(|_| !others.is_empty()) {
            drop(response);
            let upstream = members
                .remove(STREAM_TEXTS_KEY)
                .map(|value| ("upstream", value));
            let others = others
                .into_iter()
                .map(|(kind, texts)| (kind, Value::from(texts)));
            members.insert(STREAM_TEXTS_KEY.into(), others.chain(upstream).collect());
            response = decode(&body)?;
        }
        drop(body);
        ties.tie_to(response.doc());
        Ok((response, ties))
    }

    pub(crate) fn weight(&self) -> usize {
        self.weight
    }
}

fn weight_of(content: Content, words: &str) -> usize {
    let is_before_token =
        |byte: &u8| content != Content::Text && matches!(byte, b':' | b',' | b'[' | b'{');
    COPIES * words.len() + TOKEN_WEIGHT * words.bytes().filter(is_before_token).count()
}
