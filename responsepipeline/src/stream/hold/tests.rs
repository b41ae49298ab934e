//! The holder alone, with the test as its judge.

use ibex_wire::Frame;

use super::*;
use crate::{Dialect, dialects};

fn holder() -> Holder {
    let needs = Needs {
        kinds: TextKinds::ALL,
        holds_tokens: true,
        chance_repeats: true,
        holds_audio: true,
        tools: false,
    };
    let grammar = Grammar {
        spec: dialects::spec(Dialect::OpenAiChat).unwrap(),
        max_depth: 16,
    };
    Holder::new(needs, grammar, &Limits::new())
}

fn line(choice: &str) -> String {
    format!("data: {{\"choices\":[{{{choice}}}]}}\n\n")
}

fn says(index: u32, words: &str) -> String {
    line(&format!(
        r#""index":{index},"delta":{{"content":"{words}"}}"#
    ))
}

/// The tasks that an event brings, each with its text.
fn push(holder: &mut Holder, bytes: &str) -> Vec<(TextId, String)> {
    let mut event = Box::<Event>::default();
    event.bytes = bytes.into();
    event
        .parse(Frame::Lines { is_one_line: true }, holder.grammar)
        .unwrap();
    holder.push(event).unwrap();
    let (mut tasks, mut told) = (Box::<Tasks>::default(), Vec::new());
    holder.take_tasks(&mut tasks);
    let tell = |text, task: Task<'_>| {
        told.push((
            text,
            match task {
                Task::Begin(..) => "begin".into(),
                Task::Fork(_) => "fork".into(),
                Task::Read { words, then, .. } => format!("{then:?} {words}"),
                Task::Whole { words, .. } => format!("whole {words}"),
            },
        ));
        Ok::<_, Broken>(())
    };
    tasks.drain(tell).unwrap();
    told
}

fn words(tasks: &[(TextId, String)]) -> Vec<&str> {
    tasks.iter().map(|(_, task)| task.as_str()).collect()
}

fn leaving(holder: &mut Holder) -> String {
    String::from_utf8(
        std::iter::from_fn(|| holder.pop().unwrap())
            .flat_map(|event| event.bytes)
            .collect(),
    )
    .unwrap()
}

fn edit(range: std::ops::Range<usize>) -> Vec<Edit> {
    vec![Edit {
        range,
        with: "X".into(),
    }]
}

#[test]
fn a_judge_may_answer_later_and_each_event_leaves_when_it_is_settled() {
    let holder = &mut holder();
    let first = push(holder, &says(0, "ab"));
    assert_eq!(words(&first), ["begin", "More ab"]);
    push(holder, &says(0, r"c\nd"));
    push(holder, &says(0, "ef"));
    let text = first[0].0;
    holder.resolve(text, 1, &mut Vec::new()).unwrap();
    assert_eq!(leaving(holder), "");
    holder.resolve(text, 6, &mut edit(1..4)).unwrap();
    assert_eq!(leaving(holder), says(0, "aX") + &says(0, "d"));
    assert_eq!(holder.load().wire, says(0, "ef").len());
}

#[test]
fn a_drifting_index_is_judged_alone_and_joined_until_it_comes_back() {
    let holder = &mut holder();
    let first = push(holder, &says(0, "a"))[0].0;
    let second = push(holder, &says(1, "b"));
    assert_eq!(words(&second), ["fork", "begin", "More b", "More b"]);
    holder.resolve(second[0].0, 2, &mut edit(0..2)).unwrap();
    holder.resolve(second[1].0, 1, &mut Vec::new()).unwrap();
    assert_eq!(words(&push(holder, &says(0, "c"))), ["End ", "More c"]);
    holder.resolve(first, 2, &mut Vec::new()).unwrap();
    assert_eq!(
        leaving(holder),
        says(0, "a") + &says(1, "b") + &says(0, "c")
    );
}

#[test]
fn audio_waits_until_its_transcript_is_judged_and_not_just_complete() {
    let holder = &mut holder();
    push(holder, &line(r#""delta":{"audio":{"data":"QUJD"}}"#));
    let text = push(holder, &line(r#""delta":{"audio":{"transcript":"ab"}}"#))[0].0;
    assert_eq!(
        words(&push(holder, &line(r#""finish_reason":"stop""#))),
        ["Pause "]
    );
    assert_eq!(leaving(holder), "");
    holder.resolve(text, 2, &mut edit(0..2)).unwrap();
    assert!(leaving(holder).starts_with(&line(r#""delta":{"audio":{"data":""}}"#)));
}

#[test]
fn a_wrong_answer_is_an_error() {
    for (settled, mut edits) in [
        (5, Vec::new()),
        (1, Vec::new()),
        (3, edit(1..3)),
        (3, edit(2..4)),
        (3, edit(3..3)),
    ] {
        let holder = &mut holder();
        let text = push(holder, &says(0, "abcd"))[0].0;
        holder.resolve(text, 2, &mut Vec::new()).unwrap();
        assert_eq!(holder.resolve(text, settled, &mut edits), Err(Broken));
    }
    let holder = &mut holder();
    let text = push(holder, ": remark\n\n")[0].0;
    holder
        .resolve(text, 7, &mut Vec::new())
        .and(holder.close(text))
        .unwrap();
    assert_eq!(holder.resolve(text, 7, &mut edit(0..1)), Err(Broken));
}

#[test]
fn an_event_that_cannot_be_read_again_does_not_leave() {
    let holder = &mut holder();
    let tasks = push(
        holder,
        &line(r#""delta":{"function_call":{"arguments":{"a":1}}}"#),
    );
    holder.resolve(tasks[0].0, 7, &mut edit(0..1)).unwrap();
    assert!(holder.pop().is_err());
}
