use recado_api::notes::{CreateNote, DeleteNote, ListNotes, Note};
use recado_api::{List, Time};
use recado_store_client::notes as store;
use recado_types::common::StoreError;
use recado_web::{Call, Checks, Problem, Result, views};

const LONGEST_NOTE: usize = 4000;

pub async fn create(call: Call<CreateNote>) -> Result<Note> {
    let (text, mut checks) = (call.body.text, Checks::default());
    checks.text("text", &text, LONGEST_NOTE);
    checks.finish()?;
    Ok(show(&call.id, store::add(call.tenant, call.id.clone(), call.actor.person(), text).await?))
}

pub async fn list(call: Call<ListNotes>) -> Result<List<Note>> {
    let page = store::list(call.tenant, call.id.clone(), call.page).await?;
    Ok(List::of(page.items, page.next_cursor, |note| show(&call.id, note)))
}

pub async fn delete(call: Call<DeleteNote>) -> Result<()> {
    let only_of = call.actor.is_desk().then_some(call.actor.id);
    match store::delete(call.tenant, call.id, call.path.get("note_id").to_owned(), only_of).await {
        Err(StoreError::Conflict(not_author)) => Err(Problem::new(403, "forbidden", not_author.message)),
        deleted => Ok(deleted?),
    }
}

pub fn show(thread_id: &str, store::Note { id, author, text, created_at }: store::Note) -> Note {
    Note { id, thread_id: thread_id.to_owned(), author: views::person(author), text, created_at: Time(created_at) }
}
