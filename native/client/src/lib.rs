//! A typed client of Recado's API, and a chat in the terminal.
//!
//! ```text
//! let agent = client.call::<GetAgent>().at([&id]).send().await?;
//! ```

pub mod chat;
mod client;
mod error;

pub use client::{Call, Client};
pub use error::Error;
