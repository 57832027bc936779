//! Turns an OpenAPI or Swagger document, or an MCP server's list, into ordinary tools. No I/O.
//!
//! Documents are read leniently, as plain JSON: a fault costs only the operations that it touches.

mod connection;
mod document;
mod history;
pub mod mcp;
mod names;
pub mod openapi;
mod plan;
mod remarks;
mod schema;
mod text;

use recado_address::Guard;

pub use crate::connection::Connection;
pub use crate::plan::{Draft, Earlier, Import, Scheme, Skipped};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub guard: &'a Guard,
    pub connection: Option<&'a Connection>,
    pub only: Option<&'a [String]>,
    pub prefix: Option<&'a str>,
    pub client: Option<&'a str>,
    /// `None` leaves each tool's `request.send_token` as it is.
    pub send_token: Option<bool>,
    /// The tenant's tools, imported or not.
    pub earlier: &'a [Earlier],
}
