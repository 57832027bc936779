//! A client that has just been made: what is shown only once, and what is left to do.

use askama::Template;
use recado_api::new_clients::{MadeClient, NextAction, NextStep};

use crate::Result;
use crate::lang::Lang;
use crate::pages::console::{Console, HOME, client_address};
use crate::view::{Button, Cell, Notice};

#[derive(Template)]
#[template(path = "console/made_client.html")]
struct Made<'a> {
    l: Lang,
    made: &'a MadeClient,
}

pub fn show(console: &Console, made: &MadeClient) -> Result {
    let (l, tenant) = (console.l, &made.tenant);
    let mut page = console.page(&tenant.name).under(l.t("Clients", "Clientes"), HOME);
    page.address = Some(client_address(&tenant.id));
    page = page
        .intro(l.t(
            "The client is made. Keep what you need from this page: it is not shown again.",
            "El cliente está creado. Guarda lo que necesites de esta página: no se vuelve a mostrar.",
        ))
        .action(Button::link(l.t("Continue", "Continuar"), client_address(&tenant.id)))?
        .with(&Made { l, made })?;
    if !made.warnings.is_empty() {
        page = page.with(&Notice::new("warn", l.t("Warnings", "Advertencias"), &made.warnings))?;
    }
    page.respond()
}

impl Made<'_> {
    fn copy(&self, text: &str) -> Cell {
        Cell::Copy(text.into(), self.l)
    }

    /// What to do, which the record's name follows, and why or how.
    fn words(&self, step: &NextStep) -> (&'static str, &'static str) {
        let l = self.l;
        match step.action {
            NextAction::AddAgent => (
                l.t("Make its first agent", "Crea su primer agente"),
                l.t("Enter, or run recado apply with its key.", "Entra, o ejecuta recado apply con su clave."),
            ),
            NextAction::ReviewWording => (
                l.t("Rewrite what still speaks of", "Reescribe lo que aún habla de"),
                l.t(
                    "The prompts, rules, hours, knowledge and files are as they were. Sites came as their text.",
                    "Las instrucciones, reglas, horarios, conocimiento y archivos están como estaban. Los sitios llegaron como texto.",
                ),
            ),
            NextAction::SetProvider if step.was.is_some() => (
                l.t("Give an address and a key to the provider", "Da una dirección y una clave al proveedor"),
                l.t("Its agents cannot answer until then.", "Hasta entonces sus agentes no pueden responder."),
            ),
            NextAction::SetProvider => (
                l.t("Give a key to the provider", "Da una clave al proveedor"),
                l.t("Its agents cannot answer until then.", "Hasta entonces sus agentes no pueden responder."),
            ),
            NextAction::SetConnection => (
                l.t("Give an address and credentials to the connection", "Da dirección y credenciales a la conexión"),
                l.t("Its tools reach nothing until then.", "Hasta entonces sus herramientas no llegan a nada."),
            ),
            NextAction::SetHost => (
                l.t("Put this client's host in each binding's param", "Pon el host de este cliente en el parámetro de cada asignación"),
                l.t(
                    "These tools reach nothing until then. Look in them first for names of the other client's.",
                    "Hasta entonces estas herramientas no llegan a nada. Antes, busca en ellas nombres del otro cliente.",
                ),
            ),
            NextAction::SetValue => (
                l.t(
                    "Put this client's own id or recipient in each binding's param",
                    "Pon el id o destinatario de este cliente en el parámetro de cada asignación",
                ),
                l.t("These tools fail until then.", "Hasta entonces estas herramientas fallan."),
            ),
            NextAction::SetParams => (
                l.t("Set the params of the binding", "Define los parámetros de la asignación"),
                l.t(
                    "These were left out, since they may point at the other client's records.",
                    "Estos se omitieron, porque pueden apuntar a los registros del otro cliente.",
                ),
            ),
            NextAction::SetSecrets => (
                l.t("Set the secrets of the binding", "Define los secretos de la asignación"),
                l.t("The tools that use them fail until then.", "Hasta entonces fallan las herramientas que los usan."),
            ),
            NextAction::ChooseModels => (
                l.t("Choose the models of the knowledge base", "Elige los modelos de la base de conocimiento"),
                l.t("Do it once their provider has its key.", "Hazlo cuando su proveedor tenga clave."),
            ),
            NextAction::ShareToolToken => (
                l.t("Get a tool token for the agent", "Obtén un token de herramientas para el agente"),
                l.t(
                    "Only if the client's system checks the token header. The agent's page makes one.",
                    "Solo si el sistema del cliente comprueba la cabecera token. Se crea en la página del agente.",
                ),
            ),
            NextAction::ConnectNumber => (
                l.t("Connect a WhatsApp number or add a channel", "Conecta un número de WhatsApp o añade un canal"),
                l.t("That is how customers reach its agents.", "Así llegan los clientes a sus agentes."),
            ),
            NextAction::RegisterNumber => (
                l.t("Give Meta the callback URL of", "Da a Meta la URL de devolución de"),
                l.t("Or connect it from the number's page.", "O conéctalo desde la página del número."),
            ),
            NextAction::AddChannel => (
                l.t("Add this client's own channel in place of", "Añade un canal de este cliente en lugar de"),
                l.t("That one is an account of the other client's.", "Ese es una cuenta del otro cliente."),
            ),
            NextAction::SetUpChannel => (
                l.t("Set up the channel", "Configura el canal"),
                l.t(
                    "Paste this where it is used, and see to its sites or transfer number on its page.",
                    "Pega esto donde se use, y revisa en su página sus sitios o su número de transferencia.",
                ),
            ),
            NextAction::ActivateBinding => (
                l.t("Give a number or a channel to the binding", "Da un número o un canal a la asignación"),
                l.t("Then turn it on.", "Después actívala."),
            ),
            NextAction::AddAlert => (
                l.t("Add an alert", "Añade una alerta"),
                l.t("Without one, nobody is told of an emergency.", "Sin ella, nadie se entera de una urgencia."),
            ),
            NextAction::ChooseRecipient => (
                l.t("Choose who is told by the alert", "Elige a quién avisa la alerta"),
                l.t(
                    "For now it goes to this client's staff who turn on notifications.",
                    "Por ahora llega al equipo de este cliente que active las notificaciones.",
                ),
            ),
            NextAction::AddWebhookEndpoint => (
                l.t("Add a webhook endpoint", "Añade un webhook"),
                l.t("Only if this client's system wants events too.", "Solo si su sistema también quiere eventos."),
            ),
            NextAction::InviteOwner => (
                l.t("Invite its owner", "Invita a su propietario"),
                l.t("Until then only you and its key can get in.", "Hasta entonces solo se entra como operador o con su clave."),
            ),
        }
    }
}
