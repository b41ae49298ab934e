mod audience;
mod builder;
mod cache;
mod entry;
mod event;
mod index;
mod layers;
mod load;
mod resolution;

use std::{fmt, sync::Arc};

pub use audience::Audience;
pub use builder::ResolverBuilder;
use cache::{Boarding, Cache};
use entry::{Entry, Lookup, Query, Selector, Value};
pub use event::{ResolveEvent, ResolveOutcome};
pub use layers::{FilledDirective, Layer, Layers};
pub use resolution::{Resolution, ResolvedDirective};

use crate::{AgentId, DirectiveError, DirectiveKey, DirectiveStore, OrgId};

/// A voided load is repeated, but endless invalidations must not keep a request waiting for ever.
const MAX_LOADS: u32 = 3;

/// The request path's view of a store: a bounded cache that rides out an outage.
///
/// It spawns nothing, and a hit neither allocates nor waits for a load. Callers that miss together
/// share one load, and if the one that runs it is dropped, another takes over. Clones share the
/// cache.
///
/// ```
/// # futures_lite::future::block_on(async {
/// use std::sync::Arc;
///
/// use ibex_directive::{MemoryStore, Resolution, Resolver};
///
/// let resolver = Resolver::new(Arc::new(MemoryStore::new()));
/// match resolver.resolve(&"acme".parse()?, &"support".parse()?).await {
///     Ok(Resolution::Found(directive)) => println!("inject version {}", directive.version()),
///     Ok(Resolution::Disabled | Resolution::Absent) => println!("forward the request as it is"),
///     Err(error) => println!("fail the request, or go without: {error}"),
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
/// ```
#[derive(Clone)]
pub struct Resolver(Arc<Shared>);

struct Shared {
    settings: ResolverBuilder,
    cache: Cache,
}

impl Resolver {
    /// A resolver with the default settings.
    pub fn new(store: Arc<dyn DirectiveStore>) -> Self {
        Self::builder(store).build()
    }

    /// Starts from the default settings.
    pub fn builder(store: Arc<dyn DirectiveStore>) -> ResolverBuilder {
        ResolverBuilder::new(store)
    }

    /// The agent's active version, as it was written. [`resolve_for`](Self::resolve_for) also knows
    /// labels and the canary.
    ///
    /// # Errors
    /// If the store fails or returns a corrupt row, and there is no earlier directive to serve as
    /// [stale](ResolvedDirective::is_stale). An absence is never served past its lifetime, so an
    /// outage does not look like "no directive".
    #[inline]
    pub async fn resolve(
        &self,
        org: &OrgId,
        agent: &AgentId,
    ) -> Result<Resolution, DirectiveError> {
        let selector = Selector::Active;
        Resolution::of(
            self.answer(
                Query {
                    org,
                    agent,
                    selector,
                },
                None,
            )
            .await,
        )
    }

    /// A named version, for a conversation whose prompt must not change midway. The mode is the
    /// directive's current one, and disabling the directive stops this too.
    ///
    /// # Errors
    /// As for [`resolve`](Self::resolve), and [`DirectiveError::UnknownVersion`] if the agent has
    /// no such version. The answer is never [`Resolution::Absent`].
    #[inline]
    pub async fn resolve_version(
        &self,
        org: &OrgId,
        agent: &AgentId,
        version: u64,
    ) -> Result<Resolution, DirectiveError> {
        let selector = Selector::Number(version);
        Resolution::of(
            self.answer(
                Query {
                    org,
                    agent,
                    selector,
                },
                None,
            )
            .await,
        )
    }

    /// What the agent gives this audience: a label's version, the canary, or the active version.
    ///
    /// # Errors
    /// As for [`resolve`](Self::resolve), and [`DirectiveError::UnknownLabel`] if the agent lacks
    /// the label, even where its directive is disabled or absent.
    #[inline]
    pub async fn resolve_for(
        &self,
        org: &OrgId,
        agent: &AgentId,
        audience: Audience<'_>,
    ) -> Result<Layer, DirectiveError> {
        let selector = audience.label.map_or(Selector::Active, Selector::Label);
        let query = Query {
            org,
            agent,
            selector,
        };
        Layer::of(self.answer(query, audience.conversation).await)
    }

    /// Several of an organisation's directives in order, such as its baseline and then the agent's
    /// own. The label applies to the last, and each has its own canary. An agent that is named twice
    /// counts once, in its last place.
    ///
    /// ```
    /// # futures_lite::future::block_on(async {
    /// # use std::sync::Arc;
    /// # use ibex_directive::*;
    /// # let store = Arc::new(MemoryStore::new());
    /// # let (directives, resolver) = (Directives::new(store.clone()), Resolver::new(store));
    /// # let (org, baseline, agent) = ("acme".parse()?, "baseline".parse()?, "support".parse()?);
    /// directives.publish(&org, &baseline, "Be kind.", Change::by("ops")).await?;
    /// let own = NewVersion::new("Greet {{name}}.").with_variables(["name"]);
    /// directives.publish_version(&org, &agent, own, Change::by("ops")).await?;
    ///
    /// let audience = Audience::new().with_conversation("c-1042");
    /// let layers = resolver.resolve_layers(&org, &[&baseline, &agent], audience).await?;
    /// let directive = layers.fill(|name| (name == "name").then_some("Ann"))?.unwrap();
    /// assert_eq!(directive.content(), "Be kind.\n\nGreet Ann.");
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    /// If [`resolve_for`](Self::resolve_for) fails for any of them.
    pub async fn resolve_layers(
        &self,
        org: &OrgId,
        mut agents: &[&AgentId],
        audience: Audience<'_>,
    ) -> Result<Layers, DirectiveError> {
        let mut layers = Vec::with_capacity(agents.len());
        while let Some((&agent, later)) = agents.split_first() {
            agents = later;
            if !later.contains(&agent) {
                let audience = audience.with_label(audience.label.filter(|_| later.is_empty()));
                layers.push((agent.clone(), self.resolve_for(org, agent, audience).await?));
            }
        }
        Ok(Layers(layers))
    }

    /// Forgets what is cached for the agent, and voids its loads in flight. What is forgotten is
    /// not served again, not even as stale.
    pub fn invalidate(&self, org: &OrgId, agent: &AgentId) {
        let key = DirectiveKey::new(org, agent);
        (self.0.cache).invalidate(key.bucket(), |lookup| lookup.key == key);
    }

    /// [Invalidates](Self::invalidate) every agent in a [bucket](DirectiveKey::bucket). This is
    /// what a change feed calls.
    pub fn invalidate_bucket(&self, bucket: u16) {
        self.0.cache.invalidate(bucket, |_| true);
    }

    /// [Invalidates](Self::invalidate) every agent, which leaves nothing to serve in an outage.
    pub fn invalidate_all(&self) {
        self.0.cache.clear();
    }

    /// Has every agent loaded again on its next use, and voids the loads in flight. Unlike
    /// [`invalidate_all`](Self::invalidate_all), it keeps each directive to serve as stale if that
    /// load fails. A change feed calls this once it is listening again after a gap.
    pub fn expire_all(&self) {
        self.0.cache.expire(self.0.settings.clock.now());
    }

    #[inline]
    async fn answer(&self, query: Query<'_>, conversation: Option<&str>) -> Value {
        let (value, cached) = match self.0.hit(query, conversation) {
            Some(value) => (value, true),
            None => {
                // Boxed, so that a hit does not pay for the size of a load's future.
                let (entry, cached) = Box::pin(self.0.miss(query)).await;
                (entry.value.for_conversation(conversation), cached)
            }
        };
        if let Some(observer) = &self.0.settings.observer {
            let value = &value;
            observer(&ResolveEvent {
                query,
                value,
                cached,
            });
        }
        value
    }
}

impl Shared {
    #[inline]
    fn hit(&self, query: Query<'_>, conversation: Option<&str>) -> Option<Value> {
        let now = self.settings.clock.now();
        self.cache.index.read(query, |entry| {
            let is_fresh = entry.reload_at.is_ahead_of(now);
            is_fresh.then(|| entry.value.for_conversation(conversation))
        })
    }

    /// The entry, and whether it came from the cache after all.
    async fn miss(&self, query: Query<'_>) -> (Entry, bool) {
        let lookup = Lookup::new(query);
        let mut loads = 0;
        loop {
            let ticket = match self.cache.board(&lookup, self.settings.clock.now()) {
                Boarding::Cached(entry) => return (entry, loads == 0),
                Boarding::Load(ticket) => ticket,
            };
            let fly = || async {
                let previous = self.cache.peek(&lookup);
                ticket.land(load::load(&self.settings, &lookup, previous).await)
            };
            let landing = ticket.landing.get_or_init(fly).await;
            loads += 1;
            if !landing.voided || loads == MAX_LOADS {
                return (landing.entry.clone(), false);
            }
        }
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Resolver").field(&self.0.settings).finish()
    }
}
