//! Every channel but WhatsApp, which has phone numbers.

use crate::phone_numbers::Hold;
use crate::{List, Object, Time};

/// The webhook fields to subscribe to at Meta.
pub const MESSENGER_FIELDS: &str = "messages, messaging_postbacks, message_echoes, message_deliveries";
pub const INSTAGRAM_FIELDS: &str = "messages, messaging_postbacks, messaging_seen";

operations! {
    /// Add a web chat, a phone line, a Facebook page or an Instagram account
    CreateChannel: POST "/v1/channels" Full, query crate::DryRun, body NewChannel => 201 Channel;
    /// List channels
    ListChannels: GET "/v1/channels" Full, paged => 200 List<Channel>;
    /// Get a channel
    GetChannel: GET "/v1/channels/{id}" Full => 200 Channel;
    /// Edit a channel
    ///
    /// Even a dry run needs the channel, whose kind says which settings it has.
    UpdateChannel: PATCH "/v1/channels/{id}" Full, query crate::DryRun, body ChannelPatch => 200 Channel;
    /// Give a `voice` channel a new `api_key`
    ///
    /// The old one stops at once.
    RotateChannelKey: POST "/v1/channels/{id}/rotate-key" Full => 200 Channel;
    /// Delete a channel, keeping its threads
    DeleteChannel: DELETE "/v1/channels/{id}" Full => 204 ();
}

dto! {
    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ChannelKind {
        Web,
        Voice,
        TwilioVoice,
        Messenger,
        Instagram,
    }

    pub struct Channel {
        pub id: String,
        pub kind: ChannelKind,
        pub name: String,
        /// What was set, with secrets masked.
        pub config: Object,
        /// For `web`: the tag to paste into the site.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub embed: Option<String>,
        /// For `web`: the hosted page, and the base of a visitor's routes.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub chat_url: Option<String>,
        /// For `voice`: the platform's custom model.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub base_url: Option<String>,
        /// For `voice`. Only the answer that creates or rotates it has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub api_key: Option<String>,
        /// For `twilio_voice`, `messenger` and `instagram`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub webhook_url: Option<String>,
        /// For `messenger` and `instagram`, when tenants share one Meta app.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub shared_webhook_url: Option<String>,
        /// Present while the vendor refuses every send.
        pub held: Option<Hold>,
        /// To within a minute. Null on a channel that has no `webhook_url`.
        pub last_webhook_accepted_at: Option<Time>,
        pub last_webhook_refused_at: Option<Time>,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct NewChannel {
        pub kind: ChannelKind,
        pub name: String,
        /// By kind. A star marks what is required.
        ///
        /// - `web`: `allowed_origins`, `title`, `color`, `greeting`, `language`, `call_button`, `identity_secret`
        /// - `voice`: `transfer_to`, `trust_caller_id`, `greeting`
        /// - `twilio_voice`: `auth_token`*, `transfer_to`, `trust_caller_id`, `greeting`, `language`, `voice`, `hints`
        /// - those three: `budget_percent`, `visitor_messages_per_minute`, `messages_per_minute`
        /// - `messenger`: `page_id`*, `access_token`*, `app_secret`*, `verify_token`*, `api_base_url`
        /// - `instagram`: the same, with `account_id`* in place of `page_id`
        pub config: Option<Object>,
    }
}

patch! {
    pub struct ChannelPatch {
        /// It cannot change.
        pub kind: ChannelKind,
        pub name: String,
        /// Changes the fields named. Null clears one, and the mask keeps a secret.
        pub config: Object,
    }
}
