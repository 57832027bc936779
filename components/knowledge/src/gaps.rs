use recado_api::documents::{DocumentFields, KnowledgeDocument};
use recado_api::gaps::*;
use recado_api::{List, Time};
use recado_store_client::gaps as store;
use recado_web::{Call, Problem, Result, Router};

use crate::documents;
use crate::draft::Draft;

pub fn routes(router: Router) -> Router {
    router.serve(list).serve(get).serve(accept).serve(dismiss)
}

async fn list(call: Call<ListGaps>) -> Result<List<Gap>> {
    let page = store::list(call.tenant, call.query.binding_id, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetGap>) -> Result<Gap> {
    Ok(show(store::get(call.tenant, call.id).await?))
}

async fn accept(call: Call<AcceptGap>) -> Result<KnowledgeDocument> {
    let (gap, GapAcceptance { knowledge_base_id, question, answer, title }) =
        (store::get(call.tenant.clone(), call.id).await?, call.body);
    let no_base =
        || Problem::invalid("knowledge_base_id", "is required, since the gap's binding lists no knowledge base");
    let base_id = knowledge_base_id.or(gap.base_id).ok_or_else(no_base)?;
    let fields = DocumentFields {
        title,
        question: question.or(Some(gap.question)),
        answer: answer.or(gap.answer),
        ..Default::default()
    };
    documents::add(call.tenant, base_id, Draft::of(fields, None).await?, Some(gap.id)).await
}

async fn dismiss(call: Call<DismissGap>) -> Result<()> {
    Ok(store::dismiss(call.tenant, call.id).await?)
}

fn show(gap: store::Gap) -> Gap {
    let question = |store::GapQuestion { text, was_put_to_staff, answer, thread_id, at }| {
        let source = if was_put_to_staff { GapSource::Staff } else { GapSource::Search };
        GapQuestion { text, source, answer, thread_id, asked_at: Time(at) }
    };
    Gap {
        id: gap.id,
        binding_id: gap.binding_id,
        knowledge_base_id: gap.base_id,
        question: gap.question,
        answer: gap.answer,
        count: gap.count,
        questions: gap.questions.into_iter().map(question).collect(),
        first_asked_at: Time(gap.first_at),
        last_asked_at: Time(gap.last_at),
    }
}
