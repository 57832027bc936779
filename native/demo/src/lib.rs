//! `recado up --demo`: a booking agent on the sandbox's agenda, set up through the public API like any other.

mod model;
mod outside;
mod price_list;
mod provision;
mod script;
mod shop;
mod site;
mod state;
mod web_chat;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use recado_api::messages::ChatMessage;
use recado_client::Client;
use recado_client::chat::{HELP, Terminal};

use crate::model::Model;
use crate::site::Site;
use crate::state::State;
use crate::web_chat::Origins;

/// The server's variables, by lower-case name.
type Variables = BTreeMap<String, String>;

pub struct Demo {
    file: PathBuf,
    earlier: State,
    model: Model,
    /// For the stand-in model, the pretend shop and the sample site.
    listener: TcpListener,
}

impl Demo {
    /// Before the server starts: gives it any model key, and lets it reach the stand-in.
    pub fn prepare(state_dir: &Path, variables: &mut Variables) -> Result<Self> {
        let file = state_dir.join(state::FILE);
        let earlier = State::read(&file)?;
        let listener = listen(earlier.port())?;
        let allowed = variables.entry("allow_private_hosts".into()).or_default();
        *allowed = format!("{},{allowed}", listener.local_addr()?);
        let model = Model::choose(variables, |name| std::env::var(name).ok());
        // So that `recado init`'s agent answers on any tenant of a demo that has no key for OpenAI.
        if variables.get("openai_api_key").is_none_or(|key| key.trim().is_empty()) {
            variables.insert("openai_api_key".into(), model::STAND_IN.provider.into());
            variables.insert("openai_base_url".into(), format!("http://{}/v1", listener.local_addr()?));
        }
        Ok(Self { file, earlier, model, listener })
    }

    /// Sets the agent up, and talks until standard input ends. The stand-in serves for as long as the runtime does.
    pub async fn run(self, url: &str, admin_key: &str) -> Result<()> {
        let demo_url = format!("http://{}", self.listener.local_addr()?);
        self.listener.set_nonblocking(true)?;
        let site = Site::default();
        tokio::spawn(outside::serve(tokio::net::TcpListener::from_std(self.listener)?, site.clone()));

        let api_key = provision::tenant_key(url, admin_key, self.earlier.api_key).await;
        let api_key = api_key.context("cannot set up the demo's tenant")?;
        let client = Client::new(url, &api_key)?;
        let binding_id = provision::agent(&client, &self.model, &demo_url).await;
        let binding_id = binding_id.context("cannot set up the demo's agent")?;
        price_list::add(&client, &binding_id).await.context("cannot set up the demo's price list")?;
        let origins = Origins { now: &demo_url, earlier: &self.earlier.demo_url };
        site.publish(&web_chat::add(&client, &binding_id, origins).await.context("cannot set up the demo's web chat")?);
        let state = State { url: url.into(), api_key, binding_id, demo_url };
        state.write(&self.file)?;

        let State { api_key, binding_id, demo_url, .. } = &state;
        println!(
            r#"
The demo is ready: a clinic's booking agent, with the sandbox's agenda and a price list.

  Model      {model}
  Website    {demo_url} (a sample site with the chat widget)
  API        {url}
  Portal     {url}/portal (sign in with the API key)
  API key    {api_key}
  Admin key  {admin_key}
  For curl   source {file}

  curl {url}/v1/agent-bindings/{binding_id}/chat -H 'X-API-Key: {api_key}' -H 'Content-Type: application/json' -d '{{"contact": "curl", "text": "What is free tomorrow?"}}'

Write as a customer would: "I need an appointment tomorrow", "How much is a filling?" or "Quiero un turno para el lunes".
{HELP} Ctrl-C stops the server.
"#,
            model = self.model,
            file = self.file.display(),
        );
        let message = ChatMessage { contact: "terminal".into(), ..ChatMessage::default() };
        // The server is still of use without a terminal.
        _ = Terminal::new(&client, binding_id, message).talk().await;
        eprintln!("The chat has ended, and the server goes on. Ctrl-C stops it.");
        Ok(())
    }
}

/// On the same port as before if it can, since tools that were made by hand have it in their URLs.
fn listen(earlier_port: Option<u16>) -> Result<TcpListener> {
    if let Some(port) = earlier_port {
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Ok(listener) => return Ok(listener),
            Err(error) => eprintln!("RECADO_DEMO_URL changes, since its port {port} cannot be used again: {error}"),
        }
    }
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on loopback for the stand-in model")
}
