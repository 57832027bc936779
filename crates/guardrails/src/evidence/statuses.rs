//! What a record's status, flags and stamps say was done.

use recado_types::common::Action;
use serde_json::{Map, Value};

use super::{any_listed, listed, name_words};

pub const FREE: &str = "avail* disponib* disponiv* verfugbar* free libre libres livre livres frei freie slots openings huecos \
    vagas times horarios vacan* alternativ* suggest* options opciones busy ocupad* taken creneaux";
const STATUS: &str = "status state estado estatus situacao situacion statut stato etat zustand stand stage etapa fase \
    result resultado ergebnis event evento";
/// Their values name a thing, and say nothing of its state.
const LABEL: &str = "name nombre nome title titulo titel type tipo typ method metodo forma medio service servicio servico \
    product producto produto item category label description descripcion descricao policy";
const UNDONE: &str = "pending pendiente pendente failed fallido falhou rejected rechazad* recusad* declined expired vencid* \
    draft borrador not no nao nicht non pas un* awaiting requested solicitad* aguardando esperando espera waiting wartet \
    ausstehend abgelehnt fehlgeschlagen beantragt angefragt attente attesa due overdue offen devido impag* hold held \
    waitlist* warteliste tentative provisional ready pronto listo bereit will sera a por to";
pub const WAITING: &str = "pending pendiente pendente failed fallido rejected rechazad* recusad* declined unpaid impag* awaiting \
    aguardando esperando ausstehend offen abgelehnt due overdue vencid* falta* adeuda* outstanding";
const SUPPOSING: &str = "no nao not nicht kein* sin sem ohne si se if when once cuando quando wenn sobald falls be being is are \
    ser sera seran serao sea seja este esteja wird werden will can puede pode kann debe deve must muss yet";
/// Under way, which is short of sent, paid or cancelled.
const UNDER_WAY: &str = "processing progress proceso processamento andamento prepar* preparo separacao separando packing packed \
    embalad* picking review revision analise prufung bearbeitung vorbereitung arbeit produc* fabrica* open abiert* abert* \
    new nuevo novo neu created cread* criad* placed received recibid* recebid* eingegangen diagnos* repair* reparac* \
    reparo taller werkstatt cocina cozinha forno horno almacen deposito lager warehouse backorder*";
const STATUSES: [(Action, &str); 9] = [
    (
        Action::Booked,
        "confirm* booked scheduled reserv* agendad* marcad* programad* gebucht bestatigt active activ* ativ* aktiv \
        accepted vigente confermat* prenotat* bevestigd",
    ),
    (
        Action::Cancelled,
        "cancel* cxl terminated kundigung anulad* storniert abgesagt gekundigt annul* geannuleerd voided",
    ),
    (
        Action::Rescheduled,
        "rescheduled reprogramad* reagendad* remarcad* verschoben umgebucht moved delayed postponed demorad* atrasad* verspatet",
    ),
    (
        Action::Paid,
        "paid prepaid prepag* vorausbezahlt pagad* pago paga abonad* acreditad* bezahlt beglichen charged captured encaiss* settled cleared cobrad* quitad* \
        liquidad* debitad* belastet abgebucht paye payee pagat* betaald",
    ),
    (
        Action::Refunded,
        "refunded reembolsad* reintegrad* estornad* devuelt* devolvid* erstattet zuruckerstattet \
        gutgeschrieben rembours* rimborsat*",
    ),
    (
        Action::Sent,
        "sent shipped fulfilled dispatched delivered transit transito transporte emailed mailed notified enviad* despachad* \
        entregad* entregue camino caminho reparto rota ruta postad* saiu salio versandt versendet verschickt gesendet \
        zugestellt unterwegs geliefert zustellung expedi* envoye* livree spedit* consegnat* inviat* verzonden bezorgd",
    ),
    (Action::Registered, "registered registrad* cadastrad* inscri* matriculad* enrolled erfasst angemeldet"),
    (
        Action::Updated,
        "updated changed modified upgraded actualizad* atualizad* modificad* alterad* cambiad* geandert aktualisiert",
    ),
    (Action::Deleted, "deleted erased eliminad* borrad* excluid* apagad* geloscht"),
];
const SUCCEEDED: &str = "approved aprobad* aprovad* succeeded success* completed complet* concluid* processed procesad* \
    processad* received recibid* recebid* eingegangen erhalten abgeschlossen erfolgreich confirm* bestatigt issued emitid* transferred transferid* uberwiesen credited ok done";
const PAYMENT: &str = "payment* pago pagos pagamento* zahlung* paiement* charge charges cobro* cobranca* transaction* pix cuota* mensalidade* anticipo sena sinal deposit anzahlung acompte abono debit";
const REFUND: &str =
    "refund* reembolso* estorno* devolucion* erstattung* ruckerstattung* rueckerstattung* ruckzahlung* reintegro*";
const AMOUNT: &str = "amount monto importe valor betrag total";

#[derive(Default)]
pub struct Status {
    pub shows: Vec<Action>,
    /// It is not done, or no longer stands.
    pub undone: bool,
    /// It, or its payment, is not done.
    pub waits: bool,
    /// It has a status in words that are not known.
    pub unread: bool,
}

/// Whether a key or a tool's name says that what is under it is a payment or a refund.
pub fn money(name: &[String]) -> Option<Action> {
    any_listed(REFUND, name).then_some(Action::Refunded).or(any_listed(PAYMENT, name).then_some(Action::Paid))
}

pub fn is_slot(fields: &Map<String, Value>) -> bool {
    fields.iter().any(|(key, value)| match value {
        Value::Bool(_) => any_listed(FREE, &name_words(key)),
        Value::String(text) => any_listed(STATUS, &name_words(key)) && any_listed(FREE, &name_words(text)),
        _ => false,
    })
}

pub fn named(words: &[String]) -> impl Iterator<Item = Action> {
    let is_out = words.iter().any(|word| word == "out") && words.iter().any(|word| word == "delivery");
    let named = STATUSES.iter().filter(|(_, list)| any_listed(list, words)).map(|(action, _)| *action);
    named.chain(is_out.then_some(Action::Sent))
}

pub fn is_undone(words: &[String]) -> bool {
    // "A caminho" and "a pagar" differ only by their verb.
    let short = |word: &String| matches!(word.as_str(), "a" | "por" | "to" | "no");
    let only_short = words.iter().all(|word| short(word) || !listed(UNDONE, word));
    let is_on_its_way =
        any_listed("caminho camino unterwegs", words) || words.first().is_some_and(|first| !short(first));
    any_listed(UNDONE, words) && !(only_short && is_on_its_way) && !any_listed("unterwegs", words)
}

/// What a clause of a note says was done: "Shipped 30/12 via CTT", "anticipo recibido".
pub fn in_prose(words: &[String]) -> Vec<Action> {
    if any_listed(WAITING, words) || any_listed(SUPPOSING, words) {
        return Vec::new();
    }
    // "We have had to cancel".
    let is_forced = any_listed("had tuvimos tivemos mussten mussen debimos", words)
        && any_listed("cancel* absagen stornieren entfallen", words);
    let is_participle = |word: &&String| {
        let is_noun = matches!(word.as_str(), "pago" | "paga" | "transit" | "transito") || word.starts_with("reserv");
        words.len() == 1
            || !is_noun && ["ed", "id", "do", "da", "dos", "das", "t", "ue", "en"].iter().any(|end| word.ends_with(end))
    };
    let participles: Vec<_> = words.iter().filter(is_participle).cloned().collect();
    let settled = money(words).filter(|_| any_listed(SUCCEEDED, &participles));
    named(&participles)
        .filter(|action| settled.is_none() || *action != Action::Booked)
        .chain(settled)
        .chain(is_forced.then_some(Action::Cancelled))
        .collect()
}

/// `about` is what the record is, if it is a payment or a refund. `is_ledger` says that it lists those that were made.
pub fn read(fields: &Map<String, Value>, about: Option<Action>, is_ledger: bool) -> Status {
    let (mut status, mut has_status, mut denied) = (Status::default(), false, Vec::new());
    for (key, value) in fields {
        let name = name_words(key);
        let money = money(&name).or(about);
        match value {
            Value::String(text) if any_listed(STATUS, &name) || name.iter().any(|word| word.ends_with("status")) => {
                has_status = true;
                let words = name_words(text);
                let is_a_refund = any_listed("event evento", &name) && any_listed(REFUND, &words);
                status.take(&words, if is_a_refund { Some(Action::Refunded) } else { money }, true);
            }
            // "order.voided", in a list of events.
            Value::String(text) if any_listed("type tipo typ event evento", &name) && text.contains('.') => {
                status.take(&name_words(text), None, true);
            }
            Value::String(_) if any_listed("due vence vencimiento vencimento fallig", &name) => status.waits = true,
            Value::Bool(false) => {
                status.undone |= any_listed("confirmed confirmad* bestatigt found exists booked", &name);
                denied.extend(flagged(&name));
                status.waits |= flagged(&name).next().is_some();
            }
            Value::Bool(true) => status.shows.extend(flagged(&name).chain(money.filter(|_| {
                name.last().is_some_and(|last| listed(SUCCEEDED, last) && last != "success" && last != "ok")
            }))),
            // "shipped_at" or "amount_refunded", with a value.
            Value::String(_) | Value::Number(_) if is_set(value) => {
                let stamped = flagged(&name).filter(|action| {
                    matches!(action, Action::Cancelled | Action::Paid | Action::Refunded | Action::Sent)
                });
                status.shows.extend(stamped);
                let words =
                    value.as_str().map(name_words).filter(|words| words.len() <= 3 && !any_listed(LABEL, &name));
                words.into_iter().for_each(|words| status.take(&words, money.filter(|_| name.len() == 1), false));
            }
            _ => {}
        }
    }
    if is_ledger && !has_status {
        let amount =
            fields.iter().find(|(key, _)| any_listed(AMOUNT, &name_words(key))).and_then(|(_, amount)| amount.as_f64());
        let says_refund = fields.values().filter_map(Value::as_str).any(|text| any_listed(REFUND, &name_words(text)));
        status
            .shows
            .extend(amount.and_then(|amount| if amount < 0.0 || says_refund { Some(Action::Refunded) } else { about }));
    }
    status.shows.retain(|action| !denied.contains(action));
    status
}

/// In "confirmation_sent" the participle says what happened. The nouns "pago" and "cancellation" say nothing.
fn flagged(name: &[String]) -> impl Iterator<Item = Action> {
    let is_participle = |word: &&String| {
        ["ed", "ado", "ada", "ido", "ida", "t", "paid", "entregue"].iter().any(|end| word.ends_with(end))
            || name.len() == 1
    };
    let words: Vec<_> = name.iter().filter(is_participle).cloned().collect();
    let is_future = any_listed("be can will due to por a not non un* estimated expected max", name);
    named(&words).filter(move |_| !is_future).collect::<Vec<_>>().into_iter()
}

fn is_set(value: &Value) -> bool {
    value.as_f64() != Some(0.0)
        && value.as_str().is_none_or(|text| {
            !text.trim_matches(['0', '.', ',', ' ', '-']).is_empty()
                && !is_undone(&name_words(text))
                && !matches!(text, "false" | "null" | "nein")
        })
}

impl Status {
    fn take(&mut self, words: &[String], money: Option<Action>, is_status: bool) {
        let shown: Vec<_> = named(words).collect();
        let of_money = self::money(words).filter(|_| words.len() > 1).or(money);
        if words.first().is_some_and(|first| listed("terminated cancel* gekundigt", first))
            && !any_listed("request* solicit* pendiente pendente", words)
            && words.last().is_some_and(|last| last != "pending")
            && is_status
        {
            self.shows.push(Action::Cancelled);
        } else if is_undone(words) {
            self.undone |= is_status && of_money.is_none();
            self.waits |= is_status;
        } else if let Some(money) = of_money.filter(|_| any_listed(SUCCEEDED, words)) {
            self.shows.push(money);
        } else if any_listed(UNDER_WAY, words) && !shown.contains(&Action::Booked) {
            // "Em preparação para envio" has not left.
            self.waits |= is_status;
        } else if is_status {
            self.unread |= shown.is_empty();
            self.shows.extend(shown);
        } else if words.iter().any(|word| word != "pago" && !word.starts_with("reserv") && !word.contains("tiv")) {
            self.shows.extend(shown.into_iter().filter(|_| words.len() == 1));
        }
    }
}
