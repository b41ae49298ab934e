//! The places at which a secret may begin that has no name: a token, a private key, a URL's password.

use fearless_simd::Simd;

use super::{openings, url};
use crate::text::{Block, Marker, Marks, after, bits, bits_and_ahead, in_range, runs_of};

/// No format's tokens have fewer characters.
const SHORTEST_TOKEN: usize = 16;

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
        room(*at) >= 3 && is_worth_a_look(bytes, *at, || !is_final || has_host_after(*at))
    })
}

/// A quick no for nearly every word. It passes whatever a rule might find, however the text goes on.
#[inline(always)]
pub(super) fn is_worth_a_look(
    bytes: &[u8],
    at: usize,
    may_have_host: impl FnOnce() -> bool,
) -> bool {
    let (before, rest) = bytes.split_at_checked(at).unwrap_or_default();
    openings::may_begin(rest)
        || match before {
            [.., b':' | b'/'] => may_have_host() && url::may_reach_host(rest),
            [.., b'\\'] => openings::may_begin(rest.get(1..).unwrap_or_default()),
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
    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let (own, ahead, before) = (block.own(), block.ahead(), block.shifted(-1));
        // White space, quotes and round brackets all lie below any character of a token.
        let long =
            runs_of::<SHORTEST_TOKEN>(bits_and_ahead(own.at_least(b'+'), ahead.at_least(b'+')));
        // Only a password in a URL or after an option, and the `BEGIN` after a header's dashes, can be short.
        let after_dash = before.is(b'-') & own.is(b'p')
            | (before.is(b'-') | before.is_not_ascii()) & own.is(b'B');
        let after_sign = after_dash | before.is(b'/');
        let in_word = bits(own.is_letter() | own.is_digit());
        let begins_word = in_word & !after(in_word, block.before().is_ascii_alphanumeric());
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
