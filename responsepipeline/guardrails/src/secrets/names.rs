//! The names that secrets go by.

use super::{leads, look};
use crate::text::Buffer;
use Kind::*;

/// What a name says of its value. Each asks more of the value's looks than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// Only digits, and as few as four.
    Pin,
    /// People choose it, so it may be a word.
    Password,
    /// A machine made it.
    Token,
    /// The name is often used for other things, so the value must be long noise.
    Doubtful,
}

/// How a name ends, in lower case and with nothing between its words. The first that fits counts.
/// One of up to four letters must be a word of its own, unlike the `pass` of `bypass`.
const ENDINGS: [(&[&str], Kind); 4] = [
    (PINS, Pin),
    (PASSWORDS, Password),
    (TOKENS, Token),
    (DOUBTFUL, Doubtful),
];

pub(super) const PINS: &[&str] = &["pin", "핀"];

#[rustfmt::skip]
pub(super) const PASSWORDS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "pass", "pwd", "pw", "psk", "passwords",
    "requirepass", "storepass", "keypass", "sshpass", "bindpw", "rootpw", "dbpass", "masterauth",
    "securestring", "contraseña", "contrasena", "senha", "passwort", "kennwort", "motdepasse",
    "wachtwoord", "hasło", "haslo", "пароль", "密码", "密碼", "パスワード", "비밀번호",
];

#[rustfmt::skip]
pub(super) const TOKENS: &[&str] = &[
    "secret", "token", "authorization", "bearer", "apikey", "secretkey", "accesskey", "privatekey",
    "authkey", "accountkey", "signingkey", "encryptionkey", "masterkey", "licensekey", "appkey",
    "sharedkey", "adminkey", "jwtkey", "hmackey", "密钥", "토큰", "api키",
];

#[rustfmt::skip]
pub(super) const DOUBTFUL: &[&str] = &[
    "key", "apikeys", "secrets", "auth", "credential", "credentials", "creds", "salt", "pepper", "pat",
    "jwt", "login", "sig", "amzsignature", "sharedaccesssignature", "cookie", "session", "phpsessid",
    "jsessionid", "secretid",
];

/// Before `key` or `token`, these make it something that is no secret.
#[rustfmt::skip]
const HARMLESS: [&str; 34] = [
    "bos", "bucket", "cache", "cancellation", "continuation", "cursor", "dedup", "eos", "file", "foreign",
    "host", "idempotency", "issue", "mask", "next", "object", "pad", "page", "pagination", "partition",
    "primary", "project", "pub", "public", "publishable", "resume", "routing", "row", "s", "shard",
    "site", "sort", "sync", "unk",
];

/// After a name, these only say which one it is, or how it is written: `API_KEY_PROD`.
#[rustfmt::skip]
pub(super) const QUALIFIERS: [&str; 20] = [
    "admin", "b", "base", "confirmation", "data", "dev", "hex", "live", "new", "old", "primary", "prod",
    "production", "secondary", "staging", "str", "string", "test", "v", "value",
];

/// Anywhere after a secret's word, these make the name that of a fact about the secret.
#[rustfmt::skip]
const ABOUT: [&str; 32] = [
    "address", "alg", "algorithm", "alias", "arn", "checksum", "contract", "digest", "dir", "endpoint",
    "file", "fingerprint", "format", "hash", "header", "id", "ids", "label", "mint", "name", "path",
    "pattern", "prefix", "public", "ref", "regex", "sha", "type", "uri", "url", "user", "username",
];

fn endings() -> impl Iterator<Item = (&'static str, Kind)> {
    let lists = ENDINGS.into_iter();
    lists.flat_map(|(list, kind)| list.iter().map(move |ending| (*ending, kind)))
}

/// What this name, or the last words of this phrase, say of the value.
pub(super) fn kind(name: &str) -> Option<Kind> {
    if !name.ends_with(char::is_alphanumeric) || !leads::may_be_in(name) {
        return None;
    }
    let mut words = [""; 6];
    for part in look::parts(name).filter(|part| !part.starts_with(char::is_numeric)) {
        words.rotate_left(1);
        let [.., last] = &mut words;
        *last = part;
    }
    let mut words = words.as_slice();
    loop {
        let (last, earlier) = words.split_last()?;
        match kind_of_words(words) {
            None if QUALIFIERS.iter().any(|it| it.eq_ignore_ascii_case(last)) => words = earlier,
            kind => return kind,
        }
    }
}

/// What a name says that has a secret's word before its last, as `TOKEN_BILLING` has.
pub(super) fn kind_within(name: &str) -> Option<Kind> {
    if !leads::may_be_in(name) {
        return None;
    }
    let mut words = [""; 3];
    for part in look::parts(name.rsplit('.').next()?) {
        if kind_of_words(&words).is_some_and(|kind| kind != Doubtful) {
            return (!is_about_a_secret(name)).then_some(Token);
        }
        words.rotate_left(1);
        let [.., last] = &mut words;
        *last = part;
    }
    None
}

/// Whether a key with this name may make a secret of what lies under it.
#[inline]
pub(super) fn may_tell(name: &str) -> bool {
    leads::may_be_in(name) && (kind(name).is_some() || kind_within(name).is_some())
}

pub(super) fn is_about_a_secret(name: &str) -> bool {
    look::has_part(name, &ABOUT)
}

fn kind_of_words(words: &[&str]) -> Option<Kind> {
    let [.., before, last] = words else {
        return None;
    };
    let recent = words.iter().skip(words.len().saturating_sub(3));
    let joined: Buffer<96> = recent
        .flat_map(|word| word.chars().flat_map(char::to_lowercase))
        .collect();
    let joined = Some(joined.as_str()).filter(|it| leads::ends_with_lead(it.as_bytes()))?;
    let (ending, kind) = endings().find(|(ending, _)| {
        ending.as_bytes().last() == joined.as_bytes().last()
            && joined.ends_with(ending)
            && (ending.len() > 4 || ending.len() == last.len())
    })?;
    let is_harmless = matches!(ending, "key" | "token" | "apikey")
        && HARMLESS.iter().any(|it| it.eq_ignore_ascii_case(before));
    // `JWT_SECRET` is as often a phrase that someone thought of.
    let is_chosen =
        ending.starts_with("secret") && kind == Token && !last.contains(char::is_lowercase);
    (!is_harmless).then_some(if is_chosen { Password } else { kind })
}

/// Whether this word names a secret and is none itself: `password`, or `mysecretpassword`.
pub(super) fn is_only_a_name(word: &str) -> bool {
    let word: Buffer<64> = word.chars().flat_map(char::to_lowercase).collect();
    let mut rest = word.as_str();
    for lead in ["my", "the", "some", "db", "user", "secret"] {
        rest = rest
            .strip_prefix(lead)
            .filter(|rest| !rest.is_empty())
            .unwrap_or(rest);
    }
    let is_ordinary = matches!(rest, "salt" | "pepper" | "pat" | "cookie");
    !is_ordinary && endings().any(|(ending, _)| ending == rest)
}

/// Whether any word of this name is that of a secret.
pub(super) fn has_secret_word(name: &str) -> bool {
    look::parts(name).any(is_only_a_name)
}
