//! The queue of sends. An entry's `status` is what the tenant sees and never goes back; its `stage` drives the queue.

use recado_lifecycle::sending::{AfterRefusal, IN_FLIGHT_MS, RECONCILE_MS, after_refusal, furthest};
use recado_types::common::Timestamp;
use recado_types::conversation::{Attention, Contact, DeliveryStatus, EntryKind, Refusal, Remedy, RichContent, Source};
use recado_whatsapp::contact::other_spelling;
use serde_json::json;

use super::stored::Stored;
use super::{arrivals, contacts};
use crate::db::{self, Json, Lane, Name, Result, Row, Tx};
use crate::exports::inbox::{Reported, StatusReport};
use crate::exports::outbox::{Attempt, Guest, NextSend, Outgoing, SendOutcome};
use crate::{Store, params};

pub const WAITING: &str = "waiting";
/// Waiting, to go to the other spelling of the phone number.
const RESPELLED: &str = "respelled";
pub const IN_FLIGHT: &str = "in_flight";
/// Perhaps sent. Only a status webhook can tell, and later sends do not wait for it.
const UNCONFIRMED: &str = "unconfirmed";

const COLUMNS: &str =
    "id, thread_id, source, text, rich, run_id, channel_id, status, error, stage, wake_at, attempts, created_at";

struct Send {
    id: String,
    thread_id: String,
    source: Source,
    text: String,
    rich: Option<Json<RichContent>>,
    run_id: Option<String>,
    channel_id: Option<String>,
    status: DeliveryStatus,
    error: Option<String>,
    stage: Option<String>,
    wake_at: Option<Timestamp>,
    attempts: u32,
    queued_at: Timestamp,
}

impl Send {
    fn read(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            thread_id: row.take()?,
            source: row.name()?,
            text: row.take()?,
            rich: row.take()?,
            run_id: row.take()?,
            channel_id: row.take()?,
            status: row.name()?,
            error: row.take()?,
            stage: row.take()?,
            wake_at: row.take()?,
            attempts: row.take()?,
            queued_at: row.take()?,
        })
    }

    fn find(tx: &Tx, tenant: &str, column: &str, value: &str) -> Result<Option<Self>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM entries WHERE {column} = ?1 AND tenant_id || '' = ?2 AND status IS NOT NULL"
        );
        tx.first(&sql, params![value, tenant], Self::read)
    }

    fn is_at(&self, stage: &str) -> bool {
        self.stage.as_deref() == Some(stage)
    }

    fn save(&mut self, tx: &Tx, status: DeliveryStatus, next: Option<(&str, Timestamp)>) -> Result<()> {
        self.status = furthest(self.status, status);
        (self.stage, self.wake_at) = next.map(|(stage, at)| (stage.to_owned(), at)).unzip();
        tx.run(
            "UPDATE entries SET status = ?2, error = ?3, stage = ?4, wake_at = ?5, attempts = ?6, channel_id = ?7 WHERE id = ?1",
            params![self.id, Name(self.status), self.error, self.stage, self.wake_at, self.attempts, self.channel_id],
        )
    }

    fn went_out(&mut self, tx: &Tx, thread: &mut Stored, status: DeliveryStatus) -> Result<()> {
        if furthest(self.status, DeliveryStatus::Unknown) == DeliveryStatus::Unknown {
            thread.state.send_went_out();
            thread
                .state
                .emit("message.sent", json!({ "message_id": self.id, "source": self.source, "run_id": self.run_id }));
        }
        if furthest(self.status, status) != DeliveryStatus::Failed {
            self.error = None;
        }
        self.save(tx, status, None)
    }

    fn lost_track(&mut self, tx: &Tx) -> Result<()> {
        self.save(tx, DeliveryStatus::Unknown, Some((UNCONFIRMED, tx.now + RECONCILE_MS)))
    }

    fn refused(&mut self, tx: &Tx, thread: &mut Stored, refusal: &Refusal) -> Result<()> {
        let error = refusal.code.map_or_else(|| refusal.detail.clone(), |code| format!("{code}: {}", refusal.detail));
        let is_news = self.error.as_ref() != Some(&error);
        self.error = Some(error);
        let next = after_refusal(tx.now, self.queued_at, self.attempts, refusal.remedy);
        let retry = match next {
            AfterRefusal::Retry { at } => Some((WAITING, at)),
            AfterRefusal::Respell => Some((RESPELLED, tx.now)),
            AfterRefusal::PauseNumber { until } | AfterRefusal::HoldNumber { until } => {
                let sql =
                    "INSERT INTO number_pauses (number_id, paused_until) SELECT id, ?2 FROM phone_numbers WHERE id = ?1
                    ON CONFLICT (number_id) DO UPDATE SET paused_until = ?2";
                tx.run(sql, params![thread.line_id, until])?;
                Some((WAITING, until))
            }
            AfterRefusal::Fail => None,
        };
        if retry.is_none() || (is_news && matches!(next, AfterRefusal::HoldNumber { .. })) {
            let properties = json!({
                "message_id": self.id, "source": self.source, "run_id": self.run_id,
                "code": refusal.code, "error": refusal.detail, "will_retry": retry.is_some(),
            });
            thread.state.emit("message.failed", properties);
            thread.state.tally.failed_sends += 1;
            thread.state.flag(Attention::SendFailed);
        }
        self.save(tx, if retry.is_some() { self.status } else { DeliveryStatus::Failed }, retry)?;
        // It may have been in flight when the mute withdrew the others.
        if thread.state.is_taken_over() { withdraw_replies(tx, &thread.id) } else { Ok(()) }
    }
}

/// Settles what is overdue in the thread's queue, and marks its next send as `sending`.
pub fn claim(tx: &Tx, thread: &mut Stored) -> Result<NextSend> {
    let sql = format!(
        "SELECT {COLUMNS}, (SELECT paused_until FROM number_pauses WHERE number_id = ?2)
         FROM entries WHERE thread_id = ?1 AND wake_at IS NOT NULL ORDER BY seq + 0"
    );
    let queue =
        tx.all(&sql, params![thread.id, thread.line_id], |row| Ok((Send::read(row)?, row.take::<Option<i64>>()?)))?;
    let mut next = None;
    for (mut send, paused_until) in queue {
        let wake_at = send.wake_at.unwrap_or(tx.now);
        if send.is_at(UNCONFIRMED) {
            if wake_at <= tx.now {
                thread.state.flag(Attention::SendUnknown);
                send.save(tx, DeliveryStatus::Unknown, None)?;
            }
        } else if send.is_at(IN_FLIGHT) {
            if wake_at <= tx.now {
                send.lost_track(tx)?;
            } else {
                next.get_or_insert(NextSend::Nothing);
            }
        } else if next.is_none() {
            next = dispatch(tx, thread, send, wake_at.max(paused_until.unwrap_or(0)))?;
        }
    }
    if !thread.state.effects.is_empty() {
        thread.save(tx)?;
    }
    Ok(next.unwrap_or(NextSend::Nothing))
}

/// `None` when the send failed here, so that the one after it is next.
fn dispatch(tx: &Tx, thread: &mut Stored, mut send: Send, not_before: Timestamp) -> Result<Option<NextSend>> {
    if tx.now < not_before {
        thread.state.send_must_wait(send.queued_at, not_before);
        // The sends behind it wait as long, and need not wake the tick meanwhile.
        let sql = "UPDATE entries SET wake_at = ?2 WHERE thread_id = ?1 AND wake_at < ?2 AND stage IN (?3, ?4)";
        tx.run(sql, params![thread.id, not_before, WAITING, RESPELLED])?;
        return Ok(Some(NextSend::NotBefore(not_before)));
    }
    let rich = send.rich.take().map(|Json(rich)| rich);
    let channel = if thread.state.window_is_open(tx.now) || matches!(rich, Some(RichContent::Template(_))) {
        thread.channel(tx)?.ok_or((None, "the phone number was deleted"))
    } else {
        Err((Some(131047), "the 24-hour window closed before it could be sent"))
    };
    let channel = match channel {
        Ok(channel) => channel,
        Err((code, detail)) => {
            return send
                .refused(tx, thread, &Refusal { code, detail: detail.into(), remedy: Remedy::Fail })
                .map(|()| None);
        }
    };
    let mut to = thread.state.contact();
    if send.is_at(RESPELLED) {
        to.phone = to.phone.map(|phone| other_spelling(&phone).unwrap_or(phone));
    }
    send.attempts += 1;
    send.channel_id = None;
    send.save(tx, DeliveryStatus::Sending, Some((IN_FLIGHT, tx.now + IN_FLIGHT_MS)))?;
    let attempt = Attempt { thread_id: send.thread_id, entry_id: send.id, number: send.attempts };
    Ok(Some(NextSend::Send(Outgoing { attempt, to, text: send.text, rich, channel })))
}

fn record(tx: &Tx, tenant: &str, attempt: &Attempt, outcome: SendOutcome) -> Result<NextSend> {
    let Some(mut thread) = Stored::find(tx, tenant, &attempt.thread_id)? else { return Ok(NextSend::Nothing) };
    // A status webhook can beat the answer to the send, and then it has said all there is to say.
    let unsettled = |send: &Send| send.attempts == attempt.number && (send.is_at(IN_FLIGHT) || send.is_at(UNCONFIRMED));
    if let Some(mut send) = Send::find(tx, tenant, "id", &attempt.entry_id)?.filter(unsettled) {
        match outcome {
            SendOutcome::Accepted(accepted) => {
                send.channel_id = Some(accepted.channel_id);
                send.went_out(tx, &mut thread, DeliveryStatus::Sent)?;
                if accepted.wa_id.is_some() && accepted.wa_id != thread.state.phone {
                    contacts::add_aliases(tx, &thread, &Contact { phone: accepted.wa_id, user_id: None, name: None })?;
                }
            }
            SendOutcome::Refused(refusal) => send.refused(tx, &mut thread, &refusal)?,
            SendOutcome::Unknown => send.lost_track(tx)?,
        }
    }
    claim(tx, &mut thread)
}

/// Applies a status webhook. Returns the thread, unsaved, if its queue may have moved.
pub fn reconcile(tx: &Tx, tenant: &str, number_id: &str, report: StatusReport) -> Result<Option<Stored>> {
    let tracked = report.entry_id.as_deref().map(|id| Send::find(tx, tenant, "id", id)).transpose()?.flatten();
    let send = if tracked.is_some() { tracked } else { Send::find(tx, tenant, "channel_id", &report.channel_id)? };
    let Some(mut send) = send else { return Ok(None) };
    let Some(mut thread) = Stored::find(tx, tenant, &send.thread_id)?.filter(|thread| thread.line_id == number_id)
    else {
        return Ok(None);
    };
    let (failure, was_queued) = (format!("failed {}", report.channel_id), send.stage.is_some());
    send.channel_id = Some(report.channel_id);
    match report.reported {
        Reported::Sent if send.attempts > 0 && send.error.is_some() && arrivals::was_seen(tx, number_id, &failure)? => {
        }
        Reported::Sent => send.went_out(tx, &mut thread, DeliveryStatus::Sent)?,
        Reported::Delivered => send.went_out(tx, &mut thread, DeliveryStatus::Delivered)?,
        Reported::Read => send.went_out(tx, &mut thread, DeliveryStatus::Read)?,
        Reported::Failed(mut refusal) => {
            let undelivered = furthest(send.status, DeliveryStatus::Failed) == DeliveryStatus::Failed;
            if undelivered && arrivals::first_sight(tx, number_id, &failure)? {
                if send.attempts == 0 {
                    // Staff sent it from the phone, so it is not ours to send again.
                    refusal.remedy = Remedy::Fail;
                }
                send.refused(tx, &mut thread, &refusal)?;
            }
        }
    }
    Ok((was_queued || send.stage.is_some() || !thread.state.effects.is_empty()).then_some(thread))
}

/// New credentials may be what the number's held sends were waiting for.
pub fn number_changed(tx: &Tx, tenant: &str, number_id: &str) -> Result<()> {
    if tx.any("DELETE FROM number_pauses WHERE number_id = ?1 RETURNING 1", params![number_id])? {
        tx.run(
            "UPDATE entries SET wake_at = ?3 WHERE wake_at > ?3 AND stage = ?4
             AND EXISTS (SELECT 1 FROM threads t WHERE t.id = entries.thread_id AND t.tenant_id = ?1 AND t.line_id = ?2)",
            params![tenant, number_id, tx.now, WAITING],
        )?;
    }
    Ok(())
}

/// The agent's replies that have not left must not follow a person's or an emergency's. Its notices still go.
pub fn withdraw_replies(tx: &Tx, thread_id: &str) -> Result<()> {
    tx.run(
        "UPDATE entries SET status = ?2, error = 'withdrawn, since the thread was muted first', stage = NULL, wake_at = NULL
         WHERE thread_id = ?1 AND wake_at IS NOT NULL AND stage IN (?3, ?4) AND source = ?5 AND kind <> ?6",
        params![thread_id, Name(DeliveryStatus::Failed), WAITING, RESPELLED, Name(Source::Agent), Name(EntryKind::Notice)],
    )
}

pub fn is_sending(tx: &Tx, thread_id: &str) -> Result<bool> {
    tx.any(
        "SELECT 1 FROM entries WHERE thread_id = ?1 AND wake_at IS NOT NULL AND stage <> ?2",
        params![thread_id, UNCONFIRMED],
    )
}

impl Guest for Store {
    async fn claim_send(tenant: String, thread_id: String) -> Result<NextSend> {
        db::write(&tenant, |tx| {
            Stored::find(tx, &tenant, &thread_id)?.map_or(Ok(NextSend::Nothing), |mut thread| claim(tx, &mut thread))
        })
        .await
    }

    async fn record_send(tenant: String, attempt: Attempt, outcome: SendOutcome) -> Result<NextSend> {
        db::write_in_group(Lane::Sends, tenant, move |tx, tenant| record(tx, tenant, &attempt, outcome.clone())).await
    }
}
