//! What the evidence shows to have been done, and whether it still stands.

use recado_types::Named;
use recado_types::common::Action;

use crate::cues;
use crate::evidence::{Facts, Record, Side, own_records, reported_records, told_record};
use crate::receipts::{Change, Standing};
use crate::reply::{Call, Evidence, Outcome, Said};
use crate::tokens::tokenize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// A write of this turn.
    ThisTurn,
    EarlierTurn,
    /// A lookup, or a message of the business's.
    Record,
    /// A write that was accepted and is not done.
    Request,
    /// A file or a place in this chat.
    Enclosure,
}

pub struct Proof {
    pub source: Source,
    pub action: Action,
    pub facts: Facts,
    /// In the conversation, if it is still there.
    pub place: Option<usize>,
    /// Something later cancelled or moved it.
    pub voided: bool,
}

#[derive(Default)]
pub struct Proofs {
    pub all: Vec<Proof>,
    /// All that lookups and the business's messages hold, free slots aside.
    pub records: Vec<Record>,
    /// The lookups that found none of the customer's bookings, each with its place and what it found.
    pub searches: Vec<(usize, Facts)>,
}

impl Proofs {
    pub fn gather(evidence: &Evidence) -> Self {
        let (mut proofs, now) = (Self::default(), &evidence.now);
        let zone = now.time_zone();
        // Receipts know best what stands, so each is placed where its call was and the call itself adds nothing.
        let mut receipts: Vec<_> = evidence
            .receipts
            .iter()
            .map(|receipt| {
                let made_it = |call: &Call| {
                    call.tool == receipt.tool
                        && call.result == receipt.outcome
                        && same(call.arguments, &receipt.arguments)
                };
                (evidence.calls().rfind(|(_, call)| made_it(call)).map(|(place, _)| place), receipt)
            })
            .collect();
        receipts.sort_by_key(|(place, _)| *place);
        let mut receipts = receipts.into_iter().peekable();
        for place in [None].into_iter().chain((0..evidence.said.len()).map(Some)) {
            while let Some((_, receipt)) = receipts.next_if(|(at, _)| *at == place) {
                let source = if receipt.run_id == evidence.run_id { Source::ThisTurn } else { Source::EarlierTurn };
                let facts = |side| Facts::of_receipt(receipt, side, zone);
                proofs.add_write(source, place, receipt.action, facts(Side::Current), facts(Side::Former));
                proofs.add_reported(source, place, reported_records(&receipt.arguments, &receipt.outcome, now), true);
            }
            match place.and_then(|place| evidence.said.get(place)) {
                Some(Said::Business(text)) => proofs.add_records(place, vec![told_record(text, now)]),
                Some(Said::Call(call)) => proofs.add_call(evidence, place, call),
                _ => {}
            }
        }
        proofs
    }

    fn add_call(&mut self, evidence: &Evidence, place: Option<usize>, call: &Call) {
        let now = &evidence.now;
        let at = now.timestamp().as_millisecond();
        let facts = |side| Facts::of_call(call.arguments, call.result, at, side, now.time_zone());
        let source = if place >= Some(evidence.turn_start) { Source::ThisTurn } else { Source::EarlierTurn };
        match call.outcome {
            Outcome::Looked => {
                let records = own_records(call, now);
                if !records.iter().any(|record| record.shows.contains(&Action::Booked)) {
                    let found = Facts::of_call("", call.result, at, Side::Current, now.time_zone());
                    self.searches.extend(place.map(|place| (place, found)));
                }
                self.add_records(place, records);
            }
            Outcome::Held => {
                call.attempts.iter().for_each(|action| self.push(source, place, *action, facts(Side::Current)));
                self.add_reported(
                    source,
                    place,
                    reported_records(call.arguments, call.result, now),
                    !call.attempts.is_empty(),
                );
            }
            Outcome::Done if call.attempts.is_empty() => {
                self.add_reported(source, place, reported_records(call.arguments, call.result, now), false);
            }
            Outcome::Enclosed => self.push(Source::Enclosure, place, Action::Sent, Facts::default()),
            Outcome::Pending => self.push(Source::Request, place, Action::Registered, facts(Side::Current)),
            // "Already shipped" or "already cancelled" is the reason for a refusal. "Already booked" is of another's slot.
            Outcome::Failed => {
                let mut records = reported_records("", call.result, now);
                let is_news = |action: &Action| {
                    matches!(action, Action::Sent | Action::Paid | Action::Refunded | Action::Cancelled)
                };
                let says_already = cues::ALREADY.among(&tokenize(call.result));
                records.iter_mut().for_each(|record| record.shows.retain(|action| says_already && is_news(action)));
                records.retain(|record| !record.shows.is_empty());
                records.iter_mut().for_each(|record| record.facts.inherit(&facts(Side::Current)));
                self.add_records(place, records);
            }
            Outcome::Done => {}
        }
    }

    fn add_write(&mut self, source: Source, place: Option<usize>, action: Action, named: Facts, former: Facts) {
        self.void(&Change { action, named: &named, former: &former }, |old| old.source == Source::Record, true);
        self.push(source, place, action, named);
        // Moving an appointment gives up the old one.
        if action == Action::Rescheduled && former.is_dated() {
            self.push(Source::EarlierTurn, place, Action::Cancelled, former);
        }
    }

    /// What a write's answer says was done. Where the tool confirms something, that has said what became of the booking.
    fn add_reported(&mut self, source: Source, place: Option<usize>, records: Vec<Record>, confirms: bool) {
        for Record { shows, facts, .. } in records {
            let is_news =
                |action: &Action| !confirms || matches!(action, Action::Sent | Action::Paid | Action::Refunded);
            Action::distinct(shows.into_iter().filter(is_news))
                .into_iter()
                .for_each(|action| self.push(source, place, action, facts.clone()));
        }
    }

    fn add_records(&mut self, place: Option<usize>, records: Vec<Record>) {
        for record in records {
            let facts = &record.facts;
            for action in Action::distinct(record.shows.iter().copied()) {
                if matches!(action, Action::Cancelled | Action::Rescheduled)
                    || action == Action::Booked && facts.is_dated()
                {
                    self.supersede(place, action, facts);
                }
                self.push(Source::Record, place, action, facts.clone());
            }
            self.records.push(record);
        }
    }

    /// The business's newest word on a booking is the one that counts.
    fn supersede(&mut self, place: Option<usize>, action: Action, facts: &Facts) {
        let earlier = |old: &Proof| old.place < place && (action != Action::Booked || old.action == Action::Cancelled);
        let names_nothing = !facts.is_dated() && facts.identifiers.is_empty();
        self.void(
            &Change { action, named: facts, former: &Facts::default() },
            earlier,
            names_nothing || action == Action::Rescheduled && facts.identifiers.is_empty(),
        );
    }

    fn void(&mut self, change: &Change, may_void: impl Fn(&Proof) -> bool, in_doubt: bool) {
        let mut open: Vec<_> = self.all.iter_mut().filter(|old| !old.voided && may_void(old)).collect();
        let standing: Vec<_> = open
            .iter()
            .map(|old| Standing { action: Some(old.action), facts: &old.facts, may_be_meant: in_doubt })
            .collect();
        let voided = change.voids(&standing);
        open.iter_mut().zip(voided).for_each(|(old, voided)| old.voided = voided);
    }

    fn push(&mut self, source: Source, place: Option<usize>, action: Action, facts: Facts) {
        self.all.push(Proof { source, action, facts, place, voided: false });
    }

    /// The customer's bookings that stand and have a day or a time.
    pub fn bookings(&self) -> impl Iterator<Item = &Proof> {
        let is_booking = |proof: &&Proof| match proof.action {
            Action::Booked | Action::Rescheduled => true,
            // A sign-up for a class.
            Action::Registered => {
                proof.place.is_some() && proof.source != Source::Record && !proof.facts.times.is_empty()
            }
            _ => false,
        };
        self.all.iter().filter(is_booking).filter(|proof| !proof.voided && proof.facts.is_dated())
    }
}

/// Whether the arguments that were sent are among those that the model wrote.
fn same(written: &str, sent: &str) -> bool {
    let fields = |text| serde_json::from_str::<serde_json::Map<_, _>>(text).unwrap_or_default();
    let written = fields(written);
    fields(sent).iter().all(|(name, value)| written.get(name) == Some(value))
}
