//! Choosing a template to send. Listing them calls Meta, so this is a page of its own, which nothing polls.

use recado_api::phone_numbers::GetPhoneNumber;
use recado_api::templates::ListThreadTemplates;
use recado_api::threads::{GetThread, Thread};
use serde_json::json;

use super::actions;
use super::filter::Filter;
use crate::medium::Medium;
use crate::pages::template_cards::{self, TemplateCards};
use crate::session::Visit;
use crate::view::{Button, Notice, Page, Table, redirect};
use crate::{Result, words};

pub async fn choose(v: &Visit, id: &str) -> Result {
    let (l, back, mut refusal) = (v.l, Filter(&v.query).address(id, &[]), None);
    if v.posted {
        let seen = v.query.get("seen").parse().unwrap_or(0);
        match actions::reply(v, id, seen, json!({"template": template_cards::posted(&v.form)})).await {
            Ok(()) => return Ok(redirect(&back)),
            Err(problem) => refusal = Some(problem.in_place()?),
        }
    }
    let thread = v.api.get::<GetThread>(&[id], &[]).await?;
    if Medium::of(&thread) != Medium::WhatsApp {
        return Ok(redirect(&back));
    }
    let mut page = Page::new(v, l.t("Send a template", "Enviar una plantilla")).under(&words::name(&l, &thread), &back).intro(l.t(
        "Meta may charge for it, and sending it mutes the agent. Once the customer answers, you can write freely.",
        "Meta puede cobrarla, y enviarla silencia al agente. Cuando el cliente responda, podrás escribir libremente.",
    ));
    page.status = refusal.as_ref().map_or(200, |problem| problem.status);
    let templates = match v.api.all::<ListThreadTemplates, _>(&[id], &[]).await {
        Err(problem) if problem.code == "channel_error" => {
            let cause = [problem.detail];
            let page = page.action(Button::link(l.t("Try again", "Reintentar"), &v.address))?;
            return page.with(&Notice::new("bad", words::templates_unread(l), &cause))?.respond();
        }
        templates => templates?,
    };
    let is_empty = templates.is_empty();
    page = page.with(&TemplateCards::to_send(v, templates, refusal))?;
    if is_empty { page.with(&none(v, &thread).await?)?.respond() } else { page.respond() }
}

/// Only a builder's key can read the number, and so tell which of the two causes it is.
async fn none(v: &Visit, thread: &Thread) -> Result<Table> {
    let l = v.l;
    let Some(id) = thread.phone_number_id.as_ref().filter(|_| v.is_builder()) else {
        let empty = l.t(
            "This number has no approved template. Ask whoever runs Recado to set its account ID and add one, under Numbers.",
            "Este número no tiene plantillas aprobadas. Pide a quien administra Recado que ponga su ID de cuenta y añada una, en Números.",
        );
        return Ok(Table { empty, ..Table::default() });
    };
    if v.api.get::<GetPhoneNumber>(&[id], &[]).await?.config.account_id.is_none() {
        return Ok(crate::pages::number::lacks_an_account(l, id));
    }
    Ok(Table {
        empty: l.t("This number has no approved template yet.", "Este número aún no tiene plantillas aprobadas."),
        buttons: vec![
            Button::link(l.t("Templates", "Plantillas"), format!("/portal/numbers/{id}/templates")).primary(),
        ],
        ..Table::default()
    })
}
