//! The black-box suite: one module per subject.
//!
//! Tests mostly wait, so run them wide: `cargo test -p recado-tests -- --test-threads=16`.

mod api;
mod bursts;
mod caps;
mod chaos;
mod chat;
mod claims;
mod cli;
mod clocks;
mod contacts;
mod crashes;
mod demo;
mod desk;
mod dialogues;
mod escalation;
mod events;
mod figures;
mod forgetting;
mod humans;
mod import;
mod isolation;
mod media;
mod model_quirks;
mod money;
mod new_numbers;
mod numbers;
mod open_questions;
mod operations;
mod outages;
mod postgres;
mod prompts;
mod ready;
mod references;
mod restoring;
mod routing;
mod samples;
mod sandbox;
mod script;
mod sending;
mod tools;
mod turn;
mod urgency;
mod vendors;
mod webhook;
mod writes;
