//! What a character stands for.

use super::in_range;

/// The ASCII character that `c` is a variant of, or else `c`.
#[inline]
pub(crate) fn fold(c: char) -> char {
    if c.is_ascii() { c } else { fold_other(c) }
}

fn fold_other(c: char) -> char {
    let code = u32::from(c);
    let digit = |value: u32| char::from_digit(value, 10).unwrap_or(c);
    match code {
        0xA0 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 => ' ',
        // Not the em dash, which sets a value apart and never joins one.
        0x2010..=0x2013 | 0x2212 | 0xFE63 => '-',
        // Arabic, Persian, Thai and Lao digits.
        0x660..=0x669 | 0x6F0..=0x6F9 | 0xE50..=0xE59 | 0xED0..=0xED9 => digit(code & 0xF),
        // The Indic blocks all keep their digits in the same place.
        0x966..=0xD6F if (0x66..=0x6F).contains(&(code & 0x7F)) => digit((code & 0x7F) - 0x66),
        0xFF01..=0xFF5E => char::from_u32(code - 0xFEE0).unwrap_or(c),
        0x1D7CE..=0x1D7FF => digit((code - 0x1D7CE) % 10),
        _ => c,
    }
}

/// Whether the character takes no room on a page.
#[inline]
pub(crate) fn is_invisible(c: char) -> bool {
    !c.is_ascii()
        && matches!(
            u32::from(c),
            0xAD | 0x34F
                | 0x61C
                | 0x180E
                | 0x200B..=0x200F
                | 0x202A..=0x202E
                | 0x2060..=0x206F
                | 0xFE00..=0xFE0F
                | 0xFEFF
                | 0xE0000..=0xE01EF
        )
}

/// Whether the character joins an ASCII letter or digit into one word: those, and the Latin, Greek
/// and Cyrillic letters. Other scripts set Latin words and numbers right against their own.
#[inline]
pub(crate) fn is_word(c: char) -> bool {
    match c.is_ascii() {
        true => c.is_ascii_alphanumeric(),
        false => matches!(
            u32::from(c),
            0xC0..=0xD6 | 0xD8..=0xF6 | 0xF8..=0x24F | 0x300..=0x36F | 0x386..=0x52F | 0x1E00..=0x1EFF
        ),
    }
}

/// Whether the character is of a script whose words run together: Thai, Lao, Burmese, Khmer,
/// Chinese, Japanese, and Korean with its particles.
#[inline]
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(
        u32::from(c),
        0xE00..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7A3
    )
}

/// Whether a character with this first byte is a three-byte one, Chinese or Korean for the most
/// part, that is neither a disguise nor part of a word.
#[inline(always)]
pub(crate) const fn begins_ideograph(first_byte: u8) -> bool {
    matches!(first_byte, 0xE4..=0xEE)
}

/// Whether these bytes may begin a character that is folded to a digit.
#[inline(always)]
pub(crate) const fn begins_other_digit(first: u8, second: u8, third: u8) -> bool {
    let arabic = (first == 0xD9) & in_range(second, 0xA0, 0xA9)
        | (first == 0xDB) & in_range(second, 0xB0, 0xB9);
    let indic = in_range(second, 0xA5, 0xB5) & (second & 1 == 1) & in_range(third, 0xA6, 0xAF);
    let thai = (second | 2 == 0xBB) & in_range(third, 0x90, 0x99);
    let full_width = (first == 0xEF) & (second == 0xBC) & in_range(third, 0x90, 0x99);
    let mathematical = (first == 0xF0) & (second == 0x9D);
    arabic | (first == 0xE0) & (indic | thai) | full_width | mathematical
}
