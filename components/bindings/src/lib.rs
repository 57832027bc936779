//! `/v1/agent-bindings`, and their secrets.

mod convert;

use recado_api::bindings::*;
use recado_api::{Document, List};
use recado_config::{mask, params, secrets};
use recado_models::advice;
use recado_store_client::{agent_bindings as store, credentials};
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::convert::{patched, show, stored_rollout, stored_scope};

recado_web::component!(router());

fn router() -> Router {
    let router = Router::new().serve(create).serve(list).serve(get).serve(update).serve(delete);
    router.serve(set_secrets).serve(set_secrets_as_operator)
}

async fn create(call: Call<CreateBinding>) -> Result<Binding> {
    let new = call.body;
    let (params, reglas) = (new.params.unwrap_or_default(), new.reglas.unwrap_or_default());
    let mut warnings =
        check(Some(&new.name), new.contact.as_ref(), new.rollout.as_ref(), Some(&params), Some(&reglas))?;
    Problem::stop_if(call.query)?;
    warnings.extend(transcription_warning(&call.tenant, Some(&params)).await);
    let settings = store::Settings {
        name: new.name,
        agent_version_id: new.agent_version_id,
        scope: stored_scope(new.scope),
        phone_number_id: new.phone_number_id,
        channel_id: new.channel_id,
        contact: new.contact,
        active: new.active.unwrap_or(true),
        rollout: new.rollout.map(stored_rollout),
        params: params.to_string(),
        reglas: reglas.to_string(),
        knowledge_base_ids: new.knowledge_base_ids.unwrap_or_default(),
    };
    Ok(Binding { warnings, ..show(store::create(call.tenant, settings).await?) })
}

async fn list(call: Call<ListBindings>) -> Result<List<Binding>> {
    let BindingFilter { agent_id, phone_number_id, channel_id } = call.query;
    let page =
        store::list(call.tenant, store::BindingFilter { agent_id, phone_number_id, channel_id }, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetBinding>) -> Result<Binding> {
    Ok(show(store::get(call.tenant, call.id).await?))
}

async fn update(call: Call<UpdateBinding>) -> Result<Binding> {
    let body = call.body;
    let [params, reglas] =
        [&body.params, &body.reglas].map(|document| document.clone().given().map(Option::unwrap_or_default));
    let (contact, rollout) = (body.contact.get().and_then(Option::as_ref), body.rollout.get().and_then(Option::as_ref));
    let mut warnings = check(body.name.get(), contact, rollout, params.as_ref(), reglas.as_ref())?;
    Problem::stop_if(call.query)?;
    warnings.extend(transcription_warning(&call.tenant, params.as_ref()).await);
    // It is tried again only when another edit came in between.
    loop {
        let old = store::get(call.tenant.clone(), call.id.clone()).await?.settings;
        let new = patched(old.clone(), body.clone());
        if let Some(saved) =
            store::update(call.tenant.clone(), call.id.clone(), old, new, call.actor.person(), call.if_match.clone())
                .await?
        {
            return Ok(Binding { warnings, ..show(saved) });
        }
    }
}

async fn delete(call: Call<DeleteBinding>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn set_secrets(call: Call<SetSecrets>) -> Result<Binding> {
    let mut checks = Checks::default();
    let given = call.body.secrets.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    checks.extend(secrets::check(given).errors);
    checks.finish()?;
    Problem::stop_if(call.query)?;
    merge_secrets(call.tenant, call.id, call.body).await
}

async fn set_secrets_as_operator(call: Call<SetSecretsAsOperator>) -> Result<Binding> {
    merge_secrets(store::tenant_of(call.id.clone()).await?, call.id, call.body).await
}

async fn merge_secrets(tenant: String, id: String, body: SecretChanges) -> Result<Binding> {
    let doubts = body.secrets.iter().filter_map(|(name, value)| Some((name, mask::doubt_about(value.as_ref()?)?)));
    let warnings = doubts.map(|(name, doubt)| format!("secrets.{name} {doubt}")).collect();
    let changes = body.secrets.into_iter().map(|(name, value)| store::SecretChange { name, value }).collect();
    Ok(Binding { warnings, ..show(store::merge_secrets(tenant, id, changes).await?) })
}

async fn transcription_warning(tenant: &str, params: Option<&Document>) -> Option<String> {
    let params::Transcription { provider, model } = params::Params::read(&params?.to_string()).transcription?;
    let retirement = advice::on_retirement(&model, recado_web::now());
    let choice = credentials::open_model(tenant.to_owned(), provider, model).await.ok()?;
    advice::on_transcriber(&choice).or(retirement).map(|warning| format!("params.transcription: {warning}"))
}

/// The warnings, if nothing is refused.
fn check(
    name: Option<&String>,
    contact: Option<&String>,
    rollout: Option<&Rollout>,
    params: Option<&Document>,
    reglas: Option<&Document>,
) -> Result<Vec<String>> {
    let on_params = params.map(|params| params::check(&params.0)).unwrap_or_default();
    let findings = on_params.and(reglas.map(|reglas| params::check_reglas(&reglas.0)).unwrap_or_default());
    let mut checks = Checks::default();
    checks.name("name", name);
    checks.name("contact", contact);
    checks.extend(contact.and_then(|contact| recado_channels::bound_contact_key(contact).err()).into_iter().collect());
    checks.range("rollout.percent", rollout.map(|rollout| rollout.percent.into()), 0..=100);
    checks.extend(findings.errors);
    checks.finish().map(|()| findings.warnings)
}
