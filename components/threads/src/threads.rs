use recado_api::runs::{GetRun, ListRuns, Run};
use recado_api::threads::{
    CountThreads, DeleteThread, GetThread, ListThreads, ListTranscript, MuteThread, ResetMessages, SettleWrite, Thread,
    ThreadCounts, TranscriptEntry, UpdateThread,
};
use recado_api::webhooks::{Backlog, GetBacklog};
use recado_api::{List, Order, Time};
use recado_store_client::threads::{self, ThreadFilter};
use recado_store_client::timers;
use recado_web::views;
use recado_web::{Call, Checks, Problem, Result};

const LONGEST_SEARCH: usize = 200;

pub async fn list(call: Call<ListThreads>) -> Result<List<Thread>> {
    let (query, mut checks) = (call.query, Checks::default());
    checks.length("q", &query.q, LONGEST_SEARCH);
    if query.from.zip(query.to).is_some_and(|(from, to)| to < from) {
        checks.refuse("to", "must not be before `from`");
    }
    checks.finish()?;
    let filter = ThreadFilter {
        muted: query.muted,
        needs_attention: query.needs_attention,
        attention: query.attention_reason,
        binding_id: query.binding_id,
        channel_id: query.channel_id,
        // An unescaped `+` arrives as a space.
        contact: query.contact.map(|contact| contact.trim().to_owned()),
        chat: query.chat,
        search: query.q.filter(|typed| !typed.trim().is_empty()),
        said_from: query.from.map(|time| time.0),
        said_before: query.to.map(|time| time.0),
    };
    let page = threads::list_threads(call.tenant, filter, call.page).await?;
    Ok(List::of(page.threads, page.next_cursor, views::thread))
}

pub async fn count(call: Call<CountThreads>) -> Result<ThreadCounts> {
    let threads::Counts { flagged, emergencies, pending_approvals, failing_alerts } =
        threads::count_threads(call.tenant, call.query.binding_id, call.query.chat).await?;
    Ok(ThreadCounts { needs_attention: flagged, emergencies, pending_approvals, failing_alerts })
}

pub async fn get(call: Call<GetThread>) -> Result<Thread> {
    Ok(views::thread(threads::get_thread(call.tenant, call.id).await?))
}

pub async fn update(call: Call<UpdateThread>) -> Result<Thread> {
    let (tenant, id, patch) = (call.tenant, call.id, call.body);
    let actor = views::actor(call.key_id, None, patch.seen_revision.given().flatten())?;
    let thread = match patch.needs_attention.given() {
        Some(false) => {
            let except = patch.except.given().flatten().unwrap_or_default();
            threads::clear_attention(tenant.clone(), id.clone(), actor.clone(), except).await?
        }
        wanted => {
            let thread = threads::get_thread(tenant.clone(), id.clone()).await?;
            if wanted.is_some() && thread.attention.is_empty() {
                return Err(Problem::invalid("needs_attention", "can be cleared, but only the runtime sets it"));
            }
            thread
        }
    };
    let is_read = patch.read.given() == Some(true) && thread.unread_count > 0;
    Ok(views::thread(if is_read { threads::mark_read(tenant, id, actor).await? } else { thread }))
}

pub async fn erase(call: Call<DeleteThread>) -> Result<()> {
    Ok(threads::erase_thread(call.tenant, call.id, call.query.seen_revision).await?)
}

pub async fn transcript(call: Call<ListTranscript>) -> Result<List<TranscriptEntry>> {
    let page = threads::list_transcript(call.tenant, call.id.clone(), call.query.order == Some(Order::Desc), call.page)
        .await?;
    Ok(List::of(page.entries, page.next_cursor, |entry| views::entry(&call.id, entry)))
}

pub async fn mute(call: Call<MuteThread>) -> Result<Thread> {
    let actor = views::actor(call.key_id, call.body.reason, call.body.seen_revision)?;
    Ok(views::thread(threads::mute_thread(call.tenant, call.id, actor).await?))
}

pub async fn reset(call: Call<ResetMessages>) -> Result<Thread> {
    let actor = views::actor(call.key_id, call.body.reason, call.body.seen_revision)?;
    Ok(views::thread(threads::reset_messages(call.tenant, call.id, actor).await?))
}

pub async fn settle(call: Call<SettleWrite>) -> Result<Thread> {
    let write_id = call.path.get("write_id").to_owned();
    Ok(views::thread(threads::settle_write(call.tenant, call.id, write_id, call.body.happened, call.key_id).await?))
}

pub async fn runs(call: Call<ListRuns>) -> Result<List<Run>> {
    let page = threads::list_runs(call.tenant, call.id, call.page).await?;
    Ok(List::of(page.runs, page.next_cursor, views::run))
}

pub async fn run(call: Call<GetRun>) -> Result<Run> {
    Ok(views::run(threads::get_run(call.tenant, call.id, call.path.get("run_id").to_owned()).await?))
}

pub async fn backlog(call: Call<GetBacklog>) -> Result<Backlog> {
    let standing = timers::get_standing(call.tenant).await?;
    Ok(Backlog { last_tick_at: standing.last_tick_at.map(Time), oldest_due_at: standing.oldest_due_at.map(Time) })
}
