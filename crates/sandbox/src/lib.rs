//! The sandbox: example tools for a made-up business. No I/O.
//!
//! [`TOOLS`] declares them, and [`run`] decides one call from a tenant's entries. The store links only the catalogue.

mod areas;
mod call;
mod catalogue;
mod example;
mod tool;

pub use areas::{MAX_ENTRIES, run};
pub use call::{Done, Refusal};
pub use catalogue::TOOLS;
pub use example::{Example, example};
pub use tool::{Tool, find};

/// The same tools and rules as one Python file, for tenants to start their own endpoint from.
pub const ENDPOINT_CODE: &str = include_str!("../endpoint.py");

type Object = serde_json::Map<String, serde_json::Value>;
