//! What a write's slug says that it does, in Spanish, Portuguese, English or German.
//!
//! A wrong guess would let a false "booked" through, while no guess only costs a blocked reply, so doubt gives none.

use http::Method;
use recado_types::common::Action;
use unicode_normalization::UnicodeNormalization;

// In these lists, `*` stands for the rest of a word.
const LOOKS: &str = "search* find* list lists listar lista listado get fetch* lookup look query check* read show view
    verif* valid* avail* free quote* estimate* calcul* preview* simul* suggest* status history info details detail count
    busc* busqueda consult consultar consulte ver obten* obter mostr* dispon* libre* livre* comprob* cotiz* cotar estado
    pesquis* procur* checar chequear leer ler *suche *suchen such* *pruef* *pruf* *abfrag* abruf* *anzeig* *liste
    verfueg* verfug* frei* lesen";
/// These only prepare an action, ask for it or undo it.
const FALLS_SHORT: &str = "draft* borrador* rascunho* entwurf* hold waitlist* wait waiting espera warteliste* intent
    policy policies politica* fee fees undo revert* unsubscribe*";
const CANCELS: &str = "cancel* anul* desmarc* unbook* storn* absag* abbestell*";
const DELETES: &str = "delete remove elimin* borrar exclu* apagar remover loesch* losch*";
const MOVES: &str = "resched* rebook* reprogram* reagend* remarc* umbuch* verschieb* postpone* posponer aplaz* adiar";
const CHANGES: &str =
    "update change modify edit move cambi* modific* actualiz* atualiz* mover mudar alter* aender* ander*";
const REFUNDS: &str = "refund* reembols* estorn* *erstatt*";
const PAYS: &str = "pay charge pagar cobrar abonar bezahl* zahlen";
const PAYMENT: &str = "payment* pago pagos pagamento* zahlung*";
const SENDS: &str = "send resend notify envi* reenvi* mandar notific* *senden sende *schick*";
const BOOKS: &str = "book reserve schedule reservar agendar marcar *buchen buche reservier* vereinbar*";
const BOOKING: &str =
    "booking* appointment* reservation* visit slot meeting table reserva reservas reservacion turno turnos
    cita citas mesa agendamento* marcacao consulta horario termin termine buchung* tisch";
const CREATES: &str = "create new make add place confirm* crear crea nuevo nueva alta sacar hacer criar novo nova fazer
    erstell* anleg* neu* bestaetig* bestatig*";
const REGISTERS: &str =
    "regist* save submit report request open log record signup subscribe enrol* order guardar anotar
    apuntar inscri* solicit* pedir abrir agregar adicionar cadastr* salvar *meld* speicher* eintrag* erfass* bestell*";
/// A write about one of these does not make or pay for the booking that it also names.
const SIDE_MATTER: &str =
    "note* nota* notiz* comment* coment* reminder* recordatorio* lembrete* erinnerung* link enlace url
    callback* call llamada* ligacao rueckruf* ruckruf* review* feedback request* solicit* anfrag* method metodo";

pub fn infer(method: &Method, slug: &str) -> Option<Action> {
    let words = words(slug);
    let has = |list| has(&words, list);
    if has(LOOKS) || has(FALLS_SHORT) {
        return None;
    }
    let side_matter = has(SIDE_MATTER);
    let action = match () {
        () if has(SENDS) && method != Method::DELETE => Action::Sent,
        () if side_matter && (has(CANCELS) || has(DELETES) || method == Method::DELETE) => {
            return (!has(BOOKING) && has(CANCELS) && !has("request* solicit* anfrag*")).then_some(Action::Cancelled);
        }
        () if side_matter => Action::Registered,
        () if has(REFUNDS) => Action::Refunded,
        () if has(CANCELS) => Action::Cancelled,
        () if has(DELETES) || method == Method::DELETE => {
            return (has(BOOKING) || has("order* pedido* bestellung*")).then_some(Action::Cancelled);
        }
        () if has(MOVES) || (has(BOOKING) && has(CHANGES)) => Action::Rescheduled,
        () if has(PAYS) => Action::Paid,
        () if has(PAYMENT) => Action::Registered,
        () if has(BOOKS) || (has(BOOKING) && (has(CREATES) || has(REGISTERS))) => Action::Booked,
        () if has(CREATES) || has(REGISTERS) || has(CHANGES) => Action::Registered,
        () => return None,
    };
    Some(action)
}

pub fn is_search(slug: &str) -> bool {
    has(&words(slug), LOOKS)
}

fn has(words: &[String], list: &str) -> bool {
    list.split_whitespace().any(|entry| {
        let stem = entry.trim_matches('*');
        words.iter().any(|word| match (entry.starts_with('*'), entry.ends_with('*')) {
            (true, true) => word.contains(stem),
            (true, false) => word.ends_with(stem),
            (false, true) => word.starts_with(stem),
            (false, false) => word == stem,
        })
    })
}

/// Lower-case and unaccented, split at punctuation and at camelCase humps.
fn words(slug: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in slug.nfd().filter(char::is_ascii) {
        if after_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
