//! `recado chat`.

use anyhow::Result;
use recado_api::messages::{Chat, ChatMessage};
use recado_client::chat::{HELP, Terminal, describe};

use crate::output;
use crate::remote::{self, Remote};

#[derive(clap::Args)]
pub struct Options {
    /// Send this one message. Without it, each line of standard input is one
    #[arg(required_if_eq("json", "true"))]
    text: Option<String>,
    /// A binding's name or id, if there are several
    #[arg(long)]
    binding: Option<String>,
    /// Talk to this version in place of the one that is bound: a number, an id or `latest`
    #[arg(long)]
    version: Option<String>,
    /// Who is writing: any name, or a phone number, which tools are given
    #[arg(long, default_value = "terminal")]
    contact: String,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(options: Options) -> Result<()> {
    let client = options.remote.client()?;
    let binding = remote::binding(&client, options.binding.as_deref()).await?;
    let mut message = ChatMessage { contact: options.contact, ..ChatMessage::default() };
    if let Some(version) = &options.version {
        message.agent_version_id = Some(remote::version(&client, &binding, version).await?.id);
    }
    let Some(text) = options.text else {
        eprintln!("You are a customer of {}, whose tools make real calls.\n{HELP}", output::one_line(&binding.name));
        return Ok(Terminal::new(&client, &binding.id, message).talk().await?);
    };
    let reply = client.call::<Chat>().at([&binding.id]).body(&ChatMessage { text, ..message }).send().await?;
    if options.remote.json {
        return output::json(&reply);
    }
    describe(&reply).iter().for_each(|line| say!("{}", output::plain(line)));
    Ok(())
}
