//! A tenant's own model providers.

use recado_types::plan::ProviderKind;

use crate::{Document, List, Time};

/// The names of the providers that use the operator's keys.
pub const OPERATORS_PROVIDERS: [&str; 3] = ["openai", "anthropic", "gemini"];

/// A provider's default `base_url`.
pub fn vendor_url(kind: ProviderKind) -> &'static str {
    match kind {
        ProviderKind::Openai | ProviderKind::OpenaiResponses => "https://api.openai.com/v1",
        ProviderKind::Anthropic => "https://api.anthropic.com",
        ProviderKind::Gemini => "https://generativelanguage.googleapis.com",
    }
}

operations! {
    /// Add a model provider
    CreateProvider: POST "/v1/llm-providers" Full, query crate::DryRun, body NewProvider => 201 Provider;
    /// List model providers
    ListProviders: GET "/v1/llm-providers" Full, paged => 200 List<Provider>;
    /// Get a model provider
    GetProvider: GET "/v1/llm-providers/{id}" Full => 200 Provider;
    /// Edit a model provider
    ///
    /// Moving `base_url` to another origin needs `api_key` again. A `kind` of another vendor's moves the old vendor's
    /// own address to the new one's, and needs any other address to be given.
    UpdateProvider: PATCH "/v1/llm-providers/{id}" Full, query crate::DryRun, body ProviderPatch => 200 Provider;
    /// Delete a model provider that nothing uses
    DeleteProvider: DELETE "/v1/llm-providers/{id}" Full => 204 ();
}

dto! {
    pub struct Provider {
        pub id: String,
        pub name: String,
        pub kind: ProviderKind,
        pub base_url: String,
        /// Masked. Null if the provider has none.
        pub api_key: Option<String>,
        pub prices: Document,
        pub created_at: Time,
        pub updated_at: Time,
        pub warnings: Vec<String>,
    }

    pub struct NewProvider {
        /// What an agent's `provider` says.
        pub name: String,
        pub kind: ProviderKind,
        /// As the vendor's SDK takes it. Default: the vendor's own.
        pub base_url: Option<String>,
        /// Write-only. Leave it out for a server that takes none.
        pub api_key: Option<String>,
        /// `{MODEL: {input, cached_input, cache_write, output}}` in USD per million tokens.
        pub prices: Option<Document>,
    }
}

patch! {
    pub struct ProviderPatch {
        pub name: String,
        pub kind: ProviderKind,
        /// Null goes back to the vendor's own.
        pub base_url: Option<String>,
        /// The mask keeps the stored key, and null removes it.
        pub api_key: Option<String>,
        pub prices: Option<Document>,
    }
}
