//! Telling the Business app's own greeting or away message from a person's reply. Their echoes look alike.

use recado_guardrails::phrases;
use recado_types::common::Timestamp;

use crate::Thread;
use crate::calendar::{DAY, MINUTE, SECOND};

/// Nobody opens a chat and sends even a saved reply sooner. A phone's clock and Meta's differ a little.
const AT_ONCE: std::ops::RangeInclusive<Timestamp> = -2 * SECOND..=7 * SECOND;
/// A short one may be a person who had the chat open.
const FEWEST_CHARS: usize = 70;
const SOON: Timestamp = MINUTE;

const SAYS_SO: &str = "automatic message,automatic reply,automated message,automated reply,auto reply,mensaje automatico,\
    respuesta automatica,mensagem automatica,resposta automatica,automatische nachricht,automatische antwort";
const USUAL_WORDS: &str = "for contacting,for your message,for messaging,for reaching out,for getting in touch,for writing,\
    welcome to,unavailable,not available right now,we are closed,we re closed,currently closed,currently away,out of office,\
    business hours,opening hours,office hours,as soon as possible,as soon as we can,get back to you,\
    gracias por comunicar,gracias por comunicarte,gracias por comunicarse,gracias por contactar,gracias por contactarnos,\
    gracias por contactarte,gracias por escribir,gracias por escribirnos,gracias por tu mensaje,gracias por su mensaje,\
    bienvenido a,bienvenida a,bienvenidos a,no estamos disponibles,no podemos responder,no podemos atender,\
    estamos cerrados,horario de atencion,fuera de horario,fuera del horario,a la brevedad,lo antes posible,\
    agradece seu contato,agradece o seu contato,agradece o seu contacto,agradecemos,por entrar em contato,pelo contato,\
    pelo seu contato,pelo seu contacto,pela sua mensagem,bem vindo,bem vinda,bem vindos,nao estamos disponiveis,\
    estamos fechados,estamos encerrados,horario de atendimento,fora do horario,assim que possivel,\
    fur ihre nachricht,fur deine nachricht,kontaktiert,willkommen,nicht erreichbar,nicht verfugbar,geschlossen,\
    offnungszeiten,sprechzeiten,geschaftszeiten,so bald wie moglich,so schnell wie moglich,schnellstmoglich";

impl Thread {
    /// Doubt counts it as a person's, since the agent must not talk over one.
    pub(crate) fn is_automatic_echo(&self, text: &str, written_at: Timestamp) -> bool {
        let has = |listed: &str| phrases::contains(text, &Vec::from_iter(listed.split(',').map(str::to_owned)));
        let is_at_once = self.opened_at.is_some_and(|at| AT_ONCE.contains(&(written_at - at)));
        // Its webhook can come before that of the message which it answers.
        let is_soon = self.customer_at.is_none_or(|at| !(SOON..DAY).contains(&(written_at - at)));
        let person_is_there = self.human_at.is_some_and(|at| written_at - at < 10 * MINUTE);
        has(SAYS_SO)
            || !person_is_there && (is_soon && has(USUAL_WORDS) || is_at_once && text.chars().count() >= FEWEST_CHARS)
    }
}
