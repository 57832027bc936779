//! Tells the customer's own bookings and orders, which can back a claim, from free slots, which cannot.

use jiff::{ToSpan, ZonedDateTime};
use recado_types::common::Action;
use serde_json::{Map, Value};

use super::statuses::{self, FREE, Status, is_slot};
use super::{Details, Facts, Side, any_listed, listed, name_words, references};
use crate::claims::{Basis, Reading};
use crate::cues;
use crate::reply::Call;
use crate::tokens::{Kind, tokenize};

const BOOKINGS: &str = "booking* reservation* appointment* reserva reservas reservacion* turno turnos cita citas consulta \
    consultas agendamento* termin termine buchung* reservierung* rendez rdv prenotazion* appuntament* afspra* stay* \
    estadia* upcoming proximas proximos lesson* marcac* enrol* matricula* inscri*";
/// Words that name what is already booked, and never what is on offer.
const MADE: &str = "bookings booking reservations reservation reservas reserva reservacion agendamento agendamentos buchung \
    buchungen reservierung reservierungen";
const OWN: &str = "my mine mis mi meus minhas meu minha mein meine mes miei own upcoming historico historial existing customer* client* patient* \
    paciente* contact* kunde* guest* member* socio* alumno* aluno* user phone telefono telefone email dni cpf reference \
    code codigo";
const NUMBERED: &str = "number numero nummer nr order orden pedido encomenda bestellung ref";
const SEARCHES: &str = "search* find buscar busca* suche*";
const FILES: &str = "customer* client* patient* paciente* contact* ticket* order orders pedido* bestellung* auftrag* orden* \
    ordem commande* ordine callback* member* return* retoure* rma claim* reclamo* request* solicit*";
const LEDGER: &str =
    "history historial historico payments pagos pagamentos zahlungen transactions charges refunds refund";
/// Arguments that name a stored means of payment, which the call then charges.
const CHARGES: [&[&str]; 4] =
    [&["payment", "id"], &["payment", "methods"], &["payment", "method", "id"], &["card", "id"]];
/// Longer texts are documents, and not news about this customer.
const LONGEST_NOTE: usize = 600;
const MOST_NOTES: usize = 8;
const MOST_LINES: usize = 24;

#[derive(Default)]
pub struct Record {
    pub shows: Vec<Action>,
    pub facts: Facts,
    /// Its status is in words that are not known.
    pub unread: bool,
    /// Its status says that it is not done, or no longer stands.
    pub undone: bool,
    /// It is text, in which a status is easily missed.
    pub is_prose: bool,
    /// The lookup named it by a reference, so it is no offer.
    pub was_asked_by_code: bool,
}

/// The records in a lookup's answer that are about this customer.
pub fn own_records(lookup: &Call, now: &ZonedDateTime) -> Vec<Record> {
    let tool = name_words(lookup.tool);
    let Ok(result) = serde_json::from_str(lookup.result) else { return Vec::new() };
    if any_listed(FREE, &tool) {
        return Vec::new();
    }
    let arguments: Map<String, Value> = serde_json::from_str(lookup.arguments).unwrap_or_default();
    let asked_by: Vec<_> = arguments.keys().flat_map(|key| name_words(key)).collect();
    let mut topic = Topic::default().under(&tool);
    topic.own |= any_listed(OWN, &asked_by) || topic.bookings && !any_listed(SEARCHES, &tool) && asked_by.is_empty();
    if let Some(text) = plain_text(&result) {
        return text.lines().take(MOST_LINES).map(|line| of_line(line, topic, now)).collect();
    }
    let mut walk = Walk { now, records: Vec::new(), notes_left: MOST_NOTES, infers: true };
    walk.collect(&result, topic, &Facts::default());
    let has_code = arguments.values().filter_map(Value::as_str).any(|value| !references(value).is_empty());
    let is_a_number = |(key, value): (&String, &Value)| {
        let is_digits = value.is_u64() || value.as_str().is_some_and(|text| text.parse::<u64>().is_ok());
        is_digits && matches!(&name_words(key)[..], [word] if listed(NUMBERED, word))
    };
    let is_named = has_code && !any_listed(SEARCHES, &tool) || arguments.iter().any(is_a_number);
    walk.records.iter_mut().for_each(|record| record.was_asked_by_code = is_named && result.is_object());
    // The answer about one order need not repeat the number that it was asked for.
    let mut showing = walk.records.iter_mut().filter(|record| !record.shows.is_empty());
    if let (Some(only), None) = (showing.next(), showing.next()) {
        only.facts.inherit(&facts_of(arguments.iter().map(|(key, value)| (key.as_str(), value)), now));
    }
    walk.records
}

/// In a lookup, a bare day and time may be a free slot.
fn of_line(line: &str, topic: Topic, now: &ZonedDateTime) -> Record {
    let mut record = told_record(line, now);
    let is_theirs = topic.own || topic.files || !record.facts.identifiers.is_empty();
    record.shows.retain(|action| *action != Action::Booked || is_theirs);
    record
}

/// An answer that was not JSON.
fn plain_text(result: &Value) -> Option<&str> {
    let text = result.get("text").or(result.get("result"))?.as_str()?;
    (result.as_object()?.len() <= 2 && text.len() <= MOST_LINES * LONGEST_NOTE).then_some(text)
}

/// What a write's answer says in so many words was done, such as `"email_sent": true`.
pub fn reported_records(arguments: &str, outcome: &str, now: &ZonedDateTime) -> Vec<Record> {
    let mut walk = Walk { now, records: Vec::new(), notes_left: MOST_NOTES, infers: false };
    walk.collect(&serde_json::from_str(outcome).unwrap_or_default(), Topic::default(), &Facts::default());
    let arguments: Map<String, Value> = serde_json::from_str(arguments).unwrap_or_default();
    if arguments.keys().any(|key| CHARGES.iter().any(|charges| name_words(key) == *charges)) {
        walk.records.push(Record { shows: vec![Action::Paid, Action::Refunded], ..Record::default() });
    }
    walk.records
}

/// What a message from staff or from the business's systems says.
pub fn told_record(text: &str, now: &ZonedDateTime) -> Record {
    let fields: Option<Map<String, Value>> = serde_json::from_str(text).ok();
    let (tokens, mut facts) =
        (tokenize(text), facts_of([("", &fields.clone().map_or(text.into(), Value::Object))], now));
    // The "tomorrow" of a reminder may have been written yesterday.
    facts.days.extend(Details::read(&tokens, now.date().checked_sub(1.day()).ok()).days);
    let mut shows = fields.map_or_else(|| told(text), |fields| statuses::read(&fields, None, false).shows);
    let is_named = cues::BOOKING.among(&tokens) && (facts.is_dated() || !facts.identifiers.is_empty());
    let is_reminder = !facts.days.is_empty()
        && !facts.times.is_empty()
        && (!facts.identifiers.is_empty() || !cues::OFFER.among(&tokens));
    let offers = tokens.iter().any(|token| token.folded != "horarios" && super::listed(FREE, &token.folded));
    if (is_named || is_reminder) && !offers && !shows.contains(&Action::Cancelled) {
        shows.push(Action::Booked);
    }
    let words: Vec<_> = tokens.iter().map(|token| token.folded.clone()).collect();
    Record {
        shows,
        facts,
        unread: false,
        undone: any_listed(statuses::WAITING, &words),
        is_prose: true,
        was_asked_by_code: false,
    }
}

/// The actions that a piece of prose says were done, as a sentence or as a label: "Pedido P-9: pagado".
fn told(text: &str) -> Vec<Action> {
    let reading = Reading::of(text);
    let claims = reading.claims.iter().filter(|claim| claim.basis != Basis::Learned).map(|claim| claim.action);
    let clauses = reading.tokens.split(|token| token.kind == Kind::Stop || token.folded == "," || token.folded == "|");
    let labels = clauses
        .flat_map(|clause| statuses::in_prose(&clause.iter().map(|token| token.folded.clone()).collect::<Vec<_>>()));
    claims.chain(labels).collect()
}

fn facts_of<'a>(fields: impl IntoIterator<Item = (&'a str, &'a Value)>, now: &ZonedDateTime) -> Facts {
    Facts::of(fields, Side::Current, now.time_zone(), now.timestamp())
}

/// What the tool's name and the keys above a value say that it is.
#[derive(Clone, Copy, Default)]
struct Topic {
    bookings: bool,
    files: bool,
    own: bool,
    money: Option<Action>,
    ledger: bool,
    /// It is part of a record that no longer stands.
    undone: bool,
}

impl Topic {
    fn under(self, name: &[String]) -> Self {
        let money = statuses::money(name);
        Self {
            bookings: self.bookings || any_listed(BOOKINGS, name),
            files: self.files || any_listed(FILES, name),
            own: self.own || any_listed(OWN, name) || any_listed(MADE, name),
            money: money.or(self.money),
            ledger: money.is_some() && any_listed(LEDGER, name),
            undone: self.undone,
        }
    }
}

struct Walk<'a> {
    now: &'a ZonedDateTime,
    records: Vec<Record>,
    notes_left: usize,
    /// Whether being listed shows that a booking stands. A hold or a draft is answered with the same fields.
    infers: bool,
}

impl Walk<'_> {
    fn collect(&mut self, value: &Value, topic: Topic, whole: &Facts) {
        match value {
            // In a grid of free and taken slots, the taken ones are other people's.
            Value::Array(items) if !items.iter().filter_map(Value::as_object).any(is_slot) => {
                for item in items {
                    match item {
                        Value::String(_) if topic.bookings && topic.own => {
                            self.record(&Map::from_iter([("booking".into(), item.clone())]), topic, &Facts::default());
                        }
                        _ => self.collect(item, topic, whole),
                    }
                }
            }
            Value::Object(fields) if !is_slot(fields) => self.record(fields, topic, whole),
            _ => {}
        }
    }

    fn record(&mut self, fields: &Map<String, Value>, mut topic: Topic, whole: &Facts) {
        let on_offer = |key: &str| any_listed(FREE, &name_words(key));
        let own_fields = fields.iter().filter(|(key, value)| !holds_list(value) && !on_offer(key));
        let mut facts = facts_of(own_fields.map(|(key, value)| (key.as_str(), value)), self.now);
        facts.inherit(whole);
        let Status { mut shows, undone, waits, unread } = statuses::read(fields, topic.money, topic.ledger);
        let notes = fields
            .values()
            .filter_map(Value::as_str)
            .filter(|text| text.len() <= LONGEST_NOTE && text.split(' ').nth(2).is_some());
        for note in notes.take(self.notes_left) {
            self.notes_left -= 1;
            shows.extend(told(note));
        }
        topic.undone |= undone || shows.contains(&Action::Cancelled);
        for (key, value) in fields.iter().filter(|(key, _)| !on_offer(key)) {
            self.collect(value, topic.under(&name_words(key)), &facts);
        }

        let keys: Vec<_> = fields.keys().flat_map(|key| name_words(key)).collect();
        let is_identified = facts.identifiers.len() > whole.identifiers.len();
        let may_be_booking = topic.bookings || facts.is_dated() || is_identified && !topic.files;
        let is_held = !self.infers
            && !fields
                .values()
                .filter_map(Value::as_str)
                .any(|text| any_listed("confirm* booked bestatigt gebucht", &name_words(text)));
        if topic.undone || !may_be_booking || is_held {
            shows.retain(|action| *action != Action::Booked);
        } else if topic.bookings
            && (topic.own || any_listed(OWN, &keys))
            && topic.money.is_none()
            && (facts.is_dated() || is_identified)
        {
            shows.push(Action::Booked);
        }
        let is_file = topic.files || any_listed(FILES, &keys);
        if self.infers
            && is_file
            && !shows.contains(&Action::Cancelled)
            && (is_identified || !shows.is_empty() || undone)
        {
            shows.push(Action::Registered);
        }
        self.records.push(Record { shows, facts, unread, undone: undone || waits, ..Record::default() });
    }
}

/// Nested too deep to be a part of one record, or a list of others.
fn holds_list(value: &Value) -> bool {
    let nested = |value: &Value| value.is_array() || value.is_object();
    value.is_array() || value.as_object().is_some_and(|fields| fields.values().any(nested))
}
