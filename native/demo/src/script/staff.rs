//! The part that involves staff: asking them, waiting for their approval, and passing on what they say.

use serde_json::{Value, json};

use super::{Move, Talk, read_out};

pub const ASK: &str = "ask_staff";

pub enum News {
    /// With the call's result.
    Approved(Value),
    NotApproved,
    /// An answer, or the reason for a rejection.
    Words(String),
}

impl News {
    pub fn read(note: &str, news: &mut Vec<Self>) {
        let note = note.trim().trim_end_matches("</recado_note>").trim();
        let after = |mark| note.split_once(mark).map_or("", |(_, rest)| rest);
        news.extend(match () {
            () if note.starts_with("Staff have approved") => {
                Some(Self::Approved(after("its result says: ").parse().unwrap_or_default()))
            }
            () if note.starts_with("Staff have rejected") || note.starts_with("Staff have not approved") => {
                Some(Self::NotApproved)
            }
            () if note.starts_with("Staff wrote this") => Some(Self::Words(after(": ").to_owned())),
            () => None,
        });
    }

    /// In English and in Spanish.
    fn told(&self) -> (String, String) {
        match self {
            Self::Approved(result) => {
                let result = read_out(result);
                (format!("Staff said yes. {result}"), format!("El equipo dijo que sí. {result}"))
            }
            Self::NotApproved => {
                ("Sorry, staff did not approve it.".into(), "Lo siento, el equipo no lo aprobó.".into())
            }
            Self::Words(words) => (format!("Staff say: {words}"), format!("El equipo dice: {words}")),
        }
    }
}

/// `None` if this turn has nothing to do with staff.
pub fn next(talk: &Talk) -> Option<Move> {
    if !talk.news.is_empty() {
        let (english, spanish): (Vec<_>, Vec<_>) = talk.news.iter().map(News::told).unzip();
        return Some(talk.say(english.join(" "), spanish.join(" ")));
    }
    match talk.results.last() {
        Some((tool, _)) if tool == ASK => Some(
            talk.say("Staff have your question. Anything else meanwhile?", "El equipo tiene tu pregunta. ¿Algo más?"),
        ),
        Some((_, result)) if result["outcome"] == "pending" => {
            Some(talk.say("That is not done yet: it is pending.", "Todavía no está hecho: está pendiente."))
        }
        None if talk.wish.says("ask staff") || talk.wish.says("pregunta al equipo") => {
            Some(Move::Call(ASK.into(), json!({"question": talk.written})))
        }
        _ => None,
    }
}
