//! `recado channels`.

use anyhow::{Context, Result};
use recado_api::channels::{Channel, ListChannels, RotateChannelKey};

use crate::remote::Remote;
use crate::{channels, output};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List channels (the default)
    List,
    /// Show what to paste where for a channel
    Show {
        /// Its name or id
        channel: String,
    },
    /// Give a voice channel a new API key, and print it. The old one stops at once
    RotateKey {
        /// Its name or id
        channel: String,
    },
}

pub async fn run(options: Options) -> Result<()> {
    let (client, as_json) = (options.remote.client()?, options.remote.json);
    let all = client.call::<ListChannels>().all().await?;
    match options.action.unwrap_or(Action::List) {
        Action::List if as_json => output::json(&all)?,
        Action::List => list(all),
        Action::Show { channel } if as_json => output::json(find(&all, &channel)?)?,
        Action::Show { channel } => {
            let channel = find(&all, &channel)?;
            channels::setup(&channel.name, channel).iter().for_each(|line| say!("{}", output::one_line(line)));
        }
        Action::RotateKey { channel } => {
            let rotated = client.call::<RotateChannelKey>().at([&find(&all, &channel)?.id]).send().await?;
            if as_json {
                return output::json(&rotated);
            }
            // The key is alone on standard output, so that a shell can capture it.
            eprintln!("The old key has stopped. The new one is shown only this once:");
            say!("{}", output::one_line(rotated.api_key.unwrap_or_default()));
        }
    }
    Ok(())
}

fn find<'a>(all: &'a [Channel], wanted: &str) -> Result<&'a Channel> {
    all.iter().find(|channel| channel.id == wanted || channel.name == wanted).with_context(|| {
        let known = all.iter().map(|channel| channel.name.as_str()).collect::<Vec<_>>().join(", ");
        format!("the tenant has no channel {wanted}. It has: [{known}]")
    })
}

fn list(all: Vec<Channel>) {
    let rows = all.into_iter().map(|channel| {
        let address = channel.chat_url.or(channel.base_url).or(channel.webhook_url).unwrap_or_default();
        let held = channel.held.map(|hold| hold.error).unwrap_or_default();
        [channel.name, channels::kind_name(channel.kind), address, held]
    });
    output::table(["CHANNEL", "KIND", "ADDRESS", "HELD FOR"], rows);
}
