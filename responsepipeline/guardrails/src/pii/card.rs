//! Payment card numbers.

use super::{
    number::{Edge, Reading, value},
    vocabulary::Topic,
};
use crate::text::{self, Cursor};

pub(super) fn is_card(reading: &Reading<'_>) -> bool {
    let digits = reading.digits;
    if !(12..=19).contains(&digits.len()) || reading.right == Edge::Fused || reading.has_plus() {
        return false;
    }
    let is_grouped = reading.groups.len() > 1;
    let is_laid_out = match reading.joint() {
        Some(' ' | '-' | '.') => has_printed_shape(reading),
        _ => !is_grouped,
    };
    if !passes_luhn(digits) {
        return is_laid_out && is_mistyped(reading);
    }
    let is_evident = || {
        is_issued(digits)
            && !reading.is_tied()
            && reading.joint() != Some('.')
            && !is_in_table(reading)
    };
    // No word before it tells against such a card, and words are slow to read. On a stream they come
    // first all the same, since a label saves waiting for what follows.
    if reading.is_text_final() && is_grouped && is_laid_out && is_evident() {
        return true;
    }
    let hints = reading.hints();
    if hints.label() == Some(Topic::Card) {
        return is_laid_out
            || matches!(reading.joint(), Some(' ' | '-')) && !reading.is_amid_digits();
    }
    if !is_laid_out || !is_grouped && matches!(hints.label(), Some(Topic::Thing | Topic::Phone)) {
        return false;
    }
    if hints.mentions(Topic::Card) && hints.label().is_none() && digits.first() > Some(&1) {
        return true;
    }
    if !is_grouped && !hints.mentions(Topic::Card) && is_other_id(reading) {
        return false;
    }
    is_evident()
}

/// Whether a number that fails the Luhn check is labelled as a card, and is written as one.
fn is_mistyped(reading: &Reading<'_>) -> bool {
    let digits = reading.digits;
    // A security code may follow a card as one more group.
    let is_card_and_more = reading.groups.len() > 4 && digits.get(..16).is_some_and(passes_luhn);
    let is_likely = match reading.groups.len() {
        // Thirteen digits that begin with a 1 are a time.
        1 => digits.len() == 16 || digits.len() > 12 && matches!(digits.first(), Some(2..=6)),
        _ => reading.joint() != Some('.') && reading.left != Edge::Digits && !is_card_and_more,
    };
    is_likely
        && !reading.is_tied()
        && !digits.ends_with(&[0; 8])
        && reading.hints().label() == Some(Topic::Card)
}

/// Whether it is the id in a field or a URL's path, or a barcode.
fn is_other_id(reading: &Reading<'_>) -> bool {
    let (hints, mut back) = (reading.hints(), reading.before());
    let is_in_path = back.eat('/') && {
        let end = back;
        back.eat_while(usize::MAX, |c| c.is_ascii_graphic());
        back.up_to(end).contains("://")
    };
    let weighted = reading.digits.iter().zip([1, 3].into_iter().cycle());
    let sum: u32 = weighted
        .map(|(digit, weight)| u32::from(digit * weight))
        .sum();
    hints.label() == Some(Topic::Record) && hints.is_field()
        || is_in_path
        || reading.digits.len() == 13 && sum.is_multiple_of(10)
}

fn has_printed_shape(reading: &Reading<'_>) -> bool {
    let in_fours = match reading.groups {
        [full @ .., last] => last.len <= 4 && full.iter().all(|group| group.len == 4),
        [] => false,
    };
    in_fours
        || [&[4, 6, 5][..], &[4, 6, 4], &[4, 4, 5], &[6, 13]]
            .iter()
            .any(|shape| reading.has_shape(shape))
}

/// Whether more groups of four lie on either side, and are not another card.
fn is_in_table(reading: &Reading<'_>) -> bool {
    let is_valid = |digits: &[u8]| is_issued(digits) && passes_luhn(digits);
    if reading.joint() != Some(' ') {
        return false;
    }
    if reading.next_group.is_some_and(|group| group.len == 4)
        && !reading.later.get(..16).is_some_and(is_valid)
    {
        // An expiry date may follow as four digits.
        let is_expiry = reading.later.len() < 8
            && reading
                .later
                .get(..2)
                .is_some_and(|month| value(month) <= 12);
        if !is_expiry {
            return true;
        }
    }
    if is_beside_hex(reading.before()) || is_beside_hex(reading.after) {
        return true;
    }
    let (mut back, mut earlier) = (reading.before(), [0; 16]);
    let mut groups = 0;
    for group in earlier.rchunks_mut(4) {
        let has_space = back.eat(' ');
        let slots = group.iter_mut().rev().zip(back.run(|c| c.is_ascii_digit()));
        if !has_space
            || slots
                .map(|(slot, digit)| *slot = digit as u8 - b'0')
                .count()
                < 4
        {
            break;
        }
        groups += 1;
    }
    groups > 1 && !is_valid(&earlier)
}

/// Whether a space and a group such as `4E0A` come next.
fn is_beside_hex(mut side: impl Cursor) -> bool {
    if !side.eat(' ') {
        return false;
    }
    let group = side.run(|c| c.is_ascii_hexdigit()).take(5);
    let (len, digits) = group.fold((0, 0), |(len, digits), c| {
        (len + 1, digits + u8::from(c.is_ascii_digit()))
    });
    len == 4 && (1..4).contains(&digits)
}

fn passes_luhn(digits: &[u8]) -> bool {
    text::passes_luhn(digits.iter().copied().map(u32::from))
}

/// Whether a card network issues numbers of this length with these first digits.
fn is_issued(digits: &[u8]) -> bool {
    matches!(
        (digits.get(..4).map_or(0, value), digits.len()),
        (4000..=4999, 13 | 16..=19) // Visa
            | (2221..=2720 | 5100..=5599, 16) // Mastercard
            | (3400..=3499 | 3700..=3799, 15) // American Express
            | (3000..=3059 | 3095 | 3600..=3699 | 3800..=3999, 14 | 16..=19) // Diners Club
            | (3500..=3599, 16) | (3528..=3589, 17..=19) | (1800 | 2131, 15) // JCB
            | (6200..=6299, 16..=19) // UnionPay
            | (2200..=2205, 16..=19) // Mir
            | (5018 | 5020 | 5038 | 5893 | 6304 | 6759 | 6761..=6763, 17..=19) // Maestro
            | (6011 | 6440..=6599, 17..=19) // Discover
            | (5000..=5099 | 5600..=6999 | 8100..=8299 | 9792, 16) // Discover and others
    )
}
