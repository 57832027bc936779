//! How a number stands, and the calls that connect it.

use askama::Template;
use recado_api::phone_numbers::{ConnectPhoneNumber, Connected, GetPhoneNumber, PhoneNumber};
use serde_json::json;

use super::{LIST, hold, lacks_an_account};
use crate::form::Form;
use crate::form::Kind::{Secret, Switch};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Cell, Page, Table};
use crate::{Result, words};

#[derive(Template)]
#[template(path = "number/overview.html")]
struct Overview<'a> {
    l: Lang,
    number: &'a PhoneNumber,
    /// The tenant's and the shared one.
    urls: [Cell; 2],
    connected: Option<Connected>,
}

pub async fn show(v: &Visit, id: &str) -> Result {
    let (l, mut form, mut status, mut connected) = (v.l, connect_form(v), 200, None);
    if v.posted {
        match v.api.send::<ConnectPhoneNumber>(&[id], &form.read(&v.form, false)?).await {
            Ok(outcome) => connected = Some(outcome),
            Err(problem) => status = form.refuse(problem)?,
        }
    } else {
        form.show(json!({"override_callback": true}));
    }
    // Read afterwards, since connecting ends a hold.
    let number = v.api.get::<GetPhoneNumber>(&[id], &[]).await?;
    let address = format!("{LIST}/{}", number.id);
    let mut page = Page::new(v, &number.number)
        .under(l.t("Numbers", "Números"), LIST)
        .action(Button::link(l.t("Templates", "Plantillas"), format!("{address}/templates")))?
        .action(Button::post(l.t("Check", "Comprobar"), format!("{address}/check")))?
        .action(Button::link(l.t("Edit", "Editar"), format!("{address}/edit")))?;
    page.status = status;
    page.parts.extend(hold(l, &number).transpose()?);
    let urls = [&number.webhook_url, &number.shared_webhook_url].map(|url| Cell::Copy(url.clone(), l));
    page = page.with(&Overview { l, number: &number, urls, connected })?;
    match number.config.account_id {
        Some(_) => page.with(&form)?.respond(),
        None => page.with(&Table { title: l.t("Connect", "Conectar"), ..lacks_an_account(l, &number.id) })?.respond(),
    }
}

fn connect_form(v: &Visit) -> Form {
    let l = v.l;
    let fields = vec![
        Secret.field("pin", "PIN").section(l.t("Connect it to Meta", "Conectarlo con Meta")).hint(l.t(
            "Six digits: its two-step PIN, or the one to set. Leave it empty if the number is registered. Meta allows ten tries in 72 hours.",
            "Seis cifras: su PIN de verificación en dos pasos, o el que quieras ponerle. Déjalo vacío si ya está registrado. Meta permite diez intentos en 72 horas.",
        )),
        Switch.field("override_callback", l.t("Send this number's messages here", "Enviar aquí los mensajes de este número")).hint(l.t(
            "In place of the Meta app's callback URL. Meta must be able to reach this server.",
            "En lugar de la URL de la app de Meta. Meta debe poder llegar a este servidor.",
        )),
    ];
    Form::new(l, &v.path, fields).buttons(&[(l.t("Connect", "Conectar"), "")])
}
