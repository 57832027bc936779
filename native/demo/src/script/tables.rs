//! The restaurant's part. Each message must say it all, as in "a table for 4 on Friday at 20:00".

use serde_json::json;

use super::{Move, Talk, list, text};

pub const BOOK: &str = "sandbox__tables__book";
const CHECK: &str = "sandbox__tables__check_availability";

pub fn next(talk: &Talk) -> Move {
    let words = &talk.wish.words;
    let mut pairs = words.iter().zip(words.iter().skip(1));
    let party = pairs.find_map(|(word, size)| size.parse::<u8>().ok().filter(|_| word == "for" || word == "para"));
    let Some((party, day)) = party.zip(talk.wish.day) else {
        return talk.say(
            "I am a scripted stand-in, not an AI. Try \"a table for 4 on Friday at 20:00\".",
            "Soy un guion de prueba, no una IA. Prueba con \"una mesa para 4 el viernes a las 20:00\".",
        );
    };
    match (talk.results.last(), talk.wish.time) {
        (None, None) => Move::Call(CHECK.into(), json!({"date": day, "party_size": party})),
        (None, Some(time)) => {
            Move::Call(BOOK.into(), json!({"start": format!("{day} {}", time.strftime("%H:%M")), "party_size": party}))
        }
        (Some((_, result)), _) if result["success"] != true => {
            let cause = text(&result["error"]);
            talk.say(format!("Sorry, I could not do that. {cause}"), format!("Lo siento, no pude hacerlo. {cause}"))
        }
        (Some((_, found)), None) => {
            let times = list(&found["slots"]).iter().map(text).collect::<Vec<_>>().join(", ");
            talk.say(format!("There is room at: {times}."), format!("Hay sitio en: {times}."))
        }
        (Some((_, booked)), Some(_)) => {
            let (start, reference) = (text(&booked["start"]), text(&booked["reference"]));
            talk.say(
                format!("Your table is booked for {start}. Reference {reference}."),
                format!("Tu mesa quedó reservada para el {start}. Referencia {reference}."),
            )
        }
    }
}
