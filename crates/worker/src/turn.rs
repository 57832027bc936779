//! A turn: claim the thread, take the agent's steps, commit each before acting on it, and send the reply.

use std::pin::{Pin, pin};
use std::time::Duration;

use futures::future::{Either, join, select};
use recado_agent::{Event, Step, Turn, wanted_images};
use recado_store_client::turns::{self, Claim, TurnJob};
use recado_types::Named;
use recado_types::common::Timestamp;
use recado_types::conversation::Source;
use recado_types::leasing::{Clearance, Finished, Lease};
use recado_types::run::{Checkpoint, Intent};
use recado_web::{log, now, share};
use serde_json::json;

use crate::actions::Action;
use crate::{Result, Worker, retry_while_busy};

/// A third of the lease.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// A request that is this young has about as much time as any later one would.
const FRESH_MS: Timestamp = 5000;

enum Ended {
    Finished(Box<Finished>),
    /// The lease was released first.
    Released,
    /// This request has no time for the next step.
    HandedOver,
}

impl Worker {
    /// Does what is due on a thread from `at` on.
    pub async fn work(self, tenant: &str, thread_id: &str, at: Timestamp) {
        self.log_dropped("turn", thread_id, Box::pin(self.try_work(tenant, thread_id, at)).await);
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
                Claim::Call(job) => holding(tenant, &job.lease.clone(), self.make_approved_call(tenant, job)).await?,
                Claim::Turn(job) => {
                    let lease = job.lease.clone();
                    let finished = match holding(tenant, &lease, Box::pin(self.run_turn(tenant, job))).await? {
                        Ended::Finished(finished) => *finished,
                        Ended::Released => continue,
                        Ended::HandedOver => break,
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

    async fn run_turn(self, tenant: &str, TurnJob { lease, input, plan, access }: TurnJob) -> Result<Ended> {
        let is_late = self.is_inline() && now() - self.request_id.made_at() > FRESH_MS;
        let mut unread = input.unread.iter().rev().filter(|entry| entry.source == Source::Customer);
        let mut to_mark_read = access.as_ref().zip(unread.find_map(|entry| entry.channel_message_id.clone()));
        let (images, _room) = match wanted_images(&input, &plan).as_slice() {
            [] => (Vec::new(), None),
            wanted => self.images(tenant, &lease.thread_id, access.as_ref(), wanted).await,
        };
        let contact = input.contact.clone();
        let mut turn = Turn::open(input, plan, images, self.deadline);
        if is_late {
            turn.may_hand_over_at_once();
        }
        let mut event = Event::Started;
        loop {
            let step = share::compute(tenant, async || turn.advance(now(), event)).await;
            let hands_over = self.is_inline() && matches!(step, Step::Pause { until, .. } if until <= now());
            let (saved, action) = match step {
                Step::CallModel { checkpoint, call } => {
                    (Some((checkpoint, Intent::Spend(call.worst_case))), Action::Model(Box::new(call)))
                }
                Step::Read(jobs) => (None, Action::Tools(jobs)),
                Step::Search(job) => (None, Action::Search(job)),
                Step::Write { checkpoint, job } => (Some((checkpoint, Intent::Write)), Action::Tools(vec![job])),
                Step::Pause { checkpoint, until } => {
                    (Some((checkpoint, Intent::Pause(until))), Action::Tools(Vec::new()))
                }
                Step::Finish(ending) => {
                    let finished = retry_while_busy(async || {
                        turns::finish_turn(tenant.to_owned(), lease.clone(), ending.clone()).await
                    })
                    .await?;
                    let (run_id, status) = (turn.run_id(), ending.status.name());
                    log::info(
                        "run.ended",
                        json!({
                            "request_id": self.request_id, "tenant_id": tenant, "thread_id": lease.thread_id,
                            "run_id": run_id, "status": status,
                        }),
                    );
                    return Ok(Ended::Finished(Box::new(finished)));
                }
            };
            let has_said = saved.as_ref().is_some_and(|(checkpoint, _)| !checkpoint.says.is_empty());
            let clearance = save(tenant, &lease, saved).await?;
            let to_mark_read = to_mark_read.take_if(|_| matches!(clearance, Clearance::Proceed));
            let courtesies = async {
                if let Some((access, message_id)) = to_mark_read {
                    self.show_typing(access, &contact, &message_id).await;
                }
                if has_said {
                    self.flush_now(tenant, &lease.thread_id).await;
                }
            };
            let acted = async {
                match clearance {
                    Clearance::Proceed => Some(self.act(tenant, &lease, &mut turn, action).await),
                    Clearance::OverBudget(reason) => Some(Event::OverBudget(reason)),
                    Clearance::Released => None,
                }
            };
            match join(courtesies, acted).await.1 {
                Some(outcome) => event = outcome,
                None if hands_over => return Ok(Ended::HandedOver),
                None => return Ok(Ended::Released),
            }
        }
    }

    /// Inline, the thread that waits next is left to the tick or to other traffic, since this request's caller is waiting.
    async fn pass_slot_to(self, tenant: &str, next_thread: Option<String>) {
        if let Some(thread_id) = next_thread.filter(|_| !self.is_inline()) {
            self.launch(self.boxed_work(tenant.to_owned(), thread_id)).await;
        }
    }

    fn boxed_work(self, tenant: String, thread_id: String) -> Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(async move { self.work(&tenant, &thread_id, 0).await })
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

async fn save(tenant: &str, lease: &Lease, saved: Option<(Checkpoint, Intent)>) -> Result<Clearance> {
    let Some((checkpoint, intent)) = saved else { return Ok(Clearance::Proceed) };
    retry_while_busy(async || {
        turns::save_checkpoint(tenant.to_owned(), lease.clone(), checkpoint.clone(), intent).await
    })
    .await
}
