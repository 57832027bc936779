//! Strangers' messages, and the replies that they come for.

use recado_channels::Kind;
use recado_conversation::commands::{self, BreakSilence, Leave};
use recado_conversation::{Visited, Wants, is_shown_to_customer};
use recado_types::conversation::Contact;

use super::admission::{Verdict, admit};
use super::contacts::on_contact;
use super::execute::on_thread;
use super::load::{Channel, Find, load};
use super::{entries, files};
use crate::db::{self, Result, Tx};
use crate::exports::visits::{Admission, Guest, Mark, OpenChannel, View, Visit};
use crate::{Store, configuration, params};

const MOST_SHOWN: usize = 200;

fn accept(
    tx: &Tx,
    tenant: &str,
    channel: Channel,
    Visit { arrival, debounce, transfer, trail, upload }: &Visit,
) -> Result<Admission> {
    match admit(tx, tenant, channel, arrival)? {
        Verdict::Admitted(admitted) => admitted.save(tx, channel.id)?,
        Verdict::Repeated => {}
        Verdict::Wait(wait) => return Ok(Admission::TooMany(wait)),
    }
    let visit = commands::Visit { arrival, debounce: *debounce, transfer: *transfer, trail };
    let Visited { entry, is_new, asked_seq, wake_up } = on_contact(tx, tenant, channel, &arrival.contact, &visit)?;
    if let Some((entry, upload)) = entry.as_ref().filter(|_| is_new).zip(upload.as_ref()) {
        files::keep_upload(tx, tenant, &entry.id, upload)?;
    }
    Ok(Admission::Accepted(Mark { seq: entry.map_or(asked_seq, |entry| entry.seq), asked_seq, wake_up }))
}

fn read(tx: &Tx, tenant: &str, channel: Channel, contact: &Contact, after: Option<u64>) -> Result<View> {
    let loaded = load(tx, tenant, Find::Contact(channel, contact), &Wants::default())?.pop();
    let (id, thread) = loaded.map(|loaded| (loaded.state.id, loaded.state.thread)).unwrap_or_default();
    let mut entries = Vec::new();
    if thread.last_seq > after.unwrap_or(0) {
        let (columns, order) = (entries::COLUMNS, if after.is_some() { "ASC" } else { "DESC" });
        let sql = format!(
            "SELECT {columns} FROM entries WHERE thread_id = ?1 AND seq > ?2 ORDER BY seq {order} LIMIT {MOST_SHOWN}"
        );
        entries = tx.all(&sql, params![id, after.unwrap_or(0)], |row| Ok(entries::read(row)?.entry))?;
        entries.retain(is_shown_to_customer);
        entries.sort_by_key(|entry| entry.seq);
    }
    let busy = thread.due_at.is_some() && thread.mute.is_none();
    Ok(View {
        thread_id: id,
        entries,
        last_seq: thread.last_seq,
        busy,
        transfers: thread.transfers(),
        language: thread.language,
    })
}

impl Guest for Store {
    async fn open(kind: String, id: String) -> Result<OpenChannel> {
        db::read(|tx| configuration::open_channel(tx, &kind, &id)).await
    }

    async fn accept(tenant: String, kind: String, id: String, visit: Visit) -> Result<Admission> {
        let kind = Kind::named(&kind);
        // Anyone can flood a web chat. That is answered without the write lock, which the tenant's customers need.
        if !kind.rules().is_spoken {
            match db::read(|tx| admit(tx, &tenant, Channel { kind, id: &id }, &visit.arrival)).await? {
                Verdict::Admitted(_) => {}
                Verdict::Repeated => return Ok(Admission::Repeated),
                Verdict::Wait(wait) => return Ok(Admission::TooMany(wait)),
            }
        }
        db::write_in_group(tenant, move |tx, tenant| accept(tx, tenant, Channel { kind, id: &id }, &visit)).await
    }

    async fn read(tenant: String, kind: String, id: String, contact: Contact, after: Option<u64>) -> Result<View> {
        db::snapshot(|tx| read(tx, &tenant, Channel { kind: Kind::named(&kind), id: &id }, &contact, after)).await
    }

    async fn leave(tenant: String, thread_id: String, asked_seq: u64) -> Result<()> {
        db::report_in_group(tenant, move |tx, tenant| on_thread(tx, tenant, &thread_id, &Leave { asked_seq }))
            .await
            .map(drop)
    }

    async fn break_silence(tenant: String, thread_id: String, last_seq: u64) -> Result<()> {
        db::report_in_group(tenant, move |tx, tenant| on_thread(tx, tenant, &thread_id, &BreakSilence { last_seq }))
            .await
            .map(drop)
    }
}
