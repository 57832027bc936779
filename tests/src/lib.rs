//! Runs the built `recado` and watches it as a tenant, a customer or an outside service would.
//!
//! Most tests start from [`Clinic::open`]. `RECADO_TEST_HOST=spin` runs them on the `spin` found on PATH,
//! and `RECADO_TEST_DATABASE=postgres` on a throw-away Postgres.

mod api;
mod channel;
mod clinic;
mod customer;
mod database;
mod guest;
mod meta;
pub mod mocks;
mod postgres;
mod process;
mod python;
mod server;
mod setup;
mod support;

pub use api::{Api, Response};
pub use channel::{Channel, IDENTITY_SECRET, PAGE_ID, SITE, TRANSFER_TO, TWILIO_TOKEN};
pub use clinic::Clinic;
pub use customer::Customer;
pub use database::Database;
pub use guest::{Guest, Heard, Then};
pub use meta::{ACCOUNT_ID, APP_ID, APP_SECRET, PHONE_NUMBER_ID, VERIFY_TOKEN, envelope, signature};
pub use mocks::cloud::{Cloud, Fate, Sent};
pub use mocks::endpoint::Endpoint;
pub use mocks::model::{Model, Prompt, Reply, Said, calls, fails, says};
pub use mocks::{Answer, Gate, Request};
pub use postgres::{Cluster, Postgres};
pub use process::{Folder, Process};
pub use python::{PythonServer, python};
pub use serde_json::{Value, json};
pub use server::{ADMIN_KEY, Launch, Server, Storage, TICK_TOKEN};
pub use setup::{ERP_KEY, MODEL, SYSTEM_PROMPT, Setup, notice};
pub use support::{
    DAY, HOUR, Json, eventually, has_program, merged, on_postgres, on_spin, repo_root, skip, unique, until,
    uses_sqlite_files,
};
