//! The WhatsApp Cloud API's formats: webhooks in, requests out. Nothing here does I/O or reads a clock.

pub mod contact;
pub mod errors;
pub mod format;
mod graph;
mod json;
mod length;
pub mod media;
pub mod number;
pub mod send;
pub mod signature;
pub mod template;
pub mod webhook;
