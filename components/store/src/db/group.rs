//! Group commit: on SQLite, the writes that an instance's turns make at the same moment share one synced commit.
//!
//! Each caller still hears its result only after that commit, so nothing is less durable than with [`write`].

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use super::{Connection, LANES, Lane, Result, Session, Tx, connect, write};

/// Bounds how long other instances wait for the lock.
const MOST_IN_A_COMMIT: usize = 32;

thread_local!(static WAITING: RefCell<[VecDeque<Weak<dyn Member>>; LANES]> = RefCell::default());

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

/// As [`write`]. `work` is given the tenant, and runs again if another member's failure undoes it.
pub async fn write_in_group<T: 'static>(
    lane: Lane,
    tenant: String,
    work: impl Fn(&Tx, &str) -> Result<T> + 'static,
) -> Result<T> {
    if crate::environment::load().await?.database_url.is_some() {
        // Statements block, so a line of turns that never yielded would keep the instance from its other answers.
        wit_bindgen::yield_async().await;
        return write(&tenant, |tx| work(tx, &tenant)).await;
    }
    let session = connect(lane).await?;
    let work = move |tx: &Tx| work(tx, &tenant);
    let own = Rc::new(Write { work, uncommitted: RefCell::new(None), outcome: RefCell::new(None) });
    WAITING.with_borrow_mut(|waiting| waiting[lane as usize].push_back(Rc::downgrade(&own) as Weak<dyn Member>));
    wit_bindgen::yield_async().await;
    loop {
        if let Some(outcome) = own.outcome.take() {
            return outcome;
        }
        if let Connection::Sqlite(connection) = &session.connection
            && connection.begin_writing_unless(|| own.outcome.borrow().is_some()).await?
        {
            commit_waiting(lane, &session);
        }
    }
}

/// The session holds the write lock. A write that fails leaves the group, and the others wait for the next commit.
fn commit_waiting(lane: Lane, session: &Session) {
    let mut group: Vec<Rc<dyn Member>> = WAITING.with_borrow_mut(|waiting| {
        std::iter::from_fn(|| waiting[lane as usize].pop_front())
            .filter_map(|member| member.upgrade())
            .take(MOST_IN_A_COMMIT)
            .collect()
    });
    let mut failed = None;
    let committed = session.conclude(|tx| {
        group.iter().enumerate().try_for_each(|(place, member)| member.run(tx).inspect_err(|_| failed = Some(place)))
    });
    match failed {
        None => group.iter().for_each(|member| member.settle(committed.clone())),
        Some(place) => {
            group.remove(place).settle(committed);
            WAITING.with_borrow_mut(|waiting| {
                group.iter().rev().for_each(|other| waiting[lane as usize].push_front(Rc::downgrade(other)))
            });
        }
    }
}
