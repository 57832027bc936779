//! A tenant's WhatsApp numbers.

use crate::{List, Time};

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
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct NewPhoneNumber {
        #[serde(default)]
        pub channel: Channel,
        /// With its country code, in any usual spelling.
        pub number: String,
        pub config: WhatsappConfig,
    }

    /// The three credentials are write-only, and read back masked.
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
    }

    /// What is left out or masked stays as it is.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct WhatsappConfigPatch {
        pub phone_number_id: Option<String>,
        pub access_token: Option<String>,
        pub app_secret: Option<String>,
        pub verify_token: Option<String>,
        pub api_base_url: Option<String>,
    }
}

patch! {
    pub struct PhoneNumberPatch {
        pub channel: Channel,
        pub number: String,
        pub config: WhatsappConfigPatch,
    }
}
