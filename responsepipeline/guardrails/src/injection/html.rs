//! Images in HTML.

use super::{control, hosts::Hosts};
use crate::text::{Cursor, Source, Verbatim, is_invisible};

/// In bytes. Of a longer tag so much is removed, which leaves the rest as plain text.
const LONGEST_TAG: usize = 4096;

/// Browsers read `<image>` as `<img>`, and `<source>` offers a picture's other sizes.
const ELEMENTS: [&str; 3] = ["img", "image", "source"];

/// The end of the tag at `at`, if it would fetch an image from a foreign host.
pub(super) fn image_end(source: &Source<'_>, at: usize, hosts: &Hosts) -> Option<usize> {
    let mut tag = after_name(source, at)?;
    let (mut is_foreign, mut has_source) = (false, false);
    loop {
        tag.take_while(is_gap);
        // A browser takes a leading `=` as part of the name.
        let has_stray = tag.eat('=');
        let name = tag.take_while(|c| !is_gap(c) && !matches!(c, '=' | '>'));
        if name.is_empty() && !has_stray {
            break;
        }
        let value = attribute_value(&mut tag);
        is_foreign |= name.contains(is_invisible);
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        if is("srcset") {
            let mut urls = value
                .split(',')
                .filter_map(|candidate| candidate.split_ascii_whitespace().next());
            is_foreign |= urls.any(|url| hosts.is_foreign(url));
        } else if is("src") || is("href") || is("xlink:href") {
            is_foreign |= hosts.is_foreign(value);
            has_source = !value.trim().is_empty();
        }
    }
    let is_unread = !tag.eat('>') && tag.is_at_limit() && !has_source;
    (is_foreign || is_unread || holds_markup(source, at + 1, tag.at())).then_some(tag.at())
}

/// Whether something in the tag may be removed, after which the rest would read differently.
fn holds_markup(source: &Source<'_>, start: usize, end: usize) -> bool {
    let inside = source.text().get(start..end).unwrap_or_default();
    inside.contains("![")
        || inside.match_indices(['<', '[']).any(|(at, opener)| {
            let at = start + at;
            control::end(source.ahead(at)).is_some()
                || opener == "<" && after_name(source, at).is_some()
        })
}

/// Takes the `<` at `at` and the name of an element that shows an image.
pub(super) fn after_name<'a>(source: &'a Source<'_>, at: usize) -> Option<Verbatim<'a>> {
    ELEMENTS.iter().find_map(|name| {
        let mut tag = source.verbatim(at + 1, LONGEST_TAG);
        let is_named = name.chars().all(|c| tag.next().eq_ignore_ascii_case(&c));
        (is_named && is_gap(tag.peek())).then_some(tag)
    })
}

fn is_gap(c: char) -> bool {
    c.is_ascii_whitespace() || c == '/'
}

fn attribute_value<'a>(tag: &mut Verbatim<'a>) -> &'a str {
    tag.take_while(|c| c.is_ascii_whitespace());
    if !tag.eat('=') {
        return "";
    }
    tag.take_while(|c| c.is_ascii_whitespace());
    match tag.next_if(|c| matches!(c, '"' | '\'')) {
        Some(quote) => {
            let value = tag.take_while(|c| c != quote);
            tag.next();
            value
        }
        None => tag.take_while(|c| !c.is_ascii_whitespace() && c != '>'),
    }
}
