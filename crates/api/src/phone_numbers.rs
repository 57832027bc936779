//! A tenant's WhatsApp numbers.

use std::collections::BTreeMap;

use crate::{List, Patch, Time, Usd};

pub const DEFAULT_API_BASE_URL: &str = "https://graph.facebook.com/v25.0";

operations! {
    /// Register a number
    CreatePhoneNumber: POST "/v1/phone-numbers" Full, query crate::DryRun, body NewPhoneNumber => 201 PhoneNumber;
    /// List numbers
    ListPhoneNumbers: GET "/v1/phone-numbers" Full, paged => 200 List<PhoneNumber>;
    /// Get a number
    GetPhoneNumber: GET "/v1/phone-numbers/{id}" Full => 200 PhoneNumber;
    /// Edit a number
    ///
    /// Moving `config.api_base_url` to another origin needs `config.access_token` again.
    UpdatePhoneNumber: PATCH "/v1/phone-numbers/{id}" Full, query crate::DryRun, body PhoneNumberPatch => 200 PhoneNumber;
    /// Delete a number that no binding names
    DeletePhoneNumber: DELETE "/v1/phone-numbers/{id}" Full => 204 ();
    /// Have Meta register the number and send its webhooks here
    ///
    /// Each step says how it went. It is safe to repeat, but Meta allows ten registrations in 72 hours.
    ConnectPhoneNumber: POST "/v1/phone-numbers/{id}/connect" Full, body ConnectOptions => 200 Connected;
}

dto! {
    #[derive(Copy, Default, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Channel {
        #[default]
        Whatsapp,
    }

    pub struct PhoneNumber {
        pub id: String,
        pub channel: Channel,
        pub number: String,
        pub config: WhatsappConfig,
        /// The callback URL to give Meta. A tenant's numbers all have the same one.
        pub webhook_url: String,
        /// The callback URL for a Meta app that several tenants share.
        pub shared_webhook_url: String,
        /// To within a minute.
        pub last_webhook_accepted_at: Option<Time>,
        /// When one that named this number last had a wrong signature.
        pub last_webhook_refused_at: Option<Time>,
        /// Staff also use it in the WhatsApp Business app, as a signup or an echo has shown.
        pub on_business_app: bool,
        /// Present while Meta refuses all that it sends. No turn runs meanwhile.
        pub held: Option<Hold>,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct Hold {
        pub error: String,
        pub retry_at: Time,
    }

    #[derive(Default)]
    pub struct ConnectOptions {
        /// Six digits: the number's two-step PIN, or the one to set. Without it the number is not registered.
        pub pin: Option<String>,
        /// False leaves the number's webhooks at the app's own callback URL. True by default.
        pub override_callback: Option<bool>,
    }

    pub struct Connected {
        /// No step failed.
        pub connected: bool,
        pub steps: Vec<ConnectStep>,
    }

    pub struct ConnectStep {
        pub step: Step,
        pub outcome: StepOutcome,
        pub detail: String,
    }

    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Step {
        Subscribe,
        Register,
        Override,
        /// Asks for the Business app's contacts and past chats.
        Sync,
    }

    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum StepOutcome {
        Done,
        Skipped,
        Failed,
    }

    pub struct NewPhoneNumber {
        #[serde(default)]
        pub channel: Channel,
        /// With its country code, in any usual spelling.
        pub number: String,
        pub config: WhatsappConfig,
    }

    /// The three credentials are write-only, and read back masked.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct WhatsappConfig {
        /// Meta's id for the number.
        pub phone_number_id: String,
        pub access_token: String,
        /// Verifies the signature of Meta's webhooks.
        pub app_secret: String,
        /// Any text. Meta sends it back when the webhook is set up.
        pub verify_token: String,
        /// With the version. Default: Meta's Graph API.
        pub api_base_url: Option<String>,
        /// The WhatsApp Business (or Messaging) account's id, for templates and for connecting.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub account_id: Option<String>,
        /// Sent with each message. Only for a token that reaches several Messaging accounts on this number.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub messaging_account_id: Option<String>,
        /// Dollars for one message, by Meta's category. `service` defaults to `utility`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rates: Option<BTreeMap<String, Usd>>,
        /// Meta's limit for the number, of which scheduled messages take half. By default 80, or 20 with the Business app.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub messages_per_second: Option<u32>,
    }

    /// What is left out or masked stays as it is.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct WhatsappConfigPatch {
        pub phone_number_id: Option<String>,
        pub access_token: Option<String>,
        pub app_secret: Option<String>,
        pub verify_token: Option<String>,
        /// Null goes back to Meta's Graph API.
        #[serde(default, skip_serializing_if = "Patch::is_absent")]
        pub api_base_url: Patch<Option<String>>,
        #[serde(default, skip_serializing_if = "Patch::is_absent")]
        pub account_id: Patch<Option<String>>,
        #[serde(default, skip_serializing_if = "Patch::is_absent")]
        pub messaging_account_id: Patch<Option<String>>,
        #[serde(default, skip_serializing_if = "Patch::is_absent")]
        pub rates: Patch<Option<BTreeMap<String, Usd>>>,
        #[serde(default, skip_serializing_if = "Patch::is_absent")]
        pub messages_per_second: Patch<Option<u32>>,
    }
}

patch! {
    pub struct PhoneNumberPatch {
        pub channel: Channel,
        pub number: String,
        pub config: WhatsappConfigPatch,
    }
}
