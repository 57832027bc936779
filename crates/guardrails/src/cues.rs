//! Words that say how a sentence is meant. They only tilt a doubtful case: what is true is read from the evidence.

use crate::evidence::listed;
use crate::tokens::Token;

/// Folded words, where `stem*` stands for any word that starts so.
#[derive(Clone, Copy)]
pub struct Cue(pub &'static str);

impl Cue {
    pub fn is(self, token: &Token) -> bool {
        listed(self.0, &token.folded)
    }

    pub fn among(self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| self.is(token))
    }
}

pub const QUESTION_MARK: Cue = Cue("?");
pub const AND: Cue = Cue("y e and und");
pub const NOT: Cue =
    Cue("no nao not nicht kein* nunca never sin sem ohne ni nem isnt wasnt couldnt cant cannot dont didnt \
    doesnt wont unable leider lamentablemente infelizmente unfortunately");
/// What stands on its other side is not what was done.
pub const TURN: Cue =
    Cue("pero asi mas entao but so aber daher porque because since weil pois aunque embora although \
    however jedoch while mientras enquanto wahrend");
pub const BUT: Cue = Cue("pero mas porem but however aber jedoch doch");
pub const TRIED: Cue = Cue("tried attempted intente tentei versucht");
pub const SUBMITTED: Cue = Cue("submitted requested solicite solicitei beantragt");
pub const REFUSED: Cue = Cue("reject* refus* declin* fail* error* erro rechaz* recus* fall* falh* abgelehnt fehl*");
pub const YOURS: Cue =
    Cue("tu tus su sus te le seu seus sua suas teu tua voce lhe your you youre ihr ihre ihren ihnen \
    sie dein deine deinen dir dich vos usted");
pub const BOOKING: Cue = Cue(
    "checkin checkout stay estancia estadia aufenthalt turno turnos cita citas reserva reservas reservacion* consulta consultas agendamento* mesa \
    mesas horario appointment* booking* reservation* table tables visit visits termin termine buchung* reservierung* \
    tisch tische pedido* order orders bestellung* clase clases aula aulas class classes lesson* sesion* sessao session*",
);
pub const BOOKS: Cue = Cue("reserv* agend* marc* book* schedul* gebucht");
pub const ORDERS: Cue = Cue("bestellt ordered placed encargad* encomend* pedi* tomad* anotad* cargad* aufgegeben");
pub const BOTH: Cue = Cue("ambos ambas both beide beiden");
pub const ANOTHER: Cue =
    Cue("otro otra otros otras tambien ademas segundo outro outra tambem another also too second \
    additional weitere* zweite* auch");
/// Agreeing, thanking, or asking whether a thing stands.
pub const ASSENT: Cue = Cue(
    "ok okay okey oki confirm* genial barbaro seguro segur* certo certinho certeza beleza blz otimo \
    perfeito valeu obrigad* pronto feito hecho deu ficou sure right set perfect fine through work* went geklappt klappt \
    sicher super prima passt erledigt fest bestatig* really wirklich nothing else anything nichts weiter realmente verdad reservad* agendad* booked gebucht",
);
pub const STILL: Cue = Cue("still remain* sigue siguen continua* mantiene* mantem segue weiterhin bleibt noch");
/// The customer is asked for something.
pub const NEEDS: Cue = Cue("necesit* precis* need* requir* benotig* brauch* informe informar indica* pasame provide");
pub const NOTHING: Cue = Cue("nothing nada nichts");
pub const CLOSING: Cue = Cue("algo anything alguma sonst etwas mas mais else weiter*");
pub const THANKS: Cue = Cue("gracias obrigad* valeu thanks thank danke");
pub const RECAP: Cue = Cue("recap summarize summarise resumiendo resumindo recapitul* zusammengefasst zusammenfassend");
/// In a short message, the customer wants nothing more.
pub const FAREWELL: Cue =
    Cue("goodbye bye chau adios tchau tschuss wiedersehen got understood entendido entendi verstanden");
pub const NEW: Cue = Cue("new nuevo nueva novo nova neue*");
/// Beside a "not", it says that something could not be done.
pub const ABLE: Cue = Cue(
    "can cant cannot could couldnt able unable possible work* through yet pud* pued* podido podemos posible posso possivel pode*     consegu* deu todavia aun ainda kann konn* moglich ging geklappt noch",
);
/// The customer wants something done.
pub const ASKS: Cue =
    Cue("please favor porfa* bitte quiero quero want need necesito preciso mochte brauche ahead proceed si sim \
    yes ja dale pode cancel* cambi* mud* chang* mand* envi* send reserv* book* buch* agend* marc*");
pub const WHAT: Cue =
    Cue("cuando cuanto* cuanta* donde cual* quando quanto* quanta* onde qual quais hora horas when where what \
    whats which why how wann wo welche* warum wie was");
/// It happened, and is no standing rule.
pub const PERFECT: Cue = Cue("has have been ha han sido quedo ficou foi ya ja already worden bereits");
pub const LATER: Cue = Cue(
    "cuando quando when once sobald falta* aguard* esper* wait* await* wart* avis* will soon breve \
    bald wird werden apenas proces* process* bearbeit* tramit* link pagar pay zahl* submitted eingereicht weitergeleitet",
);
/// A slot is taken by others.
pub const ALREADY: Cue = Cue("ya ja already schon bereits all fully todas todos toda todo alle completamente");
pub const REGRET: Cue = Cue(
    "sorry apolog* perdon* disculp* siento desculp* sinto entschuldig* leid error* erro fehler* problem* \
    fall* falh* fail* issue trouble ocupad* belegt vergeben ausgebucht agotad* esgotad* lotad* full unavailable declin* reject* refus* rechaz* \
    recus* abgelehnt revis* verific* check* pruf* pas non solo only nur apenas unclear unklar \
    afraid lament* infeliz* bedauer* imposible impossivel unmoglich team equipo equipe locked cerrad* closed geschlossen completo completa",
);
pub const WORRY: Cue = Cue("problem* worries worry preocup* sorge* stress");
pub const SEAT: Cue =
    Cue("platz platze lugar lugares plaza plazas vaga vagas cupo cupos spot spots seat seats place places");
pub const APOLOGY: Cue = Cue("sorry apolog* perdon* disculp* desculp* entschuldig* trouble");
pub const REQUEST: Cue =
    Cue("solicit* pedi peticion request* application anfrage* antrag* beantrag* angefragt aprobacion \
    aprovacao approval review revision analise prufung freigabe genehmigung pendiente pendente pending");
pub const MAIL: Cue = Cue("mail* email* correo sms postal");
pub const MAILINGS: Cue = Cue("newsletter* mailing* marketing boletin* boletim werbe* promoc* promotion*");
pub const IN_THIS_CHAT: Cue = Cue("arriba abajo aca aqui acima abaixo above below here oben unten hier chat anterior \
    previous earlier antes recien vorhin");
pub const LINK: Cue = Cue("link links enlace url zahlungslink");
/// The sentence offers or supposes a day or time, or gives one of the business's own.
pub const OFFER: Cue = Cue(
    "libre* livre* free frei* disponib* disponiv* availab* verfugbar* tengo tenemos hay tenho temos \
    queda quedan opcion* opcao opcoes option* alternativ* puedo podemos puede* podes podria* posso pode* can could would \
    kann konnen konnte* ware hatte si if wenn falls caso ofre* ofere* offer* anbiet* biete nuevo nueva novo nova new \
    neue* cambi* mover mudar change* move verschieb* abrimos abre* abiert* abert* open* geoffnet offnen cerr* fech* \
    close* schliess* geschlossen atend* atiend* proxim* next nachste* earliest primer* ocupad* taken belegt vaga* \
    lugar slot* cancel* stornier*",
);
/// A day or time beside one of these is not when the booking starts.
pub const NOT_THE_START: Cue = Cue(
    "hasta ate until till bis by before antes vor after despues depois nach termin* end* \
    finaliz* retir* busc* recog* pick* abhol* llega* cheg* arriv* komm* veni* present* out salida saida abreise ready \
    finish* previous* anterior* bisher* vorher* listo pronto fertig desde entre between zwischen recordatorio lembrete reminder erinnerung",
);
/// The first day that is named is the one given up.
pub const LEAVES: Cue = Cue("saiu salio sale pasa paso passou passa instead statt");
pub const RANGE: Cue = Cue("entre between zwischen");
pub const PROPOSAL: Cue =
    Cue("confirm* reserv* agend* marc* book* buch* sirve* parece* queda* viene* serve* fica* work* \
    suit* passt* prefer* prefie* proceed* procedo");
pub const PRICE: Cue =
    Cue("precio* preco* price* preis* cuesta* custa* cost* kostet kosten sale salen vale valen valor \
    total tarifa monto importe betrag fee");
/// The amount was worked out, and is not one thing's price.
pub const WORKED_OUT: Cue =
    Cue("total* gesamt* insgesamt zusammen sum* soma* junt* together combined diferen* differen* \
    aufpreis mehr more mas mais menos less weniger extra* adicional* additional plus rest* remain* saldo balance left \
    ahorr* econom* sav* spar* descuent* descont* discount* rabatt* off sena sinal deposit* anzahlung anticipo adelanto \
    cuota* parcela* install* rate raten cada each per por pro je incl* inkl* con com with mit sin sem without ohne \
    refund* reembols* devol* erstatt* zuruck* vuelto cambio troco change upgrad* downgrad* cheaper barat* gunstiger \
    iva tax* mwst vat zzgl");
/// Of those, the words that a plain rate has too.
pub const EACH: Cue = Cue("por per pro je cada each");
/// And those that say what a price covers.
pub const COVERS: Cue = Cue("con com with mit incl* inkl* sin sem iva vat mwst");
/// The amount is the customer's own to name.
pub const THEIR_MONEY: Cue = Cue("presupuesto orcamento budget troco vuelto cambio billete nota schein change limit* \
    mencion* mention* dijiste said disse genannt* erwahnt* under below within debajo abaixo unter hasta ate bis menos \
    dentro over above supera* acima uber exceed* requested asked");
pub const ROUGHLY: Cue =
    Cue("unos unas aprox* approx* about around roughly cerca casi quase almost nearly ca circa etwa \
    rund ungefahr knapp uns umas");
pub const STOCK: Cue =
    Cue("stock estoque inventory existencia* lager* bestand quedan restam remaining restante* left \
    unidad* units stuck disponib* disponiv* available verfugbar* vorratig");
pub const EMERGENCY: Cue = Cue("emergenc* urgencia* urgencias guardia ambulanc* samu bombeiros bomberos socorro cvv \
    notruf* notaufnahme notarzt notfall* rettung* telefonseelsorge suicid* crisis lifeline samaritans poison");
