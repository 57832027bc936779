#![allow(clippy::unwrap_used)]

mod failures;
mod money;
mod properties;
mod recordings;
mod replies;
mod requests;
mod sdk_types;
mod support;
mod voice;
