//! Tools without the I/O: checking a draft, building a call's requests, and reading their answers.
//!
//! Every format lowers to one [`Declaration`] (see [`draft`]). A call then goes through
//! [`Declaration::check_arguments`], [`Declaration::prepare`] and [`Declaration::conclude`].

mod answer;
mod approval;
mod arguments;
mod confirms;
pub mod connection;
mod context;
mod declaration;
pub mod draft;
mod identity;
pub mod mcp;
mod mending;
mod path;
mod redact;
mod request;
mod schema;
mod screen;
mod template;
mod words;

pub use answer::{Answer, MAX_READ_BYTES, MAX_SHOWN_BYTES, Outcome, Status, decode_body};
pub use declaration::Declaration;
pub use identity::trusting_a_given_phone;
pub use redact::Redactor;
pub use request::url::encode as percent_encode;
pub use request::{Inputs, Prepared, Protocol};
pub use screen::Screen;
