//! Whether an agent answers on each channel, and whether its vendor and Recado accept each other.

use recado_api::bindings::Binding;
use recado_api::channels::{Channel, ChannelKind};
use url::Url;

use super::numbers::{held, last_webhooks};
use super::{Examination, Status};
use crate::channels;

const BIND: &str =
    "Add one under `bindings`, with `channel` and this name. One with no `channel` serves only WhatsApp.";
const TOKEN: &str = "Set config.access_token to a token from Meta that is valid and may send this account's messages.";
const APP_SECRET: &str = "Set config.app_secret to that of the Meta app that sends its webhooks.";
const AUTH_TOKEN: &str = "Set config.auth_token to the Twilio account's, and give Twilio the webhook URL unchanged.";

impl Examination<'_> {
    pub(super) fn channel(&mut self, channel: &Channel, bindings: &[Binding]) {
        let check = &format!("channel {}", channel.name);
        match bindings.iter().find(|binding| binding.active && binding.channel_id.as_ref() == Some(&channel.id)) {
            Some(binding) => self.add(check, Status::Ok, format!("{} answers it", binding.name), ""),
            None => self.add(check, Status::Warning, "no active binding answers it", BIND),
        }
        if let Some(hold) = &channel.held {
            self.add(check, Status::Failed, held(hold), TOKEN);
        }
        if channels::is_on_no_site(channel) {
            self.add(check, Status::Note, "it has no config.allowed_origins, so only its hosted page works", "");
        }
        if channel.webhook_url.is_some() {
            let (accepted, refused) = (channel.last_webhook_accepted_at, channel.last_webhook_refused_at);
            let status = if refused > accepted { Status::Warning } else { Status::Note };
            let remedy = if channel.kind == ChannelKind::TwilioVoice { AUTH_TOKEN } else { APP_SECRET };
            self.add(check, status, last_webhooks(accepted, refused), remedy);
        }
    }
}

/// A web chat that only the server's own machine can open, like the demo's, is still being tried out.
pub(super) fn brings_customers(channel: &Channel, binding: &Binding) -> bool {
    let page = channel.chat_url.as_deref().and_then(|url| Url::parse(url).ok());
    let is_local = page.is_some_and(|page| matches!(page.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")));
    binding.channel_id.as_ref() == Some(&channel.id) && !is_local
}
