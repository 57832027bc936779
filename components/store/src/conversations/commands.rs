//! The operations that carry a message from its webhook to its reply. Each finds a thread and runs a command on it.

use std::collections::BTreeMap;

use recado_channels::Kind;
use recado_conversation::commands::*;
use recado_conversation::{Assigned, Claimed, Wants};
use recado_types::common::{NanoUsd, Person, StoreError};
use recado_types::conversation::{Contact, Source, Utterance};
use recado_types::incoming::{Arrival, Update, WakeUp};
use recado_types::leasing::{Clearance, Finished, Lease, Reservation, Transcription};
use recado_types::run::{CallResult, Checkpoint, Ending, Intent, Rehearsal};
use recado_types::sending::{Attempt, NextSend, SendOutcome};

use super::contacts::{self, on_contact};
use super::execute::{on_existing, on_found, on_thread};
use super::load::{Channel, Find, load};
use super::{alert_queue, opt_outs, scheduled, usage};
use crate::db::{self, Name, Result, Row, Tx};
use crate::exports::inbox::{self, Addressee, ChatMark, ChatOutcome, Queued, Saying, WebhookFate, WebhookSecrets};
use crate::exports::outbox;
use crate::exports::turns::{self, ApprovedJob, TurnJob, VoiceJob};
use crate::{Store, configuration, params};

fn accept(tx: &Tx, tenant: &str, channel: Channel, updates: &[Update], debounce: bool) -> Result<Vec<WakeUp>> {
    let mut wake_ups = BTreeMap::new();
    // A command loads the message of only one tap.
    let is_same_run = |(one, next): (&Arrival, &Arrival)| one.contact == next.contact && next.tap.is_none();
    for run in updates.chunk_by(|one, next| arrival(one).zip(arrival(next)).is_some_and(is_same_run)) {
        let wake_up = match &run[0] {
            Update::Message(first) => {
                let arrivals = &Vec::from_iter(run.iter().filter_map(arrival).cloned());
                Some(
                    on_contact(tx, tenant, channel, &first.contact, &Receive { arrivals, debounce, rehearsal: None })?
                        .1,
                )
            }
            Update::Status(report) if alert_queue::is_about_an_alert(report) => {
                usage::note_delivery(tx, tenant, channel.id, &Assigned::default(), report)?;
                alert_queue::take_status(tx, tenant, report).map(|()| None)?
            }
            Update::Status(report) => {
                let (wake_up, assigned) = on_found(tx, tenant, Find::Entry(channel), &Status { report })?.unzip();
                assigned.flatten().map_or(Ok(()), |own| usage::note_delivery(tx, tenant, channel.id, &own, report))?;
                wake_up
            }
            Update::Marketing(preference) => {
                opt_outs::note_preference(tx, tenant, channel, preference).map(|()| None)?
            }
            Update::Template(change) => {
                configuration::note_template_change(tx, tenant, channel.id, change).map(|()| None)?
            }
            Update::ContactChanged(change) => contacts::change(tx, tenant, channel, change).map(|()| None)?,
            Update::Call(call) => on_contact(tx, tenant, channel, &call.contact, &NoteCall { call }).map(|()| None)?,
        };
        wake_ups.extend(wake_up.map(|wake_up| (wake_up.thread_id.clone(), wake_up)));
    }
    Ok(wake_ups.into_values().filter(|wake_up| wake_up.has_sends || wake_up.turn_at.is_some()).collect())
}

fn arrival(update: &Update) -> Option<&Arrival> {
    if let Update::Message(arrival) = update { Some(arrival) } else { None }
}

fn read_chat_outcome(tx: &Tx, tenant: &str, mark: &ChatMark) -> Result<ChatOutcome> {
    let loaded = load(tx, tenant, Find::Id(&mark.thread_id), &Wants::default())?.pop();
    let thread = loaded.ok_or_else(|| StoreError::not_found("thread"))?.state.thread;
    let sql = "SELECT text FROM entries WHERE thread_id = ?1 AND seq > ?2 AND source = ?3 ORDER BY seq";
    let replies = tx.all(sql, params![mark.thread_id, mark.seq, Name(Source::Agent)], Row::only)?;
    let run_id = thread.last_run.clone().filter(|(_, through_seq)| *through_seq >= mark.seq).map(|(id, _)| id);
    Ok(ChatOutcome {
        pending: thread.has_work() && run_id.is_none(),
        replies,
        muted_reason: thread.muted_reason(),
        run_id,
    })
}

impl inbox::Guest for Store {
    async fn find_webhook_secrets(
        tenant: String,
        kind: String,
        external_id: Option<String>,
    ) -> Result<Vec<WebhookSecrets>> {
        db::read(|tx| match Kind::named(&kind) {
            Kind::WhatsApp => configuration::webhook_secrets(tx, &tenant, external_id.as_deref()),
            kind => configuration::channel_webhook_secrets(tx, kind, Some(&tenant), external_id.as_deref()),
        })
        .await
    }

    async fn find_shared_secrets(kind: String, addressee: Addressee) -> Result<Vec<WebhookSecrets>> {
        db::read(|tx| match (Kind::named(&kind), &addressee) {
            (Kind::WhatsApp, _) => configuration::shared_secrets(tx, &addressee),
            (kind, Addressee::Number(id) | Addressee::Account(id)) => {
                configuration::channel_webhook_secrets(tx, kind, None, Some(id))
            }
        })
        .await
    }

    async fn is_verify_token(kind: String, token: String) -> Result<bool> {
        db::read(|tx| match Kind::named(&kind) {
            Kind::WhatsApp => configuration::is_verify_token(tx, &token),
            kind => configuration::channels_verify_token(tx, kind, &token),
        })
        .await
    }

    async fn note_webhook(tenant: String, channel_id: String, fate: WebhookFate) -> Result<()> {
        db::write_in_group(tenant, move |tx, tenant| configuration::note_webhook(tx, tenant, &channel_id, fate)).await
    }

    async fn accept_inbound(
        tenant: String,
        kind: String,
        channel_id: String,
        updates: Vec<Update>,
        debounce: bool,
    ) -> Result<Vec<WakeUp>> {
        db::write_in_group(tenant, move |tx, tenant| {
            accept(tx, tenant, Channel { kind: Kind::named(&kind), id: &channel_id }, &updates, debounce)
        })
        .await
    }

    async fn accept_chat(
        tenant: String,
        binding_id: String,
        arrival: Arrival,
        rehearsal: Rehearsal,
    ) -> Result<ChatMark> {
        let (seq, wake_up) = db::write_in_group(tenant, move |tx, tenant| {
            let receive =
                Receive { arrivals: std::slice::from_ref(&arrival), debounce: false, rehearsal: Some(&rehearsal) };
            on_contact(tx, tenant, Channel { kind: Kind::Chat, id: &binding_id }, &arrival.contact, &receive)
        })
        .await?;
        Ok(ChatMark { thread_id: wake_up.thread_id, seq })
    }

    async fn read_chat_outcome(tenant: String, mark: ChatMark) -> Result<ChatOutcome> {
        db::read(|tx| read_chat_outcome(tx, &tenant, &mark)).await
    }

    async fn queue_human_reply(
        tenant: String,
        id: String,
        source: Source,
        Saying { parts, is_marketing, by }: Saying,
        seen: Option<u64>,
    ) -> Result<Queued> {
        let say = Say { source, parts: &parts, is_marketing, context: None, contact: None, seen };
        let (thread_id, entries) =
            db::write(&tenant, |tx| on_existing(tx, &tenant, &id, &Signed { by: &by, command: say })?).await?;
        Ok(Queued { thread_id, entries })
    }

    async fn queue_retry(tenant: String, thread_id: String, entry_id: String, by: Person) -> Result<Queued> {
        let entry = db::write(&tenant, |tx| {
            let sql = "SELECT channel_id FROM threads WHERE id = ?1 AND tenant_id = ?2";
            let number_id: String =
                tx.value(sql, params![thread_id, tenant])?.ok_or_else(|| StoreError::not_found("thread"))?;
            let retry = Retry { entry_id: &entry_id, catalogue: &configuration::catalogue(tx, &number_id) };
            on_existing(tx, &tenant, &thread_id, &Signed { by: &by, command: retry })?
        })
        .await?;
        Ok(Queued { thread_id, entries: vec![entry] })
    }

    async fn queue_business_message(
        tenant: String,
        binding_id: String,
        contact: Contact,
        Saying { parts, is_marketing, by }: Saying,
        context: Option<String>,
        key: Option<String>,
    ) -> Result<Queued> {
        let say = Say {
            source: Source::BusinessApi,
            parts: &parts,
            is_marketing,
            context: context.as_deref(),
            contact: Some(&contact),
            seen: None,
        };
        let (thread_id, entries) = db::write(&tenant, |tx| {
            let id = &configuration::number_to_write_from(tx, &tenant, &binding_id)?;
            scheduled::replace(tx, &tenant, &binding_id, key.as_deref())?;
            on_contact(tx, &tenant, Channel { kind: Kind::WhatsApp, id }, &contact, &Signed { by: &by, command: say })?
        })
        .await?;
        Ok(Queued { thread_id, entries })
    }
}

fn claim(tx: &Tx, tenant: &str, thread_id: &str) -> Result<turns::Claim> {
    Ok(match on_thread(tx, tenant, thread_id, &Claim)?.unwrap_or(Claimed::Nothing) {
        Claimed::Turn { lease, input, assignment, access } => turns::Claim::Turn(TurnJob {
            lease,
            input: *input,
            plan: configuration::plan(tx, tenant, assignment)?,
            access,
        }),
        Claimed::VoiceNote { lease, entry_id, media_id, access, model, language } => {
            let model = configuration::model_choice(tx, tenant, &model.provider, &model.model)?;
            turns::Claim::Transcribe(VoiceJob { lease, entry_id, media_id, access, model, language })
        }
        Claimed::Call { lease, call, binding_id, version_id } => {
            let access =
                configuration::tool_access(tx, tenant, &call.write.tool, Some(&binding_id), Some(&version_id))?;
            turns::Claim::Call(ApprovedJob { lease, call: *call, access })
        }
        Claimed::NotBefore(at) => turns::Claim::NotBefore(at),
        Claimed::Nothing => turns::Claim::Nothing,
    })
}

impl turns::Guest for Store {
    async fn claim_turn(tenant: String, thread_id: String) -> Result<turns::Claim> {
        db::write_in_group(tenant, move |tx, tenant| claim(tx, tenant, &thread_id)).await
    }

    async fn renew_lease(
        tenant: String,
        Lease { thread_id, token }: Lease,
        meanwhile: Option<Utterance>,
    ) -> Result<bool> {
        let renew = move |tx: &Tx, tenant: &str| {
            on_thread(tx, tenant, &thread_id, &Renew { token, meanwhile: meanwhile.as_ref() })
        };
        Ok(db::report_in_group(tenant, renew).await?.unwrap_or(false))
    }

    async fn save_checkpoint(
        tenant: String,
        lease: Lease,
        checkpoint: Checkpoint,
        intent: Intent,
    ) -> Result<Clearance> {
        let saved = db::report_in_group(tenant, move |tx, tenant| {
            on_thread(
                tx,
                tenant,
                &lease.thread_id,
                &SaveCheckpoint { token: lease.token, checkpoint: &checkpoint, intent },
            )
        });
        match saved.await {
            // Saved twice, it would be charged and said twice. So the worker stops, and the turn resumes as after a crash.
            Err(error) if db::is_in_doubt(&error) => Ok(Clearance::Released),
            outcome => Ok(outcome?.unwrap_or(Clearance::Released)),
        }
    }

    async fn finish_turn(tenant: String, Lease { thread_id, token }: Lease, ending: Ending) -> Result<Finished> {
        let finish =
            move |tx: &Tx, tenant: &str| on_thread(tx, tenant, &thread_id, &FinishTurn { token, ending: &ending });
        Ok(db::report_in_group(tenant, finish).await?.unwrap_or(Finished {
            send: None,
            more: false,
            next_thread: None,
        }))
    }

    async fn finish_approved_call(tenant: String, Lease { thread_id, token }: Lease, result: CallResult) -> Result<()> {
        let finish = move |tx: &Tx, tenant: &str| {
            on_thread(tx, tenant, &thread_id, &FinishApprovedCall { token, result: &result })
        };
        db::report_in_group(tenant, finish).await.map(drop)
    }

    async fn reserve_transcription(tenant: String, lease: Lease, amount: NanoUsd) -> Result<Reservation> {
        let reserve = ReserveTranscription { token: lease.token, amount };
        Ok(db::write(&tenant, |tx| on_thread(tx, &tenant, &lease.thread_id, &reserve))
            .await?
            .unwrap_or(Reservation::Refused))
    }

    async fn finish_transcription(tenant: String, lease: Lease, transcription: Transcription) -> Result<()> {
        let finish = FinishTranscription { token: lease.token, transcription: &transcription };
        db::write(&tenant, |tx| on_thread(tx, &tenant, &lease.thread_id, &finish)).await.map(drop)
    }
}

impl outbox::Guest for Store {
    async fn claim_send(tenant: String, thread_id: String) -> Result<NextSend> {
        let next =
            db::write_in_group(tenant, move |tx, tenant| on_thread(tx, tenant, &thread_id, &NextToSend { last: None }));
        Ok(next.await?.unwrap_or(NextSend::Nothing))
    }

    async fn record_send(tenant: String, attempt: Attempt, outcome: SendOutcome) -> Result<NextSend> {
        let next = db::report_in_group(tenant, move |tx, tenant| {
            on_thread(tx, tenant, &attempt.thread_id, &NextToSend { last: Some((&attempt, &outcome)) })
        });
        Ok(next.await?.unwrap_or(NextSend::Nothing))
    }
}
