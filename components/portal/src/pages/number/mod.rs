//! One number: how it stands, connecting it, checking it, and its templates.

mod check;
mod overview;
mod templates;

use askama::Template;
use recado_api::phone_numbers::{Hold, PhoneNumber};

use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Html, Table};
use crate::{Result, resources, words};

const LIST: &str = "/portal/numbers";

pub async fn page(v: &Visit, path: &[&str]) -> Result {
    match (v.posted, &path[1..]) {
        (_, [id]) if *id != "new" => overview::show(v, id).await,
        (true, [id, "check"]) => check::run(v, id).await,
        (_, [id, "templates"]) => templates::list(v, id).await,
        (_, [id, "templates", "new"]) => templates::create(v, id).await,
        _ => resources::page(v, path).await,
    }
}

/// A notice, if the number is held.
pub fn hold(l: Lang, number: &PhoneNumber) -> Option<Result<Html>> {
    #[derive(Template)]
    #[template(path = "number/hold.html")]
    struct Held<'a> {
        l: Lang,
        number: &'a PhoneNumber,
        hold: &'a Hold,
    }
    number.held.as_ref().map(|hold| Html::of(&Held { l, number, hold }))
}

pub fn lacks_an_account(l: Lang, id: &str) -> Table {
    let edit = format!("{LIST}/{id}/edit#field-config.account_id");
    Table {
        empty: l.t(
            "Templates and connecting need the number's account ID, which Meta shows as the WhatsApp Business Account ID.",
            "Las plantillas y la conexión necesitan el ID de la cuenta, que Meta muestra como identificador de la cuenta de WhatsApp Business.",
        ),
        buttons: vec![Button::link(l.t("Set the account ID", "Poner el ID de la cuenta"), edit).primary()],
        ..Table::default()
    }
}
