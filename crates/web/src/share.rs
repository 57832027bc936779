//! An instance serves every tenant on one thread and in one memory. These give each a share of both.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use spin_sdk::time::sleep;

/// A tenant may compute this long at a stretch. After that it rests for as long as it works.
const SPRINT: Duration = Duration::from_millis(40);
const POLL: Duration = Duration::from_millis(50);

thread_local! {
    /// When each tenant will have rested for all that it has computed.
    static RESTED_AT: RefCell<BTreeMap<String, Instant>> = RefCell::default();
    /// By pool and tenant.
    static HELD: RefCell<BTreeMap<(&'static str, String), usize>> = RefCell::default();
}

/// Runs work that keeps the processor, once the tenant has rested.
pub async fn compute<T>(tenant: &str, work: impl AsyncFnOnce() -> T) -> T {
    let owed = || RESTED_AT.with_borrow(|all| all.get(tenant)?.checked_duration_since(Instant::now() + SPRINT));
    while let Some(rest) = owed() {
        sleep(rest).await;
    }
    let began = Instant::now();
    let result = work().await;
    RESTED_AT.with_borrow_mut(|all| {
        all.retain(|_, rested_at| *rested_at > began);
        *all.entry(tenant.to_owned()).or_insert(began) += 2 * began.elapsed();
    });
    result
}

/// A budget of bytes for one purpose. A tenant that holds none of it is not held to its share, and can always have a
/// little, so that others cannot shut it out.
pub struct Pool {
    pub name: &'static str,
    pub total: usize,
    pub share: usize,
}

/// Given back when it is dropped.
pub struct Reserved {
    key: (&'static str, String),
    bytes: usize,
}

impl Pool {
    /// `None` if there was no room in time.
    pub async fn reserve(&self, tenant: &str, bytes: usize, patience: Duration) -> Option<Reserved> {
        let (since, key) = (Instant::now(), (self.name, tenant.to_owned()));
        while !self.has_room(&key, bytes) {
            if since.elapsed() >= patience {
                return None;
            }
            sleep(POLL).await;
        }
        HELD.with_borrow_mut(|held| *held.entry(key.clone()).or_default() += bytes);
        Some(Reserved { key, bytes })
    }

    fn has_room(&self, key: &(&'static str, String), bytes: usize) -> bool {
        HELD.with_borrow(|held| {
            let all: usize = held.iter().filter(|((pool, _), _)| *pool == self.name).map(|(_, bytes)| bytes).sum();
            match held.get(key) {
                Some(own) => all + bytes <= self.total && own + bytes <= self.share,
                None => all + bytes <= self.total || all == 0 || bytes <= self.share / 8,
            }
        })
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        HELD.with_borrow_mut(|held| {
            held.entry(self.key.clone()).and_modify(|own| *own -= self.bytes);
            held.retain(|_, bytes| *bytes > 0);
        });
    }
}
