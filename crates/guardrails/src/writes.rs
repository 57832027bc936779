//! Keeps a thread's record of its writes, which says when an equal one must not be made.

use jiff::tz::TimeZone;
use recado_types::common::{Action, Timestamp};
use recado_types::history::Receipt;
use recado_types::run::{CallStatus, Knowledge, MadeWrite};
use serde_json::{Map, Value};

use crate::evidence::{Facts, Side, any_listed, name_words};
use crate::receipts::{self, Change, Standing};

const HELD_MS: Timestamp = 24 * 60 * 60 * 1000;
/// Of those whose outcome is known. The others are all kept.
const KEPT: usize = 100;

pub const CONFIRMED_BY_STAFF: &str = r#"{"success":true,"message":"Staff have checked that this was done."}"#;

/// How a write that was under way came out.
pub struct Ended<'a> {
    pub status: CallStatus,
    pub outcome: &'a str,
    pub run_id: &'a str,
    pub seq: u64,
    pub at: Timestamp,
}

/// Whether it stands in the way of an equal write.
pub fn holds(write: &MadeWrite, now: Timestamp) -> bool {
    write.status != CallStatus::Failed && (is_open(write) || now - write.at < HELD_MS)
}

fn is_open(write: &MadeWrite) -> bool {
    matches!(write.status, CallStatus::Running | CallStatus::Unknown)
}

/// A write is left as `running` by a worker that dies, so it is unsettled unless one is making it now.
pub fn unsettled(knowledge: &Knowledge, worker_is_writing: bool) -> impl Iterator<Item = &MadeWrite> {
    knowledge
        .writes
        .iter()
        .filter(move |write| is_open(write) && !(worker_is_writing && write.status == CallStatus::Running))
}

/// Returns whether it left a receipt.
pub fn end(knowledge: &mut Knowledge, idempotency_key: &str, ended: &Ended) -> bool {
    let Some(mut write) = take_open(knowledge, |write| write.idempotency_key == idempotency_key) else { return false };
    match (ended.status, write.status) {
        (CallStatus::Failed, CallStatus::Running) => return false,
        // A second try that fails says nothing of the first.
        (CallStatus::Failed, _) => {}
        (status, _) => {
            (write.status, write.outcome, write.run_id) = (status, ended.outcome.into(), ended.run_id.into());
            (write.seq, write.at) = (ended.seq, ended.at);
        }
    }
    keep(knowledge, write, ended.at)
}

/// Staff have looked. The customer hears of it only after the thread's `last_seq`.
pub fn settle(knowledge: &mut Knowledge, id: &str, happened: bool, last_seq: u64, now: Timestamp) {
    let Some(write) = take_open(knowledge, |write| write.id == id) else { return };
    // It takes its place before what was done since, which may have undone it.
    let later_receipts: Vec<_> = knowledge.receipts.extract_if(.., |receipt| receipt.at > write.at).collect();
    let later_writes: Vec<_> = knowledge.writes.extract_if(.., |later| later.at > write.at).collect();
    let (status, outcome) =
        if happened { (CallStatus::Succeeded, CONFIRMED_BY_STAFF) } else { (CallStatus::Failed, "") };
    let write = MadeWrite { status, outcome: outcome.into(), seq: last_seq + 1, at: now, ..write };
    let had_receipt = keep(knowledge, write.clone(), now);
    later_receipts.into_iter().for_each(|receipt| receipts::add(&mut knowledge.receipts, receipt));
    if had_receipt
        && !knowledge
            .receipts
            .iter()
            .any(|receipt| (&receipt.run_id, &receipt.arguments) == (&write.run_id, &write.arguments))
    {
        knowledge.writes.retain(|kept| kept.id != id);
    }
    for later in later_writes {
        release(&mut knowledge.writes, &later);
        knowledge.writes.push(later);
    }
}

fn take_open(knowledge: &mut Knowledge, is_it: impl Fn(&MadeWrite) -> bool) -> Option<MadeWrite> {
    let place = knowledge.writes.iter().position(|write| is_open(write) && is_it(write))?;
    Some(knowledge.writes.remove(place))
}

/// Drops what a write makes out of date: those that it undid, and staff's word that an equal one did not happen.
fn release(writes: &mut Vec<MadeWrite>, new: &MadeWrite) {
    writes.retain(|old| old.status != CallStatus::Failed || (&old.tool, &old.arguments) != (&new.tool, &new.arguments));
    if new.status == CallStatus::Succeeded {
        let mut undone = undone_by(new, writes).into_iter();
        writes.retain(|old| undone.next() != Some(true) || is_open(old));
    }
}

fn keep(knowledge: &mut Knowledge, mut write: MadeWrite, now: Timestamp) -> bool {
    let Knowledge { writes, receipts, .. } = knowledge;
    // A tool that may change anything of a booking has moved it only if it was given a new day, time or slot.
    if write.confirms.contains(&Action::Updated) && write.confirms.contains(&Action::Rescheduled) {
        let given = Facts::of_call(&write.arguments, "", write.at, Side::Current, &TimeZone::UTC);
        write
            .confirms
            .retain(|action| *action != Action::Rescheduled || given.is_dated() || given.keys.contains("slot"));
    }
    release(writes, &write);
    let left_receipt = write.status == CallStatus::Succeeded && !write.confirms.is_empty();
    if left_receipt {
        write.confirms.iter().for_each(|action| receipts::add(receipts, receipt(&write, *action)));
    }
    writes.push(write);
    let mut excess = writes.iter().filter(|write| !is_open(write)).count().saturating_sub(KEPT);
    writes.retain(|write| {
        let crowded_out = !is_open(write) && excess > 0;
        excess -= usize::from(crowded_out);
        is_open(write) || !crowded_out && now - write.at < HELD_MS
    });
    left_receipt
}

fn receipt(write: &MadeWrite, action: Action) -> Receipt {
    let MadeWrite { tool, arguments, outcome, run_id, starts_at, at, .. } = write.clone();
    Receipt { action, tool, arguments, outcome, run_id, starts_at, at }
}

fn facts(write: &MadeWrite, side: Side) -> Facts {
    Facts::of_call(&write.arguments, &write.outcome, write.at, side, &TimeZone::UTC).by(&write.tool)
}

/// For each earlier write, whether the new one changes or cancels it, so that making it again is no repeat.
fn undone_by(new: &MadeWrite, writes: &[MadeWrite]) -> Vec<bool> {
    let (named, former) = (facts(new, Side::Current), facts(new, Side::Former));
    let known: Vec<_> = writes.iter().map(|old| facts(old, Side::Current)).collect();
    let standing: Vec<_> = writes
        .iter()
        .zip(&known)
        .map(|(old, facts)| Standing { action: old.confirms.first().copied(), facts, may_be_meant: true })
        .collect();
    let mut undone: Vec<_> = writes.iter().zip(&known).map(|(old, facts)| changes(new, &named, old, facts)).collect();
    for &action in &new.confirms {
        let voided = Change { action, named: &named, former: &former }.voids(&standing);
        undone.iter_mut().zip(voided).for_each(|(undone, voided)| *undone |= voided);
    }
    undone
}

/// The ways that one write replaces another, besides cancelling or moving a booking.
fn changes(new: &MadeWrite, named: &Facts, old: &MadeWrite, known: &Facts) -> bool {
    use Action::*;
    let is = |write: &MadeWrite, kinds: &[Action]| write.confirms.iter().any(|action| kinds.contains(action));
    let arguments =
        |write: &MadeWrite| serde_json::from_str::<Map<String, Value>>(&write.arguments).unwrap_or_default();
    let (ours, theirs) = (arguments(new), arguments(old));
    let is_of_another = named.names_another(known) || named.is_of_another_line(known);
    if new.tool == old.tool && ours != theirs && !is(new, &[Cancelled]) {
        return (new.overwrites || is(new, &[Updated, Rescheduled])) && !is(old, &[Booked]) && !is_of_another;
    }
    // Adding a note or a coupon to a booking or an order leaves it standing, so only a removal counts.
    let shares_argument = ours.iter().any(|(name, value)| value.is_string() && theirs.get(name) == Some(value));
    let is_same_thing = named.shares_identifier(known) || (shares_argument || ours == theirs) && !is_of_another;
    let removes_it = is(new, &[Cancelled, Deleted])
        && !is(old, &[Booked, Paid, Refunded, Sent])
        && new.tool != old.tool
        && is_same_thing;
    let sets_it_again = is(new, &[Updated]) && is(old, &[Updated]) && new.tool != old.tool && is_same_thing;
    // "Cancel my booking" names none, so it is a new act once there is a new booking.
    let has_new_object = is(old, &[Cancelled, Deleted])
        && is(new, &[Booked, Registered, Updated])
        && !is_of_another
        && (is_same_thing || !is(new, &[Updated]));
    removes_it || ours == theirs && are_opposites(&new.tool, &old.tool) || sets_it_again || has_new_object
}

/// As `pause_plan` is to `resume_plan`, or `subscribe` to `unsubscribe`.
fn are_opposites(one: &str, other: &str) -> bool {
    const PAIRS: [[&str; 2]; 2] = [
        ["pause pausar suspend* freeze congelar", "resume reanudar retomar reactiv* reativ* fortsetzen"],
        ["enable open start join", "disable close stop leave"],
    ];
    let (one, other) = (name_words(one), name_words(other));
    let undoes = |a: &[String], b: &[String]| {
        let is_its_undoing = |word: &String| {
            ["un", "de", "des"]
                .iter()
                .filter_map(|prefix| word.strip_prefix(prefix))
                .any(|root| root.len() > 3 && b.iter().any(|word| word == root))
        };
        a.iter().any(is_its_undoing) || PAIRS.iter().any(|[on, off]| any_listed(on, a) && any_listed(off, b))
    };
    undoes(&one, &other) || undoes(&other, &one)
}
