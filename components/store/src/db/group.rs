//! Group commit: the writes that an instance's turns make at the same moment share one transaction. On SQLite that
//! saves syncs. On Postgres it saves waits for the tenant's lock, each of which stalls the whole instance.
//!
//! Each caller still hears its result only after that commit, so nothing is less durable than with [`super::write`].

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};

use super::{Lane, Result, Session, Tx, connect};

thread_local!(static WAITING: RefCell<BTreeMap<Line, VecDeque<Weak<dyn Member>>>> = RefCell::default());

/// Writes that can share a transaction.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    Sqlite(Lane),
    Postgres { tenant: String },
}

impl Line {
    /// Bounds how long other instances wait for the lock. On Postgres each statement crosses the network.
    fn most_in_a_commit(&self) -> usize {
        match self {
            Self::Sqlite(_) => 32,
            Self::Postgres { .. } => 8,
        }
    }

    fn with<T>(&self, change: impl FnOnce(&mut VecDeque<Weak<dyn Member>>) -> T) -> T {
        WAITING.with_borrow_mut(|waiting| {
            let members = waiting.entry(self.clone()).or_default();
            let result = change(members);
            if members.is_empty() {
                waiting.remove(self);
            }
            result
        })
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
pub async fn write_in_group<T: 'static>(
    lane: Lane,
    tenant: String,
    work: impl Fn(&Tx, &str) -> Result<T> + 'static,
) -> Result<T> {
    let line = match crate::environment::load().await?.database_url {
        None => Line::Sqlite(lane),
        Some(_) => Line::Postgres { tenant: tenant.clone() },
    };
    let owner = tenant.clone();
    let work = move |tx: &Tx| work(tx, &owner);
    let own = Rc::new(Write { work, uncommitted: RefCell::new(None), outcome: RefCell::new(None) });
    line.with(|members| members.push_back(Rc::downgrade(&own) as Weak<dyn Member>));
    // Lets others join, and lets the instance take its other answers, since statements block.
    wit_bindgen::yield_async().await;
    loop {
        if let Some(outcome) = own.outcome.take() {
            return outcome;
        }
        match lock_unless(lane, &tenant, || own.outcome.borrow().is_some()).await {
            Ok(Some(session)) => commit_waiting(&line, &session),
            Ok(None) => {}
            // Another member may have committed this write while it waited for a connection.
            Err(error) => return own.outcome.take().unwrap_or(Err(error)),
        }
    }
}

/// `None`, with no lock, if the write became needless while it waited.
async fn lock_unless(lane: Lane, tenant: &str, is_needless: impl Fn() -> bool) -> Result<Option<Session>> {
    let session = connect(lane).await?;
    Ok(session.begin_writing_unless(tenant, is_needless).await?.then_some(session))
}

/// The session holds the write lock. A write that fails leaves the group, and the others wait for the next commit.
fn commit_waiting(line: &Line, session: &Session) {
    let mut group: Vec<Rc<dyn Member>> = line.with(|members| {
        std::iter::from_fn(|| members.pop_front())
            .filter_map(|member| member.upgrade())
            .take(line.most_in_a_commit())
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
            line.with(|members| group.iter().rev().for_each(|other| members.push_front(Rc::downgrade(other))));
        }
    }
}
