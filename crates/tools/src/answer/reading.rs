//! What a 2xx says of the call: by the tool's `success_when`, or else by what such answers usually mean.

use http::Method;
use recado_types::Named;
use recado_types::common::Action;
use serde_json::Value;

use super::body::Body;
use super::keys::{self, Fields, ID, STATUS, SUCCESS, WRAPPERS, holds, says, under};
use super::refusal::{self, Refusal};
use super::waiting::Purpose;
use crate::confirms::{is_same, slug};
use crate::declaration::{Source, SuccessWhen};
use crate::template::text_of;
use crate::words::{Words, fold, is_in};
use crate::{Declaration, path, schema};

/// The thing that a write made may be under one of these.
const RECORDS: &str = "booking appointment reservation order cancellation request reserva turno cita pedido
    agendamento solicitud solicitacao buchung termin bestellung";
const REFUNDS: &str = "refund reembolso erstattung";
const PAYMENTS: &str =
    "payment charge transaction pago cobro transaccion pagamento cobranca transacao zahlung transaktion";
const MAX_LAYERS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Done,
    Waiting,
    Refused(Refusal),
    /// With what the answer had, or lacked.
    Unclear(&'static str),
}

/// One source's 2xx.
pub struct Reader<'a> {
    declaration: &'a Declaration,
    source: &'a Source,
    status: u16,
    body: &'a Body,
    purpose: Purpose,
    /// A search by POST is journalled as a write, but its answer is a read's.
    writes: bool,
    slug: Words,
}

impl<'a> Reader<'a> {
    pub fn new(declaration: &'a Declaration, slug: &str, source: &'a Source, status: u16, body: &'a Body) -> Self {
        let confirms = declaration.confirms(slug);
        let searches = confirms.is_empty() && source.method == Method::POST && slug::only_looks(slug);
        let acts = confirms.iter().any(|action| !matches!(action, Action::Registered | Action::Sent));
        let purpose = Purpose { confirms, makes_payment_link: !acts && slug::makes_payment_link(slug) };
        let writes = declaration.writes(source) && !searches;
        Self { declaration, source, status, body, purpose, writes, slug: Words::of(slug) }
    }

    pub fn read(&self) -> Reading {
        let rule = self.declaration.response.success_when.as_ref();
        match rule.and_then(|rule| Some((rule, self.declaration.within(self.source, &rule.path)?))) {
            Some((rule, path)) => self.by_rule(rule, &path),
            None => self.sign().unwrap_or_else(|| self.without_sign()),
        }
    }

    fn by_rule(&self, rule: &SuccessWhen, path: &[&str]) -> Reading {
        let found = match self.body {
            Body::Json(json) => path::select(json, path),
            _ => None,
        };
        let values = match (found, &rule.among) {
            // Each item of a list must be one of those allowed.
            (Some(Value::Array(items)), Some(_)) => items,
            (found, _) => Vec::from_iter(found),
        };
        let sign = self.sign();
        if !values.iter().any(holds) {
            let absent = "no value at success_when's path";
            return sign.unwrap_or(if self.writes { Reading::Unclear(absent) } else { Reading::Refused(absent) });
        }
        let is_met = match &rule.among {
            Some(among) => values.iter().all(|value| among.iter().any(|one| is_same(&text_of(one), &text_of(value)))),
            // An id that comes with `success: false` is an echo.
            None => {
                sign != Some(Reading::Refused(refusal::DENIED))
                    && values.iter().all(|value| keys::truth(value) != Some(false))
            }
        };
        let says_wait = || values.iter().filter_map(Value::as_str).any(super::waiting::is_wait);
        match sign {
            _ if is_met => Reading::Done,
            Some(reading @ (Reading::Waiting | Reading::Refused(_))) if !says_wait() => reading,
            _ if self.writes && says_wait() => Reading::Waiting,
            _ => Reading::Refused("a value that success_when does not allow"),
        }
    }

    /// What the answer says outright. A refusal outweighs a wait, and a wait a 2xx.
    fn sign(&self) -> Option<Reading> {
        let in_text = |text: &str| {
            // A warning may be printed ahead of the JSON.
            let json = text.find('{').and_then(|at| recado_json::parse(text.get(at..)?.as_bytes()).ok());
            let waits = || (self.writes && self.purpose.is_told_to_wait(text)).then_some(Reading::Waiting);
            let refused = refusal::of_text(text, self.writes).map(Reading::Refused);
            refused.or_else(|| self.sign_of_write(&json.filter(|_| self.writes)?)).or_else(waits)
        };
        let sign = match (self.text(), self.body) {
            (Some(text), _) => in_text(text),
            (None, Body::Json(json)) if self.writes => self.sign_of_write(json),
            (None, Body::Json(json)) => keys::object(json).and_then(|fields| {
                let is_record = !keys::is_bare(fields) && self.holds_expected() != Some(false);
                refusal::of_read(fields, is_record, json.is_array()).map(Reading::Refused)
            }),
            _ => None,
        };
        sign.or((self.writes && self.status == 202).then_some(Reading::Waiting))
    }

    fn sign_of_write(&self, json: &Value) -> Option<Reading> {
        let layers = self.layers(json);
        let refused = layers.iter().find_map(|fields| refusal::of_write(fields, |status| self.may_set(status)));
        if let Some(refused) = refused {
            return Some(Reading::Refused(refused));
        }
        if let Some(reading) = self.error_among(&layers) {
            return Some(reading);
        }
        let is_unknown = |fields: &&Fields| {
            fields.get("outcome").is_some_and(|outcome| outcome == "unknown")
                || (keys::is_bare(fields) && refusal::has_http_status(fields, "502 504"))
        };
        // Such as `"refunded": false` from a tool that refunds.
        let is_undone = |fields: &&Fields| match self.purpose.confirms.as_slice() {
            [action] if *action != Action::Sent || !refusal::has_id(fields) => says(fields, action.name(), false),
            _ => false,
        };
        let denies_the_deed = self.status != 202 && self.denies_the_deed(&layers);
        match () {
            () if layers.iter().any(is_unknown) => Some(Reading::Unclear("a body that leaves the outcome open")),
            () if layers.iter().any(|fields| self.purpose.is_kept_waiting(fields)) => Some(Reading::Waiting),
            () if self.status != 202 && layers.iter().any(is_undone) => Some(Reading::Refused(refusal::BAD_STATUS)),
            () if denies_the_deed && layers.iter().any(|fields| says(fields, SUCCESS, true)) => {
                Some(Reading::Unclear("a body that leaves the outcome open"))
            }
            () if denies_the_deed => Some(Reading::Refused(refusal::BAD_STATUS)),
            () => None,
        }
    }

    /// Such as `"enrolled": false` from `enrol_student`. Beside an id, `"created": false` says that the record was there.
    fn denies_the_deed(&self, layers: &[&Fields]) -> bool {
        let fields = || layers.iter().flat_map(|fields| fields.iter());
        let has_id = fields().any(|(key, value)| Words::of(key).has("id uid uuid ref") && holds(value));
        let is_denial = |(key, value): (&String, &Value)| {
            let is_an_upsert = has_id && is_in(&fold(key), "*created creado creada criado criada");
            *value == false && slug::is_deed_of(&self.slug, key) && !is_an_upsert
        };
        !self.purpose.confirms.contains(&Action::Sent) && fields().any(is_denial)
    }

    /// An error refuses the write if it stands alone. Beside what the write made, it may be about a side matter.
    fn error_among(&self, layers: &[&Fields]) -> Option<Reading> {
        let at = layers.iter().position(|fields| refusal::has_error(fields))?;
        let (fields, inner) = layers.get(at..)?.split_first()?;
        let is_made = !self.acts_on_record() && (refusal::is_done(fields) || refusal::has_id(fields));
        let is_own = |status: &Value| self.purpose.confirms.iter().any(|action| status == action.name());
        if refusal::is_affirmed(fields) || is_made || under(fields, STATUS).any(is_own) {
            return None;
        }
        // GraphQL reports a field that it could not read beside a mutation that it made.
        let is_partial = inner.iter().any(|fields| refusal::has_id(fields));
        Some(if is_partial {
            Reading::Unclear("both a result and an error")
        } else {
            Reading::Refused(refusal::AN_ERROR)
        })
    }

    /// The body, and then what each wrapper such as `data` holds.
    fn layers<'j>(&self, json: &'j Value) -> Vec<&'j Fields> {
        let pays = self.purpose.confirms == [Action::Paid];
        let mut layers = Vec::from_iter(keys::object(json));
        let mut is_wrapped = false;
        // What a record holds, such as the SMS that went with it, has an outcome of its own.
        while let Some(&outer) = layers.last().filter(|outer| layers.len() < MAX_LAYERS && !refusal::has_id(outer)) {
            let named = |names| under(outer, names).find_map(keys::object);
            // GraphQL names the field after the mutation.
            let only = outer.values().next().filter(|_| is_wrapped && outer.len() == 1).and_then(keys::object);
            let wrapped = named(WRAPPERS);
            is_wrapped = wrapped.is_some();
            // A cancellation stands while its refund is on the way, unless its receipt would back that refund too.
            let refund = named(REFUNDS).filter(|_| !pays && self.purpose.confirms != [Action::Cancelled]);
            let record = named(if pays { PAYMENTS } else { RECORDS }).or(refund);
            let Some(inner) = wrapped.or(record).or(only) else { break };
            layers.push(inner);
        }
        layers
    }

    fn without_sign(&self) -> Reading {
        let is_affirmed = match self.body {
            Body::Json(json) => self.text().is_none() && keys::object(json).is_some_and(|top| says(top, SUCCESS, true)),
            _ => false,
        };
        if self.writes && self.status != 204 && !is_affirmed && self.holds_expected() == Some(false) {
            return Reading::Unclear("none of the fields that the tool picks or remembers");
        }
        match self.body {
            Body::Json(Value::Bool(false)) if self.writes => Reading::Refused(refusal::BAD_STATUS),
            Body::Json(Value::Object(fields))
                if self.writes
                    && !fields.is_empty()
                    && fields.values().all(Value::is_null)
                    && fields.contains_key("id") =>
            {
                Reading::Unclear("an id that is null")
            }
            Body::Json(Value::Object(fields)) if self.writes && refusal::is_lone_regret(fields) => {
                Reading::Refused(refusal::AN_ERROR)
            }
            _ => Reading::Done,
        }
    }

    /// `None` if the tool neither picks nor remembers anything of this source.
    fn holds_expected(&self) -> Option<bool> {
        let response = &self.declaration.response;
        let written = response.pick.iter().flatten().chain(response.remember.values());
        let paths: Vec<_> = written.filter_map(|path| self.declaration.within(self.source, path)).collect();
        let held = matches!(self.body, Body::Json(json) if paths.iter().any(|path| is_held(json, path)));
        (!paths.is_empty()).then_some(held)
    }

    /// The body, if it is only words. An MCP server's come wrapped, with a `success` that it never said.
    fn text(&self) -> Option<&str> {
        match self.body {
            Body::Text(text) | Body::Json(Value::String(text)) => Some(text),
            Body::Json(Value::Object(fields)) if self.source.request.mcp.is_some() && fields.len() == 2 => {
                fields.get("text")?.as_str().filter(|_| fields.get("success") == Some(&Value::Bool(true)))
            }
            _ => None,
        }
    }

    /// Whether the call is about a record that exists, whose id and status an answer may then merely repeat.
    fn acts_on_record(&self) -> bool {
        let creates = |action: &Action| matches!(action, Action::Booked | Action::Registered | Action::Sent);
        !self.purpose.confirms.iter().all(creates) || self.arguments().any(|(name, _)| is_in(&fold(name), ID))
    }

    /// Whether the call may itself have set this status.
    fn may_set(&self, status: &str) -> bool {
        let input = &self.declaration.input;
        let offered = self.arguments().flat_map(|(_, property)| schema::choices(input, property));
        let fixed = self.source.request.body.iter().filter_map(Value::as_object).flat_map(Fields::values);
        offered.chain(fixed).filter_map(Value::as_str).any(|value| is_same(value, status))
    }

    fn arguments(&self) -> impl Iterator<Item = (&String, &Value)> {
        schema::properties(&self.declaration.input)
    }
}

/// An empty list under an expected name is an answer: that there are none.
fn is_held(value: &Value, path: &[&str]) -> bool {
    match (value, path.split_first()) {
        (Value::Array(items), None) => items.is_empty() || holds(value),
        (_, None) => holds(value),
        (Value::Array(items), _) => items.iter().any(|item| is_held(item, path)),
        (_, Some((key, below))) => value.get(key).is_some_and(|field| {
            (field.as_array().is_some_and(Vec::is_empty) && !is_in(&fold(key), WRAPPERS)) || is_held(field, below)
        }),
    }
}
