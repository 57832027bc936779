//! A binding's secrets, which can be set and removed but never read.

use recado_api::bindings::{GetBinding, SetSecrets};
use serde_json::json;

use crate::Result;
use crate::api::{Problem, link};
use crate::building::warnings;
use crate::form::Form;
use crate::form::Kind::{Secret, Text};
use crate::session::Visit;
use crate::view::{Button, Cell, Page, Table, redirect};

pub async fn edit(v: &Visit, id: &str) -> Result {
    let l = v.l;
    let fields = vec![
        Text.field("name", l.t("Name", "Nombre"))
            .required()
            .example("erp_api_key")
            .section(l.t("Add or replace", "Añadir o reemplazar")),
        Secret.field("value", l.t("Value", "Valor")).required(),
    ];
    let mut form = Form::new(l, &v.path, fields);
    let binding = v.api.get::<GetBinding>(&[id], &[]).await?;
    let mut page = Page::new(v, format!("{} · {}", binding.name, l.t("Secrets", "Secretos")))
        .under(l.t("Bindings", "Asignaciones"), "/portal/bindings")
        .intro(l.t(
            "Tools use them. Nobody can read them back.",
            "Los usan las herramientas. Nadie puede volver a leerlos.",
        ));
    if v.posted {
        match save(v, id, &mut form).await {
            Ok(()) => return Ok(redirect(&v.path)),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    } else {
        let asked_for = Some(v.query.get("name")).filter(|name| !name.is_empty());
        form.show(json!({"name": asked_for.or(binding.missing_secrets.first().map(String::as_str))}));
    }
    let row = |name: &String, is_set: bool| {
        let (state, tone, verb) = match is_set {
            true => (l.t("Set", "Puesto"), "good", l.t("Replace", "Reemplazar")),
            false => {
                (l.t("Missing: a tool needs it", "Falta: una herramienta lo necesita"), "bad", l.t("Set it", "Ponerlo"))
            }
        };
        let mut buttons = vec![Button::link(verb, link(&v.path, &[("name", name)]))];
        buttons.extend(is_set.then(|| Button::delete(l, v.path.clone()).field("remove", name)));
        vec![Cell::Code(format!("{{{{secrets.{name}}}}}")), Cell::Badge(state.into(), tone), Cell::Buttons(buttons)]
    };
    let set = binding.secret_names.iter().filter(|name| !binding.missing_secrets.contains(name));
    let rows = binding.missing_secrets.iter().map(|name| row(name, false)).chain(set.map(|name| row(name, true)));
    let is_about_one_that_is_set = |warning: &&String| {
        let name = warning.strip_prefix("secrets.").and_then(|rest| rest.split([' ', ':']).next());
        name.is_some_and(|name| binding.missing_secrets.iter().all(|missing| missing != name))
    };
    let doubts: Vec<_> = binding.warnings.iter().filter(is_about_one_that_is_set).cloned().collect();
    page.parts.extend(warnings::notice(l, &doubts)?);
    let heads = vec![l.t("Placeholder", "Marcador"), l.t("State", "Estado"), ""];
    let table = Table {
        heads,
        rows: rows.collect(),
        empty: l.t("No secrets yet.", "Aún no hay secretos."),
        ..Table::default()
    };
    page.with(&table)?.with(&form)?.respond()
}

async fn save(v: &Visit, id: &str, form: &mut Form) -> Result<()> {
    let changes = match v.form.get("remove") {
        "" => match &form.read(&v.form, false)?["value"] {
            blank if blank == "" => return Err(Problem::at("value", v.l.t("Type its value.", "Escribe su valor."))),
            value => json!({v.form.get("name").trim(): value}),
        },
        name => json!({name: null}),
    };
    v.api.send::<SetSecrets>(&[id], &json!({"secrets": changes})).await.map(drop)
}
