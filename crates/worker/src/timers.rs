//! Serves the timers that are due: on the tick, and on ordinary traffic for hosts that have none.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, join_all, select};
use http::Method;
use recado_api::Operation;
use recado_api::internal::IndexDue;
use recado_store_client::timers::{self, Timer, Work};
use recado_types::common::{StoreError, Timestamp};
use recado_web::{now, sleep};

use crate::{Result, Worker, time_until};

const HEAL_EVERY_MS: Timestamp = 1000;
const LONGEST_ASKING: Duration = Duration::from_secs(30);

thread_local! {
    static SERVING: RefCell<BTreeSet<String>> = RefCell::default();
    static HEALED_AT: Cell<Timestamp> = const { Cell::new(0) };
}

/// A timer that this instance is serving. It stays due while its worker waits for the store, and more workers for it
/// would only make that wait longer.
struct Serving(String);

impl Serving {
    fn begin(timer: &Timer) -> Option<Self> {
        let key = format!("{:?} {}", timer.work, timer.subject);
        SERVING.with_borrow_mut(|serving| serving.insert(key.clone())).then(|| Self(key))
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        SERVING.with_borrow_mut(|serving| serving.remove(&self.0));
    }
}

impl Worker {
    pub async fn serve(self, due: Vec<Timer>) {
        let serve = async |(_serving, Timer { tenant, subject, work })| match work {
            Work::Turn => self.work(&tenant, &subject, 0).await,
            Work::Send => self.flush_now(&tenant, &subject).await,
            Work::Release => self.log_dropped("scheduled", "", self.send_scheduled(&tenant, &subject).await),
            Work::Deliver => self.log_dropped("events", "", self.deliver_events(&tenant, &subject).await),
            Work::Alert => self.log_dropped("alert", "", self.deliver_alert(&tenant, &subject).await),
            Work::CopyFile => self.log_dropped("file", "", self.copy_file(&tenant, &subject).await),
            Work::Index => self.log_dropped("index", "", self.have_indexed(&tenant).await),
            Work::InStore(kind) => self.log_dropped(&kind, "", timers::run_job(tenant, kind.clone(), subject).await),
        };
        join_all(due.into_iter().filter_map(|timer| Some((Serving::begin(&timer)?, timer))).map(serve)).await;
    }

    /// Documents are read and indexed where no turn runs.
    async fn have_indexed(self, tenant: &str) -> Result<()> {
        let path = IndexDue::ROUTE.path.replace("{id}", tenant);
        let asked = pin!(recado_runtime::http::ask("knowledge", Method::POST, &path, Vec::new()));
        match select(asked, pin!(sleep(time_until(self.deadline).min(LONGEST_ASKING)))).await {
            Either::Left((Ok(answer), _)) if answer.status.is_success() => Ok(()),
            _ => Err(StoreError::Unavailable("the knowledge component did not take up its documents".into())),
        }
    }

    pub fn is_time_to_heal(self) -> bool {
        self.has_time_for_a_job() && (now() - HEALED_AT.get()).abs() >= HEAL_EVERY_MS
    }

    /// Does what a tick would, at most once a second in each instance.
    pub async fn heal(self) {
        if !self.is_time_to_heal() {
            return;
        }
        HEALED_AT.set(now());
        match timers::find_due(false).await {
            Ok(due) => self.serve(due).await,
            Err(error) => self.log_dropped("timers", "", Err(error)),
        }
    }
}
