//! Decides whether what a reply claims was done is backed by what the tools did.

use jiff::ZonedDateTime;
use recado_types::common::Action;
use recado_types::history::Receipt;

use crate::claims::{Reading, distinct};
use crate::evidence::{Details, Facts, Fit, Record, Side, own_records, reported_records};
use crate::passage::Passage;

pub struct Evidence<'a> {
    pub receipts: &'a [Receipt],
    /// Receipts with this id are this turn's.
    pub run_id: &'a str,
    pub lookups: &'a [Lookup<'a>],
    /// In the binding's zone.
    pub now: ZonedDateTime,
}

/// A successful call of this turn that confirms nothing.
pub struct Lookup<'a> {
    pub tool: &'a str,
    pub arguments: &'a str,
    pub result: &'a str,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verdict {
    pub unbacked: Vec<Action>,
    /// The reply says that a person is taking over. An offer or a question does not.
    pub hands_over: bool,
}

pub fn check(text: &str, evidence: &Evidence) -> Verdict {
    let reading = Reading::of(text);
    if reading.claims.is_empty() {
        return Verdict { unbacked: Vec::new(), hands_over: reading.hands_over };
    }
    let proofs = Proofs::gather(evidence);
    let unbacked = reading.claims.iter().enumerate().filter(|(index, claim)| {
        let passage = Passage::of(text, &reading, *index, claim, evidence.now.date());
        !passage.subjects.iter().all(|subject| proofs.back(claim.action, subject, &passage))
    });
    Verdict { unbacked: distinct(unbacked.map(|(_, claim)| claim.action)), hands_over: reading.hands_over }
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    ThisTurn,
    EarlierTurn,
    Lookup,
}

struct Proof {
    source: Source,
    action: Action,
    facts: Facts,
}

struct Proofs {
    all: Vec<Proof>,
    /// A lookup found none of the customer's bookings, so a claim is likely about what it found.
    searched: bool,
    today: jiff::civil::Date,
}

impl Proofs {
    fn gather(evidence: &Evidence) -> Self {
        let now = &evidence.now;
        let mut all = Vec::new();
        let mut searched = false;
        let from_records = |records: Vec<Record>, source| {
            records.into_iter().flat_map(move |Record { shows, facts }| {
                distinct(shows.into_iter()).into_iter().map(move |action| Proof {
                    source,
                    action,
                    facts: facts.clone(),
                })
            })
        };
        for receipt in evidence.receipts {
            let source = if receipt.run_id == evidence.run_id { Source::ThisTurn } else { Source::EarlierTurn };
            let facts = |side| Facts::of_receipt(receipt, side, now.time_zone());
            all.push(Proof { source, action: receipt.action, facts: facts(Side::Current) });
            // Moving an appointment gives up the old one.
            let former = (receipt.action == Action::Rescheduled).then(|| facts(Side::Former)).filter(Facts::is_dated);
            all.extend(former.map(|facts| Proof { source: Source::EarlierTurn, action: Action::Cancelled, facts }));
            let side_effects = from_records(reported_records(&receipt.outcome, now), source);
            all.extend(
                side_effects.filter(|proof| matches!(proof.action, Action::Sent | Action::Paid | Action::Refunded)),
            );
        }
        for lookup in evidence.lookups {
            let records = own_records(lookup, now);
            searched |= !records.iter().any(|record| record.shows.contains(&Action::Booked));
            all.extend(from_records(records, Source::Lookup));
        }
        Self { all, searched, today: now.date() }
    }

    fn back(&self, claimed: Action, subject: &Details, passage: &Passage) -> bool {
        self.all.iter().filter(|proof| self.is_of_kind(proof, claimed, passage)).any(|proof| match proof.source {
            Source::ThisTurn => !self.contradicts(proof, subject),
            _ if self.is_over(proof, subject) => false,
            _ if subject.is_empty() => self.is_bare_restatement(proof, passage),
            _ => {
                proof.facts.fit(&subject.days, &subject.times) == Fit::Contains
                    && subject.references.iter().all(|reference| proof.facts.has_reference(reference))
            }
        })
    }

    fn is_of_kind(&self, proof: &Proof, claimed: Action, passage: &Passage) -> bool {
        match (claimed, proof.action) {
            (Action::Booked, Action::Rescheduled) => true,
            // Without a tool for it, an appointment is moved by cancelling it and booking anew.
            (Action::Rescheduled, Action::Booked) => {
                proof.source == Source::Lookup
                    || self.all.iter().any(|other| other.action == Action::Cancelled && other.source == proof.source)
            }
            (Action::Registered, Action::Booked) => !passage.mentions("record"),
            (Action::Booked, Action::Registered) => passage.mentions("errand"),
            _ => claimed == proof.action,
        }
    }

    fn contradicts(&self, proof: &Proof, subject: &Details) -> bool {
        // The dates beside a payment or a message are those of the visit, or of when the money will show.
        let scheduled = !matches!(proof.action, Action::Paid | Action::Refunded | Action::Sent);
        let invented = |reference: &String| !self.all.iter().any(|proof| proof.facts.has_reference(reference));
        scheduled && proof.facts.fit(&subject.days, &subject.times) == Fit::Contradicts
            || !proof.facts.identifiers.is_empty() && subject.references.iter().any(invented)
    }

    /// Last month's Tuesday does not back "el martes".
    fn is_over(&self, proof: &Proof, subject: &Details) -> bool {
        matches!(proof.action, Action::Booked | Action::Rescheduled)
            && proof.facts.latest.is_some_and(|latest| latest < self.today)
            && !subject.days.iter().any(|day| day.month.is_some())
    }

    /// With no detail to compare, only the wording tells "Sí, está confirmado" from "Listo, quedó reservado".
    fn is_bare_restatement(&self, proof: &Proof, passage: &Passage) -> bool {
        let (affirmed, standing) = (passage.opens_with("affirmed"), passage.mentions("standing"));
        let doubtful = self.searched && proof.source == Source::EarlierTurn;
        !passage.opens_with("fresh") && if doubtful { affirmed && standing } else { affirmed || standing }
    }
}
