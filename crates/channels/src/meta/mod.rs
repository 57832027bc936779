//! What WhatsApp, Messenger and Instagram share.

pub(crate) mod graph;
pub(crate) mod json;
pub mod signature;
pub(crate) mod webhook;
