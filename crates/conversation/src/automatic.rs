//! Telling the Business app's own greeting or away message from a person's reply. Their echoes look alike.

use recado_config::params::Params;
use recado_guardrails::phrases;
use recado_types::common::Timestamp;
use recado_types::conversation::MutedReason;

use crate::Thread;
use crate::calendar::{MINUTE, SECOND};

/// Nobody opens a chat and sends even a saved reply sooner. A phone's clock and Meta's differ a little.
const AT_ONCE: std::ops::RangeInclusive<Timestamp> = -2 * SECOND..=7 * SECOND;
/// A short one may be a person who had the chat open.
const FEWEST_CHARS: usize = 70;
const SOON: Timestamp = MINUTE;
/// Time for a person to write again, and so show that they are one.
const BRIEF_MUTE: Timestamp = 2 * MINUTE;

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

fn has(text: &str, listed: &str) -> bool {
    phrases::contains(text, &Vec::from_iter(listed.split(',').map(str::to_owned)))
}

impl Thread {
    /// Only if there is little doubt, since the agent must not talk over a person.
    pub fn is_automatic_echo(&self, text: &str, written_at: Timestamp) -> bool {
        let opens = is_at_once(self.opened_at, written_at);
        let reads_so = has(text, USUAL_WORDS) && (opens || is_at_once(self.customer_at, written_at))
            || opens && text.chars().count() >= FEWEST_CHARS;
        has(text, SAYS_SO) || reads_so && !self.person_is_there(written_at)
    }

    /// Any other echo. One that may yet be a greeting mutes briefly, and answers nothing.
    pub fn receive_echo(&mut self, now: Timestamp, text: &str, written_at: Timestamp, params: &Params) -> u64 {
        let is_usual = has(text, USUAL_WORDS) && !self.person_is_there(written_at);
        let is_soon = self.customer_at.is_some_and(|at| (0..SOON).contains(&(written_at - at)));
        let precedes_the_reply = self.awaits_answer() || written_at / SECOND < self.active_at / SECOND;
        let is_doubtful = is_usual && is_soon || is_at_once(self.opened_at, written_at) && precedes_the_reply;
        if self.mute.is_some() || !is_doubtful {
            self.greeting_at = (is_usual && self.mute.is_none()).then_some(written_at);
            return self.receive_human(now, text, written_at, None, params);
        }
        let seq = self.receive_business(now, text, params);
        self.revise();
        if self.reactivated_at.is_none_or(|at| written_at / SECOND >= at / SECOND) {
            self.mute_for_human(now, now + BRIEF_MUTE);
        }
        seq
    }

    /// A greeting's webhook can come before that of the message which it answers.
    pub(crate) fn excuse_greeting(&mut self, now: Timestamp, asked_at: Timestamp) {
        let greeting_at = self.greeting_at.take().filter(|at| is_at_once(Some(asked_at), *at));
        let mute = self.mute.as_mut().filter(|mute| mute.reason == MutedReason::HumanDetected);
        if let Some(mute) = mute.filter(|_| greeting_at.is_some() && greeting_at == self.human_at) {
            (mute.until, self.human_at) = (Some(now), None);
        }
    }

    fn person_is_there(&self, written_at: Timestamp) -> bool {
        self.human_at.is_some_and(|at| written_at - at < 10 * MINUTE)
    }
}

fn is_at_once(asked_at: Option<Timestamp>, written_at: Timestamp) -> bool {
    asked_at.is_some_and(|at| AT_ONCE.contains(&(written_at - at)))
}
