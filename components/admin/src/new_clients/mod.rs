//! A client in one step. It is built through the public API, so every rule of a route holds for it.

mod chain;
mod copy;
mod project;
mod steps;

use anyhow::Context;
use recado_api::new_clients::*;
use recado_api::sessions::{EnterTenant, SignOut};
use recado_api::tenants::{CreateTenant, GetTenant, Tenant, UpdateTenant};
use recado_api::users::CreateUser;
use recado_client::Client;
use recado_store_client::tenants as store;
use recado_web::{Call, Problem, Result, Router, credential, log};
use serde_json::json;

use self::chain::refusal;
use self::project::Upload;

/// A tenant that a crash leaves unfinished is erased after this long.
const ABANDONED_AFTER_MS: i64 = 30 * 60_000;

enum Start {
    Nothing,
    Project(Box<Upload>),
    Copy(Box<Tenant>),
}

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(async |call: Call<OutlineProject>| project::outline(call.body.files))
}

async fn create(call: Call<CreateClient>) -> Result<MadeClient> {
    let operator = chain::client(credential(&call.headers, "x-admin-key").unwrap_or_default());
    let NewClient { name, slug, markup_percent, owner, copy_of, project } = call.body;
    let start = match (copy_of, project) {
        (None, None) => Start::Nothing,
        (None, Some(project)) => Start::Project(Upload::read(project, &slug)?.into()),
        (Some(id), None) => Start::Copy(original(&operator, &id).await?.into()),
        (Some(_), Some(_)) => return Err(Problem::invalid("copy_of", "cannot have a `project` beside it")),
    };
    let new = json!({"name": name, "slug": slug, "markup_percent": markup_percent});
    let tenant = operator.call::<CreateTenant>().json(&new).send().await.map_err(refusal(""))?;
    let made = fill(&operator, &tenant, owner, start).await;
    if made.is_err()
        && let Err(error) = store::delete(tenant.id.clone()).await
    {
        log::error("client.not_erased", json!({"tenant_id": tenant.id, "cause": format!("{error:?}")}));
    }
    made
}

async fn original(operator: &Client, id: &str) -> Result<Tenant> {
    let unknown = || Problem::invalid("copy_of", "is not the id of a tenant");
    let found = operator.call::<GetTenant>().at([id]).send().await;
    found.map_err(|error| match error {
        recado_client::Error::Unsendable(_) => unknown(),
        error if error.status() == Some(404) => unknown(),
        error => refusal("")(error),
    })
}

async fn fill(operator: &Client, tenant: &Tenant, owner: Option<NewOwner>, start: Start) -> Result<MadeClient> {
    let Tenant { id, name, slug, api_key, .. } = tenant;
    let edit = async |patch| operator.call::<UpdateTenant>().at([id]).json(&patch).send().await.map_err(refusal(""));
    store::erase_at(id.clone(), Some(recado_web::now() + ABANDONED_AFTER_MS)).await?;
    // So nobody takes it for the client, and it is not in the way of another try.
    edit(json!({"name": "(unfinished)", "slug": format!("unfinished-{}", id.to_lowercase())})).await?;

    let client = chain::client(api_key.as_deref().unwrap_or_default());
    let mut invited = None;
    if let Some(NewOwner { name, email }) = owner {
        let user = json!({"name": name, "email": email, "role": "owner"});
        invited = Some(client.call::<CreateUser>().json(&user).send().await.map_err(refusal("owner"))?);
    }
    let mut finished = json!({"name": name, "slug": slug});
    let outcome = match start {
        Start::Nothing => steps::Outcome::default(),
        Start::Project(upload) => upload.apply(client.clone()).await.map_err(chain::fault("project"))?,
        Start::Copy(original) => {
            (finished["limits"], finished["retention_days"]) = (json!(original.limits), json!(original.retention_days));
            copy_from(operator, &original, &client).await.map_err(chain::fault("copy_of"))?
        }
    };
    let (next_steps, warnings) = outcome.finish(&client, invited.is_some()).await.map_err(chain::fault(""))?;
    let tenant = Tenant { api_key: api_key.clone(), ..edit(finished).await? };
    store::erase_at(id.clone(), None).await?;
    Ok(MadeClient { tenant, owner: invited, next_steps, warnings })
}

/// The original's event log records the visit.
async fn copy_from(operator: &Client, original: &Tenant, copy: &Client) -> anyhow::Result<steps::Outcome> {
    let session = operator.call::<EnterTenant>().at([&original.id]).send().await.context("it cannot be entered")?;
    let visitor = chain::client(&session.token);
    let outcome = copy::run(original, &visitor, copy).await;
    // Nobody else has its token, so it may as well expire.
    _ = visitor.call::<SignOut>().signed().send().await;
    outcome
}
