//! `recado tenants`, for the operator.

mod export;
mod export_file;
mod import;
mod users;

use anyhow::{Context, Result, bail};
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
    /// List a tenant's users
    Users { slug: String },
    /// Invite a user, and print the link with which they set a password
    Invite(users::Invitation),
    /// Print a link with which a user sets a new password
    ResetPassword { slug: String, email: String },
    /// Pause a tenant, and write all its data to an encrypted file for another server. It stays paused
    Export(export::Options),
    /// Bring in an exported tenant, whole or not at all
    Import(import::Options),
    /// Run a tenant again that an export has paused
    Resume { slug: String },
    /// Delete a tenant and erase all its data
    Delete {
        slug: String,
        /// Confirm that this cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}

#[derive(clap::Args)]
struct PassphraseOption {
    /// The file's passphrase. Without one, export makes one up and import asks for it
    #[arg(long, env = "RECADO_PASSPHRASE", hide_env_values = true)]
    passphrase: Option<String>,
}

impl PassphraseOption {
    fn given(&self) -> Option<String> {
        self.passphrase.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
    }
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
            let key = client.call::<IssueTenantKey>().at([find(&client, &slug).await?.id]).body(&new).send().await?;
            show_key(&key, key.api_key.as_deref(), options.json)
        }
        Action::Users { slug } => users::list(&client, &slug, options.json).await,
        Action::Invite(invitation) => users::invite(&client, invitation, options.json).await,
        Action::ResetPassword { slug, email } => users::reset_password(&client, &slug, &email, options.json).await,
        Action::Export(export) => export::run(&client, export, options.json).await,
        Action::Import(import) => import::run(&client, import, options.json).await,
        Action::Resume { slug } => export::resume(&client, &slug, options.json).await,
        Action::Delete { slug, .. } => {
            let id = find(&client, &slug).await?.id;
            client.call::<DeleteTenant>().at([&id]).send().await?;
            if options.json {
                return output::json(&json!({"deleted": id}));
            }
            say!("Deleted {slug}.");
            Ok(())
        }
    }
}

async fn find(client: &Client, slug: &str) -> Result<Tenant> {
    let tenants = client.call::<ListTenants>().all().await?;
    let found = tenants.into_iter().find(|tenant| tenant.slug == slug || tenant.id == slug);
    found.with_context(|| format!("no tenant is named `{slug}`"))
}

/// Makes Ctrl-C an error, so that the caller can undo what it has begun.
async fn until_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        outcome = work => outcome,
        Ok(()) = tokio::signal::ctrl_c() => bail!("interrupted"),
    }
}

fn list(tenants: &[Tenant], as_json: bool) -> Result<()> {
    if as_json {
        return output::json(&tenants);
    }
    let rows = tenants.iter().map(|Tenant { slug, name, limits, id, paused_at, .. }| {
        let [day, month] = [limits.day_usd, limits.month_usd].map(|limit| format!("${limit}"));
        [slug.clone(), name.clone(), day, month, id.clone(), paused_at.map_or("running", |_| "paused").into()]
    });
    output::table(["SLUG", "NAME", "DAY LIMIT", "MONTH LIMIT", "ID", "STATE"], rows);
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
