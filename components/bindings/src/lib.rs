//! `/v1/agent-bindings`, and their secrets.

mod advice;
mod convert;

use recado_api::bindings::*;
use recado_api::{Document, List};
use recado_config::{params, secrets};
use recado_store_client::agent_bindings as store;
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::convert::{patched, show, stored_rollout, stored_scope};

recado_web::component!(router());

fn router() -> Router {
    let router = Router::new().serve(create).serve(list).serve(get).serve(update).serve(delete);
    router.serve(roll_back).serve(set_secrets).serve(set_secrets_as_operator)
}

async fn create(call: Call<CreateBinding>) -> Result<Binding> {
    let new = call.body;
    let (params, reglas) = (new.params.unwrap_or_default(), new.reglas.unwrap_or_default());
    check(Some(&new.name), new.contact.as_ref(), new.rollout.as_ref(), Some(&params), Some(&reglas))?;
    Problem::stop_if(call.query)?;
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
    let binding = store::create(call.tenant.clone(), settings, new.secrets_from).await?;
    Ok(show_one(call.tenant, binding).await)
}

async fn list(call: Call<ListBindings>) -> Result<List<Binding>> {
    let BindingFilter { agent_id, phone_number_id, channel_id } = call.query;
    let page =
        store::list(call.tenant.clone(), store::BindingFilter { agent_id, phone_number_id, channel_id }, call.page)
            .await?;
    let mut list = List::of(page.items, page.next_cursor, show);
    advice::add_warnings(call.tenant, &mut list.data).await;
    Ok(list)
}

async fn get(call: Call<GetBinding>) -> Result<Binding> {
    let binding = store::get(call.tenant.clone(), call.id).await?;
    Ok(show_one(call.tenant, binding).await)
}

async fn update(call: Call<UpdateBinding>) -> Result<Binding> {
    let body = call.body;
    let [params, reglas] =
        [&body.params, &body.reglas].map(|document| document.clone().given().map(Option::unwrap_or_default));
    let (contact, rollout) = (body.contact.get().and_then(Option::as_ref), body.rollout.get().and_then(Option::as_ref));
    check(body.name.get(), contact, rollout, params.as_ref(), reglas.as_ref())?;
    Problem::stop_if(call.query)?;
    // It is tried again only when another edit came in between.
    loop {
        let old = store::get(call.tenant.clone(), call.id.clone()).await?.settings;
        let new = patched(old.clone(), body.clone());
        if let Some(saved) =
            store::update(call.tenant.clone(), call.id.clone(), old, new, call.actor.person(), call.if_match.clone())
                .await?
        {
            return Ok(show_one(call.tenant, saved).await);
        }
    }
}

async fn roll_back(call: Call<RollBackBinding>) -> Result<Binding> {
    let to = call.query.agent_version_id;
    let binding = store::roll_back(call.tenant.clone(), call.id, to, call.actor.person(), call.if_match).await?;
    Ok(show_one(call.tenant, binding).await)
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
    let changes = body.secrets.into_iter().map(|(name, value)| store::SecretChange { name, value }).collect();
    let binding = store::merge_secrets(tenant.clone(), id, changes).await?;
    Ok(show_one(tenant, binding).await)
}

async fn show_one(tenant: String, binding: store::Binding) -> Binding {
    let mut binding = show(binding);
    advice::add_warnings(tenant, std::slice::from_mut(&mut binding)).await;
    binding
}

fn check(
    name: Option<&String>,
    contact: Option<&String>,
    rollout: Option<&Rollout>,
    params: Option<&Document>,
    reglas: Option<&Document>,
) -> Result<()> {
    let on_params = params.map(|params| params::check(&params.0)).unwrap_or_default();
    let findings = on_params.and(reglas.map(|reglas| params::check_reglas(&reglas.0)).unwrap_or_default());
    let mut checks = Checks::default();
    checks.name("name", name);
    checks.name("contact", contact);
    checks.extend(contact.and_then(|contact| recado_channels::bound_contact_key(contact).err()).into_iter().collect());
    checks.range("rollout.percent", rollout.map(|rollout| rollout.percent.into()), 0..=100);
    checks.extend(findings.errors);
    checks.finish()
}
