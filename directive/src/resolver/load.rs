//! Reads the store, and decides how long the answer holds.

use std::sync::Arc;

use super::{
    ResolvedDirective, ResolverBuilder,
    entry::{Deadline, Disabled, Entry, Lookup, Selector, Value},
    resolution::Served,
};
use crate::{
    Directive, DirectiveError, InjectedDirective, InjectionMode, Version, canary::Cohort,
    rollout_store::Records, version::stored_settings,
};

pub(super) async fn load(
    settings: &ResolverBuilder,
    lookup: &Lookup,
    previous: Option<Entry>,
) -> Entry {
    // Counted from before the read, so that a slow store cannot stretch the lifetime.
    let started = settings.clock.now();
    let known = previous.as_ref().and_then(|entry| entry.value.directive());
    let error = match fetch(settings, lookup, known).await {
        Ok(value) => {
            let usable_for = settings.ttl.saturating_add(settings.max_stale);
            return Entry {
                value,
                reload_at: Deadline::after(started, settings.ttl),
                discard_at: Deadline::after(started, usable_for),
            };
        }
        Err(error) => error,
    };

    let now = settings.clock.now();
    let retry_at = Deadline::after(now, settings.retry_after);
    match known.zip(previous.as_ref()) {
        Some((known, previous)) if previous.discard_at.is_ahead_of(now) => Entry {
            value: Value::Found(known.copy(Some(&error))),
            reload_at: retry_at.min(previous.discard_at),
            discard_at: previous.discard_at,
        },
        _ => Entry {
            value: Value::Failed(error.into()),
            reload_at: retry_at,
            discard_at: retry_at,
        },
    }
}

async fn fetch(
    settings: &ResolverBuilder,
    lookup: &Lookup,
    known: Option<&ResolvedDirective>,
) -> Result<Value, DirectiveError> {
    let (store, key) = (&*settings.store, &lookup.key);
    // The store's own answer, unlike its failure, is not one to cover with a stale directive.
    let refuse = |error: DirectiveError| Ok(Value::Failed(error.into()));
    let (head, number) = match (Records(store).head(key).await?, &lookup.selector) {
        (None, Selector::Active) => return Ok(Value::Absent),
        (None, Selector::Number(number)) => return refuse(DirectiveError::UnknownVersion(*number)),
        (Some(head), Selector::Active) => (head, None),
        (Some(head), Selector::Number(number)) => (head, Some(*number)),
        (head, Selector::Label(label)) => {
            let number = head
                .as_ref()
                .and_then(|it| it.labels.get(label.as_str()).copied());
            match head.filter(|_| number.is_some()) {
                Some(head) => (head, number),
                None => return refuse(DirectiveError::UnknownLabel(label.clone())),
            }
        }
    };
    if !head.enabled {
        return Ok(Value::Disabled(Disabled {
            revision: head.revision,
            settings: stored_settings(head.active.settings)?,
        }));
    }

    let (mode, revision) = (
        InjectionMode::from_name_or_default(&head.mode),
        head.revision,
    );
    let serve = |version: Version| Served {
        injected: injected(&version, known),
        settings: version.settings().cloned(),
        template: Arc::new(version.template),
        mode,
        revision,
        stale: None,
        is_canary: false,
        canary: None,
    };
    let canary = head.canary.filter(|_| number.is_none());
    let mut served = serve(match number {
        Some(number) if !(1..=head.latest_version).contains(&number) => {
            return refuse(DirectiveError::UnknownVersion(number));
        }
        Some(number) if number != head.active.row.version => {
            Version::load(store, key, number).await?
        }
        _ => Directive::from_head(head)?.active,
    });
    if let Some(canary) = canary {
        let loaded = match Version::load(store, key, canary.version()).await {
            Err(error @ DirectiveError::Store(_)) => return Err(error),
            loaded => loaded.map(|version| Served {
                is_canary: true,
                ..serve(version)
            }),
        };
        let loaded = loaded.map(|served| ResolvedDirective(Arc::new(served)));
        served.canary = Some((Cohort::new(key, canary), loaded));
    }
    Ok(Value::Found(ResolvedDirective(Arc::new(served))))
}

/// The value that was served for this version before, if there is one, since it holds what
/// detectors have derived.
fn injected(version: &Version, known: Option<&ResolvedDirective>) -> InjectedDirective {
    let is_same = |known: &&ResolvedDirective| {
        known.version() == version.number()
            && known.content_hash() == version.content_hash()
            && known.variables() == version.variables()
    };
    let mut known = known.into_iter().flat_map(ResolvedDirective::and_canary);
    if let Some(known) = known.find(is_same) {
        return known.injected().clone();
    }
    let text = version.content();
    let injected = match version.variables() {
        [] => InjectedDirective::new(text),
        _ => InjectedDirective::new(version.template.blank(text)).filled(text),
    };
    injected
        .with_version(version.number())
        .with_hash(version.content_hash())
}
