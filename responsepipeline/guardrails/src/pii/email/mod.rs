//! Email addresses.

mod lookalike;

use super::{Entity, Verdict};
use crate::text::{
    Ahead, Behind, Buffer, ByteTable, Cursor, Source, begins_ideograph, byte_table, in_range,
    is_word, run_at_end,
};
use lookalike::Candidate;

/// RFC 5321's limits, in characters.
const LONGEST_LOCAL: usize = 64;
const LONGEST_DOMAIN: usize = 253;

/// Room for the longest local part in full-width letters, and within the look-behind.
const LONGEST_LOCAL_BYTES: usize = 208;

/// Endings of file names such as `logo@2x.png`, none of them a top-level domain.
const FILE_ENDINGS: [&str; 24] = [
    "avif", "bmp", "conf", "css", "gif", "htm", "html", "ico", "jpeg", "jpg", "js", "json", "mjs",
    "patch", "pdf", "png", "service", "socket", "svg", "tgz", "timer", "ts", "txt", "webp",
];

/// Checks the `@` at `at`. The address begins no earlier than `from`.
pub(super) fn at(source: &Source<'_>, at: usize, from: usize) -> Verdict {
    let Some(run) = local_run(source, at).filter(|run| !is_in_authority(*run)) else {
        return (at, None);
    };
    let run_start = run.at().max(from);
    if run_start == at {
        return (at, None);
    }
    let mut domain = source.ahead(at);
    domain.next();
    let address = domain_end(domain).and_then(|end| {
        let is_quoted = end.peek() == '\'';
        let start = match local_start(source, run.at(), at, is_quoted)? {
            start if start < from => local_start(source, from, at, false)?,
            start => start,
        };
        let lower_case = |from, to| {
            let mut ahead = source.ahead(from);
            let chars = std::iter::from_fn(|| (ahead.at() < to).then(|| ahead.next()));
            chars
                .map(|c| c.to_ascii_lowercase())
                .collect::<Buffer<LONGEST_DOMAIN>>()
        };
        let (local, name) = (lower_case(start, at), lower_case(domain.at(), end.at()));
        let candidate = Candidate {
            local: local.as_str(),
            domain: name.as_str(),
            has_capital_domain: domain.peek().is_ascii_uppercase()
                && domain.peek_second().is_ascii_lowercase(),
            before: source.behind(start),
            after: end,
        };
        (!candidate.is_lookalike()).then_some((Entity::Email, start..end.at()))
    });
    (run_start, address)
}

/// Goes back over what could be a local part that ends at `end`, unless it is too long for one.
#[inline]
pub(super) fn local_run<'a>(source: &Source<'a>, end: usize) -> Option<Behind<'a>> {
    let mut back = source.behind(end);
    let count = back.eat_while(LONGEST_LOCAL + 1, is_local);
    (count <= LONGEST_LOCAL && end - back.at() <= LONGEST_LOCAL_BYTES).then_some(back)
}

/// Where a local part at the end of the text would begin, in the usual case that it is short, all
/// ASCII, and follows nothing with which a number can begin.
#[inline(always)]
pub(super) fn plain_last_word(text: &str) -> Option<usize> {
    static IS_LOCAL: ByteTable = byte_table!(|byte| is_local_ascii(byte) as u8);
    let len = run_at_end::<{ LONGEST_LOCAL / 2 }>(text.as_bytes(), |byte| IS_LOCAL.of(byte) != 0)?;
    let is_plain = match *text.as_bytes().get(..text.len() - len)? {
        [] => true,
        [.., before] if before.is_ascii() => !matches!(before, b':' | b'('),
        [.., first, _, _] => begins_ideograph(first),
        _ => false,
    };
    is_plain.then_some(text.len() - len)
}

/// The backslash is for Markdown's `first\_last`.
#[inline(always)]
const fn is_local_ascii(byte: u8) -> bool {
    let is_mark = (byte == b'.') | (byte == b'_') | (byte == b'-') | (byte == b'+');
    let is_mark = is_mark | (byte == b'%') | (byte == b'\'') | (byte == b'\\');
    in_range(byte | 0x20, b'a', b'z') | in_range(byte, b'0', b'9') | is_mark
}

#[inline]
fn is_local(c: char) -> bool {
    if c.is_ascii() {
        is_local_ascii(c as u8)
    } else {
        is_word(c)
    }
}

/// Whether this is the user or password of a URL.
fn is_in_authority(mut back: Behind<'_>) -> bool {
    if back.eat(':') {
        back.eat_while(LONGEST_LOCAL, is_local);
    }
    back.eat_all("//:".chars())
}

/// Leaves out the quotes, ellipses and escapes at the front of a run.
fn local_start(source: &Source<'_>, run_start: usize, at: usize, is_quoted: bool) -> Option<usize> {
    let mut ahead = source.ahead(run_start);
    let (mut start, mut opening_quote) = (None, is_quoted);
    while ahead.at() < at {
        let here = ahead.at();
        match ahead.next() {
            '\\' if ahead.peek() != '_' => start = None,
            '.' if ahead.peek() == '.' && ahead.peek_second() != '@' => start = None,
            '\'' if opening_quote => (start, opening_quote) = (None, false),
            c if is_word(c) => start = start.or(Some(here)),
            _ => {}
        }
    }
    start
}

/// Reads a domain, up to its last label that can be a top-level one.
fn domain_end(mut ahead: Ahead<'_>) -> Option<Ahead<'_>> {
    let (mut end, mut length) = (None, 0);
    for index in 0.. {
        let mut label = Buffer::<16>::new();
        let (mut letters, mut letters_end, mut is_name) = (0, ahead, true);
        let before = length;
        while let Some(c) = ahead.next_if(|c| is_word(c) || c == '-' && length > before) {
            label.push(c.to_ascii_lowercase());
            length += 1;
            if length > LONGEST_DOMAIN {
                return end;
            }
            is_name &= c != '-' && !c.is_ascii_digit();
            if is_name {
                (letters, letters_end) = (letters + 1, ahead);
            }
        }
        let label = label.as_str();
        if length == before {
            break;
        } else if index == 0 && (label == "self" || is_version(label, ahead)) {
            // A matrix product such as `x@self.weight`, or a package such as `react@19.0.0-rc.next`.
            return None;
        } else if index > 0 && label.starts_with("xn--") {
            end = Some(ahead);
        } else if index > 0 && letters >= 2 && !letters_end.peek().is_ascii_digit() {
            let is_call = ahead.peek() == '(' && (letters > 4 || ahead.peek_second() == ')');
            end = (!is_call && !FILE_ENDINGS.contains(&label)).then_some(letters_end);
        }
        if !ahead.eat('.') {
            break;
        }
        length += 1;
    }
    end
}

fn is_version(label: &str, after: Ahead<'_>) -> bool {
    label.trim_start_matches('v').parse::<u16>().is_ok()
        && after.peek() == '.'
        && after.peek_second().is_ascii_digit()
}
