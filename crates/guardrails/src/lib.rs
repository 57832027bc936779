//! The checks that read text: the urgency screen on what customers write, and the claim and figure checks on what
//! agents answer.
//!
//! All of it is pure and takes time linear in the text. `docs/detectors.md` explains the rules in `vocabulary/`.

mod backing;
pub mod bookings;
pub mod claim_model;
pub mod claims;
pub mod consent;
mod cues;
mod evidence;
mod figures;
pub mod fold;
mod hash;
pub mod language;
pub mod learned;
mod names;
pub mod parting;
mod passage;
pub mod phrases;
pub mod promises;
mod proofs;
mod question;
pub mod receipts;
pub mod reply;
mod rules;
pub mod suicide;
pub mod tables;
mod tokens;
pub mod urgency;
pub mod writes;
