//! Connecting a number, and Meta's names for its templates and charges.

use recado_api::checks::{CheckOutcome, NumberCheck};
use recado_api::phone_numbers::{Step, StepOutcome};

use super::Label;
use crate::lang::Lang;

pub fn step(l: &Lang, step: &Step) -> &'static str {
    match step {
        Step::Subscribe => l.t("Subscribe to the account's messages", "Suscribirse a los mensajes de la cuenta"),
        Step::Register => l.t("Register the number", "Registrar el número"),
        Step::Override => l.t("Send its messages here", "Enviar aquí sus mensajes"),
        Step::Sync => l.t("Ask for the app's contacts and chats", "Pedir los contactos y chats de la app"),
    }
}

pub fn step_outcome(l: &Lang, outcome: &StepOutcome) -> Label {
    let (text, tone) = match outcome {
        StepOutcome::Done => (l.t("Done", "Hecho"), "good"),
        StepOutcome::Skipped => (l.t("Skipped", "Omitido"), ""),
        StepOutcome::Failed => (l.t("Failed", "Falló"), "bad"),
    };
    Label { text, tone }
}

pub fn number_check(l: Lang, check: &NumberCheck) -> Label {
    let (text, tone) = match check.outcome {
        CheckOutcome::Accepted if check.problems.is_empty() => {
            (l.t("What could be tested works.", "Lo que se pudo probar funciona."), "good")
        }
        CheckOutcome::Accepted => (l.t("It was accepted, with problems.", "Se aceptó, con problemas."), "warn"),
        CheckOutcome::Refused => (l.t("The number cannot be used as it is.", "El número no se puede usar así."), "bad"),
        other => return super::credential(l, other),
    };
    Label { text, tone }
}

/// Meta may add to these and the next. One that has no words here keeps its name.
pub fn template_status<'a>(l: &Lang, status: &'a str) -> (&'a str, &'static str) {
    match status {
        "approved" => (l.t("Approved", "Aprobada"), "good"),
        "pending" => (l.t("In review", "En revisión"), "info"),
        "in_appeal" => (l.t("In appeal", "En apelación"), "info"),
        "rejected" => (l.t("Rejected", "Rechazada"), "bad"),
        "disabled" => (l.t("Disabled", "Desactivada"), "bad"),
        "paused" => (l.t("Paused", "En pausa"), "warn"),
        other => (other, "warn"),
    }
}

pub fn category<'a>(l: &Lang, category: &'a str) -> &'a str {
    match category {
        "service" => l.t("Service", "Servicio"),
        "utility" => l.t("Utility", "Utilidad"),
        "marketing" => "Marketing",
        "authentication" => l.t("Authentication", "Autenticación"),
        other => other,
    }
}
