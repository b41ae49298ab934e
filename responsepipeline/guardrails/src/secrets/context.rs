//! What the text before a value says of it. All of this reads backwards, so that a stream is held
//! only once a value has begun.

use super::{
    command, look,
    names::{self, Kind},
};
use crate::text::{fold, is_invisible};

/// The schemes of an `Authorization` header that are not names of secrets themselves.
const SCHEMES: [&str; 7] = ["basic", "bot", "key", "negotiate", "ntlm", "splunk", "ssws"];

/// What "is" is in Chinese, Japanese and Korean, where it follows a name with no space.
pub(super) const PARTICLES: [&str; 6] = ["是", "为", "は", "는", "은", "를"];

/// The same in other languages.
pub(super) const VERBS: [&str; 8] = ["is", "was", "to", "es", "est", "ist", "jest", "é"];

pub(super) const STRING_TYPES: [&str; 2] = ["str", "string"];

/// Fields whose name is in the field before.
pub(super) const PAIRED: [&str; 2] = ["value", "default"];

/// Calls that only change a string's type.
pub(super) const CONVERSIONS: [&str; 6] = ["byte", "bytes", "from", "secretstr", "some", "string"];

const FETCHERS: [&str; 6] = ["fetch", "get", "has", "load", "read", "require"];

/// The last words of calls that take a password as their second argument, and as their third.
#[rustfmt::skip]
pub(super) const LOGINS: [&[&str]; 2] = [
    &["auth", "authenticate", "authentication", "basic", "credential", "credentials", "login"],
    &["connect", "connection", "mysqli", "pdo", "sequelize"],
];

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    /// `NAME=value` or `name: value`, where text needs no quotes.
    Setting,
    /// `<name>value</name>`.
    Element,
    /// `name = value`, where a bare word may be a variable.
    Assignment,
    /// The option of a command that is known to take a password with it.
    Command,
    /// The key of a JSON value.
    Key,
    /// The name is merely near: in a sentence, or as another argument of a call.
    Mention,
    /// The value is a secret only if it is piped into a command that reads one.
    Echo,
}

#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) kind: Kind,
    pub(super) tie: Tie,
    /// The quote that the value has opened with.
    pub(super) quote: Option<char>,
    /// Whether the name is in capitals, as those of the environment are.
    pub(super) is_shouted: bool,
    /// Whether the name is one word, such as `key`, and not `billing_key`.
    pub(super) is_one_word: bool,
}

impl Context {
    pub(super) fn new(kind: Kind, tie: Tie) -> Self {
        Self {
            kind,
            tie,
            quote: None,
            is_shouted: false,
            is_one_word: false,
        }
    }

    fn named(name: &str, tie: Tie) -> Option<Self> {
        let kind = names::kind(name)?;
        Some(Self {
            is_shouted: !name.contains(char::is_lowercase),
            is_one_word: look::parts(name).nth(1).is_none(),
            ..Self::new(kind, tie)
        })
    }

    /// Of the value that begins after this text.
    pub(super) fn after(before: &str) -> Option<Self> {
        let mut back = Back(before);
        back.skip(is_invisible);
        let quote = back.take(is_quote);
        if quote.is_some() {
            back.skip_string_prefix();
        }
        let context = back.read(quote.is_some())?;
        Some(Self { quote, ..context })
    }

    /// The same, where the secret's word is not the last of its name, as in `API_KEY_BILLING=`.
    pub(super) fn after_longer_name(before: &str) -> Option<Self> {
        let mut back = Back(before);
        let quote = back.take(is_quote);
        back.gap();
        back.take(|c| matches!(c, '=' | ':'))?;
        let context = Self::new(names::kind_within(back.name())?, Tie::Mention);
        Some(Self { quote, ..context })
    }

    /// Of a JSON value, by its key or the nearest of the keys around it that says anything.
    pub(super) fn under<'a>(key: &str, mut outer: impl Iterator<Item = &'a str>) -> Option<Self> {
        Self::named(key, Tie::Key).or_else(|| {
            match outer.find_map(|key| Self::named(key, Tie::Key)) {
                Some(context) if is_any(key, &["value", "default", "new", "old", "current"]) => {
                    return Some(context);
                }
                Some(_) if !names::is_about_a_secret(key) => {}
                _ => drop(names::kind_within(key)?),
            }
            Some(Self::new(Kind::Doubtful, Tie::Key))
        })
    }
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`')
}

fn is_any(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The text that is yet to be read, from its end.
#[derive(Clone, Copy)]
struct Back<'a>(&'a str);

impl<'a> Back<'a> {
    fn skip(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let skipped;
        (self.0, skipped) = self.0.split_at(self.0.trim_end_matches(wanted).len());
        skipped
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let mut chars = self.0.chars();
        let c = chars.next_back().map(fold).filter(|c| wanted(*c))?;
        self.0 = chars.as_str();
        Some(c)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let rest = self.0.strip_suffix(wanted);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    /// Skips spaces and the stars of Markdown, and tells whether there were any.
    fn gap(&mut self) -> bool {
        let is_space = |c: char| match c.is_ascii() {
            true => matches!(c, ' ' | '\t'),
            false => fold(c) == ' ' || is_invisible(c),
        };
        let len = self.0.len();
        self.skip(is_space);
        if !self.0.ends_with("****") {
            self.skip(|c| c == '*' || is_space(c));
        }
        self.0.len() < len
    }

    /// The `b` of `b"..."`, and the like.
    fn skip_string_prefix(&mut self) {
        let mut back = *self;
        if back.take(|c| "bruNL@".contains(c)).is_some() && back.0.ends_with([' ', '=', '(']) {
            *self = back;
        }
    }

    fn word(&mut self) -> &'a str {
        self.skip(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
    }

    /// A name with the quotes and brackets after it, as in `env["NAME"]` or `name[]`. It has the word
    /// before it too, for "API key".
    fn name(&mut self) -> &'a str {
        self.gap();
        let mut back = *self;
        if back.eat("]") {
            back.skip(|c| c.is_ascii_digit());
            if back.eat("[") || back.0.ends_with(is_quote) {
                *self = back;
            }
        }
        self.take(is_quote);
        self.gap();
        let (whole, word) = (self.0, self.word());
        let mut back = *self;
        let is_phrase =
            is_any(word, &["key", "passe", "키"]) && back.eat(" ") && !back.word().is_empty();
        let start = if is_phrase { back } else { *self };
        whole.get(start.0.len()..).unwrap_or_default()
    }

    fn read(mut self, is_quoted: bool) -> Option<Context> {
        let whole = self.0;
        let is_spaced = self.gap();
        if is_spaced && self.eat("\n") {
            return self.line_before(is_quoted);
        }
        if ["=>", ":=", "?=", "<-"].iter().any(|sign| self.eat(sign)) {
            return self.assigned(Tie::Assignment);
        }
        if self.eat("?:") {
            return is_quoted.then(|| self.fallback())?;
        }
        if self.eat(":-") {
            return self.assigned(Tie::Setting);
        }
        let is_operator = |c| matches!(c, '=' | ':' | '>' | ',' | '(' | '|' | '?' | '%');
        match self.take(is_operator) {
            Some('=') if self.0.ends_with(['=', '!']) => {
                self.skip(|c| matches!(c, '=' | '!'));
                is_quoted.then(|| self.assigned(Tie::Mention))?
            }
            Some('=') if is_spaced => self.assigned(Tie::Assignment),
            Some('=') => self.assigned(Tie::Setting),
            Some(':') => self
                .assigned(Tie::Setting)
                .or_else(|| command::after_user(whole)),
            Some('%') => command::after_user(whole),
            Some('>') if !is_spaced && !is_quoted => self.element(),
            Some(',') if is_quoted => self.later_argument(),
            Some('(') if is_quoted => self.first_argument(),
            Some('|') if !self.0.ends_with('|') && self.line().starts_with('|') => {
                Context::named(self.name(), Tie::Mention)
            }
            Some('(') if self.0.ends_with(|c: char| !c.is_ascii()) => self.after_particle(),
            Some('|' | '?') if is_quoted => self.fallback(),
            None if PARTICLES.iter().any(|it| self.0.ends_with(it)) => self.after_particle(),
            None if is_spaced => command::after_option(whole).or_else(|| self.spaced(is_quoted)),
            None if is_quoted => command::after_option(whole),
            _ => None,
        }
    }

    /// A formatter has moved a long string to a line of its own, or YAML has it in a block.
    fn line_before(mut self, is_quoted: bool) -> Option<Context> {
        self.eat("\r");
        let is_block = [" |", " |-", " >", " >-"].iter().any(|sign| self.eat(sign));
        self.take(|c| matches!(c, '=' | ':'))?;
        (is_block != is_quoted).then(|| self.assigned(Tie::Mention))?
    }

    fn after_particle(mut self) -> Option<Context> {
        PARTICLES.iter().any(|particle| self.eat(particle));
        Context::named(self.name(), Tie::Mention)
    }

    fn assigned(mut self, tie: Tie) -> Option<Context> {
        let name = self.name();
        if is_any(name, &STRING_TYPES) {
            // `key: &'static str =`, or Go's `key string =`.
            self.gap();
            let _ = self.eat("&'static") || self.eat("&");
            self.gap();
            self.eat(":");
            return Context::named(self.name(), tie);
        }
        if is_any(name, &PAIRED) {
            return self.paired(tie);
        }
        let is_cookie = is_any(name, &["sessionid", "sid", "connect.sid"]) && tie == Tie::Setting;
        let cookie = || {
            (is_cookie && self.line().contains("ookie:")).then(|| Context::new(Kind::Doubtful, tie))
        };
        Context::named(name, tie).or_else(cookie)
    }

    fn line(self) -> &'a str {
        self.0.rsplit('\n').next().unwrap_or_default()
    }

    /// The name is the value of the field before: `name: DB_PASSWORD` and then `value:`.
    fn paired(mut self, tie: Tie) -> Option<Context> {
        self.skip(|c| c.is_whitespace() || is_quote(c) || matches!(c, ',' | '{'));
        Context::named(self.word(), tie)
    }

    fn element(mut self) -> Option<Context> {
        let name = self.word();
        if self.eat("<") || self.eat(":") && !self.word().is_empty() && self.eat("<") {
            if is_any(name, &["value", "string", "td"]) {
                // The element before holds the name: `<key>Password</key>`.
                self.skip(char::is_whitespace);
                ["</key>", "</name>", "</th>"]
                    .iter()
                    .any(|end| self.eat(end));
                return Context::named(self.word(), Tie::Element);
            }
            return Context::named(name, Tie::Element);
        }
        // `<string name="api_key">`, or `<password type="str">`.
        self.take(is_quote).filter(|_| name.is_empty())?;
        let (_, tag) = self.0.rsplit_once('<')?;
        let value = self.word();
        let is_name = self.eat(" name=\"") || self.eat(" key=\"");
        let name = if is_name {
            value
        } else {
            tag.split(' ').next()?
        };
        Context::named(name, Tie::Element)
    }

    /// `setPassword("...")`, or a conversion such as `key = []byte("...")`.
    fn first_argument(mut self) -> Option<Context> {
        let callee = self.word();
        let name = callee.rsplit('.').next().unwrap_or_default();
        if is_any(name, &CONVERSIONS) {
            self.skip(|c| c.is_alphanumeric() || matches!(c, ':' | '[' | ']'));
            self.gap();
            self.eat(" new");
            return self.0.ends_with(['=', ':']).then(|| self.read(true))?;
        }
        // What fetches or checks a secret is given a name.
        let is_given_name = is_any(look::parts(name).next()?, &FETCHERS);
        (!is_given_name).then(|| Context::named(name, Tie::Mention))?
    }

    /// `define('DB_PASSWORD', '...')`, or the second of `auth=("ann", "...")`.
    fn later_argument(mut self) -> Option<Context> {
        let (call, earlier) = self.0.rsplit_once('(')?;
        let mut call = Back(call);
        let is_named = self.0.ends_with(is_quote);
        let name = self.name();
        let is_first = self.take(is_quote).is_some() && self.0.trim_end().ends_with('(');
        let named = (is_named && is_first).then(|| Context::named(name, Tie::Mention));
        named.flatten().or_else(|| {
            call.skip(|c| matches!(c, '=' | ' '));
            let verb = look::parts(call.word()).last()?;
            let verbs = LOGINS.get(earlier.matches(',').count())?;
            let is_password = is_any(verb, verbs) && !earlier.contains(')');
            is_password.then(|| Context::new(Kind::Password, Tie::Mention))
        })
    }

    /// `env.API_KEY || "..."`
    fn fallback(mut self) -> Option<Context> {
        self.skip(|c| matches!(c, '|' | '?' | ' ' | ')'));
        Context::named(self.name(), Tie::Mention)
    }

    /// Only a space lies between the value and the word before it.
    fn spaced(mut self, is_quoted: bool) -> Option<Context> {
        let mut earlier = self;
        let word = earlier.word();
        let is_value =
            earlier.0.ends_with(['$', '/']) || earlier.0.ends_with('=') && word.contains('_');
        earlier.gap();
        let tie = match is_quoted || word.starts_with('-') || word.contains('_') {
            true => Tie::Assignment,
            false => Tie::Mention,
        };
        if is_any(word, &SCHEMES) && earlier.is_in_authorization() {
            Some(Context::new(Kind::Token, Tie::Setting))
        } else if is_any(word, &VERBS) {
            Context::named(earlier.name(), Tie::Mention)
        } else if is_any(word, &["by"]) {
            let identifies = earlier.line().to_ascii_lowercase().contains(" identified");
            (identifies && is_quoted).then(|| Context::new(Kind::Password, tie))
        } else if word == "or" {
            is_quoted.then(|| earlier.fallback())?
        } else if word == "echo" || word == "-n" && earlier.word() == "echo" {
            Some(Context::new(Kind::Password, Tie::Echo))
        } else if word == "--value" || word == "--body" {
            // `gh secret set API_KEY --body ...`
            earlier.take(is_quote);
            Context::named(earlier.word(), Tie::Assignment)
        } else if self.0.ends_with(is_quote) || is_value || word.starts_with("your") {
            None
        } else {
            // "Session" and "key" come before many an id. Commands such as `AUTH` are told by their case.
            let is_plain = word.contains(char::is_lowercase) && word != "login";
            // In prose, quotes set off any word.
            let is_prose = is_quoted && word.chars().all(char::is_lowercase);
            let context = Context::named(self.name(), if is_prose { Tie::Mention } else { tie })?;
            let is_faint =
                context.kind == Kind::Doubtful && context.tie == Tie::Mention && is_plain;
            (!is_faint).then_some(context)
        }
    }

    /// Whether a header's scheme begins here, or the text does, as the header's value in JSON would.
    fn is_in_authorization(mut self) -> bool {
        self.skip(|c| is_quote(c) || matches!(c, ' ' | ':' | '=' | ',' | '>' | ']'));
        self.0.is_empty() || names::kind(self.word()).is_some_and(|kind| kind >= Kind::Token)
    }
}
