//! What trying a number showed, and what it could not.

use askama::Template;
use recado_api::checks::{CheckPhoneNumber, NumberCheck};
use recado_api::phone_numbers::GetPhoneNumber;

use super::LIST;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Notice, Page};
use crate::{Result, words};

#[derive(Template)]
#[template(path = "number/check.html")]
struct Findings<'a> {
    l: Lang,
    check: &'a NumberCheck,
}

pub async fn run(v: &Visit, id: &str) -> Result {
    let (l, number) = (v.l, v.api.get::<GetPhoneNumber>(&[id], &[]).await?);
    let check = v.api.get::<CheckPhoneNumber>(&[id], &[]).await?;
    let (verdict, address) = (words::number_check(l, &check), format!("{LIST}/{}", number.id));
    let mut page = Page::new(v, l.t("Number check", "Comprobación del número"))
        .under(&number.number, &address)
        .action(Button::post(l.t("Check again", "Comprobar de nuevo"), &v.path))?
        .action(Button::link(l.t("Edit", "Editar"), format!("{address}/edit")))?
        .with(&Notice::new(verdict.tone, verdict.text, std::slice::from_ref(&check.detail)))?
        .with(&Findings { l, check: &check })?;
    page.address = Some(address);
    page.respond()
}
