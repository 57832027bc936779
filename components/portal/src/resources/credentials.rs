//! Trying a stored credential, which nobody can read back.

use recado_api::checks::CheckProvider;
use recado_api::llm_providers::GetProvider;
use serde_json::json;

use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Notice, Page};
use crate::{Result, words};

/// `None` in the lists whose credentials the API cannot try.
pub fn button(l: Lang, list: &str, address: &str) -> Option<Button> {
    matches!(list, "/portal/numbers" | "/portal/providers")
        .then(|| Button::post(l.t("Check", "Comprobar"), format!("{address}/check")))
}

pub async fn check_provider(v: &Visit, id: &str, title: &str) -> Result {
    let name = v.api.get::<GetProvider>(&[id], &[]).await?.name;
    let found = v.api.send::<CheckProvider>(&[], &json!({"provider": name})).await?;
    let (outcome, list) = (words::credential(v.l, found.outcome), "/portal/providers");
    let mut page = Page::new(v, v.l.t("Credential check", "Comprobación de la credencial"))
        .under(title, list)
        .action(Button::link(v.l.t("Edit", "Editar"), format!("{list}/{id}/edit")))?
        .with(&Notice::new(outcome.tone, outcome.text, &[found.detail]))?;
    page.address = Some(list.into());
    page.respond()
}
