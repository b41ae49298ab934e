//! A value, or a label and its value, that a request has in several parts of one message.
//!
//! Some providers join the parts with nothing between, and some don't. So each part is guarded by
//! itself first, lest its neighbour run into a value at its edge, and then they are read as one.

use super::{
    Actor, Reading, Scanner,
    findings::{MOST_FINDINGS, TOO_MANY},
    guard_text,
};
use crate::{
    StageError,
    text::{Document, Edits},
};

/// Guards the runs of parts that have changed since they were `seen`. Returns whether it edited.
pub(super) fn guard(
    document: &mut Document,
    seen: Option<&Document>,
    reading: Reading,
    scanner: &mut Scanner<'_>,
    actor: &mut Actor<'_>,
) -> Result<bool, StageError> {
    // What a part has by itself is counted already.
    let pass = actor.later_round;
    actor.later_round = pass.or(Some(&|_| false));
    let edits = find(document, seen, reading, scanner, actor);
    actor.later_round = pass;
    let Some(edits) = edits? else {
        return Ok(false);
    };
    document.apply(edits)?;
    Ok(true)
}

fn find(
    document: &Document,
    seen: Option<&Document>,
    reading: Reading,
    scanner: &mut Scanner<'_>,
    actor: &mut Actor<'_>,
) -> Result<Option<Edits>, StageError> {
    let (parsed, seen, policy) = (document.parsed(), seen.map(Document::parsed), actor.policy);
    let parts = (parsed.layout.pieces.iter().enumerate())
        .filter(|(_, piece)| piece.adjoins)
        .filter_map(|(index, _)| parsed.passage_at(index, policy.kinds));
    let (parts, mut all, mut count) = (parts.collect::<Vec<_>>(), Edits::new(), 0);
    for run in parts.chunk_by(|(_, one), (_, next)| one.is_beside(next)) {
        let [(_, first), _, ..] = run else { continue };
        let about = parsed.about(first);
        let is_seen = |seen| (run.iter()).all(|(part, _)| parsed.is_as_in(&seen, part.first));
        if !policy.reads(&about) || seen.is_some_and(is_seen) {
            continue;
        }
        let (mut text, mut stretches, mut edits) = (String::new(), Vec::new(), Vec::new());
        for (part, _) in run {
            let start = text.len();
            text.push_str(&parsed.read_passage(*part));
            stretches.push((*part, start..text.len()));
        }
        guard_text(&text, &about, reading, scanner, actor, &mut edits)?;
        count += edits.len();
        if count > MOST_FINDINGS {
            return Err(TOO_MANY);
        }
        for (part, stretch) in stretches {
            let before = edits.partition_point(|edit| edit.range.end <= stretch.start);
            let own = edits.get(before..).unwrap_or_default().iter();
            let own = own.take_while(|edit| edit.range.start < stretch.end);
            all.extend(part, own.map(|edit| edit.within(&stretch)));
        }
    }
    Ok((count > 0).then_some(all))
}
