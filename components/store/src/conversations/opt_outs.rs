//! Who has asked not to be written to first. They are found by hashes, which outlast erasure.

use recado_channels::{Kind, Unasked};
use recado_conversation::commands::{HeedOptIn, HeedOptOut};
use recado_conversation::{ConsentChange, Thread, Wants};
use recado_types::common::{Page, Person, Timestamp};
use recado_types::conversation::Contact;
use recado_types::incoming::MarketingPreference;
use recado_types::scheduling::{OptOutScope, OptOutSource};
use serde_json::json;

use super::commit::first_sight;
use super::execute::on_thread;
use super::load::{Channel, Find, Loaded, load};
use crate::configuration::{self, Table, edit};
use crate::db::{self, Name, Result, Row, Tx, bind_all};
use crate::exports::opt_outs::{Guest, OptOut, OptOutPage};
use crate::{Store, events, ids, params, record};

const STEP: usize = 100;

const OPT_OUTS: Table<OptOut> = Table {
    kind: "opt-out",
    name: "opt_outs",
    select: "SELECT r.id, r.contact, r.scope, r.source, r.created_at FROM opt_outs r",
    read: |row| {
        Ok(record!(row, OptOut { id, contact, scope: row.name("scope")?, source: row.name("source")?, created_at }))
    },
    id: |opt_out| &opt_out.id,
};

/// An opt-out follows a person to a new number. A channel that never writes first has none.
pub fn keys_of(thread: &Thread, also: Option<&Contact>) -> Vec<String> {
    let contacts = [thread.contact()].into_iter().chain(also.cloned());
    let keys = contacts.flat_map(|contact| thread.channel.keys(&contact)).chain(thread.former_keys.iter().cloned());
    keys.filter(|_| thread.rules().unasked == Unasked::Sent).collect()
}

/// The widest comes first.
fn find(tx: &Tx, tenant: &str, keys: &[String]) -> Result<Vec<OptOut>> {
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let mut params = params![tenant];
    let marks = bind_all(&mut params, keys.iter().map(|key| ids::fingerprint(key)));
    let ids = format!("SELECT opt_out_id FROM opt_out_keys WHERE fingerprint IN ({marks})");
    // The `|| ''` keeps the planner off the index that would walk all of the tenant's.
    let sql = format!("{} WHERE r.id IN ({ids}) AND r.tenant_id || '' = ?1 ORDER BY r.scope, r.id", OPT_OUTS.select);
    tx.all(&sql, params, OPT_OUTS.read)
}

pub fn standing(tx: &Tx, tenant: &str, keys: &[String]) -> Result<Option<OptOut>> {
    Ok(find(tx, tenant, keys)?.into_iter().next())
}

/// One person, on all of a tenant's numbers.
struct Subscriber {
    name: Option<String>,
    keys: Vec<String>,
    threads: Vec<Loaded>,
    /// The thread that events are filed under.
    thread_id: Option<String>,
    /// Who acts for them, unless they do themselves.
    by: Option<Person>,
}

impl Subscriber {
    fn find(tx: &Tx, tenant: &str, contact: &Contact) -> Result<Self> {
        let (mut keys, mut threads) = (Kind::WhatsApp.keys(contact), Vec::new());
        let sql = "SELECT DISTINCT thread_id FROM thread_aliases WHERE tenant_id = ?1 AND alias IN (?2, ?3)";
        for id in tx.all(sql, params![tenant, keys.first(), keys.last()], Row::only::<String>)? {
            let found = load(tx, tenant, Find::Id(&id), &Wants::default())?.pop();
            threads.extend(found.filter(|found| found.state.thread.rules().unasked == Unasked::Sent));
        }
        // A thread may know the other of their phone and their user id.
        keys.extend(threads.iter().flat_map(|found| Kind::WhatsApp.keys(&found.state.thread.contact())));
        let phone = contact.phone.as_ref().map(|phone| format!("+{}", phone.trim_start_matches('+')));
        let thread_id = threads.first().map(|found| found.state.id.clone());
        Ok(Self { name: phone.or(contact.user_id.clone()), keys, threads, thread_id, by: None })
    }

    fn opt_out(
        &self,
        tx: &Tx,
        tenant: &str,
        scope: OptOutScope,
        source: OptOutSource,
        at: Timestamp,
    ) -> Result<OptOut> {
        let known = find(tx, tenant, &self.keys)?.into_iter().find(|known| known.scope == scope);
        let is_new = known.is_none();
        let new = || OptOut { id: ids::new("opt"), contact: self.name.clone(), scope, source, created_at: at };
        let opt_out = known.unwrap_or_else(new);
        if is_new {
            let sql = "INSERT INTO opt_outs (id, tenant_id, contact, scope, source, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
            tx.run(sql, params![opt_out.id, tenant, self.name, Name(scope), Name(source), at])?;
            self.report(tx, tenant, "contact.opted_out", &opt_out, source)?;
        }
        add_keys(tx, &opt_out, &self.keys)?;
        for Loaded { state, channel_id, .. } in &self.threads {
            on_thread(tx, tenant, &state.id, &HeedOptOut { catalogue: &configuration::catalogue(tx, channel_id) })?;
        }
        Ok(opt_out)
    }

    fn opt_in(&self, tx: &Tx, tenant: &str, source: OptOutSource, ends: impl Fn(&OptOut) -> bool) -> Result<()> {
        let ended = self.opt_outs(tx, tenant)?.into_iter().filter(ends);
        { ended }.try_for_each(|opt_out| self.end(tx, tenant, &opt_out, source))
    }

    /// With those made under a number that they have left.
    fn opt_outs(&self, tx: &Tx, tenant: &str) -> Result<Vec<OptOut>> {
        let former = self.threads.iter().flat_map(|found| &found.state.thread.former_keys);
        find(tx, tenant, &Vec::from_iter(self.keys.iter().chain(former).cloned()))
    }

    fn report(&self, tx: &Tx, tenant: &str, kind: &str, opt_out: &OptOut, source: OptOutSource) -> Result<()> {
        let properties = json!({ "opt_out_id": opt_out.id, "scope": opt_out.scope, "source": source });
        events::emit(tx, tenant, self.thread_id.as_deref(), self.by.clone(), kind, properties)
    }

    fn end(&self, tx: &Tx, tenant: &str, opt_out: &OptOut, source: OptOutSource) -> Result<()> {
        OPT_OUTS.delete(tx, tenant, &opt_out.id)?;
        self.report(tx, tenant, "contact.opted_in", opt_out, source)?;
        self.threads.iter().try_for_each(|found| on_thread(tx, tenant, &found.state.id, &HeedOptIn).map(drop))
    }
}

fn add_keys(tx: &Tx, opt_out: &OptOut, keys: &[String]) -> Result<()> {
    let sql = "INSERT INTO opt_out_keys (fingerprint, opt_out_id) VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    keys.iter().try_for_each(|key| tx.run(sql, params![ids::fingerprint(key), opt_out.id]))
}

/// What a command of this thread has decided.
pub fn heed(tx: &Tx, tenant: &str, thread_id: &str, thread: &Thread, change: ConsentChange) -> Result<()> {
    let subscriber =
        Subscriber { thread_id: Some(thread_id.to_owned()), ..Subscriber::find(tx, tenant, &thread.contact())? };
    match change {
        ConsentChange::Stop(source) => subscriber.opt_out(tx, tenant, OptOutScope::All, source, tx.now).map(drop),
        ConsentChange::Start => {
            // The channel keeps its own setting, whatever they write.
            subscriber.opt_in(tx, tenant, OptOutSource::Customer, |opt_out| opt_out.scope == OptOutScope::All)
        }
    }
}

pub fn note_preference(tx: &Tx, tenant: &str, channel: Channel, preference: &MarketingPreference) -> Result<()> {
    if !first_sight(tx, channel.id, &format!("preference {}", preference.id))? {
        return Ok(());
    }
    let (subscriber, at) =
        (Subscriber::find(tx, tenant, &preference.contact)?, preference.at.unwrap_or(tx.now).min(tx.now));
    let (scope, source) = (OptOutScope::Marketing, OptOutSource::Channel);
    if preference.stops {
        return subscriber.opt_out(tx, tenant, scope, source, at).map(drop);
    }
    subscriber.opt_in(tx, tenant, source, |opt_out| opt_out.scope == scope && opt_out.created_at <= at)
}

/// For a thread that is being erased.
pub fn forget_contact(tx: &Tx, tenant: &str, thread_id: &str) -> Result<()> {
    let Some(Loaded { state, .. }) = load(tx, tenant, Find::Id(thread_id), &Wants::default())?.pop() else {
        return Ok(());
    };
    let known = find(tx, tenant, &keys_of(&state.thread, None))?;
    known.iter().try_for_each(|opt_out| {
        // Only the thread has known that they changed their number.
        add_keys(tx, opt_out, &state.thread.channel.keys(&state.thread.contact()))?;
        tx.run("UPDATE opt_outs SET contact = NULL WHERE id = ?1", params![opt_out.id])
    })
}

/// For retention. True once none is left.
pub fn forget_contacts_before(tx: &Tx, tenant: &str, cutoff: Timestamp) -> Result<bool> {
    let some = format!(
        "SELECT id FROM opt_outs WHERE tenant_id = ?1 AND created_at < ?2 AND contact IS NOT NULL LIMIT {STEP}"
    );
    Ok(!tx.any(
        &format!("UPDATE opt_outs SET contact = NULL WHERE id IN ({some}) RETURNING 1"),
        params![tenant, cutoff],
    )?)
}

impl Guest for Store {
    async fn create(tenant: String, contact: Contact, by: Person) -> Result<OptOut> {
        edit(&tenant, |tx| {
            let subscriber = Subscriber { by: Some(by), ..Subscriber::find(tx, &tenant, &contact)? };
            subscriber.opt_out(tx, &tenant, OptOutScope::All, OptOutSource::Api, tx.now)
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<OptOut> {
        db::read(|tx| OPT_OUTS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, contact: Option<Contact>, page: Page) -> Result<OptOutPage> {
        db::read(|tx| {
            let (items, next_cursor) = match &contact {
                None => OPT_OUTS.page(tx, &tenant, &[], &page)?,
                Some(contact) => {
                    let (mut found, after) = (
                        Subscriber::find(tx, &tenant, contact)?.opt_outs(tx, &tenant)?,
                        configuration::id_cursor(&page)?,
                    );
                    found.retain(|opt_out| *opt_out.id > *after);
                    found.sort_by(|one, other| one.id.cmp(&other.id));
                    db::cut_page(found, &page, |last| last.id.clone())
                }
            };
            Ok(OptOutPage { items, next_cursor })
        })
        .await
    }

    async fn delete(tenant: String, id: String, by: Person) -> Result<()> {
        edit(&tenant, |tx| {
            let opt_out = OPT_OUTS.get(tx, &tenant, &id)?;
            let key = opt_out.contact.as_deref().and_then(Kind::WhatsApp.rules().contact_key);
            let subscriber = Subscriber::find(tx, &tenant, &Contact { user_id: key, ..Contact::UNKNOWN })?;
            Subscriber { by: Some(by), ..subscriber }.end(tx, &tenant, &opt_out, OptOutSource::Api)
        })
        .await
    }
}
