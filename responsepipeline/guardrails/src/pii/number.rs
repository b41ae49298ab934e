//! Groups of digits and what joins them, read once for all the rules that judge a number.

use std::cell::OnceCell;

use super::hints::{Hints, Surroundings};
use crate::text::{Ahead, Behind, Cursor, Source, is_word};

/// Enough for two cards in a row.
const MOST_DIGITS: usize = 32;
const MOST_GROUPS: usize = 9;
const LONGEST_GROUP: usize = 19;
const LONGEST_AREA_CODE: usize = 5;

/// The `+` and `(` before a first digit.
#[derive(Clone, Copy)]
pub(super) struct Lead<'a> {
    pub(super) start: usize,
    before: Behind<'a>,
    /// Where the number begins if the bracket is not its own.
    inner_start: usize,
    has_plus: bool,
    has_bracket: bool,
}

impl<'a> Lead<'a> {
    pub(super) fn before(source: &Source<'a>, at: usize) -> Self {
        let mut back = source.behind(at);
        let mut has_bracket = back.eat('(');
        let has_plus = back.eat('+');
        let inner_start = if has_plus { back.at() } else { at };
        has_bracket = has_bracket || has_plus && back.eat('(');
        Self {
            start: back.at(),
            before: back,
            inner_start,
            has_plus,
            has_bracket,
        }
    }
}

/// How a number meets the text on one side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    /// It stands apart.
    Clear,
    /// More digits lie beyond a space, as in a table.
    Digits,
    /// A hyphen, dot or underscore ties it to a word, as in an identifier.
    Tied,
    /// It runs into letters or is plainly part of a longer number.
    Fused,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub(super) len: usize,
    /// What comes before it: a space, `-`, `.` or `/`. A bracket alone counts as a space.
    pub(super) joint: char,
    pub(super) in_brackets: bool,
    end: usize,
}

pub(super) struct Number<'a> {
    source: &'a Source<'a>,
    around: &'a Surroundings<'a>,
    lead: Lead<'a>,
    first_digit: usize,
    has_plus: bool,
    left: Edge,
    digits: [u8; MOST_DIGITS],
    groups: [Group; MOST_GROUPS],
    group_count: usize,
    hints: OnceCell<Hints>,
}

impl<'a> Number<'a> {
    /// Reads the number whose first digit is at `at`, unless it can't be an entity.
    pub(super) fn read(
        source: &'a Source<'a>,
        at: usize,
        lead: Lead<'a>,
        around: &'a Surroundings<'a>,
    ) -> Option<Self> {
        let before = lead.before;
        // After a word, a plus is a sum, a time zone, a build number or a URL's space.
        let has_plus = lead.has_plus && (lead.start < lead.inner_start || before.is_boundary());
        let left = match (lead.start < at, left_edge(before)) {
            (true, _) if lead.has_plus && !has_plus => Edge::Tied,
            (true, _) => Edge::Clear,
            (false, Edge::Fused) => return None,
            (false, edge) => edge,
        };
        let mut number = Self {
            source,
            around,
            lead,
            first_digit: at,
            has_plus,
            left,
            digits: [0; MOST_DIGITS],
            groups: [Group::default(); MOST_GROUPS],
            group_count: 0,
            hints: OnceCell::new(),
        };
        let digit_count = number.read_groups();
        (digit_count >= 7 || number.group_count >= 4).then_some(number)
    }

    fn read_groups(&mut self) -> usize {
        let mut ahead = self.source.ahead(self.first_digit);
        let (mut joint, mut is_open, mut count) = (' ', self.lead.has_bracket, 0);
        let mut takes_spaces = true;
        for group in &mut self.groups {
            let mut len = 0;
            while let Some(digit) = ahead.next_if(|c| c.is_ascii_digit()) {
                match self.digits.get_mut(count + len) {
                    Some(slot) if len < LONGEST_GROUP => *slot = digit as u8 - b'0',
                    _ => return count,
                }
                len += 1;
            }
            let end = ahead.at();
            let in_brackets = is_open && len <= LONGEST_AREA_CODE && ahead.eat(')');
            if is_open && !in_brackets && count > 0 {
                // The bracket opens something else, as in `1.2.3 (2024-01-15)`.
                break;
            }
            *group = Group {
                len,
                joint,
                in_brackets,
                end,
            };
            if count == 0 {
                // Amid other digits, only a card is told apart by spaces.
                takes_spaces = self.left != Edge::Digits || len == 4;
            }
            count += len;
            self.group_count += 1;
            match next_joint(&mut ahead, in_brackets, self.lead) {
                Some((next, opens)) if takes_spaces || next != ' ' => {
                    (joint, is_open) = (next, opens)
                }
                _ => break,
            }
        }
        count
    }

    /// The ways to end the number after one of its groups, longest first.
    pub(super) fn readings(&self) -> impl Iterator<Item = Reading<'_>> {
        let all = self.groups.get(..self.group_count).unwrap_or_default();
        (1..=all.len()).rev().filter_map(move |count| {
            let (groups, rest) = all.split_at_checked(count)?;
            let (digits, later) = self
                .digits
                .split_at_checked(groups.iter().map(|group| group.len).sum())?;
            let later = later.get(..rest.iter().map(|group| group.len).sum())?;
            let after = self.source.ahead(groups.last()?.end);
            Some(Reading {
                number: self,
                digits,
                groups,
                later,
                next_group: rest.first(),
                left: self.left,
                right: right_edge(after),
                after,
            })
        })
    }
}

/// Takes what lies between two groups. Returns the joint, and whether a bracket opened.
fn next_joint(ahead: &mut Ahead<'_>, after_bracket: bool, lead: Lead<'_>) -> Option<(char, bool)> {
    let has_space =
        ahead.eat(' ') || ahead.peek() == '+' && begins_query_value(lead.before) && ahead.eat('+');
    let mark = ahead.next_if(|c| matches!(c, '-' | '/') || c == '.' && !has_space);
    if has_space && mark.is_some() && !ahead.eat(' ') {
        return None;
    }
    let opens = ahead.eat('(');
    let is_joined = has_space || mark.is_some() || opens || after_bracket;
    (is_joined && ahead.peek().is_ascii_digit()).then_some((mark.unwrap_or(' '), opens))
}

/// Whether `?name=` or `&name=` ends here. In what follows, a plus stands for a space.
fn begins_query_value(mut back: Behind<'_>) -> bool {
    back.eat('=')
        && back.eat_while(32, |c| c.is_ascii_alphanumeric() || "_-.[]".contains(c)) > 0
        && matches!(back.peek(), '?' | '&')
}

fn left_edge(mut back: Behind<'_>) -> Edge {
    if !back.is_boundary() {
        return Edge::Fused;
    }
    match (back.next(), back.peek()) {
        ('-', '0'..='9') if ends_address(back) => Edge::Clear,
        ('$' | '€' | '£' | '¥' | '₹' | '₩', _) | ('.' | '-' | '_', '0'..='9') => {
            Edge::Fused
        }
        ('.' | '-' | '_', c) if is_word(c) => Edge::Tied,
        (' ', '0'..='9') => Edge::Digits,
        _ => Edge::Clear,
    }
}

/// Whether an IPv4 address ends here, as the first half of a range does.
fn ends_address(mut back: Behind<'_>) -> bool {
    (0..3).all(|_| back.eat_while(3, |c| c.is_ascii_digit()) > 0 && back.eat('.'))
}

fn right_edge(mut ahead: Ahead<'_>) -> Edge {
    match ahead.next() {
        c if is_word(c) => Edge::Fused,
        '.' | '-' | '_' if ahead.peek().is_ascii_digit() => Edge::Fused,
        '-' | '_' if is_word(ahead.peek()) => Edge::Tied,
        ' ' if ahead.peek().is_ascii_digit() => Edge::Digits,
        _ => Edge::Clear,
    }
}

/// The first groups of a [`Number`], taken as the whole of it.
pub(super) struct Reading<'a> {
    number: &'a Number<'a>,
    /// The value of each digit.
    pub(super) digits: &'a [u8],
    pub(super) groups: &'a [Group],
    /// The digits that this reading leaves out.
    pub(super) later: &'a [u8],
    pub(super) next_group: Option<&'a Group>,
    pub(super) left: Edge,
    pub(super) right: Edge,
    pub(super) after: Ahead<'a>,
}

impl Reading<'_> {
    /// Where it begins, with its plus and its area code's bracket.
    pub(super) fn start(&self) -> usize {
        match self.groups {
            [first, _, ..] if first.in_brackets && self.left == Edge::Clear => {
                self.number.lead.start
            }
            _ if self.has_plus() => self.number.lead.inner_start,
            _ => self.number.first_digit,
        }
    }

    pub(super) fn end(&self) -> usize {
        self.after.at()
    }

    pub(super) fn before(&self) -> Behind<'_> {
        self.number.source.behind(self.number.first_digit)
    }

    pub(super) fn has_plus(&self) -> bool {
        self.number.has_plus
    }

    pub(super) fn is_text_final(&self) -> bool {
        self.number.around.window.is_final()
    }

    pub(super) fn is_tied(&self) -> bool {
        self.left == Edge::Tied || self.right == Edge::Tied
    }

    pub(super) fn is_amid_digits(&self) -> bool {
        self.left == Edge::Digits || self.right == Edge::Digits
    }

    /// Whether the groups have just these lengths.
    pub(super) fn has_shape(&self, lens: &[usize]) -> bool {
        self.groups.len() == lens.len()
            && self
                .groups
                .iter()
                .zip(lens)
                .all(|(group, len)| group.len == *len)
    }

    pub(super) fn joints(&self) -> impl Iterator<Item = char> {
        self.groups.iter().skip(1).map(|group| group.joint)
    }

    /// The one joint between all the groups, if there are several and none is in brackets.
    pub(super) fn joint(&self) -> Option<char> {
        let first = self.joints().next()?;
        let is_plain = !self.groups.iter().any(|group| group.in_brackets);
        (is_plain && self.joints().all(|joint| joint == first)).then_some(first)
    }

    /// The value of each group.
    pub(super) fn values(&self) -> impl Iterator<Item = u64> {
        let mut rest = self.digits;
        self.groups
            .iter()
            .filter_map(move |group| rest.split_off(..group.len).map(value))
    }

    /// What the words before the number say of it.
    pub(super) fn hints(&self) -> Hints {
        let Number {
            around,
            lead,
            first_digit,
            hints,
            ..
        } = self.number;
        *hints.get_or_init(|| Hints::read(*first_digit, lead.before, around))
    }
}

/// The value of at most 19 digits.
pub(super) fn value(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |value: u64, digit| {
        value.wrapping_mul(10).wrapping_add(u64::from(*digit))
    })
}
