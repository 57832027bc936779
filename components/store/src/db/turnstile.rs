//! Who in an instance may ask the database for a lock. The others wait here, which costs the database nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use recado_types::common::StoreError;

use super::queue;
use crate::environment;
use crate::sql::Result;

const NAP_PER_PLACE: Duration = Duration::from_millis(2);
const LONGEST_NAP: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(10);

thread_local! {
    static PASSED: RefCell<BTreeSet<Lock>> = RefCell::default();
    /// The tickets of those who wait, in the order that they came.
    static LINES: RefCell<BTreeMap<Lock, Vec<u64>>> = RefCell::default();
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lock {
    /// SQLite's one writer.
    Database,
    /// Without a turnstile, a tenant's waiters could take every Postgres connection.
    Tenant(String),
}

impl Lock {
    pub async fn for_writes_of(tenant: &str) -> Result<Self> {
        let is_sqlite = environment::load().await?.database_url.is_none();
        Ok(if is_sqlite { Self::Database } else { Self::Tenant(tenant.to_owned()) })
    }

    pub fn is_asked_for(&self) -> bool {
        PASSED.with_borrow(|passed| passed.contains(self))
    }
}

pub struct Turnstile(Lock);

impl Turnstile {
    pub fn try_pass(lock: &Lock) -> Option<Self> {
        PASSED.with_borrow_mut(|passed| passed.insert(lock.clone())).then(|| Self(lock.clone()))
    }

    /// For a write outside the queues. On SQLite it holds no connection while it waits, and so needs none.
    pub async fn wait(tenant: &str) -> Result<Option<Self>> {
        let (lock, since) = (Lock::for_writes_of(tenant).await?, Instant::now());
        if lock == Lock::Database {
            return Ok(None);
        }
        let place = Place::last_for(&lock);
        loop {
            match Self::try_pass(&lock) {
                Some(turn) => return Ok(Some(turn)),
                None if since.elapsed() > PATIENCE => {
                    return Err(StoreError::Unavailable("the tenant's other writes kept its lock".into()));
                }
                None => place.nap().await,
            }
        }
    }
}

struct Place<'a> {
    lock: &'a Lock,
    ticket: u64,
}

impl<'a> Place<'a> {
    fn last_for(lock: &'a Lock) -> Self {
        LINES.with_borrow_mut(|lines| {
            let line = lines.entry(lock.clone()).or_default();
            let ticket = line.last().map_or(0, |last| last + 1);
            line.push(ticket);
            Self { lock, ticket }
        })
    }

    /// Whoever has waited longest looks most often, so the lock is not left idle while a crowd sleeps.
    async fn nap(&self) {
        let ahead = LINES.with_borrow(|lines| lines.get(self.lock)?.binary_search(&self.ticket).ok()).unwrap_or(0);
        let places = u32::try_from(ahead + 1).unwrap_or(u32::MAX);
        spin_sdk::time::sleep(NAP_PER_PLACE.saturating_mul(places).min(LONGEST_NAP)).await;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        LINES.with_borrow_mut(|lines| {
            lines.entry(self.lock.clone()).and_modify(|line| line.retain(|ticket| *ticket != self.ticket));
            lines.retain(|_, line| !line.is_empty());
        });
    }
}

impl Drop for Turnstile {
    fn drop(&mut self) {
        PASSED.with_borrow_mut(|passed| passed.remove(&self.0));
        queue::call_next(&self.0);
    }
}
