//! Secrets are write-only, so only the server can find out whether one still works.

operations! {
    /// Try a model provider's key
    ///
    /// It asks for the provider's list of models, which costs nothing.
    CheckProvider: POST "/v1/llm-providers/check" Full, body ProviderName => 200 CredentialCheck;
    /// Try a number's access token
    ///
    /// It reads the number from the Cloud API, and sends nothing.
    CheckPhoneNumber: POST "/v1/phone-numbers/{id}/check" Full => 200 CredentialCheck;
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
