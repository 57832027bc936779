//! Handing alerts to workers, and recording how they went.

use recado_conversation::Wants;
use recado_conversation::calendar::{HOUR, MINUTE, SECOND};
use recado_conversation::commands::AlertEnded;
use recado_types::alerting::{AlertJob, AlertOutcome, AlertStatus, AlertWhen, Destination, Reach};
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::{Attention, Contact};
use recado_types::incoming::{Reported, StatusReport};
use serde_json::json;

use super::alert_log::{PREFIX, binding_of};
use super::execute::on_thread;
use super::load::{Find, load};
use crate::db::{self, Json, Name, Result, Tx};
use crate::exports::alert_queue::Guest;
use crate::timers::{self, ALERT, Standing};
use crate::{Store, configuration, ids, params, record};

/// The wait after each failed attempt.
const RETRIES: [Timestamp; 6] = [5 * SECOND, 15 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR];
const IN_FLIGHT_MS: Timestamp = 20 * SECOND;
/// A test's id is its rule's, this, and something of its own.
const TEST_MARK: &str = "-test-";

struct Delivery {
    thread_id: String,
    alert_id: String,
    reason: Attention,
    text: String,
    status: AlertStatus,
    error: Option<String>,
    attempts: u32,
    reached: Vec<String>,
    /// Staff have acted, or its reasons have ended.
    is_called_off: bool,
    created_at: Timestamp,
}

fn delivery(tx: &Tx, tenant: &str, id: &str) -> Result<Option<Delivery>> {
    tx.first("SELECT * FROM alert_deliveries WHERE id = ?1 AND tenant_id = ?2", params![id, tenant], |row| {
        let (reason, status, reached) = (row.name("reason")?, row.name("status")?, row.json("reached")?);
        let is_called_off = row.json::<Vec<Attention>>("open_reasons")?.is_empty();
        Ok(record!(
            row,
            Delivery {
                thread_id,
                alert_id,
                reason: reason,
                text,
                status: status,
                error,
                attempts,
                reached: reached,
                is_called_off: is_called_off,
                created_at
            }
        ))
    })
}

fn claim(tx: &Tx, tenant: &str, id: &str) -> Result<Option<AlertJob>> {
    if timers::standing(tx, ALERT, id)? == Standing::NotDue {
        return Ok(None);
    }
    timers::set(tx, tenant, ALERT, id, None)?;
    let is_due = |delivery: &Delivery| matches!(delivery.status, AlertStatus::Scheduled | AlertStatus::Retrying);
    let Some(delivery) = delivery(tx, tenant, id)?.filter(is_due) else { return Ok(None) };
    let (rule, loaded) = match (
        configuration::alert(tx, tenant, &delivery.alert_id),
        load(tx, tenant, Find::Id(&delivery.thread_id), &Wants::default())?.pop(),
    ) {
        (Err(StoreError::NotFound(_)), _) | (_, None) => {
            return tx
                .run("UPDATE alert_deliveries SET status = 'cancelled' WHERE id = ?1", params![id])
                .map(|()| None);
        }
        (alert, Some(loaded)) => (alert?.settings, loaded),
    };
    if delivery.attempts as usize > RETRIES.len() {
        let error = Some("its last attempt was cut off".into());
        return record(tx, tenant, id, AlertOutcome { error, reached: Vec::new(), gone: Vec::new() }).map(|()| None);
    }
    timers::set(tx, tenant, ALERT, id, Some(tx.now + IN_FLIGHT_MS))?;
    let sql = "UPDATE alert_deliveries SET attempts = attempts + 1, name = ?2, destination = ?3 WHERE id = ?1";
    tx.run(sql, params![id, rule.name, Json(&rule.to)])?;
    let thread = &loaded.state.thread;
    let binding = binding(tx, tenant, &binding_of(tx, tenant, &loaded.channel_id, thread)?.unwrap_or_default())?;
    let number_id = thread.rehearsal.is_none().then_some(loaded.channel_id);
    Ok(Some(AlertJob {
        id: id.to_owned(),
        // A retry is owed whatever the hour has become.
        when: if delivery.error.is_some() { AlertWhen::Always } else { rule.when },
        raised_at: delivery.created_at,
        reason: delivery.reason,
        contact: thread.contact(),
        test: thread.rehearsal.is_some(),
        reach: reach(tx, tenant, rule.to, binding.as_ref(), number_id, &delivery.reached)?,
        params: binding.map_or_else(|| "{}".into(), |binding| binding.params),
        thread_id: Some(delivery.thread_id),
        text: delivery.text,
    }))
}

struct Binding {
    id: String,
    params: String,
    phone_number_id: Option<String>,
}

fn binding(tx: &Tx, tenant: &str, id: &str) -> Result<Option<Binding>> {
    let sql = "SELECT id, params, phone_number_id FROM agent_bindings WHERE tenant_id = ?1 AND id = ?2";
    tx.first(sql, params![tenant, id], |row| Ok(record!(row, Binding { id, params, phone_number_id })))
}

/// A template goes from the thread's number, or else the binding's, or else the tenant's oldest.
fn reach(
    tx: &Tx,
    tenant: &str,
    to: Destination,
    binding: Option<&Binding>,
    number_id: Option<String>,
    reached: &[String],
) -> Result<std::result::Result<Reach, String>> {
    Ok(match to {
        Destination::Tool(slug) => {
            configuration::tool_access(tx, tenant, &slug, binding.map(|binding| binding.id.as_str()), None)?
                .map(Reach::Tool)
        }
        Destination::Whatsapp(to) => {
            let wanted = number_id.or_else(|| binding?.phone_number_id.clone()).unwrap_or_default();
            let sql = "SELECT id FROM phone_numbers WHERE tenant_id = ?1 ORDER BY id <> ?2, id LIMIT 1";
            match tx.value::<String>(sql, params![tenant, wanted])? {
                Some(id) => Ok(Reach::Whatsapp((to, configuration::channel_access(tx, tenant, &id)?))),
                None => Err("there is no number to send it from".into()),
            }
        }
        Destination::Push => Ok(Reach::Push(configuration::audience(tx, tenant, reached)?)),
    })
}

fn record(tx: &Tx, tenant: &str, id: &str, outcome: AlertOutcome) -> Result<()> {
    // The channel's report of a failure can beat the answer to the send.
    let Some(mut delivery) = delivery(tx, tenant, id)?.filter(|delivery| delivery.status != AlertStatus::Failed) else {
        return Ok(());
    };
    outcome.gone.iter().try_for_each(|gone| configuration::forget_subscription(tx, tenant, gone))?;
    delivery.reached.extend(outcome.reached);
    let wait = RETRIES.get(delivery.attempts.saturating_sub(1) as usize).filter(|_| !delivery.is_called_off);
    let retry_at = wait.filter(|_| outcome.error.is_some()).map(|wait| tx.now + wait);
    conclude(tx, tenant, id, &delivery, outcome.error.as_deref(), retry_at)
}

fn conclude(
    tx: &Tx,
    tenant: &str,
    id: &str,
    delivery: &Delivery,
    error: Option<&str>,
    retry_at: Option<Timestamp>,
) -> Result<()> {
    let status = match (error, retry_at) {
        (None, _) => AlertStatus::Delivered,
        (Some(_), Some(_)) => AlertStatus::Retrying,
        (Some(_), None) => AlertStatus::Failed,
    };
    tx.run(
        "UPDATE alert_deliveries SET status = ?2, error = ?3, reached = ?4, delivered_at = ?5 WHERE id = ?1",
        params![id, Name(status), error, Json(&delivery.reached), error.is_none().then_some(tx.now)],
    )?;
    timers::set(tx, tenant, ALERT, id, retry_at)?;
    configuration::note_attempt(tx, tenant, &delivery.alert_id, error)?;
    let mut properties = json!({ "alert_id": delivery.alert_id, "delivery_id": id, "reason": delivery.reason });
    let ended = match error {
        None => {
            let failing =
                "SELECT 1 FROM alert_deliveries WHERE thread_id = ?1 AND open_reasons <> '[]' AND error IS NOT NULL";
            let has_recovered = delivery.error.is_some() && !tx.any(failing, params![delivery.thread_id])?;
            AlertEnded::Delivered { properties, has_recovered }
        }
        // Only its first failure and its last are news, and neither once staff have acted.
        Some(_) if delivery.is_called_off || delivery.error.is_some() && retry_at.is_some() => {
            return Ok(());
        }
        // The error stays out of the event, since an endpoint may quote the customer's words.
        Some(_) => {
            properties["will_retry"] = retry_at.is_some().into();
            AlertEnded::Failed { properties }
        }
    };
    on_thread(tx, tenant, &delivery.thread_id, &ended).map(drop)
}

pub fn is_about_an_alert(report: &StatusReport) -> bool {
    report.attempt.as_ref().is_some_and(|(id, _)| id.starts_with(PREFIX) || id.contains(TEST_MARK))
}

/// The channel took a template, and now says that it could not deliver it.
pub fn take_status(tx: &Tx, tenant: &str, report: &StatusReport) -> Result<()> {
    let (Some((id, _)), Reported::Failed(refusal)) = (&report.attempt, &report.reported) else { return Ok(()) };
    let error = recado_conversation::sending::describe(refusal);
    match (id.split_once(TEST_MARK), delivery(tx, tenant, id)?) {
        (Some((alert_id, _)), _) => configuration::note_attempt(tx, tenant, alert_id, Some(&error)),
        (None, Some(delivery)) if delivery.status != AlertStatus::Failed => {
            conclude(tx, tenant, id, &delivery, Some(&error), None)
        }
        _ => Ok(()),
    }
}

fn open_test(tx: &Tx, tenant: &str, alert_id: &str, binding_id: Option<String>) -> Result<AlertJob> {
    let rule = configuration::alert(tx, tenant, alert_id)?.settings;
    let oldest = "SELECT id FROM agent_bindings WHERE tenant_id = ?1 ORDER BY active DESC, id LIMIT 1";
    let binding =
        match binding_id.or(rule.binding_id).map_or_else(|| tx.value(oldest, params![tenant]), |id| Ok(Some(id)))? {
            Some(id) => Some(binding(tx, tenant, &id)?.ok_or_else(|| StoreError::not_found("binding"))?),
            None => None,
        };
    Ok(AlertJob {
        id: format!("{alert_id}{TEST_MARK}{}", ids::new(PREFIX)),
        when: AlertWhen::Always,
        raised_at: tx.now,
        reason: rule.reasons.first().copied().unwrap_or(Attention::Urgency),
        thread_id: None,
        contact: Contact { name: Some("Recado".into()), ..Contact::UNKNOWN },
        text: rule.name,
        test: true,
        reach: reach(tx, tenant, rule.to, binding.as_ref(), None, &[])?,
        params: binding.map_or_else(|| "{}".into(), |binding| binding.params),
    })
}

impl Guest for Store {
    async fn claim_alert(tenant: String, id: String) -> Result<Option<AlertJob>> {
        // An emergency does not wait behind the tenant's new turns.
        db::report_in_group(tenant, move |tx, tenant| claim(tx, tenant, &id)).await
    }

    async fn record_alert(tenant: String, id: String, outcome: Option<AlertOutcome>) -> Result<()> {
        db::report_in_group(tenant, move |tx, tenant| match outcome.clone() {
            Some(outcome) => record(tx, tenant, &id, outcome),
            None => {
                tx.run("DELETE FROM alert_deliveries WHERE id = ?1 AND tenant_id = ?2", params![id, tenant])?;
                timers::set(tx, tenant, ALERT, &id, None)
            }
        })
        .await
    }

    async fn open_test(tenant: String, alert_id: String, binding_id: Option<String>) -> Result<AlertJob> {
        db::write(&tenant, |tx| open_test(tx, &tenant, &alert_id, binding_id)).await
    }

    async fn record_test(tenant: String, alert_id: String, outcome: AlertOutcome) -> Result<()> {
        db::write(&tenant, |tx| {
            outcome.gone.iter().try_for_each(|gone| configuration::forget_subscription(tx, &tenant, gone))?;
            configuration::note_attempt(tx, &tenant, &alert_id, outcome.error.as_deref())
        })
        .await
    }
}
