//! Tells the customer's own bookings and orders, which can back a restatement, from free slots, which cannot.

use jiff::ZonedDateTime;
use recado_types::common::Action;
use serde_json::{Map, Value};

use super::{Facts, Side, any_listed, name_words};
use crate::reply::Lookup;

const FREE: &str = "avail* disponib* disponiv* verfugbar* free libre libres livre livres frei freie slots openings huecos vagas \
    times horarios vacan* alternativ* suggest* options opciones busy ocupad* taken";
const BOOKINGS: &str = "booking* reservation* appointment* reserva reservas reservacion* turno turnos cita citas consulta \
    consultas agendamento* termin termine buchung* reservierung*";
/// Words that name what is already booked, and never what is on offer.
const MADE: &str = "bookings booking reservations reservation reservas reserva agendamentos buchungen";
const OWN: &str = "my mine mis mi meus minhas meine own upcoming existing customer* client* patient* paciente* contact* phone \
    telefono telefone email dni cpf reference code codigo";
const SEARCHES: &str = "search* find buscar busca* suche*";
const FILES: &str =
    "customer* client* patient* paciente* contact* ticket* order orders pedido* bestellung* callback* member*";
const STATUS: &str = "status state estado situacao situacion";
const UNDONE: &str = "pending pendiente pendente failed fallido rejected rechazad* declined expired draft not no nao nicht un* \
    awaiting requested";
const STATUSES: [(Action, &str); 7] = [
    (
        Action::Booked,
        "confirm* booked scheduled reserv* agendad* marcad* gebucht bestatigt active activ* ativ* accepted",
    ),
    (Action::Cancelled, "cancel* anulad* storniert abgesagt"),
    (Action::Rescheduled, "rescheduled reprogramad* reagendad* remarcad* verschoben"),
    (Action::Paid, "paid pagad* pago paga abonad* acreditad* bezahlt"),
    (Action::Refunded, "refunded reembolsad* reintegrad* estornad* erstattet"),
    (
        Action::Sent,
        "sent shipped dispatched delivered transit enviad* despachad* entregad* entregue camino versandt versendet",
    ),
    (Action::Registered, "registered registrad* cadastrad* inscri*"),
];
const SUCCEEDED: &str = "approved aprobad* aprovad* succeeded completed processed procesad* received";

pub struct Record {
    pub shows: Vec<Action>,
    pub facts: Facts,
}

/// The records in a lookup's answer that are about this customer.
pub fn own_records(lookup: &Lookup, now: &ZonedDateTime) -> Vec<Record> {
    let tool = name_words(lookup.tool);
    let Ok(result) = serde_json::from_str(lookup.result) else { return Vec::new() };
    if any_listed(FREE, &tool) {
        return Vec::new();
    }
    let arguments: Map<String, Value> = serde_json::from_str(lookup.arguments).unwrap_or_default();
    let asked_by: Vec<_> = arguments.keys().flat_map(|key| name_words(key)).collect();
    let mut topic = Topic::default().under(&tool);
    topic.own |= any_listed(OWN, &asked_by) || topic.bookings && !any_listed(SEARCHES, &tool) && asked_by.is_empty();
    let mut records = Vec::new();
    collect(&result, topic, now, &mut records);
    // The answer about one order need not repeat the number that it was asked for.
    if let [only] = records.as_mut_slice() {
        let asked =
            Facts::of(arguments.iter().map(|(k, v)| (k.as_str(), v)), Side::Current, now.time_zone(), now.timestamp());
        only.facts.identifiers.extend(asked.identifiers);
    }
    records
}

/// What else a write's answer says was done, such as `"email_sent": true`.
pub fn reported_records(outcome: &str, now: &ZonedDateTime) -> Vec<Record> {
    let mut records = Vec::new();
    collect(&serde_json::from_str(outcome).unwrap_or_default(), Topic::default(), now, &mut records);
    records
}

/// What the tool's name and the keys above a value say that it is.
#[derive(Clone, Copy, Default)]
struct Topic {
    bookings: bool,
    files: bool,
    own: bool,
    money: Option<Action>,
}

impl Topic {
    fn under(self, name: &[String]) -> Self {
        let payment = any_listed("payment* pago* pagamento* zahlung*", name).then_some(Action::Paid);
        Self {
            bookings: self.bookings || any_listed(BOOKINGS, name),
            files: self.files || any_listed(FILES, name),
            own: self.own || any_listed(OWN, name) || any_listed(MADE, name),
            money: any_listed("refund* reembolso* estorno*", name)
                .then_some(Action::Refunded)
                .or(payment)
                .or(self.money),
        }
    }
}

fn collect(value: &Value, topic: Topic, now: &ZonedDateTime, records: &mut Vec<Record>) {
    match value {
        // In a grid of free and taken slots, the taken ones are other people's.
        Value::Array(items) if !items.iter().filter_map(Value::as_object).any(is_slot) => {
            items.iter().for_each(|item| collect(item, topic, now, records));
        }
        Value::Object(fields) if !is_slot(fields) => {
            let mut own_fields = Vec::new();
            for (key, value) in fields {
                let name = name_words(key);
                if any_listed(FREE, &name) {
                    continue;
                }
                collect(value, topic.under(&name), now, records);
                if !holds_list(value) {
                    own_fields.push((key.as_str(), value));
                }
            }
            let facts = Facts::of(own_fields, Side::Current, now.time_zone(), now.timestamp());
            let shows = shown(fields, topic, &facts);
            if !shows.is_empty() {
                records.push(Record { shows, facts });
            }
        }
        _ => {}
    }
}

/// Nested too deep to be a part of one record, or a list of others.
fn holds_list(value: &Value) -> bool {
    let nested = |value: &Value| value.is_array() || value.is_object();
    value.is_array() || value.as_object().is_some_and(|fields| fields.values().any(nested))
}

fn is_slot(fields: &Map<String, Value>) -> bool {
    fields.iter().any(|(key, value)| match value {
        Value::Bool(_) => any_listed(FREE, &name_words(key)),
        Value::String(text) => any_listed(STATUS, &name_words(key)) && any_listed(FREE, &name_words(text)),
        _ => false,
    })
}

fn shown(fields: &Map<String, Value>, topic: Topic, facts: &Facts) -> Vec<Action> {
    let (mut shows, mut undone, mut own) = (Vec::new(), false, topic.own);
    for (key, value) in fields {
        let name = name_words(key);
        let money = topic.under(&name).money;
        own |= any_listed(OWN, &name);
        let status = match value {
            Value::String(text) if any_listed(STATUS, &name) => name_words(text),
            // In "confirmation_sent" the last word says what happened.
            Value::Bool(true) => name.last().cloned().into_iter().collect(),
            Value::Bool(false) => {
                undone |= any_listed("confirmed confirmad* found exists booked", &name);
                continue;
            }
            _ => continue,
        };
        if any_listed(UNDONE, &status) {
            undone |= money.is_none();
        } else if let Some(money) = money.filter(|_| any_listed(SUCCEEDED, &status) || any_listed("confirm*", &status))
        {
            shows.push(money);
        } else {
            shows.extend(STATUSES.iter().filter(|(_, words)| any_listed(words, &status)).map(|(action, _)| *action));
        }
    }
    let may_be_booking = topic.bookings || facts.is_dated() || !facts.identifiers.is_empty() && !topic.files;
    if undone || shows.contains(&Action::Cancelled) || !may_be_booking {
        shows.retain(|action| *action != Action::Booked);
    } else if topic.bookings && own && facts.is_dated() {
        shows.push(Action::Booked);
    }
    if topic.files
        && !undone
        && !shows.contains(&Action::Cancelled)
        && (!facts.identifiers.is_empty() || !shows.is_empty())
    {
        shows.push(Action::Registered);
    }
    shows
}
