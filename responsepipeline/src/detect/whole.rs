//! One guard's work on texts that have arrived whole.

use ibex_wire::string;

use super::{
    Actor, Detector, Findings, Policy,
    finder::{Finder, Reading},
    findings::{MOST_FINDINGS, TOO_MANY},
    placer::Placer,
    scan::{Labels, Scan, Scanner, Source},
    suspects::Suspects,
};
use crate::{
    Context, StageError,
    invariant::ensure,
    text::{
        About, Content, Document, Edit, Edits, Tail,
        digest::Entry,
        json::{self, Lexer, Quoted},
    },
};

/// Guards every text of a request or response that the actor's policy covers, but for those that it
/// has `seen` in an earlier revision. Returns whether it edited.
pub(crate) fn guard_document(
    document: &mut Document,
    (detector, cx): (&dyn Detector, &Context),
    seen: Option<&Document>,
    actor: &mut Actor<'_>,
) -> Result<bool, StageError> {
    let (reading, findings) = (Reading::of(detector), &mut Findings::new());
    let scanner = &mut Scanner {
        detector,
        cx,
        is_request: actor.outbound.is_some(),
        findings,
    };
    let has_edited = edit_passages(
        document,
        actor.policy,
        seen,
        (reading, scanner),
        |passage, about, scanner, edits| {
            guard_passage(passage, about, reading, scanner, actor, edits)
        },
    )?;
    // A slow detector is asked about each text once, before any is edited.
    if !scanner.is_request || matches!(reading, Reading::Decoded) {
        return Ok(has_edited);
    }
    Ok(super::seams::guard(document, seen, reading, scanner, actor)? || has_edited)
}

/// Makes the edits that `edit` puts into an empty list for each passage in which the source may find
/// something. Returns whether there were any.
#[inline]
pub(crate) fn edit_passages<S: Source>(
    document: &mut Document,
    policy: &Policy,
    seen: Option<&Document>,
    (reading, source): (Reading, &mut S),
    mut edit: impl FnMut(&str, &About<'_>, &mut S, &mut Vec<Edit>) -> Result<(), StageError>,
) -> Result<bool, StageError> {
    let (parsed, mut all, mut edits, mut count) = (document.parsed(), Edits::new(), Vec::new(), 0);
    // Few passages have changed since they were seen, so a digest of all would not pay.
    let digest = seen.is_none().then(|| document.digest());
    let seen = seen.map(Document::parsed);
    ensure(
        !document.is_unreadable(),
        "an edit leaves a document readable",
    )?;
    let mut suspects = None;
    for first in 0..parsed.layout.pieces.len() {
        let Some((passage, piece)) = parsed.passage_at(first, policy.kinds) else {
            continue;
        };
        if suspects.is_none() && !policy.reads(&parsed.about(piece)) {
            continue;
        }
        let entry = digest.map(|digest| (digest.entry(first), &*digest.sheet));
        if let Some((Entry::OnSheet(part), sheet)) = entry
            && !(piece.content == Content::Arguments && reading.joins_tokens())
            && let Some(suspects) =
                suspects.get_or_insert_with(|| Suspects::in_strings(sheet, reading, source))
            && suspects
                .first_in(part.start as usize..part.end as usize)
                .is_none()
        {
            continue;
        }
        let about = parsed.about(piece);
        if policy.reads(&about) && !seen.is_some_and(|seen| parsed.is_as_in(&seen, first)) {
            match entry {
                Some((Entry::Decoded(text), _)) => edit(text, &about, source, &mut edits)?,
                _ => edit(&parsed.read_passage(passage), &about, source, &mut edits)?,
            }
            count += edits.len();
            if count > MOST_FINDINGS {
                return Err(TOO_MANY);
            }
            all.extend(passage, edits.drain(..));
        }
    }
    if count > 0 {
        document.apply(all)?;
    }
    Ok(count > 0)
}

/// Whether the source would find nothing in any text of a [sheet](crate::text::digest).
pub(crate) fn is_clear(sheet: &str, reading: Reading, source: &mut impl Source) -> bool {
    sheet.is_empty() || Suspects::in_strings(sheet, reading, source).is_some_and(|it| it.is_empty())
}

/// Guards a passage, or each of its strings if it is a container of unrelated ones. `out` must be empty,
/// and gets the edits of the passage.
#[inline]
pub(crate) fn guard_passage(
    passage: &str,
    about: &About<'_>,
    reading: Reading,
    source: &mut impl Source,
    actor: &mut Actor<'_>,
    out: &mut Vec<Edit>,
) -> Result<(), StageError> {
    if about.content != Content::Strings {
        return guard_text(passage, about, reading, source, actor, out);
    }
    let is_screened = about.path.nearest.is_empty();
    let mut suspects = is_screened
        .then(|| Suspects::in_strings(passage, reading, source))
        .flatten();
    let mut is_suspect = |string: &Quoted| {
        let is_suspect = suspects
            .as_ref()
            .is_none_or(|it| it.first_in(string.inside.clone()).is_some());
        // What is suspect in a key may bear on all that follows.
        suspects.take_if(|_| is_suspect && string.is_key);
        is_suspect
    };
    let (mut tokens, mut edits) = (about.tokens(), Vec::new());
    while let Some(token) = tokens.next_value(passage, &mut is_suspect)? {
        let spelled = Tail::whole(passage).get(token.range.clone())?;
        let text = if token.escaped {
            string::read_str(spelled)
        } else {
            spelled.into()
        };
        let about = &About {
            content: Content::Text,
            path: tokens.path(),
            ..*about
        };
        guard_text(&text, about, reading, source, actor, &mut edits)?;
        if edits.is_empty() {
            continue;
        }
        json::respell(passage, (token.form, token.range), &mut edits)?;
        out.append(&mut edits);
        if out.len() > MOST_FINDINGS {
            return Err(TOO_MANY);
        }
    }
    Ok(())
}

/// Adds the edits of one text, in order and apart.
#[inline]
pub(crate) fn guard_text(
    text: &str,
    about: &About<'_>,
    reading: Reading,
    source: &mut impl Source,
    actor: &mut Actor<'_>,
    out: &mut Vec<Edit>,
) -> Result<(), StageError> {
    let (text, mut findings, mut lexer) = (Tail::whole(text), Vec::new(), Lexer::for_text(0));
    let mut prose_end = 0;
    if about.content == Content::Text && lexer.next_after_prose(&text, &mut prose_end)?.is_none() {
        // Most texts hold no JSON, and then every reading is the text itself.
        let labels = Labels {
            kind: about.kind,
            key: about.path.nearest,
            outer_keys: &about.path.outer(),
        };
        Scan::whole(&text, labels, source, &mut findings)?;
    } else {
        // A screen knows only the keys that are in the text.
        let is_screened = about.path.nearest.is_empty() && !reading.joins_tokens();
        let suspects = is_screened
            .then(|| Suspects::in_json(text.text, source))
            .flatten();
        if suspects.as_ref().is_some_and(Suspects::is_empty) {
            return Ok(());
        }
        let mut finder = Finder::new(about, reading);
        finder.whole(&text, suspects, source, &mut findings)?;
        lexer = finder.lexer;
    }
    if !findings.is_empty() {
        actor.begin(text.text, about, &mut findings)?;
        let mut placer = Placer::default();
        findings
            .into_iter()
            .for_each(|found| placer.add(found, true));
        placer.place(&text, (&lexer, text.end()), actor, out)?;
    }
    Ok(())
}
