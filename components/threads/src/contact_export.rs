//! All that is held on a contact, gathered a page at a time so that other tenants' requests go on.

use recado_api::Time;
use recado_api::contacts::{ContactExport, ExportContact, ThreadExport};
use recado_api::threads::Question;
use recado_store_client::approvals::{self, ApprovalFilter};
use recado_store_client::events::{self, EventFilter};
use recado_store_client::notes;
use recado_store_client::schedule::{self, ScheduledFilter};
use recado_store_client::threads::{self, Thread, ThreadFilter};
use recado_types::Named;
use recado_types::common::{Page, StoreError};
use recado_types::scheduling::ScheduledStatus;
use recado_web::{Actor, Call, Result, share, views};

const PAGE_SIZE: u32 = 100;

pub async fn export(call: Call<ExportContact>) -> Result<ContactExport> {
    let tenant = &call.tenant;
    let thread = threads::get_thread(tenant.clone(), call.id.clone()).await?;
    let others = others_of(tenant, &thread).await?;
    let first = of_thread(tenant, thread).await?;
    let (contact, mut threads) = (first.thread.contact.clone(), vec![first]);
    for other in others {
        threads.push(of_thread(tenant, other).await?);
    }
    Ok(ContactExport { exported_at: Time(recado_web::now()), contact, threads })
}

/// A number that someone only claims, or that a tester typed in a chat, may be another person's.
async fn others_of(tenant: &str, thread: &Thread) -> Result<Vec<Thread>> {
    let Some(phone) = thread.contact.phone.as_ref().filter(|_| thread.channel != "chat") else { return Ok(Vec::new()) };
    let filter = ThreadFilter {
        contact: Some(phone.clone()),
        chat: Some(false),
        muted: None,
        needs_attention: None,
        attention: None,
        binding_id: None,
        channel_id: None,
        assignee_id: None,
        search: None,
        said_from: None,
        said_before: None,
    };
    let list = async |page| threads::list_threads(tenant.into(), filter.clone(), page).await;
    let mut found = all(tenant, list, |page| (page.threads, page.next_cursor), |other| other).await?;
    found.retain(|other| other.id != thread.id && other.contact.phone.is_some());
    Ok(found)
}

async fn of_thread(tenant: &str, thread: Thread) -> Result<ThreadExport> {
    // The contact reads it, and has no more right to prompts and costs than the desk.
    let (reader, thread_id) = (&Actor::default(), thread.id.clone());
    let (own, id) = (|| tenant.to_owned(), || thread_id.clone());
    let mut scheduled_messages = Vec::new();
    for &status in ScheduledStatus::ALL {
        let filter =
            ScheduledFilter { status, kind: None, thread_id: Some(id()), binding_id: None, contact: None, key: None };
        let list = async |page| schedule::list(own(), filter.clone(), page).await;
        scheduled_messages.extend(all(tenant, list, |page| (page.items, page.next_cursor), views::scheduled).await?);
    }
    let entries = async |page| threads::list_transcript(own(), id(), false, page).await;
    let notes = async |page| notes::list(own(), id(), page).await;
    let runs = async |page| threads::list_runs(own(), id(), page).await;
    let approvals = async |page| {
        approvals::list_approvals(own(), ApprovalFilter { status: None, thread_id: Some(id()) }, page).await
    };
    let filter = EventFilter { thread_id: Some(id()), kind: None, after: None, newest_first: false };
    let events = async |page| events::list_events(own(), filter.clone(), page).await;
    let gaps = threads::list_gap_questions(own(), id()).await?;
    Ok(ThreadExport {
        thread: views::thread(thread, reader),
        transcript: all(
            tenant,
            entries,
            |page| (page.entries, page.next_cursor),
            |entry| views::entry(&thread_id, entry),
        )
        .await?,
        notes: all(tenant, notes, |page| (page.items, page.next_cursor), |note| crate::notes::show(&thread_id, note))
            .await?,
        runs: all(tenant, runs, |page| (page.runs, page.next_cursor), |run| views::run(run, reader)).await?,
        approvals: all(tenant, approvals, |page| (page.items, page.next_cursor), views::approval).await?,
        scheduled_messages,
        knowledge_gaps: gaps.into_iter().map(|gap| Question { text: gap.text, created_at: Time(gap.at) }).collect(),
        events: all(tenant, events, |page| (page.events, page.next_cursor), views::event).await?,
    })
}

async fn all<Listed, Stored, Shown>(
    tenant: &str,
    list: impl AsyncFn(Page) -> std::result::Result<Listed, StoreError>,
    open: fn(Listed) -> (Vec<Stored>, Option<String>),
    show: impl Fn(Stored) -> Shown,
) -> Result<Vec<Shown>> {
    let (mut shown, mut cursor) = (Vec::new(), None);
    loop {
        let (items, next) = open(share::compute(tenant, async || list(Page { limit: PAGE_SIZE, cursor }).await).await?);
        shown.extend(items.into_iter().map(&show));
        let Some(next) = next else { return Ok(shown) };
        cursor = Some(next);
    }
}
