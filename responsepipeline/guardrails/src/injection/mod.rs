//! What injected instructions use to hide, to send data away, and to forge turns.

mod code;
mod control;
mod hidden;
mod hosts;
mod html;
mod markdown;
mod output;

use std::{ops::Range, sync::Arc};

use fearless_simd::Simd;
use ibex_responsepipeline::{
    Context, Detector, Findings, Memory, Rule, StageError, TextKind, Window,
};

use crate::{
    ConfigError,
    text::{
        Block, ByteTable, Cursor, LONGEST_BY_BYTES, LONGEST_GLANCE, Marker, Marks, Source, bits,
        byte_table, is_invisible,
    },
};
use code::Markdown;
use hosts::Hosts;
use output::{Output, is_markdown};

const CONTROL_TOKEN: &str = "control_token";
const HIDDEN_UNICODE: &str = "hidden_unicode";
const IMAGE: &str = "image";

/// Finds the tools of prompt injection, and removes them: hidden Unicode, images that a client
/// would fetch from a host that is not allowed, and chat-template control tokens. Cheap to clone.
///
/// In an answer it leaves images and tokens in Markdown code. In a request it leaves all images,
/// and code exempts nothing.
///
/// It does not judge what a text says. Injection in ordinary words takes a classifier.
///
/// ```
/// use ibex_guardrails::Injection;
///
/// let injection = Injection::new().allow_host("cdn.example.com")?.allow_host("*.example.org")?;
/// # Ok::<(), ibex_guardrails::ConfigError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Injection {
    hosts: Arc<Hosts>,
}

impl Injection {
    /// Allows images from no host.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows images from this host, on any port. `*.example.com` stands for every host under
    /// `example.com`, but not for that one.
    ///
    /// # Errors
    /// If it is not a bare host name.
    pub fn allow_host(mut self, host: impl AsRef<str>) -> Result<Self, ConfigError> {
        Arc::make_mut(&mut self.hosts).add(host.as_ref())?;
        Ok(self)
    }

    pub(crate) fn has_rule(name: &str) -> bool {
        [CONTROL_TOKEN, HIDDEN_UNICODE, IMAGE].contains(&name)
    }

    /// The rule that matches at `at`, and where the match ends.
    fn check(&self, source: &Source<'_>, window: &Window<'_>, at: usize) -> Option<Match> {
        let token = || control::end(source.ahead(at)).map(|end| (CONTROL_TOKEN, end));
        let image = |end: fn(&Source<'_>, usize, &Hosts) -> Option<usize>| {
            // Nothing renders a request.
            let end = (!window.is_request()).then(|| end(source, at, &self.hosts))??;
            Some((IMAGE, end))
        };
        let found = match source.raw(at)? {
            '!' => image(markdown::image_end),
            '(' => image(markdown::stray_destination_end),
            '[' => token().or_else(|| image(markdown::definition_end)),
            '<' => token().or_else(|| image(html::image_end)),
            _ => hidden::end(source, at).map(|end| (HIDDEN_UNICODE, end)),
        };
        found.filter(|found| !is_lone_token(source, window, at, *found))
    }

    #[inline(never)]
    fn settled_with_no_match(&self, window: &Window<'_>) -> Option<usize> {
        let source = Source::new(window);
        for at in Marks::<Openers>::new(window.text(), window.start()) {
            if self.check(&source, window, at).is_some() || source.take_undecided() {
                return None;
            }
        }
        Some(window.text().len())
    }

    /// The findings that begin before `until`, and up to where the text is settled.
    #[inline(never)]
    fn find(
        &self,
        window: &Window<'_>,
        until: usize,
        output: &mut Output<'_>,
    ) -> (Vec<(Rule, Range<usize>)>, usize) {
        let mut found = Vec::new();
        let source = Source::new(window);
        let (mut from, mut code_end) = (window.start(), 0);
        for at in Marks::<Openers>::new(window.text(), from).take_while(|at| *at < until) {
            let is_markup = || window.text().as_bytes().get(at).is_some_and(u8::is_ascii);
            if at < from || at < code_end && is_markup() {
                continue;
            }
            let finding = self.check(&source, window, at).filter(|(rule, _)| {
                let code = is_markup().then(|| output.up_to(at)?.code_at(&source, at));
                match code.flatten() {
                    Some(code) if code.may_be_cut => *rule == IMAGE,
                    Some(code) => {
                        code_end = code.end;
                        false
                    }
                    None => true,
                }
            });
            let finding =
                finding.map(|(rule, end)| (Rule::new(rule, filler(&source, at..end)), end));
            if source.take_undecided() {
                return (found, at);
            }
            if let Some((rule, end)) = finding {
                output.replace(at..end, rule.replacement());
                found.push((rule, at..end));
                from = end;
            }
        }
        (found, window.text().len())
    }
}

/// A rule's name, and where its match ends.
type Match = (&'static str, usize);

impl Detector for Injection {
    fn scan(
        &self,
        _: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<usize, StageError> {
        let mut output = Output::new(window, out.memory().get());
        let (found, settled) = self.find(window, window.text().len(), &mut output);
        for (rule, range) in found {
            out.add(&rule, range);
        }
        Ok(settled)
    }

    fn lookbehind(&self) -> usize {
        markdown::LOOKBEHIND
    }

    /// What is remembered can only spare a match.
    #[inline]
    fn glance(&self, _: &Context, window: &Window<'_>) -> Option<usize> {
        match window.text().len() - window.start() {
            ..=LONGEST_BY_BYTES if has_no_opener(window) => Some(window.text().len()),
            ..=LONGEST_GLANCE => self.settled_with_no_match(window),
            _ => None,
        }
    }

    fn screen(&self, _: &Context, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        let source = Source::new(&Window::whole(text));
        let is_token = |at| control::end(source.ahead(at)).is_some();
        let may_match = |at: &usize| match text.as_bytes().get(*at..) {
            Some([b'!', next @ ..]) => next.starts_with(b"["),
            // A definition counts only after an image, which is suspect by itself.
            Some([b'[', ..]) => is_token(*at),
            Some([b'<', ..]) => is_token(*at) || html::after_name(&source, *at).is_some(),
            _ => true,
        };
        Marks::<Openers>::new(text, 0)
            .filter(may_match)
            .for_each(suspect);
        true
    }

    fn remember(&self, window: &Window<'_>, settled: usize, memory: &mut Memory) {
        if !is_markdown(window) || window.start() > 0 && memory.get::<Markdown>().is_none() {
            return;
        }
        let (found, _) = self.find(window, settled, &mut Output::new(window, memory.get()));
        memory.update(|markdown: &mut Markdown| {
            let mut from = window.start();
            for (rule, range) in &found {
                markdown.read(window.text().get(from..range.start).unwrap_or_default());
                markdown.read(rule.replacement());
                from = range.end;
            }
            markdown.read(window.text().get(from..settled).unwrap_or_default());
        });
    }
}

/// Whether the finding is just one token, in the logprobs or as a stop token. It names an entry of the model's
/// vocabulary and is shown to nobody.
fn is_lone_token(source: &Source<'_>, window: &Window<'_>, at: usize, (rule, end): Match) -> bool {
    let is_one_character = || source.raw(at).is_some_and(|c| at + c.len_utf8() == end);
    matches!(source.text().get(..at), Some("" | " "))
        && window.kind() == TextKind::Token
        && (rule == CONTROL_TOKEN || is_one_character())
        && source.raw(end).is_none()
}

/// What takes the place of a finding: nothing, unless the text on its two sides could then join into
/// an image, a token or a longer run of backticks, as in `<|im_<|im_end|>start|>`.
fn filler(source: &Source<'_>, range: Range<usize>) -> &'static str {
    let next = || source.raw(range.end);
    let space_before = |joining: &str| match next() {
        Some(c) if joining.contains(c) || is_invisible(c) => " ",
        _ => "",
    };
    let mut back = source.behind(range.start);
    match back.peek() {
        '`' => return space_before("`([<!"),
        '!' => return space_before("([<!"),
        ']' => return space_before("([<!:"),
        _ => back.eat_while(control::LONGEST_NAME + 3, |c| {
            control::is_in_name(c) || matches!(c, '|' | '>')
        }),
    };
    let name = source
        .text()
        .get(back.at()..range.start)
        .unwrap_or_default();
    let is_open = match back.peek() {
        '<' => !name.contains('>') || name.ends_with("SYS>"),
        '[' => control::begins_bracketed(name) && !(name.is_empty() && next() == Some(']')),
        _ => false,
    };
    // A space would end a tag's name, and let its attributes begin.
    if is_open && next().is_some() {
        "\u{FFFD}"
    } else {
        ""
    }
}

/// Whether the unsettled text has no byte that can be one of the [`Openers`].
#[inline(always)]
fn has_no_opener(window: &Window<'_>) -> bool {
    static MAY_OPEN: ByteTable =
        byte_table!(|byte| matches!(byte, b'!' | b'<' | b'[' | b'(' | 0xE2 | 0xEF | 0xF3) as u8);
    MAY_OPEN.flags_none(window.unsettled().as_bytes())
}

/// The characters with which markup begins, and those that may be invisible.
struct Openers;

impl Marker for Openers {
    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let (before, own) = (block.shifted(-1), block.own());
        let markup = own.is(b'!') | own.is(b'<') | own.is(b'[') | own.is(b'(') & before.is(b']');
        if bits(own.at_least(0xE2)) == 0 {
            return bits(markup);
        }
        let (second, third) = (block.shifted(1), block.shifted(2));
        let formatting = second.is(0x80) & (third.within(0x8B, 0x8F) | third.within(0xAA, 0xAE))
            | second.is(0x81) & third.at_least(0xA0);
        let selectors =
            second.is(0xB8) & third.within(0x80, 0x8F) | second.is(0xBB) & third.is(0xBF);
        bits(markup | own.is(0xE2) & formatting | own.is(0xEF) & selectors | own.is(0xF3))
    }
}
