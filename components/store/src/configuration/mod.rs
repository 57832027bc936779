//! What tenants and the operator declare.

mod agents;
mod alerts;
mod assets;
mod assignment;
mod bindings;
mod channel_secrets;
mod channels;
mod connections;
mod health;
mod idempotency;
mod keys;
mod knowledge_plan;
mod models;
mod names;
mod number_credentials;
mod phone_numbers;
mod plan;
mod providers;
mod push;
mod sandbox_tools;
mod sealed;
mod secrets;
mod signups;
mod table;
mod templates;
pub mod tokens;
mod tools;
mod version_tools;
mod versions;
mod webhook_endpoints;

pub use alerts::{alert, alerts_of, note_attempt};
pub use assets::drop_an_asset;
pub use assignment::{assign, assign_to_binding};
pub use bindings::number_to_write_from;
pub use channel_secrets::{access_of, channel_webhook_secrets, channels_verify_token, open_channel};
pub use channels::settings_of;
pub use idempotency::{expire, forget_thread};
pub use keys::{issue as issue_key, withdraw_links_of};
pub use knowledge_plan::{fits_in_prompt, require_clients_agree, search_scope};
pub use models::{model_choice, require_provider};
pub use number_credentials::{
    ACCESS_COLUMNS, channel_access, is_verify_token, read_access, shared_secrets, webhook_secrets,
};
pub use phone_numbers::note_webhook;
pub use plan::{plan, tool_access};
pub use push::{audience, forget_subscription, forget_subscriptions_of};
pub use sealed::Sealed;
pub use table::{Table, duplicate, edit, id_cursor, require_tenant, require_unreferenced, withdraw};
pub use templates::{catalogue, note_template_change};
pub use webhook_endpoints::open_endpoint;
