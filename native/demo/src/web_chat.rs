//! The demo's agent on a web chat, which the sample site shows.

use anyhow::{Context, Result};
use recado_api::bindings::{BindingFilter, CreateBinding, GetBinding, ListBindings};
use recado_api::channels::{Channel, CreateChannel, ListChannels, UpdateChannel};
use recado_client::Client;
use serde_json::{Value, json};

use crate::provision::of;

const NAME: &str = "Demo website";
const GREETING: &str = "Hello! I can book an appointment or look up a price. Try \"What is free tomorrow?\"";

/// The sample site's origin, and what it was at the last start.
pub struct Origins<'a> {
    pub now: &'a str,
    pub earlier: &'a str,
}

/// Gives the tag to embed. A new chat answers as the binding `like` does.
pub async fn add(client: &Client, like: &str, origins: Origins<'_>) -> Result<String> {
    let channel = match client.call::<ListChannels>().all().await?.into_iter().find(|channel| channel.name == NAME) {
        Some(channel) => allow(client, channel, origins).await?,
        None => {
            let config = json!({
                "allowed_origins": [origins.now], "title": "Demo Dental", "color": "#0f766e", "greeting": GREETING,
            });
            let channel = json!({"kind": "web", "name": NAME, "config": config});
            client.call::<CreateChannel>().body(&of(channel)?).send().await?
        }
    };
    let filter = BindingFilter { channel_id: Some(channel.id.clone()), ..BindingFilter::default() };
    if client.call::<ListBindings>().query(&filter).first(1).await?.is_empty() {
        let like = client.call::<GetBinding>().at([like]).send().await?;
        let binding = json!({
            "name": NAME, "scope": "channel", "channel_id": channel.id, "agent_version_id": like.agent_version_id,
            "knowledge_base_ids": like.knowledge_base_ids, "params": {"debounceMs": 500},
        });
        client.call::<CreateBinding>().body(&of(binding)?).send().await?;
    }
    channel.embed.with_context(|| format!("the channel \"{NAME}\" is not a web chat"))
}

/// Follows the site to another port, and keeps any origin that somebody has added.
async fn allow(client: &Client, channel: Channel, origins: Origins<'_>) -> Result<Channel> {
    let mut allowed = channel.config.get("allowed_origins").and_then(Value::as_array).cloned().unwrap_or_default();
    if allowed.iter().any(|origin| origin == origins.now || origin == "*") {
        return Ok(channel);
    }
    allowed.retain(|origin| origin != origins.earlier);
    allowed.push(origins.now.into());
    let change = of(json!({"config": {"allowed_origins": allowed}}))?;
    Ok(client.call::<UpdateChannel>().at([channel.id]).body(&change).send().await?)
}
