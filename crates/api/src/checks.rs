//! Secrets are write-only, so only the server can find out whether one still works.

use crate::Time;

operations! {
    /// Try a model provider's key
    ///
    /// It asks for the provider's list of models, which costs nothing.
    CheckProvider: POST "/v1/llm-providers/check" Full, body ProviderName => 200 CredentialCheck;
    /// Try a number's credentials, and ask Meta whether it can send
    ///
    /// It reads the number from the Cloud API, and sends no message.
    CheckPhoneNumber: POST "/v1/phone-numbers/{id}/check" Full => 200 NumberCheck;
}

dto! {
    pub struct ProviderName {
        /// As an agent names it: one of the tenant's providers, else one on the operator's key.
        pub provider: String,
    }

    pub struct CredentialCheck {
        pub outcome: CheckOutcome,
        pub detail: String,
    }

    pub struct NumberCheck {
        pub outcome: CheckOutcome,
        pub detail: String,
        /// Meta's, such as `CONNECTED`.
        pub status: Option<String>,
        /// Meta's `health_status`: `AVAILABLE`, `LIMITED` or `BLOCKED`.
        pub can_send_message: Option<String>,
        /// What stands in the way, or limits the number.
        pub problems: Vec<String>,
        pub not_tested: Vec<String>,
        pub last_webhook_accepted_at: Option<Time>,
        pub last_webhook_refused_at: Option<Time>,
    }

    /// `unclear` is an answer that says nothing about the credential, such as a 500.
    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum CheckOutcome {
        Accepted,
        Refused,
        Missing,
        Unreachable,
        Unclear,
    }
}
