//! A worker: claims a thread, and holds its lease while a job runs.

use std::pin::{Pin, pin};
use std::time::Duration;

use futures::future::{Either, join, select};
use recado_store_client::turns::{self, Claim, Lease};
use recado_types::common::Timestamp;
use recado_web::now;

use crate::{INLINE_MS, Result, Runtime};

/// A third of the lease.
const HEARTBEAT: Duration = Duration::from_secs(5);

impl Runtime {
    /// Does what is due on a thread from `at` on.
    pub async fn work(self, tenant: &str, thread_id: &str, at: Timestamp) {
        self.log_dropped("turn", thread_id, self.try_work(tenant, thread_id, at).await);
    }

    async fn try_work(self, tenant: &str, thread_id: &str, mut at: Timestamp) -> Result<()> {
        while self.sleep_until(at).await && self.has_time_for_a_job() {
            match turns::claim_turn(tenant.to_owned(), thread_id.to_owned()).await? {
                Claim::Nothing => break,
                Claim::NotBefore(due) => at = due,
                Claim::Transcribe(job) => {
                    holding(tenant, &job.lease.clone(), self.transcribe(tenant, job)).await?;
                    // The words may have been urgent, and then the notice must not wait for the burst.
                    self.flush_now(tenant, thread_id).await;
                }
                Claim::Turn(job) => {
                    let lease = job.lease.clone();
                    let Some(finished) = holding(tenant, &lease, Box::pin(self.run_turn(tenant, job))).await? else {
                        continue;
                    };
                    let send = async {
                        if let Some(outgoing) = finished.send {
                            self.send_from(tenant, outgoing).await;
                        }
                    };
                    join(send, self.pass_slot_to(tenant, finished.next_thread)).await;
                    if !finished.more {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Inline, the next in line is left to the tick or to other traffic, since this request's caller is waiting.
    async fn pass_slot_to(self, tenant: &str, next_thread: Option<String>) {
        if let Some(thread_id) = next_thread.filter(|_| !self.is_inline()) {
            self.launch(self.boxed_work(tenant.to_owned(), thread_id)).await;
        }
    }

    fn boxed_work(self, tenant: String, thread_id: String) -> Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(async move { self.work(&tenant, &thread_id, 0).await })
    }

    pub fn has_time_for_a_job(self) -> bool {
        self.deadline.is_none_or(|deadline| deadline - now() > INLINE_MS / 2)
    }
}

/// Renews the lease for as long as `job` runs.
async fn holding<T>(tenant: &str, lease: &Lease, job: impl Future<Output = T>) -> T {
    let mut job = pin!(job);
    loop {
        if let Either::Left((outcome, _)) = select(job.as_mut(), pin!(spin_sdk::time::sleep(HEARTBEAT))).await {
            return outcome;
        }
        // A lost lease shows at the job's next checkpoint. Until then a call in flight is left to end.
        let renewal = turns::renew_lease(tenant.to_owned(), lease.clone(), None);
        if let Either::Left((outcome, renewal)) = select(job.as_mut(), pin!(renewal)).await {
            _ = renewal.await;
            return outcome;
        }
    }
}
