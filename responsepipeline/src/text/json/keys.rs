//! The keys that a value lies under, which tell a detector what the value is for.

use std::borrow::Cow;

use ibex_wire::string;

use super::Token;
use crate::{
    fingerprint::Fingerprint,
    invariant::Broken,
    text::{Tail, floor_boundary},
};

/// A key is cut to so many bytes.
const LONGEST_KEY: usize = 64;
/// Only so many of the outermost keys are kept, and the nearest one.
const MOST_KEYS: usize = 32;

/// What stands between the keys of a JSONPath, as a JSON string spells it.
const PATH_PUNCTUATION: [char; 6] = ['.', '[', ']', '\'', '"', '\\'];

/// The nearest key, and the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct KeyPath<'a> {
    pub(crate) nearest: &'a str,
    outer: &'a str,
    /// Whether `outer` is the beginning of a JSONPath, and not [lines](Self::outer).
    is_json_path: bool,
}

impl<'a> KeyPath<'a> {
    #[inline]
    pub(crate) fn new(nearest: &'a str, outer: &'a str) -> Self {
        Self {
            nearest,
            outer,
            is_json_path: false,
        }
    }

    /// From a path such as `$.phones[0].home` or `$['phone']`.
    pub(crate) fn of_json_path(mut path: &'a str) -> Self {
        loop {
            let (outer, nearest) = path.rsplit_once(PATH_PUNCTUATION).unwrap_or(("", path));
            if is_path_key(nearest) {
                return Self {
                    nearest,
                    outer,
                    is_json_path: true,
                };
            }
            if outer.is_empty() {
                return Self::default();
            }
            path = outer;
        }
    }

    /// As [`outer`](Self::outer), for a path that [`Keys`] gave.
    #[inline]
    pub(crate) fn outer_lines(&self) -> &'a str {
        debug_assert!(!self.is_json_path);
        self.outer
    }

    /// The keys around the nearest, one on each line and the outermost first.
    #[inline]
    pub(crate) fn outer(&self) -> Cow<'a, str> {
        match self.is_json_path {
            true => self.outer_of_json_path(),
            false => self.outer.into(),
        }
    }

    #[cold]
    fn outer_of_json_path(&self) -> Cow<'a, str> {
        let keys = self
            .outer
            .split(PATH_PUNCTUATION)
            .filter(|step| is_path_key(step));
        let cut = |key: &'a str| key.split_at(floor_boundary(key, LONGEST_KEY)).0;
        keys.take(MOST_KEYS)
            .flat_map(|key| ["\n", cut(key)])
            .collect()
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint::EMPTY
            .then(self.outer().as_bytes())
            .step(self.nearest.as_bytes())
    }
}

/// Whether a step of a JSONPath is neither its root nor an array's index.
fn is_path_key(step: &str) -> bool {
    step != "$" && !step.bytes().all(|byte| byte.is_ascii_digit())
}

/// Follows the tokens of one text.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    /// Each key after a line break, and then the last token if that may be a key.
    lines: String,
    /// The depth of each key's object, and where the key lies in `lines`.
    levels: Vec<Level>,
    /// How many of the levels lie around the whole text.
    fixed: usize,
    /// The last token, which is a key if a colon follows. Its end is not known yet.
    last: Option<Level>,
    is_last_cut: bool,
}

#[derive(Clone, Copy)]
struct Level {
    depth: usize,
    start: usize,
    end: usize,
}

impl Keys {
    /// For a text that itself lies under these keys.
    #[inline]
    pub(crate) fn under(path: KeyPath<'_>) -> Self {
        let mut keys = Self::default();
        if !path.nearest.is_empty() {
            keys.lines.push_str(&path.outer());
            keys.begin(0);
            keys.extend(path.nearest);
            keys.levels.extend(keys.last.take());
            keys.fixed = 1;
        }
        keys
    }

    /// Takes the next token, or the next part of one.
    #[inline]
    pub(crate) fn note(&mut self, token: &Token, json: &Tail<'_>) -> Result<(), Broken> {
        if token.begins {
            let last = self.last.take();
            self.levels.extend(last.filter(|_| token.follows_colon));
            let is_left = |level: &Level| {
                level.depth > token.kept_depth || (token.is_key && level.depth == token.depth)
            };
            while self.levels.len() > self.fixed
                && self.levels.pop_if(|level| is_left(level)).is_some()
            {}
            // Outside any brace, as in broken arguments, only a colon can tell a key.
            let is_bare = token.depth == 0 && !token.follows_colon;
            if (is_bare && self.levels.len() > self.fixed)
                || (token.is_key && self.levels.len() >= MOST_KEYS)
            {
                self.levels.pop();
            }
            self.lines
                .truncate(self.levels.last().map_or(0, |level| level.end));
            if token.is_key || (is_bare && token.form == super::Form::Quoted) {
                self.begin(token.depth);
            }
        }
        if self.last.is_some() && !self.is_last_cut {
            let spelled = json.get(token.range.clone())?;
            match token.escaped {
                true => self.extend(&string::read_str(spelled)),
                false => self.extend(spelled),
            }
        }
        Ok(())
    }

    fn begin(&mut self, depth: usize) {
        self.lines.push('\n');
        let start = self.lines.len();
        (self.last, self.is_last_cut) = (
            Some(Level {
                depth,
                start,
                end: start,
            }),
            false,
        );
    }

    fn extend(&mut self, text: &str) {
        if let Some(last) = &mut self.last {
            let fits = floor_boundary(text, LONGEST_KEY - (last.end - last.start));
            self.lines.push_str(text.get(..fits).unwrap_or_default());
            (last.end, self.is_last_cut) = (self.lines.len(), fits < text.len());
        }
    }

    /// The keys that the last token lies under. A key is nobody's value, so it has no nearest one.
    #[inline]
    pub(crate) fn path(&self) -> KeyPath<'_> {
        match self.last.and_then(|key| self.lines.get(..key.start)) {
            Some(outer) => KeyPath::new("", outer),
            None => self.path_to(self.levels.len()),
        }
    }

    /// The keys that the whole text lies under.
    #[inline(always)]
    pub(crate) fn around(&self) -> KeyPath<'_> {
        match self.fixed {
            0 => KeyPath::default(),
            fixed => self.path_to(fixed),
        }
    }

    #[inline]
    fn path_to(&self, levels: usize) -> KeyPath<'_> {
        let path = || {
            let level = self.levels.get(levels.checked_sub(1)?)?;
            let nearest = self.lines.get(level.start..level.end)?;
            Some(KeyPath::new(nearest, self.lines.get(..level.start)?))
        };
        path().unwrap_or_default()
    }
}
