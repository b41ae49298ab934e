//! The places at which a secret may begin that has no name: a token, a private key, a URL's password.

use fearless_simd::Simd;

use super::{openings, url};
use crate::text::{BLOCK, Block, Marker, Marks, bits, in_range, runs_of};

/// No format's tokens have fewer characters.
const SHORTEST_TOKEN: usize = 16;
const HALF_TOKEN: usize = SHORTEST_TOKEN / 2;

/// Those from `from` on, in order.
#[inline(always)]
pub(super) fn of(text: &str, from: usize, is_final: bool) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    // Most URLs have no `@` anywhere after them. 0xEF begins a full-width one.
    let mut next_host = 0;
    let mut has_host_after = move |at: usize| {
        if next_host <= at {
            let found = bytes
                .get(at + 1..)
                .and_then(|it| memchr::memchr2(b'@', 0xEF, it));
            next_host = found.map_or(usize::MAX, |ahead| at + 1 + ahead);
        }
        next_host - at <= url::FURTHEST_HOST
    };
    // Nothing is shorter than a URL's `p@h`.
    let room = move |at: usize| {
        if is_final {
            bytes.len() - at
        } else {
            usize::MAX
        }
    };
    Marks::<Beginnings>::new(text, from).filter(move |at| {
        room(*at) >= 3 && is_worth_a_look(text, *at, || !is_final || has_host_after(*at))
    })
}

/// A quick no for nearly every word. It passes whatever a rule might find, however the text goes on.
#[inline(always)]
pub(super) fn is_worth_a_look(text: &str, at: usize, may_have_host: impl FnOnce() -> bool) -> bool {
    let (before, rest) = text.as_bytes().split_at_checked(at).unwrap_or_default();
    openings::may_begin(text, at)
        || match before {
            [.., b':' | b'/'] => may_have_host() && url::may_reach_host(rest),
            [.., b'\\'] => openings::may_begin(text, at + 1),
            [.., b' ', b'-'] => rest.starts_with(b"p"),
            _ => false,
        }
}

#[inline(always)]
pub(super) fn is_full_width_letter([first, second, third]: [u8; 3]) -> bool {
    (first == 0xEF)
        & ((second == 0xBC) & in_range(third, 0xA1, 0xBA)
            | (second == 0xBD) & in_range(third, 0x81, 0x9A))
}

/// The first letter or digit of a long word, and whatever follows a colon.
struct Beginnings;

impl Marker for Beginnings {
    const JUDGED: usize = BLOCK - HALF_TOKEN;

    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let (own, before) = (block.own(), block.shifted(-1));
        // White space, quotes and round brackets all lie below any character of a token.
        let second_half = block.shifted(HALF_TOKEN as isize);
        let long = runs_of::<HALF_TOKEN>(bits(own.at_least(b'+') & second_half.at_least(b'+')));
        // Only a password in a URL or after an option, and the `BEGIN` after a header's dashes, can be short.
        let after_dash = before.is(b'-') & own.is(b'p')
            | (before.is(b'-') | before.is_not_ascii()) & own.is(b'B');
        let after_sign = after_dash | before.is(b'/');
        let follows_word = bits(before.is_letter() | before.is_digit());
        let begins_word = follows_word >> 1 & !follows_word;
        let after_colon = before.is(b':') & own.within(b'!', b'~') & !(own.is(b'/') | own.is(b'"'));
        let mut found = begins_word & (long | bits(after_sign)) | bits(after_colon);
        if bits(own.is(0xEF)) != 0 {
            found |= block.bits_by(|[_, character @ ..]| is_full_width_letter(character));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::formats::{Body::*, FORMATS},
        SHORTEST_TOKEN,
    };

    #[test]
    fn no_token_is_too_short_to_be_picked() {
        for format in FORMATS {
            let body = match format.body {
                Capitals(n) | Hex(n) | Exactly(n) | Grouped(n) | Plain(n) | UrlSafe(n)
                | Dotted(n) => n,
                Base64(n) | Loose(n) | Random(n) | RandomPlain(n) | AfterBotNumber(n) => n,
                // A header of ten characters, a dot, one of claims and another dot.
                Jwt | NumberedJwt | IdAndHash => 13,
            };
            for prefix in format.prefixes {
                assert!(prefix.len() + body >= SHORTEST_TOKEN, "{prefix}");
            }
        }
    }
}
