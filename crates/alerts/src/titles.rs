//! Each reason in a few words, for someone who is woken by it.

use recado_types::common::Language;
use recado_types::conversation::Attention;

pub fn title(reason: Attention, is_test: bool, language: Language) -> String {
    let pick = |[es, pt, en, de]: [&'static str; 4]| match language {
        Language::Es => es,
        Language::Pt => pt,
        Language::En => en,
        Language::De => de,
    };
    let mark = if is_test { pick(["[Prueba] ", "[Teste] ", "[Test] ", "[Test] "]) } else { "" };
    format!("{mark}{}", pick(words(reason)))
}

fn words(reason: Attention) -> [&'static str; 4] {
    match reason {
        Attention::Urgency => ["Posible urgencia", "Possível emergência", "Possible emergency", "Möglicher Notfall"],
        Attention::Handoff => {
            ["Derivada a una persona", "Passada a uma pessoa", "Handed to a person", "An das Team übergeben"]
        }
        Attention::Approval => ["Espera aprobación", "Aguarda aprovação", "Needs approval", "Braucht eine Freigabe"],
        Attention::Question => {
            ["El agente pregunta", "O agente pergunta", "The agent has a question", "Der Agent hat eine Frage"]
        }
        Attention::Waiting | Attention::Unanswered => {
            ["Espera una respuesta", "Aguarda uma resposta", "Waiting for an answer", "Wartet auf eine Antwort"]
        }
        Attention::LimitReached => ["Límite alcanzado", "Limite atingido", "Limit reached", "Limit erreicht"],
        Attention::ApprovalFailed => [
            "Falló una acción aprobada",
            "Uma ação aprovada falhou",
            "An approved action failed",
            "Eine genehmigte Aktion ist fehlgeschlagen",
        ],
        Attention::WriteUnknown => [
            "Comprobar si la acción se hizo",
            "Verificar se a ação foi feita",
            "Check if the action happened",
            "Prüfen, ob die Aktion erfolgt ist",
        ],
        Attention::SendUnknown => {
            ["Envío sin confirmar", "Envio não confirmado", "Delivery unconfirmed", "Versand unbestätigt"]
        }
        Attention::SendFailed => {
            ["Mensaje no entregado", "Mensagem não entregue", "Message not delivered", "Nachricht nicht zugestellt"]
        }
        Attention::SendDelayed => ["Mensaje demorado", "Mensagem atrasada", "Message delayed", "Nachricht verzögert"],
        Attention::WindowClosed => [
            "Ventana de 24 h cerrada",
            "Janela de 24 h fechada",
            "24-hour window closed",
            "24-Stunden-Fenster geschlossen",
        ],
        Attention::MessageWithheld => {
            ["Mensaje retenido", "Mensagem retida", "Message withheld", "Nachricht zurückgehalten"]
        }
        Attention::NoBinding => {
            ["Número sin agente", "Número sem agente", "No agent on this number", "Nummer ohne Agent"]
        }
        Attention::TurnFailed => [
            "El agente no pudo responder",
            "O agente não conseguiu responder",
            "The agent could not answer",
            "Der Agent konnte nicht antworten",
        ],
        Attention::Restored => {
            ["Revisar tras restaurar", "Rever após restauração", "Check after restore", "Nach Wiederherstellung prüfen"]
        }
        Attention::AlertFailed => {
            ["Falló una alerta", "Um alerta falhou", "An alert failed", "Ein Alarm ist fehlgeschlagen"]
        }
    }
}
