//! What a write's slug says that it does, in Spanish, Portuguese, English or German.
//!
//! A wrong guess would let a false "booked" through, while no guess only costs a blocked reply, so doubt gives none.

use http::Method;
use recado_types::common::Action::{
    self, Booked, Cancelled, Deleted, Paid, Refunded, Registered, Rescheduled, Sent, Updated,
};

use crate::words::{Words, fold, is_in};

const LOOKS: &str = "search* find* list lists listar lista listado get fetch* lookup look query check* read show view
    verif* valid* avail* free quote* estimate* calcul* preview* simul* suggest* history count
    busc* busqueda consult consultar consulte ver obten* obter mostr* dispon* libre* livre* comprob* cotiz* cotar
    pesquis* procur* checar chequear leer ler *suche *suchen such* *pruef* *pruf* *abfrag* abruf* *anzeig* *liste
    verfueg* verfug* frei* lesen";
/// These name a look-up, unless something is done to them.
const TOPICS: &str = "status estado info details detail";
/// These only prepare an action, ask for it or undo it.
const FALLS_SHORT: &str = "draft* borrador* rascunho* entwurf* hold waitlist* wait waiting espera warteliste* intent
    policy policies politica* fee fees undo revert* unsubscribe* reject* decline deny rechaz* recus* rejeit* ablehn*
    prereserv* prebook* vormerk*";
/// Said of a booking, these leave open whether it is made.
const HEDGES: &str = "tentative* provisional* provisori* temp tempora* lock block bloque* or oder ou";
const CANCELS: &str = "cancel* anul* desmarc* unbook* storn* stonier* absag* abbestell* abmeld*";
const DELETES: &str =
    "delete remove erase purge forget elimin* borrar suprimir quitar exclu* apagar remover *loesch* *losch* entfern*";
const MOVES: &str = "resched* rebook* reprogram* reagend* remarc* umbuch* verschieb* postpone* posponer aplaz* adiar";
const CHANGES: &str =
    "update change modify edit amend patch move cambi* modific* actualiz* atualiz* editar corregir corrigir mover
    mudar trocar alter* *aender* ander* *andern *anderung aktualisier* bearbeit*";
const REFUNDS: &str = "refund* reembols* estorn* *erstatt*";
const PAYS: &str = "pay charge pagar cobrar abonar bezahl* zahlen";
const PAYMENT: &str = "payment* pago pagos pagamento* zahlung*";
const SENDS: &str = "send resend notify envi* reenvi* mandar notific* *senden sende *schick*";
const MAILED: &str = "quote estimate invoice receipt confirmation link customer client";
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
    callback* call llamada* ligacao rueckruf* ruckruf* review* feedback method metodo";
/// The write asks for something, which someone else may or may not do.
const ASKS: &str = "request* solicit* *anfrag* *antrag* anforder* approval aprobacion aprovacao genehmigung";
/// Said of a refund or a cancellation, these too only set it going.
const OPENS: &str = "ask apply claim submit initiate start open report pedir iniciar abrir reclam* einreich*";
/// What someone asks for, as against what is done to a request.
const CANCELLATION: &str = "cancellation cancelation cancelacion cancelamento anulacion stornierung* *antrag*";
/// Deleting one of these cancels it.
const COMMITMENTS: &str = "order* pedido* bestellung* subscription* suscripcion* assinatura* abo abonnement*";
const WAITING: &str = "waitlist* waiting espera warteliste*";
const SLOTS: &str = "slot slots timeslot* zeitfenster";
/// A business's working hours, as often as a customer's booking.
const HOURS: &str = "schedule schedules horario horarios";
const RESERVES: &str = "reserv*";
const ADDS: &str = "add agregar anadir adicionar hinzufueg* hinzufug*";
/// Adding or removing one of these changes the booking or order that has it.
const PARTS: &str = "to from item* line product* producto* produto* artikel passenger* pasajero* passageiro* guest*
    attendee* invitado* convidado* bag bags baggage* luggage equipaje bagage* gepaeck gepack seat* extra*";
pub const TIMES: &str = "date* time* day start* when slot* flight* fecha* hora* dia inicio vuelo* data voo* datum *zeit
    beginn* flug*";
const FILLERS: &str = "by id uid ref reference my the a an existing customer v api put post de del la el mi da do o meu
    minha por cliente";
const BOTH: &str = "and with y con e com und mit";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    Does(&'static [Action]),
    /// It registers a request for an action that it does not carry out.
    Asks,
    Looks,
    /// With the reason, if there is more to say than that no word was known.
    Doubt(Option<&'static str>),
}

impl Guess {
    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Does(actions) => actions,
            Self::Asks => &[Registered],
            Self::Looks | Self::Doubt(_) => &[],
        }
    }
}

pub fn guess(method: &Method, slug: &str) -> Guess {
    let words = Words::of(slug);
    let has = |list| words.has(list);
    let deletes = has(DELETES) || method == Method::DELETE;
    let names_booking = words.iter().any(|word| is_in(word, BOOKING) && !is_in(word, SLOTS) && !is_in(word, HOURS));
    // `schedule` and `book` are nouns when another word is the verb.
    let other_verb = deletes
        || has(CHANGES)
        || (has("create add crear criar erstell* anleg*") && !has(BOTH))
        || has("save post put");
    let books = has(BOOKS) && !other_verb;
    let actions: &[Action] = match () {
        // What is sent may be a quote or a list.
        () if sends(&words) && !has(FALLS_SHORT) && method != Method::DELETE => &[Sent],
        () if is_search(slug) => return Guess::Looks,
        () if has(FALLS_SHORT) || (has(HEDGES) && [BOOKS, BOOKING, CANCELS, REFUNDS].into_iter().any(has)) => {
            return Guess::Doubt(Some("it may only prepare, refuse or undo an action"));
        }
        () if has(SENDS) && method != Method::DELETE => &[Sent],
        () if has(ASKS) || (has(OPENS) && (has(REFUNDS) || has(CANCELLATION))) => return request(&words, deletes),
        () if has(SIDE_MATTER) => return side_matter(&words, deletes),
        () if has(REFUNDS) && has(CANCELS) && has(BOTH) => &[Cancelled, Refunded],
        () if has(REFUNDS) && (has(CANCELS) || deletes || has(CHANGES)) => {
            return Guess::Doubt(Some("it may act on a refund and not make one"));
        }
        () if has(REFUNDS) => &[Refunded],
        () if has(CANCELS) => &[Cancelled],
        () if has(SLOTS) && has(RESERVES) && !has("book") => {
            return Guess::Doubt(Some("reserving a slot is often only a short hold"));
        }
        () if has(MOVES) && !deletes => &[Rescheduled],
        () if (has(SLOTS) || has(HOURS)) && !names_booking && !books && !has("book agendar marcar") => {
            return Guess::Doubt(Some("it may be about working hours and not about a booking"));
        }
        () if deletes && (names_booking || has(COMMITMENTS)) && has(PARTS) => &[Updated, Deleted],
        () if deletes && (names_booking || has(COMMITMENTS)) => &[Cancelled],
        () if deletes => &[Deleted],
        () if has(CHANGES) && names_booking && may_move(&words) => &[Rescheduled, Updated],
        () if has("upsert") || (has(CHANGES) && has(CREATES)) => &[Registered, Updated],
        () if has(CHANGES) || (is_change(slug) && has(TOPICS)) => &[Updated],
        () if has(PAYS) => &[Paid],
        () if has(PAYMENT) => &[Registered],
        () if has(ADDS) && names_booking && has(PARTS) => &[Registered, Updated],
        () if has("marcar") && has("como leido lido lida") => &[Updated],
        () if books || (names_booking && (has(BOOKS) || has(CREATES) || has(REGISTERS))) => &[Booked],
        () if has(BOOKS) => return Guess::Doubt(Some("it may or may not make a booking")),
        () if has(CREATES) || has(REGISTERS) => &[Registered],
        () => return Guess::Doubt(None),
    };
    Guess::Does(actions)
}

/// `email` is the verb only before something that can be mailed.
fn sends(words: &Words) -> bool {
    words.starts_with("send resend enviar reenviar mandar")
        || words.starts_with("email") && words.iter().nth(1).is_some_and(|word| is_in(word, MAILED))
}

fn request(words: &Words, deletes: bool) -> Guess {
    let has = |list| words.has(list);
    let withdraws = has(CANCELS) && !has(CANCELLATION) && !words.starts_with(ASKS);
    match () {
        () if deletes || withdraws => Guess::Doubt(Some("it may withdraw a request, or only make one")),
        () if words.starts_with(CHANGES) && !has(BOOKING) => Guess::Does(&[Registered, Updated]),
        () if has(SIDE_MATTER) => Guess::Does(&[Registered]),
        () if [REFUNDS, CANCELS, MOVES, CHANGES, BOOKS, BOOKING].into_iter().any(has) => Guess::Asks,
        () => Guess::Does(&[Registered]),
    }
}

fn side_matter(words: &Words, deletes: bool) -> Guess {
    match () {
        () if (deletes || words.has(CANCELS)) && words.has(BOOKING) => {
            Guess::Doubt(Some("it may remove something from a booking and not cancel it"))
        }
        () if words.has(CANCELS) => Guess::Does(&[Cancelled]),
        () if deletes => Guess::Does(&[Deleted]),
        () if words.has(CHANGES) => Guess::Does(&[Registered, Updated]),
        () => Guess::Does(&[Registered]),
    }
}

/// Whether a change to a booking names its time, or nothing in particular. What comes first is the API's own name.
fn may_move(words: &Words) -> bool {
    let is_known = |word: &&str| is_in(word, BOOKING) || is_in(word, CHANGES);
    let mut rest = words.iter().skip_while(|word| !is_known(word)).filter(|word| !is_known(word));
    words.has(TIMES) || rest.all(|word| is_in(word, FILLERS) || word == "controller")
}

pub fn is_search(slug: &str) -> bool {
    let words = Words::of(slug);
    words.has(LOOKS) || (words.has(TOPICS) && !is_change(slug) && !words.has(DELETES))
}

/// A search beyond doubt: `check_in` and `find_or_create_customer` also write.
pub fn only_looks(slug: &str) -> bool {
    let words = Words::of(slug);
    let acts = [CREATES, CHANGES, DELETES, SENDS, BOTH, "in out checkin checkout mark marcar book reserve cancel"];
    is_search(slug) && !sends(&words) && !acts.iter().any(|list| words.has(list))
}

pub fn sets(slug: &str) -> bool {
    is_change(slug) || Words::of(slug).starts_with("choose select pick apply switch toggle elegir seleccionar aplicar fijar definir escolher selecionar setze* waehl*")
}

pub fn is_change(slug: &str) -> bool {
    let words = Words::of(slug);
    words.has(CHANGES) || (words.has("set") && !words.has("up"))
}

/// Whether the key is the slug's verb in the past, as `enrolled` is of `enrol_student`.
pub fn is_deed_of(slug: &Words, key: &str) -> bool {
    let key = fold(key);
    let key = key.strip_prefix("is").unwrap_or(&key);
    let stem = ["ed", "ado", "ada", "ido", "ida"].iter().find_map(|ending| key.strip_suffix(ending));
    // Its last letter may be doubled.
    let start = stem.and_then(|stem| stem.get(..stem.len().checked_sub(1)?)).filter(|start| start.len() >= 3);
    // In `contact_create`, the first word is a noun.
    let has_a_later_verb =
        slug.iter().skip(1).any(|word| [CREATES, CHANGES, DELETES, CANCELS].iter().any(|verbs| is_in(word, verbs)));
    !has_a_later_verb && start.zip(slug.iter().next()).is_some_and(|(start, verb)| verb.starts_with(start))
}

/// Such a tool has done its job while the payment is still to come.
pub fn makes_payment_link(slug: &str) -> bool {
    Words::of(slug).has("*link enlace url checkout pix boleto qr invoice factura fatura rechnung")
}

/// Whether a value of a status argument cancels, and does not just ask to.
pub fn cancels(value: &str) -> bool {
    let words = Words::of(value);
    (words.has(CANCELS) || words.has("abgesagt")) && !words.has(ASKS) && !words.has("not no non pend* fail* reject*")
}

/// It asks for something to be done to what exists, as `request_cancellation` does.
pub fn acts_on_a_record(slug: &str) -> bool {
    let words = Words::of(slug);
    let adds_to_one = words.has(ADDS) && words.has(PARTS) && (words.has(BOOKING) || words.has(COMMITMENTS));
    let leaves_a_list =
        words.has(WAITING) && words.has("leave exit quit withdraw drop salir baja sair verlass* austrag*");
    let others = "confirm* bestaetig* bestatig* exist* bestehend* refill* renew* renov* verlaenger*";
    let is_a_new_time =
        words.has("new nuevo nueva novo nova neu*") && words.has("date time fecha hora data datum *zeit");
    adds_to_one
        || is_a_new_time
        || leaves_a_list
        || [CANCELS, DELETES, MOVES, CHANGES, REFUNDS, others].iter().any(|list| words.has(list))
}

/// For a write that confirms nothing, such as a place on a waiting list.
pub fn may_make(slug: &str) -> bool {
    let words = Words::of(slug);
    let adds = [BOOKS, CREATES, REGISTERS, "join leave dejar deixar hinterlass* lead callback* rueckruf* ruckruf*"];
    // In a waiting list's name, "list" is no verb.
    let looks = words.has(TOPICS)
        || words.iter().any(|word| is_in(word, LOOKS) && !(words.has(WAITING) && is_in(word, "list lista *liste")));
    !looks && !acts_on_a_record(slug) && adds.iter().any(|list| words.has(list))
}
