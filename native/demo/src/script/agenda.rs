//! The receptionist's part.

use serde_json::{Value, json};

use super::knowledge::PRICE_WORDS;
use super::{Move, Talk, list, text};

/// How the sandbox's agenda tools are named on the wire.
pub const PREFIX: &str = "sandbox__agenda__";
pub const OFFER: &str = "offer_choices";
const MOST_CHOICES: usize = 10;

/// The error is what has to happen before the script can go on: a tool call, or a word to the customer.
type Step<T> = Result<T, Move>;

pub fn next(talk: &Talk) -> Move {
    let wish = &talk.wish;
    let asks_for_own =
        wish.has("my mi mis") || ["i have", "que tengo", "cuando tengo"].iter().any(|one| wish.says(one));
    let wants_one = wish.has("book reservar agendar sacar free available libre* disponib*");
    let step = match () {
        () if wish.has("cancel* anul*") => cancel(talk),
        () if wish.has("move resched* change mover cambi* reprogram*") => reschedule(talk),
        () if wish.time.is_some() || wish.has("first earliest primer*") => book(talk),
        () if wish.has(PRICE_WORDS) || wish.has("service* servicio*") => prices(talk),
        () if !wants_one && (asks_for_own || wish.words.first().is_some_and(|word| word == "tengo")) => look_up(talk),
        () if wants_one || wish.day.is_some() || wish.has("appointment* slot* time* turno* cita* hora* lugar") => {
            offer(talk)
        }
        () if wish.has("thank* gracias") => Ok(talk.say("You are welcome!", "¡De nada!")),
        () => Ok(talk.say(
            "I am a scripted stand-in, not an AI. Try \"what is free tomorrow?\", \"Monday at 10\", \
             \"how much is a filling?\", \"my appointments\" or \"cancel\".",
            "Soy un guion de prueba, no una IA. Prueba con \"¿qué hay libre mañana?\", \"el lunes a las 10\", \
             \"¿cuánto cuesta un empaste?\", \"mis turnos\" o \"cancelar\".",
        )),
    };
    step.unwrap_or_else(|first| first)
}

fn offer(talk: &Talk) -> Step<Move> {
    let found = free_slots(talk)?;
    let (day, times) = (text(&found["date"]), times(found));
    let (offer, question) = match talk.is_spanish {
        true => (format!("Los próximos horarios libres son el {day}"), "¿Cuál prefieres?"),
        false => (format!("The next free times are on {day}"), "Which one suits you?"),
    };
    // The turn goes on only if the choices were refused.
    if talk.results.iter().any(|(called, _)| called == OFFER) {
        return Ok(Move::Say(format!("{offer}: {}. {question}", times.join(", "))));
    }
    Ok(Move::Call(OFFER.into(), json!({"text": format!("{offer}. {question}"), "choices": times})))
}

pub fn times(found: &Value) -> Vec<&str> {
    list(&found["slots"]).iter().take(MOST_CHOICES).map(|slot| day_and_time(slot).1).collect()
}

fn book(talk: &Talk) -> Step<Move> {
    let offered = match &talk.offer {
        _ if talk.wish.day.is_some() && talk.wish.time.is_some() => &Value::Null,
        Some(offer) if talk.wish.day.is_none() => offer,
        _ => free_slots(talk)?,
    };
    let booked = result(talk, "book", json!({"start": start(talk, &offered["slots"][0])}))?;
    let (reference, (day, time)) = (text(&booked["reference"]), day_and_time(&booked["start"]));
    Ok(talk.say(
        format!("Your appointment is booked for {day} at {time}. Reference {reference}."),
        format!("Tu turno quedó reservado para el {day} a las {time}. Referencia {reference}."),
    ))
}

fn look_up(talk: &Talk) -> Step<Move> {
    let bookings = listed(bookings(talk)?);
    Ok(talk.say(format!("Your appointments: {bookings}."), format!("Tus turnos: {bookings}.")))
}

fn reschedule(talk: &Talk) -> Step<Move> {
    if talk.wish.time.is_none() {
        return Ok(
            talk.say("Say when, as in \"move it to Monday at 10\".", "Dime cuándo: \"cambiar al lunes a las 10\".")
        );
    }
    let old = meant(talk)?;
    let moved =
        result(talk, "reschedule", json!({"reference": old["reference"], "start": start(talk, &old["start"])}))?;
    let (day, time) = day_and_time(&moved["start"]);
    Ok(talk.say(
        format!("Your appointment is rescheduled to {day} at {time}."),
        format!("Tu turno quedó reprogramado para el {day} a las {time}."),
    ))
}

fn cancel(talk: &Talk) -> Step<Move> {
    let cancelled = result(talk, "cancel", json!({"reference": meant(talk)?["reference"]}))?;
    let reference = text(&cancelled["reference"]);
    Ok(talk
        .say(format!("Your appointment {reference} is cancelled."), format!("Tu turno {reference} quedó cancelado.")))
}

fn prices(talk: &Talk) -> Step<Move> {
    let services = list(&result(talk, "list_services", json!({}))?["services"]).iter();
    let prices: Vec<_> = services.map(|one| format!("{} {}", text(&one["service"]), text(&one["price"]))).collect();
    Ok(talk.say(format!("Our prices: {}.", prices.join(", ")), format!("Nuestros precios: {}.", prices.join(", "))))
}

fn free_slots(talk: &Talk) -> Step<&Value> {
    result(talk, "find_slots", talk.wish.day.map_or(json!({}), |day| json!({"date": day})))
}

fn bookings(talk: &Talk) -> Step<&[Value]> {
    match list(&result(talk, "list_bookings", json!({}))?["bookings"]) {
        [] => Err(talk.say("You have no appointments.", "No tienes ningún turno.")),
        bookings => Ok(bookings),
    }
}

/// The booking whose reference was given, or the only one.
fn meant(talk: &Talk) -> Step<&Value> {
    let bookings = bookings(talk)?;
    let named = bookings.iter().find(|booking| talk.wish.has(&text(&booking["reference"]).to_lowercase()));
    named.or(bookings.first().filter(|_| bookings.len() == 1 && !talk.wish.has("a-*"))).ok_or_else(|| {
        let all = listed(bookings);
        talk.say(format!("Say it again with its reference: {all}."), format!("Repítelo con su referencia: {all}."))
    })
}

/// What this turn's call of a tool gave. If there has been none, that call is the next move.
fn result<'a>(talk: &'a Talk, verb: &str, arguments: Value) -> Step<&'a Value> {
    let name = format!("{PREFIX}{verb}");
    match talk.results.iter().find(|(called, _)| *called == name) {
        None => Err(Move::Call(name, arguments)),
        Some((_, result)) if result["success"] == true => Ok(result),
        Some((_, result)) => {
            let cause = text(&result["error"]).split(". ").next().unwrap_or_default().trim_end_matches('.');
            Err(talk.say(
                format!("Sorry, I could not do that. The agenda says: \"{cause}\". Shall we try another time?"),
                format!("Lo siento, no pude hacerlo. La agenda dice: \"{cause}\". ¿Probamos otro horario?"),
            ))
        }
    }
}

/// The day and time that were asked for, with what is missing taken from `usual`.
fn start(talk: &Talk, usual: &Value) -> String {
    let (day, time) = day_and_time(usual);
    let day = talk.wish.day.filter(|_| talk.wish.time.is_some()).map_or(day.into(), |day| day.to_string());
    format!("{day} {}", talk.wish.time.map_or(time.into(), |time| time.strftime("%H:%M").to_string()))
}

fn day_and_time(start: &Value) -> (&str, &str) {
    text(start).split_once(' ').unwrap_or_default()
}

fn listed(bookings: &[Value]) -> String {
    let each = bookings.iter().map(|booking| format!("{} ({})", text(&booking["start"]), text(&booking["reference"])));
    each.collect::<Vec<_>>().join(", ")
}
