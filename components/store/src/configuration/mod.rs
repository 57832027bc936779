//! What tenants and the operator declare.

mod access;
mod agents;
mod alerts;
mod assignment;
mod bindings;
mod connections;
mod health;
mod idempotency;
mod keys;
mod models;
mod names;
mod phone_numbers;
mod plan;
mod providers;
mod push;
mod sandbox_tools;
mod sealed;
mod secrets;
mod table;
mod tokens;
mod tools;
mod version_tools;
mod versions;
mod webhook_endpoints;

pub use alerts::{alert, alerts_of, note_attempt};
pub use assignment::{assign, assign_to_binding};
pub use bindings::number_to_write_from;
pub use idempotency::{expire, forget_thread};
pub use keys::issue as issue_key;
pub use models::model_choice;
pub use phone_numbers::{channel_access, read_access, webhook_secrets};
pub use plan::{plan, tool_access};
pub use push::{audience, forget_subscription};
pub use table::{duplicate, edit, id_cursor};
pub use webhook_endpoints::open_endpoint;
