//! Which kinds of proof can back which kinds of claim.

use recado_types::common::Action::*;

use super::Judge;
use crate::claims::{Basis, Claim};
use crate::cues;
use crate::evidence::listed;
use crate::passage::Passage;
use crate::proofs::{Proof, Source};

const QUEUE: cues::Cue = cues::Cue("wait* esper* wart*");

impl<'a> Judge<'a> {
    pub(super) fn is_of_kind(&self, proof: &Proof, claim: &Claim, passage: &Passage) -> bool {
        let is_write = matches!(proof.source, Source::ThisTurn | Source::EarlierTurn);
        let of_a_file = passage.mentions("record");
        if proof.source == Source::Enclosure {
            return claim.action == Sent && !cues::MAIL.among(passage.clause());
        }
        if proof.source == Source::Request {
            let asked = cues::REQUEST.among(passage.sentence());
            return match claim.action {
                Registered => asked || !of_a_file || is_queued(proof) && QUEUE.among(passage.clause()),
                Sent => asked,
                _ => asked && claim.basis == Basis::Learned || cues::REQUEST.among(passage.words()),
            };
        }
        // Beside the news that it was cancelled or moved, a booking is spoken of as it was.
        let undoes = |other: &Claim| matches!(other.action, Cancelled | Rescheduled | Updated);
        if proof.voided && !self.reading.claims.iter().any(undoes) {
            return false;
        }
        match (claim.action, proof.action) {
            (_, Booked | Rescheduled) if claim.basis == Basis::Implied => true,
            // An order is fetched, and a course attended, at some time too.
            (_, shown) if claim.basis == Basis::Implied => {
                matches!(shown, Registered | Updated) && (proof.source == Source::ThisTurn || proof.facts.is_dated())
            }
            _ if claim.basis == Basis::Learned && proof.source == Source::ThisTurn => true,
            _ if claim.basis == Basis::Learned && is_write && passage.shares_a_name_with(&proof.facts) => true,
            (Booked, Rescheduled) | (Updated, Rescheduled) | (Registered, Updated) => true,
            // Without a tool for it, an appointment is moved by cancelling it and booking anew.
            (Rescheduled | Updated, Booked) => {
                proof.source == Source::Record && claim.action == Rescheduled && !passage.is_own()
                    || is_write && self.proofs.all.iter().any(|other| other.action == Cancelled && (other.source == proof.source || other.source == Source::EarlierTurn && self.is_recent(other.place)))
                    // "I added a high chair" is part of the booking, if the call had it.
                    || proof.source == Source::ThisTurn && claim.action == Updated && passage.shares_a_name_with(&proof.facts)
            }
            (Rescheduled | Booked, Updated) => is_write && proof.facts.is_dated(),
            (Updated, Registered) => {
                is_write && (proof.source == Source::ThisTurn || passage.shares_a_name_with(&proof.facts))
            }
            (Registered, Booked | Rescheduled) | (Deleted, Cancelled | Updated) => !of_a_file,
            // An order or a sign-up is "confirmed" too, but only a booking is "booked".
            (Booked, Registered) => {
                let is_on_a_day = proof.facts.is_dated() && passage.subjects.iter().any(|subject| subject.is_dated());
                let names_a_booking = cues::BOOKING.among(passage.clause());
                passage.mentions("errand")
                    || is_write
                        && !names_a_booking
                        && (is_on_a_day
                            || !cues::BOOKS.among(passage.words())
                                && (cues::ORDERS.among(passage.clause())
                                    || cues::SEAT.among(passage.clause()) && !is_queued(proof)))
            }
            // A "devolución" that is created is a return.
            (Refunded, Registered) => {
                is_write && cues::Cue("cread* criad* registrad* abiert* abert* generad*").among(passage.words())
            }
            // In the Andes a bill is "cancelado" once it is paid.
            (Cancelled, Paid) => {
                !passage.is_own()
                    && cues::Cue("pag*").among(passage.sentence())
                    && cues::Cue("cancelad*").among(passage.words())
                    && !cues::BOOKING.among(passage.clause())
            }
            (Cancelled, Deleted) => {
                !cues::BOOKING.among(passage.clause())
                    || passage.shares_a_name_with(&proof.facts)
                    || proof.facts.is_dated()
            }
            // Taking someone off a mailing list is an update to the endpoint.
            (Cancelled, Updated) => {
                is_write
                    && !cues::BOOKING.among(passage.clause())
                    && cues::MAILINGS.among(passage.clause())
                    && passage.shares_a_name_with(&proof.facts)
            }
            // A voucher is issued, added or sent, and a request is made or sent.
            (Registered | Updated | Refunded, Sent) => {
                is_write
                    && passage.shares_a_name_with(&proof.facts)
                    && (claim.action != Refunded || !proof.facts.by_mail)
            }
            (Sent, Refunded) => {
                cues::Cue("refund* reembols* estorn* erstattung ruckerstattung").among(passage.clause())
                    && !cues::MAIL.among(passage.clause())
                    && !cues::Cue("confirm* receipt comprobante comprovante").among(passage.clause())
            }
            (Sent, Registered) => is_write && cues::REQUEST.among(passage.clause()),
            (Registered, Cancelled | Paid | Refunded | Deleted) => {
                is_write && !of_a_file && !passage.mentions("errand")
                    || is_write && cues::REQUEST.among(passage.clause())
            }
            (Sent, Sent) => is_write || proof.facts.by_mail || !cues::MAIL.among(passage.clause()),
            (claimed, shown) => claimed == shown,
        }
    }
}

/// The write led to a waiting list.
fn is_queued(proof: &Proof) -> bool {
    proof.facts.values.iter().chain(&proof.facts.keys).any(|name| listed(QUEUE.0, name))
}
