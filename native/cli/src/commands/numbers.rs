//! `recado numbers`.

use anyhow::{Context, Result};
use console::style;
use recado_api::phone_numbers::{ConnectOptions, ConnectPhoneNumber, ListPhoneNumbers, StepOutcome};
use recado_api::signup::{CreateSignupLink, NewSignupLink};
use recado_client::Client;
use serde_json::json;

use crate::apply::same_contact;
use crate::output;
use crate::remote::Remote;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List numbers (the default)
    List,
    /// Have Meta register a number and send its webhooks to the server
    Connect {
        /// In any usual spelling, or its id
        number: String,
        /// The number's two-step PIN, or the one to set. Without it the number is not registered
        #[arg(long, env = "RECADO_PIN", hide_env_values = true)]
        pin: Option<String>,
        /// Leave its webhooks at the Meta app's own callback URL
        #[arg(long)]
        no_override: bool,
    },
    /// Make a link from which a client connects their own number, and print it
    Link {
        /// Whom it is for. The link's page shows it
        #[arg(long)]
        name: Option<String>,
    },
}

/// False if a step of connecting failed.
pub async fn run(options: Options) -> Result<bool> {
    let (client, as_json) = (options.remote.client()?, options.remote.json);
    match options.action.unwrap_or(Action::List) {
        Action::List => list(&client, as_json).await?,
        Action::Link { name } => link(&client, name, as_json).await?,
        Action::Connect { number, pin, no_override } => {
            let pin = pin.filter(|pin| !pin.trim().is_empty());
            return connect(&client, &number, &ConnectOptions { pin, override_callback: Some(!no_override) }, as_json)
                .await;
        }
    }
    Ok(true)
}

async fn list(client: &Client, as_json: bool) -> Result<()> {
    let numbers = client.call::<ListPhoneNumbers>().all().await?;
    if as_json {
        return output::json(&numbers);
    }
    let rows = numbers.into_iter().map(|number| {
        let webhook = number.last_webhook_accepted_at.map_or("never".to_owned(), output::time);
        let held = number.held.map(|hold| hold.error).unwrap_or_default();
        [number.number, number.id, webhook, held]
    });
    output::table(["NUMBER", "ID", "LAST WEBHOOK", "HELD FOR"], rows);
    Ok(())
}

async fn connect(client: &Client, wanted: &str, options: &ConnectOptions, as_json: bool) -> Result<bool> {
    let numbers = client.call::<ListPhoneNumbers>().all().await?;
    let number = numbers.iter().find(|number| number.id == wanted || same_contact(&number.number, wanted));
    let number = number.with_context(|| {
        let known = numbers.iter().map(|number| number.number.as_str()).collect::<Vec<_>>().join(", ");
        format!("the tenant has no number {wanted}. It has: [{known}]")
    })?;
    let result = client.call::<ConnectPhoneNumber>().at([&number.id]).body(options).send().await?;
    if as_json {
        return output::json(&result).map(|()| result.connected);
    }
    for step in &result.steps {
        let outcome = match step.outcome {
            StepOutcome::Done => style("ok  ").green(),
            StepOutcome::Skipped => style("skip").dim(),
            StepOutcome::Failed => style("FAIL").red().bold(),
        };
        say!("{outcome}  {}: {}", json!(step.step).as_str().unwrap_or_default(), output::one_line(&step.detail));
    }
    say!("{} is {}connected.", output::one_line(&number.number), if result.connected { "" } else { "not " });
    Ok(result.connected)
}

/// The link is alone on standard output, so that a shell can capture it.
async fn link(client: &Client, name: Option<String>, as_json: bool) -> Result<()> {
    let link = client.call::<CreateSignupLink>().body(&NewSignupLink { name }).send().await?;
    if as_json {
        return output::json(&link);
    }
    eprintln!("The link connects one number, until {}. It is shown only this once:", output::time(link.expires_at));
    say!("{}", output::one_line(link.url.unwrap_or_default()));
    Ok(())
}
