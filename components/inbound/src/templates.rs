//! A number's templates, and checking a message against its own.

use recado_api::templates::*;
use recado_api::{List, Object};
use recado_channels::whatsapp::template::{Outline, catalogue, design};
use recado_channels::{APPROVED, Filled, Kind};
use recado_store_client::templates::{self, Catalogue, Sender};
use recado_types::common::{FieldError, Page, StoreError, Timestamp};
use recado_types::sending;
use recado_web::{Call, Problem, Result, now};
use recado_worker::Worker;
use serde_json::Value;

/// How long a copy that a message fits is trusted. The channel's webhook may change it sooner.
const TRUSTED_FOR: Timestamp = 10 * 60_000;
/// Meta's code for a request that it finds at fault.
const INVALID_PARAMETER: i64 = 100;

pub fn refused(errors: Vec<FieldError>) -> Problem {
    StoreError::Invalid(errors).into()
}

fn channel_error(cause: String) -> Problem {
    Problem::new(502, "channel_error", cause)
}

async fn open(tenant: &str, sender: Sender, name: Option<&str>) -> Result<Option<Catalogue>> {
    Ok(templates::open(tenant.to_owned(), sender, name.map(str::to_owned)).await?)
}

async fn with_account(tenant: &str, number_id: String) -> Result<Catalogue> {
    let catalogue = open(tenant, Sender::Number(number_id), None).await?.filter(|own| own.access.account_id.is_some());
    catalogue.ok_or_else(|| {
        Problem::invalid("config.account_id", "must be set on the number, since its account has the templates")
    })
}

pub async fn list(call: Call<ListTemplates>) -> Result<List<Template>> {
    let (catalogue, TemplateFilter { status, name }) = (with_account(&call.tenant, call.id).await?, call.query);
    if call.page.cursor.is_none() {
        let worker = Worker::new(call.request_id).await?;
        worker.read_templates(&call.tenant, &catalogue, name.as_deref()).await?.map_err(channel_error)?;
    }
    page_of(call.tenant, catalogue, status.map(|status| status.to_ascii_lowercase()), name, call.page).await
}

/// Staff can go on with the copies while the channel is down.
pub async fn list_for_thread(call: Call<ListThreadTemplates>) -> Result<List<Template>> {
    let catalogue = open(&call.tenant, Sender::Thread(call.id), None).await?;
    let Some(catalogue) = catalogue.filter(|own| own.access.account_id.is_some()) else {
        return Ok(List { data: Vec::new(), next_cursor: None });
    };
    let mut read = Ok(());
    if call.page.cursor.is_none() {
        read = Worker::new(call.request_id).await?.read_templates(&call.tenant, &catalogue, None).await?;
    }
    let page = page_of(call.tenant, catalogue, Some(APPROVED.into()), None, call.page).await?;
    if page.data.is_empty() { read.map(|()| page).map_err(channel_error) } else { Ok(page) }
}

async fn page_of(
    tenant: String,
    of: Catalogue,
    status: Option<String>,
    name: Option<String>,
    page: Page,
) -> Result<List<Template>> {
    let page = templates::list(tenant, of.number_id, status, name, page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

pub async fn create(call: Call<CreateTemplate>) -> Result<Template> {
    let design = design::check(&serde_json::to_value(&call.body).map_err(Problem::internal)?).map_err(refused)?;
    Problem::stop_if(call.query)?;
    let Catalogue { number_id, access, .. } = with_account(&call.tenant, call.id).await?;
    let answer = Worker::new(call.request_id).await?.ask_channel(&access, catalogue::create(&access, &design)).await;
    let answer = answer.map_err(|refusal| match refusal.code {
        Some(INVALID_PARAMETER) => Problem::new(422, "template_refused", refusal.detail),
        _ => channel_error(refusal.detail),
    })?;
    let created =
        catalogue::created(&design, &answer).ok_or_else(|| channel_error("WhatsApp's answer has no id".into()))?;
    templates::save(call.tenant, number_id, vec![created.clone()]).await?;
    Ok(show(created))
}

pub async fn preview(call: Call<PreviewTemplate>) -> Result<TemplatePreview> {
    let (catalogue, worker) = (with_account(&call.tenant, call.id).await?, Worker::new(call.request_id).await?);
    let filled = fill(worker, &call.tenant, Sender::Number(catalogue.number_id), call.body.template).await?;
    let known = filled.known.ok_or_else(|| channel_error("WhatsApp did not give the template.".into()))?;
    Ok(TemplatePreview { text: filled.utterance.text, template: show(known) })
}

/// Where the number has no account, or the channel does not answer, the values go unchecked and the channel judges them.
pub async fn fill(worker: Worker, tenant: &str, sender: Sender, template: Object) -> Result<Filled> {
    let (template, fill) = (Value::Object(template), Kind::WhatsApp.rules().template);
    let unchecked = fill(&template, &|_, _| None).map_err(refused)?;
    let name = template["name"].as_str();
    let Some(catalogue) = open(tenant, sender, name).await? else {
        return (Kind::Chat.rules().template)(&template, &|_, _| None).map_err(refused);
    };
    if catalogue.access.account_id.is_none() {
        return Ok(unchecked);
    }
    let against = |of: &Catalogue, since: Timestamp| {
        let copies = || of.named.iter().filter(|(_, read_at)| *read_at >= since).map(|(known, _)| known);
        fill(&template, &|_, language| copies().find(|known| known.language == language).cloned())
    };
    let trusted = against(&catalogue, now() - TRUSTED_FOR).and_then(Filled::approved);
    if let Some(filled) = trusted.ok().filter(|filled| filled.known.is_some()) {
        return Ok(filled);
    }
    let was_read = worker.read_templates(tenant, &catalogue, name).await?.is_ok();
    let catalogue = open(tenant, Sender::Number(catalogue.number_id.clone()), name).await?.unwrap_or(catalogue);
    match against(&catalogue, 0).map_err(refused)? {
        filled if filled.known.is_some() || !was_read => Ok(filled),
        _ if catalogue.named.is_empty() => Err(Problem::invalid("template.name", "is none of the number's templates")),
        _ => {
            let languages = Vec::from_iter(catalogue.named.iter().map(|(known, _)| known.language.as_str())).join(", ");
            Err(Problem::invalid("template.language", format_args!("must be one that the template has: {languages}")))
        }
    }
}

fn show(template: sending::Template) -> Template {
    let (outline, sending::Template { id, name, language, status, category, reason, .. }) =
        (Outline::of(&template), template);
    Template {
        id,
        name,
        language,
        status,
        category,
        reason,
        text: outline.text(),
        variables: outline.variables(),
        takes_only_parameters: outline.takes_only_parameters(),
        buttons: outline.buttons(),
        components: outline.into_components(),
    }
}
