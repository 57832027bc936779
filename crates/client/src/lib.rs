//! A typed client of Recado's API, and a chat in the terminal.
//!
//! ```text
//! let agent = client.call::<GetAgent>().at([&id]).send().await?;
//! ```

#[cfg(feature = "native")]
pub mod chat;
mod client;
mod error;
#[cfg(feature = "native")]
mod network;
pub mod transport;

pub use client::{Call, Client};
pub use error::Error;
