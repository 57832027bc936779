//! Trying a stored credential, which nobody can read back.

use recado_api::checks::{CheckPhoneNumber, CheckProvider, CredentialCheck};
use recado_api::llm_providers::GetProvider;
use serde_json::json;

use crate::lang::Lang;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{Button, Notice, Page};
use crate::{Result, words};

/// `None` in the lists whose credentials the API cannot try.
pub fn button(l: Lang, list: &str, address: &str) -> Option<Button> {
    matches!(list, "/portal/numbers" | "/portal/providers")
        .then(|| Button::post(l.t("Check", "Comprobar"), format!("{address}/check")))
}

pub async fn check(v: &Visit, section: &str, id: &str, title: &str) -> Result {
    let found = match section {
        "numbers" => {
            let found = v.api.get::<CheckPhoneNumber>(&[id], &[]).await?;
            CredentialCheck { outcome: found.outcome, detail: found.detail }
        }
        "providers" => {
            let name = v.api.get::<GetProvider>(&[id], &[]).await?.name;
            v.api.send::<CheckProvider>(&[], &json!({"provider": name})).await?
        }
        _ => return Err(no_such_page(v.l)),
    };
    let (outcome, list) = (words::credential(v.l, found.outcome), format!("/portal/{section}"));
    let mut page = Page::new(v, v.l.t("Credential check", "Comprobación de la credencial"))
        .under(title, &list)
        .action(Button::link(v.l.t("Edit", "Editar"), format!("{list}/{id}/edit")))?
        .with(&Notice::new(outcome.tone, outcome.text, &[found.detail]))?;
    page.address = Some(list);
    page.respond()
}
