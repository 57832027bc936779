//! Each tenant's queue of writes in an instance.
//!
//! One writer asks for the lock, and commits the first few of its queue together, which saves syncs. The rest sleep
//! until they are called, so a burst never has more than a few writes ahead of another tenant's. A caller hears its
//! result only after the commit. Work under way goes before new work.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound::{Excluded, Unbounded};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use recado_runtime::Bell;

use super::pauses;
use super::session::Session;
use super::turnstile::{Lock, Turnstile};
use crate::sql::{Result, Tx};

/// Of one tenant in a transaction. On SQLite, other tenants' writes may fill it up to twice as many.
const GROUP: usize = 32;
/// No further write joins a transaction after this long.
const LONGEST_GROUP: Duration = Duration::from_millis(20);

thread_local! {
    static QUEUES: RefCell<BTreeMap<String, Queue>> = RefCell::default();
    static TICKETS: Cell<u64> = const { Cell::new(0) };
    static LAST_LEADER: RefCell<String> = RefCell::default();
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Its writer holds a lease. Behind a backlog that would run out, and a live worker would count as crashed.
    UnderWay,
    New,
}

/// Within a rank, numbers rise.
type Order = (Rank, u64);

#[derive(Default)]
struct Queue(VecDeque<(Order, Weak<dyn Member>)>);

impl Queue {
    fn with<T>(tenant: &str, change: impl FnOnce(&mut Self) -> T) -> T {
        QUEUES.with_borrow_mut(|queues| {
            let queue = queues.entry(tenant.to_owned()).or_default();
            let result = change(queue);
            if queue.0.is_empty() {
                queues.remove(tenant);
            }
            result
        })
    }

    fn join(&mut self, ticket: Order, member: Weak<dyn Member>) {
        self.0.insert(self.place(ticket), (ticket, member));
    }

    fn place(&self, ticket: Order) -> usize {
        self.0.partition_point(|(other, _)| *other < ticket)
    }

    fn front(&mut self) -> Vec<(Order, Rc<dyn Member>)> {
        self.0.iter().take(GROUP).filter_map(|(ticket, member)| Some((*ticket, member.upgrade()?))).collect()
    }

    fn leave(&mut self, ticket: Order) {
        if let Ok(place) = self.0.binary_search_by_key(&ticket, |(ticket, _)| *ticket) {
            self.0.remove(place);
        }
    }
}

trait Member {
    /// Keeps the result, which counts only if `settle` is then told of a commit.
    fn run(&self, tx: &Tx) -> Result<()>;
    fn settle(&self, committed: Result<()>);
    fn call(&self);
}

struct Write<F, T> {
    work: F,
    uncommitted: RefCell<Option<T>>,
    outcome: RefCell<Option<Result<T>>>,
    bell: Bell,
}

impl<F: Fn(&Tx) -> Result<T>, T> Member for Write<F, T> {
    fn run(&self, tx: &Tx) -> Result<()> {
        (self.work)(tx).map(|value| _ = self.uncommitted.replace(Some(value)))
    }

    fn settle(&self, committed: Result<()>) {
        self.outcome.replace(committed.map(|()| self.uncommitted.take()).transpose());
        self.call();
    }

    fn call(&self) {
        self.bell.ring();
    }
}

/// A caller that is cancelled leaves its queue, and passes on any call that it had.
struct Ticket<'a> {
    order: Order,
    tenant: &'a str,
    lock: &'a Lock,
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        Queue::with(self.tenant, |queue| queue.leave(self.order));
        call_next(self.lock);
    }
}

/// As [`super::write`]. `work` is given the tenant, and runs again if another member's failure undoes it.
pub async fn write_in_group<T: 'static>(tenant: String, work: impl Fn(&Tx, &str) -> Result<T> + 'static) -> Result<T> {
    write_ranked(Rank::New, tenant, work).await
}

/// As [`write_in_group`], for a worker that reports on what it has claimed.
pub async fn report_in_group<T: 'static>(tenant: String, work: impl Fn(&Tx, &str) -> Result<T> + 'static) -> Result<T> {
    write_ranked(Rank::UnderWay, tenant, work).await
}

async fn write_ranked<T: 'static>(
    rank: Rank,
    tenant: String,
    work: impl Fn(&Tx, &str) -> Result<T> + 'static,
) -> Result<T> {
    let (owner, lock) = (tenant.clone(), Lock::for_writes_of(&tenant).await?);
    let work = move |tx: &Tx| pauses::unless_paused(tx, &owner, rank == Rank::New, |tx| work(tx, &owner));
    let own = Rc::new(Write { work, uncommitted: None.into(), outcome: None.into(), bell: Bell::default() });
    let ticket = Ticket { order: (rank, TICKETS.replace(TICKETS.get() + 1)), tenant: &tenant, lock: &lock };
    Queue::with(&tenant, |queue| queue.join(ticket.order, Rc::downgrade(&own) as Weak<dyn Member>));
    if !lock.is_asked_for() {
        // Lets others join, and lets the instance take its other answers, since statements block.
        wit_bindgen::yield_async().await;
    }
    loop {
        if let Some(outcome) = own.outcome.take() {
            return outcome?;
        }
        let is_in_front = Queue::with(&tenant, |queue| queue.place(ticket.order)) < GROUP;
        match is_in_front.then(|| Turnstile::try_pass(&lock)).flatten() {
            Some(_turn) => lead(&tenant, &lock).await,
            None => {
                call_next(&lock);
                own.bell.wait().await;
                // Those that were called together would otherwise keep the instance from its other answers.
                if own.outcome.borrow().is_none() {
                    wit_bindgen::yield_async().await;
                }
            }
        }
    }
}

/// Wakes the writer that should ask for the lock next, if none is asking. On SQLite, tenants take turns.
pub fn call_next(lock: &Lock) {
    let next = QUEUES.with_borrow(|queues| {
        let queue = match lock {
            _ if lock.is_asked_for() => None,
            Lock::Tenant(tenant) => queues.get(tenant),
            Lock::Database => LAST_LEADER.with_borrow(|last| {
                queues.range::<String, _>((Excluded(last), Unbounded)).chain(queues).next().map(|(_, queue)| queue)
            }),
        };
        queue?.0.front()?.1.upgrade()
    });
    next.iter().for_each(|member| member.call());
}

/// The tenant, then up to so many others that wait for the same lock.
fn sharing(lock: &Lock, tenant: &str, most: usize) -> Vec<String> {
    let most = if *lock == Lock::Database { most } else { 0 };
    QUEUES.with_borrow(|queues| {
        let others = queues.keys().map(String::as_str).filter(|other| *other != tenant).take(most);
        [tenant].into_iter().chain(others).map(String::from).collect()
    })
}

/// Commits the front of the tenant's queue. If the lock cannot be had, all that wait for it hear so.
async fn lead(tenant: &str, lock: &Lock) {
    match Session::writing(&[tenant]).await {
        Ok(session) => commit_front(&sharing(lock, tenant, GROUP), &session),
        Err(error) => {
            for Queue(members) in
                sharing(lock, tenant, usize::MAX).iter().map(|other| Queue::with(other, std::mem::take))
            {
                members
                    .iter()
                    .filter_map(|(_, member)| member.upgrade())
                    .for_each(|member| member.settle(Err(error.clone())));
            }
        }
    }
    LAST_LEADER.with_borrow_mut(|last| tenant.clone_into(last));
}

/// A write that fails leaves its queue, and those that it undid wait for the next commit.
fn commit_front(tenants: &[String], session: &Session) {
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
