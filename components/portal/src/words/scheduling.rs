//! What is written first, and who has asked for it to stop.

use recado_types::scheduling::{DropReason, OptOutScope, OptOutSource, ScheduledKind};

use crate::lang::Lang;

pub fn scheduled(l: &Lang, kind: &ScheduledKind) -> &'static str {
    match kind {
        ScheduledKind::Message => l.t("Message", "Mensaje"),
        ScheduledKind::Reminder => l.t("Reminder", "Recordatorio"),
        ScheduledKind::FollowUp => l.t("Follow-up", "Seguimiento"),
    }
}

pub fn dropped(l: &Lang, reason: &DropReason) -> &'static str {
    match reason {
        DropReason::Replaced => l.t("Another message took its place.", "Otro mensaje lo reemplazó."),
        DropReason::BookingCancelled => l.t("The booking was cancelled.", "La reserva se canceló."),
        DropReason::BookingMoved => l.t("The booking was moved.", "La reserva cambió de fecha."),
        DropReason::BookingUnclear => l.t(
            "One of their bookings was moved or cancelled, and it was unclear which.",
            "Se cambió o canceló una de sus reservas, y no quedó claro cuál.",
        ),
        DropReason::NoStartTime => {
            l.t("The booking's time could not be read.", "No se pudo leer la hora de la reserva.")
        }
        DropReason::MissingValue => l.t(
            "The booking lacks a value that the template needs.",
            "A la reserva le falta un dato que pide la plantilla.",
        ),
        DropReason::OptedOut => l.t("The contact opted out.", "El contacto se dio de baja."),
        DropReason::TooLate => l.t("Its moment had passed.", "Ya había pasado su momento."),
        DropReason::QuietHours => l.t("It fell in quiet hours.", "Caía en horas de silencio."),
        DropReason::Closed => l.t("The business was closed.", "El negocio estaba cerrado."),
        DropReason::NeedsAttention => {
            l.t("The conversation needed a person.", "La conversación necesitaba a una persona.")
        }
        DropReason::SwitchedOff => l.t("The binding no longer sends these.", "La asignación ya no los envía."),
        DropReason::Restored => l.t(
            "A backup was restored, and it may have gone already.",
            "Se restauró una copia, y puede que ya hubiera salido.",
        ),
    }
}

pub fn opt_out(l: &Lang, scope: &OptOutScope) -> &'static str {
    match scope {
        OptOutScope::All => l.t("Opted out", "Dado de baja"),
        OptOutScope::Marketing => l.t("No marketing", "Sin publicidad"),
    }
}

pub fn opted_out_by(l: &Lang, source: &OptOutSource) -> &'static str {
    match source {
        OptOutSource::Customer => l.t("The customer wrote to ask", "Lo pidió el cliente por escrito"),
        OptOutSource::Agent => l.t("The customer asked the agent", "El cliente se lo pidió al agente"),
        OptOutSource::Api => l.t("Set by staff or by API", "La puso el equipo o la API"),
        OptOutSource::Channel => l.t("Set by the customer in WhatsApp", "La puso el cliente en WhatsApp"),
    }
}

pub fn ask_to_opt_in(l: &Lang) -> &'static str {
    l.t("Do this only if the contact has asked for it. Go on?", "Hazlo solo si el contacto lo pidió. ¿Continuar?")
}

pub fn ask_to_unschedule(l: &Lang) -> &'static str {
    l.t("It will not be sent. Go on?", "No se enviará. ¿Continuar?")
}
