//! Where personal data may be, told from bytes alone.

use fearless_simd::Simd;
use ibex_responsepipeline::Window;

use crate::{
    spelling,
    text::{
        BLOCK, Block, ByteTable, LONGEST_BY_BYTES, Marker, Marks, begins_ideograph,
        begins_other_digit, bits, byte_table, fold, in_range, is_invisible, runs_of,
    },
};

/// The bytes that may begin an anchor, or an escape that stands for one.
static MAY_ANCHOR: ByteTable = byte_table!(|byte| {
    (matches!(byte, b'0'..=b'9' | b'@')
        || may_begin_other_anchor(byte)
        || spelling::is_opener(byte)) as u8
});

/// Whether the unsettled text has no anchor in any spelling that begins before `horizon`.
#[inline(always)]
pub(super) fn has_no_anchor(window: &Window<'_>, horizon: usize) -> bool {
    let (bytes, start) = (window.text().as_bytes(), window.start());
    let unsettled = bytes.get(start..).unwrap_or_default();
    // Most windows are a word, and a known length saves the loop.
    let last = bytes
        .last_chunk::<8>()
        .filter(|last| unsettled.len() <= last.len());
    last.is_some_and(|last| MAY_ANCHOR.flags_none(last))
        || unsettled.len() <= LONGEST_BY_BYTES && MAY_ANCHOR.flags_none(unsettled)
        || has_only_small_numbers(window, horizon)
}

#[inline(never)]
fn has_only_small_numbers(window: &Window<'_>, horizon: usize) -> bool {
    let (text, start, is_final) = (window.text(), window.start(), window.is_final());
    let may_be_anchor = |at: usize| match text.as_bytes().get(..=at) {
        Some([.., b'0'..=b'9', b'0'..=b'9'] | []) | None => false,
        Some([.., b'0'..=b'9']) => !is_plainly_nothing(text, at, is_final),
        Some([.., last]) => *last == b'@',
    };
    let is_clear = match window.unsettled().len() {
        ..=LONGEST_BY_BYTES if window.unsettled().is_ascii() => {
            !(start..horizon).any(may_be_anchor)
        }
        _ => anchors(text, start, is_final)
            .next()
            .is_none_or(|at| at >= horizon),
    };
    is_clear && spelling::is_plain(window, spelling::LONGEST_ESCAPE)
}

/// Whether the unsettled text is a few digits between two spaces, with which a longer number may begin.
#[inline(never)]
pub(super) fn is_first_group(window: &Window<'_>) -> bool {
    let from_space = window
        .text()
        .as_bytes()
        .get(window.start().wrapping_sub(1)..);
    let Some([b' ' | b'\n', digits @ .., b' ']) = from_space else {
        return false;
    };
    !window.is_final() && (1..=4).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit)
}

/// The places from `from` on at which an entity may have its `@` or its first digit, in order.
#[inline(always)]
pub(super) fn anchors(text: &str, from: usize, is_final: bool) -> impl Iterator<Item = usize> {
    Marks::<Anchors>::new(text, from).filter(move |at| !is_plainly_nothing(text, *at, is_final))
}

/// The shortest number that is an entity, in bytes. Only an IPv4 address has fewer digits.
const SHORTEST: usize = 7;

/// The most bytes between two groups of digits, as in `) - (`.
const LONGEST_JOINT: usize = 5;

/// `@` and the first digit of a run, in every form that is folded to those.
struct Anchors;

impl Marker for Anchors {
    const JUDGED: usize = BLOCK - (SHORTEST - 1);

    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let (own, before) = (block.own(), block.shifted(-1));
        let (digits, other) = (bits(own.is_digit()), bits(own.is_not_ascii()));
        let firsts = digits & !bits(before.is_digit());
        // A rough form of `is_plainly_nothing`. Digits and all that joins them lie below the colon.
        let long = runs_of::<SHORTEST>(bits(own.within(b' ', b'9') & !own.is(b',')) | other);
        let near_colon = !runs_of::<4>(!(bits(own.is(b':')) | other) >> 1);
        let after_letters = bits(block.shifted(-2).at_least(b'A') & before.at_least(b'A'));
        let may_be_iban = after_letters & (digits | other) >> 1;
        let mut found = firsts & (long | near_colon | may_be_iban);
        if bits(own.within(0xD9, 0xE0) | own.at_least(0xEF)) != 0 {
            found |= block.bits_by(|[_, first, second, third]| {
                begins_other_digit(first, second, third)
                    | (first == 0xEF) & (second == 0xBC) & (third == 0xA0)
            });
        }
        found | bits(own.is(b'@'))
    }
}

/// Whether a character with this first byte may be folded to `@` or a digit.
#[inline(always)]
const fn may_begin_other_anchor(first: u8) -> bool {
    in_range(first, 0xD9, 0xE0) | (first >= 0xEF)
}

/// A quick no for the numbers that fill prose and code: `12 apples`, `3.14159`, `x[0]`, `u64`, `9:30`.
#[inline]
fn is_plainly_nothing(text: &str, at: usize, is_final: bool) -> bool {
    let Some((before, rest @ [b'0'..=b'9', ..])) = text.as_bytes().split_at_checked(at) else {
        return false;
    };
    // Whether what comes so many bytes on is yet to arrive, or may be a disguise.
    let is_unknown = |ahead: usize| match rest.get(ahead) {
        Some(byte) if byte.is_ascii() => false,
        Some(_) => {
            let next = text.get(at + ahead..).and_then(|it| it.chars().next());
            next.is_none_or(|c| fold(c) != c || is_invisible(c))
        }
        None => !is_final,
    };
    let left = Left::of(before);
    let may_be_iban =
        left.may_be_country && (matches!(rest, [_, b'0'..=b'9', ..]) || is_unknown(1));
    !(may_be_iban
        || may_be_in_ipv6(before, rest, is_unknown)
        || !left.is_fused && may_be_number(rest, is_unknown))
}

/// What the bytes before a first digit say of it.
struct Left {
    /// It follows letters, or lies within a longer number.
    is_fused: bool,
    may_be_country: bool,
}

impl Left {
    #[inline(always)]
    fn of(before: &[u8]) -> Self {
        // An escape ends a word, and a disguise may be anything.
        let is_plain = |byte: &u8| byte.is_ascii() && !spelling::is_opener(*byte);
        let (is_fused, may_be_country) = match before {
            [.., b'0'..=b'9', b'.' | b'_'] => (true, false),
            [.., last] if last.is_ascii() && !last.is_ascii_alphabetic() => (false, false),
            [.., first, _, _] if begins_ideograph(*first) => (false, false),
            _ => match before.last_chunk::<5>() {
                Some(near @ [.., third, second, _]) if near.iter().all(is_plain) => (
                    true,
                    second.is_ascii_alphabetic() && !third.is_ascii_alphanumeric(),
                ),
                _ => (false, before.len() >= 2),
            },
        };
        Self {
            is_fused,
            may_be_country,
        }
    }
}

/// Whether the groups that begin here have enough digits, or the dots of an IPv4 address.
#[inline(always)]
fn may_be_number(rest: &[u8], is_unknown: impl Fn(usize) -> bool) -> bool {
    let (mut digits, mut dots, mut joint, mut len) = (0, 0, 0, 0);
    for byte in rest {
        match byte {
            b'0'..=b'9' => (digits, joint) = (digits + 1, 0),
            b'.' => (dots, joint) = (dots + 1, joint + 1),
            b' ' | b'-' | b'/' | b'(' | b')' | b'+' => joint += 1,
            _ => break,
        }
        if digits == SHORTEST || dots >= 3 && digits >= 4 {
            return true;
        }
        if joint > LONGEST_JOINT {
            return false;
        }
        len += 1;
    }
    is_unknown(len)
}

/// Whether a colon ends this group of hexadecimal digits, and another is near.
#[inline(always)]
fn may_be_in_ipv6(before: &[u8], rest: &[u8], is_unknown: impl Fn(usize) -> bool) -> bool {
    let group_end = |from: usize| {
        let group = rest.iter().skip(from).take(4);
        from + group.take_while(|byte| byte.is_ascii_hexdigit()).count()
    };
    let first = group_end(0);
    if rest.get(first) != Some(&b':') {
        return is_unknown(first);
    }
    let second = group_end(first + 1);
    let may_go_on = |last: &u8| *last == b':' || last.is_ascii_hexdigit() || !last.is_ascii();
    rest.get(second) == Some(&b':') || is_unknown(second) || before.last().is_some_and(may_go_on)
}
