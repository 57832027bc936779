//! The API's enums, in a receptionist's words.

mod channels;
mod contacts;
mod failures;
mod faults;
mod identifiers;
mod knowledge;
mod numbers;
mod placeholders;
mod records;
mod scheduling;

use recado_api::checks::CheckOutcome;
use recado_api::runs::ToolCall;
use recado_api::threads::Thread;
use recado_config::slug;
use recado_types::alerting::AlertStatus;
use recado_types::common::Action;
use recado_types::conversation::{Attention, DeliveryStatus, EntryKind, MutedCause, MutedReason, Source};
use recado_types::run::{CallStatus, RunStatus};

pub use self::channels::{about_channel_kind, channel_kind, channel_state, medium};
pub use self::contacts::{claimed_phone, contact, initials, name, phone, unverified};
pub use self::failures::{file_unavailable, problem, send_error, templates_unread, window_closed};
pub use self::faults::fault;
pub use self::identifiers::{identifier, spaced, tool};
pub use self::knowledge::{document, is_about_a_scan, lacks_a_model, origin, reach, searched_for, size};
pub use self::numbers::{category, number_check, step, step_outcome, template_status};
pub use self::placeholders::{bubble, said};
pub use self::records::{obstacle, record_kind, record_name};
pub use self::scheduling::{ask_to_opt_in, ask_to_unschedule, dropped, opt_out, opted_out_by, scheduled};
use crate::lang::Lang;
use crate::medium::Medium;

pub struct Label {
    pub text: &'static str,
    pub tone: &'static str,
}

pub fn attention(l: &Lang, reason: &Attention) -> Label {
    let (text, tone) = match reason {
        Attention::Urgency => (l.t("Possible emergency", "Posible urgencia"), "bad"),
        Attention::Handoff => (l.t("Handed to a person", "Derivada a una persona"), "warn"),
        Attention::LimitReached => (l.t("Limit reached", "Límite alcanzado"), "warn"),
        Attention::WriteUnknown => (l.t("Check if the action happened", "Comprobar si la acción se hizo"), "warn"),
        Attention::ApprovalFailed => (l.t("An approved action failed", "Falló una acción aprobada"), "warn"),
        Attention::SendUnknown => (l.t("Delivery unconfirmed", "Envío sin confirmar"), "warn"),
        Attention::SendFailed => (l.t("Message not delivered", "Mensaje no entregado"), "warn"),
        Attention::WindowClosed => (l.t("24-hour window closed", "Ventana de 24 h cerrada"), "warn"),
        Attention::MessageWithheld => (l.t("Message withheld", "Mensaje retenido"), "warn"),
        Attention::NoBinding => (l.t("No agent on this number", "Número sin agente"), "warn"),
        Attention::TurnFailed => (l.t("The agent could not answer", "El agente no pudo responder"), "warn"),
        Attention::Unanswered => (l.t("Waiting for an answer", "Espera una respuesta"), "warn"),
        Attention::Restored => (l.t("Check after restore", "Revisar tras restaurar"), "warn"),
        Attention::SendDelayed => (l.t("Message delayed", "Mensaje demorado"), "warn"),
        Attention::Waiting => (l.t("The customer is waiting", "El cliente espera"), "warn"),
        Attention::Question => (l.t("The agent has a question", "El agente pregunta"), "warn"),
        Attention::Approval => (l.t("Needs approval", "Espera aprobación"), "warn"),
        Attention::AlertFailed => (l.t("An alert failed", "Falló una alerta"), "warn"),
    };
    Label { text, tone }
}

/// The same, where the thread's channel is known.
pub fn attention_on(l: &Lang, medium: &Medium, reason: &Attention) -> Label {
    let text = match (reason, medium) {
        (Attention::WindowClosed, Medium::Call) => l.t("Call them back", "Devolver la llamada"),
        (Attention::NoBinding, medium) if *medium != Medium::WhatsApp => {
            l.t("No agent on this channel", "Canal sin agente")
        }
        _ => return attention(l, reason),
    };
    Label { text, tone: "warn" }
}

pub fn mute(l: &Lang, thread: &Thread) -> Option<&'static str> {
    Some(match (thread.muted_reason?, thread.muted_cause) {
        (MutedReason::Handoff, Some(MutedCause::Urgency)) => l.t("urgent message", "mensaje urgente"),
        (MutedReason::Handoff, Some(MutedCause::Failure)) => l.t("it could not answer", "no pudo responder"),
        (MutedReason::Handoff, _) => l.t("a person was asked for", "se pidió una persona"),
        (MutedReason::HumanDetected, _) => l.t("a person is answering", "responde una persona"),
        (MutedReason::ConversationCap, _) => l.t("too many replies", "demasiadas respuestas"),
        (MutedReason::CostThread, _) => l.t("conversation cost limit", "límite de costo de la conversación"),
        (MutedReason::CostTenantDay, _) => l.t("daily cost limit", "límite de costo diario"),
        (MutedReason::CostTenantMonth, _) => l.t("monthly cost limit", "límite de costo mensual"),
        (MutedReason::Manual, _) => l.t("by hand", "a mano"),
    })
}

pub fn speaker(l: &Lang, medium: &Medium, source: &Source) -> &'static str {
    match source {
        Source::Customer => l.t("Customer", "Cliente"),
        Source::Agent => l.t("Agent", "Agente"),
        Source::HumanCoexistence => match medium {
            Medium::Messenger => l.t("Person, in Messenger", "Persona, en Messenger"),
            Medium::Instagram => l.t("Person, in Instagram", "Persona, en Instagram"),
            _ => l.t("Person, in WhatsApp", "Persona, en WhatsApp"),
        },
        Source::HumanPortal => l.t("Person, in the portal", "Persona, en el portal"),
        Source::HumanApi => l.t("Person, by API", "Persona, por API"),
        Source::BusinessApi => l.t("Business", "Negocio"),
    }
}

pub fn delivery(l: &Lang, status: &DeliveryStatus) -> &'static str {
    match status {
        DeliveryStatus::Queued => l.t("Queued", "En cola"),
        DeliveryStatus::Sending => l.t("Sending", "Enviando"),
        DeliveryStatus::Unknown => l.t("Unconfirmed", "Sin confirmar"),
        DeliveryStatus::Sent => l.t("✓ Sent", "✓ Enviado"),
        DeliveryStatus::Delivered => l.t("✓✓ Delivered", "✓✓ Entregado"),
        DeliveryStatus::Read => l.t("✓✓ Read", "✓✓ Leído"),
        DeliveryStatus::Failed => l.t("✕ Not delivered", "✕ No entregado"),
    }
}

pub fn alert(l: &Lang, status: &AlertStatus) -> Label {
    let (text, tone) = match status {
        AlertStatus::Scheduled => (l.t("To be told", "Se avisará"), "info"),
        AlertStatus::Retrying => (l.t("Not told yet: trying again", "Aún sin avisar: reintentando"), "bad"),
        AlertStatus::Delivered => (l.t("Told", "Avisado"), "good"),
        AlertStatus::Failed => (l.t("Could not be told", "No se pudo avisar"), "bad"),
        AlertStatus::Cancelled => (l.t("Not needed", "No hizo falta"), ""),
    };
    Label { text, tone }
}

pub fn call(l: &Lang, status: &CallStatus) -> Label {
    let (text, tone) = match status {
        CallStatus::Running => (l.t("Running", "En curso"), "info"),
        CallStatus::Succeeded => (l.t("Succeeded", "Correcta"), "good"),
        CallStatus::Pending => (l.t("Pending", "Pendiente"), "info"),
        CallStatus::Failed => (l.t("Failed", "Falló"), "bad"),
        CallStatus::Unknown => (l.t("Outcome unknown", "Resultado desconocido"), "warn"),
        CallStatus::Refused => (l.t("Refused", "Rechazada"), "warn"),
        CallStatus::Repeated => (l.t("Repeated", "Repetida"), ""),
    };
    Label { text, tone }
}

/// `None` for a tenant's own tool, which has a revision even if it has one of these names.
pub fn built_in(l: &Lang, call: &ToolCall) -> Option<&'static str> {
    Some(match call.tool.as_str() {
        _ if call.revision.is_some() => return None,
        slug::STOP_MESSAGES => l.t("Opt the customer out", "Dar de baja al cliente"),
        slug::OFFER_CHOICES => l.t("Offer choices", "Ofrecer opciones"),
        slug::END_CALL => l.t("End the call", "Terminar la llamada"),
        slug::SEND_FILE => l.t("Send a file", "Enviar un archivo"),
        slug::SEND_LOCATION => l.t("Send a location", "Enviar una ubicación"),
        slug::REQUEST_LOCATION => l.t("Ask for their location", "Pedir su ubicación"),
        slug::REQUEST_PHONE => l.t("Ask for their phone number", "Pedir su teléfono"),
        _ => return None,
    })
}

/// `None` for plain text.
pub fn kind(l: &Lang, kind: &EntryKind) -> Option<&'static str> {
    Some(match kind {
        EntryKind::Text => return None,
        EntryKind::Image => l.t("Picture", "Imagen"),
        EntryKind::Voice => l.t("Voice note", "Nota de voz"),
        EntryKind::VoiceTranscribed => l.t("Voice note, transcribed", "Nota de voz transcrita"),
        EntryKind::VoiceUntranscribed => l.t("Voice note, not transcribed", "Nota de voz sin transcribir"),
        EntryKind::Unreadable => l.t("Could not be read", "No se pudo leer"),
        EntryKind::Silent => l.t("Needs no answer", "No necesita respuesta"),
        EntryKind::Archive => l.t("From the phone's history", "Del historial del teléfono"),
        EntryKind::Revoked => l.t("Deleted", "Eliminado"),
        EntryKind::Notice => l.t("Fixed notice", "Aviso fijo"),
        EntryKind::Filler => l.t("Said while working", "Dicho mientras trabajaba"),
        EntryKind::HangUp => l.t("Ended the call", "Terminó la llamada"),
        EntryKind::Template => l.t("Template", "Plantilla"),
        EntryKind::Menu => l.t("Menu", "Menú"),
        EntryKind::Choices => l.t("Choices", "Opciones"),
        EntryKind::File => l.t("File", "Archivo"),
        EntryKind::Location => l.t("Location", "Ubicación"),
        EntryKind::LocationRequest => l.t("Asks for their location", "Pide su ubicación"),
        EntryKind::PhoneRequest => l.t("Asks for their phone number", "Pide su teléfono"),
        EntryKind::Automatic => l.t("Automatic, from another app", "Automático, de otra aplicación"),
        EntryKind::StaffAnswer => l.t("Answer for the agent", "Respuesta para el agente"),
        EntryKind::ApprovalGranted => l.t("Approved", "Aprobado"),
        EntryKind::ApprovalRejected => l.t("Rejected", "Rechazado"),
        EntryKind::ApprovalExpired => l.t("Not approved in time", "No se aprobó a tiempo"),
    })
}

pub fn run(l: &Lang, status: &RunStatus) -> Label {
    let (text, tone) = match status {
        RunStatus::Running => (l.t("Running", "En curso"), "info"),
        RunStatus::Interrupted => (l.t("Interrupted", "Interrumpido"), "warn"),
        RunStatus::Replied => (l.t("Replied", "Respondió"), "good"),
        RunStatus::Muted => (l.t("Muted", "Silenciado"), "warn"),
        RunStatus::Failed => (l.t("Failed", "Falló"), "bad"),
    };
    Label { text, tone }
}

pub fn action(l: &Lang, action: &Action) -> &'static str {
    match action {
        Action::Booked => l.t("Booking", "Reserva"),
        Action::Cancelled => l.t("Cancellation", "Cancelación"),
        Action::Rescheduled => l.t("Rescheduling", "Cambio de fecha"),
        Action::Paid => l.t("Payment", "Pago"),
        Action::Refunded => l.t("Refund", "Reembolso"),
        Action::Sent => l.t("Sending", "Envío"),
        Action::Registered => l.t("Registration", "Registro"),
        Action::Updated => l.t("Update", "Cambio"),
        Action::Deleted => l.t("Deletion", "Eliminación"),
    }
}

pub fn actions(l: Lang, actions: &[Action]) -> String {
    actions.iter().map(|one| action(&l, one)).collect::<Vec<_>>().join(", ")
}

pub fn credential(l: Lang, outcome: CheckOutcome) -> Label {
    let (text, tone) = match outcome {
        CheckOutcome::Accepted => (l.t("The credential works.", "La credencial funciona."), "good"),
        CheckOutcome::Refused => (l.t("The credential was refused.", "La credencial fue rechazada."), "bad"),
        CheckOutcome::Missing => (l.t("There is no credential.", "No hay credencial."), "bad"),
        CheckOutcome::Unreachable => {
            (l.t("The service could not be reached.", "No se pudo llegar al servicio."), "warn")
        }
        CheckOutcome::Unclear => (l.t("The answer was unclear.", "La respuesta no fue clara."), "warn"),
    };
    Label { text, tone }
}

/// The API gives this and the next two as text. One that has no words here keeps its name.
pub fn guardrail<'a>(l: &Lang, check: &'a str) -> &'a str {
    match check {
        "urgency" => l.t("Urgency", "Urgencia"),
        "conversation_cap" => l.t("Replies per conversation", "Respuestas por conversación"),
        "execution_cap" => l.t("Model calls per turn", "Llamadas al modelo por turno"),
        "cost_breaker" => l.t("Cost limit", "Límite de costo"),
        "output_safety" => l.t("Claims need a receipt", "Lo afirmado exige un comprobante"),
        "figures" => l.t("Figures need a source", "Las cifras exigen una fuente"),
        "usable_reply" => l.t("Usable reply", "Respuesta utilizable"),
        "freshness" => l.t("No newer message", "Sin mensajes más nuevos"),
        other => other,
    }
}

pub fn imported(l: Lang, status: &str) -> &str {
    match status {
        "created" => l.t("New", "Nueva"),
        "updated" => l.t("Updated", "Actualizada"),
        "unchanged" => l.t("Unchanged", "Sin cambios"),
        other => other,
    }
}

pub fn event(l: Lang, kind: &str) -> &str {
    match kind {
        "alert.delivered" => l.t("Staff alerted", "Equipo avisado"),
        "alert.failed" => l.t("Alert failed", "Falló una alerta"),
        "approval.decided" => l.t("Approval decided", "Aprobación resuelta"),
        "approval.requested" => l.t("Approval requested", "Aprobación pedida"),
        "tenant.entered" => l.t("The operator came in", "Entró el operador"),
        "thread.assigned" => l.t("Conversation assigned", "Conversación asignada"),
        "thread.attention_cleared" => l.t("Marked as seen", "Marcada como vista"),
        "thread.question_answered" => l.t("Question answered", "Pregunta respondida"),
        "binding.version_changed" => l.t("Version changed", "Cambio de versión"),
        "contact.opted_in" => l.t("Contact opted back in", "Contacto dado de alta de nuevo"),
        "contact.opted_out" => l.t("Contact opted out", "Contacto dado de baja"),
        "scheduled.dropped" => l.t("Scheduled message dropped", "Mensaje programado descartado"),
        "template.status_changed" => l.t("Template status changed", "Cambió el estado de una plantilla"),
        "document.failed" => l.t("A document could not be read", "No se pudo leer un documento"),
        "message.failed" => l.t("Message not delivered", "Mensaje no entregado"),
        "message.received" => l.t("Message received", "Mensaje recibido"),
        "message.sent" => l.t("Message sent", "Mensaje enviado"),
        "reply.blocked" => l.t("Reply blocked", "Respuesta bloqueada"),
        "run.failed" => l.t("Turn failed", "Turno fallido"),
        "thread.auto_unmuted" => l.t("Mute ended", "Fin del silencio"),
        "thread.messages_auto_reset" => l.t("Reset after an action", "Reinicio tras una acción"),
        "thread.messages_inactivity_reset" => l.t("Reset after idle days", "Reinicio por inactividad"),
        "thread.messages_reset" => l.t("Reset by hand", "Reinicio a mano"),
        "thread.muted" => l.t("Agent muted", "Agente silenciado"),
        "thread.needs_attention" => l.t("Needs a person", "Necesita a una persona"),
        "thread.reactivated" => l.t("Agent reactivated", "Agente reactivado"),
        "thread.write_settled" => l.t("Action checked by staff", "Acción comprobada por el equipo"),
        "tool.failed" => l.t("Tool failed", "Falló una herramienta"),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_of_event_has_words_in_both_languages() {
        for kind in recado_api::webhook_endpoints::EVENT_TYPES {
            assert_ne!(event(Lang::En, kind), event(Lang::Es, kind));
        }
    }
}
