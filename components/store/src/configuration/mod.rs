//! What tenants and the operator declare.

mod access;
mod agents;
mod assignment;
mod bindings;
mod built_in;
mod connections;
mod health;
mod idempotency;
mod keys;
mod models;
mod names;
mod phone_numbers;
mod plan;
mod providers;
mod sealed;
mod secrets;
mod table;
mod tenants;
mod tokens;
mod tools;
mod version_tools;
mod versions;
mod webhook_endpoints;

pub use assignment::{assign, assign_to_binding};
pub use bindings::binding_number;
pub use idempotency::{expire, forget_thread};
pub use models::model_choice;
pub use phone_numbers::{NumberCredentials, channel_access, number_credentials};
pub use plan::plan;
pub use webhook_endpoints::endpoint_secret;
