use recado_api::runs::{GetRun, ListRuns, Run};
use recado_api::threads::{
    CountThreads, DeleteThread, GetThread, ListThreads, ListTranscript, MuteThread, ResetMessages, SettleWrite, Thread,
    ThreadCounts, ThreadPatch, TranscriptEntry, UpdateThread,
};
use recado_api::webhooks::{Backlog, GetBacklog};
use recado_api::{List, Order, Time};
use recado_store_client::threads::{self, ThreadFilter};
use recado_store_client::timers;
use recado_types::common::StoreError;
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
        assignee_id: query.assignee_id,
        // An unescaped `+` arrives as a space.
        contact: query.contact.map(|contact| contact.trim().to_owned()),
        chat: query.chat,
        search: query.q.filter(|typed| !typed.trim().is_empty()),
        said_from: query.from.map(|time| time.0),
        said_before: query.to.map(|time| time.0),
    };
    let page = threads::list_threads(call.tenant, filter, call.page).await?;
    Ok(List::of(page.threads, page.next_cursor, |thread| views::thread(thread, &call.actor)))
}

pub async fn count(call: Call<CountThreads>) -> Result<ThreadCounts> {
    Ok(views::counts(threads::count_threads(call.tenant, call.query.binding_id, call.query.chat).await?))
}

pub async fn get(call: Call<GetThread>) -> Result<Thread> {
    Ok(views::thread(threads::get_thread(call.tenant, call.id).await?, &call.actor))
}

pub async fn update(mut call: Call<UpdateThread>) -> Result<Thread> {
    let thread = threads::get_thread(call.tenant.clone(), call.id.clone()).await?;
    StoreError::require_match(&call.if_match, thread.revision.cast_signed())?;
    let matched = (!call.if_match.is_empty()).then_some(thread.revision);
    let patch = std::mem::take(&mut call.body);
    match apply(&call, thread, patch, matched).await {
        Err(problem) if problem.code == "stale" && matched.is_some() => Err(StoreError::changed().into()),
        thread => Ok(views::thread(thread?, &call.actor)),
    }
}

async fn apply(
    call: &Call<UpdateThread>,
    mut thread: threads::Thread,
    patch: ThreadPatch,
    matched: Option<u64>,
) -> Result<threads::Thread> {
    let (tenant, id, flag) = (|| call.tenant.clone(), || call.id.clone(), patch.needs_attention.given());
    if flag == Some(true) && thread.attention.is_empty() {
        return Err(Problem::invalid("needs_attention", "can be cleared, but only the runtime sets it"));
    }
    let mut actor = views::actor(&call.actor, None, patch.seen_revision.given().flatten().or(matched))?;
    let has_another = |user_id: &Option<String>| user_id.as_ref() != thread.assignee.as_ref().map(|user| &user.id);
    if let Some(user_id) = patch.assignee_id.given().filter(has_another) {
        thread = threads::assign_thread(tenant(), id(), actor.clone(), user_id).await?;
        // They have seen their own change.
        actor.seen = actor.seen.map(|seen| seen + 1);
    }
    if flag == Some(false) {
        let except = patch.except.given().flatten().unwrap_or_default();
        thread = threads::clear_attention(tenant(), id(), actor.clone(), except).await?;
    }
    let is_read = patch.read.given() == Some(true) && thread.unread_count > 0;
    Ok(if is_read { threads::mark_read(tenant(), id(), actor).await? } else { thread })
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
    let actor = views::actor(&call.actor, call.body.reason, call.body.seen_revision)?;
    Ok(views::thread(threads::mute_thread(call.tenant, call.id, actor).await?, &call.actor))
}

pub async fn reset(call: Call<ResetMessages>) -> Result<Thread> {
    let actor = views::actor(&call.actor, call.body.reason, call.body.seen_revision)?;
    Ok(views::thread(threads::reset_messages(call.tenant, call.id, actor).await?, &call.actor))
}

pub async fn settle(call: Call<SettleWrite>) -> Result<Thread> {
    let write_id = call.path.get("write_id").to_owned();
    Ok(views::thread(
        threads::settle_write(call.tenant, call.id, write_id, call.body.happened, call.actor.person()).await?,
        &call.actor,
    ))
}

pub async fn runs(call: Call<ListRuns>) -> Result<List<Run>> {
    let page = threads::list_runs(call.tenant, call.id, call.page).await?;
    Ok(List::of(page.runs, page.next_cursor, |run| views::run(run, &call.actor)))
}

pub async fn run(call: Call<GetRun>) -> Result<Run> {
    Ok(views::run(threads::get_run(call.tenant, call.id, call.path.get("run_id").to_owned()).await?, &call.actor))
}

pub async fn backlog(call: Call<GetBacklog>) -> Result<Backlog> {
    let standing = timers::get_standing(call.tenant).await?;
    Ok(Backlog { last_tick_at: standing.last_tick_at.map(Time), oldest_due_at: standing.oldest_due_at.map(Time) })
}
