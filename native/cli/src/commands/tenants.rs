//! `recado tenants`, for the operator.

use anyhow::{Context, Result};
use recado_api::keys::{IssueTenantKey, NewKey, Role};
use recado_api::tenants::{CreateTenant, DeleteTenant, ListTenants, NewTenant, Tenant};
use recado_client::Client;
use serde::Serialize;
use serde_json::json;

use crate::output;
use crate::remote::DEFAULT_URL;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// The server's address
    #[arg(long, global = true, env = "RECADO_URL", default_value = DEFAULT_URL)]
    url: String,
    /// The operator's key
    #[arg(long, global = true, env = "RECADO_ADMIN_KEY", hide_env_values = true)]
    admin_key: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List tenants (the default)
    List,
    /// Create a tenant, and print its first API key
    Create {
        slug: String,
        /// By default, the slug
        #[arg(long)]
        name: Option<String>,
    },
    /// Issue another API key, and print it
    Key {
        slug: String,
        /// A key for threads and their actions only
        #[arg(long)]
        inbox: bool,
    },
    /// Delete a tenant and erase all its data
    Delete {
        slug: String,
        /// Confirm that this cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}

pub async fn run(options: Options) -> Result<()> {
    let key = options.admin_key.context("no operator's key: set RECADO_ADMIN_KEY or pass --admin-key")?;
    let client = Client::new(&options.url, key.trim())?;
    match options.action.unwrap_or(Action::List) {
        Action::List => list(&client.call::<ListTenants>().all().await?, options.json),
        Action::Create { slug, name } => {
            let new = NewTenant {
                name: name.unwrap_or_else(|| slug.clone()),
                slug,
                limits: None,
                retention_days: None,
                markup_percent: None,
            };
            let tenant = client.call::<CreateTenant>().body(&new).send().await?;
            show_key(&tenant, tenant.api_key.as_deref(), options.json)
        }
        Action::Key { slug, inbox } => {
            let new = NewKey { name: None, role: if inbox { Role::Inbox } else { Role::Full } };
            let key = client.call::<IssueTenantKey>().at([id_of(&client, &slug).await?]).body(&new).send().await?;
            show_key(&key, key.api_key.as_deref(), options.json)
        }
        Action::Delete { slug, .. } => {
            let id = id_of(&client, &slug).await?;
            client.call::<DeleteTenant>().at([&id]).send().await?;
            if options.json {
                return output::json(&json!({"deleted": id}));
            }
            say!("Deleted {slug}.");
            Ok(())
        }
    }
}

async fn id_of(client: &Client, slug: &str) -> Result<String> {
    let tenants = client.call::<ListTenants>().all().await?;
    let found = tenants.into_iter().find(|tenant| tenant.slug == slug || tenant.id == slug);
    Ok(found.with_context(|| format!("no tenant is named `{slug}`"))?.id)
}

fn list(tenants: &[Tenant], as_json: bool) -> Result<()> {
    if as_json {
        return output::json(&tenants);
    }
    let rows = tenants.iter().map(|Tenant { slug, name, limits, id, .. }| {
        [slug.clone(), name.clone(), format!("${}", limits.day_usd), format!("${}", limits.month_usd), id.clone()]
    });
    output::table(["SLUG", "NAME", "DAY LIMIT", "MONTH LIMIT", "ID"], rows);
    Ok(())
}

/// The key is alone on standard output, so that a shell can capture it.
fn show_key(record: &impl Serialize, key: Option<&str>, as_json: bool) -> Result<()> {
    if as_json {
        return output::json(record);
    }
    eprintln!("The API key is shown only this once:");
    say!("{}", key.unwrap_or_default());
    Ok(())
}
