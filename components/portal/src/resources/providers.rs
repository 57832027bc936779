//! A tenant's own accounts with model vendors, and trying their keys, which nobody can read back.

use recado_api::Operation;
use recado_api::checks::CheckProvider;
use recado_api::llm_providers::*;
use recado_types::Named;
use recado_types::plan::ProviderKind;
use serde_json::{Value, json};

use super::{Column, Resource, Shape};
use crate::api::Problem;
use crate::form::Kind::{Json, Secret, Select, Switch, Text};
use crate::form::{Field, text};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Notice, Page};
use crate::{Result, words};

/// A field of the form alone.
const SERVES_BOTH: &str = "serves_both";

pub async fn resource(v: &Visit, path: &[&str]) -> Result<Resource> {
    let l = v.l;
    let mut fields =
        vec![
            Text.field("name", l.t("Name", "Nombre")).required(),
            Select.field("kind", l.t("Kind", "Tipo")).required().among(ProviderKind::NAMES).hint(
                l.t("Choose openai for any compatible server.", "Elige openai para cualquier servidor compatible."),
            ),
            Secret.field("api_key", l.t("API key", "Clave de API")),
            Text.field("base_url", l.t("Address", "Dirección"))
                .hint(l.t("Left empty, it is the vendor's own.", "Si la dejas vacía, es la del proveedor.")),
            Json.field("prices", l.t("Prices", "Precios"))
                .hint(l.t("USD per million tokens, by model.", "USD por millón de tokens, por modelo."))
                .example(r#"{"my-model": {"input": 0.4, "output": 1.6}}"#),
        ];
    if let [id, "edit"] = path {
        fields.splice(4..4, serves_both(l, &v.api.get::<GetProvider>(&[id], &[]).await?));
    }
    Ok(Resource {
        title: l.t("Providers", "Proveedores"),
        intro: l.t("Your own accounts with model vendors.", "Tus propias cuentas con proveedores de modelos."),
        new: l.t("Add a provider", "Añadir un proveedor"),
        empty: l.t(
            "Add your own key, or let agents use the operator's if there is one.",
            "Añade tu propia clave, o deja que los agentes usen la del operador si la hay.",
        ),
        list: ListProviders::ROUTE,
        create: CreateProvider::ROUTE,
        edit: Some((GetProvider::ROUTE, UpdateProvider::ROUTE)),
        delete: DeleteProvider::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Text("/name")),
            (l.t("Kind", "Tipo"), Column::Text("/kind")),
            (l.t("Address", "Dirección"), Column::Code("/base_url")),
        ],
        fields,
        defaults: json!({}),
        shown_once: None,
        subpage: None,
        buttons: |v, _, address| vec![Button::post(v.l.t("Check", "Comprobar"), format!("{address}/check"))],
        notices: Vec::new(),
        shape: Shape { for_form, for_api },
    })
}

/// The form asks for a tick before a key for one vendor goes to an address that was given for another.
fn serves_both(l: Lang, stored: &Provider) -> Option<Field> {
    let other_vendors = match stored.kind {
        _ if stored.base_url == vendor_url(stored.kind) => return None,
        ProviderKind::Openai | ProviderKind::OpenaiResponses => "anthropic gemini",
        ProviderKind::Anthropic => "openai openai_responses gemini",
        ProviderKind::Gemini => "openai openai_responses anthropic",
    };
    let label = l.t("The same address serves this kind too", "La misma dirección sirve también para este tipo");
    Some(Switch.field(SERVES_BOTH, label).when("kind", other_vendors))
}

/// The vendor's own address is shown as none, so that it follows the kind.
fn for_form(provider: &mut Value) {
    if ProviderKind::from_name(&text(&provider["kind"])).is_some_and(|kind| provider["base_url"] == vendor_url(kind)) {
        provider["base_url"] = Value::Null;
    }
}

fn for_api(l: Lang, provider: &mut Value, stored: &Value) -> Result<()> {
    let ticked = provider.as_object_mut().and_then(|fields| fields.shift_remove(SERVES_BOTH));
    if ticked == Some(json!(false)) && provider["base_url"] == stored["base_url"] {
        let message = l.t(
            "This address was for the other kind. Change it, empty it to use the vendor's own, or tick the box below.",
            "Esta dirección era para el otro tipo. Cámbiala, vacíala para usar la del proveedor, o marca la casilla de abajo.",
        );
        return Err(Problem::at("base_url", message));
    }
    Ok(())
}

pub async fn check(v: &Visit, id: &str, title: &str) -> Result {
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
