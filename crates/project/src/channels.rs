//! What the commands say of a channel.

use recado_api::channels::{Channel, ChannelKind, INSTAGRAM_FIELDS, MESSENGER_FIELDS};
use serde_json::{Value, json};

pub fn kind_name(kind: ChannelKind) -> String {
    json!(kind).as_str().unwrap_or_default().to_owned()
}

/// A web chat that only its hosted page can show.
pub fn is_on_no_site(channel: &Channel) -> bool {
    let origins = channel.config.get("allowed_origins").and_then(Value::as_array);
    channel.kind == ChannelKind::Web && origins.is_none_or(Vec::is_empty)
}

/// What to paste where, a line for each thing.
pub fn setup(name: &str, channel: &Channel) -> Vec<String> {
    let line = |what: &str, value: &Option<String>| value.as_ref().map(|value| format!("{what} {name}: {value}"));
    let meta = |fields: &str| {
        vec![
            line("Give Meta your verify token and this callback URL for", &channel.webhook_url),
            line("Subscribe to these webhook fields for", &Some(fields.into())),
        ]
    };
    let lines = match channel.kind {
        ChannelKind::Web => vec![
            line("Link to this page for", &channel.chat_url),
            line("Paste this into your site for", &channel.embed),
            is_on_no_site(channel).then(|| "That works once the site is in its config.allowed_origins.".into()),
        ],
        ChannelKind::Voice => vec![
            line("Give the voice platform this custom model URL for", &channel.base_url),
            line("Give it this API key, which is shown only now, for", &channel.api_key).or_else(|| {
                Some("Its API key is not shown again. `recado channels rotate-key` makes a new one.".into())
            }),
        ],
        ChannelKind::TwilioVoice => {
            vec![line("Give Twilio this POST webhook, under \"A call comes in\", for", &channel.webhook_url)]
        }
        ChannelKind::Messenger => meta(MESSENGER_FIELDS),
        ChannelKind::Instagram => meta(INSTAGRAM_FIELDS),
    };
    lines.into_iter().flatten().collect()
}
