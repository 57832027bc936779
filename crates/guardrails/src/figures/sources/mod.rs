//! Every figure that the conversation holds, with the thing that it belongs to.

mod documents;

use std::collections::{BTreeSet, HashSet};

use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde_json::{Map, Value};

use super::numbers::{self, Number, ONE};
use super::reading::{self, Quantity};
use crate::evidence::{FREE, TIME_KEY, Time, any_listed, is_identifier_key, moments, name_words};
use crate::names;
use crate::reply::{Evidence, Outcome, Said};
use crate::tokens::{Token, tokenize};

const MONEY_KEY: &str = "price* precio* preco* preis* prix prezzo amount* total subtotal gross brutto bruto cost* fee fees valor* monto importe \
    betrag* summe saldo balance tarifa* rate charge* gebuhr* kosten arancel mensalidade cuota deposit* montant refund*";
const COUNT_KEY: &str = "stock estoque bestand lagerbestand quantity qty count cantidad quantidade anzahl menge seats units \
    unidades size party guests people personas pessoas personen baggages bags passengers points puntos pontos punkte \
    remaining restantes year age edad rating floor number numero nummer capacity";
pub const QUANTITY_KEY: &str = "quantity qty cantidad cant quantidade qtd anzahl menge";
const RATE_KEY: &str = "per por pro nightly weekly monthly yearly diaria monatlich";
const CENTS_KEY: &str = "cent cents pence centavos centimos rappen minor";
const STAMP_KEY: &str = "created creado criado erstellt updated modified birth* nacimiento nascimento dob since desde";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    Instructions,
    /// A result, a receipt or a message of the business's.
    Business,
    /// The customer's words, or what the model passed on of them.
    Customer,
}

/// A record, or a clause of prose.
pub struct Thing {
    pub origin: Origin,
    pub names: HashSet<String>,
    /// The list that it is an item of.
    pub list: Option<usize>,
    /// In the conversation.
    pub place: Option<usize>,
    /// It is on offer, such as a free slot.
    pub is_offer: bool,
    /// The model wrote it, so the endpoint's answer outranks it.
    pub is_argument: bool,
    /// A document gives it. Like the prompt it yields to a live result, and like a record it disputes another price.
    pub is_documented: bool,
}

impl Thing {
    pub fn is_on_record(&self) -> bool {
        self.origin == Origin::Business || self.is_documented
    }
}

pub struct Known {
    pub quantity: Quantity,
    pub thing: usize,
    pub key: Vec<String>,
    /// Recado worked it out, as the sum of a list or as its length.
    pub is_derived: bool,
    /// It tells when a record was made, or someone was born.
    pub is_stamp: bool,
    /// Its key says that it counts things.
    is_count: bool,
}

#[derive(Default)]
pub struct Sources {
    pub things: Vec<Thing>,
    pub known: Vec<Known>,
    /// Each run of digits, since a card's last four or a part of a phone number are quoted alone.
    pub digits: String,
    pub longest_list: usize,
    /// The dates that came with their year.
    pub dates: BTreeSet<Date>,
    /// A timetable marks an arrival on the next day.
    pub has_overnight: bool,
    lists: usize,
}

impl Known {
    pub fn is_keyed(&self, name: &str) -> bool {
        self.key.iter().any(|word| names::stem_of(word) == Some(name))
    }

    /// Its amount, if it may be money.
    pub fn amount(&self) -> Option<Number> {
        match self.quantity {
            Quantity::Money(number) => Some(number),
            Quantity::Count(number, None) if !self.is_derived && !self.is_count => Some(number),
            _ => None,
        }
    }
}

impl Sources {
    pub fn gather(evidence: &Evidence) -> Self {
        let mut sources = Self::default();
        let mut read = |origin, place| {
            Reader { sources: &mut sources, now: &evidence.now, origin, place }.read(evidence, origin, place)
        };
        read(Origin::Instructions, None);
        read(Origin::Business, None);
        (0..evidence.said.len()).for_each(|place| read(Origin::Business, Some(place)));
        sources
    }

    pub fn all(&self) -> impl Iterator<Item = (&Known, &Thing)> + Clone {
        self.known.iter().filter_map(|known| Some((known, self.things.get(known.thing)?)))
    }

    /// All but the customer's.
    pub fn vouched(&self) -> impl Iterator<Item = (&Known, &Thing)> + Clone {
        self.all().filter(|(_, thing)| thing.origin != Origin::Customer)
    }
}

struct Reader<'a> {
    sources: &'a mut Sources,
    now: &'a ZonedDateTime,
    origin: Origin,
    place: Option<usize>,
}

/// What is above a value.
#[derive(Clone, Default)]
struct Above {
    names: HashSet<String>,
    list: Option<usize>,
    is_offer: bool,
    is_money: bool,
    is_argument: bool,
    is_documented: bool,
}

impl Reader<'_> {
    fn read(mut self, evidence: &Evidence, origin: Origin, place: Option<usize>) {
        match (origin, place.and_then(|place| evidence.said.get(place))) {
            (Origin::Instructions, _) => {
                self.documents(evidence.documents);
                self.prose(evidence.instructions, &Above::default());
            }
            (_, None) => {
                self.object(evidence.memory, &Above::default());
                evidence
                    .receipts
                    .iter()
                    .for_each(|receipt| self.call(&receipt.tool, &receipt.arguments, &receipt.outcome, true));
            }
            (_, Some(Said::Business(text))) => match serde_json::from_str(text) {
                Ok(fields) => self.object(&fields, &Above::default()),
                Err(_) => self.prose(text, &Above::default()),
            },
            (_, Some(Said::Customer(text))) => {
                Reader { origin: Origin::Customer, ..self }.prose(text, &Above::default())
            }
            (_, Some(Said::Reopened(text))) => {
                Reader { origin: Origin::Instructions, ..self }.prose(text, &Above::default())
            }
            (_, Some(Said::Call(call))) => {
                self.call(
                    call.tool,
                    call.arguments,
                    call.result,
                    !matches!(call.outcome, Outcome::Looked | Outcome::Failed),
                );
            }
            (_, Some(Said::Agent(_))) => {}
        }
    }

    /// An endpoint vouches for the arguments of a write that it accepted.
    fn call(&mut self, tool: &str, arguments: &str, result: &str, accepted: bool) {
        let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let (tool, arguments) = (name_words(tool), parse(arguments));
        let mut above = Above { is_offer: any_listed(FREE, &tool), ..Above::default() };
        self.origin = if accepted { Origin::Business } else { Origin::Customer };
        self.value(&[], &arguments, None, &Above { is_argument: true, ..above.clone() });
        self.origin = Origin::Business;
        above.names.extend(arguments.as_object().into_iter().flat_map(labels));
        above.is_money = any_listed(MONEY_KEY, &tool);
        self.value(&[], &parse(result), None, &above);
    }

    fn thing(&mut self, above: &Above, names: impl IntoIterator<Item = String>) -> usize {
        let names = above.names.iter().cloned().chain(names).collect();
        let Self { origin, place, .. } = *self;
        self.sources.things.push(Thing {
            origin,
            names,
            list: above.list,
            place,
            is_offer: above.is_offer,
            is_argument: above.is_argument,
            is_documented: above.is_documented,
        });
        self.sources.things.len() - 1
    }

    fn know(&mut self, thing: usize, key: &[String], quantity: Quantity) {
        let (is_stamp, is_count) = (any_listed(STAMP_KEY, key), any_listed(COUNT_KEY, key));
        self.sources.known.push(Known { quantity, thing, key: key.to_vec(), is_derived: false, is_stamp, is_count });
    }

    fn derive(&mut self, thing: usize, quantity: Quantity) {
        self.sources.known.push(Known {
            quantity,
            thing,
            key: Vec::new(),
            is_derived: true,
            is_stamp: false,
            is_count: false,
        });
    }

    fn object(&mut self, fields: &Map<String, Value>, above: &Above) {
        let thing = self.thing(above, labels(fields));
        let names = self
            .sources
            .things
            .get(thing)
            .map(|thing| thing.names.iter().take(64).cloned().collect())
            .unwrap_or_default();
        // Payment processors count in cents, and write the currency in lower case.
        let in_cents = fields
            .get("currency")
            .and_then(Value::as_str)
            .is_some_and(|code| code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_lowercase()));
        let in_cents =
            in_cents || fields.get("unit").and_then(Value::as_str).is_some_and(|unit| unit.starts_with("cent"));
        let below = Above { names, ..above.clone() };
        for (name, value) in fields {
            let key = name_words(name);
            if name.contains(|letter: char| letter.is_ascii_digit()) {
                self.text(&[], name, thing, &below);
            }
            let cents = value.as_i64().filter(|_| in_cents || any_listed(CENTS_KEY, &key));
            if let Some(amount) = cents.and_then(|cents| Number::from_float(cents as f64 / 100.0)) {
                self.know(thing, &key, Quantity::Money(amount));
            }
            let is_offer = below.is_offer || any_listed(FREE, &key);
            match value {
                Value::Object(_) | Value::Array(_) => {
                    let is_money = any_listed(MONEY_KEY, &key) || below.is_money;
                    self.value(&key, value, Some(thing), &Above { is_offer, is_money, ..below.clone() });
                }
                _ => self.value(&key, value, Some(thing), &below),
            }
        }
    }

    fn value(&mut self, key: &[String], value: &Value, thing: Option<usize>, above: &Above) {
        match value {
            Value::Object(fields) => self.object(fields, above),
            Value::Array(items) => self.list(key, items, thing, above),
            Value::String(text) => {
                let thing = thing.unwrap_or_else(|| self.thing(above, []));
                self.text(key, text, thing, above);
            }
            Value::Number(number) => {
                let (thing, written) = (thing.unwrap_or_else(|| self.thing(above, [])), number.to_string());
                self.note_digits(&written);
                if !self.moment(key, &written, thing) && !is_identifier_key(key) {
                    number
                        .as_f64()
                        .and_then(Number::from_float)
                        .into_iter()
                        .for_each(|number| self.number(key, number, thing, above));
                }
            }
            _ => {}
        }
    }

    fn number(&mut self, key: &[String], number: Number, thing: usize, above: &Above) {
        // "5 business days" needs no "days" in a sentence, but alone in a key it is a cabin or a plan.
        let unit = key.iter().rev().filter(|word| *word != "business").find_map(|word| reading::unit(word));
        let is_count = any_listed(COUNT_KEY, key);
        let is_money = !is_count
            && (any_listed(MONEY_KEY, key) && (unit.is_none() || key.len() > 1 && !any_listed("total", key))
                || above.is_money && unit.is_none());
        // Under "prices", a "night" may be what one costs or how many there are.
        if above.is_money && unit.is_some() && key.len() == 1 && !is_count {
            self.know(thing, key, Quantity::Money(number));
        }
        // "per_night" and "monthly" hold a rate.
        let is_rate = unit.is_some() && any_listed(RATE_KEY, key);
        self.know(
            thing,
            key,
            if is_money || is_rate { Quantity::Money(number) } else { Quantity::Count(number, unit) },
        );
    }

    /// With the sum of each field over its items, and of each price times its quantity.
    fn list(&mut self, key: &[String], items: &[Value], thing: Option<usize>, above: &Above) {
        self.sources.lists += 1;
        self.sources.longest_list = self.sources.longest_list.max(items.len());
        let (below, first) = (Above { list: Some(self.sources.lists), ..above.clone() }, self.sources.known.len());
        let own = self.thing(&Above { list: None, ..above.clone() }, []);
        let mut sums: Vec<(Vec<String>, i64, i64)> = Vec::new();
        for item in items {
            let start = self.sources.known.len();
            self.value(key, item, thing.filter(|_| !above.is_offer).or(Some(own)), &below);
            let found = self.sources.known.get(start..).unwrap_or_default();
            let is_quantity = |known: &&Known| any_listed(QUANTITY_KEY, &known.key);
            let quantity = found.iter().filter(is_quantity).find_map(|known| match known.quantity {
                Quantity::Count(number, _) => number.whole().filter(|count| *count < 1000),
                _ => None,
            });
            for known in found.iter().filter(|known| !known.is_derived).take(32) {
                let Some(Number { value, .. }) = known.amount() else { continue };
                let weighed = value * quantity.unwrap_or(1);
                if let Some((_, sum, total)) = sums.iter_mut().find(|(key, ..)| *key == known.key) {
                    (*sum, *total) = (sum.saturating_add(value), total.saturating_add(weighed));
                } else if sums.len() < 32 {
                    sums.push((known.key.clone(), value, weighed));
                }
            }
        }
        if self.sources.known.len() > first {
            for sum in
                sums.into_iter().flat_map(|(_, sum, total)| [sum, total]).filter_map(|sum| Number::of(sum).times(1))
            {
                self.derive(own, Quantity::Money(sum));
            }
        }
        self.derive(own, Quantity::Count(Number::of(items.len() as i64 * ONE), None));
    }

    fn moment(&mut self, key: &[String], text: &str, thing: usize) -> bool {
        let moments = moments(text, any_listed(TIME_KEY, key), self.now.time_zone());
        for moment in &moments {
            self.sources.dates.insert(moment.date());
            self.know(thing, key, Quantity::Day(vec![moment.date().into()]));
            if text.len() > 10 || !text.contains('-') {
                self.know(
                    thing,
                    key,
                    Quantity::Time(Time { hour: moment.hour(), minute: moment.minute(), either_half: false }),
                );
            }
        }
        !moments.is_empty()
    }

    fn text(&mut self, key: &[String], text: &str, thing: usize, above: &Above) {
        if text.len() > 48 && text.contains(' ') {
            return self.prose(text, above);
        }
        self.note_digits(text);
        self.sources.has_overnight |= text.ends_with("+1") && text.contains(':');
        if self.moment(key, text, thing) || is_identifier_key(key) {
            return;
        }
        let tokens = tokenize(text);
        self.spelt(&tokens, thing);
        for figure in reading::figures(text, &tokens, self.now.date()) {
            match figure.quantity {
                Quantity::Count(number, None) if tokens.len() == 1 => self.number(key, number, thing, above),
                // A field that holds only "10:00" is on the 24-hour clock.
                Quantity::Time(time) if tokens.len() == 1 && time.hour >= 8 => {
                    self.know(thing, key, Quantity::Time(Time { either_half: false, ..time }))
                }
                quantity => self.know(thing, key, quantity),
            }
        }
    }

    /// Each figure belongs to the words since the price before it: "corte $8.000, tinte $15.000".
    fn prose(&mut self, text: &str, above: &Above) {
        self.note_digits(text);
        self.sources.lists += 1;
        let above =
            Above { list: above.list.filter(|_| above.is_documented).or(Some(self.sources.lists)), ..above.clone() };
        let tokens = tokenize(text);
        for sentence in super::pieces(&tokens).filter_map(|sentence| tokens.get(sentence)) {
            let figures = reading::figures(text, sentence, self.now.date());
            let is_spelt = sentence.iter().any(|token| numbers::spelt(&token.folded).is_some());
            if is_spelt {
                let thing = self.thing(&above, names::of(sentence));
                self.spelt(sentence, thing);
            }
            for (part, figures) in super::by_price(sentence, &figures) {
                let thing = self.thing(&above, names::of(part));
                figures.iter().for_each(|figure| self.know(thing, &[], figure.quantity.clone()));
            }
        }
    }

    fn spelt(&mut self, tokens: &[Token], thing: usize) {
        for (at, number) in numbers::spelt_in(tokens) {
            let unit = tokens.get(at + 1).and_then(|next| reading::unit(&next.folded));
            self.derive(thing, Quantity::Count(Number::of(number * ONE), unit));
        }
    }

    fn note_digits(&mut self, text: &str) {
        let runs = text.split(|letter: char| !letter.is_ascii_digit() && !" -()/.".contains(letter));
        for run in runs.filter(|run| run.contains(|letter: char| letter.is_ascii_digit())) {
            self.sources.digits.extend(run.chars().filter(char::is_ascii_digit).chain([' ']));
        }
    }
}

/// The names in a record's short texts.
fn labels(fields: &Map<String, Value>) -> impl Iterator<Item = String> {
    let texts = fields.iter().filter(|(key, _)| !matches!(key.as_str(), "currency" | "moneda" | "moeda" | "status"));
    let texts = texts.filter_map(|(_, value)| value.as_str()).filter(|text| text.len() <= 80 && !text.contains("://"));
    texts.flat_map(|text| names::of(&tokenize(text)).collect::<Vec<_>>())
}
