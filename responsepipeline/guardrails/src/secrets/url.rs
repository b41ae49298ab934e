//! Passwords between a user and a host: `scheme://user:password@host`, and the forms that database
//! drivers have of it.

use super::{look, value};
use crate::text::{Behind, Cursor, END, LOOKBEHIND, Source, is_word};

const LONGEST_USER: usize = 128;
const LONGEST_PASSWORD: usize = 256;

/// In bytes, were each character of the password wide, and followed by all the invisible ones that are read past.
pub(super) const FURTHEST_HOST: usize = (LONGEST_PASSWORD + 1) * 36;

/// What comes before the user in Oracle's `user/password@host`.
const ORACLE: [&str; 7] = [
    ":thin:", ":oci:", "sqlplus ", "expdp ", "impdp ", "connect ", "conn ",
];

/// What comes after the password in the `user:password@tcp(host)` of Go's MySQL driver.
const GO_NETWORKS: [&str; 2] = ["@tcp(", "@unix("];

/// A quick no: whether an `@` may come before the next space.
#[inline(never)]
pub(super) fn may_reach_host(rest: &[u8]) -> bool {
    let is_end = |byte: u8| (byte <= b' ') | (byte == b'"');
    let stops = |byte: u8| is_end(byte) | (byte == b'@') | !byte.is_ascii();
    let near = rest.get(..LONGEST_PASSWORD).unwrap_or(rest);
    let (chunks, _) = near.as_chunks::<16>();
    let is_passed = |chunk: &&[u8; 16]| {
        chunk
            .iter()
            .fold(0, |any, byte| any | u8::from(stops(*byte)))
            == 0
    };
    let passed = 16 * chunks.iter().take_while(is_passed).count();
    !near
        .iter()
        .skip(passed)
        .find(|byte| stops(**byte))
        .is_some_and(|byte| is_end(*byte))
}

/// The end of the password that begins at `at`.
pub(super) fn password_end(source: &Source<'_>, at: usize) -> Option<usize> {
    let mut back = source.behind(at);
    let end = match back.next() {
        ':' if follows_url_user(back) => end_before_host(source, at),
        ':' => end_before_network(source, at, back),
        '/' if back.peek() == '/' => end_of_lone_user(source, at, back),
        '/' if follows_oracle_user(source, back) => end_before_host(source, at),
        _ => None,
    }?;
    let is_placeholder = look::is_placeholder(source.text().get(at..end)?);
    (!is_placeholder && !value::has_stand_in(source, at..end)).then_some(end)
}

fn follows_url_user(mut back: Behind<'_>) -> bool {
    back.eat_while(LONGEST_USER, |c| {
        is_in_authority(c) && !matches!(c, ':' | '[' | '?' | '#')
    });
    back.eat_all("//:".chars())
}

fn follows_oracle_user(source: &Source<'_>, mut back: Behind<'_>) -> bool {
    let at = back.at();
    back.eat_while(32, is_in_name) > 0 && matches!(back.peek(), ':' | ' ') && {
        let user = source.text().get(back.at()..at).unwrap_or_default();
        let before = source.before(at, LOOKBEHIND / 2).strip_suffix(user);
        ORACLE
            .iter()
            .any(|lead| before.is_some_and(|before| before.ends_with(lead)))
    }
}

fn end_before_host(source: &Source<'_>, at: usize) -> Option<usize> {
    let mut ahead = source.ahead(at);
    let (mut end, mut is_port, mut has_domain, mut has_slash) = (None, true, false, false);
    let so_far = |here| source.text().get(at..here).unwrap_or_default();
    for _ in 0..=LONGEST_PASSWORD {
        let here = ahead.at();
        match ahead.next() {
            // A password may hold an `@` of its own, so the last one counts.
            '@' if here > at && matches!(ahead.peek(), c if is_word(c) || "[{$</".contains(c)) => {
                (end, has_domain) = (Some(here), false)
            }
            '.' if end.is_some() => has_domain = true,
            '?' | '/' if end.is_some() => break,
            '?' | '#' | ',' | ';' | ')' | '\'' | '&' | '/'
                if is_port && here > at || has_domain =>
            {
                break;
            }
            '/' if !has_slash && here > at && look::is_placeholder(so_far(here)) => break,
            '/' => (is_port, has_slash) = (false, true),
            c if is_in_authority(c) => is_port &= c.is_ascii_digit(),
            _ => break,
        }
    }
    // Words around a slash are a tag or a port's name, and then a path.
    end.filter(|end| !has_slash || !look::is_words(so_far(*end)))
}

fn end_before_network(source: &Source<'_>, at: usize, mut back: Behind<'_>) -> Option<usize> {
    let has_user = back.eat_while(32, is_in_name) > 0;
    if !has_user || !matches!(back.peek(), '"' | '`' | '\'' | '=' | ' ' | '\n' | END) {
        return None;
    }
    let mut ahead = source.ahead(at);
    for _ in 0..LONGEST_PASSWORD / 4 {
        let mut networks = GO_NETWORKS.iter();
        if networks.any(|network| { ahead }.eat_all(network.chars())) {
            return Some(ahead.at()).filter(|end| *end > at);
        }
        ahead.next_if(|c| is_in_authority(c) && c != ':')?;
    }
    None
}

/// A token in the place of the user, as in a Git remote or a Sentry address.
fn end_of_lone_user(source: &Source<'_>, at: usize, mut back: Behind<'_>) -> Option<usize> {
    let mut ahead = source.ahead(at);
    let is_alone = back.eat_all("/:".chars())
        && ahead.eat_while(LONGEST_USER, is_in_name) >= 20
        && ahead.peek() == '@';
    (is_alone && look::is_noise(source.text().get(at..ahead.at())?)).then_some(ahead.at())
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn is_in_authority(c: char) -> bool {
    is_word(c) || c.is_ascii_graphic() && !matches!(c, '/' | '"' | '`' | '<' | '>' | '\\')
}
