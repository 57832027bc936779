//! Each tenant's queue of writes in an instance.
//!
//! The first few of a queue share a transaction, which saves syncs and waits for the lock. The rest sleep, so that a
//! burst never has more than a few writes ahead of another tenant's. A caller hears its result only after the commit.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use recado_types::common::StoreError;

use super::session::Session;
use crate::environment;
use crate::sql::{Connection, Result, Tx};

/// Of one tenant in a transaction. On SQLite, other tenants' writes may fill it up to twice as many.
const GROUP: usize = 32;
/// No further write joins a transaction after this long.
const LONGEST_GROUP: Duration = Duration::from_millis(20);
const LONGEST_NAP: Duration = Duration::from_millis(250);
const TURNSTILE_PATIENCE: Duration = Duration::from_secs(10);

thread_local! {
    static QUEUES: RefCell<BTreeMap<String, Queue>> = RefCell::default();
 static TICKETS: Cell<u64> = const { Cell::new(0) };
    static AT_TURNSTILE: RefCell<BTreeSet<String>> = RefCell::default();
}

/// On Postgres, the right to ask for a tenant's lock. Without it a tenant's waiters could take every connection.
pub struct Turnstile(Option<String>);

impl Turnstile {
    async fn try_pass(tenant: &str) -> Result<Option<Self>> {
        if environment::load().await?.database_url.is_none() {
            return Ok(Some(Self(None)));
        }
        Ok(AT_TURNSTILE.with_borrow_mut(|passed| passed.insert(tenant.to_owned())).then(|| Self(Some(tenant.into()))))
    }

    pub async fn wait(tenant: &str) -> Result<Self> {
        let since = Instant::now();
        while since.elapsed() < TURNSTILE_PATIENCE {
            match Self::try_pass(tenant).await? {
                Some(turn) => return Ok(turn),
                None => nap(0, since).await,
            }
        }
        Err(StoreError::Unavailable("the tenant's other writes kept its lock".into()))
    }
}

impl Drop for Turnstile {
    fn drop(&mut self) {
        self.0.iter().for_each(|tenant| _ = AT_TURNSTILE.with_borrow_mut(|passed| passed.remove(tenant)));
    }
}

/// The further back and the longer nothing has moved, the longer. So waiting costs little, however many wait.
async fn nap(place: usize, unmoved_since: Instant) {
    let by_place = Duration::from_millis(place as u64 + 1);
    spin_sdk::time::sleep((unmoved_since.elapsed() / 4).min(LONGEST_NAP).max(by_place)).await;
}

struct Queue {
    /// By ticket, which rises.
    members: VecDeque<(u64, Weak<dyn Member>)>,
    moved_at: Instant,
}

impl Queue {
    fn with<T>(tenant: &str, change: impl FnOnce(&mut Self) -> T) -> T {
        QUEUES.with_borrow_mut(|queues| {
            let empty = || Self { members: VecDeque::new(), moved_at: Instant::now() };
            let queue = queues.entry(tenant.to_owned()).or_insert_with(empty);
            // A caller that was cancelled.
            while queue.members.pop_front_if(|(_, member)| member.strong_count() == 0).is_some() {}
            let result = change(queue);
            if queue.members.is_empty() {
                queues.remove(tenant);
            }
            result
        })
    }

    fn place(&self, ticket: u64) -> usize {
        self.members.partition_point(|(other, _)| *other < ticket)
    }

    fn front(&mut self) -> Vec<(u64, Rc<dyn Member>)> {
        self.members.iter().take(GROUP).filter_map(|(ticket, member)| Some((*ticket, member.upgrade()?))).collect()
    }

    fn leave(&mut self, ticket: u64) {
        self.members.remove(self.place(ticket));
        self.moved_at = Instant::now();
    }
}

trait Member {
    /// Keeps the result, which counts only if `settle` is then told of a commit.
    fn run(&self, tx: &Tx) -> Result<()>;
    fn settle(&self, committed: Result<()>);
}

struct Write<F, T> {
    work: F,
    uncommitted: RefCell<Option<T>>,
    outcome: RefCell<Option<Result<T>>>,
}

impl<F: Fn(&Tx) -> Result<T>, T> Member for Write<F, T> {
    fn run(&self, tx: &Tx) -> Result<()> {
        (self.work)(tx).map(|value| _ = self.uncommitted.replace(Some(value)))
    }

    fn settle(&self, committed: Result<()>) {
        self.outcome.replace(committed.map(|()| self.uncommitted.take()).transpose());
    }
}

/// As [`super::write`]. `work` is given the tenant, and runs again if another member's failure undoes it.
pub async fn write_in_group<T: 'static>(tenant: String, work: impl Fn(&Tx, &str) -> Result<T> + 'static) -> Result<T> {
    let (owner, ticket) = (tenant.clone(), TICKETS.replace(TICKETS.get() + 1));
    let work = move |tx: &Tx| work(tx, &owner);
    let own = Rc::new(Write { work, uncommitted: RefCell::new(None), outcome: RefCell::new(None) });
    Queue::with(&tenant, |queue| queue.members.push_back((ticket, Rc::downgrade(&own) as Weak<dyn Member>)));
    // Lets others join, and lets the instance take its other answers, since statements block.
    wit_bindgen::yield_async().await;
    loop {
        if let Some(outcome) = own.outcome.take() {
            return outcome;
        }
        let (place, moved_at) = Queue::with(&tenant, |queue| (queue.place(ticket), queue.moved_at));
        match if place < GROUP { Turnstile::try_pass(&tenant).await? } else { None } {
            Some(_turn) => lead(&tenant, || own.outcome.borrow().is_some()).await,
            None => nap(place, moved_at).await,
        }
    }
}

/// Commits the front of the tenant's queue. If the database cannot be had, the whole queue hears so.
async fn lead(tenant: &str, is_needless: impl Fn() -> bool) {
    let locked = async {
        let session = Session::open().await?;
        Ok(session.begin_writing_unless(&[tenant], is_needless).await?.then_some(session))
    };
    match locked.await {
        Ok(Some(session)) => commit_front(tenant, &session),
        Ok(None) => {}
        Err(error) => {
            let members = Queue::with(tenant, |queue| std::mem::take(&mut queue.members));
            members
                .iter()
                .filter_map(|(_, member)| member.upgrade())
                .for_each(|member| member.settle(Err(StoreError::clone(&error))));
        }
    }
}

/// A write that fails leaves its queue, and those that it undid wait for the next commit.
fn commit_front(tenant: &str, session: &Session) {
    let mut tenants = vec![tenant.to_owned()];
    if matches!(session.connection, Connection::Sqlite(_)) {
        QUEUES
            .with_borrow(|queues| tenants.extend(queues.keys().filter(|other| *other != tenant).take(GROUP).cloned()));
    }
    let front = |tenant| Queue::with(tenant, Queue::front);
    let group = tenants.iter().flat_map(|tenant| front(tenant).into_iter().map(move |member| (tenant, member)));

    let (began, mut ran, mut failed) = (Instant::now(), Vec::new(), false);
    let committed = session.tx().conclude(|tx| {
        for (tenant, (ticket, member)) in group.take(2 * GROUP) {
            ran.push_mut((tenant, ticket, member)).2.run(tx).inspect_err(|_| failed = true)?;
            if began.elapsed() > LONGEST_GROUP {
                break;
            }
        }
        Ok(())
    });
    for (tenant, ticket, member) in ran.split_off(if failed { ran.len() - 1 } else { 0 }) {
        Queue::with(tenant, |queue| queue.leave(ticket));
        member.settle(committed.clone());
    }
}
