//! The cache's bookkeeping: loads in flight, eviction and invalidation. Hits bypass it.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use async_lock::OnceCell;

use super::{
    entry::{Deadline, Entry, Lookup},
    index::Index,
};

pub(super) struct Cache {
    pub(super) index: Index,
    capacity: usize,
    /// Held for every write to the index, which orders a load's result against an invalidation.
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    /// Each entry's place in its queue.
    places: BTreeMap<Lookup, u64>,
    /// Oldest load first. An entry in use is reloaded, and so moves back, once per lifetime.
    directives: BTreeMap<u64, Lookup>,
    others: BTreeMap<u64, Lookup>,
    next_place: u64,
    flights: BTreeMap<Lookup, Flight>,
}

struct Flight {
    landing: Arc<OnceCell<Landing>>,
    passengers: usize,
}

/// How a shared load ended.
pub(super) struct Landing {
    pub(super) entry: Entry,
    /// An invalidation overtook the load, so the entry was not kept.
    pub(super) voided: bool,
}

/// A caller's share in a load. The load is forgotten when its last caller leaves.
pub(super) struct Ticket<'a> {
    cache: &'a Cache,
    lookup: &'a Lookup,
    pub(super) landing: Arc<OnceCell<Landing>>,
}

pub(super) enum Boarding<'a> {
    Cached(Entry),
    Load(Ticket<'a>),
}

impl Cache {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            index: Index::new(),
            capacity,
            books: Mutex::default(),
        }
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn peek(&self, lookup: &Lookup) -> Option<Entry> {
        self.index.read(lookup.query(), |entry| Some(entry.clone()))
    }

    /// Joins the load of `lookup`, or starts one, unless the cache can answer after all.
    pub(super) fn board<'a>(&'a self, lookup: &'a Lookup, now: Instant) -> Boarding<'a> {
        let mut books = self.books();
        if let Some(entry) = self.peek(lookup) {
            // In an outage one caller waits for the store, and the rest are served at once.
            let is_retrying = entry
                .value
                .directive()
                .is_some_and(|found| found.is_stale())
                && entry.discard_at.is_ahead_of(now)
                && books.flights.contains_key(lookup);
            if entry.reload_at.is_ahead_of(now) || is_retrying {
                return Boarding::Cached(entry);
            }
        }
        let flight = books.flights.entry(lookup.clone()).or_insert(Flight {
            landing: Arc::default(),
            passengers: 0,
        });
        flight.passengers += 1;
        let landing = flight.landing.clone();
        Boarding::Load(Ticket {
            cache: self,
            lookup,
            landing,
        })
    }

    /// Drops the entries and voids the loads of a bucket that `matches` picks.
    pub(super) fn invalidate(&self, bucket: u16, matches: impl Fn(&Lookup) -> bool) {
        let mut books = self.books();
        let start = Lookup::first_in(bucket);
        let in_bucket = |lookup: &&Lookup| lookup.bucket == bucket;
        let cached = books.places.range(&start..).map(|(lookup, _)| lookup);
        let loading = books.flights.range(&start..).map(|(lookup, _)| lookup);
        let doomed: Vec<Lookup> = (cached.take_while(in_bucket))
            .chain(loading.take_while(in_bucket))
            .filter(|lookup| matches(lookup))
            .cloned()
            .collect();
        for lookup in &doomed {
            books.flights.remove(lookup);
            self.remove(&mut books, lookup);
        }
    }

    /// Ends every entry's lifetime and voids every load. Directives stay, for loads that fail.
    pub(super) fn expire(&self, now: Instant) {
        let mut books = self.books();
        books.flights.clear();
        self.index.expire(Deadline::after(now, Duration::ZERO));
    }

    pub(super) fn clear(&self) {
        let mut books = self.books();
        *books = Books::default();
        self.index.clear();
    }

    fn insert(&self, books: &mut Books, lookup: &Lookup, entry: &Entry) {
        books.dequeue(lookup);
        let place = books.next_place;
        books.next_place += 1;
        books.places.insert(lookup.clone(), place);
        match entry.value.directive() {
            Some(_) => books.directives.insert(place, lookup.clone()),
            None => books.others.insert(place, lookup.clone()),
        };
        self.index.insert(lookup, entry);

        if books.places.len() > self.capacity {
            // A flood of made-up ids takes a quarter of the cache at most from real directives.
            let queue = match books.others.len() > self.capacity / 4 {
                true => &books.others,
                false => &books.directives,
            };
            if let Some(oldest) = queue.values().next().cloned() {
                self.remove(books, &oldest);
            }
        }
    }

    fn remove(&self, books: &mut Books, lookup: &Lookup) {
        books.dequeue(lookup);
        self.index.remove(lookup);
    }
}

impl Books {
    fn dequeue(&mut self, lookup: &Lookup) {
        if let Some(place) = self.places.remove(lookup) {
            self.directives.remove(&place);
            self.others.remove(&place);
        }
    }
}

impl Ticket<'_> {
    /// This ticket's flight, unless it has landed or was voided.
    fn flight<'b>(&self, books: &'b mut Books) -> Option<&'b mut Flight> {
        let flight = books.flights.get_mut(self.lookup)?;
        Arc::ptr_eq(&flight.landing, &self.landing).then_some(flight)
    }

    /// Caches what was loaded, unless an invalidation came since the flight began.
    pub(super) fn land(&self, entry: Entry) -> Landing {
        let mut books = self.cache.books();
        let voided = self.flight(&mut books).is_none();
        if !voided {
            books.flights.remove(self.lookup);
            self.cache.insert(&mut books, self.lookup, &entry);
        }
        Landing { entry, voided }
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut books = self.cache.books();
        if let Some(flight) = self.flight(&mut books) {
            flight.passengers -= 1;
            if flight.passengers == 0 {
                books.flights.remove(self.lookup);
            }
        }
    }
}
