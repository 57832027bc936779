//! The fixed texts that Recado sends without asking a model.

use jiff::civil::DateTime;
use recado_config::params::{Notice, Params};
use recado_types::common::Language;
use recado_types::conversation::{EntryKind, Utterance};

pub fn text(notice: Notice, language: Language, params: &Params) -> &str {
    let own = params.notices.as_ref().and_then(|notices| notices.get(&notice)?.in_language(language));
    let [es, pt, en, de] = built_in(notice);
    own.filter(|text| !text.trim().is_empty()).unwrap_or(match language {
        Language::Es => es,
        Language::Pt => pt,
        Language::En => en,
        Language::De => de,
    })
}

pub fn utterance(notice: Notice, language: Language, params: &Params) -> Utterance {
    let text = text(notice, language, params).to_owned();
    Utterance { kind: EntryKind::Notice, text, rich: None, for_model: notice != Notice::Holding }
}

/// Says when staff are `back`. Both times are the business's own.
pub fn closed(now: DateTime, back: DateTime, language: Language, params: &Params) -> String {
    let [today, tomorrow, on, at] = match language {
        Language::Es => ["hoy", "mañana", "el %-d/%-m", "a las"],
        Language::Pt => ["hoje", "amanhã", "no dia %-d/%-m", "às"],
        Language::En => ["today", "tomorrow", "on %-d %B", "at"],
        Language::De => ["heute", "morgen", "am %-d.%-m.", "um"],
    };
    let day = match (back.date() - now.date()).get_days() {
        0 => today.to_owned(),
        1 => tomorrow.to_owned(),
        _ => format!("{} ({})", back.strftime(on), weekday(back, language)),
    };
    text(Notice::Closed, language, params).replace("{when}", &format!("{day} {at} {}", back.strftime("%H:%M")))
}

pub(crate) fn weekday(at: DateTime, language: Language) -> &'static str {
    let names = match language {
        Language::Es => "lunes martes miércoles jueves viernes sábado domingo",
        Language::Pt => "segunda terça quarta quinta sexta sábado domingo",
        Language::En => "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
        Language::De => "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    };
    names.split(' ').nth(at.weekday().to_monday_zero_offset().unsigned_abs().into()).unwrap_or_default()
}

fn built_in(notice: Notice) -> [&'static str; 4] {
    match notice {
        Notice::Urgency => [
            "Si es una emergencia, llame ahora a los servicios de emergencia (911, 112 o el número local). No espere una respuesta por aquí.",
            "Se for uma emergência, ligue agora para os serviços de emergência (192, 112 ou o número local). Não espere uma resposta por aqui.",
            "If this is an emergency, call emergency services now (911, 112 or your local number). Do not wait for a reply here.",
            "Wenn es ein Notfall ist, rufen Sie jetzt den Notruf an (112 oder die örtliche Nummer). Warten Sie nicht auf eine Antwort hier.",
        ],
        Notice::Handoff => [
            "Una persona del equipo va a continuar esta conversación. Le responderá por aquí.",
            "Uma pessoa da equipe vai continuar esta conversa. Ela responderá por aqui.",
            "A member of our team will take it from here and reply in this chat.",
            "Jemand aus unserem Team übernimmt und antwortet Ihnen hier.",
        ],
        Notice::Failure => [
            "Perdón, no pude resolver su consulta. Una persona del equipo le responderá por aquí.",
            "Desculpe, não consegui resolver o seu pedido. Uma pessoa da equipe responderá por aqui.",
            "Sorry, I could not sort this out. A member of our team will reply in this chat.",
            "Entschuldigung, ich konnte Ihr Anliegen nicht lösen. Jemand aus unserem Team antwortet Ihnen hier.",
        ],
        Notice::ConversationCap => [
            "Para ayudarle mejor, una persona del equipo va a continuar esta conversación.",
            "Para ajudar melhor, uma pessoa da equipe vai continuar esta conversa.",
            "To help you better, a member of our team will continue this conversation.",
            "Damit wir Ihnen besser helfen können, führt jemand aus unserem Team dieses Gespräch weiter.",
        ],
        Notice::CostLimit => [
            "El asistente no está disponible en este momento. Una persona del equipo le responderá por aquí.",
            "O assistente não está disponível no momento. Uma pessoa da equipe responderá por aqui.",
            "The assistant is not available right now. A member of our team will reply in this chat.",
            "Der Assistent ist gerade nicht verfügbar. Jemand aus unserem Team antwortet Ihnen hier.",
        ],
        Notice::Closed => [
            "Ahora estamos fuera de horario. El equipo vuelve {when}.",
            "Agora estamos fora do horário. A equipe volta {when}.",
            "We are closed right now. The team is back {when}.",
            "Wir haben gerade geschlossen. Das Team ist {when} wieder da.",
        ],
        Notice::Holding => [
            "Recibimos su mensaje. Estamos tardando más de lo normal; le respondemos en cuanto podamos.",
            "Recebemos a sua mensagem. Estamos demorando mais que o normal; responderemos assim que possível.",
            "We have your message. This is taking longer than usual; we will reply as soon as we can.",
            "Ihre Nachricht ist angekommen. Es dauert länger als sonst; wir antworten so bald wie möglich.",
        ],
        Notice::Fallback => [
            "Perdón, no pude resolver su consulta. ¿Puede intentarlo de nuevo en un momento?",
            "Desculpe, não consegui resolver o seu pedido. Pode tentar de novo daqui a pouco?",
            "Sorry, I could not sort this out. Could you try again in a moment?",
            "Entschuldigung, ich konnte Ihr Anliegen nicht lösen. Versuchen Sie es bitte gleich noch einmal.",
        ],
        Notice::Unreadable => [
            "No pude leer su mensaje. ¿Puede escribirlo de nuevo como texto?",
            "Não consegui ler a sua mensagem. Pode escrever de novo em texto?",
            "I could not read your message. Could you type it again as text?",
            "Ich konnte Ihre Nachricht nicht lesen. Können Sie sie bitte noch einmal als Text schreiben?",
        ],
        Notice::VoiceNote => [
            "No pude escuchar su audio. ¿Puede escribir su mensaje?",
            "Não consegui ouvir o seu áudio. Pode escrever a sua mensagem?",
            "I could not listen to your voice note. Could you type your message?",
            "Ich konnte Ihre Sprachnachricht nicht abhören. Können Sie Ihre Nachricht bitte schreiben?",
        ],
        Notice::Menu => [
            "¡Hola! ¿En qué podemos ayudarle?",
            "Olá! Como podemos ajudar?",
            "Hello! How can we help?",
            "Hallo! Wie können wir helfen?",
        ],
        Notice::OptedOut => [
            "No le enviaremos más recordatorios ni avisos. Puede seguir escribiéndonos. Para volver a recibirlos, escriba START.",
            "Não enviaremos mais lembretes nem avisos. Você pode continuar nos escrevendo. Para voltar a recebê-los, escreva START.",
            "We will send you no more reminders or news. You can still write to us. To get them again, write START.",
            "Wir senden Ihnen keine Erinnerungen oder Neuigkeiten mehr. Sie können uns weiter schreiben. Mit START erhalten Sie sie wieder.",
        ],
        Notice::OptedIn => [
            "Volverá a recibir nuestros recordatorios y avisos. Para dejar de recibirlos, escriba STOP.",
            "Você voltará a receber os nossos lembretes e avisos. Para parar, escreva STOP.",
            "You will get our reminders and news again. To stop them, write STOP.",
            "Sie erhalten unsere Erinnerungen und Neuigkeiten wieder. Zum Abbestellen schreiben Sie STOP.",
        ],
        Notice::Transfer => [
            "Le paso con una persona del equipo.",
            "Vou passar a ligação para uma pessoa da equipe.",
            "I am putting you through to a member of our team.",
            "Ich verbinde Sie mit jemandem aus unserem Team.",
        ],
        Notice::CallBack => [
            "Ahora no puedo pasarle con nadie. Lo que diga queda anotado para el equipo: deje su nombre y su número, o llame más tarde.",
            "Agora não consigo passar a ligação. O que você disser fica anotado para a equipe: deixe o seu nome e número, ou ligue mais tarde.",
            "I cannot put you through right now. What you say is noted for the team: leave your name and number, or call again later.",
            "Ich kann Sie gerade nicht verbinden. Was Sie sagen, wird für das Team notiert: Nennen Sie Ihren Namen und Ihre Nummer, oder rufen Sie später an.",
        ],
        Notice::Filler => {
            ["Un momento, por favor.", "Um momento, por favor.", "One moment, please.", "Einen Moment, bitte."]
        }
        Notice::Goodbye => [
            "Gracias por llamar. Hasta luego.",
            "Agradecemos a sua ligação. Até logo.",
            "Thank you for calling. Goodbye.",
            "Danke für Ihren Anruf. Auf Wiederhören.",
        ],
        Notice::StillThere => [
            "No le oigo. ¿Sigue ahí?",
            "Não estou ouvindo. Você ainda está aí?",
            "I cannot hear you. Are you still there?",
            "Ich höre Sie nicht. Sind Sie noch da?",
        ],
        Notice::Busy => [
            "Ahora no puedo atenderle. Llame de nuevo en unos minutos. Si es una emergencia, llame a los servicios de emergencia.",
            "Agora não consigo atender. Ligue de novo em alguns minutos. Se for uma emergência, ligue para os serviços de emergência.",
            "I cannot help you right now. Please call again in a few minutes. In an emergency, call emergency services.",
            "Ich kann Ihnen gerade nicht helfen. Rufen Sie bitte in ein paar Minuten wieder an. Wählen Sie im Notfall den Notruf.",
        ],
        Notice::MenuButton => ["Ver opciones", "Ver opções", "See options", "Optionen ansehen"],
    }
}
