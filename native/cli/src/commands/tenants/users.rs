//! Letting a tenant's people in.

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use recado_api::users::{CreateTenantUser, ListTenantUsers, NewUser, ResetTenantPassword, User};
use recado_client::Client;
use serde_json::json;

use super::find;
use crate::output;

#[derive(clap::Args)]
pub struct Invitation {
    slug: String,
    email: String,
    /// By default, the e-mail address
    #[arg(long)]
    name: Option<String>,
    /// An owner reaches everything, a builder all but users and keys, and the desk only threads
    #[arg(long, default_value = "owner", value_parser = PossibleValuesParser::new(["owner", "builder", "desk"]))]
    role: String,
}

pub async fn invite(client: &Client, Invitation { slug, email, name, role }: Invitation, as_json: bool) -> Result<()> {
    let new =
        NewUser { name: name.unwrap_or_else(|| email.clone()), email, role: serde_json::from_value(json!(role))? };
    let user = client.call::<CreateTenantUser>().at([find(client, &slug).await?.id]).body(&new).send().await?;
    show_link(&user, as_json)
}

pub async fn reset_password(client: &Client, slug: &str, email: &str, as_json: bool) -> Result<()> {
    let tenant = find(client, slug).await?.id;
    let users = client.call::<ListTenantUsers>().at([&tenant]).all().await?;
    let user = users.iter().find(|user| user.email == email.trim().to_lowercase());
    let user = user.with_context(|| format!("{slug} has no user {email}: `recado tenants users {slug}` lists them"))?;
    show_link(&client.call::<ResetTenantPassword>().at([&tenant, &user.id]).send().await?, as_json)
}

pub async fn list(client: &Client, slug: &str, as_json: bool) -> Result<()> {
    let users = client.call::<ListTenantUsers>().at([find(client, slug).await?.id]).all().await?;
    if as_json {
        return output::json(&users);
    }
    let word = |name: serde_json::Value| name.as_str().unwrap_or_default().to_owned();
    let rows = users.into_iter().map(|user| [user.email, user.name, word(json!(user.role)), word(json!(user.status))]);
    output::table(["EMAIL", "NAME", "ROLE", "STATUS"], rows);
    Ok(())
}

/// The link is alone on standard output, so that a shell can capture it.
fn show_link(user: &User, as_json: bool) -> Result<()> {
    if as_json {
        return output::json(user);
    }
    let (email, until) = (output::one_line(&user.email), user.invite_expires_at.map(output::time).unwrap_or_default());
    eprintln!("Send this link to {email}. It sets their password once, until {until}, and is shown only this once:");
    say!("{}", output::one_line(user.invite_url.as_deref().unwrap_or_default()));
    Ok(())
}
