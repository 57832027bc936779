//! The checks that read text: the urgency screen on what customers write, and the claim check on what agents answer.
//!
//! All of it is pure and takes time linear in the text. `docs/detectors.md` explains the rules in `vocabulary/`.

pub mod claims;
mod evidence;
mod fold;
pub mod language;
mod passage;
pub mod phrases;
pub mod receipts;
pub mod reply;
mod rules;
mod tokens;
pub mod urgency;
