#![allow(clippy::unwrap_used)]

mod embeddings;
mod failures;
mod fitting;
mod leaks;
mod money;
mod properties;
mod recordings;
mod replies;
mod requests;
mod sdk_types;
mod support;
mod voice;
