//! The records that stand in the way of a change.

use recado_api::RecordInTheWay;

use crate::api::Problem;
use crate::lang::Lang;

pub fn record_kind(l: Lang, kind: &str) -> &'static str {
    match kind {
        "agent" => l.t("Agent", "Agente"),
        "version" => l.t("Version", "Versión"),
        "binding" => l.t("Binding", "Asignación"),
        "tool" => l.t("Tool", "Herramienta"),
        "provider" => l.t("Provider", "Proveedor"),
        "phone_number" => l.t("Number", "Número"),
        "channel" => l.t("Channel", "Canal"),
        "connection" => l.t("Connection", "Conexión"),
        "alert" => l.t("Alert", "Alerta"),
        "asset" => l.t("File", "Archivo"),
        "knowledge_base" => l.t("Knowledge base", "Base de conocimiento"),
        "thread" => l.t("Conversation", "Conversación"),
        "message" => l.t("Message", "Mensaje"),
        "user" => l.t("Person", "Persona"),
        _ => l.t("Record", "Registro"),
    }
}

/// A conversation or a message has, for a name, the reason why it is in the way.
pub fn record_name(l: Lang, record: &RecordInTheWay) -> String {
    match (l, record.kind.as_str(), record.name.as_str()) {
        (Lang::Es, "thread", "an open emergency") => "una urgencia abierta",
        (Lang::Es, "thread", "a message to answer") => "un mensaje por responder",
        (Lang::Es, "thread", "a message to send") => "un mensaje por enviar",
        (Lang::Es, "message", _) => "está programado",
        (.., name) => name,
    }
    .into()
}

/// Leads in to the list of a problem's records. The API's own sentence has their ids, so it only tells which case this is.
pub fn obstacle(l: Lang, problem: &Problem) -> String {
    let first_id = problem.records.iter().filter_map(|record| problem.detail.find(&record.id)).min();
    let (before, after) = problem.detail.split_at(first_id.unwrap_or(problem.detail.len()));
    let says = |words: &str| before.contains(words);
    let then_says = |words: &str| after.split('`').next().is_some_and(|rest| rest.contains(words));
    match problem.code.as_str() {
        "duplicate" if then_says("same target") => l.t(
            "Another binding already answers there. Edit that one, or make it inactive first.",
            "Ya hay otra asignación que responde ahí. Edítala, o desactívala primero.",
        ),
        "duplicate" if then_says("same page") => {
            l.t("That page or account has a channel already.", "Esa página o cuenta ya tiene un canal.")
        }
        "duplicate" if then_says("the name") => l.t("That name is taken.", "Ese nombre ya está en uso."),
        "duplicate" if then_says("the slug") => l.t("That slug is taken.", "Ese slug ya está en uso."),
        "duplicate" if then_says("the email") => {
            l.t("Someone here has that e-mail address already.", "Alguien de esta cuenta ya tiene ese correo.")
        }
        "duplicate" if then_says("the number") => {
            l.t("That number is here already.", "Ese número ya está en la cuenta.")
        }
        "duplicate" => l.t("There is one like it already.", "Ya existe uno igual."),
        _ if says("first see to") => l.t(
            "To change its credentials, edit it. To delete it, first see to these:",
            "Para cambiar sus credenciales, edítalo. Para eliminarlo, atiende antes esto:",
        ),
        _ if says("client") => {
            l.t("Its client cannot change, because of these:", "Su cliente no puede cambiar, a causa de esto:")
        }
        _ if says("renamed") || says("slug") => {
            l.t("It cannot be renamed while these use it:", "No se puede renombrar mientras lo use esto:")
        }
        _ => l.t("It cannot be deleted while these use it:", "No se puede eliminar mientras lo use esto:"),
    }
    .into()
}
