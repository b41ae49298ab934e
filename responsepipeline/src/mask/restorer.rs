//! Finds the placeholders in a response, and says which may be restored.

use std::sync::Arc;

use crate::vault::{
    RestoreRules,
    entries::{Entries, Entry},
    mention::{Mention, Mentions},
    url::{self, Site, Urls},
};
use crate::{
    Action, Context, Detector, Findings, Memory, Rule, StageError, TextKind, TextKinds, Window,
    detect::{Part, Policy, Reading},
};

pub(super) const RESTORED: &str = "restored";
pub(super) const UNKNOWN: Rule = Rule::new("unknown", "");
const WITHHELD: Rule = Rule::new("withheld", "");
pub(super) const SIGNED: Rule = Rule::new("signed", "");

/// Its findings are placeholders, and one that may be restored has its value as its replacement.
pub(super) struct Restorer {
    entries: Arc<Entries>,
    rules: RestoreRules,
    pub(super) policy: Policy,
}

impl Restorer {
    /// If the context has a vault: one that counts placeholders in the texts that must stay as they
    /// are, and one for the rest. They are two because a stream joins signed and unsigned thoughts
    /// for whoever reads both.
    pub(super) fn both(cx: &Context) -> Option<[Self; 2]> {
        let (entries, rules) = (cx.vault()?.entries(), cx.restore_rules());
        let restorer = |part, kinds| {
            let mut policy = Policy::new(Action::Report, kinds);
            (policy.part, policy.reading) = (part, Some(Reading::Alone));
            policy.skipped_tools = rules.tools().to_vec();
            if part == Part::Open && !entries.is_empty() {
                policy.rule_actions.push((RESTORED.into(), Action::Redact));
            }
            Self {
                entries: entries.clone(),
                rules: rules.clone(),
                policy,
            }
        };
        Some([
            restorer(Part::Closed, TextKinds::ALL.without(TextKind::Answer)),
            restorer(
                Part::Open,
                TextKinds::ALL.without(TextKind::SignedReasoning),
            ),
        ])
    }

    /// `None` if more text will tell.
    fn may_restore(&self, entry: &Entry, spelled: &str, site: Site) -> Option<bool> {
        let (authorities, is_in_authority) = match site {
            Site::Undecided => return None,
            Site::Outside => return Some(true),
            Site::Unreadable => return Some(false),
            Site::In {
                authorities,
                is_in_authority,
            } => (authorities, is_in_authority),
        };
        let is_whole_host = |authority: &String| {
            let host = url::host(authority);
            // An IPv6 address has brackets of its own.
            let inside = host
                .strip_prefix('[')
                .and_then(|host| host.strip_suffix(']'));
            is_in_authority && (host == spelled || inside == Some(spelled))
        };
        let judged = authorities.len() - usize::from(authorities.last().is_some_and(is_whole_host));
        let mut hosts =
            (authorities.iter().take(judged)).map(|authority| self.entries.host(authority));
        Some(hosts.all(|host| {
            // A host learns nothing from its own name.
            host.eq_ignore_ascii_case(&entry.value)
                || entry.hosts.contains(&host)
                || self.rules.allows(&host)
        }))
    }
}

impl Detector for Restorer {
    fn scan(
        &self,
        _: &Context,
        window: &Window<'_>,
        out: &mut Findings,
    ) -> Result<usize, StageError> {
        let (text, is_final, mut read) = (window.text(), window.is_final(), window.start());
        let mut mentions = Mentions::new(text, read, is_final, self.entries.labels());
        let mut urls = None;
        for Mention {
            range,
            placeholder,
            is_sure,
        } in &mut mentions
        {
            let rule = match self.entries.get(&placeholder) {
                None if is_sure => UNKNOWN,
                None => continue,
                Some(_) if self.policy.part == Part::Closed => match window.kind() {
                    TextKind::ToolArguments => WITHHELD,
                    _ => SIGNED,
                },
                Some(entry) if !entry.is_clients => WITHHELD,
                Some(entry) => {
                    let remembered = || out.memory().get::<Urls>().cloned().unwrap_or_default();
                    let urls: &mut Urls = urls.get_or_insert_with(remembered);
                    urls.advance(text, window.key(), read, range.start);
                    read = range.start;
                    let spelled = text.get(range.clone()).unwrap_or_default();
                    match self.may_restore(entry, spelled, urls.site(text, read, is_final)) {
                        Some(true) => Rule::configured(RESTORED, &*entry.value),
                        Some(false) => WITHHELD,
                        None => return Ok(range.start),
                    }
                }
            };
            out.add(&rule, range);
        }
        Ok(mentions.settled())
    }

    fn lookbehind(&self) -> usize {
        url::LOOKBEHIND
    }

    fn remember(&self, window: &Window<'_>, settled: usize, memory: &mut Memory) {
        if self.policy.may_edit() {
            memory.update(|urls: &mut Urls| {
                urls.advance(window.text(), window.key(), window.start(), settled);
            });
        }
    }

    fn screen(&self, _: &Context, text: &str, suspect: &mut dyn FnMut(usize)) -> bool {
        let mentions = Mentions::new(text, 0, true, self.entries.labels());
        mentions.flat_map(|mention| mention.range).for_each(suspect);
        true
    }

    fn policy(&self) -> Option<&Policy> {
        Some(&self.policy)
    }
}
